#include "sim/format/answer/analysis_database.h"

#include "sim/store/database_file.h"
#include "sim/store/store.h"
#include "sim/store/tables/provenance.h"
#include "sim/util/embed.h"
#include "sim/util/version.h"

#include <math.h>

EMBED(analysis_schema, "sim/format/answer/analysis_database.sql");

static const char *const block_kind_names[BLOCK_KIND_COUNT] = {
    [BLOCK_DECISION] = "decision", [BLOCK_PARAGRAPH] = "paragraph", [BLOCK_LINE] = "line",
    [BLOCK_ITEM] = "item",         [BLOCK_TABLE] = "table",         [BLOCK_OMISSION] = "omission",
    [BLOCK_CAVEATS] = "caveats",   [BLOCK_SECTION] = "section",     [BLOCK_CHART] = "chart",
};

static const char *const style_names[] = {
    [STYLE_PLAIN] = "plain",     [STYLE_HEADING] = "heading", [STYLE_GOOD] = "good",
    [STYLE_WARNING] = "warning", [STYLE_BAD] = "bad",
};

/* Returns a writable in-memory database, with the tables of `run` unless that is NULL. */
static sqlite3 *create_database(const struct run *run, struct error *error)
{
    sqlite3 *database = NULL;
    if (run) {
        struct run_statistics statistics;
        run_statistics_compute(&statistics, run, NEVER);
        database = store_create_in_memory(run, &statistics, error);
        run_statistics_free(&statistics);
        return database;
    }
    sqlite3_open(":memory:", &database);
    if (database_set_format(database, DATABASE_ANALYSIS, error))
        return database;
    sqlite3_close(database);
    return NULL;
}

/* Returns the decision of `answer`. */
static const char *write_blocks(struct database_writer *writer, const struct answer *answer)
{
    const char *decision = NULL;
    struct inserter blocks = {writer, .table = "block_rows"};
    struct inserter cells = {writer, .table = "cell_rows"};
    EACH_IN (block, &answer->blocks) {
        struct cell id = cell_integer(block - answer->blocks.items);
        INSERT(&blocks, id, cell_text(block_kind_names[block->kind]),
               cell_text(style_names[block->style]), cell_text(metric_unit_names[block->unit]),
               cell_text(block->text));
        EACH_IN (cell, &block->cells)
            INSERT(&cells, id, cell_text(cell->text), cell_real(cell->value));
        if (block->kind == BLOCK_DECISION)
            decision = block->text;
    }
    inserter_finish(&blocks);
    inserter_finish(&cells);
    return decision;
}

static void write_answer(struct database_writer *writer, const struct analysis_output *output,
                         const struct analysis_options *options, const char *flags)
{
    struct answer answer = {0};
    struct string_buffer version = {0};
    output->format->describe(output->result, output->caveats, &answer);
    kubernetes_version_format(options->load->version->version, &version);
    const char *decision = write_blocks(writer, &answer);
    struct inserter rows = {writer, .table = "analysis"};
    INSERT(&rows, cell_text(output->format->command), cell_text(decision),
           cell_text(SCHEDSIM_VERSION), cell_text(string_buffer_get(&version)),
           cell_integer((int64_t)options->simulation.scheduler.seed), cell_text(flags));
    inserter_finish(&rows);
    string_buffer_free(&version);
    answer_free(&answer);
}

static void write_command_tables(struct database_writer *writer,
                                 const struct analysis_output *output)
{
    struct string_buffer text = {0};
    struct json *json = json_open_buffer(&text);
    json_begin_object(json, NULL);
    output->format->write_json(output->result, json);
    if (output->format->write_stored_json)
        output->format->write_stored_json(output->result, json);
    json_end_object(json);
    json_close(json);
    struct inserter rows = {writer, .table = "output"};
    INSERT(&rows, cell_text(string_buffer_get(&text)));
    inserter_finish(&rows);
    string_buffer_free(&text);
    database_writer_execute(writer, output->format->tables_sql);
}

bool analysis_database_save(const struct analysis_output *output,
                            const struct analysis_options *options, const char *flags,
                            const char *path, struct error *error)
{
    struct database_writer writer = {.database = create_database(output->run, error)};
    if (!writer.database)
        return false;
    database_writer_execute(&writer, "PRAGMA query_only = 0; PRAGMA temp_store = MEMORY");
    database_writer_execute(&writer, analysis_schema);
    provenance_replace_tables(&writer, &options->load->input, output->caveats);
    write_answer(&writer, output, options, flags);
    write_command_tables(&writer, output);
    bool ok = database_writer_save(&writer, path, error);
    sqlite3_close(writer.database);
    return ok;
}

bool analysis_database_has_answer(const struct database_reader *reader)
{
    return database_get_kind(reader->database) == DATABASE_ANALYSIS ||
           rows_has_column(reader, "analysis", "command");
}

/* Returns the index of `name` among `count` `names`, or `fallback`. */
static int find_name(const char *const *names, int count, const char *name, int fallback)
{
    for (int i = 0; i < count; i++)
        if (strcmp(names[i], name) == 0)
            return i;
    return fallback;
}

/* The database is untrusted: a block of an unknown kind, or a table with invalid columns, becomes
 * a paragraph. */
static void read_block(const struct rows *rows, struct answer *answer)
{
    const char *text = row_get_text(rows, 4);
    enum block_kind kind =
        find_name(block_kind_names, BLOCK_KIND_COUNT, row_get_text(rows, 1), BLOCK_PARAGRAPH);
    if (kind == BLOCK_TABLE && (!*text || text[strspn(text, "lr")]))
        kind = BLOCK_PARAGRAPH;
    if (kind == BLOCK_CHART)
        answer_begin_chart(
            answer, text,
            find_name(metric_unit_names, UNIT_SHARE + 1, row_get_text(rows, 3), UNIT_COUNT));
    else
        answer_add_block(
            answer, kind,
            find_name(style_names, COUNT_OF(style_names), row_get_text(rows, 2), STYLE_PLAIN), "%s",
            text);
}

void analysis_database_read_answer(struct database_reader *reader, struct answer *answer)
{
    static const char sql[] =
        "SELECT b.id, b.kind, b.style, b.unit, b.text, c.text, c.value, c.block"
        " FROM block_rows b LEFT JOIN cell_rows c ON c.block = b.id ORDER BY b.id, c.rowid";
    double last_id = NAN;
    for (struct rows rows = rows_query(reader, sql); rows_next(&rows);) {
        if (row_get_number(&rows, 0) != last_id)
            read_block(&rows, answer);
        last_id = row_get_number(&rows, 0);
        if (!isnan(row_get_number(&rows, 7)))
            answer_add_value(answer, row_get_text(&rows, 5), row_get_number(&rows, 6));
    }
}
