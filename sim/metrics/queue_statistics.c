#include "sim/metrics/queue_statistics.h"

#include "sim/metrics/queue_workloads.h"

#include <math.h>

struct builder {
    struct queue_statistics *statistics;
    struct map queues_by_name;
    int64_t end;
};

static struct cluster_queue_statistics *get_queue(struct builder *builder, symbol_t name)
{
    struct cluster_queue_statistics *queue = map_get(&builder->queues_by_name, name, NULL);
    if (!queue) {
        queue = memory_alloc_zeroed(1, sizeof *queue);
        queue->name = name ? name : "(none)";
        map_put(&builder->queues_by_name, name, NULL, queue);
        VECTOR_PUSH(&builder->statistics->queues, queue);
    }
    return queue;
}

static struct quota_statistics *get_quota(struct cluster_queue_statistics *queue,
                                          const struct kueue_usage_sample *sample)
{
    EACH_IN (quota, &queue->quotas)
        if (quota->last->flavor == sample->flavor && quota->last->resource == sample->resource)
            return quota;
    VECTOR_PUSH(&queue->quotas, (struct quota_statistics){.last = sample});
    return &queue->quotas.items[queue->quotas.count - 1];
}

/* Accounts for the last sample of `quota`, which holds until `time`. */
static void close_sample(struct quota_statistics *quota, int64_t time)
{
    const struct kueue_usage_sample *sample = quota->last;
    double duration = (double)MAX(time - sample->time, 0);
    int64_t borrowed = MAX(sample->used - sample->nominal, 0);
    quota->peak_used = MAX(quota->peak_used, sample->used);
    quota->peak_borrowed = MAX(quota->peak_borrowed, borrowed);
    quota->integrals.used += (double)sample->used * duration;
    quota->integrals.nominal += (double)sample->nominal * duration;
    quota->integrals.borrowed += (double)borrowed * duration;
}

/* The ratios of a resource are those of its sums over the flavors. */
static void compute_usage_ratios(struct cluster_queue_statistics *queue)
{
    double *metrics = queue->metrics;
    metrics[QUEUE_UTILIZATION] = metrics[QUEUE_BORROWED] = NAN;
    EACH_IN (quota, &queue->quotas) {
        struct usage_integrals sums = {0};
        EACH_IN (other, &queue->quotas)
            if (other->last->resource == quota->last->resource) {
                sums.used += other->integrals.used;
                sums.nominal += other->integrals.nominal;
                sums.borrowed += other->integrals.borrowed;
            }
        if (sums.nominal > 0)
            metrics[QUEUE_UTILIZATION] = fmax(metrics[QUEUE_UTILIZATION], sums.used / sums.nominal);
        metrics[QUEUE_BORROWED] =
            fmax(metrics[QUEUE_BORROWED], sums.used > 0 ? sums.borrowed / sums.used : 0);
    }
}

static void measure_usage(struct builder *builder)
{
    struct queue_statistics *statistics = builder->statistics;
    EACH_IN (sample, &statistics->log->usage) {
        struct quota_statistics *quota =
            get_quota(get_queue(builder, sample->cluster_queue), sample);
        close_sample(quota, sample->time);
        quota->last = sample;
    }
    EACH_IN (queue, &statistics->queues)
        EACH_IN (quota, &(*queue)->quotas)
            close_sample(quota, builder->end);
}

int64_t workload_statistics_get_wait(const struct workload_statistics *workload, int64_t time)
{
    return workload->queued_since == NEVER
               ? workload->wait
               : MAX(workload->wait, 0) + MAX(time - workload->queued_since, 0);
}

static void end_wait(struct workload_statistics *workload, int64_t time)
{
    workload->wait = workload_statistics_get_wait(workload, time);
    workload->queued_since = NEVER;
}

void workload_statistics_apply_event(struct workload_statistics *workload,
                                     const struct kueue_event *event)
{
    end_wait(workload, event->time);
    if (event->action == KUEUE_ACTION_QUEUED)
        workload->queued_since = event->time;
}

static void measure_events(struct builder *builder)
{
    struct queue_statistics *statistics = builder->statistics;
    for (uint32_t id = 0; id < statistics->log->workloads.count; id++)
        statistics->workloads[id] = UNQUEUED_STATISTICS;
    EACH_IN (event, &statistics->log->events) {
        workload_statistics_apply_event(&statistics->workloads[event->workload->id], event);
        if (event->action == KUEUE_ACTION_EVICTED)
            get_queue(builder, event->cluster_queue)->metrics[QUEUE_EVICTIONS]++;
    }
}

static void measure_pods(struct queue_statistics *statistics, const struct simulation *simulation)
{
    const struct apiserver *api = simulation_get_apiserver(simulation);
    for (size_t id = 0, count = simulation_get_pod_count(simulation); id < count; id++) {
        const struct pod *pod = simulation_get_pod(simulation, id);
        const struct kueue_workload *workload = kueue_get_pod_workload(api, pod);
        if (!workload)
            continue;
        statistics->workloads[workload->id].pending_pod_count += pod->status == POD_PENDING;
        statistics->workloads[workload->id].is_delayed |= pod->attempts > pod_was_placed(pod);
    }
}

