/* A Job runs pods until enough have succeeded or too many have failed. It uses counters, not the
 * remaining pods, so no completion runs twice. Upstream: controller/job. */
#include "engine/controllers/workload/job.h"

#include "engine/apiserver/admission/admission.h"
#include "engine/base/prefetch.h"
#include "engine/controllers/workload/cron_durations.h"
#include "engine/controllers/workload/job_outcomes.h"
#include "engine/model/deferred_labels.h"
#include "engine/model/patch.h"

enum {
    /* After this many consecutive failures, retries no longer keep the run alive. */
    MAX_FOREGROUND_FAILURES = 100,
};

static void free_state(struct controller *self)
{
    job_indexes_free(&as_job(self)->indexes);
}

static void stop_timers(struct controller *self)
{
    timer_cancel(&as_job(self)->deadline_timer);
    timer_cancel(&as_job(self)->ttl_timer);
    timer_cancel(&as_job(self)->restarts.timer);
    timer_cancel(&self->resync_timer);
    backoff_clear(self);
}

static void on_ttl_timer(struct apiserver *api, struct timer *timer)
{
    apiserver_delete_object(api, &CONTAINER_OF(timer, struct job, ttl_timer)->base.object->meta);
}

/* A run without an end time waits for the deletion only if it frees quota. A dumped Job is kept
 * until its pods have arrived. Upstream: controller/ttlafterfinished. */
static void schedule_deletion(struct job *job)
{
    struct controller *self = &job->base;
    if (self->owned_pods.count)
        return;
    job->finish_time = MIN(job->finish_time, get_now(self));
    int64_t expiry = time_add(job->finish_time, job->rules.ttl_after_finished);
    job->ttl_timer.fire = on_ttl_timer;
    timer_set_with_cause(get_api(self), &job->ttl_timer, TIMER_PROGRESS, MAX(expiry, SECOND),
                         admission_counts_finished_pods(get_api(self), self->namespace)
                             ? CAUSE_INHERITED
                             : CAUSE_RECURRING);
}

static void finish_job(struct job *job, bool failed)
{
    struct controller *parent = job->base.parent;
    if (parent && parent->type == &cron_job_type)
        cron_job_add_finished_job(parent, &job->base, failed);
    job->finished = true;
    stop_timers(&job->base);
    free_state(&job->base);
    controller_detach(&job->base);
}

static void on_deadline_timer(struct apiserver *api, struct timer *timer)
{
    (void)api;
    struct job *job = CONTAINER_OF(timer, struct job, deadline_timer);
    job->failure_reason = "it ran past its activeDeadlineSeconds";
    controller_enqueue(&job->base);
}

static void start_job(struct job *job)
{
    struct apiserver *api = get_api(&job->base);
    const struct workload_object *original = job->base.original;
    int64_t limit = job->rules.active_deadline;
    job->started = true;
    job->deadline_timer.fire = on_deadline_timer;
    if (limit == NEVER)
        return;
    if (!original->history.started || job->was_suspended) {
        timer_set(api, &job->deadline_timer, TIMER_PROGRESS, time_add(get_now(&job->base), limit));
        return;
    }
    /* The remaining duration of dumped pods is unknown, so this deadline must not keep a run
     * alive. */
    int64_t age = MIN(api->input->epoch - original->history.started, MAX_DURATION / SECOND);
    timer_set_with_cause(api, &job->deadline_timer, TIMER_PROGRESS,
                         MAX(limit - age * SECOND, SECOND), CAUSE_RECURRING);
}

static int32_t count_remaining_completions(const struct job *job)
{
    return MAX(job->rules.completions - job->succeeded - job->failed_indexes, 0);
}

static int32_t get_desired_count(const struct controller *self)
{
    const struct job *job = (const struct job *)self;
    const struct job_rules *rules = &job->rules;
    if (job->finished || rules->suspended)
        return 0;
    if (rules->completions != COUNT_UNSET)
        return MIN(rules->parallelism, count_remaining_completions(job));
    return job->succeeded ? MIN(rules->parallelism, controller_count_active(self))
                          : rules->parallelism;
}

static bool is_complete(const struct job *job)
{
    if (job->rules.completions == COUNT_UNSET)
        return job->succeeded && !controller_count_active(&job->base);
    return !count_remaining_completions(job);
}

