/* Metric definitions, shared by summaries, expectations, comparisons and sweeps. */
#pragma once

#include "engine/apiserver/pods.h"
#include "engine/base/duration.h"

enum metric {
#define METRIC(id, ...) id,
#define DERIVED_METRIC(id, ...) id,
#include "sim/metrics/metric_list.h"
    METRIC_COUNT,
};

enum metric_unit {
    UNIT_COUNT,
    UNIT_SECONDS,
    UNIT_HOURS,
    UNIT_MONEY,
    UNIT_SHARE, /* from 0 to 1 */
};

struct metric_info {
    const char *name; /* "wait_p99" */
    enum metric_unit unit;
    const char *description;
};

extern const struct metric_info metric_infos[METRIC_COUNT];

/* Returns METRIC_COUNT if no metric is called `name`. */
enum metric metric_find(const char *name);

/* By enum metric_unit: "count", "seconds", "hours", "money", "share". */
extern const char *const metric_unit_names[];

/* Returns the smallest amount that metric_format prints as a number. */
double metric_get_resolution(enum metric_unit unit);

/* Appends `value` with about three significant digits: "12", "1.5s", "2h10m", "37.5%". NaN (a
 * missing value) is "-". */
void metric_format(struct string_buffer *out, enum metric_unit unit, double value);

/* Returns true if the scheduler bound `pod`; false for a pod that was bound in the input. */
static inline bool pod_was_placed(const struct pod *pod)
{
    return pod->attempts && pod->scheduled_at != NEVER;
}

static inline bool pod_ended_unplaced(const struct pod *pod)
{
    return pod->attempts && pod->scheduled_at == NEVER && pod_has_ended(pod);
}

enum {
    WAIT_PERCENTILE_COUNT = 4,
};

extern const struct wait_percentile {
    enum metric metric;
    double percentile;
} wait_percentiles[WAIT_PERCENTILE_COUNT];

/* Returns the one-based rank of `percentile` (0 to 100) among `count` >= 1 values. */
size_t get_percentile_rank(size_t count, double percentile);

/* Returns the nearest-rank `percentile` (0 to 100) of `durations`, which it reorders. `count` >=
 * 1. */
int64_t select_percentile(int64_t *durations, size_t count, double percentile);

/* Sets METRIC_PLACED and METRIC_WAIT_* in `metrics`. Reorders `waits`. */
void metrics_compute_waits(double *metrics, int64_t *waits, size_t count);
