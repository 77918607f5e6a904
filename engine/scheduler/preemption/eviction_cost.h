/* What ranks the victims of one node against those of another.
 *
 * Upstream: pickOneNodeForPreemption. */
#pragma once

#include "engine/scheduler/preemption/reprieve_order.h"

/* A zeroed cost has no victims. */
struct eviction_cost {
    uint32_t violation_count; /* of disruption budgets */
    uint32_t victim_count;
    int64_t priority_sum;
    const struct potential_victim *first_victim; /* the most important one */
};

/* Adds the pod at `index` in the sequence of `order`. That never lowers the cost. */
static inline void eviction_cost_add_victim(struct eviction_cost *cost,
                                            const struct reprieve_order *order, uint32_t index)
{
    const struct potential_victim *victim = &order->pods[order->sequence[index]];
    cost->violation_count += index < order->violating_count;
    cost->victim_count++;
    /* Upstream adds 2^31 to each priority, so that more victims never make a smaller sum. */
    cost->priority_sum += (int64_t)victim->priority - INT32_MIN;
    if (!cost->first_victim || victim < cost->first_victim)
        cost->first_victim = victim;
}

/* Returns a negative number if `a` is preferred to `b`, and 0 for a tie. Both have victims. */
static inline int eviction_cost_compare(const struct eviction_cost *a,
                                        const struct eviction_cost *b)
{
    if (a->violation_count != b->violation_count)
        return COMPARE(a->violation_count, b->violation_count);
    if (a->first_victim->priority != b->first_victim->priority)
        return COMPARE(a->first_victim->priority, b->first_victim->priority);
    if (a->priority_sum != b->priority_sum)
        return COMPARE(a->priority_sum, b->priority_sum);
    if (a->victim_count != b->victim_count)
        return COMPARE(a->victim_count, b->victim_count);
    return COMPARE(b->first_victim->start_time, a->first_victim->start_time);
}
