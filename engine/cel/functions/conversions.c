/* int(), uint(), double(), string(), bool() and dyn(). */
#include "engine/cel/functions/signatures.h"

#include <glib.h>
#include <math.h>

static struct cel_value report_failure(const struct cel_call *call)
{
    return cel_fail(call->context, "type conversion error from 'string' to '%s'", call->node->name);
}

static struct cel_value get_argument(const struct cel_call *call)
{
    return call->arguments[0];
}

static struct cel_value convert_to_int(const struct cel_call *call)
{
    const struct cel_value *value = call->arguments;
    gint64 number;
    if (value->kind == CEL_KIND_STRING)
        return g_ascii_string_to_signed(value->text, 10, INT64_MIN, INT64_MAX, &number, NULL)
                   ? CEL_INT(number)
                   : report_failure(call);
    if (value->kind == CEL_KIND_DOUBLE)
        return fabs(value->real) < 0x1p63 ? CEL_INT((int64_t)value->real)
                                          : CEL_FAILURE("integer overflow");
    return cel_widen_integer(value) <= INT64_MAX ? CEL_INT(value->integer)
                                                 : CEL_FAILURE("integer overflow");
}

static struct cel_value convert_to_uint(const struct cel_call *call)
{
    const struct cel_value *value = call->arguments;
    guint64 number;
    if (value->kind == CEL_KIND_STRING)
        return g_ascii_string_to_unsigned(value->text, 10, 0, UINT64_MAX, &number, NULL)
                   ? CEL_UINT(number)
                   : report_failure(call);
    if (value->kind == CEL_KIND_DOUBLE && value->real >= 0 && value->real < 0x1p64)
        return CEL_UINT((uint64_t)value->real);
    if (value->kind != CEL_KIND_DOUBLE && cel_widen_integer(value) >= 0)
        return CEL_UINT(value->unsigned_integer);
    return CEL_FAILURE("unsigned integer overflow");
}

static struct cel_value convert_to_double(const struct cel_call *call)
{
    const struct cel_value *value = call->arguments;
    if (value->kind != CEL_KIND_STRING)
        return CEL_DOUBLE(cel_convert_to_double(value));
    char *end;
    double number = g_ascii_strtod(value->text, &end);
    if (*end || !*value->text || g_ascii_isspace(*value->text))
        return report_failure(call);
    if (!isfinite(number) || strpbrk(value->text, "xX"))
        return cel_fail_unsupported(call->context, "double() of a non-decimal or infinite number");
    return CEL_DOUBLE(number);
}

static struct cel_value convert_to_string(const struct cel_call *call)
{
    return cel_convert_to_string(call->context, call->arguments);
}

static struct cel_value parse_bool(const struct cel_call *call)
{
    static const char *const spellings[][2] = {
        {"0", "1"}, {"f", "t"}, {"F", "T"}, {"false", "true"}, {"False", "True"}, {"FALSE", "TRUE"},
    };
    for (size_t i = 0; i < COUNT_OF(spellings); i++)
        for (size_t value = 0; value < 2; value++)
            if (strcmp(call->arguments[0].text, spellings[i][value]) == 0)
                return CEL_BOOL(value);
    return report_failure(call);
}

#define CONVERSION(name, result, source, function)                                                 \
    {                                                                                              \
        name, CEL_CONVERSION, result, {source}, function                                           \
    }
#define CONVERSIONS(name, result, function)                                                        \
    CONVERSION(name, result, INT_TYPE, function), CONVERSION(name, result, UINT_TYPE, function),   \
        CONVERSION(name, result, DOUBLE_TYPE, function),                                           \
        CONVERSION(name, result, STRING_TYPE, function)

const struct cel_overload cel_conversions[] = {
    CONVERSIONS("int", INT_TYPE, convert_to_int),
    CONVERSIONS("uint", UINT_TYPE, convert_to_uint),
    CONVERSIONS("double", DOUBLE_TYPE, convert_to_double),
    CONVERSIONS("string", STRING_TYPE, convert_to_string),
    CONVERSION("string", STRING_TYPE, BOOL_TYPE, convert_to_string),
    CONVERSION("bool", BOOL_TYPE, BOOL_TYPE, get_argument),
    CONVERSION("bool", BOOL_TYPE, STRING_TYPE, parse_bool),
    CONVERSION("dyn", CEL_TYPE(DYN), TYPE_A, get_argument),
    {0},
};
