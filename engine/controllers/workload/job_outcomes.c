/* Counts the successes and failures of the pods of a Job, and computes its backoff. */
#include "engine/controllers/workload/job_outcomes.h"

#include "engine/controllers/workload/cron_durations.h"

#define INITIAL_BACKOFF (10 * SECOND)
#define MAX_BACKOFF (10 * MINUTE)

static void close_index(struct job *job, int32_t index, enum index_state state)
{
    struct completion *completion = job_index_get(&job->indexes, index);
    if (completion->state >= INDEX_SUCCEEDED)
        return;
    completion->state = state;
    job->succeeded += state == INDEX_SUCCEEDED;
    job->failed_indexes += state == INDEX_FAILED;
}

static void close_ranges(struct job *job, const struct index_ranges *ranges, enum index_state state)
{
    EACH (range, ranges)
        for (int32_t i = range->first; i <= range->last && i < job->rules.completions; i++)
            close_index(job, i, state);
}

static int64_t compute_backoff_end(const struct job *job, int32_t failures)
{
    return time_add(get_now(&job->base),
                    compute_exponential_delay(INITIAL_BACKOFF, failures - 1, MAX_BACKOFF));
}

static enum disruption_action get_failure_action(const struct job *job, const struct pod *pod)
{
    uint8_t end = pod_has_ended(pod) ? pod->status : pod->final_status;
    bool lost_node = pod->node && !node_exists(pod->node);
    bool disrupted = end == POD_PREEMPTED || end == POD_EVICTED || lost_node;
    return disrupted ? job->rules.on_disruption : DISRUPTION_COUNT;
}

/* With backoffLimitPerIndex, each index has its own failure count and backoff. */
static void fail_index(struct job *job, int32_t index, enum disruption_action action)
{
    struct completion *completion = job_index_get(&job->indexes, index);
    completion->failures += action != DISRUPTION_IGNORE;
    int32_t limit = MIN(job->rules.backoff_limit_per_index, UINT16_MAX - 1);
    if (action == DISRUPTION_FAIL_INDEX || completion->failures > limit)
        close_index(job, index, INDEX_FAILED);
    else
        job_index_start_backoff(&job->indexes, index,
                                compute_backoff_end(job, completion->failures));
}

static void count_failure(struct job *job, const struct owned_pod *owned)
{
    enum disruption_action action = get_failure_action(job, owned->pod);
    job->failed += action != DISRUPTION_IGNORE;
    if (action == DISRUPTION_FAIL_JOB)
        job->failure_reason = "its podFailurePolicy says so";
    if (owned->index != NO_INDEX && job->rules.backoff_limit_per_index != COUNT_UNSET) {
        fail_index(job, owned->index, action);
        return;
    }
    job->backoff_until = compute_backoff_end(job, ++job->consecutive_failures);
    if (owned->index != NO_INDEX)
        job_index_reopen(&job->indexes, owned->index);
}

static void count_success(struct job *job, const struct owned_pod *owned)
{
    job->consecutive_failures = 0;
    job->backoff_until = 0;
    if (owned->index != NO_INDEX)
        close_index(job, owned->index, INDEX_SUCCEEDED);
    else if (!job->rules.indexed)
        job->succeeded++;
}

/* The Job's status already counts the pods that had stopped at the time of the dump, unless it lags
 * behind them or is absent. */
static void count_past_outcome(struct job *job, struct owned_pod *owned)
{
    uint8_t status = owned->pod->status;
    bool awaits_failure = status == POD_TERMINATING && job->rules.replace_when_terminated &&
                          owned->pod->final_status != POD_DELETED;
    owned->accounted = status >= POD_TERMINATING && !awaits_failure;
    if (status == POD_FAILED && ++job->adopted_failures > job->failed &&
        !job->base.original->meta.from_cluster)
        job->failed++;
    if (status == POD_COMPLETED &&
        (job->rules.indexed || ++job->adopted_successes > job->succeeded))
        count_success(job, owned);
}

/* Until a pod succeeds, every failed pod of the dump doubles the delay of the next one. */
static void resume_backoff(struct job *job, const struct pod *pod)
{
    const struct pod_history *history = pod->object->history;
    if (pod->status != POD_FAILED || !history || !history->finished || job->succeeded ||
        job->rules.backoff_limit_per_index != COUNT_UNSET)
        return;
    job->last_failure = MAX(job->last_failure, history->finished);
    job->backoff_until =
        apiserver_to_simulated_time(get_api(&job->base), job->last_failure) +
        compute_exponential_delay(INITIAL_BACKOFF, job->consecutive_failures++, MAX_BACKOFF);
}

void job_adopt_pod(struct controller *self, struct owned_pod *owned)
{
    struct job *job = as_job(self);
    symbol_t key = self->workloads->keys.completion_index;
    const char *text = labels_get(owned->pod->object->meta.annotations, key);
    if (!text)
        text = labels_get(owned->pod->labels, key);
    int32_t index = text && job->rules.indexed ? parse_index(text) : NO_INDEX;
    if (index < job->rules.completions)
        owned->index = index;
    owned->revision = self->revision;
    count_past_outcome(job, owned);
    resume_backoff(job, owned->pod);
}

/* Returns true if a pod in `stage` can be replaced. */
static bool is_replaceable(const struct job *job, enum stage stage)
{
    return !stage_is_present(stage) ||
           (stage == STAGE_TERMINATING && !job->rules.replace_when_terminated);
}

void job_handle_stage_change(struct controller *self, struct owned_pod *owned, enum stage before)
{
    struct job *job = as_job(self);
    bool indexed = owned->index != NO_INDEX;
    if (job->finished)
        return;
    if (before == STAGE_UNBOUND && stage_is_active(owned->stage))
        cron_durations_handle_running_pod(self, owned->pod);
    job_restarts_add_pod(&job->restarts, owned);
    if (indexed && before == STAGE_NONE &&
        (!owned->accounted || !is_replaceable(job, owned->stage)) &&
        job_index_get(&job->indexes, owned->index)->state == INDEX_OPEN)
        job_index_get(&job->indexes, owned->index)->state = INDEX_ASSIGNED;
    if (!is_replaceable(job, owned->stage))
        return;

    if (owned->accounted || owned->stage == STAGE_NONE) {
        if (indexed && !is_replaceable(job, before))
            job_index_reopen(&job->indexes, owned->index);
    } else if (owned->pod->status == POD_COMPLETED) {
        count_success(job, owned);
    } else {
        count_failure(job, owned);
    }
    owned->accounted = true;
}

void job_restore_counts(struct job *job, const struct workload_history *history)
{
    job->failed = history->failed;
    job->succeeded = job->rules.indexed ? 0 : history->succeeded;
    close_ranges(job, history->completed_indexes, INDEX_SUCCEEDED);
    close_ranges(job, history->failed_indexes, INDEX_FAILED);
}
