#include "sim/import/timeline.h"

#include "sim/load/scenario/merge.h"
#include "sim/load/scenario/packed_tree.h"

/* Object timestamps are truncated to seconds, and are set shortly before the object is stored. */
#define TIMESTAMP_TOLERANCE (2 * SECOND)

/* Clock increment that keeps simultaneous observations ordered. */
#define TICK 1

enum {
    MAX_REMOVED_UIDS = 1 << 14,
};

struct tracked_object_list {
    VECTOR(struct tracked_object *) list;
};

int64_t timeline_resolve_time(const struct timeline *timeline, int64_t object_time)
{
    return object_time && (object_time <= timeline->now - TIMESTAMP_TOLERANCE ||
                           object_time > timeline->now)
               ? object_time
               : timeline->now;
}

static int compare_by_sequence(const void *a, const void *b)
{
    return COMPARE((*(struct tracked_object *const *)a)->sequence,
                   (*(struct tracked_object *const *)b)->sequence);
}

/* Returns the objects of `kind` (KIND_COUNT: all) in `namespace` ("": all), in order of first
 * observation. */
static struct tracked_object_list select_entries(const struct timeline *timeline, enum kind kind,
                                                 const char *namespace)
{
    struct tracked_object_list entries = {0};
    EACH_ENTRY (slot, &timeline->entries) {
        struct tracked_object *entry = slot->value;
        if ((kind == KIND_COUNT || entry->kind == kind) &&
            (!*namespace || strcmp(entry->namespace, namespace) == 0))
            VECTOR_PUSH(&entries.list, entry);
    }
    VECTOR_SORT(&entries.list, compare_by_sequence);
    return entries;
}

static struct tracked_object *add_entry(struct timeline *timeline,
                                        const struct observation *observation, uint64_t digest)
{
    struct tracked_object *entry = memory_alloc_zeroed(
        1, sizeof *entry + strlen(observation->namespace) + strlen(observation->name) + 2);
    char *name = stpcpy(entry->namespace, observation->namespace) + 1;
    stpcpy(name, observation->name);
    entry->name = name;
    entry->kind = observation->kind;
    entry->digest = digest;
    entry->sequence = timeline->sequence++;
    digest_map_put(&timeline->entries, digest, entry);
    return entry;
}

static void free_entry(struct tracked_object *entry)
{
    string_buffer_free(&entry->packed_body);
    free(entry);
}

static bool is_removed_uid(const struct timeline *timeline, uint64_t uid)
{
    return digest_map_get(&timeline->removed_uids[0], uid) ||
           digest_map_get(&timeline->removed_uids[1], uid);
}

static void remove_entry(struct timeline *timeline, struct tracked_object *entry, int64_t time)
{
    (entry->kind == KIND_POD ? pod_tracker_remove : object_tracker_remove)(timeline, entry, time);
    if (timeline->removed_uids[0].count == MAX_REMOVED_UIDS) {
        map_free(&timeline->removed_uids[1]);
        timeline->removed_uids[1] = timeline->removed_uids[0];
        timeline->removed_uids[0] = (struct map){0};
    }
    if (entry->uid)
        digest_set_add(&timeline->removed_uids[0], entry->uid);
    digest_map_remove(&timeline->entries, entry->digest);
    free_entry(entry);
}

/* Applies the body of `observation` to `entry`. Returns the previous body, or NULL if unchanged. */
static const struct string_buffer *update_body(struct timeline *timeline,
                                               struct tracked_object *entry,
                                               const struct observation *observation)
{
    struct string_buffer *body = &timeline->packed;
    string_buffer_clear(body);
    if (observation->action != ACTION_PATCHED) {
        string_buffer_append_sized(body, observation->body, observation->body_size);
    } else if (string_buffer_length(&entry->packed_body)) {
        struct arena *scratch = &timeline->scratch;
        struct value merged =
            tree_merge(scratch, tree_unpack(scratch, string_buffer_get(&entry->packed_body), 0),
                       tree_unpack(scratch, observation->body, 0));
        observation_pack_object(body, scratch, entry->kind, &merged);
    }
    if (!string_buffer_length(body) ||
        (string_buffer_length(body) == string_buffer_length(&entry->packed_body) &&
         memcmp(string_buffer_get(body), string_buffer_get(&entry->packed_body),
                string_buffer_length(body)) == 0))
        return NULL;
    struct string_buffer before = entry->packed_body;
    entry->packed_body = *body;
    *body = before;
    return body;
}

/* Returns true if `observation` is the last for `entry`. No further event follows the deletion of
 * an object without a grace period, or of an unscheduled pod. */
static bool removes_object(const struct tracked_object *entry,
                           const struct observation *observation)
{
    const struct object_status *object_status = &observation->object_status;
    if (observation->action == ACTION_REMOVED || observation->action == ACTION_POD_SUMMARY)
        return true;
    if (observation->action == ACTION_DELETING)
        return !entry->pod;
    return object_status->deleted && !object_status->grace && !object_status->has_finalizers;
}

static void apply_observation(struct timeline *timeline, struct tracked_object *entry,
                              const struct observation *observation)
{
    entry->listing_count += observation->is_listing;
    if (!observation->version || observation->version >= entry->version) {
        entry->version = MAX(entry->version, observation->version);
        const struct string_buffer *before = update_body(timeline, entry, observation);
        (entry->kind == KIND_POD ? pod_tracker_observe
                                 : object_tracker_observe)(timeline, entry, observation, before);
    }
    if (removes_object(entry, observation))
        remove_entry(timeline, entry, timeline->now);
}

