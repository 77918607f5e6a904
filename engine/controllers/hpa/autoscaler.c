/* The lifecycle and the control loops of one autoscaler. */
#include "engine/controllers/hpa/internal.h"
#include "engine/controllers/hpa/replica_calculator.h"

#define OSCILLATION_PHASE_SHIFT (500 * MILLISECOND)

enum {
    MAX_REVERSALS = 8, /* under one load; more mean that the replicas oscillate */
};

static const struct result_column replica_change_columns[] = {
    {"namespace", RESULT_TEXT}, {"workload", RESULT_TEXT}, {"replicas", RESULT_INTEGER}};
static const struct result_table replica_changes = {"replica_changes", replica_change_columns,
                                                    COUNT_OF(replica_change_columns)};

static void enqueue_autoscaler(struct autoscaler *self)
{
    if (!self->is_queued)
        VECTOR_PUSH(&self->target->all->queue, self);
    self->is_queued = true;
}

static void on_loop_timer(struct apiserver *api, struct timer *timer)
{
    (void)api;
    struct control_loop *loop = CONTAINER_OF(timer, struct control_loop, timer);
    loop->is_due = true;
    enqueue_autoscaler(loop->autoscaler);
}

/* Returns the first tick at or after `at` whose reconciliation has not passed. */
static int64_t get_next_tick(const struct control_loop *loop, int64_t at)
{
    const struct autoscaler *self = loop->autoscaler;
    int64_t earliest = MAX(self->target->all->last_reconcile_time + 1, autoscaler_get_now(self));
    at = MAX(MAX(at, earliest), loop->origin);
    return at + (loop->period - (at - loop->origin) % loop->period) % loop->period;
}

void control_loop_wake(struct control_loop *loop, int64_t at)
{
    const struct autoscaler *self = loop->autoscaler;
    if (at == NEVER || loop->is_due)
        return;
    at = get_next_tick(loop, at);
    if (loop->timer.armed && loop->timer.at <= at) {
        if (!loop->timer.recurring)
            return;
        at = loop->timer.at;
    }
    timer_set_with_cause(autoscaler_get_api(self), &loop->timer, TIMER_REACTION, at,
                         self->is_recurring ? CAUSE_RECURRING : CAUSE_FINITE);
}

void autoscaler_wake(struct autoscaler *self)
{
    if (!self->is_active)
        return;
    control_loop_wake(&self->sync_loop, 0);
    if (autoscaler_is_keda(self))
        control_loop_wake(&self->poll_loop, 0);
}

struct autoscaler *autoscaler_create(struct scale_target *target, const struct hpa_object *object)
{
    struct apiserver *api = target->all->api;
    struct autoscaler *self = ARENA_NEW(interner_get_arena(api->interner), struct autoscaler);
    int64_t now = api->cluster->now;
    *self = (struct autoscaler){
        .target = target,
        .object = object,
        .sync_loop = {{.fire = on_loop_timer},
                      self,
                      now + HPA_SYNC_PERIOD,
                      .period = HPA_SYNC_PERIOD},
        .poll_loop = {{.fire = on_loop_timer}, self, .origin = now},
        .last_proposal = PROPOSAL_FAILED,
        .last_active_time = NEVER,
    };
    if (object->keda.last_active_time) {
        int64_t age = MIN(api->input->epoch - object->keda.last_active_time, MAX_DURATION / SECOND);
        self->last_active_time = -age * SECOND;
    }
    VECTOR_PUSH(&target->autoscalers, self);
    return self;
}

void autoscaler_invalidate(struct autoscaler *self)
{
    self->needs_configuration = true;
    autoscaler_wake(self);
    enqueue_autoscaler(self);
}

/* The workload is NULL if it does not exist. */
static struct scale scale_target_get_scale(const struct scale_target *target)
{
    struct scale scale =
        apiserver_get_scale(target->all->api, target->kind, target->namespace, target->name);
    /* The owner of a ReplicaSet would undo any change to it. */
    return scale.workload && scale.workload->meta.kind == target->kind ? scale : (struct scale){0};
}

void autoscaler_add_caveat(const struct autoscaler *self, enum caveat_kind kind, const char *format,
                           const char *detail)
{
    const struct scale_target *target = self->target;
    struct string_buffer name = {0};
    string_buffer_printf(&name, "%s %s/%s", kind_descriptors[target->kind].name, target->namespace,
                         target->name);
    const char *object = string_buffer_get(&name);
    apiserver_add_caveat(autoscaler_get_api(self), kind, object, format, object, detail);
    string_buffer_free(&name);
}

static void detect_oscillation(struct autoscaler *self, int32_t difference)
{
    self->reversal_count += (int64_t)difference * self->last_difference < 0;
    self->last_difference = difference;
    if (self->reversal_count < MAX_REVERSALS || self->is_recurring)
        return;
    self->is_recurring = true;
    /* A tick that coincides with the end of a grace period would inherit its finite cause. */
    self->sync_loop.origin += OSCILLATION_PHASE_SHIFT;
    self->poll_loop.origin += OSCILLATION_PHASE_SHIFT;
    autoscaler_add_caveat(self, CAVEAT_NOT_EXERCISED,
                          "The replicas of %s oscillate under a steady load, so the result depends "
                          "on the end time; see the autoscaler %s.",
                          self->object->meta.name);
}

