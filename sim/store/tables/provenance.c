#include "sim/store/tables/provenance.h"

#include "sim/util/embed.h"

EMBED(provenance_schema, "sim/store/tables/provenance.sql");

static void write_inputs(struct database_writer *writer, const struct input *input)
{
    struct inserter rows = {writer, .table = "inputs"};
    EACH_IN (file, &input->files) {
        char checksum[sizeof "01234567"];
        snprintf(checksum, sizeof checksum, "%08x", file->crc32);
        INSERT(&rows, cell_text(file->name), cell_integer((int64_t)file->bytes),
               cell_copy(&rows, checksum, strlen(checksum)));
    }
    inserter_finish(&rows);
}

static void write_caveats(struct database_writer *writer, const struct caveat_list *caveats)
{
    struct inserter caveat_rows = {writer, .table = "caveats"};
    struct inserter problem_rows = {writer, .table = "problems"};
    EACH_IN (caveat, &caveats->entries)
        INSERT(caveat_is_problem(caveat) ? &problem_rows : &caveat_rows, cell_text(caveat->text),
               cell_text(caveat_kind_names[caveat->kind]), cell_text(caveat->object));
    inserter_finish(&caveat_rows);
    inserter_finish(&problem_rows);
}

void provenance_replace_tables(struct database_writer *writer, const struct input *input,
                               const struct caveat_list *caveats)
{
    database_writer_execute(writer, provenance_schema);
    database_writer_execute(writer,
                            "DELETE FROM inputs; DELETE FROM caveats; DELETE FROM problems");
    write_inputs(writer, input);
    write_caveats(writer, caveats);
}

static void write_provenance(struct tables *tables)
{
    struct caveat_list caveats = {0};
    run_collect_caveats(tables->run, &caveats);
    write_inputs(&tables->writer, &tables->run->load->input);
    write_caveats(&tables->writer, &caveats);
    caveat_list_free(&caveats);
}

const struct table_group tables_provenance = {provenance_schema, .write = write_provenance};
