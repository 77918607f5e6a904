/* A pod's status. */
#include "engine/model/request.h"
#include "sim/load/kinds/pod_internal.h"

/* Returns the first item of the list `status[key]` whose `field` equals `text`, or NULL. */
static const struct value *find_entry(const struct value *status, const char *key,
                                      const char *field, const char *text)
{
    const struct value *list = value_find(status, key);
    EACH_CHILD (item, list)
        if (value_field_equals(item, field, text))
            return item;
    return NULL;
}

/* Returns the union of `a` and `b`, with the larger amount for each name. */
static const struct amounts *max_amounts(struct reader *in, const struct amounts *a,
                                         const struct amounts *b)
{
    if (!a || !b || amounts_equal(a, b))
        return a ? a : b;
    const struct amounts *either = amounts_with_defaults(in->interner, a, b);
    struct amount *items = arena_copy(&in->scratch, either->items, either->count * sizeof *items);
    for (size_t i = 0; i < either->count; i++)
        items[i].milli = MAX(items[i].milli, amounts_get(b, items[i].name));
    return amounts_make(in->interner, items, either->count);
}

static const struct amounts *read_optional_amounts(struct reader *in, const struct value *value)
{
    const struct amounts *amounts = NULL;
    if (value)
        read_amounts(in, value, &amounts);
    return amounts;
}

static const struct value *find_container_status(const struct value *status,
                                                 const struct container *container)
{
    const char *list =
        container->role == CONTAINER_REGULAR ? "containerStatuses" : "initContainerStatuses";
    return find_entry(status, list, "name", container->name);
}

static bool is_resize_infeasible(const struct value *status)
{
    return value_field_equals(find_entry(status, "conditions", "type", "PodResizePending"),
                              "reason", "Infeasible");
}

const struct amounts *read_status_requests(struct reader *in, const struct value *status,
                                           const struct container *container)
{
    const struct value *entry = find_container_status(status, container);
    const struct value *resources = value_find_non_null(entry, "resources");
    if (!resources || !reader_is_enabled(in, FEATURE_GATE(in_place_pod_vertical_scaling)))
        return NULL;
    const struct amounts *status_requests =
        max_amounts(in, read_optional_amounts(in, value_find_non_null(resources, "requests")),
                    read_optional_amounts(in, value_find_non_null(entry, "allocatedResources")));
    if (!is_resize_infeasible(status))
        status_requests = max_amounts(in, container->requests, status_requests);
    if (amounts_equal(status_requests, container->requests))
        return NULL;
    return status_requests ? status_requests : intern_empty_list();
}

enum request_source {
    SOURCE_SPEC,
    SOURCE_ALLOCATED,
    SOURCE_ACTUATED,
};

/* Returns the requests of `source` in `status`, which is a pod's or a container's, or NULL. */
static const struct amounts *read_source_requests(struct reader *in, const struct value *status,
                                                  enum request_source source)
{
    const struct value *actuated = value_find_non_null(value_find(status, "resources"), "requests");
    if (source == SOURCE_SPEC)
        return NULL;
    return read_optional_amounts(in, source == SOURCE_ACTUATED && actuated
                                         ? actuated
                                         : value_find_non_null(status, "allocatedResources"));
}

/* Returns the containers' total requests according to `source`. */
static const struct amounts *sum_source_requests(struct reader *in, const struct value *status,
                                                 const struct containers *containers,
                                                 enum request_source source)
{
    struct containers *copy = arena_copy(&in->scratch, containers,
                                         sizeof *copy + containers->count * sizeof *copy->items);
    for (struct container *container = copy->items; container < copy->items + copy->count;
         container++) {
        const struct amounts *requests =
            read_source_requests(in, find_container_status(status, container), source);
        if (requests || is_resize_infeasible(status))
            container->requests = requests;
    }
    struct pod_resources resources = {.containers = copy};
    struct resource_names names = {0};
    const struct amounts *totals = NULL;
    pod_request_names(&resources, &names);
    EACH_IN (name, &names.names) {
        struct amount total = {*name, pod_request(&resources, *name, 0)};
        if (total.milli != REQUEST_ABSENT)
            totals = max_amounts(in, totals, amounts_make(in->interner, &total, 1));
    }
    VECTOR_FREE(&names.names);
    return totals;
}

/* Returns `totals` with the amounts of `replacements` for the names in `pod_level`. */
static const struct amounts *replace_pod_level(struct reader *in, const struct amounts *totals,
                                               const struct amounts *pod_level,
                                               const struct amounts *replacements)
{
    EACH (request, pod_level) {
        struct amount replacement = {request->name, amounts_get(replacements, request->name)};
        totals = amounts_with_defaults(in->interner, amounts_make(in->interner, &replacement, 1),
                                       totals);
    }
    return totals;
}

static bool has_resized_container(struct reader *in, const struct value *status,
                                  const struct containers *containers)
{
    EACH (container, containers)
        if (container->role == CONTAINER_INIT ? read_status_requests(in, status, container)
                                              : container->status_requests)
            return true;
    return false;
}

