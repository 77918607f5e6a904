/* Assigns input pods to their controllers, so that an unmodified dump is a fixed point. */
#include "engine/controllers/workload/controller.h"

enum {
    MAX_LISTED_OWNERS = 3,
};

/* A ReplicaSet or ReplicationController that adopts the ownerless pods that match its selector.
 * Adopters are chained by one label that their selector requires, or by the empty label. */
struct adopter {
    struct controller *controller;
    struct adopter *next;
};

int32_t parse_index(const char *text)
{
    char *end;
    long long number = strtoll(text, &end, 10);
    return end == text || *end || number < 0 || number >= INT32_MAX ? NO_INDEX : (int32_t)number;
}

/* A dump lacks the templates of outdated pods. If such a pod matches the new template and not the
 * dumped one, the update is treated as a rollback to the pod's revision. */
static void detect_rollback(const struct controller *self, struct owned_pod *owned)
{
    const struct pod_object *pod = owned->pod->object;
    if (!owned->revision && pod_matches_template(pod, &self->object->template) &&
        !pod_matches_template(pod, &self->original->template))
        owned->revision = self->revision;
}

void adoption_detect_rollbacks(struct controller *self)
{
    EACH_IN (owned, &self->owned_pods)
        detect_rollback(self, *owned);
}

void adoption_set_revision(struct controller *self, struct owned_pod *owned, symbol_t key)
{
    const struct workload_object *original = self->original;
    const struct pod *pod = owned->pod;
    symbol_t latest = original->history.update_revision;
    bool current = original->meta.from_cluster
                       ? !latest || labels_get(pod->labels, key) == latest
                       : pod_matches_template(pod->object, &original->template);
    owned->revision = current ? compute_template_revision(original, original->restarted_at) : 0;
    if (current && !self->revision_label)
        self->revision_label = labels_get(pod->labels, self->workloads->keys.revision_hash);
    detect_rollback(self, owned);
}

symbol_t adoption_get_revision_label(struct controller *self, uint64_t revision)
{
    const struct workload_object *original = self->original;
    if (self->revision_label &&
        revision == compute_template_revision(original, original->restarted_at))
        return self->revision_label;
    return format_revision(self, revision);
}

static void adopt_pod(struct controller *self, struct owned_pod *owned)
{
    if (self->type->adopt_pod)
        self->type->adopt_pod(self, owned);
    evidence_add_pod(self, owned);
}

static void attach_pod(struct controller *self, struct pod *pod)
{
    struct owned_pod *owned = owned_pod_create(self, pod);
    workloads_log_reassignment(self->workloads, pod);
    apiserver_set_pod_controlled(get_api(self), pod, true);
    if (self->object)
        adopt_pod(self, owned);
    owned_pod_update(owned);
}

static void register_adopter(struct controller *self)
{
    struct workloads *workloads = self->workloads;
    struct label required = {0};
    EACH (requirement, self->object->selector)
        if (requirement->op == OPERATOR_IN && LIST_COUNT(requirement->values) == 1)
            required = (struct label){requirement->key, requirement->values->items[0]};
    struct adopter *adopter = ARENA_NEW(interner_get_arena(get_interner(self)), struct adopter);
    *adopter = (struct adopter){self, map_get(&workloads->adopters, required.key, required.value)};
    map_put(&workloads->adopters, required.key, required.value, adopter);
    workloads->has_new_adopters = true;
}

void adoption_claim_pods(struct controller *self)
{
    EACH_IN (owned, &self->owned_pods) {
        adopt_pod(self, *owned);
        if (self->type->on_stage_changed)
            self->type->on_stage_changed(self, *owned, STAGE_NONE);
    }
    /* A Deployment's ReplicaSets select by pod-template-hash, which no ownerless pod has. */
    if (self->type == &replica_set_type && !self->object->meta.owner)
        register_adopter(self);
}

