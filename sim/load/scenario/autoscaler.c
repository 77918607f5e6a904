#include "engine/base/duration.h"
#include "sim/load/scenario/node_groups.h"
#include "sim/load/scenario/priority_expander.h"

#include <glib.h>

/* cluster-autoscaler's defaults, except that the zones of a pool are balanced; and a typical cloud
 * node boot time. */
static const struct autoscaler_settings defaults = {
    .scale_down = true,
    .scan_interval = 10 * SECOND,
    .boot_time = 2 * MINUTE,
    .utilization_threshold = 0.5,
    .unneeded_time = 10 * MINUTE,
    .scale_down_unready = true,
    .unready_time = 20 * MINUTE,
    .ok_total_unready_count = 3,
    .max_total_unready_percentage = 45,
    .delay_after_add = 10 * MINUTE,
    .expendable_priority_cutoff = -10,
    .expanders = {{EXPANDER_LEAST_WASTE}, 1},
    .balance_similar_node_groups = true,
    .max_nodes_per_scale_up = 1000,
    .gpu_utilization_threshold = 0.5,
    .recheck_timeout = 5 * MINUTE,
    .delete_delay_after_taint = 5 * SECOND,
    .max_scale_down_parallelism = 10,
    .max_drain_parallelism = 1,
    .max_bulk_soft_taint_count = 10,
    .skip_nodes_with_local_storage = true,
    .skip_nodes_with_system_pods = true,
    .skip_nodes_with_custom_controller_pods = true,
};

static bool read_interval(struct reader *in, const struct value *value, void *out)
{
    return read_duration(in, value, out) &&
           (*(int64_t *)out >= SECOND || reader_reject(in, value, "expected at least 1s"));
}

static bool read_fraction(struct reader *in, const struct value *value, void *out)
{
    const double *share = out;
    return read_real(in, value, out) && ((*share >= 0 && *share <= 1) ||
                                         reader_reject(in, value, "expected a number from 0 to 1"));
}

static bool read_percentage(struct reader *in, const struct value *value, void *out)
{
    const double *percentage = out;
    return read_real(in, value, out) &&
           ((*percentage >= 0 && *percentage <= 100) ||
            reader_reject(in, value, "expected a number from 0 to 100"));
}

static bool read_positive_count(struct reader *in, const struct value *value, void *out)
{
    return read_int32_between(in, value, 1, MAX_POOL_NODES, out);
}

#define EXPANDER_CHOICES                                                                           \
    "least-waste, cheapest, priority, most-pods, least-nodes or random; or several, separated by " \
    "commas"

static const char *const expander_names[] = {"least-waste", "cheapest", "priority", "most-pods",
                                             "least-nodes", "random",   NULL};

/* `name` is one of the names in `value`. */
static bool append_expander(struct reader *in, const struct value *value, const char *name,
                            struct expander_chain *chain)
{
    enum expander expander = EXPANDER_LEAST_WASTE;
    while (expander_names[expander] && strcmp(expander_names[expander], name) != 0)
        expander++;
    if (!expander_names[expander])
        return reader_reject(in, value, "expected " EXPANDER_CHOICES);
    for (uint32_t i = 0; i < chain->count; i++)
        if (chain->items[i] == expander)
            return reader_fail(in, value, "'%s' is given twice", name);
    chain->items[chain->count++] = expander;
    return true;
}

/* Reads names that are separated by commas, as in --expander. */
static bool read_expanders(struct reader *in, const struct value *value, void *out)
{
    if (!reader_expect(in, value, VALUE_STRING))
        return false;
    struct expander_chain *chain = out;
    chain->count = 0;
    char **names = g_strsplit(value->text, ",", -1);
    bool ok = *names || append_expander(in, value, "", chain);
    for (char **name = names; ok && *name; name++)
        ok = append_expander(in, value, g_strstrip(*name), chain);
    g_strfreev(names);
    return ok;
}

static const struct field node_group_fields[] = {
    REQUIRED("name", read_symbol, struct node_group_setting, name),
    OPTIONAL("min", read_count, struct node_group_setting, min,
             SCHEMA("type: integer, minimum: 0, default: 1")),
    OPTIONAL("max", read_positive_count, struct node_group_setting, max,
             SCHEMA("type: integer, minimum: 1, default: 1000")),
    OPTIONAL("hourlyCost", read_cost, struct node_group_setting, hourly_cost,
             SCHEMA("type: number, minimum: 0"),
             DESCRIPTION("The cost per node. Default: the mean of its nodes in instanceTypes.")),
    {0},
};

