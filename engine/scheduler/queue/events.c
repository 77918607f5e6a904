/* Requeues the unschedulable pods that an event may have made schedulable. */
#include "engine/scheduler/queue/internal.h"
#include "engine/scheduler/queue/pod_block.h"
#include "engine/scheduler/queue/rank_chain.h"
#include "engine/scheduler/queue/unhinted_events.h"

static bool should_requeue(struct queue *queue, const struct queued_pod *queued,
                           const struct cluster_event *event)
{
    if (!queue->cluster->features->scheduler_queueing_hints)
        return unhinted_should_requeue(queue->cluster, queued, event);
    return profile_should_requeue(queued->profile, queued->unschedulable_plugins, queue->cluster,
                                  queued->pod, event);
}

/* Returns 0 unless one plugin with `get_hint_version` decides on `event` for all of `bucket`. */
static uint64_t get_hint_version(const struct queue *queue, const struct bucket *bucket,
                                 const struct cluster_event *event)
{
    if (queue->disable_shortcuts || bucket->gated ||
        !queue->cluster->features->scheduler_queueing_hints)
        return 0;
    uint64_t plugins = bucket->unschedulable_plugins;
    const struct plugin_instance *instance =
        bucket->profile->all.list.items[__builtin_ctzll(plugins)];
    return plugins == instance->bit && instance->plugin->get_hint_version
               ? instance->plugin->get_hint_version(instance->state, event)
               : 0;
}

/* Returns the first pod of `bucket` that the hint has not declined for an event equivalent to
 * `event`, or NULL. The caller offers `event` to all pods from there. */
static struct queued_pod *skip_declined_pods(const struct queue *queue, struct bucket *bucket,
                                             const struct cluster_event *event)
{
    uint64_t version = get_hint_version(queue, bucket, event);
    struct queued_pod *first = bucket->first;
    if (version && version == bucket->hint_version) {
        first = NULL;
        for (struct queued_pod *queued = bucket->last;
             queued && queued->sequence + queue_count_entry_pods(queued) > bucket->hinted_sequence;
             queued = queued->previous)
            first = queued;
    }
    bucket->hint_version = version;
    bucket->hinted_sequence = queue->next_sequence;
    return first;
}

static void offer_event_to_block(struct queue *queue, struct queued_pod *head,
                                 const struct cluster_event *event)
{
    uint32_t count = queue_count_entry_pods(head);
    uint64_t accepted = 0;
    for (uint32_t index = 0; index < count; index++)
        if (should_requeue(queue, pod_block_get_member(head, index), event))
            accepted |= bit_mask((int)index);
    if (accepted == low_bit_mask((int)count)) {
        queue_requeue_entry(queue, head);
    } else if (accepted) {
        struct queued_pod *member = pod_block_get_member(head, 0);
        queue_dissolve_block(queue, head);
        for (struct queued_pod *next; accepted; accepted >>= 1, member = next) {
            next = member->next;
            if (accepted & 1)
                queue_requeue_entry(queue, member);
        }
    }
}

/* Returns the plugin with `get_hint_matcher` that alone decides on `event` for all of `bucket`, or
 * NULL. No plugin may requeue unconditionally for `event`. */
static const struct plugin_instance *find_indexed_plugin(const struct queue *queue,
                                                         const struct bucket *bucket,
                                                         const struct cluster_event *event)
{
    if (!(event->kind & (CLUSTER_EVENT_POD_BOUND | CLUSTER_EVENT_POD_DELETED)) || bucket->gated ||
        queue->disable_shortcuts || !queue->cluster->features->scheduler_queueing_hints)
        return NULL;
    const struct plugin_instance *found = NULL;
    EACH_BIT (index, bucket->unschedulable_plugins) {
        const struct plugin_instance *instance = bucket->profile->all.list.items[index];
        if (!(instance->plugin->events_to_register & event->kind))
            continue;
        if (found || !instance->plugin->get_hint_matcher)
            return NULL;
        found = instance;
    }
    return found;
}

