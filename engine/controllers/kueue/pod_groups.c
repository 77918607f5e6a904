/* The pods with one pod-group-name, or of one StatefulSet, are one workload with a pod set for each
 * role. It outlasts its pods: it holds or requests quota until they are replaced. Upstream:
 * controller/jobs/pod and statefulset. */
#include "engine/controllers/kueue/internal.h"

enum {
    NO_ROLE = -1,
};

struct member {
    struct pod *pod;
    int32_t role; /* the index of its pod set */
};

struct pod_group {
    struct workload base;
    VECTOR(struct member) members; /* those that have succeeded, or have not ended */
    const struct labels *labels;   /* of the StatefulSet or the first pod */
    int64_t created;
    int32_t total_count;
    bool has_fast_admission; /* its first pod stands for all */
    bool is_serving;         /* it never finishes */
    bool is_unretriable;
};

static struct pod_group *as_group(struct workload *workload)
{
    return (struct pod_group *)workload;
}

static bool is_stateful_set(const struct pod_group *group)
{
    return group->base.info.kind == KIND_STATEFUL_SET;
}

static bool has_annotation(const struct pod *pod, const char *key, const char *expected)
{
    symbol_t value = object_get_annotation(&pod->object->meta, key);
    return value && strcmp(value, expected) == 0;
}

/* Roles */

static bool have_same_placement(const struct pod_rules *a, const struct pod_rules *b)
{
    return a->node_selector == b->node_selector && a->required_nodes == b->required_nodes &&
           a->tolerations == b->tolerations && a->ports == b->ports && a->spread == b->spread &&
           a->priority == b->priority;
}

/* Returns the index of the pod set among `sets` for a pod that needs `shape`, or NO_ROLE. */
static int32_t find_role(const struct pod_set *sets, uint32_t set_count,
                         const struct pod_set *shape, bool compares_placement)
{
    for (uint32_t s = 0; s < set_count; s++)
        if (pod_sets_have_same_requests(&sets[s], shape) &&
            (!compares_placement || have_same_placement(sets[s].rules, shape->rules)))
            return (int32_t)s;
    return NO_ROLE;
}

static symbol_t get_role_hash(const struct pod *pod)
{
    return object_get_annotation(&pod->object->meta, KUEUE_PREFIX "role-hash");
}

/* Returns the index of the pod set of `pod`, which needs `shape`, or NO_ROLE. */
static int32_t find_exact_role(const struct pod_set *sets, uint32_t set_count,
                               const struct pod_set *shape)
{
    for (uint32_t s = 0; shape->name && s < set_count; s++)
        if (sets[s].name == shape->name)
            return (int32_t)s;
    return shape->name ? NO_ROLE : find_role(sets, set_count, shape, true);
}

static struct pod_set make_shape(struct kueue *kueue, const struct pod *pod)
{
    struct pod_set shape;
    pod_set_init(kueue, &shape, pod->spec.rules, pod->spec.resources, 1);
    shape.name = get_role_hash(pod);
    return shape;
}

/* The rules of an admitted pod have changed, so its requests may have to decide. */
static int32_t match_role(const struct workload *workload, const struct pod *pod)
{
    if (workload->set_count == 1)
        return 0;
    struct pod_set shape = make_shape(workload->kueue, pod);
    int32_t role = find_exact_role(workload->sets, workload->set_count, &shape);
    return role != NO_ROLE ? role : find_role(workload->sets, workload->set_count, &shape, false);
}

/* Kueue orders the pod sets by role hash. `first_pods` has a pod of each. */
static void order_pod_sets(struct workload *workload, const struct pod *const *first_pods)
{
    symbol_t hashes[MAX_POD_SETS];
    for (uint32_t s = 0; workload->set_count > 1 && s < workload->set_count; s++) {
        struct pod_set set = workload->sets[s];
        symbol_t hash =
            set.name ? set.name
                     : role_hash_compute(workload->kueue->api->interner, &first_pods[s]->spec);
        workload->has_assumed_set_order |= !set.name;
        uint32_t index = s;
        for (; index && strcmp(hashes[index - 1], hash) > 0; index--) {
            hashes[index] = hashes[index - 1];
            workload->sets[index] = workload->sets[index - 1];
        }
        hashes[index] = hash;
        workload->sets[index] = set;
    }
}

/* Creates the pod sets from the first `total_count` members. Returns false if there are too many
 * roles. */
static bool build_pod_sets(struct pod_group *group)
{
    struct pod_set sets[MAX_POD_SETS];
    const struct pod *first_pods[MAX_POD_SETS] = {0};
    uint32_t set_count = 0;
    uint32_t member_count = group->has_fast_admission ? 1 : (uint32_t)group->total_count;
    for (uint32_t i = 0; i < member_count; i++) {
        struct pod_set shape = make_shape(group->base.kueue, group->members.items[i].pod);
        int32_t role = find_exact_role(sets, set_count, &shape);
        if (role != NO_ROLE) {
            sets[role].count++;
            continue;
        }
        if (set_count == MAX_POD_SETS)
            return false;
        first_pods[set_count] = group->members.items[i].pod;
        sets[set_count++] = shape;
    }
    if (group->has_fast_admission)
        sets[0].count = group->total_count;
    workload_allocate_sets(&group->base, set_count);
    memcpy(group->base.sets, sets, set_count * sizeof *sets);
    order_pod_sets(&group->base, first_pods);
    return true;
}

