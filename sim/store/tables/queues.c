/* The tables of Kueue's queues. They are empty if the run has none. */
#include "engine/model/quantity.h"
#include "sim/metrics/queue_statistics.h"
#include "sim/metrics/queue_workloads.h"
#include "sim/store/tables.h"
#include "sim/util/embed.h"

#include <math.h>

/* NULL for NEVER, and for a negative `time`, which is before the run. */
static struct cell make_time_cell(int64_t time)
{
    return cell_real(time == NEVER || time < 0 ? NAN : duration_to_seconds(time));
}

static struct cell make_amount_cell(int64_t milli)
{
    return cell_real((double)milli / MILLI);
}

static void write_queue_metrics(struct tables *tables)
{
    struct inserter rows = {&tables->writer, .table = "queues"};
    EACH_IN (queue, &tables->statistics->queues->queues) {
        struct cell cells[1 + QUEUE_METRIC_COUNT] = {cell_text((*queue)->name)};
        for (enum queue_metric metric = 0; metric < QUEUE_METRIC_COUNT; metric++)
            cells[1 + metric] = cell_real((*queue)->metrics[metric]);
        inserter_add_row(&rows, cells, COUNT_OF(cells));
    }
    inserter_finish(&rows);
}

static void write_quotas(struct tables *tables)
{
    struct inserter rows = {&tables->writer, .table = "queue_quotas"};
    double divisor = tables->statistics->end > 0 ? (double)tables->statistics->end * MILLI : NAN;
    EACH_IN (queue, &tables->statistics->queues->queues)
        EACH_IN (quota, &(*queue)->quotas)
            INSERT(&rows, cell_text((*queue)->name), cell_text(quota->last->flavor),
                   cell_text(quota->last->resource), make_amount_cell(quota->last->nominal),
                   make_amount_cell(quota->last->used), cell_real(quota->integrals.used / divisor),
                   make_amount_cell(quota->peak_used),
                   cell_real(quota->integrals.borrowed / divisor),
                   make_amount_cell(quota->peak_borrowed));
    inserter_finish(&rows);
}

static void write_workloads(struct tables *tables)
{
    const struct queue_statistics *statistics = tables->statistics->queues;
    struct inserter rows = {&tables->writer, .table = "queue_workloads"};
    EACH_IN (entry, &statistics->log->workloads) {
        const struct kueue_workload *workload = *entry;
        const struct workload_statistics *measured = &statistics->workloads[workload->id];
        INSERT(&rows, cell_integer(workload->id), cell_text(workload->namespace),
               cell_text(queue_workload_get_kind_name(workload)), cell_text(workload->name),
               cell_text(workload->local_queue), cell_text(workload->cluster_queue),
               cell_text(workload->flavor), cell_text(queue_workload_state_names[workload->state]),
               cell_integer(workload->priority), cell_integer(workload->pod_count),
               cell_integer(measured->pending_pod_count), make_time_cell(workload->created_at),
               make_time_cell(workload->first_admitted_at), make_time_cell(workload->ended_at),
               make_time_cell(measured->wait), cell_integer(workload->eviction_count));
    }
    inserter_finish(&rows);
}

static void write_pods(struct tables *tables)
{
    const struct simulation *simulation = tables->run->simulation;
    struct inserter rows = {&tables->writer, .table = "queue_pod_rows"};
    for (size_t id = 0, count = simulation_get_pod_count(simulation); id < count; id++) {
        const struct pod *pod = simulation_get_pod(simulation, id);
        const struct kueue_workload *workload =
            kueue_get_pod_workload(simulation_get_apiserver(simulation), pod);
        if (workload)
            INSERT(&rows, cell_integer(pod->id), cell_integer(workload->id),
                   cell_integer(pod_get_wait_start(simulation, pod)));
    }
    inserter_finish(&rows);
}

static void write_queues(struct tables *tables)
{
    if (!tables->statistics->queues)
        return;
    write_queue_metrics(tables);
    write_quotas(tables);
    write_workloads(tables);
    write_pods(tables);
}

static void write_usage(struct tables *tables, const struct kueue_log *log, int64_t open_time)
{
    struct inserter *rows = tables_get_log_inserter(tables, "queue_usage");
    for (; tables->next_usage_sample < log->usage.count; tables->next_usage_sample++) {
        const struct kueue_usage_sample *sample = &log->usage.items[tables->next_usage_sample];
        if (sample->time >= open_time)
            return;
        INSERT(rows, make_time_cell(sample->time), cell_text(sample->cluster_queue),
               cell_text(sample->flavor), cell_text(sample->resource),
               make_amount_cell(sample->used), make_amount_cell(sample->nominal));
    }
}

static void write_evictions(struct tables *tables, const struct kueue_log *log)
{
    struct inserter *rows = tables_get_log_inserter(tables, "queue_eviction_rows");
    for (; tables->next_queue_event < log->events.count; tables->next_queue_event++) {
        const struct kueue_event *event = &log->events.items[tables->next_queue_event];
        if (event->action == KUEUE_ACTION_EVICTED)
            INSERT(rows, make_time_cell(event->time), cell_integer(event->workload->id),
                   cell_text(event->cluster_queue), cell_text(event->reason),
                   event->preemptor ? cell_integer(event->preemptor->id) : cell_text(NULL));
    }
}

static void write_queue_log(struct tables *tables, int64_t open_time)
{
    const struct kueue_log *log = simulation_get_queue_log(tables->run->simulation);
    write_usage(tables, log, open_time);
    write_evictions(tables, log);
}

EMBED(queues_schema, "sim/store/tables/queues.sql");

const struct table_group tables_queues = {queues_schema, .write = write_queues,
                                          .write_log = write_queue_log};
