/* Notices about pods. The pods of one workload fail alike, so only the first is reported. */
#include "engine/apiserver/internal.h"
#include "engine/apiserver/recorded_pods.h"
#include "engine/model/recorded.h"

static bool is_first_notice(struct apiserver *api, const struct pod *pod,
                            const struct notice_kind *kind)
{
    struct map *reported = &get_server(api)->pods.reported;
    const struct owner *owner = pod->object->meta.owner;
    if (!owner || !api->options->observer.on_notice)
        return false;
    symbol_t topic = apiserver_format_message(api, "%s %s", kind->name, pod_namespace(pod));
    if (map_get(reported, owner, topic))
        return false;
    map_put(reported, owner, topic, api);
    return true;
}

void pod_report_rejection(struct apiserver *api, const struct pod *pod)
{
    const struct owner *owner = pod->object->meta.owner;
    if (is_first_notice(api, pod, &notice_rejected))
        apiserver_report(api, &notice_rejected, "%s %s/%s cannot run its pods: %s",
                         owner->kind_name, pod_namespace(pod), owner->name, pod->message);
}

/* Returns true if a pod of the input names `pod` as the victim that it replaces. The first call
 * marks all such victims as reported. */
static bool has_recorded_replacement(struct apiserver *api, const struct pod *pod)
{
    struct map *reported = &get_server(api)->pods.reported;
    if (!map_get(reported, api->input, NULL)) {
        map_put(reported, api->input, NULL, api);
        EACH_IN (object, &api->input->objects) {
            symbol_t victim = object_get_annotation(*object, ANNOTATION_REPLACES);
            if (victim)
                map_put(reported, (*object)->namespace, victim, api);
        }
    }
    return map_get(reported, pod_namespace(pod), pod_name(pod));
}

void pod_report_loss(struct apiserver *api, const struct pod *pod)
{
    const struct owner *owner = pod->object->meta.owner;
    if (owner && pod->object->meta.from_cluster && !pod_is_mirror(pod->object) &&
        !apiserver_would_replace_pod(api, pod) && !has_recorded_replacement(api, pod) &&
        !recorded_pod_needs_replacement(api, pod) &&
        !apiserver_has_seen_object(api, owner->kind, pod_namespace(pod), owner->name) &&
        is_first_notice(api, pod, &notice_lost))
        apiserver_report(
            api, &notice_lost,
            "pod %s/%s will not be replaced, nor will others of its owner: %s %s is %s",
            pod_namespace(pod), pod_name(pod), owner->kind_name, owner->name,
            owner->kind == KIND_OTHER ? "not modelled" : "not in the input");
}
