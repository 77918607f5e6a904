/* What planning needs to know about a pod apart from its topology. Replicas share one shape. */
#pragma once

#include "engine/apiserver/apiserver.h"

struct shape_request {
    const struct resource *resource;
    double amount;
};

struct host_list {
    VECTOR(struct host *) list;
};

/* The hosts that accept one more pod of a shape, whatever its topology. Shapes with equal requests,
 * requirements, tolerations and ports share one. */
struct host_match {
    struct host_list hosts; /* in planning order; maintained by hosts.c */
    uint64_t log_position;

    /* The plan `plan_id` has filled the first `full_host_count` of `hosts`. */
    uint64_t plan_id;
    uint32_t full_host_count;
};

struct pod_shape {
    const struct pod_rules *rules; /* after any relaxation */
    const struct pod_resources *resources;
    const struct selector *volume_requirements;

    /* nodeSelector and the first required term. */
    const struct selector *strict_requirements;
    /* Those, the heaviest preferred term and `volume_requirements`. */
    const struct selector *requirements;
    /* Indexed by enum resource_slot up to SLOT_MEMORY; then the other non-zero requests. */
    struct shape_request *requests;
    uint32_t request_count;

    struct pod_shape *relaxed; /* valid if `has_tried_relaxation` */
    bool has_tried_relaxation;

    struct host_match *match;

    /* Maintained by consolidation.c: two initialized hosts, or NULLs, that accept the shape or a
     * relaxation of it, as of `destination_log_position`. */
    const struct host *destinations[2];
    uint64_t destination_log_position;
    /* Likewise, for the batch `destination_batch_id`: an uninitialized host keeps capacity for it.
     */
    bool fits_booting_host;
    uint64_t destination_batch_id;
};

/* Initialize as {.api, .ignores_preferences}. */
struct shape_cache {
    struct apiserver *api;
    bool ignores_preferences;
    bool has_soft_taints; /* a pool has a PreferNoSchedule taint; clear the cache if that changes */
    struct map by_spec, matches;
    VECTOR(struct pod_shape *) shapes;
    struct arena arena;
};

/* Frees every shape. The cache stays usable. */
void shape_cache_clear(struct shape_cache *cache);

/* Returns the shape of `pod`, or of a pod with `spec` and no volumes. */
struct pod_shape *shape_from_pod(struct shape_cache *cache, const struct pod *pod);
struct pod_shape *shape_from_spec(struct shape_cache *cache, const struct pod_spec *spec);

/* Returns `shape` without its next preference, or NULL if it has none. */
struct pod_shape *shape_relax(struct shape_cache *cache, struct pod_shape *shape);

/* Adds the requests of `shape` to `amounts`, which is indexed by slot. */
static inline void shape_add_requests(const struct pod_shape *shape, double *amounts)
{
    for (uint32_t i = 0; i < shape->request_count; i++)
        amounts[shape->requests[i].resource->slot] += shape->requests[i].amount;
}

/* Returns why Karpenter does not plan for the pending `pod`, or NULL. */
const char *pod_find_ignore_reason(const struct apiserver *api, const struct pod *pod);

/* Unlike the scheduler, Karpenter requires a toleration of PreferNoSchedule taints too. Returns the
 * first of `taints` that `tolerations` do not tolerate, or NULL. */
const struct taint *taints_find_any_untolerated(const struct taints *taints,
                                                const struct tolerations *tolerations);
