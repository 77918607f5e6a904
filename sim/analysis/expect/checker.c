#include "sim/analysis/expect/checker.h"

#include "sim/analysis/expect/checks.h"

static const struct input *get_input(const struct checker *checker)
{
    return &checker->run->load->input;
}

static int64_t find_next_check_time(const struct checker *checker, int64_t time)
{
    int64_t next = NEVER;
    EACH_IN (expectation, &get_input(checker)->expectations)
        if ((*expectation)->at > time)
            next = MIN(next, (*expectation)->at);
    return next;
}

static void check_metrics(const struct expectation *expectation,
                          const struct run_statistics *statistics, struct string_buffer *failure)
{
    check_bounds("hourlyCost", &expectation->hourly_cost, statistics->metrics[METRIC_HOURLY_COST],
                 failure);
    check_bounds("cost", &expectation->cost, statistics->metrics[METRIC_COST], failure);
    check_bounds("blockedDrains", &expectation->blocked_drains,
                 statistics->metrics[METRIC_BLOCKED_DRAINS], failure);
    check_bounds("stuckOperations", &expectation->stuck_operations,
                 statistics->metrics[METRIC_STUCK_OPERATIONS], failure);
}

static int64_t check_timed_expectations(void *context)
{
    const struct checker *checker = context;
    const struct input *input = get_input(checker);
    int64_t now = simulation_get_time(checker->run->simulation);
    for (size_t i = 0; i < input->expectations.count; i++) {
        const struct expectation *expectation = input->expectations.items[i];
        struct string_buffer *failure = &checker->results->failures.items[i];
        if (expectation->at != now)
            continue;
        check_pods(expectation, checker->run->simulation, now, failure);
        if (expectation->hourly_cost.given || expectation->cost.given ||
            expectation->blocked_drains.given || expectation->stuck_operations.given) {
            struct run_statistics statistics;
            run_statistics_compute(&statistics, checker->run, now);
            check_metrics(expectation, &statistics, failure);
            run_statistics_free(&statistics);
        }
    }
    return find_next_check_time(checker, now);
}

void checker_start(struct checker *checker, const struct run *run, int64_t until,
                   struct check_results *out)
{
    *checker = (struct checker){run, until, out};
    *out = (struct check_results){0};
    while (out->failures.count < get_input(checker)->expectations.count)
        VECTOR_PUSH(&out->failures, (struct string_buffer){0});
    simulation_set_checkpoint(
        run->simulation,
        (struct checkpoint){find_next_check_time(checker, -1), check_timed_expectations, checker});
}

static void check_problem_count(const char *field, double count, struct string_buffer *failure)
{
    if (count > 0)
        string_buffer_printf(
            failure, "%s: expected 0, got %.0f; add an expectation with '%s' to allow them\n",
            field, count, field);
}

/* A blocked drain or a stuck operation may leave no pod pending, and would pass `pending: 0`. */
static void check_uncounted_problems(const struct input *input,
                                     const struct run_statistics *statistics,
                                     struct string_buffer *failure)
{
    if (!input->expectations.count)
        return;
    bool counts_drains = false;
    bool counts_stuck_operations = false;
    EACH_IN (expectation, &input->expectations) {
        if ((*expectation)->at != NEVER)
            continue;
        counts_drains |= (*expectation)->blocked_drains.given;
        counts_stuck_operations |= (*expectation)->stuck_operations.given;
    }
    if (!counts_drains)
        check_problem_count("blockedDrains", statistics->metrics[METRIC_BLOCKED_DRAINS], failure);
    if (!counts_stuck_operations)
        check_problem_count("stuckOperations", statistics->metrics[METRIC_STUCK_OPERATIONS],
                            failure);
}

void checker_finish(const struct checker *checker, const struct run_statistics *statistics,
                    sqlite3 *database)
{
    const struct input *input = get_input(checker);
    const struct simulation *simulation = checker->run->simulation;
    for (size_t i = 0; i < input->expectations.count; i++) {
        const struct expectation *expectation = input->expectations.items[i];
        struct string_buffer *failure = &checker->results->failures.items[i];
        if (expectation->sql) {
            check_query(expectation, database, simulation_get_pod_count(simulation), failure);
        } else if (expectation->at == NEVER) {
            check_pods(expectation, simulation, checker->until, failure);
            check_metrics(expectation, statistics, failure);
        } else if (expectation->at > checker->until) {
            string_buffer_append(failure, "--until stopped the run before that time\n");
        }
    }
    /* These pods are not pending, so they would pass `pending: 0`. */
    static const enum pod_status statuses[] = {POD_UNSUPPORTED, POD_IGNORED, POD_REJECTED};
    struct string_buffer uncounted = {0};
    for (size_t i = 0; input->expectations.count && i < COUNT_OF(statuses); i++)
        if (statistics->statuses[statuses[i]])
            check_uncounted_pods(input, simulation, statuses[i], &uncounted);
    if (input->expectations.count)
        check_uncounted_workloads(input, simulation, &uncounted);
    check_uncounted_problems(input, statistics, &uncounted);
    if (string_buffer_length(&uncounted))
        VECTOR_PUSH(&checker->results->failures, uncounted);
}
