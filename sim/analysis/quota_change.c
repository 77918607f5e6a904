#include "sim/analysis/quota_change.h"

#include "engine/base/arena.h"
#include "engine/base/string_buffer.h"

#include <string.h>

const char *const quota_field_names[QUOTA_FIELD_COUNT] = {"nominalQuota", "borrowingLimit",
                                                          "lendingLimit"};

static struct quota_spec *get_quota_spec(const struct object *object)
{
    return object->kind == KIND_COHORT ? &((struct cohort_object *)object)->quota
                                       : &((struct cluster_queue_object *)object)->quota;
}

/* Returns the rest of `path` after the component `prefix`, or NULL if it does not start with it. */
static const char *skip_component(const char *path, const char *prefix)
{
    size_t length = strlen(prefix);
    if (strncmp(path, prefix, length) != 0 || (path[length] && path[length] != '/'))
        return NULL;
    return path + length + (path[length] == '/');
}

/* Returns true, and sets `ref->field`, if `path` names the flavor and resource of `ref`. */
static bool match_path(const char *path, struct quota_ref *ref)
{
    const char *after_flavor = skip_component(path, ref->flavor);
    const char *rest = after_flavor ? skip_component(after_flavor, ref->resource) : NULL;
    if (!rest && !(rest = skip_component(path, ref->resource)))
        return false;
    for (ref->field = 0; ref->field < QUOTA_FIELD_COUNT; ref->field++)
        if (!*rest || strcmp(rest, quota_field_names[ref->field]) == 0)
            return true;
    return false;
}

bool quota_ref_parse(const struct object *object, const char *path, struct quota_ref *out,
                     struct error *error)
{
    struct string_buffer choices = {0};
    size_t match_count = 0;
    EACH (group, get_quota_spec(object)->groups)
        EACH (flavor, group->flavors)
            EACH (quota, flavor->resources) {
                struct quota_ref ref = {.flavor = flavor->name, .resource = quota->name};
                string_buffer_printf(&choices, "%s%s/%s",
                                     string_buffer_length(&choices) ? ", " : "", ref.flavor,
                                     ref.resource);
                if (match_path(path, &ref) && !match_count++)
                    *out = ref;
            }
    if (match_count != 1)
        error_set(error, "expected one FLAVOR/RESOURCE of %s (%.300s), got '%s'", object->name,
                  string_buffer_get(&choices), path);
    string_buffer_free(&choices);
    return match_count == 1 &&
           (out->field == QUOTA_FIELD_NOMINAL || get_quota_spec(object)->cohort ||
            error_set(error, "%s has no parent cohort, so it cannot have a %s", object->name,
                      quota_field_names[out->field]));
}

/* Returns a mutable copy of the non-empty `list`. */
#define COPY_LIST(arena, list)                                                                     \
    arena_copy(arena, list, sizeof *(list) + (list)->count * sizeof *(list)->items)

static void set_flavor_value(struct arena *arena, struct flavor_quota *flavor, struct quota_ref ref,
                             int64_t milli)
{
    struct flavor_resource_quotas *quotas = COPY_LIST(arena, flavor->resources);
    flavor->resources = quotas;
    for (struct flavor_resource_quota *quota = quotas->items; quota < quotas->items + quotas->count;
         quota++) {
        int64_t *fields[] = {&quota->nominal, &quota->borrowing_limit, &quota->lending_limit};
        if (quota->name == ref.resource)
            *fields[ref.field] = milli;
    }
}

struct object *quota_object_with_value(struct arena *arena, const struct object *object,
                                       struct quota_ref ref, int64_t milli)
{
    struct object *copy =
        arena_copy(arena, object,
                   object->kind == KIND_COHORT ? sizeof(struct cohort_object)
                                               : sizeof(struct cluster_queue_object));
    struct resource_groups *groups = COPY_LIST(arena, get_quota_spec(object)->groups);
    get_quota_spec(copy)->groups = groups;
    for (size_t group = 0; group < groups->count; group++) {
        struct flavor_quotas *flavors = COPY_LIST(arena, groups->items[group].flavors);
        groups->items[group].flavors = flavors;
        for (size_t i = 0; i < flavors->count; i++)
            if (flavors->items[i].name == ref.flavor)
                set_flavor_value(arena, &flavors->items[i], ref, milli);
    }
    return copy;
}
