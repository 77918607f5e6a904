/* The tables of a run's database. A group of tables is a .c and a .sql file in tables/, and one
 * line in TABLE_GROUPS (tables.c). */
#pragma once

#include "engine/base/map.h"
#include "sim/metrics/run_statistics.h"
#include "sim/store/inserter.h"
#include "sim/util/json.h"

struct tables {
    struct database_writer writer;
    const struct run *run;
    const struct run_statistics *statistics;

    VECTOR(struct inserter *) log_inserters;
    uint32_t next_queue_event, next_usage_sample; /* indexes in Kueue's log */

    /* Shared strings are written once, and looked up by the address of their source. */
    struct inserter texts;
    struct map text_ids;
    int64_t text_count;

    struct string_buffer scratch;
    struct json *json; /* writes to `scratch` */
};

/* Returns the inserter of `table`, a static name. It stays open until tables_finish_inserters. */
struct inserter *tables_get_log_inserter(struct tables *tables, const char *table);

/* Returns the text_rows id of `text`, which must live as long as the run; a NULL cell for NULL. */
struct cell tables_intern_text(struct tables *tables, const char *text);

/* Adds the text in tables->scratch to text_rows, and returns its id. */
struct cell tables_add_text(struct tables *tables);

/* Like tables_intern_text. On first use of `source`, `describe` appends its text to
 * tables->scratch. */
struct cell tables_intern_description(struct tables *tables, const void *source,
                                      void (*describe)(struct tables *tables, const void *source));

/* Appends `labels`, which may be NULL, to tables->scratch as a JSON object. */
void tables_describe_labels(struct tables *tables, const void *labels);

/* An amount in the scheduler's units. */
static inline struct cell cell_amount(double amount)
{
    return amount < 0x1p62 ? cell_integer((int64_t)amount) : cell_real(amount);
}

struct table_group {
    const char *schema; /* CREATE statements; a view may refer to any other group's tables */
    /* Both are optional. */
    void (*write)(struct tables *tables);
    void (*write_log)(struct tables *tables, int64_t open_time); /* see tables_write_logs */
};

/* The steps of writing a run, in order. */

void tables_create_all(struct tables *tables);

/* Writes what the run has logged since the last call, and needs no `statistics`. Entries from
 * `open_time` on may still change; it is NEVER in the last call. */
void tables_write_logs(struct tables *tables, int64_t open_time);

/* Needs only run_statistics_begin, and changes nothing that run_statistics_finish uses. */
void tables_write_pods(struct tables *tables);

void tables_write_groups(struct tables *tables);

/* Writes the buffered rows of the logs and texts. May be called again. */
void tables_finish_inserters(struct tables *tables);

/* Returns true if a group defines the table or view `name`. */
bool tables_define_name(const char *name);
