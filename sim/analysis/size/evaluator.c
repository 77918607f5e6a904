#include "sim/analysis/size/evaluator.h"

#include "sim/util/worker_pool.h"

struct evaluation_task {
    interned_sizes_t sizes;
    int seed_index;
    struct evaluation *evaluation;
};

struct evaluation_batch {
    struct evaluator *evaluator;
    enum check_level level;
    VECTOR(struct evaluation_task) tasks;
};

struct evaluation *evaluator_get_evaluation(struct evaluator *evaluator,
                                            const struct pool_sizes *sizes)
{
    interned_sizes_t key = search_space_intern(evaluator->space, sizes, evaluator->interner);
    struct evaluation *evaluation = map_get(&evaluator->evaluations, key, NULL);
    if (!evaluation) {
        evaluation = ARENA_NEW(interner_get_arena(evaluator->interner), struct evaluation);
        map_put(&evaluator->evaluations, key, NULL, evaluation);
    }
    return evaluation;
}

static bool is_result_insufficient(const struct evaluator *evaluator,
                                   const struct constraint_result *result)
{
    return result->insufficient || (result->failed_expectations & ~evaluator->ignored_expectations);
}

/* Like evaluator_is_sufficient, but ignores deferred simulations. */
static bool may_be_sufficient(struct evaluator *evaluator, const struct pool_sizes *sizes)
{
    const struct evaluation *evaluation = evaluator_get_evaluation(evaluator, sizes);
    return !evaluator->failed && capacity_bounds_allow(evaluator->hard_bounds, sizes, 1) &&
           !is_result_insufficient(evaluator, &evaluation->result);
}

static bool check_sizes(void *context, size_t index, void *result, struct error *error)
{
    (void)error;
    const struct evaluation_batch *batch = context;
    const struct evaluation_task *task = &batch->tasks.items[index];
    struct evaluator *evaluator = batch->evaluator;
    struct wait_monitors *monitors = &evaluator->monitors;
    for (uint32_t i = monitors->list.count; i-- > 0;)
        if (evaluator->ignored_expectations &
            get_expectation_bit(monitors->list.items[i].expectation_index))
            VECTOR_REMOVE_AT(&monitors->list, i);
    *(struct constraint_result *)result =
        constraints_check(evaluator->constraints, task->sizes, task->seed_index,
                          batch->level == CHECK_FULL, monitors);
    return true;
}

static void transfer_result(struct result_channel *channel, void *value)
{
    struct constraint_result *result = value;
    channel_transfer_bool(channel, &result->insufficient);
    channel_transfer_bool(channel, &result->is_partial);
    CHANNEL_TRANSFER_INTEGER(channel, &result->failed_expectations);
    size_findings_transfer(channel, &result->findings);
}

static bool collect_result(void *context, const struct worker_result *worker_result)
{
    struct evaluation_batch *batch = context;
    struct evaluator *evaluator = batch->evaluator;
    const struct evaluation_task *task = &batch->tasks.items[worker_result->index];
    struct constraint_result *merged = &task->evaluation->result;
    struct constraint_result *result = worker_result->value;
    bool is_worse = (result->insufficient && !merged->insufficient) ||
                    (result->failed_expectations && !merged->failed_expectations);
    if (!caveat_list_count_problems(&merged->findings.caveats))
        caveat_list_merge(&merged->findings.caveats, &result->findings.caveats);
    caveat_list_free(&result->findings.caveats);
    if (is_worse || !merged->findings.list.count) {
        VECTOR_FREE(&merged->findings.list);
        merged->findings.list = result->findings.list;
    } else {
        VECTOR_FREE(&result->findings.list);
    }
    merged->insufficient |= result->insufficient;
    merged->is_partial |= result->is_partial;
    merged->failed_expectations |= result->failed_expectations;
    progress_show(evaluator->constraints->analysis.progress, "%d simulations",
                  ++evaluator->simulation_count);
    const struct evaluation_task *last = &batch->tasks.items[batch->tasks.count - 1];
    bool cancels_tasks = evaluator->skips_remaining_seeds && task != last &&
                         task->evaluation == last->evaluation &&
                         is_result_insufficient(evaluator, merged);
    merged->is_partial |= cancels_tasks;
    return !cancels_tasks;
}

/* The seeds that raising an evaluation from `current` to `level` takes. */
struct seed_range {
    int first, end;
};

static struct seed_range get_seed_range(const struct size_constraints *constraints,
                                        enum check_level current, enum check_level level)
{
    if (current >= level)
        return (struct seed_range){0};
    return (struct seed_range){current && !constraints->survive,
                               level == CHECK_FULL ? constraints->seed_count : 1};
}

