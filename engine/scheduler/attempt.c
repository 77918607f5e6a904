/* One scheduling attempt: dequeue a pod, then bind it, preempt for it or requeue it.
 *
 * Upstream: schedule_one.go. */
#include "engine/base/prefetch.h"
#include "engine/base/random.h"
#include "engine/cluster/transaction.h"
#include "engine/scheduler/internal.h"
#include "engine/scheduler/retry.h"

static struct tie_rule make_tie_rule(const struct scheduler *scheduler, const struct pod *pod,
                                     uint32_t attempt)
{
    uint64_t key = hash_mix(hash_string(pod_namespace(pod)), hash_string(pod_name(pod)));
    uint64_t random_value = hash_mix(hash_mix(scheduler->options.seed, key), attempt);
    return (struct tie_rule){scheduler->options.ignore_recorded_nodes ? NULL
                                                                      : pod->object->recorded_node,
                             scheduler->options.tie_break, (uint32_t)random_value};
}

/* The outcome of a cycle, before it is applied. */
struct decision {
    struct node *node;
    struct cycle_failure failure;
    int advance; /* increment of next_start_index */
};

/* Finds the feasible nodes after PreFilter. `batch` is NULL unless the cycle may be batched. */
static enum filter_status find_feasible_nodes(struct scheduler *scheduler,
                                              const struct queued_pod *queued,
                                              struct pod_batch *batch)
{
    const struct node *first_candidate = queued->nominated;
    if (batch && !first_candidate)
        first_candidate = pod_batch_pop_hint(batch, &scheduler->scoring, &scheduler->filtering);
    return filter_find_feasible_nodes(&scheduler->filtering, first_candidate,
                                      scheduler->next_start_index,
                                      queued->profile->config->percentage_of_nodes_to_score);
}

static struct decision run_cycle(struct scheduler *scheduler, const struct queued_pod *queued,
                                 struct pod_batch *batch)
{
    struct filter_state *filtering = &scheduler->filtering;
    struct pod *pod = queued->pod;
    struct decision decision = {0};
    filtering->cycle.disable_shortcuts = scheduler->options.disable_shortcuts;
    enum filter_status result =
        filter_run_pre_filters(filtering, scheduler->cluster, queued->profile, pod);
    if (result == FILTER_SUCCESS)
        result = find_feasible_nodes(scheduler, queued, batch);
    if (result != FILTER_ERROR && !filtering->used_nominated_node)
        decision.advance = filtering->evaluated_count;
    if (result == FILTER_SUCCESS) {
        struct tie_rule tie_rule = make_tie_rule(scheduler, pod, pod->attempts);
        enum score_detail detail = batch ? SCORE_DETAIL_COLUMNS : SCORE_DETAIL_NONE;
        decision.node =
            score_select_node(&scheduler->scoring, filtering, tie_rule,
                              scheduler->options.record_scores ? SCORE_DETAIL_NODE_SCORES : detail);
        if (decision.node && batch)
            pod_batch_store_result(batch, &scheduler->scoring, filtering, tie_rule, decision.node);
        if (decision.node)
            return decision;
        result = FILTER_ERROR;
    }
    if (result == FILTER_ERROR)
        filtering->unschedulable_plugins = 0;
    /* The random value is the same for every attempt, so that a retry evaluates the same nodes. */
    struct framework_handle handle = {
        .filtering = filtering,
        .client = &scheduler->client,
        .nominated = queued->nominated,
        .disable_shortcuts = scheduler->options.disable_shortcuts,
    };
    if (result == FILTER_NO_FIT) /* otherwise PostFilter has no node to try */
        handle.tie_rule = make_tie_rule(scheduler, pod, 0);
    decision.failure = post_filter_run(result, &handle);
    return decision;
}

