/* The event loop. Within an instant, timers fire, then the input is dispatched, then the components
 * reconcile, and then the scheduler makes an attempt unless it is busy with the last one.
 *
 * The loop sets the cause of each event, which the timers and pods that follow from it inherit. A
 * run without an end time ends when only recurring timers are left and the scheduler is quiescent.
 */
#include "engine/apiserver/livelock.h"
#include "engine/simulation/input_queue.h"
#include "engine/simulation/internal.h"

enum {
    PROGRESS_INTERVAL_STEPS = 4096,
};

#define LIVELOCKED_CYCLE_TIME MILLISECOND

/* Callbacks of the scheduler */

static void on_cycle_start(void *context, struct pod *pod)
{
    const struct observer *observer = &((struct simulation *)context)->options.observer;
    observer->on_cycle_start(observer->context, pod);
}

static void on_attempt(void *context, const struct attempt *attempt)
{
    struct simulation *simulation = context;
    if (attempt->pod->attempts <= 1)
        apiserver_record_first_attempt(simulation->api, attempt->time);
    const struct observer *observer = &simulation->options.observer;
    if (observer->on_attempt)
        observer->on_attempt(observer->context, attempt);
}

static void on_bind(void *context, struct pod *pod)
{
    struct simulation *simulation = context;
    simulation->timers.cause = pod_is_recurring(pod) ? CAUSE_RECURRING : CAUSE_FINITE;
    apiserver_complete_binding(simulation->api, pod);
}

static void preempt_pod(void *context, struct pod *victim, const struct pod *preemptor)
{
    struct simulation *simulation = context;
    struct apiserver *api = simulation->api;
    simulation->timers.cause = livelock_record_preemption(api, victim, preemptor);
    /* Endless preemptions must take time, or the run would never leave this instant. */
    if (!api->input->cycle_time && livelock_is_detected(api))
        simulation->busy_until = time_add(simulation->cluster->now, LIVELOCKED_CYCLE_TIME);
    apiserver_delete_pod(api, victim, POD_PREEMPTED, GRACE_PERIOD_DEFAULT,
                         apiserver_format_message(api, "Preempted by pod %s/%s on node %s",
                                                  pod_namespace(preemptor), pod_name(preemptor),
                                                  victim->node->name));
}

static int32_t get_disruptions_allowed(void *context, struct budget *budget)
{
    return apiserver_get_disruptions_allowed(((struct simulation *)context)->api, budget);
}

struct scheduler_client event_loop_make_scheduler_client(struct simulation *simulation)
{
    return (struct scheduler_client){
        .context = simulation,
        .on_cycle_start = simulation->options.observer.on_cycle_start ? on_cycle_start : NULL,
        .on_attempt = on_attempt,
        .on_bind = on_bind,
        .preempt_pod = preempt_pod,
        .get_disruptions_allowed = get_disruptions_allowed,
    };
}

/* Steps */

static void advance_time(struct simulation *simulation, int64_t time)
{
    cluster_set_time(simulation->cluster, MAX(simulation->cluster->now, time));
}

static void reconcile(struct simulation *simulation)
{
    apiserver_reconcile_components(simulation->api);
    struct error error;
    if (simulation->options.check_indexes && !(cluster_check(simulation->cluster, &error) &&
                                               apiserver_check_components(simulation->api, &error)))
        apiserver_fail(simulation->api, NULL, "index check failed: %s", error.text);
}

/* The next due time of each source of events, or NEVER. */
struct due_times {
    int64_t finite_timer, recurring_timer, any;
};

static struct due_times get_due_times(struct simulation *simulation, int64_t until)
{
    struct due_times due = {
        .finite_timer = timer_queue_get_next_time(&simulation->timers, false),
        .recurring_timer = timer_queue_get_next_time(&simulation->timers, true),
    };
    int64_t input = input_queue_get_next_time(simulation->input_queue);
    int64_t finite = MIN(due.finite_timer, input);
    if (until == NEVER && finite == NEVER && due.recurring_timer > simulation->last_finite_event)
        due.recurring_timer = NEVER;
    due.any = MIN(finite, due.recurring_timer);
    return due;
}

static void dispatch_event(struct simulation *simulation, const struct due_times *due)
{
    struct timer_queue *timers = &simulation->timers;
    int64_t now = simulation->cluster->now;
    bool recurring = due->finite_timer > now && due->recurring_timer <= now;
    /* One reconciliation follows all events of an instant; its cause recurs only if all do. */
    bool all_recurring = recurring && (!apiserver_needs_reconcile(simulation->api) ||
                                       timers->cause == CAUSE_RECURRING);
    timers->cause = recurring ? CAUSE_RECURRING : CAUSE_FINITE;
    if (due->finite_timer <= now || recurring)
        timer_queue_fire_next(timers, simulation->api, recurring);
    else
        input_queue_dispatch_next(simulation->input_queue);
    if (!recurring) {
        simulation->last_finite_event = now;
        livelock_reset(simulation->api);
    }
    timers->cause = all_recurring ? CAUSE_RECURRING : CAUSE_FINITE;
    apiserver_request_reconcile(simulation->api);
}

