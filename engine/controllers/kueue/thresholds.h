/* What the searches of a queue have proved, in a form that needs neither its bounds nor its pending
 * workloads. Each step states that no workload before a rank is within its bounds while the
 * headroom of the parent is below the step's levels. A queue changes far less often than the usage
 * of a large tree, so its steps answer most retries. */
#pragma once

#include "engine/controllers/kueue/cycle.h"

enum {
    MAX_STEP_COUNT = 8,
    LEVEL_BATCH_SIZE = 4, /* the levels that one instruction compares */
};

/* A level is an amount as a float. Rounding keeps the order, so it can only invalidate a step. */
struct thresholds {
    struct quota_node *parent;
    float *levels; /* at step * width; each row matches `headroom_levels` from `first_index` on */
    uint32_t step_count, first_index, width;
    uint32_t ranks[MAX_STEP_COUNT]; /* in falling order; the first may be NO_RANK */

    /* If the queue `depends_on_borrowers`, a step holds only while `max_preemptor_share` of the
     * parent is below its item of `share_limits`, and no borrower has less than `min_priority`. */
    int64_t min_priority;
    double share_limits[MAX_STEP_COUNT];

    /* If its bounds have `preempts_while_borrowing`, the borrowed usage below `max_priority` must
     * not exceed `max_borrowed_usage`, which is by the index in its `slots`. */
    int32_t max_priority; /* of the workloads that the steps cover */
    int64_t *max_borrowed_usage;

    struct pending_item candidates[MAX_STEP_COUNT]; /* the workloads that have `ranks` */
};

void thresholds_init(struct thresholds *thresholds, const struct cluster_queue *queue,
                     struct arena *arena);

/* Records that no workload of `queue` before `candidate` is within its bounds until one of them has
 * grown by its item of `deficits`, which is laid out like the bounds and has INT64_MAX where no
 * growth suffices. None of them has more than `max_priority`. */
void thresholds_add_step(struct thresholds *thresholds, const struct cluster_queue *queue,
                         const struct pending_item *candidate, const int64_t *deficits,
                         int32_t max_priority);

/* Returns the index of the step with the highest rank that holds now, or `step_count`. */
uint32_t thresholds_find_step(const struct thresholds *thresholds,
                              const struct cluster_queue *queue);
