/* The constraints that `size` puts on a cluster, and their check in one simulation. */
#pragma once

#include "sim/analysis/expect/wait_monitor.h"
#include "sim/analysis/options.h"
#include "sim/analysis/size/findings.h"

/* Node counts by pool index. Interned, and never NULL. */
LIST_OF(node_counts_by_pool, int64_t);
typedef const struct node_counts_by_pool *interned_sizes_t;

struct size_constraints {
    struct analysis_options analysis; /* with the first seed */
    int seed_count;
    const char *survive;     /* NULL, or the failure domain: "node", "zone" or a label key */
    bool ignore_unplaceable; /* after a failure, ignore pods that no additional node can schedule */
    double headroom;         /* the fraction of each resource that must stay free */
    bool equal_zones;        /* each count is a multiple of its pool's number of zones */
    bool lists_cheaper_choices; /* costs a few more simulations */
    int max_simulations;        /* 0 derives it from the number of pods */

    /* For size_plan_run. */
    bool replace_nodes;               /* without the input's worker nodes */
    enum capacity_type capacity_type; /* of new nodes of instance types */
    int mix_count;                    /* the maximum number of mixes of instance types */
};

struct constraint_result {
    bool insufficient; /* pods are pending, `headroom` or `survive` fails, or the run failed */
    /* One bit for each failed expectation; the last bit also covers all later ones. */
    uint64_t failed_expectations;
    bool is_partial; /* a shortcut stopped the check, so other failures and findings are missing */
    struct size_findings findings;
};

/* Simulates the input with `sizes`. Unless `all_failures` is set, only the most loaded values of
 * the failure domain fail. Call it in a worker: it frees nothing, and the result points into its
 * runs. */
struct constraint_result constraints_check(const struct size_constraints *constraints,
                                           interned_sizes_t sizes, int seed_index,
                                           bool all_failures, const struct wait_monitors *monitors);

/* Returns the bit of the expectation with `index` in `failed_expectations`. */
uint64_t get_expectation_bit(uint32_t index);

/* Returns the options for a run with `sizes`. They point into `counts`, an array of one per pool.
 */
struct simulation_options constraints_get_run_options(const struct size_constraints *constraints,
                                                      interned_sizes_t sizes, int32_t *counts);

/* Returns true if the frozen `run` has at most `max_pending` pending pods and satisfies `headroom`
 * and `survive`. */
bool constraints_hold_in_run(const struct size_constraints *constraints, const struct run *run,
                             size_t max_pending);
