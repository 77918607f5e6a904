/* A min-priority queue. A zeroed heap is valid and empty.
 *
 * Timers and retries mostly arrive in order, so entries that extend a sorted run go into a few FIFO
 * queues at constant cost; only the rest go into a 4-ary heap. That is kept small enough for the
 * CPU's cache, by leaving the largest entries unsorted until their turn approaches. Entries cannot
 * be removed early: the caller skips stale ones. */
#pragma once

#include "engine/base/vector.h"

#include <stdbool.h>

/* Ordered by `first`, then `second`, then `third`, smallest first. */
struct heap_entry {
    int64_t first, second, third;
    void *item;
};

enum {
    HEAP_RUNS = 4,
};

struct heap_run {
    VECTOR(struct heap_entry) entries;
    uint32_t head;
};

struct heap {
    struct heap_run runs[HEAP_RUNS];
    VECTOR(struct heap_entry) tree;
    /* Unsorted, and greater than `pivot`. If there are any, `tree` has entries, none greater. */
    VECTOR(struct heap_entry) distant;
    struct heap_entry pivot;
    uint32_t refilled_count; /* of `tree` after its last refill; equal entries can make it large */
    int min_source;          /* index of the run with the minimum entry; HEAP_RUNS for the tree */
    size_t count;
};

void heap_push_keys(struct heap *heap, int64_t first, int64_t second, int64_t third, void *item);

/* Passes `entry` in registers; passing it through memory causes a store-forwarding stall. */
static inline void heap_push(struct heap *heap, struct heap_entry entry)
{
    heap_push_keys(heap, entry.first, entry.second, entry.third, entry.item);
}

/* Returns the minimum entry, valid until `heap` changes, or NULL if it is empty. */
static inline const struct heap_entry *heap_peek(const struct heap *heap)
{
    if (!heap->count)
        return NULL;
    if (heap->min_source == HEAP_RUNS)
        return heap->tree.items;
    return &heap->runs[heap->min_source].entries.items[heap->runs[heap->min_source].head];
}

/* Returns the item likely to be popped `distance` pops from now, or NULL. For prefetching. */
static inline const void *heap_peek_ahead(const struct heap *heap, uint32_t distance)
{
    if (!heap->count || heap->min_source == HEAP_RUNS)
        return NULL;
    const struct heap_run *run = &heap->runs[heap->min_source];
    uint32_t index = run->head + distance;
    return index < run->entries.count ? run->entries.items[index].item : NULL;
}

/* Returns the entry likely to be popped after the minimum one, or NULL. For prefetching. */
const struct heap_entry *heap_peek_second(const struct heap *heap);

/* Removes the minimum entry. `heap` must not be empty. */
void heap_pop(struct heap *heap);
void heap_free(struct heap *heap);
