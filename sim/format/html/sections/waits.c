/* The distribution of scheduling waits. */
#include "sim/format/html/sections/section.h"

static void write_section(struct page *page, struct report_source *run)
{
    if (!(run->metrics[METRIC_PLACED] > 0))
        return;
    static const double limits[] = {0.01, 0.1, 1, 10, 60, 300, 1800, 7200, 43200};
    struct bar bars[COUNT_OF(limits) + 1] = {
        {.label = "≤ 10ms"}, {.label = "≤ 100ms"}, {.label = "≤ 1s"},  {.label = "≤ 10s"},
        {.label = "≤ 1m"},   {.label = "≤ 5m"},    {.label = "≤ 30m"}, {.label = "≤ 2h"},
        {.label = "≤ 12h"},  {.label = "longer"}};
    for (struct rows rows = rows_query(run->reader, "SELECT wait FROM pods WHERE wait IS NOT NULL");
         rows_next(&rows);) {
        double wait = row_get_number(&rows, 0);
        size_t bar = 0;
        while (bar < COUNT_OF(limits) && wait > limits[bar])
            bar++;
        bars[bar].count++;
    }
    page_begin_section(page, "waits", "Waits",
                       "From a pod's creation, or its Job's entry into a queue, to its placement. "
                       "Pods that were never placed are not counted.");
    chart_draw_bars(page, "Pods by wait", bars, COUNT_OF(bars));
    report_write_query_table(
        page, run->reader, "lrssss",
        "SELECT " WORKLOAD_NAME_SQL("w") " AS Workload, placed AS Placed, p50 AS Median, p90, p99,"
                                         " max AS Longest FROM waits_by_workload w",
        REPORT_MAX_ROWS, "waits_by_workload");
}

const struct report_section report_waits = {write_section};
