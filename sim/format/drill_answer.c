#include "sim/format/drill_answer.h"

#include "sim/analysis/drill/workload_impacts.h"
#include "sim/format/drill.h"
#include "sim/format/lists.h"

enum {
    MAX_LISTED_CASES = 8,
    MAX_LISTED_WORKLOADS = 12, /* in each table */
    MAX_BARS = 8,
};

static const struct {
    const char *heading, *phrase;
} impact_labels[IMPACT_KIND_COUNT] = {
    [IMPACT_OUTAGE] = {"In an outage", NULL},
    [IMPACT_MISSING] = {"Short", "short"},
    [IMPACT_UNPLACEABLE] = {"Incurable", "incurable"},
    [IMPACT_PREEMPTED] = {"Preempted", "preempted"},
    [IMPACT_LOST] = {"Lost for good", "lost for good"},
};

static bool is_named_domain(const struct drill_options *options)
{
    return strcmp(options->domain, "node") == 0 || strcmp(options->domain, "zone") == 0;
}

/* Appends "one zone", "2 nodes" or "one value of rack". */
static void format_loss(const struct drill_options *options, struct string_buffer *out)
{
    const char *suffix = get_plural_suffix(options->simultaneous_count);
    if (options->simultaneous_count == 1)
        string_buffer_append(out, "one");
    else
        string_buffer_append_integer(out, options->simultaneous_count);
    if (is_named_domain(options))
        string_buffer_printf(out, " %s%s", options->domain, suffix);
    else
        string_buffer_printf(out, " value%s of %s", suffix, options->domain);
}

/* Appends " causes an outage in 2 of 3 cases", and a clause for each other kind of failure. */
static void format_failures(const struct drill_result *drill, struct string_buffer *out)
{
    struct {
        const char *text;
        size_t case_count;
    } clauses[] = {{"causes an outage", 0},
                   {"has replacement pods rejected", 0},
                   {"leaves an operation stuck", 0},
                   {"leaves more pods pending", 0}};
    EACH_IN (drill_case, &drill->cases) {
        clauses[0].case_count += drill_case_has_outage(drill_case);
        clauses[1].case_count += drill_case_has_rejected_replicas(drill_case);
        clauses[2].case_count += drill_case_has_stuck_operation(drill_case);
        clauses[3].case_count += drill_case_adds_pending(drill, drill_case);
    }
    const char *separator = " ";
    for (size_t i = 0; i < COUNT_OF(clauses); i++) {
        if (!clauses[i].case_count)
            continue;
        string_buffer_printf(out, "%s%s", separator, clauses[i].text);
        if (drill->cases.count > 1)
            string_buffer_printf(out, " in %zu of %u cases", clauses[i].case_count,
                                 drill->cases.count);
        separator = ", and ";
    }
}

static void add_decision(struct answer *answer, const struct drill_result *drill,
                         size_t workload_count)
{
    struct string_buffer text = {0};
    enum style style = workload_count ? STYLE_WARNING : STYLE_GOOD;
    format_loss(&drill->options, &text);
    if (drill_has_failing_case(drill)) {
        style = STYLE_BAD;
        format_failures(drill, &text);
    } else {
        string_buffer_printf(&text, " causes no outage and leaves no more pods pending (%u case%s)",
                             drill->cases.count, get_plural_suffix(drill->cases.count));
        if (workload_count)
            string_buffer_printf(&text, ", but it affects %zu workload%s", workload_count,
                                 get_plural_suffix((int64_t)workload_count));
    }
    answer_add_block(answer, BLOCK_DECISION, style, "Losing %s.", string_buffer_get(&text));
    string_buffer_free(&text);
    if (drill->pending_before.pods.count)
        answer_add_block(answer, BLOCK_LINE, STYLE_PLAIN, "Pods that are pending already: %u",
                         drill->pending_before.pods.count);
    if (!drill->exhaustive)
        answer_add_block(
            answer, BLOCK_LINE, STYLE_PLAIN,
            "These are the combinations of the worst single losses; others were not tried.");
}

/* Appends "3 of 12 short, 2 incurable". */
static void format_pod_counts(const struct workload_impact *entry, struct string_buffer *out)
{
    for (enum impact_kind kind = IMPACT_MISSING; kind < IMPACT_KIND_COUNT; kind++) {
        const struct impact *impact = entry->impacts[kind];
        if (!impact)
            continue;
        string_buffer_printf(out, "%s%d", string_buffer_length(out) ? ", " : "", impact->pod_count);
        if (kind == IMPACT_MISSING && impact->desired_count)
            string_buffer_printf(out, " of %d", impact->desired_count);
        string_buffer_printf(out, " %s", impact_labels[kind].phrase);
    }
}

