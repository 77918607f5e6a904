#include "engine/autoscaling/node_pools/node_pools.h"

#include "engine/apiserver/apiserver.h"
#include "engine/autoscaling/billing.h"
#include "engine/model/generated_node.h"
#include "engine/scheduler/queue_order.h"

struct pool_state {
    int32_t next_name_index;
    int32_t *group_sizes; /* by zone */
    struct billing_meter meter;
};

struct membership {
    struct node_group group;
    bool is_member;
};

struct node_pools {
    struct apiserver *api;
    struct pool_state *states;             /* by pool */
    VECTOR(struct membership) memberships; /* by node id */
    struct booting_nodes booting;
    int64_t last_boot_time; /* NEVER until a node has booted */
    struct map zone_sizes;  /* zone -> int32_t: its nodes, in any pool or none */
};

static struct node_pools *get_node_pools(const struct apiserver *api)
{
    return apiserver_get_component(api, &node_pools_component);
}

static struct pool_state *get_pool_state(const struct apiserver *api, size_t pool)
{
    return &get_node_pools(api)->states[pool];
}

static const struct node_pool *get_pool(const struct apiserver *api, size_t pool)
{
    return &api->input->node_pools.items[pool];
}

/* Queries */

const struct node_group *node_pools_get_group(const struct apiserver *api, const struct node *node)
{
    const struct node_pools *pools = get_node_pools(api);
    if ((uint32_t)node->id >= pools->memberships.count)
        return NULL;
    const struct membership *membership = &pools->memberships.items[node->id];
    return membership->is_member ? &membership->group : NULL;
}

const struct node_pool *node_pools_get_pool(const struct apiserver *api, const struct node *node)
{
    const struct node_group *group = node_pools_get_group(api, node);
    return group ? get_pool(api, group->pool) : NULL;
}

int32_t node_pools_get_pool_size(const struct apiserver *api, size_t pool)
{
    return get_pool_state(api, pool)->meter.node_count;
}

int32_t node_pools_get_group_size(const struct apiserver *api, struct node_group group)
{
    return get_pool_state(api, group.pool)->group_sizes[group.zone];
}

struct pool_usage node_pools_get_usage(const struct apiserver *api, size_t pool, int64_t end)
{
    const struct billing_meter *meter = &get_pool_state(api, pool)->meter;
    double hours = billing_meter_get_node_hours(meter, end);
    return (struct pool_usage){meter->node_count, meter->peak_node_count, hours,
                               hours * get_pool(api, pool)->hourly_cost};
}

const struct booting_nodes *node_pools_get_booting(const struct apiserver *api)
{
    return &get_node_pools(api)->booting;
}

/* Adding nodes */

struct node_state node_pools_build_node_state(struct apiserver *api, struct node_group group,
                                              symbol_t name)
{
    const struct node_pool *pool = get_pool(api, group.pool);
    struct node_state state =
        generated_node_build_state(api->interner, api->input, pool->template, name,
                                   pool->zones ? pool->zones->items[group.zone] : NULL);
    if (generated_node_has_assumed_limits(api->input, pool->template, &state))
        apiserver_add_caveat(api, CAVEAT_ASSUMED, pool->name,
                             "The nodes of pool %s are assumed to have the volume attach limits of "
                             "CSINode %s, since the input has no CSINode of their instance type.",
                             pool->name, state.csi_node->meta.name);
    if (pool->slices)
        state.slices = pool->slices;
    state.labels = labels_with(api->interner, state.labels,
                               intern_string(api->interner, LABEL_POOL), pool->name);
    return state;
}

static symbol_t generate_node_name(struct apiserver *api, size_t pool)
{
    symbol_t name;
    do
        name = apiserver_format_message(api, "%s-%d", get_pool(api, pool)->name,
                                        get_pool_state(api, pool)->next_name_index++);
    while (cluster_find_node(api->cluster, name));
    return name;
}

