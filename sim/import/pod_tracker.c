/* Tracks pods. A pod is written when it ends, since its run time is unknown until then.
 *
 * A preemption victim and its successive replacements form a replacement chain: one replica or
 * task, written when its last member ends. */
#include "sim/import/timeline.h"

#include "sim/import/owners.h"
#include "sim/import/pod_diff.h"
#include "sim/load/scenario/packed_tree.h"

struct replacement_chain {
    VECTOR(struct tracked_pod *) members;
    int reference_count;            /* live members, plus one while a victim is unreplaced */
    struct replacement_chain *next; /* next chain with an unreplaced victim of the same owner_key */
};

struct tracked_pod {
    struct pod_record record;
    struct replacement_chain *chain; /* NULL unless it is a victim or a replacement */
    uint64_t owner_key;              /* digest shared with its replacement */
    struct sibling_groups siblings;  /* all 0 unless it runs to completion */
    int64_t elapsed;                 /* as in struct object_status */
    bool has_random_name, is_preempted;
    char namespace[];
};

static void write_and_free(struct timeline *timeline, struct tracked_pod *const *members,
                           size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (string_buffer_length(&members[i]->record.object))
            pod_write(&timeline->writer, &members[i]->record, &members[count - 1]->record);
        else
            timeline->recording->report->pods_without_spec += members[i]->record.bound != 0;
    }
    for (size_t i = 0; i < count; i++) {
        struct pod_record *record = &members[i]->record;
        string_buffer_free(&record->name);
        string_buffer_free(&record->object);
        string_buffer_free(&record->gated_object);
        string_buffer_free(&record->node);
        free(members[i]);
    }
}

/* Replacement chains */

static void release_chain(struct timeline *timeline, struct replacement_chain *chain)
{
    if (--chain->reference_count)
        return;
    write_and_free(timeline, chain->members.items, chain->members.count);
    VECTOR_FREE(&chain->members);
    free(chain);
}

static void register_victim(struct timeline *timeline, struct tracked_pod *victim)
{
    if (!victim->chain) {
        victim->chain = memory_alloc_zeroed(1, sizeof *victim->chain);
        VECTOR_PUSH(&victim->chain->members, victim);
        victim->chain->reference_count++;
    }
    victim->record.is_victim = true;
    victim->chain->reference_count++;
    victim->chain->next = digest_map_get(&timeline->unreplaced_victims, victim->owner_key);
    digest_map_put(&timeline->unreplaced_victims, victim->owner_key, victim->chain);
}

static void match_replacement(struct timeline *timeline, struct tracked_pod *pod)
{
    struct replacement_chain *chain = digest_map_get(&timeline->unreplaced_victims, pod->owner_key);
    if (!chain)
        return;
    const struct pod_record *victim = &chain->members.items[chain->members.count - 1]->record;
    if (pod->record.created < victim->deleted || pod->record.created > timeline->writer.to)
        return;
    if (chain->next)
        digest_map_put(&timeline->unreplaced_victims, pod->owner_key, chain->next);
    else
        digest_map_remove(&timeline->unreplaced_victims, pod->owner_key);
    pod->record.replaces = victim;
    pod->chain = chain;
    VECTOR_PUSH(&chain->members, pod);
}

static void release_pod(struct timeline *timeline, struct tracked_pod *pod)
{
    if (pod->chain)
        release_chain(timeline, pod->chain);
    else
        write_and_free(timeline, &pod, 1);
}

/* Unfinished jobs */

static bool runs_to_completion(const struct tracked_pod *pod)
{
    return pod->siblings.keys[SIBLINGS_BY_OWNER];
}

static void find_siblings(struct timeline *timeline, const struct tracked_object *entry,
                          const struct value *object)
{
    const struct value *owner = owner_get_reference(object);
    const char *policy = field_get_string(value_find(object, "spec"), "restartPolicy");
    bool is_job = recording_get_kind(owner) == KIND_JOB;
    if (is_job || word_list_contains(policy, "Never OnFailure"))
        entry->pod->siblings = sibling_groups_compute(
            entry->namespace, owner ? field_get_string(owner, "name") : entry->name,
            is_job || timeline->recording->is_table);
}

static void record_duration(struct timeline *timeline, const struct tracked_pod *pod)
{
    int64_t duration = pod->record.finished - MAX(pod->record.bound, pod->record.created);
    if (pod->record.finished && duration >= MILLISECOND)
        duration_samples_add(&timeline->durations, &pod->siblings, duration);
}

