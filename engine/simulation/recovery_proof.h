/* Proves, without simulating it, that a frozen and idle cluster recovers from the failure of one
 * node: each of its pods is replaced, each replacement is bound and becomes Ready, and nothing else
 * happens. This holds if a steady ReplicaSet owns each pod, and each replacement fits on more nodes
 * than the replacements can fill. Whatever the proof does not cover is left to a simulation.
 *
 * It may add caveats and fill caches of the simulation, so use it in a worker. */
#pragma once

#include "engine/simulation/simulation.h"

struct recovery_prover {
    struct simulation *simulation;
    bool is_applicable;     /* the conditions on the whole cluster hold */
    struct map node_counts; /* by workload: the nodes that its next pod is certain to fit on */
};

void recovery_prover_open(struct recovery_prover *prover, struct simulation *simulation);
void recovery_prover_close(struct recovery_prover *prover);

/* Returns true if the cluster recovers both from the deletion of `node` and from its becoming
 * unreachable. False means unknown. */
bool recovery_prover_check_node(struct recovery_prover *prover, const struct node *node);
