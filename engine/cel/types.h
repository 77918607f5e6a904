/* Static types, and the rules that relate them. */
#pragma once

#include "engine/base/arena.h"
#include "engine/base/string_buffer.h"

#include <stdbool.h>

enum cel_kind {
    CEL_KIND_BOOL,
    CEL_KIND_INT,
    CEL_KIND_UINT,
    CEL_KIND_DOUBLE,
    CEL_KIND_STRING,
    CEL_KIND_QUANTITY,
    CEL_KIND_VERSION,
    CEL_KIND_LIST,
    CEL_KIND_MAP,
    CEL_KIND_OPTIONAL,
    CEL_KIND_ERROR, /* only values have it; only types have the kinds below */
    CEL_KIND_DEVICE,
    CEL_KIND_ANY, /* an attribute: like dyn, but also valid as a selector's result */
    CEL_KIND_DYN,
    CEL_KIND_UNBOUND,     /* the element of an empty literal */
    CEL_KIND_PARAMETER_A, /* the type parameters of an overload */
    CEL_KIND_PARAMETER_B,
};

struct cel_type {
    enum cel_kind kind;
    const struct cel_type *parameters[2]; /* the element, or the key and the value */
};

extern const struct cel_type cel_simple_types[];

/* CEL_TYPE(INT) is a constant. So are the others, in a static initializer. */
#define CEL_TYPE(kind) (&cel_simple_types[CEL_KIND_##kind])
#define CEL_LIST_OF(element) (&(const struct cel_type){CEL_KIND_LIST, {element}})
#define CEL_MAP_OF(key, value) (&(const struct cel_type){CEL_KIND_MAP, {key, value}})
#define CEL_OPTIONAL_OF(element) (&(const struct cel_type){CEL_KIND_OPTIONAL, {element}})

/* The types of an overload's parameters A and B, NULL until an argument binds them. */
struct cel_bindings {
    const struct cel_type *types[2];
};

const struct cel_type *cel_type_create(struct arena *arena, enum cel_kind kind,
                                       const struct cel_type *first, const struct cel_type *second);

bool cel_type_is_dynamic(const struct cel_type *type);

/* An unbound type equals every type. */
bool cel_type_equals(const struct cel_type *a, const struct cel_type *b);

/* Returns true if `argument` is assignable to `parameter`, and updates `bindings`. */
bool cel_type_match(const struct cel_type *parameter, const struct cel_type *argument,
                    struct cel_bindings *bindings);

/* Returns `type` with its parameters A and B replaced by their `bindings`. */
const struct cel_type *cel_type_substitute(struct arena *arena, const struct cel_type *type,
                                           const struct cel_bindings *bindings);

size_t cel_type_count_nodes(const struct cel_type *type);
const char *cel_kind_get_name(enum cel_kind kind);
void cel_type_format(struct string_buffer *out, const struct cel_type *type);
