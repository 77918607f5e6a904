/* Text output of `explain`. */
#include "engine/base/duration.h"
#include "sim/analysis/explain/node_explanation.h"
#include "sim/format/caveats.h"
#include "sim/format/document_writer.h"
#include "sim/format/explanation.h"
#include "sim/format/lists.h"
#include "sim/format/queue_explanation.h"

enum {
    MAX_LISTED_GROUPS = 12,
    MAX_NODES_PER_GROUP = 2,
    MAX_TIMELINE_ENTRIES = 20,
    INDENT = 2,
};

/* Appends `time`, truncated to milliseconds. */
static void format_time(int64_t time, struct string_buffer *out)
{
    duration_format(out, MAX(time, 0) / MILLISECOND * MILLISECOND);
}

/* Writes `text` as a line, and frees it. */
static void flush_line(struct document_writer *writer, struct string_buffer *text)
{
    document_write_line(writer, STYLE_PLAIN, "%s", string_buffer_get(text));
    string_buffer_free(text);
}

/* Writes `text` as a new paragraph, and frees it. */
static void flush_paragraph(struct document_writer *writer, enum style style,
                            struct string_buffer *text)
{
    document_write_paragraph(writer, style, "%s", string_buffer_get(text));
    string_buffer_free(text);
}

static const char *get_status_verb(const struct pod *pod)
{
    if (!pod_has_ended(pod))
        return "is";
    return pod->status <= POD_FAILED ? "has" : "was";
}

static void print_status(struct document_writer *writer, const struct explanation *explanation)
{
    const struct pod *pod = explanation->pod;
    document_write_paragraph(writer, STYLE_HEADING, "%s/%s %s %s%s%s.", pod_namespace(pod),
                             pod_name(pod), get_status_verb(pod), pod_status_names[pod->status],
                             pod->node ? " on " : "", pod->node ? pod->node->name : "");
    if (pod->message)
        document_write_line(writer, STYLE_PLAIN, "%s", pod->message);
    const char *no_pool_message = explanation_needs_remedies(explanation)
                                      ? find_no_pool_message(&explanation->run, pod)
                                      : NULL;
    if (no_pool_message)
        document_write_paragraph(writer, STYLE_PLAIN, "No node pool takes it: %s.",
                                 no_pool_message);
    if (pod->node && !explanation->evaluation)
        document_write_line(
            writer, STYLE_PLAIN,
            "It came with its node, so no choice was made. --reschedule places such pods again.");
}

static void print_timeline(struct document_writer *writer, const struct pod_timeline *timeline)
{
    size_t count = timeline->entries.count;
    size_t first = count - MIN(count, MAX_TIMELINE_ENTRIES);
    if (!count)
        return;
    document_write_paragraph(writer, STYLE_HEADING,
                             "History%s:", first ? ", of which --json has the beginning" : "");
    document_attach_table(writer, (struct table){.columns = "rl", .indent = INDENT});
    for (size_t i = first; i < count; i++) {
        struct string_buffer text = {0};
        format_time(timeline->entries.items[i].time, &text);
        document_flush_cell(writer, &text);
        timeline_entry_format(&timeline->entries.items[i], &text);
        document_flush_cell(writer, &text);
    }
}

/* Writes one column per node and one row per plugin, because plugin names are long. */
static void print_scores(struct document_writer *writer, const struct ranking *ranking,
                         const struct ranked_node *const *nodes, size_t count)
{
    char columns[1 + EXPLANATION_TOP_COUNT + 1] = "l";
    memset(columns + 1, 'r', count);
    document_attach_table(writer,
                          (struct table){.columns = columns, .indent = INDENT, .has_header = true});
    document_write_cell(writer, "weighted score");
    for (size_t i = 0; i < count; i++)
        document_write_cell(writer, nodes[i]->node->name);
    for (size_t plugin = 0; plugin < ranking->plugin_count; plugin++) {
        document_write_cell(writer, nodes[0]->scores[plugin].plugin);
        for (size_t i = 0; i < count; i++)
            table_add_cell(&writer->table, "%lld", (long long)nodes[i]->scores[plugin].score);
    }
    document_write_cell(writer, "total");
    for (size_t i = 0; i < count; i++)
        table_add_cell(&writer->table, "%lld", (long long)nodes[i]->total);
    document_finish(writer);
}

static void print_margin(struct document_writer *writer, const struct explanation *explanation)
{
    const struct ranking *ranking = &explanation->evaluation->ranking;
    const struct ranked_node *nodes = ranking->nodes.items;
    int tied_count = 0;
    EACH_IN (other, &ranking->nodes)
        tied_count += other != nodes && other->total == nodes->total;
    if (explanation->evaluation->is_from_batch)
        document_write_line(writer, STYLE_PLAIN, "%s was the next node of a batch.",
                            nodes->node->name);
    else if (tied_count)
        document_write_line(
            writer, STYLE_PLAIN,
            "%s tied with %d other node%s; the real scheduler may select any of them.",
            nodes->node->name, tied_count, get_plural_suffix(tied_count));
    else
        document_write_line(writer, STYLE_PLAIN, "%s won by %lld over %s.", nodes->node->name,
                            (long long)explanation_get_margin(explanation), nodes[1].node->name);
}

