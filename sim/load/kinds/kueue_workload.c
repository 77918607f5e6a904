/* Kueue's Workloads. */
#include "engine/base/duration.h"
#include "engine/model/kueue.h"
#include "sim/load/kinds/kinds.h"

#define WORKLOAD_FIELD(name, reader, ...)                                                          \
    OPTIONAL(name, reader, struct kueue_workload_object, __VA_ARGS__)

/* spec */

static bool read_template_spec(struct reader *in, const struct value *value, void *out)
{
    struct pod_object template;
    bool ok = read_pod_template(in, value, &template);
    *(struct pod_spec *)out = template.spec;
    return ok;
}

static const struct field pod_set_fields[] = {
    OPTIONAL("name", read_symbol, struct pod_set_spec, name),
    REQUIRED("template", read_template_spec, struct pod_set_spec, spec,
             CHILDREN(pod_template_fields)),
    OPTIONAL("count", read_count, struct pod_set_spec, count),
    OPTIONAL("minCount", read_count, struct pod_set_spec, min_count),
    ACCEPTED("topologyRequest"),
    {0},
};

static bool read_pod_set(struct reader *in, const struct value *value, void *out)
{
    struct pod_set_spec *set = out;
    *set = (struct pod_set_spec){.name = intern_string(in->interner, "main"), .count = 1};
    return read_fields(in, value, pod_set_fields, set) &&
           (set->min_count <= set->count ||
            reader_fail_field(in, value, "minCount", "must be at most the count, %d", set->count));
}

static bool read_pod_sets(struct reader *in, const struct value *list, void *out)
{
    return read_list(in, list, read_pod_set, sizeof(struct pod_set_spec), out) &&
           ((list->length && list->length <= MAX_POD_SETS) ||
            reader_fail(in, list, "must have 1 to %d items", MAX_POD_SETS));
}

static bool read_priority(struct reader *in, const struct value *value, void *out)
{
    struct kueue_workload_object *workload = out;
    workload->has_priority = true;
    return read_int32(in, value, &workload->priority);
}

static const struct field priority_class_reference_fields[] = {
    WORKLOAD_FIELD("name", read_symbol, priority_class, REDACT(NAME)),
    KEPT("group kind", REDACT(NONE)),
    {0},
};

static const struct field spec_fields[] = {
    WORKLOAD_FIELD("podSets", read_pod_sets, pod_sets, IS_REQUIRED, CHILDREN(pod_set_fields)),
    WORKLOAD_FIELD("queueName", read_symbol, local_queue, REDACT(NAME)),
    CUSTOM("priority", read_priority),
    WORKLOAD_FIELD("priorityClassName", read_symbol, priority_class, REDACT(NAME)),
    NESTED("priorityClassRef", priority_class_reference_fields),
    WORKLOAD_FIELD("active", read_bool, is_active),
    WORKLOAD_FIELD("maximumExecutionTimeSeconds", read_seconds, max_execution_time),
    KEPT("priorityClassSource", REDACT(NONE)),
    {0},
};

/* status */

static bool read_pod_count(struct reader *in, const struct value *value, void *out)
{
    return read_integer_between(in, value, 0, INT32_MAX, out);
}

static const struct field pod_set_status_fields[] = {
    OPTIONAL("name", read_symbol, struct pod_set_status, name),
    OPTIONAL("flavors", read_labels, struct pod_set_status, flavors, REDACT(NAME_BY_RESOURCE)),
    OPTIONAL("resourceUsage", read_amounts, struct pod_set_status, usage, REDACT(NONE)),
    OPTIONAL("count", read_pod_count, struct pod_set_status, count),
    ACCEPTED("topologyAssignment delayedTopologyRequest"),
    {0},
};

static bool read_pod_set_status(struct reader *in, const struct value *value, void *out)
{
    *(struct pod_set_status *)out =
        (struct pod_set_status){.name = intern_string(in->interner, "main"), .count = -1};
    return read_fields(in, value, pod_set_status_fields, out);
}

