#include "engine/scheduler/queue/queue.h"

#include "engine/base/duration.h"
#include "engine/scheduler/queue/internal.h"
#include "engine/scheduler/queue/pod_block.h"
#include "engine/scheduler/queue/rank_chain.h"
#include "engine/scheduler/queue/unhinted_events.h"

#define FLUSH_INTERVAL (30 * SECOND)
#define MAX_UNSCHEDULABLE_DURATION (5 * MINUTE)

void queue_open(struct queue *queue, struct cluster *cluster, const struct scheduler_config *config,
                bool disable_shortcuts)
{
    *queue = (struct queue){.cluster = cluster,
                            .config = config,
                            .next_flush = NEVER,
                            .disable_shortcuts = disable_shortcuts};
}

void queue_close(struct queue *queue)
{
    heap_free(&queue->active);
    heap_free(&queue->backoff);
    heap_free(&queue->error_backoff);
    VECTOR_FREE(&queue->entries);
    EACH_IN (bucket, &queue->buckets)
        hint_index_free(&(*bucket)->hint_index);
    VECTOR_FREE(&queue->buckets);
    arena_free(&queue->arena);
    string_buffer_free(&queue->gate_message);
}

static struct bucket *get_bucket(struct queue *queue, const struct queued_pod *queued, bool gated)
{
    EACH_IN (bucket, &queue->buckets)
        if ((*bucket)->unschedulable_plugins == queued->unschedulable_plugins &&
            (*bucket)->profile == queued->profile && (*bucket)->gated == gated)
            return *bucket;
    struct bucket *bucket = ARENA_NEW(&queue->arena, struct bucket);
    bucket->profile = queued->profile;
    bucket->unschedulable_plugins = queued->unschedulable_plugins;
    bucket->gated = gated;
    bucket->event_masks = profile_get_event_masks(queued->profile, queued->unschedulable_plugins);
    if (!queue->cluster->features->scheduler_queueing_hints)
        bucket->event_masks = unhinted_convert_event_masks(bucket->event_masks);
    VECTOR_PUSH(&queue->buckets, bucket);
    return bucket;
}

static void add_to_unschedulable(struct queue *queue, struct queued_pod *queued, bool gated)
{
    struct bucket *bucket = get_bucket(queue, queued, gated);
    bucket_insert_entry(bucket, bucket->last, queued);
    queue->pending_count -= gated;
}

static void remove_from_unschedulable(struct queue *queue, struct queued_pod *queued)
{
    queue->pending_count += queued->bucket->gated;
    bucket_remove_entry(queued);
}

static int64_t get_backoff(const struct queue *queue, uint32_t failure_count)
{
    int64_t initial = queue->config->initial_backoff;
    int64_t limit = queue->config->max_backoff;
    return failure_count < WORD_BITS && initial <= limit >> (failure_count - 1)
               ? initial << (failure_count - 1)
               : limit;
}

bool queue_has_max_backoff(const struct queue *queue, const struct queued_pod *queued)
{
    return get_backoff(queue, queued->unschedulable_count) == queue->config->max_backoff;
}

/* Returns when `queued`, having failed at `failed_at`, leaves the backoff queue: at the first whole
 * second after its backoff. Returns 0 if it does not enter that queue. */
static int64_t get_backoff_expiry(const struct queue *queue, const struct queued_pod *queued,
                                  int64_t failed_at)
{
    const struct features *features = queue->cluster->features;
    uint32_t failures = queued->error_count && features->separate_error_backoff
                            ? queued->error_count
                            : queued->unschedulable_count;
    if (!failures)
        return 0;
    int64_t expiry = time_add(failed_at, get_backoff(queue, failures));
    if (expiry <= queue->cluster->now && !features->scheduler_pop_from_backoff_q)
        return 0;
    return time_add(expiry / SECOND * SECOND, SECOND);
}

static void push_active(struct queue *queue, struct queued_pod *queued)
{
    int64_t order = queued->sequence + (queued->pod == queue->backdated_pod ? INT64_MIN / 2 : 0);
    heap_push(&queue->active, (struct heap_entry){queued->rank, order, 0, queued});
}

