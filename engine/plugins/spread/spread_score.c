/* PodTopologySpread's score, from the ScheduleAnyway constraints.
 * Upstream: framework/plugins/podtopologyspread/scoring.go. */
#include "engine/base/gather.h"
#include "engine/plugins/spread/spread_constraints.h"

#include <math.h>

struct scoring_pass {
    struct cycle *cycle;
    const struct score_batch *batch;
    const uint64_t *labelled; /* the nodes that are scored; NULL for all */
    const int32_t *counted;   /* by lane: the mask of `batch`, restricted to `labelled` */
    int counted_nodes;
    bool allows_missing_labels; /* a missing label reads as the empty value */
};

VECTORISED static uint64_t get_domain_mask(const int32_t *domain, const int32_t *counted, int lanes,
                                           uint64_t possible)
{
    uint64_t seen = 0;
    for (int first = 0; first < lanes && (possible & ~seen); first += LANE_GROUP) {
        NO_UNROLL
        for (int lane = first; lane < first + LANE_GROUP; lane++)
            seen |= (uint64_t)(counted[lane] & 1) << (uint64_t)domain[lane];
    }
    return seen;
}

/* Returns the number of domains of the counted nodes; `merged` and domain 0 count as one. */
static int count_domains(const struct scoring_pass *pass, const struct topology *topology,
                         const int32_t *domain, int32_t merged)
{
    int words = bitset_word_count((int)topology->values.count);
    uint64_t *seen = arena_alloc_zeroed(&pass->cycle->arena, (size_t)words * sizeof *seen);
    if (words == 1) {
        uint64_t possible =
            low_bit_mask((int)topology->values.count) - !topology->has_unlabelled_nodes;
        seen[0] = get_domain_mask(domain, pass->counted, pass->batch->lanes, possible);
    } else {
        for (int lane = 0; lane < pass->batch->lanes; lane++)
            if (pass->counted[lane])
                bitset_set(seen, domain[lane]);
    }
    int count = -(merged && bitset_test(seen, 0) && bitset_test(seen, merged));
    for (int word = 0; word < words; word++)
        count += count_set_bits(seen[word]);
    return count;
}

/* One rule's term of the sum. */
struct rule_term {
    const int32_t *domain; /* by lane; NULL if every node has the label */
    const int32_t *pods;   /* by lane */
    double weight, skew_offset;
};

static ALWAYS_INLINE double get_term(const struct rule_term *term, bool has_domain, int lane)
{
    double value = term->pods[lane] * term->weight + term->skew_offset;
    return !has_domain || term->domain[lane] ? value : 0;
}

static ALWAYS_INLINE int32_t round_sum(double sum)
{
    return (int32_t)MIN(sum + 0.5, (double)INT32_MAX);
}

/* Sets `scores` to the rounded sums of the `count` `terms`. The usual cases take one pass. */
VECTORISED static void sum_terms(const struct score_batch *batch, const struct rule_term *terms,
                                 size_t count, int32_t *restrict scores)
{
    int lanes = score_batch_get_lane_count(batch);
    struct rule_term first = terms[0];
    struct rule_term last = terms[count - 1];
    if (count <= 2 && !first.domain && !last.domain) {
        for (int lane = 0; lane < lanes; lane++)
            scores[lane] = round_sum(get_term(&first, false, lane) +
                                     (count == 2 ? get_term(&last, false, lane) : 0));
        return;
    }
    double *restrict sums = score_batch_alloc_zeroed(batch, sizeof *sums);
    for (size_t i = 0; i < count; i++) {
        struct rule_term term = terms[i];
        for (int lane = 0; lane < lanes; lane++)
            sums[lane] += get_term(&term, term.domain, lane);
    }
    for (int lane = 0; lane < lanes; lane++)
        scores[lane] = round_sum(sums[lane]);
}