static bool read_pod_set_statuses(struct reader *in, const struct value *list, void *out)
{
    return read_list(in, list, read_pod_set_status, sizeof(struct pod_set_status), out);
}

static const struct field admission_fields[] = {
    WORKLOAD_FIELD("clusterQueue", read_symbol, cluster_queue, IS_REQUIRED, REDACT(NAME)),
    WORKLOAD_FIELD("podSetAssignments", read_pod_set_statuses, assignments,
                   CHILDREN(pod_set_status_fields)),
    {0},
};

static bool read_condition(struct reader *in, const struct value *condition,
                           struct kueue_workload_object *workload)
{
    const struct value *time = value_find_non_null(condition, "lastTransitionTime");
    const char *reason = value_find_string(condition, "reason");
    if (!value_field_equals(condition, "status", "True")) {
        workload->had_ready_pods |= value_field_equals(condition, "reason", "WaitForRecovery");
        return true;
    }
    workload->is_finished |= value_field_equals(condition, "type", "Finished");
    workload->had_ready_pods |= value_field_equals(condition, "type", "PodsReady");
    if (value_field_equals(condition, "type", "QuotaReserved"))
        return !time || read_past_time(in, time, &workload->reserved_at);
    if (!value_field_equals(condition, "type", "Evicted"))
        return true;
    workload->eviction_reason = intern_string(in->interner, reason ? reason : "Evicted");
    return !time || read_past_time(in, time, &workload->evicted_at);
}

static bool read_conditions(struct reader *in, const struct value *list, void *out)
{
    bool ok = reader_expect(in, list, VALUE_LIST);
    EACH_CHILD (condition, list)
        ok = ok && read_condition(in, condition, out);
    return ok;
}

static const struct field requeue_state_fields[] = {
    WORKLOAD_FIELD("count", read_count, requeue_count),
    WORKLOAD_FIELD("requeueAt", read_time, requeue_at, REDACT(NONE)),
    {0},
};

static const struct field status_fields[] = {
    NESTED("admission", admission_fields),
    CUSTOM("conditions", read_conditions, CHILDREN(condition_fields)),
    NESTED("requeueState", requeue_state_fields),
    WORKLOAD_FIELD("reclaimablePods", read_pod_set_statuses, reclaimable_pods,
                   CHILDREN(pod_set_status_fields)),
    WORKLOAD_FIELD("accumulatedPastExecutionTimeSeconds", read_seconds, past_execution_time),
    /* v1beta1 has this spelling. */
    WORKLOAD_FIELD("accumulatedPastExexcutionTimeSeconds", read_seconds, past_execution_time),
    ACCEPTED("admissionChecks resourceRequests schedulingStats nominatedClusterNames clusterName "
             "unhealthyNodes"),
    {0},
};

static const struct field workload_fields[] = {
    OBJECT_FIELDS,
    REQUIRED_NESTED("spec", spec_fields),
    NESTED("status", status_fields),
    {0},
};

/* Otherwise the class that `spec` names is the PriorityClass of its pods. */
static bool names_workload_priority_class(const struct value *spec)
{
    return value_field_equals(spec, "priorityClassSource", KUEUE_PREFIX "workloadpriorityclass") ||
           value_field_equals(value_find(spec, "priorityClassRef"), "kind",
                              "WorkloadPriorityClass");
}

static const struct object *read_kueue_workload(struct reader *in, const struct value *root,
                                                const struct object *meta)
{
    struct kueue_workload_object *workload = OBJECT_NEW(in, meta, struct kueue_workload_object);
    workload->is_active = true;
    workload->max_execution_time = NEVER;
    const struct value *created =
        value_find_non_null(value_find(root, "metadata"), "creationTimestamp");
    if (read_fields(in, root, workload_fields, workload) && created && meta->from_cluster)
        read_time(in, created, &workload->created);
    if (workload->has_priority && !names_workload_priority_class(value_find(root, "spec")))
        workload->priority_class = NULL;
    return &workload->meta;
}

const struct kind_loader kueue_workload_loader = {
    .fields = workload_fields,
    .read = read_kueue_workload,
};
