/* The opening of a sweep's output: which metrics matter, the verdict and the caveats. */
#include "sim/format/sweep.h"

#include "sim/format/caveats.h"
#include "sim/format/lists.h"

enum {
    MAX_VERDICTS = 5,
    MAX_RANKED_METRICS = 3,
};

static bool has_significant_change(const struct sweep_effects *effects, size_t metric)
{
    for (size_t variant = 0; variant < effects->variant_count; variant++)
        if (sweep_effects_get(effects, variant, metric)->is_significant)
            return true;
    return false;
}

static bool is_shown(const struct sweep_effects *effects, size_t metric)
{
    bool is_key = metric < METRIC_COUNT &&
                  metric_label_find(metric_infos[metric].name)->flags & METRIC_IS_KEY;
    for (size_t variant = 0; is_key && variant < effects->variant_count; variant++)
        if (metric == METRIC_PENDING || sweep_effects_get(effects, variant, metric)->level.mean > 0)
            return true;
    return has_significant_change(effects, metric);
}

static int compare_indexes(const void *a, const void *b, void *infos)
{
    const struct metric_info *items = infos;
    return compare_metric_names(items[*(const size_t *)a].name, items[*(const size_t *)b].name);
}

struct metric_indexes sweep_list_shown_metrics(const struct sweep_effects *effects)
{
    struct metric_indexes shown = {0};
    VECTOR_RESERVE(&shown.list, effects->metrics.count);
    for (size_t metric = 0; metric < effects->metrics.count; metric++)
        if (is_shown(effects, metric))
            VECTOR_PUSH(&shown.list, metric);
    qsort_r(shown.list.items, shown.list.count, sizeof(size_t), compare_indexes,
            effects->metrics.items);
    return shown;
}

/* Returns the significant changes from the reference of `variant` to it, assessed. */
static struct metric_changes sweep_list_changes(const struct sweep_effects *effects, size_t variant)
{
    struct metric_changes changes = {0};
    size_t reference = matrix_get_reference(&effects->sweep->matrix, variant);
    for (size_t metric = 0; metric < effects->metrics.count; metric++) {
        const struct metric_info *info = &effects->metrics.items[metric];
        const struct effect *effect = sweep_effects_get(effects, variant, metric);
        if (effect->is_significant)
            VECTOR_PUSH(
                &changes.list,
                (struct metric_change){info->name, info->unit,
                                       sweep_effects_get(effects, reference, metric)->level.mean,
                                       .after = effect->level.mean});
    }
    metric_changes_assess(&changes);
    return changes;
}

static void print_variant_verdict(const struct sweep_effects *effects, size_t variant,
                                  struct document_writer *writer)
{
    const struct matrix *matrix = &effects->sweep->matrix;
    struct metric_changes changes = sweep_list_changes(effects, variant);
    struct string_buffer before = {0}, after = {0}, text = {0};
    matrix_format_variant(matrix, matrix_get_reference(matrix, variant), &before);
    matrix_format_variant(matrix, variant, &after);
    enum style style = STYLE_GOOD;
    if (changes.list.count)
        style =
            verdict_format(&changes, string_buffer_get(&before), string_buffer_get(&after), &text);
    else
        string_buffer_printf(&text, "No difference between %s and %s is significant over %d seeds.",
                             string_buffer_get(&before), string_buffer_get(&after),
                             effects->sweep->seed_count);
    document_write_paragraph(writer, writer->has_content ? STYLE_PLAIN : style, "%s",
                             string_buffer_get(&text));
    string_buffer_free(&before);
    string_buffer_free(&after);
    string_buffer_free(&text);
    VECTOR_FREE(&changes.list);
}

/* Returns the first variant with the lowest (`sign` +1) or highest (-1) mean of `metric`. */
static size_t find_extreme_variant(const struct sweep_effects *effects, size_t metric, int sign)
{
    size_t extreme = 0;
    for (size_t variant = 1; variant < effects->variant_count; variant++)
        if (sign * sweep_effects_get(effects, variant, metric)->level.mean <
            sign * sweep_effects_get(effects, extreme, metric)->level.mean)
            extreme = variant;
    return extreme;
}

