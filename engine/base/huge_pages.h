/* Backs the heap with transparent huge pages, on systems that provide them only on request. Page
 * faults and TLB misses otherwise take a fifth of a short run. */
#pragma once

#include <stddef.h>

/* Changes the allocator's settings for the whole process, so only `main` calls it, before it starts
 * a thread. */
void huge_pages_enable(void);

/* Call after `block` of `size` bytes was allocated. Does nothing unless huge pages are enabled. */
void huge_pages_advise(void *block, size_t size);

/* Call before a fork. Returns the free parts of the heap to the system, so that the child gets new
 * huge pages there instead of copying them one small page at a time. Does nothing unless huge pages
 * are enabled. */
void huge_pages_release_free_memory(void);
