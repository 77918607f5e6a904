/* The cluster as the scheduler sees it: nodes, their pods, related objects, and the indexes over
 * them. Any code may read it. Only the functions of engine/cluster modify it, which keeps the
 * indexes consistent and publishes the events. Queries take a const cluster; they may fill
 * caches. */
#pragma once

#include "engine/base/error.h"
#include "engine/cluster/budget_changes.h"
#include "engine/cluster/cluster_event.h"
#include "engine/cluster/devices/gpus.h"
#include "engine/cluster/index/columns.h"
#include "engine/cluster/index/domain_counts.h"
#include "engine/cluster/index/images.h"
#include "engine/cluster/index/node_order.h"
#include "engine/cluster/index/node_sets.h"
#include "engine/cluster/index/nominations.h"
#include "engine/cluster/index/pod_index.h"
#include "engine/cluster/index/pod_requests.h"
#include "engine/cluster/permit_requests.h"
#include "engine/cluster/resource_tracker.h"
#include "engine/model/features.h"

enum {
    FREED_NODE_LOG_SIZE = 256,
};

typedef void cluster_listener(void *context, const struct cluster_event *event);

#define TRACKER_MEMBER(name) struct name *name; // NOLINT(bugprone-macro-parentheses)

struct cluster {
    struct interner *interner;
    const struct features *features;
    int64_t now; /* simulated time */

    VECTOR(struct node *) nodes; /* by id, including nodes that do not exist */
    int node_count;              /* nodes that exist */
    int cordoned_count;
    struct columns columns;
    struct pod_index index;
    RESOURCE_TRACKERS(TRACKER_MEMBER)

    /* Counters that increase with every change of their kind, for cache invalidation. */
    uint64_t version;           /* anything that could change an attempt's outcome */
    uint64_t nodes_version;     /* a node's state, or the order of nodes */
    uint64_t selectors_version; /* Services and owners' selectors */

    /* Ring buffer of the positions that last lost a pod or a nomination; entry n is at n %
     * FREED_NODE_LOG_SIZE. */
    int32_t freed_nodes[FREED_NODE_LOG_SIZE];
    uint64_t freed_node_count;

    bool may_gate_again; /* an object that a PreEnqueue plugin requires has been deleted */

    cluster_listener *listener;
    void *listener_context;
    struct cluster_transaction *transaction; /* NULL unless one is open */

    struct node_order order;
    struct node_cache node_cache;
    struct domain_counts_cache domain_counts;
    struct images images;
    struct nominations nominations;
    struct permits permits;
    uint64_t seed; /* the run's seed, for plugins that make random draws */
    struct map nodes_by_name, namespace_labels, services;
    struct map owner_selectors[KIND_COUNT]; /* by namespace and name */
    struct pod_request_cache request_cache;
    uint32_t pod_id_limit; /* above the id of every pod that was ever added */
    int64_t latest_start;  /* maximum start_time of any pod that was ever on a node */
    struct budget_changes budget_changes;
};

struct cluster *cluster_open(struct interner *interner, const struct features *features);

/* Pods that are still in the cluster must outlive this call. */
void cluster_close(struct cluster *cluster);

static inline void cluster_set_time(struct cluster *cluster, int64_t now)
{
    cluster->now = now;
}

void cluster_set_seed(struct cluster *cluster, uint64_t seed);

/* Sets the receiver of events; NULL for none. */
void cluster_set_listener(struct cluster *cluster, cluster_listener *listener, void *context);

/* Invalidates cached attempts, after a change outside the cluster that affects their outcome. */
static inline void cluster_bump_version(struct cluster *cluster)
{
    cluster->version++;
}

/* Updates the scan order and invalidates the previous cycle's node sets and domain counts. */
void cluster_begin_cycle(struct cluster *cluster);

/* Delivers `event` to the listener and increments `version`. */
void cluster_publish_event(struct cluster *cluster, const struct cluster_event *event);

/* Records that `node` has more free capacity than before, and increments `version`. */
void cluster_record_freed_node(struct cluster *cluster, const struct node *node);

/* Recomputes every index and returns false, with `error`, on a mismatch. Slow; for tests. */
bool cluster_check(struct cluster *cluster, struct error *error);

/* Nodes */

/* Returns the record for the node `name`, whether or not the node exists. */
struct node *cluster_get_or_create_node(struct cluster *cluster, symbol_t name);

/* Returns the node `name`, or NULL if it does not exist. */
struct node *cluster_find_node(const struct cluster *cluster, symbol_t name);

/* Adds the node `object`, which must not exist. Pods already bound to its name count from now
 * on. */
struct node *cluster_add_node(struct cluster *cluster, const struct node_object *object);
void cluster_update_node(struct cluster *cluster, struct node *node, struct node_state state);

/* Deletes `node`. Its pods stay bound to the name until they are removed. */
void cluster_delete_node(struct cluster *cluster, struct node *node);

/* Pods */

/* Adds the admitted, unplaced `pod`, whose `object`, `labels` and `spec` must be set. */
void cluster_add_pod(struct cluster *cluster, struct pod *pod);

/* Puts `pod` on `node`, whether or not it fits. `pod->start_time` must be set. */
void cluster_bind_pod(struct cluster *cluster, struct pod *pod, struct node *node);

/* cluster_bind_pod in two steps, assume and confirm, for a pod that reserves resources before it is
 * bound. cluster_forget_pod reverts the first step. */
void cluster_assume_pod(struct cluster *cluster, struct pod *pod, struct node *node);
void cluster_confirm_pod(struct cluster *cluster, struct pod *pod);
void cluster_forget_pod(struct cluster *cluster, struct pod *pod);

/* Records the deletionTimestamp of the bound `pod`. Its resources stay requested. */
void cluster_mark_terminating(struct cluster *cluster, struct pod *pod);

/* Sets the `labels` and `rules` of `pod`. `rules` may differ only as the API allows: gates,
 * tolerations, and a gated pod's node rules. For a pending pod, call scheduler_update_pod
 * instead. */
void cluster_update_pod(struct cluster *cluster, struct pod *pod, const struct labels *labels,
                        const struct pod_rules *rules);

/* Sets the `resources` of `pod`, which may differ only in cpu and memory. Returns true if a request
 * has decreased. For a pending pod, call scheduler_resize_pod instead. */
bool cluster_resize_pod(struct cluster *cluster, struct pod *pod,
                        const struct pod_resources *resources);

/* Removes `pod`, which has ended. A pending pod must be removed from the scheduler first. */
void cluster_remove_pod(struct cluster *cluster, struct pod *pod);

/* Objects that affect pod matching */

/* Sets the `labels` of the namespace `name`, and moves its pods to new classes. */
void cluster_set_namespace_labels(struct cluster *cluster, symbol_t name,
                                  const struct labels *labels);

/* Adds or replaces a Service, or removes it if `service` is NULL. */
void cluster_set_service(struct cluster *cluster, symbol_t namespace, symbol_t name,
                         const struct service_object *service);

/* Sets the `selector` of a ReplicaSet, ReplicationController or StatefulSet; NULL removes it. */
void cluster_set_owner_selector(struct cluster *cluster, enum kind kind, symbol_t namespace,
                                symbol_t name, const struct selector *selector);

/* Returns the matcher for the default spread selector of `pod`, or NULL if the selector is
 * empty. */
struct matcher *cluster_get_default_spread_matcher(const struct cluster *cluster,
                                                   const struct pod *pod);
