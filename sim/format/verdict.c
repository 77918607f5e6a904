#include "sim/format/verdict.h"

#include "sim/metrics/difference.h"

#include <math.h>

enum {
    MAX_NAMED_CHANGES = 3,
};

const char *const assessment_names[] = {
    [ASSESSMENT_NEUTRAL] = "",
    [ASSESSMENT_BETTER] = "better",
    [ASSESSMENT_WORSE] = "worse",
    [ASSESSMENT_INCOMPARABLE] = "omits the pods without a node",
};

static bool has_flag(const struct metric_change *change, enum metric_flag flag)
{
    return metric_label_find(change->name)->flags & flag;
}

static bool is_of_queue(const char *name)
{
    return strchr(name, '/');
}

int compare_metric_names(const char *a, const char *b)
{
    int order = COMPARE(is_of_queue(a), is_of_queue(b));
    order = order ? order : COMPARE(metric_label_find(a), metric_label_find(b));
    return order ? order : strcmp(a, b);
}

static int compare_changes(const void *a, const void *b)
{
    return compare_metric_names(((const struct metric_change *)a)->name,
                                ((const struct metric_change *)b)->name);
}

/* `starvation` is the change in the number of pods that get no node. */
static enum assessment assess_change(const struct metric_change *change, double starvation)
{
    enum metric_goal goal = metric_label_find(change->name)->goal;
    double difference = change->after - change->before;
    if (goal == GOAL_NONE || isnan(difference))
        return ASSESSMENT_NEUTRAL;
    if (has_flag(change, METRIC_IS_WAIT) && difference * starvation < 0)
        return ASSESSMENT_INCOMPARABLE;
    return (difference < 0) == (goal == GOAL_LOWER) ? ASSESSMENT_BETTER : ASSESSMENT_WORSE;
}

void metric_changes_assess(struct metric_changes *changes)
{
    VECTOR_SORT(&changes->list, compare_changes);
    double starvation = 0;
    EACH_IN (change, &changes->list)
        if (has_flag(change, METRIC_IS_STARVATION) && !is_of_queue(change->name))
            starvation += fmax(change->after, 0) - fmax(change->before, 0);
    EACH_IN (change, &changes->list)
        change->assessment = assess_change(change, starvation);
}

/* Appends `prefix`, the relative change and `suffix`, unless it is tiny, huge or undefined. */
static void append_percentage(const struct metric_change *change, const char *prefix,
                              const char *suffix, struct string_buffer *out)
{
    double percentage = 100 * (change->after - change->before) / change->before;
    if (change->unit != UNIT_SHARE && fabs(percentage) >= 0.05 && percentage > -99.5 &&
        percentage < 1000)
        string_buffer_printf(out, "%s%+.*f%%%s", prefix, fabs(percentage) < 0.95, percentage,
                             suffix);
}

void metric_change_format_amount(const struct metric_change *change, struct string_buffer *out)
{
    difference_format(out, change->unit, change->after - change->before);
    append_percentage(change, " (", ")", out);
}

static void append_change(const struct metric_change *change, struct string_buffer *out)
{
    metric_format_title(out, change->name, false);
    string_buffer_append(out, " (");
    metric_format(out, change->unit, change->before);
    string_buffer_append(out, " to ");
    metric_format(out, change->unit, change->after);
    append_percentage(change, ", ", "", out);
    string_buffer_append(out, ")");
}

/* Fills `named` with the key changes that have `assessment`, or else the first other one. */
static size_t select_changes(const struct metric_changes *changes, enum assessment assessment,
                             const struct metric_change *named[static MAX_NAMED_CHANGES])
{
    size_t count = 0;
    EACH_IN (change, &changes->list)
        if (change->assessment == assessment && count < MAX_NAMED_CHANGES &&
            (!count || (has_flag(change, METRIC_IS_KEY) && !is_of_queue(change->name))))
            named[count++] = change;
    return count;
}

/* Appends `prefix` and a list of the changes that have `assessment`. Returns false if none has. */
static bool append_changes(const struct metric_changes *changes, enum assessment assessment,
                           const char *prefix, struct string_buffer *out)
{
    const struct metric_change *named[MAX_NAMED_CHANGES];
    size_t count = select_changes(changes, assessment, named);
    for (size_t i = 0; i < count; i++) {
        string_buffer_append(out, !i ? prefix : i + 1 < count ? ", " : " and ");
        append_change(named[i], out);
    }
    return count;
}

static bool has_more_starvation(const struct metric_changes *changes)
{
    EACH_IN (change, &changes->list)
        if (change->assessment == ASSESSMENT_WORSE && has_flag(change, METRIC_IS_STARVATION) &&
            !is_of_queue(change->name))
            return true;
    return false;
}

/* Appends a decrease in the running pods, which may explain an improvement. Returns false if
 * `changes` has none. */
static bool append_running_decrease(const struct metric_changes *changes, struct string_buffer *out)
{
    EACH_IN (change, &changes->list)
        if (strcmp(change->name, metric_infos[METRIC_RUNNING].name) == 0 &&
            change->after < change->before) {
            string_buffer_append(out, ", but has fewer ");
            append_change(change, out);
            return true;
        }
    return false;
}

enum style verdict_format(const struct metric_changes *changes, const char *before,
                          const char *after, struct string_buffer *out)
{
    string_buffer_printf(out, "Compared with %s, %s is ", before, after);
    /* Starvation comes first, since it also lowers cost, evictions and the nodes in use. */
    if (has_more_starvation(changes)) {
        append_changes(changes, ASSESSMENT_WORSE, "worse in ", out);
        append_changes(changes, ASSESSMENT_BETTER, ", though better in ", out);
        string_buffer_append(out, ".");
        return STYLE_WARNING;
    }
    bool is_better = append_changes(changes, ASSESSMENT_BETTER, "better in ", out);
    bool is_worse =
        append_changes(changes, ASSESSMENT_WORSE, is_better ? ", but worse in " : "worse in ", out);
    if (!is_better && !is_worse) {
        string_buffer_append(out, "neither better nor worse; it differs in ");
        append_change(changes->list.items, out);
    }
    bool has_fewer_pods = is_better && !is_worse && append_running_decrease(changes, out);
    string_buffer_append(out, ".");
    return is_worse || has_fewer_pods ? STYLE_WARNING : STYLE_GOOD;
}
