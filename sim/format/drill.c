#include "sim/format/drill.h"

#include "sim/format/drill_answer.h"
#include "sim/format/lists.h"
#include "sim/util/embed.h"

static const struct {
    const char *json_key, *phrase;
} impact_names[IMPACT_KIND_COUNT] = {
    [IMPACT_OUTAGE] = {"outages", "short, an outage"},
    [IMPACT_MISSING] = {"short", "short"},
    [IMPACT_UNPLACEABLE] = {"incurable", "that no added node can place"},
    [IMPACT_PREEMPTED] = {"preempted", "preempted"},
    [IMPACT_LOST] = {"lost", "lost for good"},
};

bool impact_has_cause(const struct impact *impact)
{
    return impact->reasons || impact->kind == IMPACT_UNPLACEABLE;
}

void impact_format_cause(const struct impact *impact, struct string_buffer *out)
{
    if (impact->reasons)
        symbols_format(impact->reasons, "; ", out);
    else
        string_buffer_append(out, "every sort of node is lost");
}

void impact_format(const struct impact *impact, struct string_buffer *out)
{
    workload_ref_format(&impact->workload, out);
    string_buffer_printf(out, ": %d", impact->pod_count);
    if ((impact->kind == IMPACT_MISSING || impact->kind == IMPACT_OUTAGE) && impact->desired_count)
        string_buffer_printf(out, " of %d", impact->desired_count);
    string_buffer_printf(out, " %s", impact_names[impact->kind].phrase);
    if (impact_has_cause(impact)) {
        string_buffer_append(out, " (");
        impact_format_cause(impact, out);
        string_buffer_append(out, ")");
    }
}

void drill_case_format_name(const struct drill_case *drill_case, struct string_buffer *out)
{
    symbols_format(drill_case->values, " + ", out);
}

static void write_impact(struct json *json, const struct impact *impact)
{
    struct string_buffer text = {0};
    json_begin_object(json, NULL);
    workload_ref_format(&impact->workload, &text);
    json_write_string(json, "workload", string_buffer_get(&text));
    json_write_integer(json, "pods", impact->pod_count);
    json_write_integer(json, "wanted", impact->desired_count);
    string_buffer_clear(&text);
    impact_format_cause(impact, &text);
    json_write_string(json, "cause", impact_has_cause(impact) ? string_buffer_get(&text) : NULL);
    json_end_object(json);
    string_buffer_free(&text);
}

static void write_outcome(struct json *json, const char *key, const struct failure_outcome *outcome)
{
    json_begin_object(json, key);
    for (enum impact_kind kind = 0; kind < IMPACT_KIND_COUNT; kind++) {
        json_begin_array(json, impact_names[kind].json_key);
        EACH_IN (impact, &outcome->impacts)
            if (impact->kind == kind)
                write_impact(json, impact);
        json_end_array(json);
    }
    json_end_object(json);
}

static void write_json(const void *result, struct json *json)
{
    const struct drill_result *drill = result;
    struct string_buffer name = {0};
    json_write_integer(json, "pending_before", drill->pending_before.pods.count);
    json_write_boolean(json, "exhaustive", drill->exhaustive);
    json_begin_array(json, "cases");
    EACH_IN (drill_case, &drill->cases) {
        const struct failure_outcome *outcomes = drill_case->outcomes;
        json_begin_object(json, NULL);
        string_buffer_clear(&name);
        drill_case_format_name(drill_case, &name);
        json_write_string(json, "lost", string_buffer_get(&name));
        json_write_integer(json, "nodes", drill_case->node_count);
        json_write_integer(json, "pending", outcomes[FAILURE_DELETED].pending_count);
        json_write_integer(json, "pending_while_unreachable",
                           outcomes[FAILURE_UNREACHABLE].pending_count);
        for (enum failure_mode mode = 0; mode < FAILURE_MODE_COUNT; mode++)
            write_outcome(json, failure_mode_names[mode], &outcomes[mode]);
        json_end_object(json);
    }
    json_end_array(json);
    string_buffer_free(&name);
}

EMBED(drill_tables_sql, "sim/format/drill.sql");

const struct analysis_format drill_format = {"drill", drill_describe, write_json, NULL,
                                             drill_tables_sql};
