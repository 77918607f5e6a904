#include "engine/model/immutable_fields.h"

#include "engine/model/dra.h"
#include "engine/model/workload.h"

struct comparison {
    const char *path;
    bool differs;
};

static const char *find_difference(const struct comparison *fields, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (fields[i].differs)
            return fields[i].path;
    return NULL;
}

/* Compares two interned values, either of which may be unset. */
static bool values_conflict(const void *a, const void *b)
{
    return a && b && a != b;
}

static const char *compare_stateful_sets(const struct workload_object *a,
                                         const struct workload_object *b)
{
    const struct comparison fields[] = {
        {"spec.selector", values_conflict(a->selector, b->selector)},
        {"spec.serviceName", values_conflict(a->stateful.service_name, b->stateful.service_name)},
        {"spec.podManagementPolicy", a->stateful.parallel != b->stateful.parallel},
        {"spec.volumeClaimTemplates", a->stateful.claims != b->stateful.claims},
    };
    return find_difference(fields, COUNT_OF(fields));
}

static const char *compare_jobs(const struct workload_object *a, const struct workload_object *b)
{
    const struct job_rules *old = &a->job, *updated = &b->job;
    if (!old->suspended && a->fingerprint != b->fingerprint)
        return NULL;
    bool is_elastic = updated->indexed && updated->completions == updated->parallelism;
    const struct comparison fields[] = {
        {"spec.selector", values_conflict(a->selector, b->selector)},
        {"spec.completionMode", old->indexed != updated->indexed},
        {"spec.completions", old->completions != updated->completions && !is_elastic &&
                                 updated->completions != COUNT_UNSET},
        {"spec.podFailurePolicy", old->on_disruption != updated->on_disruption},
        {"spec.backoffLimitPerIndex",
         old->backoff_limit_per_index != updated->backoff_limit_per_index},
        {"spec.managedBy", old->externally_managed != updated->externally_managed},
    };
    return find_difference(fields, COUNT_OF(fields));
}

static const char *compare_priority_classes(const struct priority_class_object *a,
                                            const struct priority_class_object *b)
{
    if (a->value != b->value)
        return "value";
    return (a->preemption_policy == PREEMPT_NEVER) != (b->preemption_policy == PREEMPT_NEVER)
               ? "preemptionPolicy"
               : NULL;
}

static const char *compare_storage_classes(const struct storage_class_object *a,
                                           const struct storage_class_object *b)
{
    const struct comparison fields[] = {
        {"provisioner", a->provisioner != b->provisioner},
        {"reclaimPolicy", a->reclaim_policy != b->reclaim_policy},
        {"volumeBindingMode", a->waits_for_consumer != b->waits_for_consumer},
    };
    return find_difference(fields, COUNT_OF(fields));
}

static const char *compare_volumes(const struct volume_object *a, const struct volume_object *b)
{
    const struct comparison fields[] = {
        {"spec.persistentvolumesource", memcmp(&a->disk, &b->disk, sizeof a->disk) != 0},
        {"spec.volumeMode", a->traits.block != b->traits.block},
        {"spec.nodeAffinity", values_conflict(a->affinity, b->affinity)},
    };
    return find_difference(fields, COUNT_OF(fields));
}

static const char *compare_claims(const struct claim_object *a, const struct claim_object *b)
{
    const struct claim_spec *old = a->spec, *updated = b->spec;
    const struct comparison fields[] = {
        {"spec.accessModes", old->traits.access_modes != updated->traits.access_modes},
        {"spec.volumeMode", old->traits.block != updated->traits.block},
        {"spec.storageClassName", values_conflict(old->class_name, updated->class_name)},
        {"spec.selector", old->selector != updated->selector},
        {"spec.volumeName", values_conflict(a->volume_name, b->volume_name)},
    };
    return find_difference(fields, COUNT_OF(fields));
}

static const char *compare_capacities(const struct storage_capacity_object *a,
                                      const struct storage_capacity_object *b)
{
    if (a->class_name != b->class_name)
        return "storageClassName";
    return a->nodes != b->nodes ? "nodeTopology" : NULL;
}

static const char *compare_attachments(const struct volume_attachment_object *a,
                                       const struct volume_attachment_object *b)
{
    return a->attacher != b->attacher || a->node_name != b->node_name ||
                   a->volume_name != b->volume_name
               ? "spec"
               : NULL;
}

static const char *compare_resource_claims(const struct resource_claim_object *a,
                                           const struct resource_claim_object *b)
{
    return a->spec != b->spec ? "spec" : NULL;
}

static const char *compare_selectors(const struct workload_object *a,
                                     const struct workload_object *b)
{
    return values_conflict(a->selector, b->selector) ? "spec.selector" : NULL;
}

const char *find_immutable_update(const struct object *before, const struct object *after)
{
    const void *a = before, *b = after;
    switch (before->kind) {
    case KIND_DEPLOYMENT:
    case KIND_REPLICA_SET:
    case KIND_DAEMON_SET:
        return compare_selectors(a, b);
    case KIND_STATEFUL_SET:
        return compare_stateful_sets(a, b);
    case KIND_JOB:
        return compare_jobs(a, b);
    case KIND_PRIORITY_CLASS:
        return compare_priority_classes(a, b);
    case KIND_STORAGE_CLASS:
        return compare_storage_classes(a, b);
    case KIND_VOLUME:
        return compare_volumes(a, b);
    case KIND_CLAIM:
        return compare_claims(a, b);
    case KIND_STORAGE_CAPACITY:
        return compare_capacities(a, b);
    case KIND_VOLUME_ATTACHMENT:
        return compare_attachments(a, b);
    case KIND_RESOURCE_CLAIM:
    case KIND_RESOURCE_CLAIM_TEMPLATE:
        return compare_resource_claims(a, b);
    default:
        return NULL;
    }
}
