/* The use and fragmentation of devices, by DeviceClass. */
#include "sim/format/device_classes.h"
#include "sim/format/rows_json.h"
#include "sim/format/summary/section.h"

enum {
    MAX_ROWS = 6,
    FIRST_SHARE_COLUMN = 5,
};

static void add_cell(struct table *table, const struct rows *rows, int column)
{
    if (column < FIRST_SHARE_COLUMN)
        table_add_text(table, row_get_text(rows, column));
    else
        table_add_cell(table, "%.0f%%", 100 * row_get_number(rows, column));
}

static void print_devices(struct summary *summary)
{
    static const char *const headings[] = {"Device class", "Devices", "Allocated", "Unavailable",
                                           "Fragmented",   "Peak",    "Mean"};
    if (!rows_count_if_present(&summary->reader, "device_classes"))
        return;
    size_t omitted_count =
        summary_print_table(summary, &(struct summary_table){DEVICE_CLASSES_SQL, "lrrrrrr",
                                                             headings, MAX_ROWS, add_cell});
    if (omitted_count)
        fprintf(summary->stream, "and %zu more, in the table 'device_classes'\n", omitted_count);
}

static void write_json(struct summary *summary, struct json *json)
{
    if (rows_count_if_present(&summary->reader, "device_classes"))
        rows_json_write_objects(&summary->reader, "SELECT *" DEVICE_CLASSES_ORDER_SQL, json,
                                "device_classes");
}

const struct summary_section summary_devices = {print_devices, write_json};
