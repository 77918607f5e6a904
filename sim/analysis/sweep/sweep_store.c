#include "sim/analysis/sweep/sweep_store.h"

#include "sim/store/database_file.h"
#include "sim/store/rows.h"
#include "sim/store/store.h"
#include "sim/util/embed.h"
#include "sim/util/output.h"
#include "sim/util/version.h"

#include <math.h>

EMBED(sweep_schema, "sim/analysis/sweep/schema.sql");

static struct cell make_variant_name_cell(struct inserter *rows, const struct sweep *sweep,
                                          size_t variant)
{
    struct string_buffer name = {0};
    matrix_format_variant(&sweep->matrix, variant, &name);
    struct cell cell = cell_copy(rows, string_buffer_get(&name), string_buffer_length(&name));
    string_buffer_free(&name);
    return cell;
}

static void write_matrix(struct database_writer *writer, const struct sweep *sweep)
{
    struct inserter rows = {writer, .table = "sweep"};
    INSERT(&rows, cell_text(SCHEDSIM_VERSION), cell_text(sweep->fingerprint),
           cell_integer(sweep->seed_count), cell_integer(sweep->shard.index),
           cell_integer(sweep->shard.count));
    inserter_finish(&rows);
    rows = (struct inserter){writer, .table = "axes"};
    EACH_IN (axis, &sweep->matrix.axes)
        EACH_IN (value, &axis->values)
            INSERT(&rows, cell_integer(axis - sweep->matrix.axes.items), cell_text(axis->name),
                   cell_text(value->label));
    inserter_finish(&rows);
    rows = (struct inserter){writer, .table = "variants"};
    for (size_t variant = 0; variant < matrix_count_variants(&sweep->matrix); variant++)
        INSERT(&rows, cell_integer((int64_t)variant),
               make_variant_name_cell(&rows, sweep, variant));
    inserter_finish(&rows);
}

static void write_cells(struct database_writer *writer, const struct sweep *sweep)
{
    struct inserter cells = {writer, .table = "cells"};
    struct inserter metrics = {writer, .table = "cell_metrics"};
    EACH_IN (cell, &sweep->cells) {
        int64_t id = cell - sweep->cells.items;
        if (!cell->is_done)
            continue;
        INSERT(&cells, cell_integer(id), cell_integer(id / sweep->seed_count),
               cell_integer((int64_t)cell->seed), cell_integer(cell->failed_expectations),
               cell_text(cell->error), cell_text(cell->caveats), cell_text(cell->problems));
        for (int metric = 0; !cell->error && metric < METRIC_COUNT; metric++)
            INSERT(&metrics, cell_integer(id), cell_text(metric_infos[metric].name),
                   cell_real(cell->metrics[metric]));
        EACH (metric, cell->queue_metrics)
            INSERT(&metrics, cell_integer(id), cell_text(metric->name), cell_real(metric->value));
    }
    inserter_finish(&cells);
    inserter_finish(&metrics);
}

static void write_summary(struct database_writer *writer, const struct sweep_effects *effects)
{
    const struct sweep *sweep = effects->sweep;
    struct inserter rows = {writer, .table = "summary"};
    for (size_t variant = 0; variant < effects->variant_count; variant++)
        for (size_t metric = 0; metric < effects->metrics.count; metric++) {
            const struct effect *effect = sweep_effects_get(effects, variant, metric);
            size_t reference = matrix_get_reference(&sweep->matrix, variant);
            INSERT(&rows, make_variant_name_cell(&rows, sweep, variant),
                   cell_text(effects->metrics.items[metric].name),
                   cell_integer((int64_t)effect->level.count), cell_real(effect->level.mean),
                   cell_real(effect->level.margin),
                   variant ? make_variant_name_cell(&rows, sweep, reference) : cell_text(NULL),
                   cell_real(effect->change.mean), cell_real(effect->p_value),
                   cell_integer(effect->is_significant));
        }
    inserter_finish(&rows);
}

