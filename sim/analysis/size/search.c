/* Adding nodes can make a result worse, so feasibility is not monotonic. The search first finds
 * good sizes as if it were, and then simulates all cheaper sizes that the hard bounds allow, or as
 * many of the nearest as the budget covers. Neither the probes nor the result depend on the number
 * of jobs. */
#include "sim/analysis/size/search.h"

#include <math.h>

enum {
    STEPS_PER_DOUBLING = 256, /* of the load factor applied to `peak_bounds` */
    MAX_VISITS = 4 * 1000 * 1000,
    BATCH_SIZE = 8,
    MAX_RADIUS = 32,
    /* Changes of less than one node in this many are tried only with an explicit budget. */
    NODES_PER_CHANGE = 200,
    FIRST_STRIDE = STEPS_PER_DOUBLING / 32, /* of the search by load */
};

struct search_state {
    struct evaluator *evaluator;
    const struct search_space *space;
    const struct capacity_bounds *peak_bounds;
    int budget;
    enum check_level level;
    struct pool_sizes best; /* the cheapest sufficient sizes so far */
    int pool;               /* the pool that generate_by_pool_count varies */
};

/* Returns true if moving `change` nodes is too small a part of `sizes` to be worth simulations. */
static bool is_negligible_change(const struct search_state *search, const struct pool_sizes *sizes,
                                 int64_t change)
{
    int64_t node_count = 0;
    for (int pool = 0; pool < search->space->pool_count; pool++)
        node_count += sizes->nodes[pool];
    return change * NODES_PER_CHANGE <= node_count &&
           !search->evaluator->constraints->max_simulations;
}

/* Generates sizes that grow with `parameter`. */
typedef struct pool_sizes sizes_generator(const struct search_state *search, int64_t parameter);

static struct pool_sizes generate_by_load(const struct search_state *search, int64_t steps)
{
    return capacity_bounds_suggest_sizes(search->peak_bounds,
                                         exp2((double)steps / STEPS_PER_DOUBLING));
}

static struct pool_sizes generate_by_pool_count(const struct search_state *search, int64_t steps)
{
    struct pool_sizes sizes = search->best;
    sizes.nodes[search->pool] = steps * search->space->step.nodes[search->pool];
    return sizes;
}

/* Gives every pool the same number of steps above its minimum, but no more than in the best. */
static struct pool_sizes generate_by_common_count(const struct search_state *search, int64_t steps)
{
    const struct search_space *space = search->space;
    struct pool_sizes sizes = search->best;
    for (int pool = 0; pool < space->pool_count; pool++)
        sizes.nodes[pool] =
            MIN(sizes.nodes[pool], space->min.nodes[pool] + steps * space->step.nodes[pool]);
    return sizes;
}

/* Grows the pools in use proportionally, the largest by `added_nodes`. */
static struct pool_sizes generate_by_growth(const struct search_state *search, int64_t added_nodes)
{
    struct pool_sizes sizes = search->best;
    int64_t largest = 0;
    for (int pool = 0; pool < search->space->pool_count; pool++)
        largest = MAX(largest, sizes.nodes[pool]);
    for (int pool = 0; pool < search->space->pool_count; pool++) {
        double share = largest ? (double)sizes.nodes[pool] / (double)largest : 1;
        sizes.nodes[pool] = search_space_round_up(
            search->space, pool, (double)sizes.nodes[pool] + share * (double)added_nodes);
    }
    return sizes;
}

/* Parameters at which a generator's sizes are insufficient (`low`) and sufficient (`high`). */
struct interval {
    int64_t low, high;
};

static void probe_interval(struct search_state *search, sizes_generator *generate, int64_t first,
                           int64_t second, struct interval *interval)
{
    struct pool_sizes candidates[] = {generate(search, first), generate(search, second)};
    /* If the first is known to be sufficient, the second is not needed. */
    bool needs_second = evaluator_get_evaluation(search->evaluator, &candidates[0])->charged_level <
                            search->level ||
                        !evaluator_is_sufficient(search->evaluator, &candidates[0]);
    evaluator_run_lazily(search->evaluator, candidates, needs_second ? 2 : 1, search->level);
    if (evaluator_is_sufficient(search->evaluator, &candidates[0]))
        interval->high = first;
    else if (evaluator_is_sufficient(search->evaluator, &candidates[1]))
        *interval = (struct interval){first, second};
    else
        interval->low = second;
}

static int64_t narrow_interval(struct search_state *search, sizes_generator *generate,
                               struct interval interval)
{
    for (int64_t gap; (gap = interval.high - interval.low) > 1;)
        probe_interval(search, generate, interval.low + (gap + 1) / 3,
                       interval.high - (gap + 1) / 3, &interval);
    return interval.high;
}

