#include "engine/cel/types.h"

#define SIMPLE(name) [CEL_KIND_##name] = {.kind = CEL_KIND_##name}

const struct cel_type cel_simple_types[] = {
    SIMPLE(BOOL),     SIMPLE(INT),         SIMPLE(UINT),        SIMPLE(DOUBLE), SIMPLE(STRING),
    SIMPLE(QUANTITY), SIMPLE(VERSION),     SIMPLE(DEVICE),      SIMPLE(ANY),    SIMPLE(DYN),
    SIMPLE(UNBOUND),  SIMPLE(PARAMETER_A), SIMPLE(PARAMETER_B),
};

const struct cel_type *cel_type_create(struct arena *arena, enum cel_kind kind,
                                       const struct cel_type *first, const struct cel_type *second)
{
    return arena_copy(arena, &(struct cel_type){kind, {first, second}}, sizeof(struct cel_type));
}

bool cel_type_is_dynamic(const struct cel_type *type)
{
    return type->kind == CEL_KIND_ANY || type->kind == CEL_KIND_DYN ||
           type->kind == CEL_KIND_UNBOUND;
}

static bool is_parameter(const struct cel_type *type)
{
    return type->kind >= CEL_KIND_PARAMETER_A;
}

/* Returns true if `a` and `b` have the same kind and `relation` holds between their parameters. */
static bool relate_parameters(const struct cel_type *a, const struct cel_type *b,
                              bool (*relation)(const struct cel_type *, const struct cel_type *))
{
    if (a->kind != b->kind)
        return false;
    for (size_t i = 0; i < 2 && a->parameters[i]; i++)
        if (!relation(a->parameters[i], b->parameters[i]))
            return false;
    return true;
}

bool cel_type_equals(const struct cel_type *a, const struct cel_type *b)
{
    return a->kind == CEL_KIND_UNBOUND || b->kind == CEL_KIND_UNBOUND ||
           relate_parameters(a, b, cel_type_equals);
}

static bool is_assignable(const struct cel_type *a, const struct cel_type *b)
{
    return cel_type_is_dynamic(a) || cel_type_is_dynamic(b) ||
           relate_parameters(a, b, is_assignable);
}

/* Returns true if `a` is the better description of values of both types. */
static bool is_more_general(const struct cel_type *a, const struct cel_type *b)
{
    if (a->kind == CEL_KIND_UNBOUND || b->kind == CEL_KIND_UNBOUND)
        return b->kind == CEL_KIND_UNBOUND;
    return cel_type_is_dynamic(a) || relate_parameters(a, b, is_more_general);
}

bool cel_type_match(const struct cel_type *parameter, const struct cel_type *argument,
                    struct cel_bindings *bindings)
{
    if (is_parameter(parameter)) {
        const struct cel_type **bound = &bindings->types[parameter->kind - CEL_KIND_PARAMETER_A];
        if (*bound && !is_assignable(*bound, argument))
            return false;
        if (!*bound || is_more_general(argument, *bound))
            *bound = argument;
        return true;
    }
    if (cel_type_is_dynamic(parameter) || cel_type_is_dynamic(argument))
        return true;
    if (parameter->kind != argument->kind)
        return false;
    for (size_t i = 0; i < 2 && parameter->parameters[i]; i++)
        if (!cel_type_match(parameter->parameters[i], argument->parameters[i], bindings))
            return false;
    return true;
}

const struct cel_type *cel_type_substitute(struct arena *arena, const struct cel_type *type,
                                           const struct cel_bindings *bindings)
{
    if (is_parameter(type)) {
        const struct cel_type *bound = bindings->types[type->kind - CEL_KIND_PARAMETER_A];
        return bound ? bound : CEL_TYPE(UNBOUND);
    }
    if (!type->parameters[0])
        return type;
    const struct cel_type *second = type->parameters[1];
    return cel_type_create(arena, type->kind,
                           cel_type_substitute(arena, type->parameters[0], bindings),
                           second ? cel_type_substitute(arena, second, bindings) : NULL);
}

size_t cel_type_count_nodes(const struct cel_type *type)
{
    size_t count = 1;
    for (size_t i = 0; i < 2 && type->parameters[i]; i++)
        count += cel_type_count_nodes(type->parameters[i]);
    return count;
}

const char *cel_kind_get_name(enum cel_kind kind)
{
    static const char *const names[] = {
        [CEL_KIND_BOOL] = "bool",
        [CEL_KIND_INT] = "int",
        [CEL_KIND_UINT] = "uint",
        [CEL_KIND_DOUBLE] = "double",
        [CEL_KIND_STRING] = "string",
        [CEL_KIND_QUANTITY] = "kubernetes.Quantity",
        [CEL_KIND_VERSION] = "kubernetes.Semver",
        [CEL_KIND_LIST] = "list",
        [CEL_KIND_MAP] = "map",
        [CEL_KIND_OPTIONAL] = "optional_type",
        [CEL_KIND_ERROR] = "error",
        [CEL_KIND_DEVICE] = "kubernetes.DRADevice",
        [CEL_KIND_ANY] = "any",
    };
    return kind < COUNT_OF(names) ? names[kind] : "dyn";
}

void cel_type_format(struct string_buffer *out, const struct cel_type *type)
{
    string_buffer_append(out, cel_kind_get_name(type->kind));
    for (size_t i = 0; i < 2 && type->parameters[i]; i++) {
        string_buffer_append(out, i ? ", " : "(");
        cel_type_format(out, type->parameters[i]);
    }
    if (type->parameters[0])
        string_buffer_append(out, ")");
}
