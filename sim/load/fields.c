/* Table-driven readers for maps, lists and enums. */
#include "engine/base/bitset.h"
#include "sim/load/reader.h"
#include "sim/load/served_apis.h"
#include "sim/load/suggestion.h"

static bool is_parsed(const struct field *field)
{
    return field->read || field->choices || field->nested;
}

static const struct field *find_field(const struct field *fields, const char *key)
{
    char first = key[0];
    for (const struct field *field = fields; field->key; field++)
        if (field->key[0] == first && strcmp(field->key, key) == 0 && is_parsed(field))
            return field;
    return NULL;
}

const struct field *fields_find_kept(const struct field *fields, const char *key)
{
    for (const struct field *field = fields; field->key; field++)
        if ((field->kept || is_parsed(field)) && word_list_contains(key, field->key))
            return field;
    return NULL;
}

static bool is_accepted(const struct field *fields, const char *key)
{
    for (const struct field *field = fields; field->key; field++)
        if (!is_parsed(field) && word_list_contains(key, field->key))
            return true;
    return false;
}

/* Returns the key of the nested map that has the field `key`, to diagnose wrong indentation. */
static const char *find_parent_key(const struct field *fields, const char *key)
{
    for (const struct field *field = fields; field->key; field++)
        if (field->nested && find_field(field->nested, key))
            return field->key;
    return NULL;
}

/* Records the error and returns the closest row, or NULL. */
static const struct field *reject_unknown_field(struct reader *in, const struct value *value,
                                                const struct field *fields)
{
    struct suggestion suggestion = {.word = value->key};
    const struct field *suggested = NULL;
    for (const struct field *field = fields; field->key; field++) {
        suggestion_add_candidates(&suggestion, field->key);
        suggested = suggestion.best == field->key ? field : suggested;
    }
    const char *parent_key = find_parent_key(fields, value->key);
    if (parent_key)
        reader_fail(in, value, "unknown field; it belongs under '%s'", parent_key);
    else
        reader_fail_unknown(in, value, "unknown field", &suggestion);
    return suggested;
}

static bool read_field(struct reader *in, const struct value *value, const struct field *field,
                       void *out)
{
    if (value->length > MAX_ENTRIES && in->limit_entries && value_has_children(value))
        return reader_fail(in, value, "exceeds the limit of %d entries", MAX_ENTRIES);
    if (field->nested)
        return read_fields(in, value, field->nested, out);
    void *member = (char *)out + field->offset;
    return field->choices ? read_choice(in, value, field->choices, member)
                          : field->read(in, value, member);
}

bool read_fields(struct reader *in, const struct value *map, const struct field *fields, void *out)
{
    if (!reader_expect(in, map, VALUE_MAP))
        return false;
    bool ok = true;
    uint64_t seen = 0;
    EACH_CHILD (value, map) {
        if (value->repeated && in->reject_duplicate_keys)
            ok = reader_fail(in, value, "the field is given twice");
        const struct field *field = find_field(fields, value->key);
        if (field && value->type == VALUE_NULL)
            continue;
        if (field && !reader_is_enabled(in, field->gate)) {
            report_dropped_field(in, value, field->gate);
        } else if (field) {
            ok &= read_field(in, value, field, out);
        } else if ((!in->trusted || in->reject_unknown) && !is_accepted(fields, value->key)) {
            /* Report a typo once: the suggested field is not also reported as missing. */
            field = reject_unknown_field(in, value, fields);
            ok = false;
        }
        seen |= field ? bit_mask((int)(field - fields)) : 0;
    }
    for (const struct field *field = fields; field->key; field++)
        if (field->required && !(seen & bit_mask((int)(field - fields))))
            ok = reader_fail_field(in, map, field->key, "required");
    return ok;
}

bool read_list(struct reader *in, const struct value *list, field_reader *read_item,
               size_t item_size, void *out)
{
    if (!reader_expect(in, list, VALUE_LIST))
        return false;
    char *items = reader_alloc_scratch(in, list->length, item_size);
    bool ok = true;
    for (size_t i = 0; i < list->length; i++)
        ok &= read_item(in, &list->children[i], items + i * item_size);
    const void *interned = intern_list(in->interner, items, list->length, item_size);
    memcpy(out, (const void *)&interned, sizeof interned);
    return ok;
}

bool read_choice(struct reader *in, const struct value *value, const char *const *names, void *out)
{
    for (int index = 0; value->type == VALUE_STRING && names[index]; index++) {
        if (strcmp(names[index], value->text) == 0) {
            memcpy(out, &index, sizeof index);
            return true;
        }
    }
    struct string_buffer message = {0};
    for (const char *const *name = names; *name; name++) {
        const char *separator = name[1] ? ", " : " or ";
        if (**name)
            string_buffer_printf(&message, "%s%s",
                                 string_buffer_length(&message) ? separator : "expected ", *name);
    }
    reader_reject(in, value, string_buffer_get(&message));
    string_buffer_free(&message);
    return false;
}

bool read_either(struct reader *in, const struct value *value, const char *false_name,
                 const char *true_name, void *out)
{
    const char *const names[] = {false_name, true_name, NULL};
    int index = 0;
    bool ok = read_choice(in, value, names, &index);
    *(bool *)out = index;
    return ok;
}
