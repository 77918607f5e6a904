/* Compares two runs from their databases. Outcomes are aggregates, such as a workload's pending pod
 * count; the choice between tied nodes is not an outcome. */
#pragma once

#include "engine/base/interner.h"
#include "engine/model/caveat.h"
#include "sim/metrics/metrics.h"
#include "sim/store/database.h"
#include "sim/store/run_version.h"

/* Indexes of arrays that hold one value for run A and one for run B. */
enum {
    SIDE_A,
    SIDE_B,
    SIDE_COUNT
};

/* The values compared per workload. */
enum workload_metric {
    WORKLOAD_PODS,
    WORKLOAD_PENDING, /* pods that end without a node, for any reason */
    WORKLOAD_PLACED,  /* pods that were bound at some time */
    WORKLOAD_RUNNING,
    WORKLOAD_PREEMPTED,
    WORKLOAD_WAIT_MAX, /* infinite if a pod is left waiting */
    WORKLOAD_PER_NODE, /* maximum running replicas on one node */
    WORKLOAD_PER_ZONE,
    WORKLOAD_METRIC_COUNT,
};

extern const struct metric_info workload_metric_infos[WORKLOAD_METRIC_COUNT];

enum workload_trend {
    TREND_NEWLY_PENDING, /* more pods without a node in B */
    TREND_NEWLY_PLACED,  /* fewer pods without a node in B, and more placed */
    TREND_OTHER,
    TREND_COUNT,
};

/* A pod without an owner counts as its own workload. */
struct workload_change {
    symbol_t name; /* "Deployment shop/web" */
    enum workload_trend trend;
    double values[WORKLOAD_METRIC_COUNT][SIDE_COUNT];
    symbol_t cause[SIDE_COUNT]; /* message of the first pod without a node, or NULL */
};

/* One run's scheduling attempt; `pod` is NULL if the run has no further attempt. */
struct decision {
    double time;
    symbol_t pod;     /* "shop/web-1" */
    symbol_t node;    /* NULL if it failed */
    symbol_t message; /* failure message */
};

struct plugin_scores {
    symbol_t plugin;
    /* Indexed by the run that scored, then by the run that chose the node; NaN if not recorded. */
    double scores[SIDE_COUNT][SIDE_COUNT];
};

/* The first attempt whose node or workload differs between the runs. */
struct divergence {
    bool found;
    size_t matching_attempts; /* attempts before the divergence */
    struct decision decisions[SIDE_COUNT];
    VECTOR(struct plugin_scores) plugins;
};

struct queue_metric_pair {
    symbol_t name; /* "queue/NAME/METRIC" */
    enum metric_unit unit;
    double values[SIDE_COUNT];
};

struct comparison {
    bool differs;                             /* in a metric or a workload */
    double metrics[METRIC_COUNT][SIDE_COUNT]; /* extended to the longer duration */
    bool is_truncated[SIDE_COUNT]; /* `until` stopped the run before the other one ended */
    VECTOR(struct queue_metric_pair) queue_metrics;
    size_t changed_metrics;
    VECTOR(struct workload_change) workloads; /* changed workloads, sorted by trend */
    size_t trends[TREND_COUNT];
    struct divergence divergence;
    struct run_version versions[SIDE_COUNT];
    struct caveat_list caveats[SIDE_COUNT];
    struct interner *interner;
};

/* Compares the databases `a` and `b`. Call comparison_free on `out` even after a failure. */
bool compare_runs(sqlite3 *a, sqlite3 *b, struct comparison *out, struct error *error);

static inline bool comparison_has_differing_gate(const struct comparison *comparison,
                                                 feature_gate_t gate)
{
    return features_is_enabled(&comparison->versions[SIDE_A].features, gate) !=
           features_is_enabled(&comparison->versions[SIDE_B].features, gate);
}

/* Returns true if `values` differ by more than a negligible amount, or if only one is missing. */
bool comparison_is_change(const struct comparison *comparison, enum metric_unit unit,
                          const double values[SIDE_COUNT]);

void comparison_free(struct comparison *comparison);