static struct controller *find_adopter(struct workloads *workloads, const struct pod *pod,
                                       struct label label)
{
    struct adopter *adopter = map_get(&workloads->adopters, label.key, label.value);
    for (; adopter; adopter = adopter->next) {
        const struct workload_object *set = adopter->controller->object;
        if (set && set->meta.namespace == pod_namespace(pod) &&
            selector_matches(set->selector, pod->labels))
            return adopter->controller;
    }
    return NULL;
}

void adoption_try_adopt(struct workloads *workloads, struct pod *pod)
{
    if (!workloads->adopters.count || workloads_get_pod_record(workloads, pod).controller ||
        pod->status >= POD_TERMINATING)
        return;
    struct controller *adopter = find_adopter(workloads, pod, (struct label){0});
    EACH (label, pod->labels)
        if (!adopter)
            adopter = find_adopter(workloads, pod, *label);
    if (adopter)
        attach_pod(adopter, pod);
}

void adoption_add_pod(struct workloads *workloads, struct pod *pod)
{
    const struct owner *owner = pod->object->meta.owner;
    if (pod->status == POD_REJECTED)
        return;
    if (!owner) {
        adoption_try_adopt(workloads, pod);
        return;
    }
    struct controller *self = workloads_get_or_create(workloads, pod_namespace(pod), owner);
    attach_pod(self, pod);
    /* A static pod is owned by its node, and needs no controller. */
    bool is_owner_optional = owner->kind == KIND_NODE || owner->kind_name == owner_stream ||
                             workloads->api->input->recorded;
    if (!self->object && !self->is_missing_owner && !is_owner_optional) {
        self->is_missing_owner = true;
        VECTOR_PUSH(&workloads->missing_owners, self);
    }
}

static void report_orphans(struct workloads *workloads)
{
    struct string_buffer owners = {0};
    size_t owner_count = 0;
    int64_t pod_count = 0;
    EACH_IN (entry, &workloads->missing_owners) {
        const struct controller *owner = *entry;
        if (owner->object || !controller_count_active(owner))
            continue;
        pod_count += controller_count_active(owner);
        if (owner_count++ < MAX_LISTED_OWNERS)
            string_buffer_printf(&owners, "%s%s %s/%s", owner_count > 1 ? ", " : "",
                                 owner->identity->kind_name, owner->namespace,
                                 owner->identity->name);
    }
    if (owner_count > MAX_LISTED_OWNERS)
        string_buffer_printf(&owners, " and %zu more", owner_count - MAX_LISTED_OWNERS);
    if (pod_count) {
        apiserver_report(workloads->api, &notice_orphans,
                         "%lld %s not be recreated if lost: the input lacks, or schedsim does not "
                         "model, %s",
                         (long long)pod_count, pod_count == 1 ? "pod will" : "pods will",
                         string_buffer_get(&owners));
        workloads->reported_orphans = true;
    }
    string_buffer_free(&owners);
}

void adoption_reconcile(struct workloads *workloads)
{
    if (workloads->has_new_adopters)
        EACH_IN (pod, &apiserver_get_pods(workloads->api)->pods)
            adoption_try_adopt(workloads, *pod);
    workloads->has_new_adopters = false;

    EACH_IN (entry, &workloads->missing_owners) {
        struct controller *owner = *entry;
        owner->is_missing_owner = false;
        if (owner->type == &pod_copier_type && owner->owned_pods.count)
            pod_copier_start(owner);
        /* For disruption budgets, a missing owner's replicas are estimated by its peak pod
         * count. */
        if (!owner->object && !deployment_adopt_missing_set(owner) &&
            kind_has_replicas(owner->identity->kind))
            owner->replicas = MAX(owner->replicas, controller_count_active(owner));
    }
    /* Reported only once, because a recording continually introduces new owners. */
    if (!workloads->reported_orphans)
        report_orphans(workloads);
    workloads->missing_owners.count = 0;
}
