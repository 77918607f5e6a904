/* Whether the cluster and each node group have too many unready nodes to be scaled. Upstream:
 * clusterstate/clusterstate.go. */
#include "engine/autoscaling/cluster_autoscaler/internal.h"

static bool has_too_many_unready(const struct autoscaler_settings *settings, int32_t unready_count,
                                 int32_t node_count)
{
    return unready_count > settings->ok_total_unready_count &&
           unready_count * 100.0 > settings->max_total_unready_percentage * node_count;
}

/* Returns true if `zone` has no reachable node. */
static bool is_zone_down(const struct scan *scan, symbol_t zone)
{
    EACH_IN (node, &scan->ring.nodes)
        if (node_is_reachable(*node) && labels_get((*node)->state.labels, label_zone) == zone)
            return false;
    return true;
}

/* Upstream learns of a zone's outage from the cloud provider, which is not simulated. */
static void mark_zone_outage(struct autoscaler *autoscaler, symbol_t zone)
{
    EACH_IN (group, &autoscaler->groups) {
        const struct node_pool *pool = group->pool;
        if (zone == (pool->zones ? pool->zones->items[group->id.zone]
                                 : labels_get(pool->template->state.labels, label_zone)))
            group->health = GROUP_IN_ZONE_OUTAGE;
    }
    apiserver_add_caveat(autoscaler->api, CAVEAT_ASSUMED, zone,
                         "Every node of zone %s is unreachable, so " AUTOSCALER_NAME
                         " is assumed to be unable to add or remove nodes there.",
                         zone);
}

static void detect_zone_outages(struct scan *scan)
{
    struct map checked_zones = {0};
    EACH_IN (node, &scan->ring.nodes) {
        symbol_t zone = labels_get((*node)->state.labels, label_zone);
        if (!zone || node_is_reachable(*node) || map_get(&checked_zones, zone, NULL))
            continue;
        map_put(&checked_zones, zone, NULL, *node);
        if (is_zone_down(scan, zone))
            mark_zone_outage(scan->autoscaler, zone);
    }
    map_free(&checked_zones);
}

bool update_health(struct scan *scan)
{
    struct autoscaler *autoscaler = scan->autoscaler;
    struct apiserver *api = autoscaler->api;
    autoscaler->unready_count = 0;
    EACH_IN (group, &autoscaler->groups) {
        group->health = GROUP_HEALTHY;
        group->unready_count = 0;
    }
    if (autoscaler->are_all_ready && uses_shortcuts(autoscaler))
        return true;
    const struct columns *columns = &api->cluster->columns;
    EACH_IN (node_id, &autoscaler->existing.ids) {
        const struct node *node = api->cluster->nodes.items[*node_id];
        bool has_taints = columns->taint_sets->domain[columns->position_by_id.items[*node_id]];
        if (!has_taints || node_is_ready(node))
            continue;
        autoscaler->unready_count++;
        const struct node_group *id = node_pools_get_group(api, node);
        if (id)
            get_group_state(autoscaler, *id)->unready_count++;
    }
    autoscaler->are_all_ready = !autoscaler->unready_count;
    if (autoscaler->are_all_ready)
        return true;
    EACH_IN (group, &autoscaler->groups)
        if (has_too_many_unready(autoscaler->settings, group->unready_count,
                                 node_pools_get_group_size(api, group->id)))
            group->health = GROUP_TOO_MANY_UNREADY;
    detect_zone_outages(scan);
    return !has_too_many_unready(
        autoscaler->settings, autoscaler->unready_count,
        (int32_t)(scan->existing_count + node_pools_get_booting(api)->nodes.count));
}
