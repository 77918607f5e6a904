/* Finds the cheapest sizes of the input's node pools. */
#pragma once

#include "sim/analysis/size/constraints.h"

struct sized_pool {
    const struct node_pool *pool;
    int64_t node_count;
    double hourly_cost;         /* of those nodes */
    const int32_t *zone_counts; /* one for each of the pool's zones */
};

/* The solution with fewer nodes in one pool. */
struct cheaper_choice {
    int pool_index;
    int64_t removed_count;
    double hourly_cost;
    struct size_finding failure;
};

struct size_result {
    const struct size_constraints *constraints;
    struct interner *interner; /* owns the strings */
    struct caveat_list caveats;

    bool found;
    bool exhaustive; /* all cheaper sizes were ruled out; unless `found`, all sizes */
    /* The solution or, unless `found`, the sizes whose failure is the most informative. */
    VECTOR(struct sized_pool) pools;
    interned_sizes_t sizes;
    double hourly_cost;
    /* A run with `sizes` has a problem, such as rejected pods, and the input has no expectations,
     * which would decide whether it is allowed. */
    bool has_unexpected_problem;
    struct {
        double pods, cpu, memory;
    } requested; /* at the end of a run with `sizes`, without DaemonSets; cpu in millicores */
    struct size_findings findings; /* for `pools` */

    VECTOR(struct cheaper_choice) cheaper_choices; /* with `lists_cheaper_choices` */
    double cost_lower_bound;                       /* from summed requests */
    int simulation_count, budget;

    /* Set by size_find_removable_nodes. */
    bool checked_removable_nodes;
    VECTOR(symbol_t) removable_nodes; /* they can all be removed together */
    double removable_hourly_cost;     /* of those that have a price */
};

/* Finding no solution is not an error. `size` needs size_result_free even if this fails. */
bool size_run(const struct size_constraints *constraints, struct size_result *size,
              struct error *error);
void size_result_free(struct size_result *size);

/* Returns true if a failure to survive causes an outage, and `ignore_unplaceable` is not set. */
bool size_result_has_outage(const struct size_result *size);
