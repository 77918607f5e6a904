#include "sim/format/html/report.h"
#include "sim/analysis/sweep/sweep_store.h"
#include "sim/cli/commands/command.h"
#include "sim/format/answer/analysis_database.h"
#include "sim/format/html/answer_page.h"
#include "sim/util/output.h"
#include "sim/util/terminal.h"

/* Appends `database` to `path` with its extension replaced by .html. */
static void build_default_path(const char *database, struct string_buffer *path)
{
    const char *suffix = strrchr(basename(database), '.');
    string_buffer_append_sized(path, database,
                               suffix ? (size_t)(suffix - database) : strlen(database));
    string_buffer_append(path, ".html");
}

static bool write_page(const struct invocation *invocation, struct database_reader *readers,
                       FILE *stream)
{
    struct page page = {.stream = stream};
    const char *name = basename(invocation->operands[0]);
    if (invocation->operand_count == SIDE_COUNT) {
        report_write_comparison(&page, readers, invocation->operands);
    } else if (analysis_database_has_answer(readers)) {
        report_write_answer(&page, readers, name);
    } else if (database_get_kind(readers->database) == DATABASE_RUN) {
        report_write_run(&page, readers, name);
    } else {
        struct sweep sweep = {0};
        readers->failed = !sweep_load(&sweep, invocation->operands[0], readers->error);
        if (!readers->failed)
            report_write_sweep(&page, &sweep, name);
        sweep_free(&sweep);
    }
    return !readers[SIDE_A].failed && !readers[SIDE_B].failed;
}

static bool write_file(const struct invocation *invocation, struct database_reader *readers,
                       struct error *error)
{
    struct string_buffer path = {0};
    if (invocation->output)
        string_buffer_append(&path, invocation->output);
    else
        build_default_path(invocation->operands[invocation->operand_count - 1], &path);
    struct output output = {0};
    bool ok = !database_is_schedsim_file(string_buffer_get(&path)) ||
              error_set(error, "%s is a results database, so it is not replaced",
                        string_buffer_get(&path));
    ok = ok && output_open(&output, string_buffer_get(&path), error) &&
         write_page(invocation, readers, output.stream);
    if (ok && invocation->output) {
        ok = output_commit(&output, error);
    } else if (ok) {
        string_buffer_clear(&path);
        ok = output_commit_unique(&output, &path, error);
    }
    if (ok && !invocation->quiet && strcmp(string_buffer_get(&path), "-") != 0)
        terminal_print(stdout, STYLE_PLAIN, "Report: %s\n", string_buffer_get(&path));
    output_discard(&output);
    string_buffer_free(&path);
    return ok;
}

static enum exit_status run_report(const struct invocation *invocation, struct error *error)
{
    struct database_reader readers[SIDE_COUNT] = {0};
    unsigned kinds =
        DATABASE_RUN | (invocation->operand_count == 1 ? DATABASE_SWEEP | DATABASE_ANALYSIS : 0);
    bool ok = true;
    for (size_t i = 0; ok && i < invocation->operand_count; i++) {
        readers[i] = (struct database_reader){database_open(invocation->operands[i], kinds, error),
                                              .error = error};
        ok = readers[i].database != NULL;
    }
    ok = ok && write_file(invocation, readers, error);
    for (size_t i = 0; i < SIDE_COUNT; i++)
        sqlite3_close(readers[i].database);
    return ok ? EXIT_OK : EXIT_ERROR;
}

const struct command command_report = {
    .name = "report",
    .summary = "Write an HTML report from a results database.",
    .operands = "DB [DB]",
    .details = "One DB reports a run, a sweep, or the answer of fit, drill, size or upgrade.\n"
               "Two DBs compare two runs.\n"
               "The report is one self-contained HTML file. Without -o, it gets an unused name\n"
               "in the database's directory.\n",
    .example = "schedsim report results/demo.db -o demo.html",
    .min_operands = 1,
    .max_operands = SIDE_COUNT,
    .shared = SHARED_OUTPUT | SHARED_QUIET,
    .run = run_report,
};
