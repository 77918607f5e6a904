/* The kinds of node that `size` can make from the instance types, and what the load requests of
 * them. It is measured in one run in which every candidate has a very large node in each zone. */
#pragma once

#include "sim/analysis/size/constraints.h"
#include "sim/analysis/size/node_roles.h"

/* An instance type in a role. Amounts are by resource slot. */
struct candidate_type {
    struct node_pool pool;                   /* over all zones */
    symbol_t role;                           /* as text; NULL if it is empty */
    double min_hourly_cost, max_hourly_cost; /* over the zones */
    double *capacity;                        /* allocatable, less the requests of DaemonSets */
};

/* Pods with the same rules and requests. */
struct pod_shape {
    const bool *is_eligible; /* by candidate: labels and taints allow it. Interned */
    double *requests;
    double new_count;  /* at the peak, those that may need a new node */
    double peak_count; /* at the peak, all */
    bool is_exclusive; /* at most one fits on a node */
    bool uses_devices; /* so fewer may fit on a node than `requests` suggest */
};

struct type_demand {
    struct interner *interner; /* a child of the input's, which owns the pools */
    VECTOR(struct candidate_type) candidates;
    VECTOR(struct pod_shape) shapes;
    uint32_t slot_count;
    size_t pod_count;
    bool is_zonal; /* some pods are restricted to zones */
    bool has_omitted_roles;
    /* By slot: the requests of the pods that never end, less the allocatable of existing nodes. */
    double *steady_deficit;
};

/* Takes the roles from `original`, which has the input's nodes. `demand` needs type_demand_free
 * even if this fails. */
bool type_demand_measure(struct type_demand *demand, const struct size_constraints *constraints,
                         const struct input *original, struct error *error);
void type_demand_free(struct type_demand *demand);

/* Returns how many pods of `shape` fit on a node of the candidate with `index`, going by requests.
 */
double type_demand_get_pods_per_node(const struct type_demand *demand,
                                     const struct pod_shape *shape, uint32_t index);

/* Returns a lower bound on the hourly cost of new nodes of any candidates. */
double type_demand_get_min_cost(const struct type_demand *demand);
