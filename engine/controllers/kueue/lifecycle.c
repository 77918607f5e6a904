/* The states of a workload. Upstream: controller/core/workload_controller.go and
 * controller/jobframework/reconciler.go. */
#include "engine/controllers/kueue/internal.h"

struct order_key workload_make_order_key(const struct workload *workload, int64_t time)
{
    return (struct order_key){time / SECOND, workload->info.priority, workload->kueue->sequence++};
}

/* Creation */

struct workload *workload_create(struct kueue *kueue, const struct integration *integration,
                                 const struct object *object, symbol_t local_queue)
{
    struct workload *workload =
        arena_alloc_zeroed(interner_get_arena(kueue->api->interner), integration->size);
    workload->info = (struct kueue_workload){
        .namespace = object->namespace,
        .name = object->name,
        .kind = object->kind,
        .id = kueue->log.workloads.count,
        .local_queue = local_queue,
        .created_at = kueue_get_time(kueue),
        .queued_at = kueue_get_time(kueue),
        .first_admitted_at = NEVER,
        .ended_at = NEVER,
    };
    workload->kueue = kueue;
    workload->integration = integration;
    workload->remaining_execution_time = NEVER;
    VECTOR_PUSH(&kueue->log.workloads, &workload->info);
    return workload;
}

void workload_read_labels(struct workload *workload, const struct labels *labels,
                          int32_t pod_priority)
{
    const struct kueue_keys *keys = &workload->kueue->keys;
    symbol_t class = labels_get(labels, keys->priority_class);
    symbol_t limit = labels_get(labels, keys->max_execution_time);
    long long seconds = limit ? strtoll(limit, NULL, 10) : 0;
    workload->info.priority = pod_priority;
    workload->priority_class = class == symbol_empty ? NULL : class;
    if (seconds > 0)
        workload->remaining_execution_time = MIN(seconds, INT32_MAX) * SECOND;
}

void workload_allocate_sets(struct workload *workload, uint32_t count)
{
    workload->sets = arena_alloc_zeroed(interner_get_arena(workload->kueue->api->interner),
                                        count * sizeof *workload->sets);
    workload->set_count = count;
}

/* Admission and eviction */

static void start_holding_quota(struct workload *workload)
{
    struct kueue *kueue = workload->kueue;
    workload->admission_sequence = kueue->sequence++;
    workload->is_ready = false;
    kueue->unready_count++;
    workload_update_flavor_names(workload);
    workload_set_execution_timer(workload);
    workload_set_ready_timer(workload);
    if (kueue->configuration->pods_ready.timeout != NEVER)
        workload_mark_dirty(workload);
}

static bool exceeds_nominal_quota(const struct workload *workload)
{
    EACH_IN (item, &workload->usage) {
        const struct quota_cell *cell = &workload->queue->node.cells[item->slot];
        if (item->amount && cell->usage > cell->nominal)
            return true;
    }
    return false;
}

void workload_admit(struct workload *workload)
{
    struct cluster_queue *queue = workload->queue;
    int64_t now = kueue_get_time(workload->kueue);
    pending_remove(workload);
    workload->queue = queue;
    workload->info.state = KUEUE_ADMITTED;
    workload->info.first_admitted_at = MIN(workload->info.first_admitted_at, now);
    workload->key = workload->creation_key;
    workload->admitted_at = now;
    workload->was_ready = false;
    start_holding_quota(workload);
    admitted_add(workload);
    log_event(workload, (struct kueue_event){.action = KUEUE_ACTION_ADMITTED,
                                             .borrows = exceeds_nominal_quota(workload)});
    workload->integration->start(workload);
}

void workload_evict(struct workload *workload, const char *reason, struct workload *preemptor)
{
    struct apiserver *api = workload->kueue->api;
    if (workload->info.state != KUEUE_ADMITTED)
        return;
    admitted_start_eviction(workload);
    workload->info.eviction_count++;
    workload->info.queued_at = api->cluster->now;
    timer_cancel(&workload->state_timer);
    timer_cancel(&workload->execution_timer);
    if (workload->remaining_execution_time != NEVER)
        workload->remaining_execution_time -= api->cluster->now - workload->admitted_at;
    log_event(workload, (struct kueue_event){.action = KUEUE_ACTION_EVICTED,
                                             .reason = reason,
                                             .preemptor = preemptor ? &preemptor->info : NULL});
    if (!preemptor)
        livelock_record_change(workload);
    else if (workload->queue)
        livelock_record_victim(workload, preemptor);
    workload->integration->stop(workload, workload_describe_eviction(workload, reason, preemptor));
    workload_mark_dirty(workload);
}

/* Ends whatever `workload` holds or waits for. */
static void leave_queue(struct workload *workload)
{
    if (workload->queue)
        tree_schedule_retry(workload->kueue, workload->queue->node.tree);
    workload_detach(workload);
    workload->kueue->unready_count -= workload_holds_quota(workload) && !workload->is_ready;
    timer_cancel(&workload->state_timer);
    timer_cancel(&workload->execution_timer);
}