static void submit_if_complete(struct pod_group *group)
{
    struct workload *workload = &group->base;
    const struct pod *first = group->members.items[0].pod;
    bool is_running =
        first->status != POD_COMPLETED && !pod_has_admission_gate(workload->kueue, first);
    if (is_running && !group->has_fast_admission)
        group->total_count = MIN(group->total_count, (int32_t)group->members.count);
    if (!group->has_fast_admission && group->members.count < (uint32_t)group->total_count)
        return;
    if (!build_pod_sets(group)) {
        WORKLOAD_CAVEAT(workload, PROBLEM_STUCK,
                        "has more than 8 distinct pod specs, so Kueue never admits it.");
        return;
    }
    workload_read_labels(workload, group->labels, pod_priority(first));
    if (is_running)
        workload_assume_admitted(workload, group->created);
    else
        workload_submit(workload, group->created);
}

/* Syncing */

static void remove_lost_members(struct pod_group *group)
{
    uint32_t kept_count = 0;
    EACH_IN (member, &group->members)
        if (!pod_has_ended(member->pod) ||
            (member->pod->status == POD_COMPLETED && !group->is_serving))
            group->members.items[kept_count++] = *member;
    group->members.count = kept_count;
}

static void handle_excess_pod(struct pod_group *group, struct pod *pod)
{
    struct apiserver *api = group->base.kueue->api;
    if (is_stateful_set(group))
        WORKLOAD_CAVEAT(&group->base, CAVEAT_NOT_MODELLED,
                        "is scaled up, which Kueue rejects; its added pods stay gated.");
    else
        apiserver_delete_pod(api, pod, POD_DELETED, GRACE_PERIOD_DEFAULT,
                             intern_string(api->interner, "Excess pod deleted"));
}

/* Gives each new member a role, or deletes it if the role is full. */
static void assign_roles(struct pod_group *group)
{
    const struct workload *workload = &group->base;
    int32_t counts[MAX_POD_SETS] = {0};
    EACH_IN (member, &group->members)
        if (member->role != NO_ROLE && !member->pod->terminating)
            counts[member->role]++;
    EACH_IN (member, &group->members) {
        int32_t role = member->role == NO_ROLE ? match_role(workload, member->pod) : NO_ROLE;
        if (role == NO_ROLE)
            continue;
        if (member->pod->terminating || counts[role]++ < workload->sets[role].count)
            member->role = role;
        else if (pod_has_admission_gate(workload->kueue, member->pod))
            handle_excess_pod(group, member->pod);
    }
}

static void start_group(struct workload *workload)
{
    EACH_IN (member, &as_group(workload)->members)
        if (member->role != NO_ROLE)
            pod_start(workload->kueue, member->pod, &workload->sets[member->role]);
}

static void stop_group(struct workload *workload, symbol_t message)
{
    EACH_IN (member, &as_group(workload)->members)
        pod_stop(workload->kueue, member->pod, message);
}

static void end_group(struct pod_group *group, enum kueue_state state)
{
    struct kueue *kueue = group->base.kueue;
    map_remove(is_stateful_set(group) ? &kueue->stateful_sets : &kueue->pod_groups,
               group->base.info.namespace, group->base.info.name);
    workload_end(&group->base, state);
    VECTOR_FREE(&group->members);
}

static int32_t get_replicas(const struct workload *workload)
{
    return apiserver_get_scale(workload->kueue->api, KIND_STATEFUL_SET, workload->info.namespace,
                               workload->info.name)
        .replicas;
}

static struct pod_summary update_progress(struct pod_group *group)
{
    struct workload *workload = &group->base;
    struct pod_summary summary = {
        .is_ready = group->members.count >=
                    (group->has_fast_admission ? 1U : (uint32_t)group->total_count)};
    int32_t succeeded_counts[MAX_POD_SETS] = {0};
    int32_t succeeded_count = 0;
    bool has_live_pod = false;
    EACH_IN (member, &group->members) {
        const struct pod *pod = member->pod;
        has_live_pod |= !pod_has_ended(pod);
        summary.is_ready &= pod->ready;
        summary.is_active |=
            !pod_has_ended(pod) && pod->scheduled_at != NEVER && !pod_is_in_pending_phase(pod);
        if (pod->status == POD_COMPLETED && member->role != NO_ROLE) {
            succeeded_counts[member->role]++;
            succeeded_count++;
        }
    }
    if (!group->is_serving &&
        (succeeded_count >= group->total_count || (group->is_unretriable && !has_live_pod))) {
        end_group(group, KUEUE_FINISHED);
        return summary;
    }
    for (uint32_t s = 0; s < workload->set_count; s++)
        workload_set_reclaimable(workload, &workload->sets[s], succeeded_counts[s]);
    return summary;
}

