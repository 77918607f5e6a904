/* The state shared by the files of cluster-autoscaler. A scan plans within one cluster transaction
 * (struct scan), and acts after its rollback. */
#pragma once

#include "engine/autoscaling/decisions.h"
#include "engine/autoscaling/node_pools/node_pools.h"
#include "engine/autoscaling/node_removal.h"
#include "engine/autoscaling/node_simulator.h"
#include "engine/autoscaling/unbound_pods.h"
#include "engine/base/heap.h"
#include "engine/base/random.h"
#include "engine/scheduler/inspect.h"

#define AUTOSCALER_NAME "cluster-autoscaler"
#define ANNOTATION_PREFIX "cluster-autoscaler.kubernetes.io/"
#define HALTED_MESSAGE "too many nodes of the cluster are unready, so scaling is halted"

enum group_health {
    GROUP_HEALTHY,
    GROUP_TOO_MANY_UNREADY, /* it gets no nodes */
    GROUP_IN_ZONE_OUTAGE,   /* it neither gets nor loses nodes */
};

/* One zone of a pool. */
struct group_state {
    struct node_group id;
    const struct node_pool *pool;
    bool has_node_template; /* the template is a copy of a node, not the cloud provider's */
    VECTOR(const struct pod *) static_pods;     /* of the copied node */
    const struct amounts *provider_allocatable; /* less kube-proxy; NULL if it does not apply */
    VECTOR(struct node_state) simulated_states; /* by the count of simulated nodes before it */
    double template_free[SLOT_MEMORY + 1];      /* after DaemonSets; set by plan_scale_up */
    int32_t free_count;                         /* how many nodes it may add in this scan */
    int32_t unready_count;
    enum group_health health;
};

/* Why a node is removed or kept. `pod` is NULL unless a pod is the cause. */
struct node_reason {
    const char *code, *text; /* static strings; NULL if nothing prevents the removal */
    const struct pod_object *pod;
};

struct node_record {
    int64_t unneeded_since; /* NEVER while the node is needed */
    int64_t recheck_at;
    const char *reported_code; /* of the last "keep" decision */
    bool is_deleting;
    bool has_candidate_taint;
    bool has_transient_pod; /* a placeholder or an assumed pod, whose removal causes no event */
    bool awaits_recheck;    /* it has a valid entry in `recheck_queue` */
    bool is_queued;         /* it has a valid entry in `candidate_queue`, which has `sort_key` */
    uint64_t sort_key;
};

/* A zeroed set is empty. */
struct node_id_set {
    VECTOR(uint64_t) words;
};

/* A pod that has not been bound, with results that stay valid while `spec` is the pod's. */
struct unbound_pod {
    struct pod *pod;
    struct pod_spec spec;
    const struct pod_resources *interned_resources;
    int64_t created_at;  /* its creationTimestamp, which is negative if it precedes the run */
    int64_t scale_up_at; /* the end of its scale-up delay */
    uint64_t name_draw;  /* draw_for_name */
    bool requests_gpu;
    bool has_template_match; /* `matches_no_template` is set */
    bool matches_no_template;
    uint64_t reported_key; /* the scan's `availability_key` at the last "no-pool" decision */
};

/* Where the pods were placed in the previous scan and in this one: pod object -> node. */
struct hints {
    struct map previous, current;
};

/* The nodes that exist. Nodes are added and deleted far less often than scans run. */
struct node_list {
    VECTOR(struct node *) nodes; /* by ascending id */
    VECTOR(uint32_t) ids;        /* of `nodes`; avoids a cache miss on each node */
    VECTOR(uint32_t) indexes;    /* in `nodes`, by the id of an existing node */
    bool is_current;
};

struct autoscaler {
    struct apiserver *api;
    const struct autoscaler_settings *settings;
    symbol_t gpu_resource;
    struct taint candidate_taint, deletion_taint;

    struct periodic_timer scan_timer;
    int64_t due_at;             /* when a scan is needed even if nothing changes */
    int64_t last_progress_time; /* when the activity's `progress_count` last changed */
    uint64_t seen_version;
    int64_t seen_first_attempts, seen_progress_count;
    int32_t idle_scale_up_count; /* scale-ups since the input was exhausted */
    bool has_more_to_remove;
    int32_t unready_count; /* of all nodes, at the last scan */
    bool are_all_ready;    /* no node has been unready since the last scan */
    struct node_list existing;

    VECTOR(struct group_state) groups; /* by pool, then by zone */
    uint32_t *first_group_indexes;     /* by pool */
    UNBOUND_PODS(struct unbound_pod) unbound_pods;
    struct hints pending_hints, removal_hints;
    int64_t last_node_added_time;
    int32_t first_added_node_id; /* of those added at that time; avoids a cache miss for the rest */
    uint64_t scale_up_count;
    int64_t scale_down_allowed_at; /* the end of the delay after a scale-up or a deletion */

