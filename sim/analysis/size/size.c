#include "sim/analysis/size/size.h"

#include "sim/analysis/size/cheaper_choices.h"
#include "sim/analysis/size/search.h"
#include "sim/analysis/size/trial_run.h"

/* The cost of a simulation is about that of its pods plus OVERHEAD_IN_PODS. */
enum {
    OVERHEAD_IN_PODS = 400,
    BUDGET_IN_PODS = 2400 * 1000,
    MIN_BUDGET = 60,
};

static int get_budget(const struct size_constraints *constraints, size_t pod_count)
{
    int budget = (int)(BUDGET_IN_PODS / (pod_count + OVERHEAD_IN_PODS));
    return constraints->max_simulations ? constraints->max_simulations : MAX(budget, MIN_BUDGET);
}

static void record_outcome(struct size_result *size, struct evaluator *evaluator,
                           const struct search_outcome *outcome)
{
    const struct search_space *space = evaluator->space;
    const struct node_pool *pools = size->constraints->analysis.load->input.node_pools.items;
    size->found = outcome->found;
    size->exhaustive = outcome->exhaustive;
    for (int i = 0; i < space->pool_count; i++) {
        int64_t node_count = outcome->sizes.nodes[i];
        VECTOR_PUSH(&size->pools,
                    (struct sized_pool){&pools[i], node_count,
                                        .hourly_cost = (double)node_count * space->hourly_cost[i]});
    }
    size->hourly_cost = search_space_get_cost(space, &outcome->sizes);
    const struct size_findings *findings =
        &evaluator_get_evaluation(evaluator, &outcome->sizes)->result.findings;
    caveat_list_merge(&size->caveats, &findings->caveats);
    EACH_IN (finding, &findings->list)
        VECTOR_PUSH(&size->findings.list, *finding);
    size->simulation_count = evaluator->simulation_count;
}

static void sum_requests(struct size_result *size, const struct run *run)
{
    struct run_statistics statistics;
    run_statistics_begin(&statistics, run, size->constraints->analysis.until);
    for (size_t id = 0; id < simulation_get_pod_count(run->simulation); id++) {
        const struct pod_usage *usage = &statistics.pod_usages[id];
        if (!usage->uses_node || pod_has_ended(simulation_get_pod(run->simulation, id)))
            continue;
        size->requested.pods++;
        size->requested.cpu += usage->cpu;
        size->requested.memory += usage->memory;
    }
    run_statistics_free(&statistics);
}

/* Runs the input at the reported sizes, for their zones, caveats and problems. */
static void describe_outcome(struct size_result *size, const struct simulation_options *options)
{
    const struct analysis_options *analysis = &size->constraints->analysis;
    struct run run;
    struct error ignored; /* it is among the findings */
    run_open(&run, analysis->load, *options);
    run_advance(&run, 0, NULL, &ignored);
    for (uint32_t index = 0; index < size->pools.count; index++) {
        struct sized_pool *sized = &size->pools.items[index];
        uint32_t group_count = node_pool_count_groups(sized->pool);
        int32_t *counts =
            arena_alloc(interner_get_arena(size->interner), group_count * sizeof *counts);
        for (uint32_t zone = 0; zone < group_count; zone++)
            counts[zone] = node_pools_get_group_size(simulation_get_apiserver(run.simulation),
                                                     (struct node_group){index, zone});
        sized->zone_counts = counts;
    }
    run_advance(&run, analysis->until, NULL, &ignored);
    size_t drill_problem_count = caveat_list_count_problems(&size->caveats);
    run_collect_caveats(&run, &size->caveats);
    size->has_unexpected_problem = !analysis->load->input.expectations.count &&
                                   caveat_list_count_problems(&size->caveats) > drill_problem_count;
    sum_requests(size, &run);
    run_close(&run);
}

bool size_run(const struct size_constraints *constraints, struct size_result *size,
              struct error *error)
{
    *size =
        (struct size_result){.constraints = constraints,
                             .interner = interner_open(constraints->analysis.load->input.interner)};
    struct search_space space;
    struct trial_run trial = {0};
    int budget = search_space_init(&space, constraints, error) &&
                         trial_run_execute(constraints, &space, size->interner, &trial, error)
                     ? get_budget(constraints, trial.pod_count)
                     : 0;
    struct evaluator evaluator = {constraints,
                                  &space,
                                  &trial.hard_bounds,
                                  size->interner,
                                  .monitors = trial.monitors,
                                  .skips_remaining_seeds =
                                      !constraints->analysis.simulation.scheduler.disable_shortcuts,
                                  .error = error};
    struct search_outcome outcome = {0};
    if (budget) {
        outcome = size_search(&evaluator, &trial.peak_bounds, budget);
        size->cost_lower_bound = capacity_bounds_get_min_cost(&trial.hard_bounds);
        /* Sizes that only the bounds ruled out need a simulation to identify the pending pods. */
        trial.hard_bounds.list.count = 0;
        evaluator_complete_evaluation(&evaluator, &outcome.sizes);
        record_outcome(size, &evaluator, &outcome);
        if (outcome.found && constraints->lists_cheaper_choices)
            size_list_cheaper_choices(size, &evaluator, &outcome.sizes);
    }
    bool ok = budget && !evaluator.failed;
    size->budget = budget;
    if (ok) {
        int32_t counts[MAX_NODE_POOLS];
        size->sizes = search_space_intern(&space, &outcome.sizes, size->interner);
        struct simulation_options options =
            constraints_get_run_options(constraints, size->sizes, counts);
        describe_outcome(size, &options);
    }
    progress_clear(constraints->analysis.progress);
    evaluator_free(&evaluator);
    VECTOR_FREE(&trial.hard_bounds.list);
    VECTOR_FREE(&trial.peak_bounds.list);
    return ok;
}

bool size_result_has_outage(const struct size_result *size)
{
    return !size->constraints->ignore_unplaceable &&
           caveat_list_get_kinds(&size->caveats) & 1U << PROBLEM_OUTAGE;
}

void size_result_free(struct size_result *size)
{
    caveat_list_free(&size->caveats);
    VECTOR_FREE(&size->pools);
    VECTOR_FREE(&size->cheaper_choices);
    VECTOR_FREE(&size->findings.list);
    VECTOR_FREE(&size->removable_nodes);
    interner_close(size->interner);
}
