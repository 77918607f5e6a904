/* A workload's timers: the PodsReady timeout, its backoff, and the maximum execution time. */
#include "engine/controllers/kueue/internal.h"

enum {
    /* Without a backoffLimitCount the retries never end, so a run waits for only this many. */
    MAX_FOREGROUND_REQUEUES = 10,
};

static const struct pods_ready_settings *get_ready_settings(const struct workload *workload)
{
    return &workload->kueue->configuration->pods_ready;
}

static enum cause get_retry_cause(const struct workload *workload)
{
    int32_t limit = get_ready_settings(workload)->backoff_limit;
    bool is_endless = limit > 10 * MAX_FOREGROUND_REQUEUES;
    if (is_endless && workload->requeue_count >= MAX_FOREGROUND_REQUEUES)
        return CAUSE_RECURRING;
    return CAUSE_INHERITED;
}

static void on_backoff_timer(struct apiserver *api, struct timer *timer)
{
    (void)api;
    workload_enter_queue(CONTAINER_OF(timer, struct workload, state_timer));
}

static void on_ready_timer(struct apiserver *api, struct timer *timer)
{
    struct workload *workload = CONTAINER_OF(timer, struct workload, state_timer);
    const struct pods_ready_settings *settings = get_ready_settings(workload);
    if (workload->requeue_count >= settings->backoff_limit) {
        workload_deactivate(workload, "DeactivatedDueToRequeuingLimitExceeded");
        return;
    }
    int64_t delay = settings->backoff_base;
    for (int32_t i = 0; i < workload->requeue_count && delay && delay < MAX_DURATION; i++)
        delay *= 2;
    if (workload->requeue_count++ && settings->backoff_max)
        delay = MIN(delay, settings->backoff_max);
    workload->requeue_at = time_add(api->cluster->now, delay);
    workload_evict(workload, "PodsReadyTimeout", NULL);
    if (!settings->requeues_by_creation_time)
        workload->key = workload_make_order_key(workload, api->cluster->now);
}

static void on_execution_timer(struct apiserver *api, struct timer *timer)
{
    (void)api;
    struct workload *workload = CONTAINER_OF(timer, struct workload, execution_timer);
    workload_deactivate(workload, "DeactivatedDueToMaximumExecutionTimeExceeded");
}

/* A deadline of a dump may have passed; it must not fire before the dump's pods have arrived. */
static int64_t defer_deadline(const struct workload *workload, int64_t deadline)
{
    return MAX(deadline, kueue_get_time(workload->kueue) + MILLISECOND);
}

void workload_set_ready_timer(struct workload *workload)
{
    const struct pods_ready_settings *settings = get_ready_settings(workload);
    int64_t at = workload->was_ready
                     ? time_add(kueue_get_time(workload->kueue), settings->recovery_timeout)
                     : time_add(workload->admitted_at, settings->timeout);
    workload->state_timer.fire = on_ready_timer;
    timer_set_with_cause(workload->kueue->api, &workload->state_timer, TIMER_REACTION,
                         workload->is_ready ? NEVER : defer_deadline(workload, at),
                         get_retry_cause(workload));
}

void workload_set_execution_timer(struct workload *workload)
{
    workload->execution_timer.fire = on_execution_timer;
    timer_set(workload->kueue->api, &workload->execution_timer, TIMER_PROGRESS,
              defer_deadline(workload,
                             time_add(workload->admitted_at, workload->remaining_execution_time)));
}

void workload_set_backoff_timer(struct workload *workload)
{
    workload->state_timer.fire = on_backoff_timer;
    timer_set_with_cause(workload->kueue->api, &workload->state_timer, TIMER_REACTION,
                         workload->requeue_at, get_retry_cause(workload));
}