static const struct field node_group_element = {CHILDREN(node_group_fields)};

static bool read_node_group(struct reader *in, const struct value *value, void *out)
{
    struct node_group_setting *group = out;
    group->min = DEFAULT_NODE_GROUP_MIN;
    group->max = DEFAULT_NODE_GROUP_MAX;
    return read_fields(in, value, node_group_fields, group) &&
           (group->min <= group->max ||
            reader_fail_field(in, value, "min", "is above max (%d)", group->max));
}

static bool read_node_groups(struct reader *in, const struct value *value, void *out)
{
    return read_list(in, value, read_node_group, sizeof(struct node_group_setting), out);
}

#define SETTING(key, reader, member, schema)                                                       \
    OPTIONAL(key, reader, struct autoscaler_settings, member, SCHEMA(schema))
#define POSITIVE_SCHEMA "type: integer, minimum: 1"

static const struct field scale_down_fields[] = {
    OPTIONAL("enabled", read_bool, struct autoscaler_settings, scale_down, SCHEMA("default: true")),
    OPTIONAL("utilizationThreshold", read_fraction, struct autoscaler_settings,
             utilization_threshold, SCHEMA("type: number, minimum: 0, maximum: 1, default: 0.5")),
    OPTIONAL("unneededTime", read_duration, struct autoscaler_settings, unneeded_time,
             SCHEMA("default: 10m")),
    OPTIONAL("delayAfterAdd", read_duration, struct autoscaler_settings, delay_after_add,
             SCHEMA("default: 10m")),
    SETTING("unreadyEnabled", read_bool, scale_down_unready, "default: true"),
    SETTING("unreadyTime", read_duration, unready_time, "default: 20m"),
    SETTING("delayAfterDelete", read_duration, delay_after_delete, "default: 0s"),
    SETTING("gpuUtilizationThreshold", read_fraction, gpu_utilization_threshold,
            "type: number, minimum: 0, maximum: 1, default: 0.5"),
    {0},
};

const struct field autoscaler_fields[] = {
    OPTIONAL("enabled", read_bool, struct autoscaler_settings, enabled, SCHEMA("default: true")),
    OPTIONAL("scanInterval", read_interval, struct autoscaler_settings, scan_interval,
             SCHEMA(DURATION_SCHEMA ", default: 10s")),
    OPTIONAL("bootTime", read_duration, struct autoscaler_settings, boot_time,
             SCHEMA("default: 2m"), DESCRIPTION("The time from requesting a node until it joins.")),
    OPTIONAL("expander", read_expanders, struct autoscaler_settings, expanders,
             SCHEMA("type: string, default: least-waste"), DESCRIPTION(EXPANDER_CHOICES ".")),
    OPTIONAL(
        "priorities", read_priority_rules, struct autoscaler_settings, priorities,
        SCHEMA("type: object, additionalProperties: {type: array}"),
        DESCRIPTION("For the priority expander: regular expressions for pool names, by priority.")),
    OPTIONAL(
        "nodeGroups", read_node_groups, struct autoscaler_settings, node_groups,
        SCHEMA("type: array"), .element = &node_group_element,
        DESCRIPTION(
            "The groups of the input's Nodes to manage. Default: all, if there are no nodePools.")),
    OPTIONAL("nodeGroupLabel", read_symbol, struct autoscaler_settings, node_group_label,
             DESCRIPTION("The label that names a Node's group. Default: the platform's.")),
    SETTING("balanceSimilarNodeGroups", read_bool, balance_similar_node_groups, "default: true"),
    SETTING("balancingIgnoreLabels", read_symbols, balancing_ignore_labels,
            "type: array, items: {type: string}"),
    SETTING("okTotalUnreadyCount", read_count, ok_total_unready_count,
            "type: integer, minimum: 0, default: 3"),
    SETTING("maxTotalUnreadyPercentage", read_percentage, max_total_unready_percentage,
            "type: number, minimum: 0, maximum: 100, default: 45"),
    SETTING("maxNodesTotal", read_count, max_nodes_total, "type: integer, minimum: 0, default: 0"),
    SETTING("maxNodesPerScaleup", read_positive_count, max_nodes_per_scale_up,
            POSITIVE_SCHEMA ", default: 1000"),
    SETTING("newPodScaleUpDelay", read_duration, new_pod_scale_up_delay, "default: 0s"),
    SETTING("expendablePodsPriorityCutoff", read_int32, expendable_priority_cutoff,
            "type: integer, default: -10"),
    SETTING("ignoreDaemonsetsUtilization", read_bool, ignore_daemon_sets_utilization,
            "default: false"),
    SETTING("skipNodesWithLocalStorage", read_bool, skip_nodes_with_local_storage, "default: true"),
    SETTING("skipNodesWithSystemPods", read_bool, skip_nodes_with_system_pods, "default: true"),
    SETTING("skipNodesWithCustomControllerPods", read_bool, skip_nodes_with_custom_controller_pods,
            "default: true"),
    SETTING("maxScaleDownParallelism", read_positive_count, max_scale_down_parallelism,
            POSITIVE_SCHEMA ", default: 10"),
    SETTING("maxDrainParallelism", read_positive_count, max_drain_parallelism,
            POSITIVE_SCHEMA ", default: 1"),
    SETTING("maxBulkSoftTaintCount", read_count, max_bulk_soft_taint_count,
            "type: integer, minimum: 0, default: 10"),
    SETTING("nodeDeleteDelayAfterTaint", read_duration, delete_delay_after_taint, "default: 5s"),
    SETTING("unremovableNodeRecheckTimeout", read_duration, recheck_timeout, "default: 5m"),
    NESTED("scaleDown", scale_down_fields),
    {0},
};

