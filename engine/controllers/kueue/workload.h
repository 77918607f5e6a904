/* A workload: its pod sets, its states, and the integration that starts and stops its pods. */
#pragma once

#include "engine/apiserver/apiserver.h"
#include "engine/base/order_tree.h"
#include "engine/base/prefetch.h"
#include "engine/controllers/kueue/kueue.h"
#include "engine/controllers/kueue/quota.h"

enum {
    NOT_REQUESTED = -1,
};

struct cluster_queue;

struct pod_request {
    symbol_t resource;
    int64_t amount;  /* of one pod */
    symbol_t flavor; /* of the last admission; NULL if no quota covers the resource */
};

struct pod_set {
    symbol_t name; /* NULL if it is not known */
    const struct pod_rules *rules;
    struct pod_request *requests; /* includes one of `pods` */
    uint32_t request_count;
    int32_t count, min_count; /* `min_count` is 0 unless it can be admitted partially */
    int32_t reclaimable_count, admitted_count;
    const char *violation; /* why its resources are invalid, or NULL */

    /* In terms of the workload's queue. */
    int64_t *amounts;                 /* by the queue's resource; or NOT_REQUESTED */
    const uint64_t *eligible_flavors; /* a mask for each resource group */
    symbol_t uncovered_resource;
};

/* How often a workload was a victim while its tree had `change_count`; see livelock.c. */
struct preemption_history {
    uint64_t change_count;
    const struct workload *last_preemptor;
    int32_t count;
    bool has_looped;
};

struct workload {
    struct kueue_workload info;
    struct kueue *kueue;
    const struct integration *integration;
    struct pod_set *sets;
    uint32_t set_count;
    bool has_assumed_set_order;
    bool is_lost_on_eviction;      /* it is a pod without a controller */
    const struct owner *pod_owner; /* the controller that replaces it if it is a pod; or NULL */
    symbol_t priority_class;       /* a WorkloadPriorityClass whose value is not known yet */
    symbol_t resolved_class;       /* the one whose value it has and follows, or NULL */
    struct order_key creation_key;
    struct cluster_queue *queue; /* where it is enqueued or admitted; else NULL */

    struct order_key key;

    /* Where it was last enqueued, which its pod sets are bound to; NULL after a change to the
     * routing. */
    struct cluster_queue *routed_queue;

    /* While it is enqueued. */
    struct workload_class *class;
    bool is_early; /* it is in `early` of its queue */

    /* While it holds quota. */
    struct usage usage;
    int64_t admitted_at;
    uint32_t admission_sequence;
    bool is_ready, was_ready;
    bool is_victim;     /* in the current cycle */
    bool needs_flavors; /* it runs in a dump that lacks its admission */

    struct timer state_timer; /* the PodsReady timeout, or the end of the backoff */
    struct timer execution_timer;
    int64_t remaining_execution_time; /* NEVER if unlimited */
    int64_t requeue_at;
    int32_t requeue_count;
    bool is_deactivated, is_dirty, is_parked;

    /* The message for its last victim, and the static reason that it names. */
    symbol_t preemption_message;
    const char *preemption_reason;

    struct preemption_history preemptions;
};

/* What a workload's pods do. */
struct pod_summary {
    bool is_active; /* an evicted workload keeps its quota while this holds */
    bool is_ready;
};

/* Each kind of job extends `struct workload`. */
struct integration {
    size_t size;
    void (*start)(struct workload *workload);
    void (*stop)(struct workload *workload, symbol_t message);
    /* Called after workload_mark_dirty. It may submit, resize or end the workload. */
    struct pod_summary (*sync)(struct workload *workload);
    void (*free_state)(struct workload *workload); /* optional */
};

struct workload_list {
    struct workload **items;
    uint32_t count, capacity;
};

/* A workload waits or runs for long enough to leave the CPU's cache. The state of its integration
 * and its first pod set follow it in memory. */
static ALWAYS_INLINE void workload_prefetch(const struct workload *workload)
{
    prefetch_bytes(workload, 2 * sizeof *workload);
}

static inline bool workload_holds_quota(const struct workload *workload)
{
    return workload->info.state == KUEUE_ADMITTED || workload->info.state == KUEUE_EVICTING;
}

static inline bool workload_has_ended(const struct workload *workload)
{
    return workload->info.state >= KUEUE_FINISHED;
}

static inline int32_t pod_set_get_count(const struct pod_set *set)
{
    return set->count - set->reclaimable_count;
}

static inline bool pod_set_is_infeasible(const struct pod_set *set)
{
    return set->uncovered_resource || set->violation;
}

/* Returns the lowest count with which `set` can be admitted. */
static inline int32_t pod_set_get_min_count(const struct pod_set *set)
{
    return set->min_count ? MIN(set->min_count, pod_set_get_count(set)) : pod_set_get_count(set);
}

/* pod_sets.c */

bool pod_sets_have_same_requests(const struct pod_set *a, const struct pod_set *b);

/* Fills `set` for `count` pods with `rules` and the admitted `resources`. */
void pod_set_init(struct kueue *kueue, struct pod_set *set, const struct pod_rules *rules,
                  const struct pod_resources *resources, int32_t count);

/* Like pod_set_init, with the defaults that admission gives `template`. Returns its priority. */
int32_t pod_set_init_from_template(struct kueue *kueue, struct pod_set *set,
                                   const struct pod_object *template, int32_t count);

/* Expresses the requests of `set` in terms of `queue`. */
void pod_set_bind_to_queue(struct pod_set *set, struct cluster_queue *queue);

/* Returns false if `rules` exclude `flavor` of `group`, and appends the cause to a non-NULL
 * `reason`. */
