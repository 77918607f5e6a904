/* The scheduling queue: the active heap, two backoff heaps, and the unschedulable pods, which wait
 * for a cluster event.
 *
 * Upstream: backend/queue. */
#pragma once

#include "engine/base/heap.h"
#include "engine/scheduler/queue/queued_pod.h"

struct queue {
    struct cluster *cluster;
    const struct scheduler_config *config;
    VECTOR(struct queued_pod *) entries; /* by pod id; NULL for a pod that is not queued */
    struct heap active, backoff, error_backoff;
    /* Unschedulable pods, grouped by rejecting plugins so that an event visits only its
     * subscribers. */
    VECTOR(struct bucket *) buckets;
    int64_t next_flush; /* no later than the first flush that requeues a pod */
    int64_t next_sequence;
    const struct pod
        *backdated_pod;   /* it is about to be added, as the first of its rank; may be NULL */
    size_t pending_count; /* entries that are not gated */
    struct arena arena;
    struct queued_pod *free_list;
    struct pod_block *free_blocks;
    struct rank_chain *free_chains;
    int64_t cycle_time; /* between consecutive attempts */
    struct string_buffer gate_message;
    bool has_rank_updates;  /* a queued pod has had a sort plugin with `get_group_order` */
    bool disable_shortcuts; /* every event is offered to every subscribed pod */
};

void queue_open(struct queue *queue, struct cluster *cluster, const struct scheduler_config *config,
                bool disable_shortcuts);
void queue_close(struct queue *queue);

/* Returns the entry of `pod`, or NULL. A pod keeps its entry while it waits at Permit. */
static inline struct queued_pod *queue_find_pod(const struct queue *queue, const struct pod *pod)
{
    return pod->id < queue->entries.count ? queue->entries.items[pod->id] : NULL;
}

/* Creates the entry of `pod` and sets its status. */
void queue_add_pod(struct queue *queue, struct pod *pod, const struct profile *profile);

/* Removes `queued`, which is in no block, from any part of the queue. */
void queue_remove_pod(struct queue *queue, struct queued_pod *queued);

/* Returns NULL if no pod is ready. The entry may be the head of a block (pod_block.h). Pass the
 * entry to queue_add_unschedulable or queue_finish_pod. */
struct queued_pod *queue_pop_pod(struct queue *queue);
void queue_add_unschedulable(struct queue *queue, struct queued_pod *queued,
                             uint64_t unschedulable_plugins);
void queue_finish_pod(struct queue *queue, struct queued_pod *queued);

/* Moves an unschedulable or backing-off pod to the active heap, unless it is gated. May replace
 * `queued` with a new entry. */
void queue_activate_pod(struct queue *queue, struct queued_pod *queued);

/* Requeues the unschedulable pods of at most `priority` whose hints accept `event`. */
void queue_handle_event(struct queue *queue, const struct cluster_event *event, int32_t priority);

/* Handles an update of `queued` itself, which is in no block; `event.kind` may have any number of
 * bits set. */
void queue_handle_pod_update(struct queue *queue, struct queued_pod *queued,
                             struct cluster_event event);

/* Returns the earliest time at which queue_pop_pod may find a pod, absent cluster events. */
int64_t queue_get_next_time(struct queue *queue);
