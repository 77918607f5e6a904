#include "sim/format/upgrade_answer.h"

#include "sim/format/lists.h"
#include "sim/format/upgrade.h"

#include <inttypes.h>
#include <math.h>

enum {
    MAX_LISTED_DISRUPTIONS = 20,
    MAX_BARS = 8,
};

/* The format_ functions replace the contents of `buffer`, and return them. */

static const char *format_duration(int64_t duration, struct string_buffer *buffer)
{
    string_buffer_clear(buffer);
    if (duration > 0 && duration < SECOND)
        string_buffer_append(buffer, "under 1s");
    else
        duration_format(buffer, (duration + SECOND / 2) / SECOND * SECOND);
    return string_buffer_get(buffer);
}

static const char *format_object(const struct workload_ref *object, struct string_buffer *buffer)
{
    string_buffer_clear(buffer);
    workload_ref_format(object, buffer);
    return string_buffer_get(buffer);
}

static void add_periods(struct answer *answer, int32_t count, int64_t duration)
{
    struct string_buffer buffer = {0};
    if (count)
        answer_add_cell(answer, "%d time%s, %s", count, get_plural_suffix(count),
                        format_duration(MAX(duration, 1), &buffer));
    else
        answer_add_cell(answer, "never");
    string_buffer_free(&buffer);
}

static void add_disruptions(struct answer *answer, const struct upgrade_outcome *outcome)
{
    if (!outcome->disruptions.count) {
        answer_add_block(answer, BLOCK_LINE, STYLE_PLAIN,
                         "No workload is down or below its budget.");
        return;
    }
    struct string_buffer name = {0};
    uint32_t count = MIN(outcome->disruptions.count, MAX_LISTED_DISRUPTIONS);
    answer_begin_table(
        answer, "llll",
        (const char *[]){"Workload", "Down", "Below budget", "Missing afterwards", NULL});
    for (uint32_t i = 0; i < count; i++) {
        const struct disruption *disruption = &outcome->disruptions.items[i];
        const char *cause = disruption->missing_cause;
        answer_add_cell(answer, "%s", format_object(&disruption->workload, &name));
        add_periods(answer, disruption->down_count, disruption->down_duration);
        add_periods(answer, disruption->below_budget_count, disruption->below_budget_duration);
        if (disruption->missing_count)
            answer_add_cell(answer, "%d%s%s", disruption->missing_count, cause ? ": " : "",
                            cause ? cause : "");
        else
            answer_add_cell(answer, "none");
    }
    answer_add_omission(answer, outcome->disruptions.count, count, "upgrade_disruptions");
    string_buffer_free(&name);
}

static void add_extra_nodes(struct answer *answer, const struct upgrade_outcome *outcome)
{
    struct string_buffer extra = {0};
    if (outcome->peak_extra_count)
        string_buffer_printf(&extra, "%d of them extra: %s extra node-hours",
                             outcome->peak_extra_count,
                             answer_format_metric(answer, UNIT_HOURS, outcome->extra_node_hours));
    else
        string_buffer_append(&extra, "none of them extra");
    if (outcome->peak_extra_count && !isnan(outcome->extra_cost))
        string_buffer_printf(&extra, ", which cost %s",
                             answer_format_metric(answer, UNIT_MONEY, outcome->extra_cost));
    answer_add_block(answer, BLOCK_LINE, STYLE_PLAIN, "At most %d node%s, %s.",
                     outcome->peak_node_count, get_plural_suffix(outcome->peak_node_count),
                     string_buffer_get(&extra));
    string_buffer_free(&extra);
}

static void add_strategy(struct answer *answer, const struct upgrade_strategy *strategy)
{
    struct string_buffer boot_time = {0};
    struct string_buffer timeout = {0};
    answer_add_block(answer, BLOCK_LINE, STYLE_PLAIN,
                     "Surge %" PRId64 ", unavailable %" PRId64 ", boot time %s, drain timeout %s.",
                     strategy->max_surge, strategy->max_unavailable,
                     format_duration(strategy->boot_time, &boot_time),
                     format_duration(strategy->drain_timeout, &timeout));
    string_buffer_free(&boot_time);
    string_buffer_free(&timeout);
}

