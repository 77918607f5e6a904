/* The headroom of a node: the rows of bounds.h before the removal of any workload of the node
 * itself. A cohort keeps its headroom until the usage of its tree changes. */
#pragma once

#include "engine/controllers/kueue/quota.h"

#define UNBOUNDED (INT64_MAX / 2)

void cohort_update_headroom(struct quota_node *cohort);

/* Returns the headroom of `cohort`, by cohort_get_headroom_index. */
static inline const int64_t *cohort_get_headroom(struct quota_node *cohort)
{
    if (cohort->headroom_version != cohort->tree->usage_version)
        cohort_update_headroom(cohort);
    return cohort->headroom;
}

static inline uint32_t cohort_get_headroom_index(const struct quota_node *cohort, uint32_t row,
                                                 uint32_t slot)
{
    return slot * (cohort->depth + 1) + row;
}

/* Returns the headroom as floats, then LEVEL_BATCH_SIZE zeros. */
static inline const float *cohort_get_headroom_levels(struct quota_node *cohort)
{
    cohort_get_headroom(cohort);
    return cohort->headroom_levels;
}

int64_t headroom_compute_fair_allowance(const struct quota_node *node, uint32_t slot);

/* Returns how much of `slot` the `node` can borrow and still preempt in a sibling. The headroom of
 * its parent must be current. */
static inline int64_t get_fair_allowance(const struct quota_node *node, uint32_t slot)
{
    struct fair_allowance *allowance = &node->parent->allowances[slot];
    if (allowance->weight != node->weight)
        *allowance =
            (struct fair_allowance){node->weight, headroom_compute_fair_allowance(node, slot)};
    return allowance->amount;
}

/* Returns the lowest `max_preemptor_share` of its parent at which row 1 of `node` has grown by
 * `growth` in `slot`. */
double headroom_compute_needed_share(const struct quota_node *node, uint32_t slot, int64_t growth);

/* One slot of a node, with what its headroom depends on. */
struct slot_state {
    int64_t unused, local_available;
    int64_t borrowable; /* `unused` plus the borrowing limit; or UNBOUNDED */
    int64_t allowance;
    const int64_t *inherited; /* the headroom of the parent, by row; NULL without a parent */
};

/* The headroom of the parent of `node` must be current. Only fair sharing lists borrowing children.
 */
static ALWAYS_INLINE struct slot_state get_slot_state(const struct quota_node *node, uint32_t slot)
{
    const struct quota_node *parent = node->parent;
    const struct quota_cell *cell = &node->cells[slot];
    int64_t unused = cell->subtree - cell->usage;
    return (struct slot_state){
        unused,
        cell_get_local_available(cell),
        cell->borrowing_limit == QUOTA_UNLIMITED ? UNBOUNDED : unused + cell->borrowing_limit,
        parent && parent->borrowing_children.count ? get_fair_allowance(node, slot) : 0,
        parent ? parent->headroom + cohort_get_headroom_index(parent, 0, slot) : NULL,
    };
}

static ALWAYS_INLINE int64_t compute_headroom(const struct slot_state *state, uint32_t row)
{
    if (!state->inherited || row == 1)
        return state->unused + state->allowance;
    if (row == 0)
        return MIN(state->local_available + state->inherited[0], state->borrowable);
    return state->local_available + state->inherited[row - 1];
}
