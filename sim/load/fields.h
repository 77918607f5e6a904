/* Field tables. A table is the only description of a map: read_fields parses by it, `snapshot`
 * keeps and anonymizes fields by it, and docs/scenario.schema.json is generated from it.
 *
 *     static const struct field taint_fields[] = {
 *         REQUIRED("key", read_qualified_name, struct taint, key, REDACT(NONE)),
 *         OPTIONAL("value", read_label_value, struct taint, value, REDACT(NAME)),
 *         REQUIRED_CHOICE("effect", taint_effect_names, struct taint, effect),
 *         ACCEPTED("timeAdded"),
 *         {0},
 *     };
 *
 * Each row macro accepts any of the attribute macros after its own arguments. */
#pragma once

#include "engine/model/features.h"
#include "sim/load/value.h"

#include <stddef.h>

struct reader;

/* Parses one type of value into `out`. On an error, records it in `in` and returns false. */
typedef bool field_reader(struct reader *in, const struct value *value, void *out);

/* Returns true if a snapshot keeps `value`, a child of the map or list `parent`. */
typedef bool field_filter(const struct value *parent, const struct value *value);

/* How a snapshot writes a field, or each item of a list. Only strings are anonymized, so a number
 * or a boolean needs no class, and neither does a CHOICE. */
enum redaction {
    REDACT_OPAQUE, /* the default: each string becomes one pseudonym, which preserves equality */
    REDACT_NONE,   /* the whole subtree is copied verbatim */
    REDACT_NAME,   /* names and label values: each word becomes a pseudonym */
    REDACT_NAME_BY_RESOURCE, /* a map from resource names to REDACT_NAME values */
    REDACT_KEY,      /* label and taint keys, drivers, schedulers: only well-known ones are kept */
    REDACT_IMAGE,    /* a container image reference */
    REDACT_DEVICE,   /* copied verbatim after sim/snapshot/device_documents.h has rewritten it */
    REDACT_CONTENT,  /* the map is written even if empty, and only with its CHILDREN */
    REDACT_TEMPLATE, /* a pod template: reduced to its children, with its fingerprint preserved */
};

/* A row with `read`, `choices` or `nested` is parsed by read_fields. In any other row, `key` is a
 * space-separated list of names that read_fields accepts and skips. */
struct field {
    const char *key;
    field_reader *read;
    const char *const *choices;
    const struct field *nested;
    size_t offset;
    feature_gate_t gate;
    bool required;

    bool kept; /* a snapshot keeps every parsed row, and others only if this is set */
    enum redaction redaction;
    field_filter *filter;
    const struct field *children;

    const char *description, *schema;
    const struct field *element;
};

/* clang-format off */

/* Rows */

#define OPTIONAL(name, reader, type, ...) MEMBER_ROW(name, .read = (reader), type, __VA_ARGS__, )
#define REQUIRED(name, reader, type, ...) OPTIONAL(name, reader, type, __VA_ARGS__, IS_REQUIRED)

/* An enum: stores the index of the value in `names`, as read_choice does. */
#define CHOICE(name, names, type, ...) MEMBER_ROW(name, .choices = (names), type, __VA_ARGS__, )
#define REQUIRED_CHOICE(name, names, type, ...) CHOICE(name, names, type, __VA_ARGS__, IS_REQUIRED)

/* (name, table): a map whose fields are stored in the same struct. */
#define NESTED(name, ...) {.key = (name), .nested = __VA_ARGS__}
#define REQUIRED_NESTED(name, ...) NESTED(name, __VA_ARGS__, IS_REQUIRED)

/* (name, reader): the reader receives the whole struct. */
#define CUSTOM(name, ...) {.key = (name), .read = __VA_ARGS__}

/* (names): valid fields that read_fields skips and a snapshot drops. */
#define ACCEPTED(...) {.key = __VA_ARGS__}

/* (names): fields that read_fields skips and a snapshot keeps, such as those that a reader looks up
 * with value_find. */
#define KEPT(...) {.key = __VA_ARGS__, .kept = true}

#define MEMBER_ROW(name, parser, type, member, ...) \
    {.key = (name), parser, .offset = offsetof(type, member), __VA_ARGS__}

/* Attributes */

#define IS_REQUIRED .required = true
#define REDACT(class) .redaction = REDACT_##class
#define KEEP_IF(predicate) .filter = (predicate)

/* The table of the map, or of each item of the list, when the row is not NESTED. */
#define CHILDREN(table) .children = (table)

/* While this member of `struct features` is off, the field is dropped, with a caveat. */
#define GATE(member) .gate = FEATURE_GATE(member)

/* For the Scenario's schema: a description; JSON Schema keywords, as the entries of a YAML flow map,
 * where the row does not imply them; and the attributes of each list item or map value. */
#define DESCRIPTION(text) .description = (text)
#define SCHEMA(keywords) .schema = (keywords)
#define ELEMENT(...) .element = &(const struct field){__VA_ARGS__}

/* clang-format on */

/* Returns the table of the fields within `field`, or NULL. */
static inline const struct field *field_get_children(const struct field *field)
{
    return field->nested ? field->nested : field->children;
}

/* Returns the row of `fields` under which a snapshot keeps `key`, or NULL if it drops the key. */
const struct field *fields_find_kept(const struct field *fields, const char *key);
