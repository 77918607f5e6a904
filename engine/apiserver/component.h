/* The interface of a controller. Each has private state and one line in simulation/registry.c,
 * whose order is the order of every notification and of reconciliation.
 *
 * A notification can arrive from within the component's own write and from within a scheduling
 * cycle. Handlers therefore update their own state and timers, and write in `reconcile` or in a
 * timer callback. Every member but `name` and `open` is optional. */
#pragma once

#include "engine/base/error.h"
#include "engine/cluster/node.h"
#include "engine/cluster/pod.h"

struct apiserver;
struct caveat_list;
struct workload_object;

enum pod_event {
    POD_EVENT_ADDED,       /* admitted and in the cluster, but not yet queued or on its node */
    POD_EVENT_PREBOUND,    /* created with spec.nodeName, and now on that node */
    POD_EVENT_SUBMITTED,   /* the creation of a pod from the input is complete, in any status */
    POD_EVENT_BOUND,       /* by the scheduler */
    POD_EVENT_READINESS,   /* `ready` changed */
    POD_EVENT_UPDATED,     /* its labels, spec or quota usage changed */
    POD_EVENT_PREEMPTED,   /* it is about to be deleted for a preemptor */
    POD_EVENT_TERMINATING, /* its deletion deadline was set or shortened */
    POD_EVENT_ENDED,       /* it left the cluster; once for each POD_EVENT_ADDED */
    POD_EVENT_PURGED,      /* a completed or failed pod was deleted */
    POD_EVENT_COUNT,
};

enum node_event {
    NODE_EVENT_ADDED,
    NODE_EVENT_UPDATED,
    NODE_EVENT_DELETED, /* it no longer exists, but its pods are still bound to it */
    NODE_EVENT_PURGED,  /* follows NODE_EVENT_DELETED, once its pods are deleted too */
};

/* Unlike `on_object`, these also cover the Jobs that controllers create and delete. */
enum job_event {
    JOB_EVENT_APPLIED, /* created or updated, and not synced since */
    JOB_EVENT_SYNCED,  /* its status may have changed */
    JOB_EVENT_DELETED,
};

/* Builds the subscription masks from an enum kind or an enum pod_event. */
#define WATCH(value) (UINT64_C(1) << (value))
#define WATCH_ALL UINT64_MAX

struct job_handle;

struct component {
    const char *name;

    /* Returns the state that the other callbacks receive, or NULL to disable the component. */
    void *(*open)(struct apiserver *api);
    void (*close)(void *state);

    /* Called at time zero, after the input's objects and before its pods. */
    void (*start)(void *state);

    /* Called at time zero, after the dumped pods and before other pods, events and reconciliation.
     */
    void (*on_dump_loaded)(void *state);

    /* Called for the watched `kinds`, which exclude Pod and Node. `before` is NULL for a creation
     * and `after` for a deletion. */
    uint64_t kinds;
    void (*on_object)(void *state, const struct object *before, const struct object *after);

    uint64_t pod_events;
    void (*on_pod)(void *state, struct pod *pod, enum pod_event event);

    /* `before` is NULL unless `event` is NODE_EVENT_UPDATED. */
    void (*on_node)(void *state, struct node *node, enum node_event event,
                    const struct node_state *before);

    void (*on_job)(void *state, struct job_handle *job, const struct workload_object *object,
                   enum job_event event);

    /* A mutating webhook: may replace the rules of `pod`, which is not in the cluster yet.
     * It also sees the pods of a dump, including finished ones. */
    void (*mutate_pod)(void *state, struct pod *pod);

    /* Returns why `pod`, which names `node` in its spec, cannot run there, or NULL. */
    symbol_t (*admit_prebound)(void *state, const struct pod *pod, const struct node *node);

    /* For incremental counts. `sign` is +1 when `pod` enters the cluster and -1 before it leaves;
     * each change to its labels, readiness or termination is bracketed by -1 and +1. */
    void (*count_pod)(void *state, const struct pod *pod, int sign);

    /* Called after the timers and input of each instant, and after each scheduling attempt that
     * changed something. It must be cheap when there is no work. */
    void (*reconcile)(void *state);

    /* Called whenever a run reaches its end time, to report what is still blocked. */
    void (*finish)(void *state);

    /* Appends the caveats and problems that hold now to `out`. It must not change the state. */
    void (*list_caveats)(void *state, struct caveat_list *out);

    /* Recomputes incremental state and compares; for tests. */
    bool (*check)(void *state, struct error *error);
};
