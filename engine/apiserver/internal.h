/* The private state of the API server, shared by the files of this directory. */
#pragma once

#include "engine/apiserver/host.h"
#include "engine/base/map.h"

struct object_store {
    struct map by_name[KIND_COUNT];
    struct store_entries by_kind[KIND_COUNT];
    VECTOR(struct store_entry *) free_entries;
    symbol_t last_namespace; /* one that exists; saves most pods a lookup */
};

/* A pod with the fields that only the API server writes. */
struct pod_record {
    struct pod pod;
    int64_t ready_time, deletion_time;
    uint32_t last_preempting_attempt;
    uint8_t preemption_count; /* attempts in which it preempted, up to a limit */
    bool deleted;             /* it no longer exists, or was rejected */
    bool quota_released;
    bool controlled;
    bool recurring;
    bool livelock_victim;
    uint8_t health;
    bool started; /* its phase is no longer Pending */
    bool stuck_terminating;
    bool evicted_by_api; /* its deletion began with the eviction subresource */
};

struct pod_store {
    struct pod_list all;
    struct map by_name; /* covers the first `indexed_count` pods; most runs never need it */
    uint32_t indexed_count;
    struct map topology_labels;       /* (zone, pod labels) -> the labels after binding */
    VECTOR(struct pod_list) finished; /* by node id; some may have been deleted since */
    struct resize_log resizes;
    struct map reported; /* (owner, topic) pairs that have had a notice */
};

struct livelock {
    int64_t preemption_count; /* by livelocked pods, since the last event with a finite cause */
    bool pods_recur;          /* since the last input, a pod has ended in a way that will repeat */
};

struct subscriber {
    const struct component *component;
    void *state;
};

struct subscribers {
    VECTOR(struct subscriber) list;
};

struct server {
    struct apiserver api;
    struct cluster *cluster;
    struct timer_queue *timers;
    struct pod_store pods;
    struct activity activity;
    struct livelock livelock;
    bool needs_reconcile, failed;

    struct subscribers components;
    /* Subsets of `components`, for the callbacks that run for every pod. */
    struct subscribers pod_watchers[POD_EVENT_COUNT], pod_counters, pod_mutators, job_watchers,
        reconcilers;

    struct object_store objects;
    struct caveat_log caveats;
    struct map caveat_subjects; /* the (format, object) pairs given to apiserver_add_caveat */
    struct error error;
};

static inline struct server *get_server(const struct apiserver *api)
{
    return CONTAINER_OF(api, struct server, api);
}

static inline struct pod_record *get_pod_record(const struct pod *pod)
{
    return CONTAINER_OF(pod, struct pod_record, pod);
}

/* watch.c */

void watch_notify_object(struct apiserver *api, const struct object *before,
                         const struct object *after);
void watch_notify_pod(struct apiserver *api, struct pod *pod, enum pod_event event);
void watch_notify_node(struct apiserver *api, struct node *node, enum node_event event,
                       const struct node_state *before);
void watch_mutate_pod(struct apiserver *api, struct pod *pod);
void watch_count_pod(struct apiserver *api, const struct pod *pod, int sign);

/* Returns the first component's reason to reject `pod` on `node`, or NULL. */
symbol_t watch_admit_prebound(struct apiserver *api, const struct pod *pod,
                              const struct node *node);
void watch_close_components(struct apiserver *api);

/* object_store.c */

void object_store_ensure_namespace(struct apiserver *api, symbol_t name);
void object_store_free(struct object_store *store);

/* nodes.c */

/* Adds the node, or applies `object` to the existing one, whose last manifest was `before`. */
void nodes_apply(struct apiserver *api, const struct node_object *object,
                 const struct node_object *before);

/* Deletes `node` and, with no grace period, its pods. */
void nodes_delete(struct apiserver *api, struct node *node);

/* pods.c; none of these notifies on_pod */

void pods_mark_running(struct apiserver *api, struct pod *pod);
void pods_mark_terminating(struct apiserver *api, struct pod *pod, enum pod_status final_status,
                           int64_t grace);

/* `pod` must not be in the cluster or charged to a quota. */
void pods_mark_ended(struct apiserver *api, struct pod *pod, enum pod_status status);
void pod_store_free(struct pod_store *store);

/* pod_health.c */

/* Derives the health of `pod`, which is bound to `node` at time zero, from its status. */
void pods_restore_health(struct apiserver *api, struct pod *pod, const struct node *node);

/* pod_notices.c; each reports once for each owner */

/* Reports that admission or the kubelet rejected `pod`, for the reason in its `message`. */
void pod_report_rejection(struct apiserver *api, const struct pod *pod);

/* Reports that `pod`, which is being deleted, has no controller to replace it, if that is so. */
void pod_report_loss(struct apiserver *api, const struct pod *pod);
