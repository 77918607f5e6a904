/* InterPodAffinity applies the pod's affinity and anti-affinity terms, and the anti-affinity terms
 * of existing pods.
 *
 * Upstream: framework/plugins/interpodaffinity. */
#include "engine/plugins/affinity/inter_pod_affinity.h"

#include "engine/plugins/registry.h"

static const struct reason no_affinity = {"node(s) didn't match pod affinity rules",
                                          .unresolvable = true};
static const struct reason own_anti_affinity = {
    .text = "node(s) didn't match pod anti-affinity rules",
};
static const struct reason existing_anti_affinity = {
    .text = "node(s) didn't satisfy existing pods anti-affinity rules",
};

struct counter {
    const struct matcher *matcher;
    const struct domain_counts *counts_by_domain;
};

/* One of the filter's three checks: counters of matching pods by topology domain. */
struct term_check {
    VECTOR(struct counter) counters;
    int32_t simulated_delta; /* matching pods that add_remove_pod added to the node */
};

struct state {
    const struct inter_pod_affinity_args *args;
    struct term_check affinity, own_anti, existing_anti;
    bool matches_itself; /* then it may be placed while no other pod matches */
};

static void open_plugin(void *state, const void *args, struct cluster *cluster)
{
    (void)cluster;
    ((struct state *)state)->args = args;
}

static void close_plugin(void *opaque)
{
    struct state *state = opaque;
    VECTOR_FREE(&state->affinity.counters);
    VECTOR_FREE(&state->own_anti.counters);
    VECTOR_FREE(&state->existing_anti.counters);
}

bool affinity_validate_terms(const struct pod *pod, struct string_buffer *message)
{
    for (enum term_list list = 0; list < TERM_LIST_COUNT; list++) {
        const struct pod_terms *terms = pod->spec.rules->terms[list];
        const struct requirement *invalid = terms ? pod_terms_find_invalid(terms) : NULL;
        if (invalid) {
            string_buffer_append(message, "parsing pod: ");
            requirement_describe_error(invalid, message);
            return false;
        }
    }
    return true;
}

static void add_own_counter(struct term_check *check, struct cluster *cluster,
                            struct matcher *matcher, const struct pod_term *term)
{
    const struct domain_counts *counts_by_domain =
        domain_counts_get(cluster, matcher_get_node_counts(&cluster->index, matcher, PODS_ALL),
                          columns_get_topology(&cluster->columns, term->topology_key), NULL);
    VECTOR_PUSH(&check->counters, (struct counter){matcher, counts_by_domain});
}

static void add_existing_anti_affinity_counters(struct term_check *check, struct cluster *cluster,
                                                const struct pod *pod)
{
    EACH_IN (matcher, &pod->class->matchers) {
        EACH_IN (each, &(*matcher)->existing_terms) {
            struct existing_term *carried = *each;
            if (carried->list != TERMS_REQUIRED_ANTI_AFFINITY || !carried->counts.entries.count)
                continue;
            const struct domain_counts *counts_by_domain = domain_counts_get(
                cluster, &carried->counts,
                columns_get_topology(&cluster->columns, carried->topology_key), NULL);
            if (counts_by_domain->total)
                VECTOR_PUSH(&check->counters, (struct counter){*matcher, counts_by_domain});
        }
    }
}

static enum pre_filter_status pre_filter(void *opaque, struct cycle *cycle)
{
    struct state *state = opaque;
    struct cluster *cluster = cycle->cluster;
    const struct pod *pod = cycle->pod;
    const struct pod_terms *affinity = pod->spec.rules->terms[TERMS_REQUIRED_AFFINITY];
    const struct pod_terms *anti_affinity = pod->spec.rules->terms[TERMS_REQUIRED_ANTI_AFFINITY];
    if (!affinity_validate_terms(pod, &cycle->message))
        return PRE_FILTER_REJECT;
    state->affinity.counters.count = 0;
    state->own_anti.counters.count = 0;
    state->existing_anti.counters.count = 0;

    if (affinity) {
        cycle->is_non_monotonic = true;
        /* One pod must satisfy all of the terms. */
        struct matcher *matcher =
            pod_index_get_all_terms_matcher(&cluster->index, pod_namespace(pod), affinity);
        state->matches_itself = matcher_matches(matcher, pod->class);
        EACH (term, affinity)
            add_own_counter(&state->affinity, cluster, matcher, term);
    }
    EACH (term, anti_affinity)
        add_own_counter(&state->own_anti, cluster,
                        pod_index_get_term_matcher(&cluster->index, pod_namespace(pod), term),
                        term);
    add_existing_anti_affinity_counters(&state->existing_anti, cluster, pod);
    return affinity || anti_affinity || state->existing_anti.counters.count ? PRE_FILTER_SUCCESS
                                                                            : PRE_FILTER_SKIP;
}

static uint64_t get_nodes_above(const struct domain_counts *counts_by_domain, struct span span,
                                int32_t limit)
{
    const struct topology *topology = counts_by_domain->topology;
    if (counts_by_domain->occupied && !limit)
        return counts_by_domain->occupied[span.first / WORD_BITS] >> span.first % WORD_BITS;
    return mask_domains_above(counts_by_domain->counts, topology->values.count,
                              topology->domain + span.first, span.count, limit);
}

