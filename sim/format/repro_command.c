#include "sim/format/repro_command.h"

#include "engine/base/duration.h"

#include <inttypes.h>

#define SHELL_SAFE_CHARACTERS                                                                      \
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,/:@%"

static void append_argument(struct string_buffer *out, const char *prefix, const char *argument)
{
    const char *quote = argument[strspn(argument, SHELL_SAFE_CHARACTERS)] ? "'" : "";
    string_buffer_printf(out, "%s%s", prefix, quote);
    for (const char *next = argument; *next; next++)
        if (*next == '\'')
            string_buffer_append(out, "'\\''");
        else
            string_buffer_append_sized(out, next, 1);
    string_buffer_append(out, quote);
}

void repro_command_format_flags(const struct test_run_options *options, struct string_buffer *out)
{
    if (options->load.config_path)
        append_argument(out, " --config ", options->load.config_path);
    for (size_t i = 0; i < options->load.plugin_path_count; i++)
        append_argument(out, " --plugin ", options->load.plugin_paths[i]);
    for (size_t i = 0; i < options->load.event_count; i++)
        append_argument(out, " --event ", options->load.events[i]);
    if (options->load.default_namespace)
        append_argument(out, " --namespace ", options->load.default_namespace);
    if (options->load.load_factor)
        append_argument(out, " --load ", options->load.load_factor);
    if (options->load.hpa_pin)
        append_argument(out, " --hpa ", options->load.hpa_pin);
    if (options->load.kubernetes_version)
        append_argument(out, " --kubernetes-version ", options->load.kubernetes_version);
    if (options->load.feature_gates)
        append_argument(out, " --feature-gates ", options->load.feature_gates);
    if (options->load.requests_path)
        append_argument(out, " --requests ", options->load.requests_path);
    if (options->load.request_factors)
        append_argument(out, " --scale-requests ", options->load.request_factors);
    if (options->load.skip_unmodelled)
        string_buffer_append(out, " --skip-unmodelled");
    if (options->simulation.reschedule)
        string_buffer_append(out, " --reschedule");
    if (options->simulation.scheduler.ignore_recorded_nodes)
        string_buffer_append(out, " --ignore-recorded-nodes");
    if (options->simulation.scheduler.tie_break != TIE_BREAK_AUTO)
        string_buffer_printf(out, " --tie-break %s",
                             tie_break_names[options->simulation.scheduler.tie_break]);
    if (options->until != NEVER) {
        string_buffer_append(out, " --until ");
        duration_format(out, options->until);
    }
}

void repro_command_format(const struct test_run_options *options, const char *path, uint64_t seed,
                          struct string_buffer *out)
{
    string_buffer_append(out, "repeat with: schedsim run");
    append_argument(out, path[0] == '-' && path[1] ? " ./" : " ", path);
    string_buffer_printf(out, " --seed %" PRIu64, seed);
    repro_command_format_flags(options, out);
    string_buffer_append(out, "\n");
}
