/* Coscheduling keeps the pods of a PodGroup waiting at Permit until `minMember` of them have a
 * node. Upstream: kubernetes-sigs/scheduler-plugins, pkg/coscheduling.
 *
 * Upstream retries a partially feasible gang forever, because the capacity that it releases
 * requeues the member that failed. Here the gang is suspended after MAX_FAILED_ROUNDS, until an
 * event occurs that could change the outcome. */
#include "engine/plugins/gang/coscheduling.h"

#include "engine/base/duration.h"
#include "engine/plugins/gang/minimums.h"
#include "engine/plugins/registry.h"

enum {
    MAX_FAILED_ROUNDS = 3,
};

/* Counters of the cluster events that could make a gang schedulable. */
struct event_counts {
    uint64_t persistent;    /* see cluster_event_is_persistent; without bindings */
    uint64_t bindings;      /* of pods */
    uint64_t permit_drains; /* times that the last pod waiting at Permit was rejected */
};

/* The state at the end of a gang's last failed round. */
struct failed_round {
    int64_t time;
    struct event_counts event_counts;
    int32_t assigned_count;
    bool had_other_waiting_pods; /* pods outside the gang were waiting at Permit */
    bool depends_on_bindings;    /* another pod's binding could change the outcome */
};

struct gang {
    const struct pod_group_object *group; /* NULL while the PodGroup does not exist */
    struct matcher *members;
    uint32_t sequence; /* of the creation of the PodGroup */
    /* Among pods of equal priority: `sequence`, or that of the last failure if `has_failed`. */
    uint32_t queue_order;
    bool has_failed; /* since the gang was last bound */
    struct gated_count gated;
    VECTOR(struct pod *) waiting_pods; /* members waiting at Permit */
    int64_t backoff_end;
    uint64_t backoff_version; /* cluster->version at the start of the backoff */
    int failed_round_count;   /* since the gang was last bound */
    struct failed_round last_failure;
    struct {
        symbol_t text; /* NULL until the first rejection */
        int32_t assigned_count, min_member;
    } suspension_message;
};

struct state {
    struct cluster *cluster;
    const struct coscheduling_args *args;
    struct map gangs; /* by namespace and name */
    struct map gangs_by_class;
    const struct pod_class *last_class; /* of the last lookup */
    struct gang *last_gang;
    struct event_counts event_counts;
    uint64_t resume_count; /* increases whenever a suspension may have ended */
    bool has_gang_awaiting_binding, has_gang_awaiting_drain; /* since the last such event */
};

static void open_plugin(void *opaque, const void *args, struct cluster *cluster)
{
    struct state *state = opaque;
    state->cluster = cluster;
    state->args = args;
}

static void close_plugin(void *opaque)
{
    struct state *state = opaque;
    EACH_ENTRY (entry, &state->gangs)
        VECTOR_FREE(&((struct gang *)entry->value)->waiting_pods);
    map_free(&state->gangs);
    map_free(&state->gangs_by_class);
}

/* Sequence numbers below 2^31 are the creation times of dumped PodGroups, which predate the run. */
static uint32_t allocate_sequence(struct state *state)
{
    return (uint32_t)INT32_MAX + permits_take_sequence(state->cluster);
}

static struct gang *get_gang(struct state *state, symbol_t namespace, symbol_t name)
{
    struct gang *gang = map_get(&state->gangs, namespace, name);
    if (gang)
        return gang;
    struct interner *interner = state->cluster->interner;
    gang = ARENA_NEW(interner_get_arena(interner), struct gang);
    gang->members = pod_index_get_selector_matcher(
        &state->cluster->index, namespace,
        selector_from_labels(interner, labels_with(interner, NULL, label_pod_group, name)));
    gang->sequence = gang->queue_order = allocate_sequence(state);
    map_put(&state->gangs, namespace, name, gang);
    return gang;
}

static struct gang *get_class_gang(struct state *state, const struct pod_class *class)
{
    struct gang *gang = map_get(&state->gangs_by_class, class, NULL);
    symbol_t name = gang ? NULL : labels_get(class->labels, label_pod_group);
    if (name && *name) {
        gang = get_gang(state, class->namespace, name);
        map_put(&state->gangs_by_class, class, NULL, gang);
    }
    return gang;
}

