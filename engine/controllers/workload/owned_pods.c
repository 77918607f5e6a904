/* Tracks the stage of each owned pod, and each controller's pod count per stage. */
#include "engine/base/prefetch.h"
#include "engine/controllers/workload/controller.h"

void workloads_set_pod_record(struct workloads *workloads, uint32_t pod_id,
                              struct pod_record record)
{
    while (workloads->pod_records.count <= pod_id)
        VECTOR_PUSH(&workloads->pod_records, (struct pod_record){0});
    if (record.controller && record.controller->is_reusable &&
        workloads->pod_records.items[pod_id].controller != record.controller)
        VECTOR_PUSH(&record.controller->pod_ids, pod_id);
    workloads->pod_records.items[pod_id] = record;
}

void workloads_log_reassignment(struct workloads *workloads, struct pod *pod)
{
    if (pod->status == POD_RUNNING)
        VECTOR_PUSH(&workloads->reassigned_pods.pods, pod);
}

const struct pod_list *workloads_get_reassigned_pods(const struct workloads *workloads)
{
    return &workloads->reassigned_pods;
}

static void on_available_timer(struct apiserver *api, struct timer *timer)
{
    (void)api;
    owned_pod_update(CONTAINER_OF(timer, struct owned_pod, available_timer));
}

struct owned_pod *owned_pod_create(struct controller *self, struct pod *pod)
{
    struct owned_pod *owned =
        reusable_memory_allocate(self->workloads, REUSABLE_OWNED_POD, sizeof *owned);
    *owned = (struct owned_pod){
        .pod = pod,
        .controller = self,
        .available_timer.fire = on_available_timer,
        .labels = pod->labels,
        .index = NO_INDEX,
    };
    workloads_set_pod_record(self->workloads, pod->id, (struct pod_record){self, owned});
    return owned;
}

static int64_t get_available_time(const struct owned_pod *owned)
{
    return time_add(pod_get_ready_time(owned->pod), owned->controller->min_ready);
}

static enum stage compute_stage(const struct owned_pod *owned)
{
    const struct pod *pod = owned->pod;
    if (pod_has_ended(pod))
        return STAGE_ENDED;
    if (pod->status == POD_TERMINATING)
        return STAGE_TERMINATING;
    if (pod->status != POD_RUNNING)
        return STAGE_UNBOUND;
    if (!pod->ready)
        return STAGE_UNREADY;
    return get_available_time(owned) > get_now(owned->controller) ? STAGE_READY : STAGE_AVAILABLE;
}

static void set_listed(struct controller *self, struct owned_pod *owned, bool listed)
{
    if (listed) {
        owned->slot = self->owned_pods.count;
        VECTOR_PUSH(&self->owned_pods, owned);
        return;
    }
    struct owned_pod *last = self->owned_pods.items[--self->owned_pods.count];
    last->slot = owned->slot;
    self->owned_pods.items[owned->slot] = last;
}

static bool has_exited(const struct owned_pod *owned, enum stage before)
{
    uint8_t status = owned->pod->status;
    return stage_is_active(before) && (status == POD_COMPLETED || status == POD_FAILED);
}

static void set_stage(struct owned_pod *owned, enum stage stage)
{
    struct controller *self = owned->controller;
    enum stage before = owned->stage;
    owned->stage = stage;
    self->stage_counts[before]--;
    self->stage_counts[stage]++;
    if (stage_is_present(stage) != stage_is_present(before))
        set_listed(self, owned, stage_is_present(stage));
    if (stage == STAGE_ENDED && pod_exists(owned->pod))
        VECTOR_PUSH(&self->finished_pods, owned->pod);
    if (stage == STAGE_READY)
        timer_set(get_api(self), &owned->available_timer, TIMER_REACTION,
                  get_available_time(owned));
    else if (before == STAGE_READY)
        timer_cancel(&owned->available_timer);
    controller_update_ranking(self, owned, before);
    if (!self->object) {
        job_reuse_retire(self);
        return;
    }

    if (self->replicas == COUNT_UNSET) /* its desired count follows its pods */
        controller_publish_scale(self);
    if (self->type != &job_type && has_exited(owned, before))
        backoff_record_exit(self, owned->pod);
    if (self->type->on_stage_changed)
        self->type->on_stage_changed(self, owned, before);
    controller_enqueue(self);
    if (self->parent)
        controller_enqueue(self->parent);
}

void owned_pod_update(struct owned_pod *owned)
{
    enum stage stage = compute_stage(owned);
    if (stage != owned->stage)
        set_stage(owned, stage);
}

void owned_pod_delete(struct owned_pod *owned)
{
    owned->accounted = true;
    apiserver_delete_pod(get_api(owned->controller), owned->pod, POD_DELETED, GRACE_PERIOD_DEFAULT,
                         NULL);
}

void controller_delete_all_pods(struct controller *self)
{
    /* Iterates backwards, because a pod that ends immediately is swapped with the last entry. */
    for (uint32_t slot = self->owned_pods.count; slot-- > 0;)
        if (stage_is_active(self->owned_pods.items[slot]->stage))
            owned_pod_delete(self->owned_pods.items[slot]);
}

/* A pod whose labels no longer match its controller's selector is released. */
static bool check_selector_mismatch(struct owned_pod *owned)
{
    const struct pod *pod = owned->pod;
    const struct workload_object *owner = owned->controller->object;
    if (owned->labels == pod->labels)
        return false;
    owned->labels = pod->labels;
    return owner && owner->selector && stage_is_present(owned->stage) &&
           !selector_matches(owner->selector, pod->labels);
}

void workloads_update_pod(struct workloads *workloads, struct pod *pod)
{
    if (pod_has_ended(pod) && workloads->waiting_for_change.count)
        backoff_notify_change(workloads);
    struct pod_record record = workloads_get_pod_record(workloads, pod);
    struct owned_pod *owned = record.owned;
    if (owned && pod_has_ended(pod))
        prefetch_bytes(record.controller, sizeof *record.controller);
    if (owned && check_selector_mismatch(owned)) {
        set_stage(owned, STAGE_NONE);
        workloads_set_pod_record(workloads, pod->id, (struct pod_record){0});
        workloads_log_reassignment(workloads, pod);
        apiserver_set_pod_controlled(workloads->api, pod, false);
    } else if (owned) {
        owned_pod_update(owned);
        job_reuse_release_completed_pod(owned);
    }
    /* A pod with an ownerReference and an id beyond `pod_records` has not been assigned to its
     * owner yet. */
    if (!pod->object->meta.owner || pod->id < workloads->pod_records.count)
        adoption_try_adopt(workloads, pod);
}
