#include "sim/cli/help/help.h"

#include "sim/format/table.h"
#include <errno.h>

static const struct flag help_flag = {"help", NULL, "print this help", FLAG_SWITCH, .letter = 'h'};

void command_line_open(struct command_line *line, const struct command *command)
{
    *line = (struct command_line){.invocation = invocation_get_defaults(),
                                  .settings = memory_alloc_zeroed(1, command->settings_size + 1)};
    if (command->defaults)
        memcpy(line->settings, command->defaults, command->settings_size);
    line->invocation.settings = line->settings;
    for (const struct flag *flag = command->flags; flag && flag->name; flag++)
        flags_bind(&line->flags, flag, line->settings);
    invocation_bind_flags(&line->invocation, command->shared, &line->flags);
    flags_bind(&line->flags, &help_flag, &line->help);
}

void command_line_close(struct command_line *line)
{
    flags_free(&line->flags);
    free(line->settings);
}

static const char *get_program_name(void)
{
    return strcmp(program_invocation_short_name, "kubectl-schedsim") == 0 ? "kubectl schedsim"
                                                                          : "schedsim";
}

void print_overview(struct commands commands, FILE *stream)
{
    fprintf(stream,
            "schedsim is " PURPOSE ".\n\n"
            "usage: %s COMMAND [FLAG]... ARGUMENT...\n\n",
            get_program_name());
    struct table table = {.columns = "ll", .indent = 2};
    for (size_t i = 0; i < commands.count; i++) {
        table_add_cell(&table, "%s", commands.all[i]->name);
        table_add_cell(&table, "%s", commands.all[i]->summary);
    }
    table_finish(&table, stream);
    fprintf(stream,
            "\nRun '%s COMMAND --help' for its flags and an example.\n"
            "Exit status: " EXIT_STATUSES "\n",
            get_program_name());
}

void print_help(const struct command *command)
{
    printf("%s\n\nusage: %s %s [FLAG]... %s\n\n", command->summary, get_program_name(),
           command->name, command->operands);
    if (command->details)
        printf("%s\n", command->details);
    struct command_line line;
    command_line_open(&line, command);
    struct table table = {.columns = "ll", .indent = 2};
    struct string_buffer syntax = {0};
    EACH_IN (bound, &line.flags.flags) {
        string_buffer_clear(&syntax);
        flag_append_syntax(&syntax, bound->flag);
        table_add_cell(&table, "%s", string_buffer_get(&syntax));
        table_add_cell(&table, "%s%s", bound->flag->help,
                       bound->flag->required ? " (required)" : "");
    }
    table_finish(&table, stdout);
    string_buffer_free(&syntax);
    command_line_close(&line);
    printf("\nexample: %s\n", command->example);
}