/* Appends the cause of the outage, if any, and why pods are pending. */
static void format_causes(const struct workload_impact *entry, struct string_buffer *out)
{
    const struct impact *pending = entry->impacts[IMPACT_UNPLACEABLE];
    const struct impact *impacts[] = {entry->impacts[IMPACT_OUTAGE],
                                      pending ? pending : entry->impacts[IMPACT_MISSING]};
    for (size_t i = 0; i < COUNT_OF(impacts); i++)
        if (impacts[i] && impact_has_cause(impacts[i])) {
            string_buffer_append(out, string_buffer_length(out) ? "; " : "");
            impact_format_cause(impacts[i], out);
        }
}

/* Adds `text` as a cell, and clears it. */
static void flush_cell(struct answer *answer, struct string_buffer *text)
{
    answer_add_cell(answer, "%s", string_buffer_get(text));
    string_buffer_clear(text);
}

static void add_workload_row(struct answer *answer, const struct workload_impact *entry)
{
    struct string_buffer text = {0};
    workload_ref_format(entry->workload, &text);
    flush_cell(answer, &text);
    answer_add_cell(answer, "%zu",
                    entry->outage_case_count ? entry->outage_case_count : entry->case_count);
    drill_case_format_name(entry->worst_case, &text);
    if (!entry->is_mode_independent)
        string_buffer_printf(&text, ", if %s", failure_mode_names[entry->worst_mode]);
    flush_cell(answer, &text);
    format_pod_counts(entry, &text);
    flush_cell(answer, &text);
    format_causes(entry, &text);
    flush_cell(answer, &text);
    string_buffer_free(&text);
}

static void add_workloads(struct answer *answer, const char *title, const char *heading,
                          const struct workload_impact *entries, size_t count)
{
    answer_begin_section(answer, title);
    answer_begin_table(answer, "lrlll",
                       (const char *[]){heading, "Cases", "Worst loss", "Pods", "Cause", NULL});
    for (size_t i = 0; i < MIN(count, MAX_LISTED_WORKLOADS); i++)
        add_workload_row(answer, &entries[i]);
    answer_add_omission(answer, count, MAX_LISTED_WORKLOADS, "drill_impacts");
}

static bool has_impact(const struct drill_result *drill, const struct failure_outcome *outcome)
{
    return outcome->impacts.count ||
           outcome->pending_count > (int32_t)drill->pending_before.pods.count;
}

static bool is_mode_independent(const struct drill_case *drill_case)
{
    const struct failure_outcome *deleted = &drill_case->outcomes[FAILURE_DELETED];
    const struct failure_outcome *unreachable = &drill_case->outcomes[FAILURE_UNREACHABLE];
    return deleted->pending_count == unreachable->pending_count &&
           memcmp(deleted->pod_counts, unreachable->pod_counts, sizeof deleted->pod_counts) == 0;
}

/* The table of cases has a row for each outcome with an impact, or one for two equal outcomes. */
struct case_table {
    VECTOR(struct case_row {
        const struct drill_case *drill_case;
        enum failure_mode mode;
    }) rows;
    size_t affected_count; /* of all cases, listed or not */
    bool has_pending, has_kind[IMPACT_KIND_COUNT];
};

static void list_case(struct case_table *table, const struct drill_result *drill,
                      const struct drill_case *drill_case)
{
    enum failure_mode mode_count = is_mode_independent(drill_case) ? 1 : FAILURE_MODE_COUNT;
    bool is_affected = false;
    for (enum failure_mode mode = 0; mode < mode_count; mode++) {
        const struct failure_outcome *outcome = &drill_case->outcomes[mode];
        is_affected |= has_impact(drill, outcome);
        if (!has_impact(drill, outcome) || table->affected_count >= MAX_LISTED_CASES)
            continue;
        VECTOR_PUSH(&table->rows, (struct case_row){drill_case, mode});
        table->has_pending |= outcome->pending_count > 0;
        for (enum impact_kind kind = 0; kind < IMPACT_KIND_COUNT; kind++)
            table->has_kind[kind] |= outcome->pod_counts[kind] > 0;
    }
    table->affected_count += is_affected;
}

static void add_case_row(struct answer *answer, const struct case_table *table,
                         const struct case_row *row)
{
    const struct failure_outcome *outcome = &row->drill_case->outcomes[row->mode];
    struct string_buffer name = {0};
    drill_case_format_name(row->drill_case, &name);
    if (!is_mode_independent(row->drill_case))
        string_buffer_printf(&name, ", if %s", failure_mode_names[row->mode]);
    flush_cell(answer, &name);
    string_buffer_free(&name);
    answer_add_cell(answer, "%d", row->drill_case->node_count);
    if (table->has_pending)
        answer_add_cell(answer, "%d", outcome->pending_count);
    for (enum impact_kind kind = 0; kind < IMPACT_KIND_COUNT; kind++)
        if (table->has_kind[kind])
            answer_add_cell(answer, "%d", outcome->pod_counts[kind]);
}

