#include "sim/analysis/sweep/conditions.h"

#include "sim/load/suggestion.h"

#include <math.h>

static bool parse_bound(struct condition *condition, const char *text, struct error *error)
{
    enum metric_unit unit = condition->queue_metric
                                ? queue_metric_find_info(condition->queue_metric)->unit
                                : metric_infos[condition->metric].unit;
    bool is_change = *text == '+' || *text == '-';
    condition->kind = is_change ? CONDITION_CHANGE : CONDITION_LEVEL;
    char *end = NULL;
    condition->bound = strtod(text, &end);
    bool is_number = end != text && isfinite(condition->bound);
    int64_t duration = 0;
    if (is_number && strcmp(end, "%") == 0 && (is_change || unit == UNIT_SHARE)) {
        condition->bound /= 100;
        condition->is_relative = is_change;
    } else if (unit == UNIT_SECONDS && !duration_parse(text + is_change, &duration)) {
        condition->bound = duration_to_seconds(*text == '-' ? -duration : duration);
    } else if (!is_number || *end) {
        return error_set(error, "expected a bound such as 5 or 30s, or a change such as +10%%");
    }
    return true;
}

static bool reject_unknown_metric(const char *name, struct error *error)
{
    struct suggestion suggestion = {.word = name};
    struct string_buffer hint = {0};
    suggestion_add_candidates(&suggestion, "changed expect");
    for (int metric = 0; metric < METRIC_COUNT; metric++)
        suggestion_add_candidates(&suggestion, metric_infos[metric].name);
    suggestion_format(&suggestion, &hint);
    error_set(error, "unknown metric '%s'%s", name, string_buffer_get(&hint));
    string_buffer_free(&hint);
    return false;
}

/* Parses `text`, which has no spaces, and modifies it. */
static bool parse_condition(struct condition *condition, char *text, struct interner *interner,
                            struct error *error)
{
    char *comparison = text + strcspn(text, "<>");
    condition->direction = *comparison == '>' ? 1 : -(*comparison == '<');
    *comparison = '\0';
    condition->metric = metric_find(text);
    condition->kind = strcmp(text, "expect") == 0 ? CONDITION_EXPECT : CONDITION_CHANGE;
    if (queue_metric_find_info(text))
        condition->queue_metric = intern_string(interner, text);
    else if (condition->metric == METRIC_COUNT)
        return (!condition->direction && word_list_contains(text, "changed expect")) ||
               reject_unknown_metric(text, error);
    return !condition->direction || parse_bound(condition, comparison + 1, error);
}

static bool check_satisfiable(const struct condition *condition, const struct sweep *sweep,
                              struct error *error)
{
    if (condition->kind != CONDITION_CHANGE)
        return true;
    if (matrix_count_variants(&sweep->matrix) < 2)
        return error_set(error, "a change needs two variants; repeat --config, or use --vary");
    return sweep->seed_count >= MIN_SIGNIFICANT_SEEDS ||
           error_set(error, "a significance test needs --seeds >= %d, got %d",
                     MIN_SIGNIFICANT_SEEDS, sweep->seed_count);
}

bool conditions_parse(struct conditions *conditions, const char *const *texts, size_t count,
                      const struct sweep *sweep, struct error *error)
{
    for (size_t i = 0; i < count; i++) {
        struct condition condition = {.text = texts[i]};
        char *stripped = memory_alloc_zeroed(strlen(texts[i]) + 1, 1);
        for (size_t from = 0, to = 0; texts[i][from]; from++)
            if (texts[i][from] != ' ')
                stripped[to++] = texts[i][from];
        struct error cause;
        bool ok = parse_condition(&condition, stripped, sweep->interner, &cause) &&
                  check_satisfiable(&condition, sweep, &cause);
        free(stripped);
        if (!ok)
            return error_set(error, "--fail-if '%s': %s", texts[i], cause.text);
        VECTOR_PUSH(&conditions->list, condition);
    }
    return true;
}

