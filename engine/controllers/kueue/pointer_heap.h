/* A binary heap of pointers. The functions are inline so that the comparison is too. */
#pragma once

#include "engine/base/vector.h"

#include <stdbool.h>

struct pointer_heap {
    void **items; /* the first in the order is at index 0 */
    uint32_t count, capacity;
};

/* Returns true if `a` leaves the heap before `b`. */
typedef bool heap_order(void *a, void *b);

/* Restores the order after the item at `index` has become later. */
static inline void pointer_heap_sift_down(struct pointer_heap *heap, uint32_t index,
                                          heap_order *precedes)
{
    void **items = heap->items;
    void *item = items[index];
    for (uint32_t child; (child = 2 * index + 1) < heap->count; index = child) {
        child += child + 1 < heap->count && precedes(items[child + 1], items[child]);
        if (!precedes(items[child], item))
            break;
        items[index] = items[child];
    }
    items[index] = item;
}

/* Establishes the order of items that were appended with VECTOR_PUSH. */
static inline void pointer_heap_build(struct pointer_heap *heap, heap_order *precedes)
{
    for (uint32_t i = heap->count / 2; i-- > 0;)
        pointer_heap_sift_down(heap, i, precedes);
}

static inline void pointer_heap_push(struct pointer_heap *heap, void *item, heap_order *precedes)
{
    uint32_t index = heap->count;
    VECTOR_PUSH(heap, item);
    for (; index && precedes(item, heap->items[(index - 1) / 2]); index = (index - 1) / 2)
        heap->items[index] = heap->items[(index - 1) / 2];
    heap->items[index] = item;
}

/* Removes the first item. `heap` must not be empty. */
static inline void pointer_heap_pop(struct pointer_heap *heap, heap_order *precedes)
{
    heap->items[0] = heap->items[--heap->count];
    if (heap->count)
        pointer_heap_sift_down(heap, 0, precedes);
}
