#include "sim/analysis/expect/checker.h"
#include "sim/cli/commands/command.h"
#include "sim/cli/loading.h"
#include "sim/format/run_results.h"

enum {
    MAX_STEM_LENGTH = 100,
};

/* Without -o, the results are named after the first input: results/demo.db for demo.yaml. */
static struct store *open_results(const struct invocation *invocation, struct error *error)
{
    if (invocation->output)
        return store_open(invocation->output, true, error);
    if (!results_directory_create(error))
        return NULL;
    const char *name = basename(invocation->operands[0]);
    size_t stem = strcspn(name, ".");
    if (!stem || stem > MAX_STEM_LENGTH || *name == '-') {
        name = "run";
        stem = strlen(name);
    }
    struct string_buffer path = {0};
    string_buffer_printf(&path, RESULTS_DIRECTORY "/%.*s.db", (int)stem, name);
    struct store *store = store_open(string_buffer_get(&path), false, error);
    string_buffer_free(&path);
    return store;
}

static bool simulate(const struct invocation *invocation, const struct load *load,
                     struct store *store, struct progress *progress, struct check_results *results,
                     struct error *error)
{
    double loaded = get_monotonic_seconds();
    struct run run;
    run_open(&run, load, invocation_get_simulation_options(invocation));
    store_stream_run(store, &run);
    struct checker checker;
    checker_start(&checker, &run, invocation->until, results);
    bool ok = run_advance(&run, invocation->until, progress, error);
    double simulated = get_monotonic_seconds();
    if (ok) {
        progress_show_in_background(progress, "writing the results");
        struct run_statistics statistics;
        store_compute_statistics(store, &statistics, invocation->until);
        ok = store_commit(store, &run, &statistics, error);
        if (ok)
            checker_finish(&checker, &statistics, store_get_database(store));
        run_statistics_free(&statistics);
        progress_clear(progress);
    }
    struct run_timing timing = {loaded - progress->started, simulated - loaded,
                                get_monotonic_seconds() - simulated};
    ok = ok && (invocation->json ? run_results_print_json(store, &checker, &timing, error)
                                 : run_results_print(store, &checker, invocation->quiet, error));
    run_close(&run);
    return ok;
}

static enum exit_status run_simulation(const struct invocation *invocation, struct error *error)
{
    struct progress progress;
    progress_start(&progress, invocation->quiet);
    /* Report a bad --output before loading; create the default directory only for valid input. */
    struct store *store = invocation->output ? open_results(invocation, error) : NULL;
    if (invocation->output && !store)
        return EXIT_ERROR;
    struct load load;
    bool ok = invocation_load(invocation, 0, &progress, &load);
    if (ok && !store)
        store = open_results(invocation, error);
    struct check_results results = {0};
    ok = ok && store && simulate(invocation, &load, store, &progress, &results, error);
    enum exit_status status = check_results_count_failed(&results) ? EXIT_NEGATIVE : EXIT_OK;
    check_results_free(&results);
    store_close(store);
    load_free(&load);
    return ok ? status : EXIT_ERROR;
}

const struct command command_run = {
    .name = "run",
    .summary = "Simulate the input and write a results database.",
    .operands = "FILE...",
    .details =
        "FILE is YAML or JSON (optionally gzipped), a directory, or - for standard input.\n"
        "Without -o, the database gets an unused name in " RESULTS_DIRECTORY "/. With -o, an\n"
        "existing file is replaced only if it is empty or a schedsim database.\n"
        "Exit status: 1 if a Scenario expectation fails.\n",
    .example = "schedsim run cluster.yaml workload.yaml --until 1h -o monday.db",
    .min_operands = 1,
    .shared = SHARED_OUTPUT | SHARED_LOADING | SHARED_SIMULATING | SHARED_RECORD | SHARED_JSON |
              SHARED_QUIET,
    .run = run_simulation,
};
