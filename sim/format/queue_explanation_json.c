/* JSON output of the part of `explain` that concerns Kueue. */
#include "engine/model/quantity.h"
#include "sim/format/queue_explanation.h"

static void write_amount(struct json *json, const char *key, int64_t milli)
{
    json_write_real(json, key, (double)milli / MILLI);
}

/* Writes `text`, and frees it. */
static void flush_string(struct json *json, const char *key, struct string_buffer *text)
{
    json_write_string(json, key, string_buffer_get(text));
    string_buffer_free(text);
}

static void write_workload_members(struct json *json, const struct kueue_workload *workload)
{
    json_write_string(json, "kind", queue_workload_get_kind_name(workload));
    json_write_string(json, "namespace", workload->namespace);
    json_write_string(json, "name", workload->name);
    json_write_string(json, "cluster_queue", workload->cluster_queue);
    json_write_integer(json, "priority", workload->priority);
}

static void write_events(struct json *json, const struct queue_explanation *explanation)
{
    json_begin_array(json, "history");
    EACH_IN (event, &simulation_get_queue_log(explanation->simulation)->events) {
        if (event->workload != explanation->workload)
            continue;
        struct string_buffer text = {0};
        queue_event_format(event, &text);
        json_begin_object(json, NULL);
        json_write_real(json, "time", duration_to_seconds(event->time));
        flush_string(json, "text", &text);
        json_end_object(json);
    }
    json_end_array(json);
}

static void write_shortage(struct json *json, const struct explained_shortage *explained)
{
    const struct kueue_shortage *shortage = explained->shortage;
    json_begin_object(json, NULL);
    json_write_string(json, "flavor", shortage->flavor);
    json_write_string(json, "resource", shortage->resource);
    write_amount(json, "requested", shortage->requested);
    write_amount(json, "available", shortage->available);
    write_amount(json, "used", shortage->used);
    write_amount(json, "nominal", shortage->nominal);
    write_amount(json, "maximum", shortage->potential);
    json_begin_array(json, "users");
    EACH_IN (user, &explained->users.users) {
        json_begin_object(json, NULL);
        write_workload_members(json, user->workload);
        write_amount(json, "amount", user->amount);
        json_end_object(json);
    }
    json_end_array(json);
    json_end_object(json);
}

static void write_remedy(struct json *json, const struct queue_remedy *remedy)
{
    json_begin_object(json, NULL);
    json_begin_array(json, "steps");
    EACH_IN (step, &remedy->steps) {
        struct string_buffer text = {0};
        queue_step_format(step, &text);
        flush_string(json, NULL, &text);
    }
    json_end_array(json);
    json_write_real(json, "time", duration_to_seconds(remedy->admitted_at));
    json_write_integer(json, "evictions", (int64_t)remedy->eviction_count);
    json_end_object(json);
}

static void write_hold(struct json *json, const struct queue_explanation *explanation)
{
    const struct kueue_inspection *inspection = &explanation->inspection;
    json_write_string(json, "message", string_buffer_get(&inspection->message));
    json_write_integer(json, "position", inspection->position);
    if (inspection->blocker) {
        json_begin_object(json, "blocker");
        write_workload_members(json, inspection->blocker);
        json_end_object(json);
    }
    json_begin_array(json, "shortages");
    EACH_IN (explained, &explanation->shortages)
        write_shortage(json, explained);
    json_end_array(json);
    if (explanation->unchanged_admitted_at != NEVER)
        json_write_real(json, "unchanged_admitted_at",
                        duration_to_seconds(explanation->unchanged_admitted_at));
    json_begin_array(json, "changes");
    EACH_IN (remedy, &explanation->remedies.list)
        write_remedy(json, remedy);
    json_end_array(json);
}

void queue_explanation_write_json(const struct queue_explanation *explanation, struct json *json)
{
    const struct kueue_workload *workload = explanation->workload;
    json_begin_object(json, "queue");
    write_workload_members(json, workload);
    json_write_string(json, "local_queue", workload->local_queue);
    json_write_string(json, "status", queue_workload_state_names[workload->state]);
    write_events(json, explanation);
    if (queue_workload_is_held(workload))
        write_hold(json, explanation);
    json_end_object(json);
}
