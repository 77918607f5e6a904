/* Construction of a simulation, and its accessors. event_loop.c runs it. */
#include "engine/controllers/workload/workloads.h"
#include "engine/simulation/input_queue.h"
#include "engine/simulation/internal.h"
#include "engine/simulation/registry.h"
#include "engine/simulation/typical_pods.h"

struct simulation *simulation_open(const struct input *input,
                                   const struct simulation_options *options)
{
    struct simulation *simulation = memory_alloc_zeroed(1, sizeof *simulation);
    const struct scheduler_config *config = options->config ? options->config : input->config;
    simulation->options = *options;
    simulation->options.config = config;
    simulation->checkpoint.at = NEVER;
    simulation->timers.cause = CAUSE_FINITE;
    simulation->interner = interner_open(input->interner);
    simulation->cluster = cluster_open(simulation->interner, input->features);
    if (scheduler_config_needs_typical_pods(config))
        gpus_set_workload(simulation->cluster,
                          typical_pods_from_input(input, simulation->interner));
    simulation->scheduler = scheduler_open(simulation->cluster, config, options->scheduler,
                                           event_loop_make_scheduler_client(simulation));
    simulation->api = apiserver_open(input, &simulation->options, simulation->cluster,
                                     simulation->scheduler, &simulation->timers);
    registry_add_components(simulation->api);
    simulation->input_queue = input_queue_get(simulation->api);
    return simulation;
}

void simulation_close(struct simulation *simulation)
{
    if (!simulation)
        return;
    apiserver_close(simulation->api);
    scheduler_close(simulation->scheduler);
    cluster_close(simulation->cluster);
    timer_queue_free(&simulation->timers);
    interner_close(simulation->interner);
    free(simulation);
}

void simulation_add_object(struct simulation *simulation, const struct object *object)
{
    input_queue_add_object(simulation->input_queue, object);
}

void simulation_add_event(struct simulation *simulation, const struct scenario_event *event)
{
    input_queue_add_event(simulation->input_queue, event);
}

void simulation_replace_pod_spec(struct simulation *simulation, struct pod *pod,
                                 struct pod_spec spec)
{
    scheduler_remove_pod(simulation->scheduler, pod);
    cluster_remove_pod(simulation->cluster, pod);
    pod->spec = spec;
    cluster_add_pod(simulation->cluster, pod);
    scheduler_add_pod(simulation->scheduler, pod);
}

const struct node_pool *simulation_get_node_pool(struct simulation *simulation,
                                                 const struct node *node)
{
    return node_pools_get_pool(simulation->api, node);
}

struct pool_usage simulation_get_pool_usage(const struct simulation *simulation, size_t pool,
                                            int64_t end)
{
    return node_pools_get_usage(simulation->api, pool, end);
}

int64_t simulation_get_time(const struct simulation *simulation)
{
    return simulation->cluster->now;
}

int64_t simulation_get_last_change_time(const struct simulation *simulation)
{
    return apiserver_get_activity(simulation->api)->last_change_time;
}

struct apiserver *simulation_get_apiserver(const struct simulation *simulation)
{
    return simulation->api;
}

const struct cluster *simulation_get_cluster(const struct simulation *simulation)
{
    return simulation->cluster;
}

struct scheduler *simulation_get_scheduler(const struct simulation *simulation)
{
    return simulation->scheduler;
}

struct workloads *simulation_get_controllers(const struct simulation *simulation)
{
    return workloads_get(simulation->api);
}

size_t simulation_get_pod_count(const struct simulation *simulation)
{
    return apiserver_get_pods(simulation->api)->pods.count;
}

struct pod *simulation_get_pod(const struct simulation *simulation, size_t id)
{
    return apiserver_get_pods(simulation->api)->pods.items[id];
}

struct pod *simulation_find_pod(struct simulation *simulation, symbol_t namespace, symbol_t name)
{
    return apiserver_find_pod(simulation->api, namespace, name);
}

const struct owner *simulation_get_pod_workload(const struct simulation *simulation,
                                                const struct pod *pod)
{
    return apiserver_get_root_owner(simulation->api, pod);
}
