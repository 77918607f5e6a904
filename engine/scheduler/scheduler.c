/* The scheduler's lifecycle, and adding, updating and removing pods. attempt.c schedules them. */
#include "engine/base/duration.h"
#include "engine/scheduler/internal.h"

const char *const tie_break_names[] = {"auto", "random", "first", "sequential", "parallel", NULL};

enum tie_break scheduler_resolve_tie_break(const struct scheduler_options *options,
                                           const struct features *features)
{
    if (options->tie_break != TIE_BREAK_AUTO)
        return options->tie_break;
    if (!features->deterministic_ties)
        return TIE_BREAK_RANDOM;
    return options->is_sample ? TIE_BREAK_PARALLEL : TIE_BREAK_SEQUENTIAL;
}

static void notify_plugins(struct scheduler *scheduler, const struct cluster_event *event)
{
    if (scheduler->rejection_count && cluster_event_is_persistent(event))
        scheduler->rejection_count = 0;
    EACH_IN (instance, &scheduler->event_handlers.list)
        (*instance)->plugin->on_event((*instance)->state, event);
}

static void handle_event(void *context, const struct cluster_event *event)
{
    struct scheduler *scheduler = context;
    /* Upstream's Unreserve reverts only the scheduler's own caches, which raises no event. */
    if (scheduler->is_unreserving)
        return;
    struct cluster_event reservation;
    if (scheduler->is_reserving) {
        reservation = *event;
        reservation.is_reservation = true;
        event = &reservation;
    }
    notify_plugins(scheduler, event);
    queue_handle_event(&scheduler->queue, event, INT32_MAX);
}

struct scheduler *scheduler_open(struct cluster *cluster, const struct scheduler_config *config,
                                 struct scheduler_options options, struct scheduler_client client)
{
    struct scheduler *scheduler = memory_alloc_zeroed(1, sizeof *scheduler);
    scheduler->cluster = cluster;
    scheduler->options = options;
    scheduler->options.tie_break = scheduler_resolve_tie_break(&options, cluster->features);
    scheduler->client = client;
    scheduler->quiescent_version = cluster->version;
    VECTOR_RESERVE(&scheduler->profiles, config->profile_count);
    for (size_t i = 0; i < config->profile_count; i++)
        profile_open(&scheduler->profiles.items[scheduler->profiles.count++], &config->profiles[i],
                     cluster);
    EACH_IN (profile, &scheduler->profiles) {
        scheduler->has_permit |= profile->at[POINT_PERMIT].list.count > 0;
        EACH_IN (instance, &profile->all.list)
            if ((*instance)->plugin->on_event)
                VECTOR_PUSH(&scheduler->event_handlers.list, *instance);
    }
    queue_open(&scheduler->queue, cluster, config, options.disable_shortcuts);
    cluster_set_seed(cluster, options.seed);
    cluster_set_listener(cluster, handle_event, scheduler);
    return scheduler;
}

void scheduler_close(struct scheduler *scheduler)
{
    if (!scheduler)
        return;
    cluster_set_listener(scheduler->cluster, NULL, NULL);
    EACH_IN (profile, &scheduler->profiles)
        profile_close(profile);
    VECTOR_FREE(&scheduler->profiles);
    VECTOR_FREE(&scheduler->event_handlers.list);
    permit_close(scheduler);
    queue_close(&scheduler->queue);
    filter_state_free(&scheduler->filtering);
    score_state_free(&scheduler->scoring);
    shared_failures_free(&scheduler->shared_failures);
    pod_batch_free(&scheduler->batch);
    string_buffer_free(&scheduler->message);
    VECTOR_FREE(&scheduler->saved_messages);
    free(scheduler);
}

const struct profile *scheduler_find_profile(const struct scheduler *scheduler,
                                             const struct pod *pod)
{
    EACH_IN (profile, &scheduler->profiles)
        if (profile->config->name == pod->spec.rules->scheduler_name)
            return profile;
    return NULL;
}

void scheduler_set_nomination(struct scheduler *scheduler, struct queued_pod *queued,
                              struct node *node)
{
    struct cluster *cluster = scheduler->cluster;
    struct node *before = queued->nominated;
    if (node == before)
        return;
    queued->nominated = node;
    cluster_bump_version(cluster);
    if (node)
        nominations_add(cluster, queued->pod, node);
    if (before) {
        nominations_remove(cluster, queued->pod, before);
        cluster_record_freed_node(cluster, before);
        struct cluster_event event = {.kind = CLUSTER_EVENT_POD_DELETED,
                                      .node = before,
                                      .pod = queued->pod,
                                      .is_nomination = true};
        if (cluster->features->requeue_on_nomination_change)
            queue_handle_event(&scheduler->queue, &event, pod_priority(queued->pod));
    }
}

static void skip_pod(struct scheduler *scheduler, struct pod *pod, enum pod_status status,
                     const char *message)
{
    pod->status = status;
    pod->message = intern_string(scheduler->cluster->interner, message);
}

