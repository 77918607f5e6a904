/* Finds the command, parses its flags, runs it, and turns the outcome into an exit status. */
#include "engine/base/huge_pages.h"
#include "sim/cli/help/help.h"
#include "sim/load/suggestion.h"
#include "sim/util/overwrite_guard.h"
#include "sim/util/temporary_file.h"
#include "sim/util/terminal.h"
#include "sim/util/version.h"

#include <errno.h>
#include <locale.h>
#include <signal.h>
#include <sqlite3.h>
#include <unistd.h>

static const struct command *find_command(const char *name, struct error *error)
{
    struct suggestion suggestion = {.word = name};
    for (size_t i = 0; i < command_registry.count; i++) {
        if (strcmp(command_registry.all[i]->name, name) == 0)
            return command_registry.all[i];
        suggestion_add_candidates(&suggestion, command_registry.all[i]->name);
    }
    suggestion_add_candidates(&suggestion, "help --help --version");
    struct string_buffer hint = {0};
    suggestion_format(&suggestion, &hint);
    error_set(error, "unknown command '%s'%s", name,
              suggestion.best ? string_buffer_get(&hint) : "; see 'schedsim --help'");
    string_buffer_free(&hint);
    return NULL;
}

static bool check_operands(const struct command *command, size_t count, struct error *error)
{
    if (count < command->min_operands)
        return error_set(error, "too few arguments: expected %s", command->operands);
    if (command->max_operands && count > command->max_operands)
        return error_set(error, "too many arguments: expected %s", command->operands);
    return true;
}

/* argv[0] is the command's name. */
static enum exit_status run_command(int argc, char **argv, bool help, struct error *error)
{
    const struct command *command = find_command(argv[0], error);
    if (!command)
        return EXIT_ERROR;
    struct command_line line;
    command_line_open(&line, command);

    struct string_list operands = {0};
    enum exit_status status = EXIT_OK;
    bool parsed = flags_parse(&line.flags, argc, argv, &operands, error);
    if (help || line.help) {
        print_help(command);
    } else if (parsed && flags_check_required(&line.flags, error) &&
               check_operands(command, operands.strings.count, error)) {
        line.invocation.operands = operands.strings.items;
        line.invocation.operand_count = operands.strings.count;
        status = overwrite_guard_add_output(line.invocation.output, error)
                     ? command->run(&line.invocation, error)
                     : EXIT_ERROR;
    } else {
        struct error cause = *error;
        error_set(error, "%s\nSee 'schedsim %s --help' for usage.", cause.text, command->name);
        status = EXIT_ERROR;
    }
    VECTOR_FREE(&operands.strings);
    command_line_close(&line);
    return status;
}

static enum exit_status print_generated_file(const char *name, struct error *error)
{
    static const struct {
        const char *name;
        void (*print)(struct commands commands);
    } generators[] = {
        {"man", print_man_page}, {"bash", print_bash_completion}, {"zsh", print_zsh_completion}};
    for (size_t i = 0; i < COUNT_OF(generators); i++)
        if (strcmp(generators[i].name, name) == 0) {
            generators[i].print(command_registry);
            return EXIT_OK;
        }
    error_set(error, "--generate: expected man|bash|zsh, got '%s'", name);
    return EXIT_ERROR;
}

static enum exit_status dispatch_arguments(int argc, char **argv, struct error *error)
{
    if (argc < 2) {
        print_overview(command_registry, stderr);
        return EXIT_ERROR;
    }
    if (word_list_contains(argv[1], "--version version")) {
        printf("schedsim %s (kube-scheduler 1.%d)\n", SCHEDSIM_VERSION, DEFAULT_MINOR_VERSION);
        return EXIT_OK;
    }
    if (strcmp(argv[1], "--generate") == 0)
        return print_generated_file(argc > 2 ? argv[2] : "", error);
    if (!word_list_contains(argv[1], "--help -h help"))
        return run_command(argc - 1, argv + 1, false, error);
    if (argc > 2)
        return run_command(argc - 2, argv + 2, true, error);
    print_overview(command_registry, stdout);
    return EXIT_OK;
}

static void exit_out_of_memory(void)
{
    temporary_file_remove_all();
    _exit(EXIT_ERROR);
}

int main(int argc, char **argv)
{
    huge_pages_enable();
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, false); /* it takes a lock for every allocation */
    /* Exceeding RLIMIT_FSIZE then fails the write, like a full disk. */
    signal(SIGXFSZ, SIG_IGN);
    temporary_file_install_cleanup();
    memory_set_failure_handler(exit_out_of_memory);
    /* All text is UTF-8, whatever the user's locale. */
    setlocale(LC_CTYPE, "C.UTF-8");

    struct error error = {0};
    enum exit_status status = dispatch_arguments(argc, argv, &error);
    if ((fflush(stdout) != 0 || ferror(stdout)) && status != EXIT_ERROR) {
        error_set(&error, "cannot write to standard output: %s", strerror(errno));
        status = EXIT_ERROR;
    }
    if (status == EXIT_ERROR && error.text[0])
        terminal_error("%s", error.text);
    return (int)status;
}
