/* schedsim test: checks the expectations of Scenario files. */
#include "engine/base/plural.h"
#include "sim/cli/commands/command.h"
#include "sim/cli/test_options.h"
#include "sim/format/test_suite.h"
#include "sim/util/output.h"
#include "sim/util/terminal.h"

enum {
    MAX_SEEDS = 100000,
};

enum format {
    FORMAT_TEXT,
    FORMAT_TAP,
    FORMAT_JUNIT,
    FORMAT_JSON
};

static const char *const format_names[] = {"text", "tap", "junit", "json", NULL};

static void (*const printers[])(const struct suite *, FILE *) = {
    suite_print_text, suite_print_tap, suite_print_junit, suite_print_json};

struct settings {
    int seeds;
    enum format format;
};

static const struct flag flags[] = {
    {"seeds", "N", "check every expectation under N seeds (default 1)", FLAG_COUNT,
     .offset = offsetof(struct settings, seeds)},
    {"format", NULL, "output format (default text)", FLAG_CHOICE,
     .offset = offsetof(struct settings, format), .choices = format_names},
    {0},
};

static void print_load_diagnostics(void *invocation, const struct load *load)
{
    if (load->errors.count)
        print_problems(&load->errors, terminal_error);
    else if (!((const struct invocation *)invocation)->quiet)
        print_problems(&load->notes, terminal_note);
}

static bool run_suite(const struct invocation *invocation, struct suite *suite, struct error *error)
{
    if (suite->options.seed_count > MAX_SEEDS)
        return error_set(error, "--seeds: expected at most %d, got %d", MAX_SEEDS,
                         suite->options.seed_count);
    for (size_t i = 0; i < invocation->operand_count; i++)
        if (!suite_add_path(suite, invocation->operands[i], error))
            return false;
    return suite_run(suite, error);
}

static bool print_results(const struct invocation *invocation, const struct suite *suite,
                          struct output *output, struct error *error)
{
    const struct settings *settings = invocation->settings;
    enum format stdout_format = output->stream == stdout ? settings->format : FORMAT_TEXT;
    if (invocation->json)
        stdout_format = FORMAT_JSON;
    bool ok = !suite->counts[TEST_FAILED] && !suite->counts[TEST_BROKEN];
    if (!(invocation->quiet && ok && stdout_format == FORMAT_TEXT))
        printers[stdout_format](suite, stdout);
    if (output->stream != stdout)
        printers[settings->format](suite, output->stream);
    return output_commit(output, error);
}

static bool check_all_ran(const struct suite *suite, struct error *error)
{
    if (suite->counts[TEST_BROKEN])
        return error_set(error, "%zu file%s could not be run", suite->counts[TEST_BROKEN],
                         get_plural_suffix((int64_t)suite->counts[TEST_BROKEN]));
    return suite->counts[TEST_PASSED] || suite->counts[TEST_FAILED] ||
           error_set(error, "found no Scenario that has expectations");
}

static enum exit_status run_tests(const struct invocation *invocation, struct error *error)
{
    const struct settings *settings = invocation->settings;
    struct progress progress;
    progress_start(&progress, invocation->quiet);
    struct suite suite = {.options =
                              invocation_get_test_options(invocation, settings->seeds, &progress),
                          .on_loaded = print_load_diagnostics,
                          .context = (void *)invocation};
    struct output output;
    enum exit_status status = EXIT_ERROR;
    if (output_open(&output, invocation->output, error) && run_suite(invocation, &suite, error) &&
        print_results(invocation, &suite, &output, error) && check_all_ran(&suite, error))
        status = suite.counts[TEST_FAILED] ? EXIT_NEGATIVE : EXIT_OK;
    output_discard(&output);
    suite_free(&suite);
    return status;
}

const struct command command_test = {
    .name = "test",
    .summary = "Check the expectations of Scenario files.",
    .operands = "PATH...",
    .details = "Each file that contains a Scenario is one test; directories are searched.\n"
               "With -o, results are written to that file in --format, and printed as text.\n"
               "Exit status: 1 if an expectation fails; 2 if a file is invalid or no file has\n"
               "expectations.\n",
    .example = "schedsim test scenarios/ --seeds 10 --format junit -o junit.xml",
    .min_operands = 1,
    .shared = SHARED_OUTPUT | SHARED_LOADING | SHARED_SIMULATING | SHARED_JOBS | SHARED_JSON |
              SHARED_QUIET,
    .flags = flags,
    .settings_size = sizeof(struct settings),
    .defaults = &(const struct settings){.seeds = 1},
    .run = run_tests,
};
