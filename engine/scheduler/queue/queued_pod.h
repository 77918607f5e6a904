/* The scheduler's state for one queued pod.
 *
 * Upstream: framework.QueuedPodInfo. */
#pragma once

#include "engine/scheduler/framework/profile.h"

/* See shared_failures.h. Zeroed if the failure of a pod holds for no other. */
struct failure_sharing {
    const struct shared_failure *failure; /* the same for equivalent pods */
    const struct pod_class *class;        /* of the pod; avoids a cache miss */
    bool reads_claims; /* the pod has named claims, which can change while it is queued */
};

/* The cached result of the last attempt; see retry_cache.h. If `is_uncacheable`, the fields other
 * than `version` may be those of an earlier attempt. */
struct last_failure {
    uint64_t version, nodes_version, freed_count; /* the cluster's counters at that time */
    struct capacity_query capacity_query;
    struct failure_sharing sharing;
    uint64_t unschedulable_plugins;
    int32_t advance; /* the increment of next_start_index */
    bool is_capacity_only, may_preempt;
    bool is_uncacheable; /* a plugin with `reads_own_state` must run on every retry */
};

struct queued_pod {
    struct pod *pod; /* NULL once the pod is removed and only a heap references the entry */
    const struct profile *profile;
    int64_t rank;
    const uint32_t *group_order; /* see `get_group_order`; may be NULL */
    struct rank_chain *chain;    /* see rank_chain.h; may be NULL */
    int64_t sequence;            /* replaces upstream's timestamp, and has no ties */
    int64_t failed_at;           /* the time of the last failure */
    uint32_t unschedulable_count, error_count;
    uint32_t unflushed_attempts;    /* not yet added to pod->attempts; avoids a cache miss */
    int32_t priority;               /* copied from the pod; avoids a cache miss */
    uint64_t unschedulable_plugins; /* of the last attempt, or the plugin that gates it */
    struct last_failure last_failure;

    /* Set while the pod is unschedulable or gated. */
    struct bucket *bucket;
    struct queued_pod *previous, *next;

    struct pod_block *block;     /* of which it is the head or a member; see pod_block.h */
    struct waiting_pod *waiting; /* set while the pod waits at Permit */
    struct node *nominated;
    const struct symbols *reasons; /* behind pod->message; see scheduler_get_failure_reasons */
    symbol_t reported_message;
    uint64_t reported_plugins;
    uint8_t detailed_failure_count;
    bool message_is_stale;
};

static inline void queued_pod_flush_attempts(struct queued_pod *queued)
{
    queued->pod->attempts += queued->unflushed_attempts;
    queued->unflushed_attempts = 0;
}

/* Sets the pod's `message` and the `reasons` that it lists, which may be NULL. */
static inline void queued_pod_set_message(struct queued_pod *queued, symbol_t message,
                                          const struct symbols *reasons)
{
    queued->pod->message = message;
    queued->reasons = reasons;
}
