/* Instance types: the machines that a cloud offers, with a price by zone and capacity type. */
#pragma once

#include "engine/base/map.h"
#include "engine/base/vector.h"
#include "engine/model/node.h"

#define LABEL_INSTANCE_TYPE "node.kubernetes.io/instance-type"
#define LABEL_CAPACITY_TYPE "karpenter.sh/capacity-type"

enum capacity_type {
    CAPACITY_ON_DEMAND,
    CAPACITY_SPOT,
    CAPACITY_RESERVED,
};

/* The values of LABEL_CAPACITY_TYPE, NULL-terminated. */
extern const char *const capacity_type_names[];

NO_PADDING_BEGIN
struct offering {
    symbol_t zone;      /* NULL if it applies to every zone */
    double hourly_cost; /* 0 if unknown */
    enum capacity_type capacity_type;
    int32_t unused;
};
NO_PADDING_END

LIST_OF(offerings, struct offering);

struct instance_type {
    symbol_t name;
    const struct amounts *capacity, *allocatable; /* both have `pods` */
    /* Always has LABEL_INSTANCE_TYPE, kubernetes.io/os and kubernetes.io/arch. */
    const struct labels *labels;
    const struct taints *taints;
    const struct csi_node_object *csi_node; /* the volume limits; NULL if there are none */
    const struct slice_specs *slices;       /* NULL unless they are given */
    const struct offerings *offerings;      /* in input order */
};

struct instance_catalog {
    VECTOR(const struct instance_type *) types; /* in input order */
    struct map by_name;
};

/* Returns NULL if `name` is NULL or is not in `catalog`. */
const struct instance_type *instance_catalog_find_type(const struct instance_catalog *catalog,
                                                       symbol_t name);

/* Returns the hourly cost of the node with `labels`, or 0 if `catalog` has no price for its
 * instance type and capacity type. */
double instance_catalog_get_node_cost(const struct instance_catalog *catalog,
                                      const struct labels *labels);

void instance_catalog_free(struct instance_catalog *catalog);

/* Returns the offering that applies to `zone`, or NULL. */
const struct offering *instance_type_find_offering(const struct instance_type *type, symbol_t zone,
                                                   enum capacity_type capacity_type);

/* Returns the zones that the offerings of `capacity_type` name, in input order. */
const struct symbols *instance_type_list_zones(struct interner *interner,
                                               const struct instance_type *type,
                                               enum capacity_type capacity_type);

/* Returns the price in `zone`, else the mean over the zones that have one, else 0. */
double instance_type_get_cost(const struct instance_type *type, symbol_t zone,
                              enum capacity_type capacity_type);

/* Returns a template of `type` for generated_node_build_state. `overrides` may be NULL; its labels
 * and taints are added. */
const struct node_object *instance_type_make_template(struct interner *interner,
                                                      const struct instance_type *type,
                                                      enum capacity_type capacity_type,
                                                      const struct node_state *overrides);

/* Returns the instance type in a node's `labels`, or NULL. */
symbol_t labels_get_instance_type(const struct labels *labels);

/* Reads the labels of Karpenter, EKS, GKE and AKS. A node with none of them is on demand. */
enum capacity_type labels_get_capacity_type(const struct labels *labels);
