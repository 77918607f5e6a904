#include "sim/util/worker_pool.h"

#include "engine/base/huge_pages.h"

#include <errno.h>
#ifdef WITH_GCOV
#include <gcov.h>
#endif
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    READ_SIZE = 1 << 16,
    REDRAW_MILLISECONDS = 250,
};

struct worker {
    struct string_buffer bytes;
    pid_t process;
    int wait_status;
    bool finished;
};

struct worker_pool {
    const struct worker_tasks *tasks;
    struct worker *workers; /* by task index */
    size_t started_count, finished_count, collected_count;
    struct error *error;
    bool failed;
    /* Parallel arrays of the running tasks: their pipes and their indexes. */
    VECTOR(struct pollfd) pipes;
    VECTOR(size_t) running;
};

/* Runs task `index` and encodes a success flag, followed by the result or the error message. */
static void run_task(const struct worker_tasks *tasks, size_t index, void *result,
                     struct result_channel *channel)
{
    struct error error;
    bool ok = tasks->run(tasks->context, index, result, &error);
    channel_transfer_bool(channel, &ok);
    if (ok) {
        tasks->transfer(channel, result);
    } else {
        struct string_buffer message = {0};
        string_buffer_append(&message, error.text);
        channel_transfer_buffer(channel, &message);
        string_buffer_free(&message);
    }
}

static _Noreturn void run_worker(const struct worker_tasks *tasks, size_t index, int pipe_fd,
                                 pid_t parent)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent)
        _exit(EXIT_FAILURE);
    struct result_channel channel = {0};
    run_task(tasks, index, memory_alloc_zeroed(1, tasks->result_size), &channel);
#ifdef WITH_GCOV
    __gcov_dump(); /* _exit would lose the counts */
#endif
    FILE *stream = fdopen(pipe_fd, "w");
    size_t size = string_buffer_length(&channel.bytes);
    bool sent = stream && fwrite(string_buffer_get(&channel.bytes), 1, size, stream) == size &&
                fflush(stream) == 0;
    /* exit() would flush the parent's buffered output a second time. */
    _exit(sent ? EXIT_SUCCESS : EXIT_FAILURE);
}

static bool start_next_task(struct worker_pool *pool)
{
    int pipe_fds[2];
    if (pipe(pipe_fds) != 0)
        return false;
    pid_t parent = getpid();
    pid_t process = fork();
    if (process == 0)
        run_worker(pool->tasks, pool->started_count, pipe_fds[1], parent);
    close(pipe_fds[1]);
    if (process < 0) {
        close(pipe_fds[0]);
        return false;
    }
    pool->workers[pool->started_count].process = process;
    VECTOR_PUSH(&pool->pipes, (struct pollfd){.fd = pipe_fds[0], .events = POLLIN});
    VECTOR_PUSH(&pool->running, pool->started_count);
    pool->started_count++;
    return true;
}

static void reap_worker(struct worker_pool *pool, uint32_t slot)
{
    struct worker *worker = &pool->workers[pool->running.items[slot]];
    close(pool->pipes.items[slot].fd);
    waitpid(worker->process, &worker->wait_status, 0);
    worker->finished = true;
    pool->finished_count++;
    VECTOR_REMOVE_AT(&pool->pipes, slot);
    VECTOR_REMOVE_AT(&pool->running, slot);
}

static void receive_output(struct worker_pool *pool)
{
    if (poll(pool->pipes.items, pool->pipes.count, REDRAW_MILLISECONDS) <= 0)
        return;
    for (uint32_t slot = pool->pipes.count; slot-- > 0;) {
        if (!pool->pipes.items[slot].revents)
            continue;
        char chunk[READ_SIZE];
        ssize_t size = read(pool->pipes.items[slot].fd, chunk, sizeof chunk);
        if (size > 0)
            string_buffer_append_sized(&pool->workers[pool->running.items[slot]].bytes, chunk,
                                       (size_t)size);
        else
            reap_worker(pool, slot);
    }
}

/* Decodes the output of a finished `worker` into `result`, or sets `error` and returns false. */
static bool decode_result(const struct worker_tasks *tasks, const struct worker *worker,
                          void *result, struct error *error)
{
    if (WIFSIGNALED(worker->wait_status))
        return error_set(error, "worker process was terminated by a signal: %s",
                         strsignal(WTERMSIG(worker->wait_status)));
    if (worker->wait_status || !string_buffer_length(&worker->bytes))
        return error_set(error, "worker process exited with status %d",
                         WEXITSTATUS(worker->wait_status));
    struct result_channel channel = {worker->bytes, .is_decoding = true,
                                     .interner = tasks->interner};
    bool ok = false;
    channel_transfer_bool(&channel, &ok);
    if (ok) {
        tasks->transfer(&channel, result);
        return true;
    }
    struct string_buffer message = {0};
    channel_transfer_buffer(&channel, &message);
    error_set(error, "%s", string_buffer_get(&message));
    string_buffer_free(&message);
    return false;
}

/* Returns false if the remaining tasks are cancelled. */
static bool deliver_result(struct worker_pool *pool, size_t index)
{
    const struct worker_tasks *tasks = pool->tasks;
    struct error error;
    struct worker_result result = {index, memory_alloc_zeroed(1, tasks->result_size), NULL};
    if (!decode_result(tasks, &pool->workers[index], result.value, &error))
        result.error = error.text;
    string_buffer_free(&pool->workers[index].bytes);
    pool->failed = result.error && !tasks->collect_errors;
    if (pool->failed)
        *pool->error = error;
    bool proceed = !pool->failed && tasks->collect(tasks->context, &result);
    free(result.value);
    return proceed;
}

/* Returns false if the remaining tasks are cancelled. */
static bool collect_finished_tasks(struct worker_pool *pool)
{
    while (pool->collected_count < pool->started_count &&
           pool->workers[pool->collected_count].finished)
        if (!deliver_result(pool, pool->collected_count++))
            return false;
    return true;
}

static void close_pool(struct worker_pool *pool)
{
    while (pool->running.count) {
        kill(pool->workers[pool->running.items[0]].process, SIGKILL);
        reap_worker(pool, 0);
    }
    for (size_t index = pool->collected_count; index < pool->started_count; index++)
        string_buffer_free(&pool->workers[index].bytes);
    free(pool->workers);
    VECTOR_FREE(&pool->pipes);
    VECTOR_FREE(&pool->running);
}

bool worker_pool_run(const struct worker_tasks *tasks, struct error *error)
{
    /* With an inherited SIG_IGN, waitpid would not report exit statuses. */
    signal(SIGCHLD, SIG_DFL);
    if (tasks->count)
        huge_pages_release_free_memory();
    struct worker_pool pool = {.tasks = tasks,
                               .workers = memory_alloc_zeroed(tasks->count, sizeof *pool.workers),
                               .error = error};
    while (pool.collected_count < tasks->count) {
        /* If fork fails, continue with the workers that are running. */
        while (pool.started_count < tasks->count &&
               pool.running.count < (uint32_t)MAX(tasks->jobs, 1))
            if (!start_next_task(&pool))
                break;
        if (!pool.running.count) {
            error_set(error, "cannot start a worker process: %s", strerror(errno));
            pool.failed = true;
            break;
        }
        receive_output(&pool);
        if (!collect_finished_tasks(&pool))
            break;
        if (tasks->progress)
            progress_show(tasks->progress, "%zu of %zu %s", pool.finished_count, tasks->count,
                          tasks->progress_unit);
    }
    if (tasks->progress)
        progress_clear(tasks->progress);
    close_pool(&pool);
    return !pool.failed;
}