/* Probes upward from `from` with a growing stride, and returns the lowest sufficient parameter
 * found, or `interval.high` if there is none below it. */
static int64_t search_upward(struct search_state *search, sizes_generator *generate, int64_t from,
                             int64_t stride, struct interval interval)
{
    int64_t limit = interval.high;
    for (; interval.high == limit && from + stride < limit; from += 4 * stride, stride *= 8)
        probe_interval(search, generate, from, from + stride, &interval);
    return narrow_interval(search, generate, interval);
}

static void update_best(struct search_state *search, const struct pool_sizes *sizes)
{
    evaluator_run(search->evaluator, sizes, 1, search->level);
    if (evaluator_is_sufficient(search->evaluator, sizes) &&
        search_space_compare(search->space, sizes, &search->best) < 0)
        search->best = *sizes;
}

static void search_by_load(struct search_state *search)
{
    struct interval loads = {-8 * (int64_t)STEPS_PER_DOUBLING, 6 * (int64_t)STEPS_PER_DOUBLING};
    struct pool_sizes sizes =
        generate_by_load(search, search_upward(search, generate_by_load, 0, FIRST_STRIDE, loads));
    update_best(search, &sizes);
}

/* Where no load gives sufficient sizes, as when anti-affinity needs more nodes than requests do,
 * this avoids minimizing each pool while the others are at their maximum. */
static void search_by_common_count(struct search_state *search)
{
    struct interval steps = {-1, 0};
    for (int pool = 0; pool < search->space->pool_count; pool++)
        steps.high = MAX(steps.high, search->best.nodes[pool]);
    struct pool_sizes sizes = generate_by_common_count(
        search, search_upward(search, generate_by_common_count, 0, 1, steps));
    update_best(search, &sizes);
}

static void minimize_pool(struct search_state *search, int pool)
{
    int64_t step = search->space->step.nodes[pool];
    struct interval steps = {
        capacity_bounds_get_min_count(search->evaluator->hard_bounds, &search->best, pool, 1) /
                step -
            1,
        search->best.nodes[pool] / step};
    search->pool = pool;
    int64_t failing = steps.low;
    for (int64_t stride = 1; steps.low == failing && steps.high - steps.low > 1; stride *= 8)
        probe_interval(search, generate_by_pool_count, MAX(steps.high - 3 * stride, steps.low + 1),
                       MAX(steps.high - stride, steps.low + 1), &steps);
    search->best =
        generate_by_pool_count(search, narrow_interval(search, generate_by_pool_count, steps));
}

static void minimize_pools(struct search_state *search)
{
    bool done[MAX_NODE_POOLS] = {false};
    for (int iteration = 0; iteration < search->space->pool_count; iteration++) {
        int most_expensive = -1;
        for (int pool = 0; pool < search->space->pool_count; pool++)
            if (!done[pool] &&
                (most_expensive < 0 ||
                 search->space->hourly_cost[pool] > search->space->hourly_cost[most_expensive]))
                most_expensive = pool;
        done[most_expensive] = true;
        minimize_pool(search, most_expensive);
    }
}

/* Returns the best sizes with `nodes` steps fewer in pool `from`, and as many more in pool `to` as
 * keeps them cheaper. */
static struct pool_sizes move_nodes(const struct search_state *search, int from, int to,
                                    int64_t nodes)
{
    const struct search_space *space = search->space;
    struct pool_sizes sizes = search->best;
    sizes.nodes[from] = search_space_round_up(
        space, from, (double)(sizes.nodes[from] - nodes * space->step.nodes[from]));
    while (sizes.nodes[to] < space->max.nodes[to] &&
           search_space_compare(space, &sizes, &search->best) < 0)
        sizes.nodes[to] += space->step.nodes[to];
    if (search_space_compare(space, &sizes, &search->best) >= 0 &&
        sizes.nodes[to] > search->best.nodes[to])
        sizes.nodes[to] -= space->step.nodes[to];
    return sizes;
}

static bool try_exchanges(struct search_state *search, int64_t nodes)
{
    int pools = search->space->pool_count;
    VECTOR(struct pool_sizes) candidates = {0};
    for (int pair = 0; pair < pools * pools; pair++) {
        struct pool_sizes sizes = move_nodes(search, pair / pools, pair % pools, nodes);
        if (pair / pools != pair % pools &&
            search_space_compare(search->space, &sizes, &search->best) < 0)
            VECTOR_PUSH(&candidates, sizes);
    }
    struct pool_sizes before = search->best;
    evaluator_run(search->evaluator, candidates.items, candidates.count, search->level);
    EACH_IN (sizes, &candidates)
        update_best(search, sizes);
    VECTOR_FREE(&candidates);
    return search_space_compare(search->space, &search->best, &before) < 0;
}

