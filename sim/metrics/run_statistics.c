#include "sim/metrics/run_statistics.h"

#include "engine/cluster/cluster.h"
#include "sim/metrics/colocation.h"
#include "sim/metrics/gpu_usage.h"
#include "sim/metrics/node_cost.h"
#include "sim/metrics/queue_statistics.h"
#include "sim/metrics/queue_workloads.h"
#include "sim/metrics/usage_timeline.h"

#include <math.h>

metric_function *const metric_functions[METRIC_COUNT] = {
#define METRIC(...)
#define DERIVED_METRIC(id, name, unit, description, function) [id] = (function),
#include "sim/metrics/metric_list.h"
};

/* The cluster has a column for every resource of a node or an admitted pod. */
static struct pod_usage compute_pod_usage(struct run_statistics *statistics,
                                          const struct columns *columns,
                                          const struct pod_resources *resources,
                                          struct resource_names *scratch)
{
    struct pod_usage pod_usage = {
        .cpu = (double)pod_request_assigned_units(resources, resource_cpu),
        .memory = (double)pod_request_assigned_units(resources, resource_memory),
        .first_extra = statistics->extras.count};
    pod_request_names(resources, scratch);
    EACH_IN (name, &scratch->names) {
        if (*name == resource_cpu || *name == resource_memory || *name == resource_pods)
            continue;
        const struct resource *resource = map_get(&columns->resources_by_name, *name, NULL);
        double amount = (double)pod_request_assigned_units(resources, *name);
        if (resource && resource->counted && amount > 0 && pod_usage.extra_count < UINT16_MAX) {
            VECTOR_PUSH(&statistics->extras, (struct extra_request){resource->slot, amount});
            pod_usage.extra_count++;
        }
    }
    return pod_usage;
}

static void add_to_typical(struct resource_usage *usage, double amount, const struct pod_usage *pod)
{
    if (amount <= 0)
        return;
    usage->request_sums.amount += amount;
    usage->request_sums.cpu += pod->cpu;
    usage->request_sums.memory += pod->memory;
    usage->request_sums.pod_count++;
}

static void add_to_typical_pods(struct run_statistics *statistics, const struct pod_usage *pod)
{
    struct resource_usage *usages = statistics->resources.items;
    add_to_typical(&usages[SLOT_PODS], 1, pod);
    add_to_typical(&usages[SLOT_CPU], pod->cpu, pod);
    add_to_typical(&usages[SLOT_MEMORY], pod->memory, pod);
    for (uint32_t i = 0; i < pod->extra_count; i++) {
        const struct extra_request *extra = &statistics->extras.items[pod->first_extra + i];
        add_to_typical(&usages[extra->slot], extra->amount, pod);
    }
}

bool run_statistics_update_typical_pods(struct run_statistics *statistics)
{
    const struct typical_requests *for_cpu = &statistics->resources.items[SLOT_CPU].typical;
    struct typical_requests before = *for_cpu;
    EACH_IN (usage, &statistics->resources) {
        const struct typical_requests *sums = &usage->request_sums;
        double count = fmax(sums->pod_count, 1);
        usage->typical = (struct typical_requests){sums->amount / count, sums->cpu / count,
                                                   sums->memory / count, sums->pod_count};
    }
    return for_cpu->cpu != before.cpu || for_cpu->memory != before.memory;
}

void run_statistics_measure_new_pods(struct run_statistics *statistics,
                                     const struct simulation *simulation)
{
    uint32_t count = (uint32_t)simulation_get_pod_count(simulation);
    if (count >= statistics->pod_capacity)
        statistics->pod_usages = vector_grow(statistics->pod_usages, &statistics->pod_capacity,
                                             (size_t)count + 1, sizeof *statistics->pod_usages);
    struct resource_names scratch = {0};
    const struct pod_resources *last = NULL;
    struct pod_usage pod_usage = {0};
    while (statistics->pod_count < count) {
        const struct pod *pod = simulation_get_pod(simulation, statistics->pod_count);
        if (pod->spec.resources != last) {
            last = pod->spec.resources;
            pod_usage = compute_pod_usage(statistics, &simulation_get_cluster(simulation)->columns,
                                          last, &scratch);
        }
        pod_usage.uses_node = pod->status != POD_REJECTED && pod_uses_node(pod);
        if (pod_usage.uses_node)
            add_to_typical_pods(statistics, &pod_usage);
        statistics->pod_usages[statistics->pod_count++] = pod_usage;
        statistics->statuses[pod->status]++;
        statistics->metrics[METRIC_REMOVED_UNPLACED] += pod_ended_unplaced(pod);
    }
    VECTOR_FREE(&scratch.names);
}

