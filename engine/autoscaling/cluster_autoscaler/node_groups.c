/* The node groups: their size limits, their health and their template nodes. Upstream:
 * processors/nodeinfosprovider and simulator/node_info_utils.go. */
#include "engine/autoscaling/cluster_autoscaler/internal.h"

/* How long a node must have been Ready to become the template of its group. */
#define TEMPLATE_STABILIZATION_DELAY MINUTE

enum {
    KUBE_PROXY_MILLICORES = 100,
};

/* Cloud providers add a kube-proxy pod to the template that they derive from a machine type. A
 * template that states no capacity beside its allocatable describes no machine, and gets none. */
static const struct amounts *compute_provider_allocatable(struct interner *interner,
                                                          const struct node_pool *pool)
{
    const struct node_object *template = pool->template;
    int64_t cpu = amounts_get(template->state.allocatable, resource_cpu);
    if (!cpu || template->meta.name || !(template->capacity || pool->instance_type))
        return NULL;
    struct amount reduced = {resource_cpu, MAX(cpu - KUBE_PROXY_MILLICORES, 0)};
    return amounts_with_defaults(interner, amounts_make(interner, &reduced, 1),
                                 template->state.allocatable);
}

void open_groups(struct autoscaler *autoscaler)
{
    const struct apiserver *api = autoscaler->api;
    autoscaler->first_group_indexes = arena_alloc_zeroed(
        interner_get_arena(api->interner), api->input->node_pools.count * sizeof(uint32_t));
    for (uint32_t index = 0; index < api->input->node_pools.count; index++) {
        const struct node_pool *pool = &api->input->node_pools.items[index];
        autoscaler->first_group_indexes[index] = autoscaler->groups.count;
        struct group_state group = {
            .id.pool = index,
            .pool = pool,
            .provider_allocatable = compute_provider_allocatable(api->interner, pool),
        };
        for (; group.id.zone < node_pool_count_groups(pool); group.id.zone++)
            VECTOR_PUSH(&autoscaler->groups, group);
    }
}

void close_groups(struct autoscaler *autoscaler)
{
    EACH_IN (group, &autoscaler->groups) {
        VECTOR_FREE(&group->static_pods);
        VECTOR_FREE(&group->simulated_states);
    }
    VECTOR_FREE(&autoscaler->groups);
}

struct group_state *get_group_state(const struct autoscaler *autoscaler, struct node_group id)
{
    return &autoscaler->groups.items[autoscaler->first_group_indexes[id.pool] + id.zone];
}

/* Templates */

static void adopt_template(struct autoscaler *autoscaler, struct group_state *group,
                           const struct node *node)
{
    const struct object *meta = &node->object->meta;
    int64_t stable_at = meta->from_cluster ? 0 : time_add(meta->at, TEMPLATE_STABILIZATION_DELAY);
    if (stable_at > autoscaler->api->cluster->now) {
        request_scan(autoscaler, stable_at);
        return;
    }
    group->has_node_template = true;
    EACH_IN (pod, &node->pods)
        if (pod_is_mirror((*pod)->object))
            VECTOR_PUSH(&group->static_pods, *pod);
}

void update_templates(struct autoscaler *autoscaler)
{
    const struct apiserver *api = autoscaler->api;
    bool needs_update = false;
    EACH_IN (group, &autoscaler->groups)
        needs_update |= !group->has_node_template && node_pools_get_group_size(api, group->id);
    if (!needs_update)
        return;
    EACH_IN (node, &api->cluster->nodes) {
        const struct node_group *id = node_pools_get_group(api, *node);
        if (id && !get_group_state(autoscaler, *id)->has_node_template && node_is_ready(*node) &&
            !(*node)->state.unschedulable)
            adopt_template(autoscaler, get_group_state(autoscaler, *id), *node);
    }
}