static void add_case_table(struct answer *answer, const struct case_table *table)
{
    char columns[3 + IMPACT_KIND_COUNT + 1] = "l";
    const char *headings[COUNT_OF(columns)] = {"Loss", "Nodes"};
    size_t column_count = 2;
    if (table->has_pending)
        headings[column_count++] = "Pending";
    for (enum impact_kind kind = 0; kind < IMPACT_KIND_COUNT; kind++)
        if (table->has_kind[kind])
            headings[column_count++] = impact_labels[kind].heading;
    memset(columns + 1, 'r', column_count - 1);
    answer_begin_table(answer, columns, headings);
    EACH_IN (row, &table->rows)
        add_case_row(answer, table, row);
    answer_add_omission(answer, table->affected_count, MAX_LISTED_CASES, "drill_cases");
}

static void add_cases(struct answer *answer, const struct drill_result *drill)
{
    struct case_table table = {0};
    EACH_IN (drill_case, &drill->cases)
        list_case(&table, drill, drill_case);
    size_t other_count = drill->cases.count - table.affected_count;
    if (table.affected_count) {
        answer_begin_section(answer, "Pods affected by each loss");
        add_case_table(answer, &table);
        if (other_count)
            answer_add_block(answer, BLOCK_LINE, STYLE_PLAIN, "%zu other case%s no pod.",
                             other_count, other_count == 1 ? " affects" : "s affect");
        answer->is_page_only = true;
        answer_add_block(
            answer, BLOCK_PARAGRAPH, STYLE_PLAIN,
            "Each loss is simulated with its nodes deleted, and with them unreachable. An outage "
            "leaves a workload with no ready replica, or below its disruption budget. Short pods "
            "ran before and do not now. More nodes would not place incurable pods, and no "
            "controller replaces those that are lost for good.");
        answer->is_page_only = false;
    }
    VECTOR_FREE(&table.rows);
}

static int32_t count_stopped_pods(const struct drill_case *drill_case)
{
    int32_t max_count = 0;
    for (enum failure_mode mode = 0; mode < FAILURE_MODE_COUNT; mode++) {
        const int32_t *counts = drill_case->outcomes[mode].pod_counts;
        max_count = MAX(max_count, counts[IMPACT_MISSING] + counts[IMPACT_LOST]);
    }
    return max_count;
}

static void add_case_chart(struct answer *answer, const struct drill_result *drill, bool shows_cpu)
{
    struct string_buffer name = {0};
    string_buffer_printf(&name, "%s, by lost %s", shows_cpu ? "Requested cores" : "Stopped pods",
                         drill->options.domain);
    if (drill->cases.count > MAX_BARS)
        string_buffer_printf(&name, " (the worst %d cases)", MAX_BARS);
    answer_begin_chart(answer, string_buffer_get(&name), UNIT_COUNT);
    for (uint32_t i = 0; i < MIN(drill->cases.count, MAX_BARS); i++) {
        const struct drill_case *drill_case = &drill->cases.items[i];
        string_buffer_clear(&name);
        drill_case_format_name(drill_case, &name);
        answer_add_value(answer, string_buffer_get(&name),
                         shows_cpu ? drill_case->requested_cpu / 1000
                                   : count_stopped_pods(drill_case));
    }
    string_buffer_free(&name);
}

static void add_workload_chart(struct answer *answer, const struct workload_impacts *workloads)
{
    struct string_buffer name = {0};
    answer_begin_chart(answer, "Pods short in the worst case, by workload", UNIT_COUNT);
    for (uint32_t i = 0; i < MIN(workloads->list.count, MAX_BARS); i++) {
        const struct impact *missing = workloads->list.items[i].impacts[IMPACT_MISSING];
        if (!missing)
            continue;
        string_buffer_clear(&name);
        workload_ref_format(&missing->workload, &name);
        answer_add_value(answer, string_buffer_get(&name), missing->pod_count);
    }
    string_buffer_free(&name);
}

void drill_describe(const void *result, const struct caveat_list *caveats, struct answer *answer)
{
    const struct drill_result *drill = result;
    struct workload_impacts workloads = drill_group_by_workload(drill);
    size_t count = workloads.list.count;
    size_t outage_count = 0;
    EACH_IN (entry, &workloads.list)
        outage_count += entry->outage_case_count > 0;

    if (!outage_count)
        answer_add_caveats(answer, caveats);
    add_decision(answer, drill, count);
    if (outage_count) {
        add_workloads(answer, "Outages", "Outage of", workloads.list.items, outage_count);
        answer_add_caveats_without_outages(answer, caveats);
    }
    if (count > outage_count)
        add_workloads(answer, "Affected without an outage", "Workload",
                      workloads.list.items + outage_count, count - outage_count);
    add_cases(answer, drill);

    if (count)
        add_case_chart(answer, drill, false);
    add_workload_chart(answer, &workloads);
    add_case_chart(answer, drill, true);
    VECTOR_FREE(&workloads.list);
}