static void measure_waits(struct run_statistics *statistics, const struct simulation *simulation)
{
    int64_t *waits = memory_resize(NULL, (size_t)statistics->pod_count + 1, sizeof *waits);
    size_t placed_count = 0;
    for (uint32_t id = 0; id < statistics->pod_count; id++) {
        const struct pod *pod = simulation_get_pod(simulation, id);
        if (pod_was_placed(pod))
            waits[placed_count++] = pod->scheduled_at - pod_get_wait_start(simulation, pod);
    }
    metrics_compute_waits(statistics->metrics, waits, placed_count);
    free(waits);
}

void run_statistics_list_resources(struct run_statistics *statistics,
                                   const struct simulation *simulation)
{
    EACH_IN (resource, &simulation_get_cluster(simulation)->columns.resources)
        VECTOR_PUSH(&statistics->resources, (struct resource_usage){.name = (*resource)->name});
}

int64_t run_get_end_time(const struct run *run, int64_t until)
{
    return until == NEVER ? simulation_get_last_change_time(run->simulation) : until;
}

void run_statistics_begin(struct run_statistics *statistics, const struct run *run, int64_t until)
{
    const struct simulation *simulation = run->simulation;
    *statistics = (struct run_statistics){.until = until, .end = run_get_end_time(run, until)};
    run_statistics_list_resources(statistics, simulation);
    run_statistics_measure_new_pods(statistics, simulation);
    statistics->device_usages = device_observer_get_usages(simulation_get_apiserver(simulation));
}

void run_statistics_finish(struct run_statistics *statistics, const struct run *run)
{
    const struct simulation *simulation = run->simulation;
    run_statistics_update_typical_pods(statistics);
    measure_waits(statistics, simulation);
    statistics->gpus = gpu_usage_open(run, simulation_get_cluster(simulation)->nodes.count);
    statistics->metrics[METRIC_GPU_ALLOCATION] = statistics->metrics[METRIC_GPU_FRAGMENTATION] =
        NAN;
    usage_timeline_measure(statistics, run);
    colocation_measure(statistics->metrics, simulation);
    node_cost_measure(statistics, run);
    statistics->queues = queue_statistics_open(run, statistics->end, statistics->metrics);
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
        if (metric_functions[metric])
            statistics->metrics[metric] = metric_functions[metric](statistics, run);
}

void run_statistics_compute(struct run_statistics *statistics, const struct run *run, int64_t until)
{
    run_statistics_begin(statistics, run, until);
    run_statistics_finish(statistics, run);
}

void run_statistics_add_pod_usage(const struct run_statistics *statistics, uint32_t pod,
                                  double *by_slot)
{
    const struct pod_usage *usage = &statistics->pod_usages[pod];
    by_slot[SLOT_PODS] += 1;
    by_slot[SLOT_CPU] += usage->cpu;
    by_slot[SLOT_MEMORY] += usage->memory;
    for (uint32_t i = 0; i < usage->extra_count; i++) {
        const struct extra_request *extra = &statistics->extras.items[usage->first_extra + i];
        by_slot[extra->slot] += extra->amount;
    }
}

void run_statistics_free(struct run_statistics *statistics)
{
    gpu_usage_close(statistics->gpus);
    queue_statistics_close(statistics->queues);
    free(statistics->pod_usages);
    free(statistics->nodes);
    free(statistics->node_allocations);
    VECTOR_FREE(&statistics->extras);
    VECTOR_FREE(&statistics->resources);
    VECTOR_FREE(&statistics->samples);
    VECTOR_FREE(&statistics->sample_allocations);
}
