/* Derives capacity bounds from a run. Pods are grouped by their eligible pools; each group,
 * together with the groups restricted to a subset of those pools, must fit into them. Every
 * approximation overestimates capacity, because sizes that the hard bounds reject are never
 * simulated. */
#include "sim/analysis/baseline.h"
#include "sim/analysis/size/device_demand.h"
#include "sim/analysis/size/packing_bounds.h"
#include "sim/metrics/grouping.h"

#include "engine/model/pod_resources.h"
#include <math.h>

enum {
    MAX_GROUPS = 12,
};

#define ALL_POOLS UINT64_MAX

struct demand_group {
    uint64_t pool_mask; /* one bit per pool index, including NO_POOL */
    double *requested;  /* by resource slot */
};

struct demand_state {
    const struct size_constraints *constraints;
    const struct run *run;
    const struct run_statistics *statistics;
    const struct cluster *cluster;
    uint32_t resource_count, slot_count; /* the slots of `devices` follow those of the resources */
    struct device_slots devices;
    bool nodes_change, lacks_hostnames;
    int32_t highest_priority;
    double *daemon_requests; /* by node id, then slot: the requests of per-node pods, such as those
                                of DaemonSets */
    struct map pool_masks;   /* tolerations and node rules -> mask of eligible pools */
    VECTOR(struct demand_group) groups;
    struct packing_problem packing;
    struct map shape_indexes; /* by pod_rules, or NULL for pods that name a node, and resources */
    double *pod_requests;     /* scratch, by slot */
    struct arena arena;
};

static double *allocate_amounts(struct demand_state *demand)
{
    return arena_alloc_zeroed(&demand->arena, demand->slot_count * sizeof(double));
}

static int get_pool_index(const struct demand_state *demand, const struct node *node)
{
    const struct node_pool *pool = demand->statistics->nodes[node->id].pool;
    return pool ? (int)(pool - demand->constraints->analysis.load->input.node_pools.items)
                : NO_POOL;
}

static bool is_filtered_by(const struct demand_state *demand, const struct plugin *plugin)
{
    const struct scheduler_config *config = demand->constraints->analysis.load->input.config;
    for (size_t i = 0; i < config->profile_count; i++)
        if (!profile_config_find(&config->profiles[i], POINT_FILTER, plugin))
            return false;
    return true;
}

static bool is_enforced(const struct demand_state *demand, uint32_t slot)
{
    if (slot >= demand->resource_count)
        return is_filtered_by(demand, &plugin_dynamic_resources);
    const struct scheduler_config *config = demand->constraints->analysis.load->input.config;
    const struct resource *resource = demand->cluster->columns.resources.items[slot];
    for (size_t i = 0; i < config->profile_count; i++) {
        const struct enabled_plugin *fit =
            profile_config_find(&config->profiles[i], POINT_FILTER, &plugin_node_resources_fit);
        const struct node_resources_fit_args *args = fit ? fit->args : NULL;
        if (!args ||
            (resource->extended && (args->ignored_resources || args->ignored_resource_groups)))
            return false;
    }
    return resource->counted;
}

static uint64_t get_eligible_pools(struct demand_state *demand, const struct pod_rules *rules)
{
    const void *node_rules[] = {rules->tolerations, rules->node_selector, rules->required_nodes};
    const void *key =
        intern_struct(demand->cluster->interner, (const void *)node_rules, sizeof node_rules);
    uint64_t *mask = map_get(&demand->pool_masks, key, NULL);
    if (mask)
        return *mask;
    map_put(&demand->pool_masks, key, NULL, mask = ARENA_NEW(&demand->arena, uint64_t));
    if (demand->nodes_change || !is_filtered_by(demand, &plugin_node_affinity) ||
        !is_filtered_by(demand, &plugin_taint_toleration))
        return *mask = ALL_POOLS;
    EACH_IN (entry, &demand->cluster->nodes) {
        const struct node *node = *entry;
        uint64_t pool_index = bit_mask(get_pool_index(demand, node));
        if (!(*mask & pool_index) && node_exists(node) &&
            !taints_find_untolerated(node->state.taints, rules->tolerations) &&
            pod_rules_accept_node(rules, node->name, node->state.labels))
            *mask |= pool_index;
    }
    return *mask;
}

