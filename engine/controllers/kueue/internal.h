/* The state that the files of this directory share.
 *
 * An integration (jobs.c, pods.c, pod_groups.c, workload_objects.c) creates a `struct workload` and
 * starts and stops its pods. lifecycle.c moves it between states, and cycle.c decides which are
 * admitted and preempted. topology.c derives the queues from the objects, anew after each change to
 * them. */
#pragma once

#include "engine/base/map.h"
#include "engine/controllers/kueue/forecast.h"
#include "engine/controllers/kueue/preemption.h"
#include "engine/model/request.h"

#define KUEUE_KINDS                                                                                \
    (WATCH(KIND_KUEUE_CONFIGURATION) | WATCH(KIND_RESOURCE_FLAVOR) | WATCH(KIND_COHORT) |          \
     WATCH(KIND_CLUSTER_QUEUE) | WATCH(KIND_LOCAL_QUEUE) | WATCH(KIND_WORKLOAD_PRIORITY_CLASS) |   \
     WATCH(KIND_KUEUE_WORKLOAD))

struct retry_timer {
    struct timer timer;
    struct quota_tree *tree;
};

struct queue_topology {
    struct arena arena;
    struct map queues_by_name, cohorts_by_name, eligible_flavors;
    VECTOR(struct cluster_queue *) queues;
    VECTOR(struct quota_node *) cohorts;
    VECTOR(struct quota_tree *) trees;
    VECTOR(struct quota_tree *) dirty_trees;
    uint32_t max_flavor_count;
};

/* An admission, or the eviction of a victim, that a cycle has decided. */
struct decision {
    struct workload *workload;
    struct workload *preemptor; /* NULL for an admission */
    const char *reason;
};

struct pod_link {
    struct workload *workload;
    int64_t wait_start;
    const struct labels *labels; /* of the pod, as of its last update */
};

struct kueue_keys {
    symbol_t queue, priority_class, pod_group, max_execution_time, gate, topology_gate;
    symbol_t kube_system, kueue_system;
    symbol_t actions[KUEUE_ACTION_COUNT];
};

struct kueue {
    struct apiserver *api;
    const struct kueue_configuration_object *configuration;
    struct kueue_keys keys;
    bool is_installed, has_searched_input; /* for one of Kueue's objects */
    bool has_started, uses_shortcuts;
    bool is_topology_stale;
    struct queue_topology topology;
    struct kueue_log log;
    struct map sample_indexes; /* the last sample of each quota of an earlier topology */

    struct workload_list dirty;
    uint32_t sequence;
    int32_t unready_count; /* workloads that hold quota and whose pods are not ready */
    struct timer reconcile_timer;

    VECTOR(struct decision) decisions; /* blockAdmission delays those from `next_decision` on */
    uint32_t next_decision;

    struct map pod_groups;   /* by namespace and name */
    struct map last_victims; /* by namespace and `pod_owner` */
    struct map stateful_sets, by_workload_object;
    struct map dumped_workloads;       /* unclaimed ones, by namespace and owner, or else name */
    struct map unmodelled_jobs;        /* the owners of dumped Workloads, by namespace and owner */
    VECTOR(struct pod_link) pod_links; /* by pod id, up to the last pod with a workload */

    /* Scratch space. */
    struct forecast_item_list failing_items; /* whose heads can affect the entries */
    struct pointer_heap victim_queues, entry_heap;
    uint64_t fair_pass_count;
    struct entry_list entries, contenders, charged_entries;
    struct forecast forecast;
    uint32_t next_contender; /* those before it cannot succeed */
    struct victims cycle_victims, trial_victims;
    struct assignment trial_assignment;
    struct usage trial_usage;
    VECTOR(int64_t) min_requests, deficits;
    struct resource_names resource_names;
    struct string_buffer text;
};

static inline int64_t kueue_get_time(const struct kueue *kueue)
{
    return kueue->api->cluster->now;
}

/* managed_objects.c */

/* Returns the LocalQueue of the new or dumped `object` with `labels`, which is symbol_empty if it
 * has none; or NULL if Kueue does not manage it. */
symbol_t kueue_find_queue_name(struct kueue *kueue, const struct object *object,
                               const struct labels *labels, enum kueue_framework framework);

