/* A CronJob creates a Job at each scheduled time. Its children are its unfinished Jobs. Upstream:
 * controller/cronjob. */
#include "engine/controllers/workload/controller.h"
#include "engine/controllers/workload/cron_durations.h"

struct finished_job {
    struct controller *job;
    const struct owner *identity; /* `job` may have been reused for another */
    int64_t start_time;
};

/* The successful or the failed Jobs, oldest first. */
struct job_history {
    VECTOR(struct finished_job) jobs;
};

struct cron_job {
    struct controller base;
    struct timer tick_timer;
    int64_t due_at;        /* the latest scheduled time that has no Job yet, or NEVER */
    int64_t last_schedule; /* Unix time of the last Job, or of the creation of the CronJob */
    bool has_synced;
    bool is_delayed; /* Forbid has delayed the run at `due_at` */
    struct timer delayed_timer;
    struct job_history successful, failed;
    bool history_may_exceed_limits;
};

static struct cron_job *as_cron_job(struct controller *self)
{
    return (struct cron_job *)self;
}

static int64_t to_unix_time(const struct controller *self, int64_t time)
{
    return get_api(self)->input->epoch + time / SECOND;
}

static void schedule_next_tick(struct cron_job *cron_job, int64_t after)
{
    struct controller *self = &cron_job->base;
    int64_t next = cron_find_next_time(&self->object->cron.schedule, after);
    int64_t seconds = next == NEVER ? NEVER : next - to_unix_time(self, 0);
    timer_set_with_cause(get_api(self), &cron_job->tick_timer, TIMER_PROGRESS,
                         seconds < NEVER / SECOND ? seconds * SECOND : NEVER, CAUSE_RECURRING);
}

static void on_tick_timer(struct apiserver *api, struct timer *timer)
{
    struct cron_job *cron_job = CONTAINER_OF(timer, struct cron_job, tick_timer);
    cron_job->due_at = api->cluster->now;
    controller_enqueue(&cron_job->base);
    schedule_next_tick(cron_job, to_unix_time(&cron_job->base, cron_job->due_at));
}

static void start_job(struct controller *self, int64_t due_at)
{
    as_cron_job(self)->last_schedule = to_unix_time(self, due_at);
    symbol_t minutes = format_number(self, to_unix_time(self, due_at) / 60);
    symbol_t name = join_name(self, self->identity->name, minutes);
    if (workloads_find(self->workloads, KIND_JOB, self->namespace, name))
        return;
    if (self->object->cron.concurrency == CONCURRENCY_REPLACE)
        while (self->children.count)
            controller_delete(self->children.items[0]);
    struct workload_object *job = controller_build_child(self, KIND_JOB, name);
    if (job->cron.job_labels)
        job->meta.labels = job->cron.job_labels;
    job->meta.annotations = job->cron.job_annotations;
    cron_durations_assign(self, job);
    struct controller *child = controller_add_child(self, job);
    child->is_reusable = !get_api(self)->options->without_controller_shortcuts &&
                         !child->owned_pods.count && !child->stage_counts[STAGE_ENDED];
}

void cron_job_add_finished_job(struct controller *self, struct controller *job, bool failed)
{
    struct cron_job *cron_job = as_cron_job(self);
    struct job_history *history = failed ? &cron_job->failed : &cron_job->successful;
    const struct workload_object *object = job->original;
    int64_t started = object->history.started ? object->history.started : object->history.created;
    struct finished_job entry = {job, job->identity,
                                 started ? started : to_unix_time(self, object->meta.at)};
    uint32_t index = history->jobs.count;
    while (index && history->jobs.items[index - 1].start_time > entry.start_time)
        index--;
    VECTOR_INSERT(&history->jobs, index, entry);
    /* The history in a dump is within the limits. */
    cron_job->history_may_exceed_limits |= !object->history.finished;
}

static bool job_exists(const struct finished_job *entry)
{
    return entry->job->object && entry->job->identity == entry->identity;
}

/* Deletes the oldest Jobs of `history` until `limit` remain. */
static void prune_history(struct job_history *history, int32_t limit)
{
    int64_t excess_count = -(int64_t)limit;
    EACH_IN (entry, &history->jobs)
        excess_count += job_exists(entry);
    uint32_t kept_count = 0;
    EACH_IN (entry, &history->jobs) {
        if (job_exists(entry) && excess_count-- > 0)
            apiserver_delete_object(get_api(entry->job), &entry->job->object->meta);
        if (job_exists(entry))
            history->jobs.items[kept_count++] = *entry;
    }
    history->jobs.count = kept_count;
}