void autoscaler_set_replicas(struct autoscaler *self, int32_t current, int32_t replicas)
{
    if (replicas == current)
        return;
    struct apiserver *api = autoscaler_get_api(self);
    const struct object *workload = &scale_target_get_scale(self->target).workload->meta;
    assert(workload);
    apiserver_scale_workload(api, workload, replicas);
    apiserver_record_change(api);
    union result_value row[] = {
        {.text = workload->namespace}, {.text = workload->name}, {.integer = replicas}};
    apiserver_emit_row(api, &replica_changes, row);
    detect_oscillation(self, replicas - current);
    EACH_IN (other, &self->target->autoscalers) {
        statistics_record_replicas(*other, replicas);
        autoscaler_wake(*other);
    }
}

/* Returns true if `self` is the autoscaler that KEDA created for a ScaledObject of the run. */
static bool is_superseded(const struct autoscaler *self)
{
    const struct object *meta = &self->object->meta;
    return meta->owner && meta->owner->kind == KIND_SCALED_OBJECT &&
           map_get(&self->target->all->autoscalers[true], meta->namespace, meta->owner->name);
}

static void attach_to_pods(struct scale_target *target, struct scale scale)
{
    struct pod_autoscalers *all = target->all;
    target->matcher = apiserver_get_matcher(all->api, target->namespace, scale.workload->selector);
    target->next_with_matcher = map_get(&all->targets_by_matcher, target->matcher, NULL);
    map_put(&all->targets_by_matcher, target->matcher, NULL, target);
    EACH_IN (class, &target->matcher->classes)
        EACH_IN (pod, &(*class)->pods) {
            target->ready_count += (*pod)->ready && !(*pod)->terminating;
            target->resources = (*pod)->spec.resources;
        }
    target->initial_replicas = scale.replicas;
    target->initial_ready_count = target->ready_count;
    target->initial_resources = scale.workload->original_resources;
}

static void configure(struct autoscaler *self)
{
    struct scale scale = scale_target_get_scale(self->target);
    statistics_advance(self);
    self->needs_configuration = self->is_recurring = false;
    self->is_active = self->exists && scale.workload && !is_superseded(self);
    if (!self->is_active) {
        timer_cancel(&self->load_timer);
        return;
    }
    if (!self->target->matcher)
        attach_to_pods(self->target, scale);
    statistics_record_replicas(self, scale.replicas);
    self->poll_loop.period = self->object->keda.polling_interval;
    self->poll_loop.is_due |= self->poll_loop.origin == autoscaler_get_now(self);
    loads_configure(self);
    autoscaler_wake(self);
}

/* Returns the replicas that --hpa or a paused ScaledObject fixes, or COUNT_UNSET. */
static int32_t get_fixed_replicas(const struct autoscaler *self, int32_t current)
{
    const struct hpa_object *hpa = self->object;
    enum hpa_pin pin = autoscaler_get_api(self)->input->hpa_pin;
    bool is_keda = autoscaler_is_keda(self);
    if (is_keda && hpa->keda.paused_replicas >= 0)
        return hpa->keda.paused_replicas;
    if (is_keda ? hpa->keda.paused : !current && hpa->min_replicas)
        return current;
    if (pin == HPA_PIN_MIN)
        return hpa_get_min_replicas(hpa);
    return pin == HPA_PIN_MAX ? hpa->max_replicas : COUNT_UNSET;
}

static void keep_ticking(struct control_loop *loop)
{
    if (!loop->period)
        return;
    int64_t at = get_next_tick(loop, 0);
    if (!loop->timer.armed || loop->timer.at > at)
        timer_set(autoscaler_get_api(loop->autoscaler), &loop->timer, TIMER_PERIODIC, at);
}

void autoscaler_reconcile(struct autoscaler *self)
{
    self->is_queued = false;
    if (self->needs_configuration)
        configure(self);
    bool syncs = self->sync_loop.is_due, polls = self->poll_loop.is_due;
    self->sync_loop.is_due = self->poll_loop.is_due = false;
    if (!self->is_active)
        return;
    int32_t current = scale_target_get_scale(self->target).replicas;
    int32_t fixed = get_fixed_replicas(self, current);
    if (fixed != COUNT_UNSET) {
        self->last_proposal = PROPOSAL_FAILED;
        autoscaler_set_replicas(self, current, fixed);
        return;
    }
    if (syncs)
        autoscaler_sync(self, current);
    if (polls && autoscaler_is_keda(self))
        keda_poll(self, scale_target_get_scale(self->target).replicas);
    if (autoscaler_get_api(self)->options->without_controller_shortcuts) {
        keep_ticking(&self->sync_loop);
        keep_ticking(&self->poll_loop);
    }
}
