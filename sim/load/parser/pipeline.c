/* Workers take turns to read a chunk from the source, and parse their chunks concurrently. A worker
 * that gets a long document holds the source until that ends. Each fills a small ring of batches
 * and blocks when it is full, which bounds memory; the calling thread consumes them in chunk order.
 *
 * A rejected fragment ends the pass: the workers stop, the text from that fragment on returns to
 * the source, and a new pass starts with the remainder of the document.
 *
 * A long document that turns out not to be JSON has left the window. The source is then read again
 * from its start, with that document as YAML, and the documents already delivered are skipped. */
#include "sim/load/parser/pipeline.h"

#include "engine/base/string_buffer.h"
#include "sim/load/parser/fragment.h"
#include "sim/load/parser/kind_inference.h"
#include "sim/load/parser/parse.h"

#include <pthread.h>
#include <sched.h>

enum {
    MAX_WORKERS = 8, /* more would only wait for the handler */
    RING_SIZE = 4,
    BATCH_ARENA_BYTES = 6 * DEFAULT_CHUNK_SIZE, /* enough for the trees of most chunks */
};

enum batch_end {
    BATCH_END_NONE,
    BATCH_END_CHUNK,
    BATCH_END_FILE,
    BATCH_END_REJECTED_FRAGMENT,
};

struct slot {
    struct batch batch;
    uint64_t chunk_index;
    enum batch_end end;
    struct string_buffer text; /* a copy of the chunk, unless it is a window */
    uint32_t line;             /* of text[0] */
};

struct worker {
    struct batch_sink sink;
    struct pipeline *pipeline;
    pthread_t thread;
    pthread_cond_t has_free_slot;
    uint64_t chunk_index;
    struct slot ring[RING_SIZE];
    uint64_t produced, consumed; /* guarded by `ring_mutex` */
};

/* What is kept when the source is read again. */
struct retry {
    struct line_list yaml_lines;
    struct parse_error json_error; /* of the last of them */
    uint64_t document_index, delivered_count;
    bool is_possible, is_requested;
};

struct pipeline {
    const struct read_context *read_context;
    struct retry *retry;
    struct worker *workers;
    int thread_count; /* if 0, the calling thread is the only worker */
    bool failed;
    const struct slot *rejected_slot;

    pthread_mutex_t source_mutex;
    struct fragment_reader *reader;
    uint64_t chunk_count;
    bool exhausted;

    pthread_mutex_t ring_mutex;
    pthread_cond_t has_batch;
    bool stopped;
};

static bool deliver_batch(const struct read_context *read_context, struct retry *retry,
                          const struct batch *batch)
{
    const struct document_handler *handler = read_context->handler;
    const struct parse_error *parse_error = &batch->parse_error;
    if (parse_error->line && parse_error->yaml_retry_line && retry->is_possible) {
        retry->json_error = *parse_error;
        retry->is_requested = true;
        return false;
    }
    EACH_IN (document, &batch->documents) {
        if (retry->document_index++ < retry->delivered_count)
            continue;
        retry->delivered_count++;
        document->file = read_context->file;
        document->in_directory = read_context->in_directory;
        if (!document->kind && document->in_directory)
            document_infer_kind(document);
        if (!handler->document(handler->context, document, read_context->error))
            return false;
    }
    if (!parse_error->line)
        return true;
    if (parse_error->line <= retry->json_error.line)
        parse_error = &retry->json_error;
    struct error message;
    error_set(&message, "%s:%u: %s", read_context->file, parse_error->line,
              parse_error->cause.text);
    if (parse_error->is_truncated && handler->on_truncated) {
        handler->on_truncated(handler->context, message.text);
        return true;
    }
    *read_context->error = message;
    return false;
}

/* Delivers the batch of `slot`. Returns true if the pass continues. */
static bool consume_slot(struct pipeline *pipeline, struct slot *slot)
{
    pipeline->failed = !deliver_batch(pipeline->read_context, pipeline->retry, &slot->batch);
    batch_clear(&slot->batch);
    if (slot->end == BATCH_END_REJECTED_FRAGMENT)
        pipeline->rejected_slot = slot;
    return !pipeline->failed && !pipeline->rejected_slot && slot->end != BATCH_END_FILE;
}

