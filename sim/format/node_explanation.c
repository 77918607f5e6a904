#include "sim/format/node_explanation.h"

#include "sim/format/caveats.h"
#include "sim/format/document_writer.h"
#include "sim/util/json.h"

enum {
    MAX_PRINTED_DECISIONS = 20,
};

static const char *get_status_name(const struct node_explanation *explanation)
{
    if (!explanation->node)
        return "booting";
    return node_exists(explanation->node) ? "present" : "deleted";
}

static void print_decisions(struct document_writer *writer,
                            const struct node_explanation *explanation)
{
    uint32_t count = explanation->decisions.count;
    document_begin_table(writer, "rlll");
    document_write_cells(writer, (const char *[]){"Time", "Decision", "Reason", "Detail", NULL});
    for (uint32_t i = 0; i < count; i++) {
        const struct timed_decision *entry = &explanation->decisions.items[i];
        if (i && i + MAX_PRINTED_DECISIONS <= count)
            continue;
        const struct node_decision *decision = &entry->decision;
        document_write_metric(writer, UNIT_SECONDS, duration_to_seconds(entry->time));
        document_write_cell(writer, decision->action);
        document_write_cell(writer, decision->reason ? decision->reason : "");
        document_write_cell(writer, decision->message ? decision->message : "");
    }
    if (count > MAX_PRINTED_DECISIONS)
        document_write_paragraph(writer, STYLE_PLAIN,
                                 "Decisions omitted after the first: %u; --json has them all.",
                                 count - MAX_PRINTED_DECISIONS);
}

void node_explanation_print(const struct node_explanation *explanation, FILE *stream)
{
    struct document_writer writer = {.stream = stream, .format = MARKUP_PLAIN};
    caveat_list_print(&explanation->caveats, stream);
    document_write_paragraph(&writer, STYLE_HEADING, "Node %s is %s.", explanation->name,
                             get_status_name(explanation));
    uint32_t count = explanation->decisions.count;
    const struct node_decision *last =
        count ? &explanation->decisions.items[count - 1].decision : NULL;
    if (!last)
        document_write_line(&writer, STYLE_PLAIN,
                            "No node autoscaler has launched it or considered its removal.");
    else if (explanation->node && node_exists(explanation->node) &&
             strcmp(last->action, "keep") == 0)
        document_write_line(&writer, STYLE_PLAIN, "%s keeps it: %s.", last->autoscaler,
                            last->message);
    if (last)
        print_decisions(&writer, explanation);
    document_finish(&writer);
}

void node_explanation_write_json(const struct node_explanation *explanation, FILE *stream)
{
    struct json *json = json_open(stream);
    json_begin_object(json, NULL);
    caveat_list_write_json(&explanation->caveats, json);
    json_write_string(json, "node", explanation->name);
    json_write_string(json, "status", get_status_name(explanation));
    json_begin_array(json, "decisions");
    EACH_IN (entry, &explanation->decisions) {
        json_begin_object(json, NULL);
        json_write_real(json, "time", duration_to_seconds(entry->time));
        json_write_string(json, "autoscaler", entry->decision.autoscaler);
        json_write_string(json, "action", entry->decision.action);
        json_write_string(json, "pool", entry->decision.pool);
        json_write_string(json, "pod", entry->decision.pod);
        json_write_string(json, "reason", entry->decision.reason);
        json_write_string(json, "message", entry->decision.message);
        json_end_object(json);
    }
    json_end_array(json);
    json_end_object(json);
    json_close(json);
}
