#include "sim/load/config/profiles.h"

#include "engine/model/well_known_names.h"
#include "engine/plugins/args.h"
#include "sim/load/config/args_type.h"
#include "sim/load/config/expand.h"
#include "sim/load/config/plugin_config.h"
#include "sim/load/config/plugin_sets.h"

static const char percentage_key[] = "percentageOfNodesToScore";

static bool read_profile_percentage(struct reader *in, const struct value *value, void *out)
{
    return read_integer_between(in, value, 0, 100, out);
}

/* `value` is NULL for the default profile. */
static bool read_profile(struct reader *in, const struct value *value, void *out)
{
    static const struct field fields[] = {
        OPTIONAL("schedulerName", read_name_text, struct profile_spec, name),
        OPTIONAL(percentage_key, read_profile_percentage, struct profile_spec, percentage),
        ACCEPTED("plugins pluginConfig"),
        {0},
    };
    struct profile_spec *profile = out;
    *profile = (struct profile_spec){
        .name = scheduler_default, .source = value, .reader = in, .percentage = -1};
    bool ok = !value || value->type == VALUE_NULL || read_fields(in, value, fields, profile);
    ok &= reject_field_before_v1(in, value, percentage_key);
    plugin_sets_read(in, value_find_non_null(value, "plugins"), profile->sets);
    profile->args =
        plugin_config_read(in, value_find_non_null(value, "pluginConfig"), profile->sets);
    return ok;
}

static void set_ignored_resources(struct reader *in, const struct profile_spec *profile,
                                  const struct symbols *resources)
{
    const char *fit = node_resources_fit_args_type.plugin;
    const struct args_entry *entry = plugin_config_find(profile->args, fit);
    if (entry)
        ((struct node_resources_fit_args *)entry->args)->ignored_resources = resources;
    else
        reader_fail(in, profile->source, "an extender's ignoredByScheduler needs the plugin %s",
                    fit);
}

const struct profile_specs *profiles_read(struct reader *in, const struct value *list,
                                          const struct symbols *extender_resources)
{
    const struct profile_specs *profiles = NULL;
    if (list)
        read_entries(in, list, read_profile, sizeof(struct profile_spec), (void *)&profiles);
    if (!profiles) {
        struct profile_spec default_profile;
        read_profile(in, NULL, &default_profile);
        profiles = intern_list(in->interner, &default_profile, 1, sizeof default_profile);
    }
    EACH (profile, profiles)
        if (extender_resources)
            set_ignored_resources(in, profile, extender_resources);
    return profiles;
}

static void check_name(struct reader *in, const struct profile_specs *profiles,
                       const struct profile_spec *profile)
{
    static const char key[] = "schedulerName";
    if (profile->name == symbol_empty ||
        (profiles->count > 1 && !value_find_non_null(profile->source, key))) {
        reader_fail_field(in, profile->source, key, "required");
        return;
    }
    const struct profile_spec *other = profiles->items;
    while (other < profile &&
           (other->name != profile->name || !value_find_non_null(other->source, key)))
        other++;
    if (other != profile)
        reader_fail_field(in, profile->source, key, "duplicate profile %s", profile->name);
}

static bool are_values_equal(const struct value *a, const struct value *b)
{
    if (!a || !b)
        return a == b;
    if (a->type != b->type || a->type == VALUE_NULL)
        return a->type == b->type;
    if (a->length != b->length)
        return false;
    EACH_CHILD (child, a)
        if (!are_values_equal(child, a->type == VALUE_MAP ? value_find(b, child->key)
                                                          : &b->children[child - a->children]))
            return false;
    return a->type >= VALUE_LIST || memcmp(a->text, b->text, a->length) == 0;
}

static const struct value *find_given_args(const struct profile_spec *profile, const char *plugin)
{
    const struct args_entry *entry = plugin_config_find(profile->args, plugin);
    return entry ? entry->given : NULL;
}

static const struct plugin *get_sort_plugin(const struct profile_config *profile)
{
    const struct enabled_plugins *sort_plugins = profile->points[POINT_QUEUE_SORT];
    return sort_plugins ? sort_plugins->items[0].plugin : NULL;
}

/* All profiles share one queue. Upstream compares the lists as written, not their effect. */
static void check_queue_sort(struct reader *in, const struct profile_specs *specs,
                             const struct profile_config *built, size_t index)
{
    const struct profile_spec *first = &specs->items[0];
    const struct profile_spec *current = &specs->items[index];
    const struct plugin *first_sort_plugin = get_sort_plugin(&built[0]);
    const struct plugin *sort_plugin = get_sort_plugin(&built[index]);
    if (!plugin_sets_equal(&first->sets[POINT_QUEUE_SORT], &current->sets[POINT_QUEUE_SORT]) ||
        (sort_plugin && first_sort_plugin && sort_plugin != first_sort_plugin))
        reader_fail_field(in, current->source, "plugins.queueSort",
                          "must be the same for all profiles");
    else if (sort_plugin && !are_values_equal(find_given_args(first, sort_plugin->name),
                                              find_given_args(current, sort_plugin->name)))
        reader_fail_field(in, current->source, "pluginConfig",
                          "the args of the queueSort plugin must be the same for all profiles");
}

const struct profile_config *profiles_build(struct reader *in, const struct config_spec *spec,
                                            struct unmodelled *unmodelled)
{
    const struct profile_specs *specs = spec->profiles;
    struct profile_config *built =
        arena_alloc_zeroed(interner_get_arena(in->interner), specs->count * sizeof *built);
    for (size_t i = 0; i < specs->count; i++) {
        const struct profile_spec *profile = &specs->items[i];
        built[i].name = profile->name;
        built[i].percentage_of_nodes_to_score =
            profile->percentage < 0 ? spec->percentage : (int32_t)profile->percentage;
        check_name(in, specs, profile);
        profile_expand(in, profile, unmodelled, built[i].points);
        check_queue_sort(in, specs, built, i);
    }
    return built;
}

void profiles_write(struct config_writer *out, const struct profile_specs *profiles)
{
    tree_open(&out->tree, "profiles", VALUE_LIST);
    EACH (profile, profiles) {
        out->profile = profile->name;
        tree_open(&out->tree, NULL, VALUE_MAP);
        tree_add_string(&out->tree, "schedulerName", profile->name);
        if (profile->percentage >= 0 && writer_has_v1_field(out, percentage_key, true))
            tree_add_integer(&out->tree, percentage_key, profile->percentage);
        plugin_sets_write(&out->tree, profile->sets);
        plugin_config_write(out, profile->args);
        tree_close(&out->tree);
    }
    out->profile = NULL;
    tree_close(&out->tree);
}
