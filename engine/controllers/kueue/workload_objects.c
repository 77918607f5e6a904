/* The Workloads of the input. One of a dump gives its admission to its Job, pod or pod group. Any
 * other is queued as it is, and holds its quota without pods until it is deleted. */
#include "engine/controllers/kueue/internal.h"

/* Restoring */

static const struct pod_set_status *find_status(const struct pod_set_statuses *statuses,
                                                symbol_t name)
{
    EACH (status, statuses)
        if (status->name == name)
            return status;
    return NULL;
}

/* The admitted usage replaces the requests, since it reflects a configuration that the input may
 * lack. */
static void restore_assignment(struct kueue *kueue, struct pod_set *set,
                               const struct pod_set_status *assignment)
{
    set->admitted_count = assignment->count >= 0 ? (int32_t)assignment->count : set->count;
    if (assignment->usage && set->admitted_count) {
        set->requests = arena_alloc(interner_get_arena(kueue->api->interner),
                                    (assignment->usage->count + 1) * sizeof *set->requests);
        set->request_count = 0;
        EACH (amount, assignment->usage)
            if (amount->name != resource_pods)
                set->requests[set->request_count++] = (struct pod_request){
                    .resource = amount->name,
                    .amount = resource_to_units(amount->name, amount->milli) / set->admitted_count};
        set->requests[set->request_count++] =
            (struct pod_request){.resource = resource_pods, .amount = 1};
    }
    for (uint32_t i = 0; i < set->request_count; i++)
        set->requests[i].flavor = labels_get(assignment->flavors, set->requests[i].resource);
}

static void restore_pod_sets(struct workload *workload, const struct kueue_workload_object *object)
{
    workload_allocate_sets(workload, (uint32_t)object->pod_sets->count);
    EACH (spec, object->pod_sets) {
        struct pod_set *set = &workload->sets[spec - object->pod_sets->items];
        struct pod_object template = {.meta = object->meta, .spec = spec->spec};
        int32_t priority = pod_set_init_from_template(workload->kueue, set, &template, spec->count);
        const struct pod_set_status *reclaimable =
            find_status(object->reclaimable_pods, spec->name);
        const struct pod_set_status *assignment = find_status(object->assignments, spec->name);
        workload->info.priority = object->has_priority ? object->priority : priority;
        set->name = spec->name;
        set->min_count = spec->min_count;
        if (reclaimable)
            set->reclaimable_count = (int32_t)MIN(MAX(reclaimable->count, 0), set->count);
        if (assignment)
            restore_assignment(workload->kueue, set, assignment);
    }
}

void workload_objects_restore(struct workload *workload, const struct kueue_workload_object *object)
{
    struct kueue *kueue = workload->kueue;
    struct apiserver *api = kueue->api;
    map_put(&kueue->by_workload_object, object->meta.namespace, object->meta.name, workload);
    restore_pod_sets(workload, object);
    workload->priority_class = object->has_priority ? NULL : object->priority_class;
    workload->resolved_class = object->has_priority ? object->priority_class : NULL;
    workload->is_deactivated = !object->is_active;
    workload->requeue_count = object->requeue_count;
    workload->was_ready = object->had_ready_pods;
    if (object->requeue_at)
        workload->requeue_at = apiserver_to_simulated_time(api, object->requeue_at);
    if (object->max_execution_time != NEVER)
        workload->remaining_execution_time =
            object->max_execution_time - object->past_execution_time;
    workload_set_creation_time(workload, object->created);
    if (object->evicted_at && strcmp(object->eviction_reason, "PodsReadyTimeout") == 0 &&
        !kueue->configuration->pods_ready.requeues_by_creation_time)
        workload->key.timestamp = apiserver_to_simulated_time(api, object->evicted_at) / SECOND;
    if (object->cluster_queue) {
        bool is_evicted = object->eviction_reason || !object->is_active;
        workload->info.state = is_evicted ? KUEUE_EVICTING : KUEUE_ADMITTED;
        workload->info.cluster_queue = object->cluster_queue;
        workload->admitted_at = object->reserved_at
                                    ? apiserver_to_simulated_time(api, object->reserved_at)
                                    : api->cluster->now;
        workload_mark_dirty(workload);
    }
    workload_resume(workload);
}

/* Workloads without pods */

static void start_nothing(struct workload *workload)
{
    (void)workload;
}

static void stop_nothing(struct workload *workload, symbol_t message)
{
    (void)workload;
    (void)message;
}

static struct pod_summary sync_nothing(struct workload *workload)
{
    (void)workload;
    return (struct pod_summary){.is_ready = true};
}

static const struct integration podless_integration = {
    .size = sizeof(struct workload),
    .start = start_nothing,
    .stop = stop_nothing,
    .sync = sync_nothing,
};