/* Returns NULL if `pod` has no pod-group label. */
static struct gang *get_pod_gang(struct state *state, const struct pod *pod)
{
    if (pod->class != state->last_class) {
        state->last_class = pod->class;
        state->last_gang = get_class_gang(state, pod->class);
    }
    return state->last_gang;
}

/* Returns NULL if `pod` has no pod-group label or its PodGroup does not exist. */
static struct gang *find_pod_gang(struct state *state, const struct pod *pod)
{
    struct gang *gang = get_pod_gang(state, pod);
    return gang && gang->group ? gang : NULL;
}

/* Counts the members of `gang` that are bound or waiting at Permit. */
static int32_t count_assigned(struct state *state, const struct gang *gang)
{
    int32_t count = 0;
    const struct node_counts *placed =
        matcher_get_node_counts(&state->cluster->index, gang->members, PODS_ALL);
    EACH_IN (entry, &placed->entries)
        count += entry->count;
    return count;
}

static const uint32_t *get_group_order(void *opaque, const struct pod *pod)
{
    const struct gang *gang = get_pod_gang(opaque, pod);
    return gang ? &gang->queue_order : NULL;
}

/* The priority decides the upper half, and the order of the pod or its gang is the lower one. */
static int64_t get_queue_rank(void *opaque, const struct pod *pod)
{
    uint32_t sequence = allocate_sequence(opaque);
    const uint32_t *gang_order = get_group_order(opaque, pod);
    return (-1 - (int64_t)pod_priority(pod)) * (INT64_C(1) << 32) +
           (gang_order ? *gang_order : sequence);
}

/* Cluster events */

static void count_event(struct state *state, const struct cluster_event *event)
{
    if (event->kind == CLUSTER_EVENT_POD_BOUND) {
        state->event_counts.bindings++;
        state->resume_count += state->has_gang_awaiting_binding;
        state->has_gang_awaiting_binding = false;
    } else if (cluster_event_is_persistent(event)) {
        state->event_counts.persistent++;
        state->resume_count++;
    } else if (!event->is_reservation && !state->cluster->permits.waiting_count) {
        state->event_counts.permit_drains++;
        state->resume_count += state->has_gang_awaiting_drain;
        state->has_gang_awaiting_drain = false;
    }
}

static void handle_event(void *opaque, const struct cluster_event *event)
{
    struct state *state = opaque;
    count_event(state, event);
    if (event->kind != CLUSTER_EVENT_POD_GROUP)
        return;
    const struct object *object = event->after ? event->after : event->before;
    struct gang *gang = get_gang(state, object->namespace, object->name);
    gang->group = (const struct pod_group_object *)event->after;
    if (gang->group && gang->group->created > 0)
        gang->sequence = (uint32_t)MIN(gang->group->created, INT32_MAX);
    if (!gang->has_failed)
        gang->queue_order = gang->sequence;
}

static bool is_suspended(const struct state *state, const struct gang *gang)
{
    const struct failed_round *last_failure = &gang->last_failure;
    return gang->failed_round_count >= MAX_FAILED_ROUNDS &&
           last_failure->event_counts.persistent == state->event_counts.persistent &&
           (!last_failure->depends_on_bindings ||
            last_failure->event_counts.bindings == state->event_counts.bindings) &&
           (!last_failure->had_other_waiting_pods ||
            last_failure->event_counts.permit_drains == state->event_counts.permit_drains);
}

static bool may_complete_gang(const struct cluster_event *event)
{
    return event->kind & (CLUSTER_EVENT_POD_BOUND | CLUSTER_EVENT_POD_GROUP);
}

static bool get_queueing_hint(void *opaque, struct cluster *cluster, const struct pod *pod,
                              const struct cluster_event *event)
{
    (void)cluster;
    struct state *state = opaque;
    const struct gang *gang = get_pod_gang(state, pod);
    if (gang && gang->failed_round_count >= MAX_FAILED_ROUNDS)
        return !is_suspended(state, gang);
    return may_complete_gang(event);
}

static uint64_t get_hint_version(const void *opaque, const struct cluster_event *event)
{
    const struct state *state = opaque;
    return 2 * (state->resume_count + 1) + may_complete_gang(event);
}

/* PreFilter */

