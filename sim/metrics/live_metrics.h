/* A shortcut for reading a metric many times while a run advances: the passes of
 * run_statistics_compute are kept open, and given only the pods and nodes that have changed. */
#pragma once

#include "sim/metrics/run_statistics.h"

/* Sets `*value` to what run_statistics_compute would give for `metric` and `until`, up to rounding
 * in mean_fragmentation. Returns false if only that function can compute it. From the first call
 * on, `run` logs its pod changes. */
bool live_metrics_get(const struct run *run, int64_t until, enum metric metric, double *value);