bool sweep_resolve_output_path(const struct sweep *sweep, const char *output,
                               struct string_buffer *path, struct error *error)
{
    if (output) {
        string_buffer_append(path, output);
        return true;
    }
    string_buffer_printf(path, RESULTS_DIRECTORY "/sweep-%.8s", sweep->fingerprint);
    if (sweep->shard.count > 1)
        string_buffer_printf(path, ".%d-of-%d", sweep->shard.index, sweep->shard.count);
    string_buffer_append(path, ".db");
    return results_directory_create(error);
}

bool sweep_save(const struct sweep *sweep, const struct sweep_effects *effects, const char *path,
                struct error *error)
{
    struct database_writer writer = {0};
    writer.result = sqlite3_open(":memory:", &writer.database);
    database_writer_execute(&writer, "BEGIN");
    database_writer_execute(&writer, sweep_schema);
    write_matrix(&writer, sweep);
    write_cells(&writer, sweep);
    if (effects)
        write_summary(&writer, effects);
    database_writer_execute(&writer, "COMMIT");
    bool saved = database_set_format(writer.database, DATABASE_SWEEP, error) &&
                 database_writer_save(&writer, path, error);
    sqlite3_close(writer.database);
    return saved;
}

bool sweep_save_final(const struct sweep *sweep, const char *path, struct error *error)
{
    if (sweep->shard.count > 1)
        return sweep_save(sweep, NULL, path, error);
    struct sweep_effects effects = sweep_effects_compute(sweep);
    bool saved = sweep_save(sweep, &effects, path, error);
    sweep_effects_free(&effects);
    return saved;
}

static int get_int_column(const struct rows *rows, int column)
{
    return sqlite3_column_int(rows->statement, column);
}

static void read_matrix(struct sweep *sweep, struct database_reader *reader)
{
    sweep->fingerprint = symbol_empty;
    for (struct rows rows =
             rows_query(reader, "SELECT fingerprint, seeds, shard, shards FROM sweep");
         rows_next(&rows);) {
        sweep->fingerprint = intern_string(sweep->interner, row_get_text(&rows, 0));
        sweep->seed_count = get_int_column(&rows, 1);
        sweep->shard =
            (struct shard){MAX(get_int_column(&rows, 2), 0), MAX(get_int_column(&rows, 3), 1)};
    }
    struct matrix *matrix = &sweep->matrix;
    for (struct rows rows = rows_query(reader, "SELECT axis, name, value FROM axes ORDER BY rowid");
         rows_next(&rows);) {
        if (!matrix->axes.count || get_int_column(&rows, 0) >= (int)matrix->axes.count)
            VECTOR_PUSH(&matrix->axes, (struct axis){.name = intern_string(
                                                         sweep->interner, row_get_text(&rows, 1))});
        VECTOR_PUSH(
            &matrix->axes.items[matrix->axes.count - 1].values,
            (struct axis_value){.label = intern_string(sweep->interner, row_get_text(&rows, 2))});
    }
}

/* Returns the cell whose index is in the first column of `rows`, or NULL. */
static struct sweep_cell *find_cell(const struct sweep *sweep, const struct rows *rows)
{
    return (uint32_t)get_int_column(rows, 0) < sweep->cells.count
               ? &sweep->cells.items[get_int_column(rows, 0)]
               : NULL;
}

