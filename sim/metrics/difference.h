/* The difference between two values of a metric. */
#pragma once

#include "sim/metrics/metrics.h"

/* Returns `after` - `before`, 0 if that is within rounding error, or NaN if either is NaN. */
double difference_compute(double before, double after);

/* Returns true if `difference` is too small to count as a change: below the
 * resolution of its unit or, for node-hours, below a second for each of `node_count` nodes. The
 * order in which a burst of pods reaches the nodes causes that much. */
bool difference_is_negligible(enum metric_unit unit, double difference, double node_count);

/* Like metric_format, with an explicit sign. */
void difference_format(struct string_buffer *out, enum metric_unit unit, double difference);
