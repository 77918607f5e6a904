/* A run's metrics and its resource usage, per node and over time. Amounts are in the scheduler's
 * units: millicores for cpu, whole units otherwise. */
#pragma once

#include "engine/autoscaling/billing.h"
#include "engine/cluster/index/columns.h"
#include "sim/metrics/metrics.h"
#include "sim/metrics/run_record.h"

/* Resources are indexed by the cluster's slots. Every pod and node has the first
 * BASIC_RESOURCES. */
enum {
    BASIC_RESOURCES = SLOT_MEMORY + 1,
};

struct extra_request {
    int slot;
    double amount;
};

/* The resources that a pod requests. */
struct pod_usage {
    double cpu, memory;
    uint32_t first_extra; /* index in run_statistics.extras */
    uint16_t extra_count;
    bool uses_node;
};

struct allocation {
    double requested, allocatable;
};

struct typical_requests {
    double amount, cpu, memory, pod_count;
};

struct resource_usage {
    symbol_t name;
    struct allocation total; /* over the nodes that exist */
    double peak_share;
    double stranded; /* free on nodes where `typical` does not fit */

    /* The mean and the total requests of the pods that request this resource. */
    struct typical_requests typical, request_sums;
};

struct node_usage {
    const struct node_pool *pool;
    int64_t created_at, deleted_at; /* NEVER if it has not happened */
    int64_t changed_at;             /* of its allocations */
    struct billing_meter meter;     /* while it belongs to no pool */
    double peak_cpu, peak_memory;
    int32_t workload_pod_count; /* pods for which pod_uses_node is true */
    bool exists;
};

/* The state after the last change in an interval of the run. */
struct usage_sample {
    int64_t time;
    int32_t nodes, nodes_used;
    int32_t bound, waiting;
    int32_t peak_waiting; /* within the interval */
};

/* Fields without a timestamp describe the end of the run. */
struct run_statistics {
    int64_t until, end;
    double metrics[METRIC_COUNT]; /* NaN if undefined for this run */
    size_t statuses[POD_STATUS_COUNT];

    struct pod_usage *pod_usages; /* by pod id */
    uint32_t pod_count, pod_capacity;
    VECTOR(struct extra_request) extras;
    VECTOR(struct resource_usage) resources;         /* by slot */
    struct node_usage *nodes;                        /* by node id */
    struct allocation *node_allocations;             /* by node id, then slot */
    struct gpu_usage *gpus;                          /* NULL unless the run shared GPUs */
    const struct device_class_usages *device_usages; /* valid until the run advances */
    struct queue_statistics *queues;                 /* NULL unless the run used Kueue */
    VECTOR(struct usage_sample) samples;
    VECTOR(struct allocation) sample_allocations; /* by sample, then slot */
};

/* Computes the statistics of `run` after it was advanced to `until`. May be called repeatedly;
 * takes time linear in the number of pods and nodes. */
void run_statistics_compute(struct run_statistics *statistics, const struct run *run,
                            int64_t until);

/* The two parts of run_statistics_compute. The first sets `statuses`, `pod_usages`, `extras` and
 * `device_usages`. */
void run_statistics_begin(struct run_statistics *statistics, const struct run *run, int64_t until);
void run_statistics_finish(struct run_statistics *statistics, const struct run *run);
void run_statistics_free(struct run_statistics *statistics);

/* Returns the time at which the statistics of `run` end, after it was advanced to `until`. */
int64_t run_get_end_time(const struct run *run, int64_t until);

/* The first passes of run_statistics_compute, in order. The last two may be repeated as the run
 * advances; the last returns true if the typical pod for cpu has changed. */
void run_statistics_list_resources(struct run_statistics *statistics,
                                   const struct simulation *simulation);
void run_statistics_measure_new_pods(struct run_statistics *statistics,
                                     const struct simulation *simulation);
bool run_statistics_update_typical_pods(struct run_statistics *statistics);

/* Adds the requests of the pod with id `pod` to `by_slot`. */
void run_statistics_add_pod_usage(const struct run_statistics *statistics, uint32_t pod,
                                  double *by_slot);

/* Returns the value of a DERIVED_METRIC for `run`, or NaN if it is undefined. `statistics` is
 * complete except for the derived metrics from this one on. */
typedef double metric_function(const struct run_statistics *statistics, const struct run *run);

extern metric_function *const metric_functions[METRIC_COUNT]; /* NULL unless derived */

#define METRIC(...)
#define DERIVED_METRIC(id, name, unit, description, function) metric_function function;
#include "engine/simulation/device_observer.h"
#include "sim/metrics/metric_list.h"

/* Returns the row of `node_allocations` for the node with id `node`. */
static inline struct allocation *
run_statistics_get_allocations(const struct run_statistics *statistics, int32_t node)
{
    return statistics->node_allocations + (size_t)node * statistics->resources.count;
}