static uint64_t get_nodes_lacking_affinity(const struct state *state, struct cluster *cluster,
                                           struct span span)
{
    const struct term_check *check = &state->affinity;
    uint64_t unlabelled = 0;
    uint64_t unmatched = 0;
    int64_t total_matches = 0;
    EACH_IN (counter, &check->counters) {
        unlabelled |= span_exclude_set(
            span, node_set_match_label_key(cluster, counter->counts_by_domain->topology->key));
        unmatched |= ~get_nodes_above(counter->counts_by_domain, span, -check->simulated_delta);
        total_matches += counter->counts_by_domain->total + check->simulated_delta;
    }
    return span.nodes & (unlabelled | (!total_matches && state->matches_itself ? 0 : unmatched));
}

/* Returns the nodes of `span` whose domain contains a pod that `check` counts. */
static uint64_t get_occupied_nodes(const struct term_check *check, struct span span)
{
    if (span.count == 1) {
        int32_t pods = check->simulated_delta;
        EACH_IN (counter, &check->counters)
            pods += counter->counts_by_domain
                        ->counts[counter->counts_by_domain->topology->domain[span.first]];
        return pods > 0;
    }
    uint64_t nodes = 0;
    EACH_IN (counter, &check->counters)
        nodes |= counter->counts_by_domain->total
                     ? get_nodes_above(counter->counts_by_domain, span, 0)
                     : 0;
    return nodes & span.nodes;
}

static void filter_nodes(void *opaque, struct cycle *cycle, struct span span,
                         struct filter_result *result)
{
    const struct state *state = opaque;
    filter_result_reject(result, &no_affinity,
                         get_nodes_lacking_affinity(state, cycle->cluster, span));
    filter_result_reject(result, &own_anti_affinity,
                         get_occupied_nodes(&state->own_anti, span) & ~result->rejected);
    if (span.nodes & ~result->rejected)
        filter_result_reject(result, &existing_anti_affinity,
                             get_occupied_nodes(&state->existing_anti, span) & ~result->rejected);
}

static void explain_occupied(const struct term_check *check, const struct reason *reason,
                             const char *relation, const struct node *node,
                             struct filter_failures *failures)
{
    EACH_IN (counter, &check->counters) {
        const struct topology *topology = counter->counts_by_domain->topology;
        int32_t pods = counter->counts_by_domain->counts[topology->domain[node->position]];
        if (pods)
            filter_failures_add(failures, reason, "shares its %s with %d pod%s %s", topology->key,
                                pods, pods == 1 ? "" : "s", relation);
    }
}

static void explain_node(void *opaque, struct cycle *cycle, const struct node *node,
                         struct filter_failures *failures)
{
    const struct state *state = opaque;
    if (get_nodes_lacking_affinity(state, cycle->cluster, span_from_position(node->position)))
        filter_failures_add(failures, &no_affinity, "is near no pod that it must be near");
    explain_occupied(&state->own_anti, &own_anti_affinity, "that it must avoid", node, failures);
    explain_occupied(&state->existing_anti, &existing_anti_affinity, "that must avoid it", node,
                     failures);
}

static void add_remove_pod(void *opaque, struct cycle *cycle, const struct pod *pod,
                           const struct node *node, int sign)
{
    struct state *state = opaque;
    if (state->affinity.counters.count &&
        matcher_matches(state->affinity.counters.items[0].matcher, pod->class))
        state->affinity.simulated_delta += sign;
    EACH_IN (counter, &state->own_anti.counters)
        if (counter->counts_by_domain->topology->domain[node->position] &&
            matcher_matches(counter->matcher, pod->class))
            state->own_anti.simulated_delta += sign;
    const struct pod_terms *existing_terms = pod->spec.rules->terms[TERMS_REQUIRED_ANTI_AFFINITY];
    EACH (term, existing_terms) {
        const struct matcher *matcher =
            pod_index_get_existing_term_matcher(&cycle->cluster->index, pod_namespace(pod), term);
        if (matcher_matches(matcher, cycle->pod->class) &&
            !pod_terms_find_invalid(existing_terms) &&
            labels_get(node->state.labels, term->topology_key))
            state->existing_anti.simulated_delta += sign;
    }
}

static enum score_status score_nodes(void *state, struct cycle *cycle,
                                     const struct score_batch *batch, int32_t *scores)
{
    return affinity_score_nodes(((const struct state *)state)->args, cycle, batch, scores);
}

static unsigned sign_pod(const void *opaque, const struct pod *pod)
{
    const struct inter_pod_affinity_args *args = opaque;
    for (enum term_list list = 0; list < TERM_LIST_COUNT; list++)
        if (pod->spec.rules->terms[list])
            return 0;
    return args->ignore_preferred_terms_of_existing_pods ? SIGNATURE_EMPTY : SIGNATURE_LABELS;
}

const struct plugin plugin_inter_pod_affinity = {
    .name = "InterPodAffinity",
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
    .events_to_register = CLUSTER_EVENT_POD_BOUND | CLUSTER_EVENT_POD_DELETED |
                          CLUSTER_EVENT_POD_LABELS | CLUSTER_EVENT_OWN_LABELS |
                          CLUSTER_EVENT_NODE_ADDED | CLUSTER_EVENT_NODE_LABELS,
    .queueing_hint = affinity_get_queueing_hint,
    .needs_pre_filter = true,
    .needs_pre_score = true,
};