/* Checks a run that was due well before the dump, although nothing in the dump delays it. */
static void check_overdue_run(struct cron_job *cron_job)
{
    struct controller *self = &cron_job->base;
    const struct workload_object *dumped = self->original;
    int64_t delay = cron_job->due_at == NEVER ? 0 : -cron_job->due_at;
    bool is_forbidden = dumped->cron.concurrency == CONCURRENCY_FORBID &&
                        (dumped->history.has_active_job || self->children.count);
    if (delay <= MAX_CONTROL_LAG_SECONDS * SECOND || delay > dumped->cron.starting_deadline ||
        dumped->cron.suspended || is_forbidden)
        return;
    /* Without a lastScheduleTime, the status was probably removed. */
    if (!dumped->history.last_schedule) {
        cron_job->last_schedule = to_unix_time(self, cron_job->due_at);
        cron_job->due_at = NEVER;
        return;
    }
    symbol_t name = controller_describe(self);
    apiserver_add_caveat(get_api(self), CAVEAT_DISAGREEMENT, name,
                         "%s has missed a run in the dump, for a cause that is not in the input; "
                         "that run starts at time zero.",
                         name);
}

static void resume_from_dump(struct cron_job *cron_job)
{
    check_overdue_run(cron_job);
    EACH_IN (job, &cron_job->base.children)
        EACH_IN (owned, &(*job)->owned_pods)
            if ((*owned)->pod->status == POD_RUNNING)
                cron_durations_handle_running_pod(*job, (*owned)->pod);
}

static void on_delayed_timer(struct apiserver *api, struct timer *timer)
{
    (void)api;
    struct cron_job *cron_job = CONTAINER_OF(timer, struct cron_job, delayed_timer);
    cron_job->is_delayed = false;
    controller_enqueue(&cron_job->base);
}

/* Returns true if the run that is due must wait. One that Forbid has delayed starts from a
 * recurring timer, or Jobs that outlast the period would keep a run without an end time alive
 * indefinitely. */
static bool delay_run(struct cron_job *cron_job)
{
    struct controller *self = &cron_job->base;
    if (self->object->cron.concurrency == CONCURRENCY_FORBID && self->children.count) {
        cron_job->is_delayed = true;
    } else if (cron_job->is_delayed) {
        cron_job->delayed_timer.fire = on_delayed_timer;
        timer_set_with_cause(get_api(self), &cron_job->delayed_timer, TIMER_REACTION, get_now(self),
                             CAUSE_RECURRING);
    }
    return cron_job->is_delayed;
}

static void sync_cron_job(struct controller *self)
{
    if (!as_cron_job(self)->has_synced)
        resume_from_dump(as_cron_job(self));
    as_cron_job(self)->has_synced = true;
    const struct cron_rules *rules = &self->object->cron;
    if (as_cron_job(self)->history_may_exceed_limits) {
        as_cron_job(self)->history_may_exceed_limits = false;
        prune_history(&as_cron_job(self)->successful, rules->successful_history_limit);
        prune_history(&as_cron_job(self)->failed, rules->failed_history_limit);
    }
    int64_t due_at = as_cron_job(self)->due_at;
    if (due_at == NEVER || rules->suspended || delay_run(as_cron_job(self)))
        return;
    as_cron_job(self)->due_at = NEVER;
    if (get_now(self) - due_at <= rules->starting_deadline)
        start_job(self, due_at);
}

static void on_applied(struct controller *self, const struct workload_object *before)
{
    struct cron_job *cron_job = as_cron_job(self);
    const struct workload_history *history = &self->object->history;
    int64_t now = to_unix_time(self, get_now(self));
    if (!before) {
        int64_t dumped = history->last_schedule ? history->last_schedule : history->created;
        cron_job->last_schedule =
            dumped && self->object->meta.from_cluster ? MIN(dumped, now) : now;
    }
    /* As upstream, a new schedule also applies to the time since the last Job. */
    int64_t missed =
        cron_find_last_time(&self->object->cron.schedule, cron_job->last_schedule, now);
    cron_job->due_at = missed == NEVER ? NEVER : apiserver_to_simulated_time(get_api(self), missed);
    cron_job->history_may_exceed_limits |= before != NULL;
    cron_job->tick_timer.fire = on_tick_timer;
    schedule_next_tick(cron_job, missed == NEVER ? cron_job->last_schedule : missed);
}

static int32_t get_desired_count(const struct controller *self)
{
    int64_t sum = 0;
    EACH_IN (job, &self->children)
        sum += controller_get_desired_count(*job);
    return (int32_t)MIN(sum, INT32_MAX);
}

static void on_deleted(struct controller *self)
{
    timer_cancel(&as_cron_job(self)->tick_timer);
    prune_history(&as_cron_job(self)->successful, 0);
    prune_history(&as_cron_job(self)->failed, 0);
}

static void free_state(struct controller *self)
{
    VECTOR_FREE(&as_cron_job(self)->successful.jobs);
    VECTOR_FREE(&as_cron_job(self)->failed.jobs);
}

const struct controller_type cron_job_type = {
    .size = sizeof(struct cron_job),
    .on_applied = on_applied,
    .sync = sync_cron_job,
    .get_desired_count = get_desired_count,
    .on_deleted = on_deleted,
    .free_state = free_state,
};
