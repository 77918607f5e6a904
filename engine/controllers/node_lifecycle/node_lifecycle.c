/* Taints failed nodes as unreachable: NoSchedule after the grace period, and then NoExecute at a
 * rate that depends on the health of the node's zone. Upstream: pkg/controller/nodelifecycle, with
 * the default flags. */
#include "engine/apiserver/apiserver.h"

#define EVICTION_INTERVAL (10 * SECOND)            /* --node-eviction-rate */
#define SECONDARY_EVICTION_INTERVAL (100 * SECOND) /* --secondary-node-eviction-rate */

enum {
    MAX_SMALL_ZONE_SIZE = 50, /* --large-cluster-size-threshold */
    UNHEALTHY_ZONE_PERCENTAGE = 55,
    MIN_UNHEALTHY_NODES = 3,
};

struct zone_state {
    int32_t node_count, not_ready_count;
    int64_t interval; /* between two NoExecute taints; NEVER while eviction is stopped */
    int64_t next_taint_time;
};

struct failed_node {
    struct node *node;
    int64_t notice_time; /* the end of its grace period; NEVER once it is marked unreachable */
};

struct node_lifecycle {
    struct apiserver *api;
    struct timer timer;
    VECTOR(struct failed_node) failed_nodes; /* in order of failure */
    struct map zones;                        /* by region and zone */
    symbol_t exclusion_label;
    bool zones_are_stale, is_updating_taints;
    bool all_zones_are_down;
};

static struct zone_state *get_zone(struct node_lifecycle *controller, const struct node *node)
{
    symbol_t region = node_get_topology_label(node, label_beta_region, label_region);
    symbol_t name = node_get_topology_label(node, label_beta_zone, label_zone);
    struct zone_state *zone = map_get(&controller->zones, region, name);
    if (!zone) {
        zone = ARENA_NEW(interner_get_arena(controller->api->interner), struct zone_state);
        zone->interval = EVICTION_INTERVAL;
        map_put(&controller->zones, region, name, zone);
    }
    return zone;
}

/* A zone that is down entirely is evacuated at the normal rate. */
static int64_t compute_interval(const struct zone_state *zone)
{
    if (zone->not_ready_count == zone->node_count || zone->not_ready_count < MIN_UNHEALTHY_NODES ||
        zone->not_ready_count * 100 < zone->node_count * UNHEALTHY_ZONE_PERCENTAGE)
        return EVICTION_INTERVAL;
    return zone->node_count > MAX_SMALL_ZONE_SIZE ? SECONDARY_EVICTION_INTERVAL : NEVER;
}

/* A rate limiter that has no token is replaced by one that has none either. */
static void set_interval(struct zone_state *zone, int64_t interval, int64_t now)
{
    if (interval != zone->interval && (zone->next_taint_time > now || interval == NEVER))
        zone->next_taint_time = time_add(now, interval);
    zone->interval = interval;
}

static void update_zones(struct node_lifecycle *controller)
{
    const struct cluster *cluster = controller->api->cluster;
    int32_t node_count = 0, not_ready_count = 0;
    EACH_ENTRY (entry, &controller->zones) {
        struct zone_state *zone = entry->value;
        zone->node_count = zone->not_ready_count = 0;
    }
    EACH_IN (node, &cluster->nodes) {
        if (!node_exists(*node) || labels_get((*node)->state.labels, controller->exclusion_label))
            continue;
        struct zone_state *zone = get_zone(controller, *node);
        zone->node_count++;
        zone->not_ready_count += !node_is_ready(*node);
        node_count++;
        not_ready_count += !node_is_ready(*node);
    }
    controller->all_zones_are_down = not_ready_count == node_count;
    EACH_ENTRY (entry, &controller->zones)
        set_interval(entry->value,
                     controller->all_zones_are_down ? NEVER : compute_interval(entry->value),
                     cluster->now);
    controller->zones_are_stale = false;
}

static void set_unreachable_taint(struct node_lifecycle *controller, struct node *node,
                                  enum taint_effect effect, bool present)
{
    controller->is_updating_taints = true;
    apiserver_set_node_taint(controller->api, node,
                             (struct taint){.key = taint_key_unreachable, .effect = effect},
                             present);
    controller->is_updating_taints = false;
}

/* Forgets the nodes that have recovered or are deleted, and marks those whose grace period has
 * expired. Returns the next expiry, or NEVER. */
