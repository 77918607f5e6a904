/* The metrics of one ClusterQueue. Comparisons and sweeps call them "queue/NAME/METRIC". */
#pragma once

#include "sim/metrics/metrics.h"

/* In the order of the columns of the table `queues`. */
enum queue_metric {
    QUEUE_WORKLOADS,
    QUEUE_ADMITTED,
    QUEUE_NOT_ADMITTED,
    QUEUE_UNPLACED,
    QUEUE_DELAYED,
    QUEUE_EVICTIONS,
    QUEUE_WAIT_MEAN,
    QUEUE_WAIT_P50,
    QUEUE_WAIT_P90,
    QUEUE_WAIT_MAX,
    QUEUE_UTILIZATION,
    QUEUE_BORROWED,
    QUEUE_METRIC_COUNT,
};

extern const struct metric_info queue_metric_infos[QUEUE_METRIC_COUNT];

struct queue_metric_value {
    symbol_t name; /* "queue/NAME/METRIC" */
    double value;
};

LIST_OF(queue_metric_values, struct queue_metric_value);

/* Returns "queue/`queue`/`metric`". */
symbol_t queue_metric_make_name(struct interner *interner, const char *queue,
                                enum queue_metric metric);

/* Returns the unit and description of "queue/NAME/METRIC", or NULL if `name` has another form. */
const struct metric_info *queue_metric_find_info(const char *name);
