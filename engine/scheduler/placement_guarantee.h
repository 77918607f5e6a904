/* Counts the nodes on which a pod is certain to fit, whatever the scores and the order of attempts.
 */
#pragma once

#include "engine/scheduler/scheduler.h"

/* Returns the number of feasible nodes of the unqueued `pod`, or 0 unless all of this holds:
 * - An attempt that finds a feasible node binds the pod.
 * - A node stays feasible when other nodes or pods are removed.
 * - Binding the pod can make only its own node infeasible for another pod for which this holds,
 *   provided that no two nodes have the same hostname label.
 *
 * `pod` is in the cluster and has no node. */
int scheduler_count_guaranteed_nodes(struct scheduler *scheduler, struct pod *pod);
