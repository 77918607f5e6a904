/* Internals shared by the workload controllers. Each workload has one `struct controller`; each
 * kind extends it with its own state and provides a `struct controller_type`.
 *
 * A controller never recounts its pods. Each has a `struct owned_pod`, whose stage transitions
 * (owned_pods.c) update the counts and enqueue the controller. */
#pragma once

#include "engine/apiserver/apiserver.h"
#include "engine/base/heap.h"
#include "engine/controllers/workload/evidence.h"
#include "engine/controllers/workload/workloads.h"

enum stage {
    STAGE_NONE, /* not yet or no longer owned */
    STAGE_UNBOUND,
    STAGE_UNREADY,
    STAGE_READY,
    STAGE_AVAILABLE, /* Ready for minReadySeconds */
    STAGE_TERMINATING,
    STAGE_ENDED,
    STAGE_COUNT,
};

enum {
    NO_INDEX = -1,
};

struct owned_pod {
    struct pod *pod;
    struct controller *controller;
    struct timer available_timer;
    const struct labels *labels;    /* as of the last check against the selector */
    uint64_t revision;              /* template revision, in a StatefulSet or DaemonSet */
    struct owned_pod *next_on_node; /* in a DaemonSet */
    int32_t index;                  /* ordinal, completion index, or DaemonSet node id */
    uint32_t slot;                  /* index in its controller's `owned_pods` */
    uint8_t stage;
    bool accounted; /* its Job has counted its outcome, or will ignore it */
    bool is_victim; /* selected for deletion */
};

/* The state that delays pod creation. */
struct backoff {
    struct timer timer;
    int64_t until, delay;
    bool waits_for_change; /* no retry can succeed until something changes */
    int32_t crash_count;   /* consecutive rounds of pods that exited immediately */
};

struct controller {
    struct workloads *workloads;
    const struct controller_type *type;
    const struct owner *identity; /* the ownerReference of its pods */
    symbol_t namespace;

    /* Both are NULL for an owner that is not in the input. */
    const struct workload_object *object;
    const struct workload_object *original;    /* the first version; the source of adopted pods */
    const struct workload_object *replacement; /* pending delete and create */

    struct controller *parent;
    VECTOR(struct controller *) children;  /* in order of creation */
    VECTOR(struct owned_pod *) owned_pods; /* pods that have not ended, unordered */
    VECTOR(struct pod *) finished_pods;    /* completed or failed; some may be deleted since */
    int32_t stage_counts[STAGE_COUNT];

    int32_t replicas;
    int64_t min_ready;
    uint64_t revision;       /* equal for equal templates */
    symbol_t restarted_at;   /* the latest restartedAt annotation of any version */
    symbol_t revision_label; /* the label of adopted pods of the `original` template */
    const struct pod_object *pod_template; /* cached; NULL if stale */
    struct dump_evidence evidence;
    uint64_t name_seed; /* set with its first generated name */
    uint32_t generated_name_count;
    int32_t restart_count; /* exited pods that have not been replaced yet */

    struct timer resync_timer;
    struct backoff backoff;
    struct heap ranking; /* see pods_to_delete.c */
    struct map pods_per_node;
    bool tracks_pods_per_node;
    bool dirty, is_missing_owner;

    /* See job_reuse.c. */
    bool is_reusable;                 /* a CronJob created it, and no other component holds it */
    VECTOR(uint32_t) pod_ids;         /* of all its pods, if it is reusable */
    struct controller *deleted_child; /* the controller of the pods of its released Jobs */
};

/* Only `size` and `sync` are required. Except for `free_state`, callbacks are called only while the
 * workload exists. */
struct controller_type {
    size_t size; /* of the kind's struct, whose first member is a `struct controller` */
    /* Called after `object` is set; `before` is NULL on creation. */
    void (*on_applied)(struct controller *self, const struct workload_object *before);
    /* Sets the `index` and `revision` of a pod that the controller did not create. */
    void (*adopt_pod)(struct controller *self, struct owned_pod *owned);
    void (*on_stage_changed)(struct controller *self, struct owned_pod *owned, enum stage before);
    /* Adds the labels and rules common to all of the controller's pods. */
    void (*decorate_pod)(struct controller *self, struct pod_object *pod);
    void (*sync)(struct controller *self);
    int32_t (*get_desired_count)(const struct controller *self);
    void (*on_deleted)(struct controller *self);
    void (*free_state)(struct controller *self);
};