/* Appends to the empty `message`. Every member of a backlog gets this text on every retry. */
static void append_suspension_message(const struct state *state, struct gang *gang,
                                      struct string_buffer *message)
{
    const struct pod_group_object *group = gang->group;
    int32_t assigned_count = gang->last_failure.assigned_count;
    if (gang->suspension_message.text &&
        gang->suspension_message.assigned_count == assigned_count &&
        gang->suspension_message.min_member == group->min_member) {
        string_buffer_append(message, gang->suspension_message.text);
        return;
    }
    string_buffer_printf(
        message,
        "podGroup %s/%s failed recently: only %d of the %d pods that it needs found a node",
        group->meta.namespace, group->meta.name, assigned_count, group->min_member);
    gang->suspension_message.text =
        intern_string(state->cluster->interner, string_buffer_get(message));
    gang->suspension_message.assigned_count = assigned_count;
    gang->suspension_message.min_member = group->min_member;
}

static enum pre_filter_status pre_filter(void *opaque, struct cycle *cycle)
{
    struct state *state = opaque;
    struct gang *gang = find_pod_gang(state, cycle->pod);
    if (!gang)
        return PRE_FILTER_SKIP;
    const struct object *group = &gang->group->meta;
    cycle->retry_policy = RETRY_UNCACHEABLE;
    /* A new member ends the suspension, unless its cycle is only hypothetical. */
    bool is_new_member = cycle->pod->created_at > gang->last_failure.time;
    if (is_new_member && !state->cluster->transaction) {
        state->resume_count += is_suspended(state, gang);
        gang->last_failure.event_counts.persistent = UINT64_MAX;
    }

    if (!is_new_member && is_suspended(state, gang)) {
        append_suspension_message(state, gang, &cycle->message);
    } else if (state->cluster->now < gang->backoff_end) {
        string_buffer_printf(&cycle->message, "podGroup %s/%s failed recently", group->namespace,
                             group->name);
        if (gang->backoff_version != state->cluster->version)
            cycle->retry_policy = RETRY_TIME_DEPENDENT;
    } else if (!gang->waiting_pods.count) {
        gang_check_minimums(state->cluster, gang->group, gang->members, &gang->gated, cycle->pod,
                            &cycle->message);
    }
    return string_buffer_length(&cycle->message) ? PRE_FILTER_REJECT : PRE_FILTER_SUCCESS;
}

/* Permit, Unreserve and PostFilter */

static void push_permit_request(struct state *state, enum permit_action action, struct pod *pod,
                                const char *reason)
{
    permits_add_request(state->cluster,
                        (struct permit_request){action, pod, &plugin_coscheduling, reason});
}

static void release_waiting_pods(struct state *state, struct gang *gang, enum permit_action action,
                                 const char *reason)
{
    EACH_IN (pod, &gang->waiting_pods)
        push_permit_request(state, action, *pod, reason);
    gang->waiting_pods.count = 0;
}

/* Rejects the waiting members of `gang` with `reason`. `pod` is the member that failed. */
static void fail_round(struct state *state, struct gang *gang, const struct pod *pod,
                       const char *reason)
{
    struct cluster *cluster = state->cluster;
    const struct pod_rules *rules = pod->spec.rules;
    gang->has_failed = true;
    gang->queue_order = allocate_sequence(state);
    if (!gang->waiting_pods.count)
        return;
    gang->failed_round_count = MIN(gang->failed_round_count + 1, MAX_FAILED_ROUNDS);
    gang->last_failure = (struct failed_round){
        .time = cluster->now,
        .event_counts = state->event_counts,
        .assigned_count = count_assigned(state, gang),
        .had_other_waiting_pods = cluster->permits.waiting_count > gang->waiting_pods.count,
        .depends_on_bindings = rules->terms[TERMS_REQUIRED_AFFINITY] || rules->spread ||
                               cluster->nominations.nodes.count,
    };
    state->has_gang_awaiting_binding |= gang->last_failure.depends_on_bindings;
    state->has_gang_awaiting_drain |= gang->last_failure.had_other_waiting_pods;
    release_waiting_pods(state, gang, PERMIT_REJECT, reason);
}

