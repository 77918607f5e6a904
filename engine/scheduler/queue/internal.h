/* Shared by the files of the scheduling queue. */
#pragma once

#include "engine/base/prefetch.h"
#include "engine/scheduler/queue/hint_index.h"

/* Unschedulable pods with the same rejecting plugins, oldest first. */
struct bucket {
    const struct profile *profile;
    uint64_t unschedulable_plugins;
    bool gated;
    struct event_masks event_masks;
    struct queued_pod *first, *last;

    /* The hint has declined, at `hint_version`, the pods with a sequence below `hinted_sequence`.
     */
    uint64_t hint_version;
    int64_t hinted_sequence;
    struct hint_index hint_index;
};

/* The entry is uninitialized. */
struct queued_pod *queue_allocate_entry(struct queue *queue);
void queue_free_entry(struct queue *queue, struct queued_pod *queued);

/* Inserts `queued` into `bucket` after `previous`, or at its start if that is NULL. */
static inline void bucket_insert_entry(struct bucket *bucket, struct queued_pod *previous,
                                       struct queued_pod *queued)
{
    struct queued_pod **link = previous ? &previous->next : &bucket->first;
    queued->bucket = bucket;
    queued->previous = previous;
    queued->next = *link;
    *(queued->next ? &queued->next->previous : &bucket->last) = queued;
    *link = queued;
}

static inline void bucket_remove_entry(struct queued_pod *queued)
{
    struct bucket *bucket = queued->bucket;
    *(queued->previous ? &queued->previous->next : &bucket->first) = queued->next;
    *(queued->next ? &queued->next->previous : &bucket->last) = queued->previous;
    queued->bucket = NULL;
}

/* Returns true if further failures of `queued` do not lengthen its backoff. */
bool queue_has_max_backoff(const struct queue *queue, const struct queued_pod *queued);

/* Pushes `queued` onto the active heap, or onto a backoff heap until `expiry`. */
void queue_push_entry(struct queue *queue, struct queued_pod *queued, int64_t expiry);

/* Moves the unschedulable or gated `queued` to a heap, unless it is gated again. */
void queue_requeue_entry(struct queue *queue, struct queued_pod *queued);

/* The retries of a backlog are bound by memory latency. `queued` may be NULL. */
static ALWAYS_INLINE void prefetch_entry(const struct queued_pod *queued)
{
    if (queued)
        prefetch_bytes(queued, sizeof *queued);
}
