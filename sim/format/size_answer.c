#include "sim/format/size_answer.h"

#include "sim/format/lists.h"
#include "sim/format/size_findings.h"
#include "sim/format/size_mixes.h"

#include <math.h>

#define GIBIBYTE (1024.0 * 1024 * 1024)
#define MIN_RELATIVE_CHANGE 1e-6 /* a smaller one is a rounding error */

enum {
    MAX_LISTED_NODES = 12,
};

static const char *format_cost(struct answer *answer, double cost)
{
    return answer_format_metric(answer, UNIT_MONEY, cost);
}

/* Appends "27.1% less", "5.0% more" or "the same". */
static void format_change(double before, double after, struct string_buffer *out)
{
    if (fabs(after - before) <= MIN_RELATIVE_CHANGE * before) {
        string_buffer_append(out, "the same");
        return;
    }
    if (before > 0) {
        metric_format(out, UNIT_SHARE, fabs(after - before) / before);
        string_buffer_append(out, " ");
    }
    string_buffer_append(out, after < before ? "less" : "more");
}

static int64_t count_new_nodes(const struct size_result *size)
{
    int64_t count = 0;
    EACH_IN (sized, &size->pools)
        count += sized->node_count;
    return count;
}

static void add_failure_decision(struct answer *answer, const struct size_plan *plan)
{
    const struct size_result *size = size_plan_get_answer(plan);
    if (!size->pools.count) {
        answer_add_block(answer, BLOCK_DECISION, STYLE_BAD,
                         "The cluster is not sufficient, and has no nodePools to grow.");
        return;
    }
    struct string_buffer counts = {0};
    if (plan->over_instance_types)
        string_buffer_printf(&counts, "as many as %lld new node%s",
                             (long long)count_new_nodes(size),
                             get_plural_suffix(count_new_nodes(size)));
    else
        size_format_counts(plan, size, &counts);
    answer_add_block(answer, BLOCK_DECISION, STYLE_BAD, "%s.",
                     size->exhaustive ? "No node counts work"
                                      : "No node counts were found that work");
    answer_add_block(answer, BLOCK_LINE, STYLE_PLAIN, "With %s:",
                     count_new_nodes(size) ? string_buffer_get(&counts) : "no new node");
    string_buffer_free(&counts);
}

static void add_solution_decision(struct answer *answer, const struct size_plan *plan)
{
    const struct size_result *size = size_plan_get_answer(plan);
    bool has_problem = size->has_unexpected_problem || size_result_has_outage(size);
    enum style style = has_problem ? STYLE_WARNING : STYLE_GOOD;
    struct string_buffer counts = {0};
    size_format_counts(plan, size, &counts);
    if (count_new_nodes(size))
        answer_add_block(answer, BLOCK_DECISION, style, "The cheapest %s is %s, for %s an hour%s.",
                         size->exhaustive && !has_problem ? "choice that works" : "choice found",
                         string_buffer_get(&counts), format_cost(answer, size->hourly_cost),
                         size->checked_removable_nodes ? ", beside the input's own nodes" : "");
    else if (size->has_unexpected_problem)
        answer_add_block(answer, BLOCK_DECISION, style, "No pod is pending for lack of a node.");
    else if (size->removable_nodes.count)
        answer_add_block(answer, BLOCK_DECISION, style,
                         "The cluster holds the load, even without %u of its nodes.",
                         size->removable_nodes.count);
    else
        answer_add_block(answer, BLOCK_DECISION, style, "The cluster holds the load, and %s.",
                         size->pools.count || plan->over_instance_types ? "needs no new node"
                                                                        : "has no nodePools");
    string_buffer_free(&counts);
    if (size->has_unexpected_problem)
        answer_add_block(
            answer, BLOCK_LINE, STYLE_BAD,
            "The load does not run in full: see the problems. An expectation with "
            "'rejected', 'notAdmitted', 'blockedDrains' or 'stuckOperations' allows them.");
    if (size_result_has_outage(size))
        answer_add_block(answer, BLOCK_LINE, STYLE_BAD,
                         "Losing a %s still causes an outage; --except-incurable allows it.",
                         size->constraints->survive);
}