/* Further cached failures before `end` may be included. */
static enum step_result run_attempt(struct simulation *simulation, int64_t end)
{
    simulation->timers.cause = CAUSE_FINITE;
    enum step_result result =
        scheduler_step(simulation->scheduler, simulation->api->input->cycle_time, end);
    int64_t cycle_end = time_add(simulation->cluster->now, simulation->api->input->cycle_time);
    if (result != STEP_IDLE)
        simulation->busy_until = MAX(simulation->busy_until, cycle_end);
    return result;
}

/* Makes one attempt, and after a repeated failure goes on retrying, without reconciliation, until
 * something changes or another event is due. */
static void run_attempts(struct simulation *simulation, int64_t until)
{
    enum step_result result = run_attempt(simulation, simulation->cluster->now);
    if (result != STEP_IDLE)
        reconcile(simulation);
    if (result != STEP_FAILED_AGAIN)
        return;
    int64_t due = get_due_times(simulation, until).any;
    if (due == NEVER && until == NEVER) /* the run may end after any attempt */
        return;
    while (result == STEP_FAILED_AGAIN && simulation->busy_until < due &&
           simulation->busy_until <= until) {
        int64_t before = simulation->cluster->now;
        cluster_set_time(simulation->cluster, simulation->busy_until);
        result = run_attempt(simulation, MIN(due, time_add(until, 1)));
        if (result == STEP_IDLE)
            cluster_set_time(simulation->cluster, before);
    }
    if (result == STEP_ACTED)
        reconcile(simulation);
}

/* Runs the next event, reconciliation or attempt. Returns false if there is none up to `until`. */
static bool run_step(struct simulation *simulation, int64_t until)
{
    struct due_times due = get_due_times(simulation, until);
    if (due.any > simulation->cluster->now) {
        if (apiserver_needs_reconcile(simulation->api)) {
            reconcile(simulation);
            return true;
        }
        if (until == NEVER && due.any == NEVER &&
            (scheduler_is_quiescent(simulation->scheduler) ||
             livelock_is_detected(simulation->api)))
            return false;
        int64_t attempt_time = scheduler_get_next_time(simulation->scheduler);
        int64_t next = MIN(due.any, MAX(attempt_time, simulation->busy_until));
        if (next == NEVER || next > until)
            return false;
        advance_time(simulation, next);
    }
    if (due.any <= simulation->cluster->now)
        dispatch_event(simulation, &due);
    else
        run_attempts(simulation, until);
    return true;
}

/* Runs */

void simulation_set_checkpoint(struct simulation *simulation, struct checkpoint checkpoint)
{
    simulation->checkpoint = checkpoint;
}

/* Returns false if no checkpoint is due up to `until`. */
static bool run_checkpoint(struct simulation *simulation, int64_t until)
{
    struct checkpoint *checkpoint = &simulation->checkpoint;
    if (checkpoint->at == NEVER || checkpoint->at > until)
        return false;
    advance_time(simulation, checkpoint->at);
    scheduler_refresh_messages(simulation->scheduler);
    checkpoint->at = checkpoint->callback(checkpoint->context);
    scheduler_restore_messages(simulation->scheduler);
    return true;
}

static void finish_run(struct simulation *simulation, int64_t until)
{
    if (until != NEVER)
        advance_time(simulation, until);
    scheduler_refresh_messages(simulation->scheduler);
    apiserver_finish_components(simulation->api);
    simulation->is_finished = true;
}

/* Reverts finish_run, so that the result does not depend on where a run was stopped. */
static void resume_run(struct simulation *simulation)
{
    const struct observer *observer = &simulation->options.observer;
    simulation->is_finished = false;
    scheduler_restore_messages(simulation->scheduler);
    if (observer->on_resume)
        observer->on_resume(observer->context);
}

bool simulation_run_steps(struct simulation *simulation, int64_t until, int64_t steps, bool *done,
                          struct error *error)
{
    *done = false;
    if (simulation->is_finished)
        resume_run(simulation);
    for (; steps > 0 && !*done && !apiserver_has_failed(simulation->api); steps--)
        *done = !run_step(simulation, MIN(until, simulation->checkpoint.at)) &&
                !run_checkpoint(simulation, until);
    if (*done)
        finish_run(simulation, until);
    if (!apiserver_has_failed(simulation->api))
        return true;
    *error = *apiserver_get_error(simulation->api);
    return false;
}

bool simulation_run_with_progress(struct simulation *simulation, int64_t until,
                                  simulation_progress_callback *on_progress, void *context,
                                  struct error *error)
{
    for (bool done = false; !done;) {
        if (!simulation_run_steps(simulation, until, PROGRESS_INTERVAL_STEPS, &done, error))
            return false;
        if (on_progress)
            on_progress(context, simulation);
    }
    return true;
}

bool simulation_run(struct simulation *simulation, int64_t until, struct error *error)
{
    return simulation_run_with_progress(simulation, until, NULL, NULL, error);
}

void simulation_freeze(struct simulation *simulation)
{
    simulation->timers.frozen = true;
    simulation->checkpoint.at = NEVER;
    input_queue_clear(simulation->input_queue);
}