static void replay_object(struct timeline *timeline, const struct observation *observation)
{
    uint64_t uid = *observation->uid ? hash_string(observation->uid) : 0;
    uint64_t digest = digest_compute(observation->kind, observation->namespace, observation->name);
    if (uid && is_removed_uid(timeline, uid))
        return;
    /* Each table row is a separate pod, even if a live pod has its name. */
    digest += observation->action == ACTION_POD_SUMMARY;
    struct tracked_object *entry = digest_map_get(&timeline->entries, digest);
    if (entry && uid && entry->uid && entry->uid != uid) {
        remove_entry(timeline, entry,
                     timeline_resolve_time(timeline, observation->object_status.created) - TICK);
        entry = NULL;
    }
    if (!entry)
        entry = add_entry(timeline, observation, digest);
    entry->uid = uid ? uid : entry->uid;
    apply_observation(timeline, entry, observation);
}

static void replay_collection(struct timeline *timeline, const struct observation *observation)
{
    struct tracked_object_list entries =
        select_entries(timeline, observation->kind, observation->namespace);
    EACH_IN (entry, &entries.list)
        apply_observation(timeline, *entry, observation);
    VECTOR_FREE(&entries.list);
}

/* Removes the objects missing from a listing after a watch reconnect. Ignores a listing that is
 * stale, or that repeats no object and so may be only the first creations in a file. */
static void replay_list(struct timeline *timeline, const struct observation *observation)
{
    size_t count = observation->body_size / sizeof(struct list_item);
    const struct list_item *list =
        arena_copy(&timeline->scratch, observation->body, observation->body_size);
    struct tracked_object_list entries =
        select_entries(timeline, observation->kind, observation->namespace);
    bool has_repeats = false;
    bool is_current = true;
    uint32_t missing_count = 0;
    for (size_t i = 0; i < count; i++)
        is_current &= !is_removed_uid(timeline, list[i].uid);
    EACH_IN (entry, &entries.list) {
        const struct list_item *found = bsearch(&(struct list_item){(*entry)->uid, 0}, list, count,
                                                sizeof *list, list_item_compare);
        has_repeats |= found && (*entry)->listing_count > 1;
        is_current &= !found || found->version >= (*entry)->version;
        if (!found)
            entries.list.items[missing_count++] = *entry;
    }
    for (uint32_t i = 0; has_repeats && is_current && i < missing_count; i++)
        remove_entry(timeline, entries.list.items[i], timeline->now);
    VECTOR_FREE(&entries.list);
}

static void open_window(struct timeline *timeline)
{
    struct tracked_object_list entries = select_entries(timeline, KIND_COUNT, "");
    timeline->is_window_open = true;
    EACH_IN (entry, &entries.list)
        if ((*entry)->kind != KIND_POD)
            object_tracker_write_initial(timeline, *entry);
    VECTOR_FREE(&entries.list);
}

/* An observation without a time takes that of the next timed one, which it often causes. */
static void advance_clock(struct timeline *timeline, const struct observation *observation)
{
    int64_t time =
        observation->time ? observation->time : spool_peek_time(timeline->recording->spool);
    bool is_ordered = !observation->is_from_dump && !timeline->recording->is_table;
    timeline->now = MAX(time, timeline->now + (is_ordered ? TICK : 0));
    if (!timeline->is_window_open && timeline->now >= timeline->writer.from)
        open_window(timeline);
}

static void finish_timeline(struct timeline *timeline)
{
    if (!timeline->is_window_open)
        open_window(timeline);
    struct tracked_object_list entries = select_entries(timeline, KIND_COUNT, "");
    EACH_IN (entry, &entries.list) {
        pod_tracker_finish(timeline, *entry);
        free_entry(*entry);
    }
    VECTOR_FREE(&entries.list);
    pod_tracker_flush(timeline);
    if (timeline->recording->report->pods_without_daemon_set)
        recording_add_caveat(timeline->recording,
                             "pods whose DaemonSet is not in --with, so that new nodes run no such "
                             "pod: %zu",
                             timeline->recording->report->pods_without_daemon_set);
    timeline->recording->report->length =
        MIN(timeline->now, timeline->writer.to) - timeline->writer.from;
}

bool timeline_replay(struct recording *recording, gzFile out, int64_t from, int64_t to)
{
    struct timeline timeline = {.recording = recording};
    writer_open(&timeline.writer, recording, out, from, to);
    for (struct observation observation; spool_read_next(recording->spool, &observation);) {
        advance_clock(&timeline, &observation);
        if (observation.action == ACTION_LISTED)
            replay_list(&timeline, &observation);
        else if (*observation.name)
            replay_object(&timeline, &observation);
        else
            replay_collection(&timeline, &observation);
        arena_reset(&timeline.scratch);
    }
    finish_timeline(&timeline);
    writer_close(&timeline.writer);
    map_free(&timeline.entries);
    map_free(&timeline.removed_uids[0]);
    map_free(&timeline.removed_uids[1]);
    arena_free(&timeline.scratch);
    string_buffer_free(&timeline.packed);
    return !timeline.writer.has_invalid_utf8;
}
