/* Pods are held by a scheduling gate, and deleted on eviction. Each pod outside a group is a
 * workload, as are those of a Deployment. Upstream: controller/jobs/pod and deployment. */
#include "engine/controllers/kueue/internal.h"
#include "engine/model/patch.h"

bool pod_has_admission_gate(const struct kueue *kueue, const struct pod *pod)
{
    return symbols_contain(pod->spec.rules->gates, kueue->keys.gate);
}

struct pod_rules pod_rules_remove_gates(const struct kueue *kueue, const struct pod_rules *rules)
{
    struct pod_rules result = *rules;
    result.gates = NULL;
    EACH (gate, rules->gates)
        if (*gate != kueue->keys.gate && *gate != kueue->keys.topology_gate)
            result.gates =
                intern_list_append(kueue->api->interner, result.gates, gate, sizeof *gate);
    return result;
}

void pod_start(struct kueue *kueue, struct pod *pod, const struct pod_set *set)
{
    if (!pod_has_admission_gate(kueue, pod))
        return;
    struct interner *interner = kueue->api->interner;
    struct placement placement = pod_set_get_placement(kueue, set);
    struct pod_rules rules = pod_rules_remove_gates(kueue, pod->spec.rules);
    apiserver_update_pod(
        kueue->api, pod, pod->labels,
        pod_rules_add_placement(interner, rules, placement.node_selector, placement.tolerations));
}

void pod_stop(struct kueue *kueue, struct pod *pod, symbol_t message)
{
    if (!pod_has_ended(pod) && !pod_has_admission_gate(kueue, pod))
        apiserver_delete_pod(kueue->api, pod, POD_EVICTED, GRACE_PERIOD_DEFAULT, message);
}

/* Single pods */

struct pod_workload {
    struct workload base;
    struct pod *pod;
};

static struct pod *get_pod(const struct workload *workload)
{
    return ((const struct pod_workload *)workload)->pod;
}

static void start_single_pod(struct workload *workload)
{
    pod_start(workload->kueue, get_pod(workload), workload->sets);
}

static void stop_single_pod(struct workload *workload, symbol_t message)
{
    pod_stop(workload->kueue, get_pod(workload), message);
}

/* An evicted pod releases its quota at once, but its Workload exists until the pod is gone. */
static struct pod_summary sync_single_pod(struct workload *workload)
{
    const struct pod *pod = get_pod(workload);
    if (pod_has_ended(pod))
        workload_end(workload, pod_exists(pod) ? KUEUE_FINISHED : KUEUE_DELETED);
    else if (workload->info.state == KUEUE_ADMITTED)
        start_single_pod(workload);
    return (struct pod_summary){.is_ready = pod->ready};
}

static const struct integration pod_integration = {
    .size = sizeof(struct pod_workload),
    .start = start_single_pod,
    .stop = stop_single_pod,
    .sync = sync_single_pod,
};

static struct workload *add_single_pod(struct kueue *kueue, struct pod *pod,
                                       const struct labels *labels, symbol_t local_queue)
{
    const struct pod_object *object = pod->object;
    struct workload *workload =
        workload_create(kueue, &pod_integration, &object->meta, local_queue);
    ((struct pod_workload *)workload)->pod = pod;
    workload->is_lost_on_eviction =
        !object->meta.owner || object->meta.owner->kind_name == owner_stream;
    workload->pod_owner = workload->is_lost_on_eviction ? NULL : object->meta.owner;
    const struct kueue_workload_object *dumped =
        workload_objects_claim(kueue, pod_namespace(pod), KIND_POD, pod_name(pod));
    if (dumped) {
        workload_objects_restore(workload, dumped);
        workload_mark_dirty(workload);
        return workload;
    }
    workload_allocate_sets(workload, 1);
    pod_set_init(kueue, workload->sets, pod->spec.rules, pod->spec.resources, 1);
    workload_read_labels(workload, labels, pod_priority(pod));
    if (pod_has_admission_gate(kueue, pod))
        workload_submit(workload, pod_get_dumped_creation_time(pod));
    else
        workload_assume_admitted(workload, pod_get_dumped_creation_time(pod));
    return workload;
}

/* The webhook */

/* Returns the Deployment or StatefulSet of `pod`, or NULL. */
static const struct object *find_parent(const struct kueue *kueue, const struct pod *pod)
{
    const struct owner *owner = pod->object->meta.owner;
    if (owner && owner->kind == KIND_REPLICA_SET) {
        const struct object *set =
            apiserver_find_object(kueue->api, owner->kind, pod_namespace(pod), owner->name);
        owner = set && set->owner && set->owner->kind == KIND_DEPLOYMENT ? set->owner : NULL;
    }
    if (!owner || (owner->kind != KIND_DEPLOYMENT && owner->kind != KIND_STATEFUL_SET))
        return NULL;
    return apiserver_find_object(kueue->api, owner->kind, pod_namespace(pod), owner->name);
}