extern const struct controller_type deployment_type, replica_set_type, stateful_set_type,
    daemon_set_type, job_type, cron_job_type, pod_copier_type;

enum {
    JOB_LABEL_VARIANT_COUNT = 2, /* with and without the prefix batch.kubernetes.io/ */
};

/* Label and annotation keys that the controllers read and write. */
struct controller_keys {
    symbol_t template_hash, rollout_hash, revision_hash, template_generation, deletion_cost;
    symbol_t pod_name, pod_index, completion_index;
    symbol_t job_names[JOB_LABEL_VARIANT_COUNT], job_uids[JOB_LABEL_VARIANT_COUNT];
};

/* A rejected pod, or one that has completed in a Job, may have a `controller` but no `owned`. */
struct pod_record {
    struct controller *controller;
    struct owned_pod *owned;
};

enum reusable_type {
    REUSABLE_JOB,
    REUSABLE_WORKLOAD_OBJECT,
    REUSABLE_POD_TEMPLATE,
    REUSABLE_OWNED_POD,
    REUSABLE_TYPE_COUNT,
};

struct reusable_blocks {
    VECTOR(void *) blocks;
};

struct workloads {
    struct apiserver *api;
    uint64_t seed;
    struct controller_keys keys;
    struct map by_identity;
    struct map by_name[KIND_COUNT]; /* the workloads that exist */
    VECTOR(struct controller *) in_order;
    VECTOR(struct pod_record) pod_records; /* by pod id, up to the last pod with a controller */
    struct pod_list reassigned_pods;
    VECTOR(struct controller *) dirty;
    VECTOR(struct controller *) daemon_sets;
    VECTOR(struct controller *) waiting_for_change;
    VECTOR(struct controller *) missing_owners; /* owners that have new pods but do not exist */
    struct map adopters;                        /* see adoption.c */
    VECTOR(struct controller *) with_new_evidence;
    struct map failing_pods; /* dumped ones, by controller and index */
    bool has_new_adopters, reported_orphans, has_checked_status;
    bool uses_slow_start;
    bool defers_job_labels; /* see deferred_labels.h */
    struct string_buffer name_buffer;
    VECTOR(struct controller *) retired_jobs;
    struct map job_counts; /* by identity, which Jobs in several namespaces may share */
    struct reusable_blocks reusable[REUSABLE_TYPE_COUNT];
};

static inline struct apiserver *get_api(const struct controller *self)
{
    return self->workloads->api;
}

static inline struct interner *get_interner(const struct controller *self)
{
    return self->workloads->api->interner;
}

static inline int64_t get_now(const struct controller *self)
{
    return self->workloads->api->cluster->now;
}

/* Returns true if `stage` is neither terminating nor ended. */
static inline bool stage_is_active(enum stage stage)
{
    return stage >= STAGE_UNBOUND && stage <= STAGE_AVAILABLE;
}

/* Returns true if a pod in `stage` holds its name and, if bound, its resources. */
static inline bool stage_is_present(enum stage stage)
{
    return stage != STAGE_NONE && stage != STAGE_ENDED;
}

static inline int32_t controller_count_active(const struct controller *self)
{
    return (int32_t)self->owned_pods.count - self->stage_counts[STAGE_TERMINATING];
}

/* workloads.c */

/* Creates or updates the workload of `object`. */
struct controller *workloads_apply(struct workloads *workloads,
                                   const struct workload_object *object);

/* Syncs the enqueued controllers until none is left. It must not run between the arrivals of one
 * instant, or a workload would recreate the pods that have yet to arrive. */
void workloads_reconcile(struct workloads *workloads);

/* Returns the parent of `self` if that exists, else `self`. */
const struct controller *controller_get_root(const struct controller *self);

/* Returns "Kind namespace/name". */
symbol_t controller_describe(const struct controller *self);

