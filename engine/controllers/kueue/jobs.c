/* Jobs are held by `suspend`. Upstream: controller/jobs/job. */
#include "engine/controllers/kueue/internal.h"

/* The Job controller batches status updates for this long, so pods that end together release their
 * quota together. */
#define STATUS_BATCH_PERIOD SECOND

struct job_workload {
    struct workload base;
    const struct workload_object *job;
    struct job_handle *handle;
    struct job_override override;
    struct timer status_timer;
    int32_t reclaimable_count; /* takes effect when `status_timer` fires */
    int32_t min_parallelism;   /* 0 unless it allows partial admission */
};

static struct job_workload *as_job(struct workload *workload)
{
    return (struct job_workload *)workload;
}

static bool is_annotation_true(const struct object *object, const char *key)
{
    symbol_t value = object_get_annotation(object, key);
    return value && (strcasecmp(value, "true") == 0 || strcasecmp(value, "t") == 0 ||
                     strcmp(value, "1") == 0);
}

static void apply_override(struct job_workload *self)
{
    apiserver_override_job(self->base.kueue->api, self->handle, &self->override);
}

static void start_job(struct workload *workload)
{
    struct job_workload *self = as_job(workload);
    struct placement placement = pod_set_get_placement(workload->kueue, workload->sets);
    self->override.suspended = false;
    self->override.node_selector = placement.node_selector;
    self->override.tolerations = placement.tolerations;
    if (self->min_parallelism) {
        self->override.parallelism = workload->sets->admitted_count;
        if (is_annotation_true(&self->job->meta, KUEUE_PREFIX "job-completions-equal-parallelism"))
            self->override.completions = workload->sets->admitted_count;
    }
    apply_override(self);
}

static void stop_job(struct workload *workload, symbol_t message)
{
    struct job_workload *self = as_job(workload);
    self->override.suspended = true;
    self->override.message = message;
    if (self->min_parallelism)
        self->override.parallelism = workload->sets->count;
    if (self->override.completions != COUNT_UNSET)
        self->override.completions = workload->sets->count;
    apply_override(self);
}

static void on_status_timer(struct apiserver *api, struct timer *timer)
{
    (void)api;
    struct job_workload *self = CONTAINER_OF(timer, struct job_workload, status_timer);
    workload_set_reclaimable(&self->base, self->base.sets, self->reclaimable_count);
}

static struct pod_summary sync_job(struct workload *workload)
{
    struct job_workload *self = as_job(workload);
    const struct job_override *override = &self->override;
    struct job_status status = apiserver_get_job_status(workload->kueue->api, self->handle);
    int32_t parallelism =
        override->parallelism != COUNT_UNSET ? override->parallelism : self->job->job.parallelism;
    int32_t completions =
        override->completions != COUNT_UNSET ? override->completions : self->job->job.completions;
    int32_t remaining = (completions != COUNT_UNSET ? completions : parallelism) - status.succeeded;
    self->reclaimable_count = status.succeeded && parallelism > 1 ? parallelism - remaining : 0;
    self->status_timer.fire = on_status_timer;
    if (status.finished) {
        timer_cancel(&self->status_timer);
        workload_end(workload, KUEUE_FINISHED);
    } else if (self->reclaimable_count > workload->sets->reclaimable_count) {
        timer_set_if_idle(workload->kueue->api, &self->status_timer,
                          kueue_get_time(workload->kueue) + STATUS_BATCH_PERIOD);
    }
    return (struct pod_summary){status.active > 0, status.succeeded + status.ready >= parallelism};
}

static const struct integration job_integration = {
    .size = sizeof(struct job_workload),
    .start = start_job,
    .stop = stop_job,
    .sync = sync_job,
};

/* The API server gives a Job without labels those of its template. */
static const struct labels *get_labels(const struct workload_object *job)
{
    return job->meta.labels ? job->meta.labels : job->template.meta.labels;
}

static int32_t read_min_parallelism(struct kueue *kueue, const struct workload_object *job)
{
    symbol_t text = object_get_annotation(&job->meta, KUEUE_PREFIX "job-min-parallelism");
    char *end = NULL;
    long long count = text ? strtoll(text, &end, 10) : 0;
    if (!text || (!*end && count > 0 && (count < job->job.parallelism || job->meta.from_cluster)))
        return (int32_t)MIN(count, job->job.parallelism);
    apiserver_fail(kueue->api, &job->meta,
                   "Job %s/%s: " KUEUE_PREFIX "job-min-parallelism: expected an integer above 0 "
                   "and below the pod count of %d, got '%s'",
                   job->meta.namespace, job->meta.name, job->job.parallelism, text);
    return 0;
}

