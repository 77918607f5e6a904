#include "sim/cli/loading.h"

#include "sim/util/terminal.h"

enum {
    MAX_PRINTED_LINES = 10,
};

struct load_options invocation_get_load_options(const struct invocation *invocation)
{
    struct load_options options = invocation->load;
    options.plugin_paths = invocation->plugins.strings.items;
    options.plugin_path_count = invocation->plugins.strings.count;
    options.events = invocation->events.strings.items;
    options.event_count = invocation->events.strings.count;
    return options;
}

void print_problems(const struct diagnostics *problems, void (*print)(const char *format, ...))
{
    size_t shown = MIN(problems->lines.count, MAX_PRINTED_LINES);
    for (size_t i = 0; i < shown; i++)
        print("%s", problems->lines.items[i]);
    if (problems->count > shown)
        print("and %zu more; run 'schedsim validate' to list them", problems->count - shown);
}

bool invocation_load(const struct invocation *invocation, size_t first, struct progress *progress,
                     struct load *load)
{
    struct load_options options = invocation_get_load_options(invocation);
    progress_show_in_background(progress, "reading the input");
    bool loaded =
        load_paths(invocation->operands + first, invocation->operand_count - first, &options, load);
    progress_clear(progress);
    if (!loaded)
        print_problems(&load->errors, terminal_error);
    else if (!invocation->quiet)
        print_problems(&load->notes, terminal_note);
    return loaded;
}

struct simulation_options invocation_get_simulation_options(const struct invocation *invocation)
{
    struct simulation_options options = invocation->simulation;
    options.scheduler.record_scores = invocation->record == RECORD_SCORES;
    options.has_complete_input = true;
    return options;
}
