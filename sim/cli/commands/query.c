#include "sim/analysis/sweep/sweep_store.h"
#include "sim/cli/commands/command.h"
#include "sim/format/rows.h"
#include "sim/load/suggestion.h"
#include "sim/store/tables.h"

#include <errno.h>
#include <glib.h>

enum format {
    FORMAT_TABLE,
    FORMAT_CSV,
    FORMAT_JSON,
};

struct settings {
    enum format format;
};

static const char *const format_names[] = {"table", "csv", "json", NULL};

static const struct flag flags[] = {
    {"format", NULL, "output format (default table)", FLAG_CHOICE,
     offsetof(struct settings, format), .choices = format_names},
    {0},
};

/* The *_rows tables are internal; users query the views. */
static const char names_sql[] = "SELECT name, (SELECT group_concat(c.name, ' ')"
                                " FROM pragma_table_info(t.name) c) AS columns"
                                " FROM sqlite_master t WHERE type IN ('table', 'view')"
                                " AND name NOT GLOB '*_rows' ORDER BY name";

/* `name` is a table or view that the database lacks. If this version would have written it, sets
 * the error of `reader` and returns true. */
static bool report_newer_table(struct database_reader *reader, const char *name)
{
    enum database_kind kind = database_get_kind(reader->database);
    bool is_run = kind == DATABASE_RUN;
    if (kind == DATABASE_ANALYSIS || g_str_has_suffix(name, "_rows") ||
        !(is_run ? tables_define_name(name) : sweep_schema_defines(name)))
        return false;
    error_set(reader->error,
              "the database predates the table or view '%s': an earlier schedsim wrote it. "
              "Repeat the %s with this version to create it",
              name, is_run ? "run" : "sweep");
    return true;
}

static sqlite3_stmt *prepare_query(struct database_reader *reader, const char *sql)
{
    sqlite3_stmt *statement = database_prepare_query(reader->database, sql, reader->error);
    char name[64];
    if (!statement && sscanf(sqlite3_errmsg(reader->database), "no such table: %63s", name) == 1)
        report_newer_table(reader, name);
    return statement;
}

static bool build_select_all(struct database_reader *reader, const char *name,
                             struct string_buffer *sql)
{
    struct arena names = {0};
    struct suggestion suggestion = {.word = name};
    for (struct rows rows = rows_query(reader, names_sql); rows_next(&rows);) {
        const char *candidate = row_get_text(&rows, 0);
        if (strcasecmp(candidate, name) == 0)
            string_buffer_printf(sql, "SELECT * FROM \"%s\"", name);
        suggestion_add_candidates(&suggestion,
                                  arena_copy_string(&names, candidate, strlen(candidate)));
    }
    if (!string_buffer_length(sql) && !reader->failed && !report_newer_table(reader, name)) {
        struct string_buffer hint = {0};
        suggestion_format(&suggestion, &hint);
        error_set(reader->error, "unknown table or view '%s'%s", name,
                  suggestion.best ? string_buffer_get(&hint) : "; 'schedsim query DB' lists them");
        string_buffer_free(&hint);
    }
    arena_free(&names);
    return string_buffer_length(sql) > 0;
}

static bool read_file(const char *path, struct string_buffer *sql, struct error *error)
{
    FILE *file = fopen(path, "re");
    char chunk[BUFSIZ];
    for (size_t size; file && (size = fread(chunk, 1, sizeof chunk, file));)
        string_buffer_append_sized(sql, chunk, size);
    bool ok =
        (file && !ferror(file)) || error_set(error, "cannot read %s: %s", path, strerror(errno));
    if (file)
        fclose(file);
    return ok;
}

static bool resolve_sql(struct database_reader *reader, const char *argument,
                        struct string_buffer *sql)
{
    static const char suffix[] = ".sql";
    size_t length = strlen(argument);
    if (length >= strlen(suffix) && strcmp(argument + length - strlen(suffix), suffix) == 0)
        return read_file(argument, sql, reader->error);
    if (!argument[strcspn(argument, " \t\n(*\"")])
        return build_select_all(reader, argument, sql);
    string_buffer_append(sql, argument);
    return true;
}

static enum exit_status run_query(const struct invocation *invocation, struct error *error)
{
    static void (*const printers[])(struct rows *, FILE *) = {[FORMAT_TABLE] = rows_print_table,
                                                              [FORMAT_CSV] = rows_print_csv,
                                                              [FORMAT_JSON] = rows_print_json};
    const struct settings *settings = invocation->settings;
    if (invocation->json && settings->format == FORMAT_CSV) {
        error_set(error, "--json and --format csv are mutually exclusive");
        return EXIT_ERROR;
    }
    struct database_reader reader = {
        database_open(invocation->operands[0], DATABASE_RUN | DATABASE_SWEEP | DATABASE_ANALYSIS,
                      error),
        .error = error};
    if (!reader.database)
        return EXIT_ERROR;
    struct string_buffer sql = {0};
    struct rows rows = {.reader = &reader};
    if (resolve_sql(&reader, invocation->operand_count > 1 ? invocation->operands[1] : names_sql,
                    &sql))
        rows.statement = prepare_query(&reader, string_buffer_get(&sql));
    bool prepared = rows.statement != NULL;
    if (prepared)
        printers[invocation->json ? FORMAT_JSON : settings->format](&rows, stdout);
    string_buffer_free(&sql);
    sqlite3_close(reader.database);
    return prepared && !reader.failed ? EXIT_OK : EXIT_ERROR;
}

const struct command command_query = {
    .name = "query",
    .summary = "Print a table, a view or an SQL query from a results database.",
    .operands = "DB [NAME|SQL|FILE.sql]",
    .details = "NAME is a table or view. Without it, all are listed with their columns.\n"
               "The database is opened read-only.\n",
    .example = "schedsim query results/demo.db waits_by_workload --format csv",
    .min_operands = 1,
    .max_operands = 2,
    .shared = SHARED_JSON,
    .flags = flags,
    .settings_size = sizeof(struct settings),
    .run = run_query,
};
