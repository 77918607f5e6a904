#include "sim/metrics/node_cost.h"

#include "engine/autoscaling/billing.h"
#include "engine/base/plural.h"
#include "engine/cluster/cluster.h"

#include <math.h>

double node_get_hourly_cost(const struct input *input, const struct node *node,
                            const struct node_pool *pool)
{
    return pool ? pool->hourly_cost
                : instance_catalog_get_node_cost(&input->instance_types, node->state.labels);
}

/* Returns true if `usage` has a price. */
static bool add_usage(double *metrics, struct pool_usage usage, double hourly_cost)
{
    metrics[METRIC_HOURLY_COST] += usage.nodes * hourly_cost;
    metrics[METRIC_COST] += usage.node_hours * hourly_cost;
    return hourly_cost > 0;
}

/* Adds the priced nodes that belong to no pool. Returns true if there is one. */
static bool add_nodes_without_pool(struct run_statistics *statistics, const struct run *run)
{
    const struct cluster *cluster = simulation_get_cluster(run->simulation);
    bool priced = false;
    EACH_IN (node, &cluster->nodes) {
        const struct billing_meter *meter = &statistics->nodes[(*node)->id].meter;
        double cost = node_get_hourly_cost(&run->load->input, *node, NULL);
        struct pool_usage usage = {.nodes = meter->node_count,
                                   .node_hours =
                                       billing_meter_get_node_hours(meter, statistics->end)};
        if (meter->peak_node_count && cost > 0)
            priced |= add_usage(statistics->metrics, usage, cost);
    }
    return priced;
}

void node_cost_measure(struct run_statistics *statistics, const struct run *run)
{
    const struct input *input = &run->load->input;
    bool priced = input->instance_types.types.count && add_nodes_without_pool(statistics, run);
    for (size_t i = 0; i < input->node_pools.count; i++) {
        struct pool_usage usage = simulation_get_pool_usage(run->simulation, i, statistics->end);
        statistics->metrics[METRIC_NODE_HOURS] += usage.node_hours;
        priced |= add_usage(statistics->metrics, usage, input->node_pools.items[i].hourly_cost);
    }
    if (!priced)
        statistics->metrics[METRIC_HOURLY_COST] = statistics->metrics[METRIC_COST] = NAN;
}

void node_cost_add_caveats(const struct run *run, struct caveat_list *out)
{
    const struct input *input = &run->load->input;
    if (!input->instance_types.types.count)
        return;
    const struct node *example = NULL;
    size_t count = 0;
    EACH_IN (node, &simulation_get_cluster(run->simulation)->nodes) {
        if (!node_exists(*node) || simulation_get_node_pool(run->simulation, *node) ||
            node_get_hourly_cost(input, *node, NULL) > 0)
            continue;
        example = count++ ? example : *node;
    }
    if (!example)
        return;
    symbol_t type = labels_get_instance_type(example->state.labels);
    caveat_list_add(out, CAVEAT_MISSING_OBJECT, example->name,
                    "Costs omit %zu node%s without a price in instanceTypes, such as %s (%s, %s).",
                    count, get_plural_suffix((int64_t)count), example->name,
                    type ? type : "no instance type label",
                    capacity_type_names[labels_get_capacity_type(example->state.labels)]);
}
