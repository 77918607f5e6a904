/* The waits, usage, borrowing and evictions of each of Kueue's queues. */
#include "sim/format/queues.h"

#include "engine/base/plural.h"
#include "sim/format/rows_json.h"
#include "sim/format/summary/section.h"

enum {
    MAX_ROWS = 8,
};

static void add_cell(struct table *table, const struct rows *rows, int column)
{
    static const enum metric_unit units[] = {UNIT_COUNT,   UNIT_COUNT, UNIT_SECONDS, UNIT_SECONDS,
                                             UNIT_SECONDS, UNIT_SHARE, UNIT_SHARE,   UNIT_COUNT};
    if (!column)
        table_add_text(table, row_get_text(rows, column));
    else
        table_add_metric(table, units[column - 1], row_get_number(rows, column));
}

static void print_table(struct summary *summary)
{
    size_t omitted_count = summary_print_table(
        summary, &(struct summary_table){QUEUES_SQL, "lrrrrrrrr", NULL, MAX_ROWS, add_cell});
    if (omitted_count)
        fprintf(summary->stream, "and %zu more, in the table 'queues'\n", omitted_count);
}

static void print_unplaced(struct summary *summary)
{
    double delayed_count = rows_query_number(&summary->reader, "SELECT total(delayed) FROM queues");
    if (!(delayed_count > 0))
        return;
    string_buffer_printf(&summary->line, "%.0f workload%s during the run", delayed_count,
                         get_plural_suffix((int64_t)delayed_count));
    summary_append_metric(summary, ", ", METRIC_ADMITTED_UNPLACED, " at the end");
    for (struct rows rows = rows_query(&summary->reader, UNPLACED_WORKLOADS_SQL " LIMIT 1");
         rows_next(&rows);)
        string_buffer_printf(&summary->line, ", such as %s", row_get_text(&rows, 0));
    summary_end_line(summary, "Admitted by quota, but no node fitted: ", STYLE_WARNING);
}

static void print_queues(struct summary *summary)
{
    if (!count_queues(&summary->reader))
        return;
    print_table(summary);
    summary_print_counts(summary, "Evictions from queues: ", QUEUE_EVICTION_REASONS_SQL);
    print_unplaced(summary);
}

static void write_json(struct summary *summary, struct json *json)
{
    if (!count_queues(&summary->reader))
        return;
    rows_json_write_objects(&summary->reader, "SELECT * FROM queues", json, "queues");
    rows_json_write_objects(&summary->reader, "SELECT * FROM queue_quotas", json, "queue_quotas");
    rows_json_write_pairs(&summary->reader, QUEUE_EVICTION_REASONS_SQL, json,
                          "queue_evictions_by_reason");
}

const struct summary_section summary_queues = {print_queues, write_json};