static void offer_event_to_entry(struct queue *queue, struct queued_pod *queued,
                                 const struct cluster_event *event)
{
    if (queued->block)
        offer_event_to_block(queue, queued, event);
    else if (should_requeue(queue, queued, event))
        queue_requeue_entry(queue, queued);
}

/* Offers `event` to the pods of `bucket` that are indexed under `matcher`. */
static void offer_event_by_matcher(struct queue *queue, struct bucket *bucket,
                                   const struct matcher *matcher, const struct cluster_event *event,
                                   int32_t priority)
{
    const struct hint_entries *entries = hint_index_find(queue, bucket, matcher);
    if (!entries)
        return;
    const struct queued_pod *previous = NULL; /* the members of a block are mostly adjacent */
    EACH_IN (entry, &entries->list) {
        struct queued_pod *queued = hint_entry_resolve(queue, bucket, *entry);
        if (queued && !(queued == previous && queued->block) && queued->priority <= priority)
            offer_event_to_entry(queue, queued, event);
        previous = queued;
    }
}

static void offer_event_by_index(struct queue *queue, struct bucket *bucket,
                                 const struct plugin_instance *instance,
                                 const struct cluster_event *event, int32_t priority)
{
    hint_index_update(queue, bucket, instance);
    const struct pod_class *class = event->pod->class;
    for (uint32_t index = 0; index < class->matchers.count; index++)
        offer_event_by_matcher(queue, bucket, class->matchers.items[index], event, priority);
    offer_event_by_matcher(queue, bucket, NULL, event, priority);
}

/* Returns true if `event` requeues all pods of `bucket`, so that no hint need be called. */
static bool is_unconditional(const struct queue *queue, const struct bucket *bucket,
                             const struct cluster_event *event)
{
    if (bucket->event_masks.unconditional & event->kind)
        return true;
    if (queue->disable_shortcuts || !queue->cluster->features->scheduler_queueing_hints)
        return false;
    EACH_BIT (index, bucket->unschedulable_plugins) {
        const struct plugin_instance *instance = bucket->profile->all.list.items[index];
        if (instance->plugin->hint_accepts_all_pods &&
            instance->plugin->hint_accepts_all_pods(instance->state, queue->cluster, event))
            return true;
    }
    return false;
}

void queue_handle_event(struct queue *queue, const struct cluster_event *event, int32_t priority)
{
    for (uint32_t i = 0; i < queue->buckets.count; i++) {
        struct bucket *bucket = queue->buckets.items[i];
        if (!bucket->first ||
            !((bucket->event_masks.unconditional | bucket->event_masks.hinted) & event->kind))
            continue;
        bool unconditional = is_unconditional(queue, bucket, event);
        const struct plugin_instance *indexed =
            unconditional ? NULL : find_indexed_plugin(queue, bucket, event);
        if (indexed) {
            offer_event_by_index(queue, bucket, indexed, event, priority);
            continue;
        }
        /* A pod that is still gated is appended again; stop at the original tail. */
        const struct queued_pod *last = bucket->last;
        struct queued_pod *queued = unconditional || priority < INT32_MAX
                                        ? bucket->first
                                        : skip_declined_pods(queue, bucket, event);
        for (struct queued_pod *next; queued; queued = next) {
            next = queued == last ? NULL : queued->next;
            prefetch_entry(next);
            if (queued->priority > priority)
                continue;
            if (unconditional)
                queue_requeue_entry(queue, queued);
            else
                offer_event_to_entry(queue, queued, event);
        }
    }
}

void queue_handle_pod_update(struct queue *queue, struct queued_pod *queued,
                             struct cluster_event event)
{
    queue_update_group(queue, queued);
    if (!queued->bucket)
        return;
    hint_index_free(&queued->bucket->hint_index);
    /* A gated pod is always re-evaluated, because its message lists the remaining gates. */
    bool requeue = queued->bucket->gated || !queue->cluster->features->scheduler_queueing_hints;
    EACH_BIT (bit, event.kind) {
        event.kind = (enum cluster_event_kind)(1U << bit);
        requeue = requeue || should_requeue(queue, queued, &event);
    }
    if (requeue)
        queue_requeue_entry(queue, queued);
}
