#include "sim/load/value.h"
#include "sim/load/reader.h"

#include <string.h>

/* Kept apart from value_find, which then saves no registers unless a first character matches. */
static __attribute__((noinline)) const struct value *
find_entry(const struct value *entry, const struct value *end, const char *key)
{
    for (; entry != end; entry++)
        if (entry->key[0] == key[0] && strcmp(entry->key, key) == 0)
            return entry;
    return NULL;
}

const struct value *value_find(const struct value *map, const char *key)
{
    if (!map || map->type != VALUE_MAP)
        return NULL;
    EACH_CHILD (child, map)
        if (child->key[0] == key[0])
            return find_entry(child, child_end, key);
    return NULL;
}

const char *value_find_string(const struct value *map, const char *key)
{
    const struct value *value = value_find(map, key);
    return value && value->type == VALUE_STRING && value->length ? value->text : NULL;
}

static const struct value *copy_values(struct arena *arena, const struct value *values,
                                       uint32_t count)
{
    struct value *copies = arena_copy(arena, values, count * sizeof *values);
    for (struct value *copy = copies; copy != copies + count; copy++) {
        if (copy->key)
            copy->key = arena_copy_string(arena, copy->key, strlen(copy->key));
        if (value_has_children(copy))
            copy->children = copy_values(arena, copy->children, copy->length);
        else
            copy->text = arena_copy_string(arena, copy->text, copy->length);
    }
    return copies;
}

const struct value *value_copy(struct arena *arena, const struct value *value)
{
    return value ? copy_values(arena, value, 1) : NULL;
}

bool value_field_equals(const struct value *map, const char *key, const char *text)
{
    const char *found = value_find_string(map, key);
    return found && strcmp(found, text) == 0;
}
