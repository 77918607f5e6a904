#include "engine/scheduler/direct_bind.h"

#include "engine/scheduler/internal.h"

static bool passes_filter(const struct plugin_instance *instance, struct cycle *cycle,
                          const struct node *node)
{
    struct filter_result result = {0};
    if (instance->plugin->filter)
        instance->plugin->filter(instance->state, cycle, span_from_position(node->position),
                                 &result);
    return !result.rejected;
}

/* Runs PreFilter and deactivates the Reserve plugins whose filter rejects `node`. Returns false if
 * Reserve cannot run. */
static bool prepare_to_reserve(struct scheduler *scheduler, const struct profile *profile,
                               struct pod *pod, const struct node *node)
{
    struct filter_state *filtering = &scheduler->filtering;
    if (!profile || !node_exists(node) ||
        filter_run_pre_filters(filtering, scheduler->cluster, profile, pod) != FILTER_SUCCESS)
        return false;
    EACH_IN (instance, &profile->at[POINT_RESERVE].list)
        if ((*instance)->plugin->pre_filter && (*instance)->is_active)
            (*instance)->is_active = passes_filter(*instance, &filtering->cycle, node);
    return true;
}

/* Binds `pod` to `node`. Runs Reserve and PreBind unless `profile` is NULL; if they fail, releases
 * the node and returns false. */
static bool bind_pod(struct scheduler *scheduler, const struct profile *profile, struct pod *pod,
                     struct node *node)
{
    struct cluster *cluster = scheduler->cluster;
    const struct plugin_instance *failed_plugin;
    pod->start_time = cluster->now;
    cluster_assume_pod(cluster, pod, node);
    if (profile && (profile_run_reserve(profile, &scheduler->filtering.cycle, node,
                                        &failed_plugin) != PLUGIN_SUCCESS ||
                    profile_run_pre_bind(profile, pod, &scheduler->message) != PLUGIN_SUCCESS)) {
        binding_release_node(scheduler, profile, pod);
        return false;
    }
    cluster_confirm_pod(cluster, pod);
    scheduler->client.on_bind(scheduler->client.context, pod);
    return true;
}

void direct_bind_to_node(struct scheduler *scheduler, struct pod *pod, struct node *node)
{
    const struct profile *profile = scheduler_find_profile(scheduler, pod);
    scheduler_remove_pod(scheduler, pod);
    if (!prepare_to_reserve(scheduler, profile, pod, node) ||
        !bind_pod(scheduler, profile, pod, node))
        bind_pod(scheduler, NULL, pod, node);
}

bool direct_bind_to_best_node(struct scheduler *scheduler, struct pod *pod)
{
    const struct profile *profile = scheduler_find_profile(scheduler, pod);
    scheduler_remove_pod(scheduler, pod);
    struct node *node = scheduler_select_node(scheduler, profile, pod);
    return node && bind_pod(scheduler, profile, pod, node);
}
