#include "engine/controllers/hpa/behavior.h"

#include "engine/base/duration.h"

#include <math.h>

/* Without `behavior`, one sync may scale up by this factor, or to this count. */
enum {
    SCALE_UP_LIMIT_FACTOR = 2,
    SCALE_UP_LIMIT_MINIMUM = 4,
};

void scaling_history_add_recommendation(struct scaling_history *history, int64_t time,
                                        int32_t replicas)
{
    uint32_t count = history->recommendations.count;
    if (count && history->recommendations.items[count - 1].count == replicas)
        history->recommendations.count--;
    VECTOR_PUSH(&history->recommendations, (struct timed_count){time, replicas});
}

void scaling_history_add_change(struct scaling_history *history, const struct hpa_object *hpa,
                                int64_t now, int32_t difference)
{
    if (!hpa->has_behavior)
        return;
    enum scaling_direction direction = difference > 0 ? SCALE_UP : SCALE_DOWN;
    int64_t longest_period = 0;
    EACH (policy, hpa->rules[direction].policies)
        longest_period = MAX(longest_period, policy->period);
    /* Upstream overwrites the last expired entry, even if a policy of the other direction still
     * counts it. */
    struct timed_count change = {now, difference}, *expired = NULL;
    EACH_IN (entry, &history->changes[direction])
        if (entry->time + longest_period <= now)
            expired = entry;
    if (expired)
        *expired = change;
    else
        VECTOR_PUSH(&history->changes[direction], change);
}

static int32_t stabilize_proposal(struct scaling_history *history, const struct hpa_object *hpa,
                                  int64_t now, int32_t current, int32_t proposal)
{
    int32_t lowest = proposal, highest = proposal;
    uint32_t kept_count = 0;
    EACH_IN (entry, &history->recommendations) {
        bool limits_up = entry->time + hpa->rules[SCALE_UP].stabilization_window > now;
        bool limits_down = entry->time + hpa->rules[SCALE_DOWN].stabilization_window > now;
        lowest = limits_up ? MIN(lowest, entry->count) : lowest;
        highest = limits_down ? MAX(highest, entry->count) : highest;
        if (limits_up || limits_down)
            history->recommendations.items[kept_count++] = *entry;
    }
    history->recommendations.count = kept_count;
    scaling_history_add_recommendation(history, now, proposal);
    return hpa->has_behavior ? MIN(MAX(current, lowest), highest) : highest;
}

static int64_t sum_changes_since(const struct scaling_history *history, int64_t time)
{
    int64_t sum = 0;
    for (int direction = 0; direction < SCALING_DIRECTION_COUNT; direction++)
        EACH_IN (change, &history->changes[direction])
            sum += change->time > time ? change->count : 0;
    return sum;
}

/* Returns how many replicas the policies of `direction` allow to add to or remove from `current`.
 */
static int64_t get_max_change(const struct scaling_history *history, const struct hpa_object *hpa,
                              enum scaling_direction direction, int64_t now, int32_t current)
{
    const struct scaling_rules *rules = &hpa->rules[direction];
    if (rules->selection == SELECT_DISABLED)
        return 0;
    double sign = direction == SCALE_UP ? 1 : -1;
    double selected = rules->selection == SELECT_MIN ? INT32_MAX : 0;
    EACH (policy, rules->policies) {
        double start = (double)(current - sum_changes_since(history, now - policy->period));
        double limit = policy->is_percent ? start * (1 + sign * policy->value / 100)
                                          : start + sign * policy->value;
        double change = direction == SCALE_UP ? ceil(limit) - current : current - trunc(limit);
        selected = rules->selection == SELECT_MIN ? fmin(selected, change) : fmax(selected, change);
    }
    return (int64_t)fmax(selected, 0);
}

int32_t scaling_history_normalize(struct scaling_history *history, const struct hpa_object *hpa,
                                  int64_t now, int32_t current, int32_t proposal)
{
    int64_t desired = stabilize_proposal(history, hpa, now, current, proposal);
    int64_t limit = desired;
    if (!hpa->has_behavior)
        limit = MAX((int64_t)SCALE_UP_LIMIT_FACTOR * current, SCALE_UP_LIMIT_MINIMUM);
    else if (desired > current)
        limit = current + get_max_change(history, hpa, SCALE_UP, now, current);
    else if (desired < current)
        limit = current - get_max_change(history, hpa, SCALE_DOWN, now, current);
    desired = hpa->has_behavior && desired < current ? MAX(desired, limit) : MIN(desired, limit);
    return (int32_t)MIN(MAX(desired, hpa->min_replicas), hpa->max_replicas);
}

static int64_t get_earlier_expiry(int64_t earliest, int64_t expiry, int64_t now)
{
    return expiry > now ? MIN(earliest, expiry) : earliest;
}

static int64_t find_next_change_expiry(const struct scaling_history *history, int64_t period,
                                       int64_t now)
{
    int64_t earliest = NEVER;
    for (int direction = 0; direction < SCALING_DIRECTION_COUNT; direction++)
        EACH_IN (change, &history->changes[direction])
            earliest = get_earlier_expiry(earliest, change->time + period, now);
    return earliest;
}

int64_t scaling_history_get_next_expiry(const struct scaling_history *history,
                                        const struct hpa_object *hpa, int64_t now)
{
    int64_t earliest = NEVER;
    for (int direction = 0; direction < SCALING_DIRECTION_COUNT; direction++) {
        const struct scaling_rules *rules = &hpa->rules[direction];
        for (uint32_t i = 0; i + 1 < history->recommendations.count; i++)
            earliest = get_earlier_expiry(
                earliest, history->recommendations.items[i].time + rules->stabilization_window,
                now);
        EACH (policy, rules->policies) {
            int64_t expiry = find_next_change_expiry(history, policy->period, now);
            earliest = MIN(earliest, expiry);
        }
    }
    return earliest;
}

void scaling_history_free(struct scaling_history *history)
{
    VECTOR_FREE(&history->recommendations);
    for (int direction = 0; direction < SCALING_DIRECTION_COUNT; direction++)
        VECTOR_FREE(&history->changes[direction]);
}
