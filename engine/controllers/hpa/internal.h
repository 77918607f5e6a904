/* Internals of the autoscaler component.
 *
 * An autoscaler sleeps while its syncs would repeat the last result. A change to its pods, its load
 * or its object wakes it, as does the expiry of a stabilization window or a policy's period. */
#pragma once

#include "engine/apiserver/apiserver.h"
#include "engine/controllers/hpa/behavior.h"
#include "engine/controllers/hpa/hpa.h"
#include "engine/model/load_curve.h"

#define HPA_SYNC_PERIOD (15 * SECOND)

/* Ticks at `origin` plus multiples of `period`, when woken. Ticks run in `reconcile`, so that they
 * see all timers and input of their instant. */
struct control_loop {
    struct timer timer;
    struct autoscaler *autoscaler;
    int64_t origin, period;
    bool is_due;
};

/* The load of one metric. */
struct metric_load {
    struct hpa_metric metric;        /* with the dumped target, if a trigger's is unknown */
    const struct hpa_metric *dumped; /* its counterpart in the dump, or NULL */
    const struct load_curve *curve;  /* or NULL */
    enum load_origin origin;
    double base_value; /* dumped or implied; NAN until a pod shows its request */
    double value;      /* now, with all factors */
};

struct autoscaler {
    struct scale_target *target;
    const struct hpa_object *object; /* its latest version */
    bool exists;
    bool needs_configuration; /* `object` or its workload changed */
    bool is_active;           /* it and its workload exist, and no ScaledObject supersedes it */
    bool is_queued;

    VECTOR(struct metric_load) loads; /* by metric */
    struct timer load_timer;
    int64_t load_time; /* when the loads were last advanced; it stops in a frozen run */

    struct control_loop sync_loop, poll_loop;
    struct scaling_history history;
    int32_t last_proposal; /* that the last sync stored, or PROPOSAL_FAILED */
    int32_t last_difference, reversal_count;
    bool is_recurring; /* its load repeats or it oscillates, so a run does not wait for it */

    int64_t last_active_time; /* KEDA's; NEVER if no trigger has been active */
    bool was_active;          /* at the last poll */

    struct hpa_statistics statistics;
    int64_t accounted_time;
    double needed_replicas; /* by the current load; not rounded */
};

/* A workload that autoscalers or load entries name. */
struct scale_target {
    struct pod_autoscalers *all;
    enum kind kind;
    symbol_t namespace, name;
    VECTOR(struct autoscaler *) autoscalers;
    VECTOR(const struct load_curve *) curves;
    const struct hpa_object *dumped_hpa;
    double load_factor; /* of the last load event */
    bool has_load_events;

    const struct matcher *matcher; /* NULL until the workload has existed */
    struct scale_target *next_with_matcher;
    int32_t ready_count;                   /* excludes terminating pods */
    const struct pod_resources *resources; /* of the newest pod; NULL if there has been none */
    int32_t initial_replicas, initial_ready_count;
    const struct pod_resources *initial_resources; /* before right-sizing; may be NULL */
};

struct pod_autoscalers {
    struct apiserver *api;
    struct map targets[KIND_COUNT]; /* by namespace and name */
    struct map targets_by_matcher;
    struct map autoscalers[2]; /* by whether it is a ScaledObject, then by namespace and name */
    VECTOR(struct scale_target *) target_list;
    VECTOR(struct autoscaler *) queue;
    int64_t last_reconcile_time;
};

static inline struct apiserver *autoscaler_get_api(const struct autoscaler *self)
{
    return self->target->all->api;
}

static inline int64_t autoscaler_get_now(const struct autoscaler *self)
{
    return autoscaler_get_api(self)->cluster->now;
}

static inline bool autoscaler_is_keda(const struct autoscaler *self)
{
    return self->object->meta.kind == KIND_SCALED_OBJECT;
}

/* autoscaler.c */

struct autoscaler *autoscaler_create(struct scale_target *target, const struct hpa_object *object);

/* Requests the configuration of `self` in the next reconciliation. */
void autoscaler_invalidate(struct autoscaler *self);

/* Requests the next tick of each loop of `self`. */
void autoscaler_wake(struct autoscaler *self);

/* Requests the first tick at or after `at`, unless an earlier one is requested. */
void control_loop_wake(struct control_loop *loop, int64_t at);

/* Runs the configuration and the ticks that are due. */
void autoscaler_reconcile(struct autoscaler *self);

/* Changes the workload's replicas from `current` to `replicas`, if they differ. */
void autoscaler_set_replicas(struct autoscaler *self, int32_t current, int32_t replicas);

/* Records a caveat about the workload of `self`. `format` takes its name, then `detail`. */
void autoscaler_add_caveat(const struct autoscaler *self, enum caveat_kind kind, const char *format,
                           const char *detail);

/* loads.c */

/* Matches the metrics of `self` with their loads, and advances these to now. */
void loads_configure(struct autoscaler *self);

/* Recomputes the loads and `needed_replicas`, after a change of a factor or of the requests. */
void loads_update(struct autoscaler *self);

/* Returns the request that a Utilization target of `metric` refers to, or REQUEST_ABSENT. */
int64_t get_metric_request(const struct hpa_metric *metric, const struct pod_resources *resources);

/* statistics.c */

/* Accounts for the time since the last call. Call it before any change to the state. */
void statistics_advance(struct autoscaler *self);
void statistics_record_replicas(struct autoscaler *self, int32_t replicas);
struct hpa_statistics statistics_get_at(const struct autoscaler *self, int64_t end);
double statistics_get_required_share(const struct autoscaler *self);

/* sync.c and keda.c: one tick of each loop, for a workload with `current` replicas. */

void autoscaler_sync(struct autoscaler *self, int32_t current);
void keda_poll(struct autoscaler *self, int32_t current);

/* Returns true if `load` keeps the workload of a ScaledObject above its idle count. */
bool keda_trigger_is_active(const struct metric_load *load);
