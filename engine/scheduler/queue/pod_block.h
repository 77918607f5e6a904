/* A shortcut for backlogs: pods that have failed in consecutive attempts, for the same cached
 * cause, are requeued and retried as one entry of the queue.
 *
 * That entry, the head, is a copy of the first member's. Member i has the head's sequence + i, and
 * failed i cycle times after it, in the same second, so that all leave the backoff queue together.
 * The fields of a member that describe its failure and its queue position are stale, and its
 * `unflushed_attempts` is relative to the head's. Call queue_isolate_pod before using them. */
#pragma once

#include "engine/scheduler/queue/queue.h"

enum {
    MAX_BLOCK_SIZE = 64, /* bounds the cost of splitting and merging */
};

struct pod_block {
    struct queued_pod *head;
    int64_t expiry; /* of the backoff, while the head is in a heap */
    uint32_t first, end;
    struct queued_pod *members[MAX_BLOCK_SIZE];
    /* Room for the head's requests if the members' differ: the lowest of each resource. */
    struct pod_requests *min_requests;
    struct pod_block *next_free;
};

/* Returns the number of pods that the queue's entry `queued` stands for. */
static inline uint32_t queue_count_entry_pods(const struct queued_pod *queued)
{
    return queued->block ? queued->block->end - queued->block->first : 1;
}

/* Returns the `index`th pod of the block of `head`. */
static inline struct queued_pod *pod_block_get_member(const struct queued_pod *head, uint32_t index)
{
    return head->block->members[head->block->first + index];
}

/* Joins `queued`, which was just added as unschedulable after a cached failure, to the entry before
 * it if they can be retried as one. */
void queue_merge_entry(struct queue *queue, struct queued_pod *queued);

/* Returns an entry for the first `count` pods of the popped `head`, and puts the others back. The
 * entry of a single pod is that pod's own. */
struct queued_pod *queue_split_entry(struct queue *queue, struct queued_pod *head, uint32_t count);

/* Gives each pod of the block of `queued`, which must not be popped, its own entry. */
void queue_dissolve_block(struct queue *queue, struct queued_pod *queued);

static inline void queue_isolate_pod(struct queue *queue, struct queued_pod *queued)
{
    if (queued->block)
        queue_dissolve_block(queue, queued);
}