static void add_requirements(struct answer *answer, const struct size_constraints *constraints)
{
    struct string_buffer text = {0};
    uint32_t expectation_count = constraints->analysis.load->input.expectations.count;
    if (constraints->survive)
        string_buffer_printf(&text, ", also after losing any %s", constraints->survive);
    if (constraints->survive && constraints->ignore_unplaceable)
        string_buffer_append(&text, ", except those that no node can place");
    if (constraints->headroom > 0)
        string_buffer_printf(&text, "; %g%% headroom", 100 * constraints->headroom);
    if (constraints->equal_zones)
        string_buffer_append(&text, "; equal zones");
    if (constraints->replace_nodes)
        string_buffer_append(&text, "; none of the input's worker nodes");
    if (constraints->capacity_type)
        string_buffer_printf(&text, "; %s nodes", capacity_type_names[constraints->capacity_type]);
    if (expectation_count)
        string_buffer_printf(&text, "; %u expectation%s", expectation_count,
                             get_plural_suffix(expectation_count));
    answer_add_block(answer, BLOCK_LINE, STYLE_PLAIN, "Required on %d seed%s: no pending pods%s.",
                     constraints->seed_count, get_plural_suffix(constraints->seed_count),
                     string_buffer_get(&text));
    string_buffer_free(&text);
}

static void add_current_cost(struct answer *answer, const struct size_plan *plan)
{
    const struct node_totals *current = &plan->current;
    const struct node_totals *planned = &plan->planned;
    if (!(current->hourly_cost > 0) || isnan(planned->hourly_cost))
        return;
    struct string_buffer change = {0};
    double planned_cost = planned->node_count ? planned->hourly_cost : 0;
    format_change(current->hourly_cost, planned_cost, &change);
    answer_add_block(answer, BLOCK_LINE, STYLE_PLAIN,
                     "The cluster costs %s an hour now, with %lld node%s; then %s, with %lld: %s.",
                     format_cost(answer, current->hourly_cost), (long long)current->node_count,
                     get_plural_suffix(current->node_count), format_cost(answer, planned_cost),
                     (long long)planned->node_count, string_buffer_get(&change));
    string_buffer_free(&change);
    answer_begin_chart(answer, "Hourly cost of the cluster", UNIT_MONEY);
    answer_add_value(answer, "Now", current->hourly_cost);
    answer_add_value(answer, "With this answer", planned_cost);
}

static void add_node_count_chart(struct answer *answer, const struct size_plan *plan)
{
    answer_begin_chart(answer, "Worker nodes", UNIT_COUNT);
    answer_add_value(answer, "Now", (double)plan->current.node_count);
    answer_add_value(answer, "With this answer", (double)plan->planned.node_count);
}

/* Returns true if `finding` adds nothing to the problems or to `listed`: it is an outage, or the
 * same impact in the other failure mode. */
static bool is_repetition(const struct size_findings *listed, const struct size_finding *finding)
{
    if (finding->kind != FINDING_FAILURE_IMPACT)
        return false;
    const struct impact *impact = &finding->failure.impact;
    EACH_IN (other, &listed->list)
        if (other->kind == FINDING_FAILURE_IMPACT && other->failure.impact.kind == impact->kind &&
            other->failure.impact.pod_count == impact->pod_count &&
            workload_ref_compare(&other->failure.impact.workload, &impact->workload) == 0)
            return true;
    return impact->kind == IMPACT_OUTAGE;
}

static void add_findings(struct answer *answer, const struct size_result *size)
{
    struct size_result listed = {.constraints = size->constraints};
    EACH_IN (finding, &size->findings.list)
        if (!size->found || !is_repetition(&listed.findings, finding))
            VECTOR_PUSH(&listed.findings.list, *finding);
    struct string_buffer lines = {0};
    size_findings_format(&listed, &lines);
    if (size->found && listed.findings.list.count)
        answer_add_block(answer, BLOCK_LINE, STYLE_WARNING, "Even so:");
    VECTOR_FREE(&listed.findings.list);
    for (const char *line = string_buffer_get(&lines); *line; line += strcspn(line, "\n") + 1)
        answer_add_block(answer, BLOCK_ITEM, STYLE_PLAIN, "%.*s", (int)strcspn(line, "\n"), line);
    string_buffer_free(&lines);
}

/* Rounded down to the precision that is printed, so that it stays a lower bound. */
static double get_lower_bound(const struct size_result *size)
{
    if (size->cost_lower_bound >= size->hourly_cost * (1 - MIN_RELATIVE_CHANGE))
        return size->hourly_cost;
    double rounded = floor(size->cost_lower_bound * 100) / 100;
    return rounded > 0 ? rounded : size->cost_lower_bound;
}

