/* The opening of a comparison: what changed, the verdict and the caveats. */
#include "sim/format/comparison.h"

#include "sim/format/lists.h"

static void add_change(struct comparison_view *view, const char *name, enum metric_unit unit,
                       const double values[SIDE_COUNT])
{
    if (comparison_is_change(view->comparison, unit, values))
        VECTOR_PUSH(&view->changes.list,
                    (struct metric_change){name, unit, values[SIDE_A], .after = values[SIDE_B]});
}

static bool has_truncated_run(const struct comparison *comparison)
{
    return comparison->is_truncated[SIDE_A] || comparison->is_truncated[SIDE_B];
}

struct comparison_view comparison_view_make(const struct comparison *comparison,
                                            const char *const paths[SIDE_COUNT])
{
    struct comparison_view view = {.comparison = comparison};
    bool has_distinct_names = strcmp(basename(paths[SIDE_A]), basename(paths[SIDE_B])) != 0;
    for (int side = 0; side < SIDE_COUNT; side++)
        view.names[side] = has_distinct_names ? basename(paths[side]) : paths[side];
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
        add_change(&view, metric_infos[metric].name, metric_infos[metric].unit,
                   comparison->metrics[metric]);
    EACH_IN (pair, &comparison->queue_metrics)
        add_change(&view, pair->name, pair->unit, pair->values);
    metric_changes_assess(&view.changes);
    if (has_truncated_run(comparison))
        EACH_IN (change, &view.changes.list)
            change->assessment = ASSESSMENT_NEUTRAL;
    return view;
}

void comparison_view_free(struct comparison_view *view)
{
    VECTOR_FREE(&view->changes.list);
}

static enum style format_truncation(const struct comparison_view *view, struct string_buffer *out)
{
    int side = view->comparison->is_truncated[SIDE_A] ? SIDE_A : SIDE_B;
    const double *durations = view->comparison->metrics[METRIC_DURATION];
    string_buffer_printf(out, "No verdict: %s was stopped at ", view->names[side]);
    metric_format(out, UNIT_SECONDS, durations[side]);
    string_buffer_printf(out, ", but %s runs for ", view->names[!side]);
    metric_format(out, UNIT_SECONDS, durations[!side]);
    string_buffer_append(out, ". Run both with the same --until.");
    return STYLE_WARNING;
}

static enum style format_headline(const struct comparison_view *view, struct string_buffer *out)
{
    const struct comparison *comparison = view->comparison;
    if (has_truncated_run(comparison))
        return format_truncation(view, out);
    if (view->changes.list.count)
        return verdict_format(&view->changes, view->names[SIDE_A], view->names[SIDE_B], out);
    string_buffer_printf(out, "%s and %s have the same ", view->names[SIDE_A], view->names[SIDE_B]);
    if (!comparison->differs)
        string_buffer_append(out, comparison->divergence.found
                                      ? "outcome, though some decisions differ."
                                      : "outcome, and every decision is the same.");
    else if (comparison->workloads.count)
        string_buffer_printf(out, "totals, but differ in %u workload%s.",
                             comparison->workloads.count,
                             get_plural_suffix(comparison->workloads.count));
    else
        string_buffer_append(out, "totals, but different problems.");
    return comparison->differs ? STYLE_WARNING : STYLE_GOOD;
}

static void print_caveats(const struct comparison_view *view, struct document_writer *writer)
{
    const struct caveat_list *caveats = view->comparison->caveats;
    for (int side = 0; side < SIDE_COUNT; side++)
        EACH_IN (caveat, &caveats[side].entries) {
            bool is_shared = caveat_list_contains_text(&caveats[!side], caveat->text);
            if (!is_shared || side == SIDE_A)
                document_write_paragraph(writer, STYLE_WARNING, "In %s: %s",
                                         is_shared ? "both" : view->names[side], caveat->text);
        }
}

void comparison_print_verdict(const struct comparison_view *view, struct document_writer *writer)
{
    struct string_buffer headline = {0};
    enum style style = format_headline(view, &headline);
    document_write_paragraph(writer, style, "%s", string_buffer_get(&headline));
    string_buffer_free(&headline);
    print_caveats(view, writer);
}
