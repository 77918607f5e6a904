/* Connects the workload controllers to the API server: watches and the workload provider. */
#include "engine/controllers/workload/job.h"
#include "engine/model/deferred_labels.h"

static struct controller *find_controller(const struct workloads *workloads,
                                          const struct object *object)
{
    return workloads_find(workloads, object->kind, object->namespace, object->name);
}

static struct scale get_scale(void *state, enum kind kind, symbol_t namespace, symbol_t name)
{
    const struct controller *controller = workloads_find(state, kind, namespace, name);
    if (!controller)
        return (struct scale){0};
    const struct controller *root = controller_get_root(controller);
    return (struct scale){root->object, controller_get_desired_count(root)};
}

static void set_scale(void *state, const struct object *workload, int32_t replicas)
{
    struct controller *controller = find_controller(state, workload);
    if (controller)
        controller_scale(controller, replicas);
}

static const struct workload_object *get_pod_controller(void *state, const struct pod *pod)
{
    const struct controller *controller = workloads_get_pod_record(state, pod).controller;
    return controller ? controller->object : NULL;
}

static const struct pod_object *get_sample_pod(void *state, const struct object *workload)
{
    struct controller *controller = find_controller(state, workload);
    return controller ? controller_get_pod_template(controller) : NULL;
}

static const struct owner *get_root_owner(void *state, const struct pod *pod)
{
    const struct controller *controller = workloads_get_pod_record(state, pod).controller;
    if (!controller)
        return NULL;
    return controller->parent ? controller->parent->identity : controller->identity;
}

static bool is_as_dumped(void *state, const struct object *workload)
{
    const struct controller *controller = find_controller(state, workload);
    return controller && controller_is_as_dumped(controller);
}

static struct job_handle *find_job(void *state, symbol_t namespace, symbol_t name)
{
    struct controller *controller = workloads_find(state, KIND_JOB, namespace, name);
    return controller ? job_get_handle(controller) : NULL;
}

/* A pod of the input gets its controller only after its creation. */
static struct job_handle *find_pod_job(void *state, const struct pod *pod)
{
    const struct owner *owner = pod->object->meta.owner;
    struct controller *controller = workloads_get_pod_record(state, pod).controller;
    if (!owner || owner->kind != KIND_JOB)
        return NULL;
    return controller && controller->object ? job_get_handle(controller)
                                            : find_job(state, pod_namespace(pod), owner->name);
}

static bool can_defer_job_labels(const struct workloads *workloads)
{
    const struct controller_keys *keys = &workloads->keys;
    const struct interner *interner = workloads->api->input->interner;
    for (int variant = 0; variant < JOB_LABEL_VARIANT_COUNT; variant++)
        if (deferred_labels_is_key_excluded(interner, keys->job_names[variant]) ||
            deferred_labels_is_key_excluded(interner, keys->job_uids[variant]))
            return false;
    return !deferred_labels_is_key_excluded(interner, keys->completion_index);
}

static void *open_workloads(struct apiserver *api)
{
    struct interner *interner = api->interner;
    struct workloads *workloads = memory_alloc_zeroed(1, sizeof *workloads);
    workloads->api = api;
    workloads->seed = api->options->scheduler.seed;
    workloads->keys = (struct controller_keys){
        .template_hash = intern_string(interner, "pod-template-hash"),
        .rollout_hash = intern_string(interner, "rollouts-pod-template-hash"),
        .revision_hash = intern_string(interner, "controller-revision-hash"),
        .template_generation = intern_string(interner, "pod-template-generation"),
        .deletion_cost = intern_string(interner, "controller.kubernetes.io/pod-deletion-cost"),
        .pod_name = intern_string(interner, "statefulset.kubernetes.io/pod-name"),
        .pod_index = intern_string(interner, "apps.kubernetes.io/pod-index"),
        .completion_index = intern_string(interner, "batch.kubernetes.io/job-completion-index"),
        .job_names = {intern_string(interner, "job-name"),
                      intern_string(interner, "batch.kubernetes.io/job-name")},
        .job_uids = {intern_string(interner, "controller-uid"),
                     intern_string(interner, "batch.kubernetes.io/controller-uid")},
    };
    workloads->defers_job_labels = can_defer_job_labels(workloads);
    apiserver_set_workload_provider(api, (struct workload_provider){
                                             .state = workloads,
                                             .get_scale = get_scale,
                                             .set_scale = set_scale,
                                             .get_pod_controller = get_pod_controller,
                                             .get_sample_pod = get_sample_pod,
                                             .get_root_owner = get_root_owner,
                                             .is_as_dumped = is_as_dumped,
                                             .find_job = find_job,
                                             .find_pod_job = find_pod_job,
                                             .get_job_status = job_get_status,
                                             .override_job = job_set_override,
                                         });
    return workloads;
}

