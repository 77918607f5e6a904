/* Runs bound pods: the kubelet starts and stops them, and the control plane evicts them from a node
 * that has a NoExecute taint or does not exist.
 * Upstream: pkg/kubelet, pkg/controller/tainteviction and pkg/controller/podgc. */
#include "engine/apiserver/livelock.h"
#include "engine/controllers/kubelet/admission.h"

/* How long the pod garbage collector waits for a missing node before it deletes the node's pods. */
#define MISSING_NODE_TIMEOUT (40 * SECOND)
#define TIME_UNTIL_CRASH SECOND

extern const struct component kubelet_component;

struct pod_worker {
    struct timer timer; /* for the earliest of its deadlines */
    struct pod *pod;
    int64_t ready_at;    /* when it became Ready, or will */
    int64_t stops_at;    /* when its duration or its activeDeadlineSeconds expires */
    int64_t evict_at;    /* for a NoExecute taint or a missing node */
    int64_t stale_until; /* the latest time that `timer` was moved or cancelled from, or -1 */
    bool started;
    bool node_missing;       /* at the last sync, no node had the name that it is bound to */
    bool exceeds_deadline;   /* `stops_at` is its activeDeadlineSeconds */
    bool eviction_may_recur; /* `evict_at` was set at binding, as it would be for a replacement */
};

struct kubelet {
    struct apiserver *api;
    VECTOR(struct pod_worker *) workers; /* by pod id; NULL unless the pod is running or queued */
    VECTOR(struct pod_worker *) unused_workers;
    struct map reported_nodes; /* missing nodes that have had a notice */
};

/* Deadlines */

struct deadlines {
    int64_t ready, evict;
    int64_t finish;    /* of a running pod */
    int64_t terminate; /* of a terminating pod */
};

/* Returns true if the pod garbage collector force-deletes the terminating pods of `node`. */
static bool is_out_of_service(const struct node *node)
{
    return node_has_taint(node, taint_key_out_of_service, EFFECT_ANY) && !node_is_ready(node);
}

/* An unreachable kubelet reports nothing, so only the eviction applies to its pods. */
static struct deadlines get_deadlines(const struct pod_worker *worker)
{
    const struct pod *pod = worker->pod;
    struct deadlines next = {NEVER, NEVER, NEVER, NEVER};
    if (!pod->terminating)
        next.evict = worker->evict_at;
    else if (!node_exists(pod->node))
        next.evict = pod_get_deletion_time(pod);
    else if (is_out_of_service(pod->node))
        return (struct deadlines){NEVER, NEVER, NEVER, .terminate = 0};
    if (!node_has_kubelet(pod->node))
        return next;
    if (pod->terminating) {
        if (!pod_is_stuck_terminating(pod))
            next.terminate = MIN(worker->stops_at, pod_get_deletion_time(pod));
    } else {
        next.finish = worker->stops_at;
        next.ready = pod->ready || !pod_can_become_ready(pod) ? NEVER : worker->ready_at;
    }
    return next;
}

/* Returns true if the replacement of the pod would reach the same deadlines. */
static bool is_recurring(const struct apiserver *api, const struct pod_worker *worker,
                         struct deadlines next)
{
    const struct pod *pod = worker->pod;
    if (pod->terminating)
        return pod_is_livelock_victim(pod);
    return pod_is_recurring(pod) ||
           (next.ready == NEVER && (next.evict == NEVER || worker->eviction_may_recur) &&
            pod_is_perpetual(api, pod));
}

static void set_timer(struct apiserver *api, struct pod_worker *worker)
{
    struct deadlines next = get_deadlines(worker);
    int64_t reaction_at = MIN(next.ready, MIN(next.terminate, next.evict));
    struct timer before = worker->timer;
    if (next.finish == NEVER && reaction_at == NEVER)
        timer_cancel(&worker->timer);
    else
        timer_set_earliest(api, &worker->timer, next.finish, reaction_at,
                           is_recurring(api, worker, next) ? CAUSE_RECURRING : CAUSE_INHERITED);
    if (before.armed && (!worker->timer.armed || worker->timer.at != before.at ||
                         worker->timer.recurring != before.recurring))
        worker->stale_until = MAX(worker->stale_until, before.at);
}