/* Returns the reason why `job` has failed, or NULL. */
static const char *get_failure_reason(const struct job *job)
{
    const struct job_rules *rules = &job->rules;
    if (job->failed > rules->backoff_limit)
        return "more pods failed than its backoffLimit allows";
    if (rules->max_failed_indexes != COUNT_UNSET && job->failed_indexes > rules->max_failed_indexes)
        return "more indexes failed than its maxFailedIndexes allows";
    if (job->failed_indexes && is_complete(job))
        return "some of its indexes failed";
    return job->failure_reason;
}

static bool can_create_pod(struct job *job)
{
    struct controller *self = &job->base;
    if (job->backoff_until <= get_now(self))
        return controller_can_create(self);
    if (job->consecutive_failures < MAX_FOREGROUND_FAILURES)
        controller_schedule_resync(self, job->backoff_until);
    else
        timer_set(get_api(self), &self->resync_timer, TIMER_PERIODIC, job->backoff_until);
    return false;
}

static bool can_defer_value(const struct controller *self, const char *value)
{
    return self->workloads->defers_job_labels && workloads_is_unreferenced(self->workloads, value);
}

static void set_completion_index(struct controller *self, struct pod_object *pod, int32_t index)
{
    struct string_buffer *digits = &self->workloads->name_buffer;
    string_buffer_clear(digits);
    string_buffer_append_integer(digits, index);
    pod->completion_index = index;
    set_label(self, pod, self->workloads->keys.completion_index,
              can_defer_value(self, string_buffer_get(digits)) ? deferred_completion_index
                                                               : format_number(self, index));
}

static void create_pods(struct job *job, int32_t count)
{
    struct controller *self = &job->base;
    for (; count > 0 && can_create_pod(job); count--) {
        int32_t index = NO_INDEX;
        if (job->rules.indexed && (index = job_indexes_find_lowest_open(
                                       &job->indexes, job->rules.completions)) == NO_INDEX)
            return;
        struct pod_object *pod = controller_build_pod(self);
        pod->meta.name = controller_generate_name(self, index);
        if (index != NO_INDEX)
            set_completion_index(self, pod, index);
        controller_create_pod(self, pod, index, self->revision);
    }
}

static void evict_active_pods(struct controller *self, symbol_t message)
{
    /* Iterates backwards, because a pod that ends immediately is swapped with the last entry. */
    for (uint32_t slot = self->owned_pods.count; slot-- > 0;) {
        struct owned_pod *owned = self->owned_pods.items[slot];
        if (!stage_is_active(owned->stage))
            continue;
        owned->accounted = true;
        apiserver_delete_pod(get_api(self), owned->pod, POD_EVICTED, GRACE_PERIOD_DEFAULT, message);
    }
}

static void sync_pods(struct controller *self)
{
    struct job *job = as_job(self);
    const struct job_rules *rules = &job->rules;
    if (job->finished)
        schedule_deletion(job);
    if (job->finished || rules->externally_managed)
        return;
    if (job_restarts_check_limit(&job->restarts))
        job->failure_reason = "its containers restarted as often as its backoffLimit allows";
    const char *failure = get_failure_reason(job);
    if (failure)
        apiserver_report(get_api(self), &notice_failed, "Job %s/%s failed: %s", self->namespace,
                         self->identity->name, failure);
    if (failure || is_complete(job)) {
        finish_job(job, failure);
        controller_delete_all_pods(self);
        schedule_deletion(job);
        return;
    }
    if (rules->suspended) {
        job->started = false;
        job->was_suspended = true;
        stop_timers(self);
        if (job->override && job->override->message)
            evict_active_pods(self, job->override->message);
    } else if (!job->started) {
        start_job(job);
    }

    int64_t next_reopening = job_indexes_expire_backoffs(&job->indexes, get_now(self));
    if (next_reopening != NEVER)
        controller_schedule_resync(self, next_reopening);
    int32_t missing = get_desired_count(self) - controller_count_active(self);
    if (missing < 0)
        controller_delete_excess_pods(self, -missing);
    else
        create_pods(
            job,
            missing - (rules->replace_when_terminated ? self->stage_counts[STAGE_TERMINATING] : 0));
}

static void sync_job(struct controller *self)
{
    sync_pods(self);
    apiserver_notify_job(get_api(self), job_get_handle(self), self->object, JOB_EVENT_SYNCED);
}

struct job_handle *job_get_handle(struct controller *self)
{
    return &as_job(self)->handle;
}

struct job_status job_get_status(const struct job_handle *handle)
{
    const struct job *job = CONTAINER_OF(handle, struct job, handle);
    const struct controller *self = &job->base;
    return (struct job_status){
        .active = controller_count_active(self),
        .ready = self->stage_counts[STAGE_READY] + self->stage_counts[STAGE_AVAILABLE],
        .succeeded = job->succeeded,
        .finished = job->finished && !self->owned_pods.count,
    };
}

