/* Makes the totals over time of runs that end at different times comparable. */
#pragma once

#include "sim/metrics/metrics.h"

/* Extends the cost and node-hours in `metrics` to `duration` seconds, unless the run is longer.
 * Nothing changes after the end of a run, so its final nodes count for the remaining time. */
void metrics_extend_to_duration(double metrics[static METRIC_COUNT], double duration);
