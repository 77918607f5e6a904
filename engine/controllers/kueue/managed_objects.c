/* Decides which objects Kueue manages, and links pods to their workloads. */
#include "engine/controllers/kueue/internal.h"

/* Objects that the input creates later count too, since a job can wait for its queue. */
static bool is_installed(struct kueue *kueue)
{
    if (!kueue->is_installed && !kueue->has_searched_input)
        EACH_IN (object, &kueue->api->input->objects)
            kueue->is_installed |= (KUEUE_KINDS & WATCH((*object)->kind)) != 0;
    kueue->has_searched_input = true;
    return kueue->is_installed;
}

const struct labels *kueue_get_namespace_labels(const struct kueue *kueue, symbol_t namespace)
{
    const struct object *object =
        apiserver_find_object(kueue->api, KIND_NAMESPACE, NULL, namespace);
    return object ? object->labels : NULL;
}

static bool manages_namespace(const struct kueue *kueue, symbol_t namespace)
{
    const struct kueue_configuration_object *configuration = kueue->configuration;
    if (configuration->namespace_selector)
        return selector_matches(configuration->namespace_selector,
                                kueue_get_namespace_labels(kueue, namespace));
    symbol_t own = configuration->namespace ? configuration->namespace : kueue->keys.kueue_system;
    return namespace != kueue->keys.kube_system && namespace != own;
}

/* Returns true if `object` descends from a job of an unmodelled kind, whose Workload covers it. */
static bool has_unmodelled_ancestor(const struct kueue *kueue, const struct object *object)
{
    const int max_depth = 4;
    for (int depth = 0; depth < max_depth && object && object->owner; depth++) {
        if (map_get(&kueue->unmodelled_jobs, object->namespace, object->owner))
            return true;
        object = apiserver_find_object(kueue->api, object->owner->kind, object->namespace,
                                       object->owner->name);
    }
    return false;
}

/* Without a Configuration it is unknown which kinds are enabled besides Jobs, so for those only a
 * label counts. */
static symbol_t find_default_queue(const struct kueue *kueue, const struct object *object,
                                   enum kueue_framework framework)
{
    const struct kueue_configuration_object *configuration = kueue->configuration;
    if (framework != FRAMEWORK_JOB &&
        (configuration == &kueue_default_configuration || object->from_cluster))
        return NULL;
    if (!object->from_cluster &&
        apiserver_find_object(kueue->api, KIND_LOCAL_QUEUE, object->namespace, namespace_default))
        return namespace_default;
    return configuration->manages_without_queue_name ? symbol_empty : NULL;
}

static void report_ignored_label(struct kueue *kueue, const struct object *object,
                                 const char *cause)
{
    const char *kind = kind_descriptors[object->kind].name;
    apiserver_add_caveat(kueue->api, CAVEAT_NOT_EXERCISED,
                         apiserver_format_message(kueue->api, "%s: %s", kind, cause),
                         "%s %s/%s names a queue of Kueue but is not queued, since %s.", kind,
                         object->namespace, object->name, cause);
}

symbol_t kueue_find_queue_name(struct kueue *kueue, const struct object *object,
                               const struct labels *labels, enum kueue_framework framework)
{
    symbol_t name = labels_get(labels, kueue->keys.queue);
    bool is_named = name && name != symbol_empty;
    if (!is_named)
        name = find_default_queue(kueue, object, framework);
    if (!name || has_unmodelled_ancestor(kueue, object))
        return NULL;
    const char *cause = NULL;
    if (!is_installed(kueue))
        cause = "the input has none of Kueue's objects";
    else if (!(kueue->configuration->frameworks & framework))
        cause = "integrations.frameworks of the Configuration lacks its kind";
    else if (!manages_namespace(kueue, object->namespace))
        cause = "Kueue does not manage its namespace";
    if (cause && is_named)
        report_ignored_label(kueue, object, cause);
    return cause ? NULL : name;
}

void kueue_link_pod(struct kueue *kueue, const struct pod *pod, struct workload *workload,
                    int64_t wait_start)
{
    while (kueue->pod_links.count <= pod->id)
        VECTOR_PUSH(&kueue->pod_links, (struct pod_link){0});
    kueue->pod_links.items[pod->id] = (struct pod_link){workload, wait_start, pod->labels};
}

struct workload *kueue_find_pod_workload(const struct kueue *kueue, const struct pod *pod)
{
    return pod->id < kueue->pod_links.count ? kueue->pod_links.items[pod->id].workload : NULL;
}
