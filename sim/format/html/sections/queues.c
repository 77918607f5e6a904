/* Kueue's queues: their waits, usage and evictions, and the workloads that do not run. */
#include "sim/format/queues.h"

#include "sim/format/html/sections/section.h"

/* Draws the usage of `resource` as a share of each queue's nominal quota. */
static void draw_usage_chart(struct page *page, struct report_source *run, const char *resource)
{
    char *title = sqlite3_mprintf("Usage of %s over nominal quota", resource);
    struct chart chart = {.title = title, .unit = UNIT_SHARE, .end = run->metrics[METRIC_DURATION]};
    char *queues = sqlite3_mprintf("SELECT cluster_queue FROM queue_quotas WHERE resource = %Q"
                                   " GROUP BY 1 HAVING total(nominal) > 0"
                                   " ORDER BY total(mean_used) DESC, 1 LIMIT %d",
                                   resource, MAX_SERIES);
    for (struct rows rows = rows_query(run->reader, queues); rows_next(&rows);) {
        char *sql = sqlite3_mprintf(
            "SELECT time, coalesce(sum(total(used)) OVER w / sum(total(nominal)) OVER w, 0)"
            " FROM (SELECT time, used - lag(used, 1, 0) OVER f AS used,"
            " nominal - lag(nominal, 1, 0) OVER f AS nominal FROM queue_usage"
            " WHERE cluster_queue = %Q AND resource = %Q"
            " WINDOW f AS (PARTITION BY flavor ORDER BY time))"
            " GROUP BY time WINDOW w AS (ORDER BY time) ORDER BY time",
            row_get_text(&rows, 0), resource);
        chart_add_query_series(&chart, run->reader, row_get_text(&rows, 0), sql);
        sqlite3_free(sql);
    }
    chart_finish(&chart, page);
    sqlite3_free(queues);
    sqlite3_free(title);
}

static void write_quotas(struct page *page, struct report_source *run)
{
    size_t count = 0;
    PAGE_TABLE(page, "lllrrrrr", "Queue", "Flavor", "Resource", "Nominal", "Mean usage",
               "Peak usage", "Mean borrowed", "Peak borrowed");
    for (struct rows rows = rows_query(
             run->reader, "SELECT cluster_queue, flavor, resource, nominal, mean_used, peak_used,"
                          " mean_borrowed, peak_borrowed FROM queue_quotas");
         rows_next(&rows);) {
        for (int column = 0;
             count < REPORT_MAX_ROWS && column < sqlite3_column_count(rows.statement); column++) {
            if (page->table.columns[column] == 'l')
                string_buffer_append(&page->buffer, row_get_text(&rows, column));
            else
                summary_append_amount(&page->buffer, row_get_text(&rows, 2),
                                      row_get_number(&rows, column));
            table_add_text(&page->table, string_buffer_get(&page->buffer));
            string_buffer_clear(&page->buffer);
        }
        count++;
    }
    page_end_table(page, (double)count - REPORT_MAX_ROWS, "queue_quotas");
}

static void write_section(struct page *page, struct report_source *run)
{
    if (!count_queues(run->reader))
        return;
    page_begin_section(page, "queues", "Queues",
                       "A wait is a workload's total time in its queue. Usage above 100% of the "
                       "nominal quota is borrowed from the cohort.");
    report_write_query_table(page, run->reader, "lrrsss%%r", QUEUES_SQL, REPORT_MAX_ROWS, "queues");
    for (struct rows rows = rows_query(
             run->reader, "SELECT resource FROM queue_quotas GROUP BY 1 HAVING total(peak_used) > 0"
                          " AND total(nominal) > 0"
                          " ORDER BY total(mean_used) / total(nominal) DESC, 1 LIMIT 3");
         rows_next(&rows);)
        draw_usage_chart(page, run, row_get_text(&rows, 0));
    write_quotas(page, run);
    report_write_query_table(page, run->reader, "lllr",
                             "SELECT cluster_queue AS \"Evicted from\", reason AS Reason,"
                             " preemptor_queue AS \"For queue\", count(*) AS Evictions"
                             " FROM queue_evictions GROUP BY 1, 2, 3 ORDER BY 4 DESC, 1, 2, 3",
                             REPORT_MAX_ROWS, "queue_evictions");
    report_write_query_table(
        page, run->reader, "lllrs",
        "SELECT kind || ' ' || namespace || '/' || name AS \"Not admitted\","
        " coalesce(cluster_queue, local_queue) AS Queue, status AS Status, pods AS Pods,"
        " wait AS Wait FROM queue_workloads"
        " WHERE status IN ('incomplete', 'queued', 'backoff', 'deactivated')",
        REPORT_MAX_ROWS, "queue_workloads");
    report_write_query_table(page, run->reader, "lllr",
                             "SELECT Workload AS \"Admitted, but no node fits\", Queue, Flavor,"
                             " \"Pending pods\" FROM (" UNPLACED_WORKLOADS_SQL ")",
                             REPORT_MAX_ROWS, "queue_workloads");
}

const struct report_section report_queues = {write_section};
