/* Kueue's workloads as results describe them. */
#pragma once

#include "engine/controllers/kueue/kueue.h"
#include "engine/simulation/simulation.h"

/* By enum kueue_state. */
extern const char *const queue_workload_state_names[];

/* Returns true if `workload` has not ended and holds no quota. */
static inline bool queue_workload_is_held(const struct kueue_workload *workload)
{
    return workload->state == KUEUE_INCOMPLETE || workload->state == KUEUE_PENDING ||
           workload->state == KUEUE_BACKOFF || workload->state == KUEUE_DEACTIVATED;
}

static inline const struct kueue_log *simulation_get_queue_log(const struct simulation *simulation)
{
    return kueue_get_log(simulation_get_apiserver(simulation));
}

/* Returns the time from which the wait of `pod` counts, which includes its Job's time in a queue.
 */
static inline int64_t pod_get_wait_start(const struct simulation *simulation, const struct pod *pod)
{
    return kueue_get_pod_wait_start(simulation_get_apiserver(simulation), pod);
}

const char *queue_workload_get_kind_name(const struct kueue_workload *workload);

/* Appends "Job research/train". */
void queue_workload_format(const struct kueue_workload *workload, struct string_buffer *out);

/* Appends why `workload` is not admitted, without a final period. */
void queue_workload_describe_hold(const struct simulation *simulation,
                                  const struct kueue_workload *workload, struct string_buffer *out);

size_t queue_workloads_count_held(const struct simulation *simulation);

/* Appends a PROBLEM_NOT_ADMITTED for each ClusterQueue that holds workloads. */
void queue_workloads_add_problems(const struct simulation *simulation, struct caveat_list *out);
