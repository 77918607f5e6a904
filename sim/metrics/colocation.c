#include "sim/metrics/colocation.h"

#include "engine/model/workload.h"
#include "sim/metrics/grouping.h"
#include "sim/metrics/metrics.h"

struct replica replica_from_pod(const struct simulation *simulation, const struct pod *pod)
{
    const struct owner *owner =
        pod->status == POD_RUNNING ? pod_get_workload(simulation, pod) : NULL;
    if (!owner || !pod->node || !kind_has_replicas(owner->kind))
        return (struct replica){0};
    return (struct replica){owner, pod_namespace(pod), pod->node, node_get_zone(pod->node)};
}

/* Adds `sign` to the counter (`a`, `b`), and returns the larger of its old and new values. */
static int64_t update_counter(struct counters *counters, const void *a, const void *b, int sign)
{
    int64_t *count = counters_get(counters, a, b);
    *count += sign;
    return *count + (sign < 0);
}

void colocation_count(struct counters *counters, double *metrics, struct replica replica, int sign)
{
    if (!replica.workload)
        return;
    /* The address of this counter serves as the workload's key. */
    const int64_t *workload = counters_get(counters, replica.workload, replica.namespace);
    if (update_counter(counters, workload, replica.node, sign) > 1)
        metrics[METRIC_SHARING_NODE] += sign;
    int64_t rank = replica.zone ? update_counter(counters, workload, replica.zone, sign) : 0;
    /* The fullest zone changes when the only zone with at least `rank` replicas does. */
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the key is never dereferenced
    if (rank > 1 && update_counter(counters, (const void *)(uintptr_t)rank, workload, sign) == 1)
        metrics[METRIC_SHARING_ZONE] += sign;
}

void colocation_measure(double *metrics, const struct simulation *simulation)
{
    struct counters counters = {0};
    metrics[METRIC_SHARING_NODE] = metrics[METRIC_SHARING_ZONE] = 0;
    for (size_t id = 0, count = simulation_get_pod_count(simulation); id < count; id++)
        colocation_count(&counters, metrics,
                         replica_from_pod(simulation, simulation_get_pod(simulation, id)), +1);
    counters_free(&counters);
}
