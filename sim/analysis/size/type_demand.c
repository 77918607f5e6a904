#include "sim/analysis/size/type_demand.h"

#include "engine/model/pod_resources.h"
#include "sim/analysis/baseline.h"
#include "sim/analysis/size/device_demand.h"

#include <math.h>

#define PROBE_SCALE 1e5
#define MAX_PROBE_AMOUNT 4e18
#define DISPLACED_SHARE 0.5 /* of the pods on existing nodes, for ranking types with --survive */

enum {
    COMBINATION_STEPS = 32,
};

static void *allocate(struct type_demand *demand, size_t count, size_t size)
{
    return arena_alloc_zeroed(interner_get_arena(demand->interner), count * size);
}

/* Candidates */

/* Returns the zones of the input's nodes, for a type whose offerings name none. */
static const struct symbols *list_node_zones(struct interner *interner, const struct input *input)
{
    const struct symbols *zones = NULL;
    EACH_IN (object, &input->objects) {
        symbol_t zone =
            (*object)->kind == KIND_NODE ? labels_get((*object)->labels, label_zone) : NULL;
        if (zone && !symbols_contain(zones, zone))
            zones = intern_list_append(interner, zones, (const void *)&zone, sizeof zone);
    }
    return zones;
}

/* Sets the zones in which the candidate has a price, and their mean and range. */
static void set_prices(struct interner *interner, struct candidate_type *candidate,
                       const struct symbols *zones)
{
    struct node_pool *pool = &candidate->pool;
    candidate->min_hourly_cost = INFINITY;
    for (size_t i = 0; i < MAX(LIST_COUNT(zones), 1); i++) {
        symbol_t zone = zones ? zones->items[i] : NULL;
        double cost = instance_type_get_cost(pool->instance_type, zone, pool->capacity_type);
        if (cost <= 0)
            continue;
        if (zone)
            pool->zones =
                intern_list_append(interner, pool->zones, (const void *)&zone, sizeof zone);
        pool->hourly_cost += (cost - pool->hourly_cost) / node_pool_count_groups(pool);
        candidate->min_hourly_cost = fmin(candidate->min_hourly_cost, cost);
        candidate->max_hourly_cost = fmax(candidate->max_hourly_cost, cost);
    }
}

static void add_candidate(struct type_demand *demand, struct candidate_type candidate,
                          const struct node_roles *roles, size_t role)
{
    struct node_pool *pool = &candidate.pool;
    struct string_buffer text = {0};
    node_role_format(&roles->items[role], &text);
    if (string_buffer_length(&text))
        candidate.role = intern_string(demand->interner, string_buffer_get(&text));
    string_buffer_clear(&text);
    string_buffer_append(&text, pool->instance_type->name);
    if (role)
        string_buffer_printf(&text, "-role%zu", role + 1);
    pool->name = intern_string(demand->interner, string_buffer_get(&text));
    string_buffer_free(&text);
    pool->template = instance_type_make_template(demand->interner, pool->instance_type,
                                                 pool->capacity_type, &roles->items[role]);
    VECTOR_PUSH(&demand->candidates, candidate);
}

static void list_candidates(struct type_demand *demand, const struct input *input,
                            enum capacity_type capacity_type)
{
    struct node_roles roles = node_roles_from_input(demand->interner, input);
    const struct symbols *node_zones = list_node_zones(demand->interner, input);
    demand->has_omitted_roles = roles.is_truncated;
    EACH_IN (type, &input->instance_types.types) {
        struct candidate_type candidate = {
            .pool = {.instance_type = *type, .capacity_type = capacity_type}};
        const struct symbols *zones =
            instance_type_list_zones(demand->interner, *type, capacity_type);
        set_prices(demand->interner, &candidate, zones ? zones : node_zones);
        for (size_t role = 0; candidate.max_hourly_cost > 0 && role < roles.count; role++)
            add_candidate(demand, candidate, &roles, role);
    }
}

static struct node_pool make_probe_pool(struct type_demand *demand, struct node_pool pool)
{
    struct arena *arena = interner_get_arena(demand->interner);
    struct node_object *template = arena_copy(arena, pool.template, sizeof *template);
    const struct amounts *original = template->state.allocatable;
    struct amounts *amounts =
        arena_copy(arena, original, sizeof *original + original->count * sizeof *original->items);
    for (struct amount *amount = amounts->items; amount < amounts->items + amounts->count; amount++)
        if (amount->name != name_gpu_count && amount->name != name_gpu_milli)
            amount->milli = (int64_t)fmin((double)amount->milli * PROBE_SCALE, MAX_PROBE_AMOUNT);
    template->state.allocatable = amounts;
    pool.template = template;
    pool.count = pool.max = (int32_t)node_pool_count_groups(&pool);
    return pool;
}

/* Measurement */

struct probe {
    struct type_demand *demand;
    const struct size_constraints *constraints;
    struct load load;
    struct run run;
    struct run_statistics statistics;
    struct device_slots devices; /* their slots follow those of the resources */
    struct map eligibility;      /* pod_rules -> bool by candidate */
    struct map shape_indexes;    /* by pod_rules and pod_resources */
};

