#include "sim/format/summary/summary.h"

#include "sim/format/summary/section.h"
#include "sim/util/registry.h"

/* In output order. */
/* clang-format off */
#define SUMMARY_SECTIONS(X) \
    X(summary_caveats) \
    X(summary_overview) \
    X(summary_version) \
    X(summary_gpus) \
    X(summary_cost) \
    X(summary_resources) \
    X(summary_devices) \
    X(summary_autoscalers) \
    X(summary_node_autoscaling) \
    X(summary_queues) \
    X(summary_pending) \
    X(summary_notices) \
    /* end of list */
/* clang-format on */
DEFINE_REGISTRY(struct summary_section, sections, SUMMARY_SECTIONS);

void summary_append_metric(struct summary *summary, const char *before, enum metric metric,
                           const char *after)
{
    string_buffer_append(&summary->line, before);
    metric_format(&summary->line, metric_infos[metric].unit, summary->metrics[metric]);
    string_buffer_append(&summary->line, after);
}

void summary_end_line(struct summary *summary, const char *label, enum style style)
{
    terminal_print(summary->stream, STYLE_HEADING, "%s", label);
    terminal_print(summary->stream, style, "%s", string_buffer_get(&summary->line));
    fputc('\n', summary->stream);
    string_buffer_clear(&summary->line);
}

void summary_print_counts(struct summary *summary, const char *label, const char *sql)
{
    for (struct rows rows = rows_query(&summary->reader, sql); rows_next(&rows);)
        string_buffer_printf(&summary->line, "%s%.0f %s",
                             string_buffer_length(&summary->line) ? ", " : "",
                             row_get_number(&rows, 1), row_get_text(&rows, 0));
    if (string_buffer_length(&summary->line))
        summary_end_line(summary, label, STYLE_PLAIN);
}

size_t summary_print_table(struct summary *summary, const struct summary_table *layout)
{
    struct table table = {.columns = layout->columns, .has_header = true};
    for (int column = 0; layout->headings && table.columns[column]; column++)
        table_add_text(&table, layout->headings[column]);
    size_t row_count = 0;
    for (struct rows rows = rows_query(&summary->reader, layout->sql); rows_next(&rows);
         row_count++) {
        for (int column = 0; !layout->headings && !row_count && table.columns[column]; column++)
            table_add_text(&table, sqlite3_column_name(rows.statement, column));
        for (int column = 0; row_count < layout->max_row_count && table.columns[column]; column++)
            layout->add_cell(&table, &rows, column);
    }
    fputc('\n', summary->stream);
    table_finish(&table, summary->stream);
    return row_count - MIN(row_count, layout->max_row_count);
}

static void open_summary(struct summary *summary, sqlite3 *database, struct error *error)
{
    *summary = (struct summary){.reader = {database, .error = error}};
    run_reader_get_metrics(&summary->reader, summary->metrics);
    run_reader_get_caveats(&summary->reader, &summary->caveats);
}

/* Returns false if a query failed. */
static bool close_summary(struct summary *summary)
{
    caveat_list_free(&summary->caveats);
    string_buffer_free(&summary->line);
    return !summary->reader.failed;
}

bool summary_print(sqlite3 *database, FILE *stream, struct error *error)
{
    struct summary summary;
    open_summary(&summary, database, error);
    summary.stream = stream;
    for (size_t i = 0; i < COUNT_OF(sections); i++)
        sections[i]->print(&summary);
    return close_summary(&summary);
}

bool summary_write_json(sqlite3 *database, struct json *json, struct error *error)
{
    struct summary summary;
    open_summary(&summary, database, error);
    for (size_t i = 0; i < COUNT_OF(sections); i++)
        if (sections[i]->write_json)
            sections[i]->write_json(&summary, json);
    return close_summary(&summary);
}
