/* schedsim fit: counts how many more copies of a pod can be scheduled. */
#include "sim/format/fit.h"
#include "sim/cli/analysis_command.h"
#include "sim/load/suggestion.h"

struct settings {
    const char *workload;
};

static const struct object *find_workload(const struct simulation *simulation, const char *name,
                                          struct error *error)
{
    const struct workloads *controllers = simulation_get_controllers(simulation);
    const struct object *found = NULL;
    struct suggestion suggestion = {.word = basename(name)};
    for (size_t i = 0; i < workloads_get_count(controllers); i++) {
        const struct workload_object *workload =
            controller_get_object(workloads_get_at(controllers, i));
        if (!workload)
            continue;
        suggestion_add_candidates(&suggestion, workload->meta.name);
        if (!object_matches_path(&workload->meta, name))
            continue;
        if (found) {
            error_set(error, "--workload: '%s' is ambiguous; qualify it, as in %s/%s/%s", name,
                      found->namespace, kind_descriptors[found->kind].name, found->name);
            return NULL;
        }
        found = &workload->meta;
    }
    struct string_buffer hint = {0};
    suggestion_format(&suggestion, &hint);
    if (!found)
        error_set(error, "--workload: the run has no workload '%s'%s", name,
                  string_buffer_get(&hint));
    string_buffer_free(&hint);
    return found;
}

static enum exit_status analyze_capacity(const struct invocation *invocation,
                                         const struct analysis_options *analysis,
                                         struct error *error)
{
    const struct settings *settings = invocation->settings;
    struct baseline baseline;
    struct fit_options options = {.progress = analysis->progress};
    struct fit_result fit = {0};
    if (baseline_open(&baseline, analysis, error))
        options.subject = settings->workload
                              ? find_workload(baseline.run.simulation, settings->workload, error)
                              : analysis->load->sample;
    struct analysis_output output = {&fit_format, &fit, .caveats = &baseline.caveats};
    bool ok = options.subject && fit_run(&baseline, &options, &fit, error) &&
              invocation_write_analysis(invocation, analysis, &output, error);
    fit_result_free(&fit);
    baseline_close(&baseline);
    return ok ? EXIT_OK : EXIT_ERROR;
}

static enum exit_status run_fit(const struct invocation *invocation, struct error *error)
{
    const struct settings *settings = invocation->settings;
    if (!invocation->load.sample_path == !settings->workload) {
        error_set(error, "expected either --pod FILE or --workload NAME");
        return EXIT_ERROR;
    }
    return invocation_run_analysis(invocation, 0, analyze_capacity, error);
}

const struct command command_fit = {
    .name = "fit",
    .summary = "Count how many more copies of a pod fit, and report the limit.",
    .operands = "FILE...",
    .details =
        "Simulates the input to its end, or to --until, and then schedules copies of the pod\n"
        "until one fits on no node without preemption, or a quota rejects it.\n",
    .example = "schedsim fit cluster.yaml --workload shop/web",
    .min_operands = 1,
    .shared = SHARED_OUTPUT | SHARED_POD | SHARED_LOADING | SHARED_SIMULATING | SHARED_JSON |
              SHARED_QUIET,
    .flags = (const struct flag[]){{"workload", "[NAMESPACE/][KIND/]NAME",
                                    "instead of --pod: a workload of the input", FLAG_STRING,
                                    .offset = offsetof(struct settings, workload)},
                                   {0}},
    .settings_size = sizeof(struct settings),
    .run = run_fit,
};
