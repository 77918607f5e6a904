/* Detects, without running a cycle, that a retry would fail like the previous attempt.
 *
 * Every pod deletion requeues every pod that failed for capacity, so a backlog is retried
 * continuously: a thousand attempts a second, for hours. Nearly all of those pods failed only for
 * capacity, which can have grown only on the few nodes that have lost a pod since. */
#pragma once

#include "engine/scheduler/framework/post_filter.h"
#include "engine/scheduler/queue/queued_pod.h"

/* Caches the failure of a fully evaluated cycle in `queued`. `advance` is the increment of
 * next_start_index. */
void retry_cache_store(struct queued_pod *queued, const struct filter_state *filtering,
                       const struct cycle_failure *failure, int advance);

/* Records that `queued` has failed in `cycle`. */
static inline void retry_cache_set_version(struct queued_pod *queued, const struct cycle *cycle)
{
    queued->last_failure.version =
        cycle->retry_policy == RETRY_TIME_DEPENDENT ? 0 : cycle->cluster->version;
}

static inline bool retry_cache_is_current(const struct queued_pod *queued,
                                          const struct cluster *cluster)
{
    return queued->last_failure.version == cluster->version;
}

/* Call when the labels or the spec of the pod of `queued` have changed. */
static inline void retry_cache_handle_pod_update(struct queued_pod *queued)
{
    queued->last_failure.is_capacity_only = false;
    queued->last_failure.sharing = (struct failure_sharing){0};
}

/* The last successful revalidation, which also holds for the equal pods that are retried next. */
struct revalidation {
    uint64_t version, first_freed_count;
    const struct profile *profile;
    const struct pod_requests *requests;
    int32_t priority;
    bool may_preempt;
};

/* Returns true if the same plugins would reject the pod and preemption would again find no
 * candidate; the node counts in its message may differ. If so, updates the cached failure. */
bool retry_cache_revalidate(struct queued_pod *queued, struct cluster *cluster,
                            struct revalidation *previous);
