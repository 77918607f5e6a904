#include "engine/scheduler/retry_cache.h"

/* Returns the filters up to and including the capacity filter, or 0 if an earlier one depends on
 * other pods. */
static uint64_t get_cacheable_filters(const struct profile *profile)
{
    uint64_t filters = 0;
    EACH_IN (instance, &profile->at[POINT_FILTER].list) {
        const struct plugin *plugin = (*instance)->plugin;
        filters |= (*instance)->bit;
        if (*instance == profile->capacity_filter)
            return filters;
        if (!plugin->ignores_pods && (!plugin->skip_is_static || (*instance)->is_active))
            break;
    }
    return 0;
}

void retry_cache_store(struct queued_pod *queued, const struct filter_state *filtering,
                       const struct cycle_failure *failure, int advance)
{
    const struct cycle *cycle = &filtering->cycle;
    bool is_uncacheable = cycle->retry_policy != RETRY_CACHEABLE;
    uint64_t unschedulable_plugins =
        filtering->unschedulable_plugins | failure->result.unschedulable_plugins;
    /* A rejection by PreFilter does not outdate an earlier result of the filters. */
    if (!is_uncacheable || !queued->last_failure.is_uncacheable ||
        failure->filter_status != FILTER_REJECTED)
        queued->last_failure = (struct last_failure){
            .nodes_version = cycle->cluster->nodes_version,
            .freed_count = cycle->cluster->freed_node_count,
            .capacity_query.requests = queued->pod->requests,
            .unschedulable_plugins = filtering->unschedulable_plugins,
            .advance = advance,
            .is_capacity_only = failure->filter_status == FILTER_NO_FIT &&
                                failure->status != PLUGIN_SUCCESS &&
                                (!is_uncacheable || failure->status == PLUGIN_UNSCHEDULABLE) &&
                                !queued->nominated && !cycle->reads_objects &&
                                !(unschedulable_plugins & ~get_cacheable_filters(queued->profile)),
            .may_preempt = failure->result.may_preempt,
            .is_uncacheable = is_uncacheable,
        };
    retry_cache_set_version(queued, cycle);
}

/* Returns true if none of the `count` (at most 64) nodes at `positions` can take `queued`. */
static bool check_nodes(struct queued_pod *queued, const struct cluster *cluster,
                        const int32_t *positions, int count)
{
    struct last_failure *last = &queued->last_failure;
    const struct plugin_instance *capacity_filter = queued->profile->capacity_filter;
    if (!capacity_filter->plugin->lacks_capacity(capacity_filter->state, &last->capacity_query,
                                                 positions, count))
        return false;
    for (int i = 0; last->may_preempt && i < count; i++)
        if (cluster->columns.lowest_priority[positions[i]] < queued->priority)
            return false;
    return true;
}

static bool check_all_nodes(struct queued_pod *queued, const struct cluster *cluster)
{
    int32_t positions[WORD_BITS];
    for (int first = 0; first < cluster->node_count; first += WORD_BITS) {
        for (int i = 0; i < WORD_BITS; i++)
            positions[i] = first + i;
        if (!check_nodes(queued, cluster, positions, MIN(cluster->node_count - first, WORD_BITS)))
            return false;
    }
    return true;
}

/* Returns true if no node that was freed since the last failure of `queued` can take the pod. */
static bool check_freed_nodes(struct queued_pod *queued, struct cluster *cluster)
{
    uint64_t next = queued->last_failure.freed_count;
    nominations_set_min_priority(cluster, queued->priority);
    uint64_t freed_count = cluster->freed_node_count - next;
    if (freed_count > FREED_NODE_LOG_SIZE)
        return check_all_nodes(queued, cluster);
    if (freed_count > (uint64_t)cluster->node_count && check_all_nodes(queued, cluster))
        return true;
    while (next < cluster->freed_node_count) {
        int length = (int)MIN(cluster->freed_node_count - next, WORD_BITS - next % WORD_BITS);
        if (!check_nodes(queued, cluster, &cluster->freed_nodes[next % FREED_NODE_LOG_SIZE],
                         length))
            return false;
        next += (uint64_t)length;
    }
    return true;
}

static bool is_covered_by(const struct revalidation *previous, const struct queued_pod *queued,
                          const struct cluster *cluster)
{
    const struct last_failure *last = &queued->last_failure;
    return previous->version == cluster->version &&
           previous->first_freed_count <= last->freed_count &&
           previous->requests == last->capacity_query.requests &&
           previous->profile == queued->profile && previous->priority == queued->priority &&
           previous->may_preempt == last->may_preempt;
}

bool retry_cache_revalidate(struct queued_pod *queued, struct cluster *cluster,
                            struct revalidation *previous)
{
    struct last_failure *last = &queued->last_failure;
    if (!last->is_capacity_only || last->nodes_version != cluster->nodes_version)
        return false;
    /* The address of a block's requests does not identify their values. */
    if (queued->block) {
        if (!check_freed_nodes(queued, cluster))
            return false;
    } else if (!is_covered_by(previous, queued, cluster)) {
        if (!check_freed_nodes(queued, cluster))
            return false;
        *previous = (struct revalidation){cluster->version, last->freed_count,
                                          queued->profile,  last->capacity_query.requests,
                                          queued->priority, last->may_preempt};
    }
    last->version = cluster->version;
    last->freed_count = cluster->freed_node_count;
    return true;
}
