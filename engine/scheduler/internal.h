/* The scheduler's private state, shared by the files of this directory. */
#pragma once

#include "engine/scheduler/batch.h"
#include "engine/scheduler/binding.h"
#include "engine/scheduler/permit.h"
#include "engine/scheduler/queue/pod_block.h"
#include "engine/scheduler/retry_cache.h"
#include "engine/scheduler/shared_failures.h"

enum {
    /* A pod's first failures are reported whenever the message changes. Later ones are reported
     * only for a new unschedulable plugin or a preemption, so that results do not grow with
     * retries. */
    MAX_DETAILED_FAILURES = 4,
};

/* The message of a pending pod before scheduler_refresh_messages replaced it. */
struct saved_message {
    const struct pod *pod;
    symbol_t message;
    const struct symbols *reasons;
};

/* The message of a pod that is rejected after its node was selected, and its single reason. */
struct rejection_text {
    symbol_t message;
    const struct symbols *reasons;
};

struct scheduler {
    struct cluster *cluster;
    struct scheduler_options options;
    struct scheduler_client client;
    VECTOR(struct profile) profiles;
    struct queue queue;
    struct plugin_instances event_handlers; /* the plugins of all profiles with `on_event` */
    struct heap permit_deadlines;
    bool has_permit;          /* some profile has a permit plugin */
    bool is_reserving;        /* Reserve is running */
    bool is_unreserving;      /* Unreserve is running */
    uint64_t rejection_count; /* assumed pods rejected since the last persistent event */

    struct filter_state filtering;
    struct score_state scoring;
    struct pod_batch batch;

    const struct pod_rules *supported_rules; /* of the last pod that was queued */
    int next_start_index; /* where the next scan starts; upstream's nextStartNodeIndex */
    int64_t attempt_count;
    struct revalidation revalidation;
    struct string_buffer message; /* scratch */
    symbol_t last_message;        /* of the last formatted failure */
    const struct symbols *last_reasons;
    struct rejection_text last_rejection; /* the members of a gang have the same one */

    /* The number of queued pods whose last failure was at cluster version `quiescent_version`. */
    uint64_t quiescent_version;
    size_t quiescent_count;
    bool has_stale_messages;
    VECTOR(struct saved_message) saved_messages;

    struct shared_failures shared_failures;
};

/* Returns NULL if no profile has the scheduler name of `pod`. */
const struct profile *scheduler_find_profile(const struct scheduler *scheduler,
                                             const struct pod *pod);

/* Returns the node that an attempt would select for the unqueued `pod`, or NULL. Never preempts. */
struct node *scheduler_select_node(struct scheduler *scheduler, const struct profile *profile,
                                   struct pod *pod);

/* Sets the nomination of `queued` to `node` (NULL clears it), and requeues the pods that the
 * previous nomination blocked. */
void scheduler_set_nomination(struct scheduler *scheduler, struct queued_pod *queued,
                              struct node *node);

/* Adds (`sign` +1) or removes (-1) the last failure of `queued` in `quiescent_count`. */
static inline void scheduler_count_quiescent(struct scheduler *scheduler,
                                             const struct queued_pod *queued, int sign)
{
    if (queued->last_failure.version > scheduler->quiescent_version) {
        scheduler->quiescent_version = queued->last_failure.version;
        scheduler->quiescent_count = 0;
    }
    if (queued->last_failure.version == scheduler->quiescent_version)
        scheduler->quiescent_count += (size_t)sign * queue_count_entry_pods(queued);
}

static inline void scheduler_advance_start_index(struct scheduler *scheduler, int64_t advance)
{
    int count = scheduler->cluster->node_count;
    /* A failed scan advances by exactly `count`; skip the division, which is costly in a
     * backlog. */
    if (advance && (advance != count || scheduler->next_start_index >= count))
        scheduler->next_start_index = (int)((scheduler->next_start_index + advance) % count);
}

/* Counts a failure of `queued`. Returns true for the first MAX_DETAILED_FAILURES, whose messages
 * are always formatted. */
static inline bool scheduler_count_detailed_failure(struct scheduler *scheduler,
                                                    struct queued_pod *queued)
{
    if (queued->detailed_failure_count < MAX_DETAILED_FAILURES) {
        queued->detailed_failure_count++;
        return true;
    }
    queued->message_is_stale = scheduler->has_stale_messages = true;
    return false;
}

static inline void scheduler_requeue_pod(struct scheduler *scheduler, struct queued_pod *queued,
                                         uint64_t unschedulable_plugins)
{
    scheduler_count_quiescent(scheduler, queued, +1);
    queue_add_unschedulable(&scheduler->queue, queued, unschedulable_plugins);
}
