/* PodTopologySpread limits the skew of matching pods across the values of a node label. This is its
 * filter; spread_score.c has its score.
 *
 * Upstream: framework/plugins/podtopologyspread. */
#include "engine/plugins/registry.h"
#include "engine/plugins/spread/spread_constraints.h"

static const struct reason unlabelled = {
    "node(s) didn't match pod topology spread constraints (missing required label)",
    .unresolvable = true,
};
static const struct reason too_skewed = {
    .text = "node(s) didn't match pod topology spread constraints",
};

/* The topology domains of a node set. */
struct domains {
    int count;
    int32_t absent[]; /* by domain: INT32_MAX if none of the nodes is in it, else 0 */
};

/* The state of one DoNotSchedule constraint for this cycle. */
struct limit {
    const struct spread_rule *rule;
    const uint64_t *labelled, *included;
    const struct domains *domains;
    const int32_t *pods;      /* by domain */
    int32_t min_count;        /* the minimum of `pods` */
    int32_t second_min_count; /* equals `min_count` on a tie; negative until computed */
    int32_t max_above_min;    /* how far a domain may exceed the minimum before the pod is added */
    int32_t simulated_delta;  /* matching pods that add_remove_pod added to the node */
};

struct state {
    const struct pod_topology_spread_args *args;
    struct spread_rules hard, scratch;
    VECTOR(struct limit) limits;
};

static void open_plugin(void *state, const void *args, struct cluster *cluster)
{
    (void)cluster;
    ((struct state *)state)->args = args;
}

static void close_plugin(void *opaque)
{
    struct state *state = opaque;
    VECTOR_FREE(&state->hard.list);
    VECTOR_FREE(&state->scratch.list);
    VECTOR_FREE(&state->limits);
}

static const struct domains *get_domains(struct cluster *cluster, const struct topology *topology,
                                         const uint64_t *nodes)
{
    size_t size = sizeof(struct domains) + topology->values.count * sizeof(int32_t);
    bool is_new_entry;
    struct domains *domains = node_cache_get(cluster, topology, nodes, size, &is_new_entry);
    if (!is_new_entry)
        return domains;
    for (uint32_t domain = 0; domain < topology->values.count; domain++)
        domains->absent[domain] = INT32_MAX;
    for (int position = 0; position < cluster->columns.count; position++)
        if (!nodes || bitset_test(nodes, position))
            domains->absent[topology->domain[position]] = 0;
    for (uint32_t domain = 0; domain < topology->values.count; domain++)
        domains->count += !domains->absent[domain];
    return domains;
}

VECTORISED static int32_t get_min_count(const struct limit *limit, int from, int to)
{
    int32_t min_count = INT32_MAX;
    for (int domain = from; domain < to; domain++) {
        int32_t pods = limit->pods[domain] | limit->domains->absent[domain];
        min_count = MIN(min_count, pods);
    }
    return min_count;
}

static int get_domain_count(const struct limit *limit)
{
    return (int)limit->rule->topology->values.count;
}

static enum pre_filter_status pre_filter(void *opaque, struct cycle *cycle)
{
    struct state *state = opaque;
    struct cluster *cluster = cycle->cluster;
    if (!spread_get_rules(cluster, state->args, cycle->pod, false, &state->hard, &cycle->message))
        return PRE_FILTER_ERROR;
    if (!state->hard.list.count)
        return PRE_FILTER_SKIP;
    const uint64_t *fully_labelled = spread_get_labelled_nodes(cluster, &state->hard);
    state->limits.count = 0;
    EACH_IN (rule, &state->hard.list) {
        struct limit limit = {
            .rule = rule,
            .labelled = node_set_match_label_key(cluster, rule->topology->key),
            .included = spread_get_included_nodes(cluster, rule, cycle->pod, fully_labelled),
            .second_min_count = -1,
            .max_above_min =
                rule->constraint->max_skew - matcher_matches(rule->matcher, cycle->pod->class),
        };
        limit.domains = get_domains(cluster, rule->topology, limit.included);
        limit.pods = spread_count_pods(cluster, rule, rule->topology, limit.included)->counts;
        limit.min_count = get_min_count(&limit, 0, get_domain_count(&limit));
        VECTOR_PUSH(&state->limits, limit);
    }
    return PRE_FILTER_SUCCESS;
}