static void simulate_candidates(struct evaluator *evaluator, const struct pool_sizes *candidates,
                                size_t count, enum check_level level)
{
    const struct size_constraints *constraints = evaluator->constraints;
    struct evaluation_batch batch = {.evaluator = evaluator, .level = level};
    for (const struct pool_sizes *sizes = candidates; sizes < candidates + count; sizes++) {
        struct evaluation *evaluation = evaluator_get_evaluation(evaluator, sizes);
        if (evaluation->level >= level || !may_be_sufficient(evaluator, sizes))
            continue;
        struct seed_range seeds = get_seed_range(constraints, evaluation->level, level);
        for (int seed = seeds.first; seed < seeds.end; seed++)
            VECTOR_PUSH(&batch.tasks,
                        (struct evaluation_task){
                            search_space_intern(evaluator->space, sizes, evaluator->interner), seed,
                            evaluation});
        evaluation->level = level;
    }
    struct worker_tasks tasks = {.count = batch.tasks.count,
                                 .jobs = constraints->analysis.jobs,
                                 .context = &batch,
                                 .result_size = sizeof(struct constraint_result),
                                 .transfer = transfer_result,
                                 .interner = evaluator->interner,
                                 .run = check_sizes,
                                 .collect = collect_result};
    evaluator->failed |= !worker_pool_run(&tasks, evaluator->error);
    VECTOR_FREE(&batch.tasks);
}

bool evaluator_is_sufficient(struct evaluator *evaluator, const struct pool_sizes *sizes)
{
    const struct evaluation *evaluation = evaluator_get_evaluation(evaluator, sizes);
    if (evaluation->level < evaluation->charged_level) {
        /* Without `survive`, the quick check is a part of the full one. */
        if (!evaluator->constraints->survive)
            simulate_candidates(evaluator, sizes, 1, CHECK_QUICK);
        simulate_candidates(evaluator, sizes, 1, evaluation->charged_level);
    }
    return may_be_sufficient(evaluator, sizes);
}

bool evaluator_is_passing(struct evaluator *evaluator, const struct pool_sizes *sizes)
{
    return evaluator_is_sufficient(evaluator, sizes) &&
           !evaluator_get_evaluation(evaluator, sizes)->result.failed_expectations;
}

static void charge_budget(struct evaluator *evaluator, const struct pool_sizes *candidates,
                          size_t count, enum check_level level)
{
    for (const struct pool_sizes *sizes = candidates; sizes < candidates + count; sizes++) {
        if (!evaluator_is_sufficient(evaluator, sizes))
            continue;
        struct evaluation *evaluation = evaluator_get_evaluation(evaluator, sizes);
        struct seed_range seeds =
            get_seed_range(evaluator->constraints, evaluation->charged_level, level);
        evaluator->used_budget += seeds.end - seeds.first;
        evaluation->charged_level = MAX(evaluation->charged_level, level);
    }
}

void evaluator_run(struct evaluator *evaluator, const struct pool_sizes *candidates, size_t count,
                   enum check_level level)
{
    charge_budget(evaluator, candidates, count, level);
    simulate_candidates(evaluator, candidates, count, level);
}

void evaluator_run_lazily(struct evaluator *evaluator, const struct pool_sizes *candidates,
                          size_t count, enum check_level level)
{
    charge_budget(evaluator, candidates, count, level);
    if (evaluator->constraints->analysis.simulation.scheduler.disable_shortcuts)
        simulate_candidates(evaluator, candidates, count, level);
}

void evaluator_complete_evaluation(struct evaluator *evaluator, const struct pool_sizes *sizes)
{
    struct evaluation *evaluation = evaluator_get_evaluation(evaluator, sizes);
    enum check_level level = MAX(evaluation->charged_level, CHECK_QUICK);
    if (evaluation->result.is_partial) {
        size_findings_free(&evaluation->result.findings);
        *evaluation = (struct evaluation){0};
    }
    evaluator->monitors.list.count = 0;
    evaluator->skips_remaining_seeds = false;
    evaluator_run(evaluator, sizes, 1, level);
}

void evaluator_free(struct evaluator *evaluator)
{
    VECTOR_FREE(&evaluator->monitors.list);
    EACH_ENTRY (entry, &evaluator->evaluations)
        size_findings_free(&((struct evaluation *)entry->value)->result.findings);
    map_free(&evaluator->evaluations);
}
