/* The use and fragmentation of devices over time, by DeviceClass. */
#include "sim/format/device_classes.h"
#include "sim/format/html/sections/section.h"

/* Draws the share of each class's devices that `column` of device_timeline counts. */
static void draw_share(struct page *page, struct report_source *run, const char *title,
                       const char *column)
{
    struct chart chart = {.title = title, .unit = UNIT_SHARE, .end = run->metrics[METRIC_DURATION]};
    for (struct rows rows = rows_query(run->reader, DEVICE_CLASSES_SQL); rows_next(&rows);) {
        char *sql = sqlite3_mprintf("SELECT time, 1.0 * %s / max(devices, 1) FROM device_timeline"
                                    " WHERE class = %Q",
                                    column, row_get_text(&rows, 0));
        chart_add_query_series(&chart, run->reader, row_get_text(&rows, 0), sql);
        sqlite3_free(sql);
    }
    chart_finish(&chart, page);
}

static void write_section(struct page *page, struct report_source *run)
{
    if (!rows_count_if_present(run->reader, "device_classes"))
        return;
    page_begin_section(page, "devices", "Devices",
                       "Counts are at the end. A fragmented device is free, on a node where others "
                       "of its class are allocated. An unavailable one is tainted, or overlaps an "
                       "allocated partition.");
    if (run->metrics[METRIC_DURATION] > 0) {
        draw_share(page, run, "Allocated devices", "allocated");
        draw_share(page, run, "Fragmented devices", "fragmented");
    }
    report_write_query_table(page, run->reader, "lrrrr%%%", DEVICE_CLASSES_SQL, REPORT_MAX_ROWS,
                             "device_classes");
}

const struct report_section report_devices = {write_section};
