/* Kueue's ResourceFlavors, Cohorts, ClusterQueues, LocalQueues and WorkloadPriorityClasses. */
#include "sim/load/kinds/kueue_quotas.h"

/* ResourceFlavor */

static bool report_topology(struct reader *in, const struct value *value, void *out)
{
    (void)out;
    reader_add_caveat(in, CAVEAT_NOT_MODELLED, value,
                      "topology-aware scheduling is not modelled, so workloads are admitted by "
                      "quota alone and placed pod by pod");
    return true;
}

static const struct field flavor_spec_fields[] = {
    OPTIONAL("nodeLabels", read_labels, struct resource_flavor_object, node_labels, REDACT(NAME)),
    OPTIONAL("nodeTaints", read_taints, struct resource_flavor_object, node_taints,
             CHILDREN(taint_fields)),
    OPTIONAL("tolerations", read_tolerations, struct resource_flavor_object, tolerations,
             CHILDREN(toleration_fields)),
    CUSTOM("topologyName", report_topology, REDACT(NAME)),
    {0},
};

static const struct field flavor_fields[] = {
    OBJECT_FIELDS, NESTED("spec", flavor_spec_fields), {0}};

const struct kind_loader resource_flavor_loader = {
    .fields = flavor_fields,
    .size = sizeof(struct resource_flavor_object),
};

/* Cohort */

static const struct field cohort_spec_fields[] = {
    PARENT_FIELD("parentName"), QUOTA_SPEC_FIELDS, {0}};

static const struct field cohort_fields[] = {
    OBJECT_FIELDS, NESTED("spec", cohort_spec_fields), ACCEPTED("status"), {0}};

static const struct object *read_cohort(struct reader *in, const struct value *root,
                                        const struct object *meta)
{
    struct cohort_object *cohort = OBJECT_NEW(in, meta, struct cohort_object);
    read_quota_object(in, root, &cohort->meta, &cohort->quota);
    return &cohort->meta;
}

const struct kind_loader cohort_loader = {.fields = cohort_fields, .read = read_cohort};

/* ClusterQueue */

#define QUEUE_FIELD(name, reader, ...)                                                             \
    OPTIONAL(name, reader, struct cluster_queue_object, __VA_ARGS__)

static const char *const stop_policy_names[] = {"None", "Hold", "HoldAndDrain", NULL};

static bool read_strategy(struct reader *in, const struct value *value, void *out)
{
    return read_either(in, value, "BestEffortFIFO", "StrictFIFO", out);
}

/* v1beta1 also calls MayStopSearch `old_name`. */
static bool read_fungibility(struct reader *in, const struct value *value, const char *old_name,
                             void *out)
{
    bool is_old = value->type == VALUE_STRING && strcmp(value->text, old_name) == 0;
    return read_either(in, value, is_old ? old_name : "MayStopSearch", "TryNextFlavor", out);
}

static bool read_when_can_borrow(struct reader *in, const struct value *value, void *out)
{
    return read_fungibility(in, value, "Borrow", out);
}

static bool read_when_can_preempt(struct reader *in, const struct value *value, void *out)
{
    return read_fungibility(in, value, "Preempt", out);
}

static bool read_preference(struct reader *in, const struct value *value, void *out)
{
    bool prefers_preemption = false;
    bool ok = read_either(in, value, "BorrowingOverPreemption", "PreemptionOverBorrowing",
                          &prefers_preemption);
    *(enum flavor_preference *)out = prefers_preemption ? PREFERENCE_PREEMPTION_OVER_BORROWING
                                                        : PREFERENCE_BORROWING_OVER_PREEMPTION;
    return ok;
}

static const struct field fungibility_fields[] = {
    QUEUE_FIELD("whenCanBorrow", read_when_can_borrow, tries_next_on_borrow, REDACT(NONE)),
    QUEUE_FIELD("whenCanPreempt", read_when_can_preempt, tries_next_on_preempt, REDACT(NONE)),
    QUEUE_FIELD("preference", read_preference, preference, REDACT(NONE)),
    {0},
};

static bool read_reclaim_policy(struct reader *in, const struct value *value, void *out)
{
    static const char *const names[] = {"Never", "LowerPriority", "Any", NULL};
    static const enum victim_policy policies[] = {VICTIMS_NEVER, VICTIMS_LOWER_PRIORITY,
                                                  VICTIMS_ANY};
    int index = 0;
    bool ok = read_choice(in, value, names, &index);
    *(enum victim_policy *)out = policies[index];
    return ok;
}

static bool read_borrow_policy(struct reader *in, const struct value *value, void *out)
{
    return read_either(in, value, "Never", "LowerPriority", out);
}

static const struct field borrow_within_cohort_fields[] = {
    QUEUE_FIELD("policy", read_borrow_policy, preempts_while_borrowing, REDACT(NONE)),
    QUEUE_FIELD("maxPriorityThreshold", read_int32, max_priority_threshold),
    {0},
};

static const char *const within_queue_names[] = {"Never", "LowerPriority",
                                                 "LowerOrNewerEqualPriority", NULL};

static const struct field preemption_fields[] = {
    CHOICE("withinClusterQueue", within_queue_names, struct cluster_queue_object, within_queue),
    QUEUE_FIELD("reclaimWithinCohort", read_reclaim_policy, reclaim_within_cohort, REDACT(NONE)),
    NESTED("borrowWithinCohort", borrow_within_cohort_fields),
    {0},
};