struct node_state get_simulated_state(struct scan *scan, struct group_state *group)
{
    const struct cluster_transaction *transaction = &scan->simulator.transaction;
    while (group->simulated_states.count <= (uint32_t)transaction->added_node_count)
        VECTOR_PUSH(&group->simulated_states, (struct node_state){0});
    struct node_state *state = &group->simulated_states.items[transaction->added_node_count];
    if (!state->labels)
        *state = node_pools_build_node_state(scan->autoscaler->api, group->id,
                                             cluster_transaction_get_next_node_name(transaction));
    return *state;
}

struct node *add_template_node(struct scan *scan, struct group_state *group)
{
    struct cluster_transaction *transaction = &scan->simulator.transaction;
    struct node_state state = get_simulated_state(scan, group);
    if (!group->has_node_template && group->provider_allocatable)
        state.allocatable = group->provider_allocatable;
    struct node *node = node_simulator_add_node(&scan->simulator, state);
    EACH_IN (pod, &group->static_pods)
        cluster_transaction_assume_pod(transaction, cluster_transaction_add_pod(transaction, *pod),
                                       node);
    return node;
}

static bool matches_template(const struct pod *pod, struct node_state state)
{
    for (enum resource_slot slot = SLOT_CPU; slot <= SLOT_MEMORY; slot++) {
        const struct resource_request *request = &pod->requests->items[slot];
        symbol_t name = request->resource->name;
        if (request->to_fit > (double)resource_to_units(name, amounts_get(state.allocatable, name)))
            return false;
    }
    return pod_rules_accept_node(pod->spec.rules, symbol_empty, state.labels) &&
           !taints_find_untolerated(state.taints, pod->spec.rules->tolerations);
}

bool matches_any_template(struct scan *scan, const struct pod *pod)
{
    EACH_IN (group, &scan->autoscaler->groups)
        if (matches_template(pod, get_simulated_state(scan, group)))
            return true;
    return false;
}

/* Limits */

int32_t get_total_free_count(const struct scan *scan)
{
    int32_t max_total = scan->autoscaler->settings->max_nodes_total;
    uint32_t booting_count = node_pools_get_booting(scan->autoscaler->api)->nodes.count;
    return max_total ? MAX(max_total - (int32_t)(scan->existing_count + booting_count), 0)
                     : INT32_MAX;
}

int32_t get_pool_free_count(const struct scan *scan, uint32_t pool)
{
    const struct apiserver *api = scan->autoscaler->api;
    int32_t free_count =
        api->input->node_pools.items[pool].max - node_pools_get_pool_size(api, pool);
    int32_t total_free_count = get_total_free_count(scan);
    return MIN(MAX(free_count, 0), total_free_count);
}

bool update_group_limits(struct scan *scan)
{
    bool can_grow = false;
    uint64_t key = 0;
    EACH_IN (group, &scan->autoscaler->groups) {
        int32_t zone_count = (int32_t)node_pool_count_groups(group->pool);
        int32_t max_size = (group->pool->max + zone_count - 1) / zone_count;
        int32_t free_count =
            MIN(max_size - node_pools_get_group_size(scan->autoscaler->api, group->id),
                get_pool_free_count(scan, group->id.pool));
        group->free_count = group->health == GROUP_HEALTHY ? MAX(free_count, 0) : 0;
        can_grow |= group->free_count > 0;
        key = hash_mix(key + 1 + group->health, group->free_count > 0);
    }
    scan->availability_key = key | 1;
    return can_grow;
}

bool is_above_min_size(const struct autoscaler *autoscaler, struct node_group id)
{
    const struct apiserver *api = autoscaler->api;
    const struct node_pool *pool = &api->input->node_pools.items[id.pool];
    int32_t pool_size = node_pools_get_pool_size(api, id.pool);
    int32_t group_size = node_pools_get_group_size(api, id);
    EACH_IN (deletion, &autoscaler->deletions) {
        const struct node_group *other = node_pools_get_group(api, (*deletion)->node);
        if (other && other->pool == id.pool) {
            pool_size--;
            group_size -= other->zone == id.zone;
        }
    }
    int32_t min_size = MAX(pool->min, pool->group_min);
    return pool_size > min_size && group_size > min_size / (int32_t)node_pool_count_groups(pool);
}