/* Returns -1 for a node of the input. */
static ptrdiff_t get_candidate_index(const struct probe *probe, const struct node *node)
{
    const struct node_pool *pool = probe->statistics.nodes[node->id].pool;
    return pool ? pool - probe->load.input.node_pools.items : -1;
}

static void measure_capacities(struct probe *probe)
{
    struct type_demand *demand = probe->demand;
    const struct cluster *cluster = simulation_get_cluster(probe->run.simulation);
    uint32_t resource_count = probe->statistics.resources.count;
    EACH_IN (entry, &cluster->nodes) {
        const struct node *node = *entry;
        ptrdiff_t index = get_candidate_index(probe, node);
        if (index < 0) {
            for (uint32_t slot = 0; node_exists(node) && slot < resource_count; slot++)
                demand->steady_deficit[slot] -=
                    run_statistics_get_allocations(&probe->statistics, node->id)[slot].allocatable;
            continue;
        }
        struct candidate_type *candidate = &demand->candidates.items[index];
        memset(candidate->capacity, 0, demand->slot_count * sizeof(double));
        EACH_IN (pod, &node->pods)
            if (!pod_uses_node(*pod))
                run_statistics_add_pod_usage(&probe->statistics, (*pod)->id, candidate->capacity);
        for (uint32_t slot = 0; slot < probe->devices.count; slot++)
            candidate->capacity[resource_count + slot] =
                device_slots_get_capacity(&probe->devices, slot, node);
        for (uint32_t slot = 0; slot < resource_count; slot++) {
            symbol_t name = probe->statistics.resources.items[slot].name;
            int64_t milli = amounts_get(candidate->pool.template->state.allocatable, name);
            double allocatable = milli ? (double)resource_to_units(name, milli)
                                       : device_count_extended_resource(cluster, name, node);
            candidate->capacity[slot] = allocatable - candidate->capacity[slot];
        }
    }
}

static const bool *get_eligibility(struct probe *probe, const struct pod_rules *rules)
{
    struct type_demand *demand = probe->demand;
    const bool *known = map_get(&probe->eligibility, rules, NULL);
    if (known)
        return known;
    uint32_t count = demand->candidates.count;
    bool *accepted = memory_alloc_zeroed(2 * (size_t)count + sizeof(size_t), sizeof(bool));
    bool *rejected = accepted + count + sizeof(size_t);
    EACH_IN (node, &simulation_get_cluster(probe->run.simulation)->nodes) {
        ptrdiff_t index = get_candidate_index(probe, *node);
        if (index < 0)
            continue;
        bool accepts =
            !taints_find_untolerated(demand->candidates.items[index].pool.template->state.taints,
                                     rules->tolerations) &&
            pod_rules_accept_node(rules, (*node)->name, (*node)->state.labels);
        (accepts ? accepted : rejected)[index] = true;
        demand->is_zonal |= accepted[index] && rejected[index];
    }
    known =
        intern_struct(demand->interner, accepted, (count + sizeof(size_t) - 1) & -sizeof(size_t));
    map_put(&probe->eligibility, rules, NULL, (void *)known);
    free(accepted);
    return known;
}

static bool is_exclusive(const struct pod_rules *rules)
{
    EACH (term, rules->terms[TERMS_REQUIRED_ANTI_AFFINITY])
        if (term->topology_key == label_hostname)
            return true;
    return rules->ports;
}

static struct pod_shape *find_or_add_shape(struct probe *probe, const struct pod *pod)
{
    struct type_demand *demand = probe->demand;
    const struct pod_resources *resources =
        pod_resources_intern(demand->interner, pod->spec.resources);
    size_t index = map_get_index(&probe->shape_indexes, pod->spec.rules, resources);
    if (index == MAP_NO_INDEX) {
        index = demand->shapes.count;
        map_put_index(&probe->shape_indexes, pod->spec.rules, resources, index);
        struct pod_shape shape = {get_eligibility(probe, pod->spec.rules),
                                  allocate(demand, demand->slot_count, sizeof(double)),
                                  .is_exclusive = is_exclusive(pod->spec.rules)};
        run_statistics_add_pod_usage(&probe->statistics, pod->id, shape.requests);
        device_slots_add_demand(&probe->devices, pod,
                                shape.requests + probe->statistics.resources.count);
        shape.uses_devices = dra_pod_uses_devices(probe->devices.cluster, pod);
        VECTOR_PUSH(&demand->shapes, shape);
    }
    return &VECTOR_AT(&demand->shapes, index);
}

