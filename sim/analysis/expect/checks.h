/* The checks of an expectation. A failed check appends complete lines to `failure`. */
#pragma once

#include "sim/load/scenario/expectation.h"
#include "sim/simulation.h"

/* Returns true if `actual` is within `bounds`, or if `bounds` is unset. */
bool check_bounds(const char *label, const struct bounds *bounds, double actual,
                  struct string_buffer *failure);

bool pod_filter_matches(const struct pod_filter *selection, const struct simulation *simulation,
                        const struct pod *pod);

/* Returns how long `pod` waited for a node, or -1 if it never needed one. Pods that got no node
 * count too; otherwise a policy could pass by scheduling nothing. */
int64_t pod_get_wait_time(const struct simulation *simulation, const struct pod *pod,
                          int64_t horizon);

/* Checks the pod conditions of `expectation`. The wait of an unscheduled pod ends at `horizon`,
 * which is NEVER for a run that finished without a time limit. */
void check_pods(const struct expectation *expectation, const struct simulation *simulation,
                int64_t horizon, struct string_buffer *failure);

/* Fails if a pod has `status` and no expectation counts that status for it. */
void check_uncounted_pods(const struct input *input, const struct simulation *simulation,
                          enum pod_status status, struct string_buffer *failure);

/* `workload` is NULL for a pod that no queue manages. */
bool pod_filter_matches_queue(const struct pod_filter *filter,
                              const struct kueue_workload *workload);

struct queue_workload_list {
    VECTOR(const struct kueue_workload *) workloads;
};

/* Appends the workloads that `filter` matches, or of which it matches a pod, to `out`. */
void select_queue_workloads(const struct pod_filter *filter, const struct simulation *simulation,
                            struct queue_workload_list *out);

/* Appends a line for each of the first workloads of `list` that are not admitted. */
void format_held_workloads(const struct queue_workload_list *list,
                           const struct simulation *simulation, struct string_buffer *out);

/* Checks `notAdmitted` and `queueEvictions`. */
void check_queue_workloads(const struct expectation *expectation,
                           const struct queue_workload_list *selected,
                           const struct simulation *simulation, struct string_buffer *failure);

/* Fails if a workload is not admitted, and no expectation for the end of the run counts it. */
void check_uncounted_workloads(const struct input *input, const struct simulation *simulation,
                               struct string_buffer *failure);

/* Runs the SQL of `expectation` on `database`, with a timeout that grows with `pod_count`. */
void check_query(const struct expectation *expectation, sqlite3 *database, size_t pod_count,
                 struct string_buffer *failure);