/* Runs a cycle in which the pod's own nomination reserves no capacity. */
static struct decision run_cycle_without_nomination(struct scheduler *scheduler,
                                                    const struct queued_pod *queued,
                                                    struct pod_batch *batch)
{
    struct filter_state *filtering = &scheduler->filtering;
    const struct cycle_failure *repeated =
        batch ? NULL : shared_failures_repeat_cycle(&scheduler->shared_failures, queued, filtering);
    if (repeated)
        return (struct decision){.failure = *repeated, .advance = filtering->evaluated_count};
    if (queued->nominated)
        nominations_remove(scheduler->cluster, queued->pod, queued->nominated);
    struct decision decision = run_cycle(scheduler, queued, batch);
    if (queued->nominated)
        nominations_add(scheduler->cluster, queued->pod, queued->nominated);
    shared_failures_end_cycle(&scheduler->shared_failures, queued, filtering,
                              decision.node ? NULL : &decision.failure);
    return decision;
}

struct node *scheduler_select_node(struct scheduler *scheduler, const struct profile *profile,
                                   struct pod *pod)
{
    struct decision decision = run_cycle_without_nomination(
        scheduler, &(struct queued_pod){.pod = pod, .profile = profile}, NULL);
    scheduler_advance_start_index(scheduler, decision.advance);
    return decision.node;
}

static struct attempt make_attempt(const struct scheduler *scheduler,
                                   const struct queued_pod *queued)
{
    return (struct attempt){
        .seq = scheduler->attempt_count,
        .time = scheduler->cluster->now,
        .pod = queued->pod,
        .profile = queued->profile->config->name,
        .evaluated_nodes = scheduler->filtering.evaluated_count,
        .feasible_nodes = scheduler->filtering.feasible_count,
    };
}

static void handle_success(struct scheduler *scheduler, struct queued_pod *queued,
                           struct node *node)
{
    struct attempt attempt = make_attempt(scheduler, queued);
    attempt.node = node;
    attempt.is_from_batch = scheduler->filtering.used_nominated_node && !queued->nominated;
    attempt.scores = scheduler->scoring.scores.items;
    attempt.score_count = scheduler->scoring.scores.count;
    binding_start(scheduler, queued, &attempt);
}

static void set_failure_message(struct scheduler *scheduler, struct queued_pod *queued,
                                const struct cycle_failure *failure)
{
    struct string_buffer *text = &scheduler->message;
    string_buffer_clear(text);
    post_filter_format_message(failure, &scheduler->filtering, text);
    symbol_t message = intern_string_sized(scheduler->cluster->interner, string_buffer_get(text),
                                           string_buffer_length(text));
    /* Consecutive failures usually have the same message, and so the same reasons. */
    if (message != scheduler->last_message) {
        scheduler->last_message = message;
        scheduler->last_reasons = post_filter_intern_reasons(failure, &scheduler->filtering);
    }
    queued_pod_set_message(queued, message, scheduler->last_reasons);
}

static void report_failure(struct scheduler *scheduler, struct queued_pod *queued,
                           const struct cycle_failure *failure)
{
    struct attempt attempt = make_attempt(scheduler, queued);
    attempt.nominated = failure->result.nominated_node;
    attempt.victims = failure->result.victims;
    attempt.victim_count = failure->result.victim_count;
    bool should_report = attempt.victim_count ||
                         scheduler->filtering.unschedulable_plugins & ~queued->reported_plugins;
    if (!scheduler_count_detailed_failure(scheduler, queued) && !should_report)
        return;
    set_failure_message(scheduler, queued, failure);
    attempt.message = queued->pod->message;
    should_report |= attempt.message != queued->reported_message;
    queued->reported_message = attempt.message;
    queued->message_is_stale = false;
    queued->reported_plugins |= scheduler->filtering.unschedulable_plugins;
    if (should_report)
        scheduler->client.on_attempt(scheduler->client.context, &attempt);
}

