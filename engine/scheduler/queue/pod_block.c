#include "engine/scheduler/queue/pod_block.h"

#include "engine/base/duration.h"
#include "engine/scheduler/queue/internal.h"

enum {
    MAX_MIN_REQUESTS = 6,
};

/* Returns the head of a new block without members, as a copy of `model`. */
static struct queued_pod *create_block(struct queue *queue, const struct queued_pod *model)
{
    struct pod_block *block = queue->free_blocks;
    if (block) {
        queue->free_blocks = block->next_free;
    } else {
        block = arena_alloc(&queue->arena, sizeof *block);
        block->min_requests =
            arena_alloc(&queue->arena, sizeof(struct pod_requests) +
                                           MAX_MIN_REQUESTS * sizeof(struct resource_request));
    }
    struct queued_pod *head = queue_allocate_entry(queue);
    *head = *model;
    head->block = block;
    block->head = head;
    block->first = block->end = 0;
    return head;
}

/* Does not free the head. */
static void free_block(struct queue *queue, struct pod_block *block)
{
    block->next_free = queue->free_blocks;
    queue->free_blocks = block;
}

/* Makes the requests of `head` a copy that its block owns. */
static struct pod_requests *copy_requests(struct queued_pod *head)
{
    struct pod_requests *copy = head->block->min_requests;
    const struct pod_requests *requests = head->last_failure.capacity_query.requests;
    if (requests != copy) {
        copy->count = MIN(requests->count, MAX_MIN_REQUESTS);
        memcpy(copy->items, requests->items, copy->count * sizeof *copy->items);
    }
    head->last_failure.capacity_query = (struct capacity_query){.requests = copy};
    return copy;
}

/* Adds `member`, whose `unflushed_attempts` is relative to `attempt_offset`, to `head`. */
static void add_member(struct queued_pod *head, struct queued_pod *member, uint32_t attempt_offset)
{
    member->unflushed_attempts += attempt_offset - head->unflushed_attempts;
    member->block = head->block;
    head->block->members[head->block->end++] = member;
}

/* Moves the head past its first `count` members. */
static void advance_head(const struct queue *queue, struct queued_pod *head, uint32_t count)
{
    struct pod_block *block = head->block;
    block->first += count;
    head->sequence += count;
    head->failed_at += count * queue->cycle_time;
    head->pod = block->first < block->end ? block->members[block->first]->pod : NULL;
}

/* Removes the first member of `head`, and returns it with its fields up to date. It is in no bucket
 * or heap. */
static struct queued_pod *take_member(const struct queue *queue, struct queued_pod *head)
{
    struct queued_pod *member = pod_block_get_member(head, 0);
    struct last_failure failure = head->last_failure;
    failure.capacity_query = member->last_failure.capacity_query;
    failure.sharing = member->last_failure.sharing;
    member->last_failure = failure;
    member->sequence = head->sequence;
    member->failed_at = head->failed_at;
    member->unflushed_attempts += head->unflushed_attempts;
    member->block = NULL;
    advance_head(queue, head, 1);
    return member;
}

/* Merging */

static bool have_equal_sharing(const struct last_failure *a, const struct last_failure *b)
{
    return a->sharing.failure == b->sharing.failure && a->sharing.class == b->sharing.class;
}

static bool have_equal_failures(const struct last_failure *a, const struct last_failure *b)
{
    return a->version == b->version && a->nodes_version == b->nodes_version &&
           a->freed_count == b->freed_count && a->advance == b->advance &&
           a->may_preempt == b->may_preempt && a->is_capacity_only == b->is_capacity_only &&
           (a->is_capacity_only || (a->sharing.failure && have_equal_sharing(a, b)));
}

static bool can_join_block(const struct queue *queue, const struct queued_pod *queued)
{
    return queued->block ||
           (queued->message_is_stale && !queued->nominated &&
            !queued->last_failure.is_uncacheable && !queued->last_failure.sharing.reads_claims &&
            queue_has_max_backoff(queue, queued));
}

