/* schedsim upgrade: replaces nodes in turn, as a managed node group does. */
#include "sim/format/upgrade.h"
#include "sim/cli/analysis_command.h"

#define FIELD(name) .offset = offsetof(struct upgrade_options, name)

static enum exit_status analyze_upgrade(const struct invocation *invocation,
                                        const struct analysis_options *analysis,
                                        struct error *error)
{
    struct upgrade_options options = *(const struct upgrade_options *)invocation->settings;
    options.compares_surges = invocation->output != NULL;
    options.progress = analysis->progress;
    struct baseline baseline;
    struct upgrade_result result = {0};
    enum exit_status status = EXIT_ERROR;
    if (baseline_open(&baseline, analysis, error) &&
        upgrade_run(&baseline.run, &options, &result, error)) {
        struct caveat_list caveats = {0};
        run_collect_caveats(&baseline.run, &caveats);
        caveat_list_merge(&caveats, &baseline.caveats);
        struct analysis_output output = {&upgrade_format, &result, &caveats, &baseline.run};
        if (invocation_write_analysis(invocation, analysis, &output, error))
            status = upgrade_is_completed(&result.outcome) ? EXIT_OK : EXIT_NEGATIVE;
        caveat_list_free(&caveats);
    }
    upgrade_result_free(&result);
    baseline_close(&baseline);
    return status;
}

static enum exit_status run_upgrade(const struct invocation *invocation, struct error *error)
{
    const struct upgrade_options *options = invocation->settings;
    if (!options->strategy.max_surge && !options->strategy.max_unavailable)
        error_set(error, "--max-surge and --max-unavailable must not both be 0");
    else if (!options->strategy.drain_timeout)
        error_set(error, "--drain-timeout: expected a positive duration, got 0");
    else
        return invocation_run_analysis(invocation, 0, analyze_upgrade, error);
    return EXIT_ERROR;
}

const struct command command_upgrade = {
    .name = "upgrade",
    .summary = "Simulate replacing the nodes in turn, and find what blocks it.",
    .operands = "FILE...",
    .details =
        "Simulates the input to its end, or to --until. Then each selected node is drained and\n"
        "replaced by a copy. Every budget or pod that makes a drain time out is listed with a\n"
        "change that lets the upgrade finish. The exit status is 1 if it cannot finish as it is.\n",
    .example = "schedsim upgrade cluster.yaml --selector pool=general --max-surge 2",
    .min_operands = 1,
    .shared = SHARED_OUTPUT | SHARED_LOADING | SHARED_SIMULATING | SHARED_JSON | SHARED_QUIET,
    .flags =
        (const struct flag[]){
            {"selector", "SELECTOR", "labels of the nodes to replace (default: every worker)",
             FLAG_STRING, FIELD(selector), .letter = 'l'},
            {"max-surge", "N", "new nodes that boot before their old ones drain (default 1)",
             FLAG_NUMBER, FIELD(strategy.max_surge)},
            {"max-unavailable", "N", "old nodes that drain before new ones boot (default 0)",
             FLAG_NUMBER, FIELD(strategy.max_unavailable)},
            {"boot-time", "DURATION", "time until a new node registers (default 2m)", FLAG_DURATION,
             FIELD(strategy.boot_time)},
            {"drain-timeout", "DURATION", "time limit for the drain of a node (default 15m)",
             FLAG_DURATION, FIELD(strategy.drain_timeout)},
            {0}},
    .settings_size = sizeof(struct upgrade_options),
    .defaults =
        &(const struct upgrade_options){
            .strategy = {.max_surge = 1, .boot_time = 2 * MINUTE, .drain_timeout = 15 * MINUTE}},
    .run = run_upgrade,
};
