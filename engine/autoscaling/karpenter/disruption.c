/* The disruption loop: finds a command, validates it after a delay, and executes it. Upstream polls
 * every ten seconds; here a pass is skipped unless the cluster has changed or a delay has ended. */
#include "engine/autoscaling/karpenter/methods.h"

#define VALIDATION_DELAY (15 * SECOND)
/* The time until the next pass after a command. Upstream starts it at once. */
#define REQUEUE_DELAY (100 * MILLISECOND)

enum {
    MIN_IDLE_COMMAND_LIMIT = 100,
    IDLE_COMMANDS_PER_NODE = 5,
};

static void free_command(struct command *command)
{
    VECTOR_FREE(&command->hosts.list);
    VECTOR_FREE(&command->replacements.list);
    free(command->options.types);
    *command = (struct command){0};
}

/* Scheduling of passes */

bool disruption_is_oscillating(const struct karpenter *karpenter)
{
    return karpenter->disruptor.idle_command_count >
           MIN_IDLE_COMMAND_LIMIT + (int64_t)IDLE_COMMANDS_PER_NODE * karpenter->hosts.peak_count;
}

/* Returns the time of the last pass that a run without an end time waits for. */
static int64_t get_horizon(const struct karpenter *karpenter)
{
    if (disruption_is_oscillating(karpenter))
        return -1;
    int64_t delay = 0;
    EACH_IN (pool, &karpenter->pools)
        if ((*pool)->object->consolidate_after != NEVER)
            delay = MAX(delay, (*pool)->object->consolidate_after);
    return time_add(karpenter->disruptor.last_progress_time, delay + 2 * CONSOLIDATION_STATE_TTL);
}

static void schedule_pass(struct karpenter *karpenter, int64_t time)
{
    struct timer *timer = &karpenter->disruptor.timer;
    bool is_awaited = time <= get_horizon(karpenter);
    if (!timer->armed || timer->at != time || (timer->recurring && is_awaited))
        timer_set_with_cause(karpenter->api, timer, is_awaited ? TIMER_REACTION : TIMER_PERIODIC,
                             time, CAUSE_FINITE);
}

void disruption_reconcile(struct karpenter *karpenter)
{
    struct disruptor *disruptor = &karpenter->disruptor;
    const struct activity *activity = apiserver_get_activity(karpenter->api);
    int64_t now = karpenter_get_time(karpenter);
    if (activity->has_pending_input)
        disruptor->idle_command_count = 0;
    if (disruptor->seen_progress_count != activity->progress_count)
        disruptor->last_progress_time = now;
    disruptor->seen_progress_count = activity->progress_count;
    if (disruptor->is_busy) {
        schedule_pass(karpenter, disruptor->timer.at);
        return;
    }
    bool has_changed =
        disruptor->seen_version != karpenter->hosts.version ||
        (disruptor->waits_for_eviction_budget &&
         disruptor->seen_eviction_version != apiserver_get_eviction_version(karpenter->api));
    int64_t time = has_changed || karpenter->api->options->without_controller_shortcuts
                       ? now
                       : disruptor->recheck_time;
    if (time == NEVER)
        return;
    int64_t elapsed = MAX(MAX(time, now) - disruptor->last_pass_time, 1);
    schedule_pass(karpenter,
                  time_add(disruptor->last_pass_time,
                           (elapsed + POLLING_PERIOD - 1) / POLLING_PERIOD * POLLING_PERIOD));
}

/* Execution */

static void describe_hosts(const struct host_list *hosts, struct string_buffer *out)
{
    string_buffer_append(out, VECTOR_AT(&hosts->list, 0)->node->name);
    if (hosts->list.count > 1)
        string_buffer_printf(out, " and %u more", hosts->list.count - 1);
}

static void terminate_hosts(struct karpenter *karpenter, const struct command *command)
{
    struct string_buffer detail = {0};
    if (command->method == METHOD_DRIFT)
        string_buffer_printf(&detail, "%s; ", VECTOR_AT(&command->hosts.list, 0)->drift_cause);
    if (command->replacements.list.count) {
        string_buffer_append(&detail, "it is replaced by ");
        describe_hosts(&command->replacements, &detail);
    } else {
        string_buffer_append(&detail, command->method == METHOD_EMPTINESS
                                          ? "it has no pod to reschedule"
                                          : "its pods fit on other nodes");
    }
    EACH_IN (host, &command->hosts.list)
        lifecycle_terminate_node(karpenter, *host,
                                 disruption_reason_names[method_get_reason(command->method)],
                                 string_buffer_get(&detail));
    string_buffer_free(&detail);
}

