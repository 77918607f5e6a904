/* A Scenario's assertions about a run. */
#pragma once

#include "engine/cluster/pod.h"

/* Inclusive; an absent bound is infinite. */
struct bounds {
    double min, max;
    bool given;
};

/* A NULL member matches every pod. */
struct pod_filter {
    symbol_t namespace, name;
    const struct selector *selector;
    symbol_t workload, workload_kind;
    symbol_t queue; /* a ClusterQueue or a LocalQueue */
};

/* An upper bound on a percentile of the wait times; the maximum is the 100th percentile. */
struct wait_limit {
    double percentile;
    int64_t max;
};

LIST_OF(wait_limits, struct wait_limit);

/* The maximum number of running pods per value of `label`, or per node if `label` is NULL. */
struct colocation_limit {
    symbol_t label;
    int64_t max;
};

LIST_OF(colocation_limits, struct colocation_limit);

struct expectation {
    symbol_t name; /* may be NULL */
    uint32_t file, line;
    int64_t at; /* NEVER: at the end */

    bool has_pod_checks;
    struct pod_filter pods;
    struct bounds count, statuses[POD_STATUS_COUNT];
    struct bounds preemptions, nodes_used;
    struct bounds not_admitted, queue_evictions;
    const struct wait_limits *waits;
    const struct colocation_limits *colocation;
    const struct selector *run_on;
    symbol_t reason;

    struct bounds hourly_cost, cost, blocked_drains, stuck_operations;

    symbol_t sql;
    struct bounds result;
};
