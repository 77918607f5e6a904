/* The resource tracker for dynamic resource allocation: classes, slices, claims, and the devices
 * that are in use. A transaction's rollback reverts every change. */
#pragma once

#include "engine/base/map.h"
#include "engine/cluster/node.h"
#include "engine/cluster/pod.h"
#include "engine/model/dra.h"

struct cluster;

struct slice_list {
    VECTOR(const struct resource_slice_object *) slices; /* sorted by name */
};

struct device_pool {
    symbol_t driver, name;
    struct slice_list members; /* of every generation */
};

/* What the allocated claims use of one device. Admin access is not counted. */
struct device_usage {
    int32_t exclusive_count, share_count;
    VECTOR(struct amount) consumed_capacity;
};

static inline bool device_usage_is_allocated(const struct device_usage *usage)
{
    return usage->exclusive_count || usage->share_count;
}

struct dra {
    struct map objects;          /* (kind descriptor, name) -> class, slice or taint rule */
    struct map templates;        /* by namespace and name */
    struct map claims;           /* by namespace and name; generated claims are not listed */
    struct map pools;            /* by driver and name */
    struct map usages;           /* by pool and device name */
    struct map nodes;            /* name -> struct node_devices */
    struct map extended_classes; /* extended resource name -> class */
    struct map selector_results, attribute_names, projections; /* see selectors.c */
    VECTOR(const struct device_class_object *) classes;        /* in order of creation */
    VECTOR(const struct device_taint_rule_object *) taint_rules;
    struct slice_list shared_slices;           /* those that are not local to one node */
    VECTOR(struct pod_claims *) claims_by_pod; /* by id */
    struct allocator *allocator;               /* for dra_allocate_pod_claims */

    /* See locality.c. */
    struct map step_bounds;
    int64_t step_bounds_generation;

    /* See node_devices.h. */
    int64_t *generations;
    int64_t last_generation;
    int64_t min_generation; /* a node's generation below it is stale */
    int64_t min_view_generation;
    uint64_t nodes_version; /* the cluster's, when `generations` was built; 0 if it is stale */
};

/* Adds or replaces a DeviceClass, ResourceSlice, DeviceTaintRule, ResourceClaimTemplate or
 * ResourceClaim. `object` must stay valid until it is deleted or rolled back. */
void dra_put_object(struct cluster *cluster, const struct object *object);

/* Deletes the object with the kind and name of `object`. A claim remains while it has consumers. */
void dra_delete_object(struct cluster *cluster, const struct object *object);

/* Returns the DeviceClass, ResourceSlice or DeviceTaintRule `name`, or NULL. */
const struct object *dra_find_object(const struct dra *dra, enum kind kind, symbol_t name);

static inline const struct device_class_object *dra_find_class(const struct dra *dra, symbol_t name)
{
    return (const struct device_class_object *)dra_find_object(dra, KIND_DEVICE_CLASS, name);
}

/* These create the record on first use. */
struct device_pool *dra_get_pool(const struct cluster *cluster, symbol_t driver, symbol_t name);
struct device_usage *dra_get_usage(const struct cluster *cluster, const struct device_pool *pool,
                                   symbol_t device);

/* Returns the taints of `device` in `pool`, with those of the matching DeviceTaintRules. */
const struct taints *dra_get_device_taints(const struct cluster *cluster,
                                           const struct device_pool *pool,
                                           const struct slice_device *device);

/* Returns the class whose devices back the extended resource `name`, or NULL. They do so on the
 * nodes that have none of it in their allocatable. */
static inline const struct device_class_object *dra_find_extended_class(const struct dra *dra,
                                                                        symbol_t name)
{
    return dra->extended_classes.count ? map_get(&dra->extended_classes, name, NULL) : NULL;
}

/* Internal to engine/cluster/dra. A rollback restores the tracker from its undo entries alone, so
 * the calls that the rollback makes are ignored. */
bool dra_is_rolling_back(const struct cluster *cluster);
