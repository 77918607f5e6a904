/* The first entry of a heap of the queue, for pods whose rank changes while they are queued; see
 * `get_group_order` in plugin.h. An entry takes its new rank when it reaches the top of its heap.
 *
 * Each failure of a gang's member moves the whole gang back. So that this does not reinsert every
 * member, those that move together are linked into a chain. Only its first pod is in the heap; the
 * others follow through `next`, by ascending sequence, and their own `rank` is stale. */
#pragma once

#include "engine/scheduler/queue/queue.h"

struct rank_chain {
    int64_t rank; /* of all its pods */
    struct queued_pod *last;
    bool is_mixed; /* a pod has changed its group, so each one moves separately */
    struct rank_chain *next_free;
};

/* Returns the first entry of `heap` that has a pod, or NULL. Its rank may be stale. */
const struct heap_entry *queue_peek_entry(struct queue *queue, struct heap *heap);

/* Removes and returns the first pod of `heap` by current rank. Returns NULL if it has none. */
struct queued_pod *queue_pop_entry(struct queue *queue, struct heap *heap);

/* Sets the `group_order` of `queued` from the current labels of its pod. */
void queue_update_group(struct queue *queue, struct queued_pod *queued);

static inline int64_t queued_pod_get_rank(const struct queued_pod *queued)
{
    return queued->chain ? queued->chain->rank : queued->rank;
}
