/* schedsim snapshot: exports the scheduling-related fields of a live cluster or a dump. */
#include "sim/snapshot/snapshot.h"
#include "sim/cli/commands/command.h"
#include "sim/cli/loading.h"
#include "sim/snapshot/kubectl.h"
#include "sim/util/output.h"
#include "sim/util/overwrite_guard.h"
#include "sim/util/terminal.h"

#include <errno.h>
#include <fnmatch.h>
#include <sys/stat.h>

struct settings {
    struct kubectl kubectl;
    struct string_list without;
    bool anonymize, pod_groups;
    const char *names;
};

static const struct flag flags[] = {
    {.name = "anonymize",
     .help = "replace names and label values, so that the file can be shared",
     .type = FLAG_SWITCH,
     .offset = offsetof(struct settings, anonymize)},
    {.name = "names",
     .argument = "PATH",
     .help = "with --anonymize, write the pseudonym table to PATH",
     .type = FLAG_STRING,
     .offset = offsetof(struct settings, names)},
    {.name = "context",
     .argument = "NAME",
     .help = "the kubeconfig context to read",
     .type = FLAG_STRING,
     .offset = offsetof(struct settings, kubectl.context)},
    {.name = "kubeconfig",
     .argument = "FILE",
     .help = "the kubeconfig for kubectl to use",
     .type = FLAG_STRING,
     .offset = offsetof(struct settings, kubectl.kubeconfig)},
    {.name = "kubectl",
     .argument = "PROGRAM",
     .help = "run this instead of kubectl, for example oc",
     .type = FLAG_STRING,
     .offset = offsetof(struct settings, kubectl.program)},
    {.name = "pod-groups",
     .help = "list PodGroups even if discovery does not show them",
     .type = FLAG_SWITCH,
     .offset = offsetof(struct settings, pod_groups)},
    {.name = "priority-expander",
     .argument = "NS",
     .help = "also get cluster-autoscaler's priority ConfigMap from namespace NS",
     .type = FLAG_STRING,
     .offset = offsetof(struct settings, kubectl.priority_namespace)},
    {.name = "without",
     .argument = "KIND",
     .help = "do not list this kind; may be repeated",
     .type = FLAG_STRING_LIST,
     .offset = offsetof(struct settings, without)},
    {0},
};

static bool check_usage(const struct invocation *invocation, struct error *error)
{
    const struct settings *settings = invocation->settings;
    const struct kubectl *kubectl = &settings->kubectl;
    if (settings->names && !settings->anonymize)
        return error_set(error, "--names needs --anonymize");
    if (settings->names &&
        output_paths_match(settings->names, invocation->output ? invocation->output : "-"))
        return error_set(error, "--names must differ from the output file");
    if (invocation->operand_count &&
        (kubectl->program || kubectl->context || kubectl->kubeconfig ||
         kubectl->priority_namespace || settings->without.strings.count))
        return error_set(error, "give either files or the flags for a live cluster, not both");
    return overwrite_guard_add_output(settings->names, error) &&
           overwrite_guard_check_input_path(kubectl->kubeconfig, error) &&
           overwrite_guard_check_input_path(kubectl->program, error);
}

static bool read_cluster(struct snapshot *snapshot, const struct settings *settings,
                         const struct document_handler *handler, struct error *error)
{
    struct kubectl kubectl = settings->kubectl;
    kubectl.program = kubectl.program ? kubectl.program : "kubectl";
    kubectl.required[KIND_POD_GROUP] = settings->pod_groups;
    EACH_IN (word, &settings->without.strings) {
        enum kind kind = kind_parse(*word);
        if (kind == KIND_OTHER)
            return error_set(error, "--without: a snapshot has no kind '%s'", *word);
        kubectl.without[kind] = true;
    }
    struct string_buffer version = {0};
    kubectl_read_server_version(&kubectl, &version);
    snapshot_add_server_version(snapshot, string_buffer_get(&version));
    string_buffer_free(&version);
    return kubectl_read(&kubectl, handler, error);
}

