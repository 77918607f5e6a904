#include "sim/import/observation.h"

#include "engine/model/generated_name.h"
#include "sim/load/scenario/packed_tree.h"
#include "sim/load/suggestion.h"
#include "sim/load/timestamp.h"
#include "sim/snapshot/trim.h"

#define KWOK_OFFSET "$(time-offset-nanosecond "

const char *field_get_string(const struct value *map, const char *key)
{
    const char *text = value_find_string(map, key);
    return text ? text : "";
}

int64_t field_get_integer(const struct value *map, const char *key)
{
    const struct value *value = value_find(map, key);
    return value && !value_has_children(value) ? strtoll(value->text, NULL, 10) : 0;
}

int64_t field_get_time(const struct value *map, const char *key)
{
    const char *text = field_get_string(map, key);
    if (strncmp(text, KWOK_OFFSET, strlen(KWOK_OFFSET)) != 0)
        return *text ? timestamp_parse_nanoseconds(text) : 0;
    int64_t offset = strtoll(text + strlen(KWOK_OFFSET), NULL, 10);
    return offset > -OFFSET_ORIGIN && offset < MAX_DURATION ? OFFSET_ORIGIN + offset : 0;
}

int list_item_compare(const void *a, const void *b)
{
    return COMPARE(((const struct list_item *)a)->uid, ((const struct list_item *)b)->uid);
}

static int64_t read_time(struct object_status *object_status, const struct value *map,
                         const char *key)
{
    int64_t time = field_get_time(map, key);
    object_status->latest = MAX(object_status->latest, time);
    return time;
}

static bool field_equals(const struct value *map, const char *key, const char *text)
{
    return strcmp(field_get_string(map, key), text) == 0;
}

static void read_conditions(struct object_status *object_status, const struct value *conditions)
{
    EACH_CHILD (condition, conditions) {
        int64_t transition_time = read_time(object_status, condition, "lastTransitionTime");
        read_time(object_status, condition, "lastHeartbeatTime");
        if (!field_equals(condition, "status", "True"))
            continue;
        if (field_equals(condition, "type", "PodScheduled"))
            object_status->bound = transition_time;
        else if (field_equals(condition, "type", "DisruptionTarget"))
            object_status->is_preempted =
                field_equals(condition, "reason", "PreemptionByScheduler");
    }
}

static void read_container_statuses(struct object_status *object_status,
                                    const struct value *containers)
{
    EACH_CHILD (container, containers) {
        const struct value *terminated = value_find(value_find(container, "state"), "terminated");
        int64_t finished = read_time(object_status, terminated, "finishedAt");
        object_status->finished = MAX(object_status->finished, finished);
    }
}

static void read_object_metadata(struct object_status *object_status, const struct value *metadata)
{
    const char *prefix = field_get_string(metadata, "generateName");
    const char *name = field_get_string(metadata, "name");
    object_status->has_random_name =
        *prefix && strlen(name) == strlen(prefix) + GENERATED_NAME_SUFFIX_LENGTH;
    object_status->has_finalizers = value_first_child(value_find(metadata, "finalizers"));
    object_status->created = read_time(object_status, metadata, "creationTimestamp");
    /* deletionTimestamp is the end of the grace period. */
    int64_t deadline = field_get_time(metadata, "deletionTimestamp");
    if (!deadline)
        return;
    int64_t seconds = field_get_integer(metadata, "deletionGracePeriodSeconds");
    object_status->grace = MAX(0, MIN(seconds, deadline / SECOND - 1)) * SECOND;
    object_status->deleted = deadline - object_status->grace;
    object_status->latest = MAX(object_status->latest, object_status->deleted);
}

static void read_optional_string(const char **out, const struct value *map, const char *key)
{
    const char *text = value_find_string(map, key);
    if (text)
        *out = text;
}