/* Clears the lower-priority nominations on the nominated node, and deletes the victims. */
static void preempt_victims(struct scheduler *scheduler, const struct pod *preemptor,
                            const struct post_filter_result *result)
{
    const struct node *node = result->nominated_node;
    for (uint32_t i = node->nominated_pods.count; i--;) {
        const struct pod *pod = node->nominated_pods.items[i];
        if (pod_priority(pod) < pod_priority(preemptor))
            scheduler_set_nomination(scheduler, queue_find_pod(&scheduler->queue, pod), NULL);
    }
    for (size_t i = 0; i < result->victim_count; i++) {
        struct queued_pod *waiting = queue_find_pod(&scheduler->queue, result->victims[i]);
        if (waiting)
            permit_preempt_pod(scheduler, waiting);
        else
            scheduler->client.preempt_pod(scheduler->client.context, result->victims[i], preemptor);
    }
}

static void handle_failure(struct scheduler *scheduler, struct queued_pod *queued,
                           const struct decision *decision)
{
    const struct cycle_failure *failure = &decision->failure;
    if (!retry_cache_is_current(queued, scheduler->cluster))
        report_failure(scheduler, queued, failure);
    retry_cache_store(queued, &scheduler->filtering, failure, decision->advance);
    if (queued->detailed_failure_count == MAX_DETAILED_FAILURES)
        shared_failures_store(&scheduler->shared_failures, queued, &scheduler->filtering, failure);
    scheduler_requeue_pod(scheduler, queued, scheduler->filtering.unschedulable_plugins);
    /* The events of its side effects can requeue this pod too. */
    post_filter_commit(failure, &scheduler->filtering);
    if (failure->result.overrides_nomination)
        scheduler_set_nomination(scheduler, queued, failure->result.nominated_node);
    if (failure->result.victim_count)
        preempt_victims(scheduler, queued->pod, &failure->result);
}

static void handle_unsupported(struct scheduler *scheduler, struct queued_pod *queued)
{
    queued->pod->status = POD_UNSUPPORTED;
    queued->pod->message = scheduler->filtering.cycle.unsupported_reason;
    scheduler_set_nomination(scheduler, queued, NULL);
    queue_finish_pod(&scheduler->queue, queued);
}

enum {
    /* The API server's and the kubelet's state of a pod follow it in memory. */
    POD_PREFETCH_BYTES = sizeof(struct pod) + 2 * (size_t)CACHE_LINE,
};

static const struct pod *peek_upcoming_pod(const struct scheduler *scheduler, uint32_t distance)
{
    const struct queued_pod *queued = heap_peek_ahead(&scheduler->queue.active, distance);
    return queued ? queued->pod : NULL;
}

/* An attempt reads chains of pointers from its pod. Each call prefetches one more link of them for
 * the next pods, and the last link for the current `pod`. */
static ALWAYS_INLINE void prefetch_pods(const struct scheduler *scheduler, const struct pod *pod)
{
    __builtin_prefetch(pod_name(pod));
    if (pod->class->matchers.count) {
        const struct matcher *matcher = pod->class->matchers.items[0];
        __builtin_prefetch(matcher->clauses);
        __builtin_prefetch(matcher->existing_terms.items);
        __builtin_prefetch(matcher->placed[PODS_ALL]);
        __builtin_prefetch(matcher->placed[PODS_NOT_TERMINATING]);
    }
    const struct pod *upcoming = peek_upcoming_pod(scheduler, 0);
    if (upcoming && upcoming->class->matchers.count)
        prefetch_bytes(upcoming->class->matchers.items[0], sizeof(struct matcher));
    if ((upcoming = peek_upcoming_pod(scheduler, 1)))
        __builtin_prefetch(upcoming->class->matchers.items);
    if ((upcoming = peek_upcoming_pod(scheduler, 2))) {
        prefetch_bytes(upcoming->object, sizeof *upcoming->object);
        prefetch_bytes(upcoming->spec.rules, sizeof *upcoming->spec.rules);
        prefetch_bytes(upcoming->class, sizeof *upcoming->class);
        prefetch_bytes(upcoming->requests, (SLOT_MEMORY + 1) * sizeof(struct resource_request));
    }
    if ((upcoming = peek_upcoming_pod(scheduler, 3)))
        prefetch_bytes(upcoming, POD_PREFETCH_BYTES);
    prefetch_bytes(heap_peek_ahead(&scheduler->queue.active, 4), sizeof(struct queued_pod));
}

