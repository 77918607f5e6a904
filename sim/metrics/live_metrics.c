#include "sim/metrics/live_metrics.h"

#include "engine/apiserver/apiserver.h"
#include "engine/apiserver/host.h"
#include "engine/controllers/workload/workloads.h"
#include "sim/metrics/colocation.h"
#include "sim/metrics/gpu_usage.h"
#include "sim/metrics/live_queue_metrics.h"
#include "sim/metrics/node_cost.h"
#include "sim/metrics/queue_workloads.h"
#include "sim/metrics/running_percentile.h"
#include "sim/metrics/usage_timeline.h"

#include <math.h>

/* What has been counted of a pod. */
struct counted_pod {
    const struct pod_resources *resources;
    struct replica replica;
    uint8_t status;
    enum replayed_state replayed_state;
    bool has_wait, ended_unplaced;
};

/* Zeroed until the first read, and again when something that was counted changes in retrospect. */
struct live_metrics {
    struct run_statistics statistics;
    struct replay *replay;
    uint32_t node_capacity, resize_count;
    VECTOR(struct counted_pod) pods; /* by id */
    VECTOR(const struct pod *) changed_pods;
    VECTOR(int64_t) waits;
    double total_wait;
    struct running_percentile percentiles[WAIT_PERCENTILE_COUNT];
    struct counters replica_counts;
    struct live_queue_metrics queues;
    uint32_t node_change_count, reassigned_count; /* of the log entries that have been counted */
    bool is_stale;
    bool has_typical_pod_changed; /* so the past fragmentation is for another typical pod */
    bool keeps_history;           /* from which that is recomputed; survives a reset */
};

static void reset_metrics(struct live_metrics *live)
{
    usage_timeline_close(live->replay);
    run_statistics_free(&live->statistics);
    VECTOR_FREE(&live->pods);
    VECTOR_FREE(&live->changed_pods);
    VECTOR_FREE(&live->waits);
    for (int i = 0; i < WAIT_PERCENTILE_COUNT; i++)
        running_percentile_free(&live->percentiles[i]);
    counters_free(&live->replica_counts);
    live_queue_metrics_free(&live->queues);
    *live = (struct live_metrics){.keeps_history = live->keeps_history};
}

/* The log of changes */

static void *open_component(struct apiserver *api)
{
    return ARENA_NEW(interner_get_arena(api->interner), struct live_metrics);
}

static void close_component(void *state)
{
    reset_metrics(state);
}

static void on_pod(void *state, struct pod *pod, enum pod_event event)
{
    struct live_metrics *live = state;
    if (pod->id >= live->pods.count)
        return;
    if (event == POD_EVENT_UPDATED)
        live->is_stale |= pod->spec.resources != live->pods.items[pod->id].resources;
    else
        VECTOR_PUSH(&live->changed_pods, pod);
}

static const struct component live_metrics_component = {
    .name = "live metrics",
    .open = open_component,
    .close = close_component,
    .pod_events = WATCH(POD_EVENT_BOUND) | WATCH(POD_EVENT_UPDATED) | WATCH(POD_EVENT_TERMINATING) |
                  WATCH(POD_EVENT_ENDED) | WATCH(POD_EVENT_PURGED),
    .on_pod = on_pod,
};

/* Counting */

static void count_replica(struct live_metrics *live, const struct simulation *simulation,
                          const struct pod *pod)
{
    struct replica *replica = &live->pods.items[pod->id].replica;
    colocation_count(&live->replica_counts, live->statistics.metrics, *replica, -1);
    *replica = replica_from_pod(simulation, pod);
    colocation_count(&live->replica_counts, live->statistics.metrics, *replica, +1);
}

/* A running pod may get another workload, and its node another zone, without a pod event. */
static void count_moved_replicas(struct live_metrics *live, const struct run *run)
{
    const struct pod_list *reassigned =
        workloads_get_reassigned_pods(workloads_get(simulation_get_apiserver(run->simulation)));
    while (live->reassigned_count < reassigned->pods.count)
        count_replica(live, run->simulation, reassigned->pods.items[live->reassigned_count++]);
    for (; live->node_change_count < run->node_changes.count; live->node_change_count++)
        EACH_IN (pod, &run->node_changes.items[live->node_change_count].node->pods)
            count_replica(live, run->simulation, *pod);
}

