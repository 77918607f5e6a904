#include "engine/scheduler/placement_guarantee.h"

#include "engine/cluster/dra/locality.h"
#include "engine/plugins/registry.h"
#include "engine/scheduler/internal.h"

enum {
    ALL_NODES_PERCENT = 100,
};

static bool is_default_plugin(const struct plugin *plugin)
{
    for (const struct plugin_registration *row = plugin_registry; row->plugin; row++)
        if (row->plugin == plugin)
            return row->is_default;
    return false;
}

static bool has_only_default_plugins(const struct profile *profile)
{
    EACH_IN (instance, &profile->all.list)
        if (!is_default_plugin((*instance)->plugin))
            return false;
    return true;
}

static bool has_only_hostname_terms(const struct pod_terms *terms)
{
    EACH (term, terms)
        if (term->topology_key != label_hostname)
            return false;
    return true;
}

/* The filters that PreFilter skipped are not listed. */
static bool has_only_node_local_filters(const struct filter_state *filtering)
{
    EACH_IN (instance, &filtering->filters.list) {
        const struct plugin *plugin = (*instance)->plugin;
        if (plugin == &plugin_dynamic_resources &&
            dra_has_node_local_claims(filtering->cycle.cluster, filtering->cycle.pod))
            continue;
        if (!plugin->ignores_pods && plugin != &plugin_node_resources_fit &&
            plugin != &plugin_node_ports && plugin != &plugin_inter_pod_affinity)
            return false;
    }
    return !filtering->cycle.is_non_monotonic &&
           has_only_hostname_terms(
               filtering->cycle.pod->spec.rules->terms[TERMS_REQUIRED_ANTI_AFFINITY]);
}

int scheduler_count_guaranteed_nodes(struct scheduler *scheduler, struct pod *pod)
{
    const struct profile *profile = scheduler_find_profile(scheduler, pod);
    struct filter_state *filtering = &scheduler->filtering;
    if (!profile || !has_only_default_plugins(profile) || pod->spec.rules->gates ||
        pod->spec.volumes ||
        profile_config_get_unsupported_reason(profile->config, pod->spec.rules) ||
        filter_run_pre_filters(filtering, scheduler->cluster, profile, pod) != FILTER_SUCCESS ||
        !has_only_node_local_filters(filtering) ||
        filter_find_feasible_nodes(filtering, NULL, 0, ALL_NODES_PERCENT) != FILTER_SUCCESS)
        return 0;
    /* Scoring can fail, as for an invalid preferred term. */
    return score_select_node(&scheduler->scoring, filtering, (struct tie_rule){0}, false)
               ? filtering->feasible_count
               : 0;
}