    VECTOR(struct node_record) node_records; /* by node id */
    struct node_id_set dirty_nodes;
    struct node_id_set taint_updates; /* those whose candidate taint may have to change */
    uint64_t verdict_key;
    struct heap recheck_queue;   /* the unremovable nodes, by `recheck_at` */
    struct heap candidate_queue; /* the candidates for removal, by `sort_key` */
    uint32_t unneeded_count;
    VECTOR(struct deletion *) deletions;
    bool has_new_tainted_node; /* a node was added with `deletion_taint` since the last scan */
};

struct deletion {
    struct autoscaler *autoscaler;
    struct node *node;
    bool needs_drain;
    struct timer timer;
    struct node_removal removal; /* its `node` is NULL until the evictions start */
    int64_t force_at;            /* when pods that still terminate are killed */
};

/* Pending pods that no filter can distinguish. */
struct pod_group_entry {
    VECTOR(struct unbound_pod *) members;
    bool fits_no_node;
};

struct pod_groups {
    VECTOR(struct pod_group_entry) entries;
};

/* The nodes that a round-robin placement tries. Entries may be NULL. */
struct node_ring {
    VECTOR(struct node *) nodes;
    uint32_t next_index;
    struct capacity_cache *cache; /* NULL if its nodes may gain capacity between placements */
};

struct unneeded_node {
    struct node *node;
    bool is_empty;
    bool exceeds_budget; /* it has more pods of a budget than that allows to evict at once */
    uint64_t sort_key;
};

struct scan {
    struct autoscaler *autoscaler;
    struct node_simulator simulator;
    uint32_t first_placeholder_id;
    struct node_ring ring; /* the autoscaler's `existing` nodes, then the booting ones */
    uint32_t existing_count;
    struct map placed_pods; /* pod object -> the pending pod, if placed on an existing node */
    VECTOR(struct unbound_pod) draining_pods;

    struct pod_groups pending; /* the pods that need a new node */
    uint64_t availability_key; /* identifies the set of groups that can grow; never 0 */
    bool has_only_new_pods;    /* so the scan neither adds nor removes nodes */
    VECTOR(struct node_group) new_nodes;
    symbol_t scale_up_message;
    int32_t helped_pod_count;
    bool helps_finite_pod; /* one of those pods keeps the run alive */

    VECTOR(struct unneeded_node) unneeded_nodes;
};

/* The estimated result of scaling up one group. */
struct expansion_option {
    struct group_state *group;
    int32_t node_count, pod_count;
    double waste;
    bool has_finite_pod;
};

struct expansion_options {
    VECTOR(struct expansion_option) entries;
};

static inline void request_scan(struct autoscaler *autoscaler, int64_t time)
{
    autoscaler->due_at = MIN(autoscaler->due_at, time);
}

static inline bool uses_shortcuts(const struct autoscaler *autoscaler)
{
    return !autoscaler->api->options->without_controller_shortcuts;
}

/* Returns the entry of `node` in the ring of `scan`. `node` must exist, and not be simulated. */
static inline struct node **get_ring_entry(const struct scan *scan, const struct node *node)
{
    return &scan->ring.nodes.items[scan->autoscaler->existing.indexes.items[node->id]];
}

/* Returns the random number for `name`, which stands in for upstream's hash map order. */
static inline uint64_t draw_for_name(const struct autoscaler *autoscaler, const char *name)
{
    return hash_mix(autoscaler->api->options->scheduler.seed, hash_string(name));
}

static inline bool has_annotation(const struct object *object, const char *key, const char *value)
{
    symbol_t found = object_get_annotation(object, key);
    return found && strcmp(found, value) == 0;
}

/* Returns the creationTimestamp of `pod`, which is negative if it precedes the run. */
static inline int64_t get_creation_time(const struct apiserver *api, const struct pod *pod)
{
    const struct pod_history *history = pod->object->history;
    return history && history->created && !pod->created_at
               ? apiserver_to_simulated_time(api, history->created)
               : pod->created_at;
}

/* Returns the capacity of a node of `pool`, or NULL if it is unknown. */
static inline const struct amounts *get_pool_capacity(const struct node_pool *pool)
{
    return pool->instance_type ? pool->instance_type->capacity : pool->template->capacity;
}

/* health.c: sets each group's `health`. Returns false if the cluster has too many unready nodes. */
bool update_health(struct scan *scan);

/* similarity.c: compares the templates of `a` and `b`, whose `template_free` must be set. */
bool groups_are_similar(struct scan *scan, struct group_state *a, struct group_state *b);

