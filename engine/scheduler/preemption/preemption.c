#include "engine/scheduler/preemption/preemption.h"

static const struct reason no_victims = {.text = "No preemption victims found for incoming pod"};
static const struct reason not_helpful = {.text = "Preemption is not helpful for scheduling"};

void preemption_free(struct preemption *preemption)
{
    VECTOR_FREE(&preemption->chosen.victims);
    VECTOR_FREE(&preemption->trial.victims);
    VECTOR_FREE(&preemption->reasons.counts);
    victim_workspace_free(&preemption->workspace);
}

/* The candidates found so far. Upstream keeps at most `limit` with and `limit` without PDB
 * violations. */
struct candidate_counts {
    int limit, non_violating, violating;
};

/* Counts a candidate. Returns false if there are too many of its kind to keep it. */
static bool count_candidate(struct candidate_counts *counts, bool is_violating)
{
    int *count = is_violating ? &counts->violating : &counts->non_violating;
    if (*count >= counts->limit)
        return false;
    ++*count;
    return true;
}

/* Returns true if a filter has failed in a trial, which excludes only that trial's node. */
static bool take_filter_error(struct preemption *preemption, struct cycle *cycle)
{
    if (!cycle->failed)
        return false;
    if (!preemption->error)
        preemption->error =
            intern_string(cycle->cluster->interner, string_buffer_get(&cycle->message));
    cycle->failed = false;
    string_buffer_clear(&cycle->message);
    return true;
}

static void run_trial(struct preemption *preemption, const struct framework_handle *handle,
                      struct candidate_counts *counts, struct node *node)
{
    const struct candidate *best_candidate = preemption->chosen.node ? &preemption->chosen : NULL;
    preemption->trial.node = node;
    enum trial_result result = victims_select(&preemption->workspace, handle, best_candidate,
                                              &preemption->trial, &preemption->reasons);
    if (take_filter_error(preemption, &handle->filtering->cycle))
        return;
    if (result != TRIAL_INFEASIBLE &&
        count_candidate(counts, preemption->trial.cost.violation_count) && result == TRIAL_BEST) {
        struct candidate previous = preemption->chosen;
        preemption->chosen = preemption->trial;
        preemption->trial = previous;
        preemption->is_chosen_predicted = false;
    }
}

/* Counts the node at `position` by its predicted cost, and chooses it if that is the best so far.
 * Returns false, and does nothing, if it is predicted to have no victims. */
static bool evaluate_prediction(struct preemption *preemption,
                                const struct framework_handle *handle,
                                struct candidate_counts *counts, int position)
{
    struct eviction_cost cost = capacity_bounds_predict_cost(&preemption->bounds, position);
    if (!cost.victim_count)
        return false;
    struct candidate *chosen = &preemption->chosen;
    if (!count_candidate(counts, cost.violation_count) ||
        (chosen->node && eviction_cost_compare(&chosen->cost, &cost) < 0))
        return true;
    struct node *node = handle->filtering->cycle.cluster->columns.nodes[position];
    if (!chosen->node || !candidate_is_preferred(handle, chosen, &cost, node)) {
        chosen->node = node;
        chosen->cost = cost;
        preemption->is_chosen_predicted = true;
    }
    return true;
}

static bool has_enough_candidates(const struct candidate_counts *counts)
{
    return counts->non_violating && counts->non_violating + counts->violating >= counts->limit;
}

/* Restricts `nodes` to those with a pod below `priority`, and returns their count. */
VECTORISED static int keep_nodes_with_victims(uint64_t *nodes, int words, const int32_t *lowest,
                                              int32_t priority)
{
    int kept_count = 0;
    for (int word = 0; word < words; word++, lowest += WORD_BITS) {
        if (!nodes[word])
            continue;
        /* Usually all nodes have a victim or none has, and this is cheaper than the mask. */
        int32_t low = INT32_MAX;
        int32_t high = INT32_MIN;
        NO_UNROLL
        for (int i = 0; i < WORD_BITS; i++) {
            low = MIN(low, lowest[i]);
            high = MAX(high, lowest[i]);
        }
        uint64_t mask = high < priority ? UINT64_MAX : 0;
        if (!mask && low < priority)
            for (int i = 0; i < WORD_BITS; i++)
                mask |= bit_mask_if(lowest[i] < priority, i);
        nodes[word] &= mask;
        kept_count += count_set_bits(nodes[word]);
    }
    return kept_count;
}

/* Returns the nodes of `span`, which are predictable and not infeasible, that are certain to be
 * worse candidates than the chosen one. */
static uint64_t find_worse_nodes(const struct preemption *preemption, struct node_bounds bounds,
                                 struct span span)
{
    const struct eviction_cost *cost = &preemption->chosen.cost;
    if (!preemption->chosen.node || cost->violation_count || !span.nodes)
        return 0;
    return (span.nodes & bounds.violating) |
           capacity_bounds_get_nodes_above_priority(&preemption->bounds, span,
                                                    cost->first_victim->priority);
}

/* Counts the `worse` nodes at once. Returns false, and does nothing, if the order of the nodes of
 * `span` could matter because they may exceed the limit. */
static bool count_worse_nodes(struct candidate_counts *counts, struct span span, uint64_t worse,
                              uint64_t violating)
{
    if (counts->non_violating + counts->violating + count_set_bits(span.nodes) >= counts->limit)
        return false;
    counts->violating += count_set_bits(worse & violating);
    counts->non_violating += count_set_bits(worse & ~violating);
    return true;
}