/* Adds a sentence as a block of `kind`, and the strategy and cost of `outcome`. */
static void add_outcome(struct answer *answer, enum block_kind kind, const char *subject,
                        const struct upgrade_outcome *outcome)
{
    struct string_buffer duration = {0};
    struct string_buffer disruptions = {0};
    bool is_completed = upgrade_is_completed(outcome);
    uint32_t disruption_count = outcome->disruptions.count;
    enum style completed_style = disruption_count ? STYLE_WARNING : STYLE_GOOD;
    if (disruption_count)
        string_buffer_printf(&disruptions, ", and disrupts %u workload%s", disruption_count,
                             get_plural_suffix(disruption_count));
    answer_add_block(answer, kind, is_completed ? completed_style : STYLE_BAD,
                     "%s %s after %s, with %d of %d node%s replaced%s.", subject,
                     is_completed ? "finishes" : "fails",
                     format_duration(outcome->duration, &duration), outcome->replaced_count,
                     outcome->selected_count, get_plural_suffix(outcome->selected_count),
                     string_buffer_get(&disruptions));
    string_buffer_free(&duration);
    string_buffer_free(&disruptions);
    add_strategy(answer, &outcome->strategy);
    add_extra_nodes(answer, outcome);
}

static void add_finding(struct answer *answer, const struct upgrade_finding *finding)
{
    struct string_buffer text = {0};
    const struct blocker *blocker = &finding->blocker;
    answer_add_block(answer, BLOCK_PARAGRAPH, STYLE_HEADING, "%s blocks node %s%s.",
                     format_object(&blocker->object, &text), blocker->node,
                     finding->is_secondary ? " once the other changes are made" : "");
    answer_add_block(answer, BLOCK_ITEM, STYLE_PLAIN, "Pod %s: %s", blocker->pod, blocker->reason);
    answer_add_block(answer, BLOCK_ITEM, STYLE_PLAIN, "Change: %s.",
                     change_format(&finding->change, &text));
    string_buffer_free(&text);
}

static void add_changes(struct answer *answer, const struct upgrade_result *result)
{
    bool is_single = result->findings.count == 1;
    answer_begin_section(answer, "What blocks it");
    EACH_IN (finding, &result->findings)
        add_finding(answer, finding);
    if (!upgrade_is_completed(&result->with_changes)) {
        answer_add_block(answer, BLOCK_PARAGRAPH, STYLE_BAD, "With %s, the upgrade still fails.",
                         is_single ? "this change" : "these changes");
        return;
    }
    answer_begin_section(answer, "Once it is unblocked");
    add_outcome(answer, BLOCK_PARAGRAPH,
                is_single ? "With this change, the upgrade" : "With these changes, the upgrade",
                &result->with_changes);
    add_disruptions(answer, &result->with_changes);
}

/* The page states this at the top, because its charts come before the changes. */
static void add_change_summary(struct answer *answer, const struct upgrade_result *result)
{
    uint32_t count = result->findings.count;
    answer->is_page_only = true;
    answer_add_block(answer, BLOCK_LINE, STYLE_HEADING, "It has %u blocker%s. %s", count,
                     get_plural_suffix(count),
                     upgrade_is_completed(&result->with_changes)
                         ? "With what is proposed below, it finishes."
                         : "No change was found that lets it finish.");
    answer->is_page_only = false;
    answer_begin_chart(answer, "Nodes replaced", UNIT_COUNT);
    answer_add_value(answer, "As it is", result->outcome.replaced_count);
    if (upgrade_is_completed(&result->with_changes))
        answer_add_value(answer, "Once it is unblocked", result->with_changes.replaced_count);
    else
        answer_add_value(answer, "To replace", result->outcome.selected_count);
}

