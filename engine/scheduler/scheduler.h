/* kube-scheduler: a queue of pending pods and the cycle that schedules one at a time. It reads the
 * time from the cluster and subscribes to its events. */
#pragma once

#include "engine/scheduler/config.h"

enum tie_break {
    TIE_BREAK_AUTO, /* the Kubernetes version's rule; see scheduler_resolve_tie_break */
    TIE_BREAK_RANDOM,
    TIE_BREAK_FIRST,      /* the earliest created node */
    TIE_BREAK_SEQUENTIAL, /* the root of a heap of the nodes, in scan order */
    TIE_BREAK_PARALLEL,   /* the same, in a random order that 16 filter workers could produce */
};

/* Indexed by enum tie_break; NULL-terminated. */
extern const char *const tie_break_names[];

struct scheduler_options {
    uint64_t seed;
    enum tie_break tie_break;
    bool is_sample;             /* one of several runs that differ only in `seed` */
    bool ignore_recorded_nodes; /* ties are broken as if no pod had a recorded node */
    bool record_scores;
    bool disable_shortcuts; /* no retry cache or preemption pruning; tests compare both */
    bool paused;            /* no attempt is ever due: the caller uses direct_bind.h */
};

/* Returns the tie rule of a run with `options` and `features`; never TIE_BREAK_AUTO. */
enum tie_break scheduler_resolve_tie_break(const struct scheduler_options *options,
                                           const struct features *features);

struct node_score {
    const struct node *node;
    const char *plugin;
    int64_t score; /* normalised and weighted */
};

/* The arrays are valid only during the `on_attempt` call. */
struct attempt {
    int64_t seq; /* counts every attempt from 1, so unreported retries leave gaps */
    int64_t time;
    struct pod *pod;
    symbol_t profile;
    struct node *node; /* NULL if it failed */
    int evaluated_nodes, feasible_nodes;
    symbol_t message;   /* the failure message */
    bool is_from_batch; /* `node` was the batch's hint, so no other was evaluated */

    const struct node_score *scores; /* with record_scores; grouped by node */
    size_t score_count;

    struct node *nominated;     /* NULL unless the attempt preempts */
    struct pod *const *victims; /* excludes pods that were already terminating */
    size_t victim_count;
};

/* The scheduler's callbacks. They may modify the cluster and add or remove pods. */
struct scheduler_client {
    void *context;
    /* Optional. Called before each cycle that the retry cache does not skip. It may call inspect.h,
     * and must not modify anything. */
    void (*on_cycle_start)(void *context, struct pod *pod);
    /* Called for every success and preemption, and for a pod's first distinct failures. */
    void (*on_attempt)(void *context, const struct attempt *attempt);
    /* Called once `pod` is bound to pod->node and its `start_time` is set. */
    void (*on_bind)(void *context, struct pod *pod);
    /* Deletes `victim`, which is not terminating, with its grace period and the final status
     * POD_PREEMPTED. */
    void (*preempt_pod)(void *context, struct pod *victim, const struct pod *preemptor);
    /* Returns status.disruptionsAllowed of `budget`, without side effects. */
    int32_t (*get_disruptions_allowed)(void *context, struct budget *budget);
};

struct scheduler *scheduler_open(struct cluster *cluster, const struct scheduler_config *config,
                                 struct scheduler_options options, struct scheduler_client client);
void scheduler_close(struct scheduler *scheduler);

/* Adds `pod`, which is in the cluster and unbound, and sets its status: pending, gated, ignored or
 * unsupported. */
void scheduler_add_pod(struct scheduler *scheduler, struct pod *pod);

/* Call for any unbound `pod` before cluster_remove_pod. */
void scheduler_remove_pod(struct scheduler *scheduler, struct pod *pod);

/* cluster_update_pod for an unbound pod. */
void scheduler_update_pod(struct scheduler *scheduler, struct pod *pod, const struct labels *labels,
                          const struct pod_rules *rules);

/* Like cluster_resize_pod, for a pending `pod`. */
void scheduler_resize_pod(struct scheduler *scheduler, struct pod *pod,
                          const struct pod_resources *resources);

/* Returns when scheduler_step may next have work, absent cluster events: now, later or NEVER. */
int64_t scheduler_get_next_time(struct scheduler *scheduler);

enum step_result {
    STEP_IDLE,         /* no pod was ready */
    STEP_FAILED_AGAIN, /* a cached failure; only the queue changed */
    STEP_ACTED,
};

/* Makes one attempt, which takes effect at once. A cached failure may be followed by others,
 * `cycle_time` apart and before `end`; the cluster's time is then that of the last one. */
enum step_result scheduler_step(struct scheduler *scheduler, int64_t cycle_time, int64_t end);

/* Returns true if every queued pod is gated or has failed on the current cluster version, so that
 * no retry can succeed. */
bool scheduler_is_quiescent(const struct scheduler *scheduler);

/* Updates the `message` of each pending pod, which may otherwise describe an earlier failure. */
void scheduler_refresh_messages(struct scheduler *scheduler);

/* Reverts scheduler_refresh_messages, so that the run continues as if it had not been observed. */
void scheduler_restore_messages(struct scheduler *scheduler);

/* Returns true if `pod` is pending, gated or waiting at Permit. */
bool scheduler_is_pod_queued(const struct scheduler *scheduler, const struct pod *pod);

/* Returns true if `pod` is nominated to a node. */
bool scheduler_is_pod_nominated(const struct scheduler *scheduler, const struct pod *pod);

/* Returns the distinct reasons that pod->message counts, as an interned list sorted by strcmp.
 * Returns NULL unless `pod` is queued and its message is a "0/N nodes are available" one. */
const struct symbols *scheduler_get_failure_reasons(const struct scheduler *scheduler,
                                                    const struct pod *pod);

/* Returns the number of queued pods that are not gated. */
size_t scheduler_get_pending_count(const struct scheduler *scheduler);
int64_t scheduler_get_attempt_count(const struct scheduler *scheduler);
