/* Creation of pods: admission, and then the scheduling queue or the node named in the spec. */
#include "engine/apiserver/admission/admission.h"
#include "engine/apiserver/admission/topology_labels.h"
#include "engine/apiserver/internal.h"
#include "engine/apiserver/livelock.h"

enum {
    MAX_POD_COUNT = 20 * 1000 * 1000,
};

int64_t apiserver_to_simulated_time(const struct apiserver *api, int64_t unix_seconds)
{
    int64_t limit = MAX_DURATION / SECOND;
    return MAX(-limit, MIN(limit, unix_seconds - api->input->epoch)) * SECOND;
}

/* Converts a timestamp from before the run; `unix_seconds` 0 means just before. */
static int64_t to_past_time(const struct apiserver *api, int64_t unix_seconds)
{
    return unix_seconds ? MIN(-1, apiserver_to_simulated_time(api, unix_seconds)) : -1;
}

static void resume_termination(struct apiserver *api, struct pod *pod,
                               const struct pod_history *history)
{
    int64_t grace = pod->spec.rules->grace_period;
    if (history->deletion_deadline)
        grace = MIN(grace, apiserver_to_simulated_time(api, history->deletion_deadline));
    enum pod_status final_status = history->evicted ? POD_EVICTED : POD_DELETED;
    pods_mark_terminating(api, pod, history->preempted ? POD_PREEMPTED : final_status,
                          MAX(grace, 0));
}

/* A pod of the snapshot was already running, so it skips the kubelet's admission. */
static void bind_to_named_node(struct apiserver *api, struct pod *pod)
{
    static const struct pod_history no_history = {.phase = PHASE_RUNNING};
    const struct pod_history *history = pod->object->history ? pod->object->history : &no_history;
    struct pod_record *record = get_pod_record(pod);
    bool in_snapshot = api->cluster->now == 0 && !record->controlled;
    struct node *node = apiserver_get_node(api, pod->object->node_name);
    symbol_t rejection = in_snapshot ? NULL : watch_admit_prebound(api, pod, node);
    pod->start_time = in_snapshot ? to_past_time(api, history->started) : api->cluster->now;
    cluster_bind_pod(get_server(api)->cluster, pod, node);
    pods_mark_running(api, pod);
    if (!pod->object->meta.from_cluster)
        topology_labels_apply(api, pod);
    if (in_snapshot)
        pods_restore_health(api, pod, node);
    if (rejection) {
        apiserver_end_pod(api, pod, POD_FAILED, rejection);
        pod_report_rejection(api, pod);
        return;
    }
    if (in_snapshot && !history->not_ready)
        record->ready_time =
            history->ready_since ? to_past_time(api, history->ready_since) : pod->start_time;
    if (pod->object->meta.deleting)
        resume_termination(api, pod, history);
    watch_notify_pod(api, pod, POD_EVENT_PREBOUND);
}

static void register_pod(struct apiserver *api, struct pod *pod)
{
    const struct pod_object *object = pod->object;
    if (pod_had_finished(object)) {
        if (object->node_name) {
            pod->node = apiserver_get_node(api, object->node_name);
            pod->scheduled_at = api->cluster->now;
        }
        pods_mark_ended(api, pod,
                        object->history->phase == PHASE_FAILED ? POD_FAILED : POD_COMPLETED);
        return;
    }
    if (object->meta.deleting && !object->node_name) {
        pods_mark_ended(api, pod, POD_DELETED);
        return;
    }
    cluster_add_pod(get_server(api)->cluster, pod);
    admission_count_pod(api, pod, +1);
    watch_count_pod(api, pod, +1);
    watch_notify_pod(api, pod, POD_EVENT_ADDED);
    if (object->node_name)
        bind_to_named_node(api, pod);
    else
        scheduler_add_pod(api->scheduler, pod);
}

static struct pod *allocate_pod(struct apiserver *api, const struct pod_object *object,
                                struct pod_spec spec, unsigned flags)
{
    struct server *server = get_server(api);
    struct pod_list *all = &server->pods.all;
    struct pod_record *record = arena_alloc(interner_get_arena(api->interner), sizeof *record);
    *record = (struct pod_record){
        .pod =
            {
                .object = object,
                .labels = object->meta.labels,
                .spec = spec,
                .id = all->pods.count,
                .created_at = api->cluster->now,
                .scheduled_at = NEVER,
                .ended_at = NEVER,
            },
        .ready_time = NEVER,
        .deletion_time = NEVER,
        .health = (uint8_t)object->health,
        .controlled = flags & CREATE_CONTROLLED,
        .recurring = server->timers->cause == CAUSE_RECURRING,
    };
    VECTOR_PUSH(&all->pods, &record->pod);
    if (all->pods.count > MAX_POD_COUNT)
        apiserver_fail(api, &object->meta, "the run created more than %d pods; the last is %s/%s",
                       MAX_POD_COUNT, object->meta.namespace, object->meta.name);
    apiserver_record_change(api);
    livelock_record_pod(api, &record->pod);
    return &record->pod;
}

static struct pod *create_pod(struct apiserver *api, const struct pod_object *object,
                              unsigned flags, const char *rejection)
{
    struct pod_spec spec = object->spec;
    object_store_ensure_namespace(api, object->meta.namespace);
    if (!rejection && !object->meta.from_cluster)
        rejection = admission_admit_pod(api, object, &spec);
    if (apiserver_has_failed(api))
        rejection = "the run has failed";
    if (rejection && (flags & CREATE_DISCARD_REJECTED))
        return NULL;
    struct pod *pod = allocate_pod(api, object, spec, flags);
    if (rejection) {
        pod->message = intern_string(api->interner, rejection);
        pods_mark_ended(api, pod, POD_REJECTED);
        pod_report_rejection(api, pod);
    } else {
        watch_mutate_pod(api, pod);
        register_pod(api, pod);
    }
    return pod;
}

struct pod *apiserver_create_pod(struct apiserver *api, const struct pod_object *object,
                                 unsigned flags)
{
    /* The timers that subscribers set during the creation inherit the pod's cause. */
    struct timer_queue *timers = get_server(api)->timers;
    enum cause outer_cause = timers->cause;
    if (flags & CREATE_RECURRING)
        timers->cause = CAUSE_RECURRING;
    struct pod *pod = create_pod(api, object, flags, NULL);
    timers->cause = outer_cause;
    return pod;
}

struct pod *apiserver_reject_pod(struct apiserver *api, const struct pod_object *object,
                                 unsigned flags, const char *message)
{
    return create_pod(api, object, flags, message);
}

void apiserver_submit_pod(struct apiserver *api, const struct pod_object *object)
{
    watch_notify_pod(api, create_pod(api, object, 0, NULL), POD_EVENT_SUBMITTED);
}
