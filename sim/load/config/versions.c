#include "sim/load/config/versions.h"

#include "engine/base/duration.h"
#include "engine/plugins/registry.h"
#include "sim/load/config/spec.h"
#include "sim/load/suggestion.h"

#include <inttypes.h>

const char *const config_api_versions[] = {
    [CONFIG_V1BETA2] = "kubescheduler.config.k8s.io/v1beta2",
    [CONFIG_V1BETA3] = "kubescheduler.config.k8s.io/v1beta3",
    [CONFIG_V1] = "kubescheduler.config.k8s.io/v1",
    NULL,
};

enum config_version config_get_input_version(const struct reader *in)
{
    const char *api_version = value_get_string(in->root, "apiVersion");
    for (int version = 0; api_version && version < CONFIG_V1; version++)
        if (strcmp(api_version, config_api_versions[version]) == 0)
            return version;
    return CONFIG_V1;
}

bool reject_field_before_v1(struct reader *in, const struct value *map, const char *key)
{
    return config_get_input_version(in) == CONFIG_V1 || !value_find(map, key) ||
           reader_fail_field(in, map, key, "unknown field in this version; it needs %s",
                             config_api_versions[CONFIG_V1]);
}

struct default_plugin {
    const char *name;
    int weight;
};

/* The defaults of v1 are in the plugin registry. The older versions' lists differ from upstream's
 * in two ways: they omit the retired plugins, and they include SchedulingGates, as upstream did in
 * every release that supports gates. */

/* clang-format off */
#define PLUGINS(...) (const struct default_plugin[]){__VA_ARGS__, {0}}

#define FILTERS_WEIGHTED(taints, node_affinity, fit, spread, pod_affinity) \
    {"NodeUnschedulable", 0}, {"NodeName", 0}, {"TaintToleration", taints}, \
    {"NodeAffinity", node_affinity}, {"NodePorts", 0}, {"NodeResourcesFit", fit}, \
    {"VolumeRestrictions", 0}, {"NodeVolumeLimits", 0}, {"VolumeBinding", 0}, {"VolumeZone", 0}, \
    {"PodTopologySpread", spread}, {"InterPodAffinity", pod_affinity}

static const struct default_plugin *const legacy_defaults[CONFIG_V1][SET_COUNT] = {
    [CONFIG_V1BETA3][MULTI_POINT] = PLUGINS(
        {"PrioritySort", 0}, FILTERS_WEIGHTED(3, 2, 1, 2, 2), {"DefaultPreemption", 0},
        {"NodeResourcesBalancedAllocation", 1}, {"ImageLocality", 1}, {"DefaultBinder", 0},
        {"SchedulingGates", 0}),

    [CONFIG_V1BETA2] = {
        [POINT_PRE_ENQUEUE] = PLUGINS({"SchedulingGates", 0}),
        [POINT_QUEUE_SORT] = PLUGINS({"PrioritySort", 0}),
        [POINT_PRE_FILTER] = PLUGINS(
            {"NodeResourcesFit", 0}, {"NodePorts", 0}, {"VolumeRestrictions", 0},
            {"PodTopologySpread", 0}, {"InterPodAffinity", 0}, {"VolumeBinding", 0},
            {"NodeAffinity", 0}),
        [POINT_FILTER] = PLUGINS(FILTERS_WEIGHTED(0, 0, 0, 0, 0)),
        [POINT_POST_FILTER] = PLUGINS({"DefaultPreemption", 0}),
        [POINT_PRE_SCORE] = PLUGINS(
            {"InterPodAffinity", 0}, {"PodTopologySpread", 0}, {"TaintToleration", 0},
            {"NodeAffinity", 0}),
        [POINT_SCORE] = PLUGINS(
            {"NodeResourcesBalancedAllocation", 1}, {"ImageLocality", 1}, {"InterPodAffinity", 1},
            {"NodeResourcesFit", 1}, {"NodeAffinity", 1}, {"PodTopologySpread", 2},
            {"TaintToleration", 1}),
        [POINT_RESERVE] = PLUGINS({"VolumeBinding", 0}),
        [POINT_PRE_BIND] = PLUGINS({"VolumeBinding", 0}),
        [POINT_BIND] = PLUGINS({"DefaultBinder", 0}),
    },
};
/* clang-format on */

