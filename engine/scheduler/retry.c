#include "engine/scheduler/retry.h"

#include "engine/base/duration.h"
#include "engine/base/prefetch.h"
#include "engine/scheduler/internal.h"

static bool is_failure_cached(struct scheduler *scheduler, struct queued_pod *queued)
{
    if (scheduler->options.disable_shortcuts)
        return false;
    /* A cycle began before the last revalidation, so there is nothing to update since. */
    if (scheduler->revalidation.version != scheduler->cluster->version)
        cluster_begin_cycle(scheduler->cluster);
    if (retry_cache_is_current(queued, scheduler->cluster))
        return true;
    if (queued->detailed_failure_count < MAX_DETAILED_FAILURES ||
        (!retry_cache_revalidate(queued, scheduler->cluster, &scheduler->revalidation) &&
         !shared_failures_reuse(queued, scheduler->cluster)))
        return false;
    scheduler_count_detailed_failure(scheduler, queued);
    return true;
}

/* Returns how many attempts can be made from now, before `end` and within the current second, after
 * which other pods may leave the backoff queue. The first can always be made. */
static uint32_t count_uninterrupted_attempts(const struct scheduler *scheduler, int64_t end)
{
    int64_t now = scheduler->cluster->now;
    int64_t cycle_time = scheduler->queue.cycle_time;
    int64_t remaining = MIN(end - now, SECOND - now % SECOND) - 1;
    if (remaining < cycle_time)
        return 1;
    return remaining / MAX_BLOCK_SIZE >= cycle_time ? MAX_BLOCK_SIZE
                                                    : (uint32_t)(1 + remaining / cycle_time);
}

/* Makes the attempt of each pod of the popped `queued`, and returns true, if their failure is
 * cached. Otherwise does nothing. */
static bool repeat_failure(struct scheduler *scheduler, struct queued_pod *queued)
{
    scheduler_count_quiescent(scheduler, queued, -1);
    if (!is_failure_cached(scheduler, queued)) {
        scheduler_count_quiescent(scheduler, queued, +1);
        return false;
    }
    uint32_t count = queue_count_entry_pods(queued);
    scheduler->attempt_count += count;
    queued->unflushed_attempts++;
    if (!queued->message_is_stale) /* otherwise scheduler_refresh_messages flushes them */
        queued_pod_flush_attempts(queued);
    scheduler_advance_start_index(scheduler, (int64_t)queued->last_failure.advance * count);
    scheduler_requeue_pod(scheduler, queued, queued->unschedulable_plugins);
    cluster_set_time(scheduler->cluster,
                     scheduler->cluster->now + (count - 1) * scheduler->queue.cycle_time);
    if (!scheduler->has_permit)
        queue_merge_entry(&scheduler->queue, queued);
    return true;
}

/* Repeats the failures of the first pods of the popped `head`, and returns NULL. If the first one's
 * is not cached, returns its entry instead. */
static struct queued_pod *retry_block(struct scheduler *scheduler, struct queued_pod *head,
                                      int64_t end)
{
    struct queue *queue = &scheduler->queue;
    struct queued_pod *front =
        queue_split_entry(queue, head, count_uninterrupted_attempts(scheduler, end));
    if (repeat_failure(scheduler, front))
        return NULL;
    if (!front->block)
        return front;
    struct queued_pod *second =
        queue_count_entry_pods(front) > 1 ? pod_block_get_member(front, 1) : NULL;
    struct queued_pod *first = queue_split_entry(queue, front, 1);
    if (!repeat_failure(scheduler, first))
        return first;
    /* The pods differ too much for their lowest requests to decide them. */
    if (second)
        queue_isolate_pod(queue, second);
    return NULL;
}

/* Begins a cycle for `queued`, whose filters once failed for capacity alone, and runs only the
 * uncacheable PreFilter plugin. Returns the plugins that reject the pod, or 0 if that needs a full
 * cycle. If those are the filters, updates the cached failure. */
static uint64_t run_partial_cycle(struct scheduler *scheduler, struct queued_pod *queued)
{
    struct cluster *cluster = scheduler->cluster;
    const struct last_failure *last = &queued->last_failure;
    enum pre_filter_status status = filter_run_uncacheable_pre_filter(
        &scheduler->filtering, cluster, queued->profile, queued->pod);
    if (status == PRE_FILTER_REJECT && cluster->node_count)
        return queued->profile->uncacheable_pre_filter->bit & queued->reported_plugins;
    if (status != PRE_FILTER_SUCCESS || last->unschedulable_plugins & ~queued->reported_plugins ||
        !retry_cache_revalidate(queued, cluster, &scheduler->revalidation))
        return 0;
    scheduler_advance_start_index(scheduler, last->advance);
    return last->unschedulable_plugins;
}

/* Like repeat_failure, for a pod with an uncacheable failure, such as the member of a gang. */
static bool repeat_uncacheable_failure(struct scheduler *scheduler, struct queued_pod *queued)
{
    if (scheduler->options.disable_shortcuts || !queued->last_failure.is_capacity_only ||
        queued->nominated || queued->detailed_failure_count < MAX_DETAILED_FAILURES)
        return false;
    const struct heap_entry *upcoming = heap_peek(&scheduler->queue.active);
    if (upcoming)
        prefetch_bytes(((const struct queued_pod *)upcoming->item)->pod, sizeof(struct pod));
    uint64_t failed_version = queued->last_failure.version;
    scheduler_count_quiescent(scheduler, queued, -1);
    uint64_t plugins = run_partial_cycle(scheduler, queued);
    if (!plugins) {
        scheduler_count_quiescent(scheduler, queued, +1);
        return false;
    }
    scheduler->attempt_count++;
    queued->pod->attempts++;
    if (failed_version != scheduler->cluster->version)
        scheduler_count_detailed_failure(scheduler, queued);
    const struct cycle *cycle = &scheduler->filtering.cycle;
    retry_cache_set_version(queued, cycle);
    scheduler_requeue_pod(scheduler, queued, plugins);
    const struct plugin_instance *instance = queued->profile->uncacheable_pre_filter;
    if (instance->points & AT(POST_FILTER))
        instance->plugin->commit_post_filter(instance->state, cycle);
    return true;
}

struct queued_pod *retry_from_cache(struct scheduler *scheduler, struct queued_pod *queued,
                                    int64_t end)
{
    if (queued->block)
        return retry_block(scheduler, queued, end);
    if (queued->last_failure.is_uncacheable)
        return repeat_uncacheable_failure(scheduler, queued) ? NULL : queued;
    return repeat_failure(scheduler, queued) ? NULL : queued;
}