static struct demand_group *find_or_add_group(struct demand_state *demand, uint64_t pool_mask)
{
    EACH_IN (group, &demand->groups)
        if (group->pool_mask == pool_mask)
            return group;
    if (demand->groups.count >= MAX_GROUPS)
        return demand->groups.items;
    VECTOR_PUSH(&demand->groups, (struct demand_group){pool_mask, allocate_amounts(demand)});
    return &demand->groups.items[demand->groups.count - 1];
}

/* Returns true if `pod`, or a replacement, is bound at the end of every run without pending
 * pods. */
static bool is_always_placed(const struct demand_state *demand, const struct pod *pod)
{
    if (pod->status != POD_RUNNING && pod->status != POD_PENDING)
        return false;
    if (apiserver_would_replace_pod(simulation_get_apiserver(demand->run->simulation), pod) &&
        kind_has_replicas(pod->object->meta.owner->kind))
        return true;
    return !demand->nodes_change && pod_priority(pod) == demand->highest_priority &&
           pod->object->duration == NEVER;
}

static bool was_running(const struct pod *pod, int64_t time)
{
    return time == NEVER ? pod->status == POD_RUNNING || pod->status == POD_PENDING
                         : pod->scheduled_at <= time && pod->ended_at > time;
}

/* Limits on the node capacity that is available to scheduled pods. */
struct capacity_terms {
    double usable_fraction; /* of the allocatable amount */
    symbol_t failed_zone;   /* or NULL */
};

static double get_available_capacity(const struct demand_state *demand, const struct node *node,
                                     uint32_t slot, struct capacity_terms terms)
{
    if (slot >= demand->resource_count)
        return device_slots_get_capacity(&demand->devices, slot - demand->resource_count, node);
    double allocatable =
        run_statistics_get_allocations(demand->statistics, node->id)[slot].allocatable;
    if (allocatable == 0)
        allocatable = device_count_extended_resource(
            demand->cluster, demand->statistics->resources.items[slot].name, node);
    return fmax(terms.usable_fraction * allocatable -
                    demand->daemon_requests[(size_t)node->id * demand->slot_count + slot],
                0);
}

/* Removes `zone` from `bound`, given that the zones of a pool differ by at most one node. */
static void subtract_zone(const struct demand_state *demand, symbol_t zone,
                          struct capacity_bound *bound)
{
    const struct input *input = &demand->constraints->analysis.load->input;
    for (uint32_t i = 0; i < input->node_pools.count; i++) {
        const struct node_pool *pool = &input->node_pools.items[i];
        if (!symbols_contain(pool->zones, zone))
            continue;
        bound->per_node[i] *= 1 - 1.0 / node_pool_count_groups(pool);
        if (pool->zones->items[0] != zone)
            bound->fixed += bound->per_node[i];
    }
}

static void add_bound(const struct demand_state *demand, uint64_t pool_mask, uint32_t slot,
                      struct capacity_terms terms, struct capacity_bounds *bounds)
{
    struct capacity_bound bound = {0};
    EACH_IN (group, &demand->groups)
        bound.requested += group->pool_mask & ~pool_mask ? 0 : group->requested[slot];
    EACH_IN (entry, &demand->cluster->nodes) {
        const struct node *node = *entry;
        int pool_index = get_pool_index(demand, node);
        if (!(pool_mask & bit_mask(pool_index)) || !node->object)
            continue;
        double capacity = get_available_capacity(demand, node, slot, terms);
        if (pool_index != NO_POOL)
            bound.per_node[pool_index] = fmax(bound.per_node[pool_index], capacity);
        else if (node_exists(node) &&
                 (!terms.failed_zone || node_get_zone(node) != terms.failed_zone))
            bound.fixed += capacity;
    }
    if (terms.failed_zone)
        subtract_zone(demand, terms.failed_zone, &bound);
    if (bound.requested > bound.fixed)
        VECTOR_PUSH(&bounds->list, bound);
}

static void add_zone_failure_bounds(const struct demand_state *demand, uint32_t slot,
                                    struct capacity_bounds *bounds)
{
    struct map seen = {0};
    EACH_IN (node, &demand->cluster->nodes) {
        symbol_t zone = node_get_zone(*node);
        if (zone && !map_get(&seen, zone, NULL) && seen.count < MAX_GROUPS) {
            map_put(&seen, zone, NULL, *node);
            add_bound(demand, ALL_POOLS, slot, (struct capacity_terms){1, zone}, bounds);
        }
    }
    map_free(&seen);
}

