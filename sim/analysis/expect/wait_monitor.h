/* Detects during a run that a `wait` expectation must fail at its end, so that a search need not
 * simulate the backlog of a candidate that has already failed. */
#pragma once

#include "sim/simulation.h"

/* Watches one limit of one expectation, in one run. */
struct wait_monitor {
    uint32_t expectation_index;
    int64_t max_wait;
    size_t allowed_count; /* the most pods that can exceed `max_wait` in a passing run */

    size_t next_pod_id; /* the first pod that has not been checked */
    size_t violation_count;
};

struct wait_monitors {
    VECTOR(struct wait_monitor) list;
};

/* Returns the monitors for runs of the same input as the finished `run`, with fewer nodes. */
struct wait_monitors wait_monitors_from_run(const struct run *run);

/* Checks the pods of `run` that are older than the limit. Returns true if too many exceeded it. */
bool wait_monitor_detect_failure(struct wait_monitor *monitor, const struct run *run);