const struct labels *kueue_get_namespace_labels(const struct kueue *kueue, symbol_t namespace);
void kueue_link_pod(struct kueue *kueue, const struct pod *pod, struct workload *workload,
                    int64_t wait_start);
struct workload *kueue_find_pod_workload(const struct kueue *kueue, const struct pod *pod);

/* topology.c */

/* Derives the queues from the objects, and moves the workloads to them. */
void topology_rebuild(struct kueue *kueue);
void topology_free(struct queue_topology *topology);
struct cluster_queue *topology_find_queue(const struct kueue *kueue, symbol_t name);
const struct local_queue_object *topology_find_local_queue(const struct workload *workload);
const struct resource_flavor_object *topology_find_flavor(const struct kueue *kueue, symbol_t name);

/* Returns why `queue` admits nothing, or NULL if it is active. */
const char *queue_find_inactive_cause(const struct cluster_queue *queue);

/* Sets `*queue`, and returns KUEUE_HOLD_NONE if the pending `workload` can be enqueued there. */
enum kueue_hold topology_route_workload(const struct workload *workload,
                                        struct cluster_queue **queue);

void tree_mark_dirty(struct kueue *kueue, struct quota_tree *tree);

/* Retries the inadmissible workloads of `tree` after Kueue's batch period. */
void tree_schedule_retry(struct kueue *kueue, struct quota_tree *tree);

/* jobs.c */

void jobs_handle_event(struct kueue *kueue, struct job_handle *handle,
                       const struct workload_object *job, enum job_event event);

/* Returns true if `pod` belongs to a managed Job, and links the two. */
bool jobs_claim_pod(struct kueue *kueue, struct pod *pod);

/* pod_groups.c */

/* Adds `pod` to the group of its `stateful_set` or, if that is NULL, of its label. */
struct workload *pod_groups_add_pod(struct kueue *kueue, struct pod *pod,
                                    const struct object *stateful_set, symbol_t local_queue);

/* Returns true if `workload` is an admitted pod group that has lost all its pods. */
bool pod_group_awaits_pods(const struct workload *workload);

/* pods.c */

/* Returns the Unix time at which `pod` was created, or 0 unless it is from a dump. */
static inline int64_t pod_get_dumped_creation_time(const struct pod *pod)
{
    return pod->object->meta.from_cluster && pod->object->history ? pod->object->history->created
                                                                  : 0;
}

/* Returns true if `pod` waits for its admission. */
bool pod_has_admission_gate(const struct kueue *kueue, const struct pod *pod);

/* Returns `rules` without Kueue's gates. Topology-aware scheduling is not modelled, so its gate
 * goes with the other. */
struct pod_rules pod_rules_remove_gates(const struct kueue *kueue, const struct pod_rules *rules);

/* Adds the placement of `set` to `pod` and removes its gate, if it has one. */
void pod_start(struct kueue *kueue, struct pod *pod, const struct pod_set *set);
void pod_stop(struct kueue *kueue, struct pod *pod, symbol_t message);

/* Gates the new `pod` and creates its workload, if Kueue manages it. */
void pods_mutate(struct kueue *kueue, struct pod *pod);

/* Applies a change to the labels of `pod`, which belongs to `workload`. */
void pods_handle_update(struct workload *workload, const struct pod *pod);

/* workload_objects.c */

void workload_objects_handle_change(struct kueue *kueue, const struct object *before,
                                    const struct object *after);

/* Returns the unclaimed Workload of the dump for the Job or pod `name` or, with KIND_OTHER, for the
 * pod group; or NULL. */
const struct kueue_workload_object *workload_objects_claim(struct kueue *kueue, symbol_t namespace,
                                                           enum kind kind, symbol_t name);

/* Gives the new `workload` the pod sets, priority and status of `object`, and submits it. */
void workload_objects_restore(struct workload *workload,
                              const struct kueue_workload_object *object);

/* Indexes the Workloads of time zero. */
void workload_objects_start(struct kueue *kueue);

/* Creates the workloads of those that no job has claimed. */
void workload_objects_add_unclaimed(struct kueue *kueue);

/* caveats.c */

void caveats_list(const struct kueue *kueue, struct caveat_list *out);

/* check.c */

bool kueue_check(struct kueue *kueue, struct error *error);
