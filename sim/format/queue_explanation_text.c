/* Text output of the part of `explain` that concerns Kueue. */
#include "engine/model/quantity.h"
#include "sim/format/lists.h"
#include "sim/format/queue_explanation.h"

enum {
    MAX_EVENTS = 10,
    MAX_SHORTAGES = 4,
    MAX_USERS = 5,
    INDENT = 2,
};

static void append_quantity(struct string_buffer *out, const char *prefix, int64_t milli)
{
    string_buffer_append(out, prefix);
    quantity_format(out, milli);
}

static void print_status(const struct queue_explanation *explanation,
                         struct document_writer *writer)
{
    const struct kueue_workload *workload = explanation->workload;
    const struct kueue_inspection *inspection = &explanation->inspection;
    struct string_buffer text = {0};
    queue_workload_format(workload, &text);
    string_buffer_printf(&text, " is %s", queue_workload_state_names[workload->state]);
    if (workload->cluster_queue)
        string_buffer_printf(&text, " in ClusterQueue %s", workload->cluster_queue);
    if (inspection->position)
        string_buffer_printf(&text, ", behind %u workload%s", inspection->position,
                             get_plural_suffix(inspection->position));
    document_write_paragraph(writer, STYLE_HEADING, "%s.", string_buffer_get(&text));
    if (string_buffer_length(&inspection->message))
        document_write_line(writer, STYLE_PLAIN, "%s", string_buffer_get(&inspection->message));
    if (inspection->blocker) {
        string_buffer_clear(&text);
        queue_workload_format(inspection->blocker, &text);
        document_write_line(writer, STYLE_PLAIN, "It waits for %s.", string_buffer_get(&text));
    }
    string_buffer_free(&text);
}

static void print_events(const struct queue_explanation *explanation,
                         struct document_writer *writer)
{
    VECTOR(const struct kueue_event *) events = {0};
    EACH_IN (event, &simulation_get_queue_log(explanation->simulation)->events)
        if (event->workload == explanation->workload)
            VECTOR_PUSH(&events, event);
    document_attach_table(writer, (struct table){.columns = "rl", .indent = INDENT});
    for (uint32_t i = events.count - MIN(events.count, MAX_EVENTS); i < events.count; i++) {
        struct string_buffer text = {0};
        document_write_metric(writer, UNIT_SECONDS, duration_to_seconds(events.items[i]->time));
        queue_event_format(events.items[i], &text);
        document_flush_cell(writer, &text);
    }
    VECTOR_FREE(&events);
}

static void print_users(const struct kueue_quota_users *users, struct document_writer *writer)
{
    document_attach_table(writer,
                          (struct table){.columns = "llrr", .indent = INDENT, .has_header = true});
    document_write_cells(writer, (const char *[]){"Used by", "Queue", "Priority", "Amount", NULL});
    for (uint32_t i = 0; i < MIN(users->users.count, MAX_USERS); i++) {
        const struct kueue_quota_user *user = &users->users.items[i];
        struct string_buffer text = {0};
        queue_workload_format(user->workload, &text);
        document_flush_cell(writer, &text);
        document_write_cell(writer, user->workload->cluster_queue);
        table_add_cell(&writer->table, "%d", user->workload->priority);
        quantity_format(&text, user->amount);
        document_flush_cell(writer, &text);
    }
    document_write_omitted_count(writer, "  ", users->users.count, MAX_USERS);
}

static void print_shortage(const struct queue_explanation *explanation,
                           const struct explained_shortage *explained,
                           struct document_writer *writer)
{
    const struct kueue_shortage *shortage = explained->shortage;
    struct string_buffer text = {0};
    string_buffer_printf(
        &text, "Quota of %s in flavor %s: %s", shortage->resource, shortage->flavor,
        explanation->inspection.shortages.count ? "it" : explanation->inspection.blocker->name);
    append_quantity(&text, " requests ", shortage->requested);
    append_quantity(&text, ", and ", MAX(shortage->available, 0));
    document_write_paragraph(writer, STYLE_HEADING, "%s is available.", string_buffer_get(&text));
    string_buffer_clear(&text);
    append_quantity(&text, "The queue uses ", shortage->used);
    append_quantity(&text, " of its nominal ", shortage->nominal);
    if (shortage->borrowing_limit != QUOTA_UNLIMITED)
        append_quantity(&text, ", and its borrowingLimit is ", shortage->borrowing_limit);
    if (shortage->requested > shortage->potential)
        append_quantity(&text, ". The request never fits: the queue can have at most ",
                        shortage->potential);
    document_write_line(writer, STYLE_PLAIN, "%s.", string_buffer_get(&text));
    string_buffer_free(&text);
    if (explained->users.users.count)
        print_users(&explained->users, writer);
}

static void print_remedies(const struct queue_explanation *explanation,
                           struct document_writer *writer)
{
    struct string_buffer text = {0};
    bool is_admitted_later = explanation->unchanged_admitted_at != NEVER;
    if (is_admitted_later) {
        metric_format(&text, UNIT_SECONDS, duration_to_seconds(explanation->unchanged_admitted_at));
        document_write_paragraph(writer, STYLE_PLAIN,
                                 "If the run goes on unchanged, it is admitted at %s.",
                                 string_buffer_get(&text));
    }
    if (explanation->remedies.list.count)
        document_write_paragraph(
            writer, STYLE_HEADING,
            "Changes to ClusterQueue %s that admit it now, each confirmed by simulating it:",
            explanation->workload->cluster_queue);
    else if (!is_admitted_later)
        document_write_paragraph(writer, STYLE_PLAIN, "No change that was tried admitted it.");
    EACH_IN (remedy, &explanation->remedies.list) {
        string_buffer_clear(&text);
        EACH_IN (step, &remedy->steps) {
            string_buffer_append(&text, step == remedy->steps.items ? "  - " : ", and ");
            queue_step_format(step, &text);
        }
        if (remedy->eviction_count)
            string_buffer_printf(&text, ", which evicts %zu workload%s", remedy->eviction_count,
                                 get_plural_suffix((int64_t)remedy->eviction_count));
        document_write_line(writer, STYLE_PLAIN, "%s", string_buffer_get(&text));
    }
    string_buffer_free(&text);
}

void queue_explanation_print(const struct queue_explanation *explanation,
                             struct document_writer *writer)
{
    print_status(explanation, writer);
    print_events(explanation, writer);
    if (!queue_workload_is_held(explanation->workload))
        return;
    for (uint32_t i = 0; i < MIN(explanation->shortages.count, MAX_SHORTAGES); i++)
        print_shortage(explanation, &explanation->shortages.items[i], writer);
    document_write_omitted_count(writer, "", explanation->shortages.count, MAX_SHORTAGES);
    print_remedies(explanation, writer);
}
