/* Every metric, in output order. The includer defines both row macros:
 *   METRIC(enumerator, name, unit, description): set by a shared pass of run_statistics_compute.
 *   DERIVED_METRIC(enumerator, name, unit, description, function): computed after those passes.
 * To add a metric, add a DERIVED_METRIC row, define its metric_function (run_statistics.h), and
 * give it a label in sim/format/metric_labels.c. */
DERIVED_METRIC(METRIC_PODS, "pods", UNIT_COUNT, "pods that existed or were refused",
               metric_count_pods)
METRIC(METRIC_PLACED, "placed", UNIT_COUNT, "pods that the scheduler placed")
DERIVED_METRIC(METRIC_RUNNING, "running", UNIT_COUNT, "pods running at the end",
               metric_count_running)
DERIVED_METRIC(METRIC_PENDING, "pending", UNIT_COUNT, "pods pending at the end",
               metric_count_pending)
METRIC(METRIC_PEAK_WAITING, "peak_waiting", UNIT_COUNT, "most pods without a node at one time")
METRIC(METRIC_WAIT_MEAN, "wait_mean", UNIT_SECONDS, "mean wait of the placed pods")
METRIC(METRIC_WAIT_P50, "wait_p50", UNIT_SECONDS, "median wait of the placed pods")
METRIC(METRIC_WAIT_P90, "wait_p90", UNIT_SECONDS, "90th percentile of those waits")
METRIC(METRIC_WAIT_P99, "wait_p99", UNIT_SECONDS, "99th percentile of those waits")
METRIC(METRIC_WAIT_MAX, "wait_max", UNIT_SECONDS, "longest of those waits")
DERIVED_METRIC(METRIC_PREEMPTIONS, "preemptions", UNIT_COUNT, "victims of preemption",
               metric_count_preemptions)
DERIVED_METRIC(METRIC_ATTEMPTS, "attempts", UNIT_COUNT, "scheduling attempts, repeats included",
               metric_count_attempts)
METRIC(METRIC_NODES, "nodes", UNIT_COUNT, "nodes at the end")
METRIC(METRIC_NODES_USED, "nodes_used", UNIT_COUNT,
       "nodes that end with a pod other than DaemonSet and static pods")
METRIC(METRIC_PEAK_NODES_USED, "peak_nodes_used", UNIT_COUNT, "most nodes used at one time")
METRIC(METRIC_NODE_HOURS, "node_hours", UNIT_HOURS, "time that nodes existed, added up")
METRIC(METRIC_USED_NODE_HOURS, "used_node_hours", UNIT_HOURS, "time that nodes were used")
METRIC(METRIC_HOURLY_COST, "hourly_cost", UNIT_MONEY, "hourly cost of the priced nodes at the end")
METRIC(METRIC_COST, "cost", UNIT_MONEY, "cost of the priced nodes over the run")
METRIC(METRIC_FRAGMENTATION, "fragmentation", UNIT_SHARE,
       "free cpu on nodes too full for an average pod, at the end")
METRIC(METRIC_MEAN_FRAGMENTATION, "mean_fragmentation", UNIT_SHARE,
       "fragmentation, averaged over the run")
METRIC(METRIC_GPU_ALLOCATION, "gpu_allocation", UNIT_SHARE, "shared GPUs in use at the end")
METRIC(METRIC_GPU_FRAGMENTATION, "gpu_fragmentation", UNIT_SHARE,
       "shared GPUs that end free but of no use to a typical pod")
METRIC(METRIC_SHARING_NODE, "sharing_node", UNIT_COUNT,
       "running replicas beyond their workload's first on a node")
METRIC(METRIC_SHARING_ZONE, "sharing_zone", UNIT_COUNT,
       "running replicas beyond the first in their workload's fullest zone")
DERIVED_METRIC(METRIC_DURATION, "duration", UNIT_SECONDS, "simulated time", metric_get_duration)
DERIVED_METRIC(METRIC_IGNORED, "ignored", UNIT_COUNT, "pods whose schedulerName no profile has",
               metric_count_ignored)
DERIVED_METRIC(METRIC_UNSUPPORTED, "unsupported", UNIT_COUNT,
               "pods that need something that is not modelled", metric_count_unsupported)
DERIVED_METRIC(METRIC_REJECTED, "rejected", UNIT_COUNT, "pods that admission rejected",
               metric_count_rejected)
DERIVED_METRIC(METRIC_BLOCKED_DRAINS, "blocked_drains", UNIT_COUNT,
               "blocked drains, counted once for each blocking budget", metric_count_blocked_drains)
DERIVED_METRIC(METRIC_EVICTIONS, "evictions", UNIT_COUNT,
               "pods evicted by a drain, an autoscaler or a taint", metric_count_evictions)
DERIVED_METRIC(METRIC_STUCK_OPERATIONS, "stuck_operations", UNIT_COUNT,
               "operations other than drains that cannot complete", metric_count_stuck_operations)
METRIC(METRIC_NOT_ADMITTED, "not_admitted", UNIT_COUNT,
       "workloads that are queued or deactivated at the end")
METRIC(METRIC_ADMITTED_UNPLACED, "admitted_unplaced", UNIT_COUNT,
       "admitted workloads with a pending pod at the end")
METRIC(METRIC_QUEUE_WAIT_P90, "queue_wait_p90", UNIT_SECONDS,
       "90th percentile of the workloads' time in a queue")
METRIC(METRIC_QUEUE_EVICTIONS, "queue_evictions", UNIT_COUNT, "evictions of workloads by Kueue")
METRIC(METRIC_REMOVED_UNPLACED, "removed_unplaced", UNIT_COUNT,
       "pods that were removed after the scheduler had found no node for them")

#undef METRIC
#undef DERIVED_METRIC
