/* The use of devices by DeviceClass. The tables are empty if the run has no class. */
#include "engine/simulation/device_observer.h"
#include "sim/store/tables.h"
#include "sim/util/embed.h"

#define COUNT_CELLS(counts)                                                                        \
    cell_integer((counts)->total), cell_integer((counts)->allocated),                              \
        cell_integer((counts)->unavailable), cell_integer((counts)->fragmented)

enum {
    INTERVAL_COUNT = 400, /* about the resolution of a chart */
};

/* Means are weighted by device-time. A run that takes no time has those of its end. */
static void write_class(struct inserter *rows, const struct device_class_usage *usage, int64_t end)
{
    double total = 0, allocated = 0, fragmented = 0;
    const struct device_sample *last = &usage->samples.items[usage->samples.count - 1];
    EACH_IN (sample, &usage->samples) {
        int64_t until = sample == last ? end : MIN(sample[1].time, end);
        double weight = end ? (double)MAX(until - sample->time, 0) : sample == last;
        total += weight * sample->counts.total;
        allocated += weight * sample->counts.allocated;
        fragmented += weight * sample->counts.fragmented;
    }
    INSERT(rows, cell_text(usage->name), COUNT_CELLS(&usage->current),
           cell_real(device_class_usage_get_peak_share(usage)),
           cell_real(allocated / MAX(total, 1)), cell_real(fragmented / MAX(total, 1)));
}

/* Writes the sample at time zero, and the last one of each interval. */
static void write_timeline(struct inserter *rows, const struct device_class_usage *usage,
                           int64_t end)
{
    int64_t interval = end / INTERVAL_COUNT + 1;
    const struct device_sample *last = &usage->samples.items[usage->samples.count - 1];
    EACH_IN (sample, &usage->samples)
        if (!sample->time || sample == last || sample->time / interval != sample[1].time / interval)
            INSERT(rows, cell_real(duration_to_seconds(sample->time)), cell_text(usage->name),
                   COUNT_CELLS(&sample->counts));
}

static void write_devices(struct tables *tables)
{
    const struct device_class_usages *usages = tables->statistics->device_usages;
    struct inserter rows = {&tables->writer, .table = "device_classes"};
    EACH_IN (usage, &usages->classes)
        write_class(&rows, usage, tables->statistics->end);
    inserter_finish(&rows);

    rows.table = "device_timeline";
    EACH_IN (usage, &usages->classes)
        write_timeline(&rows, usage, tables->statistics->end);
    inserter_finish(&rows);
}

EMBED(devices_schema, "sim/store/tables/devices.sql");

const struct table_group tables_devices = {devices_schema, .write = write_devices};
