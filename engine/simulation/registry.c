#include "engine/simulation/registry.h"

#include "engine/apiserver/host.h"

/* Each line names a `const struct component NAME_component`. Components are notified and reconciled
 * in this order, which decides the order of the timers that they set for one instant. */
#define FOR_EACH_COMPONENT(COMPONENT)                                                              \
    COMPONENT(hpa)                                                                                 \
    COMPONENT(workloads)                                                                           \
    COMPONENT(pod_recreation)                                                                      \
    COMPONENT(kueue)                                                                               \
    COMPONENT(volume)                                                                              \
    COMPONENT(resource_claim)                                                                      \
    COMPONENT(disruption)                                                                          \
    COMPONENT(drain)                                                                               \
    COMPONENT(node_lifecycle)                                                                      \
    COMPONENT(resource_quota)                                                                      \
    COMPONENT(kubelet)                                                                             \
    COMPONENT(mirror_pods)                                                                         \
    COMPONENT(pod_resize)                                                                          \
    COMPONENT(node_pools)                                                                          \
    COMPONENT(autoscaler)                                                                          \
    COMPONENT(karpenter)                                                                           \
    COMPONENT(dump_status)                                                                         \
    COMPONENT(node_upgrade)                                                                        \
    COMPONENT(downtime)                                                                            \
    COMPONENT(device_observer)                                                                     \
    COMPONENT(node_observer)                                                                       \
    COMPONENT(input_queue)

#define DECLARE_COMPONENT(name) extern const struct component name##_component;
FOR_EACH_COMPONENT(DECLARE_COMPONENT)

void registry_add_components(struct apiserver *api)
{
#define ADD_COMPONENT(name) apiserver_add_component(api, &name##_component);
    FOR_EACH_COMPONENT(ADD_COMPONENT)
    if (api->options->extra_component)
        apiserver_add_component(api, api->options->extra_component);
}