static void add_lower_bound(struct answer *answer, const struct size_plan *plan)
{
    const struct size_result *size = size_plan_get_answer(plan);
    struct string_buffer change = {0};
    format_change(size->hourly_cost, fmin(size->cost_lower_bound, size->hourly_cost), &change);
    answer_add_block(answer, BLOCK_PARAGRAPH, STYLE_PLAIN,
                     "Lower bound, by adding up requests: %s an hour, %s.",
                     format_cost(answer, get_lower_bound(size)), string_buffer_get(&change));
    string_buffer_free(&change);
    answer_add_block(answer, BLOCK_LINE, STYLE_PLAIN, "%s",
                     size->exhaustive ? "Every cheaper choice is ruled out."
                                      : "Not every cheaper choice was simulated; see --trials.");
    if (plan->candidates.selected < plan->candidates.usable)
        answer_add_block(answer, BLOCK_LINE, STYLE_PLAIN,
                         "Of %u usable types, the %u with the best estimates were simulated.",
                         plan->candidates.usable, plan->candidates.selected);
}

/* Replaces the contents of `buffer` with "1 general node fewer", and returns them. */
static const char *format_choice(const struct size_plan *plan, const struct cheaper_choice *choice,
                                 struct string_buffer *buffer)
{
    const struct node_pool *pool = size_plan_get_answer(plan)->pools.items[choice->pool_index].pool;
    string_buffer_clear(buffer);
    string_buffer_printf(buffer, "%lld %s node%s fewer", (long long)choice->removed_count,
                         size_get_pool_name(plan, pool), get_plural_suffix(choice->removed_count));
    return string_buffer_get(buffer);
}

static void add_cheaper_choices(struct answer *answer, const struct size_plan *plan)
{
    const struct size_result *size = size_plan_get_answer(plan);
    if (!size->cheaper_choices.count)
        return;
    struct string_buffer text = {0};
    answer->is_page_only = true;
    answer_begin_table(answer, "lrl",
                       (const char *[]){"Cheaper choice", "An hour", "Why it fails", NULL});
    EACH_IN (choice, &size->cheaper_choices) {
        answer_add_cell(answer, "%s", format_choice(plan, choice, &text));
        answer_add_metric(answer, UNIT_MONEY, choice->hourly_cost);
        string_buffer_clear(&text);
        size_finding_format(size->constraints, &choice->failure, &text);
        answer_add_cell(answer, "%s", string_buffer_get(&text));
    }
    answer->is_page_only = false;
    string_buffer_free(&text);
}

static void add_choice_chart(struct answer *answer, const struct size_plan *plan)
{
    const struct size_result *size = size_plan_get_answer(plan);
    struct string_buffer label = {0};
    answer_begin_chart(answer, "Hourly cost of each choice", UNIT_MONEY);
    answer_add_value(answer, "This answer", size->hourly_cost);
    for (uint32_t i = 1; i < plan->mixes.count; i++) {
        string_buffer_clear(&label);
        size_format_counts(plan, &plan->mixes.items[i]->result, &label);
        answer_add_value(answer, string_buffer_get(&label),
                         plan->mixes.items[i]->result.hourly_cost);
    }
    EACH_IN (choice, &size->cheaper_choices) {
        format_choice(plan, choice, &label);
        string_buffer_append(&label, " (fails)");
        answer_add_value(answer, string_buffer_get(&label), choice->hourly_cost);
    }
    answer_add_value(answer, "Lower bound", get_lower_bound(size));
    string_buffer_free(&label);
}

static void add_removable_nodes(struct answer *answer, const struct size_result *size)
{
    uint32_t count = size->removable_nodes.count;
    answer_begin_section(answer, "Nodes to remove");
    if (!count) {
        answer_add_block(answer, BLOCK_PARAGRAPH, STYLE_PLAIN,
                         "None of the input's own nodes could be drained and removed.");
        return;
    }
    struct string_buffer saving = {0};
    if (size->removable_hourly_cost > 0)
        string_buffer_printf(&saving, ", saving %s an hour",
                             format_cost(answer, size->removable_hourly_cost));
    answer_add_block(answer, BLOCK_PARAGRAPH, STYLE_PLAIN,
                     "Of the input's own nodes, %u could be drained and removed%s%s:", count,
                     count > 1 ? " together" : "", string_buffer_get(&saving));
    string_buffer_free(&saving);
    for (uint32_t i = 0; i < MIN(count, MAX_LISTED_NODES); i++)
        answer_add_block(answer, BLOCK_ITEM, STYLE_PLAIN, "%s", size->removable_nodes.items[i]);
    answer_add_omission(answer, count, MAX_LISTED_NODES, "size_removable_nodes");
}