static int64_t mark_unreachable_nodes(struct node_lifecycle *controller)
{
    int64_t next_time = NEVER;
    uint32_t kept_count = 0;
    EACH_IN (failed, &controller->failed_nodes) {
        if (!node_exists(failed->node) || node_has_kubelet(failed->node))
            continue;
        if (failed->notice_time <= controller->api->cluster->now) {
            failed->notice_time = NEVER;
            set_unreachable_taint(controller, failed->node, EFFECT_NO_SCHEDULE, true);
            controller->zones_are_stale = true;
        }
        next_time = MIN(next_time, failed->notice_time);
        controller->failed_nodes.items[kept_count++] = *failed;
    }
    controller->failed_nodes.count = kept_count;
    return next_time;
}

/* Starts the eviction from the unreachable `node` if the rate limit allows it. Returns the time of
 * the next attempt, or NEVER. */
static int64_t start_eviction(struct node_lifecycle *controller, struct node *node)
{
    int64_t now = controller->api->cluster->now;
    /* Upstream takes this for its own loss of connectivity, and cancels the evictions. */
    if (controller->all_zones_are_down) {
        set_unreachable_taint(controller, node, EFFECT_NO_EXECUTE, false);
        return NEVER;
    }
    if (node_has_taint(node, taint_key_unreachable, EFFECT_NO_EXECUTE))
        return NEVER;
    struct zone_state *zone = get_zone(controller, node);
    if (zone->next_taint_time > now)
        return zone->next_taint_time;
    zone->next_taint_time = time_add(now, zone->interval);
    set_unreachable_taint(controller, node, EFFECT_NO_EXECUTE, true);
    return NEVER;
}

static void monitor_nodes(struct apiserver *api, struct timer *timer)
{
    struct node_lifecycle *controller = CONTAINER_OF(timer, struct node_lifecycle, timer);
    int64_t next_time = mark_unreachable_nodes(controller);
    if (controller->zones_are_stale)
        update_zones(controller);
    EACH_IN (failed, &controller->failed_nodes) {
        int64_t retry_time =
            failed->notice_time == NEVER ? start_eviction(controller, failed->node) : NEVER;
        next_time = MIN(next_time, retry_time);
    }
    timer_set(api, timer, TIMER_REACTION, next_time);
}

static void add_failed_node(struct node_lifecycle *controller, struct node *node,
                            int64_t notice_time)
{
    for (uint32_t i = 0; i < controller->failed_nodes.count; i++)
        if (controller->failed_nodes.items[i].node == node)
            VECTOR_REMOVE_AT(&controller->failed_nodes, i);
    VECTOR_PUSH(&controller->failed_nodes, (struct failed_node){node, notice_time});
}

static void on_node(void *state, struct node *node, enum node_event event,
                    const struct node_state *before)
{
    struct node_lifecycle *controller = state;
    struct apiserver *api = controller->api;
    if (controller->is_updating_taints)
        return;
    controller->zones_are_stale = true;
    if (before && node->state.failed && !before->failed)
        add_failed_node(controller, node,
                        node_is_reachable(node)
                            ? time_add(api->cluster->now, apiserver_get_node_grace_period(api))
                            : NEVER);
    /* A recording contains the controller's own actions. */
    else if (event == NODE_EVENT_ADDED && node->object->meta.from_cluster &&
             !node_is_reachable(node) && !api->input->recorded)
        add_failed_node(controller, node, NEVER);
    else if (!controller->failed_nodes.count)
        return;
    /* The delay lets the other nodes of this instant arrive or change first. */
    int64_t due_time = time_add(api->cluster->now, MILLISECOND);
    if (!controller->timer.armed || controller->timer.at > due_time)
        timer_set(api, &controller->timer, TIMER_REACTION, due_time);
}

static void *open_controller(struct apiserver *api)
{
    struct node_lifecycle *controller =
        ARENA_NEW(interner_get_arena(api->interner), struct node_lifecycle);
    controller->api = api;
    controller->timer.fire = monitor_nodes;
    controller->exclusion_label = intern_string(api->interner, LABEL_EXCLUDE_DISRUPTION);
    return controller;
}

static void close_controller(void *state)
{
    struct node_lifecycle *controller = state;
    VECTOR_FREE(&controller->failed_nodes);
    map_free(&controller->zones);
}

const struct component node_lifecycle_component = {
    .name = "node lifecycle",
    .open = open_controller,
    .close = close_controller,
    .on_node = on_node,
};
