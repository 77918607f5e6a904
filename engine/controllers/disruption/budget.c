/* The status of one budget. Upstream: pkg/controller/disruption and the pods/eviction subresource.
 */
#include "engine/controllers/disruption/budget.h"

void budget_count_pod(const struct apiserver *api, struct budget *budget, const struct pod *pod,
                      int sign)
{
    const struct owner *owner = pod->object->meta.owner;
    budget->cache.is_valid = false;
    budget->healthy += is_pod_healthy(pod) ? sign : 0;
    if (!owner || !budget_needs_replicas(budget->object))
        return;
    uint32_t index = 0;
    while (index < budget->owners.count && budget->owners.items[index].owner != owner)
        index++;
    if (index == budget->owners.count)
        VECTOR_PUSH(&budget->owners, (struct owner_pods){.owner = owner});
    struct owner_pods *owned = &budget->owners.items[index];
    owned->pod_count += sign;
    owned->active_count += pod->terminating || pod_has_ended(pod) ? 0 : sign;
    owned->max_active_count = MAX(owned->max_active_count, owned->active_count);
    /* Rollouts would accumulate entries. An empty one is needed only for the peak of a missing
     * owner. */
    if (!owned->pod_count && apiserver_get_pod_controller(api, pod))
        VECTOR_REMOVE_AT(&budget->owners, index);
}

struct scale budget_get_owner_scale(const struct apiserver *api, const struct budget *budget,
                                    const struct owner_pods *owned)
{
    return apiserver_get_scale(api, owned->owner->kind, budget->object->meta.namespace,
                               owned->owner->name);
}

static bool lacks_scale(const struct apiserver *api, const struct budget *budget,
                        const struct owner *owner)
{
    const struct disruption_controller *controller = api->subresources.budgets.state;
    return (owner->kind != KIND_OTHER && !kind_has_replicas(owner->kind)) ||
           map_get(&controller->unscalable_owners, budget->object->meta.namespace, owner);
}

const struct owner *budget_find_unscalable_owner(const struct apiserver *api,
                                                 const struct budget *budget)
{
    EACH_IN (owned, &budget->owners)
        if (owned->pod_count && lacks_scale(api, budget, owned->owner))
            return owned->owner;
    return NULL;
}

int64_t budget_get_expected_pod_count(const struct apiserver *api, const struct budget *budget)
{
    int64_t expected = budget->expected_offset;
    EACH_IN (owned, &budget->owners) {
        enum kind kind = owned->owner->kind;
        if (!owned->pod_count)
            continue;
        struct scale scale = budget_get_owner_scale(api, budget, owned);
        if (!scale.workload) {
            expected += owned->max_active_count;
            continue;
        }
        const struct owner_pods *first = budget->owners.items;
        while (first != owned &&
               (!first->pod_count || first->owner->kind != kind ||
                budget_get_owner_scale(api, budget, first).workload != scale.workload))
            first++;
        if (first == owned)
            expected += scale.replicas;
    }
    return expected;
}

struct budget_status budget_compute_status(const struct apiserver *api, const struct budget *budget)
{
    const struct budget_object *object = budget->object;
    /* A failed sync allows no disruption, and leaves the other counts as they were. */
    if (budget->always_fails || budget_find_unscalable_owner(api, budget))
        return (struct budget_status){object->history.healthy, object->history.desired, 0};
    int64_t expected = object->min_available.given ? budget->healthy : 0;
    if (budget_needs_replicas(object))
        expected = budget_get_expected_pod_count(api, budget);
    int64_t desired = object->max_unavailable.given
                          ? expected - count_or_percent_round_up(object->max_unavailable, expected)
                          : count_or_percent_round_up(object->min_available, expected);
    struct budget_status status = {.healthy = budget->healthy};
    status.desired = (int32_t)MAX(0, MIN(desired, INT32_MAX));
    status.allowed = expected > 0 ? MAX(0, status.healthy - status.desired) : 0;
    return status;
}

static bool is_status_cached(const struct apiserver *api, const struct budget *budget)
{
    return budget->cache.is_valid &&
           budget->cache.scale_version == api->cluster->budget_changes.scale_version &&
           !api->options->scheduler.disable_shortcuts;
}

struct budget_status budget_get_status(const struct apiserver *api, const struct budget *budget)
{
    if (!is_status_cached(api, budget))
        MUTABLE(struct budget, budget)->cache =
            (struct status_cache){true, api->cluster->budget_changes.scale_version,
                                  budget_compute_status(api, budget), NULL};
    return budget->cache.status;
}

static symbol_t format_refusal(const struct apiserver *api, const struct budget *budget,
                               struct budget_status status)
{
    struct string_buffer text = {0};
    string_buffer_printf(
        &text,
        "Cannot evict pod as it would violate the pod's disruption budget. The disruption "
        "budget %s needs %d healthy pods and has %d currently",
        budget->object->meta.name, status.desired, status.healthy);
    const struct owner *unscalable = budget_find_unscalable_owner(api, budget);
    if (unscalable)
        string_buffer_printf(
            &text, ", but it selects a pod of %s %s, which has no replicas to count against",
            unscalable->kind_name, unscalable->name);
    else if (budget->always_fails)
        string_buffer_append(&text, ", but its status is SyncFailed");
    else if (budget_needs_replicas(budget->object) && !budget_get_expected_pod_count(api, budget))
        string_buffer_append(&text,
                             ", but its pods have no workload with replicas to count against");
    symbol_t refusal = intern_string(api->interner, string_buffer_get(&text));
    string_buffer_free(&text);
    return refusal;
}

symbol_t budget_get_refusal(const struct apiserver *api, struct budget *budget,
                            const struct pod *pod)
{
    struct budget_status status = budget_get_status(api, budget);
    if (status.allowed > 0)
        return NULL;
    if (!pod->ready && (budget->object->always_evict_unhealthy ||
                        (status.healthy >= status.desired && status.desired > 0)))
        return NULL;
    if (!budget->cache.refusal)
        budget->cache.refusal = format_refusal(api, budget, status);
    return budget->cache.refusal;
}
