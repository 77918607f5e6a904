/* Upper bounds on what a workload can get, with or without preemption. A bound never grows along
 * the queue order, so that of one workload holds for all later ones.
 *
 * Bounds have one row for each way to get quota: row 0 for what it can get by borrowing, and row
 * i + 1 for what can be reclaimed on behalf of the queue's i-th ancestor, where the queue is the
 * 0th. A request can succeed only if all its positive amounts are within one row. */
#pragma once

#include "engine/controllers/kueue/cluster_queue.h"
#include "engine/controllers/kueue/headroom.h"

enum {
    BOUND_BATCH_SIZE = 4, /* the amounts that one instruction compares */
};

/* The bounds of one resource group. Each resource has `width` consecutive amounts, called lanes:
 * one for each row of each flavor, padded to a multiple of BOUND_BATCH_SIZE. */
struct group_lanes {
    uint32_t first_index, width, resource_count, first_resource;
    const uint64_t *flavor_bits; /* by lane: 1 << its flavor, or 0 for padding */
};

struct bounds {
    uint64_t usage_version; /* of the tree */
    struct order_key key;   /* of the workload that they are for */
    bool is_nominal, depends_on_priority, depends_on_timestamp;
    bool depends_on_borrower_priority; /* the lowest one that a borrower has admitted */
    bool has_fair_sharing;
    bool preempts_while_borrowing; /* by borrowWithinCohort; row 0 includes those victims */
    bool has_merged_rows;          /* one row has the highest bound of all ways to get quota */
    /* Row 0 exceeds what is available only up to the nominal quota or the headroom of a cohort
     * below the root, since the queue does not preempt for a larger request. */
    bool caps_own_usage;
    uint32_t row_count, amount_count;
    struct group_lanes *groups;
    uint32_t *first_indexes; /* by the index in the queue's `slots`: that of its row 0 */
    int64_t amounts[];
};

static inline bool amount_is_within_bound(int64_t amount, int64_t bound)
{
    return amount <= MAX(bound, 0);
}

/* Returns true if `bounds` are those of the workload of `key` too. */
static inline bool bounds_apply_to_key(const struct bounds *bounds, const struct order_key *key)
{
    return (!bounds->depends_on_priority || key->priority == bounds->key.priority) &&
           (!bounds->depends_on_timestamp || key->timestamp == bounds->key.timestamp);
}

/* Call this when `may_mix_flavors` of their queue may have changed. */
static inline void bounds_invalidate(struct bounds *bounds)
{
    bounds->usage_version = 0;
}

/* Sets `bounds` and `depends_on_borrowers` of `queue`. */
void bounds_init(struct cluster_queue *queue, struct arena *arena);

/* Returns the bounds of the workload of `key` or, if `is_nominal`, the amounts above which it must
 * borrow. Each call for `queue` overwrites the result. */
const struct bounds *bounds_get(struct cluster_queue *queue, const struct order_key *key,
                                bool is_nominal);

/* Returns false if the workload of `key` cannot get `usage` in `queue`, now or by preemption. */
bool bounds_allow_usage(struct cluster_queue *queue, const struct order_key *key,
                        const struct usage *usage);
