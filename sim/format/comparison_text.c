#include "sim/format/comparison.h"

#include "sim/format/lists.h"

#include <math.h>

enum {
    MAX_WORKLOADS_PER_TREND = 10,
    MAX_METRIC_ROWS = 60,
};

static void append_workload_value(enum metric_unit unit, double value, struct string_buffer *out)
{
    if (isinf(value))
        string_buffer_append(out, "never placed");
    else
        metric_format(out, unit, value);
}

/* Appends "pods left pending: 0 to 3; longest wait: 1s to 2m" for the values that differ. Counts of
 * all pods are left out if anything else differs, since they follow from it. */
static void append_workload_change(const struct comparison *comparison,
                                   const struct workload_change *change, struct string_buffer *out)
{
    for (int pass = 0; pass < 2 && !string_buffer_length(out); pass++)
        for (enum workload_metric metric = 0; metric < WORKLOAD_METRIC_COUNT; metric++) {
            const struct metric_info *info = &workload_metric_infos[metric];
            if (!comparison_is_change(comparison, info->unit, change->values[metric]) ||
                (!pass && metric_label_find(info->name)->goal == GOAL_NONE))
                continue;
            string_buffer_append(out, string_buffer_length(out) ? "; " : "");
            metric_format_title(out, info->name, false);
            for (int side = 0; side < SIDE_COUNT; side++) {
                string_buffer_append(out, side == SIDE_A ? ": " : " to ");
                append_workload_value(info->unit, change->values[metric][side], out);
            }
        }
}

static void print_metric(const struct metric_change *change, struct document_writer *writer)
{
    struct string_buffer text = {0};
    metric_format_title(&text, change->name, true);
    document_write_cell(writer, string_buffer_get(&text));
    document_write_metric(writer, change->unit, change->before);
    document_write_metric(writer, change->unit, change->after);
    string_buffer_clear(&text);
    metric_change_format_amount(change, &text);
    document_write_cell(writer, string_buffer_get(&text));
    document_write_cell(writer, assessment_names[change->assessment]);
    string_buffer_free(&text);
}

static void print_metrics(const struct comparison_view *view, struct document_writer *writer)
{
    document_begin_table(writer, "lrrrl");
    document_write_cells(writer, (const char *[]){"Metric", view->names[SIDE_A],
                                                  view->names[SIDE_B], "Change", "Verdict", NULL});
    for (size_t i = 0; i < MIN(view->changes.list.count, MAX_METRIC_ROWS); i++)
        print_metric(&view->changes.list.items[i], writer);
    document_write_omitted_count(writer, "", view->changes.list.count, MAX_METRIC_ROWS);
    const double *durations = view->comparison->metrics[METRIC_DURATION];
    if (fabs(durations[SIDE_A] - durations[SIDE_B]) >= 1)
        document_write_paragraph(
            writer, STYLE_PLAIN,
            "Cost and node-hours cover the same span: %s keeps its final nodes until %s ends.",
            view->names[durations[SIDE_A] > durations[SIDE_B]],
            view->names[durations[SIDE_A] < durations[SIDE_B]]);
}

static void print_workloads(const struct comparison_view *view,
                            const struct workload_change *changes, size_t count,
                            struct document_writer *writer)
{
    static const char *const headings[TREND_COUNT] = {"Newly pending", "Newly placed", "Changed"};
    struct string_buffer text = {0};
    string_buffer_printf(&text, "From %s to %s", view->names[SIDE_A], view->names[SIDE_B]);
    document_begin_table(writer, "ll");
    document_write_cells(
        writer, (const char *[]){headings[changes->trend], string_buffer_get(&text), NULL});
    for (size_t i = 0; i < MIN(count, MAX_WORKLOADS_PER_TREND); i++) {
        string_buffer_clear(&text);
        append_workload_change(view->comparison, &changes[i], &text);
        document_write_cells(writer,
                             (const char *[]){changes[i].name, string_buffer_get(&text), NULL});
        if (changes[i].trend == TREND_NEWLY_PENDING && changes[i].cause[SIDE_B])
            document_write_cells(writer, (const char *[]){"", changes[i].cause[SIDE_B], NULL});
    }
    document_write_omitted_count(writer, "", count, MAX_WORKLOADS_PER_TREND);
    string_buffer_free(&text);
}

