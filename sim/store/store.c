#include "sim/store/store.h"

#include "engine/cluster/node.h"
#include "sim/store/tables.h"
#include "sim/store/task_queue.h"
#include "sim/util/embed.h"
#include "sim/util/output.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/stat.h>

EMBED(run_schema, "sim/store/schema.sql");

enum {
    DIRECTORY_MODE = 0777, /* less the umask */
};

struct store {
    struct tables tables;
    struct inserter scores, scored;
    int64_t score_count;

    struct output output;
    struct string_buffer path;
    bool replace;
    bool has_tables, has_pod_rows;
};

/* Creates the schema in the empty temporary file at `path`, or in memory if `path` is NULL. The
 * file is private until output_commit syncs it, so SQLite needs no locks, journal or sync. */
static struct store *create_store(const char *path)
{
    struct store *store = memory_alloc_zeroed(1, sizeof *store);
    struct database_writer *writer = &store->tables.writer;
    store->tables.texts = (struct inserter){writer, .table = "text_rows"};
    store->tables.json = json_open_buffer(&store->tables.scratch);
    store->scores = (struct inserter){writer, .table = "score_rows"};
    store->scored = (struct inserter){writer, .table = "scored_rows"};
    writer->result = sqlite3_open_v2(path ? path : ":memory:", &writer->database,
                                     SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, "unix-none");
    if (path)
        database_writer_execute(writer,
                                "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;"
                                "PRAGMA temp_store = MEMORY; PRAGMA locking_mode = EXCLUSIVE");
    database_writer_execute(writer, "BEGIN");
    struct error error;
    if (writer->result == SQLITE_OK && !database_set_format(writer->database, DATABASE_RUN, &error))
        writer->result = sqlite3_errcode(writer->database);
    database_writer_execute(writer, run_schema);
    return store;
}

static void create_tables(struct store *store, const struct run *run)
{
    store->tables.run = run;
    tables_create_all(&store->tables);
    store->has_tables = true;
}

static void *write_pod_rows(void *context)
{
    struct store *store = context;
    tables_write_logs(&store->tables, NEVER);
    tables_write_pods(&store->tables);
    store->has_pod_rows = true;
    return NULL;
}

static void close_queue(struct store *store)
{
    task_queue_close(store->tables.writer.queue);
    store->tables.writer.queue = NULL;
}

static void finish_inserters(struct store *store)
{
    inserter_finish(&store->scores);
    inserter_finish(&store->scored);
    tables_finish_inserters(&store->tables);
}

static bool check_write_result(const struct store *store, struct error *error)
{
    const struct database_writer *writer = &store->tables.writer;
    if (writer->result == SQLITE_OK)
        return true;
    int cause = 0;
    if (writer->database)
        sqlite3_file_control(writer->database, "main", SQLITE_FCNTL_LAST_ERRNO, &cause);
    return error_set(error, "cannot write %s: %s",
                     string_buffer_length(&store->path) ? string_buffer_get(&store->path)
                                                        : "the results",
                     cause ? strerror(cause) : sqlite3_errstr(writer->result));
}

static bool write_tables(struct store *store, const struct run *run,
                         const struct run_statistics *statistics, struct error *error)
{
    struct tables *tables = &store->tables;
    tables->statistics = statistics;
    if (!store->has_tables)
        create_tables(store, run);
    if (!store->has_pod_rows)
        write_pod_rows(store);
    tables_write_groups(tables);
    finish_inserters(store);
    database_writer_execute(&tables->writer, "COMMIT");
    close_queue(store);
    if (!check_write_result(store, error))
        return false;
    database_set_read_only(tables->writer.database);
    return true;
}

sqlite3 *store_create_in_memory(const struct run *run, const struct run_statistics *statistics,
                                struct error *error)
{
    struct store *store = create_store(NULL);
    sqlite3 *database = NULL;
    if (write_tables(store, run, statistics, error)) {
        database = store->tables.writer.database;
        store->tables.writer.database = NULL;
    }
    store_close(store);
    return database;
}

