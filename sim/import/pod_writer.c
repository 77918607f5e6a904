#include "sim/import/pod_writer.h"

#include "sim/import/owners.h"
#include "sim/load/kinds/kinds.h"
#include "sim/load/kinds/metadata.h"
#include "sim/load/scenario/merge.h"
#include "sim/load/scenario/packed_tree.h"
#include "sim/load/timestamp.h"

/* Builds one copy of a recorded pod. `copy_number` 1 is the original. */
struct pod_builder {
    struct writer *writer;
    const struct pod_record *pod, *last_replacement;
    const struct value *object;
    int copy_number;
    struct tree patch;
};

static int64_t get_end_time(const struct pod_record *pod)
{
    if (pod->finished || !pod->deleted)
        return pod->finished ? pod->finished : NEVER;
    int64_t deadline = pod->grace > 0 ? time_add(pod->deleted, pod->grace) : NEVER;
    return MIN(pod->removed ? pod->removed : NEVER, deadline);
}

bool pod_record_is_in_window(const struct writer *writer, const struct pod_record *pod)
{
    if (pod->has_controller && pod->created > writer->from)
        return false;
    bool is_tied_to_node = pod->is_pinned || !pod->is_copyable;
    if (is_tied_to_node &&
        digest_map_get(&writer->excluded_nodes,
                       digest_compute(KIND_NODE, "", string_buffer_get(&pod->node))))
        return false;
    return pod->created <= writer->to &&
           (pod->created >= writer->from || get_end_time(pod) > writer->from);
}

/* Converts `time` to replay time. --rate scales the pod's creation time but not offsets from it. */
static int64_t to_pod_replay_time(const struct writer *writer, const struct pod_record *pod,
                                  int64_t time)
{
    int64_t arrival = MAX(pod->created, writer->from);
    return writer_to_replay_time(writer, arrival) + MAX(time - arrival, 0);
}

static int get_copy_count(const struct writer *writer, const struct pod_record *pod)
{
    return pod->is_copyable ? writer->recording->options->copies : 1;
}

static const char *format_copy_name(struct writer *writer, const struct pod_record *pod, int copy)
{
    if (copy == 1)
        return string_buffer_get(&pod->name);
    string_buffer_clear(&writer->buffer);
    string_buffer_printf(&writer->buffer, "%s-copy%d", string_buffer_get(&pod->name), copy);
    return arena_copy_string(&writer->arena, string_buffer_get(&writer->buffer),
                             string_buffer_length(&writer->buffer));
}

static bool was_running_at_start(const struct pod_builder *builder)
{
    return builder->pod->bound && builder->pod->bound < builder->writer->from;
}

static bool keeps_node(const struct pod_builder *builder)
{
    return builder->copy_number == 1 && string_buffer_length(&builder->pod->node) &&
           (builder->pod->is_pinned || was_running_at_start(builder));
}

static int64_t get_run_time(const struct writer *writer, const struct pod_record *pod, int64_t end)
{
    return end - MAX(pod->bound ? pod->bound : pod->created, writer->from);
}

static void add_duration(struct pod_builder *builder, const char *key, int64_t duration)
{
    writer_add_duration(builder->writer, &builder->patch, key, duration);
}

/* Adds the recorded placement, unless --rate or --copies changes the load and invalidates it. */
static void add_recorded_placement(struct pod_builder *builder)
{
    const struct writer *writer = builder->writer;
    const struct pod_record *pod = builder->pod;
    if (writer->recording->options->rate != 1 || writer->recording->options->copies != 1)
        return;
    if (string_buffer_length(&pod->node) && !keeps_node(builder) && pod->bound <= writer->to) {
        tree_add_string(&builder->patch, ANNOTATION_RECORDED_NODE, string_buffer_get(&pod->node));
        if (pod->bound)
            add_duration(builder, ANNOTATION_RECORDED_AT,
                         to_pod_replay_time(writer, pod, pod->bound));
        writer->recording->report->placements++;
    }
    if (!pod->is_victim)
        return;
    add_duration(builder, ANNOTATION_RECORDED_PREEMPTION,
                 to_pod_replay_time(writer, pod, pod->deleted));
    if (get_end_time(pod) != NEVER)
        add_duration(builder, ANNOTATION_RECORDED_END,
                     to_pod_replay_time(writer, pod, get_end_time(pod)));
}