/* The dumped template has the node labels of its flavors, which an eviction removes. */
static void restore_job(struct job_workload *self, const struct kueue_workload_object *object)
{
    struct workload *workload = &self->base;
    const struct labels *original = object->pod_sets->items[0].spec.rules->node_selector;
    EACH (label, self->job->template.spec.rules->node_selector)
        if (!labels_get(original, label->key))
            self->override.removed_selector =
                labels_with(workload->kueue->api->interner, self->override.removed_selector,
                            label->key, label->value);
    workload_objects_restore(workload, object);
    if (workload->info.state == KUEUE_ADMITTED && self->job->job.suspended)
        start_job(workload);
    else if (workload->info.state != KUEUE_ADMITTED)
        stop_job(workload, NULL);
}

static void submit_job(struct job_workload *self)
{
    struct workload *workload = &self->base;
    const struct workload_object *job = self->job;
    int64_t created = job->meta.from_cluster ? job->history.created : 0;
    workload_allocate_sets(workload, 1);
    workload_read_labels(workload, get_labels(job),
                         pod_set_init_from_template(workload->kueue, workload->sets, &job->template,
                                                    job->job.parallelism));
    workload->sets->min_count = self->min_parallelism;
    if (job->meta.from_cluster && !job->job.suspended) {
        workload_assume_admitted(workload, created);
        return;
    }
    stop_job(workload, NULL);
    workload_submit(workload, created);
}

static void add_job(struct kueue *kueue, struct job_handle *handle,
                    const struct workload_object *job)
{
    const struct object *meta = &job->meta;
    symbol_t local_queue = job->history.finished || meta->deleting
                               ? NULL
                               : kueue_find_queue_name(kueue, meta, get_labels(job), FRAMEWORK_JOB);
    if (!local_queue || apiserver_get_job_status(kueue->api, handle).finished)
        return;
    struct job_workload *self = as_job(workload_create(kueue, &job_integration, meta, local_queue));
    self->job = job;
    self->override = (struct job_override){.parallelism = COUNT_UNSET, .completions = COUNT_UNSET};
    self->min_parallelism = read_min_parallelism(kueue, job);
    self->handle = handle;
    handle->manager = self;
    if (is_annotation_true(meta, KUEUE_PREFIX "elastic-job"))
        WORKLOAD_CAVEAT(&self->base, CAVEAT_NOT_MODELLED,
                        "is elastic, which is not modelled: it is queued again if it is resized.");
    if (!meta->from_cluster &&
        labels_get(meta->labels,
                   intern_string(kueue->api->interner, KUEUE_PREFIX "prebuilt-workload-name")))
        WORKLOAD_CAVEAT(
            &self->base, CAVEAT_NOT_MODELLED,
            "names a prebuilt Workload, which is not modelled: the two are queued separately.");
    const struct kueue_workload_object *dumped =
        workload_objects_claim(kueue, meta->namespace, KIND_JOB, meta->name);
    if (dumped)
        restore_job(self, dumped);
    else
        submit_job(self);
}

static void remove_job(struct job_workload *self)
{
    self->handle->manager = NULL;
    workload_end(&self->base, KUEUE_DELETED);
}

/* Kueue replaces the Workload of a Job whose pod count or template changes. */
static void update_job(struct job_workload *self, const struct workload_object *job)
{
    struct workload *workload = &self->base;
    struct kueue *kueue = workload->kueue;
    const struct workload_object *before = self->job;
    if (job->job.parallelism != before->job.parallelism ||
        job->fingerprint != before->fingerprint) {
        struct workload_object *copy =
            arena_copy(interner_get_arena(kueue->api->interner), job, sizeof *job);
        copy->meta.from_cluster = false;
        remove_job(self);
        add_job(kueue, self->handle, copy);
        return;
    }
    self->job = job;
    workload_update_labels(workload, get_labels(before), get_labels(job));
}

void jobs_handle_event(struct kueue *kueue, struct job_handle *handle,
                       const struct workload_object *job, enum job_event event)
{
    struct job_workload *self = handle->manager;
    if (event == JOB_EVENT_APPLIED && !self)
        add_job(kueue, handle, job);
    else if (self && event == JOB_EVENT_DELETED)
        remove_job(self);
    else if (self && event == JOB_EVENT_SYNCED)
        workload_mark_dirty(&self->base);
    else if (self && !workload_has_ended(&self->base))
        update_job(self, job);
}

bool jobs_claim_pod(struct kueue *kueue, struct pod *pod)
{
    const struct job_handle *handle = apiserver_find_pod_job(kueue->api, pod);
    struct workload *workload = handle ? handle->manager : NULL;
    if (workload)
        kueue_link_pod(kueue, pod, workload,
                       workload->admitted_at == pod->created_at ? workload->info.queued_at
                                                                : pod->created_at);
    if (workload && symbols_contain(pod->spec.rules->gates, kueue->keys.topology_gate)) {
        struct pod_rules rules = pod_rules_remove_gates(kueue, pod->spec.rules);
        pod->spec.rules = intern_struct(kueue->api->interner, &rules, sizeof rules);
    }
    return workload;
}
