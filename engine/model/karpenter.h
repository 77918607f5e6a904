/* Karpenter's objects, with the API's defaults applied, and the settings of its controller. */
#pragma once

#include "engine/model/admission_objects.h"
#include "engine/model/cron.h"

#define LABEL_KARPENTER_POOL "karpenter.sh/nodepool"

/* The reasons that a disruption budget can name. */
enum disruption_reason {
    REASON_EMPTY,
    REASON_DRIFTED,
    REASON_UNDERUTILIZED,
};

/* Karpenter's names, NULL-terminated. */
extern const char *const disruption_reason_names[];

struct node_budget {
    struct count_or_percent nodes;
    unsigned reasons;            /* one bit for each disruption_reason; 0 for all */
    const struct cron *schedule; /* NULL if the budget is always active */
    int64_t duration;
};

LIST_OF(node_budgets, struct node_budget);

/* The instance types of a claim must have `count` distinct values of the label `key`. */
struct min_values {
    symbol_t key;
    int64_t count;
};

LIST_OF(min_values_list, struct min_values);

NO_PADDING_BEGIN
/* The fields of spec.template whose change makes existing nodes drift. */
struct claim_settings {
    const struct labels *labels, *annotations;
    const struct taints *taints, *startup_taints;
    symbol_t class_kind, class_name;
    int64_t expire_after, termination_grace_period; /* NEVER if there is none */
};
NO_PADDING_END

struct karpenter_pool_object {
    struct object meta;
    struct claim_settings template;
    const struct selector *requirements;
    const struct min_values_list *min_values;
    const struct amounts *limits;
    const struct node_budgets *budgets;
    int64_t consolidate_after; /* NEVER disables consolidation */
    int32_t weight;
    bool consolidates_underutilized;
    bool is_static; /* it has spec.replicas */
};

/* Times are Unix seconds, 0 if absent. */
struct node_claim_object {
    struct object meta;
    symbol_t node_name;
    int64_t created, last_pod_event;
    int64_t expire_after; /* NEVER if there is none */
    bool is_drifted;
};

/* A hard eviction threshold: an amount in thousandths, or a share of the capacity. */
struct eviction_threshold {
    int64_t milli;
    double share;
};

struct ec2_node_class_object {
    struct object meta;
    int32_t max_pods, pods_per_core; /* 0 if unset */
    const struct amounts *kube_reserved, *system_reserved;
    struct eviction_threshold memory_threshold, disk_threshold;
    int64_t volume_size; /* in thousandths of a byte; 0 if unset */
    bool is_bottlerocket;
    const struct symbols *zones; /* of its subnets; NULL if unknown */
    uint64_t fingerprint;        /* of the fields that are read, for drift */
};

struct karpenter_settings {
    bool enabled, ignores_preferences, spot_to_spot_consolidation;
    int64_t boot_time, batch_idle_duration, batch_max_duration;
};

struct input;

/* Returns the settings of `input`, or the defaults. */
const struct karpenter_settings *input_get_karpenter_settings(const struct input *input);
