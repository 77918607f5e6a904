/* Finds devices for a set of claims on one node. The result is the first solution of upstream's
 * depth-first search, but permutations and interchangeable devices are tried only once.
 *
 * Upstream: k8s.io/dynamic-resource-allocation/structured. */
#pragma once

#include "engine/base/string_buffer.h"
#include "engine/cluster/dra/claims.h"
#include "engine/cluster/dra/node_devices.h"

enum {
    /* The bound that replaces upstream's filterTimeout: devices tried for one pod on one node. */
    MAX_ALLOCATION_STEPS = 1000000,
};

enum allocation_status {
    ALLOCATION_SUCCESS,
    ALLOCATION_NO_FIT,
    ALLOCATION_INVALID_POOLS, /* no fit, and an invalid pool was skipped */
    ALLOCATION_TIMEOUT,
    ALLOCATION_ERROR,       /* with upstream's message */
    ALLOCATION_UNSUPPORTED, /* a selector is outside the supported subset of CEL; with a message */
};

struct device_choice {
    uint32_t claim_index;
    const struct device_subrequest *subrequest;
    const struct node_device *device;
};

/* Set `cluster` and `claims` in a zeroed one. It may be reused for other nodes and claims. */
struct allocator {
    const struct cluster *cluster;
    /* Only their names and specs are read. The class of each request must exist. */
    VECTOR(struct resource_claim *) claims;
    bool disable_shortcuts; /* try every combination of devices */

    /* The results of the last call. */
    VECTOR(struct device_choice) choices;
    struct string_buffer message;

    struct arena scratch;
};

enum allocation_status allocator_search(struct allocator *allocator, const struct node *node);

/* Returns the allocation, in `arena`, of the claim at `claim_index` after a successful search. */
const struct device_allocation *allocator_build_allocation(const struct allocator *allocator,
                                                           uint32_t claim_index,
                                                           const struct node *node,
                                                           struct arena *arena);

void allocator_free(struct allocator *allocator);