static void list_packed_nodes(struct demand_state *demand)
{
    double *pool_capacities[NO_POOL + 1] = {0};
    EACH_IN (entry, &demand->cluster->nodes) {
        const struct node *node = *entry;
        int pool_index = get_pool_index(demand, node);
        if (!node->object || (pool_index == NO_POOL && !node_exists(node)))
            continue;
        demand->lacks_hostnames |= !labels_get(node->state.labels, label_hostname);
        if (pool_index == NO_POOL || !pool_capacities[pool_index]) {
            pool_capacities[pool_index] = allocate_amounts(demand);
            VECTOR_PUSH(&demand->packing.nodes,
                        (struct packed_node){pool_index, pool_capacities[pool_index]});
        }
        double *capacity = pool_capacities[pool_index];
        for (uint32_t slot = 0; slot < demand->slot_count; slot++)
            capacity[slot] =
                fmax(capacity[slot],
                     get_available_capacity(demand, node, slot,
                                            (struct capacity_terms){.usable_fraction = 1}));
    }
}

/* Returns true if `pod` cannot share a node with another pod of its rules and namespace for which
 * this is true. */
static bool excludes_replicas(const struct demand_state *demand, const struct pod *pod)
{
    if (pod->object->node_name || demand->nodes_change)
        return false;
    EACH (term, pod->spec.rules->terms[TERMS_REQUIRED_ANTI_AFFINITY])
        if (term->topology_key == label_hostname && !demand->lacks_hostnames && !term->namespaces &&
            !term->namespace_selector && term->selector &&
            selector_matches(term->selector, pod->class->labels))
            return is_filtered_by(demand, &plugin_inter_pod_affinity);
    return pod->spec.rules->ports && is_filtered_by(demand, &plugin_node_ports);
}

static struct packed_shape *find_or_add_shape(struct demand_state *demand, const struct pod *pod)
{
    const struct pod_rules *rules = pod->object->node_name ? NULL : pod->spec.rules;
    const struct pod_resources *resources =
        pod_resources_intern(demand->cluster->interner, pod->spec.resources);
    size_t index = map_get_index(&demand->shape_indexes, resources, rules);
    if (index == MAP_NO_INDEX) {
        index = demand->packing.shapes.count;
        map_put_index(&demand->shape_indexes, resources, rules, index);
        struct packed_shape shape = {rules ? get_eligible_pools(demand, rules) : ALL_POOLS,
                                     allocate_amounts(demand), .namespace = pod_namespace(pod)};
        for (uint32_t slot = 0; slot < demand->slot_count; slot++)
            shape.requests[slot] = is_enforced(demand, slot) ? INFINITY : 0;
        VECTOR_PUSH(&demand->packing.shapes, shape);
    }
    return &VECTOR_AT(&demand->packing.shapes, index);
}

/* Counts `pod` as `share` of a pod. */
static void add_pod(struct demand_state *demand, const struct pod *pod, double share)
{
    struct packed_shape *shape = find_or_add_shape(demand, pod);
    double *requested = find_or_add_group(demand, shape->pool_mask)->requested;
    memset(demand->pod_requests, 0, demand->slot_count * sizeof(double));
    run_statistics_add_pod_usage(demand->statistics, pod->id, demand->pod_requests);
    device_slots_add_demand(&demand->devices, pod, demand->pod_requests + demand->resource_count);
    for (uint32_t slot = 0; slot < demand->slot_count; slot++) {
        requested[slot] += share * demand->pod_requests[slot];
        shape->requests[slot] = fmin(shape->requests[slot], demand->pod_requests[slot]);
    }
    shape->pod_count += share;
    if (pod_namespace(pod) == shape->namespace && excludes_replicas(demand, pod))
        shape->exclusive_count += share;
}

static void add_pods(struct demand_state *demand, bool hard, int64_t time)
{
    const struct simulation *simulation = demand->run->simulation;
    demand->groups.count = demand->packing.shapes.count = 0;
    find_or_add_group(demand, ALL_POOLS);
    for (size_t id = 0; id < simulation_get_pod_count(simulation); id++) {
        const struct pod *pod = simulation_get_pod(simulation, id);
        if (!pod_uses_node(pod) || !(hard ? is_always_placed(demand, pod) : was_running(pod, time)))
            continue;
        if (!hard)
            add_pod(demand, pod, 1);
        else if (!pod->object->node_name || pod->object->meta.from_cluster)
            add_pod(demand, pod, hpa_get_required_share(simulation_get_apiserver(simulation), pod));
    }
    map_free(&demand->shape_indexes);
    demand->shape_indexes = (struct map){0};
}