static void read_queue_metrics(struct sweep *sweep, struct database_reader *reader)
{
    VECTOR(struct queue_metric_value) metrics = {0};
    for (struct rows rows = rows_query(
             reader, "SELECT cell, metric, value, cell IS NOT lead(cell) OVER (ORDER BY rowid)"
                     " FROM cell_metrics WHERE metric LIKE 'queue/%' ORDER BY rowid");
         rows_next(&rows);) {
        struct sweep_cell *cell = find_cell(sweep, &rows);
        if (queue_metric_find_info(row_get_text(&rows, 1)))
            VECTOR_PUSH(&metrics,
                        (struct queue_metric_value){row_get_symbol(&rows, 1, sweep->interner),
                                                    row_get_number(&rows, 2)});
        bool is_last_of_cell = get_int_column(&rows, 3);
        if (cell && is_last_of_cell)
            cell->queue_metrics = INTERN_VECTOR(sweep->interner, &metrics);
        if (is_last_of_cell)
            metrics.count = 0;
    }
    VECTOR_FREE(&metrics);
}

static void read_cells(struct sweep *sweep, struct database_reader *reader)
{
    const char *sql =
        rows_has_column(reader, "cells", "problems")
            ? "SELECT id, seed, failed_expectations, error, caveats, problems FROM cells"
            : "SELECT id, seed, failed_expectations, error, caveats, NULL FROM cells";
    for (struct rows rows = rows_query(reader, sql); rows_next(&rows);) {
        struct sweep_cell *cell = find_cell(sweep, &rows);
        if (!cell)
            continue;
        *cell = (struct sweep_cell){.is_done = true,
                                    .seed = (uint64_t)sqlite3_column_int64(rows.statement, 1),
                                    .failed_expectations = get_int_column(&rows, 2),
                                    .error = row_get_symbol(&rows, 3, sweep->interner),
                                    .caveats = row_get_symbol(&rows, 4, sweep->interner),
                                    .problems = row_get_symbol(&rows, 5, sweep->interner)};
        for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
            cell->metrics[metric] = NAN;
    }
    for (struct rows rows = rows_query(reader, "SELECT cell, metric, value FROM cell_metrics");
         rows_next(&rows);) {
        struct sweep_cell *cell = find_cell(sweep, &rows);
        enum metric metric = metric_find(row_get_text(&rows, 1));
        if (cell && metric != METRIC_COUNT)
            cell->metrics[metric] = row_get_number(&rows, 2);
    }
}

bool sweep_load(struct sweep *sweep, const char *path, struct error *error)
{
    struct database_reader reader = {database_open(path, DATABASE_SWEEP, error), .error = error};
    if (!reader.database)
        return false;
    sweep->interner = interner_open(NULL);
    read_matrix(sweep, &reader);
    bool allocated = !reader.failed && sweep_allocate_cells(sweep, error);
    read_cells(sweep, &reader);
    read_queue_metrics(sweep, &reader);
    sqlite3_close(reader.database);
    return allocated && !reader.failed;
}

static const struct queue_metric_values *
copy_queue_metrics(struct interner *interner, const struct queue_metric_values *source)
{
    VECTOR(struct queue_metric_value) metrics = {0};
    EACH (metric, source)
        VECTOR_PUSH(&metrics, (struct queue_metric_value){intern_string(interner, metric->name),
                                                          metric->value});
    const struct queue_metric_values *copy = INTERN_VECTOR(interner, &metrics);
    VECTOR_FREE(&metrics);
    return copy;
}

void sweep_merge_cells(struct sweep *sweep, const struct sweep *source)
{
    for (size_t i = 0; i < MIN(sweep->cells.count, source->cells.count); i++) {
        struct sweep_cell cell = source->cells.items[i];
        cell.error = cell.error ? intern_string(sweep->interner, cell.error) : NULL;
        cell.caveats = cell.caveats ? intern_string(sweep->interner, cell.caveats) : NULL;
        cell.problems = cell.problems ? intern_string(sweep->interner, cell.problems) : NULL;
        cell.queue_metrics = copy_queue_metrics(sweep->interner, cell.queue_metrics);
        if (cell.is_done && shard_has_cell(sweep->shard, i))
            sweep->cells.items[i] = cell;
    }
}

bool sweep_schema_defines(const char *name)
{
    return database_schema_defines(sweep_schema, name);
}
