/* schedsim import: converts a recording into an input file. */
#include "sim/import/import.h"
#include "sim/cli/commands/command.h"
#include "sim/cli/commands/import_instances.h"
#include "sim/cli/loading.h"
#include "sim/format/import_report.h"
#include "sim/import/formats/cells.h"
#include "sim/util/output.h"
#include "sim/util/terminal.h"

#define MIN_RATE 0.001
#define MAX_RATE 1e6

enum {
    MAX_COPIES = 10000,
};

struct settings {
    struct string_list dumps, columns;
    const char *from, *to, *rate;
    int copies;
    bool without_node_changes;
    struct instance_settings instances;
};

/* clang-format off */
static const struct flag flags[] = {
    {"with", "DUMP", "read the initial state and supporting objects from DUMP; may be repeated",
     FLAG_STRING_LIST, .offset = offsetof(struct settings, dumps)},
    {"from", "TIME", "window start: a date and time in UTC, or an offset such as 90m",
     FLAG_STRING, .offset = offsetof(struct settings, from)},
    {"to", "TIME", "window end: omit later arrivals and changes",
     FLAG_STRING, .offset = offsetof(struct settings, to)},
    {"rate", "FACTOR", "multiply the pod arrival rate, such as 2x",
     FLAG_STRING, .offset = offsetof(struct settings, rate)},
    {"copies", "N", "create N copies of each pod",
     FLAG_COUNT, .offset = offsetof(struct settings, copies)},
    {"without-node-changes", NULL, "keep only the initial nodes, for use with an autoscaler",
     FLAG_SWITCH, .offset = offsetof(struct settings, without_node_changes)},
    {"column", "FIELD=HEADING", "for csv: the column of a field, such as submit=Queued; may be repeated",
     FLAG_STRING_LIST, .offset = offsetof(struct settings, columns)},
    {"platform", NULL, "for instances: whose rules give the reserved resources and limits",
     FLAG_CHOICE, .offset = offsetof(struct settings, instances.platform), .choices = platform_names},
    {"zones", "A,B,C", "for instances: the zones to offer each type in (default: the files')",
     FLAG_STRING, .offset = offsetof(struct settings, instances.zones)},
    {"prices", "CSV", "for instances: name, price, and optionally zone and capacity_type",
     FLAG_STRING, .offset = offsetof(struct settings, instances.prices)},
    {0},
};
/* clang-format on */

static bool parse_time_flag(const char *flag, const char *text, struct timestamp *timestamp,
                            struct error *error)
{
    const char *reason =
        text ? cell_parse_timestamp(text, &(struct cell_format){0}, timestamp) : NULL;
    return !reason || error_set(error, "%s: %s, got '%s'", flag, reason, text);
}

static bool parse_rate(const char *text, double *rate, struct error *error)
{
    char *end;
    *rate = strtod(text, &end);
    return (*rate >= MIN_RATE && *rate <= MAX_RATE && (!*end || strcasecmp(end, "x") == 0)) ||
           error_set(error, "--rate: expected a factor such as 2x or 0.5x, got '%s'", text);
}

static bool read_options(const struct invocation *invocation, struct import_options *options,
                         struct error *error)
{
    const struct settings *settings = invocation->settings;
    *options = (struct import_options){
        .format = invocation->operands[0],
        .files = {invocation->operands + 1, invocation->operand_count - 1},
        .dumps = {settings->dumps.strings.items, settings->dumps.strings.count},
        .columns = {settings->columns.strings.items, settings->columns.strings.count},
        .copies = settings->copies,
        .without_node_changes = settings->without_node_changes,
    };
    if (settings->copies > MAX_COPIES)
        return error_set(error, "--copies: expected at most %d, got %d", MAX_COPIES,
                         settings->copies);
    return parse_time_flag("--from", settings->from, &options->from, error) &&
           parse_time_flag("--to", settings->to, &options->to, error) &&
           parse_rate(settings->rate, &options->rate, error);
}

