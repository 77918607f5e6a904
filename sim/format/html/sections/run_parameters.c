/* The options, inputs and scheduler configuration of the run. */
#include "sim/format/html/sections/section.h"
#include "sim/store/run_version.h"

enum {
    MAX_CONFIGURATION_LENGTH = 100000,
};

void report_write_inputs(struct page *page, struct database_reader *reader)
{
    report_write_query_table(
        page, reader, "lrl",
        "SELECT name AS Input, bytes AS Bytes, crc32 AS \"CRC-32\" FROM inputs", REPORT_MAX_ROWS,
        "inputs");
}

static void write_section(struct page *page, struct report_source *run)
{
    struct run_version run_version = run_version_read(run->reader);
    struct string_buffer rules = {0};
    string_buffer_append(&rules, "The run follows the rules of Kubernetes ");
    run_version_describe(&run_version, &rules);
    string_buffer_append(&rules, ".");
    page_begin_section(page, "making", "Run parameters", string_buffer_get(&rules));
    string_buffer_free(&rules);
    report_write_query_table(
        page, run->reader, "lllls",
        "SELECT version AS schedsim, kubernetes AS \"kube-scheduler\", seed AS Seed,"
        " tie_break AS Ties, until AS Until FROM run",
        1, "run");
    report_write_inputs(page, run->reader);
    for (struct rows rows = rows_query(run->reader, "SELECT configuration FROM run");
         rows_next(&rows);) {
        page_write_markup(page, "<details><summary>The scheduler's configuration</summary><pre>");
        html_print_truncated(page->stream, row_get_text(&rows, 0), MAX_CONFIGURATION_LENGTH);
        page_write_markup(page, "</pre></details>\n");
    }
}

const struct report_section report_run_parameters = {write_section};
