#include "sim/analysis/sweep/runner.h"

#include "engine/base/random.h"
#include "sim/analysis/sweep/sweep_store.h"
#include "sim/metrics/queue_statistics.h"
#include "sim/store/database_file.h"
#include "sim/util/version.h"
#include "sim/util/worker_pool.h"

#include <unistd.h>

#define CHECKPOINT_SUFFIX ".partial"
#define MIN_CHECKPOINT_INTERVAL 0.25  /* seconds between checkpoints */
#define CHECKPOINT_INTERVAL_FACTOR 50 /* times the duration of the last save */

struct runner {
    struct sweep *sweep;
    const struct load *load;
    const struct test_run_options *options;
    VECTOR(size_t) cells;
    struct string_buffer checkpoint;
    double next_checkpoint;
    struct error *error;
    bool failed;
};

static void append_file_checksums(struct string_buffer *buffer, const struct input *input)
{
    EACH_IN (file, &input->files)
        string_buffer_printf(buffer, " %llu:%x", (unsigned long long)file->bytes, file->crc32);
}

symbol_t sweep_compute_fingerprint(const struct sweep *sweep, const struct load *load,
                                   const struct test_run_options *options)
{
    struct string_buffer buffer = {0};
    string_buffer_printf(&buffer, "%s %d %llu %lld %d %d %d", SCHEDSIM_VERSION, sweep->seed_count,
                         (unsigned long long)options->simulation.scheduler.seed,
                         (long long)options->until, options->simulation.scheduler.tie_break,
                         options->simulation.reschedule, options->load.skip_unmodelled);
    if (load->input.load_factor != 1 || load->input.hpa_pin)
        string_buffer_printf(&buffer, " load %a %d", load->input.load_factor, load->input.hpa_pin);
    if (options->load.default_namespace)
        string_buffer_printf(&buffer, " namespace %s", options->load.default_namespace);
    for (feature_gate_t gate = 1; gate <= FEATURE_GATE_COUNT; gate++)
        string_buffer_printf(&buffer, " %d", features_is_enabled(load->input.features, gate));
    string_buffer_append(&buffer, options->load.feature_gates ? options->load.feature_gates : "");
    if (options->load.request_factors)
        string_buffer_printf(&buffer, " requests %s", options->load.request_factors);
    append_file_checksums(&buffer, &load->input);
    EACH_IN (axis, &sweep->matrix.axes)
        EACH_IN (value, &axis->values) {
            string_buffer_printf(&buffer, " %s=%s", axis->name, value->label);
            if (value->alternative)
                append_file_checksums(&buffer, &value->alternative->load.input);
        }
    uint64_t hash = hash_string(string_buffer_get(&buffer));
    string_buffer_clear(&buffer);
    string_buffer_printf(&buffer, "%016llx", (unsigned long long)hash);
    symbol_t fingerprint = intern_string(sweep->interner, string_buffer_get(&buffer));
    string_buffer_free(&buffer);
    return fingerprint;
}

static uint64_t get_seed_offset(const struct sweep *sweep, size_t cell_index)
{
    return cell_index % (size_t)sweep->seed_count;
}

/* A failed simulation is reported in the cell, so that the cell keeps its seed. */
static bool run_cell(void *context, size_t index, void *result, struct error *error)
{
    const struct runner *runner = context;
    const struct sweep *sweep = runner->sweep;
    size_t cell_index = runner->cells.items[index];
    struct simulation_options options = runner->options->simulation;
    struct arena arena = {0};
    struct load load = matrix_derive_load(&sweep->matrix, cell_index / (size_t)sweep->seed_count,
                                          runner->load, &arena, &options);
    options.scheduler.seed += get_seed_offset(sweep, cell_index);
    options.scheduler.is_sample =
        sweep->seed_count > 1 || matrix_has_axis(&sweep->matrix, AXIS_SEED);

    struct sweep_cell *cell = result;
    struct test_run test_run;
    struct caveat_list caveats = {0};
    if (test_run_execute(&load, &options, runner->options->until, &test_run, error))
        test_run_collect_caveats(&test_run, &caveats);
    else
        cell->error = intern_string(sweep->interner, error->text);
    sweep_cell_set_caveats(cell, &caveats, sweep->interner);
    caveat_list_free(&caveats);
    cell->seed = options.scheduler.seed;
    cell->failed_expectations = (int32_t)check_results_count_failed(&test_run.check_results);
    memcpy(cell->metrics, test_run.statistics.metrics, sizeof cell->metrics);
    cell->queue_metrics =
        queue_statistics_list_metrics(test_run.statistics.queues, sweep->interner);
    return true;
}

static void transfer_queue_metric(struct result_channel *channel, struct queue_metric_value *metric)
{
    channel_transfer_symbol(channel, &metric->name);
    channel_transfer_double(channel, &metric->value);
}

