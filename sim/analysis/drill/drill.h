/* Fails each node, zone or label value of a frozen run in turn, in both failure modes. Controllers
 * and timers react to a failure, so a case runs in a worker and not in a cluster transaction,
 * unless its recovery can be proven. */
#pragma once

#include "sim/analysis/drill/node_failure.h"

struct drill_options {
    const char *domain;      /* "node", "zone" or a label key */
    int simultaneous_count;  /* values that fail in one case */
    size_t max_values;       /* if not 0, try only this many values, the most loaded */
    bool resubmit;           /* also recreate the pods that no controller replaces */
    bool ignore_unplaceable; /* see drill_case_find_failing_mode */
    bool stop_on_failure;    /* stop at the first case that has a failing mode */
    int jobs;
    struct progress *progress; /* optional */
};

struct drill_case {
    const struct symbols *values; /* sorted */
    int32_t node_count;
    double requested_cpu; /* on those nodes, in millicores */
    bool is_proven;       /* it has no impact, and was not simulated */
    struct failure_outcome outcomes[FAILURE_MODE_COUNT];
};

/* It points into `run`. */
struct drill_result {
    const struct run *run;
    struct drill_options options;
    struct pod_list pending_before;
    struct availability availability;
    size_t pod_count_before, held_workload_count_before;
    struct caveat_list caveats_before;
    VECTOR(struct drill_case) cases; /* worst first; empty if no node has a value for the domain */
    bool exhaustive;                 /* every combination of values was tried */
};

/* Leaves `run` unchanged. `drill` needs drill_result_free even if this fails. */
bool drill_run(const struct run *run, const struct drill_options *options,
               struct drill_result *drill, struct error *error);
void drill_result_free(struct drill_result *drill);

/* Returns true if either mode of `drill_case` leaves more pods pending than before. */
bool drill_case_adds_pending(const struct drill_result *drill, const struct drill_case *drill_case);

/* Returns true if either mode of `drill_case` has an outage. */
bool drill_case_has_outage(const struct drill_case *drill_case);

/* Returns true if either mode of `drill_case` rejects new pods and leaves a workload short. */
bool drill_case_has_rejected_replicas(const struct drill_case *drill_case);

/* Returns true if either failure mode of `drill_case` causes a PROBLEM_STUCK, or leaves more
 * workloads not admitted. */
bool drill_case_has_stuck_operation(const struct drill_case *drill_case);

/* Returns true if any case adds pending pods, or has an outage or rejected replicas. */
bool drill_has_failing_case(const struct drill_result *drill);

/* Returns the first mode that leaves more pods pending than before, or FAILURE_MODE_COUNT.
 * Unplaceable pods count only for FAILURE_DELETED, and only without `ignore_unplaceable`. */
enum failure_mode drill_case_find_failing_mode(const struct drill_result *drill,
                                               const struct drill_case *drill_case);