/* Estimates the duration of `pod`, which was last seen running at `last_seen`. */
static void estimate_duration(struct timeline *timeline, struct tracked_pod *pod, int64_t last_seen)
{
    struct pod_record *record = &pod->record;
    if (!runs_to_completion(pod) || !pod_record_is_in_window(&timeline->writer, record))
        return;
    int64_t elapsed = record->bound ? MAX(last_seen - record->bound, 0) : 0;
    int64_t duration = duration_samples_draw(&timeline->durations, &pod->siblings,
                                             pod->elapsed == NEVER ? elapsed : pod->elapsed,
                                             hash_string(string_buffer_get(&record->name)));
    struct import_report *report = timeline->recording->report;
    ++*(duration == NEVER ? &report->unestimated_pods : &report->estimated_pods);
    record->estimated_duration = duration == NEVER ? 0 : duration;
}

void pod_tracker_flush(struct timeline *timeline)
{
    EACH_IN (pod, &timeline->unfinished_jobs) {
        estimate_duration(timeline, *pod, timeline->now);
        release_pod(timeline, *pod);
    }
    EACH_ENTRY (slot, &timeline->unreplaced_victims) {
        for (struct replacement_chain *chain = slot->value, *next; chain; chain = next) {
            next = chain->next;
            struct tracked_pod *victim = chain->members.items[chain->members.count - 1];
            estimate_duration(timeline, victim, victim->record.deleted);
            release_chain(timeline, chain);
        }
    }
    map_free(&timeline->unreplaced_victims);
    VECTOR_FREE(&timeline->unfinished_jobs);
    duration_samples_free(&timeline->durations);
}

/* Names */

static uint64_t compute_name_digest(const struct tracked_object *entry)
{
    return digest_compute(KIND_POD, entry->namespace, entry->name);
}

static void assign_name(struct timeline *timeline, const struct tracked_object *entry)
{
    struct tracked_pod *pod = entry->pod;
    int64_t use_count = pod->has_random_name ? 0
                                             : spool_get_name_use_count(timeline->recording->spool,
                                                                        compute_name_digest(entry));
    string_buffer_append(&pod->record.name, entry->name);
    if (use_count && pod->record.created <= timeline->writer.to) {
        string_buffer_printf(&pod->record.name, "-run%lld", (long long)use_count + 1);
        timeline->recording->report->renamed++;
    }
}

/* Returns true if the pod may still exist in the replay when the recording reuses its name. */
static bool may_outlive_name(const struct timeline *timeline, const struct pod_record *record)
{
    return record->finished || record->is_victim || timeline->recording->is_table ||
           timeline->recording->options->rate != 1;
}

void pod_tracker_finish(struct timeline *timeline, struct tracked_object *entry)
{
    struct tracked_pod *pod = entry->pod;
    if (!pod)
        return;
    entry->pod = NULL;
    entry->is_written = true;
    if (!pod->has_random_name && may_outlive_name(timeline, &pod->record) &&
        string_buffer_length(&pod->record.object) &&
        pod_record_is_in_window(&timeline->writer, &pod->record))
        spool_record_name_use(timeline->recording->spool, compute_name_digest(entry));
    record_duration(timeline, pod);
    if (runs_to_completion(pod) && !pod->record.finished && !pod->record.deleted)
        VECTOR_PUSH(&timeline->unfinished_jobs, pod);
    else
        release_pod(timeline, pod);
}

/* Spec changes */

static const struct value *unpack_object(struct timeline *timeline,
                                         const struct string_buffer *packed)
{
    return tree_unpack(&timeline->scratch, string_buffer_get(packed), 0);
}

static void copy_buffer(struct string_buffer *to, const struct string_buffer *from)
{
    string_buffer_clear(to);
    string_buffer_append_sized(to, string_buffer_get(from), string_buffer_length(from));
}