/* Runs the PreEnqueue plugins. If one rejects the pod, gates it and returns false. */
static bool run_pre_enqueue(struct queue *queue, struct queued_pod *queued)
{
    struct pod *pod = queued->pod;
    EACH_IN (each, &queued->profile->at[POINT_PRE_ENQUEUE].list) {
        const struct plugin_instance *instance = *each;
        if (!instance->plugin->pre_enqueue ||
            instance->plugin->pre_enqueue(instance->state, pod, &queue->gate_message))
            continue;
        queued_pod_flush_attempts(queued);
        pod->status = POD_GATED;
        queued_pod_set_message(
            queued,
            intern_string(queue->cluster->interner, string_buffer_get(&queue->gate_message)), NULL);
        string_buffer_clear(&queue->gate_message);
        queued->unschedulable_plugins = instance->bit;
        queued->last_failure = (struct last_failure){0};
        add_to_unschedulable(queue, queued, true);
        return false;
    }
    if (pod->status == POD_GATED)
        pod->message = NULL;
    pod->status = POD_PENDING;
    return true;
}

void queue_push_entry(struct queue *queue, struct queued_pod *queued, int64_t expiry)
{
    if (queued->block)
        queued->block->expiry = expiry;
    if (expiry <= queue->cluster->now)
        push_active(queue, queued);
    else
        heap_push(queued->error_count ? &queue->error_backoff : &queue->backoff,
                  (struct heap_entry){expiry, queued->rank, queued->sequence, queued});
}

static void enqueue_pod(struct queue *queue, struct queued_pod *queued)
{
    bool skip_pre_enqueue = queued->unschedulable_count && !queued->profile->may_gate_again &&
                            !queue->cluster->may_gate_again;
    if (skip_pre_enqueue || run_pre_enqueue(queue, queued))
        queue_push_entry(queue, queued, get_backoff_expiry(queue, queued, queued->failed_at));
}

/* Returns true if enqueue_pod would do the same for every pod of the block of `head`. */
static bool can_enqueue_block(const struct queue *queue, const struct queued_pod *head)
{
    int64_t last_failure = head->failed_at + (queue_count_entry_pods(head) - 1) * queue->cycle_time;
    return !queue->cluster->may_gate_again && get_backoff_expiry(queue, head, head->failed_at) ==
                                                  get_backoff_expiry(queue, head, last_failure);
}

void queue_requeue_entry(struct queue *queue, struct queued_pod *queued)
{
    uint32_t count = 1;
    if (queued->block && !can_enqueue_block(queue, queued)) {
        count = queue_count_entry_pods(queued);
        queued = pod_block_get_member(queued, 0);
        queue_dissolve_block(queue, queued);
    }
    for (struct queued_pod *next; count--; queued = next) {
        next = queued->next;
        remove_from_unschedulable(queue, queued);
        enqueue_pod(queue, queued);
    }
}

struct queued_pod *queue_allocate_entry(struct queue *queue)
{
    struct queued_pod *queued = queue->free_list;
    if (!queued)
        return arena_alloc(&queue->arena, sizeof *queued);
    queue->free_list = queued->next;
    return queued;
}

void queue_activate_pod(struct queue *queue, struct queued_pod *queued)
{
    queue_isolate_pod(queue, queued);
    if (!queued->pod->attempts || (queued->bucket && queued->bucket->gated))
        return;
    if (queued->bucket) {
        remove_from_unschedulable(queue, queued);
    } else {
        /* The heap has no removal, so the old entry stays there with `pod` NULL. */
        struct queued_pod *successor = queue_allocate_entry(queue);
        *successor = *queued;
        successor->rank = queued_pod_get_rank(queued);
        successor->chain = NULL;
        queued->pod = NULL;
        queued = queue->entries.items[successor->pod->id] = successor;
    }
    push_active(queue, queued);
}

void queue_add_pod(struct queue *queue, struct pod *pod, const struct profile *profile)
{
    struct queued_pod *queued = queue_allocate_entry(queue);
    const struct plugin_instance *sort = profile->at[POINT_QUEUE_SORT].list.items[0];
    *queued = (struct queued_pod){
        .pod = pod,
        .profile = profile,
        .rank = sort->plugin->queue_rank(sort->state, pod),
        .sequence = queue->next_sequence++,
        .priority = pod_priority(pod),
    };
    queue_update_group(queue, queued);
    while (queue->entries.count <= pod->id)
        VECTOR_PUSH(&queue->entries, NULL);
    queue->entries.items[pod->id] = queued;
    queue->pending_count++;
    enqueue_pod(queue, queued);
    queue->backdated_pod = NULL;
}

