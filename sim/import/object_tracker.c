/* Tracks nodes and supporting objects, and writes each on creation and on every change. */
#include "sim/import/timeline.h"

#include "sim/import/owners.h"
#include "sim/load/scenario/merge.h"
#include "sim/load/scenario/packed_tree.h"

/* Claim and volume updates result from scheduling, so the replay recomputes them. */
static bool should_replay_changes(const struct timeline *timeline, enum kind kind)
{
    if (kind == KIND_NODE)
        return !timeline->recording->options->without_node_changes;
    return kind != KIND_CLAIM && kind != KIND_VOLUME && kind != KIND_RESOURCE_CLAIM;
}

/* Returns the object of `entry`, or NULL if `entry` is NULL or has no body. */
static const struct value *unpack_entry(struct timeline *timeline,
                                        const struct tracked_object *entry)
{
    return entry && string_buffer_length(&entry->packed_body)
               ? tree_unpack(&timeline->scratch, string_buffer_get(&entry->packed_body), 0)
               : NULL;
}

/* Returns the claim that the volume `entry` was provisioned for, if the replay has it unbound. */
static const struct tracked_object *find_unbound_claim(struct timeline *timeline,
                                                       const struct tracked_object *entry)
{
    if (entry->kind != KIND_VOLUME)
        return NULL;
    const struct value *reference =
        value_find(value_find(unpack_entry(timeline, entry), "spec"), "claimRef");
    const struct tracked_object *claim = digest_map_get(
        &timeline->entries, digest_compute(KIND_CLAIM, field_get_string(reference, "namespace"),
                                           field_get_string(reference, "name")));
    return claim && claim->is_written &&
                   !value_find_string(value_find(unpack_entry(timeline, claim), "spec"),
                                      "volumeName")
               ? claim
               : NULL;
}

static bool waits_for_consumer(struct timeline *timeline, const struct tracked_object *claim)
{
    const struct value *object = unpack_entry(timeline, claim);
    const char *class_name = field_get_string(value_find(object, "spec"), "storageClassName");
    const struct value *class =
        unpack_entry(timeline, digest_map_get(&timeline->entries,
                                              digest_compute(KIND_STORAGE_CLASS, "", class_name)));
    return strcmp(field_get_string(class, "volumeBindingMode"), "WaitForFirstConsumer") == 0;
}

static bool is_generated_claim(struct timeline *timeline, const struct tracked_object *entry)
{
    return entry->kind == KIND_RESOURCE_CLAIM &&
           recording_get_kind(owner_get_reference(unpack_entry(timeline, entry))) == KIND_POD;
}

/* The replay makes the allocations after the start of the window, and generates their claims.
 * Returns false if `entry` is such a claim; otherwise removes such an allocation from it. */
static bool prepare_resource_claim(struct timeline *timeline, struct tracked_object *entry)
{
    const struct value *claim = unpack_entry(timeline, entry);
    if (entry->created <= timeline->writer.from &&
        value_find(value_find(claim, "status"), "allocation"))
        return true;
    if (is_generated_claim(timeline, entry))
        return false;
    static const struct value no_status = {.key = "status", .text = "", .type = VALUE_NULL};
    struct value unallocated =
        tree_merge(&timeline->scratch, value_copy(&timeline->scratch, claim),
                   &(struct value){.children = &no_status, .length = 1, .type = VALUE_MAP});
    string_buffer_clear(&entry->packed_body);
    tree_pack(&entry->packed_body, &unallocated);
    return true;
}

void object_tracker_write_initial(struct timeline *timeline, struct tracked_object *entry)
{
    struct writer *writer = &timeline->writer;
    struct import_report *report = timeline->recording->report;
    if (!string_buffer_length(&entry->packed_body) || entry->created > writer->to)
        return;
    if (entry->kind == KIND_RESOURCE_CLAIM && !prepare_resource_claim(timeline, entry))
        return;
    int64_t time = entry->created;
    if (time > writer->from) {
        bool is_excluded = entry->kind == KIND_NODE && !should_replay_changes(timeline, KIND_NODE);
        if (is_excluded)
            digest_set_add(&writer->excluded_nodes, entry->digest);
        /* An object created for a recorded placement would pin the pod there. */
        const struct tracked_object *claim = find_unbound_claim(timeline, entry);
        if (is_excluded || entry->kind == KIND_VOLUME_ATTACHMENT ||
            (claim && waits_for_consumer(timeline, claim)))
            return;
        /* The replay provisions an Immediate claim at once, unless its volume already exists. */
        if (claim)
            time = claim->created - MILLISECOND;
    }
    writer_write_object(writer, string_buffer_get(&entry->packed_body), time);
    entry->is_written = true;
    ++*(entry->kind == KIND_NODE ? &report->nodes : &report->other_objects);
}

void object_tracker_observe(struct timeline *timeline, struct tracked_object *entry,
                            const struct observation *observation,
                            const struct string_buffer *before)
{
    if (!before)
        return;
    if (!string_buffer_length(before)) {
        entry->created = observation->is_creation
                             ? timeline->now
                             : timeline_resolve_time(timeline, observation->object_status.created);
        if (timeline->is_window_open)
            object_tracker_write_initial(timeline, entry);
    } else if (entry->is_written && should_replay_changes(timeline, entry->kind) &&
               timeline->now <= timeline->writer.to) {
        writer_write_object(&timeline->writer, string_buffer_get(&entry->packed_body),
                            timeline->now);
    }
}

/* Namespace deletions are omitted, since the deletions of their pods are replayed individually. A
 * generated claim is released with its pod. */
void object_tracker_remove(struct timeline *timeline, struct tracked_object *entry, int64_t time)
{
    if (entry->is_written && time <= timeline->writer.to && entry->kind != KIND_NAMESPACE &&
        !is_generated_claim(timeline, entry) &&
        (entry->kind != KIND_NODE || should_replay_changes(timeline, KIND_NODE)))
        writer_write_deletion(&timeline->writer, entry->kind, entry->namespace, entry->name, time);
}