static enum permit_status permit_pod(void *opaque, struct cycle *cycle, int64_t *timeout)
{
    struct state *state = opaque;
    struct gang *gang = get_pod_gang(state, cycle->pod);
    if (!gang)
        return PERMIT_STATUS_SUCCESS;
    if (!gang->group) {
        string_buffer_append(&cycle->message, "PodGroup not found");
        return PERMIT_STATUS_REJECT;
    }
    if (count_assigned(state, gang) >= gang->group->min_member) {
        state->resume_count += is_suspended(state, gang);
        gang->failed_round_count = 0;
        gang->has_failed = false;
        gang->queue_order = gang->sequence;
        release_waiting_pods(state, gang, PERMIT_ALLOW, NULL);
        return PERMIT_STATUS_SUCCESS;
    }
    /* The first member to wait activates the others. */
    if (!gang->waiting_pods.count)
        EACH_IN (class, &gang->members->classes)
            EACH_IN (pod, &(*class)->pods)
                push_permit_request(state, PERMIT_ACTIVATE, *pod, NULL);
    VECTOR_PUSH(&gang->waiting_pods, cycle->pod);
    *timeout = gang->group->timeout ? gang->group->timeout : state->args->timeout;
    return PERMIT_STATUS_WAIT;
}

static void unreserve_pod(void *opaque, const struct pod *pod)
{
    struct state *state = opaque;
    /* A placeholder in a transaction is not a member, so its rollback fails no round. */
    struct gang *gang = state->cluster->transaction ? NULL : get_pod_gang(state, pod);
    if (gang)
        fail_round(state, gang, pod, "rejection in Unreserve");
}

/* Returns true if so many members are unassigned that one failure rejects the whole gang. */
static bool exceeds_reject_percentage(struct state *state, const struct gang *gang)
{
    int64_t min_member = gang->group->min_member;
    return (min_member - count_assigned(state, gang)) * 100 >
           min_member * state->args->reject_percentage;
}

/* Never makes the pod schedulable; commit_post_filter rejects the rest of its gang. */
static enum plugin_status post_filter(void *opaque, struct cycle *cycle,
                                      const struct framework_handle *handle,
                                      struct post_filter_result *result)
{
    (void)opaque, (void)cycle, (void)handle, (void)result;
    return PLUGIN_UNSCHEDULABLE;
}

static void commit_post_filter(void *opaque, const struct cycle *cycle)
{
    const struct pod *pod = cycle->pod;
    struct state *state = opaque;
    struct gang *gang = find_pod_gang(state, pod);
    if (!gang || !exceeds_reject_percentage(state, gang) || is_suspended(state, gang))
        return;
    fail_round(state, gang, pod, "optimistic rejection in PostFilter");
    int64_t now = state->cluster->now;
    if (state->args->backoff && gang->backoff_end <= now &&
        gang_count_members(gang->members) >= gang->group->min_member) {
        gang->backoff_end = time_add(now, state->args->backoff);
        gang->backoff_version = state->cluster->version;
    }
}

static void describe_post_filter(void *opaque, const struct cycle *cycle, struct string_buffer *out)
{
    const struct pod *pod = cycle->pod;
    const struct gang *gang = find_pod_gang(opaque, pod);
    if (!gang)
        string_buffer_append(out, "can not find pod group");
    else if (exceeds_reject_percentage(opaque, gang))
        string_buffer_printf(
            out,
            "PodGroup %s/%s gets rejected due to Pod %s is unschedulable even after "
            "PostFilter",
            pod_namespace(pod), gang->group->meta.name, pod_name(pod));
}

const struct plugin plugin_coscheduling = {
    .name = "Coscheduling",
    .points = AT(QUEUE_SORT) | AT(PRE_FILTER) | AT(POST_FILTER) | AT(RESERVE) | AT(PERMIT),
    .state_size = sizeof(struct state),
    .open = open_plugin,
    .close = close_plugin,
    .queue_rank = get_queue_rank,
    .get_group_order = get_group_order,
    .pre_filter = pre_filter,
    .post_filter = post_filter,
    .describe_post_filter = describe_post_filter,
    .commit_post_filter = commit_post_filter,
    .permit = permit_pod,
    .unreserve = unreserve_pod,
    .on_event = handle_event,
    .events_to_register = ~0U,
    .queueing_hint = get_queueing_hint,
    .get_hint_version = get_hint_version,
    .reads_own_state = true,
};
