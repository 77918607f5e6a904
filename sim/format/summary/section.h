/* A section of the run summary is one file in this directory and one line in SUMMARY_SECTIONS
 * (summary.c). The whole text summary should fit on one screen. */
#pragma once

#include "sim/format/summary_format.h"
#include "sim/format/table.h"
#include "sim/util/json.h"
#include "sim/util/terminal.h"

struct summary {
    struct database_reader reader;
    double metrics[METRIC_COUNT];
    struct caveat_list caveats;
    FILE *stream;              /* NULL for JSON */
    struct string_buffer line; /* the text line being built */
};

struct summary_section {
    void (*print)(struct summary *summary);
    /* Optional. Adds members to the open object of `json`. */
    void (*write_json)(struct summary *summary, struct json *json);
};

/* Appends `before`, the value of `metric` and `after` to `summary->line`. */
void summary_append_metric(struct summary *summary, const char *before, enum metric metric,
                           const char *after);

/* Prints `label` as a heading and `summary->line` in `style`, then clears the line. */
void summary_end_line(struct summary *summary, const char *label, enum style style);

/* Prints `label` and the rows (name, count) of `sql` on one line, unless there are none. */
void summary_print_counts(struct summary *summary, const char *label, const char *sql);

struct summary_table {
    const char *sql;
    const char *columns;         /* as in table.h */
    const char *const *headings; /* NULL for the names of the query's columns */
    size_t max_row_count;
    void (*add_cell)(struct table *table, const struct rows *rows, int column);
};

/* Prints the first rows of `layout`. Returns the number of rows that it omits. */
size_t summary_print_table(struct summary *summary, const struct summary_table *layout);
