/* NodeUnschedulable rejects cordoned nodes unless the pod tolerates the unschedulable taint.
 *
 * Upstream: framework/plugins/nodeunschedulable. */
#include "engine/plugins/registry.h"

static const struct reason cordoned = {"node(s) were unschedulable", .unresolvable = true};

struct state {
    const uint64_t *schedulable;
};

static bool tolerates_cordon(const struct pod *pod)
{
    return tolerations_find_match(pod->spec.rules->tolerations, &taint_unschedulable);
}

static enum pre_filter_status pre_filter(void *opaque, struct cycle *cycle)
{
    struct state *state = opaque;
    state->schedulable = node_set_get_schedulable(cycle->cluster);
    return state->schedulable && !tolerates_cordon(cycle->pod) ? PRE_FILTER_SUCCESS
                                                               : PRE_FILTER_SKIP;
}

static void filter_word_run(void *opaque, struct cycle *cycle, struct word_run run)
{
    (void)cycle;
    const struct state *state = opaque;
    word_run_intersect(run, state->schedulable);
}

static void filter_nodes(void *opaque, struct cycle *cycle, struct span span,
                         struct filter_result *result)
{
    (void)cycle;
    const struct state *state = opaque;
    filter_result_reject(result, &cordoned, span_exclude_set(span, state->schedulable));
}

static bool get_queueing_hint(void *state, struct cluster *cluster, const struct pod *pod,
                              const struct cluster_event *event)
{
    (void)state, (void)cluster;
    if (event->kind == CLUSTER_EVENT_OWN_TOLERATIONS)
        return tolerates_cordon(pod);
    return !event->node->state.unschedulable &&
           (!event->node_before || event->node_before->unschedulable);
}

const struct plugin plugin_node_unschedulable = {
    .name = "NodeUnschedulable",
    .signature = SIGNATURE_TOLERATIONS,
    .points = AT(FILTER),
    .state_size = sizeof(struct state),
    .pre_filter = pre_filter,
    .filter = filter_nodes,
    .filter_word_run = filter_word_run,
    .events_to_register =
        CLUSTER_EVENT_NODE_ADDED | CLUSTER_EVENT_NODE_TAINTS | CLUSTER_EVENT_OWN_TOLERATIONS,
    .queueing_hint = get_queueing_hint,
    .ignores_pods = true,
};
