/* kubectl retries a rejected eviction every five seconds, indefinitely. A retry can succeed only
 * after a budget has changed, so a drain waits for that, and then for its next retry time. */
#include "engine/controllers/drain/drain.h"

#include "engine/apiserver/apiserver.h"

#define RETRY_PERIOD (5 * SECOND)

enum {
    REFUSAL_HASH_BITS = 8,
};

/* The first pod that a budget keeps on the node. */
struct blocker {
    const struct pod *pod;
    const struct pod_class *class; /* of `pod`; for its namespace */
    symbol_t reason;
};

struct remaining_pod {
    struct pod *pod;
    /* Those of `pod` at its last refusal; `class` is NULL if it may have changed since. */
    const struct pod_class *class;
    bool is_ready;
};

/* The budgets give the same refusal to all running pods of one class and readiness. */
struct cached_refusal {
    const struct pod_class *class;
    bool is_ready;
    uint64_t eviction_version, scale_version;
    symbol_t reason;
};

struct drain {
    struct drains *drains;
    struct node *node;
    int64_t start_time, grace;
    struct timer retry_timer;
    VECTOR(struct remaining_pod) remaining; /* empty once the drain has ended */
    VECTOR(struct blocker) blockers;        /* at the last attempt */
};

struct drains {
    struct apiserver *api;
    struct map by_node;               /* the drains in progress */
    VECTOR(struct drain *) blocked;   /* in order of their start; includes some that have ended */
    VECTOR(struct blocker) abandoned; /* of the drains that were abandoned */
    uint64_t seen_eviction_version;
    struct cached_refusal refusals[1 << REFUSAL_HASH_BITS];
};

static struct drains *get_drains(const struct apiserver *api)
{
    return apiserver_get_component(api, &drain_component);
}

static void finish_drain(struct apiserver *api, struct drain *drain)
{
    map_remove(&get_drains(api)->by_node, drain->node, NULL);
    timer_cancel(&drain->retry_timer);
    VECTOR_FREE(&drain->remaining);
    VECTOR_FREE(&drain->blockers);
}

static void add_blocker(struct drain *drain, const struct remaining_pod *entry, symbol_t reason)
{
    EACH_IN (blocker, &drain->blockers)
        if (blocker->reason == reason && blocker->class->namespace == entry->class->namespace)
            return;
    VECTOR_PUSH(&drain->blockers, (struct blocker){entry->pod, entry->class, reason});
}

static struct cached_refusal *get_refusal_slot(struct drains *drains, const struct pod_class *class)
{
    uint64_t hash = UINT64_C(0x9e3779b97f4a7c15) * (uintptr_t) class;
    return &drains->refusals[hash >> (64 - REFUSAL_HASH_BITS)];
}

/* Like apiserver_evict_pod. Most retries are decided without a cache miss on the pod. */
static symbol_t evict_pod(const struct drain *drain, struct remaining_pod *entry)
{
    struct apiserver *api = drain->drains->api;
    uint64_t eviction_version = apiserver_get_eviction_version(api);
    uint64_t scale_version = api->cluster->budget_changes.scale_version;
    const struct cached_refusal *cached = get_refusal_slot(drain->drains, entry->class);
    if (entry->class && cached->class == entry->class && cached->is_ready == entry->is_ready &&
        cached->eviction_version == eviction_version && cached->scale_version == scale_version)
        return cached->reason;
    struct pod *pod = entry->pod;
    symbol_t reason = pod_has_ended(pod) ? NULL : apiserver_evict_pod(api, pod, drain->grace);
    if (!reason)
        return NULL;
    *entry = (struct remaining_pod){pod, pod->class, pod->ready};
    if (!api->options->without_controller_shortcuts)
        *get_refusal_slot(drain->drains, pod->class) = (struct cached_refusal){
            pod->class, pod->ready, eviction_version, scale_version, reason};
    return reason;
}

static void evict_pods(struct apiserver *api, struct drain *drain)
{
    uint32_t kept_count = 0;
    drain->blockers.count = 0;
    EACH_IN (entry, &drain->remaining) {
        symbol_t refusal = evict_pod(drain, entry);
        if (!refusal)
            continue;
        add_blocker(drain, entry, refusal);
        drain->remaining.items[kept_count++] = *entry;
    }
    drain->remaining.count = kept_count;
    if (!kept_count) {
        apiserver_report(api, &notice_drained, "every pod of node %s has been evicted",
                         drain->node->name);
        finish_drain(api, drain);
    }
}

static void report_blocking_reason(struct apiserver *api, const struct drain *drain,
                                   const struct notice_kind *kind)
{
    struct string_buffer blockers = {0};
    EACH_IN (blocker, &drain->blockers)
        string_buffer_printf(&blockers, "%s%s/%s: %s", string_buffer_length(&blockers) ? "; " : "",
                             pod_namespace(blocker->pod), pod_name(blocker->pod), blocker->reason);
    uint32_t count = drain->remaining.count;
    apiserver_report(api, kind, "the drain of node %s is %s with %u pod%s left: %s",
                     drain->node->name, kind->name, count, count == 1 ? "" : "s",
                     string_buffer_get(&blockers));
    string_buffer_free(&blockers);
}

static void on_retry_timer(struct apiserver *api, struct timer *timer)
{
    evict_pods(api, CONTAINER_OF(timer, struct drain, retry_timer));
}

void drain_start(struct apiserver *api, struct node *node, int64_t grace)
{
    drain_start_filtered(api, node, grace, NULL);
}