static void add_change_row(struct answer *answer, const char *name, enum metric_unit unit,
                           double before, double after)
{
    if (isnan(before) || isnan(after))
        return;
    struct string_buffer change = {0};
    format_change(before, after, &change);
    answer_add_cell(answer, "%s", name);
    answer_add_metric(answer, unit, before);
    answer_add_metric(answer, unit, after);
    answer_add_cell(answer, "%s", string_buffer_get(&change));
    string_buffer_free(&change);
}

static void add_right_sizing(struct answer *answer, const struct size_plan *plan)
{
    const struct size_plan *original = plan->before_right_sizing;
    const struct size_result *before = size_plan_get_answer(original);
    const struct size_result *after = size_plan_get_answer(plan);
    answer_begin_section(answer, "What right-sizing changes");
    if (!before->found) {
        answer_add_block(answer, BLOCK_PARAGRAPH, STYLE_PLAIN,
                         "No answer was found for the original requests.");
        return;
    }
    answer_begin_table(answer, "lrrr",
                       (const char *[]){"Right-sizing", "Before", "After", "Change", NULL});
    add_change_row(answer, "Pods", UNIT_COUNT, before->requested.pods, after->requested.pods);
    add_change_row(answer, "Requested cpu", UNIT_COUNT, before->requested.cpu / 1000,
                   after->requested.cpu / 1000);
    add_change_row(answer, "Requested memory, GiB", UNIT_COUNT, before->requested.memory / GIBIBYTE,
                   after->requested.memory / GIBIBYTE);
    add_change_row(answer, "Nodes needed", UNIT_COUNT, (double)original->planned.node_count,
                   (double)plan->planned.node_count);
    add_change_row(answer, "Cost an hour", UNIT_MONEY, original->planned.hourly_cost,
                   plan->planned.hourly_cost);
}

static void add_alternatives(struct answer *answer, const struct size_plan *plan)
{
    if (plan->mixes.count > 1)
        answer_begin_section(answer, "Alternatives");
    for (uint32_t i = 1; i < plan->mixes.count; i++) {
        const struct size_result *result = &plan->mixes.items[i]->result;
        struct string_buffer change = {0};
        format_change(size_plan_get_answer(plan)->hourly_cost, result->hourly_cost, &change);
        answer_add_block(answer, BLOCK_PARAGRAPH, STYLE_PLAIN, "Alternative %u: %s an hour, %s.", i,
                         format_cost(answer, result->hourly_cost), string_buffer_get(&change));
        string_buffer_free(&change);
        size_add_node_table(answer, plan, result);
    }
}

static void add_new_nodes(struct answer *answer, const struct size_plan *plan)
{
    add_choice_chart(answer, plan);
    size_add_node_chart(answer, plan);
    answer_begin_section(answer, "Nodes");
    size_add_node_table(answer, plan, size_plan_get_answer(plan));
    answer_begin_section(answer, "Cheaper choices");
    add_cheaper_choices(answer, plan);
    add_lower_bound(answer, plan);
}

void size_describe(const void *result, const struct caveat_list *caveats, struct answer *answer)
{
    const struct size_plan *plan = result;
    const struct size_result *size = size_plan_get_answer(plan);
    answer_add_caveats(answer, caveats);
    if (size->found) {
        add_solution_decision(answer, plan);
        add_current_cost(answer, plan);
        add_requirements(answer, size->constraints);
        add_findings(answer, size);
    } else {
        add_failure_decision(answer, plan);
        add_findings(answer, size);
        add_requirements(answer, size->constraints);
    }
    if (size->found && count_new_nodes(size))
        add_new_nodes(answer, plan);
    else if (size->found)
        add_node_count_chart(answer, plan);
    if (size->checked_removable_nodes)
        add_removable_nodes(answer, size);
    if (size->found && plan->before_right_sizing)
        add_right_sizing(answer, plan);
    add_alternatives(answer, plan);
}