static bool can_merge(const struct queue *queue, const struct queued_pod *previous,
                      const struct queued_pod *queued)
{
    uint32_t count = queue_count_entry_pods(previous);
    return count + queue_count_entry_pods(queued) <= MAX_BLOCK_SIZE &&
           previous->sequence + count == queued->sequence &&
           previous->failed_at + count * queue->cycle_time == queued->failed_at &&
           previous->failed_at / SECOND == queued->failed_at / SECOND &&
           previous->rank == queued->rank && previous->priority == queued->priority &&
           have_equal_failures(&previous->last_failure, &queued->last_failure) &&
           can_join_block(queue, previous) && can_join_block(queue, queued);
}

/* Lowers the requests of `head` to `requests`. A node that lacks those lacks every member's. */
static void lower_requests(struct queued_pod *head, const struct pod_requests *requests)
{
    if (head->last_failure.capacity_query.requests == requests)
        return;
    struct pod_requests *lowest = copy_requests(head);
    size_t count = 0;
    for (; count < MIN(lowest->count, requests->count) &&
           lowest->items[count].resource == requests->items[count].resource;
         count++)
        lowest->items[count].to_fit =
            MIN(lowest->items[count].to_fit, requests->items[count].to_fit);
    lowest->count = count;
}

/* Returns the head of a block that replaces the unschedulable `queued`, and has room at its end. */
static struct queued_pod *convert_to_block(struct queue *queue, struct queued_pod *queued)
{
    struct pod_block *block = queued->block;
    if (block) {
        uint32_t count = block->end - block->first;
        if (block->first)
            memmove((void *)block->members, (const void *)(block->members + block->first),
                    count * sizeof(struct queued_pod *));
        block->first = 0;
        block->end = count;
        return queued;
    }
    struct queued_pod *head = create_block(queue, queued);
    bucket_insert_entry(queued->bucket, queued, head);
    bucket_remove_entry(queued);
    add_member(head, queued, 0);
    return head;
}

void queue_merge_entry(struct queue *queue, struct queued_pod *queued)
{
    if (!queued->bucket || !queued->previous || queue->has_rank_updates ||
        queued->profile->may_gate_again || !can_merge(queue, queued->previous, queued))
        return;
    struct queued_pod *head = convert_to_block(queue, queued->previous);
    lower_requests(head, queued->last_failure.capacity_query.requests);
    if (!have_equal_sharing(&head->last_failure, &queued->last_failure))
        head->last_failure.sharing = (struct failure_sharing){0};
    bucket_remove_entry(queued);
    if (!queued->block) {
        add_member(head, queued, 0);
        return;
    }
    for (uint32_t index = 0; index < queue_count_entry_pods(queued); index++)
        add_member(head, pod_block_get_member(queued, index), queued->unflushed_attempts);
    free_block(queue, queued->block);
    queue_free_entry(queue, queued);
}

/* Splitting */

struct queued_pod *queue_split_entry(struct queue *queue, struct queued_pod *head, uint32_t count)
{
    struct pod_block *block = head->block;
    if (count > 1 && count >= queue_count_entry_pods(head))
        return head;
    struct queued_pod *front;
    if (count == 1) {
        front = take_member(queue, head);
    } else {
        front = create_block(queue, head);
        front->block->expiry = block->expiry;
        if (front->last_failure.capacity_query.requests == block->min_requests)
            copy_requests(front);
        for (uint32_t index = 0; index < count; index++)
            add_member(front, pod_block_get_member(head, index), head->unflushed_attempts);
        advance_head(queue, head, count);
    }
    if (head->pod) {
        queue_push_entry(queue, head, block->expiry);
    } else {
        free_block(queue, block);
        queue_free_entry(queue, head);
    }
    return front;
}

void queue_dissolve_block(struct queue *queue, struct queued_pod *queued)
{
    struct pod_block *block = queued->block;
    struct queued_pod *head = block->head;
    while (head->pod) {
        struct queued_pod *member = take_member(queue, head);
        if (head->bucket)
            bucket_insert_entry(head->bucket, head->previous, member);
        else
            queue_push_entry(queue, member, block->expiry);
    }
    free_block(queue, block);
    if (head->bucket) { /* otherwise it is freed when it reaches the top of its heap */
        bucket_remove_entry(head);
        queue_free_entry(queue, head);
    }
}
