#include "sim/cli/analysis_command.h"

#include "sim/cli/test_options.h"
#include "sim/format/answer/analysis_database.h"
#include "sim/format/repro_command.h"
#include "sim/store/database_file.h"

enum exit_status invocation_run_analysis(const struct invocation *invocation, size_t first_operand,
                                         analysis_function *analyze, struct error *error)
{
    if (invocation->output && !database_check_output_path(invocation->output, error))
        return EXIT_ERROR;
    struct progress progress;
    struct load load;
    struct analysis_options options = {&load, invocation_get_simulation_options(invocation),
                                       invocation->until, invocation->jobs, &progress};
    progress_start(&progress, invocation->quiet);
    enum exit_status status = invocation_load(invocation, first_operand, &progress, &load)
                                  ? analyze(invocation, &options, error)
                                  : EXIT_ERROR;
    load_free(&load);
    return status;
}

static bool save_database(const struct invocation *invocation,
                          const struct analysis_options *options,
                          const struct analysis_output *output, struct error *error)
{
    struct test_run_options run_options = invocation_get_test_options(invocation, 1, NULL);
    struct string_buffer flags = {0};
    repro_command_format_flags(&run_options, &flags);
    const char *text = string_buffer_get(&flags);
    bool ok = analysis_database_save(output, options, text + strspn(text, " "), invocation->output,
                                     error);
    string_buffer_free(&flags);
    return ok;
}

bool invocation_write_analysis(const struct invocation *invocation,
                               const struct analysis_options *options,
                               const struct analysis_output *output, struct error *error)
{
    if (invocation->output && !save_database(invocation, options, output, error))
        return false;
    (invocation->json ? analysis_output_print_json : analysis_output_print)(output, stdout);
    return true;
}
