#include "sim/import/recording.h"

#include "engine/model/workload.h"
#include "sim/import/owners.h"
#include "sim/load/kinds/kinds.h"
#include "sim/load/scenario/packed_tree.h"
#include "sim/util/terminal.h"

/* Precedes every recorded time. */
#define EARLIEST_TIME 1

/* Adds only the placeholder Service of a workload; the workload would duplicate the recorded
 * pods. */
static void add_workload(struct recording *recording, const struct observation *observation,
                         const struct value *object)
{
    const struct value *selector = owner_get_selector(observation->kind, object);
    if (!selector || observation->action != ACTION_OBSERVED)
        return;
    struct arena arena = {0};
    recording_add_initial_object(recording, KIND_SERVICE,
                                 owner_create_placeholder(&arena, observation->kind,
                                                          observation->namespace, observation->name,
                                                          selector));
    arena_free(&arena);
}

static void pack_body(struct recording *recording, struct observation *observation,
                      const struct value *object)
{
    string_buffer_clear(&recording->packed);
    if (observation->action == ACTION_PATCHED) {
        tree_pack(&recording->packed, object);
    } else {
        observation_pack_object(&recording->packed, &recording->scratch, observation->kind, object);
        if (observation->kind == KIND_POD)
            recording->pod_body_count += !observation->is_from_dump;
        else
            digest_set_add(
                &recording->known_objects,
                digest_compute(observation->kind, observation->namespace, observation->name));
    }
    observation->body = string_buffer_get(&recording->packed);
    observation->body_size = string_buffer_length(&recording->packed);
}

static void normalize_namespace(struct observation *observation)
{
    if (!kind_descriptors[observation->kind].namespaced)
        observation->namespace = "";
    else if (!*observation->namespace && *observation->name)
        observation->namespace = namespace_default;
}

/* Returns true if the recorded pods already show the effect of the object of `observation`. That of
 * a dumped DaemonSet depends on the nodes, so it is kept if an autoscaler is to choose them. */
static bool is_implied_by_pods(const struct recording *recording,
                               const struct observation *observation)
{
    enum kind kind = observation->kind;
    if (kind == KIND_DAEMON_SET)
        return !recording->options->without_node_changes || !observation->is_from_dump ||
               !*observation->uid;
    return kind_is_workload(kind) || kind == KIND_HPA || kind == KIND_SCALED_OBJECT;
}

void recording_add(struct recording *recording, int64_t position, struct observation *observation,
                   const struct value *object)
{
    normalize_namespace(observation);
    if (is_implied_by_pods(recording, observation)) {
        add_workload(recording, observation, object);
    } else {
        if (object)
            pack_body(recording, observation, object);
        spool_add(recording->spool, position, observation);
    }
    arena_reset(&recording->scratch);
}

void recording_add_timed(struct recording *recording, struct observation *observation,
                         const struct value *object)
{
    recording->has_exact_times = true;
    recording->start = MIN(recording->start, observation->time);
    recording_add(recording, observation->time, observation, object);
}

/* Returns true if the recording overrides the dumped `observation`. A dump may be older or
 * newer. */
static bool is_superseded(const struct recording *recording, const struct observation *observation)
{
    enum kind kind = observation->kind;
    if (kind_is_workload(kind))
        return false;
    if (digest_map_get(&recording->listed_scopes, digest_compute(kind, "", "")) ||
        digest_map_get(&recording->listed_scopes, digest_compute(kind, observation->namespace, "")))
        return true;
    bool is_known = digest_map_get(&recording->known_objects,
                                   digest_compute(kind, observation->namespace, observation->name));
    if (!observation->object_status.created)
        return is_known;
    /* Timestamps are truncated, so an object created in the start's second may postdate the
     * start. */
    if (kind == KIND_POD)
        return observation->object_status.created >= recording->start / SECOND * SECOND;
    return is_known && observation->object_status.created >= recording->start / SECOND * SECOND;
}

void recording_add_initial_object(struct recording *recording, enum kind kind,
                                  const struct value *object)
{
    struct observation observation = observation_create(ACTION_OBSERVED, kind, EARLIEST_TIME);
    observation_read_object(&observation, object);
    normalize_namespace(&observation);
    observation.is_from_dump = true;
    observation.version = 0;
    if (recording->is_table || recording->has_offsets)
        observation.object_status =
            (struct object_status){.started = observation.object_status.started,
                                   .deleted = observation.object_status.deleted ? EARLIEST_TIME : 0,
                                   .has_finished = observation.object_status.has_finished};
    if (!is_superseded(recording, &observation))
        recording_add(recording, INT64_MIN, &observation, object);
}

enum kind recording_get_kind(const struct value *object)
{
    return kind_find_in_group(field_get_string(object, "kind"),
                              value_find_string(object, "apiVersion"));
}

void recording_add_note(struct recording *recording, const char *format, ...)
{
    struct string_buffer line = {0};
    va_list arguments;
    va_start(arguments, format);
    string_buffer_vprintf(&line, format, arguments);
    va_end(arguments);
    diagnostics_add(&recording->report->notes, string_buffer_get(&line));
    string_buffer_free(&line);
}

void recording_add_caveat(struct recording *recording, const char *format, ...)
{
    struct string_buffer line = {0};
    va_list arguments;
    va_start(arguments, format);
    string_buffer_vprintf(&line, format, arguments);
    va_end(arguments);
    diagnostics_add(&recording->report->notes, string_buffer_get(&line));
    struct string_buffer sentence = {0};
    string_buffer_append(&sentence, "In the recording, ");
    terminal_escape(&sentence, string_buffer_get(&line));
    string_buffer_append(&sentence, ".");
    diagnostics_add(&recording->caveats, string_buffer_get(&sentence));
    string_buffer_free(&sentence);
    string_buffer_free(&line);
}

static void note_truncated(void *context, const char *message)
{
    recording_add_note(*(struct recording **)context, "%s; the records before it are kept",
                       message);
}

bool recording_read_files(struct recording *recording, struct document_handler handler,
                          struct error *error)
{
    handler.on_truncated = note_truncated;
    for (size_t i = 0; i < recording->options->files.count; i++)
        if (!documents_read_path(recording->options->files.items[i], &handler, error))
            return false;
    return true;
}

bool recording_reject_document(const struct document *document, struct error *error,
                               const char *reason)
{
    return error_set(error, "%s:%u: %s", document->file, document->root->line, reason);
}