static void update_rules(struct job *job)
{
    const struct job_override *override = job->override;
    job->rules = job->base.object->job;
    if (!override)
        return;
    job->rules.suspended = override->suspended;
    if (override->parallelism != COUNT_UNSET)
        job->rules.parallelism = override->parallelism;
    if (override->completions != COUNT_UNSET)
        job->rules.completions = override->completions;
}

void job_set_override(struct job_handle *handle, const struct job_override *override)
{
    struct job *job = CONTAINER_OF(handle, struct job, handle);
    struct controller *self = &job->base;
    /* A Job that has waited in a queue is no longer in the CPU's cache. */
    prefetch_bytes(job, sizeof *job);
    prefetch_bytes(self->object, sizeof *self->object);
    prefetch_bytes(self->pod_template, sizeof *self->pod_template);
    __builtin_prefetch(self->identity);
    __builtin_prefetch(self->owned_pods.items);
    if (!job->override)
        job->override = ARENA_NEW(interner_get_arena(get_interner(self)), struct job_override);
    if (job->override->removed_selector != override->removed_selector ||
        job->override->node_selector != override->node_selector ||
        job->override->tolerations != override->tolerations)
        self->pod_template = NULL;
    *job->override = *override;
    update_rules(job);
    controller_enqueue(self);
}

static void restore_status(struct controller *self)
{
    struct job *job = as_job(self);
    const struct workload_history *history = &self->object->history;
    job->finish_time = history->finished_at
                           ? apiserver_to_simulated_time(get_api(self), history->finished_at)
                           : NEVER;
    if (history->finished) {
        cron_durations_add_job(self);
        finish_job(job, history->has_failed);
        return;
    }
    job_restore_counts(job, history);
}

static void on_applied(struct controller *self, const struct workload_object *before)
{
    update_rules(as_job(self));
    if (!before)
        restore_status(self);
    apiserver_notify_job(get_api(self), job_get_handle(self), self->object, JOB_EVENT_APPLIED);
}

static void on_deleted(struct controller *self)
{
    stop_timers(self);
    /* The component that overrides a Job may keep its object. */
    self->is_reusable &= !as_job(self)->override;
    apiserver_notify_job(get_api(self), job_get_handle(self), self->object, JOB_EVENT_DELETED);
}

/* A dumped Job's template has these labels already. */
static void add_labels(struct controller *self, struct pod_object *pod)
{
    if (self->object->job.manual_selector)
        return;
    struct interner *interner = get_interner(self);
    const struct controller_keys *keys = &self->workloads->keys;
    symbol_t name = deferred_job_name, generated_uid = deferred_job_uid;
    char text[REVISION_HASH_LENGTH + 1];
    format_job_uid(text, self->identity->name);
    if (!self->parent || !can_defer_value(self, self->identity->name) ||
        !can_defer_value(self, text)) {
        name = self->identity->name;
        generated_uid = intern_string(interner, text);
    }
    struct label added[2 * JOB_LABEL_VARIANT_COUNT];
    for (size_t i = 0; i < JOB_LABEL_VARIANT_COUNT; i++) {
        symbol_t uid = labels_get(self->original->template.meta.labels, keys->job_uids[i]);
        added[2 * i] = (struct label){keys->job_uids[i], uid ? uid : generated_uid};
        added[2 * i + 1] = (struct label){keys->job_names[i], name};
    }
    pod->meta.labels = labels_with_all(interner, pod->meta.labels, added, COUNT_OF(added));
}

static void decorate_pod(struct controller *self, struct pod_object *pod)
{
    const struct job_override *override = as_job(self)->override;
    add_labels(self, pod);
    if (!override)
        return;
    struct pod_rules rules = *pod->spec.rules;
    EACH (label, override->removed_selector)
        rules.node_selector =
            labels_with(get_interner(self), rules.node_selector, label->key, NULL);
    pod->spec.rules = pod_rules_add_placement(get_interner(self), rules, override->node_selector,
                                              override->tolerations);
}

const struct controller_type job_type = {
    .size = sizeof(struct job),
    .on_applied = on_applied,
    .adopt_pod = job_adopt_pod,
    .on_stage_changed = job_handle_stage_change,
    .decorate_pod = decorate_pod,
    .sync = sync_job,
    .get_desired_count = get_desired_count,
    .on_deleted = on_deleted,
    .free_state = free_state,
};
