#include "sim/load/config/expand.h"

#include "engine/plugins/registry.h"
#include "sim/load/config/added_plugins.h"
#include "sim/load/config/plugin_config.h"
#include "sim/load/config/plugin_sets.h"
#include "sim/load/config/versions.h"
#include "sim/load/suggestion.h"

struct plugin_list {
    VECTOR(struct enabled_plugin) plugins;
};

/* Returns the plugin that `entry` names, or NULL if it is unknown. */
static const struct plugin *find_entry_plugin(const struct profile_spec *profile,
                                              const struct plugin_entry *entry)
{
    const struct added_plugin *added = added_plugins_find(profile->reader->added, entry->name);
    return added ? &added->plugin : plugin_find(entry->name);
}

static bool implements_point(const struct profile_spec *profile, const struct plugin_entry *entry,
                             int point)
{
    const struct plugin *plugin = find_entry_plugin(profile, entry);
    return plugin && plugin->points & (1U << point) &&
           (point != POINT_SCORE || config_allows_score(profile->reader, plugin));
}

static bool is_first_occurrence(const struct plugin_entries *entries,
                                const struct plugin_entry *entry)
{
    return plugin_entries_find(entries, entry->name) == entry;
}

/* Returns true if multiPoint enables the plugin of `entry` at `point`. */
static bool is_enabled_by_multi_point(const struct profile_spec *profile,
                                      const struct plugin_entry *entry, int point)
{
    const struct plugin_entries *disabled = profile->sets[point].disabled;
    return implements_point(profile, entry, point) &&
           plugin_entries_find(profile->sets[MULTI_POINT].enabled, entry->name) &&
           !plugin_entries_find(disabled, "*") && !plugin_entries_find(disabled, entry->name);
}

/* Returns true if the plugin of `entry` runs at `point` only because of multiPoint. */
static bool is_inherited(const struct profile_spec *profile, const struct plugin_entry *entry,
                         int point)
{
    return is_enabled_by_multi_point(profile, entry, point) &&
           !plugin_entries_find(profile->sets[point].enabled, entry->name);
}

static int64_t get_weight(const struct plugin_entry *entry)
{
    return entry->weight ? entry->weight : 1;
}

static void add_plugin(struct plugin_list *list, const struct profile_spec *profile,
                       const struct plugin_entry *entry, int point)
{
    const struct args_entry *args = plugin_config_find(profile->args, entry->name);
    struct enabled_plugin enabled = {
        .plugin = find_entry_plugin(profile, entry),
        .args = args ? args->args : NULL,
        .weight = point == POINT_SCORE ? get_weight(entry) : 1,
    };
    VECTOR_PUSH(&list->plugins, enabled);
}

/* Returns the default plugin to use at `point` if an unknown plugin may have implemented it, or
 * NULL. Only queueSort and bind, which are mandatory, have one. */
static const char *get_fallback_plugin_name(const struct profile_spec *profile, int point)
{
    static const char *const names[POINT_COUNT] = {
        [POINT_QUEUE_SORT] = "PrioritySort",
        [POINT_BIND] = "DefaultBinder",
    };
    const int sets[] = {point, MULTI_POINT};
    for (size_t i = 0; i < COUNT_OF(sets); i++)
        EACH (entry, profile->sets[sets[i]].enabled)
            if (!find_entry_plugin(profile, entry))
                return names[point];
    return NULL;
}

/* Returns the plugins of `point` in order: those that both it and multiPoint enable, the rest of
 * multiPoint's, then the rest of its own. */
static const struct enabled_plugins *expand_point(struct interner *interner,
                                                  const struct profile_spec *profile, int point)
{
    const struct plugin_entries *current = profile->sets[point].enabled;
    const struct plugin_entries *shared = profile->sets[MULTI_POINT].enabled;
    struct plugin_list list = {0};
    EACH (entry, current)
        if (is_enabled_by_multi_point(profile, entry, point) && is_first_occurrence(current, entry))
            add_plugin(&list, profile, entry, point);
    EACH (entry, shared)
        if (is_inherited(profile, entry, point) && is_first_occurrence(shared, entry))
            add_plugin(&list, profile, entry, point);
    EACH (entry, current)
        if (implements_point(profile, entry, point) &&
            !is_enabled_by_multi_point(profile, entry, point) &&
            is_first_occurrence(current, entry))
            add_plugin(&list, profile, entry, point);
    const struct plugin_entry fallback = {.name = get_fallback_plugin_name(profile, point)};
    if (!list.plugins.count && fallback.name)
        add_plugin(&list, profile, &fallback, point);
    const struct enabled_plugins *plugins = INTERN_VECTOR(interner, &list.plugins);
    VECTOR_FREE(&list.plugins);
    return plugins;
}

