#include "engine/scheduler/queue/rank_chain.h"

#include "engine/scheduler/queue/internal.h"

enum {
    PREFETCH_DISTANCE = 3,
};

void queue_update_group(struct queue *queue, struct queued_pod *queued)
{
    const struct plugin_instance *sort = queued->profile->at[POINT_QUEUE_SORT].list.items[0];
    if (!sort->plugin->get_group_order)
        return;
    const uint32_t *group_order = sort->plugin->get_group_order(sort->state, queued->pod);
    if (queued->chain && group_order != queued->group_order)
        queued->chain->is_mixed = true;
    queued->group_order = group_order;
    queue->has_rank_updates = true;
}

static int64_t get_current_rank(const struct queued_pod *queued)
{
    return queued->group_order ? queued->rank - (uint32_t)queued->rank + *queued->group_order
                               : queued->rank;
}

/* Returns the key of `queued` in `heap`. `expiry` is ignored for the active heap. */
static struct heap_entry make_entry(const struct queue *queue, const struct heap *heap,
                                    int64_t expiry, struct queued_pod *queued)
{
    return heap == &queue->active
               ? (struct heap_entry){queued->rank, queued->sequence, 0, queued}
               : (struct heap_entry){expiry, queued->rank, queued->sequence, queued};
}

/* Removes the first pod of `heap`. The next one of its chain replaces it. */
static void remove_first_pod(struct queue *queue, struct heap *heap)
{
    const struct heap_entry *entry = heap_peek(heap);
    struct queued_pod *queued = entry->item;
    int64_t expiry = entry->first;
    struct rank_chain *chain = queued->chain;
    heap_pop(heap);
    if (!chain)
        return;
    queued->chain = NULL;
    if (chain->last == queued) {
        chain->next_free = queue->free_chains;
        queue->free_chains = chain;
        return;
    }
    queued->next->rank = chain->rank;
    heap_push(heap, make_entry(queue, heap, expiry, queued->next));
}

const struct heap_entry *queue_peek_entry(struct queue *queue, struct heap *heap)
{
    const struct heap_entry *entry;
    while ((entry = heap_peek(heap)) && !((struct queued_pod *)entry->item)->pod) {
        struct queued_pod *removed = entry->item;
        remove_first_pod(queue, heap);
        queue_free_entry(queue, removed);
    }
    return entry;
}

static void append_to_chain(struct queue *queue, struct queued_pod *head, struct queued_pod *queued)
{
    if (!head->chain) {
        head->chain = queue->free_chains;
        if (head->chain)
            queue->free_chains = head->chain->next_free;
        else
            head->chain = arena_alloc(&queue->arena, sizeof *head->chain);
        *head->chain = (struct rank_chain){.rank = head->rank, .last = head};
    }
    queued->chain = head->chain;
    head->chain->last->next = queued;
    head->chain->last = queued;
}

/* Moves the first pods of `heap` to the chain of `head` while they would be reinserted after it.
 * `head` is in no heap, and has its current rank. */
static void extend_chain(struct queue *queue, struct heap *heap, int64_t expiry,
                         struct queued_pod *head)
{
    for (const struct heap_entry *entry; (entry = queue_peek_entry(queue, heap));) {
        struct queued_pod *queued = entry->item;
        const struct queued_pod *last = head->chain ? head->chain->last : head;
        bool is_backdated = heap == &queue->active && entry->second != queued->sequence;
        if (queued->chain || queued->group_order != head->group_order ||
            queued->rank >= head->rank || get_current_rank(queued) != head->rank ||
            queued->sequence < last->sequence || is_backdated ||
            (heap != &queue->active && entry->first != expiry))
            return;
        heap_pop(heap);
        append_to_chain(queue, head, queued);
    }
}

/* Reinserts the first pod of `heap` with `rank`. If that moves it back, its chain follows. */
static void move_first_pod(struct queue *queue, struct heap *heap, int64_t rank)
{
    struct heap_entry entry = *heap_peek(heap);
    struct queued_pod *queued = entry.item;
    bool moves_chain = !queue->disable_shortcuts && rank > queued->rank &&
                       !(queued->chain && queued->chain->is_mixed);
    queued->rank = rank;
    if (moves_chain) {
        heap_pop(heap);
        if (queued->chain)
            queued->chain->rank = rank;
        extend_chain(queue, heap, entry.first, queued);
    } else {
        remove_first_pod(queue, heap);
    }
    *(heap == &queue->active ? &entry.first : &entry.second) = rank;
    heap_push(heap, entry);
}

struct queued_pod *queue_pop_entry(struct queue *queue, struct heap *heap)
{
    for (const struct heap_entry *entry; (entry = queue_peek_entry(queue, heap));) {
        struct queued_pod *queued = entry->item;
        int64_t rank = get_current_rank(queued);
        if (rank == queued->rank) {
            remove_first_pod(queue, heap);
            prefetch_entry(heap_peek_ahead(heap, PREFETCH_DISTANCE));
            return queued;
        }
        move_first_pod(queue, heap, rank);
    }
    return NULL;
}