static bool matches_pod_options(const struct kueue *kueue, const struct pod *pod)
{
    const struct kueue_configuration_object *configuration = kueue->configuration;
    return (!configuration->pod_selector ||
            selector_matches(configuration->pod_selector, pod->labels)) &&
           (!configuration->pod_namespace_selector ||
            selector_matches(configuration->pod_namespace_selector,
                             kueue_get_namespace_labels(kueue, pod_namespace(pod))));
}

static bool is_flavor_label(const struct kueue *kueue, const struct label *label)
{
    EACH_IN (entry, &apiserver_list_objects(kueue->api, KIND_RESOURCE_FLAVOR)->entries)
        if (labels_get(((const struct resource_flavor_object *)(*entry)->object)->node_labels,
                       label->key) == label->value)
            return true;
    return false;
}

/* A new pod inherits what webhooks added to its dumped siblings, but not their flavor. */
static const struct labels *remove_inherited_flavor(const struct kueue *kueue,
                                                    const struct object *parent,
                                                    const struct labels *selector)
{
    const struct pod_rules *template =
        ((const struct workload_object *)parent)->template.spec.rules;
    const struct labels *result = selector;
    EACH (label, selector)
        if (!labels_get(template->node_selector, label->key) && is_flavor_label(kueue, label))
            result = labels_with(kueue->api->interner, result, label->key, NULL);
    return result;
}

/* `parent` may be NULL. */
static void add_admission_gate(const struct kueue *kueue, struct pod *pod,
                               const struct object *parent)
{
    struct pod_rules rules = *pod->spec.rules;
    if (parent && parent->from_cluster)
        rules.node_selector = remove_inherited_flavor(kueue, parent, rules.node_selector);
    rules.gates = intern_list_append(kueue->api->interner, rules.gates,
                                     (const void *)&kueue->keys.gate, sizeof kueue->keys.gate);
    pod->spec.rules = intern_struct(kueue->api->interner, &rules, sizeof rules);
}

void pods_mutate(struct kueue *kueue, struct pod *pod)
{
    const struct pod_object *object = pod->object;
    const struct object *parent = find_parent(kueue, pod);
    symbol_t local_queue = NULL;
    if (parent)
        local_queue = kueue_find_queue_name(
            kueue, parent, parent->labels,
            parent->kind == KIND_DEPLOYMENT ? FRAMEWORK_DEPLOYMENT : FRAMEWORK_STATEFUL_SET);
    if (!local_queue) {
        parent = NULL;
        if (matches_pod_options(kueue, pod))
            local_queue = kueue_find_queue_name(kueue, &object->meta, pod->labels, FRAMEWORK_POD);
    }
    if (!local_queue || (object->meta.deleting && !object->node_name))
        return;
    if (!object->meta.from_cluster && !object->node_name && !pod_has_admission_gate(kueue, pod))
        add_admission_gate(kueue, pod, parent);

    struct workload *workload = NULL;
    if (parent && parent->kind == KIND_STATEFUL_SET)
        workload = pod_groups_add_pod(kueue, pod, parent, local_queue);
    else if (labels_get(pod->labels, kueue->keys.pod_group))
        workload = pod_groups_add_pod(kueue, pod, NULL, local_queue);
    else if (!pod_had_finished(object))
        workload = add_single_pod(kueue, pod,
                                  parent && labels_get(parent->labels, kueue->keys.priority_class)
                                      ? parent->labels
                                      : pod->labels,
                                  local_queue);
    if (workload)
        kueue_link_pod(kueue, pod, workload, pod->created_at);
}

void pods_handle_update(struct workload *workload, const struct pod *pod)
{
    struct kueue *kueue = workload->kueue;
    struct pod_link *link = &kueue->pod_links.items[pod->id];
    const struct labels *before = link->labels;
    link->labels = pod->labels;
    if (before == pod->labels || workload->info.kind == KIND_JOB)
        return;
    if (workload->integration == &pod_integration)
        workload_update_labels(workload, before, pod->labels);
    else if (labels_get(before, kueue->keys.queue) != labels_get(pod->labels, kueue->keys.queue) ||
             labels_get(before, kueue->keys.priority_class) !=
                 labels_get(pod->labels, kueue->keys.priority_class))
        WORKLOAD_CAVEAT(workload, CAVEAT_NOT_MODELLED,
                        "has a pod whose queue or priority class changes, which is not modelled "
                        "for a group; its Workload is unchanged.");
}