static void evict_pod(struct apiserver *api, struct pod *pod)
{
    if (node_exists(pod->node)) {
        apiserver_delete_pod(
            api, pod, POD_EVICTED, GRACE_PERIOD_DEFAULT,
            intern_string(api->interner, "Taint manager: deleting due to NoExecute taint"));
        return;
    }
    struct kubelet *kubelet = apiserver_get_component(api, &kubelet_component);
    if (!map_get(&kubelet->reported_nodes, pod->node, NULL))
        apiserver_report(api, &notice_lost,
                         "node %s does not exist, so the pods bound to it are removed",
                         pod->node->name);
    map_put(&kubelet->reported_nodes, pod->node, NULL, pod->node);
    apiserver_delete_pod(api, pod, POD_DELETED, 0,
                         intern_string(api->interner, MESSAGE_NODE_DELETED));
}

/* Returns true if the container of `pod` crashes and is not restarted. */
static bool fails_on_crash(const struct pod *pod)
{
    return pod_get_health(pod) == HEALTH_CRASH_LOOP &&
           pod->spec.rules->restart_policy == RESTART_NEVER;
}

static void finish_pod(struct apiserver *api, const struct pod_worker *worker)
{
    if (worker->exceeds_deadline)
        apiserver_end_pod(
            api, worker->pod, POD_FAILED,
            intern_string(api->interner,
                          "Pod was active on the node longer than the specified deadline"));
    else
        apiserver_end_pod(api, worker->pod,
                          fails_on_crash(worker->pod) ? POD_FAILED : POD_COMPLETED, NULL);
}

static void on_timer(struct apiserver *api, struct timer *timer)
{
    struct pod_worker *worker = CONTAINER_OF(timer, struct pod_worker, timer);
    struct pod *pod = worker->pod;
    const struct kubelet *kubelet = apiserver_get_component(api, &kubelet_component);
    __builtin_prefetch((const void *)&kubelet->workers.items[pod->id]); /* read if the pod ends */
    if (timer->recurring)
        livelock_record_recurring_timer(api, pod);
    if (timer->class == TIMER_PROGRESS) {
        finish_pod(api, worker);
        return;
    }
    struct deadlines next = get_deadlines(worker);
    int64_t now = api->cluster->now;
    if (next.terminate <= now) {
        apiserver_end_pod(api, pod, pod->final_status, NULL);
    } else if (next.evict <= now) {
        evict_pod(api, pod);
    } else {
        if (next.ready <= now)
            apiserver_set_pod_ready(api, pod, worker->ready_at);
        set_timer(api, worker);
    }
}

/* Syncing */

static void start_pod(struct apiserver *api, struct pod_worker *worker)
{
    struct pod *pod = worker->pod;
    int64_t now = api->cluster->now;
    int64_t deadline = time_add(pod->start_time, pod->spec.rules->active_deadline);
    worker->started = true;
    apiserver_start_pod(api, pod);
    worker->ready_at = MIN(worker->ready_at, time_add(now, api->input->startup_time));
    if (pod_get_health(pod) < HEALTH_CRASH_LOOP)
        worker->stops_at = time_add(now, pod->object->duration);
    else if (fails_on_crash(pod))
        worker->stops_at = time_add(now, TIME_UNTIL_CRASH);
    worker->exceeds_deadline = deadline < worker->stops_at;
    worker->stops_at = MIN(worker->stops_at, deadline);
}

/* Returns how long `pod` tolerates the NoExecute taints of its node. */
static int64_t get_toleration_time(const struct pod *pod)
{
    int64_t shortest = NEVER;
    EACH (taint, pod->node->state.taints) {
        if (taint->effect != EFFECT_NO_EXECUTE)
            continue;
        const struct toleration *toleration =
            tolerations_find_match(pod->spec.rules->tolerations, taint);
        shortest = MIN(shortest, toleration ? toleration->duration : 0);
    }
    return MAX(shortest, 0);
}

