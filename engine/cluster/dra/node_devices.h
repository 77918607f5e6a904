/* The devices that one node can use, in the order in which the allocator tries them. */
#pragma once

#include "engine/cluster/dra/dra.h"

/* An amount of the counter at `index` in node_devices.counters. */
struct counter_use {
    uint32_t index;
    int64_t amount;
};

struct node_device {
    const struct slice_device *spec;
    const struct slice_spec *slice;
    const struct device_usage *usage;
    const struct taints *taints;
    uint32_t first_counter_use; /* in `counter_uses`; one for each of spec->consumed_counters */
    bool is_reachable; /* false for a device that is listed only because it shares counters */
};

struct node_pool_state {
    const struct device_pool *pool;
    uint32_t first_device;
    bool is_incomplete, is_invalid;
    symbol_t duplicate_device; /* of an invalid pool, if that is the cause */
};

/* Upstream: GatherPools in k8s.io/dynamic-resource-allocation/structured. */
struct node_devices {
    VECTOR(struct node_pool_state) pools;
    VECTOR(struct node_device) devices; /* without those of pools that the allocator skips */
    VECTOR(struct device_counter) counters;
    VECTOR(struct counter_use) counter_uses;

    /* Private. */
    struct slice_list local;
    const struct node *node;
    const struct labels *labels;
    const struct amounts *allocatable;
    int64_t generation, view_generation;
};

/* Valid until the node, a slice or a taint rule changes. */
const struct node_devices *dra_get_node_devices(const struct cluster *cluster,
                                                const struct node *node);

/* Returns a column, by position, of positive numbers that are unique across nodes. A node's number
 * changes with anything that can change the result of an allocation on it. Valid during a cycle. */
const int64_t *dra_get_generations(const struct cluster *cluster);

/* Internal to engine/cluster/dra. */

enum device_change {
    DEVICE_CHANGE_USAGE,
    DEVICE_CHANGE_SLICES,
};

/* Invalidates the nodes that can use `pool`, or every node if `pool` is NULL. */
void node_devices_invalidate(struct cluster *cluster, const struct device_pool *pool,
                             enum device_change change);

/* Returns the list in which the slice with `spec` belongs: that of its node, or the shared one. */
struct slice_list *node_devices_get_slice_list(const struct cluster *cluster,
                                               const struct slice_spec *spec);
void node_devices_free(struct node_devices *devices);