static struct pod_summary sync_group(struct workload *workload)
{
    struct pod_group *group = as_group(workload);
    remove_lost_members(group);
    if (!group->members.count && (workload->info.state == KUEUE_INCOMPLETE ||
                                  (is_stateful_set(group) && !get_replicas(workload))))
        end_group(group, KUEUE_DELETED);
    if (group->members.count && workload->info.state == KUEUE_INCOMPLETE)
        submit_if_complete(group);
    if (workload->info.state == KUEUE_INCOMPLETE || workload_has_ended(workload))
        return (struct pod_summary){0};
    assign_roles(group);
    if (workload->info.state == KUEUE_ADMITTED)
        start_group(workload);
    return update_progress(group);
}

static void free_group(struct workload *workload)
{
    VECTOR_FREE(&as_group(workload)->members);
}

static const struct integration group_integration = {
    .size = sizeof(struct pod_group),
    .start = start_group,
    .stop = stop_group,
    .sync = sync_group,
    .free_state = free_group,
};

/* Creation */

static int32_t read_total_count(struct kueue *kueue, const struct pod *pod)
{
    symbol_t text = object_get_annotation(&pod->object->meta, KUEUE_PREFIX "pod-group-total-count");
    char *end = NULL;
    long long count = text ? strtoll(text, &end, 10) : 0;
    if (count > 0 && count <= INT32_MAX && !*end)
        return (int32_t)count;
    apiserver_fail(kueue->api, &pod->object->meta,
                   "Pod %s/%s has the label " LABEL_KUEUE_POD_GROUP ", so it needs the "
                   "annotation " KUEUE_PREFIX "pod-group-total-count with an integer above 0",
                   pod_namespace(pod), pod_name(pod));
    return 1;
}

static struct pod_group *create_group(struct kueue *kueue, const struct pod *pod,
                                      const struct object *meta, symbol_t local_queue)
{
    struct pod_group *group =
        as_group(workload_create(kueue, &group_integration, meta, local_queue));
    group->labels = meta->labels;
    group->total_count =
        is_stateful_set(group) ? MAX(get_replicas(&group->base), 1) : read_total_count(kueue, pod);
    group->base.info.pod_count = group->total_count;
    group->has_fast_admission =
        is_stateful_set(group) ||
        has_annotation(pod, KUEUE_PREFIX "pod-group-fast-admission", "true");
    group->is_serving =
        is_stateful_set(group) || has_annotation(pod, KUEUE_PREFIX "pod-group-serving", "true");
    const struct kueue_workload_object *dumped = workload_objects_claim(
        kueue, meta->namespace, KIND_OTHER, labels_get(pod->labels, kueue->keys.pod_group));
    if (dumped)
        workload_objects_restore(&group->base, dumped);
    return group;
}

static bool has_unfinished_workload(const struct kueue *kueue, const struct pod *pod)
{
    const struct object *object =
        apiserver_find_object(kueue->api, KIND_KUEUE_WORKLOAD, pod_namespace(pod),
                              labels_get(pod->labels, kueue->keys.pod_group));
    return object && !((const struct kueue_workload_object *)object)->is_finished;
}

struct workload *pod_groups_add_pod(struct kueue *kueue, struct pod *pod,
                                    const struct object *stateful_set, symbol_t local_queue)
{
    struct object meta = {.name = labels_get(pod->labels, kueue->keys.pod_group),
                          .namespace = pod_namespace(pod),
                          .labels = pod->labels};
    struct map *groups = stateful_set ? &kueue->stateful_sets : &kueue->pod_groups;
    if (stateful_set)
        meta = *stateful_set;
    struct pod_group *group = map_get(groups, meta.namespace, meta.name);
    if (!group && pod_had_finished(pod->object) && !has_unfinished_workload(kueue, pod))
        return NULL;
    if (!group) {
        group = create_group(kueue, pod, &meta, local_queue);
        map_put(groups, meta.namespace, meta.name, group);
    }
    group->created = pod_get_dumped_creation_time(pod);
    group->is_unretriable |= has_annotation(pod, KUEUE_PREFIX "retriable-in-group", "false");
    VECTOR_PUSH(&group->members, (struct member){pod, NO_ROLE});
    workload_mark_dirty(&group->base);
    return &group->base;
}

bool pod_group_awaits_pods(const struct workload *workload)
{
    if (workload->integration != &group_integration || workload->info.state != KUEUE_ADMITTED)
        return false;
    EACH_IN (member, &((const struct pod_group *)workload)->members)
        if (!pod_has_ended(member->pod))
            return false;
    return true;
}
