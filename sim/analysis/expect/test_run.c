#include "sim/analysis/expect/test_run.h"

#include "sim/analysis/expect/checker.h"
#include "sim/load/scenario/expectation.h"

enum {
    MONITOR_INTERVAL_STEPS = 256,
};

static bool needs_database(const struct input *input)
{
    EACH_IN (expectation, &input->expectations)
        if ((*expectation)->sql)
            return true;
    return false;
}

static bool run_final_checks(struct test_run *test_run, struct checker *checker, bool omits_metrics,
                             struct error *error)
{
    run_statistics_begin(&test_run->statistics, &test_run->run, checker->until);
    if (omits_metrics && !test_run->run.load->input.expectations.count)
        return true;
    run_statistics_finish(&test_run->statistics, &test_run->run);
    sqlite3 *database = NULL;
    if (needs_database(&test_run->run.load->input) &&
        !(database = store_create_in_memory(&test_run->run, &test_run->statistics, error)))
        return false;
    checker_finish(checker, &test_run->statistics, database);
    sqlite3_close(database);
    return true;
}

static bool run_monitors(struct test_run *test_run, int64_t until,
                         const struct wait_monitors *monitors, struct error *error)
{
    for (bool done = !monitors->list.count; !done && !test_run->failed_monitor;) {
        if (!simulation_run_steps(test_run->run.simulation, until, MONITOR_INTERVAL_STEPS, &done,
                                  error))
            return false;
        EACH_IN (monitor, &monitors->list)
            if (!done && wait_monitor_detect_failure(monitor, &test_run->run))
                test_run->failed_monitor = monitor;
    }
    return true;
}

static void discard_log(void *context)
{
    (void)context;
}

bool test_run_execute_with_shortcuts(const struct load *load,
                                     const struct simulation_options *options, int64_t until,
                                     const struct test_run_shortcuts *shortcuts,
                                     struct test_run *out, struct error *error)
{
    *out = (struct test_run){0};
    run_open(&out->run, load, *options);
    if (shortcuts->omits_metrics && !needs_database(&load->input))
        out->run.drain_log = discard_log;
    struct checker checker;
    checker_start(&checker, &out->run, until, &out->check_results);
    return run_monitors(out, until, &shortcuts->monitors, error) &&
           (out->failed_monitor ||
            (run_advance(&out->run, until, NULL, error) &&
             run_final_checks(out, &checker, shortcuts->omits_metrics, error)));
}

bool test_run_execute(const struct load *load, const struct simulation_options *options,
                      int64_t until, struct test_run *out, struct error *error)
{
    return test_run_execute_with_shortcuts(load, options, until, &(struct test_run_shortcuts){0},
                                           out, error);
}

void test_run_collect_caveats(const struct test_run *test_run, struct caveat_list *out)
{
    run_collect_caveats(&test_run->run, out);
    if (test_run->statistics.statuses[POD_RUNNING] &&
        !scheduler_get_attempt_count(simulation_get_scheduler(test_run->run.simulation)))
        caveat_list_add(out, CAVEAT_NOT_EXERCISED, NULL,
                        "Every pod came with its node, so no policy was tried; --reschedule places "
                        "them again.");
}
