/* The functions on quantities and versions. Upstream: k8s.io/apiserver/pkg/cel/library. */
#include "engine/cel/functions/signatures.h"
#include "engine/cel/quantity.h"
#include "engine/cel/version.h"
#include "engine/model/quantity.h"

#include <math.h>

static struct cel_value parse_quantity(const struct cel_call *call)
{
    return cel_parse_quantity(call->context, call->arguments[0].text);
}

static struct cel_value test_quantity(const struct cel_call *call)
{
    return CEL_BOOL(!cel_validate_quantity(call->arguments[0].text));
}

static struct cel_value get_sign(const struct cel_call *call)
{
    return CEL_INT(COMPARE(call->arguments[0].quantity.milli, 0));
}

static struct cel_value test_integer(const struct cel_call *call)
{
    return CEL_BOOL(call->arguments[0].quantity.scale >= 0);
}

static struct cel_value convert_to_integer(const struct cel_call *call)
{
    return test_integer(call).boolean ? CEL_INT(call->arguments[0].quantity.milli / MILLI)
                                      : CEL_FAILURE("cannot convert value to integer");
}

/* Multiplies the mantissa by a power of ten, which rounds as upstream does. */
static struct cel_value convert_to_double(const struct cel_call *call)
{
    int64_t milli = call->arguments[0].quantity.milli;
    int scale = call->arguments[0].quantity.scale;
    if (!milli)
        return CEL_DOUBLE(0);
    double mantissa = (double)roundl(milli * powl(10, -3 - scale));
    return CEL_DOUBLE(mantissa * (scale < 0 ? 1 / pow(10, -scale) : pow(10, scale)));
}

/* add() and sub() */
static struct cel_value add_quantity(const struct cel_call *call)
{
    struct cel_value sum = call->arguments[0];
    const struct cel_value *term = &call->arguments[1];
    bool is_int = term->kind == CEL_KIND_INT;
    __int128 amount = is_int ? (__int128)term->integer * MILLI : term->quantity.milli;
    __int128 total = sum.quantity.milli + (*call->node->name == 's' ? -amount : amount);
    if (total != (int64_t)total)
        return cel_fail_unsupported(call->context, "a quantity larger than 8Pi");
    int scale = is_int ? 0 : term->quantity.scale;
    if (amount)
        sum.quantity.scale = sum.quantity.milli ? MIN(sum.quantity.scale, scale) : scale;
    sum.quantity.milli = (int64_t)total;
    sum.quantity.is_computed = true;
    return sum;
}

static struct cel_value compare_values(const struct cel_call *call)
{
    return cel_compare(&call->arguments[0], &call->arguments[1]);
}

static struct cel_value test_greater(const struct cel_call *call)
{
    return CEL_BOOL(compare_values(call).integer > 0);
}

static struct cel_value test_less(const struct cel_call *call)
{
    return CEL_BOOL(compare_values(call).integer < 0);
}

static struct cel_value parse_version(const struct cel_call *call)
{
    return cel_parse_version(call->context, call->arguments[0].text,
                             call->argument_count == 2 && call->arguments[1].boolean);
}

static struct cel_value test_version(const struct cel_call *call)
{
    return CEL_BOOL(parse_version(call).kind == CEL_KIND_VERSION);
}

static struct cel_value get_major(const struct cel_call *call)
{
    return CEL_INT((int64_t)cel_get_version_number(call->arguments[0].text, 0));
}

static struct cel_value get_minor(const struct cel_call *call)
{
    return CEL_INT((int64_t)cel_get_version_number(call->arguments[0].text, 1));
}

static struct cel_value get_patch(const struct cel_call *call)
{
    return CEL_INT((int64_t)cel_get_version_number(call->arguments[0].text, 2));
}

#define COMPARISONS(name, result, function)                                                        \
    {name, CEL_METHOD, result, {QUANTITY_TYPE, QUANTITY_TYPE}, function},                          \
    {                                                                                              \
        name, CEL_METHOD, result, {VERSION_TYPE, VERSION_TYPE}, function                           \
    }

const struct cel_overload cel_quantity_functions[] = {
    COMPARISONS("compareTo", INT_TYPE, compare_values),
    COMPARISONS("isGreaterThan", BOOL_TYPE, test_greater),
    COMPARISONS("isLessThan", BOOL_TYPE, test_less),
    {"quantity", CEL_GLOBAL, QUANTITY_TYPE, {STRING_TYPE}, parse_quantity},
    {"isQuantity", CEL_GLOBAL, BOOL_TYPE, {STRING_TYPE}, test_quantity},
    {"sign", CEL_GLOBAL, INT_TYPE, {QUANTITY_TYPE}, get_sign},
    {"isInteger", CEL_METHOD, BOOL_TYPE, {QUANTITY_TYPE}, test_integer},
    {"asInteger", CEL_METHOD, INT_TYPE, {QUANTITY_TYPE}, convert_to_integer},
    {"asApproximateFloat", CEL_METHOD, DOUBLE_TYPE, {QUANTITY_TYPE}, convert_to_double},
    {"add", CEL_METHOD, QUANTITY_TYPE, {QUANTITY_TYPE, QUANTITY_TYPE}, add_quantity},
    {"add", CEL_METHOD, QUANTITY_TYPE, {QUANTITY_TYPE, INT_TYPE}, add_quantity},
    {"sub", CEL_METHOD, QUANTITY_TYPE, {QUANTITY_TYPE, QUANTITY_TYPE}, add_quantity},
    {"sub", CEL_METHOD, QUANTITY_TYPE, {QUANTITY_TYPE, INT_TYPE}, add_quantity},
    {"semver", CEL_GLOBAL, VERSION_TYPE, {STRING_TYPE}, parse_version},
    {"semver", CEL_GLOBAL, VERSION_TYPE, {STRING_TYPE, BOOL_TYPE}, parse_version},
    {"isSemver", CEL_GLOBAL, BOOL_TYPE, {STRING_TYPE}, test_version},
    {"isSemver", CEL_GLOBAL, BOOL_TYPE, {STRING_TYPE, BOOL_TYPE}, test_version},
    {"major", CEL_METHOD, INT_TYPE, {VERSION_TYPE}, get_major},
    {"minor", CEL_METHOD, INT_TYPE, {VERSION_TYPE}, get_minor},
    {"patch", CEL_METHOD, INT_TYPE, {VERSION_TYPE}, get_patch},
    {0},
};