static void exchange_until_converged(struct search_state *search)
{
    int64_t nodes = 1;
    for (int pool = 0; pool < search->space->pool_count; pool++)
        nodes = MAX(nodes, search->best.nodes[pool] / 4);
    while (nodes && !is_negligible_change(search, &search->best, nodes) &&
           search->evaluator->used_budget < search->budget * 2 / 3) {
        if (try_exchanges(search, nodes))
            minimize_pools(search);
        else
            nodes = nodes > 1 ? MAX(nodes / 4, 1) : 0;
    }
}

/* Tries the maximum sizes, then those with one pool at its minimum, then each pool alone. The
 * maximum can fail, as when a DaemonSet does not fit on the nodes of one pool. */
static bool find_initial_sizes(struct search_state *search)
{
    const struct search_space *space = search->space;
    for (int iteration = 0; iteration <= 2 * space->pool_count; iteration++) {
        int pool = (iteration + space->pool_count - 1) % MAX(space->pool_count, 1);
        struct pool_sizes sizes = iteration > space->pool_count ? space->min : space->max;
        if (iteration)
            sizes.nodes[pool] =
                (iteration > space->pool_count ? space->max : space->min).nodes[pool];
        search->evaluator->ignored_expectations = UINT64_MAX;
        evaluator_run(search->evaluator, &sizes, 1, CHECK_QUICK);
        if (evaluator_is_sufficient(search->evaluator, &sizes)) {
            search->evaluator->ignored_expectations =
                evaluator_get_evaluation(search->evaluator, &sizes)->result.failed_expectations;
            search->best = sizes;
            return true;
        }
    }
    search->evaluator->ignored_expectations = 0;
    return false;
}

/* A large search starts from sizes that the search by load probes anyway, if they are sufficient.
 * With expectations it needs the maximum sizes, to learn which of them more nodes do not satisfy.
 */
static bool try_estimated_sizes(struct search_state *search)
{
    struct pool_sizes sizes = generate_by_load(search, (int64_t)4 * FIRST_STRIDE);
    if (search->evaluator->constraints->analysis.load->input.expectations.count ||
        !is_negligible_change(search, &sizes, 1))
        return false;
    evaluator_run(search->evaluator, &sizes, 1, CHECK_QUICK);
    if (!evaluator_is_sufficient(search->evaluator, &sizes))
        return false;
    search->best = sizes;
    return true;
}

/* Grows sizes that pass only on the first seed until they pass on all seeds. */
static bool confirm_on_all_seeds(struct search_state *search, const struct pool_sizes *start)
{
    struct evaluator *evaluator = search->evaluator;
    search->level = CHECK_FULL;
    evaluator_run(evaluator, &search->best, 1, CHECK_FULL);
    if (evaluator_is_sufficient(evaluator, &search->best))
        return true;
    int64_t max_count = 1;
    for (int pool = 0; pool < search->space->pool_count; pool++)
        max_count = MAX(max_count, start->nodes[pool]);
    struct pool_sizes candidates[] = {
        generate_by_growth(search, search_upward(search, generate_by_growth, 1, 1,
                                                 (struct interval){0, max_count})),
        *start};
    for (size_t i = 0; i < COUNT_OF(candidates); i++) {
        evaluator_run(evaluator, &candidates[i], 1, CHECK_FULL);
        if (evaluator_is_sufficient(evaluator, &candidates[i])) {
            search->best = candidates[i];
            minimize_pools(search);
            return true;
        }
    }
    return false;
}

/* The sizes from `low` to `high` that are not ruled out and are cheaper than `incumbent`. */
struct candidate_set {
    struct search_state *search;
    const struct pool_sizes *incumbent; /* or NULL */
    struct pool_sizes low, high;
    size_t max_count, visits;
    VECTOR(struct pool_sizes) list;
};

/* Enumerates the counts of `pool` and the later pools, which are at their lowest in `sizes`.
 * Returns false if there are too many candidates. */
