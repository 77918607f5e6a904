/* Selects the configured resources that NodeResourcesFit and NodeResourcesBalancedAllocation score
 * for a pod. */
#pragma once

#include "engine/cluster/index/utilization.h"
#include "engine/plugins/args.h"
#include "engine/plugins/plugin.h"

struct scored_resource {
    const struct resource *resource;
    int32_t weight;
};

struct scored_resources {
    VECTOR(struct scored_resource) list;
};

/* Fills `scored` from `configured`, omitting resources that are never scored, such as `pods`. */
static inline void scored_resources_open(struct scored_resources *scored, struct cluster *cluster,
                                         const struct resource_weights *configured)
{
    EACH (entry, configured) {
        const struct resource *resource = columns_get_resource(&cluster->columns, entry->name);
        if (resource->counted && resource->slot != SLOT_PODS)
            VECTOR_PUSH(&scored->list, (struct scored_resource){resource, (int32_t)entry->weight});
    }
}

/* An extended resource is not scored for a pod that does not request it. */
static inline bool is_resource_scored(const struct resource *resource, double requested)
{
    return resource->slot < SLOT_FIRST_SCALAR || requested > 0;
}

/* pod_get_request, without a search for cpu and memory. */
static inline struct resource_request get_scored_request(const struct pod *pod,
                                                         const struct resource *resource)
{
    return resource->slot <= SLOT_MEMORY ? pod->requests->items[resource->slot]
                                         : pod_get_request(pod, resource);
}

/* The columns of one resource, by lane. */
struct resource_lanes {
    double *allocatable, *percent_per_unit, *requested;
};

/* Returns the columns of a `resource` that a DeviceClass backs. A node that has none of it in its
 * allocatable counts the devices of the class instead. */
struct resource_lanes count_backing_devices(const struct cluster *cluster,
                                            const struct resource *resource,
                                            const struct score_batch *batch);

/* One resource's utilization by lane, and the pod's request, in the units of utilization.h. */
struct usage_estimate {
    const uint16_t *requested, *unit_ratios;
    double amount;    /* the request in the scheduler's units */
    uint16_t request; /* its utilization of the smallest node, divided by `scale` */
    uint16_t scale;
    uint16_t max_increase; /* UTILIZATION_FULL / `scale` */
    uint16_t tolerance;    /* exceeds the error of estimate_utilization */
    int32_t weight;
};

/* Returns the utilization with the pod, rounded down; at most UTILIZATION_FULL. */
static ALWAYS_INLINE uint16_t estimate_utilization(const struct usage_estimate *usage, int lane)
{
    uint16_t increase =
        (uint16_t)((uint32_t)usage->unit_ratios[lane] * usage->request >> UTILIZATION_RATIO_BITS);
    increase = MIN(increase, usage->max_increase);
    uint16_t sum = (uint16_t)(usage->requested[lane] + increase * usage->scale);
    return MIN(sum, (uint16_t)UTILIZATION_FULL);
}

/* Fills `pair` and returns true if two resources are scored for the pod of `cycle`, and every node
 * has both, and neither request is many times the smallest node. With `uses_defaults`, absent
 * requests count as their non-zero defaults. */
bool scored_resources_estimate_pair(const struct scored_resources *scored,
                                    const struct cycle *cycle, const struct score_batch *batch,
                                    bool uses_defaults, struct usage_estimate pair[2]);
