/* schedsim sweep: runs every combination of configurations and parameters under several seeds. */
#include "sim/format/sweep.h"
#include "sim/analysis/sweep/axes.h"
#include "sim/analysis/sweep/runner.h"
#include "sim/analysis/sweep/sweep_store.h"
#include "sim/cli/sweep_report.h"
#include "sim/cli/test_options.h"

struct settings {
    struct string_list configs, parameters, conditions;
    const char *shard;
    int seeds;
    bool markdown;
};

#define FIELD(name) .offset = offsetof(struct settings, name)

static const struct flag flags[] = {
    {"config", "FILE", "a scheduler configuration, or '" DEFAULT_CONFIG_NAME "'; may be repeated",
     FLAG_STRING_LIST, FIELD(configs)},
    {"vary", "NAME=VALUES",
     "a parameter, such as pool/general=10,20 or deployment/web=100..400:100", FLAG_STRING_LIST,
     FIELD(parameters)},
    {"seeds", "N", "seeds per variant (default 10)", FLAG_COUNT, FIELD(seeds)},
    {"fail-if", "CONDITION", FAIL_IF_HELP, FLAG_STRING_LIST, FIELD(conditions)},
    {"shard", "I/N", "run only this shard, for 'schedsim merge'", FLAG_STRING, FIELD(shard)},
    {"markdown", NULL, MARKDOWN_HELP, FLAG_SWITCH, FIELD(markdown)},
    {0},
};

static bool parse_shard(const struct settings *settings, struct shard *shard, struct error *error)
{
    char *slash = NULL;
    char *end = NULL;
    long index = strtol(settings->shard, &slash, 10);
    long count = slash != settings->shard && *slash == '/' ? strtol(slash + 1, &end, 10) : 0;
    if (count < 1 || *end || count > MAX_CELLS || index < 0 || index > count)
        return error_set(error, "--shard: expected I/N, counting from 0 or from 1, got '%s'",
                         settings->shard);
    *shard = (struct shard){(int)index, (int)count};
    return count == 1 || !settings->conditions.strings.count ||
           error_set(error, "--fail-if needs all shards; pass it to 'schedsim merge'");
}

/* Loads the operands, and then `variant_path` unless it is NULL. Prints any errors. */
static bool load_input(struct invocation invocation, const char *variant_path,
                       struct progress *progress, struct load *load)
{
    VECTOR(const char *) paths = {0};
    for (size_t i = 0; i < invocation.operand_count; i++)
        VECTOR_PUSH(&paths, invocation.operands[i]);
    if (variant_path && *variant_path)
        VECTOR_PUSH(&paths, variant_path);
    invocation.operands = paths.items;
    invocation.operand_count = paths.count;
    bool ok = invocation_load(&invocation, 0, progress, load);
    VECTOR_FREE(&paths);
    return ok;
}

static bool add_axes(const struct invocation *invocation, struct matrix *matrix, struct load *load,
                     struct error *error)
{
    const struct settings *settings = invocation->settings;
    if (!axes_add_configs(matrix, settings->configs.strings.items, settings->configs.strings.count,
                          invocation_get_load_options(invocation), load)) {
        print_problems(&load->errors, terminal_error);
        return false;
    }
    EACH_IN (spec, &settings->parameters.strings)
        if (!axes_add_parameter(matrix, *spec, &load->input, error))
            return false;
    return !matrix_has_axis(matrix, AXIS_VERSION) || !matrix_has_axis(matrix, AXIS_INPUT) ||
           error_set(error, "give either --vary input or --vary version, not both");
}

/* Loads the input for `value` of a version axis or an input axis. */
static bool load_alternative(struct invocation invocation, enum axis_kind kind,
                             struct axis_value *value, struct progress *progress,
                             struct error *error)
{
    if (kind == AXIS_VERSION) {
        invocation.load.kubernetes_version = value->label;
        invocation.quiet = true;
    }
    struct alternative_load *alternative = value->alternative =
        memory_alloc_zeroed(1, sizeof *alternative);
    return load_input(invocation, kind == AXIS_INPUT ? value->label : NULL, progress,
                      &alternative->load) &&
           add_axes(&invocation, &alternative->matrix, &alternative->load, error);
}

static bool select_first_version(struct invocation *invocation, struct interner *interner,
                                 struct error *error)
{
    const struct string_list *specs = &((const struct settings *)invocation->settings)->parameters;
    symbol_t version =
        axes_find_first_version(specs->strings.items, specs->strings.count, interner);
    if (version && invocation->load.kubernetes_version)
        return error_set(error, "give either --kubernetes-version or --vary version, not both");
    if (version)
        invocation->load.kubernetes_version = version;
    return true;
}

