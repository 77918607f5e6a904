/* TaintToleration rejects nodes with untolerated taints, and lowers the score of nodes with
 * untolerated PreferNoSchedule taints.
 *
 * Upstream: framework/plugins/tainttoleration. */
#include "engine/plugins/registry.h"

static const struct reason tainted = {"node(s) had untolerated taint(s)", .unresolvable = true};

struct state {
    const uint64_t *tolerated;
    struct map reasons; /* by the key and value of the taint that they name */
};

static void close_plugin(void *state)
{
    map_free(&((struct state *)state)->reasons);
}

/* Returns the reason that names the first taint of `node` that the pod does not tolerate. */
static const struct reason *get_named_reason(struct state *state, const struct cycle *cycle,
                                             const struct node *node)
{
    const struct taint *taint =
        taints_find_untolerated(node->state.taints, cycle->pod->spec.rules->tolerations);
    struct reason *reason = map_get(&state->reasons, taint->key, taint->value);
    if (reason)
        return reason;
    struct interner *interner = cycle->cluster->interner;
    struct string_buffer text = {0};
    string_buffer_printf(&text, "node(s) had untolerated taint {%s: %s}", taint->key,
                         taint->value ? taint->value : "");
    reason = ARENA_NEW(interner_get_arena(interner), struct reason);
    *reason =
        (struct reason){intern_string(interner, string_buffer_get(&text)), .unresolvable = true};
    string_buffer_free(&text);
    map_put(&state->reasons, taint->key, taint->value, reason);
    return reason;
}

static enum pre_filter_status pre_filter(void *opaque, struct cycle *cycle)
{
    struct state *state = opaque;
    state->tolerated =
        node_set_match_tolerations(cycle->cluster, cycle->pod->spec.rules->tolerations);
    return state->tolerated ? PRE_FILTER_SUCCESS : PRE_FILTER_SKIP;
}

static void filter_word_run(void *opaque, struct cycle *cycle, struct word_run run)
{
    (void)cycle;
    const struct state *state = opaque;
    word_run_intersect(run, state->tolerated);
}

static void filter_nodes(void *opaque, struct cycle *cycle, struct span span,
                         struct filter_result *result)
{
    struct state *state = opaque;
    uint64_t rejected = span_exclude_set(span, state->tolerated);
    if (!result->histogram || cycle->cluster->features->generic_taint_message) {
        filter_result_reject(result, &tainted, rejected);
        return;
    }
    const struct columns *columns = &cycle->cluster->columns;
    const int32_t *taint_set = columns->taint_sets->domain + span.first;
    while (rejected) {
        int first = __builtin_ctzll(rejected);
        uint64_t same_taints = 0;
        EACH_BIT (bit, rejected)
            same_taints |= (uint64_t)(taint_set[bit] == taint_set[first]) << bit;
        filter_result_reject(result,
                             get_named_reason(state, cycle, columns->nodes[span.first + first]),
                             same_taints);
        rejected &= ~same_taints;
    }
}

static void explain_node(void *opaque, struct cycle *cycle, const struct node *node,
                         struct filter_failures *failures)
{
    const struct reason *reason = cycle->cluster->features->generic_taint_message
                                      ? &tainted
                                      : get_named_reason(opaque, cycle, node);
    EACH (taint, node->state.taints)
        if (taint->effect != EFFECT_PREFER_NO_SCHEDULE &&
            !tolerations_find_match(cycle->pod->spec.rules->tolerations, taint))
            filter_failures_add(failures, reason, "has the taint %s%s%s:%s", taint->key,
                                taint->value ? "=" : "", taint->value ? taint->value : "",
                                taint_effect_names[taint->effect]);
}

/* The number of untolerated PreferNoSchedule taints in each distinct taint list. */
struct intolerable_taints {
    const uint64_t *nodes; /* those with a count above 0; NULL if there are none */
    int32_t counts[];
};

static const struct intolerable_taints *
count_intolerable_taints(struct cluster *cluster, const struct tolerations *tolerations)
{
    const struct topology *sets = cluster->columns.taint_sets;
    size_t size = sizeof(struct intolerable_taints) + sets->values.count * sizeof(int32_t);
    bool is_new_entry;
    struct intolerable_taints *intolerable =
        node_cache_get(cluster, tolerations, &tainted, size, &is_new_entry);
    bool has_any = false;
    for (uint32_t set = 1; is_new_entry && set < sets->values.count; set++) {
        const struct taints *taints = sets->values.items[set];
        EACH (taint, taints)
            intolerable->counts[set] += taint->effect == EFFECT_PREFER_NO_SCHEDULE &&
                                        !tolerations_find_match(tolerations, taint);
        has_any |= intolerable->counts[set] > 0;
    }
    if (has_any) {
        uint64_t *nodes = node_cache_get_set(cluster, intolerable, &tainted, &is_new_entry);
        node_set_fill_by_domain(cluster, nodes, sets, intolerable->counts);
        intolerable->nodes = nodes;
    }
    return intolerable;
}

static enum score_status score_nodes(void *state, struct cycle *cycle,
                                     const struct score_batch *batch, int32_t *scores)
{
    (void)state;
    const struct intolerable_taints *intolerable =
        cycle->cluster->columns.taint_sets->values.count > 1
            ? count_intolerable_taints(cycle->cluster, cycle->pod->spec.rules->tolerations)
            : NULL;
    if (!intolerable || !intolerable->nodes ||
        !score_batch_intersects_set(batch, intolerable->nodes)) {
        scores[0] = MAX_SCORE;
        return SCORE_UNIFORM;
    }
    score_batch_add_by_domain(batch, cycle->cluster->columns.taint_sets, intolerable->counts, 1,
                              scores);
    score_batch_normalize(batch, true, scores);
    return SCORE_PER_NODE;
}

static bool get_queueing_hint(void *state, struct cluster *cluster, const struct pod *pod,
                              const struct cluster_event *event)
{
    (void)state, (void)cluster;
    if (event->kind == CLUSTER_EVENT_OWN_TOLERATIONS)
        return true;
    const struct tolerations *tolerations = pod->spec.rules->tolerations;
    return !taints_find_untolerated(event->node->state.taints, tolerations) &&
           (!event->node_before ||
            taints_find_untolerated(event->node_before->taints, tolerations));
}

const struct plugin plugin_taint_toleration = {
    .name = "TaintToleration",
    .signature = SIGNATURE_TOLERATIONS,
    .normalizes_scores = true,
    .points = AT(FILTER) | AT(PRE_SCORE) | AT(SCORE),
    .state_size = sizeof(struct state),
    .close = close_plugin,
    .pre_filter = pre_filter,
    .filter = filter_nodes,
    .filter_word_run = filter_word_run,
    .explain = explain_node,
    .score = score_nodes,
    .events_to_register =
        CLUSTER_EVENT_NODE_ADDED | CLUSTER_EVENT_NODE_TAINTS | CLUSTER_EVENT_OWN_TOLERATIONS,
    .queueing_hint = get_queueing_hint,
    .ignores_pods = true,
    .needs_pre_score = true,
};