bool flavor_accepts_pod(const struct kueue *kueue, const struct resource_group *group,
                        symbol_t flavor, const struct pod_rules *rules,
                        struct string_buffer *reason);

/* Records the flavor at `flavor_indexes[g]` of each group g of `queue` in the requests of `set`. */
void pod_set_assign_flavors(struct pod_set *set, const struct cluster_queue *queue,
                            const uint8_t *flavor_indexes);

struct placement {
    const struct labels *node_selector;
    const struct tolerations *tolerations;
};

/* Returns what the assigned flavors add to the pods of `set`. */
struct placement pod_set_get_placement(const struct kueue *kueue, const struct pod_set *set);

/* role_hash.c */

/* Returns the role-hash annotation that Kueue gives a new pod with the admitted `spec`. */
symbol_t role_hash_compute(struct interner *interner, const struct pod_spec *spec);

/* limit_ranges.c */

/* Returns why the defaulted `resources` of a pod in `namespace` are inadmissible, or NULL. */
const char *limit_ranges_find_violation(struct kueue *kueue, symbol_t namespace,
                                        const struct pod_resources *resources);

/* lifecycle.c */

/* Returns a new workload in KUEUE_INCOMPLETE, named like `object`. */
struct workload *workload_create(struct kueue *kueue, const struct integration *integration,
                                 const struct object *object, symbol_t local_queue);

/* Sets the priority, class and execution limit of a new workload from the `labels` of its job. */
void workload_read_labels(struct workload *workload, const struct labels *labels,
                          int32_t pod_priority);
void workload_allocate_sets(struct workload *workload, uint32_t count);

/* Sets its position in queue order. `created` is a Unix time of a dump, or 0 for now. */
void workload_set_creation_time(struct workload *workload, int64_t created);

/* Sets the creation time of the complete `workload`, and makes it pending. */
void workload_submit(struct workload *workload, int64_t created);

/* Like workload_submit, for a workload that runs in a dump without a Workload. */
void workload_assume_admitted(struct workload *workload, int64_t created);

/* Like workload_submit, for a workload whose state, queue and times are set already. */
void workload_resume(struct workload *workload);

void workload_admit(struct workload *workload);
void workload_evict(struct workload *workload, const char *reason, struct workload *preemptor);
void workload_deactivate(struct workload *workload, const char *reason); /* if it holds quota */
void workload_set_active(struct workload *workload, bool is_active);

/* `state` is KUEUE_FINISHED or KUEUE_DELETED. */
void workload_end(struct workload *workload, enum kueue_state state);

void workload_mark_dirty(struct workload *workload);
void workload_sync(struct workload *workload);

/* Returns the key of a workload that enters its queue at the simulated `time`. Its timestamp is in
 * whole seconds, as in the API, and its sequence stands for the random UID. */
struct order_key workload_make_order_key(const struct workload *workload, int64_t time);

/* attachment.c */

/* Enqueues the pending `workload`, or charges the quota that it holds, if its queue exists. */
void workload_attach(struct workload *workload);

/* Makes `workload`, which is in no queue, pending. */
void workload_enter_queue(struct workload *workload);

/* Removes `workload` from its queue, or releases its quota. */
void workload_detach(struct workload *workload);

/* Gives `workload` the value of `priority_class`, or `priority` if that is NULL. A change to an
 * admitted workload retries its tree only if it `has_class`, a WorkloadPriorityClass. */
void workload_set_priority(struct workload *workload, symbol_t priority_class, int32_t priority,
                           bool has_class);

/* Applies a change of the queue or the priority class in the labels of the Job or pod. */
void workload_update_labels(struct workload *workload, const struct labels *before,
                            const struct labels *after);

void workload_set_reclaimable(struct workload *workload, struct pod_set *set, int32_t count);

/* livelock.c */

/* `victim` holds quota in a queue. This may remove `preemptor` from its queue. */
void livelock_record_victim(struct workload *victim, struct workload *preemptor);

/* Requeues the parked workloads in the tree of `workload`. Call it for any change to `workload`
 * that is not caused by admission or preemption. */
void livelock_record_change(const struct workload *workload);

/* Like livelock_record_change, unless the new `workload` is a pod that replaces a victim. */
void livelock_record_arrival(struct workload *workload);

/* timeouts.c */

/* Starts the PodsReady timeout of the admitted `workload`, or cancels it if its pods are ready. */
void workload_set_ready_timer(struct workload *workload);
void workload_set_execution_timer(struct workload *workload);

/* Requeues `workload` at its `requeue_at`. */
void workload_set_backoff_timer(struct workload *workload);

/* log.c */

/* Returns "Kind namespace/name". */
symbol_t workload_describe(const struct workload *workload);

/* Returns the message for the pods of the evicted `workload`. `preemptor` may be NULL. */
symbol_t workload_describe_eviction(const struct workload *workload, const char *reason,
                                    struct workload *preemptor);

/* Sets `info.flavor` from the requests. */
void workload_update_flavor_names(struct workload *workload);

/* Completes `event`, logs it, and emits the row of the admissions table if it has one. */
void log_event(struct workload *workload, struct kueue_event event);
void log_usage(struct cluster_queue *queue, uint32_t slot);

/* Logs zeros for the quotas of `queue`, which a new topology replaces. */
void log_removed_quotas(struct cluster_queue *queue);
int64_t amount_to_milli(symbol_t resource, int64_t amount);

/* Adds a caveat whose text is "Kind namespace/name", a space and `predicate`, which is static. */
#define WORKLOAD_CAVEAT(workload, kind, predicate)                                                 \
    apiserver_add_caveat((workload)->kueue->api, kind, workload_describe(workload),                \
                         "%s " predicate, workload_describe(workload))
