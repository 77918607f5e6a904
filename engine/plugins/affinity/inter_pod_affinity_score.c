/* InterPodAffinity's score: the pod's preferred terms, and the terms of existing pods that match
 * it. */
#include "engine/plugins/affinity/inter_pod_affinity.h"

struct scoring_pass {
    struct cluster *cluster;
    const struct score_batch *batch;
    int32_t *scores;
    bool any;
};

static void add_counts(struct scoring_pass *pass, struct node_counts *counts, symbol_t topology_key,
                       int32_t weight)
{
    if (!counts->entries.count || !weight)
        return;
    const struct topology *topology = columns_get_topology(&pass->cluster->columns, topology_key);
    const struct domain_counts *counts_by_domain =
        domain_counts_get(pass->cluster, counts, topology, NULL);
    pass->any |= counts_by_domain->total != 0;
    score_batch_add_by_domain(pass->batch, topology, counts_by_domain->counts, weight,
                              pass->scores);
}

static void add_own_terms(struct scoring_pass *pass, const struct pod *pod, enum term_list list,
                          int32_t sign)
{
    struct pod_index *index = &pass->cluster->index;
    EACH (term, pod->spec.rules->terms[list]) {
        struct matcher *matcher = pod_index_get_term_matcher(index, pod_namespace(pod), term);
        add_counts(pass, matcher_get_node_counts(index, matcher, PODS_ALL), term->topology_key,
                   sign * (int32_t)term->weight);
    }
}

VECTORISED static void normalize_scores(const struct score_batch *batch, int32_t *restrict scores)
{
    const int32_t *feasible = score_batch_get_mask(batch);
    struct score_range range = score_batch_get_range(batch, feasible, scores);
    double spread = MAX((double)range.high - range.low, 1.0);
    for (int lane = 0, lanes = score_batch_get_lane_count(batch); lane < lanes; lane++)
        scores[lane] =
            (int32_t)(MAX_SCORE * (((scores[lane] - range.low) & feasible[lane]) / spread));
}

enum score_status affinity_score_nodes(const struct inter_pod_affinity_args *args,
                                       struct cycle *cycle, const struct score_batch *batch,
                                       int32_t *scores)
{
    const struct pod *pod = cycle->pod;
    const struct pod_terms *const *terms = pod->spec.rules->terms;
    if (terms[TERMS_PREFERRED_AFFINITY] || terms[TERMS_PREFERRED_ANTI_AFFINITY]) {
        if (!affinity_validate_terms(pod, &cycle->message))
            return SCORE_ERROR;
    } else if (args->ignore_preferred_terms_of_existing_pods) {
        return SCORE_SKIP;
    }

    struct scoring_pass pass = {cycle->cluster, batch, scores, false};
    add_own_terms(&pass, pod, TERMS_PREFERRED_AFFINITY, +1);
    add_own_terms(&pass, pod, TERMS_PREFERRED_ANTI_AFFINITY, -1);
    const int32_t weights[TERM_LIST_COUNT] = {
        [TERMS_REQUIRED_AFFINITY] = args->hard_pod_affinity_weight,
        [TERMS_PREFERRED_AFFINITY] = +1,
        [TERMS_PREFERRED_ANTI_AFFINITY] = -1,
    };
    EACH_IN (matcher, &pod->class->matchers)
        EACH_IN (carried, &(*matcher)->existing_terms)
            add_counts(&pass, &(*carried)->counts, (*carried)->topology_key,
                       weights[(*carried)->list]);
    if (!pass.any)
        return SCORE_SKIP;
    normalize_scores(batch, scores);
    return SCORE_PER_NODE;
}
