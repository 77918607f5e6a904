#include "engine/apiserver/recorded_pods.h"

#include "engine/apiserver/internal.h"

bool recorded_pod_is_replaceable(const struct apiserver *api, const struct pod *pod)
{
    const struct owner *owner = pod->object->meta.owner;
    return api->input->recorded && owner && kind_is_workload(owner->kind) &&
           owner->kind != KIND_DAEMON_SET && !apiserver_get_pod_controller(api, pod);
}

bool recorded_pod_needs_replacement(const struct apiserver *api, const struct pod *pod)
{
    return get_pod_record(pod)->evicted_by_api && recorded_pod_is_replaceable(api, pod);
}
