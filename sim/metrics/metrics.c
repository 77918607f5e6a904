#include "sim/metrics/metrics.h"

#include "engine/base/random.h"

#include <math.h>

const struct metric_info metric_infos[METRIC_COUNT] = {
#define METRIC(id, name, unit, description) [id] = {name, unit, description},
#define DERIVED_METRIC(id, name, unit, description, function) METRIC(id, name, unit, description)
#include "sim/metrics/metric_list.h"
};

const char *const metric_unit_names[] = {"count", "seconds", "hours", "money", "share"};

enum metric metric_find(const char *name)
{
    enum metric metric = 0;
    while (metric < METRIC_COUNT && strcmp(metric_infos[metric].name, name) != 0)
        metric++;
    return metric;
}

/* Appends three significant digits below a minute, and the two or three largest units above. */
static void append_seconds(struct string_buffer *out, double seconds)
{
    double size = fmin(fabs(seconds), duration_to_seconds(NEVER - DAY));
    int64_t step = size < duration_to_seconds(HOUR) ? SECOND : MINUTE;
    string_buffer_append(out, seconds < 0 ? "-" : "");
    if (size > 0 && size < 0.9995)
        string_buffer_printf(out, "%.3gms", size * 1e3);
    else if (size < 59.95)
        string_buffer_printf(out, "%.3gs", size);
    else
        duration_format(out, llround(size / duration_to_seconds(step)) * step);
}

double metric_get_resolution(enum metric_unit unit)
{
    static const double resolutions[] = {[UNIT_COUNT] = 0.005,
                                         [UNIT_SECONDS] = 0.001,
                                         [UNIT_HOURS] = 0.005,
                                         [UNIT_MONEY] = 0.005,
                                         [UNIT_SHARE] = 0.0005};
    return resolutions[unit] * (1 - 1e-6); /* so that rounding errors do not hide a millisecond */
}

void metric_format(struct string_buffer *out, enum metric_unit unit, double value)
{
    static const char *const small_values[] = {[UNIT_COUNT] = "<0.01",
                                               [UNIT_SECONDS] = "<1ms",
                                               [UNIT_HOURS] = "<0.01",
                                               [UNIT_MONEY] = "<0.01",
                                               [UNIT_SHARE] = "<0.1%"};
    if (!isfinite(value))
        string_buffer_append(out, "-");
    else if (value > 0 && value < metric_get_resolution(unit))
        string_buffer_append(out, small_values[unit]);
    else if (unit == UNIT_SECONDS)
        append_seconds(out, value);
    else if (unit == UNIT_SHARE)
        string_buffer_printf(out, "%.1f%%", 100 * value);
    else if (unit == UNIT_MONEY)
        string_buffer_printf(out, "%.2f", value);
    else
        string_buffer_printf(out, "%.*f", value == round(value) ? 0 : 1 + (fabs(value) < 10),
                             value);
}

size_t get_percentile_rank(size_t count, double percentile)
{
    /* The epsilon keeps 99.9% of 1,000 (999.0000000000001) from rounding up to rank 1,000. */
    double rank = ceil(percentile * (double)count / 100 - 1e-7);
    return (size_t)fmin(fmax(rank, 1), (double)count);
}

/* Quickselect: sorting a million waits would take longer than the simulation. */
int64_t select_percentile(int64_t *durations, size_t count, double percentile)
{
    ptrdiff_t target_index = (ptrdiff_t)get_percentile_rank(count, percentile) - 1;
    struct random random = {0};
    for (ptrdiff_t low = 0, high = (ptrdiff_t)count - 1; low < high;) {
        int64_t pivot = durations[low + random_below(&random, (uint32_t)(high - low + 1))];
        ptrdiff_t up = low;
        ptrdiff_t down = high;
        while (up <= down) {
            while (durations[up] < pivot)
                up++;
            while (durations[down] > pivot)
                down--;
            if (up <= down) {
                int64_t swapped = durations[up];
                durations[up++] = durations[down];
                durations[down--] = swapped;
            }
        }
        low = target_index > down ? up : low;
        high = target_index < up ? down : high;
    }
    return durations[target_index];
}

const struct wait_percentile wait_percentiles[WAIT_PERCENTILE_COUNT] = {
    {METRIC_WAIT_P50, 50}, {METRIC_WAIT_P90, 90}, {METRIC_WAIT_P99, 99}, {METRIC_WAIT_MAX, 100}};

void metrics_compute_waits(double *metrics, int64_t *waits, size_t count)
{
    double total = 0;
    for (size_t i = 0; i < count; i++)
        total += (double)waits[i];
    metrics[METRIC_PLACED] = (double)count;
    metrics[METRIC_WAIT_MEAN] = count ? total / (double)count / (double)SECOND : NAN;
    for (size_t i = 0; i < WAIT_PERCENTILE_COUNT; i++)
        metrics[wait_percentiles[i].metric] =
            count ? duration_to_seconds(
                        select_percentile(waits, count, wait_percentiles[i].percentile))
                  : NAN;
}