static void print_selection(struct document_writer *writer, const struct explanation *explanation)
{
    const struct pod_evaluation *evaluation = explanation->evaluation;
    const struct ranking *ranking = &evaluation->ranking;
    size_t feasible_count = evaluation->nodes.count - explanation->rejections.nodes.count;
    struct string_buffer heading = {0};
    string_buffer_append(&heading, "At ");
    format_time(evaluation->time, &heading);
    string_buffer_printf(&heading, ", %zu of %u node%s passed every rule", feasible_count,
                         evaluation->nodes.count, get_plural_suffix(evaluation->nodes.count));
    if (ranking->used_nominated_node) {
        string_buffer_append(&heading, ".");
        flush_paragraph(writer, STYLE_HEADING, &heading);
        document_write_line(writer, STYLE_PLAIN,
                            "It took the node that it was nominated to, which needs no scoring.");
        return;
    }
    if (ranking->nodes.count < feasible_count)
        string_buffer_printf(&heading, ", and the search stopped after %u of them",
                             ranking->nodes.count);
    string_buffer_append(&heading, ranking->plugin_count ? ":" : ", so none was scored.");
    flush_paragraph(writer, STYLE_HEADING, &heading);
    if (!ranking->plugin_count)
        return;
    const struct ranked_node *best[EXPLANATION_TOP_COUNT];
    size_t count = MIN(ranking->nodes.count, EXPLANATION_TOP_COUNT);
    for (size_t i = 0; i < count; i++)
        best[i] = &ranking->nodes.items[i];
    print_scores(writer, ranking, best, count);
    print_margin(writer, explanation);
}

static void print_group(struct document_writer *writer, const struct rejection_group *group)
{
    size_t count = group->nodes.count;
    struct string_buffer names = {0};
    for (size_t i = 0; i < MIN(count, MAX_NODES_PER_GROUP); i++)
        string_buffer_printf(&names, "%s%s", i ? ", " : "", group->nodes.items[i]->node->name);
    string_buffer_append(&names, count > MAX_NODES_PER_GROUP ? ", ..." : "");
    table_add_cell(&writer->table, "%zu", count);
    document_flush_cell(writer, &names);
    document_write_cell(writer, group->reasons->items[0]);
    for (size_t i = 1; i < group->reasons->count; i++) {
        document_write_cells(writer, (const char *[]){"", "", NULL});
        table_add_cell(&writer->table, "and %s", group->reasons->items[i]);
    }
}

static void print_groups(struct document_writer *writer, const struct rejections *rejections)
{
    uint32_t count = rejections->groups.count;
    if (!count)
        return;
    document_write_paragraph(writer, STYLE_HEADING, "Nodes by every rule that they fail:");
    document_attach_table(writer, (struct table){.columns = "rll", .indent = INDENT});
    for (size_t i = 0; i < MIN(count, MAX_LISTED_GROUPS); i++)
        print_group(writer, &rejections->groups.items[i]);
    if (count > MAX_LISTED_GROUPS)
        document_write_line(writer, STYLE_PLAIN, "  and %u more group%s, which --json lists",
                            count - MAX_LISTED_GROUPS,
                            get_plural_suffix(count - MAX_LISTED_GROUPS));
}

static void print_rejected_node(struct document_writer *writer,
                                const struct rejected_node *rejected)
{
    struct string_buffer line = {0};
    string_buffer_printf(&line, "  %s", rejected->node->name);
    EACH_FAILURE (failure, rejected) {
        string_buffer_append(&line, failure == rejected->failures ? "" : ", and");
        if (failure->detail)
            string_buffer_printf(&line, " %s", failure->detail);
        else
            string_buffer_printf(&line, " fails %s (%s)", failure->plugin, failure->reason);
    }
    flush_line(writer, &line);
}

static void print_pending_evaluation(struct document_writer *writer,
                                     const struct explanation *explanation)
{
    const struct pod_evaluation *evaluation = explanation->evaluation;
    const struct rejections *rejections = &explanation->rejections;
    struct string_buffer heading = {0};
    string_buffer_append(&heading, "At ");
    format_time(evaluation->time, &heading);
    string_buffer_printf(
        &heading, ", %u of %u node%s pass%s every rule.", evaluation->ranking.nodes.count,
        evaluation->nodes.count, get_plural_suffix(evaluation->nodes.count),
        evaluation->ranking.nodes.count == 1 || evaluation->nodes.count == 1 ? "es" : "");
    flush_paragraph(writer, STYLE_HEADING, &heading);
    print_groups(writer, rejections);
    if (rejections->nodes.count)
        document_write_paragraph(writer, STYLE_HEADING, "Nearest misses:");
    for (size_t i = 0; i < MIN(rejections->nodes.count, EXPLANATION_TOP_COUNT); i++)
        print_rejected_node(writer, &rejections->nodes.items[i]);
}

