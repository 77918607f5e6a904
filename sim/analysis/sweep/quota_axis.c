#include "sim/analysis/sweep/quota_axis.h"

#include "engine/model/quantity.h"

/* A later version of the object would silently restore the quota of the input. */
static bool is_changed_later(const struct input *input, const struct object *object)
{
    EACH_IN (other, &input->objects)
        if ((*other)->kind == object->kind && (*other)->name == object->name &&
            (*other)->at > object->at)
            return true;
    EACH_IN (event, &input->events)
        if (event->verb == VERB_PATCH && event->kind == object->kind &&
            (event->name ? event->name == object->name
                         : selector_matches(event->selector, object->labels)))
            return true;
    return false;
}

bool quota_axis_resolve(const struct input *input, enum kind kind, const char *path,
                        struct axis *axis, struct error *error)
{
    size_t name_length = strcspn(path, "/");
    symbol_t name = intern_string_sized(input->interner, path, name_length);
    const struct object *found = NULL;
    EACH_IN (object, &input->objects)
        if ((*object)->kind == kind && (*object)->name == name &&
            (!found || (*object)->at <= found->at)) {
            found = *object;
            axis->index = (size_t)(object - input->objects.items);
        }
    if (!found)
        return error_set(error, "the input has no %s '%s'", kind_descriptors[kind].name, name);
    if (is_changed_later(input, found))
        return error_set(error, "the input changes %s during the run; use --vary input", name);
    return quota_ref_parse(found, path + name_length + (path[name_length] == '/'), &axis->quota,
                           error);
}

bool quota_axis_add_quantity(struct axis *axis, symbol_t text, struct error *error)
{
    int64_t milli = 0;
    if (quantity_parse(text, &milli) || milli < 0)
        return error_set(error, "expected a quantity such as 16 or 64Gi, got '%s'", text);
    VECTOR_PUSH(&axis->values, (struct axis_value){.label = text, .number = (double)milli / MILLI});
    return true;
}