static bool submit_batch(struct worker *worker, enum batch_end end)
{
    struct pipeline *pipeline = worker->pipeline;
    struct slot *slot = &worker->ring[worker->produced % RING_SIZE];
    slot->chunk_index = worker->chunk_index;
    slot->end = end;
    if (!pipeline->thread_count)
        return !pipeline->failed && consume_slot(pipeline, slot);

    pthread_mutex_lock(&pipeline->ring_mutex);
    worker->produced += !pipeline->stopped;
    pthread_cond_signal(&pipeline->has_batch);
    while (worker->produced - worker->consumed == RING_SIZE && !pipeline->stopped)
        pthread_cond_wait(&worker->has_free_slot, &pipeline->ring_mutex);
    bool should_continue = !pipeline->stopped;
    pthread_mutex_unlock(&pipeline->ring_mutex);
    worker->sink.batch = &worker->ring[worker->produced % RING_SIZE].batch;
    return should_continue;
}

static bool flush_sink(struct batch_sink *sink)
{
    return submit_batch(CONTAINER_OF(sink, struct worker, sink), BATCH_END_NONE);
}

static void copy_chunk_to_slot(struct worker *worker, struct chunk *chunk)
{
    struct slot *slot = &worker->ring[worker->produced % RING_SIZE];
    string_buffer_clear(&slot->text);
    string_buffer_append_sized(&slot->text, chunk->text, chunk->length);
    slot->line = chunk->line;
    chunk->text = string_buffer_get(&slot->text);
}

/* Reads and parses one chunk. Returns true if the worker should read another. */
static bool process_next_chunk(struct worker *worker, struct document_builder *builder)
{
    struct pipeline *pipeline = worker->pipeline;
    pthread_mutex_lock(&pipeline->source_mutex);
    if (pipeline->exhausted) {
        pthread_mutex_unlock(&pipeline->source_mutex);
        return false;
    }
    worker->chunk_index = pipeline->chunk_count++;
    struct chunk chunk = fragment_read_next(pipeline->reader);
    bool holds_source = chunk.source;
    bool parsed = !holds_source || parse_chunk(builder, &chunk);
    pipeline->exhausted = !parsed || chunk.ends_file;
    if (!holds_source)
        copy_chunk_to_slot(worker, &chunk);
    pthread_mutex_unlock(&pipeline->source_mutex);

    if (!holds_source)
        parsed = parse_chunk(builder, &chunk);
    enum batch_end end = parsed && !chunk.ends_file ? BATCH_END_CHUNK
                         : chunk.is_fragment        ? BATCH_END_REJECTED_FRAGMENT
                                                    : BATCH_END_FILE;
    builder->batch_bytes = 0;
    return submit_batch(worker, end) && end == BATCH_END_CHUNK;
}

static void *run_worker(void *context)
{
    struct worker *worker = context;
    struct document_builder builder = {.sink = &worker->sink,
                                       .in_directory = worker->pipeline->read_context->in_directory,
                                       .yaml_lines = &worker->pipeline->retry->yaml_lines};
    while (process_next_chunk(worker, &builder)) {
    }
    document_builder_free(&builder);
    return NULL;
}

/* Waits for the worker whose oldest batch belongs to `chunk_index`. Requires `ring_mutex`. */
static struct worker *wait_for_batch(struct pipeline *pipeline, uint64_t chunk_index)
{
    for (;;) {
        for (int i = 0; i < pipeline->thread_count; i++) {
            struct worker *worker = &pipeline->workers[i];
            if (worker->produced > worker->consumed &&
                worker->ring[worker->consumed % RING_SIZE].chunk_index == chunk_index)
                return worker;
        }
        pthread_cond_wait(&pipeline->has_batch, &pipeline->ring_mutex);
    }
}

static void consume_batches(struct pipeline *pipeline)
{
    pthread_mutex_lock(&pipeline->ring_mutex);
    for (uint64_t chunk_index = 0; !pipeline->stopped;) {
        struct worker *worker = wait_for_batch(pipeline, chunk_index);
        struct slot *slot = &worker->ring[worker->consumed % RING_SIZE];
        chunk_index += slot->end == BATCH_END_CHUNK;
        pthread_mutex_unlock(&pipeline->ring_mutex);
        bool should_continue = consume_slot(pipeline, slot);
        pthread_mutex_lock(&pipeline->ring_mutex);
        pipeline->stopped = !should_continue;
        worker->consumed++;
        pthread_cond_signal(&worker->has_free_slot);
    }
    pthread_mutex_unlock(&pipeline->ring_mutex);
    for (int i = 0; i < pipeline->thread_count; i++) {
        pthread_cond_signal(&pipeline->workers[i].has_free_slot);
        pthread_join(pipeline->workers[i].thread, NULL);
    }
}

