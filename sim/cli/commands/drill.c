/* schedsim drill: simulates the failure of each node, zone or label value. */
#include "sim/format/drill.h"
#include "sim/analysis/drill/case_caveats.h"
#include "sim/cli/analysis_command.h"
#include "sim/load/suggestion.h"

struct settings {
    struct counted_string lose;
};

static const char *get_singular(const char *word)
{
    if (strcmp(word, "nodes") == 0)
        return "node";
    return strcmp(word, "zones") == 0 ? "zone" : word;
}

static bool report_unknown_label(const struct drill_result *drill, struct error *error)
{
    const struct cluster *cluster = simulation_get_cluster(drill->run->simulation);
    if (!cluster->node_count)
        return error_set(error, "--lose: the cluster has no nodes");
    struct suggestion suggestion = {.word = drill->options.domain};
    struct string_buffer hint = {0};
    suggestion_add_candidates(&suggestion, "node zone");
    EACH_IN (node, &cluster->nodes)
        EACH (label, (*node)->state.labels)
            suggestion_add_candidates(&suggestion, label->key);
    bool is_zone = strcmp(drill->options.domain, "zone") == 0;
    if (!is_zone)
        suggestion_format(&suggestion, &hint);
    error_set(error, "--lose: no node has the label '%s'%s",
              is_zone ? label_zone : drill->options.domain, string_buffer_get(&hint));
    string_buffer_free(&hint);
    return false;
}

static enum exit_status analyze_failures(const struct invocation *invocation,
                                         const struct analysis_options *analysis,
                                         struct error *error)
{
    const struct settings *settings = invocation->settings;
    struct drill_options options = {.domain = get_singular(settings->lose.text),
                                    .simultaneous_count = settings->lose.count,
                                    .jobs = analysis->jobs,
                                    .progress = analysis->progress};
    struct baseline baseline;
    struct drill_result drill = {0};
    enum exit_status status = EXIT_ERROR;
    if (baseline_open(&baseline, analysis, error) &&
        drill_run(&baseline.run, &options, &drill, error) &&
        (drill.cases.count || report_unknown_label(&drill, error))) {
        struct caveat_list caveats = {0};
        struct analysis_output output = {&drill_format, &drill, .caveats = &caveats};
        drill_list_caveats(&drill, &caveats);
        caveat_list_merge(&caveats, &baseline.caveats);
        if (invocation_write_analysis(invocation, analysis, &output, error))
            status = drill_has_failing_case(&drill) ? EXIT_NEGATIVE : EXIT_OK;
        caveat_list_free(&caveats);
    }
    drill_result_free(&drill);
    baseline_close(&baseline);
    return status;
}

static enum exit_status run_drill(const struct invocation *invocation, struct error *error)
{
    return invocation_run_analysis(invocation, 0, analyze_failures, error);
}

const struct command command_drill = {
    .name = "drill",
    .summary = "Simulate the failure of each node, zone or label value.",
    .operands = "FILE...",
    .details =
        "Simulates the input to its end, or to --until. Then each value fails in turn, in two\n"
        "modes: its nodes are deleted, or they are unreachable but stay in the cluster.\n"
        "The exit status is 1 if any case leaves more pods pending than before, has rejected\n"
        "replacements, or leaves a workload with no ready replica or below the minimum of\n"
        "its disruption budget.\n",
    .example = "schedsim drill cluster.yaml --lose zone",
    .min_operands = 1,
    .shared = SHARED_OUTPUT | SHARED_LOADING | SHARED_SIMULATING | SHARED_JOBS | SHARED_JSON |
              SHARED_QUIET,
    .flags = (const struct flag[]){{"lose", "[N] node|zone|LABEL",
                                    "the failure domain, and how many of its values fail at once",
                                    FLAG_COUNTED_STRING, .offset = offsetof(struct settings, lose),
                                    .required = true},
                                   {0}},
    .settings_size = sizeof(struct settings),
    .run = run_drill,
};