static bool is_met(const struct condition *condition, const struct effect *effect)
{
    if (condition->kind == CONDITION_LEVEL)
        return condition->direction * (effect->level.mean - condition->bound) > 0;
    double scale = condition->is_relative ? fabs(effect->level.mean - effect->change.mean) : 1;
    return effect->is_significant &&
           (!condition->direction ||
            condition->direction * (effect->change.mean - condition->bound * scale) > 0);
}

static bool applies_to_metric(const struct condition *condition,
                              const struct sweep_effects *effects, size_t metric)
{
    if (condition->queue_metric)
        return effects->metrics.items[metric].name == condition->queue_metric;
    return condition->metric == metric || condition->metric == METRIC_COUNT;
}

static bool is_measured(const struct condition *condition, const struct sweep_effects *effects)
{
    if (!condition->queue_metric && condition->metric == METRIC_COUNT)
        return true;
    for (size_t i = 0; i < effects->variant_count * effects->metrics.count; i++)
        if (applies_to_metric(condition, effects, i % effects->metrics.count) &&
            effects->items[i].level.count)
            return true;
    return false;
}

/* Completes `violation` and returns true if its variant meets its condition. */
static bool find_violation(const struct sweep_effects *effects, struct violation *violation)
{
    const struct condition *condition = violation->condition;
    if (condition->kind == CONDITION_EXPECT) {
        size_t seed_count = (size_t)effects->sweep->seed_count;
        const struct sweep_cell *cells =
            &effects->sweep->cells.items[violation->variant * seed_count];
        for (size_t i = 0; i < seed_count; i++)
            violation->failed_seeds += cells[i].failed_expectations > 0;
        return violation->failed_seeds > 0;
    }
    for (violation->metric = 0; violation->metric < effects->metrics.count; violation->metric++)
        if (applies_to_metric(condition, effects, violation->metric) &&
            is_met(condition, sweep_effects_get(effects, violation->variant, violation->metric)))
            return true;
    return false;
}

/* Pods with these statuses are not pending, so a variant could meet every other condition by
 * scheduling nothing, or by never evicting. Any increase counts, significant or not. */
static void find_status_violations(const struct sweep_effects *effects,
                                   struct violations *violations)
{
    static const struct condition conditions[] = {
        {"ignored>+0", CONDITION_CHANGE, METRIC_IGNORED, .direction = 1},
        {"unsupported>+0", CONDITION_CHANGE, METRIC_UNSUPPORTED, .direction = 1},
        {"rejected>+0", CONDITION_CHANGE, METRIC_REJECTED, .direction = 1},
        {"blocked_drains>+0", CONDITION_CHANGE, METRIC_BLOCKED_DRAINS, .direction = 1},
        {"not_admitted>+0", CONDITION_CHANGE, METRIC_NOT_ADMITTED, .direction = 1},
        {"stuck_operations>+0", CONDITION_CHANGE, METRIC_STUCK_OPERATIONS, .direction = 1},
    };
    for (size_t i = 0; i < COUNT_OF(conditions); i++)
        for (size_t variant = 1; variant < effects->variant_count; variant++)
            if (sweep_effects_get(effects, variant, conditions[i].metric)->change.mean > 0)
                VECTOR_PUSH(&violations->list, (struct violation){&conditions[i], variant,
                                                                  .metric = conditions[i].metric});
}

bool conditions_check(const struct conditions *conditions, const struct sweep_effects *effects,
                      struct violations *violations, struct error *error)
{
    EACH_IN (condition, &conditions->list) {
        for (size_t variant = 0; variant < effects->variant_count; variant++) {
            struct violation violation = {.condition = condition, .variant = variant};
            if (find_violation(effects, &violation))
                VECTOR_PUSH(&violations->list, violation);
        }
        if (!is_measured(condition, effects))
            return error_set(error, "--fail-if '%s': no run has that metric", condition->text);
    }
    if (conditions->list.count)
        find_status_violations(effects, violations);
    return true;
}
