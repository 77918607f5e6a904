/* The scale and eviction subresources, through which components use each other's status without
 * seeing each other's state. The component that owns the state registers a provider when it opens.
 */
#pragma once

#include "engine/apiserver/component.h"
#include "engine/base/string_buffer.h"
#include "engine/cluster/node.h"
#include "engine/cluster/pod.h"
#include "engine/model/workload.h"

struct apiserver;
struct budget;
struct matcher;

struct scale {
    const struct workload_object *workload; /* NULL if there is none */
    int32_t replicas;
};

struct job_status {
    int32_t active, ready, succeeded;
    bool finished; /* it has completed or failed, and its pods have ended */
};

/* Refers to a Job without a lookup, until its JOB_EVENT_DELETED. */
struct job_handle {
    void *manager; /* the state of the queueing controller, which sets it; initially NULL */
};

/* The changes that a queueing controller makes to the spec of a Job. They outlast updates. */
struct job_override {
    bool suspended;
    int32_t parallelism, completions; /* COUNT_UNSET keeps the Job's */
    symbol_t message;                 /* for the pods that a suspension deletes */
    /* For the pod template: the keys of `removed_selector` are removed, and the others added. */
    const struct labels *removed_selector, *node_selector;
    const struct tolerations *tolerations;
};

/* Each callback implements the apiserver_ function of the same purpose. */
struct workload_provider {
    void *state;
    struct scale (*get_scale)(void *state, enum kind kind, symbol_t namespace, symbol_t name);
    void (*set_scale)(void *state, const struct object *workload, int32_t replicas);
    const struct workload_object *(*get_pod_controller)(void *state, const struct pod *pod);
    const struct pod_object *(*get_sample_pod)(void *state, const struct object *workload);
    const struct owner *(*get_root_owner)(void *state, const struct pod *pod);
    bool (*is_as_dumped)(void *state, const struct object *workload);
    struct job_handle *(*find_job)(void *state, symbol_t namespace, symbol_t name);
    struct job_handle *(*find_pod_job)(void *state, const struct pod *pod);
    struct job_status (*get_job_status)(const struct job_handle *job);
    void (*override_job)(struct job_handle *job, const struct job_override *override);
};

struct budget_provider {
    void *state;
    int32_t (*get_disruptions_allowed)(void *state, const struct budget *budget);
    int32_t (*get_shortfall)(void *state, const struct budget *budget);
    symbol_t (*get_eviction_refusal)(void *state, const struct pod *pod);
};

struct subresources {
    struct workload_provider workloads;
    struct budget_provider budgets;
    uint64_t eviction_version;
};

/* Workloads */

void apiserver_set_workload_provider(struct apiserver *api, struct workload_provider provider);

/* Returns the desired pod count of the named workload, or of its owner if that exists: a
 * ReplicaSet resolves to its Deployment. */
struct scale apiserver_get_scale(const struct apiserver *api, enum kind kind, symbol_t namespace,
                                 symbol_t name);

/* Sets the replicas of `workload`, if it exists. Its kind must have replicas. */
void apiserver_scale_workload(struct apiserver *api, const struct object *workload,
                              int32_t replicas);

/* Call whenever apiserver_get_scale may return something else for a kind with replicas. */
void apiserver_bump_scale_version(struct apiserver *api);

/* Returns the workload that controls `pod`, or NULL if there is none or it does not exist. */
const struct workload_object *apiserver_get_pod_controller(const struct apiserver *api,
                                                           const struct pod *pod);

/* Returns true if a controller would replace `pod` after its deletion. */
bool apiserver_would_replace_pod(const struct apiserver *api, const struct pod *pod);

/* Returns the next pod of `workload`, before admission and for no particular node, or NULL if
 * `workload` does not exist. */
const struct pod_object *apiserver_get_sample_pod(const struct apiserver *api,
                                                  const struct object *workload);

/* Returns the top-level owner of `pod`, such as its Deployment or CronJob, or NULL if it has none.
 */
const struct owner *apiserver_get_root_owner(const struct apiserver *api, const struct pod *pod);

/* Returns true if `workload` is from a dump, and has not been updated since. */
bool apiserver_is_workload_as_dumped(const struct apiserver *api, const struct object *workload);

/* These return NULL unless the Job, or the one that owns `pod`, exists. */
struct job_handle *apiserver_find_job(const struct apiserver *api, symbol_t namespace,
                                      symbol_t name);
struct job_handle *apiserver_find_pod_job(const struct apiserver *api, const struct pod *pod);

struct job_status apiserver_get_job_status(const struct apiserver *api,
                                           const struct job_handle *job);

/* May be called from within JOB_EVENT_APPLIED. */
void apiserver_override_job(struct apiserver *api, struct job_handle *job,
                            const struct job_override *override);

/* Called by the Job controller. */
void apiserver_notify_job(struct apiserver *api, struct job_handle *job,
                          const struct workload_object *object, enum job_event event);

/* Disruption budgets */

void apiserver_set_budget_provider(struct apiserver *api, struct budget_provider provider);

/* Makes preemption and eviction consult `budget` for the pods of `namespace` that match
 * `selector`, or stop consulting it. The first returns the index entry of those pods. */
const struct matcher *apiserver_add_budget(struct apiserver *api, struct budget *budget,
                                           symbol_t namespace, const struct selector *selector);
void apiserver_remove_budget(struct apiserver *api, struct budget *budget, symbol_t namespace,
                             const struct selector *selector);

/* Returns status.disruptionsAllowed of `budget`. */
int32_t apiserver_get_disruptions_allowed(const struct apiserver *api, const struct budget *budget);

/* Returns how many healthy pods `budget` lacks to reach its minimum; 0 if it has enough. */
int32_t apiserver_get_budget_shortfall(const struct apiserver *api, const struct budget *budget);

/* Records that `pod` has changed the counts of `budget`. */
void apiserver_record_budget_change(struct apiserver *api, struct budget *budget,
                                    const struct pod *pod);

/* Returns why the budgets of `pod` do not allow its eviction, or NULL if they do. */
symbol_t apiserver_get_eviction_refusal(const struct apiserver *api, const struct pod *pod);

/* Evicts the bound `pod` with `grace`, which may be GRACE_PERIOD_DEFAULT, and returns NULL. If it
 * is past phase Pending and its budgets do not allow that, returns the refusal instead. */
symbol_t apiserver_evict_pod(struct apiserver *api, struct pod *pod, int64_t grace);

/* Returns true if a budget selects `pod`, which must be in the cluster. */
bool pod_has_budget(const struct pod *pod);

/* A rejected eviction can succeed only after this version has changed. */
uint64_t apiserver_get_eviction_version(const struct apiserver *api);
void apiserver_bump_eviction_version(struct apiserver *api);
