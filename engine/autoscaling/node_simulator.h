/* A cluster transaction in which new nodes get their DaemonSet pods. Savepoints, node names and
 * unbinding use `transaction` directly. */
#pragma once

#include "engine/scheduler/trial_placement.h"

struct apiserver;

struct node_simulator {
    struct apiserver *api;
    struct cluster_transaction transaction;
    VECTOR(struct pod) daemon_pods; /* one admitted pod for each DaemonSet */
};

void node_simulator_begin(struct node_simulator *simulator, struct apiserver *api);

/* Rolls back every change and frees `simulator`. */
void node_simulator_end(struct node_simulator *simulator);

/* Adds a node with `state`, and the DaemonSet pods that would run on it. */
struct node *node_simulator_add_node(struct node_simulator *simulator, struct node_state state);

/* Places a placeholder for `pod` on the oldest feasible node other than `excluded_node`, which may
 * be NULL. Returns that node, or NULL. No Reserve plugin runs. */
struct node *node_simulator_place_pod(struct node_simulator *simulator, const struct pod *pod,
                                      const struct node *excluded_node);

/* The same for the first feasible of `targets`; see scheduler_place_among_nodes. */
uint32_t node_simulator_place_pod_among(struct node_simulator *simulator, const struct pod *pod,
                                        struct placement_targets targets);

/* Returns true if no filter can distinguish `a` from `b`, except by their resources. */
static inline bool pods_have_equal_constraints(const struct pod *a, const struct pod *b)
{
    return a->class == b->class && a->spec.rules == b->spec.rules && !a->spec.volumes &&
           !b->spec.volumes;
}

/* Returns true only if no filter can distinguish `a` from `b`. It may return false for equal pods;
 * see pod_resources.h. */
static inline bool pods_are_equivalent(const struct pod *a, const struct pod *b)
{
    return pods_have_equal_constraints(a, b) && a->spec.resources == b->spec.resources;
}
