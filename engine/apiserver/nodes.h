/* Updates of nodes. Nodes are created and deleted through object_store.h. */
#pragma once

#include "engine/base/duration.h"
#include "engine/cluster/node.h"

struct apiserver;

#define MESSAGE_NODE_DELETED "PodGC: node no longer exists"

/* The node lifecycle controller does not count a node with this label in the health of a zone. */
#define LABEL_EXCLUDE_DISRUPTION "node.kubernetes.io/exclude-disruption"

/* Returns the node called `name`, whether or not it exists. */
struct node *apiserver_get_node(struct apiserver *api, symbol_t name);

void apiserver_update_node(struct apiserver *api, struct node *node, struct node_state state);

/* Also updates the unschedulable taint. */
void apiserver_set_node_cordoned(struct apiserver *api, struct node *node, bool cordoned);

/* Stops or restarts the kubelet of `node`. A restart removes the unreachable taints, which the node
 * lifecycle controller adds after a stop. */
void apiserver_set_node_failed(struct apiserver *api, struct node *node, bool failed);

/* Appends `taint` unless `node` has its key and effect, or removes it if `present` is false. */
void apiserver_set_node_taint(struct apiserver *api, struct node *node, struct taint taint,
                              bool present);

/* Returns `added`, followed by those of `taints` whose key and effect match neither `added` nor
 * `removed`. */
const struct taints *taints_edit(struct interner *interner, const struct taints *taints,
                                 const struct taints *added, const struct taints *removed);

/* Returns true if `node` has a taint with `key` and `effect`, which may be EFFECT_ANY. */
static inline bool node_has_taint(const struct node *node, symbol_t key, enum taint_effect effect)
{
    EACH (taint, node->state.taints)
        if (taint->key == key && (effect == EFFECT_ANY || taint->effect == effect))
            return true;
    return false;
}

/* Returns true if `node` exists and does not have the unreachable taint. */
static inline bool node_is_reachable(const struct node *node)
{
    return node_exists(node) && !node_has_taint(node, taint_key_unreachable, EFFECT_ANY);
}

/* Returns true if the taints of the existing `node` show that its Ready condition is True. */
static inline bool node_is_ready(const struct node *node)
{
    return node_is_reachable(node) && !node_has_taint(node, taint_key_not_ready, EFFECT_ANY);
}

/* Returns true if a kubelet starts, stops and reports the pods of `node`. */
static inline bool node_has_kubelet(const struct node *node)
{
    return !node->state.failed && node_is_reachable(node);
}

/* Returns how long the node lifecycle controller waits for a heartbeat. */
int64_t apiserver_get_node_grace_period(const struct apiserver *api);