void drain_start_filtered(struct apiserver *api, struct node *node, int64_t grace,
                          eviction_filter *filter)
{
    struct drains *drains = get_drains(api);
    struct drain *previous = map_get(&drains->by_node, node, NULL);
    if (previous)
        finish_drain(api, previous);
    apiserver_set_node_cordoned(api, node, true);
    apiserver_delete_finished_pods(api, node, NULL);
    struct drain *drain = ARENA_NEW(interner_get_arena(api->interner), struct drain);
    *drain = (struct drain){.drains = drains,
                            .node = node,
                            .start_time = api->cluster->now,
                            .grace = grace,
                            .retry_timer.fire = on_retry_timer};
    map_put(&drains->by_node, node, NULL, drain);
    struct pod_list list = {0};
    node_list_pods(node, &list);
    EACH_IN (pod, &list.pods)
        if ((!filter || filter(api, *pod)) && pod_uses_node(*pod))
            VECTOR_PUSH(&drain->remaining, (struct remaining_pod){.pod = *pod});
    VECTOR_FREE(&list.pods);
    evict_pods(api, drain);
    if (drain->remaining.count) {
        VECTOR_PUSH(&drains->blocked, drain);
        report_blocking_reason(api, drain, &notice_blocked);
    }
}

bool drain_is_blocked(const struct apiserver *api, const struct node *node)
{
    return map_get(&get_drains(api)->by_node, node, NULL);
}

static void on_node(void *state, struct node *node, enum node_event event,
                    const struct node_state *before)
{
    struct drains *drains = state;
    bool uncordoned = before && before->unschedulable && !node->state.unschedulable;
    if (!uncordoned && event != NODE_EVENT_DELETED)
        return;
    struct drain *drain = map_get(&drains->by_node, node, NULL);
    if (!drain)
        return;
    report_blocking_reason(drains->api, drain, &notice_abandoned);
    EACH_IN (blocker, &drain->blockers)
        VECTOR_PUSH(&drains->abandoned, *blocker);
    finish_drain(drains->api, drain);
}

static void invalidate_pod(void *state, const struct pod *pod, int sign)
{
    const struct drains *drains = state;
    struct drain *drain =
        sign < 0 && drains->by_node.count ? map_get(&drains->by_node, pod->node, NULL) : NULL;
    if (drain)
        EACH_IN (entry, &drain->remaining)
            if (entry->pod == pod)
                entry->class = NULL;
}

static void schedule_retries(void *state)
{
    struct drains *drains = state;
    struct apiserver *api = drains->api;
    uint64_t version = apiserver_get_eviction_version(api);
    if (drains->seen_eviction_version == version)
        return;
    drains->seen_eviction_version = version;
    int64_t now = api->cluster->now;
    uint32_t kept_count = 0;
    EACH_IN (entry, &drains->blocked) {
        struct drain *drain = *entry;
        if (!drain->remaining.count)
            continue;
        drains->blocked.items[kept_count++] = drain;
        timer_set_if_idle(api, &drain->retry_timer,
                          time_add(now, RETRY_PERIOD - (now - drain->start_time) % RETRY_PERIOD));
    }
    drains->blocked.count = kept_count;
}

static void report_stuck_drains(void *state)
{
    struct drains *drains = state;
    EACH_IN (drain, &drains->blocked)
        if ((*drain)->remaining.count)
            report_blocking_reason(drains->api, *drain, &notice_stuck_drain);
}

/* Adds one problem for each budget, however many nodes it blocks. */
static void add_blocker_problem(const struct blocker *blocker, const char *outcome,
                                struct map *listed, struct caveat_list *out)
{
    const struct pod *pod = blocker->pod;
    if (map_get(listed, pod_namespace(pod), blocker->reason))
        return;
    map_put(listed, pod_namespace(pod), blocker->reason, out);
    struct string_buffer object = {0};
    string_buffer_printf(&object, "Node %s", pod->node->name);
    caveat_list_add(out, PROBLEM_BLOCKED_DRAIN, string_buffer_get(&object),
                    "The drain of node %s %s by %s/%s: %s.", pod->node->name, outcome,
                    pod_namespace(pod), pod_name(pod), blocker->reason);
    string_buffer_free(&object);
}

static void list_blocked_drains(void *state, struct caveat_list *out)
{
    const struct drains *drains = state;
    struct map listed = {0};
    EACH_IN (drain, &drains->blocked)
        EACH_IN (blocker, &(*drain)->blockers)
            add_blocker_problem(blocker, "is blocked", &listed, out);
    EACH_IN (blocker, &drains->abandoned)
        add_blocker_problem(blocker, "was abandoned while blocked", &listed, out);
    map_free(&listed);
}

static void *open_drains(struct apiserver *api)
{
    struct drains *drains = ARENA_NEW(interner_get_arena(api->interner), struct drains);
    drains->api = api;
    return drains;
}

static void close_drains(void *state)
{
    struct drains *drains = state;
    EACH_IN (drain, &drains->blocked) {
        VECTOR_FREE(&(*drain)->remaining);
        VECTOR_FREE(&(*drain)->blockers);
    }
    VECTOR_FREE(&drains->blocked);
    VECTOR_FREE(&drains->abandoned);
    map_free(&drains->by_node);
}

const struct component drain_component = {
    .name = "drain",
    .open = open_drains,
    .close = close_drains,
    .on_node = on_node,
    .count_pod = invalidate_pod,
    .reconcile = schedule_retries,
    .finish = report_stuck_drains,
    .list_caveats = list_blocked_drains,
};