static enum step_result schedule_next_pod(struct scheduler *scheduler, int64_t end)
{
    struct queued_pod *queued = queue_pop_pod(&scheduler->queue);
    if (!queued)
        return STEP_IDLE;
    if ((queued->last_failure.version || queued->last_failure.is_uncacheable) &&
        !(queued = retry_from_cache(scheduler, queued, end)))
        return STEP_FAILED_AGAIN;
    scheduler->attempt_count++;
    queued->unflushed_attempts++;
    scheduler_count_quiescent(scheduler, queued, -1);
    prefetch_pods(scheduler, queued->pod);
    queued_pod_flush_attempts(queued);
    if (scheduler->client.on_cycle_start)
        scheduler->client.on_cycle_start(scheduler->client.context, queued->pod);
    bool is_batched = scheduler->cluster->features->opportunistic_batching &&
                      pod_batch_begin_cycle(&scheduler->batch, queued, scheduler->attempt_count);
    struct decision decision =
        run_cycle_without_nomination(scheduler, queued, is_batched ? &scheduler->batch : NULL);
    scheduler_advance_start_index(scheduler, decision.advance);
    if (decision.node)
        handle_success(scheduler, queued, decision.node);
    else if (scheduler->filtering.cycle.unsupported_reason)
        handle_unsupported(scheduler, queued);
    else
        handle_failure(scheduler, queued, &decision);
    return STEP_ACTED;
}

enum step_result scheduler_step(struct scheduler *scheduler, int64_t cycle_time, int64_t end)
{
    scheduler->queue.cycle_time = cycle_time;
    if (!scheduler->has_permit)
        return schedule_next_pod(scheduler, end);
    if (permit_process_due(scheduler))
        return STEP_ACTED;
    enum step_result result = schedule_next_pod(scheduler, end);
    return permit_process_due(scheduler) && result != STEP_IDLE ? STEP_ACTED : result;
}

/* Keeps the current message if the pod would now be bound or nominated. */
static void refresh_message(struct scheduler *scheduler, struct queued_pod *queued)
{
    queue_isolate_pod(&scheduler->queue, queued);
    queued_pod_flush_attempts(queued);
    struct decision decision = run_cycle_without_nomination(scheduler, queued, NULL);
    if (decision.node || decision.failure.result.nominated_node)
        return;
    VECTOR_PUSH(&scheduler->saved_messages,
                (struct saved_message){queued->pod, queued->pod->message, queued->reasons});
    set_failure_message(scheduler, queued, &decision.failure);
}

void scheduler_restore_messages(struct scheduler *scheduler)
{
    EACH_IN (saved, &scheduler->saved_messages) {
        struct queued_pod *queued = queue_find_pod(&scheduler->queue, saved->pod);
        if (queued)
            queued_pod_set_message(queued, saved->message, saved->reasons);
    }
    scheduler->saved_messages.count = 0;
}

void scheduler_refresh_messages(struct scheduler *scheduler)
{
    /* The stale flags stay set, so that a later refresh does not depend on this one. */
    if (!scheduler->has_stale_messages)
        return;
    scheduler_restore_messages(scheduler);
    /* Outside a transaction, a cycle would update the scheduler's snapshot of the nodes. */
    struct cluster_transaction transaction;
    cluster_transaction_begin(&transaction, scheduler->cluster);
    EACH_IN (class, &scheduler->cluster->index.all_classes)
        EACH_IN (pod, &(*class)->pods) {
            struct queued_pod *queued =
                (*pod)->status == POD_PENDING ? queue_find_pod(&scheduler->queue, *pod) : NULL;
            if (queued && queued->message_is_stale)
                refresh_message(scheduler, queued);
        }
    cluster_transaction_rollback(&transaction);
}