/* A pending eviction is never moved, only cancelled or made immediate by an untolerated taint. */
static void update_eviction(const struct apiserver *api, struct pod_worker *worker)
{
    const struct pod *pod = worker->pod;
    int64_t delay = node_exists(pod->node) ? get_toleration_time(pod) : MISSING_NODE_TIMEOUT;
    if (delay == NEVER || delay == 0 || worker->evict_at == NEVER) {
        worker->evict_at = time_add(api->cluster->now, delay);
        worker->eviction_may_recur = false;
    }
}

static void update_status(struct apiserver *api, struct pod_worker *worker)
{
    struct pod *pod = worker->pod;
    int64_t now = api->cluster->now;
    bool reachable = node_has_kubelet(pod->node);
    worker->node_missing = !node_exists(pod->node);
    if (reachable && !worker->started)
        start_pod(api, worker);
    else if (!reachable && (pod->ready || !worker->started))
        worker->ready_at = NEVER;
    else if (reachable && worker->ready_at == NEVER)
        worker->ready_at = now;
    /* A pod stays Ready until the failure of its node is noticed. */
    bool ready = reachable ? worker->ready_at <= now && pod_can_become_ready(pod)
                           : pod->ready && node_is_reachable(pod->node);
    if (ready != pod->ready)
        apiserver_set_pod_ready(api, pod, ready ? worker->ready_at : NEVER);
    if (!pod->terminating)
        update_eviction(api, worker);
}

/* Returns when the NoExecute taints of the dumped node evict `pod`, which was on it before the run.
 * A toleration counts from the timeAdded of its taint, or from the start of the pod. */
static int64_t get_dumped_eviction_time(const struct apiserver *api, const struct pod *pod)
{
    const struct pod_history *history = pod->object->history;
    int64_t bound = history ? MAX(history->created, history->started) : 0;
    int64_t earliest = NEVER;
    EACH (time, pod->node->object->taint_times) {
        int64_t since = apiserver_to_simulated_time(api, MAX(time->added, bound));
        EACH (taint, pod->node->state.taints) {
            const struct toleration *toleration =
                tolerations_find_match(pod->spec.rules->tolerations, taint);
            if (taint->key == time->key && taint->effect == EFFECT_NO_EXECUTE && toleration &&
                toleration->duration != NEVER)
                earliest = MIN(earliest, time_add(since, toleration->duration));
        }
    }
    return earliest;
}

static void resume_eviction(struct apiserver *api, struct pod_worker *worker)
{
    const struct pod *pod = worker->pod;
    int64_t evict_at = get_dumped_eviction_time(api, pod);
    worker->evict_at = MIN(worker->evict_at, MAX(evict_at, 0));
    if (evict_at >= -MAX_CONTROL_LAG_SECONDS * SECOND)
        return;
    symbol_t name = apiserver_format_message(api, "Node %s", pod->node->name);
    apiserver_add_caveat(api, CAVEAT_DISAGREEMENT, name,
                         "%s still has pod %s/%s in the dump, whose toleration of a NoExecute "
                         "taint has expired; it is evicted at time zero.",
                         name, pod_namespace(pod), pod_name(pod));
}

static void run_pod(struct apiserver *api, struct pod_worker *worker)
{
    const struct pod *pod = worker->pod;
    worker->ready_at = pod_get_ready_time(pod);
    update_status(api, worker);
    if (pod->start_time < 0 && !pod->terminating && node_exists(pod->node))
        resume_eviction(api, worker);
    /* The replacement of a dumped pod is scheduled, so it gets a node that exists. */
    worker->eviction_may_recur = node_exists(pod->node) || !pod->object->meta.from_cluster;
    set_timer(api, worker);
}

/* Call when the pod's tolerations change, or its node is added or changes its taints. */
static void sync_pod(struct apiserver *api, struct pod_worker *worker)
{
    const struct pod *pod = worker->pod;
    if (pod->scheduled_at == NEVER)
        return;
    if (worker->node_missing && node_exists(pod->node))
        worker->evict_at = NEVER;
    update_status(api, worker);
    set_timer(api, worker);
}