static bool report_admission_checks(struct reader *in, const struct value *value, void *out)
{
    (void)out;
    if (value_first_child(value->type == VALUE_MAP ? value_find(value, "admissionChecks") : value))
        reader_add_caveat(in, CAVEAT_NOT_MODELLED, value,
                          "admission checks, such as ProvisioningRequest and MultiKueue, are not "
                          "modelled; they pass at once, and workloads run in this cluster");
    return true;
}

static bool report_admission_scope(struct reader *in, const struct value *value, void *out)
{
    (void)out;
    if (value_field_equals(value, "admissionMode", "UsageBasedAdmissionFairSharing"))
        reader_add_caveat(in, CAVEAT_NOT_MODELLED, value,
                          "admission fair sharing is not modelled, so the past usage of "
                          "LocalQueues does not order their workloads");
    return true;
}

static const struct field cluster_queue_spec_fields[] = {
    PARENT_FIELD("cohortName"),
    PARENT_FIELD("cohort"),
    QUOTA_SPEC_FIELDS,
    QUEUE_FIELD("queueingStrategy", read_strategy, is_strict_fifo, REDACT(NONE)),
    QUEUE_FIELD("namespaceSelector", read_selector, namespace_selector,
                CHILDREN(label_selector_fields), REDACT(CONTENT)),
    NESTED("flavorFungibility", fungibility_fields),
    NESTED("preemption", preemption_fields),
    CHOICE("stopPolicy", stop_policy_names, struct cluster_queue_object, stop_policy),
    CUSTOM("admissionChecks", report_admission_checks),
    CUSTOM("admissionChecksStrategy", report_admission_checks),
    CUSTOM("admissionScope", report_admission_scope, REDACT(NONE)),
    {0},
};

static const struct field cluster_queue_fields[] = {
    OBJECT_FIELDS, NESTED("spec", cluster_queue_spec_fields), ACCEPTED("status"), {0}};

/* The API server rejects or drops the other version's name of the field. */
static void check_cohort_field(struct reader *in, const struct value *root)
{
    const struct value *spec = value_find(root, "spec");
    if (value_field_equals(root, "apiVersion", KUEUE_PREFIX "v1beta2") &&
        value_find_non_null(spec, "cohort"))
        reader_fail_field(in, spec, "cohort", "v1beta2 calls this field cohortName");
    if (value_field_equals(root, "apiVersion", KUEUE_PREFIX "v1beta1") &&
        value_find_non_null(spec, "cohortName"))
        reader_fail_field(in, spec, "cohortName", "v1beta1 calls this field cohort");
}

static const struct object *read_cluster_queue(struct reader *in, const struct value *root,
                                               const struct object *meta)
{
    struct cluster_queue_object *queue = OBJECT_NEW(in, meta, struct cluster_queue_object);
    queue->tries_next_on_preempt = true;
    queue->max_priority_threshold = INT32_MAX;
    if (!read_quota_object(in, root, &queue->meta, &queue->quota))
        return NULL;
    check_cohort_field(in, root);
    if (queue->preempts_while_borrowing && queue->reclaim_within_cohort == VICTIMS_NEVER)
        reader_fail_untrusted(in, value_find(value_find(root, "spec"), "preemption"),
                              "borrowWithinCohort needs a reclaimWithinCohort other than Never");
    return &queue->meta;
}

static void check_cluster_queue_references(struct reference_checker *checker,
                                           const struct object *object)
{
    EACH (group, ((const struct cluster_queue_object *)object)->quota.groups)
        EACH (flavor, group->flavors)
            require_object(checker, KIND_RESOURCE_FLAVOR, flavor->name,
                           "ClusterQueues that list them admit nothing");
}

const struct kind_loader cluster_queue_loader = {
    .fields = cluster_queue_fields,
    .read = read_cluster_queue,
    .check_references = check_cluster_queue_references,
};

/* LocalQueue */

static const struct field local_queue_spec_fields[] = {
    OPTIONAL("clusterQueue", read_dns_subdomain, struct local_queue_object, cluster_queue,
             REDACT(NAME)),
    CHOICE("stopPolicy", stop_policy_names, struct local_queue_object, stop_policy),
    ACCEPTED("fairSharing"),
    {0},
};

static const struct field local_queue_fields[] = {
    OBJECT_FIELDS, NESTED("spec", local_queue_spec_fields), ACCEPTED("status"), {0}};

static void check_local_queue_references(struct reference_checker *checker,
                                         const struct object *object)
{
    require_object(checker, KIND_CLUSTER_QUEUE,
                   ((const struct local_queue_object *)object)->cluster_queue,
                   "the workloads of their LocalQueues are not admitted");
}

const struct kind_loader local_queue_loader = {
    .fields = local_queue_fields,
    .size = sizeof(struct local_queue_object),
    .check_references = check_local_queue_references,
};

/* WorkloadPriorityClass */

static const struct field priority_class_fields[] = {
    OBJECT_FIELDS,
    REQUIRED("value", read_int32, struct workload_priority_class_object, value),
    ACCEPTED("description"),
    {0},
};

const struct kind_loader workload_priority_class_loader = {
    .fields = priority_class_fields,
    .size = sizeof(struct workload_priority_class_object),
};