static int count_workers(struct source *source)
{
    source_fill(source, source->chunk_size);
    cpu_set_t cores;
    if (source->at_end || sched_getaffinity(0, sizeof cores, &cores) != 0)
        return 1;
    return MIN(CPU_COUNT(&cores), MAX_WORKERS);
}

/* Memory that the calling thread allocates is reused after the load, unlike a worker's own. */
static void allocate_ring(struct worker *worker)
{
    for (int i = 0; i < RING_SIZE; i++) {
        arena_grow(&worker->ring[i].batch.arena, BATCH_ARENA_BYTES);
        VECTOR_RESERVE(&worker->ring[i].text.bytes, 3 * DEFAULT_CHUNK_SIZE / 2);
    }
}

/* Starts up to `count` threads. None reads a chunk before `thread_count` is final. */
static void start_threads(struct pipeline *pipeline, int count)
{
    pthread_mutex_lock(&pipeline->source_mutex);
    for (; pipeline->thread_count < count; pipeline->thread_count++) {
        struct worker *worker = &pipeline->workers[pipeline->thread_count];
        allocate_ring(worker);
        if (pthread_create(&worker->thread, NULL, run_worker, worker) != 0)
            break;
    }
    pthread_mutex_unlock(&pipeline->source_mutex);
}

/* Returns the text of the rejected fragment and of all later ones to the source, last first. */
static void rewind_fragments(const struct pipeline *pipeline, int worker_count)
{
    for (uint64_t index = pipeline->chunk_count; index-- > pipeline->rejected_slot->chunk_index;)
        for (int i = 0; i < worker_count * RING_SIZE; i++) {
            const struct slot *slot = &pipeline->workers[i / RING_SIZE].ring[i % RING_SIZE];
            if (slot->chunk_index == index)
                source_prepend(pipeline->reader->source, string_buffer_get(&slot->text),
                               string_buffer_length(&slot->text));
        }
    fragment_end_split(pipeline->reader, pipeline->rejected_slot->line);
}

/* Parses until the input ends, an error occurs or a fragment is rejected. Returns false on error.
 */
static bool run_pass(struct fragment_reader *reader, const struct read_context *read_context,
                     struct retry *retry)
{
    int count = count_workers(reader->source);
    struct pipeline pipeline = {.read_context = read_context,
                                .retry = retry,
                                .workers =
                                    memory_alloc_zeroed((size_t)count, sizeof(struct worker)),
                                .source_mutex = PTHREAD_MUTEX_INITIALIZER,
                                .reader = reader,
                                .ring_mutex = PTHREAD_MUTEX_INITIALIZER,
                                .has_batch = PTHREAD_COND_INITIALIZER};
    for (struct worker *worker = pipeline.workers; worker < pipeline.workers + count; worker++) {
        worker->sink = (struct batch_sink){&worker->ring[0].batch, flush_sink};
        worker->pipeline = &pipeline;
        pthread_cond_init(&worker->has_free_slot, NULL);
    }
    if (count > 1)
        start_threads(&pipeline, count);
    if (pipeline.thread_count)
        consume_batches(&pipeline);
    else
        run_worker(pipeline.workers);
    if (pipeline.rejected_slot)
        rewind_fragments(&pipeline, count);

    for (struct worker *worker = pipeline.workers; worker < pipeline.workers + count; worker++) {
        pthread_cond_destroy(&worker->has_free_slot);
        for (int i = 0; i < RING_SIZE; i++) {
            batch_free(&worker->ring[i].batch);
            string_buffer_free(&worker->ring[i].text);
        }
    }
    free(pipeline.workers);
    return !pipeline.failed;
}

static bool run_passes(struct source *source, const struct read_context *read_context,
                       struct retry *retry)
{
    struct fragment_reader reader = {.source = source};
    bool ok;
    do
        ok = run_pass(&reader, read_context, retry);
    while (ok && reader.is_split_ended);
    return ok;
}

bool pipeline_run(struct source *source, const struct read_context *read_context)
{
    struct retry retry = {.is_possible = source_can_rewind(source)};
    bool ok;
    while (!(ok = run_passes(source, read_context, &retry)) && retry.is_requested) {
        VECTOR_PUSH(&retry.yaml_lines.lines, retry.json_error.yaml_retry_line);
        retry.is_requested = false;
        retry.document_index = 0;
        source_rewind(source);
    }
    VECTOR_FREE(&retry.yaml_lines.lines);
    return ok;
}