static void resize_group(struct apiserver *api, struct node_group group, int32_t change)
{
    struct pool_state *state = get_pool_state(api, group.pool);
    state->group_sizes[group.zone] += change;
    billing_meter_add_nodes(&state->meter, api->cluster->now, change);
}

static void add_membership(struct node_pools *pools, const struct node *node,
                           struct node_group group)
{
    while (pools->memberships.count <= (uint32_t)node->id)
        VECTOR_PUSH(&pools->memberships, (struct membership){0});
    pools->memberships.items[node->id] = (struct membership){group, true};
}

/* `name` is replaced if it is NULL, or if another node has taken it. */
static struct node *register_node(struct apiserver *api, struct node_group group, symbol_t name)
{
    if (!name || cluster_find_node(api->cluster, name))
        name = generate_node_name(api, group.pool);
    struct node *node = apiserver_get_node(api, name);
    add_membership(get_node_pools(api), node, group);
    const struct node_object *object = generated_node_build_object(
        api->interner, name, node_pools_build_node_state(api, group, name), api->cluster->now);
    apiserver_apply_object(api, &object->meta);
    apiserver_request_reconcile(api);
    return node;
}

static int32_t *get_zone_size(struct node_pools *pools, symbol_t zone)
{
    int32_t *size = map_get(&pools->zone_sizes, zone, NULL);
    if (!size) {
        size = ARENA_NEW(interner_get_arena(pools->api->interner), int32_t);
        map_put(&pools->zone_sizes, zone, NULL, size);
    }
    return size;
}

/* Compares two groups of `pool` by their size, then by the number of nodes in their zone. */
static bool is_smaller_group(struct apiserver *api, size_t pool, uint32_t zone, uint32_t other)
{
    const int32_t *group_sizes = get_pool_state(api, pool)->group_sizes;
    if (group_sizes[zone] != group_sizes[other])
        return group_sizes[zone] < group_sizes[other];
    const symbol_t *zones = get_pool(api, pool)->zones->items;
    struct node_pools *pools = get_node_pools(api);
    return *get_zone_size(pools, zones[zone]) < *get_zone_size(pools, zones[other]);
}

struct node *node_pools_add_node(struct apiserver *api, size_t pool)
{
    struct node_group smallest = {.pool = (uint32_t)pool};
    for (uint32_t zone = 1; zone < node_pool_count_groups(get_pool(api, pool)); zone++)
        if (is_smaller_group(api, pool, zone, smallest.zone))
            smallest.zone = zone;
    resize_group(api, smallest, +1);
    return register_node(api, smallest, NULL);
}

static void on_boot_timer(struct apiserver *api, struct timer *timer)
{
    struct booting_node *booting = CONTAINER_OF(timer, struct booting_node, timer);
    struct node_pools *pools = get_node_pools(api);
    VECTOR_REMOVE(&pools->booting.nodes, booting);
    pools->last_boot_time = api->cluster->now;
    if (!timer->recurring)
        apiserver_record_progress(api);
    register_node(api, booting->group, booting->name);
}

symbol_t node_pools_provision_node(struct apiserver *api, struct node_group group,
                                   int64_t boot_time, enum cause cause)
{
    struct node_pools *pools = get_node_pools(api);
    struct booting_node *booting =
        ARENA_NEW(interner_get_arena(api->interner), struct booting_node);
    *booting = (struct booting_node){
        .timer.fire = on_boot_timer, .group = group, .name = generate_node_name(api, group.pool)};
    VECTOR_PUSH(&pools->booting.nodes, booting);
    resize_group(api, group, +1);
    timer_set_with_cause(api, &booting->timer, TIMER_REACTION,
                         time_add(api->cluster->now, boot_time), cause);
    apiserver_record_change(api);
    return booting->name;
}

/* Component */

