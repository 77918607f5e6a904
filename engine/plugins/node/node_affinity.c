/* NodeAffinity applies a pod's nodeSelector and node affinity, and the profile's addedAffinity.
 * Upstream: framework/plugins/nodeaffinity. */
#include "engine/plugins/args.h"
#include "engine/plugins/registry.h"

static const struct reason not_enforced = {"node(s) didn't match scheduler-enforced node affinity",
                                           .unresolvable = true};
static const struct reason not_selected = {"node(s) didn't match Pod's node affinity/selector",
                                           .unresolvable = true};
static const struct reason not_named = {"node(s) didn't satisfy plugin(s) [NodeAffinity]",
                                        .unresolvable = true};

struct state {
    struct node_affinity_args added;
    const uint64_t *enforced, *selected;
};

static void open_plugin(void *opaque, const void *args, struct cluster *cluster)
{
    (void)cluster;
    struct state *state = opaque;
    if (args)
        state->added = *(const struct node_affinity_args *)args;
}

static bool is_name_requirement(const struct requirement *field)
{
    return field->key == field_metadata_name && field->op == OPERATOR_IN;
}

static const struct requirement *find_name_field(const struct node_term *term)
{
    EACH (field, term->fields)
        if (is_name_requirement(field))
            return field;
    return NULL;
}

static bool term_allows_name(const struct node_term *term, symbol_t name)
{
    EACH (field, term->fields)
        if (is_name_requirement(field) && !symbols_contain(field->values, name))
            return false;
    return true;
}

/* If every term of `required` names its nodes, as for DaemonSet pods, restricts `cycle` to them. */
static void collect_node_names(struct cycle *cycle, const struct node_selector *required)
{
    EACH (term, required)
        if (!find_name_field(term))
            return;
    EACH (term, required) {
        cycle->unnamed_node_reason = &not_named;
        const struct symbols *names = find_name_field(term)->values;
        EACH (name, names)
            if (term_allows_name(term, *name))
                VECTOR_PUSH(&cycle->node_names, *name);
    }
}

static enum pre_filter_status pre_filter(void *opaque, struct cycle *cycle)
{
    struct state *state = opaque;
    const struct pod_rules *rules = cycle->pod->spec.rules;
    if (!rules->required_nodes && !rules->node_selector && !state->added.required)
        return PRE_FILTER_SKIP;
    state->enforced = node_set_match_selector(cycle->cluster, state->added.required);
    state->selected = node_set_match_pod_rules(cycle->cluster, rules);
    collect_node_names(cycle, rules->required_nodes);
    if (cycle->unnamed_node_reason && !cycle->node_names.count) {
        string_buffer_append(&cycle->message, "pod affinity terms conflict");
        return PRE_FILTER_REJECT;
    }
    return PRE_FILTER_SUCCESS;
}

static void filter_word_run(void *opaque, struct cycle *cycle, struct word_run run)
{
    (void)cycle;
    const struct state *state = opaque;
    word_run_intersect(run, state->enforced);
    word_run_intersect(run, state->selected);
}

static void filter_nodes(void *opaque, struct cycle *cycle, struct span span,
                         struct filter_result *result)
{
    (void)cycle;
    const struct state *state = opaque;
    filter_result_reject(result, &not_enforced, span_exclude_set(span, state->enforced));
    filter_result_reject(result, &not_selected,
                         span_exclude_set(span, state->selected) & ~result->rejected);
}

static void explain_label(const struct node *node, symbol_t key, struct filter_failures *failures)
{
    symbol_t value = labels_get(node->state.labels, key);
    if (value)
        filter_failures_add(failures, &not_selected, "has the label %s=%s", key, value);
    else
        filter_failures_add(failures, &not_selected, "has no label %s", key);
}

