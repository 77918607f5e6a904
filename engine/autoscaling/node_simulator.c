#include "engine/autoscaling/node_simulator.h"

#include "engine/apiserver/admission/admission.h"
#include "engine/apiserver/apiserver.h"

void node_simulator_begin(struct node_simulator *simulator, struct apiserver *api)
{
    *simulator = (struct node_simulator){.api = api};
    apiserver_begin_transaction(api, &simulator->transaction);
    EACH_IN (entry, &apiserver_list_objects(api, KIND_DAEMON_SET)->entries) {
        const struct pod_object *sample = apiserver_get_sample_pod(api, (*entry)->object);
        if (!sample)
            continue;
        struct pod pod = {.object = sample, .labels = sample->meta.labels, .spec = sample->spec};
        if (!admission_admit_pod(api, sample, &pod.spec))
            VECTOR_PUSH(&simulator->daemon_pods, pod);
    }
}

void node_simulator_end(struct node_simulator *simulator)
{
    cluster_transaction_rollback(&simulator->transaction);
    VECTOR_FREE(&simulator->daemon_pods);
}

struct node *node_simulator_add_node(struct node_simulator *simulator, struct node_state state)
{
    struct cluster_transaction *transaction = &simulator->transaction;
    struct node *node = cluster_transaction_add_node(transaction, state);
    EACH_IN (pod, &simulator->daemon_pods)
        if (pod_rules_accept_node(pod->spec.rules, node->name, state.labels) &&
            !taints_find_untolerated(state.taints, pod->spec.rules->tolerations))
            cluster_transaction_assume_pod(transaction,
                                           cluster_transaction_add_pod(transaction, pod), node);
    return node;
}

struct node *node_simulator_place_pod(struct node_simulator *simulator, const struct pod *pod,
                                      const struct node *excluded_node)
{
    return scheduler_place_in_transaction(simulator->api->scheduler, &simulator->transaction, pod,
                                          excluded_node, PLACEMENT_FILTER_ONLY);
}

uint32_t node_simulator_place_pod_among(struct node_simulator *simulator, const struct pod *pod,
                                        struct placement_targets targets)
{
    return scheduler_place_among_nodes(simulator->api->scheduler, &simulator->transaction, pod,
                                       targets, PLACEMENT_FILTER_ONLY);
}
