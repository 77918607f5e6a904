#include "sim/metrics/common_span.h"

#include <math.h>

void metrics_extend_to_duration(double metrics[static METRIC_COUNT], double duration)
{
    double hours = fmax(duration - metrics[METRIC_DURATION], 0) / duration_to_seconds(HOUR);
    metrics[METRIC_COST] += hours * metrics[METRIC_HOURLY_COST];
    metrics[METRIC_NODE_HOURS] += hours * metrics[METRIC_NODES];
    metrics[METRIC_USED_NODE_HOURS] += hours * metrics[METRIC_NODES_USED];
}
