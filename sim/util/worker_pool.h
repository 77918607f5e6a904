/* Runs tasks in parallel, each in a forked copy of the process. A task sees everything that was
 * loaded or simulated before the fork, may modify it, and need not free anything. No thread that
 * takes locks may be running, and a task must not use a database that the parent has open. */
#pragma once

#include "engine/base/error.h"
#include "sim/util/progress.h"
#include "sim/util/result_channel.h"

struct worker_result {
    size_t index;
    void *value;       /* decoded; zeroed if the task failed. `collect` owns what it points to */
    const char *error; /* NULL, or why the task failed or its process died */
};

struct worker_tasks {
    size_t count;
    int jobs; /* maximum number of concurrent workers */
    void *context;

    /* The result type: its size, its transfer function, and the owner of its decoded symbols. */
    size_t result_size;
    void (*transfer)(struct result_channel *channel, void *result);
    struct interner *interner;

    /* Runs in the worker. Fills the zeroed `result`, or sets `error` and returns false. */
    bool (*run)(void *context, size_t index, void *result, struct error *error);
    /* Runs in the parent, in index order. Returning false cancels the remaining tasks. */
    bool (*collect)(void *context, const struct worker_result *result);
    /* If set, failed tasks are passed to `collect`; otherwise the first one fails the pool. */
    bool collect_errors;

    struct progress *progress; /* optional; `collect` must clear it before printing */
    const char *progress_unit; /* plural noun for the progress line, such as "runs" */
};

/* Returns false and sets `error` if no process can be started, or if a task fails and
 * `tasks->collect_errors` is not set. */
bool worker_pool_run(const struct worker_tasks *tasks, struct error *error);
