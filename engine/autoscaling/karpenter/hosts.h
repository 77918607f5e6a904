/* Karpenter's view of each node, managed or not. Events mark a host as dirty, and hosts_refresh
 * recomputes only those. Upstream: pkg/controllers/state. */
#pragma once

#include "engine/autoscaling/karpenter/batch.h"
#include "engine/autoscaling/karpenter/pool.h"

#define ANNOTATION_DO_NOT_DISRUPT "karpenter.sh/do-not-disrupt"

/* What the plan `plan_id` has put on a host or on a new claim. */
struct planned_usage {
    uint64_t plan_id;
    double *requested; /* by slot */
    struct planned_port *ports;
    struct planned_count *counts; /* for topology groups whose key is the hostname */
    int volume_count;
};

/* Cached by consolidation.c: whether a type that is cheaper than the host holds `requests`. */
struct replacement_bound {
    double requests[SLOT_MEMORY + 1];
    bool has_cheaper_type;
};

/* What a host has added to the totals of `pool`, which is NULL if it has added nothing. */
struct pool_contribution {
    struct pool *pool;
    const struct amounts *capacity;
    bool is_initialized, is_disrupted, is_deleting;
};

/* Pods of one shape that are adjacent in planning order. */
struct shape_run {
    struct pod_shape *shape;
    int32_t pod_count;
    bool has_volumes; /* one of them has */
};

/* The members that every pass reads are first, to share cache lines: those for the listing of
 * candidates, and from `shapes` on those for the search. */
struct host {
    struct pool *pool; /* NULL unless Karpenter manages the node */
    int type;          /* index in the catalog; negative if unknown */
    bool is_initialized, is_deleting, is_draining, is_removed;
    bool is_protected; /* the node or its template has do-not-disrupt */
    int64_t last_pod_event, nominated_until;
    int64_t created_at, expire_after; /* set at the launch or the adoption */
    uint64_t name_hash;               /* breaks ties */

    /* As of the last listing of candidates. */
    double disruption_cost;
    int pool_rank;

    /* Computed by hosts_refresh. */
    bool is_ready, is_dirty;
    double eviction_cost;
    const struct pod *protected_pod;               /* one that has do-not-disrupt */
    struct batch reschedulable;                    /* in planning order */
    VECTOR(struct shape_run) shapes;               /* of those pods; compact, for the search */
    VECTOR(const struct group_list *) group_lists; /* of those that have topology rules */
    struct replacement_bound bound;                /* zeroed */

    struct node *node;
    double price; /* 0 if unknown */
    uint64_t excluded_plan_id;

    /* For planning. The first three are computed by hosts_refresh. */
    uint64_t log_position; /* just after its latest entry in the change log */
    const struct taints *taints;
    VECTOR(double) free; /* by slot */
    struct planned_usage planned;

    const struct labels *resolved_labels; /* from which `pool`, `type`, `price` and this follow */
    bool is_spot;
    struct pool_contribution contribution; /* maintained by hosts_refresh */
    int64_t drifted_since;                 /* NEVER if it has not drifted */
    symbol_t drift_cause;                  /* of its latest drift */

    /* Set at the launch or the adoption. */
    bool is_adopted, has_provider_drift;
    struct claim_settings settings;
    uint64_t class_fingerprint;

    struct timer boot_timer, expiry_timer, deletion_timer;
    symbol_t keep_message; /* the last that was recorded */
};

struct host_table {
    VECTOR(struct host *) by_node; /* by node id; NULL if the node does not exist */
    struct host_list all, dirty, deleting;
    struct host_list by_cost; /* all hosts, as last sorted by disruption cost */
    uint32_t peak_count;
    struct host_list change_log; /* the hosts that were refreshed or removed */
    uint64_t log_start;          /* the position of the first entry of `change_log` */

    uint64_t version; /* of any node or bound pod; the deletion of any pod increments it */
    int64_t last_change_time;
    uint64_t nodes_version;

    bool are_daemons_stale;
    VECTOR(struct pod_shape *) daemons;
    uint32_t resource_count;
};

/* Returns NULL if `node` is NULL or does not exist. */
struct host *hosts_find(const struct host_table *hosts, const struct node *node);

struct host *hosts_add(struct karpenter *karpenter, struct node *node);
void hosts_remove(struct karpenter *karpenter, struct host *host);
void hosts_close(struct karpenter *karpenter);

/* Makes the next disruption pass evaluate consolidation again. Upstream: MarkUnconsolidated. */
void hosts_mark_cluster_changed(struct karpenter *karpenter);

/* These record a change to the pods of `host`, and to `host` itself. */
void hosts_mark_pods_changed(struct karpenter *karpenter, struct host *host);
void hosts_mark_node_changed(struct karpenter *karpenter, struct host *host);

/* Brings the pools and every computed field up to date. It may free all shapes. */
void hosts_refresh(struct karpenter *karpenter);

/* Lists the DaemonSet pods, and sums their requests and ports for each pool. */
void daemons_refresh(struct karpenter *karpenter);

/* Returns the position after the last entry of the change log. */
static inline uint64_t hosts_get_log_end(const struct host_table *hosts)
{
    return hosts->log_start + hosts->change_log.list.count;
}

/* Sorts `added` by `compare`, merges it into the sorted `hosts`, and frees it. */
void host_list_merge(struct host_list *hosts, struct host_list *added,
                     int (*compare)(const void *, const void *));

/* Updates `shape->match`. The hosts must be refreshed. */
void hosts_update_shape(const struct host_table *hosts, struct pod_shape *shape);

/* Adds to `amounts` what the managed `host` counts against each limit of its pool. */
void host_add_capacity(const struct host *host, double *amounts);

/* Returns the taints, by key and effect, that `host` loses when it is initialized. */
const struct taints *host_get_boot_taints(struct interner *interner, const struct host *host);

/* Sets whether `host` is protected, from its settings and the last applied version of its node. */
void host_update_protection(struct karpenter *karpenter, struct host *host);

/* Returns true if `object` has the annotation karpenter.sh/do-not-disrupt. */
bool object_forbids_disruption(const struct object *object);

static inline bool ports_conflict(const struct host_ports *requested, const struct host_port *used)
{
    EACH (port, requested)
        if (host_ports_conflict(port, used))
            return true;
    return false;
}
