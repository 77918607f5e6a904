/* Packs pods onto existing nodes and new claims. A plan changes nothing in the cluster, and is
 * valid until the next one. Upstream: provisioning/scheduling/scheduler.go. */
#pragma once

#include "engine/autoscaling/karpenter/topology.h"

/* What a new node may be. */
struct launch_options {
    struct pool *pool;
    const struct requirements *requirements;
    uint64_t *types;
};

/* A node to launch. */
struct planned_claim {
    struct launch_options options;
    struct planned_usage usage;
    int pod_count;
    const struct pod *first_pod;
    const struct pod_shape *rejected_shape; /* the latest that cannot fit, whatever the topology */
};

/* Where a pod goes: one of `host` and `claim` is set. */
struct placement {
    const struct pod *pod;
    enum pod_origin origin;
    struct host *host;
    struct planned_claim *claim;
};

/* A zeroed plan is empty. */
struct plan {
    uint64_t id;
    struct host_list candidates;
    VECTOR(struct planned_claim *) claims; /* by ascending pod count */
    VECTOR(struct placement) placements;
    struct batch unplaced;
    struct batch queue; /* scratch space */
    struct arena arena;
};

/* Replaces `karpenter->plan` with one for the sorted `pods` and for the pods of the
 * `candidate_count` `candidates`, without those nodes. The hosts must be refreshed. Planning stops,
 * with no pod listed as unplaced, once there are more than `max_claim_count` claims. */
void plan_compute(struct karpenter *karpenter, const struct batch *pods,
                  struct host *const *candidates, size_t candidate_count, uint32_t max_claim_count);

/* The same for a consolidation of `candidates`, which cost `price`. Returns false, and leaves the
 * plan incomplete, as soon as it has two claims, a claim without a cheaper type, or a pod of a
 * candidate on a node that is not initialized. */
bool plan_try_consolidation(struct karpenter *karpenter, const struct batch *pods,
                            struct host *const *candidates, size_t candidate_count, double price);

/* Appends to `out` why each pool rejects `pod`, which the current plan left unplaced. */
void plan_describe_rejections(struct karpenter *karpenter, struct batch_pod pod,
                              struct string_buffer *out);

void plan_free(struct plan *plan);