static void count_pod_change(struct live_metrics *live, const struct simulation *simulation,
                             const struct pod *pod)
{
    struct counted_pod *counted = &live->pods.items[pod->id];
    live->statistics.statuses[counted->status]--;
    live->statistics.statuses[counted->status = pod->status]++;
    counted->replayed_state = usage_timeline_add_pod(live->replay, pod, counted->replayed_state);
    count_replica(live, simulation, pod);
    if (!counted->ended_unplaced && pod_ended_unplaced(pod)) {
        counted->ended_unplaced = true;
        live->statistics.metrics[METRIC_REMOVED_UNPLACED]++;
    }
    if (counted->has_wait || !pod_was_placed(pod))
        return;
    counted->has_wait = true;
    int64_t wait = pod->scheduled_at - pod_get_wait_start(simulation, pod);
    VECTOR_PUSH(&live->waits, wait);
    live->total_wait += (double)wait;
}

static void count_new_pods(struct live_metrics *live, const struct simulation *simulation)
{
    run_statistics_measure_new_pods(&live->statistics, simulation);
    while (live->pods.count < simulation_get_pod_count(simulation)) {
        const struct pod *pod = simulation_get_pod(simulation, live->pods.count);
        VECTOR_PUSH(&live->pods, (struct counted_pod){.resources = pod->spec.resources,
                                                      .status = pod->status,
                                                      .ended_unplaced = pod_ended_unplaced(pod)});
        count_pod_change(live, simulation, pod);
    }
}

static void start_counting(struct live_metrics *live, const struct run *run)
{
    reset_metrics(live);
    live->node_capacity = 2 * simulation_get_cluster(run->simulation)->nodes.count;
    live->resize_count =
        apiserver_get_resize_log(simulation_get_apiserver(run->simulation))->records.count;
    run_statistics_list_resources(&live->statistics, run->simulation);
    live->replay = usage_timeline_open(&live->statistics, run, live->node_capacity);
    live->statistics.gpus = gpu_usage_open(run, live->node_capacity);
    if (live->keeps_history)
        usage_timeline_keep_history(live->replay);
    count_new_pods(live, run->simulation);
    run_statistics_update_typical_pods(&live->statistics);
    usage_timeline_apply_changes(live->replay, run);
}

static bool must_restart(const struct live_metrics *live, const struct run *run)
{
    const struct simulation *simulation = run->simulation;
    const struct cluster *cluster = simulation_get_cluster(simulation);
    return !live->replay || live->is_stale || cluster->nodes.count > live->node_capacity ||
           (!live->statistics.gpus && run_has_shared_gpus(run)) ||
           cluster->columns.resources.count != live->statistics.resources.count ||
           apiserver_get_resize_log(simulation_get_apiserver(simulation))->records.count !=
               live->resize_count;
}

static void count_changes(struct live_metrics *live, const struct run *run)
{
    if (must_restart(live, run))
        start_counting(live, run);
    EACH_IN (pod, &live->changed_pods)
        count_pod_change(live, run->simulation, *pod);
    live->changed_pods.count = 0;
    count_new_pods(live, run->simulation);
    count_moved_replicas(live, run);
    usage_timeline_apply_changes(live->replay, run);
}

/* Reading */

static double read_wait_percentile(struct live_metrics *live, enum metric metric)
{
    int index = 0;
    while (wait_percentiles[index].metric != metric)
        index++;
    return duration_to_seconds(running_percentile_update(&live->percentiles[index],
                                                         live->waits.items, live->waits.count,
                                                         wait_percentiles[index].percentile));
}

/* Fragmentation is measured against the mean of all pods, including those created later. */
static void apply_typical_pod(struct live_metrics *live, const struct run *run, enum metric metric)
{
    if (run_statistics_update_typical_pods(&live->statistics)) {
        live->has_typical_pod_changed = true;
        usage_timeline_recount_stranded(live->replay);
    }
    if (metric == METRIC_MEAN_FRAGMENTATION && live->has_typical_pod_changed &&
        !live->keeps_history) {
        live->keeps_history = true;
        start_counting(live, run);
    }
}

