/* The steps of plan.c that plan_rejections.c repeats for one pod. */
#pragma once

#include "engine/autoscaling/karpenter/internal.h"

enum rejection_kind {
    REJECTION_NONE,
    REJECTION_NO_TYPES,
    REJECTION_TAINT,
    REJECTION_PORTS,
    REJECTION_REQUIREMENTS,
    REJECTION_RESOURCE,
    REJECTION_TOPOLOGY,
    REJECTION_MIN_VALUES,
};

/* One attempt to place a pod. */
struct pod_attempt {
    struct karpenter *karpenter;
    struct batch_pod pod;
    struct topology_groups groups;
    uint64_t *types; /* those that remain in the last claim that was tried */

    /* Planning stops at these limits. `price` is that of plan_try_consolidation, or INFINITY. */
    uint32_t max_claim_count;
    double price;
    bool is_stopped;

    /* The causes of the last rejection of each kind. */
    const struct resource *scarce_resource;
    const struct topology_group *violated_group;
    const struct min_values *unmet_minimum;
};

struct pod_attempt pod_attempt_begin(struct karpenter *karpenter);

/* Drops one preference of the pod. Returns false if none is left. */
bool pod_attempt_relax(struct pod_attempt *attempt);

/* Fills `claim` as an empty one of `pool`, with the overhead of the DaemonSets. */
enum rejection_kind pod_attempt_open_claim(struct pod_attempt *attempt, struct pool *pool,
                                           struct planned_claim *claim);

/* On success, `target` and `attempt->types` describe `claim` with the pod added. */
enum rejection_kind pod_attempt_check_claim(struct pod_attempt *attempt,
                                            struct planned_claim *claim,
                                            struct topology_target *target);
