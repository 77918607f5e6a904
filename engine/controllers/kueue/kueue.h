/* Kueue: admits Jobs, pods and pod groups by the quotas of their queues. The queries here are for
 * reporting, and have no effect on the run. Amounts are in thousandths, and all pointers last as
 * long as the simulation. */
#pragma once

#include "engine/apiserver/component.h"
#include "engine/base/string_buffer.h"
#include "engine/model/kueue.h"
#include "engine/model/notice.h"

extern const struct component kueue_component;

/* (namespace, workload, cluster_queue, flavor, action): the events ADMITTED, EVICTED and FINISHED.
 */
extern const struct result_table admissions_table;

enum kueue_state {
    KUEUE_INCOMPLETE, /* a pod group that lacks pods */
    KUEUE_PENDING,    /* it waits for quota, or for its queue to exist or to become active */
    KUEUE_BACKOFF,    /* it waits to be requeued after an eviction */
    KUEUE_ADMITTED,
    KUEUE_EVICTING,    /* it holds its quota until its pods have stopped */
    KUEUE_DEACTIVATED, /* it is never queued again */
    KUEUE_FINISHED,
    KUEUE_DELETED,
};

/* A Job, a pod, a pod group, or a Workload without any of these. */
struct kueue_workload {
    symbol_t namespace, name; /* of the Job, pod, pod group, StatefulSet or Workload */
    enum kind kind;           /* KIND_OTHER for a pod group */
    enum kueue_state state;
    uint32_t id; /* index in creation order */
    int32_t priority;
    symbol_t local_queue;
    symbol_t cluster_queue; /* NULL while the LocalQueue does not exist */
    symbol_t flavor;        /* of the last admission: the distinct names, sorted, with commas */
    int32_t pod_count;      /* requested, before partial admission */
    int32_t eviction_count;
    int64_t created_at;        /* 0 for a workload of a dump */
    int64_t queued_at;         /* the start of its last wait: its creation or last eviction */
    int64_t first_admitted_at; /* NEVER until then; -1 if it was admitted before the run */
    int64_t ended_at;          /* NEVER unless it is finished or deleted */
};

enum kueue_action {
    KUEUE_ACTION_QUEUED,   /* it starts to wait: after its creation, or after an eviction */
    KUEUE_ACTION_RESTORED, /* it was admitted before the run */
    KUEUE_ACTION_ADMITTED,
    KUEUE_ACTION_EVICTED,
    KUEUE_ACTION_FINISHED,
    KUEUE_ACTION_DEACTIVATED,
    KUEUE_ACTION_DELETED,
    KUEUE_ACTION_COUNT,
};

extern const char *const kueue_action_names[KUEUE_ACTION_COUNT];

struct kueue_event {
    int64_t time;
    const struct kueue_workload *workload;
    symbol_t cluster_queue, flavor; /* either may be NULL */
    /* Of an eviction: Kueue's reason, such as InCohortReclamation or PodsReadyTimeout. */
    const char *reason;
    const struct kueue_workload *preemptor; /* NULL unless it is a preemption */
    enum kueue_action action;
    int32_t pod_count; /* admitted */
    bool borrows;      /* the admission exceeds the nominal quota */
};

/* The values that hold from `time` on. A quota has one sample for each instant in which the queues
 * are configured or its use changes. The sample is updated until that instant ends. */
struct kueue_usage_sample {
    int64_t time;
    symbol_t cluster_queue, flavor, resource;
    int64_t used, nominal;
};

struct kueue_log {
    VECTOR(const struct kueue_workload *) workloads; /* by id */
    VECTOR(struct kueue_event) events;               /* in order of time */
    VECTOR(struct kueue_usage_sample) usage;         /* in order of time */
};

/* Returns the live log, which is empty if the input does not use Kueue. */
const struct kueue_log *kueue_get_log(const struct apiserver *api);

/* Returns the workload that `pod` belongs to, or NULL. */
const struct kueue_workload *kueue_get_pod_workload(const struct apiserver *api,
                                                    const struct pod *pod);

/* Returns the time from which the wait of `pod` counts. That is its `created_at`, except for the
 * pods that a Job creates on admission, for which it is the Job's `queued_at` at that time. */
int64_t kueue_get_pod_wait_start(const struct apiserver *api, const struct pod *pod);

/* Inspection */

/* Why a workload is not admitted. */
enum kueue_hold {
    KUEUE_HOLD_NONE, /* it is admitted, or has ended */
    KUEUE_HOLD_INCOMPLETE_GROUP,
    KUEUE_HOLD_MISSING_PRIORITY_CLASS,
    KUEUE_HOLD_MISSING_LOCAL_QUEUE,
    KUEUE_HOLD_MISSING_CLUSTER_QUEUE,
    KUEUE_HOLD_INACTIVE_QUEUE,    /* it is stopped, lacks a flavor, or its cohorts form a cycle */
    KUEUE_HOLD_NAMESPACE,         /* the namespaceSelector does not match */
    KUEUE_HOLD_INVALID_RESOURCES, /* they violate a LimitRange */
    KUEUE_HOLD_UNCOVERED_RESOURCE,
    KUEUE_HOLD_NO_FLAVOR, /* taints or labels exclude every flavor of a resource group */
    KUEUE_HOLD_QUOTA,
    KUEUE_HOLD_ORDER,      /* it fits, but another workload has precedence, or its retry is due */
    KUEUE_HOLD_PREEMPTION, /* it waits for its victims */
    KUEUE_HOLD_PODS_READY, /* blockAdmission waits for the pods of `blocker` */
    KUEUE_HOLD_BACKOFF,
    KUEUE_HOLD_DEACTIVATED,
};

/* A quota that has less available than a workload requests. */
struct kueue_shortage {
    symbol_t flavor, resource;
    uint32_t group;    /* the workload needs one flavor of each resource group */
    int64_t requested; /* by the minimum pod count, including earlier pod sets */
    int64_t available; /* now, including what can be borrowed; negative if it is overcommitted */
    int64_t potential; /* if no workload were admitted */
    int64_t used, nominal, borrowing_limit; /* of the ClusterQueue; or QUOTA_UNLIMITED */
    int64_t cohort_available; /* `available` if the ClusterQueue had no borrowingLimit */
};

struct kueue_inspection {
    enum kueue_hold hold;
    struct string_buffer message; /* Kueue's own wording, where it has one */
    symbol_t cohort;              /* the root of the ClusterQueue's tree, or NULL */
    uint32_t position;            /* the number of workloads before it in its ClusterQueue */
    /* The head of a StrictFIFO queue, a head that waits for victims, or the workload whose pods
     * are not ready; or NULL. */
    const struct kueue_workload *blocker;
    /* For each resource group in which no flavor fits, those of each flavor that the pods accept.
     */
    VECTOR(struct kueue_shortage) shortages;
};

/* Fills `out`, which the caller frees with kueue_inspection_free. */
void kueue_inspect_workload(const struct apiserver *api, const struct kueue_workload *workload,
                            struct kueue_inspection *out);
void kueue_inspection_free(struct kueue_inspection *inspection);

struct kueue_quota_user {
    const struct kueue_workload *workload;
    int64_t amount;
};

struct kueue_quota_users {
    VECTOR(struct kueue_quota_user) users;
};

/* Appends the workloads that hold `resource` of `flavor` in the tree of `cluster_queue` to `out`,
 * grouped by ClusterQueue. */
void kueue_list_quota_users(const struct apiserver *api, symbol_t cluster_queue, symbol_t flavor,
                            symbol_t resource, struct kueue_quota_users *out);