static void add_annotations(struct pod_builder *builder)
{
    struct writer *writer = builder->writer;
    const struct pod_record *pod = builder->pod;
    tree_open(&builder->patch, "annotations", VALUE_MAP);
    if (pod->created > writer->from)
        add_duration(builder, ANNOTATION_AT, writer_to_replay_time(writer, pod->created));
    const struct pod_record *last = builder->last_replacement;
    if (last->finished || last->estimated_duration) {
        /* Without preemption, a victim would have run longer than it did. */
        int64_t victim_run_time =
            pod->is_victim ? get_run_time(writer, pod, pod->deleted) + SECOND : 0;
        int64_t start = last->bound ? last->bound : MAX(last->created, writer->from);
        int64_t end = last->finished ? last->finished : time_add(start, last->estimated_duration);
        add_duration(builder, ANNOTATION_DURATION,
                     MAX(victim_run_time, get_run_time(writer, last, end)));
    }
    if (pod->replaces)
        tree_add_string(&builder->patch, ANNOTATION_REPLACES,
                        format_copy_name(writer, pod->replaces, builder->copy_number));
    add_recorded_placement(builder);
    tree_close_or_drop(&builder->patch);
}

static void add_timestamp(struct pod_builder *builder, const char *key, int64_t time)
{
    if (time < SECOND)
        return;
    string_buffer_clear(&builder->writer->buffer);
    timestamp_format(&builder->writer->buffer, time / SECOND);
    tree_add_string(&builder->patch, key, string_buffer_get(&builder->writer->buffer));
}

/* Returns the name of the claim that `volume` uses, or NULL. */
static const char *get_claim_name(struct pod_builder *builder, const struct value *volume)
{
    if (!value_find(volume, "ephemeral"))
        return value_find_string(value_find(volume, "persistentVolumeClaim"), "claimName");
    struct string_buffer *text = &builder->writer->buffer;
    string_buffer_clear(text);
    string_buffer_printf(text, "%s-%s",
                         field_get_string(value_find(builder->object, "metadata"), "name"),
                         field_get_string(volume, "name"));
    return string_buffer_get(text);
}

static void drop_unknown_claims(struct pod_builder *builder)
{
    const struct recording *recording = builder->writer->recording;
    size_t dropped = 0;
    tree_open(&builder->patch, "volumes", VALUE_LIST);
    EACH_CHILD (volume, value_find(value_find(builder->object, "spec"), "volumes")) {
        const char *claim = get_claim_name(builder, volume);
        if (!claim || digest_map_get(&recording->known_objects,
                                     digest_compute(KIND_CLAIM, builder->pod->namespace, claim)))
            continue;
        tree_open(&builder->patch, NULL, VALUE_MAP);
        tree_add_string(&builder->patch, "name", field_get_string(volume, "name"));
        tree_add_string(&builder->patch, "$patch", "delete");
        tree_close(&builder->patch);
        dropped++;
    }
    tree_close_or_drop(&builder->patch);
    recording->report->dropped_claims += dropped;
    recording->report->pods_with_dropped_claims += dropped > 0;
}