/* Returns the registration at the position of `row` in the default list of the version in use. */
static const struct plugin_registration *get_default_at(const struct reader *in,
                                                        const struct plugin_registration *row)
{
    /* The registry has NodeName directly after NodeUnschedulable. */
    int offset = (row->plugin == &plugin_node_unschedulable) - (row->plugin == &plugin_node_name);
    return offset && reader_is_enabled(in, FEATURE_GATE(node_name_first)) ? row + offset : row;
}

bool config_allows_score(const struct reader *in, const struct plugin *plugin)
{
    return plugin != &plugin_dynamic_resources || reader_is_enabled(in, FEATURE_GATE(dra_scoring));
}

const struct plugin_entries *config_get_default_plugins(const struct reader *in,
                                                        enum config_version version, int set)
{
    struct interner *interner = in->interner;
    VECTOR(struct plugin_entry) entries = {0};
    if (version != CONFIG_V1) {
        for (const struct default_plugin *row = legacy_defaults[version][set]; row && row->name;
             row++)
            VECTOR_PUSH(&entries, (struct plugin_entry){intern_string(interner, row->name),
                                                        row->weight, NULL});
    } else if (set == MULTI_POINT) {
        for (const struct plugin_registration *row = plugin_registry; row->plugin; row++)
            if (row->is_default && reader_is_enabled(in, row->plugin->gate))
                VECTOR_PUSH(&entries,
                            (struct plugin_entry){
                                intern_string(interner, get_default_at(in, row)->plugin->name),
                                config_allows_score(in, row->plugin) ? row->default_weight : 0,
                                NULL});
    }
    const struct plugin_entries *list = INTERN_VECTOR(interner, &entries);
    VECTOR_FREE(&entries);
    return list;
}

bool plugin_is_retired(const char *name)
{
    return word_list_contains(name, "AzureDiskLimits CinderLimits EBSLimits GCEPDLimits");
}

bool report_retired(struct reader *in, const struct value *source, const char *name)
{
    if (config_get_input_version(in) == CONFIG_V1 &&
        !reader_is_enabled(in, FEATURE_GATE(legacy_volume_limits)))
        return reader_fail(in, source, "%s was removed in v1; NodeVolumeLimits replaces it", name);
    reader_note(in, source, "%s is ignored; NodeVolumeLimits replaces it", name);
    return true;
}

void writer_add_note(struct config_writer *out, const char *format, ...)
{
    if (!out->notes)
        return;
    if (out->profile)
        string_buffer_printf(out->notes, "profile %s: ", out->profile);
    va_list arguments;
    va_start(arguments, format);
    string_buffer_vprintf(out->notes, format, arguments);
    va_end(arguments);
    string_buffer_append(out->notes, "\n");
}

bool writer_has_v1_field(struct config_writer *out, const char *key, bool is_set)
{
    if (out->version != CONFIG_V1 && is_set)
        writer_add_note(out, "%s is dropped: %s has no such field", key,
                        config_api_versions[out->version]);
    return out->version == CONFIG_V1;
}

/* Avoids duration_format, which writes days; Go does not parse those. */
void config_writer_add_duration(struct config_writer *out, const char *key, int64_t duration)
{
    struct string_buffer text = {0};
    if (duration % SECOND == 0)
        string_buffer_printf(&text, "%" PRId64 "s", duration / SECOND);
    else if (duration % MILLISECOND == 0)
        string_buffer_printf(&text, "%" PRId64 "ms", duration / MILLISECOND);
    else
        string_buffer_printf(&text, "%" PRId64 "ns", duration);
    tree_add_string(&out->tree, key, string_buffer_get(&text));
    string_buffer_free(&text);
}
