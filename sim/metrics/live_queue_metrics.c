#include "sim/metrics/live_queue_metrics.h"

#include "sim/metrics/counters.h"
#include "sim/metrics/queue_workloads.h"

#include <math.h>

static void count_state(struct live_queue_metrics *live, const struct kueue_workload *workload)
{
    struct counted_workload *counted = &VECTOR_AT(&live->workloads, workload->id);
    live->held_count -= counted->is_held;
    counted->is_held = queue_workload_is_held(workload);
    live->held_count += counted->is_held;
}

/* Returns the tree for the wait of the workload with `id`, and sets `*key` to its key there; or
 * returns NULL if it has never been queued. */
static struct order_tree *locate_wait(struct live_queue_metrics *live, uint32_t id,
                                      struct order_key *key)
{
    const struct workload_statistics *statistics = &VECTOR_AT(&live->workloads, id).statistics;
    int64_t since = statistics->queued_since;
    *key = (struct order_key){workload_statistics_get_wait(statistics, since), .sequence = id};
    if (since == NEVER)
        return key->timestamp == NEVER_QUEUED ? NULL : &live->final_waits;
    key->timestamp -= since;
    return &live->growing_waits;
}

static void count_wait(struct live_queue_metrics *live, const struct kueue_event *event)
{
    uint32_t id = event->workload->id;
    struct order_key key;
    struct order_tree *tree = locate_wait(live, id, &key);
    if (tree)
        order_tree_remove(tree, &key);
    workload_statistics_apply_event(&live->workloads.items[id].statistics, event);
    tree = locate_wait(live, id, &key);
    if (tree)
        order_tree_insert(tree, (struct order_item){.key = &key});
}

/* A workload has an event whenever it starts or ceases to be held. */
static void count_log(struct live_queue_metrics *live, const struct kueue_log *log)
{
    for (uint32_t id = live->workloads.count; id < log->workloads.count; id++) {
        VECTOR_PUSH(&live->workloads, (struct counted_workload){UNQUEUED_STATISTICS, false});
        count_state(live, log->workloads.items[id]);
    }
    for (; live->event_count < log->events.count; live->event_count++) {
        const struct kueue_event *event = &log->events.items[live->event_count];
        count_state(live, event->workload);
        count_wait(live, event);
        live->eviction_count += event->action == KUEUE_ACTION_EVICTED;
    }
}

static int64_t count_unplaced_workloads(struct live_queue_metrics *live,
                                        const struct simulation *simulation)
{
    if (!scheduler_get_pending_count(simulation_get_scheduler(simulation)))
        return 0;
    const struct apiserver *api = simulation_get_apiserver(simulation);
    for (; live->pod_count < simulation_get_pod_count(simulation); live->pod_count++)
        VECTOR_PUSH(&live->unbound_pods, simulation_get_pod(simulation, live->pod_count));
    struct counters pending_counts = {0};
    int64_t count = 0;
    uint32_t kept_count = 0;
    EACH_IN (pod, &live->unbound_pods) {
        const struct kueue_workload *workload = kueue_get_pod_workload(api, *pod);
        if (!workload || pod_was_placed(*pod) || pod_has_ended(*pod))
            continue;
        live->unbound_pods.items[kept_count++] = *pod;
        if ((*pod)->status == POD_PENDING && workload->state == KUEUE_ADMITTED)
            count += ++*counters_get(&pending_counts, workload, NULL) == 1;
    }
    live->unbound_pods.count = kept_count;
    counters_free(&pending_counts);
    return count;
}

/* Returns the highest of the lowest `count` waits of `tree` after `elapsed` time, or INT64_MIN. */
static int64_t get_highest_wait(const struct order_tree *tree, uint32_t count, int64_t elapsed)
{
    return count ? order_tree_select(tree, count - 1).key->timestamp + elapsed : INT64_MIN;
}

/* Bisects for the number of growing waits among those up to the percentile. */
static double compute_wait_p90(const struct live_queue_metrics *live, int64_t end)
{
    const struct order_tree *growing = &live->growing_waits;
    const struct order_tree *final = &live->final_waits;
    if (!growing->count && !final->count)
        return NAN;
    uint32_t rank = (uint32_t)get_percentile_rank(growing->count + final->count, 90);
    uint32_t low = rank - MIN(rank, final->count);
    for (uint32_t high = MIN(rank, growing->count); low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (get_highest_wait(growing, middle + 1, end) < get_highest_wait(final, rank - middle, 0))
            low = middle + 1;
        else
            high = middle;
    }
    int64_t growing_wait = get_highest_wait(growing, low, end);
    int64_t final_wait = get_highest_wait(final, rank - low, 0);
    return duration_to_seconds(MAX(growing_wait, final_wait));
}

double live_queue_metrics_get(struct live_queue_metrics *live, const struct simulation *simulation,
                              int64_t end, enum metric metric)
{
    const struct kueue_log *log = simulation_get_queue_log(simulation);
    if (queue_log_is_empty(log))
        return NAN;
    if (metric == METRIC_ADMITTED_UNPLACED)
        return (double)count_unplaced_workloads(live, simulation);
    count_log(live, log);
    if (metric == METRIC_QUEUE_WAIT_P90)
        return compute_wait_p90(live, end);
    return (double)(metric == METRIC_NOT_ADMITTED ? live->held_count : live->eviction_count);
}

void live_queue_metrics_free(struct live_queue_metrics *live)
{
    VECTOR_FREE(&live->workloads);
    VECTOR_FREE(&live->unbound_pods);
    order_tree_free(&live->growing_waits);
    order_tree_free(&live->final_waits);
}
