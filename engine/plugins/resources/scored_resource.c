#include "engine/plugins/resources/scored_resource.h"

#include "engine/base/reciprocal.h"
#include "engine/cluster/dra/extended_resources.h"

enum {
    MAX_REQUEST_SCALE = 4, /* beyond this, too many bounds would exceed their scores */
};

struct resource_lanes count_backing_devices(const struct cluster *cluster,
                                            const struct resource *resource,
                                            const struct score_batch *batch)
{
    const struct device_class_object *class = dra_find_extended_class(cluster->dra, resource->name);
    struct resource_lanes lanes = {score_batch_alloc_zeroed(batch, sizeof(double)),
                                   score_batch_alloc_zeroed(batch, sizeof(double)),
                                   score_batch_alloc_zeroed(batch, sizeof(double))};
    for (int lane = 0; lane < batch->lanes; lane++) {
        if (!score_batch_is_feasible(batch, lane))
            continue;
        int position = batch->position[lane];
        lanes.allocatable[lane] = resource->allocatable[position];
        lanes.requested[lane] = resource->requested[position];
        if (lanes.allocatable[lane] <= 0) {
            struct device_totals totals =
                extended_resources_count_devices(cluster, class, cluster->columns.nodes[position]);
            lanes.allocatable[lane] = totals.count;
            lanes.requested[lane] = totals.allocated_count;
        }
        if (lanes.allocatable[lane] > 0)
            lanes.percent_per_unit[lane] = divide_round_up(MAX_SCORE, lanes.allocatable[lane]);
    }
    return lanes;
}

/* Fills all of `usage` but its columns and weight. Returns false if `amount` is too large. */
static bool convert_request(const struct utilization *utilization, double amount,
                            struct usage_estimate *usage)
{
    double request = amount * utilization->max_percent_per_unit * UTILIZATION_PERCENT;
    if (request >= MAX_REQUEST_SCALE * (UINT16_MAX + 1.0))
        return false;
    uint32_t rounded = (uint32_t)request;
    usage->amount = amount;
    usage->scale = 1;
    usage->max_increase = UTILIZATION_FULL;
    for (; rounded > UINT16_MAX; rounded /= 2) {
        usage->scale *= 2;
        usage->max_increase /= 2;
    }
    usage->request = (uint16_t)rounded;
    /* The ratio is too low by under 2 units; the request, their product and `requested` by under 1.
     */
    usage->tolerance = (uint16_t)(4 * usage->scale + 1);
    return true;
}

bool scored_resources_estimate_pair(const struct scored_resources *scored,
                                    const struct cycle *cycle, const struct score_batch *batch,
                                    bool uses_defaults, struct usage_estimate pair[2])
{
    size_t count = 0;
    EACH_IN (entry, &scored->list) {
        const struct resource *resource = entry->resource;
        struct resource_request request = get_scored_request(cycle->pod, resource);
        double amount = uses_defaults ? request.scored : request.requested;
        if (!is_resource_scored(resource, amount))
            continue;
        if (count == 2 || resource->is_device_backed)
            return false;
        const struct utilization *utilization = utilization_get(&cycle->cluster->columns, resource);
        struct usage_estimate *usage = &pair[count++];
        if (utilization->is_missing_on_a_node || !convert_request(utilization, amount, usage))
            return false;
        usage->requested = uses_defaults && resource->defaulted ? utilization->non_zero_requested
                                                                : utilization->requested;
        usage->unit_ratios = utilization->unit_ratios;
        usage->weight = entry->weight;
    }
    if (count != 2)
        return false;
    for (size_t i = 0; i < 2; i++) {
        pair[i].requested = score_batch_gather_shorts(batch, pair[i].requested);
        pair[i].unit_ratios = score_batch_gather_shorts(batch, pair[i].unit_ratios);
    }
    return true;
}