static void measure_pod(struct probe *probe, const struct pod *pod, int64_t peak_time)
{
    if (!probe->statistics.pod_usages[pod->id].uses_node || pod_had_finished(pod->object))
        return;
    struct pod_shape *shape = find_or_add_shape(probe, pod);
    bool is_active = pod->status == POD_RUNNING || pod->status == POD_PENDING;
    if (is_active && pod->object->duration == NEVER)
        run_statistics_add_pod_usage(&probe->statistics, pod->id, probe->demand->steady_deficit);
    if (peak_time != NEVER)
        is_active = pod->created_at <= peak_time && pod->ended_at > peak_time;
    if (!is_active)
        return;
    shape->peak_count++;
    if (!pod->node || get_candidate_index(probe, pod->node) >= 0)
        shape->new_count++;
    else if (probe->constraints->survive)
        shape->new_count += DISPLACED_SHARE;
}

static void measure_run(struct probe *probe)
{
    struct type_demand *demand = probe->demand;
    const struct simulation *simulation = probe->run.simulation;
    run_statistics_compute(&probe->statistics, &probe->run, probe->constraints->analysis.until);
    probe->devices = device_slots_collect(simulation);
    demand->slot_count = probe->statistics.resources.count + probe->devices.count;
    demand->steady_deficit = allocate(demand, demand->slot_count, sizeof(double));
    EACH_IN (candidate, &demand->candidates)
        candidate->capacity = allocate(demand, demand->slot_count, sizeof(double));
    measure_capacities(probe);
    int64_t peak_time = baseline_find_peak_time(simulation, &probe->statistics, PEAK_MIN_RATIO);
    for (size_t id = 0; id < simulation_get_pod_count(simulation); id++) {
        measure_pod(probe, simulation_get_pod(simulation, id), peak_time);
        demand->pod_count += probe->statistics.pod_usages[id].uses_node;
    }
    EACH_IN (object, &probe->load.input.objects)
        demand->is_zonal |=
            (*object)->kind == KIND_VOLUME && ((const struct volume_object *)*object)->affinity;
    run_statistics_free(&probe->statistics);
}

bool type_demand_measure(struct type_demand *demand, const struct size_constraints *constraints,
                         const struct input *original, struct error *error)
{
    const struct analysis_options *analysis = &constraints->analysis;
    *demand = (struct type_demand){.interner = interner_open(analysis->load->input.interner)};
    list_candidates(demand, original, constraints->capacity_type);
    if (!demand->candidates.count)
        return error_set(error, "instanceTypes: no type has an hourlyCost for capacityType %s",
                         capacity_type_names[constraints->capacity_type]);
    struct probe probe = {demand, constraints, .load = *analysis->load};
    probe.load.input.interner = demand->interner;
    memset(&probe.load.input.node_pools, 0, sizeof probe.load.input.node_pools);
    EACH_IN (candidate, &demand->candidates)
        VECTOR_PUSH(&probe.load.input.node_pools, make_probe_pool(demand, candidate->pool));
    struct simulation_options options = analysis->simulation;
    options.without_autoscaler = true;
    run_open(&probe.run, &probe.load, options);
    bool ok = run_advance(&probe.run, analysis->until, analysis->progress, error);
    if (ok)
        measure_run(&probe);
    run_close(&probe.run);
    VECTOR_FREE(&probe.load.input.node_pools);
    map_free(&probe.eligibility);
    map_free(&probe.shape_indexes);
    return ok;
}

void type_demand_free(struct type_demand *demand)
{
    VECTOR_FREE(&demand->candidates);
    VECTOR_FREE(&demand->shapes);
    if (demand->interner)
        interner_close(demand->interner);
}

/* Queries */

double type_demand_get_pods_per_node(const struct type_demand *demand,
                                     const struct pod_shape *shape, uint32_t index)
{
    const double *capacity = demand->candidates.items[index].capacity;
    double count = shape->is_eligible[index] ? INFINITY : 0;
    for (uint32_t slot = 0; count >= 1 && slot < demand->slot_count; slot++)
        if (capacity[slot] < 0 || shape->requests[slot] > 0)
            count =
                fmin(count, capacity[slot] < 0 ? 0 : floor(capacity[slot] / shape->requests[slot]));
    return count;
}

/* The nodes must cover every weighted mean of the cpu and the memory deficit. */
double type_demand_get_min_cost(const struct type_demand *demand)
{
    const double *deficit = demand->steady_deficit;
    double bound = 0;
    for (int step = 0; step <= COMBINATION_STEPS; step++) {
        double cpu_weight = step / fmax(deficit[SLOT_CPU], 1);
        double memory_weight = (COMBINATION_STEPS - step) / fmax(deficit[SLOT_MEMORY], 1);
        double unit_cost = INFINITY;
        EACH_IN (candidate, &demand->candidates)
            unit_cost =
                fmin(unit_cost, candidate->min_hourly_cost /
                                    (cpu_weight * fmax(candidate->capacity[SLOT_CPU], 1) +
                                     memory_weight * fmax(candidate->capacity[SLOT_MEMORY], 1)));
        bound = fmax(bound, unit_cost * (cpu_weight * deficit[SLOT_CPU] +
                                         memory_weight * deficit[SLOT_MEMORY]));
    }
    return bound;
}
