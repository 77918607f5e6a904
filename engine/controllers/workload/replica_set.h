/* Settings of the ReplicaSet controller. */
#pragma once

#include "engine/apiserver/apiserver.h"

/* Makes ReplicaSets create pods in batches of 1, 2, 4 and so on, as upstream's do, so that the pods
 * of those that scale at one instant interleave. By default they follow the order of the input. */
void replica_sets_enable_slow_start(struct apiserver *api);