/* Returns the largest of the containers' spec, allocated and actuated totals, or NULL if the sum
 * over the containers applies. The last two are the pod's own totals if `status` has both. */
static const struct amounts *read_maximum_totals(struct reader *in, const struct value *status,
                                                 const struct containers *containers)
{
    bool is_resizing = has_resized_container(in, status, containers);
    bool has_pod_totals = value_find_non_null(status, "allocatedResources") &&
                          value_find_non_null(value_find(status, "resources"), "requests") &&
                          reader_is_enabled(in, FEATURE_GATE(in_place_pod_level_scaling));
    if (!containers || (!is_resizing && !has_pod_totals) ||
        !reader_is_enabled(in, FEATURE_GATE(resize_maximum_per_pod)))
        return NULL;
    const struct amounts *spec_totals = sum_source_requests(in, NULL, containers, SOURCE_SPEC);
    const struct amounts *totals = is_resize_infeasible(status) ? NULL : spec_totals;
    for (enum request_source source = SOURCE_ALLOCATED; source <= SOURCE_ACTUATED; source++)
        totals = max_amounts(in, totals,
                             has_pod_totals ? read_source_requests(in, status, source)
                                            : sum_source_requests(in, status, containers, source));
    if (!is_resizing && amounts_equal(totals, spec_totals))
        return NULL;
    /* A resource that only the spec of an infeasible resize has counts as 0. */
    return replace_pod_level(in, totals, spec_totals, totals);
}

const struct amounts *read_status_totals(struct reader *in, const struct value *status,
                                         const struct pod_resources *resources)
{
    const struct amounts *totals = read_maximum_totals(in, status, resources->containers);
    const struct amounts *pod_level = resources->requests;
    if (pod_level && value_find_non_null(status, "resources") &&
        reader_is_enabled(in, FEATURE_GATE(in_place_pod_level_scaling))) {
        pod_level = is_resize_infeasible(status) ? NULL : pod_level;
        for (enum request_source source = SOURCE_ALLOCATED; source <= SOURCE_ACTUATED; source++)
            pod_level = max_amounts(in, pod_level, read_source_requests(in, status, source));
    }
    if (!totals && amounts_equal(pod_level, resources->requests))
        return NULL;
    return replace_pod_level(in, totals, resources->requests, pod_level);
}

static bool read_conditions(struct reader *in, const struct value *value, void *out)
{
    struct pod_history *history = out;
    bool ok = reader_expect(in, value, VALUE_LIST);
    EACH_CHILD (condition, value) {
        bool is_true = value_field_equals(condition, "status", "True");
        const struct value *status = value_find_non_null(condition, "status");
        ok &= !status || reader_expect(in, status, VALUE_STRING);
        if (value_field_equals(condition, "type", "Ready")) {
            const struct value *since = value_find_non_null(condition, "lastTransitionTime");
            history->not_ready = !is_true;
            ok &=
                !since || read_past_time(in, since,
                                         is_true ? &history->ready_since : &history->unready_since);
        } else if (value_field_equals(condition, "type", "PodScheduled")) {
            history->unschedulable =
                !is_true && value_field_equals(condition, "reason", "Unschedulable");
        } else if (is_true && value_field_equals(condition, "type", "DisruptionTarget")) {
            history->preempted = value_field_equals(condition, "reason", "PreemptionByScheduler");
            history->evicted = value_field_equals(condition, "reason", "EvictionByEvictionAPI") ||
                               value_field_equals(condition, "reason", "DeletionByTaintManager");
        }
    }
    return ok;
}

/* Stores the highest restart count of any container, by which a ReplicaSet ranks its pods. */
static bool read_restarts(struct reader *in, const struct value *value, void *out)
{
    int32_t *max = out;
    bool ok = reader_expect(in, value, VALUE_LIST);
    EACH_CHILD (container, value) {
        const struct value *count = value_find_non_null(container, "restartCount");
        int32_t restarts = 0;
        ok &= !count || read_count(in, count, &restarts);
        *max = MAX(*max, restarts);
    }
    return ok;
}

static bool is_read_condition(const struct value *conditions, const struct value *condition)
{
    (void)conditions;
    const char *type = value_find_string(condition, "type");
    return (type && word_list_contains(type, "Ready DisruptionTarget PodResizePending")) ||
           value_field_equals(condition, "reason", "Unschedulable");
}

/* Reads the time `key` of the `terminated` entry in `state`, a container's state or lastState. */
static int64_t read_termination_time(struct reader *in, const struct value *state, const char *key)
{
    const struct value *value = value_find_non_null(value_find(state, "terminated"), key);
    int64_t time = 0;
    if (value)
        read_past_time(in, value, &time);
    return time;
}

/* Returns true if `container` is in a back-off, or has failed again since its pod became unready.
 */