/* Component */

static void add_worker(struct kubelet *kubelet, struct pod *pod)
{
    struct pod_worker *worker =
        kubelet->unused_workers.count
            ? kubelet->unused_workers.items[--kubelet->unused_workers.count]
            : arena_alloc(interner_get_arena(kubelet->api->interner), sizeof *worker);
    *worker = (struct pod_worker){.timer = {.fire = on_timer, .subject = pod},
                                  .pod = pod,
                                  .stops_at = NEVER,
                                  .evict_at = NEVER,
                                  .stale_until = -1};
    while (kubelet->workers.count < pod->id)
        VECTOR_PUSH(&kubelet->workers, NULL);
    VECTOR_PUSH(&kubelet->workers, worker);
}

/* A stale entry of the timer queue would fire for the next user of `worker` if their times were
 * equal, ahead of its turn. So a worker is reused only if all such times have passed. */
static void remove_worker(struct kubelet *kubelet, struct pod_worker *worker)
{
    const struct apiserver *api = kubelet->api;
    kubelet->workers.items[worker->pod->id] = NULL;
    if (!worker->timer.armed && worker->stale_until < api->cluster->now &&
        !api->options->without_controller_shortcuts)
        VECTOR_PUSH(&kubelet->unused_workers, worker);
    timer_cancel(&worker->timer);
}

static void on_pod(void *state, struct pod *pod, enum pod_event event)
{
    struct kubelet *kubelet = state;
    if (event == POD_EVENT_ADDED) {
        add_worker(kubelet, pod);
        return;
    }
    struct pod_worker *worker = kubelet->workers.items[pod->id];
    if (!worker) /* an earlier watcher of `event` has ended the pod */
        return;
    if (event == POD_EVENT_ENDED)
        remove_worker(kubelet, worker);
    else if (event == POD_EVENT_TERMINATING)
        set_timer(kubelet->api, worker);
    else if (event == POD_EVENT_UPDATED)
        sync_pod(kubelet->api, worker);
    else
        run_pod(kubelet->api, worker);
}

static void on_node(void *state, struct node *node, enum node_event event,
                    const struct node_state *before)
{
    struct kubelet *kubelet = state;
    if (event == NODE_EVENT_PURGED)
        map_remove(&kubelet->reported_nodes, node, NULL);
    /* A sync deletes no pod, so the node's list does not change. */
    if (event == NODE_EVENT_ADDED ||
        (before && (before->taints != node->state.taints || before->failed != node->state.failed)))
        EACH_IN (pod, &node->pods)
            sync_pod(kubelet->api, kubelet->workers.items[(*pod)->id]);
}

static symbol_t admit_prebound(void *state, const struct pod *pod, const struct node *node)
{
    return kubelet_admit_pod(((struct kubelet *)state)->api, pod, node);
}

static void *open_kubelet(struct apiserver *api)
{
    struct kubelet *kubelet = memory_alloc_zeroed(1, sizeof *kubelet);
    kubelet->api = api;
    return kubelet;
}

static void close_kubelet(void *state)
{
    struct kubelet *kubelet = state;
    VECTOR_FREE(&kubelet->workers);
    VECTOR_FREE(&kubelet->unused_workers);
    map_free(&kubelet->reported_nodes);
    free(kubelet);
}

const struct component kubelet_component = {
    .name = "kubelet",
    .open = open_kubelet,
    .close = close_kubelet,
    .pod_events = WATCH(POD_EVENT_ADDED) | WATCH(POD_EVENT_PREBOUND) | WATCH(POD_EVENT_BOUND) |
                  WATCH(POD_EVENT_UPDATED) | WATCH(POD_EVENT_TERMINATING) | WATCH(POD_EVENT_ENDED),
    .on_pod = on_pod,
    .on_node = on_node,
    .admit_prebound = admit_prebound,
};
