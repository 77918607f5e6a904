/* Events that the cluster publishes, so that the scheduling queue can requeue pods. Upstream:
 * framework.ClusterEvent. */
#pragma once

#include "engine/base/duration.h"
#include "engine/cluster/node.h"
#include "engine/cluster/pod.h"

enum cluster_event_kind {
    CLUSTER_EVENT_NODE_ADDED = 1 << 0,
    CLUSTER_EVENT_NODE_DELETED = 1 << 1,
    CLUSTER_EVENT_NODE_ALLOCATABLE = 1 << 2,
    CLUSTER_EVENT_NODE_LABELS = 1 << 3,
    CLUSTER_EVENT_NODE_TAINTS = 1 << 4, /* also an uncordon, but not a cordon */
    CLUSTER_EVENT_POD_BOUND = 1 << 5,
    CLUSTER_EVENT_POD_DELETED = 1 << 6, /* a bound pod, or a pending pod's nomination */
    CLUSTER_EVENT_POD_LABELS = 1 << 7,  /* of a bound pod */
    CLUSTER_EVENT_STORAGE = 1 << 8, /* an object of a storage kind was added, updated or deleted */
    /* These are delivered only to the pending pod that changed. */
    CLUSTER_EVENT_OWN_LABELS = 1 << 9,
    CLUSTER_EVENT_OWN_TOLERATIONS = 1 << 10,
    CLUSTER_EVENT_OWN_GATES = 1 << 11, /* its last gate was removed */
    CLUSTER_EVENT_POD_GROUP =
        1 << 12, /* delivered to all pods; a PodGroup was added, updated or deleted */
    CLUSTER_EVENT_POD_SCALED_DOWN = 1 << 13, /* a bound pod, or the pending pod itself */
    CLUSTER_EVENT_DEVICE_CLASS = 1 << 14,    /* added or updated */
    CLUSTER_EVENT_DEVICES = 1 << 15, /* a slice was added or updated, or a taint rule changed */
    /* `after` is a new or changed claim or template, or NULL if a claim was deallocated. */
    CLUSTER_EVENT_RESOURCE_CLAIM = 1 << 16,
};

struct cluster_event {
    enum cluster_event_kind kind;
    const struct node *node;
    const struct node_state *node_before; /* NULL unless the node was updated */
    const struct pod *pod;
    const struct labels *labels_before;
    const struct object *before, *after; /* of an object; NULL where it did not exist */
    bool is_nomination;                  /* POD_DELETED: `pod` was only nominated to `node` */
    bool is_reservation;                 /* raised by Reserve, which a rejection reverts */
};

/* Returns true if `event` is the removal of a pod that was assumed at Permit but never bound. */
static inline bool cluster_event_is_assumed_pod_deleted(const struct cluster_event *event)
{
    return event->kind == CLUSTER_EVENT_POD_DELETED && event->pod->scheduled_at == NEVER;
}

/* Returns false for the events of assuming a pod and of rejecting it, which can repeat forever. */
static inline bool cluster_event_is_persistent(const struct cluster_event *event)
{
    return !event->is_reservation && !cluster_event_is_assumed_pod_deleted(event);
}