static void close_workloads(void *state)
{
    struct workloads *workloads = state;
    EACH_IN (controller, &workloads->in_order)
        controller_free_contents(*controller);
    job_reuse_close(workloads);
    map_free(&workloads->by_identity);
    for (int kind = 0; kind < KIND_COUNT; kind++)
        map_free(&workloads->by_name[kind]);
    map_free(&workloads->adopters);
    map_free(&workloads->failing_pods);
    VECTOR_FREE(&workloads->in_order);
    VECTOR_FREE(&workloads->pod_records);
    VECTOR_FREE(&workloads->reassigned_pods.pods);
    VECTOR_FREE(&workloads->dirty);
    VECTOR_FREE(&workloads->daemon_sets);
    VECTOR_FREE(&workloads->waiting_for_change);
    VECTOR_FREE(&workloads->missing_owners);
    VECTOR_FREE(&workloads->with_new_evidence);
    string_buffer_free(&workloads->name_buffer);
    free(workloads);
}

/* Returns true if a change to an object of `kind` may let a rejected pod be admitted. */
static bool affects_admission(enum kind kind)
{
    return kind == KIND_PRIORITY_CLASS || kind == KIND_RUNTIME_CLASS || kind == KIND_LIMIT_RANGE ||
           kind == KIND_RESOURCE_QUOTA || kind == KIND_NAMESPACE;
}

static void on_object(void *state, const struct object *before, const struct object *after)
{
    const struct object *object = after ? after : before;
    if (affects_admission(object->kind))
        backoff_notify_change(state);
    if (object->kind == KIND_CLAIM && !after)
        stateful_set_claim_deleted(state, before);
    if (!kind_is_workload(object->kind))
        return;
    if (after) {
        workloads_apply(state, (const struct workload_object *)after);
        return;
    }
    struct controller *controller = find_controller(state, before);
    if (controller)
        controller_delete(controller);
}

static void on_pod(void *state, struct pod *pod, enum pod_event event)
{
    if (event == POD_EVENT_UPDATED)
        backoff_notify_change(state);
    if (event == POD_EVENT_SUBMITTED)
        adoption_add_pod(state, pod);
    else
        workloads_update_pod(state, pod);
}

static void on_node(void *state, struct node *node, enum node_event event,
                    const struct node_state *before)
{
    (void)before;
    struct workloads *workloads = state;
    if (event == NODE_EVENT_PURGED)
        return;
    EACH_IN (daemon_set, &workloads->daemon_sets)
        daemon_set_node_changed(*daemon_set, node);
    backoff_notify_change(workloads);
}

static void on_dump_loaded(void *state)
{
    evidence_reconcile(state);
}

static void reconcile_workloads(void *state)
{
    workloads_reconcile(state);
}

const struct component workloads_component = {
    .name = "workloads",
    .open = open_workloads,
    .close = close_workloads,
    .kinds = WATCH_ALL,
    .on_object = on_object,
    .pod_events = WATCH(POD_EVENT_SUBMITTED) | WATCH(POD_EVENT_BOUND) | WATCH(POD_EVENT_READINESS) |
                  WATCH(POD_EVENT_UPDATED) | WATCH(POD_EVENT_TERMINATING) | WATCH(POD_EVENT_ENDED) |
                  WATCH(POD_EVENT_PURGED),
    .on_pod = on_pod,
    .on_node = on_node,
    .on_dump_loaded = on_dump_loaded,
    .reconcile = reconcile_workloads,
};

struct workloads *workloads_get(const struct apiserver *api)
{
    return apiserver_get_component(api, &workloads_component);
}
