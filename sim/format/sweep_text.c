#include "sim/format/sweep.h"

#include "sim/format/caveats.h"
#include "sim/format/lists.h"
#include "sim/metrics/difference.h"
#include "sim/metrics/queue_metrics.h"

enum {
    MAX_VARIANT_COLUMNS = 3,
    MAX_VARIANT_ROWS = 100,
    MAX_QUEUE_ROWS = 20,
};

static void add_effect(struct document_writer *writer, const struct sweep_effects *effects,
                       size_t variant, size_t metric)
{
    const struct effect *effect = sweep_effects_get(effects, variant, metric);
    struct string_buffer text = {0};
    metric_format(&text, effects->metrics.items[metric].unit, effect->level.mean);
    if (effect->level.margin >= metric_get_resolution(effects->metrics.items[metric].unit)) {
        string_buffer_append(&text, " ±");
        metric_format(&text, effects->metrics.items[metric].unit, effect->level.margin);
    }
    string_buffer_append(&text, effect->is_significant ? " *" : "");
    document_flush_cell(writer, &text);
}

static void add_variant(struct document_writer *writer, const struct sweep *sweep, size_t variant)
{
    struct string_buffer name = {0};
    matrix_format_variant(&sweep->matrix, variant, &name);
    document_flush_cell(writer, &name);
}

static void add_title(struct document_writer *writer, const struct metric_info *info)
{
    struct string_buffer title = {0};
    metric_format_title(&title, info->name, true);
    document_flush_cell(writer, &title);
}

static void print_by_metric(const struct sweep_effects *effects, const struct metric_indexes *shown,
                            struct document_writer *writer)
{
    static const char *const columns[] = {"ll", "lrl", "lrrl", "lrrrl"}; /* by variant count */
    document_begin_table(writer, columns[effects->variant_count]);
    document_write_cell(writer, "Metric");
    for (size_t variant = 0; variant < effects->variant_count; variant++)
        add_variant(writer, effects->sweep, variant);
    document_write_cell(writer, "Name");
    EACH_IN (metric, &shown->list) {
        add_title(writer, &effects->metrics.items[*metric]);
        for (size_t variant = 0; variant < effects->variant_count; variant++)
            add_effect(writer, effects, variant, *metric);
        document_write_cell(writer, effects->metrics.items[*metric].name);
    }
}

static void print_by_variant(const struct sweep_effects *effects,
                             const struct metric_indexes *shown, struct document_writer *writer)
{
    static const char *const columns[] = {"l", "lr", "lrr", "lrrr", "lrrrr", "lrrrrr"};
    size_t count = MIN(shown->list.count, COUNT_OF(columns) - 1);
    document_begin_table(writer, columns[count]);
    document_write_cell(writer, "Variant");
    for (size_t i = 0; i < count; i++)
        add_title(writer, &effects->metrics.items[shown->list.items[i]]);
    for (size_t variant = 0; variant < MIN(effects->variant_count, MAX_VARIANT_ROWS); variant++) {
        add_variant(writer, effects->sweep, variant);
        for (size_t i = 0; i < count; i++)
            add_effect(writer, effects, variant, shown->list.items[i]);
    }
}

static void print_table(const struct sweep_effects *effects, const struct metric_indexes *shown,
                        struct document_writer *writer)
{
    (effects->variant_count <= MAX_VARIANT_COLUMNS ? print_by_metric
                                                   : print_by_variant)(effects, shown, writer);
}

/* A change of quotas moves the wait from one queue to another, so this shows it for each queue, if
 * the table of `shown` does not. */
static void print_queue_waits(const struct sweep_effects *effects,
                              const struct metric_indexes *shown, struct document_writer *writer)
{
    struct metric_indexes waits = {0};
    for (size_t metric = METRIC_COUNT;
         metric < effects->metrics.count && waits.list.count < MAX_QUEUE_ROWS; metric++) {
        bool is_needed = queue_metric_find_info(effects->metrics.items[metric].name) ==
                         &queue_metric_infos[QUEUE_WAIT_P90];
        EACH_IN (index, &shown->list)
            is_needed &= *index != metric || effects->variant_count > MAX_VARIANT_COLUMNS;
        if (is_needed)
            VECTOR_PUSH(&waits.list, metric);
    }
    if (waits.list.count)
        print_table(effects, &waits, writer);
    VECTOR_FREE(&waits.list);
}

void sweep_print_means(const struct sweep_effects *effects, struct document_writer *writer)
{
    struct metric_indexes shown = sweep_list_shown_metrics(effects);
    print_table(effects, &shown, writer);
    print_queue_waits(effects, &shown, writer);
    VECTOR_FREE(&shown.list);
    if (effects->variant_count > MAX_VARIANT_COLUMNS)
        document_write_paragraph(writer, STYLE_PLAIN,
                                 "The table 'summary' has every variant and metric.");
    int seed_count = effects->sweep->seed_count;
    document_write_paragraph(
        writer, STYLE_PLAIN, "Means over %d seed%s, with 95%% confidence intervals.%s", seed_count,
        get_plural_suffix(seed_count),
        effects->significant_count ? " * marks a significant change from the first value." : "");
    if (effects->variant_count > 1)
        document_write_line(writer, STYLE_PLAIN,
                            "Waits are of the placed pods. Cost and node-hours cover the span of "
                            "the longest variant.");
    document_finish(writer);
}

void sweep_format_violation(const struct sweep_effects *effects, const struct violation *violation,
                            struct string_buffer *out)
{
    string_buffer_printf(out, "%s: ", violation->condition->text);
    matrix_format_variant(&effects->sweep->matrix, violation->variant, out);
    if (violation->condition->kind == CONDITION_EXPECT) {
        string_buffer_printf(out, " fails an expectation under %d of %d seeds",
                             violation->failed_seeds, effects->sweep->seed_count);
        return;
    }
    const struct effect *effect = sweep_effects_get(effects, violation->variant, violation->metric);
    enum metric_unit unit = effects->metrics.items[violation->metric].unit;
    string_buffer_printf(out, " has %s ", effects->metrics.items[violation->metric].name);
    metric_format(out, unit, effect->level.mean);
    if (violation->condition->kind == CONDITION_CHANGE) {
        string_buffer_append(out, ", a change of ");
        difference_format(out, unit, effect->change.mean);
    }
}

void sweep_print_violations(const struct sweep_effects *effects,
                            const struct violations *violations, struct document_writer *writer)
{
    struct string_buffer line = {0};
    EACH_IN (violation, &violations->list) {
        string_buffer_clear(&line);
        sweep_format_violation(effects, violation, &line);
        document_write_paragraph(writer, STYLE_BAD, "FAILED %s", string_buffer_get(&line));
    }
    string_buffer_free(&line);
}

void sweep_print_shard(const struct sweep *sweep, const char *path, FILE *stream)
{
    struct caveat_list caveats = {0};
    sweep_collect_cell_caveats(sweep, &caveats);
    caveat_list_print(&caveats, stream);
    caveat_list_free(&caveats);
    terminal_print(stream, STYLE_PLAIN, "Shard %d/%d, %zu of %u runs: %s\n", sweep->shard.index,
                   sweep->shard.count, sweep_count_done(sweep), sweep->cells.count, path);
}