static bool list_candidate_sizes(struct candidate_set *set, struct pool_sizes sizes, int pool)
{
    struct evaluator *evaluator = set->search->evaluator;
    const struct search_space *space = evaluator->space;
    if (search_space_get_cost(space, &sizes) > space->max_hourly_cost + COST_MARGIN)
        return true;
    if (pool == space->pool_count) {
        if (capacity_bounds_allow(evaluator->hard_bounds, &sizes, 1) &&
            evaluator_is_passing(evaluator, &sizes))
            VECTOR_PUSH(&set->list, sizes);
        return set->list.count <= set->max_count;
    }
    double min_cost = search_space_get_cost(space, &sizes) +
                      capacity_bounds_get_min_added_cost(evaluator->hard_bounds, &sizes, pool);
    if (set->incumbent && min_cost > search_space_get_cost(space, set->incumbent) + COST_MARGIN)
        return true;
    struct pool_sizes upper = sizes;
    for (int later = pool; later < space->pool_count; later++)
        upper.nodes[later] = set->high.nodes[later];
    sizes.nodes[pool] = MAX(sizes.nodes[pool],
                            capacity_bounds_get_min_count(evaluator->hard_bounds, &upper, pool, 1));
    for (; sizes.nodes[pool] <= set->high.nodes[pool] &&
           (!set->incumbent || search_space_compare(space, &sizes, set->incumbent) < 0);
         sizes.nodes[pool] += space->step.nodes[pool])
        if (++set->visits > MAX_VISITS || !list_candidate_sizes(set, sizes, pool + 1))
            return false;
    return true;
}

static bool list_within_radius(struct candidate_set *set, int64_t radius)
{
    const struct search_space *space = set->search->space;
    for (int pool = 0; pool < space->pool_count; pool++) {
        double center = (double)set->search->best.nodes[pool];
        double span = (double)radius * (double)space->step.nodes[pool];
        set->low.nodes[pool] = search_space_round_up(space, pool, center - span);
        set->high.nodes[pool] = search_space_round_up(space, pool, center + span);
    }
    set->list.count = 0;
    set->visits = 0;
    return list_candidate_sizes(set, set->low, 0);
}

static int compare_costs(const void *a, const void *b, void *space)
{
    int order = search_space_compare(space, a, b);
    return order ? order : memcmp(a, b, sizeof(struct pool_sizes));
}

static void evaluate_candidates(struct candidate_set *set, struct search_outcome *outcome)
{
    struct evaluator *evaluator = set->search->evaluator;
    if (set->list.count)
        qsort_r(set->list.items, set->list.count, sizeof(struct pool_sizes), compare_costs,
                (void *)evaluator->space);
    for (size_t i = 0; i < set->list.count; i++) {
        const struct pool_sizes *sizes = &set->list.items[i];
        if (i % BATCH_SIZE == 0)
            evaluator_run(evaluator, sizes, MIN(BATCH_SIZE, set->list.count - i), CHECK_QUICK);
        if (evaluator_is_passing(evaluator, sizes))
            evaluator_run(evaluator, sizes, 1, CHECK_FULL);
        if (evaluator_is_passing(evaluator, sizes)) {
            outcome->found = true;
            outcome->sizes = *sizes;
            return;
        }
    }
}

static void search_cheaper_sizes(struct search_state *search, struct search_outcome *outcome)
{
    struct candidate_set set = {
        .search = search,
        .incumbent = outcome->found ? &search->best : NULL,
        .max_count = (size_t)MAX(search->budget - search->evaluator->used_budget, 0)};
    bool listed = outcome->exhaustive = list_within_radius(&set, INT32_MAX);
    for (int64_t radius =
             outcome->found && is_negligible_change(search, &search->best, 1) ? 0 : MAX_RADIUS;
         !listed && radius; radius /= 2)
        listed = list_within_radius(&set, radius);
    if (listed)
        evaluate_candidates(&set, outcome);
    VECTOR_FREE(&set.list);
}

struct search_outcome size_search(struct evaluator *evaluator,
                                  const struct capacity_bounds *peak_bounds, int budget)
{
    struct search_state search = {evaluator, evaluator->space, peak_bounds,
                                  budget,    CHECK_QUICK,      .best = evaluator->space->min};
    struct search_outcome outcome = {.sizes = evaluator->space->max};
    bool has_estimate = try_estimated_sizes(&search);
    if (has_estimate || find_initial_sizes(&search)) {
        struct pool_sizes start = has_estimate ? evaluator->space->max : search.best;
        search_by_load(&search);
        if (search.space->pool_count > 1 &&
            search_space_compare(search.space, &search.best, &start) == 0)
            search_by_common_count(&search);
        minimize_pools(&search);
        exchange_until_converged(&search);
        outcome.found =
            confirm_on_all_seeds(&search, &start) && evaluator_is_passing(evaluator, &search.best);
        outcome.sizes = search.best;
    }
    search_cheaper_sizes(&search, &outcome);
    return outcome;
}
