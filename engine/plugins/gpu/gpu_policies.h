/* The placement policies of Weng et al., "Beware of Fragmentation: Scheduling GPU-Sharing Workloads
 * with Fragmentation Gradient Descent" (USENIX ATC 2023), with the arithmetic of their simulator.
 * Scores are coarse and ties are frequent, so the order of additions is preserved too. */
#pragma once

#include "engine/cluster/devices/gpus.h"

enum gpu_policy {
    GPU_FGD,
    GPU_BEST_FIT,
    GPU_DOT_PRODUCT,
    GPU_PACKING,
    GPU_CLUSTERING,
    GPU_RANDOM,
};

struct gpu_share_args {
    enum gpu_policy policy;
    const struct typical_pods
        *typical_pods; /* NULL to derive them from the input; weights sum to 1 */
};

/* A pod's request and a feasible node. */
struct gpu_candidate {
    const struct gpu_request *request; /* `count` is 0 if the pod requests no GPU */
    double cpu;
    const struct node *node;
    const struct devices *devices;
    double free_cpu;
    const struct typical_pods *typical_pods;
};

/* Returns the score of `candidate`, from 0 to 100. GPU_BEST_FIT scores are rescaled to that range
 * by the caller. GPU_RANDOM returns 0. */
int32_t gpu_policy_score_node(enum gpu_policy policy, const struct gpu_candidate *candidate);

/* Returns the mask of the devices to allocate. Only GPU_RANDOM reads `random_value`. */
uint64_t gpu_policy_choose_devices(enum gpu_policy policy, const struct gpu_candidate *candidate,
                                   uint32_t random_value);

/* Returns the free milli-GPUs of `devices` that a pod cannot use, averaged over `typical_pods`. */
double gpu_compute_fragmentation(const struct devices *devices, double free_cpu,
                                 const struct typical_pods *typical_pods);

/* Returns the FGD score of an allocation that lowers fragmentation by `descent` milli-GPUs. */
int32_t gpu_score_descent(double descent);
