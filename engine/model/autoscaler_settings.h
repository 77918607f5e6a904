/* The settings of cluster-autoscaler. Each is named after a flag of the real program. */
#pragma once

#include "engine/base/compiler.h"
#include "engine/base/interner.h"

#include <stdbool.h>
#include <stdint.h>

enum expander {
    EXPANDER_LEAST_WASTE,
    EXPANDER_CHEAPEST,
    EXPANDER_PRIORITY,
    EXPANDER_MOST_PODS,
    EXPANDER_LEAST_NODES,
    EXPANDER_RANDOM,
    EXPANDER_COUNT,
};

/* Each expander breaks the ties of the one before it. */
struct expander_chain {
    enum expander items[EXPANDER_COUNT];
    uint32_t count;
};

NO_PADDING_BEGIN
struct priority_rule {
    symbol_t pattern; /* a regular expression for pool names */
    int64_t priority;
};

/* A group of the input's nodes that the autoscaler manages. */
struct node_group_setting {
    symbol_t name;
    int32_t min, max;
    double hourly_cost; /* 0 if unset */
};
NO_PADDING_END

LIST_OF(priority_rules, struct priority_rule);
LIST_OF(node_group_settings, struct node_group_setting);

struct autoscaler_settings {
    bool enabled;
    int64_t scan_interval, boot_time;
    int32_t expendable_priority_cutoff; /* pods of lower priority neither add nor keep a node */
    symbol_t node_group_label;          /* NULL for the platform's */
    const struct node_group_settings *node_groups;

    struct expander_chain expanders;
    const struct priority_rules *priorities;
    bool balance_similar_node_groups;
    const struct symbols *balancing_ignore_labels;
    /* Scaling stops when the unready nodes exceed both of these. */
    int32_t ok_total_unready_count;
    double max_total_unready_percentage;
    int32_t max_nodes_total; /* 0 for no limit */
    int32_t max_nodes_per_scale_up;
    int64_t new_pod_scale_up_delay;

    bool scale_down;
    double utilization_threshold, gpu_utilization_threshold; /* below it, a node may be removed */
    bool ignore_daemon_sets_utilization;
    int64_t unneeded_time; /* how long a node must have been removable */
    bool scale_down_unready;
    int64_t unready_time; /* replaces `unneeded_time` for an unready node */
    int64_t delay_after_add, delay_after_delete;
    int64_t recheck_timeout; /* how long an unremovable node is not checked again */
    int64_t delete_delay_after_taint;
    int32_t max_scale_down_parallelism, max_drain_parallelism, max_bulk_soft_taint_count;
    bool skip_nodes_with_local_storage, skip_nodes_with_system_pods,
        skip_nodes_with_custom_controller_pods;
};
