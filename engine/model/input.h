/* The input of a run. The loader fills it; after that it is immutable, and any number of
 * simulations may share it. */
#pragma once

#include "engine/base/vector.h"
#include "engine/model/autoscaler_settings.h"
#include "engine/model/features.h"
#include "engine/model/instance_type.h"
#include "engine/model/node.h"
#include "engine/model/pod.h"
#include "engine/model/scenario_event.h"

struct input_file {
    symbol_t name;
    uint64_t bytes;
    uint32_t crc32; /* of the content, after any decompression */
};

struct node_pool {
    symbol_t name;
    int32_t count, min, max;
    const struct symbols *zones;
    double hourly_cost; /* of one node */
    const struct node_object *template;
    const struct slice_specs *slices;          /* if not NULL, they replace those of `template` */
    const struct instance_type *instance_type; /* NULL unless the pool names one */
    enum capacity_type capacity_type;
    int32_t priority; /* for the priority expander; INT32_MIN if no rule matches */

    /* Set for a node group of the input, whose nodes have `name` under `group_label`. The
     * autoscaler keeps `group_min` of them. */
    symbol_t group_label;
    int32_t group_min;
};

/* Every node of a pool has the pool's name under this label. */
#define LABEL_POOL "schedsim/pool"

/* Returns the number of node groups of `pool`: one for each zone, or one if it has no zones. */
static inline uint32_t node_pool_count_groups(const struct node_pool *pool)
{
    return pool->zones ? (uint32_t)pool->zones->count : 1;
}

/* The values of --hpa. */
enum hpa_pin {
    HPA_PIN_NONE,
    HPA_PIN_MIN,
    HPA_PIN_MAX,
};

struct input {
    struct interner *interner; /* owns every object and part */
    const struct features *features;
    VECTOR(struct input_file) files;

    /* In input order. A name recurs only where a later entry replaces an earlier one, as
     * `kubectl apply` would, or is a new pod under an old name. */
    VECTOR(const struct object *) objects;
    bool pod_names_distinct;              /* no pod's name recurs, so a run need not index them */
    VECTOR(struct scenario_event) events; /* in the order written */
    struct instance_catalog instance_types;
    VECTOR(struct node_pool) node_pools;
    const struct node_conventions *node_conventions; /* for generated_node.h */
    struct autoscaler_settings autoscaler;
    const struct karpenter_settings *karpenter; /* NULL for the defaults */
    VECTOR(const struct stream *) streams;
    VECTOR(const struct load_curve *) load_curves; /* a later one overrides an earlier one */
    double load_factor;                            /* multiplies every autoscaler's load */
    enum hpa_pin hpa_pin;
    VECTOR(const struct expectation *) expectations; /* opaque to the engine */

    /* The input is a recording: it contains the actions of its pods' owners, and omits the
     * owners. */
    bool recorded;

    const struct scheduler_config *config;
    int64_t cycle_time, startup_time;

    /* The Unix time that simulated time starts at: just after the latest timestamp in the input,
     * or a fixed midnight if it has none. */
    int64_t epoch;
};
