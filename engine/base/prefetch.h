/* Software prefetching of whole objects. */
#pragma once

#include "engine/base/compiler.h"
#include "engine/base/memory.h"

#include <stdint.h>

/* Prefetches the `size` bytes at `data`, which may extend past any object. GCC removes a call of a
 * function that only prefetches, so such functions must be inlined. */
static ALWAYS_INLINE void prefetch_bytes(const void *data, size_t size)
{
    for (size_t offset = 0; offset < size + CACHE_LINE - 1; offset += CACHE_LINE)
        // NOLINTNEXTLINE(performance-no-int-to-ptr): the address may lie outside any object
        __builtin_prefetch((const void *)((uintptr_t)data + MIN(offset, size - 1)));
}
