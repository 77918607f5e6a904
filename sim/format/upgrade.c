#include "sim/format/upgrade.h"

#include "sim/format/upgrade_answer.h"
#include "sim/util/embed.h"

/* In `sentence`, {target} and {value} stand for those members of the change. */
static const struct {
    const char *action, *sentence;
} change_names[CHANGE_KIND_COUNT + 1] = {
    [CHANGE_DELETE_OVERLAP] = {"delete", "delete {target}, so that each pod has one budget"},
    [CHANGE_MAX_SURGE] = {"max-surge", "use --max-surge {value} --max-unavailable 0"},
    [CHANGE_DRAIN_TIMEOUT] = {"drain-timeout", "use --drain-timeout {value}"},
    [CHANGE_ALWAYS_ALLOW] = {"always-allow",
                             "set unhealthyPodEvictionPolicy: AlwaysAllow on {target}"},
    [CHANGE_REPLICAS] = {"replicas", "scale {target} to {value} replicas"},
    [CHANGE_MAX_UNAVAILABLE] = {"max-unavailable",
                                "make maxUnavailable: {value} the limit of {target}"},
    [CHANGE_MIN_AVAILABLE] = {"min-available", "make minAvailable: {value} the limit of {target}"},
    [CHANGE_DELETE_BUDGET] = {"delete", "delete {target} for the duration of the upgrade"},
    [CHANGE_FORCE_DELETE_POD] = {"force-delete", "force-delete {target}"},
    [CHANGE_KIND_COUNT] = {NULL, "none was found"},
};

/* Replaces the contents of `buffer`, and returns them. */
static const char *format_object(const struct workload_ref *object, struct string_buffer *buffer)
{
    string_buffer_clear(buffer);
    workload_ref_format(object, buffer);
    return string_buffer_get(buffer);
}

const char *change_format(const struct change *change, struct string_buffer *buffer)
{
    const char *text = change_names[change->kind].sentence;
    string_buffer_clear(buffer);
    for (const char *field; (field = strchr(text, '{')); text = strchr(field, '}') + 1) {
        string_buffer_append_sized(buffer, text, (size_t)(field - text));
        if (strncmp(field, "{target}", strlen("{target}")) == 0)
            workload_ref_format(&change->target, buffer);
        else if (change->kind == CHANGE_DRAIN_TIMEOUT)
            duration_format(buffer, change->value);
        else
            string_buffer_append_integer(buffer, change->value);
    }
    string_buffer_append(buffer, text);
    return string_buffer_get(buffer);
}

static void write_disruption(struct json *json, const struct disruption *disruption)
{
    struct string_buffer name = {0};
    json_begin_object(json, NULL);
    json_write_string(json, "workload", format_object(&disruption->workload, &name));
    json_write_integer(json, "down_count", disruption->down_count);
    json_write_real(json, "down_seconds", duration_to_seconds(disruption->down_duration));
    json_write_integer(json, "below_budget_count", disruption->below_budget_count);
    json_write_real(json, "below_budget_seconds",
                    duration_to_seconds(disruption->below_budget_duration));
    json_write_integer(json, "missing_pods", disruption->missing_count);
    json_write_string(json, "cause", disruption->missing_cause);
    json_end_object(json);
    string_buffer_free(&name);
}

static void write_outcome(struct json *json, const struct upgrade_outcome *outcome)
{
    json_write_boolean(json, "completed", upgrade_is_completed(outcome));
    json_write_real(json, "duration_seconds", duration_to_seconds(outcome->duration));
    json_write_integer(json, "selected_nodes", outcome->selected_count);
    json_write_integer(json, "replaced_nodes", outcome->replaced_count);
    json_write_integer(json, "peak_nodes", outcome->peak_node_count);
    json_write_integer(json, "extra_nodes", outcome->peak_extra_count);
    json_write_real(json, "extra_node_hours", outcome->extra_node_hours);
    json_write_real(json, "extra_cost", outcome->extra_cost);
    json_begin_array(json, "disruptions");
    EACH_IN (disruption, &outcome->disruptions)
        write_disruption(json, disruption);
    json_end_array(json);
}

/* Writes the blocking budgets if `budgets` is set, else the blocking pods. */
static void write_blockers(struct json *json, const struct upgrade_result *result, bool budgets)
{
    json_begin_array(json, budgets ? "blockers" : "blocking_pods");
    EACH_IN (finding, &result->findings) {
        const struct blocker *blocker = &finding->blocker;
        if (finding->is_secondary || blocker->is_budget != budgets)
            continue;
        json_begin_object(json, NULL);
        json_write_string(json, "namespace", blocker->object.namespace);
        json_write_string(json, "name", budgets ? blocker->object.name : blocker->pod);
        json_end_object(json);
    }
    json_end_array(json);
}

static void write_change(struct json *json, const struct upgrade_finding *finding)
{
    struct string_buffer text = {0};
    const struct change *change = &finding->change;
    json_begin_object(json, NULL);
    json_write_string(json, "blocker", format_object(&finding->blocker.object, &text));
    json_write_boolean(json, "secondary", finding->is_secondary);
    json_write_string(json, "node", finding->blocker.node);
    json_write_string(json, "pod", finding->blocker.pod);
    json_write_string(json, "reason", finding->blocker.reason);
    json_write_string(json, "change", change_format(change, &text));
    json_write_string(json, "action", change_names[change->kind].action);
    json_write_string(json, "target", format_object(&change->target, &text));
    json_write_integer(json, "value",
                       change->value / (change->kind == CHANGE_DRAIN_TIMEOUT ? SECOND : 1));
    json_end_object(json);
    string_buffer_free(&text);
}

static void write_json(const void *value, struct json *json)
{
    const struct upgrade_result *result = value;
    write_outcome(json, &result->outcome);
    write_blockers(json, result, true);
    write_blockers(json, result, false);
    json_begin_array(json, "changes");
    EACH_IN (finding, &result->findings)
        write_change(json, finding);
    json_end_array(json);
    if (result->findings.count) {
        json_begin_object(json, "with_changes");
        write_outcome(json, &result->with_changes);
        json_end_object(json);
    }
}

static void write_surges(const void *value, struct json *json)
{
    const struct upgrade_result *result = value;
    json_begin_array(json, "surges");
    EACH_IN (outcome, &result->surges) {
        json_begin_object(json, NULL);
        json_write_integer(json, "max_surge", outcome->strategy.max_surge);
        write_outcome(json, outcome);
        json_end_object(json);
    }
    json_end_array(json);
}

EMBED(upgrade_tables_sql, "sim/format/upgrade.sql");

const struct analysis_format upgrade_format = {"upgrade", upgrade_describe, write_json,
                                               write_surges, upgrade_tables_sql};
