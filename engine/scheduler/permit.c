#include "engine/scheduler/permit.h"

#include "engine/base/duration.h"
#include "engine/scheduler/internal.h"

#define MAX_PERMIT_TIMEOUT (15 * MINUTE)

/* An attempt that waits at Permit. The deadline heap has an entry for each of `pending_plugins`,
 * keyed by attempt.seq. */
struct waiting_pod {
    struct attempt attempt;
    uint64_t pending_plugins; /* instance bits */
    struct node_score scores[];
};

static const struct plugin_instance *get_instance(const struct queued_pod *queued, int64_t index)
{
    return queued->profile->all.list.items[index];
}

static void add_waiting_pod(struct scheduler *scheduler, struct queued_pod *queued,
                            const struct attempt *attempt)
{
    size_t bytes = attempt->score_count * sizeof *attempt->scores;
    struct waiting_pod *waiting = queued->waiting = memory_alloc_zeroed(1, sizeof *waiting + bytes);
    waiting->attempt = *attempt;
    waiting->attempt.scores = waiting->scores;
    if (bytes)
        memcpy(waiting->scores, attempt->scores, bytes);
    queued->last_failure.version = 0;
    queued->message_is_stale = false;
    permits_count_waiting(scheduler->cluster, +1);
}

/* The caller frees the result. */
static struct waiting_pod *remove_waiting_pod(struct scheduler *scheduler,
                                              struct queued_pod *queued)
{
    struct waiting_pod *waiting = queued->waiting;
    queued->waiting = NULL;
    permits_count_waiting(scheduler->cluster, -1);
    return waiting;
}

static void bind_waiting_pod(struct scheduler *scheduler, struct queued_pod *queued)
{
    struct waiting_pod *waiting = remove_waiting_pod(scheduler, queued);
    binding_finish(scheduler, queued, &waiting->attempt);
    free(waiting);
}

void permit_cancel_wait(struct scheduler *scheduler, struct queued_pod *queued)
{
    free(remove_waiting_pod(scheduler, queued));
}

static void reject_waiting_pod(struct scheduler *scheduler, struct queued_pod *queued,
                               uint64_t plugin_bits, const char *reason)
{
    binding_reject(scheduler, queued, &queued->waiting->attempt, plugin_bits, reason);
}

void permit_preempt_pod(struct scheduler *scheduler, struct queued_pod *queued)
{
    if (scheduler->cluster->features->backoff_for_waiting_victims) {
        reject_waiting_pod(scheduler, queued, 0, "preempted");
        return;
    }
    /* DefaultPreemption registers no events, so the pod is requeued as for insufficient
     * capacity. */
    const struct plugin_instance *capacity_filter = queued->profile->capacity_filter;
    reject_waiting_pod(scheduler, queued,
                       queued->waiting->pending_plugins |
                           (capacity_filter ? capacity_filter->bit : 0),
                       "preempted");
}

static void wait_for_plugin(struct scheduler *scheduler, struct queued_pod *queued,
                            struct plugin_instance *instance, int64_t timeout)
{
    struct cluster *cluster = scheduler->cluster;
    timeout = MIN(MAX(timeout, 0), MAX_PERMIT_TIMEOUT);
    queued->waiting->pending_plugins |= instance->bit;
    heap_push(&scheduler->permit_deadlines,
              (struct heap_entry){time_add(cluster->now, timeout), queued->waiting->attempt.seq,
                                  __builtin_ctzll(instance->bit), queued->pod});
    if (!instance->wait_message) {
        string_buffer_clear(&scheduler->message);
        string_buffer_printf(&scheduler->message, "has a node, and waits at permit for plugin %s",
                             instance->plugin->name);
        instance->wait_message =
            intern_string(cluster->interner, string_buffer_get(&scheduler->message));
    }
    queued_pod_set_message(queued, instance->wait_message, NULL);
}

