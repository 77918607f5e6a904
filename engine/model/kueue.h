/* Kueue's objects and the configuration of its controller, with the API's defaults applied.
 * v1beta1 and v1beta2 give the same structs. Amounts are in thousandths. */
#pragma once

#include "engine/model/pod.h"

#define KUEUE_PREFIX "kueue.x-k8s.io/"
#define LABEL_KUEUE_QUEUE KUEUE_PREFIX "queue-name"
#define LABEL_KUEUE_PRIORITY_CLASS KUEUE_PREFIX "priority-class"
#define LABEL_KUEUE_POD_GROUP KUEUE_PREFIX "pod-group-name"
#define GATE_KUEUE_ADMISSION KUEUE_PREFIX "admission"

enum {
    QUOTA_UNLIMITED = -1,
    /* The limits of Kueue's API. */
    MAX_RESOURCE_GROUPS = 16,
    MAX_GROUP_FLAVORS = 64,
    MAX_GROUP_RESOURCES = 64,
    MAX_POD_SETS = 8,
};

struct resource_flavor_object {
    struct object meta;
    const struct labels *node_labels;
    const struct taints *node_taints;
    const struct tolerations *tolerations;
};

struct flavor_resource_quota {
    symbol_t name;
    int64_t nominal;
    int64_t borrowing_limit, lending_limit; /* or QUOTA_UNLIMITED */
};

LIST_OF(flavor_resource_quotas, struct flavor_resource_quota);

struct flavor_quota {
    symbol_t name;
    const struct flavor_resource_quotas *resources; /* in the order of `covered_resources` */
};

LIST_OF(flavor_quotas, struct flavor_quota);

struct resource_group {
    const struct symbols *covered_resources;
    const struct flavor_quotas *flavors;
};

LIST_OF(resource_groups, struct resource_group);

/* What a ClusterQueue and a Cohort have in common. It follows `meta` in both. */
struct quota_spec {
    symbol_t cohort; /* the parent; NULL if there is none */
    const struct resource_groups *groups;
    double weight; /* for fair sharing */
};

struct cohort_object {
    struct object meta;
    struct quota_spec quota;
};

enum stop_policy {
    STOP_NONE,
    STOP_HOLD,
    STOP_HOLD_AND_DRAIN,
};

/* Which admitted workloads a pending one may preempt. */
enum victim_policy {
    VICTIMS_NEVER,
    VICTIMS_LOWER_PRIORITY,
    VICTIMS_LOWER_OR_NEWER_EQUAL_PRIORITY,
    VICTIMS_ANY,
};

enum flavor_preference {
    PREFERENCE_UNSET,
    PREFERENCE_BORROWING_OVER_PREEMPTION,
    PREFERENCE_PREEMPTION_OVER_BORROWING,
};

struct cluster_queue_object {
    struct object meta;
    struct quota_spec quota;
    const struct selector *namespace_selector; /* NULL matches no namespace */
    enum stop_policy stop_policy;
    bool is_strict_fifo;

    /* flavorFungibility: whether the policy is TryNextFlavor. */
    bool tries_next_on_borrow, tries_next_on_preempt;
    enum flavor_preference preference;

    enum victim_policy within_queue, reclaim_within_cohort;
    bool preempts_while_borrowing;  /* borrowWithinCohort is LowerPriority */
    int32_t max_priority_threshold; /* INT32_MAX if unset */
};

struct local_queue_object {
    struct object meta;
    symbol_t cluster_queue;
    enum stop_policy stop_policy;
};

struct workload_priority_class_object {
    struct object meta;
    int32_t value;
};

struct pod_set_spec {
    symbol_t name;
    struct pod_spec spec;
    int32_t count, min_count; /* `min_count` is 0 if unset */
};

LIST_OF(pod_set_specs, struct pod_set_spec);

/* An entry of status.admission.podSetAssignments or, with only `name` and `count`, of
 * status.reclaimablePods. */
struct pod_set_status {
    symbol_t name;
    const struct labels *flavors; /* by resource name */
    const struct amounts *usage;  /* of all `count` pods */
    int64_t count;                /* -1 if unset */
};

LIST_OF(pod_set_statuses, struct pod_set_status);

/* A Workload. Times are Unix seconds, 0 if absent. */
struct kueue_workload_object {
    struct object meta;
    symbol_t local_queue, priority_class;
    const struct pod_set_specs *pod_sets;
    int32_t priority;
    bool has_priority, is_active;
    int64_t max_execution_time; /* NEVER if unset */
    int64_t created;

    symbol_t cluster_queue; /* NULL unless it has a quota reservation */
    const struct pod_set_statuses *assignments, *reclaimable_pods;
    int64_t reserved_at, evicted_at, requeue_at;
    int64_t past_execution_time;
    symbol_t eviction_reason; /* NULL unless the condition Evicted is true */
    int32_t requeue_count;
    bool is_finished, had_ready_pods;
};

enum kueue_framework {
    FRAMEWORK_JOB = 1 << 0,
    FRAMEWORK_POD = 1 << 1,
    FRAMEWORK_DEPLOYMENT = 1 << 2,
    FRAMEWORK_STATEFUL_SET = 1 << 3,
};

enum share_strategy {
    SHARE_AT_MOST_FINAL,
    SHARE_BELOW_INITIAL,
};

struct resource_transformation {
    symbol_t input;
    const struct amounts *outputs; /* for each unit of `input` */
    int64_t replaces_input;
};

LIST_OF(resource_transformations, struct resource_transformation);

struct pods_ready_settings {
    int64_t timeout, recovery_timeout; /* NEVER if disabled */
    int64_t backoff_base, backoff_max;
    int32_t backoff_limit; /* INT32_MAX if unset */
    bool blocks_admission, requeues_by_creation_time;
};

struct kueue_configuration_object {
    struct object meta;
    symbol_t namespace;  /* Kueue's own; NULL for kueue-system */
    unsigned frameworks; /* a set of enum kueue_framework */
    bool manages_without_queue_name;
    /* Each is NULL if unset. The last two are v1beta1's podOptions. */
    const struct selector *namespace_selector, *pod_namespace_selector, *pod_selector;
    struct pods_ready_settings pods_ready;
    bool has_fair_sharing;
    enum share_strategy first_strategy;
    bool has_second_strategy; /* it can only be SHARE_BELOW_INITIAL */
    const struct symbols *excluded_resource_prefixes;
    const struct resource_transformations *transformations;
};

/* The settings of a run whose input has no Configuration. */
extern const struct kueue_configuration_object kueue_default_configuration;
