/* Attaches a workload to its ClusterQueue, as pending or as holding quota, and attaches it again
 * when its queue, its priority or its reclaimable pods change. */
#include "engine/controllers/kueue/internal.h"

static void resolve_priority(struct workload *workload)
{
    symbol_t name = workload->priority_class ? workload->priority_class : workload->resolved_class;
    const struct object *class =
        name ? apiserver_find_object(workload->kueue->api, KIND_WORKLOAD_PRIORITY_CLASS, NULL, name)
             : NULL;
    if (class) {
        workload->info.priority = ((const struct workload_priority_class_object *)class)->value;
        workload->priority_class = NULL;
        workload->resolved_class = name;
    }
    workload->key.priority = workload->creation_key.priority = workload->info.priority;
}

static void assume_flavors(struct workload *workload, struct cluster_queue *queue)
{
    for (struct pod_set *set = workload->sets; set < workload->sets + workload->set_count; set++) {
        uint8_t indexes[MAX_RESOURCE_GROUPS] = {0};
        pod_set_bind_to_queue(set, queue);
        for (uint32_t g = 0; g < queue->group_count; g++)
            if (set->eligible_flavors[g])
                indexes[g] = (uint8_t)__builtin_ctzll(set->eligible_flavors[g]);
        pod_set_assign_flavors(set, queue, indexes);
    }
    workload->needs_flavors = false;
    workload_update_flavor_names(workload);
}

static void attach_admitted(struct workload *workload)
{
    const struct local_queue_object *local = topology_find_local_queue(workload);
    if (workload->needs_flavors && local)
        workload->info.cluster_queue = local->cluster_queue;
    workload->queue = topology_find_queue(workload->kueue, workload->info.cluster_queue);
    if (workload->needs_flavors && workload->queue)
        assume_flavors(workload, workload->queue);
    admitted_add(workload);
    if (local && local->stop_policy == STOP_HOLD_AND_DRAIN)
        workload_evict(workload, "LocalQueueStopped", NULL);
    else if (workload->queue && workload->queue->object->stop_policy == STOP_HOLD_AND_DRAIN)
        workload_evict(workload, "ClusterQueueStopped", NULL);
}

/* Sets `routed_queue`, which is NULL if the pending `workload` cannot be enqueued. */
static void route_pending(struct workload *workload)
{
    struct cluster_queue *queue;
    resolve_priority(workload);
    const struct local_queue_object *local = topology_find_local_queue(workload);
    workload->info.cluster_queue = local ? local->cluster_queue : NULL;
    workload->routed_queue =
        topology_route_workload(workload, &queue) == KUEUE_HOLD_NONE ? queue : NULL;
    for (uint32_t s = 0; workload->routed_queue && s < workload->set_count; s++)
        pod_set_bind_to_queue(&workload->sets[s], queue);
}

void workload_attach(struct workload *workload)
{
    if (workload->kueue->is_topology_stale)
        return;
    if (workload_holds_quota(workload)) {
        resolve_priority(workload);
        attach_admitted(workload);
        return;
    }
    if (!workload->routed_queue || !workload->kueue->uses_shortcuts)
        route_pending(workload);
    if (workload->routed_queue && !workload->is_parked)
        pending_add(workload->routed_queue, workload);
}

void workload_detach(struct workload *workload)
{
    struct cluster_queue *queue = workload->queue;
    if (!queue)
        return;
    if (workload_holds_quota(workload))
        admitted_remove(workload);
    else
        pending_remove(workload);
    workload->queue = NULL;
    workload->kueue->is_topology_stale |= queue->is_deleted && !queue->admitted.count;
}

void workload_enter_queue(struct workload *workload)
{
    workload->info.state = KUEUE_PENDING;
    workload_attach(workload);
}

/* Updates */

/* Reverses workload_detach. A workload in any other state is attached when it enters its queue. */
static void reattach_workload(struct workload *workload)
{
    if (workload->info.state == KUEUE_PENDING || workload_holds_quota(workload))
        workload_attach(workload);
}

static void set_local_queue(struct workload *workload, symbol_t local_queue)
{
    livelock_record_change(workload);
    workload_detach(workload);
    workload->info.local_queue = local_queue;
    workload->routed_queue = NULL;
    reattach_workload(workload);
    livelock_record_change(workload);
}

void workload_set_priority(struct workload *workload, symbol_t priority_class, int32_t priority,
                           bool has_class)
{
    if (has_class && workload->queue && workload_holds_quota(workload))
        tree_schedule_retry(workload->kueue, workload->queue->node.tree);
    livelock_record_change(workload);
    workload_detach(workload);
    workload->info.priority = priority;
    workload->priority_class = priority_class;
    workload->resolved_class = NULL;
    workload->routed_queue = NULL;
    reattach_workload(workload);
}

/* Returns the value of `key` in `after` if it is not empty and differs in `before`; or NULL. */
static symbol_t get_changed_label(const struct labels *before, const struct labels *after,
                                  symbol_t key)
{
    symbol_t value = labels_get(after, key);
    return value != symbol_empty && value != labels_get(before, key) ? value : NULL;
}

void workload_update_labels(struct workload *workload, const struct labels *before,
                            const struct labels *after)
{
    const struct kueue_keys *keys = &workload->kueue->keys;
    symbol_t local_queue = get_changed_label(before, after, keys->queue);
    symbol_t class = get_changed_label(before, after, keys->priority_class);
    bool is_suspended = workload->info.state != KUEUE_ADMITTED;
    if (!is_suspended && (local_queue || (class && !labels_get(before, keys->priority_class)))) {
        WORKLOAD_CAVEAT(workload, CAVEAT_NOT_MODELLED,
                        "gets another queue or its first priority class while it is admitted, "
                        "which Kueue rejects; its Workload is unchanged.");
        return;
    }
    if (local_queue)
        set_local_queue(workload, local_queue);
    if (class)
        workload_set_priority(workload, class, workload->info.priority, true);
}

void workload_set_reclaimable(struct workload *workload, struct pod_set *set, int32_t count)
{
    struct cluster_queue *queue = workload->queue;
    count = MIN(count, set->count);
    if (count <= set->reclaimable_count)
        return;
    livelock_record_change(workload);
    workload_detach(workload);
    set->reclaimable_count = count;
    reattach_workload(workload);
    if (queue)
        tree_schedule_retry(workload->kueue, queue->node.tree);
}
