#include "sim/metrics/difference.h"

#include <math.h>

/* Costs and shares are floating-point sums, whose last digits depend on the summation order. */
#define RELATIVE_TOLERANCE 1e-10

double difference_compute(double before, double after)
{
    return isfinite(before) && fabs(after - before) <= RELATIVE_TOLERANCE * fabs(before)
               ? 0
               : after - before;
}

bool difference_is_negligible(enum metric_unit unit, double difference, double node_count)
{
    return fabs(difference) < metric_get_resolution(unit) ||
           (unit == UNIT_HOURS && fabs(difference) * HOUR < node_count * SECOND);
}

void difference_format(struct string_buffer *out, enum metric_unit unit, double difference)
{
    string_buffer_append(out, difference > 0 ? "+" : difference < 0 ? "-" : "");
    metric_format(out, unit, fabs(difference));
}