/* Loads the input, with the first value of each axis, into `load`, and builds the cells. */
static bool build_matrix(const struct invocation *invocation, struct sweep *sweep,
                         struct load *load, const struct test_run_options *options,
                         struct error *error)
{
    const struct string_list *specs = &((const struct settings *)invocation->settings)->parameters;
    symbol_t first_variant = axes_find_first_value(specs->strings.items, specs->strings.count,
                                                   "input=", sweep->interner);
    if (!load_input(*invocation, first_variant, options->progress, load) ||
        !add_axes(invocation, &sweep->matrix, load, error))
        return false;
    EACH_IN (axis, &sweep->matrix.axes) {
        bool needs_loads = axis->kind == AXIS_VERSION || axis->kind == AXIS_INPUT;
        for (size_t i = 1; needs_loads && i < axis->values.count; i++)
            if (!load_alternative(*invocation, axis->kind, &axis->values.items[i],
                                  options->progress, error))
                return false;
    }
    sweep->fingerprint = sweep_compute_fingerprint(sweep, load, options);
    return sweep_allocate_cells(sweep, error);
}

static bool resume_sweep(struct sweep *sweep, const char *path, bool quiet, struct error *error)
{
    if (!sweep_resume(sweep, path, error))
        return false;
    if (sweep_count_done(sweep) && !quiet)
        terminal_note("resuming: %zu runs are done, and %zu remain", sweep_count_done(sweep),
                      sweep_count_remaining(sweep));
    return true;
}

static enum exit_status report_shard(const struct invocation *invocation, const struct sweep *sweep,
                                     const char *path, struct error *error)
{
    if (invocation->json)
        sweep_print_shard_json(sweep, path, stdout);
    else if (!invocation->quiet)
        sweep_print_shard(sweep, path, stdout);
    return sweep_check_cells(sweep, error) ? EXIT_OK : EXIT_ERROR;
}

static enum exit_status run_sweep(const struct invocation *given, struct error *error)
{
    const struct settings *settings = given->settings;
    struct invocation invocation = *given;
    invocation.load.config_path =
        axes_find_first_config(settings->configs.strings.items, settings->configs.strings.count);
    struct stream_copies copies = {0};
    invocation.load.stream_copies = &copies;
    struct progress progress;
    progress_start(&progress, invocation.quiet);
    struct test_run_options options =
        invocation_get_test_options(&invocation, settings->seeds, &progress);
    options.simulation.scheduler.ignore_recorded_nodes = true;
    struct sweep sweep = {.interner = interner_open(NULL), .seed_count = options.seed_count};
    struct conditions conditions = {0};
    struct load load = {0};
    struct string_buffer path = {0};
    enum exit_status status = EXIT_ERROR;
    if (parse_shard(settings, &sweep.shard, error) &&
        select_first_version(&invocation, sweep.interner, error) &&
        build_matrix(&invocation, &sweep, &load, &options, error) &&
        conditions_parse(&conditions, settings->conditions.strings.items,
                         settings->conditions.strings.count, &sweep, error) &&
        sweep_resolve_output_path(&sweep, invocation.output, &path, error) &&
        resume_sweep(&sweep, string_buffer_get(&path), invocation.quiet, error) &&
        sweep_run(&sweep, &load, &options, string_buffer_get(&path), error))
        status = sweep.shard.count > 1
                     ? report_shard(&invocation, &sweep, string_buffer_get(&path), error)
                     : report_sweep(&invocation, &sweep, &conditions, string_buffer_get(&path),
                                    settings->markdown, error);
    VECTOR_FREE(&conditions.list);
    string_buffer_free(&path);
    sweep_free(&sweep);
    load_free(&load);
    stream_copies_free(&copies);
    return status;
}

const struct command command_sweep = {
    .name = "sweep",
    .summary = "Compare results across configurations, parameters and seeds.",
    .operands = "FILE...",
    .details = "Runs every combination of --config and --vary under each seed, and marks the\n"
               "statistically significant differences. --vary takes version, load, pool/NAME,\n"
               "deployment/NAME, statefulset/NAME, stream/NAME, a quota as\n"
               "clusterqueue/NAME/[FLAVOR/]RESOURCE, and input, whose values are files\n"
               "to add to the input. Repeating the command resumes an interrupted sweep.\n"
               "Exit status: 1 if a --fail-if is met; 2 if a run failed.\n",
    .example = "schedsim sweep shop.yaml --config default --config binpack.yaml --seeds 20",
    .min_operands = 1,
    .shared = SHARED_OUTPUT | (SHARED_LOADING & ~SHARED_CONFIG) | SHARED_SIMULATING | SHARED_JOBS |
              SHARED_JSON | SHARED_QUIET,
    .flags = flags,
    .settings_size = sizeof(struct settings),
    .defaults = &(const struct settings){.shard = "1/1", .seeds = 10},
    .run = run_sweep,
};
