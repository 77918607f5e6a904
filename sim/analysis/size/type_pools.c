#include "sim/analysis/size/type_pools.h"

#include "sim/analysis/size/search_space.h"
#include "sim/analysis/size/shortlist.h"

#include <math.h>

#define MAX_NODES_PER_POOL 20000.0

/* The search's effort grows with the pods, and with the square of the number of pools. */
static uint32_t get_max_candidates(const struct type_pools *pools)
{
    static const struct {
        size_t max_pods;
        uint32_t max_candidates, max_zonal_candidates;
    } limits[] = {{500, 12, 5}, {3000, 8, 4}, {SIZE_MAX, 5, 3}};
    size_t row = 0;
    while (pools->demand.pod_count > limits[row].max_pods)
        row++;
    return pools->by_zone ? limits[row].max_zonal_candidates : limits[row].max_candidates;
}

/* Returns a count at which the candidate alone runs all the pods that it can, even if each shape
 * has its own nodes and half of them fail. */
static int32_t get_max_count(const struct type_demand *demand, uint32_t index, double headroom)
{
    double nodes = 1;
    EACH_IN (shape, &demand->shapes) {
        double pods_per_node = type_demand_get_pods_per_node(demand, shape, index);
        if (pods_per_node >= 1)
            nodes += shape->peak_count /
                     (shape->is_exclusive || shape->uses_devices ? 1 : pods_per_node);
    }
    double zone_count = node_pool_count_groups(&demand->candidates.items[index].pool);
    return (int32_t)fmin(ceil(2 * nodes / (1 - headroom)) + 2 * zone_count, MAX_NODES_PER_POOL);
}

static const struct node_pool *split_by_zone(struct interner *interner,
                                             const struct node_pool *pool)
{
    struct node_pool *zonal =
        arena_alloc(interner_get_arena(interner), node_pool_count_groups(pool) * sizeof *zonal);
    struct string_buffer name = {0};
    zonal[0] = *pool;
    for (size_t i = 0; i < LIST_COUNT(pool->zones); i++) {
        const symbol_t *zone = &pool->zones->items[i];
        string_buffer_clear(&name);
        string_buffer_printf(&name, "%s-%s", pool->name, *zone);
        zonal[i] = *pool;
        zonal[i].name = intern_string(interner, string_buffer_get(&name));
        zonal[i].zones = intern_list(interner, (const void *)zone, 1, sizeof *zone);
        zonal[i].hourly_cost =
            instance_type_get_cost(pool->instance_type, *zone, pool->capacity_type);
    }
    string_buffer_free(&name);
    return zonal;
}

bool type_pools_open(struct type_pools *pools, const struct size_constraints *constraints,
                     const struct input *original, struct error *error)
{
    *pools = (struct type_pools){0};
    struct type_demand *demand = &pools->demand;
    if (!type_demand_measure(demand, constraints, original, error))
        return false;
    struct arena *arena = interner_get_arena(demand->interner);
    uint32_t count = demand->candidates.count;
    pools->excluded = arena_alloc_zeroed(arena, count * sizeof(bool));
    pools->zonal_pools = (const struct node_pool **)arena_alloc(arena, count * sizeof(void *));
    pools->by_zone = demand->is_zonal;
    for (uint32_t i = 0; i < count; i++) {
        struct candidate_type *candidate = &demand->candidates.items[i];
        candidate->pool.max = get_max_count(demand, i, constraints->headroom);
        pools->zonal_pools[i] = split_by_zone(demand->interner, &candidate->pool);
        pools->by_zone |= candidate->min_hourly_cost != candidate->max_hourly_cost;
    }
    pools->by_zone &= !constraints->equal_zones;
    return true;
}

void type_pools_close(struct type_pools *pools)
{
    type_demand_free(&pools->demand);
}

/* If no candidate can run a pod, the findings for the largest one show why. */
static void add_largest_candidate(const struct type_pools *pools, struct input *input)
{
    const struct candidate_type *largest = pools->demand.candidates.items;
    EACH_IN (candidate, &pools->demand.candidates)
        if (candidate->capacity[SLOT_CPU] > largest->capacity[SLOT_CPU])
            largest = candidate;
    VECTOR_PUSH(&input->node_pools, largest->pool);
}

struct candidate_counts type_pools_select(const struct type_pools *pools, struct input *input)
{
    const struct candidate_type *candidates = pools->demand.candidates.items;
    struct shortlist shortlist =
        shortlist_select(&pools->demand, pools->excluded, get_max_candidates(pools));
    uint32_t zonal_count = 0;
    EACH_IN (index, &shortlist.indexes)
        zonal_count += node_pool_count_groups(&candidates[*index].pool);
    input->interner = pools->demand.interner;
    memset(&input->node_pools, 0, sizeof input->node_pools);
    EACH_IN (index, &shortlist.indexes) {
        const struct node_pool *pool = &candidates[*index].pool;
        if (!pools->by_zone || zonal_count > MAX_NODE_POOLS)
            VECTOR_PUSH(&input->node_pools, *pool);
        else
            for (uint32_t zone = 0; zone < node_pool_count_groups(pool); zone++)
                VECTOR_PUSH(&input->node_pools, pools->zonal_pools[*index][zone]);
    }
    if (!shortlist.indexes.count)
        add_largest_candidate(pools, input);
    struct candidate_counts counts = {shortlist.usable_count, shortlist.indexes.count};
    VECTOR_FREE(&shortlist.indexes);
    return counts;
}

void type_pools_exclude(struct type_pools *pools, const struct instance_type *type)
{
    for (uint32_t i = 0; i < pools->demand.candidates.count; i++)
        pools->excluded[i] |= pools->demand.candidates.items[i].pool.instance_type == type;
}

symbol_t type_pools_get_role(const struct type_pools *pools, const struct node_pool *pool)
{
    EACH_IN (candidate, &pools->demand.candidates)
        if (candidate->pool.template == pool->template)
            return candidate->role;
    return NULL;
}
