/* A shortcut: a CronJob creates a Job for each pod, and the Job's state is several times the size
 * of the pod's. Once a Job is deleted and its last pod has ended, its memory is reused. */
#include "engine/controllers/workload/controller.h"

bool workloads_is_unreferenced(const struct workloads *workloads, const char *text)
{
    const struct apiserver *api = workloads->api;
    return api->options->has_complete_input && !api->options->without_controller_shortcuts &&
           !interner_find_symbol(api->input->interner, text);
}

void *reusable_memory_allocate(struct workloads *workloads, enum reusable_type type, size_t size)
{
    struct reusable_blocks *list = &workloads->reusable[type];
    return list->blocks.count ? list->blocks.items[--list->blocks.count]
                              : arena_alloc(interner_get_arena(workloads->api->interner), size);
}

/* A block keeps its type, because the timer queue may still point at a cancelled timer in it. */
static void release_block(struct workloads *workloads, enum reusable_type type, const void *block)
{
    if (block)
        VECTOR_PUSH(&workloads->reusable[type].blocks, (void *)block);
}

void job_reuse_count_identity(const struct controller *self, int sign)
{
    if (self->type != &job_type)
        return;
    struct map *counts = &self->workloads->job_counts;
    size_t count = map_get_index(counts, self->identity, NULL);
    count = (count == MAP_NO_INDEX ? 0 : count) + (size_t)sign;
    if (count)
        map_put_index(counts, self->identity, NULL, count);
    else
        map_remove(counts, self->identity, NULL);
}

void job_reuse_release_completed_pod(struct owned_pod *owned)
{
    const struct controller *job = owned->controller;
    /* A ranking keeps its entries for pods that have ended. */
    if (job->type != &job_type || owned->pod->status != POD_COMPLETED || job->ranking.count ||
        get_api(job)->options->without_controller_shortcuts)
        return;
    job->workloads->pod_records.items[owned->pod->id].owned = NULL;
    release_block(job->workloads, REUSABLE_OWNED_POD, owned);
}

void job_reuse_retire(struct controller *job)
{
    if (!job->is_reusable || job->object || job->owned_pods.count)
        return;
    job->is_reusable = false;
    /* The dump's evidence refers to the controllers of adopted pods. */
    if (!job->evidence.newest_pod && !job->evidence.queued)
        VECTOR_PUSH(&job->workloads->retired_jobs, job);
}

/* An ended pod needs only the parent of its controller, so one deleted Job stands for all. */
static void release_pod_records(struct controller *job)
{
    struct workloads *workloads = job->workloads;
    EACH_IN (id, &job->pod_ids) {
        if (*id >= workloads->pod_records.count ||
            workloads->pod_records.items[*id].controller != job)
            continue;
        release_block(workloads, REUSABLE_OWNED_POD, workloads->pod_records.items[*id].owned);
        workloads->pod_records.items[*id] =
            (struct pod_record){.controller = job->parent->deleted_child};
    }
}

/* An event that matches nothing is an error unless its target has existed at some time. For a
 * selector, the entry of `deleted_child` shows that for all Jobs with the same labels. */
static void release_name(const struct controller *job)
{
    const struct object *meta = &job->original->meta;
    if (meta->labels != job->parent->deleted_child->original->meta.labels ||
        !workloads_is_unreferenced(job->workloads, meta->name)) {
        apiserver_keep_only_metadata(get_api(job), meta);
        return;
    }
    apiserver_forget_object(get_api(job), meta);
    if (map_get(&job->workloads->job_counts, job->identity, NULL))
        return;
    interner_forget_struct(get_interner(job), job->identity, sizeof *job->identity);
    interner_forget_symbol(get_interner(job), meta->name);
}

static void release_job(struct controller *job)
{
    struct workloads *workloads = job->workloads;
    if (!job->parent->deleted_child) {
        job->parent->deleted_child = job;
        return;
    }
    release_pod_records(job);
    release_name(job);
    release_block(workloads, REUSABLE_WORKLOAD_OBJECT, job->original);
    release_block(workloads, REUSABLE_POD_TEMPLATE, job->pod_template);
    controller_free_contents(job);
    release_block(workloads, REUSABLE_JOB, job);
}

void job_reuse_release_retired(struct workloads *workloads)
{
    EACH_IN (job, &workloads->retired_jobs)
        release_job(*job);
    workloads->retired_jobs.count = 0;
}

void job_reuse_close(struct workloads *workloads)
{
    for (enum reusable_type type = 0; type < REUSABLE_TYPE_COUNT; type++)
        VECTOR_FREE(&workloads->reusable[type].blocks);
    VECTOR_FREE(&workloads->retired_jobs);
    map_free(&workloads->job_counts);
}