static void explain_required(const struct node_selector *required, const struct node *node,
                             struct filter_failures *failures)
{
    uint32_t before = failures->list.count;
    if (required->count == 1)
        EACH (requirement, required->items[0].labels)
            if (!requirement_accepts(requirement, labels_get(node->state.labels, requirement->key)))
                explain_label(node, requirement->key, failures);
    if (failures->list.count == before)
        filter_failures_add(failures, &not_selected,
                            "matches no term of the required node affinity");
}

static void explain_node(void *opaque, struct cycle *cycle, const struct node *node,
                         struct filter_failures *failures)
{
    const struct state *state = opaque;
    const struct pod_rules *rules = cycle->pod->spec.rules;
    if (!node_selector_matches(state->added.required, node->name, node->state.labels))
        filter_failures_add(failures, &not_enforced, "is outside the profile's addedAffinity");
    EACH (label, rules->node_selector)
        if (labels_get(node->state.labels, label->key) != label->value)
            explain_label(node, label->key, failures);
    if (!node_selector_matches(rules->required_nodes, node->name, node->state.labels))
        explain_required(rules->required_nodes, node, failures);
}

/* An invalid required term matches nothing, but an invalid preferred term fails the attempt. */
static bool validate_preferences(const struct node_preferences *preferences,
                                 struct string_buffer *message)
{
    EACH (preference, preferences) {
        const struct selector *labels = preference->term.labels;
        const struct selector *part =
            selector_find_unparsable(labels) ? labels : preference->term.fields;
        const struct requirement *invalid = selector_find_unparsable(part);
        if (invalid && preference->weight) {
            string_buffer_printf(message, "[%td].%s[%td].", preference - preferences->items,
                                 part == labels ? "matchExpressions" : "matchFields",
                                 invalid - part->items);
            requirement_describe_error(invalid, message);
            return false;
        }
    }
    return true;
}

static void add_preferences(struct cycle *cycle, const struct score_batch *batch,
                            const struct node_preferences *preferences, int32_t *scores)
{
    EACH (preference, preferences)
        score_batch_add_by_set(batch, node_set_match_term(cycle->cluster, &preference->term),
                               (int32_t)preference->weight, scores);
}

static enum score_status score_nodes(void *opaque, struct cycle *cycle,
                                     const struct score_batch *batch, int32_t *scores)
{
    const struct state *state = opaque;
    const struct node_preferences *own = cycle->pod->spec.rules->preferred_nodes;
    if (!own && !state->added.preferred)
        return cycle->may_skip_score ? SCORE_SKIP : SCORE_UNIFORM;
    if (!validate_preferences(own, &cycle->message))
        return SCORE_ERROR;
    add_preferences(cycle, batch, state->added.preferred, scores);
    add_preferences(cycle, batch, own, scores);
    score_batch_normalize(batch, false, scores);
    return SCORE_PER_NODE;
}

static bool get_queueing_hint(void *opaque, struct cluster *cluster, const struct pod *pod,
                              const struct cluster_event *event)
{
    (void)cluster;
    const struct state *state = opaque;
    const struct node *node = event->node;
    return node_selector_matches(state->added.required, node->name, node->state.labels) &&
           pod_rules_accept_node(pod->spec.rules, node->name, node->state.labels) &&
           !(event->node_before &&
             pod_rules_accept_node(pod->spec.rules, node->name, event->node_before->labels));
}

const struct plugin plugin_node_affinity = {
    .name = "NodeAffinity",
    .signature = SIGNATURE_NODE_RULES,
    .normalizes_scores = true,
    .points = AT(PRE_FILTER) | AT(FILTER) | AT(PRE_SCORE) | AT(SCORE),
    .state_size = sizeof(struct state),
    .open = open_plugin,
    .pre_filter = pre_filter,
    .filter = filter_nodes,
    .filter_word_run = filter_word_run,
    .explain = explain_node,
    .score = score_nodes,
    .events_to_register = CLUSTER_EVENT_NODE_ADDED | CLUSTER_EVENT_NODE_LABELS,
    .queueing_hint = get_queueing_hint,
    .ignores_pods = true,
};