static void count_workload(struct builder *builder, const struct kueue_workload *workload)
{
    struct cluster_queue_statistics *queue = get_queue(builder, workload->cluster_queue);
    struct workload_statistics *measured = &builder->statistics->workloads[workload->id];
    end_wait(measured, builder->end);
    if (measured->wait != NEVER_QUEUED)
        VECTOR_PUSH(&queue->waits, measured->wait);
    queue->metrics[QUEUE_WORKLOADS]++;
    queue->metrics[QUEUE_ADMITTED] += workload->first_admitted_at != NEVER;
    queue->metrics[QUEUE_NOT_ADMITTED] += queue_workload_is_held(workload);
    queue->metrics[QUEUE_UNPLACED] +=
        workload->state == KUEUE_ADMITTED && measured->pending_pod_count;
    queue->metrics[QUEUE_DELAYED] += measured->is_delayed;
}

static void compute_queue_waits(struct cluster_queue_statistics *queue)
{
    double waits[METRIC_COUNT];
    metrics_compute_waits(waits, queue->waits.items, queue->waits.count);
    queue->metrics[QUEUE_WAIT_MEAN] = waits[METRIC_WAIT_MEAN];
    queue->metrics[QUEUE_WAIT_P50] = waits[METRIC_WAIT_P50];
    queue->metrics[QUEUE_WAIT_P90] = waits[METRIC_WAIT_P90];
    queue->metrics[QUEUE_WAIT_MAX] = waits[METRIC_WAIT_MAX];
}

static void compute_totals(const struct queue_statistics *statistics, double *metrics)
{
    struct cluster_queue_statistics total = {0};
    EACH_IN (queue, &statistics->queues) {
        for (enum queue_metric metric = 0; metric <= QUEUE_EVICTIONS; metric++)
            total.metrics[metric] += (*queue)->metrics[metric];
        EACH_IN (wait, &(*queue)->waits)
            VECTOR_PUSH(&total.waits, *wait);
    }
    compute_queue_waits(&total);
    metrics[METRIC_NOT_ADMITTED] = total.metrics[QUEUE_NOT_ADMITTED];
    metrics[METRIC_ADMITTED_UNPLACED] = total.metrics[QUEUE_UNPLACED];
    metrics[METRIC_QUEUE_EVICTIONS] = total.metrics[QUEUE_EVICTIONS];
    metrics[METRIC_QUEUE_WAIT_P90] = total.metrics[QUEUE_WAIT_P90];
    VECTOR_FREE(&total.waits);
}

static int compare_queue_names(const void *left, const void *right)
{
    return strverscmp((*(struct cluster_queue_statistics *const *)left)->name,
                      (*(struct cluster_queue_statistics *const *)right)->name);
}

struct queue_statistics *queue_statistics_open(const struct run *run, int64_t end, double *metrics)
{
    const struct kueue_log *log = kueue_get_log(simulation_get_apiserver(run->simulation));
    metrics[METRIC_NOT_ADMITTED] = metrics[METRIC_ADMITTED_UNPLACED] =
        metrics[METRIC_QUEUE_EVICTIONS] = metrics[METRIC_QUEUE_WAIT_P90] = NAN;
    if (queue_log_is_empty(log))
        return NULL;
    struct queue_statistics *statistics = memory_alloc_zeroed(1, sizeof *statistics);
    statistics->log = log;
    statistics->workloads =
        memory_alloc_zeroed(log->workloads.count + 1, sizeof *statistics->workloads);
    struct builder builder = {statistics, .end = end};
    measure_usage(&builder);
    measure_events(&builder);
    measure_pods(statistics, run->simulation);
    EACH_IN (workload, &log->workloads)
        count_workload(&builder, *workload);
    map_free(&builder.queues_by_name);
    EACH_IN (queue, &statistics->queues) {
        compute_queue_waits(*queue);
        compute_usage_ratios(*queue);
    }
    VECTOR_SORT(&statistics->queues, compare_queue_names);
    compute_totals(statistics, metrics);
    return statistics;
}

void queue_statistics_close(struct queue_statistics *statistics)
{
    if (!statistics)
        return;
    EACH_IN (queue, &statistics->queues) {
        VECTOR_FREE(&(*queue)->waits);
        VECTOR_FREE(&(*queue)->quotas);
        free(*queue);
    }
    VECTOR_FREE(&statistics->queues);
    free(statistics->workloads);
    free(statistics);
}

const struct queue_metric_values *
queue_statistics_list_metrics(const struct queue_statistics *statistics, struct interner *interner)
{
    if (!statistics)
        return NULL;
    VECTOR(struct queue_metric_value) values = {0};
    EACH_IN (queue, &statistics->queues)
        for (enum queue_metric metric = 0; metric < QUEUE_METRIC_COUNT; metric++)
            VECTOR_PUSH(&values, (struct queue_metric_value){
                                     queue_metric_make_name(interner, (*queue)->name, metric),
                                     (*queue)->metrics[metric]});
    const struct queue_metric_values *list = INTERN_VECTOR(interner, &values);
    VECTOR_FREE(&values);
    return list;
}