static void print_rank(struct document_writer *writer, const struct ranking *ranking,
                       const struct node *node)
{
    const struct ranked_node *ranked = ranking_find(ranking, node);
    const struct ranked_node *best = ranking->nodes.items;
    struct string_buffer line = {0};
    string_buffer_append(&line, "  It passes every rule");
    if (ranked == best)
        string_buffer_append(&line, ", and comes first");
    else if (ranking->plugin_count && ranked->total == best->total)
        string_buffer_printf(&line, ", and ties with %s", best->node->name);
    else if (ranking->plugin_count)
        string_buffer_printf(&line, ", but scores %lld less than %s",
                             (long long)(best->total - ranked->total), best->node->name);
    string_buffer_append(&line, ".");
    flush_line(writer, &line);
    if (ranking->plugin_count)
        print_scores(writer, ranking, (const struct ranked_node *[]){ranked, best},
                     ranked == best ? 1 : 2);
}

static void print_node(struct document_writer *writer, const struct explanation *explanation)
{
    static const char *const status_sentences[] = {
        [EXPLAINED_NODE_ABSENT] = "It is not in the cluster.",
        [EXPLAINED_NODE_REJECTED] = "It fails no rule of its own.",
        [EXPLAINED_NODE_NOT_SAMPLED] =
            "It passes every rule, but the search ended before it came to this node.",
    };
    const struct rejected_node *rejected =
        rejections_find_node(&explanation->rejections, explanation->node);
    enum explained_node_status status = explanation_get_node_status(explanation);
    struct string_buffer heading = {0};
    string_buffer_printf(&heading, "%s at ", explanation->node->name);
    format_time(explanation->evaluation->time, &heading);
    string_buffer_append(&heading, ":");
    flush_paragraph(writer, STYLE_HEADING, &heading);
    if (rejected)
        print_rejected_node(writer, rejected);
    else if (status == EXPLAINED_NODE_FEASIBLE)
        print_rank(writer, &explanation->evaluation->ranking, explanation->node);
    else
        document_write_line(writer, STYLE_PLAIN, "  %s", status_sentences[status]);
}

static void print_evaluation(struct document_writer *writer, const struct explanation *explanation)
{
    const struct rejected_node *pod_level = &explanation->rejections.pod_level;
    if (pod_level->failure_count)
        document_write_paragraph(writer, STYLE_HEADING, "Whatever the node:");
    EACH_FAILURE (failure, pod_level)
        document_write_line(writer, STYLE_PLAIN, "  %s: %s", failure->plugin, failure->reason);
    if (explanation->node) {
        print_node(writer, explanation);
    } else if (explanation->pod->node) {
        print_selection(writer, explanation);
        print_groups(writer, &explanation->rejections);
    } else {
        print_pending_evaluation(writer, explanation);
    }
}

static void format_outcome(const struct remedy_outcome *outcome, struct string_buffer *out)
{
    string_buffer_printf(out, "placed on %s at ", outcome->node);
    format_time(outcome->placed_at, out);
    if (outcome->victim_count)
        string_buffer_printf(out, ", by preempting %zu pod%s", outcome->victim_count,
                             get_plural_suffix((int64_t)outcome->victim_count));
}

static void print_remedies(struct document_writer *writer, const struct explanation *explanation)
{
    const struct remedies *remedies = &explanation->remedies;
    const struct remedy_outcome *unchanged = &explanation->unchanged.outcome;
    struct string_buffer text = {0};
    if (unchanged->node) {
        string_buffer_append(&text, "If the run goes on unchanged, it is ");
        format_outcome(unchanged, &text);
        string_buffer_append(&text, ".");
        flush_paragraph(writer, STYLE_PLAIN, &text);
    } else if (!remedies->list.count) {
        document_write_paragraph(writer, STYLE_PLAIN, "No change that was tried placed it.");
    }
    if (remedies->list.count)
        document_write_paragraph(writer, STYLE_HEADING,
                                 "Changes that place it%s, each confirmed by simulating it:",
                                 unchanged->node ? " sooner" : "");
    EACH_IN (remedy, &remedies->list) {
        EACH (step, remedy->steps) {
            string_buffer_append(&text, step == remedy->steps->items ? "  - " : ", and ");
            remedy_step_format(step, &text);
        }
        string_buffer_append(&text, ": ");
        format_outcome(&remedy->outcome, &text);
        flush_line(writer, &text);
    }
}

void explanation_print(const struct explanation *explanation, FILE *stream)
{
    struct document_writer writer = {.stream = stream, .format = MARKUP_PLAIN};
    caveat_list_print(&explanation->caveats, stream);
    if (explanation->pod) {
        print_status(&writer, explanation);
        print_timeline(&writer, &explanation->timeline);
    }
    if (explanation->queue.workload)
        queue_explanation_print(&explanation->queue, &writer);
    if (explanation->pod && explanation->evaluation)
        print_evaluation(&writer, explanation);
    if (explanation->pod && explanation_needs_remedies(explanation))
        print_remedies(&writer, explanation);
    document_finish(&writer);
}
