#include "sim/format/calibration.h"

#include "engine/base/plural.h"
#include "sim/format/caveats.h"
#include "sim/format/document_writer.h"
#include "sim/util/json.h"

enum {
    MAX_LISTED_CAUSES = 8,
};

static const enum metric wait_metrics[] = {METRIC_PLACED, METRIC_WAIT_P50, METRIC_WAIT_P90,
                                           METRIC_WAIT_P99, METRIC_WAIT_MAX};

static void format_cause(const struct disagreement_cause *cause, struct string_buffer *out)
{
    switch (cause->kind) {
    case DISAGREEMENT_FILTER:
        string_buffer_printf(out, "%s: %s", cause->plugin, cause->reason);
        break;
    case DISAGREEMENT_SCORE:
        string_buffer_printf(out, "another node scores higher, most of all in %s", cause->plugin);
        break;
    case DISAGREEMENT_SCHEDULER_ERROR:
        string_buffer_append(out, "the attempt fails with an error");
        break;
    case DISAGREEMENT_NODE_ABSENT:
        string_buffer_append(out, "the node is not in the input at that time");
        break;
    case DISAGREEMENT_POD_ABSENT:
        string_buffer_append(out, "the pod has not arrived");
        break;
    case DISAGREEMENT_POD_NOT_PENDING:
        string_buffer_printf(out, "the pod is %s", pod_status_names[cause->pod_status]);
        if (cause->reason)
            string_buffer_printf(out, ": %s", cause->reason);
        break;
    }
}

/* Appends "shop/web-1 on worker-03, at 12s". */
static void format_example(const struct disagreement *disagreement, struct string_buffer *out)
{
    const struct pod_object *pod = disagreement->first_pod;
    string_buffer_printf(out, "%s/%s on %s, at ", pod->meta.namespace, pod->meta.name,
                         pod->recorded_node);
    metric_format(out, UNIT_SECONDS, duration_to_seconds(disagreement->first_time));
}

static void print_waits(struct document_writer *writer, const char *label, const double *waits)
{
    document_write_cell(writer, label);
    for (size_t i = 0; i < COUNT_OF(wait_metrics); i++)
        document_write_metric(writer, metric_infos[wait_metrics[i]].unit, waits[wait_metrics[i]]);
}

static void print_disagreement(struct document_writer *writer,
                               const struct disagreement *disagreement)
{
    struct string_buffer text = {0};
    format_cause(&disagreement->cause, &text);
    string_buffer_append(&text, "\n  such as ");
    format_example(disagreement, &text);
    document_write_paragraph(
        writer, STYLE_PLAIN, "%lld not %s: %s", (long long)disagreement->placement_count,
        disagreement->cause.kind == DISAGREEMENT_SCORE ? "top-scored" : "feasible",
        string_buffer_get(&text));
    string_buffer_free(&text);
}

void calibration_print(const struct calibration *calibration, FILE *stream)
{
    struct document_writer writer = {.stream = stream, .format = MARKUP_PLAIN};
    uint32_t cause_count = calibration->disagreements.count;
    caveat_list_print(&calibration->caveats, stream);
    document_write_paragraph(
        &writer, cause_count ? STYLE_WARNING : STYLE_GOOD,
        "Of %lld recorded placement%s, %lld %s feasible and %lld %s top-scored%s.",
        (long long)calibration->recorded_count, get_plural_suffix(calibration->recorded_count),
        (long long)calibration->feasible_count, calibration->feasible_count == 1 ? "is" : "are",
        (long long)calibration->top_scored_count, calibration->top_scored_count == 1 ? "is" : "are",
        calibration->sampled ? " in a sample of nodes" : "");
    if (calibration->recorded_waits[METRIC_PLACED] > 0) {
        document_begin_table(&writer, "lrrrrr");
        document_write_cells(
            &writer, (const char *[]){"Waits", "Pods", "Median", "p90", "p99", "Longest", NULL});
        print_waits(&writer, "recorded", calibration->recorded_waits);
        print_waits(&writer, "simulated", calibration->simulated_waits);
    }
    for (uint32_t i = 0; i < MIN(cause_count, MAX_LISTED_CAUSES); i++)
        print_disagreement(&writer, &calibration->disagreements.items[i]);
    if (cause_count > MAX_LISTED_CAUSES)
        document_write_paragraph(&writer, STYLE_PLAIN, "and %u more cause%s, which --json lists",
                                 cause_count - MAX_LISTED_CAUSES,
                                 get_plural_suffix(cause_count - MAX_LISTED_CAUSES));
    document_finish(&writer);
}

static void write_waits(struct json *json, const char *key, const double *waits)
{
    json_begin_object(json, key);
    for (size_t i = 0; i < COUNT_OF(wait_metrics); i++)
        json_write_real(json, metric_infos[wait_metrics[i]].name, waits[wait_metrics[i]]);
    json_end_object(json);
}

static void write_disagreement(struct json *json, const struct disagreement *disagreement)
{
    struct string_buffer text = {0};
    json_begin_object(json, NULL);
    json_write_integer(json, "placements", disagreement->placement_count);
    json_write_boolean(json, "feasible", disagreement->cause.kind == DISAGREEMENT_SCORE);
    format_cause(&disagreement->cause, &text);
    json_write_string(json, "cause", string_buffer_get(&text));
    string_buffer_clear(&text);
    format_example(disagreement, &text);
    json_write_string(json, "example", string_buffer_get(&text));
    json_end_object(json);
    string_buffer_free(&text);
}

void calibration_write_json(const struct calibration *calibration, FILE *stream)
{
    struct json *json = json_open(stream);
    json_begin_object(json, NULL);
    caveat_list_write_json(&calibration->caveats, json);
    json_write_integer(json, "recorded", calibration->recorded_count);
    json_write_integer(json, "feasible", calibration->feasible_count);
    json_write_integer(json, "top_scored", calibration->top_scored_count);
    json_write_boolean(json, "sampled", calibration->sampled);
    write_waits(json, "recorded_waits", calibration->recorded_waits);
    write_waits(json, "simulated_waits", calibration->simulated_waits);
    json_begin_array(json, "disagreements");
    EACH_IN (disagreement, &calibration->disagreements)
        write_disagreement(json, disagreement);
    json_end_array(json);
    json_end_object(json);
    json_close(json);
}