static void print_scores(const struct comparison_view *view, struct document_writer *writer)
{
    const struct divergence *divergence = &view->comparison->divergence;
    document_begin_table(writer, "lrrrr");
    document_write_cell(writer, "Score");
    struct string_buffer heading = {0};
    for (int column = 0; column < SIDE_COUNT * SIDE_COUNT; column++) {
        symbol_t node = divergence->decisions[column % SIDE_COUNT].node;
        string_buffer_clear(&heading);
        string_buffer_printf(&heading, "%s: %s", view->names[column / SIDE_COUNT],
                             node ? node : "-");
        document_write_cell(writer, string_buffer_get(&heading));
    }
    string_buffer_free(&heading);
    double totals[SIDE_COUNT * SIDE_COUNT] = {NAN, NAN, NAN, NAN};
    EACH_IN (plugin, &divergence->plugins) {
        document_write_cell(writer, plugin->plugin);
        for (int column = 0; column < SIDE_COUNT * SIDE_COUNT; column++) {
            double score = plugin->scores[column / SIDE_COUNT][column % SIDE_COUNT];
            document_write_metric(writer, UNIT_COUNT, score);
            if (!isnan(score))
                totals[column] = score + (isnan(totals[column]) ? 0 : totals[column]);
        }
    }
    document_write_cell(writer, "total");
    for (int column = 0; column < SIDE_COUNT * SIDE_COUNT; column++)
        document_write_metric(writer, UNIT_COUNT, totals[column]);
}

static void print_divergence(const struct comparison_view *view, struct document_writer *writer)
{
    const struct divergence *divergence = &view->comparison->divergence;
    document_write_paragraph(writer, STYLE_HEADING, "The runs diverge at decision %zu.",
                             divergence->matching_attempts + 1);
    document_begin_table(writer, "lrll");
    document_write_cells(writer, (const char *[]){"Run", "Time", "Pod", "Node", NULL});
    for (int side = 0; side < SIDE_COUNT; side++) {
        const struct decision *decision = &divergence->decisions[side];
        const char *outcome = decision->node ? decision->node : decision->message;
        document_write_cell(writer, view->names[side]);
        document_write_metric(writer, UNIT_SECONDS, decision->pod ? decision->time : NAN);
        document_write_cell(writer, decision->pod ? decision->pod : "no more attempts");
        document_write_cell(writer, outcome ? outcome : "-");
    }
    if (divergence->plugins.count)
        print_scores(view, writer);
}

/* Prints the feature gates that differ, if any. */
static void print_gates(const struct comparison_view *view, struct document_writer *writer)
{
    const struct comparison *comparison = view->comparison;
    const struct run_version *versions = comparison->versions;
    if (memcmp(&versions[SIDE_A].features, &versions[SIDE_B].features, sizeof versions->features) ==
        0)
        return;
    struct string_buffer text = {0};
    string_buffer_printf(&text, "%s follows Kubernetes ", view->names[SIDE_A]);
    kubernetes_version_format(versions[SIDE_A].version, &text);
    string_buffer_printf(&text, ", and %s follows ", view->names[SIDE_B]);
    kubernetes_version_format(versions[SIDE_B].version, &text);
    document_write_paragraph(writer, STYLE_PLAIN, "%s.", string_buffer_get(&text));
    string_buffer_free(&text);
    document_begin_table(writer, "lll");
    document_write_cells(
        writer, (const char *[]){"Feature gate", view->names[SIDE_A], view->names[SIDE_B], NULL});
    for (feature_gate_t gate = 1; gate <= FEATURE_GATE_COUNT; gate++) {
        if (!comparison_has_differing_gate(comparison, gate))
            continue;
        document_write_cell(writer, feature_gate_get_name(gate));
        for (int side = 0; side < SIDE_COUNT; side++)
            document_write_cell(writer,
                                features_is_enabled(&versions[side].features, gate) ? "on" : "off");
    }
}

void comparison_print_details(const struct comparison_view *view, struct document_writer *writer)
{
    const struct comparison *comparison = view->comparison;
    if (view->changes.list.count)
        print_metrics(view, writer);
    size_t shown = 0;
    for (enum workload_trend trend = 0; trend < TREND_COUNT; shown += comparison->trends[trend++])
        if (comparison->trends[trend])
            print_workloads(view, &comparison->workloads.items[shown], comparison->trends[trend],
                            writer);
    print_gates(view, writer);
    if (comparison->divergence.found)
        print_divergence(view, writer);
    if (comparison->differs)
        document_write_paragraph(
            writer, STYLE_PLAIN,
            "Ties vary between runs; use 'schedsim sweep' to test a change for significance.");
    document_finish(writer);
}
