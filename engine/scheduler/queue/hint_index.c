#include "engine/scheduler/queue/hint_index.h"

#include "engine/scheduler/queue/internal.h"
#include "engine/scheduler/queue/pod_block.h"

void hint_index_free(struct hint_index *index)
{
    EACH_ENTRY (entry, &index->by_matcher) {
        VECTOR_FREE(&((struct hint_entries *)entry->value)->list);
        free(entry->value);
    }
    map_free(&index->by_matcher);
    index->end_sequence = 0;
}

struct queued_pod *hint_entry_resolve(const struct queue *queue, const struct bucket *bucket,
                                      struct hint_entry entry)
{
    struct queued_pod *queued = queue->entries.items[entry.pod->id];
    if (queued && queued->block)
        queued = queued->block->head;
    /* A pod gets a higher sequence whenever it fails. */
    return queued && queued->bucket == bucket && queued->sequence <= entry.sequence ? queued : NULL;
}

static void remove_stale_entries(const struct queue *queue, const struct bucket *bucket,
                                 struct hint_entries *entries)
{
    uint32_t kept_count = 0;
    EACH_IN (entry, &entries->list)
        if (hint_entry_resolve(queue, bucket, *entry))
            entries->list.items[kept_count++] = *entry;
    entries->list.count = kept_count;
}

static void add_entry(struct queue *queue, struct bucket *bucket, struct hint_entry entry)
{
    struct hint_index *index = &bucket->hint_index;
    const struct matcher *matcher = index->instance->plugin->get_hint_matcher(
        index->instance->state, queue->cluster, entry.pod);
    struct hint_entries *entries = map_get(&index->by_matcher, matcher, NULL);
    if (!entries) {
        entries = memory_alloc_zeroed(1, sizeof *entries);
        map_put(&index->by_matcher, matcher, NULL, entries);
    }
    if (entries->list.count == entries->list.capacity) {
        remove_stale_entries(queue, bucket, entries);
        VECTOR_RESERVE(&entries->list, 2 * (size_t)entries->list.count + 1);
    }
    VECTOR_PUSH(&entries->list, entry);
}

void hint_index_update(struct queue *queue, struct bucket *bucket,
                       const struct plugin_instance *instance)
{
    struct hint_index *index = &bucket->hint_index;
    if (index->instance != instance)
        hint_index_free(index);
    index->instance = instance;
    for (const struct queued_pod *queued = bucket->last;
         queued && queued->sequence + queue_count_entry_pods(queued) > index->end_sequence;
         queued = queued->previous)
        for (uint32_t i = 0; i < queue_count_entry_pods(queued); i++) {
            const struct queued_pod *member =
                queued->block ? pod_block_get_member(queued, i) : queued;
            if (queued->sequence + i >= index->end_sequence)
                add_entry(queue, bucket, (struct hint_entry){member->pod, queued->sequence + i});
        }
    index->end_sequence = queue->next_sequence;
}

const struct hint_entries *hint_index_find(const struct queue *queue, struct bucket *bucket,
                                           const struct matcher *matcher)
{
    struct hint_entries *entries = map_get(&bucket->hint_index.by_matcher, matcher, NULL);
    if (entries)
        remove_stale_entries(queue, bucket, entries);
    return entries;
}
