#include "engine/base/huge_pages.h"

#include "engine/base/compiler.h"

#include <malloc.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

#ifndef MADV_POPULATE_WRITE
#define MADV_POPULATE_WRITE 23 /* Linux 5.14; an older kernel refuses it */
#endif

enum {
    HEAP_INCREMENT = 32 << 20,
    MMAP_THRESHOLD = 4 << 20, /* a block of this size has a mapping of its own */
    HUGE_PAGE_SIZE = 2 << 20,
    PREFAULT_DISTANCE = 2 * HUGE_PAGE_SIZE,
    MIN_PREFAULTED_HEAP = 8 << 20, /* a smaller heap is not worth a thread */
};

/* The end of the part of the heap that has been advised; NULL unless huge pages are enabled. */
static _Atomic(char *) advised_end;

/* Zeroing a huge page takes about a millisecond, so a thread faults pages in ahead of their use.
 * It takes no lock, and a forked process just runs without it. */
static struct {
    char *heap_start;
    _Atomic(char *) end; /* of the range to fault in */
    sem_t has_advanced;
} prefault;

static void *run_prefault_thread(void *unused)
{
    char *next = prefault.end - PREFAULT_DISTANCE;
    while (sem_wait(&prefault.has_advanced) == 0)
        for (; next < prefault.end; next += HUGE_PAGE_SIZE)
            (void)madvise(next, HUGE_PAGE_SIZE, MADV_POPULATE_WRITE);
    return unused;
}

/* The thread blocks all signals, so that it neither handles one nor is interrupted. */
static void start_prefault_thread(void)
{
    sigset_t all_signals, previous_signals;
    sigfillset(&all_signals);
    pthread_sigmask(SIG_SETMASK, &all_signals, &previous_signals);
    pthread_t thread;
    if (pthread_create(&thread, NULL, run_prefault_thread, NULL) == 0)
        pthread_detach(thread);
    pthread_sigmask(SIG_SETMASK, &previous_signals, NULL);
}

/* `used_end` is the end of a block on the heap. */
static void advance_prefault(char *used_end)
{
    char *previous_end = prefault.end;
    char *end = used_end + (-(uintptr_t)used_end % HUGE_PAGE_SIZE) + PREFAULT_DISTANCE;
    if (used_end < prefault.heap_start + MIN_PREFAULTED_HEAP ||
        (previous_end && end <= previous_end) ||
        !atomic_compare_exchange_strong(&prefault.end, &previous_end, end))
        return;
    if (!previous_end)
        start_prefault_thread();
    sem_post(&prefault.has_advanced);
}

/* Ignores failure, since the advice only affects speed. */
static void advise_range(char *start, const char *end)
{
    start -= (uintptr_t)start % (uintptr_t)getpagesize();
    (void)madvise(start, (size_t)(end - start), MADV_HUGEPAGE);
}

void huge_pages_enable(void)
{
#if defined(__GLIBC__) && !defined(__SANITIZE_ADDRESS__)
    mallopt(M_TOP_PAD, HEAP_INCREMENT);
    mallopt(M_TRIM_THRESHOLD, 2 * HEAP_INCREMENT);
    mallopt(M_MMAP_THRESHOLD, MMAP_THRESHOLD);
    advised_end = prefault.heap_start = sbrk(0);
    sem_init(&prefault.has_advanced, 0, 0);
#endif
}

void huge_pages_advise(void *block, size_t size)
{
    char *start = atomic_load_explicit(&advised_end, memory_order_relaxed);
    if (!start)
        return;
    if (size >= MMAP_THRESHOLD)
        advise_range(block, (char *)block + malloc_usable_size(block));
    char *end = sbrk(0);
    if (end > start)
        advise_range(start, end);
    if (end != start)
        atomic_store_explicit(&advised_end, end, memory_order_relaxed);
    if ((char *)block < end)
        advance_prefault((char *)block + size);
}

void huge_pages_release_free_memory(void)
{
#ifdef __GLIBC__
    if (advised_end && malloc_trim(0))
        advised_end = MIN(advised_end, (char *)sbrk(0));
#endif
}
