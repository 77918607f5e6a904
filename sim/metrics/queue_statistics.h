/* The waits, usage, borrowing and evictions of Kueue's queues. Amounts are in thousandths. */
#pragma once

#include "engine/controllers/kueue/kueue.h"
#include "sim/metrics/queue_metrics.h"
#include "sim/metrics/run_record.h"

enum {
    NEVER_QUEUED = -1,
};

struct workload_statistics {
    int64_t wait;         /* its total time in the queue, up to the end; or NEVER_QUEUED */
    int64_t queued_since; /* NEVER unless it is in the queue */
    int32_t pending_pod_count;
    bool is_delayed; /* one of its pods failed a scheduling attempt */
};

#define UNQUEUED_STATISTICS                                                                        \
    ((struct workload_statistics){.wait = NEVER_QUEUED, .queued_since = NEVER})

/* Returns the `wait` of `workload` at `time`, including the one that it is in. */
int64_t workload_statistics_get_wait(const struct workload_statistics *workload, int64_t time);
void workload_statistics_apply_event(struct workload_statistics *workload,
                                     const struct kueue_event *event);

static inline bool queue_log_is_empty(const struct kueue_log *log)
{
    return !log->workloads.count && !log->usage.count;
}

struct usage_integrals {
    double used, nominal, borrowed; /* amount times nanoseconds */
};

/* One resource of one flavor in one ClusterQueue. */
struct quota_statistics {
    const struct kueue_usage_sample *last;
    int64_t peak_used, peak_borrowed;
    struct usage_integrals integrals;
};

struct cluster_queue_statistics {
    symbol_t name; /* "(none)" for the workloads whose LocalQueue does not exist */
    double metrics[QUEUE_METRIC_COUNT];
    VECTOR(int64_t) waits;
    VECTOR(struct quota_statistics) quotas;
};

struct queue_statistics {
    const struct kueue_log *log;
    struct workload_statistics *workloads;            /* by id */
    VECTOR(struct cluster_queue_statistics *) queues; /* by name */
};

/* Returns the statistics of `run` up to `end`, or NULL if it has no queue and no workload. Sets
 * the run-wide metrics of queues in `metrics`, to NaN in that case. */
struct queue_statistics *queue_statistics_open(const struct run *run, int64_t end, double *metrics);

/* Accepts NULL. */
void queue_statistics_close(struct queue_statistics *statistics);

/* Returns every metric of every queue. `statistics` may be NULL. */
const struct queue_metric_values *
queue_statistics_list_metrics(const struct queue_statistics *statistics, struct interner *interner);