static const int32_t *gather_pod_counts(const struct scoring_pass *pass,
                                        const struct spread_rule *rule, const int32_t *domain,
                                        int32_t merged)
{
    struct cluster *cluster = pass->cycle->cluster;
    const struct domain_counts *counts_by_domain = spread_count_pods(
        cluster, rule, rule->topology,
        spread_get_included_nodes(cluster, rule, pass->cycle->pod, pass->labelled));
    int32_t *pods = score_batch_alloc(pass->batch, sizeof *pods);
    gather_from_table(pods, counts_by_domain->counts, rule->topology->values.count, domain,
                      (size_t)pass->batch->lanes);
    for (int lane = 0; merged && lane < pass->batch->lanes; lane++)
        pods[lane] += domain[lane] == merged ? counts_by_domain->unlabelled : 0;
    return pods;
}

static struct rule_term make_term(const struct scoring_pass *pass, const struct spread_rule *rule)
{
    const struct topology *topology = rule->topology;
    bool is_hostname = topology->key == label_hostname;
    const int32_t *domain = !is_hostname || topology->has_unlabelled_nodes
                                ? score_batch_gather_integers(pass->batch, topology->domain)
                                : NULL;
    const int32_t *pods;
    int domains;
    if (is_hostname) {
        pods = score_batch_gather_integers(
            pass->batch, spread_count_pods(pass->cycle->cluster, rule, NULL, NULL)->counts);
        domains = pass->counted_nodes;
    } else {
        int32_t merged =
            pass->allows_missing_labels ? topology_find_domain(rule->topology, symbol_empty) : 0;
        pods = gather_pod_counts(pass, rule, domain, merged);
        domains = count_domains(pass, rule->topology, domain, merged);
    }
    return (struct rule_term){topology->has_unlabelled_nodes ? domain : NULL, pods,
                              log(domains + 2), rule->constraint->max_skew - 1};
}

static void normalize_scores(const struct scoring_pass *pass, int32_t *scores)
{
    const int32_t *counted = pass->counted;
    struct score_range range = score_batch_get_range(pass->batch, counted, scores);
    score_batch_scale(pass->batch, counted, range.high ? (int64_t)range.high + range.low : 1, -1,
                      MAX(range.high, 1), scores);
}

static void exclude_unlabelled_nodes(struct scoring_pass *pass)
{
    const struct score_batch *batch = pass->batch;
    int32_t *counted = score_batch_alloc(batch, sizeof *counted);
    pass->counted_nodes = 0;
    for (int lane = 0; lane < batch->lanes; lane++) {
        counted[lane] = pass->counted[lane] & -bitset_test(pass->labelled, batch->position[lane]);
        pass->counted_nodes -= counted[lane];
    }
    pass->counted = counted;
}

enum score_status spread_score_nodes(const struct pod_topology_spread_args *args,
                                     struct spread_rules *rules, struct cycle *cycle,
                                     const struct score_batch *batch, int32_t *scores)
{
    if (!spread_get_rules(cycle->cluster, args, cycle->pod, true, rules, &cycle->message))
        return SCORE_ERROR;
    if (!rules->list.count)
        return SCORE_SKIP;
    struct scoring_pass pass = {
        .cycle = cycle,
        .batch = batch,
        .labelled =
            rules->system_defaults ? NULL : spread_get_labelled_nodes(cycle->cluster, rules),
        .counted = score_batch_get_mask(batch),
        .counted_nodes = batch->node_count,
        .allows_missing_labels = rules->system_defaults,
    };
    if (pass.labelled)
        exclude_unlabelled_nodes(&pass);
    if (!pass.counted_nodes)
        return SCORE_UNIFORM;
    struct rule_term *terms = arena_alloc(batch->arena, rules->list.count * sizeof *terms);
    for (uint32_t i = 0; i < rules->list.count; i++)
        terms[i] = make_term(&pass, &rules->list.items[i]);
    sum_terms(batch, terms, rules->list.count, scores);
    normalize_scores(&pass, scores);
    return SCORE_PER_NODE;
}
