#include "sim/store/task_queue.h"

#include "engine/base/arena.h"
#include "engine/base/vector.h"

#include <pthread.h>
#include <stdbool.h>

enum {
    BATCH_BYTES = 96 << 10,
    MAX_WAITING_BATCHES = 12,
};

struct task {
    void (*run)(void *argument);
    void *argument;
};

struct task_batch {
    struct arena arena;
    size_t size;
    VECTOR(struct task) tasks;
};

struct task_queue {
    pthread_t thread;
    struct task_batch *current; /* being filled */

    pthread_mutex_t mutex; /* guards the fields below */
    pthread_cond_t has_changed;
    VECTOR(struct task_batch *) waiting, unused;
    bool is_closing;
};

static void run_batch(struct task_batch *batch)
{
    EACH_IN (task, &batch->tasks)
        task->run(task->argument);
    batch->tasks.count = 0;
    batch->size = 0;
    arena_reset(&batch->arena);
}

static void *run_thread(void *context)
{
    struct task_queue *queue = context;
    pthread_mutex_lock(&queue->mutex);
    while (queue->waiting.count || !queue->is_closing) {
        if (!queue->waiting.count) {
            pthread_cond_wait(&queue->has_changed, &queue->mutex);
            continue;
        }
        struct task_batch *batch = queue->waiting.items[0];
        VECTOR_REMOVE_AT(&queue->waiting, 0);
        /* Waking the producer only for several batches saves context switches. */
        if (queue->waiting.count == MAX_WAITING_BATCHES / 2)
            pthread_cond_signal(&queue->has_changed);
        pthread_mutex_unlock(&queue->mutex);
        run_batch(batch);
        pthread_mutex_lock(&queue->mutex);
        VECTOR_PUSH(&queue->unused, batch);
    }
    pthread_mutex_unlock(&queue->mutex);
    return NULL;
}

static struct task_batch *create_batch(void)
{
    struct task_batch *batch = memory_alloc_zeroed(1, sizeof *batch);
    arena_grow(&batch->arena, BATCH_BYTES + BATCH_BYTES / 2);
    return batch;
}

static void free_batch(struct task_batch *batch)
{
    arena_free(&batch->arena);
    VECTOR_FREE(&batch->tasks);
    free(batch);
}

struct task_queue *task_queue_open(void)
{
    struct task_queue *queue = memory_alloc_zeroed(1, sizeof *queue);
    *queue = (struct task_queue){.mutex = PTHREAD_MUTEX_INITIALIZER,
                                 .has_changed = PTHREAD_COND_INITIALIZER};
    if (pthread_create(&queue->thread, NULL, run_thread, queue) != 0) {
        free(queue);
        return NULL;
    }
    queue->current = create_batch();
    return queue;
}

void task_queue_flush(struct task_queue *queue)
{
    pthread_mutex_lock(&queue->mutex);
    while (queue->waiting.count == MAX_WAITING_BATCHES)
        pthread_cond_wait(&queue->has_changed, &queue->mutex);
    VECTOR_PUSH(&queue->waiting, queue->current);
    queue->current = queue->unused.count ? queue->unused.items[--queue->unused.count] : NULL;
    pthread_mutex_unlock(&queue->mutex);
    pthread_cond_signal(&queue->has_changed);
    if (!queue->current)
        queue->current = create_batch();
}

void *task_queue_copy(struct task_queue *queue, const void *data, size_t size)
{
    queue->current->size += size;
    return arena_copy(&queue->current->arena, data, size);
}

void task_queue_push(struct task_queue *queue, void (*run)(void *argument), void *argument)
{
    VECTOR_PUSH(&queue->current->tasks, (struct task){run, argument});
    if (queue->current->size >= BATCH_BYTES)
        task_queue_flush(queue);
}

void task_queue_close(struct task_queue *queue)
{
    if (!queue)
        return;
    pthread_mutex_lock(&queue->mutex);
    VECTOR_PUSH(&queue->waiting, queue->current);
    queue->is_closing = true;
    pthread_mutex_unlock(&queue->mutex);
    pthread_cond_signal(&queue->has_changed);
    pthread_join(queue->thread, NULL);
    EACH_IN (batch, &queue->unused)
        free_batch(*batch);
    VECTOR_FREE(&queue->unused);
    VECTOR_FREE(&queue->waiting);
    free(queue);
}
