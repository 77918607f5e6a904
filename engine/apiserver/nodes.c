#include "engine/apiserver/apply.h"
#include "engine/apiserver/internal.h"

struct node *apiserver_get_node(struct apiserver *api, symbol_t name)
{
    return cluster_get_or_create_node(get_server(api)->cluster, name);
}

void apiserver_update_node(struct apiserver *api, struct node *node, struct node_state state)
{
    struct node_state before = node->state;
    if (state.labels == before.labels && state.taints == before.taints &&
        state.images == before.images && state.unschedulable == before.unschedulable &&
        state.failed == before.failed && amounts_equal(state.allocatable, before.allocatable))
        return;
    cluster_update_node(get_server(api)->cluster, node, state);
    watch_notify_node(api, node, NODE_EVENT_UPDATED, &before);
}

void nodes_apply(struct apiserver *api, const struct node_object *object,
                 const struct node_object *before)
{
    struct node *node = cluster_find_node(api->cluster, object->meta.name);
    if (!node) {
        watch_notify_node(api, cluster_add_node(get_server(api)->cluster, object), NODE_EVENT_ADDED,
                          NULL);
        return;
    }
    apiserver_update_node(api, node, apply_merge_node(api->interner, node->state, before, object));
    /* Annotations are not part of the state, but node autoscalers read them. */
    if (before && before->meta.annotations != object->meta.annotations)
        watch_notify_node(api, node, NODE_EVENT_UPDATED, &node->state);
}

void nodes_delete(struct apiserver *api, struct node *node)
{
    symbol_t message = intern_string(api->interner, MESSAGE_NODE_DELETED);
    struct pod_list list = {0};
    cluster_delete_node(get_server(api)->cluster, node);
    watch_notify_node(api, node, NODE_EVENT_DELETED, NULL);
    node_list_pods(node, &list);
    EACH_IN (pod, &list.pods)
        apiserver_delete_pod(api, *pod, POD_DELETED, 0, message);
    VECTOR_FREE(&list.pods);
    apiserver_delete_finished_pods(api, node, message);
    watch_notify_node(api, node, NODE_EVENT_PURGED, NULL);
}

/* Taints */

static bool has_matching_taint(const struct taints *taints, const struct taint *taint)
{
    EACH (listed, taints)
        if (listed->key == taint->key &&
            (listed->effect == taint->effect || listed->effect == EFFECT_ANY))
            return true;
    return false;
}

const struct taints *taints_edit(struct interner *interner, const struct taints *taints,
                                 const struct taints *added, const struct taints *removed)
{
    const struct taints *result = added;
    EACH (taint, taints)
        if (!has_matching_taint(added, taint) && !has_matching_taint(removed, taint))
            result = intern_list_append(interner, result, taint, sizeof *taint);
    return result;
}

/* Unlike kubectl, the node lifecycle controller appends its taints. */
static const struct taints *set_taint(struct interner *interner, const struct taints *taints,
                                      struct taint taint, bool present)
{
    if (!present)
        return taints_edit(interner, taints, NULL, intern_list(interner, &taint, 1, sizeof taint));
    return has_matching_taint(taints, &taint)
               ? taints
               : intern_list_append(interner, taints, &taint, sizeof taint);
}

void apiserver_set_node_cordoned(struct apiserver *api, struct node *node, bool cordoned)
{
    struct node_state state = node->state;
    state.unschedulable = cordoned;
    state.taints = set_taint(api->interner, state.taints, taint_unschedulable, cordoned);
    apiserver_update_node(api, node, state);
}

void apiserver_set_node_failed(struct apiserver *api, struct node *node, bool failed)
{
    struct node_state state = node->state;
    state.failed = failed;
    if (!failed)
        state.taints = set_taint(api->interner, state.taints,
                                 (struct taint){.key = taint_key_unreachable}, false);
    apiserver_update_node(api, node, state);
}

void apiserver_set_node_taint(struct apiserver *api, struct node *node, struct taint taint,
                              bool present)
{
    struct node_state state = node->state;
    state.taints = set_taint(api->interner, state.taints, taint, present);
    apiserver_update_node(api, node, state);
}

int64_t apiserver_get_node_grace_period(const struct apiserver *api)
{
    return (api->input->features->short_node_grace_period ? 40 : 50) * SECOND;
}