/* Evaluates the nodes of the 64-node `span` until there are enough candidates. Without a chosen
 * node, the trials of infeasible nodes must run, because their reasons may become the message. */
static void evaluate_span(struct preemption *preemption, const struct framework_handle *handle,
                          struct candidate_counts *counts, struct span span)
{
    reprieve_orders_update(&preemption->workspace.orders, span);
    struct node_bounds bounds = capacity_bounds_classify_nodes(&preemption->bounds, span);
    if (preemption->chosen.node)
        span.nodes &= counts->violating >= counts->limit ? ~bounds.violating : ~bounds.infeasible;
    struct span predictable = span;
    predictable.nodes =
        capacity_bounds_get_predictable_nodes(&preemption->bounds, span) & ~bounds.infeasible;
    uint64_t worse = find_worse_nodes(preemption, bounds, predictable);
    predictable.nodes &= ~worse;
    capacity_bounds_prefetch_nodes(&preemption->bounds, predictable);
    if (worse && count_worse_nodes(counts, span, worse, bounds.violating))
        span.nodes &= ~worse;
    EACH_BIT (bit, span.nodes) {
        int position = span.first + (int)bit;
        uint64_t mask = bit_mask(position);
        if (worse & mask)
            count_candidate(counts, bounds.violating & mask);
        else if (predictable.nodes & mask
                     ? !evaluate_prediction(preemption, handle, counts, position)
                     : !preemption->chosen.node || !(bounds.infeasible & mask))
            run_trial(preemption, handle, counts,
                      handle->filtering->cycle.cluster->columns.nodes[position]);
        if (has_enough_candidates(counts))
            return;
    }
}

VECTORISED static int count_nodes(const uint64_t *nodes, int words)
{
    int count = 0;
    for (int word = 0; word < words; word++)
        count += count_set_bits(nodes[word]);
    return count;
}

static void evaluate_nodes(struct preemption *preemption, const struct framework_handle *handle)
{
    struct filter_state *filtering = handle->filtering;
    const struct columns *columns = &filtering->cycle.cluster->columns;
    int words = bitset_word_count(columns->count);
    uint64_t *nodes = filtering->resolvable.items;
    int32_t priority = pod_priority(filtering->cycle.pod);
    int potential = count_nodes(nodes, words);
    int candidate_count =
        priority > columns->min_priority || handle->disable_shortcuts
            ? keep_nodes_with_victims(nodes, words, columns->lowest_priority, priority)
            : 0;
    if (potential < columns->count)
        reason_histogram_add(&preemption->reasons, &not_helpful, columns->count - potential);
    if (candidate_count < potential)
        reason_histogram_add(&preemption->reasons, &no_victims, potential - candidate_count);
    if (!candidate_count)
        return;

    reprieve_orders_begin(&preemption->workspace.orders, handle);
    capacity_bounds_begin(&preemption->bounds, &preemption->workspace.orders, handle);
    int by_percentage =
        (int)((int64_t)potential * preemption->args->min_candidate_nodes_percentage / 100);
    struct candidate_counts counts = {
        .limit = MAX(by_percentage, preemption->args->min_candidate_nodes_absolute)};
    counts.limit = MIN(counts.limit, potential);
    /* Upstream starts at a random offset. */
    int start = handle->tie_rule.tie_break == TIE_BREAK_FIRST
                    ? 0
                    : (int)(handle->tie_rule.random_value % (uint32_t)columns->count);
    for (int i = 0; i <= words && !has_enough_candidates(&counts); i++) {
        int word = (start / WORD_BITS + i) % words;
        uint64_t mask = i ? nodes[word] : nodes[word] & ~low_bit_mask(start % WORD_BITS);
        nodes[word] &= ~mask;
        if (mask)
            evaluate_span(preemption, handle, &counts,
                          (struct span){word * WORD_BITS, WORD_BITS, mask});
    }
    if (preemption->is_chosen_predicted)
        victims_select(&preemption->workspace, handle, NULL, &preemption->chosen,
                       &preemption->reasons);
}

static bool has_terminating_victims(const struct filter_state *filtering,
                                    const struct node *nominated)
{
    if (!nominated || !node_exists(nominated) ||
        !bitset_test(filtering->resolvable.items, nominated->position))
        return false;
    EACH_IN (pod, &nominated->pods)
        if ((*pod)->terminating && (*pod)->final_status == POD_PREEMPTED &&
            pod_priority(*pod) < pod_priority(filtering->cycle.pod))
            return true;
    return false;
}

enum preemption_result preemption_find_candidate(struct preemption *preemption,
                                                 const struct framework_handle *handle)
{
    struct filter_state *filtering = handle->filtering;
    if (filtering->cycle.pod->spec.rules->preemption_policy == PREEMPT_NEVER)
        return PREEMPTION_FORBIDDEN;
    if (has_terminating_victims(filtering, handle->nominated))
        return PREEMPTION_IN_PROGRESS;

    /* Filter failures in trials do not count among the pod's unschedulable plugins. */
    uint64_t unschedulable_plugins = filtering->unschedulable_plugins;
    filtering->unschedulable_plugins = 0;
    preemption->chosen.node = NULL;
    preemption->is_chosen_predicted = false;
    preemption->error = NULL;
    preemption->reasons.counts.count = 0;
    evaluate_nodes(preemption, handle);
    preemption->unschedulable_plugins = filtering->unschedulable_plugins;
    filtering->unschedulable_plugins = unschedulable_plugins;
    if (preemption->chosen.node)
        return PREEMPTION_NOMINATED;
    return preemption->error ? PREEMPTION_ERROR : PREEMPTION_NO_CANDIDATE;
}