static void initialize_record(struct timeline *timeline, struct tracked_object *entry,
                              const struct observation *observation)
{
    struct tracked_pod *pod = entry->pod;
    struct pod_record *record = &pod->record;
    const struct object_status *object_status = &observation->object_status;
    const struct value *object = unpack_object(timeline, &entry->packed_body);
    const struct value *owner = owner_get_reference(object);
    enum kind owner_kind = recording_get_kind(owner);
    copy_buffer(&record->object, &entry->packed_body);
    /* A pod first observed on a node was created earlier, unless the observation is its
     * creation. */
    bool is_older = *observation->node && object_status->created;
    record->created = observation->is_creation ? timeline->now
                      : is_older               ? object_status->created
                                 : timeline_resolve_time(timeline, object_status->created);
    record->is_pinned =
        *observation->node && !record->bound && observation->action != ACTION_POD_SUMMARY &&
        (observation->is_creation || !object_status->bound || owner_kind == KIND_NODE);
    record->is_copyable = owner_kind != KIND_DAEMON_SET && owner_kind != KIND_NODE;
    if (owner_kind == KIND_DAEMON_SET && timeline->recording->options->without_node_changes) {
        record->has_controller = digest_map_get(
            &timeline->recording->known_objects,
            digest_compute(owner_kind, entry->namespace, field_get_string(owner, "name")));
        timeline->recording->report->pods_without_daemon_set += !record->has_controller;
    }
    if (*observation->node && !record->bound && observation->action != ACTION_POD_SUMMARY) {
        record->bound = record->is_pinned ? record->created : object_status->bound;
        string_buffer_append(&record->node, observation->node);
    }
    pod->has_random_name = object_status->has_random_name;
    pod->owner_key =
        !owner || owner_kind == KIND_STATEFUL_SET
            ? compute_name_digest(entry)
            : digest_compute(owner_kind, entry->namespace, field_get_string(owner, "name"));
    pod->elapsed = observation->action == ACTION_POD_SUMMARY ? object_status->elapsed : NEVER;
    find_siblings(timeline, entry, object);
    assign_name(timeline, entry);
    match_replacement(timeline, pod);
}

static const struct value *find_nested_field(const struct value *pod, const char *section,
                                             const char *key)
{
    return value_find(value_find(pod, section), key);
}

static bool has_gate(const struct value *pod, const char *name)
{
    EACH_CHILD (gate, find_nested_field(pod, "spec", "schedulingGates"))
        if (strcmp(field_get_string(gate, "name"), name) == 0)
            return true;
    return false;
}

/* Applies a change made before binding from the pod's creation on. Only the removal of scheduling
 * gates becomes an event. */
static void update_pending_pod(struct timeline *timeline, struct tracked_object *entry,
                               const struct string_buffer *before)
{
    struct pod_record *record = &entry->pod->record;
    const struct value *pod = unpack_object(timeline, &entry->packed_body);
    struct tree removed = {.arena = &timeline->scratch};
    tree_open(&removed, "gates", VALUE_LIST);
    EACH_CHILD (gate, find_nested_field(unpack_object(timeline, before), "spec", "schedulingGates"))
        if (!has_gate(pod, field_get_string(gate, "name")))
            tree_add_string(&removed, NULL, field_get_string(gate, "name"));
    const struct value *gates = tree_finish(&removed);
    if (gates->length && record->replaces) {
        /* A replacement may be created later in the replay, or never, so an event could miss it. */
        record->created = timeline->now;
    } else if (gates->length) {
        if (!string_buffer_length(&record->gated_object))
            copy_buffer(&record->gated_object, before);
        pod_write_change(&timeline->writer, record, timeline->now, "ungate", gates);
    }
    copy_buffer(&record->object, &entry->packed_body);
}

static void update_running_pod(struct timeline *timeline, struct tracked_object *entry,
                               const struct string_buffer *before)
{
    struct tracked_pod *pod = entry->pod;
    const struct value *old = unpack_object(timeline, before);
    const struct value *new = unpack_object(timeline, &entry->packed_body);
    const struct value *labels =
        diff_labels(&timeline->scratch, find_nested_field(old, "metadata", "labels"),
                    find_nested_field(new, "metadata", "labels"));
    if (labels->length)
        pod_write_change(&timeline->writer, &pod->record, timeline->now, "label", labels);
    const struct value *resize =
        diff_resources(&timeline->scratch, value_find(old, "spec"), value_find(new, "spec"));
    if (resize->length)
        pod_write_change(&timeline->writer, &pod->record, timeline->now, "patch", resize);
}