int32_t controller_get_desired_count(const struct controller *self);

/* Call after the existence or the desired count of `self` may have changed. */
void controller_publish_scale(const struct controller *self);

/* The kind of `self` must have replicas. */
void controller_scale(struct controller *self, int32_t replicas);

/* Returns the controller that `owner` refers to, creating its record on first use. */
struct controller *workloads_get_or_create(struct workloads *workloads, symbol_t namespace,
                                           const struct owner *owner);

/* Returns a copy of the object of `parent`, to be completed and passed to controller_add_child. */
struct workload_object *controller_build_child(struct controller *parent, enum kind kind,
                                               symbol_t name);
struct controller *controller_add_child(struct controller *parent,
                                        const struct workload_object *object);

/* Removes `self` from its parent's `children`; `self->parent` stays set. */
void controller_detach(struct controller *self);

/* Deletes the workload, its children and its pods, including the finished ones. */
void controller_delete(struct controller *self);

/* Frees what `self` has allocated outside the arena. May be called again. */
void controller_free_contents(struct controller *self);

void controller_enqueue(struct controller *self);
void controller_sync(struct controller *self);

/* Schedules a sync at time `at`, replacing any that was scheduled before. */
void controller_schedule_resync(struct controller *self, int64_t at);

/* Returns a hash of the pod template of `object` and `restarted_at`. */
uint64_t compute_template_revision(const struct workload_object *object, symbol_t restarted_at);

/* owned_pods.c */

/* Both members of the result are NULL if `pod` has no controller. */
static inline struct pod_record workloads_get_pod_record(const struct workloads *workloads,
                                                         const struct pod *pod)
{
    return pod->id < workloads->pod_records.count ? workloads->pod_records.items[pod->id]
                                                  : (struct pod_record){0};
}

void workloads_set_pod_record(struct workloads *workloads, uint32_t pod_id,
                              struct pod_record record);

/* Call when `pod` gets another controller, or its controller gets a parent. */
void workloads_log_reassignment(struct workloads *workloads, struct pod *pod);

/* Updates the stage and ownership of `pod` after any change to it. */
void workloads_update_pod(struct workloads *workloads, struct pod *pod);

/* Assigns `pod` to `self`. Its stage is STAGE_NONE until owned_pod_update is called. */
struct owned_pod *owned_pod_create(struct controller *self, struct pod *pod);
void owned_pod_update(struct owned_pod *owned);
void owned_pod_delete(struct owned_pod *owned);
void controller_delete_all_pods(struct controller *self);

/* pod_creation.c */

/* Returns the workload's template with the controller's additions. */
const struct pod_object *controller_get_pod_template(struct controller *self);

/* Returns true if a pod can be created now. Otherwise `self` is enqueued when one can. */
bool controller_can_create(struct controller *self);

/* Returns a copy of the pod template, to be named and passed to controller_create_pod. */
struct pod_object *controller_build_pod(struct controller *self);

/* Returns "<name>-<5 random>", or "<name>-<index>-<5 random>", unique in the run. */
symbol_t controller_generate_name(struct controller *self, int32_t index);

/* Returns false, and starts a backoff, if the pod is rejected. */
bool controller_create_pod(struct controller *self, const struct pod_object *object, int32_t index,
                           uint64_t revision);

/* Returns the ten-character encoding of `revision` used in names and labels. */
symbol_t format_revision(struct controller *self, uint64_t revision);
symbol_t format_number(struct controller *self, int64_t number);

/* Returns "<prefix>-<suffix>". */
symbol_t join_name(struct controller *self, const char *prefix, const char *suffix);
void set_label(struct controller *self, struct pod_object *pod, symbol_t key, symbol_t value);

/* backoff.c */

void backoff_record_rejection(struct controller *self);

/* Records that `pod`, which should run indefinitely, has completed or failed. */
void backoff_record_exit(struct controller *self, const struct pod *pod);
void backoff_clear(struct controller *self);

/* Schedules the retries that wait for a change which may let a rejected pod be admitted. */
void backoff_notify_change(struct workloads *workloads);

