/* Describes why no pool accepts a pod. */
#include "engine/autoscaling/karpenter/pod_attempt.h"

static void describe_conflict(struct pool *pool, const struct pod_shape *shape,
                              struct string_buffer *out)
{
    const struct requirement *conflict =
        requirements_find_conflict(pool, pool->requirements, shape->requirements);
    string_buffer_append(out, "incompatible requirements");
    if (!conflict || conflict->op == OPERATOR_UNKNOWN)
        return;
    string_buffer_printf(out, ", no offering satisfies %s %s", conflict->key,
                         selector_operator_names[conflict->op]);
    EACH (value, conflict->values)
        string_buffer_printf(out, "%s%s", value == conflict->values->items ? " " : ",", *value);
}

static void describe_rejection(const struct pod_attempt *attempt, struct pool *pool,
                               enum rejection_kind rejection, struct string_buffer *out)
{
    const struct pod_shape *shape = attempt->pod.shape;
    switch (rejection) {
    case REJECTION_NONE:
        string_buffer_append(out, "all instance types that fit the pod exceed the pool's limits");
        break;
    case REJECTION_NO_TYPES:
        string_buffer_append(out, "nodepool requirements filtered out all instance types");
        break;
    case REJECTION_TAINT:
        string_buffer_printf(
            out, "did not tolerate taint %s",
            taints_find_any_untolerated(pool->object->template.taints, shape->rules->tolerations)
                ->key);
        break;
    case REJECTION_PORTS:
        string_buffer_append(out, "a DaemonSet uses one of the pod's host ports");
        break;
    case REJECTION_REQUIREMENTS:
        describe_conflict(pool, shape, out);
        break;
    case REJECTION_RESOURCE:
        string_buffer_printf(out, "no instance type has enough %s for the pod and the DaemonSets",
                             attempt->scarce_resource->name);
        break;
    case REJECTION_TOPOLOGY:
        string_buffer_append(out, "unsatisfiable topology constraint for ");
        if (attempt->violated_group)
            topology_describe_group(attempt->violated_group, out);
        else
            string_buffer_append(out, "the domains that have an offering");
        break;
    case REJECTION_MIN_VALUES:
        string_buffer_printf(out, "minValues requirement is not met for %s",
                             attempt->unmet_minimum->key);
        break;
    }
}

void plan_describe_rejections(struct karpenter *karpenter, struct batch_pod pod,
                              struct string_buffer *out)
{
    struct pod_attempt attempt = pod_attempt_begin(karpenter);
    attempt.pod = pod;
    while (pod_attempt_relax(&attempt))
        continue;
    attempt.groups = topology_list_groups(karpenter, &attempt.pod);
    if (pod.shape->rules->resource_claims || !karpenter->pools.count) {
        string_buffer_append(out, karpenter->pools.count ? "it has resource claims"
                                                         : "there is no NodePool");
        return;
    }
    EACH_IN (pool, &karpenter->pools) {
        struct planned_claim claim;
        struct topology_target target;
        /* The claim ignores the limits, so they are the cause if it accepts the pod. */
        enum rejection_kind rejection = pod_attempt_open_claim(&attempt, *pool, &claim);
        rejection = rejection ? rejection : pod_attempt_check_claim(&attempt, &claim, &target);
        string_buffer_printf(out, "%sNodePool %s: ", pool == karpenter->pools.items ? "" : "; ",
                             pool_get_name(*pool));
        describe_rejection(&attempt, *pool, rejection, out);
    }
}