static void add_podless_workload(struct kueue *kueue, const struct kueue_workload_object *object)
{
    symbol_t local_queue = object->local_queue ? object->local_queue : symbol_empty;
    struct workload *workload =
        workload_create(kueue, &podless_integration, &object->meta, local_queue);
    workload_objects_restore(workload, object);
    if (object->meta.from_cluster || object->meta.owner)
        WORKLOAD_CAVEAT(workload, CAVEAT_NOT_MODELLED,
                        "belongs to a job that is not in the input or is not modelled, so its "
                        "admission starts no pods, its eviction stops none, and it never ends.");
}

/* Claiming */

/* A pod group's Workload has no controller, and has the group's name. */
static const struct owner *make_key(struct kueue *kueue, enum kind kind, symbol_t name)
{
    struct owner key = {.name = name, .kind = kind};
    return intern_struct(kueue->api->interner, &key, sizeof key);
}

const struct kueue_workload_object *workload_objects_claim(struct kueue *kueue, symbol_t namespace,
                                                           enum kind kind, symbol_t name)
{
    if (!kueue->dumped_workloads.count)
        return NULL;
    const struct owner *key = make_key(kueue, kind, name);
    const struct kueue_workload_object *object = map_get(&kueue->dumped_workloads, namespace, key);
    map_remove(&kueue->dumped_workloads, namespace, key);
    return object;
}

/* Of two with one owner name, the older belongs to a deleted job and awaits garbage collection. */
static void index_dumped_workload(struct kueue *kueue, const struct kueue_workload_object *object)
{
    const struct object *meta = &object->meta;
    const struct owner *key = meta->owner ? make_key(kueue, meta->owner->kind, meta->owner->name)
                                          : make_key(kueue, KIND_OTHER, meta->name);
    const struct kueue_workload_object *other =
        map_get(&kueue->dumped_workloads, meta->namespace, key);
    if (!object->is_finished && (!other || other->created <= object->created))
        map_put(&kueue->dumped_workloads, meta->namespace, key, (void *)object);
}

void workload_objects_start(struct kueue *kueue)
{
    EACH_IN (entry, &apiserver_list_objects(kueue->api, KIND_KUEUE_WORKLOAD)->entries) {
        const struct object *meta = (*entry)->object;
        const struct owner *owner = meta->owner;
        if (owner && owner->kind == KIND_OTHER)
            map_put(&kueue->unmodelled_jobs, meta->namespace, owner, kueue);
        else
            index_dumped_workload(kueue, (const struct kueue_workload_object *)meta);
    }
}

/* Returns true if the owner of `meta` is in the input, but has finished, is being deleted or has
 * another Workload. */
static bool is_stale(struct kueue *kueue, const struct object *meta)
{
    const struct owner *owner = meta->owner;
    if (owner && owner->kind == KIND_POD) {
        const struct pod *pod = apiserver_find_pod(kueue->api, meta->namespace, owner->name);
        return pod && (pod_has_ended(pod) || kueue_find_pod_workload(kueue, pod));
    }
    const struct workload_object *job =
        owner && owner->kind == KIND_JOB ? (const struct workload_object *)apiserver_find_object(
                                               kueue->api, KIND_JOB, meta->namespace, owner->name)
                                         : NULL;
    return job && (job->history.finished || job->meta.deleting ||
                   apiserver_find_job(kueue->api, meta->namespace, owner->name)->manager);
}

void workload_objects_add_unclaimed(struct kueue *kueue)
{
    EACH_IN (entry, &apiserver_list_objects(kueue->api, KIND_KUEUE_WORKLOAD)->entries) {
        const struct kueue_workload_object *object =
            (const struct kueue_workload_object *)(*entry)->object;
        const struct object *meta = &object->meta;
        if (!object->is_finished && !is_stale(kueue, meta) &&
            !map_get(&kueue->by_workload_object, meta->namespace, meta->name))
            add_podless_workload(kueue, object);
    }
    map_free(&kueue->dumped_workloads);
}

void workload_objects_handle_change(struct kueue *kueue, const struct object *before,
                                    const struct object *after)
{
    const struct object *meta = after ? after : before;
    const struct kueue_workload_object *object = (const struct kueue_workload_object *)after;
    struct workload *workload = map_get(&kueue->by_workload_object, meta->namespace, meta->name);
    if (!workload) {
        if (object && !object->is_finished)
            add_podless_workload(kueue, object);
    } else if (object && !object->is_finished) {
        workload_set_active(workload, object->is_active);
        const struct kueue_workload_object *previous = (const struct kueue_workload_object *)before;
        if (object->has_priority &&
            (!previous || !previous->has_priority || object->priority != previous->priority))
            workload_set_priority(workload, NULL, object->priority, object->priority_class);
    } else if (workload->integration == &podless_integration) {
        map_remove(&kueue->by_workload_object, meta->namespace, meta->name);
        workload_end(workload, object ? KUEUE_FINISHED : KUEUE_DELETED);
    } else {
        workload_evict(workload, "WorkloadDeleted", NULL);
    }
}