/* Returns `initial` * 2^`doublings`, capped at `max`. */
int64_t compute_exponential_delay(int64_t initial, int32_t doublings, int64_t max);

/* Returns the kubelet's CrashLoopBackOff delay after `restart_count` restarts. */
int64_t compute_restart_delay(int32_t restart_count);

/* adoption.c */

/* Assigns `pod`, which no controller created, to its owner. It may be in any status. */
void adoption_add_pod(struct workloads *workloads, struct pod *pod);

/* Called on creation of the workload: adopts the pods that refer to it or match its selector. */
void adoption_claim_pods(struct controller *self);

/* Called on update of the workload: marks adopted pods that match the new template as current. */
void adoption_detect_rollbacks(struct controller *self);

/* Assigns `pod`, if it has no controller, to a ReplicaSet whose selector matches it. */
void adoption_try_adopt(struct workloads *workloads, struct pod *pod);

/* Finds owners for pods whose owner is missing from the input, or reports them. */
void adoption_reconcile(struct workloads *workloads);

/* Returns the non-negative integer in `text`, or NO_INDEX. */
int32_t parse_index(const char *text);

/* Sets `owned->revision`. `key` is the pod label to compare with the dumped `update_revision`. */
void adoption_set_revision(struct controller *self, struct owned_pod *owned, symbol_t key);

/* Returns the `controller-revision-hash` label for pods of `revision`. */
symbol_t adoption_get_revision_label(struct controller *self, uint64_t revision);

/* template_match.c */

/* Returns true unless a scheduling-related field shows that `pod` has another `template`. */
bool pod_matches_template(const struct pod_object *pod, const struct pod_object *template);

/* Returns the container of `spec` called `name`, or NULL. */
const struct container *find_container(const struct pod_spec *spec, symbol_t name);

/* status_check.c */

/* Adds a caveat for each dumped workload that is not in a steady state. Call it after the first
 * reconciliation. */
void workloads_check_dumped_status(struct workloads *workloads);

/* Returns true if the workload of `self` is from a dump, and has not been updated since. */
bool controller_is_as_dumped(const struct controller *self);

/* pods_to_delete.c */

/* Deletes the `count` active pods that rank first for deletion. */
void controller_delete_excess_pods(struct controller *self, int32_t count);
void controller_update_ranking(struct controller *self, struct owned_pod *owned, enum stage before);

/* deployment.c */

/* Creates a placeholder for the missing ReplicaSet `set`. Returns false if it has no Deployment. */
bool deployment_adopt_missing_set(struct controller *set);

/* stateful_set.c */

/* Schedules the recreation of `claim` if it belongs to a pending pod of a StatefulSet. */
void stateful_set_claim_deleted(struct workloads *workloads, const struct object *claim);

/* cron_job.c */

/* Adds the finished `job` to the history of its CronJob `self`. */
void cron_job_add_finished_job(struct controller *self, struct controller *job, bool failed);

/* job_reuse.c */

/* Returns true if shortcuts may assume that nothing will select on the name or label `text`. */
bool workloads_is_unreferenced(const struct workloads *workloads, const char *text);

/* Returns `size` uninitialized bytes for a `type`, which last until their Job is released. */
void *reusable_memory_allocate(struct workloads *workloads, enum reusable_type type, size_t size);

/* Call with `sign` +1 when `self` enters `by_identity`, and -1 when it leaves. */
void job_reuse_count_identity(const struct controller *self, int sign);

/* Releases `owned` if it is the record of a pod that has completed in a Job. */
void job_reuse_release_completed_pod(struct owned_pod *owned);

/* Marks `job` for release if it is reusable, deleted and without pods. */
void job_reuse_retire(struct controller *job);

/* Call when no controller is enqueued or syncing. */
void job_reuse_release_retired(struct workloads *workloads);
void job_reuse_close(struct workloads *workloads);

/* pod_copier.c */

/* Makes `self`, an owner of an unmodelled kind that has pods, replace those that are lost. */
void pod_copier_start(struct controller *self);

/* daemon_set.c */

void daemon_set_node_changed(struct controller *self, const struct node *node);