static int32_t get_min_count_excluding(struct limit *limit, int domain)
{
    if (limit->pods[domain] > limit->min_count)
        return limit->min_count;
    if (limit->second_min_count < 0) {
        int32_t before = get_min_count(limit, 0, domain);
        int32_t after = get_min_count(limit, domain + 1, get_domain_count(limit));
        limit->second_min_count = MIN(before, after);
    }
    return limit->second_min_count;
}

/* Returns the largest pod count of `domain` at which the pod may still be added. */
static int32_t get_max_allowed(struct limit *limit, int domain)
{
    int64_t min_count = limit->min_count;
    if (limit->domains->count < MAX(limit->rule->constraint->min_domains, 1)) {
        min_count = 0;
    } else if (limit->simulated_delta) {
        min_count = get_min_count_excluding(limit, domain);
        min_count = MIN(min_count, limit->pods[domain] + limit->simulated_delta);
    }
    return (int32_t)MIN(min_count + limit->max_above_min - limit->simulated_delta, INT32_MAX);
}

static void filter_nodes(void *opaque, struct cycle *cycle, struct span span,
                         struct filter_result *result)
{
    (void)cycle;
    struct state *state = opaque;
    EACH_IN (limit, &state->limits) {
        const int32_t *domain = limit->rule->topology->domain + span.first;
        filter_result_reject(result, &unlabelled,
                             span_exclude_set(span, limit->labelled) & ~result->rejected);
        uint64_t skewed = mask_domains_above(limit->pods, (size_t)get_domain_count(limit), domain,
                                             span.count, get_max_allowed(limit, *domain));
        filter_result_reject(result, &too_skewed, skewed & span.nodes & ~result->rejected);
    }
}

static void explain_node(void *opaque, struct cycle *cycle, const struct node *node,
                         struct filter_failures *failures)
{
    (void)cycle;
    struct state *state = opaque;
    EACH_IN (limit, &state->limits) {
        const struct topology *topology = limit->rule->topology;
        int domain = topology->domain[node->position];
        int32_t pods = limit->pods[domain];
        if (!domain) {
            filter_failures_add(failures, &unlabelled, "has no label %s", topology->key);
        } else if (pods > get_max_allowed(limit, domain)) {
            int32_t max_skew = limit->rule->constraint->max_skew;
            filter_failures_add(failures, &too_skewed,
                                "would make the skew %d in %s=%s, where maxSkew is %d",
                                max_skew + pods - get_max_allowed(limit, domain), topology->key,
                                (symbol_t)topology->values.items[domain], max_skew);
        }
    }
}

/* As upstream, this makes no exception for terminating pods or the empty selector. */
static void add_remove_pod(void *opaque, struct cycle *cycle, const struct pod *pod,
                           const struct node *node, int sign)
{
    (void)cycle;
    struct state *state = opaque;
    EACH_IN (limit, &state->limits)
        if ((!limit->included || bitset_test(limit->included, node->position)) &&
            matcher_matches(limit->rule->matcher, pod->class))
            limit->simulated_delta += sign;
}

static enum score_status score_nodes(void *opaque, struct cycle *cycle,
                                     const struct score_batch *batch, int32_t *scores)
{
    struct state *state = opaque;
    return spread_score_nodes(state->args, &state->scratch, cycle, batch, scores);
}

static bool has_all_keys(const struct spread_rules *rules, const struct labels *labels)
{
    EACH_IN (rule, &rules->list)
        if (!labels_get(labels, rule->topology->key))
            return false;
    return true;
}

static bool is_node_event_relevant(const struct spread_rules *rules,
                                   const struct cluster_event *event)
{
    const struct node_state *now = &event->node->state;
    const struct node_state *before = event->node_before;
    bool has_keys = has_all_keys(rules, now->labels);
    if (!before || has_keys != has_all_keys(rules, before->labels))
        return before || has_keys;
    bool differs = now->taints != before->taints;
    EACH_IN (rule, &rules->list)
        differs |= labels_get(now->labels, rule->topology->key) !=
                   labels_get(before->labels, rule->topology->key);
    return has_keys && differs;
}