static void update_pod(struct timeline *timeline, struct tracked_object *entry,
                       const struct string_buffer *before)
{
    struct pod_record *record = &entry->pod->record;
    if (timeline->now > timeline->writer.to)
        return;
    if (!timeline->is_window_open)
        copy_buffer(&record->object, &entry->packed_body);
    else if (record->bound && !value_first_child(find_nested_field(unpack_object(timeline, before),
                                                                   "spec", "schedulingGates")))
        update_running_pod(timeline, entry, before);
    else
        update_pending_pod(timeline, entry, before);
}

/* Lifecycle */

static void start_deletion(struct timeline *timeline, struct tracked_pod *pod, int64_t time)
{
    const struct writer *writer = &timeline->writer;
    pod->record.deleted = MAX(time, pod->record.created);
    if (pod->is_preempted && pod->record.deleted >= writer->from &&
        pod->record.deleted <= writer->to)
        register_victim(timeline, pod);
}

void pod_tracker_remove(struct timeline *timeline, struct tracked_object *entry, int64_t time)
{
    struct tracked_pod *pod = entry->pod;
    if (!pod)
        return;
    if (!pod->record.deleted)
        start_deletion(timeline, pod, time);
    pod->record.removed = MAX(time, pod->record.deleted);
    pod_tracker_finish(timeline, entry);
}

/* Updates the lifecycle times of `entry`. `end` is when its containers terminated, if they have. */
static void update_lifecycle(struct timeline *timeline, struct tracked_object *entry,
                             const struct observation *observation, int64_t end)
{
    struct tracked_pod *pod = entry->pod;
    struct pod_record *record = &pod->record;
    const struct object_status *object_status = &observation->object_status;
    bool is_delete_request = observation->action == ACTION_DELETING;
    record->started = record->started ? record->started : object_status->started;
    pod->is_preempted = object_status->is_preempted || (pod->is_preempted && !observation->version);
    if (*observation->node && !record->bound) {
        record->bound = timeline_resolve_time(timeline, object_status->bound);
        string_buffer_append(&record->node, observation->node);
    }
    if (!record->deleted && (object_status->deleted || is_delete_request)) {
        int64_t time = timeline_resolve_time(timeline, object_status->deleted);
        /* A pod that finished before its deletion counts as completed, not as deleted. */
        if (!object_status->has_finished || !record->bound || object_status->is_preempted ||
            !object_status->finished || object_status->finished >= object_status->deleted) {
            record->grace = object_status->deleted ? object_status->grace : GRACE_UNKNOWN;
            start_deletion(timeline, pod, time);
        }
    }
    if (object_status->has_finished && record->bound && !record->deleted && !pod->is_preempted) {
        record->finished = MAX(end, record->bound);
        pod_tracker_finish(timeline, entry);
    } else if (object_status->has_finished) {
        pod_tracker_remove(timeline, entry, end);
    } else if ((object_status->deleted && !object_status->grace) ||
               (is_delete_request && !record->bound)) {
        pod_tracker_remove(timeline, entry, timeline->now);
    }
}

static void apply_summary(struct pod_record *record, const struct observation *observation)
{
    string_buffer_append(&record->node, observation->node);
    record->bound = observation->object_status.bound;
    record->finished = observation->object_status.finished;
    record->deleted = record->removed = observation->object_status.deleted;
}

void pod_tracker_observe(struct timeline *timeline, struct tracked_object *entry,
                         const struct observation *observation, const struct string_buffer *before)
{
    if (entry->is_written)
        return;
    if (!entry->pod) {
        entry->pod = memory_alloc_zeroed(1, sizeof *entry->pod + strlen(entry->namespace) + 1);
        stpcpy(entry->pod->namespace, entry->namespace);
        entry->pod->record.namespace = entry->pod->namespace;
    }
    bool is_new = before && !string_buffer_length(before);
    if (is_new)
        initialize_record(timeline, entry, observation);
    else if (before)
        update_pod(timeline, entry, before);
    if (observation->action == ACTION_POD_SUMMARY) {
        apply_summary(&entry->pod->record, observation);
        pod_tracker_finish(timeline, entry);
        return;
    }
    /* A pod holds its resources until its status reports that it has finished. */
    bool is_exact = timeline->recording->has_exact_times && !is_new;
    update_lifecycle(timeline, entry, observation,
                     is_exact
                         ? timeline->now
                         : timeline_resolve_time(timeline, observation->object_status.finished));
}
