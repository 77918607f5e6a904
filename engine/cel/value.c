#include "engine/cel/value.h"

#include "engine/cel/cel.h"
#include "engine/cel/version.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

enum {
    BYTES_PER_STEP = 10,
};

struct cel_value cel_fail(struct cel_context *context, const char *format, ...)
{
    struct string_buffer message = {0};
    va_list arguments;
    va_start(arguments, format);
    string_buffer_vprintf(&message, format, arguments);
    va_end(arguments);
    struct cel_value text =
        cel_create_string(context, string_buffer_get(&message), string_buffer_length(&message));
    string_buffer_free(&message);
    return CEL_FAILURE(text.text);
}

struct cel_value cel_fail_unsupported(struct cel_context *context, const char *construct)
{
    struct cel_value error = cel_fail(context, "schedsim does not support %s", construct);
    if (!context->fatal_error)
        context->fatal_error = error.text;
    return error;
}

bool cel_add_cost(struct cel_context *context, size_t cost)
{
    context->cost += cost;
    if (context->cost > CEL_MAX_COST && !context->fatal_error)
        context->fatal_error = "operation cancelled: actual cost limit exceeded";
    return !context->fatal_error;
}

bool cel_add_text_cost(struct cel_context *context, size_t length)
{
    return cel_add_cost(context, length / BYTES_PER_STEP);
}

struct cel_value *cel_allocate_values(struct cel_context *context, size_t count)
{
    cel_add_cost(context, count);
    return arena_alloc(context->arena, count * sizeof(struct cel_value));
}

struct cel_value cel_create_string(struct cel_context *context, const char *text, size_t length)
{
    cel_add_text_cost(context, length);
    return CEL_STRING(arena_copy_string(context->arena, text, length));
}

struct cel_value cel_create_optional(struct cel_context *context, const struct cel_value *value)
{
    if (!value)
        return CEL_COLLECTION(OPTIONAL, NULL, 0);
    return CEL_COLLECTION(OPTIONAL, arena_copy(context->arena, value, sizeof *value), 1);
}

bool cel_is_number(const struct cel_value *value)
{
    return value->kind == CEL_KIND_INT || value->kind == CEL_KIND_UINT ||
           value->kind == CEL_KIND_DOUBLE;
}

__int128 cel_widen_integer(const struct cel_value *number)
{
    return number->kind == CEL_KIND_INT ? (__int128)number->integer : number->unsigned_integer;
}

double cel_convert_to_double(const struct cel_value *number)
{
    return number->kind == CEL_KIND_DOUBLE ? number->real : (double)cel_widen_integer(number);
}

static struct cel_value compare_numbers(const struct cel_value *a, const struct cel_value *b)
{
    if (a->kind != CEL_KIND_DOUBLE && b->kind != CEL_KIND_DOUBLE)
        return CEL_INT(COMPARE(cel_widen_integer(a), cel_widen_integer(b)));
    double left = cel_convert_to_double(a), right = cel_convert_to_double(b);
    if (isnan(left) || isnan(right))
        return CEL_FAILURE("NaN values cannot be ordered");
    return CEL_INT(COMPARE(left, right));
}

struct cel_value cel_compare(const struct cel_value *a, const struct cel_value *b)
{
    if (cel_is_number(a) && cel_is_number(b))
        return compare_numbers(a, b);
    if (a->kind != b->kind)
        return CEL_NO_OVERLOAD;
    switch (a->kind) {
    case CEL_KIND_BOOL:
        return CEL_INT(a->boolean - b->boolean);
    case CEL_KIND_STRING: {
        int order = strcmp(a->text, b->text);
        return CEL_INT(COMPARE(order, 0));
    }
    case CEL_KIND_QUANTITY:
        return CEL_INT(COMPARE(a->quantity.milli, b->quantity.milli));
    case CEL_KIND_VERSION:
        return CEL_INT(cel_compare_versions(a->text, b->text));
    default:
        return CEL_NO_OVERLOAD;
    }
}

/* As upstream, only a definite false makes the elements of two collections differ. */
static bool is_different(struct cel_context *context, const struct cel_value *a,
                         const struct cel_value *b)
{
    struct cel_value equality = cel_test_equality(context, a, b);
    return equality.kind == CEL_KIND_BOOL && !equality.boolean;
}

static bool has_equal_items(struct cel_context *context, const struct cel_value *a,
                            const struct cel_value *b)
{
    if (a->kind != b->kind || a->count != b->count)
        return false;
    bool is_map = a->kind == CEL_KIND_MAP;
    for (size_t i = 0; i < a->count; i++) {
        const struct cel_value *other =
            is_map ? cel_find_key(context, b, &a->items[2 * i]) : &b->items[i];
        if (!other || is_different(context, &a->items[is_map ? 2 * i + 1 : i], other))
            return false;
    }
    return true;
}

struct cel_value cel_test_equality(struct cel_context *context, const struct cel_value *a,
                                   const struct cel_value *b)
{
    bool has_text = a->kind == CEL_KIND_STRING || a->kind == CEL_KIND_VERSION;
    if (!cel_add_text_cost(context, BYTES_PER_STEP + (has_text ? strlen(a->text) : 0)))
        return CEL_BOOL(false);
    if (a->kind == CEL_KIND_OPTIONAL && b->kind == a->kind && a->count && b->count)
        return cel_test_equality(context, a->items, b->items);
    if (a->kind == CEL_KIND_LIST || a->kind == CEL_KIND_MAP || a->kind == CEL_KIND_OPTIONAL)
        return CEL_BOOL(has_equal_items(context, a, b));
    if ((a->kind == CEL_KIND_QUANTITY && (b->kind != a->kind || b->quantity.is_computed)) ||
        (a->kind == CEL_KIND_VERSION && b->kind != a->kind))
        return CEL_NO_OVERLOAD;
    struct cel_value order = cel_compare(a, b);
    return CEL_BOOL(order.kind == CEL_KIND_INT && order.integer == 0);
}

bool cel_is_equal(struct cel_context *context, const struct cel_value *a, const struct cel_value *b)
{
    struct cel_value equality = cel_test_equality(context, a, b);
    return equality.kind == CEL_KIND_BOOL && equality.boolean;
}

const struct cel_value *cel_find_key(struct cel_context *context, const struct cel_value *map,
                                     const struct cel_value *key)
{
    if (key->kind == CEL_KIND_VERSION)
        cel_fail_unsupported(context, "a version as the key of a map");
    for (size_t i = 0; i < map->count; i++)
        if (cel_is_equal(context, &map->items[2 * i], key))
            return &map->items[2 * i + 1];
    return NULL;
}

struct cel_value cel_convert_to_string(struct cel_context *context, const struct cel_value *value)
{
    char digits[24];
    int length;
    if (value->kind == CEL_KIND_STRING)
        return *value;
    if (value->kind == CEL_KIND_BOOL)
        return CEL_STRING(value->boolean ? "true" : "false");
    if (value->kind == CEL_KIND_INT)
        length = snprintf(digits, sizeof digits, "%" PRId64, value->integer);
    else if (value->kind == CEL_KIND_UINT)
        length = snprintf(digits, sizeof digits, "%" PRIu64, value->unsigned_integer);
    else
        return cel_fail_unsupported(
            context, cel_fail(context, "a %s as text", cel_kind_get_name(value->kind)).text);
    return cel_create_string(context, digits, (size_t)length);
}
