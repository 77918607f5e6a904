#include "sim/analysis/size/search_space.h"

#include "sim/load/scenario/expectation.h"

#include <math.h>

/* Without an event that removes nodes, a run ends with at least the cost of its pools. */
static double find_max_hourly_cost(const struct input *input)
{
    double max_cost = INFINITY;
    EACH_IN (expectation, &input->expectations)
        if ((*expectation)->hourly_cost.given && !input->events.count)
            max_cost = fmin(max_cost, (*expectation)->hourly_cost.max);
    return max_cost;
}

bool search_space_init(struct search_space *space, const struct size_constraints *constraints,
                       struct error *error)
{
    const struct input *input = &constraints->analysis.load->input;
    *space = (struct search_space){.pool_count = (int)input->node_pools.count,
                                   .max_hourly_cost = find_max_hourly_cost(input)};
    if (space->pool_count > MAX_NODE_POOLS)
        return error_set(error, "size supports at most %d node pools, got %d", MAX_NODE_POOLS,
                         space->pool_count);
    for (int i = 0; i < space->pool_count; i++) {
        const struct node_pool *pool = &input->node_pools.items[i];
        int64_t step = constraints->equal_zones ? node_pool_count_groups(pool) : 1;
        space->step.nodes[i] = step;
        space->min.nodes[i] = (pool->min + step - 1) / step * step;
        space->max.nodes[i] = pool->max / step * step;
        space->hourly_cost[i] = pool->hourly_cost;
        if (space->min.nodes[i] > space->max.nodes[i])
            return error_set(error, "--equal-zones: pool %s has no multiple of %d from min to max",
                             pool->name, (int)step);
    }
    return true;
}

double search_space_get_cost(const struct search_space *space, const struct pool_sizes *sizes)
{
    double cost = 0;
    for (int i = 0; i < space->pool_count; i++)
        cost += space->hourly_cost[i] * (double)sizes->nodes[i];
    return round(cost * 1e9) / 1e9; /* so that 3 x 0.1 equals 0.3 */
}

int search_space_compare(const struct search_space *space, const struct pool_sizes *a,
                         const struct pool_sizes *b)
{
    double cost_difference = search_space_get_cost(space, a) - search_space_get_cost(space, b);
    int64_t node_difference = 0;
    for (int i = 0; i < space->pool_count; i++)
        node_difference += a->nodes[i] - b->nodes[i];
    return cost_difference != 0 ? COMPARE(cost_difference, 0) : COMPARE(node_difference, 0);
}

int64_t search_space_round_up(const struct search_space *space, int pool, double count)
{
    double step = (double)space->step.nodes[pool];
    double rounded = ceil(count / step - 1e-9) * step;
    return (int64_t)fmin(fmax(rounded, (double)space->min.nodes[pool]),
                         (double)space->max.nodes[pool]);
}

interned_sizes_t search_space_intern(const struct search_space *space,
                                     const struct pool_sizes *sizes, struct interner *interner)
{
    return space->pool_count ? intern_list(interner, sizes->nodes, (size_t)space->pool_count,
                                           sizeof sizes->nodes[0])
                             : intern_empty_list();
}
