/* The built-in plugins. */
#pragma once

#include "engine/plugins/plugin.h"

/* One line per plugin. DEFAULT has the plugins of kube-scheduler's default multiPoint list, in that
 * order, with their weight (0 if unset). OPTIONAL has those that a profile must enable. */
#define BUILT_IN_PLUGINS(DEFAULT, OPTIONAL)                                                        \
    DEFAULT(plugin_scheduling_gates, 0)                                                            \
    DEFAULT(plugin_priority_sort, 0)                                                               \
    DEFAULT(plugin_node_unschedulable, 0)                                                          \
    DEFAULT(plugin_node_name, 0)                                                                   \
    DEFAULT(plugin_taint_toleration, 3)                                                            \
    DEFAULT(plugin_node_affinity, 2)                                                               \
    DEFAULT(plugin_node_ports, 0)                                                                  \
    DEFAULT(plugin_node_resources_fit, 1)                                                          \
    DEFAULT(plugin_volume_restrictions, 0)                                                         \
    DEFAULT(plugin_node_volume_limits, 0)                                                          \
    DEFAULT(plugin_volume_binding, 0)                                                              \
    DEFAULT(plugin_volume_zone, 0)                                                                 \
    DEFAULT(plugin_pod_topology_spread, 2)                                                         \
    DEFAULT(plugin_inter_pod_affinity, 2)                                                          \
    DEFAULT(plugin_dynamic_resources, 2)                                                           \
    DEFAULT(plugin_default_preemption, 0)                                                          \
    DEFAULT(plugin_balanced_allocation, 1)                                                         \
    DEFAULT(plugin_image_locality, 1)                                                              \
    DEFAULT(plugin_default_binder, 0)                                                              \
    DEFAULT(plugin_node_declared_features, 0)                                                      \
    OPTIONAL(plugin_gpu_share, 0)                                                                  \
    OPTIONAL(plugin_coscheduling, 0)

#define DECLARE_PLUGIN(name, weight) extern const struct plugin name;
BUILT_IN_PLUGINS(DECLARE_PLUGIN, DECLARE_PLUGIN)
#undef DECLARE_PLUGIN

struct plugin_registration {
    const struct plugin *plugin;
    bool is_default;
    int32_t default_weight;
};

/* The rows of BUILT_IN_PLUGINS, terminated by one whose `plugin` is NULL. */
extern const struct plugin_registration plugin_registry[];

/* Returns the built-in plugin called `name`, or NULL. */
const struct plugin *plugin_find(const char *name);