static bool read_objects(struct snapshot *snapshot, const struct invocation *invocation,
                         struct error *error)
{
    struct document_handler handler = snapshot_make_handler(snapshot);
    bool ok =
        invocation->operand_count || read_cluster(snapshot, invocation->settings, &handler, error);
    for (size_t i = 0; ok && i < invocation->operand_count; i++)
        ok = documents_read_path(invocation->operands[i], &handler, error);
    print_problems(&snapshot->errors, terminal_error);
    if (ok && !snapshot->written)
        return error_set(error, "no scheduling-related objects");
    if (ok)
        snapshot_finish(snapshot);
    return ok;
}

static bool write_snapshot(struct snapshot *snapshot, const struct invocation *invocation,
                           struct output *output, struct error *error)
{
    const char *path = invocation->output;
    snapshot->as_json = path && fnmatch("*.json?(.gz)", path, FNM_EXTMATCH) == 0;
    snapshot->file = output_open_gzip(output, error);
    return snapshot->file && output_close_gzip(output, snapshot->file,
                                               read_objects(snapshot, invocation, error), error);
}

static bool write_names(const char *path, const struct pseudonyms *pseudonyms, struct error *error)
{
    struct output output;
    if (!output_open(&output, path, error))
        return false;
    /* The table undoes the anonymization. An existing file passes its mode on to the new one. */
    output.default_mode = S_IRUSR | S_IWUSR;
    if (output.temporary_path && chmod(output.path, output.default_mode) != 0 && errno != ENOENT) {
        error_set(error, "--names: cannot restrict %s to its owner: %s", path, strerror(errno));
        output_discard(&output);
        return false;
    }
    struct string_buffer line = {0};
    for (uint32_t i = 0; i < pseudonyms->words.count; i++) {
        string_buffer_clear(&line);
        pseudonym_format(i, &line);
        string_buffer_append(&line, "\t");
        terminal_escape(&line, pseudonyms->words.items[i]);
        fprintf(output.stream, "%s\n", string_buffer_get(&line));
    }
    string_buffer_free(&line);
    return output_commit(&output, error);
}

static enum exit_status run_snapshot(const struct invocation *invocation, struct error *error)
{
    const struct settings *settings = invocation->settings;
    struct output output;
    if (!check_usage(invocation, error) || !output_open(&output, invocation->output, error))
        return EXIT_ERROR;
    struct pseudonyms pseudonyms = {0};
    struct snapshot snapshot = {.pseudonyms = settings->anonymize ? &pseudonyms : NULL};
    bool ok = write_snapshot(&snapshot, invocation, &output, error) &&
              (!settings->names || write_names(settings->names, &pseudonyms, error)) &&
              output_commit(&output, error);
    if (ok && !invocation->quiet) {
        print_problems(&snapshot.notes, terminal_note);
        terminal_print(stderr, STYLE_PLAIN, "Objects written: %zu; left out: %zu.\n",
                       snapshot.written, snapshot.omitted);
    }
    output_discard(&output);
    snapshot_free(&snapshot);
    pseudonyms_free(&pseudonyms);
    return ok ? EXIT_OK : EXIT_ERROR;
}

const struct command command_snapshot = {
    .name = "snapshot",
    .summary = "Export the cluster's scheduling-related objects.",
    .operands = "[FILE...]",
    .details = "Without a FILE, runs kubectl for the kinds that a simulation needs, never Secrets\n"
               "or ConfigMaps. Only scheduling-related fields are written: as JSON if the\n"
               "output is named .json, else as YAML, and gzipped if its name ends in .gz.\n",
    .example = "schedsim snapshot --context prod -o cluster.json.gz",
    .shared = SHARED_OUTPUT | SHARED_QUIET,
    .flags = flags,
    .settings_size = sizeof(struct settings),
    .run = run_snapshot,
};