static bool is_failing(struct reader *in, const struct value *container,
                       const struct pod_history *history)
{
    const char *reason =
        value_find_string(value_find(value_find(container, "state"), "waiting"), "reason");
    if (reason &&
        word_list_contains(
            reason,
            "CrashLoopBackOff ImagePullBackOff ErrImagePull ErrImageNeverPull InvalidImageName "
            "CreateContainerConfigError CreateContainerError RunContainerError"))
        return true;
    int64_t last_start = read_termination_time(in, value_find(container, "lastState"), "startedAt");
    const struct value *restarts = value_find_non_null(container, "restartCount");
    return history->unready_since && last_start >= history->unready_since && restarts &&
           restarts->type == VALUE_NUMBER && strtol(restarts->text, NULL, 10) > 1;
}

static void read_container_states(struct reader *in, const struct value *status,
                                  struct pod_history *history)
{
    bool has_failure = false;
    EACH_CHILD (container, value_find(status, "initContainerStatuses"))
        has_failure |= is_failing(in, container, history);
    EACH_CHILD (container, value_find(status, "containerStatuses")) {
        has_failure |= is_failing(in, container, history);
        int64_t finished = read_termination_time(in, value_find(container, "state"), "finishedAt");
        history->finished = MAX(history->finished, finished);
    }
    if (!has_failure)
        return;
    history->not_ready = true;
    history->health = history->phase == PHASE_PENDING ? HEALTH_NEVER_STARTS : HEALTH_CRASH_LOOP;
}

static bool read_is_updated(struct reader *in, const struct value *value, void *out)
{
    int64_t generation = 0;
    bool ok = read_int64(in, value, &generation);
    *(bool *)out = generation > 1;
    return ok;
}

static const struct field waiting_fields[] = {KEPT("reason", REDACT(NONE)), {0}};
static const struct field terminated_fields[] = {KEPT("startedAt finishedAt", REDACT(NONE)), {0}};

static const struct field container_state_fields[] = {
    KEPT("waiting", CHILDREN(waiting_fields)),
    KEPT("terminated", CHILDREN(terminated_fields)),
    {0},
};

static const struct field container_status_fields[] = {
    KEPT("state lastState", CHILDREN(container_state_fields)),
    KEPT("name", REDACT(NAME)),
    KEPT("restartCount allocatedResources", REDACT(NONE)),
    KEPT("resources", CHILDREN(requirements_fields)),
    {0},
};

static const char *const phase_names[] = {"Pending", "Running", "Succeeded",
                                          "Failed",  "Unknown", NULL};

const struct field pod_status_fields[] = {
    CHOICE("phase", phase_names, struct pod_history, phase),
    CUSTOM("conditions", read_conditions, CHILDREN(condition_fields), KEEP_IF(is_read_condition)),
    OPTIONAL("startTime", read_past_time, struct pod_history, started, REDACT(NONE)),
    OPTIONAL("nominatedNodeName", read_symbol, struct pod_history, nominated_node, REDACT(NAME)),
    OPTIONAL("containerStatuses", read_restarts, struct pod_history, restarts,
             CHILDREN(container_status_fields)),
    KEPT("initContainerStatuses", CHILDREN(container_status_fields)),
    OPTIONAL("observedGeneration", read_is_updated, struct pod_history, spec_updated),
    KEPT("allocatedResources", REDACT(NONE)),
    KEPT("resources", CHILDREN(requirements_fields)),
    OPTIONAL("resourceClaimStatuses", read_pod_claim_statuses, struct pod_history, claim_statuses,
             CHILDREN(pod_claim_fields)),
    NESTED("extendedResourceClaimStatus", extended_claim_status_fields),
    ACCEPTED("message reason hostIP hostIPs podIP podIPs qosClass resize "
             "ephemeralContainerStatuses"),
    {0},
};

/* deletionTimestamp is the end of the grace period; the deletion was requested one grace period
 * earlier. */
static void read_deletion(struct reader *in, const struct value *metadata,
                          struct pod_history *history)
{
    const struct value *deadline = value_find_non_null(metadata, "deletionTimestamp");
    const struct value *grace = value_find_non_null(metadata, "deletionGracePeriodSeconds");
    int64_t seconds = 0;
    if (deadline && read_time(in, deadline, &history->deletion_deadline) && grace &&
        read_integer_between(in, grace, 0, INT64_MAX, &seconds))
        in->latest_time = MAX(in->latest_time, history->deletion_deadline - seconds);
}

const struct pod_history *read_pod_history(struct reader *in, const struct value *root)
{
    const struct value *metadata = value_find(root, "metadata");
    const struct value *created = value_find_non_null(metadata, "creationTimestamp");
    const struct value *status = value_find_non_null(root, "status");
    struct pod_history history = {.phase = PHASE_UNKNOWN};
    read_deletion(in, metadata, &history);
    if (created)
        read_past_time(in, created, &history.created);
    if (status)
        read_fields(in, status, pod_status_fields, &history);
    read_container_states(in, status, &history);
    /* A deletion increments the generation too. */
    history.spec_updated &= !history.deletion_deadline;
    if (!created && !value_first_child(status) && !history.deletion_deadline)
        return NULL;
    return arena_copy(interner_get_arena(in->interner), &history, sizeof history);
}