bool read_autoscaler(struct scenarios *scenarios, const struct value *tree)
{
    struct autoscaler_settings *settings = &scenarios->input->autoscaler;
    if (!tree)
        return true;
    if (!scenarios->autoscaler.tree)
        *settings = defaults;
    scenarios->autoscaler = defer_tree(scenarios, 0, tree);
    settings->enabled = true;
    return read_fields(scenarios->in, tree, autoscaler_fields, settings);
}

bool scenarios_register_config_map(struct scenarios *scenarios, const struct document *document)
{
    if (!is_priority_config_map(document))
        return false;
    scenarios->priority_config_map = defer_tree(scenarios, 0, document->root);
    return true;
}

static void report_unmatched_patterns(struct scenarios *scenarios)
{
    EACH (rule, scenarios->input->autoscaler.priorities) {
        bool has_match = false;
        EACH_IN (pool, &scenarios->input->node_pools)
            has_match |= priority_rule_matches(rule, pool->name);
        if (!has_match && scenarios->in->caveats)
            caveat_list_add(
                &scenarios->in->caveats->list, CAVEAT_ASSUMED, NULL,
                "The priority expander's pattern '%s' matches no pool. The real program "
                "matches the cloud provider's group names, which may differ.",
                rule->pattern);
    }
}

static bool resolve_priorities(struct scenarios *scenarios)
{
    struct autoscaler_settings *settings = &scenarios->input->autoscaler;
    const struct deferred *config_map = &scenarios->priority_config_map;
    bool uses_priorities = false;
    for (uint32_t i = 0; i < settings->expanders.count; i++)
        uses_priorities |= settings->expanders.items[i] == EXPANDER_PRIORITY;
    if (config_map->tree && !settings->priorities) {
        resume_deferred(scenarios, config_map, "ConfigMap");
        if (!uses_priorities)
            reader_add_caveat(scenarios->in, CAVEAT_NOT_MODELLED, NULL,
                              "it is not used, since autoscaler.expander lacks 'priority'");
        else if (!read_priority_config_map(scenarios->in, config_map->tree, &settings->priorities))
            return false;
    }
    if (!uses_priorities)
        return true;
    if (!settings->priorities)
        return reader_fail(
            scenarios->in, NULL,
            "the priority expander requires 'priorities', or the ConfigMap " PRIORITY_CONFIG_MAP);
    EACH_IN (pool, &scenarios->input->node_pools)
        pool->priority = priority_rules_get_priority(settings->priorities, pool->name);
    report_unmatched_patterns(scenarios);
    return true;
}

bool check_autoscaler(struct scenarios *scenarios)
{
    const struct autoscaler_settings *settings = &scenarios->input->autoscaler;
    if (!settings->enabled)
        return true;
    resume_deferred(scenarios, &scenarios->autoscaler, "autoscaler");
    bool manages_input_nodes =
        settings->node_groups || settings->node_group_label || !scenarios->input->node_pools.count;
    return (!manages_input_nodes || discover_node_groups(scenarios)) &&
           resolve_priorities(scenarios);
}
