#include "sim/store/inserter.h"

#include "engine/base/string_buffer.h"
#include "sim/store/task_queue.h"

enum {
    BATCH_ROWS = 32,
    BATCHES_PER_PROGRESS = 256,
};

/* The part of an inserter that belongs to the thread which calls SQLite. */
struct insert_target {
    struct database_writer *writer;
    const char *table;
    size_t column_count;
    sqlite3_stmt *full_batch;
    VECTOR(struct cell) bound_cells;
};

struct insert_task {
    struct insert_target *target;
    struct cell *cells;
    uint32_t cell_count;
    bool is_last; /* it frees `target` */
};

struct execute_task {
    struct database_writer *writer;
    const char *sql;
};

static const char *copy_text(struct task_queue *queue, const char *text)
{
    return task_queue_copy(queue, text, strlen(text) + 1);
}

static void run_execute_task(void *argument)
{
    const struct execute_task *task = argument;
    if (task->writer->result == SQLITE_OK)
        task->writer->result = sqlite3_exec(task->writer->database, task->sql, NULL, NULL, NULL);
}

void database_writer_execute(struct database_writer *writer, const char *sql)
{
    struct task_queue *queue = writer->queue;
    struct execute_task task = {writer, queue ? copy_text(queue, sql) : sql};
    if (queue)
        task_queue_push(queue, run_execute_task, task_queue_copy(queue, &task, sizeof task));
    else
        run_execute_task(&task);
}

struct cell cell_copy(struct inserter *inserter, const char *text, size_t length)
{
    return cell_text(arena_copy_string(&inserter->copies, text, length));
}

/* OR FAIL avoids a statement journal. */
static sqlite3_stmt *prepare_insert(const struct insert_task *task)
{
    const struct insert_target *target = task->target;
    struct string_buffer sql = {0};
    string_buffer_printf(&sql, "INSERT OR FAIL INTO %s VALUES (?", target->table);
    for (size_t i = 1; i < task->cell_count; i++)
        string_buffer_append(&sql, i % target->column_count ? ",?" : "),(?");
    string_buffer_append(&sql, ")");
    sqlite3_stmt *statement = NULL;
    target->writer->result =
        sqlite3_prepare_v2(target->writer->database, string_buffer_get(&sql), -1, &statement, NULL);
    string_buffer_free(&sql);
    return statement;
}

static void bind_cell(sqlite3_stmt *statement, int index, const struct cell *cell)
{
    if (cell->type == SQLITE_INTEGER)
        sqlite3_bind_int64(statement, index, cell->integer);
    else if (cell->type == SQLITE_TEXT)
        sqlite3_bind_text(statement, index, cell->text, (int)strlen(cell->text), SQLITE_STATIC);
    else if (cell->type == SQLITE_FLOAT)
        sqlite3_bind_double(statement, index, cell->real);
    else
        sqlite3_bind_null(statement, index);
}

/* Returns true if binding `cell` after `previous` has no effect. Texts are compared by address,
 * which may have been reused, so they are always bound. */
static bool is_already_bound(const struct cell *cell, const struct cell *previous)
{
    return cell->type == previous->type &&
           (!cell->type || (cell->type == SQLITE_INTEGER && cell->integer == previous->integer));
}

/* A statement keeps its bindings, and many columns have the same value in every row. */
static void bind_cells(const struct insert_task *task, sqlite3_stmt *statement,
                       bool is_new_statement)
{
    VECTOR_RESERVE(&task->target->bound_cells, task->cell_count);
    struct cell *bound_cells = task->target->bound_cells.items;
    for (uint32_t i = 0; i < task->cell_count; i++) {
        const struct cell *cell = &task->cells[i];
        if (is_new_statement || !is_already_bound(cell, &bound_cells[i])) {
            bind_cell(statement, (int)i + 1, cell);
            bound_cells[i] = *cell;
        }
    }
}

static void insert_rows(const struct insert_task *task, sqlite3_stmt **statement)
{
    struct database_writer *writer = task->target->writer;
    bool is_new_statement = !*statement;
    if (writer->result == SQLITE_OK && is_new_statement)
        *statement = prepare_insert(task);
    if (writer->result == SQLITE_OK) {
        bind_cells(task, *statement, is_new_statement);
        sqlite3_step(*statement);
        writer->result = sqlite3_reset(*statement);
    }
    if (++writer->batch_count % BATCHES_PER_PROGRESS == 0 && writer->on_progress)
        writer->on_progress(writer);
}

static void run_insert_task(void *argument)
{
    const struct insert_task *task = argument;
    struct insert_target *target = task->target;
    sqlite3_stmt *last_batch = NULL;
    if (task->cell_count)
        insert_rows(task, task->is_last ? &last_batch : &target->full_batch);
    if (!task->is_last)
        return;
    sqlite3_finalize(last_batch);
    sqlite3_finalize(target->full_batch);
    VECTOR_FREE(&target->bound_cells);
    free(target);
}

static void flush_rows(struct inserter *inserter, bool is_last)
{
    struct insert_task task = {inserter->target, inserter->cells.items, inserter->cells.count,
                               is_last};
    struct task_queue *queue = inserter->writer->queue;
    if (queue) {
        EACH_IN (cell, &inserter->cells)
            if (cell->type == SQLITE_TEXT)
                cell->text = copy_text(queue, cell->text);
        task.cells = task_queue_copy(queue, task.cells, task.cell_count * sizeof *task.cells);
        task_queue_push(queue, run_insert_task, task_queue_copy(queue, &task, sizeof task));
    } else {
        run_insert_task(&task);
    }
    inserter->cells.count = 0;
    arena_reset(&inserter->copies);
}

void inserter_add_row(struct inserter *inserter, const struct cell *row, size_t columns)
{
    if (!inserter->target) {
        inserter->target = memory_alloc_zeroed(1, sizeof *inserter->target);
        *inserter->target =
            (struct insert_target){inserter->writer, inserter->table, .column_count = columns};
    }
    VECTOR_RESERVE(&inserter->cells, BATCH_ROWS * columns);
    memcpy(inserter->cells.items + inserter->cells.count, row, columns * sizeof *row);
    inserter->cells.count += (uint32_t)columns;
    if (inserter->cells.count == BATCH_ROWS * columns)
        flush_rows(inserter, false);
}

void inserter_finish(struct inserter *inserter)
{
    if (inserter->target)
        flush_rows(inserter, true);
    VECTOR_FREE(&inserter->cells);
    arena_free(&inserter->copies);
    *inserter = (struct inserter){inserter->writer, .table = inserter->table};
}
