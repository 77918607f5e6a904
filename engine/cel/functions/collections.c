/* size(), and the functions on sets and optionals. */
#include "engine/cel/functions/signatures.h"

#include <glib.h>

static struct cel_value get_size(const struct cel_call *call)
{
    const struct cel_value *value = call->arguments;
    return CEL_INT(value->kind == CEL_KIND_STRING ? g_utf8_strlen(value->text, -1) : value->count);
}

/* Returns how many items of the list `items` are in the list `set`. */
static size_t count_members(struct cel_context *context, const struct cel_value *set,
                            const struct cel_value *items)
{
    size_t count = 0;
    for (size_t i = 0; i < items->count && !context->fatal_error; i++) {
        size_t index = 0;
        while (index < set->count && !cel_is_equal(context, &items->items[i], &set->items[index]))
            index++;
        count += index < set->count;
    }
    return count;
}

static struct cel_value test_superset(const struct cel_call *call)
{
    const struct cel_value *sets = call->arguments;
    return CEL_BOOL(count_members(call->context, &sets[0], &sets[1]) == sets[1].count);
}

static struct cel_value test_equivalence(const struct cel_call *call)
{
    const struct cel_value *sets = call->arguments;
    return CEL_BOOL(test_superset(call).boolean &&
                    count_members(call->context, &sets[1], &sets[0]) == sets[0].count);
}

static struct cel_value test_intersection(const struct cel_call *call)
{
    return CEL_BOOL(count_members(call->context, &call->arguments[1], &call->arguments[0]) > 0);
}

static struct cel_value create_optional(const struct cel_call *call)
{
    return cel_create_optional(call->context, call->argument_count ? call->arguments : NULL);
}

static struct cel_value test_presence(const struct cel_call *call)
{
    return CEL_BOOL(call->arguments[0].count > 0);
}

static struct cel_value unwrap_optional(const struct cel_call *call)
{
    const struct cel_value *optional = call->arguments;
    return optional->count ? *optional->items : CEL_FAILURE("optional.none() dereference");
}

#define SIZES(type)                                                                                \
    {"size", CEL_OPERATOR_ERROR, INT_TYPE, {type}, get_size},                                      \
    {                                                                                              \
        "size", CEL_METHOD | CEL_OPERATOR_ERROR, INT_TYPE, {type}, get_size                        \
    }

const struct cel_overload cel_collection_functions[] = {
    SIZES(STRING_TYPE),
    SIZES(LIST_A),
    SIZES(MAP_A_B),
    {"sets.contains", CEL_GLOBAL, BOOL_TYPE, {LIST_A, LIST_A}, test_superset},
    {"sets.equivalent", CEL_GLOBAL, BOOL_TYPE, {LIST_A, LIST_A}, test_equivalence},
    {"sets.intersects", CEL_GLOBAL, BOOL_TYPE, {LIST_A, LIST_A}, test_intersection},
    {"optional.of", CEL_GLOBAL, OPTIONAL_A, {TYPE_A}, create_optional},
    {"optional.none", CEL_GLOBAL, OPTIONAL_A, {NULL}, create_optional},
    {"hasValue", CEL_METHOD, BOOL_TYPE, {OPTIONAL_A}, test_presence},
    {"value", CEL_METHOD, TYPE_A, {OPTIONAL_A}, unwrap_optional},
    {"or", CEL_METHOD | CEL_ALTERNATIVE, OPTIONAL_A, {OPTIONAL_A, OPTIONAL_A}, NULL},
    {"orValue", CEL_METHOD | CEL_ALTERNATIVE, TYPE_A, {OPTIONAL_A, TYPE_A}, NULL},
    {0},
};
