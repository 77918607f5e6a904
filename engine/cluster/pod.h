/* A pod during a run. The API server creates it, and retains it after it ends, for the results. */
#pragma once

#include "engine/model/pod.h"

enum pod_status {
    POD_PENDING,
    POD_GATED,
    POD_IGNORED,
    POD_UNSUPPORTED,
    POD_RUNNING,
    POD_TERMINATING,
    /* Terminal statuses. */
    POD_COMPLETED,
    POD_FAILED,
    POD_DELETED,
    POD_EVICTED,
    POD_PREEMPTED,
    POD_REJECTED,
    POD_STATUS_COUNT,
};

/* The names used in results. */
extern const char *const pod_status_names[POD_STATUS_COUNT];

/* A pod's request for one resource, in the scheduler's units. request.h explains the variants. */
struct resource_request {
    struct resource *resource;
    double to_fit, requested, scored, non_zero_requested;
};

/* `pods`, `cpu` and `memory` come first, at the indexes of enum resource_slot. */
LIST_OF(pod_requests, struct resource_request);

struct pod {
    const struct pod_object *object;
    const struct labels *labels; /* current labels */
    struct pod_spec spec;        /* current spec, after admission */

    /* Maintained by the cluster. */
    struct node *node; /* set once a node is selected; stays set after the pod ends */
    struct pod_class *class;
    const struct pod_requests *requests; /* NULL unless the pod is in the cluster */
    uint32_t class_index;
    bool terminating; /* it has a deletionTimestamp */

    /* Maintained by the API server; the scheduler sets POD_PENDING, POD_GATED and their messages.
     */
    uint8_t status;
    uint8_t final_status; /* the status that a terminating pod will end with */
    bool ready;
    uint32_t id; /* index in creation order */
    uint32_t attempts;
    int64_t created_at, scheduled_at, ended_at; /* NEVER until it happens */
    int64_t start_time; /* status.startTime, which ranks victims; negative if before the run */
    symbol_t message;
};

static inline symbol_t pod_name(const struct pod *pod)
{
    return pod->object->meta.name;
}

static inline symbol_t pod_namespace(const struct pod *pod)
{
    return pod->object->meta.namespace;
}

static inline int32_t pod_priority(const struct pod *pod)
{
    return pod->spec.rules->priority;
}

/* Returns zeros if `pod` does not request `resource`. */
static inline struct resource_request pod_get_request(const struct pod *pod,
                                                      const struct resource *resource)
{
    EACH (request, pod->requests)
        if (request->resource == resource)
            return *request;
    return (struct resource_request){0};
}

static inline bool pod_has_ended(const struct pod *pod)
{
    return pod->status >= POD_COMPLETED;
}
