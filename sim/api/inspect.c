/* Public API: inspecting a run. */
#include "sim/api/internal.h"
#include "sim/metrics/live_metrics.h"

#include <math.h>

int64_t schedsim_now(const schedsim_t *sim)
{
    return simulation_get_time(sim->run.simulation);
}

size_t schedsim_pod_count(const schedsim_t *sim)
{
    return simulation_get_pod_count(sim->run.simulation);
}

const schedsim_pod_t *schedsim_pod(const schedsim_t *sim, size_t index)
{
    return index < schedsim_pod_count(sim)
               ? to_public_pod(simulation_get_pod(sim->run.simulation, index))
               : NULL;
}

const schedsim_pod_t *schedsim_find_pod(schedsim_t *sim, const char *namespace_name,
                                        const char *name)
{
    const struct interner *interner = simulation_get_cluster(sim->run.simulation)->interner;
    return to_public_pod(simulation_find_pod(sim->run.simulation,
                                             interner_find_symbol(interner, namespace_name),
                                             interner_find_symbol(interner, name)));
}

size_t schedsim_node_count(const schedsim_t *sim)
{
    return (size_t)simulation_get_cluster(sim->run.simulation)->node_count;
}

const schedsim_node_t *schedsim_node(schedsim_t *sim, size_t index)
{
    const struct cluster *cluster = simulation_get_cluster(sim->run.simulation);
    if (sim->nodes_version != cluster->nodes_version) {
        sim->nodes_version = cluster->nodes_version;
        sim->nodes.count = 0;
        EACH_IN (node, &cluster->nodes)
            if (node_exists(*node))
                VECTOR_PUSH(&sim->nodes, (schedsim_node_t){cluster, *node, NULL});
    }
    return index < sim->nodes.count ? &sim->nodes.items[index] : NULL;
}

double schedsim_metric(schedsim_t *sim, const char *name)
{
    enum metric metric = metric_find(name);
    double value = NAN;
    if (metric == METRIC_COUNT || live_metrics_get(&sim->run, sim->until, metric, &value))
        return value;
    return api_get_statistics(sim)->metrics[metric];
}

const char *schedsim_caveats(schedsim_t *sim)
{
    string_buffer_clear(&sim->caveats);
    struct caveat_list caveats = {0};
    run_collect_caveats(&sim->run, &caveats);
    caveat_list_append_lines(&caveats, &sim->caveats);
    caveat_list_free(&caveats);
    return string_buffer_get(&sim->caveats);
}

const char *schedsim_problems(schedsim_t *sim)
{
    string_buffer_clear(&sim->problems);
    struct caveat_list caveats = {0};
    run_collect_caveats(&sim->run, &caveats);
    caveat_list_append_problem_lines(&caveats, &sim->problems);
    caveat_list_free(&caveats);
    return string_buffer_get(&sim->problems);
}
