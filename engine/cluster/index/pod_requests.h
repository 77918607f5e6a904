/* Pods' resource requests in the units of the columns. Replicas share one reference-counted
 * list. */
#pragma once

#include "engine/cluster/index/columns.h"
#include "engine/cluster/pod.h"
#include "engine/model/request.h"

enum {
    REQUEST_CACHE_SLOTS = 2048,
};

/* Initialize as {.features}. */
struct pod_request_cache {
    const struct features *features;
    struct request_cache_slot {
        const struct pod_resources *resources;
        struct shared_requests *shared;
    } recent[REQUEST_CACHE_SLOTS];
    struct shared_requests *evicted; /* released at the next eviction, once it is prefetched */
    VECTOR(struct shared_requests *)
    free_lists; /* by capacity */
    struct resource_names names;
    struct arena arena;
};

/* Returns the requests for `resources`, valid until pod_requests_release. */
const struct pod_requests *pod_requests_acquire(struct pod_request_cache *cache,
                                                struct columns *columns,
                                                const struct pod_resources *resources);
void pod_requests_release(struct pod_request_cache *cache, const struct pod_requests *requests);
void pod_request_cache_free(struct pod_request_cache *cache);
