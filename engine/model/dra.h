/* The objects of dynamic resource allocation (resource.k8s.io), with the API's defaults applied.
 * Quantities are in thousandths. */
#pragma once

#include "engine/model/device_attribute.h"
#include "engine/model/pod.h"

enum {
    MAX_DEVICES_PER_SLICE = 128,
    MAX_DEVICES_PER_CLAIM = 32,
    MAX_SUBREQUESTS = 8,
    MAX_CLAIMS_PER_POD = 128, /* not upstream's limit; it bounds the depth of a search */
    MAX_CLAIM_CONSUMERS = 256,
    CAPACITY_UNSET = -1,
};

struct cel_program;

NO_PADDING_BEGIN
struct device_selector {
    symbol_t expression;
    const struct cel_program *program; /* NULL if it is outside the supported subset of CEL */
    symbol_t unsupported_construct;    /* set if `program` is NULL */
};

LIST_OF(device_selectors, struct device_selector);

/* Slices */

LIST_OF(capacity_values, int64_t);

/* A capacity with its requestPolicy. The policy's numbers may be CAPACITY_UNSET. */
struct consumable_capacity {
    symbol_t name; /* as written; a request must spell it identically */
    int64_t value;
    int64_t default_request, min, max, step;
    const struct capacity_values *valid_values;
};

LIST_OF(consumable_capacities, struct consumable_capacity);

/* One counter of a counter set: its size, or the amount that a device consumes. */
struct device_counter {
    symbol_t set, name;
    int64_t value;
};

LIST_OF(device_counters, struct device_counter);

/* The nodes from which a slice or a device can be used. At most one of the members is set. */
struct node_access {
    symbol_t node_name;
    const struct node_selector *selector;
    bool all_nodes;
    char unused[7];
};

struct slice_device {
    symbol_t name, driver;
    const struct device_attributes *attributes;
    const struct device_capacities *capacities;     /* as selectors read them */
    const struct consumable_capacities *consumable; /* as requests consume them */
    const struct device_counters *consumed_counters;
    const struct taints *taints; /* the effect None is EFFECT_ANY */
    struct node_access access;   /* with perDeviceNodeSelection */
    bool allows_multiple_allocations, binds_to_node, has_binding_conditions;
    char unused[5];
};

LIST_OF(slice_devices, struct slice_device);

struct slice_spec {
    symbol_t driver, pool;
    int64_t generation, slice_count;
    struct node_access access; /* zeroed if `selects_nodes_per_device` */
    const struct slice_devices *devices;
    const struct device_counters *shared_counters;
    bool selects_nodes_per_device;
    char unused[7];
};

/* Claims */

/* The `exactly` of a request, or one of its subrequests. */
struct device_subrequest {
    symbol_t name; /* "request" or "request/subrequest" */
    symbol_t class_name;
    const struct device_selectors *selectors;
    const struct tolerations *tolerations;
    const struct amounts *capacity;
    /* Set in the claim for a pod's extended resources. The request does not apply on a node that
     * has this resource in its allocatable. */
    symbol_t extended_resource;
    int32_t count;
    bool requests_all, has_admin_access;
    char unused[2];
};

LIST_OF(device_subrequests, struct device_subrequest);

struct device_request {
    symbol_t name;
    const struct device_subrequests *subrequests; /* in order of preference; never empty */
};

LIST_OF(device_requests, struct device_request);

struct device_constraint {
    const struct symbols *requests; /* NULL for all */
    symbol_t domain, attribute;
    bool is_distinct; /* distinctAttribute instead of matchAttribute */
    char unused[7];
};

LIST_OF(device_constraints, struct device_constraint);

/* Interned. */
struct device_claim {
    const struct device_requests *requests;
    const struct device_constraints *constraints;
};

struct allocated_device {
    symbol_t request; /* the name of a device_subrequest */
    symbol_t driver, pool, device;
    const struct amounts *consumed_capacity;
    const struct tolerations *tolerations;
    bool has_admin_access;
    bool is_shared; /* it has a shareID */
    char unused[6];
};

LIST_OF(allocated_devices, struct allocated_device);
NO_PADDING_END

struct device_allocation {
    const struct allocated_devices *devices;
    struct node_access access; /* never zeroed */
};

/* Objects */

struct device_class_object {
    struct object meta;
    const struct device_selectors *selectors;
    symbol_t extended_resource;
    int64_t created; /* Unix seconds; 0 if absent */
};

struct resource_slice_object {
    struct object meta;
    struct slice_spec spec;
};

struct device_taint_rule_object {
    struct object meta;
    bool has_selector;             /* without one, the rule matches no device */
    symbol_t driver, pool, device; /* NULL matches any */
    struct taint taint;
};

/* A ResourceClaim, or a ResourceClaimTemplate, which has only a `spec`. */
struct resource_claim_object {
    struct object meta;
    const struct device_claim *spec;
    const struct device_allocation *allocation; /* NULL if it has none */
    const struct symbols *reserved_for;         /* the names of its consumers */
    bool has_finalizer; /* the controller deallocates it when its last consumer ends */
};

static inline bool device_request_is_prioritized(const struct device_request *request)
{
    return request->subrequests->items[0].name != request->name;
}

/* Returns true if the node with `name` and `labels` is among those of `access`. */
static inline bool node_access_includes(const struct node_access *access, symbol_t name,
                                        const struct labels *labels)
{
    if (access->node_name)
        return access->node_name == name;
    return access->all_nodes ||
           (access->selector && node_selector_matches(access->selector, name, labels));
}

static inline bool device_constraint_covers(const struct device_constraint *constraint,
                                            const struct device_request *request,
                                            const struct device_subrequest *subrequest)
{
    return !constraint->requests || symbols_contain(constraint->requests, request->name) ||
           symbols_contain(constraint->requests, subrequest->name);
}

/* Returns the attribute of `device` that `constraint` compares, or NULL. */
static inline const struct device_attribute *
device_constraint_find_attribute(const struct device_constraint *constraint,
                                 const struct slice_device *device)
{
    EACH (attribute, device->attributes)
        if (attribute->domain == constraint->domain && attribute->name == constraint->attribute)
            return attribute;
    return NULL;
}
