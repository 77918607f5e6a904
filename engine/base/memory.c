#include "engine/base/memory.h"

#include "engine/base/huge_pages.h"

#include <stdio.h>
#include <string.h>

enum {
    MIN_ADVISED_SIZE = 4096,
};

static void (*failure_handler)(void);

void memory_set_failure_handler(void (*handler)(void))
{
    failure_handler = handler;
}

void memory_fail(void)
{
    fputs("schedsim: out of memory\n", stderr);
    if (failure_handler)
        failure_handler();
    abort();
}

/* Fails if `block` is NULL; otherwise returns it. */
static void *finish_allocation(void *block, size_t size)
{
    if (!block)
        memory_fail();
    if (size >= MIN_ADVISED_SIZE)
        huge_pages_advise(block, size);
    return block;
}

void *memory_alloc_zeroed(size_t count, size_t size)
{
    return finish_allocation(calloc(count ? count : 1, size ? size : 1), count * size);
}

void *memory_resize(void *block, size_t count, size_t size)
{
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes))
        memory_fail();
    return finish_allocation(realloc(block, bytes ? bytes : 1), bytes);
}

void *memory_alloc_aligned(size_t size)
{
    size = (size / CACHE_LINE + 1) * CACHE_LINE;
    return memset(finish_allocation(aligned_alloc(CACHE_LINE, size), size), 0, size);
}

void sort_array(void *items, size_t count, size_t size, int (*compare)(const void *, const void *))
{
    /* Most arrays are short lists of labels or amounts that are sorted already. */
    const char *bytes = items;
    size_t index = 1;
    while (index < count && compare(bytes + (index - 1) * size, bytes + index * size) <= 0)
        index++;
    if (index < count)
        qsort(items, count, size, compare);
}