static void add_downtime_chart(struct answer *answer, const struct upgrade_outcome *outcome)
{
    struct string_buffer name = {0};
    size_t bar_count = 0;
    answer_begin_chart(answer, "Time without a ready pod", UNIT_SECONDS);
    EACH_IN (disruption, &outcome->disruptions)
        if (disruption->down_count && bar_count++ < MAX_BARS)
            answer_add_value(answer, format_object(&disruption->workload, &name),
                             duration_to_seconds(disruption->down_duration));
    string_buffer_free(&name);
}

/* `unit` selects the duration, the extra node-hours or their cost. */
static void add_surge_chart(struct answer *answer, const struct upgrade_result *result,
                            const char *title, enum metric_unit unit)
{
    struct string_buffer label = {0};
    answer_begin_chart(answer, title, unit);
    EACH_IN (outcome, &result->surges) {
        double extra = unit == UNIT_MONEY ? outcome->extra_cost : outcome->extra_node_hours;
        string_buffer_clear(&label);
        string_buffer_printf(&label, "Surge %" PRId64, outcome->strategy.max_surge);
        if (upgrade_is_completed(outcome))
            answer_add_value(answer, string_buffer_get(&label),
                             unit == UNIT_SECONDS ? duration_to_seconds(outcome->duration) : extra);
    }
    string_buffer_free(&label);
}

static void add_surge_row(struct answer *answer, const struct upgrade_outcome *outcome)
{
    struct string_buffer duration = {0};
    bool is_completed = upgrade_is_completed(outcome);
    answer_add_cell(answer, "%" PRId64, outcome->strategy.max_surge);
    answer_add_cell(answer, "%s",
                    is_completed ? format_duration(outcome->duration, &duration) : "blocked");
    answer_add_metric(answer, UNIT_HOURS, is_completed ? outcome->extra_node_hours : NAN);
    answer_add_metric(answer, UNIT_MONEY, is_completed ? outcome->extra_cost : NAN);
    answer_add_metric(answer, UNIT_COUNT, is_completed ? (double)outcome->disruptions.count : NAN);
    string_buffer_free(&duration);
}

static void add_surges(struct answer *answer, const struct upgrade_result *result)
{
    add_surge_chart(answer, result, "Duration, by surge", UNIT_SECONDS);
    if (isnan(result->surges.items->extra_cost))
        add_surge_chart(answer, result, "Extra node-hours, by surge", UNIT_HOURS);
    else
        add_surge_chart(answer, result, "Cost of the extra nodes, by surge", UNIT_MONEY);
    answer->is_page_only = true;
    answer_begin_section(answer, "Alternatives");
    answer_add_block(answer, BLOCK_PARAGRAPH, STYLE_PLAIN,
                     "The upgrade%s with other numbers of new nodes at once, and none unavailable.",
                     result->findings.count ? ", once it is unblocked," : "");
    answer_begin_table(answer, "lrrrr",
                       (const char *[]){"Surge", "Duration", "Extra node-hours", "Extra cost",
                                        "Disrupted workloads", NULL});
    EACH_IN (outcome, &result->surges)
        add_surge_row(answer, outcome);
    answer->is_page_only = false;
}

void upgrade_describe(const void *result, const struct caveat_list *caveats, struct answer *answer)
{
    const struct upgrade_result *upgrade = result;
    answer_add_caveats_without_outages(answer, caveats);
    add_outcome(answer, BLOCK_DECISION, "The upgrade", &upgrade->outcome);
    if (upgrade->findings.count)
        add_change_summary(answer, upgrade);
    add_downtime_chart(answer, &upgrade->outcome);
    if (upgrade->outcome.disruptions.count)
        answer_begin_section(answer, "Disruptions");
    add_disruptions(answer, &upgrade->outcome);
    if (upgrade->findings.count)
        add_changes(answer, upgrade);
    if (upgrade->surges.count)
        add_surges(answer, upgrade);
}