void queue_free_entry(struct queue *queue, struct queued_pod *queued)
{
    queued->next = queue->free_list;
    queue->free_list = queued;
}

static void detach_pod(struct queue *queue, struct queued_pod *queued)
{
    queue->entries.items[queued->pod->id] = NULL;
    queued->pod = NULL;
    queue->pending_count--;
}

void queue_finish_pod(struct queue *queue, struct queued_pod *queued)
{
    detach_pod(queue, queued);
    queue_free_entry(queue, queued);
}

void queue_remove_pod(struct queue *queue, struct queued_pod *queued)
{
    if (queued->bucket) {
        remove_from_unschedulable(queue, queued);
        queue_finish_pod(queue, queued);
    } else {
        detach_pod(queue, queued); /* freed when it reaches the top of its heap */
    }
}

static void flush_backoff_completed(struct queue *queue, struct heap *heap)
{
    const struct heap_entry *entry;
    while ((entry = heap_peek(heap)) && entry->first <= queue->cluster->now) {
        heap_push(&queue->active, (struct heap_entry){entry->second, entry->third, 0, entry->item});
        heap_pop(heap);
    }
}

static int64_t get_flush_time(const struct queued_pod *queued)
{
    return time_add(queued->failed_at / FLUSH_INTERVAL * FLUSH_INTERVAL,
                    MAX_UNSCHEDULABLE_DURATION + FLUSH_INTERVAL);
}

static void flush_unschedulable(struct queue *queue)
{
    queue->next_flush = NEVER;
    for (uint32_t i = 0; i < queue->buckets.count; i++) {
        const struct bucket *bucket = queue->buckets.items[i];
        while (!bucket->gated && bucket->first &&
               get_flush_time(bucket->first) <= queue->cluster->now)
            queue_requeue_entry(queue, bucket->first);
        if (!bucket->gated && bucket->first)
            queue->next_flush = MIN(queue->next_flush, get_flush_time(bucket->first));
    }
}

struct queued_pod *queue_pop_pod(struct queue *queue)
{
    if (queue->next_flush <= queue->cluster->now)
        flush_unschedulable(queue);
    flush_backoff_completed(queue, &queue->backoff);
    flush_backoff_completed(queue, &queue->error_backoff);
    /* With the active heap empty, the scheduler may pop a pod before its backoff expires. */
    struct queued_pod *queued = queue_pop_entry(queue, &queue->active);
    if (queued || !queue->cluster->features->scheduler_pop_from_backoff_q)
        return queued;
    return queue_pop_entry(queue, &queue->backoff);
}

void queue_add_unschedulable(struct queue *queue, struct queued_pod *queued,
                             uint64_t unschedulable_plugins)
{
    queued->unschedulable_plugins = unschedulable_plugins;
    queued->failed_at = queue->cluster->now;
    queued->sequence = queue->next_sequence;
    queue->next_sequence += queue_count_entry_pods(queued);
    if (!unschedulable_plugins) {
        queued->error_count++;
        queued->unschedulable_count += !queue->cluster->features->separate_error_backoff;
        enqueue_pod(queue, queued);
        return;
    }
    queued->unschedulable_count++;
    queued->error_count = 0;
    add_to_unschedulable(queue, queued, false);
    if (queue->next_flush == NEVER)
        queue->next_flush = get_flush_time(queued);
}

int64_t queue_get_next_time(struct queue *queue)
{
    int64_t now = queue->cluster->now;
    const struct heap_entry *backoff = queue_peek_entry(queue, &queue->backoff);
    if (queue_peek_entry(queue, &queue->active) ||
        (backoff && queue->cluster->features->scheduler_pop_from_backoff_q))
        return now;
    if (!queue->pending_count)
        return NEVER;
    const struct heap_entry *after_error = queue_peek_entry(queue, &queue->error_backoff);
    int64_t next = MIN(after_error ? after_error->first : NEVER, queue->next_flush);
    if (backoff)
        next = MIN(next, backoff->first);
    return MAX(next, now);
}