bool results_directory_create(struct error *error)
{
    return mkdir(RESULTS_DIRECTORY, DIRECTORY_MODE) == 0 || errno == EEXIST ||
           error_set(error, "cannot create directory %s: %s; set --output", RESULTS_DIRECTORY,
                     strerror(errno));
}

struct store *store_open(const char *path, bool replace, struct error *error)
{
    struct output output;
    if ((replace && !database_check_replaceable(path, error)) || !output_open(&output, path, error))
        return NULL;
    struct store *store = create_store(output.temporary_path);
    store->output = output;
    store->replace = replace;
    string_buffer_append(&store->path, path);
    if (check_write_result(store, error))
        return store;
    store_close(store);
    return NULL;
}

/* An attempt's scores are a range of ids, which finds them without an index. */
static void write_scores(void *context, const struct attempt *attempt)
{
    struct store *store = context;
    INSERT(&store->scored, cell_integer(attempt->seq), cell_integer(store->score_count),
           cell_integer(store->score_count + (int64_t)attempt->score_count - 1));
    for (const struct node_score *score = attempt->scores;
         score < attempt->scores + attempt->score_count; score++, store->score_count++)
        INSERT(&store->scores, cell_integer(store->score_count), cell_integer(score->node->id),
               tables_intern_text(&store->tables, score->plugin), cell_integer(score->score));
}

void store_record_scores(struct store *store, struct run *run)
{
    run->scored = write_scores;
    run->context = store;
}

static void write_logs(void *context)
{
    struct tables *tables = &((struct store *)context)->tables;
    tables_write_logs(tables, simulation_get_time(tables->run->simulation));
}

/* Shortens the final fsync, which also reports a failure of the writeback. */
static void start_writeback(struct database_writer *writer)
{
    const struct store *store = CONTAINER_OF(writer, struct store, tables.writer);
    if (writer->result == SQLITE_OK)
        writer->result = sqlite3_db_cacheflush(writer->database);
    (void)sync_file_range(fileno(store->output.stream), 0, 0, SYNC_FILE_RANGE_WRITE);
}

void store_stream_run(struct store *store, struct run *run)
{
    if (store->output.temporary_path)
        store->tables.writer.on_progress = start_writeback;
    struct task_queue *queue = store->tables.writer.queue = task_queue_open();
    create_tables(store, run);
    if (queue)
        task_queue_flush(queue);
    store_record_scores(store, run);
    run->drain_log = write_logs;
}

void store_compute_statistics(struct store *store, struct run_statistics *statistics, int64_t until)
{
    const struct run *run = store->tables.run;
    run_statistics_begin(statistics, run, until);
    store->tables.statistics = statistics;
    pthread_t thread;
    bool has_thread = pthread_create(&thread, NULL, write_pod_rows, store) == 0;
    run_statistics_finish(statistics, run);
    if (has_thread)
        pthread_join(thread, NULL);
}

bool store_commit(struct store *store, const struct run *run,
                  const struct run_statistics *statistics, struct error *error)
{
    if (!write_tables(store, run, statistics, error))
        return false;
    /* A device or a pipe cannot hold a database, so it is sent one that was made in memory. */
    if (!store->output.temporary_path &&
        !database_serialize(store_get_database(store), store->output.stream))
        store->tables.writer.result = SQLITE_NOMEM;
    if (!check_write_result(store, error))
        return false;
    if (store->replace)
        return output_commit(&store->output, error);
    string_buffer_clear(&store->path);
    return output_commit_unique(&store->output, &store->path, error);
}

const char *store_get_path(const struct store *store)
{
    return string_buffer_get(&store->path);
}

sqlite3 *store_get_database(const struct store *store)
{
    return store->tables.writer.database;
}

void store_close(struct store *store)
{
    if (!store)
        return;
    close_queue(store);
    store->tables.writer.result = SQLITE_ABORT; /* so that waiting rows are dropped */
    finish_inserters(store);
    sqlite3_close(store_get_database(store));
    json_close(store->tables.json);
    string_buffer_free(&store->tables.scratch);
    map_free(&store->tables.text_ids);
    output_discard(&store->output);
    string_buffer_free(&store->path);
    free(store);
}
