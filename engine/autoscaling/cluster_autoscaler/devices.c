#include "engine/autoscaling/cluster_autoscaler/devices.h"

#include "engine/cluster/dra/node_devices.h"
#include "engine/model/node_slices.h"

double compute_device_utilization(const struct cluster *cluster, const struct node *node)
{
    if (!cluster->dra->pools.count)
        return -1;
    const struct node_devices *view = dra_get_node_devices(cluster, node);
    double highest = -1;
    for (uint32_t index = 0; index < view->pools.count; index++) {
        uint32_t end = index + 1 < view->pools.count ? view->pools.items[index + 1].first_device
                                                     : view->devices.count;
        int count = 0, allocated_count = 0;
        for (uint32_t i = view->pools.items[index].first_device; i < end; i++) {
            const struct node_device *device = &view->devices.items[i];
            count += device->slice->access.node_name != NULL;
            allocated_count +=
                device->slice->access.node_name && device_usage_is_allocated(device->usage);
        }
        if (count)
            highest = MAX(highest, (double)allocated_count / count);
    }
    return highest;
}

void report_template_slices(struct apiserver *api, const struct group_state *group)
{
    if (group->has_node_template || !api->cluster->dra->claims_by_pod.count ||
        !LIST_COUNT(node_pools_build_node_state(api, group->id, group->pool->name).slices))
        return;
    apiserver_add_caveat(api, CAVEAT_ASSUMED, group->pool->name,
                         "cluster-autoscaler is assumed to know the devices of pool %s before it "
                         "has a node to copy. Unless its cloud provider supplies them, pods with "
                         "resource claims do not grow the pool from zero.",
                         group->pool->name);
}

void list_device_caveats(void *state, struct caveat_list *out)
{
    const struct dra *dra = ((const struct autoscaler *)state)->api->cluster->dra;
    if (dra->pools.count || dra->claims_by_pod.count)
        caveat_list_add(out, CAVEAT_ASSUMED, NULL,
                        "cluster-autoscaler is assumed to run with "
                        "--enable-dynamic-resource-allocation. Without it, the default in 1.34, "
                        "pods with resource claims add no nodes.");
}