/* `workload` is in no queue. */
static void start_waiting(struct workload *workload)
{
    if (workload->is_deactivated) {
        workload->info.state = KUEUE_DEACTIVATED;
        workload->requeue_count = 0;
        workload->requeue_at = 0;
        log_event(workload, (struct kueue_event){.action = KUEUE_ACTION_DEACTIVATED});
        return;
    }
    if (workload->requeue_at > kueue_get_time(workload->kueue)) {
        workload->info.state = KUEUE_BACKOFF;
        workload_set_backoff_timer(workload);
    } else {
        workload_enter_queue(workload);
    }
    log_event(workload, (struct kueue_event){.action = KUEUE_ACTION_QUEUED});
}

/* The deactivation itself ends the wait of blockAdmission, before the eviction is written. */
void workload_deactivate(struct workload *workload, const char *reason)
{
    workload->is_deactivated = true;
    workload->kueue->unready_count -= !workload->is_ready;
    workload->is_ready = true;
    cycle_apply_decisions(workload->kueue);
    workload_evict(workload, reason, NULL);
    workload_mark_dirty(workload);
}

void workload_set_active(struct workload *workload, bool is_active)
{
    if (workload->is_deactivated != is_active || workload_has_ended(workload))
        return;
    livelock_record_change(workload);
    workload->is_deactivated = !is_active;
    if (!workload_holds_quota(workload)) {
        leave_queue(workload);
        start_waiting(workload);
        livelock_record_change(workload);
    } else if (!is_active) {
        workload_deactivate(workload, "Deactivated");
    }
}

void workload_end(struct workload *workload, enum kueue_state state)
{
    if (workload_has_ended(workload))
        return;
    log_event(workload,
              (struct kueue_event){.action = state == KUEUE_FINISHED ? KUEUE_ACTION_FINISHED
                                                                     : KUEUE_ACTION_DELETED});
    bool is_evicted_pod =
        state == KUEUE_DELETED && workload->info.kind == KIND_POD && workload->info.eviction_count;
    if (!is_evicted_pod)
        livelock_record_change(workload);
    leave_queue(workload);
    workload->info.state = state;
    workload->info.ended_at = kueue_get_time(workload->kueue);
}

/* Submission */

void workload_resume(struct workload *workload)
{
    const struct local_queue_object *local = topology_find_local_queue(workload);
    if (local && !workload->info.cluster_queue)
        workload->info.cluster_queue = local->cluster_queue;
    workload->info.pod_count = 0;
    for (uint32_t s = 0; s < workload->set_count; s++)
        workload->info.pod_count += workload->sets[s].count;
    if (!workload_holds_quota(workload)) {
        start_waiting(workload);
        livelock_record_arrival(workload);
        return;
    }
    workload->info.first_admitted_at = -1;
    start_holding_quota(workload);
    log_event(workload, (struct kueue_event){.action = KUEUE_ACTION_RESTORED});
    workload_attach(workload);
}

void workload_set_creation_time(struct workload *workload, int64_t created)
{
    const struct apiserver *api = workload->kueue->api;
    workload->key = workload->creation_key = workload_make_order_key(
        workload, created ? apiserver_to_simulated_time(api, created) : api->cluster->now);
}

void workload_submit(struct workload *workload, int64_t created)
{
    workload_set_creation_time(workload, created);
    workload_resume(workload);
}

void workload_assume_admitted(struct workload *workload, int64_t created)
{
    WORKLOAD_CAVEAT(workload, CAVEAT_ASSUMED,
                    "runs under Kueue, but the input lacks its Workload; it is charged to the "
                    "first flavors that it accepts.");
    for (uint32_t s = 0; s < workload->set_count; s++)
        workload->sets[s].admitted_count = pod_set_get_count(&workload->sets[s]);
    workload->info.state = KUEUE_ADMITTED;
    workload->needs_flavors = workload->was_ready = true;
    workload->admitted_at =
        created ? apiserver_to_simulated_time(workload->kueue->api, created) : 0;
    workload_submit(workload, created);
}

/* Syncing */

void workload_mark_dirty(struct workload *workload)
{
    workload_prefetch(workload);
    if (!workload->is_dirty)
        VECTOR_PUSH(&workload->kueue->dirty, workload);
    workload->is_dirty = true;
}

void workload_sync(struct workload *workload)
{
    workload->is_dirty = false;
    if (workload_has_ended(workload))
        return;
    struct pod_summary pods = workload->integration->sync(workload);
    /* Kueue drops a deactivated workload from its cache without waiting for the pods. */
    if (workload->info.state == KUEUE_EVICTING && (!pods.is_active || workload->is_deactivated)) {
        leave_queue(workload);
        start_waiting(workload);
    } else if (workload->info.state == KUEUE_ADMITTED && pods.is_ready != workload->is_ready) {
        workload->kueue->unready_count += pods.is_ready ? -1 : 1;
        workload->is_ready = pods.is_ready;
        workload->was_ready |= pods.is_ready;
        workload_set_ready_timer(workload);
    }
}
