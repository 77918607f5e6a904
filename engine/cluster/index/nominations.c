#include "engine/cluster/index/nominations.h"

#include "engine/cluster/cluster.h"

/* Subtracts (`sign` +1) the requests of `pod` from the `free` columns, or adds them back (-1). */
static void reserve_requests(const struct pod *pod, const struct node *node, int sign)
{
    if (node_exists(node))
        EACH (request, pod->requests)
            resource_add_free(request->resource, node->position, -sign * request->requested);
}

static bool is_reserved_in_columns(const struct cluster *cluster, const struct pod *pod)
{
    return pod_priority(pod) >= cluster->nominations.min_priority;
}

void nominations_add(struct cluster *cluster, struct pod *pod, struct node *node)
{
    if (!node->nominated_pods.count) {
        node->nominated_index = cluster->nominations.nodes.count;
        VECTOR_PUSH(&cluster->nominations.nodes, node);
    }
    VECTOR_PUSH(&node->nominated_pods, pod);
    if (is_reserved_in_columns(cluster, pod))
        reserve_requests(pod, node, +1);
}

void nominations_remove(struct cluster *cluster, struct pod *pod, struct node *node)
{
    struct nominations *nominations = &cluster->nominations;
    if (is_reserved_in_columns(cluster, pod))
        reserve_requests(pod, node, -1);
    VECTOR_REMOVE(&node->nominated_pods, pod);
    if (!node->nominated_pods.count) {
        struct node *last = nominations->nodes.items[--nominations->nodes.count];
        nominations->nodes.items[node->nominated_index] = last;
        last->nominated_index = node->nominated_index;
    }
}

void nominations_set_min_priority(struct cluster *cluster, int32_t priority)
{
    if (priority == cluster->nominations.min_priority)
        return;
    EACH_IN (node, &cluster->nominations.nodes) {
        EACH_IN (pod, &(*node)->nominated_pods) {
            int sign = (pod_priority(*pod) >= priority) - is_reserved_in_columns(cluster, *pod);
            if (sign)
                reserve_requests(*pod, *node, sign);
        }
    }
    cluster->nominations.min_priority = priority;
}

void nominations_restore_node(const struct cluster *cluster, const struct node *node)
{
    EACH_IN (pod, &node->nominated_pods)
        if (is_reserved_in_columns(cluster, *pod))
            reserve_requests(*pod, node, +1);
}
