#include "sim/metrics/gpu_usage.h"

#include "engine/plugins/gpu/gpu_policies.h"
#include "engine/plugins/registry.h"
#include "engine/simulation/typical_pods.h"

/* Uses the typical pods of the first profile with GpuShare, so that the metric matches FGD's
 * objective. */
static const struct typical_pods *get_typical_pods(const struct run *run, struct interner *interner)
{
    const struct input *input = &run->load->input;
    const struct enabled_plugin *enabled = scheduler_config_find(
        run->options.config ? run->options.config : input->config, &plugin_gpu_share);
    if (!enabled)
        return typical_pods_from_input(input, interner);
    const struct gpu_share_args *args = enabled->args;
    return args->typical_pods ? args->typical_pods
                              : simulation_get_cluster(run->simulation)->gpus->workload;
}

bool run_has_shared_gpus(const struct run *run)
{
    return simulation_get_cluster(run->simulation)->gpus->nodes.count;
}

struct gpu_usage *gpu_usage_open(const struct run *run, uint32_t node_capacity)
{
    if (!run_has_shared_gpus(run))
        return NULL;
    struct gpu_usage *usage = memory_alloc_zeroed(1, sizeof *usage);
    usage->run = run;
    usage->interner = interner_open(run->load->input.interner);
    usage->typical_pods = get_typical_pods(run, usage->interner);
    const struct gpu_node_usage absent = {.devices = devices_make_empty(&(struct node_state){0})};
    while (usage->nodes.count < node_capacity)
        VECTOR_PUSH(&usage->nodes, absent);
    return usage;
}

void gpu_usage_close(struct gpu_usage *usage)
{
    if (!usage)
        return;
    interner_close(usage->interner);
    VECTOR_FREE(&usage->nodes);
    VECTOR_FREE(&usage->samples);
    free(usage);
}

void gpu_usage_change_node(struct gpu_usage *usage, const struct logged_node_change *change)
{
    struct gpu_node_usage *node = &usage->nodes.items[change->node->id];
    struct devices empty = devices_make_empty(&(struct node_state){
        .labels = change->node->state.labels, .allocatable = change->allocatable});
    node->devices.model = empty.model;
    node->devices.count = change->exists ? empty.count : 0;
    node->changed = true;
}

void gpu_usage_count_pod(struct gpu_usage *usage, uint32_t id, int sign)
{
    const struct simulation *simulation = usage->run->simulation;
    const struct pod *pod = simulation_get_pod(simulation, id);
    struct gpu_node_usage *node = &usage->nodes.items[pod->node->id];
    if (pod->spec.rules->gpu)
        devices_allocate(&node->devices,
                         gpus_get_pod_devices(simulation_get_cluster(simulation), pod),
                         pod->spec.rules->gpu->milli, sign);
    node->changed = true;
}

struct gpu_amounts gpu_usage_measure(struct gpu_usage *usage, struct run_statistics *statistics)
{
    struct gpu_amounts total = {0};
    EACH_IN (node, &usage->nodes) {
        struct gpu_amounts *amounts = &node->amounts;
        if (node->changed) {
            const struct allocation *cpu = &run_statistics_get_allocations(
                statistics, (int32_t)(node - usage->nodes.items))[SLOT_CPU];
            amounts->capacity = node->devices.count * WHOLE_GPU;
            amounts->allocated = amounts->capacity - devices_sum_free(&node->devices);
            amounts->fragmented = gpu_compute_fragmentation(
                &node->devices, cpu->allocatable - cpu->requested, usage->typical_pods);
            node->changed = false;
        }
        total.capacity += amounts->capacity;
        total.allocated += amounts->allocated;
        total.fragmented += amounts->fragmented;
    }
    double capacity = (double)MAX(total.capacity, 1);
    statistics->metrics[METRIC_GPU_ALLOCATION] = (double)total.allocated / capacity;
    statistics->metrics[METRIC_GPU_FRAGMENTATION] = total.fragmented / capacity;
    return total;
}

void gpu_usage_end_interval(struct gpu_usage *usage, struct run_statistics *statistics)
{
    VECTOR_PUSH(&usage->samples, gpu_usage_measure(usage, statistics));
}