static double read_gpu_metric(struct live_metrics *live, enum metric metric)
{
    if (!live->statistics.gpus)
        return NAN;
    gpu_usage_measure(live->statistics.gpus, &live->statistics);
    return live->statistics.metrics[metric];
}

static double read_timeline_metric(struct live_metrics *live, const struct run *run, int64_t until,
                                   enum metric metric)
{
    if (metric == METRIC_FRAGMENTATION || metric == METRIC_MEAN_FRAGMENTATION)
        apply_typical_pod(live, run, metric);
    struct run_statistics provisional =
        usage_timeline_peek(live->replay, run_get_end_time(run, until));
    if (metric == METRIC_NODE_HOURS || metric == METRIC_COST || metric == METRIC_HOURLY_COST)
        node_cost_measure(&provisional, run);
    return provisional.metrics[metric];
}

static double read_derived_metric(const struct live_metrics *live, const struct run *run,
                                  int64_t until, enum metric metric)
{
    struct run_statistics provisional = live->statistics;
    provisional.end = run_get_end_time(run, until);
    /* The queue gates and ungates pods without an event. */
    provisional.statuses[POD_PENDING] =
        scheduler_get_pending_count(simulation_get_scheduler(run->simulation));
    return metric_functions[metric](&provisional, run);
}

static struct live_metrics *get_current_metrics(const struct run *run)
{
    struct apiserver *api = simulation_get_apiserver(run->simulation);
    if (!apiserver_get_component(api, &live_metrics_component))
        apiserver_add_component(api, &live_metrics_component);
    struct live_metrics *live = apiserver_get_component(api, &live_metrics_component);
    count_changes(live, run);
    return live;
}

bool live_metrics_get(const struct run *run, int64_t until, enum metric metric, double *value)
{
    if (run->options.scheduler.disable_shortcuts)
        return false;
    struct live_metrics *live = get_current_metrics(run);
    switch (metric) {
    case METRIC_PLACED:
        *value = live->waits.count;
        return true;
    case METRIC_WAIT_MEAN:
        *value = live->waits.count ? live->total_wait / live->waits.count / (double)SECOND : NAN;
        return true;
    case METRIC_WAIT_P50:
    case METRIC_WAIT_P90:
    case METRIC_WAIT_P99:
    case METRIC_WAIT_MAX:
        *value = live->waits.count ? read_wait_percentile(live, metric) : NAN;
        return true;
    case METRIC_PEAK_WAITING:
    case METRIC_NODES:
    case METRIC_NODES_USED:
    case METRIC_PEAK_NODES_USED:
    case METRIC_NODE_HOURS:
    case METRIC_USED_NODE_HOURS:
    case METRIC_HOURLY_COST:
    case METRIC_COST:
    case METRIC_FRAGMENTATION:
    case METRIC_MEAN_FRAGMENTATION:
        *value = read_timeline_metric(live, run, until, metric);
        return true;
    case METRIC_GPU_ALLOCATION:
    case METRIC_GPU_FRAGMENTATION:
        *value = read_gpu_metric(live, metric);
        return true;
    case METRIC_SHARING_NODE:
    case METRIC_SHARING_ZONE:
    case METRIC_REMOVED_UNPLACED:
        *value = live->statistics.metrics[metric];
        return true;
    case METRIC_NOT_ADMITTED:
    case METRIC_ADMITTED_UNPLACED:
    case METRIC_QUEUE_WAIT_P90:
    case METRIC_QUEUE_EVICTIONS:
        *value = live_queue_metrics_get(&live->queues, run->simulation,
                                        run_get_end_time(run, until), metric);
        return true;
    case METRIC_PODS:
    case METRIC_RUNNING:
    case METRIC_PENDING:
    case METRIC_PREEMPTIONS:
    case METRIC_ATTEMPTS:
    case METRIC_DURATION:
    case METRIC_IGNORED:
    case METRIC_UNSUPPORTED:
    case METRIC_REJECTED:
    case METRIC_BLOCKED_DRAINS:
    case METRIC_EVICTIONS:
    case METRIC_STUCK_OPERATIONS:
        *value = read_derived_metric(live, run, until, metric);
        return true;
    default:
        return false;
    }
}
