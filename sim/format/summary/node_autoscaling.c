/* The evictions by cause and the nodes by type, in a run with a node autoscaler. */
#include "sim/format/node_autoscaling.h"

#include "sim/format/rows_json.h"
#include "sim/format/summary/section.h"

enum {
    MAX_ROWS = 6,
    FIRST_NUMBER_COLUMN = 2,
};

static void add_cell(struct table *table, const struct rows *rows, int column)
{
    static const enum metric_unit units[] = {UNIT_COUNT, UNIT_COUNT, UNIT_HOURS, UNIT_MONEY};
    if (column < FIRST_NUMBER_COLUMN)
        table_add_text(table, row_get_text(rows, column));
    else
        table_add_metric(table, units[column - FIRST_NUMBER_COLUMN], row_get_number(rows, column));
}

static void print_node_autoscaling(struct summary *summary)
{
    static const char *const headings[] = {"Node type",  "Capacity", "Nodes",
                                           "At the end", "Hours",    "Billed"};
    if (!has_node_decisions(&summary->reader))
        return;
    size_t omitted_count = summary_print_table(
        summary, &(struct summary_table){NODE_TYPES_SQL, "llrrrr", headings, MAX_ROWS, add_cell});
    if (omitted_count)
        fprintf(summary->stream, "and %zu more, in the view 'node_billing'\n", omitted_count);
    summary_print_counts(summary, "Evictions by cause: ", EVICTION_CAUSES_SQL);
}

static void write_json(struct summary *summary, struct json *json)
{
    if (!has_node_decisions(&summary->reader))
        return;
    rows_json_write_objects(&summary->reader, NODE_TYPES_SQL, json, "node_types");
    rows_json_write_pairs(&summary->reader, EVICTION_CAUSES_SQL, json, "evictions_by_cause");
}

const struct summary_section summary_node_autoscaling = {print_node_autoscaling, write_json};
