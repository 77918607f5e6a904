/* Tells whether a workload's only reaction to the loss of a pod is to create another. */
#include "engine/controllers/workload/controller.h"

static bool has_all_pods_available(const struct controller *self)
{
    int32_t desired_count = controller_get_desired_count(self);
    return self->object && !self->object->meta.deleting && !self->replacement &&
           self->stage_counts[STAGE_AVAILABLE] == desired_count &&
           self->owned_pods.count == (uint32_t)desired_count;
}

static bool has_only_current_pods(const struct controller *self)
{
    EACH_IN (owned, &self->owned_pods)
        if ((*owned)->revision != self->revision)
            return false;
    return true;
}

static bool is_only_set_in_use(const struct controller *set)
{
    const struct controller *parent = set->parent;
    if (!parent || !parent->object)
        return true;
    EACH_IN (sibling, &parent->children)
        if (*sibling != set && ((*sibling)->replicas || (*sibling)->owned_pods.count))
            return false;
    return parent->replicas == set->replicas;
}

bool workloads_is_steady(const struct apiserver *api, const struct pod *pod)
{
    struct controller *self = workloads_get_pod_record(workloads_get(api), pod).controller;
    if (!self || !has_all_pods_available(self))
        return false;
    if (self->type == &daemon_set_type)
        return has_only_current_pods(self);
    return self->type == &replica_set_type && is_only_set_in_use(self) &&
           controller_can_create(self) && !evidence_find_rejection(self);
}
