/* A complete run with its statistics and expectation results, which writes no file. `test`, `sweep`
 * and `size` execute one per worker process, whose exit releases it. */
#pragma once

#include "sim/analysis/expect/check_results.h"
#include "sim/analysis/expect/wait_monitor.h"

struct test_run {
    struct run run;
    struct run_statistics statistics;
    struct check_results check_results;
    /* If set, this monitor stopped the run, which has no statistics or check results. */
    const struct wait_monitor *failed_monitor;
};

/* The settings that all runs of a suite or a sweep share. */
struct test_run_options {
    struct load_options load;
    struct simulation_options simulation; /* has the first seed */
    int64_t until;
    int seed_count;
    int jobs;
    struct progress *progress;
};

/* Simulates `load` up to `until` and checks its expectations. `out` must not move afterwards. */
bool test_run_execute(const struct load *load, const struct simulation_options *options,
                      int64_t until, struct test_run *out, struct error *error);

/* The work that a run may omit. */
struct test_run_shortcuts {
    struct wait_monitors monitors; /* the run stops as soon as one detects a failure */
    /* The caller reads neither attempts, rows nor the statistics that run_statistics_finish sets.
     */
    bool omits_metrics;
};

bool test_run_execute_with_shortcuts(const struct load *load,
                                     const struct simulation_options *options, int64_t until,
                                     const struct test_run_shortcuts *shortcuts,
                                     struct test_run *out, struct error *error);

/* Appends the caveats of `test_run` to `out`. */
void test_run_collect_caveats(const struct test_run *test_run, struct caveat_list *out);