void scheduler_add_pod(struct scheduler *scheduler, struct pod *pod)
{
    const struct profile *profile = scheduler_find_profile(scheduler, pod);
    if (!profile) {
        string_buffer_clear(&scheduler->message);
        string_buffer_printf(&scheduler->message, "no profile has the scheduler name %s",
                             pod->spec.rules->scheduler_name);
        skip_pod(scheduler, pod, POD_IGNORED, string_buffer_get(&scheduler->message));
        return;
    }
    const char *unsupported =
        pod->spec.rules == scheduler->supported_rules
            ? NULL
            : profile_config_get_unsupported_reason(profile->config, pod->spec.rules);
    if (unsupported) {
        skip_pod(scheduler, pod, POD_UNSUPPORTED, unsupported);
        return;
    }
    scheduler->supported_rules = pod->spec.rules;
    queue_add_pod(&scheduler->queue, pod, profile);
    const struct pod_history *history = pod->object->history;
    if (history && history->nominated_node &&
        (pod->status != POD_GATED || scheduler->cluster->features->gated_pod_nomination))
        scheduler_set_nomination(
            scheduler, queue_find_pod(&scheduler->queue, pod),
            cluster_get_or_create_node(scheduler->cluster, history->nominated_node));
}

void scheduler_remove_pod(struct scheduler *scheduler, struct pod *pod)
{
    struct queued_pod *queued = queue_find_pod(&scheduler->queue, pod);
    if (!queued)
        return;
    queue_isolate_pod(&scheduler->queue, queued);
    queued_pod_flush_attempts(queued);
    if (queued->waiting)
        binding_release_node(scheduler, queued->profile, pod);
    scheduler_set_nomination(scheduler, queued, NULL);
    scheduler_count_quiescent(scheduler, queued, -1);
    queue_remove_pod(&scheduler->queue, queued);
}

void scheduler_resize_pod(struct scheduler *scheduler, struct pod *pod,
                          const struct pod_resources *resources)
{
    struct queued_pod *queued = queue_find_pod(&scheduler->queue, pod);
    if (queued)
        queue_isolate_pod(&scheduler->queue, queued);
    bool has_decreased = cluster_resize_pod(scheduler->cluster, pod, resources);
    if (!queued)
        return;
    retry_cache_handle_pod_update(queued);
    if (has_decreased)
        queue_handle_pod_update(&scheduler->queue, queued,
                                (struct cluster_event){CLUSTER_EVENT_POD_SCALED_DOWN, .pod = pod});
}

void scheduler_update_pod(struct scheduler *scheduler, struct pod *pod, const struct labels *labels,
                          const struct pod_rules *rules)
{
    const struct pod_rules *before = pod->spec.rules;
    unsigned kinds = labels != pod->labels ? CLUSTER_EVENT_OWN_LABELS : 0;
    if (LIST_COUNT(rules->tolerations) != LIST_COUNT(before->tolerations))
        kinds |= CLUSTER_EVENT_OWN_TOLERATIONS;
    if (before->gates && !rules->gates)
        kinds |= CLUSTER_EVENT_OWN_GATES;
    struct cluster_event event = {(enum cluster_event_kind)kinds, .pod = pod,
                                  .labels_before = pod->labels};
    cluster_update_pod(scheduler->cluster, pod, labels, rules);
    struct queued_pod *queued = queue_find_pod(&scheduler->queue, pod);
    if (queued) {
        queue_isolate_pod(&scheduler->queue, queued);
        retry_cache_handle_pod_update(queued);
        notify_plugins(scheduler, &event);
        queue_handle_pod_update(&scheduler->queue, queued, event);
    }
}

int64_t scheduler_get_next_time(struct scheduler *scheduler)
{
    if (scheduler->options.paused)
        return NEVER;
    int64_t next = queue_get_next_time(&scheduler->queue);
    if (!scheduler->has_permit)
        return next;
    int64_t due = permit_get_next_time(scheduler);
    return MIN(next, MAX(due, scheduler->cluster->now));
}

bool scheduler_is_quiescent(const struct scheduler *scheduler)
{
    size_t pending = scheduler->queue.pending_count;
    if (binding_is_livelocked(scheduler))
        return true;
    return !pending || (scheduler->quiescent_version == scheduler->cluster->version &&
                        scheduler->quiescent_count >= pending);
}

bool scheduler_is_pod_queued(const struct scheduler *scheduler, const struct pod *pod)
{
    return queue_find_pod(&scheduler->queue, pod);
}

bool scheduler_is_pod_nominated(const struct scheduler *scheduler, const struct pod *pod)
{
    const struct queued_pod *queued = queue_find_pod(&scheduler->queue, pod);
    return queued && queued->nominated;
}

const struct symbols *scheduler_get_failure_reasons(const struct scheduler *scheduler,
                                                    const struct pod *pod)
{
    const struct queued_pod *queued = queue_find_pod(&scheduler->queue, pod);
    return queued ? queued->reasons : NULL;
}

size_t scheduler_get_pending_count(const struct scheduler *scheduler)
{
    return scheduler->queue.pending_count;
}

int64_t scheduler_get_attempt_count(const struct scheduler *scheduler)
{
    return scheduler->attempt_count;
}
