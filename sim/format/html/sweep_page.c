/* The page of a sweep: the verdict, a chart for each important metric, then the table of means. */
#include "sim/format/html/bar_chart.h"
#include "sim/format/html/report.h"
#include "sim/format/sweep.h"

enum {
    MAX_CHARTS = 9,
    MAX_CHARTED_VARIANTS = 30,
};

static void draw_metric(struct page *page, const struct sweep_effects *effects, size_t metric)
{
    const struct metric_info *info = &effects->metrics.items[metric];
    size_t count = MIN(effects->variant_count, MAX_CHARTED_VARIANTS);
    struct labelled_bar bars[MAX_CHARTED_VARIANTS];
    struct string_buffer labels[MAX_CHARTED_VARIANTS] = {0};
    for (size_t variant = 0; variant < count; variant++) {
        const struct effect *effect = sweep_effects_get(effects, variant, metric);
        matrix_format_variant(&effects->sweep->matrix, variant, &labels[variant]);
        string_buffer_append(&labels[variant], effect->is_significant ? " *" : "");
        bars[variant] = (struct labelled_bar){string_buffer_get(&labels[variant]),
                                              effect->level.mean, effect->level.margin};
    }
    struct string_buffer title = {0};
    metric_format_title(&title, info->name, true);
    bar_chart_draw(page, string_buffer_get(&title), info->unit, bars, count);
    string_buffer_free(&title);
    for (size_t variant = 0; variant < count; variant++)
        string_buffer_free(&labels[variant]);
}

static void draw_metrics(struct page *page, const struct sweep_effects *effects)
{
    struct metric_indexes shown = sweep_list_shown_metrics(effects);
    page_begin_section(page, "charts", "Means",
                       "A line shows the 95% confidence interval, and * a significant change.");
    bar_charts_begin(page);
    for (size_t i = 0; i < MIN(shown.list.count, MAX_CHARTS); i++)
        draw_metric(page, effects, shown.list.items[i]);
    bar_charts_end(page);
    if (effects->variant_count > MAX_CHARTED_VARIANTS)
        page_write_markup(page, "<p class=note>The charts show the first %d variants.</p>\n",
                          MAX_CHARTED_VARIANTS);
    VECTOR_FREE(&shown.list);
}

void report_write_sweep(struct page *page, const struct sweep *sweep, const char *name)
{
    struct sweep_effects effects = sweep_effects_compute(sweep);
    struct document_writer writer = {.stream = page->stream, .format = MARKUP_HTML};
    page_begin(page, "Sweep", name);
    sweep_print_verdict(&effects, &writer);
    draw_metrics(page, &effects);
    page_begin_section(page, "figures", "Details", NULL);
    sweep_print_means(&effects, &writer);
    page_end(page);
    sweep_effects_free(&effects);
}
