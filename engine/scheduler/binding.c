#include "engine/scheduler/binding.h"

#include "engine/scheduler/framework/fit_error.h"
#include "engine/scheduler/internal.h"

enum {
    MAX_REJECTIONS_PER_POD = 100,
};

void binding_release_node(struct scheduler *scheduler, const struct profile *profile,
                          struct pod *pod)
{
    scheduler->is_unreserving = true;
    profile_run_unreserve(profile, pod);
    scheduler->is_unreserving = false;
    struct queued_pod *queued = queue_find_pod(&scheduler->queue, pod);
    if (queued && queued->waiting)
        permit_cancel_wait(scheduler, queued);
    cluster_forget_pod(scheduler->cluster, pod);
}

static symbol_t intern_message(const struct scheduler *scheduler,
                               const struct string_buffer *message)
{
    return intern_string(scheduler->cluster->interner, string_buffer_get(message));
}

/* Rolls back `attempt` and reports it with `message`. Without `unschedulable_plugins`, the pod is
 * retried after its backoff. `attempt` is a copy, because ending a wait frees the original. */
static void fail_attempt(struct scheduler *scheduler, struct queued_pod *queued,
                         struct attempt attempt, uint64_t unschedulable_plugins, symbol_t message,
                         const struct symbols *reasons)
{
    attempt.node = NULL;
    attempt.score_count = 0;
    attempt.message = message;
    queued->last_failure.version = 0;
    queued->message_is_stale = false;

    binding_release_node(scheduler, queued->profile, queued->pod);
    scheduler->rejection_count++;
    queue_add_unschedulable(&scheduler->queue, queued, unschedulable_plugins);
    bool detailed = queued->detailed_failure_count < MAX_DETAILED_FAILURES;
    bool should_report = unschedulable_plugins & ~queued->reported_plugins ||
                         (detailed && attempt.message != queued->reported_message);
    queued->detailed_failure_count += detailed;
    queued->reported_plugins |= unschedulable_plugins;
    queued->reported_message = attempt.message;
    queued_pod_set_message(queued, attempt.message, reasons);
    if (should_report)
        scheduler->client.on_attempt(scheduler->client.context, &attempt);
}

void binding_reject(struct scheduler *scheduler, struct queued_pod *queued,
                    const struct attempt *attempt, uint64_t unschedulable_plugins,
                    const char *reason)
{
    struct rejection_text *text = &scheduler->last_rejection;
    if (!text->reasons || strcmp(text->reasons->items[0], reason) != 0) {
        struct string_buffer message = {0};
        string_buffer_printf(&message, "0/1 nodes are available: 1 %s.", reason);
        *text =
            (struct rejection_text){intern_message(scheduler, &message),
                                    fit_error_intern_reason(scheduler->cluster->interner, reason)};
        string_buffer_free(&message);
    }
    fail_attempt(scheduler, queued, *attempt, unschedulable_plugins, text->message, text->reasons);
}

void binding_start(struct scheduler *scheduler, struct queued_pod *queued,
                   const struct attempt *attempt)
{
    struct cycle *cycle = &scheduler->filtering.cycle;
    queued->pod->start_time = scheduler->cluster->now;
    cluster_assume_pod(scheduler->cluster, queued->pod, attempt->node);
    const struct plugin_instance *failed_plugin = NULL;
    scheduler->is_reserving = true;
    enum plugin_status status =
        profile_run_reserve(queued->profile, cycle, attempt->node, &failed_plugin);
    scheduler->is_reserving = false;
    scheduler_set_nomination(scheduler, queued, NULL);
    if (status == PLUGIN_UNSCHEDULABLE)
        binding_reject(scheduler, queued, attempt, failed_plugin->bit,
                       string_buffer_get(&cycle->message));
    else if (status == PLUGIN_ERROR)
        fail_attempt(scheduler, queued, *attempt, 0, intern_message(scheduler, &cycle->message),
                     NULL);
    else if (queued->profile->at[POINT_PERMIT].list.count)
        permit_run_plugins(scheduler, queued, attempt);
    else
        binding_finish(scheduler, queued, attempt);
}

void binding_finish(struct scheduler *scheduler, struct queued_pod *queued,
                    const struct attempt *attempt)
{
    const struct scheduler_client *client = &scheduler->client;
    struct pod *pod = queued->pod;
    if (profile_run_pre_bind(queued->profile, pod, &scheduler->message) != PLUGIN_SUCCESS) {
        fail_attempt(scheduler, queued, *attempt, 0, intern_message(scheduler, &scheduler->message),
                     NULL);
        return;
    }
    queue_finish_pod(&scheduler->queue, queued);
    client->on_attempt(client->context, attempt);
    cluster_confirm_pod(scheduler->cluster, pod);
    client->on_bind(client->context, pod);
}

bool binding_is_livelocked(const struct scheduler *scheduler)
{
    return scheduler->rejection_count > MAX_REJECTIONS_PER_POD * scheduler->queue.pending_count;
}
