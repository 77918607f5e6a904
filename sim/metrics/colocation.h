/* Measures how many replicas of a workload share a node or a zone, and so a failure domain. */
#pragma once

#include "engine/simulation/simulation.h"
#include "sim/metrics/counters.h"

/* A running replica. All fields are NULL for any other pod. */
struct replica {
    const struct owner *workload;
    symbol_t namespace;
    const struct node *node;
    symbol_t zone;
};

struct replica replica_from_pod(const struct simulation *simulation, const struct pod *pod);

/* Adds (`sign` +1) or removes (-1) `replica` in `counters`, METRIC_SHARING_NODE and
 * METRIC_SHARING_ZONE. */
void colocation_count(struct counters *counters, double *metrics, struct replica replica, int sign);

/* Sets those metrics for all pods. */
void colocation_measure(double *metrics, const struct simulation *simulation);
