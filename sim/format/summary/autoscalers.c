/* The replicas of autoscaled workloads, and the load that they did not serve. */
#include "sim/format/autoscalers.h"

#include "sim/format/rows_json.h"
#include "sim/format/summary/section.h"

enum {
    MAX_ROWS = 8,
    UNSERVED_COLUMN = 4,
};

static void add_cell(struct table *table, const struct rows *rows, int column)
{
    if (column == UNSERVED_COLUMN)
        table_add_metric(table, UNIT_SECONDS, row_get_number(rows, column));
    else
        table_add_text(table, row_get_text(rows, column));
}

static void print_autoscalers(struct summary *summary)
{
    static const char *const headings[] = {"Autoscaled", "Replicas",   "maxReplicas", "Needed",
                                           "Unserved",   "At the end", "Load"};
    if (!count_autoscalers(&summary->reader))
        return;
    size_t omitted_count = summary_print_table(
        summary, &(struct summary_table){AUTOSCALERS_SQL, "lrrrrll", headings, MAX_ROWS, add_cell});
    if (omitted_count)
        fprintf(summary->stream,
                "and %zu more, in the table 'autoscalers'; %.0f in all reached maxReplicas\n",
                omitted_count,
                rows_query_number(&summary->reader,
                                  "SELECT sum(highest_replicas >= max_replicas) FROM autoscalers"));
}

static void write_json(struct summary *summary, struct json *json)
{
    if (count_autoscalers(&summary->reader))
        rows_json_write_objects(&summary->reader, "SELECT *" AUTOSCALERS_ORDER_SQL, json,
                                "autoscalers");
}

const struct summary_section summary_autoscalers = {print_autoscalers, write_json};