/* Returns false while `command` waits for a replacement. It is abandoned if it loses one. */
static bool advance_command(struct karpenter *karpenter, const struct command *command)
{
    bool is_ready = true;
    bool has_failed = false;
    EACH_IN (host, &command->replacements.list) {
        is_ready &= (*host)->is_initialized;
        has_failed |= (*host)->is_removed || (*host)->is_draining;
    }
    if (has_failed) {
        EACH_IN (host, &command->hosts.list)
            if (!(*host)->is_removed && !(*host)->is_draining)
                lifecycle_mark_deleting(karpenter, *host, false);
    } else if (is_ready) {
        terminate_hosts(karpenter, command);
    }
    return is_ready || has_failed;
}

void disruption_advance_commands(struct karpenter *karpenter)
{
    struct disruptor *disruptor = &karpenter->disruptor;
    uint32_t kept_count = 0;
    EACH_IN (command, &disruptor->commands) {
        if (advance_command(karpenter, command))
            free_command(command);
        else
            disruptor->commands.items[kept_count++] = *command;
    }
    disruptor->commands.count = kept_count;
}

/* The current plan must be that of `command`. */
static void launch_replacements(struct karpenter *karpenter, struct command *command)
{
    const char *reason = disruption_reason_names[method_get_reason(command->method)];
    struct string_buffer detail = {0};
    string_buffer_append(&detail, "to replace ");
    describe_hosts(&command->hosts, &detail);
    provisioner_nominate_hosts(karpenter);
    EACH_IN (claim, &karpenter->plan.claims) {
        const struct launch_options *options =
            command->options.pool ? &command->options : &(*claim)->options;
        VECTOR_PUSH(&command->replacements.list,
                    lifecycle_launch_node(karpenter, options, CAUSE_INHERITED, reason,
                                          string_buffer_get(&detail)));
    }
    string_buffer_free(&detail);
}

static void start_proposal(struct karpenter *karpenter)
{
    struct disruptor *disruptor = &karpenter->disruptor;
    struct command *command = &disruptor->proposal;
    if (command->method != METHOD_EMPTINESS)
        launch_replacements(karpenter, command);
    EACH_IN (host, &command->hosts.list)
        lifecycle_mark_deleting(karpenter, *host, true);
    VECTOR_PUSH(&disruptor->commands, *command);
    *command = (struct command){0};
    disruptor->idle_command_count++;
    if (!disruptor->timer.recurring)
        disruptor->last_progress_time = karpenter_get_time(karpenter);
    lifecycle_request_sync(karpenter);
}

/* Passes */

/* Returns the delay until the next step, or NEVER if no method found a command. */
static int64_t run_pass(struct karpenter *karpenter, const struct batch *pods)
{
    struct disruptor *disruptor = &karpenter->disruptor;
    struct command *proposal = &disruptor->proposal;
    enum disruption_method method = METHOD_EMPTINESS;
    disruptor->recheck_time = NEVER;
    disruptor->waits_for_eviction_budget = false;
    if (proposal->hosts.list.count) {
        if (method_validate_command(karpenter, pods, proposal)) {
            start_proposal(karpenter);
            return REQUEUE_DELAY;
        }
        method = proposal->method + 1;
        free_command(proposal);
        disruptor->recheck_time = karpenter_get_time(karpenter);
    }
    for (; method < METHOD_COUNT; method++) {
        if (!method_find_command(karpenter, method, pods, proposal))
            continue;
        if (method != METHOD_DRIFT)
            return VALIDATION_DELAY;
        start_proposal(karpenter);
        return REQUEUE_DELAY;
    }
    return NEVER;
}

static void on_timer(struct apiserver *api, struct timer *timer)
{
    struct karpenter *karpenter = CONTAINER_OF(timer, struct karpenter, disruptor.timer);
    struct disruptor *disruptor = &karpenter->disruptor;
    struct batch pods = {0};
    lifecycle_adopt_nodes(karpenter);
    hosts_refresh(karpenter);
    provisioner_list_pods(karpenter, &pods);
    int64_t delay = run_pass(karpenter, &pods);
    VECTOR_FREE(&pods.pods);
    disruptor->last_pass_time = api->cluster->now;
    disruptor->seen_version = karpenter->hosts.version;
    disruptor->seen_eviction_version = apiserver_get_eviction_version(api);
    disruptor->is_busy = delay != NEVER;
    if (disruptor->is_busy)
        schedule_pass(karpenter, time_add(api->cluster->now, delay));
}

void disruption_open(struct disruptor *disruptor)
{
    disruptor->timer.fire = on_timer;
    disruptor->last_pass_time = REQUEUE_DELAY; /* so that passes do not tie with whole seconds */
}

void disruption_close(struct disruptor *disruptor)
{
    free_command(&disruptor->proposal);
    EACH_IN (command, &disruptor->commands)
        free_command(command);
    VECTOR_FREE(&disruptor->commands);
    VECTOR_FREE(&disruptor->candidates.list);
}
