/* The run-wide metrics of Kueue's queues for live_metrics.c. */
#pragma once

#include "engine/base/order_tree.h"
#include "sim/metrics/queue_statistics.h"

struct counted_workload {
    struct workload_statistics statistics; /* only the wait */
    bool is_held;
};

/* A zeroed struct has counted nothing. */
struct live_queue_metrics {
    VECTOR(struct counted_workload) workloads; /* by id */
    VECTOR(const struct pod *) unbound_pods;   /* as of the last read */
    /* The waits at time zero, of the workloads that are in a queue and of those that have left it.
     * The former all grow at one rate, so neither order changes with time. */
    struct order_tree growing_waits, final_waits;
    size_t pod_count;
    uint32_t event_count;
    int64_t held_count, eviction_count;
};

/* Returns what queue_statistics_open would give for `end` and `metric`, which is one of its four.
 * `end` must not precede the last event. */
double live_queue_metrics_get(struct live_queue_metrics *live, const struct simulation *simulation,
                              int64_t end, enum metric metric);
void live_queue_metrics_free(struct live_queue_metrics *live);
