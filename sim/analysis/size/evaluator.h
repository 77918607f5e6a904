/* Simulates pool sizes in the worker pool, and caches the evaluations. */
#pragma once

#include "sim/analysis/size/capacity_bounds.h"

enum check_level {
    CHECK_QUICK = 1, /* the first seed, and only the most loaded failure domains */
    CHECK_FULL,      /* every seed and every failure domain */
};

struct evaluation {
    enum check_level level;          /* the highest level checked, or 0 */
    enum check_level charged_level;  /* the highest that has counted toward the budget */
    struct constraint_result result; /* merged over the seeds, with the findings of the worst */
};

struct evaluator {
    const struct size_constraints *constraints;
    const struct search_space *space;
    const struct capacity_bounds *hard_bounds;
    struct interner *interner;
    struct map evaluations; /* by interned sizes */
    int simulation_count;
    int used_budget; /* also counts the simulations that a shortcut has skipped */
    /* Mask of the expectations that also fail at the initial sizes. */
    uint64_t ignored_expectations;
    struct wait_monitors monitors; /* owned */
    bool skips_remaining_seeds;    /* after one has failed */
    struct error *error;
    bool failed; /* a worker failed; all sizes then count as insufficient */
};

/* Simulates the `candidates` that have not been checked at `level` and have not already failed. */
void evaluator_run(struct evaluator *evaluator, const struct pool_sizes *candidates, size_t count,
                   enum check_level level);

/* Like evaluator_run, but defers the simulations of each candidate until its result is read. */
void evaluator_run_lazily(struct evaluator *evaluator, const struct pool_sizes *candidates,
                          size_t count, enum check_level level);

/* Ends the search, and makes sure that the evaluation of `sizes` has all its findings. */
void evaluator_complete_evaluation(struct evaluator *evaluator, const struct pool_sizes *sizes);

struct evaluation *evaluator_get_evaluation(struct evaluator *evaluator,
                                            const struct pool_sizes *sizes);

/* Returns true if neither the hard bounds nor a cached or deferred evaluation shows that `sizes`
 * lacks capacity. */
bool evaluator_is_sufficient(struct evaluator *evaluator, const struct pool_sizes *sizes);

/* Returns true if `sizes` is sufficient and no expectation has failed for it. */
bool evaluator_is_passing(struct evaluator *evaluator, const struct pool_sizes *sizes);

void evaluator_free(struct evaluator *evaluator);