void observation_read_object(struct observation *observation, const struct value *object)
{
    const struct value *metadata = value_find(object, "metadata");
    const struct value *spec = value_find(object, "spec");
    const struct value *status = value_find(object, "status");
    read_optional_string(&observation->namespace, metadata, "namespace");
    read_optional_string(&observation->name, metadata, "name");
    read_optional_string(&observation->uid, metadata, "uid");
    observation->version = (uint64_t)field_get_integer(metadata, "resourceVersion");

    struct object_status *object_status = &observation->object_status;
    read_object_metadata(object_status, metadata);
    read_conditions(object_status, value_find(status, "conditions"));
    EACH_CHILD (taint, value_find(spec, "taints"))
        read_time(object_status, taint, "timeAdded");
    if (observation->kind != KIND_POD)
        return;
    read_optional_string(&observation->node, spec, "nodeName");
    object_status->started = read_time(object_status, status, "startTime");
    object_status->has_finished =
        word_list_contains(field_get_string(status, "phase"), "Succeeded Failed");
    if (object_status->has_finished) {
        read_container_statuses(object_status, value_find(status, "initContainerStatuses"));
        read_container_statuses(object_status, value_find(status, "containerStatuses"));
    }
}

/* Returns a shallow copy of `map` without the space-separated `keys`. */
static struct value copy_without_keys(struct arena *arena, const struct value *map,
                                      const char *keys)
{
    struct value copy = *map;
    if (map->type != VALUE_MAP)
        return copy;
    struct value *kept = arena_alloc(arena, map->length * sizeof *kept);
    copy.children = kept;
    copy.length = 0;
    EACH_CHILD (field, map)
        if (!word_list_contains(field->key, keys))
            kept[copy.length++] = *field;
    return copy;
}

/* Returns a shallow copy of a pod's `status` with only the names of its generated claims. */
static struct value copy_claim_statuses(struct arena *arena, const struct value *status)
{
    struct value *kept = arena_alloc(arena, 2 * sizeof *kept);
    struct value copy = {.key = status->key, .children = kept, .type = VALUE_MAP};
    EACH_CHILD (field, status)
        if (field->key &&
            word_list_contains(field->key, "resourceClaimStatuses extendedResourceClaimStatus"))
            kept[copy.length++] = *field;
    return copy;
}

/* The layout of an optional kind depends on its version, so it keeps the recorded one. Any other
 * object, and one without an apiVersion, gets the preferred version. */
static const char *get_api_version(struct arena *arena, enum kind kind, const struct value *object)
{
    const struct kind_descriptor *descriptor = &kind_descriptors[kind];
    const char *recorded = field_get_string(object, "apiVersion");
    if (kind_has_trait(kind, TRAIT_OPTIONAL) && api_version_has_group(recorded, descriptor->group))
        return recorded;
    struct string_buffer text = {0};
    string_buffer_printf(&text, "%s%s%.*s", descriptor->group, *descriptor->group ? "/" : "",
                         (int)strcspn(descriptor->versions, " "), descriptor->versions);
    const char *preferred =
        arena_copy_string(arena, string_buffer_get(&text), string_buffer_length(&text));
    string_buffer_free(&text);
    return preferred;
}

void observation_pack_object(struct string_buffer *out, struct arena *scratch, enum kind kind,
                             const struct value *object)
{
    struct value root = copy_without_keys(scratch, object, "");
    const struct value *parts = root.type == VALUE_MAP ? &root : NULL;
    EACH_CHILD (part, parts) {
        struct value *copy = (struct value *)part;
        if (strcmp(part->key, "metadata") == 0)
            *copy = copy_without_keys(scratch, part,
                                      "resourceVersion creationTimestamp deletionTimestamp "
                                      "deletionGracePeriodSeconds");
        else if (kind == KIND_POD && strcmp(part->key, "status") == 0)
            *copy = copy_claim_statuses(scratch, part);
        else if (strcmp(part->key, kind == KIND_POD ? "spec" : "status") == 0)
            *copy = copy_without_keys(scratch, part, "nodeName conditions");
    }
    struct document document = {.root = &root,
                                .kind = kind_descriptors[kind].name,
                                .api_version = get_api_version(scratch, kind, object)};
    tree_pack(out, trim_object(scratch, &document, kind, NULL));
}