static void report_unknown(struct reader *in, const struct profile_spec *profile,
                           const struct plugin_entry *entry, struct unmodelled *unmodelled)
{
    struct suggestion spelling = {.word = entry->name};
    for (const struct plugin_registration *row = plugin_registry; row->plugin; row++)
        suggestion_add_candidates(&spelling, row->plugin->name);
    struct string_buffer description = {0};
    struct string_buffer hint = {0};
    string_buffer_printf(&description, "plugin %s of profile %s", entry->name, profile->name);
    suggestion_format(&spelling, &hint);
    unmodelled_report(in, unmodelled, entry->source, string_buffer_get(&description),
                      string_buffer_get(&hint));
    string_buffer_free(&description);
    string_buffer_free(&hint);
}

/* Upstream detects a duplicate in multiPoint only where the plugin is inherited. */
static bool is_registered_twice(const struct profile_spec *profile,
                                const struct plugin_entry *entry, int set)
{
    if (is_first_occurrence(profile->sets[set].enabled, entry))
        return false;
    for (int point = 0; point < POINT_COUNT; point++)
        if (set == point || (set == MULTI_POINT && is_inherited(profile, entry, point)))
            return true;
    return false;
}

static void check_entry(struct reader *in, const struct profile_spec *profile,
                        const struct plugin_entry *entry, int set, struct unmodelled *unmodelled)
{
    if (!*entry->name)
        reader_fail_field(in, entry->source, "name", "required");
    else if (!find_entry_plugin(profile, entry))
        report_unknown(in, profile, entry, unmodelled);
    else if (set != MULTI_POINT && !implements_point(profile, entry, set))
        reader_fail(in, entry->source, "plugin %s does not extend %s", entry->name,
                    plugin_set_get_name(set));
    else if (is_registered_twice(profile, entry, set))
        reader_fail(in, entry->source, "plugin %s is already registered in %s", entry->name,
                    plugin_set_get_name(set));
}

/* Upstream's overflow check fails as soon as the running sum of weights is negative. */
static void check_weights(struct reader *in, const struct profile_spec *profile)
{
    const struct plugin_entries *current = profile->sets[POINT_SCORE].enabled;
    const struct plugin_entries *const lists[] = {current, profile->sets[MULTI_POINT].enabled};
    const struct value *negative = NULL;
    int64_t sum = 0;
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        EACH (entry, lists[i]) {
            if (!implements_point(profile, entry, POINT_SCORE) ||
                !is_first_occurrence(lists[i], entry) ||
                (i > 0 && plugin_entries_find(current, entry->name)))
                continue;
            if (sum < 0) {
                reader_fail_field(in, negative, "weight",
                                  "too negative: total score of Score plugins could overflow");
                return;
            }
            sum += get_weight(entry);
            negative = entry->weight < 0 ? entry->source : negative;
        }
    }
}

void profile_expand(struct reader *in, const struct profile_spec *profile,
                    struct unmodelled *unmodelled, const struct enabled_plugins **points)
{
    for (int set = 0; set < SET_COUNT; set++)
        EACH (entry, profile->sets[set].enabled)
            check_entry(in, profile, entry, set, unmodelled);
    for (int point = 0; point < POINT_COUNT; point++)
        points[point] = expand_point(in->interner, profile, point);
    size_t sort_plugin_count = MAX(LIST_COUNT(points[POINT_QUEUE_SORT]),
                                   LIST_COUNT(profile->sets[POINT_QUEUE_SORT].enabled));
    if (sort_plugin_count != 1)
        reader_fail_field(in, profile->source, "plugins.queueSort",
                          "exactly one queue sort plugin is needed, but there are %zu",
                          sort_plugin_count);
    if (!points[POINT_BIND])
        reader_fail_field(in, profile->source, "plugins.bind",
                          "at least one bind plugin is needed");
    check_weights(in, profile);
}
