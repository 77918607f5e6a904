/* The pods that prevent the removal of their node. Upstream: simulator/drainability/rules, whose
 * reason names are the codes here. */
#include "engine/apiserver/recorded_pods.h"
#include "engine/autoscaling/cluster_autoscaler/internal.h"

/* How long after its creation a kube-system pod without a budget blocks. */
#define SYSTEM_POD_DISRUPTION_TIMEOUT HOUR

static bool is_replicated(const struct autoscaler *autoscaler, const struct pod *pod)
{
    const struct owner *owner = pod->object->meta.owner;
    if (!owner || owner->kind_name == owner_stream)
        return apiserver_would_replace_pod(autoscaler->api, pod);
    bool is_built_in = owner->kind == KIND_REPLICA_SET || owner->kind == KIND_STATEFUL_SET ||
                       owner->kind == KIND_REPLICATION_CONTROLLER || owner->kind == KIND_JOB;
    return is_built_in ? apiserver_would_replace_pod(autoscaler->api, pod) ||
                             recorded_pod_is_replaceable(autoscaler->api, pod)
                       : !autoscaler->settings->skip_nodes_with_custom_controller_pods;
}

static bool is_protected_system_pod(const struct autoscaler *autoscaler, const struct pod *pod)
{
    const struct apiserver *api = autoscaler->api;
    return autoscaler->settings->skip_nodes_with_system_pods &&
           strcmp(pod_namespace(pod), "kube-system") == 0 && !pod_has_budget(pod) &&
           api->cluster->now <=
               time_add(get_creation_time(api, pod), SYSTEM_POD_DISRUPTION_TIMEOUT);
}

/* `pod` must not be a placeholder. */
static struct node_reason check_pod(const struct autoscaler *autoscaler, const struct pod *pod)
{
    if (!is_replicated(autoscaler, pod))
        return (struct node_reason){"NotReplicated",
                                    "has no ReplicaSet, ReplicationController, StatefulSet or Job",
                                    pod->object};
    if (is_protected_system_pod(autoscaler, pod))
        return (struct node_reason){
            "UnmovableKubeSystemPod",
            "is in kube-system, has no PodDisruptionBudget and is under an hour old", pod->object};
    if (has_annotation(&pod->object->meta, ANNOTATION_PREFIX "safe-to-evict", "false"))
        return (struct node_reason){"NotSafeToEvictAnnotation",
                                    "has the annotation safe-to-evict: \"false\"", pod->object};
    if (autoscaler->settings->skip_nodes_with_local_storage && pod->spec.rules->has_local_storage)
        return (struct node_reason){"LocalStorageRequested",
                                    "has a hostPath, or an emptyDir on disk", pod->object};
    return (struct node_reason){0};
}

static size_t get_disruption_count(const struct map *disruption_counts, const struct budget *budget)
{
    size_t count = map_get_index(disruption_counts, budget, NULL);
    return count == MAP_NO_INDEX ? 0 : count;
}

static bool has_exhausted_budget(const struct apiserver *api, const struct pod *pod,
                                 const struct map *disruption_counts)
{
    EACH_IN (matcher, &pod->class->matchers)
        EACH_IN (budget, &(*matcher)->budgets)
            if (apiserver_get_disruptions_allowed(api, *budget) <=
                (int32_t)get_disruption_count(disruption_counts, *budget))
                return true;
    return false;
}

bool count_disruptions(const struct apiserver *api, const struct pod *pod,
                       struct map *disruption_counts)
{
    bool exceeds_budget = has_exhausted_budget(api, pod, disruption_counts);
    EACH_IN (matcher, &pod->class->matchers)
        EACH_IN (budget, &(*matcher)->budgets)
            map_put_index(disruption_counts, *budget, NULL,
                          get_disruption_count(disruption_counts, *budget) + 1);
    return exceeds_budget;
}

static struct node_reason find_pod_reason(const struct scan *scan, const struct pod *pod,
                                          const struct map *disruption_counts)
{
    const struct apiserver *api = scan->autoscaler->api;
    bool is_placeholder = pod->id >= scan->first_placeholder_id;
    if (!is_placeholder && scheduler_is_pod_queued(api->scheduler, pod))
        return (struct node_reason){"PodBinding", "is being bound to it", pod->object};
    if (has_annotation(&pod->object->meta, ANNOTATION_PREFIX "safe-to-evict", "true"))
        return (struct node_reason){0};
    /* Any other placeholder is of a pod that passed check_pod on its own node. */
    const struct pod *original =
        is_placeholder ? map_get(&scan->placed_pods, pod->object, NULL) : pod;
    struct node_reason reason =
        original ? check_pod(scan->autoscaler, original) : (struct node_reason){0};
    if (!reason.code && has_exhausted_budget(api, pod, disruption_counts))
        return (struct node_reason){"NotEnoughPdb",
                                    "has a PodDisruptionBudget that allows no further disruption",
                                    pod->object};
    return reason;
}

struct node_reason find_blocking_pod(const struct scan *scan, const struct node *node,
                                     const struct map *disruption_counts)
{
    if (node->nominated_pods.count)
        return (struct node_reason){"PodNominated", "is nominated to it",
                                    node->nominated_pods.items[0]->object};
    struct node_reason reason = {0};
    EACH_IN (pod, &node->pods)
        if (!reason.code && pod_uses_node(*pod) && !(*pod)->terminating)
            reason = find_pod_reason(scan, *pod, disruption_counts);
    return reason;
}