static void transfer_queue_metrics(struct result_channel *channel, struct sweep_cell *cell)
{
    VECTOR(struct queue_metric_value) metrics = {0};
    EACH (metric, cell->queue_metrics)
        VECTOR_PUSH(&metrics, *metric);
    CHANNEL_TRANSFER_VECTOR(channel, &metrics, transfer_queue_metric);
    if (channel->is_decoding)
        cell->queue_metrics = INTERN_VECTOR(channel->interner, &metrics);
    VECTOR_FREE(&metrics);
}

static void transfer_cell(struct result_channel *channel, void *result)
{
    struct sweep_cell *cell = result;
    CHANNEL_TRANSFER_INTEGER(channel, &cell->seed);
    CHANNEL_TRANSFER_INTEGER(channel, &cell->failed_expectations);
    channel_transfer_symbol(channel, &cell->error);
    channel_transfer_symbol(channel, &cell->caveats);
    channel_transfer_symbol(channel, &cell->problems);
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
        channel_transfer_double(channel, &cell->metrics[metric]);
    transfer_queue_metrics(channel, cell);
}

static bool save_checkpoint(struct runner *runner)
{
    double start_time = get_monotonic_seconds();
    if (start_time < runner->next_checkpoint)
        return true;
    runner->failed =
        !sweep_save(runner->sweep, NULL, string_buffer_get(&runner->checkpoint), runner->error);
    double end_time = get_monotonic_seconds();
    runner->next_checkpoint = end_time + MAX(MIN_CHECKPOINT_INTERVAL,
                                             CHECKPOINT_INTERVAL_FACTOR * (end_time - start_time));
    return !runner->failed;
}

static bool collect_cell(void *context, const struct worker_result *result)
{
    struct runner *runner = context;
    struct sweep *sweep = runner->sweep;
    size_t cell_index = runner->cells.items[result->index];
    struct sweep_cell *cell = &sweep->cells.items[cell_index];
    *cell = *(const struct sweep_cell *)result->value;
    cell->is_done = true;
    if (result->error) {
        cell->seed =
            runner->options->simulation.scheduler.seed + get_seed_offset(sweep, cell_index);
        cell->error = intern_string(sweep->interner, result->error);
    }
    return save_checkpoint(runner);
}

/* Copies the cells from `path` if it holds the same sweep. Failed cells are reset to run again. */
static void resume_from(struct sweep *sweep, const char *path)
{
    struct sweep previous = {0};
    struct error ignored;
    if (database_is_schedsim_file(path) && sweep_load(&previous, path, &ignored) &&
        strcmp(previous.fingerprint, sweep->fingerprint) == 0)
        sweep_merge_cells(sweep, &previous);
    sweep_free(&previous);
    EACH_IN (cell, &sweep->cells)
        if (cell->error)
            *cell = (struct sweep_cell){0};
}

bool sweep_resume(struct sweep *sweep, const char *path, struct error *error)
{
    struct string_buffer checkpoint = {0};
    string_buffer_printf(&checkpoint, "%s" CHECKPOINT_SUFFIX, path);
    resume_from(sweep, path);
    resume_from(sweep, string_buffer_get(&checkpoint));
    bool ok = database_check_output_path(path, error) &&
              database_check_replaceable(string_buffer_get(&checkpoint), error);
    string_buffer_free(&checkpoint);
    return ok;
}

bool sweep_run(struct sweep *sweep, const struct load *load, const struct test_run_options *options,
               const char *path, struct error *error)
{
    struct runner runner = {sweep, load, options,
                            .next_checkpoint = get_monotonic_seconds() + MIN_CHECKPOINT_INTERVAL,
                            .error = error};
    string_buffer_printf(&runner.checkpoint, "%s" CHECKPOINT_SUFFIX, path);
    for (size_t i = 0; i < sweep->cells.count; i++)
        if (shard_has_cell(sweep->shard, i) && !sweep->cells.items[i].is_done)
            VECTOR_PUSH(&runner.cells, i);
    struct worker_tasks tasks = {
        .count = runner.cells.count,
        .jobs = options->jobs,
        .context = &runner,
        .result_size = sizeof(struct sweep_cell),
        .transfer = transfer_cell,
        .interner = sweep->interner,
        .run = run_cell,
        .collect = collect_cell,
        .collect_errors = true,
        .progress = options->progress,
        .progress_unit = "runs",
    };
    bool ok =
        worker_pool_run(&tasks, error) && !runner.failed && sweep_save_final(sweep, path, error);
    if (ok)
        unlink(string_buffer_get(&runner.checkpoint));
    VECTOR_FREE(&runner.cells);
    string_buffer_free(&runner.checkpoint);
    return ok;
}
