#include "sim/analysis/size/cheaper_choices.h"

enum {
    MAX_CHEAPER_CHOICES = 4,
};

/* The nearest to the answer comes first. */
static int compare_choices(const void *left, const void *right)
{
    const struct cheaper_choice *a = left;
    const struct cheaper_choice *b = right;
    int order = COMPARE(b->hourly_cost, a->hourly_cost);
    return order ? order : COMPARE(a->pool_index, b->pool_index);
}

static bool is_blocking(const struct size_finding *finding)
{
    return finding->kind != FINDING_PREEMPTIONS &&
           (finding->kind != FINDING_FAILURE_IMPACT || finding->failure.is_blocking);
}

/* Returns the first finding that makes `sizes` fail, or NULL. */
static const struct size_finding *find_failure(struct evaluator *evaluator,
                                               const struct pool_sizes *sizes)
{
    evaluator_complete_evaluation(evaluator, sizes);
    if (evaluator_is_passing(evaluator, sizes))
        evaluator_run(evaluator, sizes, 1, CHECK_FULL);
    if (evaluator_is_passing(evaluator, sizes))
        return NULL;
    EACH_IN (finding, &evaluator_get_evaluation(evaluator, sizes)->result.findings.list)
        if (is_blocking(finding))
            return finding;
    return NULL;
}

void size_list_cheaper_choices(struct size_result *size, struct evaluator *evaluator,
                               const struct pool_sizes *solution)
{
    const struct search_space *space = evaluator->space;
    VECTOR(struct cheaper_choice) candidates = {0};
    for (int pool = 0; pool < space->pool_count; pool++) {
        struct pool_sizes sizes = *solution;
        sizes.nodes[pool] -= space->step.nodes[pool];
        if (sizes.nodes[pool] >= space->min.nodes[pool])
            VECTOR_PUSH(&candidates, (struct cheaper_choice){
                                         pool, space->step.nodes[pool],
                                         .hourly_cost = search_space_get_cost(space, &sizes)});
    }
    VECTOR_SORT(&candidates, compare_choices);
    for (uint32_t i = 0; i < MIN(candidates.count, MAX_CHEAPER_CHOICES); i++) {
        struct cheaper_choice choice = candidates.items[i];
        struct pool_sizes sizes = *solution;
        sizes.nodes[choice.pool_index] -= choice.removed_count;
        const struct size_finding *failure = find_failure(evaluator, &sizes);
        if (failure) {
            choice.failure = *failure;
            VECTOR_PUSH(&size->cheaper_choices, choice);
        }
    }
    VECTOR_FREE(&candidates);
}