static bool any_rule_matches(const struct spread_rules *rules, const struct pod *pod,
                             const struct labels *labels)
{
    EACH_IN (rule, &rules->list)
        if (matcher_matches_labels(rule->matcher, pod_namespace(pod), NULL, labels))
            return true;
    return false;
}

/* Fast path: every binding is checked against every unschedulable pod, and few match. */
static bool is_unrelated_pod(const struct pod *pod, const struct pod *other)
{
    EACH (constraint, pod->spec.rules->spread)
        if (!constraint->soft && selector_matches(constraint->selector, other->labels))
            return false;
    return pod->spec.rules->spread;
}

static bool get_queueing_hint(void *opaque, struct cluster *cluster, const struct pod *pod,
                              const struct cluster_event *event)
{
    struct state *state = opaque;
    struct spread_rules *rules = &state->scratch;
    if (event->is_nomination && !cluster->features->extended_affinity_hints)
        return false;
    if (event->kind & (CLUSTER_EVENT_POD_BOUND | CLUSTER_EVENT_POD_DELETED) &&
        is_unrelated_pod(pod, event->pod))
        return false;
    /* The selectors are valid, or the plugin could not have rejected the pod. */
    spread_get_rules(cluster, state->args, pod, false, rules, NULL);
    bool honors_taints = false;
    switch (event->kind) {
    case CLUSTER_EVENT_POD_BOUND:
    case CLUSTER_EVENT_POD_DELETED:
        return any_rule_matches(rules, event->pod, event->pod->labels);
    case CLUSTER_EVENT_POD_LABELS:
    case CLUSTER_EVENT_OWN_LABELS:
        return any_rule_matches(rules, event->pod, event->pod->labels) !=
               any_rule_matches(rules, event->pod, event->labels_before);
    case CLUSTER_EVENT_OWN_TOLERATIONS:
        EACH_IN (rule, &rules->list)
            honors_taints |= rule->constraint->honor_taints;
        return honors_taints;
    default:
        return is_node_event_relevant(rules, event);
    }
}

/* The selector of default constraints changes with Services and workloads. */
static const struct matcher *get_hint_matcher(void *opaque, struct cluster *cluster,
                                              const struct pod *pod)
{
    struct state *state = opaque;
    if (!pod->spec.rules->spread)
        return NULL;
    spread_get_rules(cluster, state->args, pod, false, &state->scratch, NULL);
    const struct matcher *matcher = NULL;
    EACH_IN (rule, &state->scratch.list) {
        if (matcher && rule->matcher != matcher)
            return NULL;
        matcher = rule->matcher;
    }
    return matcher;
}

static unsigned sign_pod(const void *opaque, const struct pod *pod)
{
    const struct pod_topology_spread_args *args = opaque;
    return args->has_list_defaults && !args->default_constraints && !pod->spec.rules->spread
               ? SIGNATURE_EMPTY
               : 0;
}

const struct plugin plugin_pod_topology_spread = {
    .name = "PodTopologySpread",
    .sign_pod = sign_pod,
    .normalizes_scores = true,
    .points = AT(PRE_FILTER) | AT(FILTER) | AT(PRE_SCORE) | AT(SCORE),
    .state_size = sizeof(struct state),
    .open = open_plugin,
    .close = close_plugin,
    .pre_filter = pre_filter,
    .filter = filter_nodes,
    .explain = explain_node,
    .add_remove_pod = add_remove_pod,
    .score = score_nodes,
    .events_to_register =
        CLUSTER_EVENT_POD_BOUND | CLUSTER_EVENT_POD_DELETED | CLUSTER_EVENT_POD_LABELS |
        CLUSTER_EVENT_OWN_LABELS | CLUSTER_EVENT_OWN_TOLERATIONS | CLUSTER_EVENT_NODE_ADDED |
        CLUSTER_EVENT_NODE_DELETED | CLUSTER_EVENT_NODE_LABELS | CLUSTER_EVENT_NODE_TAINTS,
    .queueing_hint = get_queueing_hint,
    .get_hint_matcher = get_hint_matcher,
    .needs_pre_filter = true,
    .needs_pre_score = true,
};