/* node_groups.c */
void open_groups(struct autoscaler *autoscaler);
void close_groups(struct autoscaler *autoscaler);
struct group_state *get_group_state(const struct autoscaler *autoscaler, struct node_group id);
void update_templates(struct autoscaler *autoscaler);
/* Sets each group's `free_count`, and the scan's `availability_key`. Returns true if a group can
 * grow. */
bool update_group_limits(struct scan *scan);
/* Returns how many nodes may be added under maxNodesTotal. */
int32_t get_total_free_count(const struct scan *scan);
/* Returns how many nodes `pool` may add under its `max` and under maxNodesTotal. */
int32_t get_pool_free_count(const struct scan *scan, uint32_t pool);
/* Returns true if the group `id` stays at or above its minimum without one more node. */
bool is_above_min_size(const struct autoscaler *autoscaler, struct node_group id);
/* Returns the state of the next node that the scan's transaction would add to `group`. */
struct node_state get_simulated_state(struct scan *scan, struct group_state *group);
struct node *add_template_node(struct scan *scan, struct group_state *group);
/* Returns false if the labels, taints or allocatable of every template exclude `pod`. */
bool matches_any_template(struct scan *scan, const struct pod *pod);

/* snapshot.c */
void begin_scan(struct scan *scan, struct autoscaler *autoscaler);
void add_booting_nodes(struct scan *scan);
void free_scan(struct scan *scan);
bool place_on_node(struct scan *scan, const struct pod *pod, struct node *node);
/* Both return the node that now has a placeholder for `pod`, or NULL. The second tries the hinted
 * node, and then `ring` unless it is NULL. */
struct node *place_round_robin(struct scan *scan, const struct pod *pod, struct node_ring *ring);
struct node *place_with_hint(struct scan *scan, const struct pod *pod, struct hints *hints,
                             struct node_ring *ring);
/* Makes the current hints the previous ones, and requests a scan if they differ. */
void rotate_hints(struct autoscaler *autoscaler, struct hints *hints);

/* pending_pods.c: sets the scan's `pending` and `has_only_new_pods`. */
void find_pending_pods(struct scan *scan);
/* Records that the unschedulable pods get no node while scaling is halted. */
void report_halted_pods(struct scan *scan);
/* Records why each pool rejects `entry`, unless that has been recorded. */
void report_no_pool(struct scan *scan, struct unbound_pod *entry, symbol_t *cached_message);

/* estimator.c: packs the pod groups whose entry in `accepted` is true on at most `max_node_count`
 * new nodes of `group`. */
struct expansion_option estimate_option(struct scan *scan, struct group_state *group,
                                        const bool *accepted, int32_t max_node_count);

/* expander.c: `options` must not be empty, and is reduced to the best ones. */
const struct expansion_option *select_best_option(const struct autoscaler *autoscaler,
                                                  struct expansion_options *options);

/* scale_up.c */
void plan_scale_up(struct scan *scan);
void execute_scale_up(struct scan *scan);

/* drainability.c. `disruption_counts` maps a budget to the evictions planned in this scan. */
struct node_reason find_blocking_pod(const struct scan *scan, const struct node *node,
                                     const struct map *disruption_counts);
/* Counts the eviction of `pod`. Returns true if that exceeds the allowance of one of its budgets.
 */
bool count_disruptions(const struct apiserver *api, const struct pod *pod,
                       struct map *disruption_counts);

/* node_records.c */
struct node_record *get_node_record(struct autoscaler *autoscaler, const struct node *node);
void node_id_set_add(struct node_id_set *set, uint32_t id);
void mark_node_dirty(struct autoscaler *autoscaler, const struct node *node);
/* Makes `node` dirty in this scan and in the next. */
void mark_node_transient(struct autoscaler *autoscaler, const struct node *node);
/* `key` identifies what the verdicts on all nodes depend on. A new one makes every node dirty. */
void set_verdict_key(struct autoscaler *autoscaler, uint64_t key);
void set_unneeded_since(struct autoscaler *autoscaler, const struct node *node, int64_t time);
void report_keep_reason(struct autoscaler *autoscaler, const struct node *node,
                        struct node_reason reason);
void mark_unremovable(struct autoscaler *autoscaler, struct node *node, struct node_reason reason);
/* Makes the nodes dirty whose `recheck_at` has passed, and requests a scan for the next one. */
void process_due_rechecks(struct autoscaler *autoscaler);

/* scale_down.c */
void plan_scale_down(struct scan *scan);
/* Keeps every node for `reason`, and resets the timers of the unneeded ones. */
void keep_all_nodes(struct scan *scan, struct node_reason reason);
bool has_pods_to_move(const struct node *node);

/* actuation.c */
void execute_scale_down(struct scan *scan);
/* Starts the deletion of the nodes that have the deletion taint in the input. */
void resume_deletions(struct autoscaler *autoscaler);
void poll_deletions(struct autoscaler *autoscaler);
