/* Runs tasks in order on a thread of its own. One other thread at a time calls these functions, and
 * blocks when about a megabyte of tasks is waiting. */
#pragma once

#include <stddef.h>

/* Returns NULL if no thread can be started. */
struct task_queue *task_queue_open(void);

/* Runs the remaining tasks, and frees `queue`, which may be NULL. */
void task_queue_close(struct task_queue *queue);

/* Returns a copy of the `size` bytes at `data` that lasts until the next pushed task has run. */
void *task_queue_copy(struct task_queue *queue, const void *data, size_t size);

/* Tasks are handed to the thread in batches, or by task_queue_flush. */
void task_queue_push(struct task_queue *queue, void (*run)(void *argument), void *argument);
void task_queue_flush(struct task_queue *queue);
