/* A pod's total request, from its containers, sidecars, init containers, pod-level resources and
 * overhead. The scheduler's plugins compute it in slightly different ways, selected by flags. */
#pragma once

#include "engine/model/features.h"
#include "engine/model/pod.h"

enum request_flag {
    REQUEST_USE_STATUS = 1 << 0, /* use `status_requests` of a container being resized */
    REQUEST_DEFAULTS = 1 << 1,   /* default absent cpu and memory to 100m and 200Mi */
    REQUEST_POD_LEVEL = 1 << 2,  /* pod-level amounts replace the containers' */
    REQUEST_OVERHEAD = 1 << 3,
    REQUEST_LIMITS = 1 << 4, /* sum limits instead of requests */

    /* The request that NodeResourcesFit filters by, and that quotas charge. */
    REQUEST_TO_FIT = REQUEST_POD_LEVEL | REQUEST_OVERHEAD,
    /* The request that an assigned pod counts against its node. */
    REQUEST_ASSIGNED = REQUEST_USE_STATUS | REQUEST_POD_LEVEL | REQUEST_OVERHEAD,
    /* The request by which NodeResourcesFit scores an incoming pod. */
    REQUEST_SCORED = REQUEST_DEFAULTS | REQUEST_OVERHEAD,
};

enum {
    REQUEST_ABSENT = -1,
};

/* Returns the amount of `name` in thousandths, or REQUEST_ABSENT. */
static inline int64_t amounts_get_or_absent(const struct amounts *amounts, symbol_t name)
{
    const struct amount *amount = amounts_find(amounts, name);
    return amount ? amount->milli : REQUEST_ABSENT;
}

/* Returns the request for `name` in thousandths, or REQUEST_ABSENT if the pod does not set it. */
int64_t pod_request(const struct pod_resources *resources, symbol_t name, unsigned flags);

/* Returns what an assigned pod counts against its node of `name`, in the scheduler's units. */
static inline int64_t pod_request_assigned_units(const struct pod_resources *resources,
                                                 symbol_t name)
{
    int64_t milli = pod_request(resources, name, REQUEST_ASSIGNED);
    return resource_to_units(name, MAX(milli, 0));
}

/* Returns the request for `name`, in thousandths, that an assigned pod contributes to
 * NodeResourcesFit's scores for other pods. */
int64_t pod_request_non_zero(const struct pod_resources *resources, symbol_t name,
                             const struct features *features);

/* Returns true if pod_request_non_zero equals pod_request for `name`, and no flag but
 * REQUEST_LIMITS changes that. */
bool pod_request_ignores_flags(const struct pod_resources *resources, symbol_t name);

struct resource_names {
    VECTOR(symbol_t) names;
};

/* Replaces `out` with cpu, memory and each other resource that the pod requests. */
void pod_request_names(const struct pod_resources *resources, struct resource_names *out);