static bool write_input(const struct invocation *invocation, const struct import_options *options,
                        struct output *output, struct import_report *report, struct error *error)
{
    struct progress progress;
    gzFile file = output_open_gzip(output, error);
    if (!file)
        return false;
    progress_start(&progress, invocation->quiet);
    progress_show_in_background(&progress, "importing");
    bool imported = import_recording(options, file, report, error);
    progress_clear(&progress);
    return output_close_gzip(output, file, imported, error) && output_commit(output, error);
}

static bool check_flags(const struct settings *settings, bool is_instances, struct error *error)
{
    const struct instance_settings *instances = &settings->instances;
    if (!is_instances)
        return (instances->platform == PLATFORM_UNSET && !instances->zones && !instances->prices) ||
               error_set(error, "--platform, --zones and --prices require the format instances");
    return (!settings->dumps.strings.count && !settings->columns.strings.count && !settings->from &&
            !settings->to && strcmp(settings->rate, "1") == 0 && settings->copies == 1 &&
            !settings->without_node_changes) ||
           error_set(error, "the format instances takes only --platform, --zones and --prices");
}

static enum exit_status run_import(const struct invocation *invocation, struct error *error)
{
    bool to_stdout = !invocation->output || strcmp(invocation->output, "-") == 0;
    if (invocation->json && to_stdout) {
        error_set(error, "--json needs -o, since the converted input also goes to standard output");
        return EXIT_ERROR;
    }
    const struct settings *settings = invocation->settings;
    bool is_instances = strcmp(invocation->operands[0], "instances") == 0;
    if (!check_flags(settings, is_instances, error))
        return EXIT_ERROR;
    if (is_instances)
        return run_import_instances(invocation, &settings->instances, error);
    struct import_options options;
    struct output output;
    if (!read_options(invocation, &options, error) ||
        !output_open(&output, invocation->output, error))
        return EXIT_ERROR;
    struct import_report report = {0};
    bool ok = write_input(invocation, &options, &output, &report, error);
    output_discard(&output);
    if (ok && !invocation->quiet)
        EACH_IN (line, &report.notes.lines)
            terminal_note("%s", *line);
    if (ok && invocation->json)
        import_report_print_json(&report, stdout);
    else if (ok && !invocation->quiet)
        import_report_print_text(&report, to_stdout ? stderr : stdout);
    diagnostics_free(&report.notes);
    return ok ? EXIT_OK : EXIT_ERROR;
}

const struct command command_import = {
    .name = "import",
    .summary = "Convert a recording or a list of machine types into an input.",
    .operands = "FORMAT FILE...",
    .details =
        "FORMAT is one of:\n"
        "  watch      kubectl get --watch --output-watch-events, in JSON or YAML\n"
        "  audit      API audit logs, with pods and nodes at level RequestResponse\n"
        "  simulator  the recorder of kube-scheduler-simulator\n"
        "  kwok       kwokctl snapshot record\n"
        "  openb      the node list and a pod list of the Alibaba GPU trace\n"
        "  csv        a job history: name, submit, duration (or start and end), cpu,\n"
        "             memory, and optionally namespace, gpu, priority, node, state and queue\n"
        "  instances  machine types, as instanceTypes: a CSV with name, cpu, memory and\n"
        "             price, or the JSON of aws ec2 describe-instance-types, gcloud\n"
        "             compute machine-types list or az vm list-skus\n"
        "The output is gzipped if its name ends in .gz.\n",
    .example = "schedsim import audit audit*.log --with cluster.yaml -o tuesday.yaml",
    .min_operands = 2,
    .shared = SHARED_OUTPUT | SHARED_JSON | SHARED_QUIET,
    .flags = flags,
    .settings_size = sizeof(struct settings),
    .defaults =
        &(const struct settings){.rate = "1", .copies = 1, .instances.platform = PLATFORM_UNSET},
    .run = run_import,
};