static void write_pod(struct pod_builder *builder)
{
    struct writer *writer = builder->writer;
    const struct pod_record *pod = builder->pod;
    struct tree *patch = &builder->patch;
    tree_open(patch, NULL, VALUE_MAP);
    tree_open(patch, "metadata", VALUE_MAP);
    tree_add_string(patch, "name", format_copy_name(writer, pod, builder->copy_number));
    if (pod->created < writer->from && !keeps_node(builder))
        add_timestamp(builder, "creationTimestamp", pod->created);
    add_annotations(builder);
    tree_close(patch);

    tree_open(patch, "spec", VALUE_MAP);
    if (keeps_node(builder)) {
        tree_add_string(patch, "nodeName", string_buffer_get(&pod->node));
    } else if (string_buffer_length(&pod->gated_object)) {
        const struct value *gated =
            tree_unpack(&writer->arena, string_buffer_get(&pod->gated_object), 0);
        tree_add(patch, "schedulingGates",
                 value_find(value_find(gated, "spec"), "schedulingGates"));
    }
    drop_unknown_claims(builder);
    tree_close(patch);

    if (keeps_node(builder) && was_running_at_start(builder)) {
        tree_open(patch, "status", VALUE_MAP);
        tree_add_string(patch, "phase", "Running");
        add_timestamp(builder, "startTime", pod->started ? pod->started : pod->bound);
        writer->recording->report->initial_pods++;
    } else {
        /* The replay generates and allocates the claims of the pod anew. */
        tree_add(patch, "status", &(struct value){.text = "", .type = VALUE_NULL});
    }
    struct value merged = tree_merge(&writer->arena, builder->object, tree_finish(patch));
    writer_write_document(writer, &merged);
}

/* Writes the delete event. Its grace period is the observed termination time, which is often far
 * shorter than the requested one. */
static void write_deletion(struct pod_builder *builder)
{
    struct writer *writer = builder->writer;
    const struct pod_record *last_replacement = builder->last_replacement;
    if (!last_replacement->deleted || last_replacement->is_victim ||
        last_replacement->deleted > writer->to)
        return;
    struct tree event = writer_begin_event(
        writer, to_pod_replay_time(writer, last_replacement, last_replacement->deleted), "delete",
        KIND_POD, last_replacement->namespace,
        format_copy_name(writer, builder->pod, builder->copy_number));
    if (get_end_time(last_replacement) != NEVER)
        writer_add_duration(writer, &event, "gracePeriod",
                            get_end_time(last_replacement) -
                                MAX(last_replacement->deleted, writer->from));
    writer_end_event(writer, &event);
}

static void write_owner(struct writer *writer, const char *namespace, const struct value *pod)
{
    const struct value *owner = owner_get_reference(pod);
    enum kind kind = recording_get_kind(owner);
    const char *name = field_get_string(owner, "name");
    const struct value *selector = owner_infer_selector(&writer->arena, kind, pod);
    if (selector &&
        digest_set_add(&writer->recording->known_objects,
                       digest_compute(KIND_SERVICE, namespace,
                                      owner_format_placeholder_name(&writer->arena, kind, name))))
        writer_write_document(
            writer, owner_create_placeholder(&writer->arena, kind, namespace, name, selector));
}

void pod_write(struct writer *writer, const struct pod_record *pod,
               const struct pod_record *last_replacement)
{
    struct recording *recording = writer->recording;
    if (!pod_record_is_in_window(writer, pod))
        return;
    for (int copy = 1; copy <= get_copy_count(writer, pod); copy++) {
        struct pod_builder builder = {writer, pod, last_replacement, .copy_number = copy,
                                      .patch = {.arena = &writer->arena}};
        builder.object = tree_unpack(&writer->arena, string_buffer_get(&pod->object), 0);
        write_owner(writer, pod->namespace, builder.object);
        write_pod(&builder);
        write_deletion(&builder);
        recording->report->pods++;
        recording->report->victims += pod->is_victim;
        recording->report->replacements += pod->replaces != NULL;
        arena_reset(&writer->arena);
    }
    recording->report->pods_on_unknown_nodes +=
        string_buffer_length(&pod->node) &&
        !digest_map_get(&recording->known_objects,
                        digest_compute(KIND_NODE, "", string_buffer_get(&pod->node)));
}

void pod_write_change(struct writer *writer, const struct pod_record *pod, int64_t time,
                      const char *verb, const struct value *argument)
{
    if (time > writer->to || !pod_record_is_in_window(writer, pod))
        return;
    for (int copy = 1; copy <= get_copy_count(writer, pod); copy++) {
        struct tree event =
            writer_begin_event(writer, to_pod_replay_time(writer, pod, time), verb, KIND_POD,
                               pod->namespace, format_copy_name(writer, pod, copy));
        tree_add(&event, argument->key, argument);
        writer_end_event(writer, &event);
        arena_reset(&writer->arena);
    }
}
