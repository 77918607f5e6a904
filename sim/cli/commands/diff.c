#include "sim/cli/commands/command.h"
#include "sim/format/comparison.h"

struct settings {
    bool markdown, exact;
};

static const struct flag flags[] = {
    {"markdown", NULL, "print Markdown instead of plain text", FLAG_SWITCH,
     .offset = offsetof(struct settings, markdown)},
    {"exact", NULL, "exit 1 if any decision differs, even if the outcomes match", FLAG_SWITCH,
     .offset = offsetof(struct settings, exact)},
    {0},
};

static void print_comparison(const struct comparison *comparison, const char *const *paths,
                             bool markdown)
{
    struct document_writer writer = {.stream = stdout, .format = document_get_format(markdown)};
    struct comparison_view view = comparison_view_make(comparison, paths);
    comparison_print_verdict(&view, &writer);
    comparison_print_details(&view, &writer);
    comparison_view_free(&view);
}

static enum exit_status compare_databases(const struct invocation *invocation, sqlite3 *a,
                                          sqlite3 *b, struct error *error)
{
    const struct settings *settings = invocation->settings;
    struct comparison comparison;
    enum exit_status status = EXIT_ERROR;
    if (compare_runs(a, b, &comparison, error)) {
        if (invocation->json)
            comparison_print_json(&comparison, stdout);
        else if (!invocation->quiet)
            print_comparison(&comparison, invocation->operands, settings->markdown);
        bool differs = comparison.differs || (settings->exact && comparison.divergence.found);
        status = differs ? EXIT_NEGATIVE : EXIT_OK;
    }
    comparison_free(&comparison);
    return status;
}

static enum exit_status run_diff(const struct invocation *invocation, struct error *error)
{
    sqlite3 *a = database_open(invocation->operands[SIDE_A], DATABASE_RUN, error);
    sqlite3 *b = a ? database_open(invocation->operands[SIDE_B], DATABASE_RUN, error) : NULL;
    enum exit_status status = b ? compare_databases(invocation, a, b, error) : EXIT_ERROR;
    sqlite3_close(a);
    sqlite3_close(b);
    return status;
}

const struct command command_diff = {
    .name = "diff",
    .summary = "Compare two runs.",
    .operands = "BEFORE.db AFTER.db",
    .details = "Compares the metrics and each workload's outcome, and shows the first decision\n"
               "that differs; runs made with --record scores also show its scores.\n"
               "Exit status: 0 if the outcomes are the same; 1 if they are not.\n",
    .example = "schedsim diff before.db after.db --markdown",
    .min_operands = SIDE_COUNT,
    .max_operands = SIDE_COUNT,
    .shared = SHARED_JSON | SHARED_QUIET,
    .flags = flags,
    .settings_size = sizeof(struct settings),
    .run = run_diff,
};
