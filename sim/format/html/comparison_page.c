/* The page that compares two runs: the verdict, then charts, then the tables of `diff`. */
#include "sim/format/comparison.h"
#include "sim/format/html/bar_chart.h"
#include "sim/format/html/queries.h"
#include "sim/format/html/report.h"

#include <math.h>

enum {
    MAX_BAR_CHARTS = 6,
};

static void draw_changes(struct page *page, const struct comparison_view *view)
{
    struct string_buffer title = {0};
    int chart_count = 0;
    bar_charts_begin(page);
    EACH_IN (change, &view->changes.list) {
        if ((change->assessment != ASSESSMENT_BETTER && change->assessment != ASSESSMENT_WORSE) ||
            chart_count++ >= MAX_BAR_CHARTS)
            continue;
        struct labelled_bar bars[] = {{view->names[SIDE_A], .value = change->before},
                                      {view->names[SIDE_B], .value = change->after}};
        string_buffer_clear(&title);
        metric_format_title(&title, change->name, true);
        string_buffer_printf(&title, ": %s", assessment_names[change->assessment]);
        bar_chart_draw(page, string_buffer_get(&title), change->unit, bars, COUNT_OF(bars));
    }
    bar_charts_end(page);
    string_buffer_free(&title);
}

static void draw_timelines(struct page *page, struct database_reader runs[SIDE_COUNT],
                           const struct comparison_view *view)
{
    const double *durations = view->comparison->metrics[METRIC_DURATION];
    double end = fmax(durations[SIDE_A], durations[SIDE_B]);
    struct chart waiting = {"Pods waiting", UNIT_COUNT, .end = end};
    struct chart nodes = {"Nodes in use", UNIT_COUNT, .end = end};
    struct chart cpu = {"Requested cpu", UNIT_SHARE, .end = end};
    struct chart memory = {"Requested memory", UNIT_SHARE, .end = end};
    for (int side = 0; side < SIDE_COUNT; side++) {
        const char *name = view->names[side];
        chart_add_queue_series(&waiting, &runs[side], name);
        chart_add_query_series(&nodes, &runs[side], name, "SELECT time, nodes_used FROM timeline");
        chart_add_allocation_series(&cpu, &runs[side], name, "cpu");
        chart_add_allocation_series(&memory, &runs[side], name, "memory");
    }
    page_begin_section(page, "course", "Over time", NULL);
    chart_finish(&waiting, page);
    chart_finish(&nodes, page);
    chart_finish(&cpu, page);
    chart_finish(&memory, page);
}

void report_write_comparison(struct page *page, struct database_reader runs[SIDE_COUNT],
                             const char *const names[SIDE_COUNT])
{
    struct comparison comparison;
    runs->failed =
        !compare_runs(runs[SIDE_A].database, runs[SIDE_B].database, &comparison, runs->error);
    if (!runs->failed) {
        struct document_writer writer = {.stream = page->stream, .format = MARKUP_HTML};
        struct comparison_view view = comparison_view_make(&comparison, names);
        page_begin(page, "Comparison", view.names[SIDE_B]);
        comparison_print_verdict(&view, &writer);
        draw_changes(page, &view);
        draw_timelines(page, runs, &view);
        if (comparison.differs || comparison.divergence.found)
            page_begin_section(page, "figures", "Details", NULL);
        comparison_print_details(&view, &writer);
        page_end(page);
        comparison_view_free(&view);
    }
    comparison_free(&comparison);
}
