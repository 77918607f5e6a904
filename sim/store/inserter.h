/* Batched INSERTs, about twice as fast as one row per statement. Initialise as {.writer, .table}.
 * Errors are sticky: the first is kept in `writer`, and later writes are skipped. */
#pragma once

#include "engine/base/arena.h"
#include "engine/base/vector.h"

#include <sqlite3.h>
#include <stdbool.h>

struct database_writer {
    sqlite3 *database;
    int result; /* SQLITE_OK, or the first failure */
    /* Optional. Its thread then runs all statements, and owns the other fields until it is closed.
     */
    struct task_queue *queue;
    /* Optional. Called after every few thousand rows, by the thread that runs the statements. */
    void (*on_progress)(struct database_writer *writer);
    size_t batch_count;
};

struct cell {
    int type; /* SQLITE_INTEGER and so on; 0 is NULL */
    union {
        int64_t integer;
        double real;
        const char *text;
    };
};

struct inserter {
    struct database_writer *writer;
    const char *table; /* static, if `writer` has a queue */

    VECTOR(struct cell) cells;
    struct arena copies;
    struct insert_target *target;
    int64_t next_rowid; /* what SQLite would assign; 0 before the first cell_rowid */
};

static inline struct cell cell_integer(int64_t integer)
{
    return (struct cell){SQLITE_INTEGER, .integer = integer};
}

/* NULL if `value` equals `null_value`. */
static inline struct cell cell_nullable_integer(int64_t value, int64_t null_value)
{
    return value == null_value ? (struct cell){0} : cell_integer(value);
}

/* NaN is NULL. */
static inline struct cell cell_real(double real)
{
    return (struct cell){SQLITE_FLOAT, .real = real};
}

/* `text` may be NULL, and must stay valid until inserter_finish. */
static inline struct cell cell_text(const char *text)
{
    return (struct cell){text ? SQLITE_TEXT : 0, .text = text};
}

/* Like cell_text, but copies `text`. The cell is valid only in the next row of `inserter`. */
struct cell cell_copy(struct inserter *inserter, const char *text, size_t length);

/* The non-negative INTEGER PRIMARY KEY `id` of the next row, for a table that only `inserter`
 * fills. It is NULL where SQLite would assign `id`, since that needs no search. */
static inline struct cell cell_rowid(struct inserter *inserter, int64_t id)
{
    bool is_next = id && id == inserter->next_rowid;
    if (id >= inserter->next_rowid)
        inserter->next_rowid = id + 1;
    return is_next ? (struct cell){0} : cell_integer(id);
}

#define INSERT(inserter, ...)                                                                      \
    inserter_add_row(inserter, (const struct cell[]){__VA_ARGS__},                                 \
                     sizeof((const struct cell[]){__VA_ARGS__}) / sizeof(struct cell))

void inserter_add_row(struct inserter *inserter, const struct cell *row, size_t columns);

/* Writes the buffered rows and frees `inserter`. */
void inserter_finish(struct inserter *inserter);

void database_writer_execute(struct database_writer *writer, const char *sql);
