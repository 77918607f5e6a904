#include "sim/analysis/sweep/effects.h"

#include "sim/metrics/common_span.h"
#include "sim/metrics/difference.h"

#include <math.h>
#include <string.h>

static void list_metrics(struct sweep_effects *effects, struct map *indexes)
{
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
        VECTOR_PUSH(&effects->metrics, metric_infos[metric]);
    EACH_IN (cell, &effects->sweep->cells)
        EACH (metric, cell->queue_metrics) {
            if (map_get_index(indexes, metric->name, NULL) != MAP_NO_INDEX)
                continue;
            struct metric_info info = *queue_metric_find_info(metric->name);
            info.name = metric->name;
            map_put_index(indexes, metric->name, NULL, effects->metrics.count);
            VECTOR_PUSH(&effects->metrics, info);
        }
}

/* Lists the metrics of `effects`. Returns their values by cell, then metric; NaN if missing. */
static double *tabulate_metrics(struct sweep_effects *effects)
{
    struct map indexes = {0};
    list_metrics(effects, &indexes);
    size_t metric_count = effects->metrics.count;
    double *table = memory_alloc_zeroed(effects->sweep->cells.count * metric_count, sizeof *table);
    double *row = table;
    EACH_IN (cell, &effects->sweep->cells) {
        for (size_t metric = 0; metric < metric_count; metric++)
            row[metric] = metric < METRIC_COUNT && cell->is_done && !cell->error
                              ? cell->metrics[metric]
                              : NAN;
        EACH (metric, cell->queue_metrics)
            row[map_get_index(&indexes, metric->name, NULL)] = metric->value;
        row += metric_count;
    }
    map_free(&indexes);
    return table;
}

/* Extends the runs of each seed in `table` to the longest of them. */
static void extend_to_common_spans(const struct sweep_effects *effects, double *table)
{
    size_t seed_count = (size_t)effects->sweep->seed_count;
    size_t row_size = effects->metrics.count;
    for (size_t seed = 0; seed < seed_count; seed++) {
        double duration = 0;
        for (size_t cell = seed; cell < effects->sweep->cells.count; cell += seed_count)
            duration = fmax(duration, table[cell * row_size + METRIC_DURATION]);
        for (size_t cell = seed; cell < effects->sweep->cells.count; cell += seed_count)
            metrics_extend_to_duration(table + cell * row_size, duration);
    }
}

/* METRIC_PEAK_NODES_USED precedes the node-hours, which alone need it. */
static bool is_negligible(const struct sweep_effects *effects, size_t variant, size_t metric)
{
    return difference_is_negligible(
        effects->metrics.items[metric].unit,
        sweep_effects_get(effects, variant, metric)->change.mean,
        sweep_effects_get(effects, variant, METRIC_PEAK_NODES_USED)->level.mean);
}

struct sweep_effects sweep_effects_compute(const struct sweep *sweep)
{
    struct sweep_effects effects = {sweep, .variant_count = matrix_count_variants(&sweep->matrix)};
    double *table = tabulate_metrics(&effects);
    extend_to_common_spans(&effects, table);
    size_t metric_count = effects.metrics.count;
    size_t seed_count = (size_t)sweep->seed_count;
    size_t test_count = effects.variant_count * metric_count;
    effects.items = memory_alloc_zeroed(test_count, sizeof *effects.items);
    double *values = memory_alloc_zeroed(seed_count, sizeof *values);
    double *differences = memory_alloc_zeroed(test_count * seed_count, sizeof *differences);
    double *p_values = memory_alloc_zeroed(test_count, sizeof *p_values);
    for (size_t test = 0; test < test_count; test++) {
        size_t variant = test / metric_count;
        size_t metric = test % metric_count;
        size_t reference = matrix_get_reference(&sweep->matrix, variant);
        double *test_differences = differences + test * seed_count;
        for (size_t seed = 0; seed < seed_count; seed++) {
            values[seed] = table[(variant * seed_count + seed) * metric_count + metric];
            test_differences[seed] =
                variant ? difference_compute(
                              table[(reference * seed_count + seed) * metric_count + metric],
                              values[seed])
                        : NAN;
        }
        effects.items[test].level = estimate_mean(values, seed_count);
        effects.items[test].change = estimate_mean(test_differences, seed_count);
        if (is_negligible(&effects, variant, metric))
            memset(test_differences, 0, seed_count * sizeof *test_differences);
    }
    compute_p_values(differences, test_count, seed_count, p_values);
    for (size_t test = 0; test < test_count; test++) {
        struct effect *effect = &effects.items[test];
        effect->p_value = test < metric_count ? NAN : p_values[test];
        effect->is_significant = effect->p_value <= SIGNIFICANCE_LEVEL;
        effects.significant_count += effect->is_significant;
    }
    free(table);
    free(values);
    free(differences);
    free(p_values);
    return effects;
}

void sweep_effects_free(struct sweep_effects *effects)
{
    free(effects->items);
    VECTOR_FREE(&effects->metrics);
}
