/* Connects Kueue to the API server. */
#include "engine/controllers/kueue/internal.h"

/* The event loop reconciles after every timer. */
static void on_reconcile_timer(struct apiserver *api, struct timer *timer)
{
    (void)api;
    (void)timer;
}

static void *open_kueue(struct apiserver *api)
{
    struct interner *interner = api->interner;
    struct kueue *kueue = memory_alloc_zeroed(1, sizeof *kueue);
    kueue->api = api;
    kueue->configuration = &kueue_default_configuration;
    kueue->uses_shortcuts = !api->options->without_controller_shortcuts;
    kueue->reconcile_timer.fire = on_reconcile_timer;
    kueue->keys = (struct kueue_keys){
        .queue = intern_string(interner, LABEL_KUEUE_QUEUE),
        .priority_class = intern_string(interner, LABEL_KUEUE_PRIORITY_CLASS),
        .pod_group = intern_string(interner, LABEL_KUEUE_POD_GROUP),
        .max_execution_time = intern_string(interner, KUEUE_PREFIX "max-exec-time-seconds"),
        .gate = intern_string(interner, GATE_KUEUE_ADMISSION),
        .topology_gate = intern_string(interner, KUEUE_PREFIX "topology"),
        .kube_system = intern_string(interner, "kube-system"),
        .kueue_system = intern_string(interner, "kueue-system"),
    };
    for (int action = 0; action < KUEUE_ACTION_COUNT; action++)
        kueue->keys.actions[action] = intern_string(interner, kueue_action_names[action]);
    return kueue;
}

static void close_kueue(void *state)
{
    struct kueue *kueue = state;
    EACH_IN (info, &kueue->log.workloads) {
        struct workload *workload = CONTAINER_OF(*info, struct workload, info);
        if (workload->integration->free_state)
            workload->integration->free_state(workload);
        VECTOR_FREE(&workload->usage);
    }
    topology_free(&kueue->topology);
    struct map *maps[] = {&kueue->pod_groups,         &kueue->stateful_sets,
                          &kueue->by_workload_object, &kueue->dumped_workloads,
                          &kueue->unmodelled_jobs,    &kueue->sample_indexes,
                          &kueue->last_victims};
    for (size_t i = 0; i < COUNT_OF(maps); i++)
        map_free(maps[i]);
    VECTOR_FREE(&kueue->log.workloads);
    VECTOR_FREE(&kueue->log.events);
    VECTOR_FREE(&kueue->log.usage);
    VECTOR_FREE(&kueue->dirty);
    VECTOR_FREE(&kueue->decisions);
    VECTOR_FREE(&kueue->pod_links);
    VECTOR_FREE(&kueue->failing_items);
    VECTOR_FREE(&kueue->victim_queues);
    VECTOR_FREE(&kueue->entries);
    VECTOR_FREE(&kueue->contenders);
    VECTOR_FREE(&kueue->entry_heap);
    forecast_free(&kueue->forecast);
    VECTOR_FREE(&kueue->charged_entries);
    VECTOR_FREE(&kueue->cycle_victims);
    VECTOR_FREE(&kueue->trial_victims);
    VECTOR_FREE(&kueue->trial_assignment.usage);
    VECTOR_FREE(&kueue->trial_usage);
    VECTOR_FREE(&kueue->min_requests);
    VECTOR_FREE(&kueue->deficits);
    VECTOR_FREE(&kueue->resource_names.names);
    string_buffer_free(&kueue->text);
    free(kueue);
}

/* The Jobs of time zero wait for this, since their queues and Workloads may follow them. */
static void start_kueue(void *state)
{
    struct kueue *kueue = state;
    kueue->has_started = true;
    workload_objects_start(kueue);
    EACH_IN (entry, &apiserver_list_objects(kueue->api, KIND_JOB)->entries) {
        const struct object *job = (*entry)->object;
        if ((*entry)->exists)
            jobs_handle_event(kueue, apiserver_find_job(kueue->api, job->namespace, job->name),
                              (const struct workload_object *)job, JOB_EVENT_APPLIED);
    }
}

static void on_dump_loaded(void *state)
{
    workload_objects_add_unclaimed(state);
}

static void on_object(void *state, const struct object *before, const struct object *after)
{
    struct kueue *kueue = state;
    const struct object *object = after ? after : before;
    kueue->is_installed |= (KUEUE_KINDS & WATCH(object->kind)) != 0;
    if (object->kind == KIND_STATEFUL_SET) {
        struct workload *group = map_get(&kueue->stateful_sets, object->namespace, object->name);
        if (group)
            workload_mark_dirty(group);
    } else if (object->kind != KIND_KUEUE_WORKLOAD) {
        kueue->is_topology_stale = kueue->is_installed;
    } else if (kueue->has_started) {
        workload_objects_handle_change(kueue, before, after);
    }
    if (object->kind == KIND_KUEUE_CONFIGURATION)
        kueue->configuration =
            after ? (const struct kueue_configuration_object *)after : &kueue_default_configuration;
}

static void on_job(void *state, struct job_handle *handle, const struct workload_object *job,
                   enum job_event event)
{
    struct kueue *kueue = state;
    if (kueue->has_started)
        jobs_handle_event(kueue, handle, job, event);
}

static void mutate_pod(void *state, struct pod *pod)
{
    struct kueue *kueue = state;
    if ((kueue->is_installed || labels_get(pod->labels, kueue->keys.queue)) &&
        !jobs_claim_pod(kueue, pod))
        pods_mutate(kueue, pod);
}

static void on_pod(void *state, struct pod *pod, enum pod_event event)
{
    struct workload *workload = kueue_find_pod_workload(state, pod);
    if (workload && event == POD_EVENT_UPDATED)
        pods_handle_update(workload, pod);
    else if (workload)
        workload_mark_dirty(workload);
}

static void reconcile_kueue(void *state)
{
    struct kueue *kueue = state;
    uint32_t event_count = kueue->log.events.count;
    if (!kueue->is_installed)
        return;
    /* The list grows during the iteration. */
    for (uint32_t i = 0; i < kueue->dirty.count; i++)
        workload_sync(kueue->dirty.items[i]);
    kueue->dirty.count = 0;
    if (kueue->is_topology_stale)
        topology_rebuild(kueue);
    cycles_run(kueue);
    /* The Job controller, which has had its turn, must act on the decisions in this instant. */
    if (kueue->log.events.count != event_count)
        timer_set_if_idle(kueue->api, &kueue->reconcile_timer, kueue_get_time(kueue));
}

static void list_caveats(void *state, struct caveat_list *out)
{
    caveats_list(state, out);
}

static bool check_kueue(void *state, struct error *error)
{
    return kueue_check(state, error);
}

const struct component kueue_component = {
    .name = "kueue",
    .open = open_kueue,
    .close = close_kueue,
    .start = start_kueue,
    .on_dump_loaded = on_dump_loaded,
    .kinds = KUEUE_KINDS | WATCH(KIND_NAMESPACE) | WATCH(KIND_STATEFUL_SET),
    .on_object = on_object,
    .pod_events = WATCH(POD_EVENT_READINESS) | WATCH(POD_EVENT_UPDATED) | WATCH(POD_EVENT_ENDED),
    .on_pod = on_pod,
    .on_job = on_job,
    .mutate_pod = mutate_pod,
    .reconcile = reconcile_kueue,
    .list_caveats = list_caveats,
    .check = check_kueue,
};