/* Appends bounds for the pods that are always placed if `hard`, otherwise for those running at
 * `time`. */
static void add_bounds(struct demand_state *demand, bool hard, int64_t time,
                       struct capacity_bounds *bounds)
{
    const struct size_constraints *constraints = demand->constraints;
    add_pods(demand, hard, time);
    for (uint32_t slot = 0; slot < demand->slot_count; slot++) {
        if (!is_enforced(demand, slot))
            continue;
        EACH_IN (group, &demand->groups)
            add_bound(demand, group->pool_mask, slot, (struct capacity_terms){.usable_fraction = 1},
                      bounds);
        if (constraints->headroom > 0 && slot != SLOT_PODS)
            add_bound(demand, ALL_POOLS, slot,
                      (struct capacity_terms){.usable_fraction = 1 - constraints->headroom},
                      bounds);
        if (constraints->survive && strcmp(constraints->survive, "zone") == 0 &&
            !demand->nodes_change)
            add_zone_failure_bounds(demand, slot, bounds);
    }
    packing_bounds_add(&demand->packing, bounds);
}

static bool is_overcommitted(const struct demand_state *demand, const struct node *node)
{
    const struct allocation *allocations =
        run_statistics_get_allocations(demand->statistics, node->id);
    for (uint32_t slot = 0; slot < demand->resource_count; slot++)
        if (allocations[slot].requested > allocations[slot].allocatable &&
            is_enforced(demand, slot))
            return true;
    return false;
}

/* Fills the run-wide fields of `demand`. Returns false if hard bounds would be invalid, because
 * pods from a snapshot overcommit their node. */
static bool scan_run(struct demand_state *demand)
{
    const struct simulation *simulation = demand->run->simulation;
    bool valid = true;
    EACH_IN (event, &demand->constraints->analysis.load->input.events)
        demand->nodes_change |= event->kind == KIND_NODE;
    for (size_t id = 0; id < simulation_get_pod_count(simulation); id++) {
        const struct pod *pod = simulation_get_pod(simulation, id);
        demand->highest_priority = MAX(demand->highest_priority, pod_priority(pod));
        if (pod->status != POD_RUNNING)
            continue;
        valid &= pod->attempts || !is_overcommitted(demand, pod->node);
        if (!pod_uses_node(pod))
            run_statistics_add_pod_usage(demand->statistics, pod->id,
                                         demand->daemon_requests +
                                             (size_t)pod->node->id * demand->slot_count);
    }
    return valid;
}

void capacity_bounds_from_run(const struct size_constraints *constraints, const struct run *run,
                              struct capacity_bounds *hard_bounds,
                              struct capacity_bounds *peak_bounds)
{
    struct run_statistics statistics;
    run_statistics_compute(&statistics, run, constraints->analysis.until);
    struct demand_state demand = {.constraints = constraints,
                                  .run = run,
                                  .statistics = &statistics,
                                  .cluster = simulation_get_cluster(run->simulation),
                                  .resource_count = statistics.resources.count,
                                  .devices = device_slots_collect(run->simulation),
                                  .highest_priority = INT32_MIN};
    demand.slot_count = demand.resource_count + demand.devices.count;
    demand.daemon_requests = arena_alloc_zeroed(
        &demand.arena, (size_t)demand.cluster->nodes.count * demand.slot_count * sizeof(double));
    demand.pod_requests = allocate_amounts(&demand);
    demand.packing.slot_count = demand.slot_count;
    bool has_hard_bounds = scan_run(&demand);
    list_packed_nodes(&demand);
    if (has_hard_bounds)
        add_bounds(&demand, true, NEVER, hard_bounds);
    add_bounds(&demand, false,
               baseline_find_peak_time(run->simulation, &statistics, PEAK_MIN_RATIO), peak_bounds);
    VECTOR_FREE(&demand.groups);
    VECTOR_FREE(&demand.packing.shapes);
    VECTOR_FREE(&demand.packing.nodes);
    map_free(&demand.pool_masks);
    arena_free(&demand.arena);
    run_statistics_free(&statistics);
}