/* Appends "total cost ranges from 10 (a) to 12 (b)". */
static void append_range(const struct sweep_effects *effects, size_t metric,
                         struct string_buffer *out)
{
    const struct metric_info *info = &effects->metrics.items[metric];
    metric_format_title(out, info->name, false);
    for (int sign = 1; sign >= -1; sign -= 2) {
        size_t variant = find_extreme_variant(effects, metric, sign);
        string_buffer_append(out, sign > 0 ? ", from " : " to ");
        metric_format(out, info->unit, sweep_effects_get(effects, variant, metric)->level.mean);
        string_buffer_append(out, " (");
        matrix_format_variant(&effects->sweep->matrix, variant, out);
        string_buffer_append(out, ")");
    }
}

/* Waits are not ranked once the variants differ in the pods that they place. */
static void print_ranges(const struct sweep_effects *effects, struct document_writer *writer)
{
    struct metric_indexes shown = sweep_list_shown_metrics(effects);
    struct string_buffer text = {0};
    int count = 0;
    unsigned named_flags = 0;
    EACH_IN (metric, &shown.list) {
        unsigned flags = metric_label_find(effects->metrics.items[*metric].name)->flags;
        if (!has_significant_change(effects, *metric) || count == MAX_RANKED_METRICS ||
            (count && (!(flags & METRIC_IS_KEY) || *metric >= METRIC_COUNT)) ||
            (flags & METRIC_IS_WAIT && named_flags & METRIC_IS_STARVATION))
            continue;
        string_buffer_append(&text, count++ ? "; and in " : "");
        append_range(effects, *metric, &text);
        named_flags |= flags;
    }
    document_write_paragraph(writer, STYLE_WARNING, "The %zu variants differ in %s.",
                             effects->variant_count, string_buffer_get(&text));
    string_buffer_free(&text);
    VECTOR_FREE(&shown.list);
}

/* Returns the fewest seeds under which a variant and its reference both have a result. */
static size_t count_paired_seeds(const struct sweep_effects *effects)
{
    size_t count = (size_t)effects->sweep->seed_count;
    for (size_t variant = 1; variant < effects->variant_count; variant++)
        count = MIN(count, sweep_effects_get(effects, variant, METRIC_PODS)->change.count);
    return count;
}

static void print_headline(const struct sweep_effects *effects, struct document_writer *writer)
{
    int seed_count = effects->sweep->seed_count;
    if (effects->variant_count == 1) {
        document_write_paragraph(writer, STYLE_HEADING, "One variant, under %d seed%s.", seed_count,
                                 get_plural_suffix(seed_count));
    } else if (count_paired_seeds(effects) < MIN_SIGNIFICANT_SEEDS) {
        document_write_paragraph(
            writer, STYLE_WARNING,
            "No verdict: a significance test needs results under at least %d seeds.",
            MIN_SIGNIFICANT_SEEDS);
    } else if (effects->variant_count == 2) {
        print_variant_verdict(effects, 1, writer);
    } else if (!effects->significant_count) {
        document_write_paragraph(
            writer, STYLE_GOOD,
            "No difference between the %zu variants is significant over %d seeds.",
            effects->variant_count, seed_count);
    } else {
        print_ranges(effects, writer);
        for (size_t variant = 1;
             variant < effects->variant_count && effects->variant_count <= 1 + MAX_VERDICTS;
             variant++)
            print_variant_verdict(effects, variant, writer);
    }
}

void sweep_print_verdict(const struct sweep_effects *effects, struct document_writer *writer)
{
    const struct sweep *sweep = effects->sweep;
    print_headline(effects, writer);
    struct caveat_list caveats = {0};
    sweep_collect_caveats(sweep, &caveats);
    caveat_list_write_document(&caveats, writer);
    caveat_list_free(&caveats);
    size_t failed_count = 0;
    EACH_IN (cell, &sweep->cells)
        failed_count += cell->failed_expectations > 0;
    if (failed_count)
        document_write_paragraph(writer, STYLE_WARNING, "In %zu of %u runs an expectation fails.",
                                 failed_count, sweep->cells.count);
}