void permit_run_plugins(struct scheduler *scheduler, struct queued_pod *queued,
                        const struct attempt *attempt)
{
    struct cycle *cycle = &scheduler->filtering.cycle;
    add_waiting_pod(scheduler, queued, attempt);
    EACH_IN (each, &queued->profile->at[POINT_PERMIT].list) {
        struct plugin_instance *instance = *each;
        int64_t timeout = 0;
        enum permit_status status = instance->plugin->permit(instance->state, cycle, &timeout);
        if (status == PERMIT_STATUS_REJECT) {
            reject_waiting_pod(scheduler, queued, instance->bit,
                               string_buffer_get(&cycle->message));
            return;
        }
        if (status == PERMIT_STATUS_WAIT)
            wait_for_plugin(scheduler, queued, instance, timeout);
    }
    /* Queue the binding behind the pods that this call allowed, which were assumed earlier. */
    if (!queued->waiting->pending_plugins)
        permits_add_request(scheduler->cluster,
                            (struct permit_request){.action = PERMIT_ALLOW, .pod = queued->pod});
}

/* Returns the earliest live deadline, or NULL. Discards the entries of finished waits. */
static const struct heap_entry *peek_deadline(struct scheduler *scheduler)
{
    const struct heap_entry *entry;
    while ((entry = heap_peek(&scheduler->permit_deadlines))) {
        const struct queued_pod *queued = queue_find_pod(&scheduler->queue, entry->item);
        if (queued && queued->waiting && queued->waiting->attempt.seq == entry->second &&
            queued->waiting->pending_plugins & bit_mask((int)entry->third))
            break;
        heap_pop(&scheduler->permit_deadlines);
    }
    return entry;
}

/* Go formats a minute as 1m0s. */
static void append_go_duration(struct string_buffer *out, int64_t duration)
{
    duration_format(out, duration);
    if (duration && duration % MINUTE == 0)
        string_buffer_append(out, "0s");
}

static void handle_timeout(struct scheduler *scheduler, struct heap_entry deadline)
{
    struct queued_pod *queued = queue_find_pod(&scheduler->queue, deadline.item);
    const struct plugin_instance *instance = get_instance(queued, deadline.third);
    struct string_buffer reason = {0};
    string_buffer_append(&reason, "rejected due to timeout after waiting ");
    append_go_duration(&reason, deadline.first - queued->waiting->attempt.time);
    string_buffer_printf(&reason, " at plugin %s", instance->plugin->name);
    reject_waiting_pod(scheduler, queued, instance->bit, string_buffer_get(&reason));
    string_buffer_free(&reason);
}

static void apply_request(struct scheduler *scheduler, struct permit_request request)
{
    struct queued_pod *queued = queue_find_pod(&scheduler->queue, request.pod);
    if (!queued || (request.action == PERMIT_ACTIVATE) != !queued->waiting)
        return;
    const struct plugin_instance *requester =
        profile_find_instance(queued->profile, request.plugin);
    uint64_t bit = requester ? requester->bit : 0;
    if (request.action == PERMIT_ACTIVATE) {
        queue_activate_pod(&scheduler->queue, queued);
    } else if (request.action == PERMIT_REJECT) {
        reject_waiting_pod(scheduler, queued, bit, request.reason);
    } else {
        queued->waiting->pending_plugins &= ~bit;
        if (!queued->waiting->pending_plugins)
            bind_waiting_pod(scheduler, queued);
    }
}

bool permit_process_due(struct scheduler *scheduler)
{
    const struct permits *permits = &scheduler->cluster->permits;
    if (permit_get_next_time(scheduler) > scheduler->cluster->now)
        return false;
    do {
        if (!permits->requests.count)
            handle_timeout(scheduler, *peek_deadline(scheduler));
        /* Applying a request may append others. */
        for (uint32_t i = 0; i < permits->requests.count; i++)
            apply_request(scheduler, permits->requests.items[i]);
        permits_clear_requests(scheduler->cluster);
    } while (permit_get_next_time(scheduler) <= scheduler->cluster->now);
    return true;
}

int64_t permit_get_next_time(struct scheduler *scheduler)
{
    if (scheduler->cluster->permits.requests.count)
        return scheduler->cluster->now;
    const struct heap_entry *deadline = peek_deadline(scheduler);
    return deadline ? deadline->first : NEVER;
}

void permit_close(struct scheduler *scheduler)
{
    for (const struct heap_entry *entry; (entry = peek_deadline(scheduler));) {
        struct queued_pod *queued = queue_find_pod(&scheduler->queue, entry->item);
        free(queued->waiting);
        queued->waiting = NULL;
    }
    heap_free(&scheduler->permit_deadlines);
}