static void *open_node_pools(struct apiserver *api)
{
    struct arena *arena = interner_get_arena(api->interner);
    size_t pool_count = api->input->node_pools.count;
    struct node_pools *pools = ARENA_NEW(arena, struct node_pools);
    pools->api = api;
    pools->last_boot_time = NEVER;
    pools->states = arena_alloc_zeroed(arena, pool_count * sizeof *pools->states);
    for (size_t pool = 0; pool < pool_count; pool++)
        pools->states[pool].group_sizes = arena_alloc_zeroed(
            arena, node_pool_count_groups(get_pool(api, pool)) * sizeof(int32_t));
    return pools;
}

static void close_node_pools(void *state)
{
    struct node_pools *pools = state;
    VECTOR_FREE(&pools->memberships);
    VECTOR_FREE(&pools->booting.nodes);
    map_free(&pools->zone_sizes);
}

static void add_initial_nodes(void *state)
{
    struct apiserver *api = ((struct node_pools *)state)->api;
    const int32_t *counts = api->options->pool_counts;
    for (size_t pool = 0; pool < api->input->node_pools.count; pool++)
        for (int32_t count = counts ? counts[pool] : get_pool(api, pool)->count; count > 0; count--)
            node_pools_add_node(api, pool);
}

/* Makes `node` a member of the pool that stands for its node group, if there is one. */
static void adopt_node(struct node_pools *pools, const struct node *node)
{
    struct apiserver *api = pools->api;
    for (uint32_t index = 0; index < api->input->node_pools.count; index++) {
        const struct node_pool *pool = get_pool(api, index);
        if (!pool->group_label || labels_get(node->state.labels, pool->group_label) != pool->name)
            continue;
        struct node_group group = {.pool = index};
        EACH (zone, pool->zones)
            if (*zone == labels_get(node->state.labels, label_zone))
                group.zone = (uint32_t)(zone - pool->zones->items);
        add_membership(pools, node, group);
        resize_group(api, group, +1);
        return;
    }
}

static void on_node(void *state, struct node *node, enum node_event event,
                    const struct node_state *before)
{
    struct node_pools *pools = state;
    /* With `pool_counts`, a pool is only the nodes that are added to the input's. */
    if (event == NODE_EVENT_ADDED && !pools->api->options->pool_counts &&
        !node_pools_get_group(pools->api, node))
        adopt_node(pools, node);
    if (before)
        --*get_zone_size(pools, labels_get(before->labels, label_zone));
    if (event != NODE_EVENT_PURGED)
        *get_zone_size(pools, labels_get(node->state.labels, label_zone)) +=
            event == NODE_EVENT_DELETED ? -1 : 1;
    const struct node_group *group =
        event == NODE_EVENT_PURGED ? node_pools_get_group(pools->api, node) : NULL;
    if (!group)
        return;
    resize_group(pools->api, *group, -1);
    pools->memberships.items[node->id].is_member = false;
}

/* A real node registers with the not-ready taint before it is Ready. So the DaemonSet pods that
 * tolerate that taint are bound before the pending pods can fill the node. */
static void on_pod(void *state, struct pod *pod, enum pod_event event)
{
    (void)event;
    const struct node_pools *pools = state;
    if (pools->last_boot_time != pools->api->cluster->now)
        return;
    const struct owner *owner = pod->object->meta.owner;
    struct taint not_ready = {.key = taint_key_not_ready, .effect = EFFECT_NO_SCHEDULE};
    if (owner && owner->kind == KIND_DAEMON_SET &&
        tolerations_find_match(pod->spec.rules->tolerations, &not_ready))
        scheduler_backdate_pod(pools->api->scheduler, pod);
}

const struct component node_pools_component = {
    .name = "node pools",
    .open = open_node_pools,
    .close = close_node_pools,
    .start = add_initial_nodes,
    .pod_events = WATCH(POD_EVENT_ADDED),
    .on_pod = on_pod,
    .on_node = on_node,
};
