/* The top of the report: caveats, headline, main metrics and notices. */
#include "sim/format/html/caveats.h"
#include "sim/format/html/sections/section.h"

#include <math.h>

static void print_tiles(struct page *page, const double *metrics)
{
    static const struct {
        enum metric metric;
        const char *label;
    } tiles[] = {
        {METRIC_RUNNING, "Running"},
        {METRIC_PENDING, "Pending"},
        {METRIC_WAIT_P50, "Median wait"},
        {METRIC_WAIT_P99, "p99 wait"},
        {METRIC_PREEMPTIONS, "Preemptions"},
        {METRIC_NODES_USED, "Nodes in use"},
        {METRIC_COST, "Cost"},
    };
    page_write_markup(page, "<dl>");
    for (size_t i = 0; i < COUNT_OF(tiles); i++) {
        const struct metric_info *info = &metric_infos[tiles[i].metric];
        if (isnan(metrics[tiles[i].metric]))
            continue;
        page_write_markup(page, "<div><dt>%s<dd id=%s>", tiles[i].label, info->name);
        metric_format(&page->buffer, info->unit, metrics[tiles[i].metric]);
        page_flush_buffer(page);
        page_write_markup(page, "</div>");
    }
    page_write_markup(page, "</dl>\n");
}

static void write_section(struct page *page, struct report_source *run)
{
    page_write_caveats(page, &run->caveats, false);
    bool is_good = summary_append_headline(&page->buffer, run->metrics, &run->caveats);
    page_write_headline(page, is_good ? STYLE_GOOD : STYLE_WARNING);
    page_write_caveats(page, &run->caveats, true);
    print_tiles(page, run->metrics);
    page_write_markup(page, "<p class=note>Pods at the end: ");
    summary_append_statuses(&page->buffer, run->reader);
    string_buffer_append(&page->buffer, string_buffer_length(&page->buffer) ? "." : "none.");
    page_flush_buffer(page);
    page_write_markup(page, "</p>\n");
    report_write_query_table(page, run->reader, "sl",
                             "SELECT time AS Time, text AS \"Notices\" FROM (" NOTICES_SQL ")",
                             REPORT_MAX_ROWS / 2, "events");
}

const struct report_section report_overview = {write_section};
