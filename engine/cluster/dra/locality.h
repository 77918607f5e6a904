/* Decides whether the allocations of one pod can affect those on other nodes. */
#pragma once

#include "engine/cluster/dra/claims.h"

/* Returns true if the resolved claims of `pod` are its own and take only devices of its node, and
 * if, whichever devices are in use, no search for them fails with an error or a timeout and no
 * device taint evicts the pod. False means unknown. */
bool dra_has_node_local_claims(const struct cluster *cluster, const struct pod *pod);
