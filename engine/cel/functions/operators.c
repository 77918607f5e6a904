/* Arithmetic, comparison and membership. */
#include "engine/cel/functions/signatures.h"

/* Returns the first character of the operator: '+' for "_+_". */
static char get_operator(const struct cel_call *call)
{
    return call->node->name[1];
}

static struct cel_value narrow_integer(enum cel_kind kind, __int128 number)
{
    if (kind == CEL_KIND_INT)
        return number == (int64_t)number ? CEL_INT((int64_t)number)
                                         : CEL_FAILURE("integer overflow");
    return number == (uint64_t)number ? CEL_UINT((uint64_t)number)
                                      : CEL_FAILURE("unsigned integer overflow");
}

static struct cel_value compute_integer(const struct cel_call *call)
{
    enum cel_kind kind = call->arguments[0].kind;
    __int128 a = cel_widen_integer(&call->arguments[0]), b = cel_widen_integer(&call->arguments[1]);
    switch (get_operator(call)) {
    case '+':
        return narrow_integer(kind, a + b);
    case '-':
        return narrow_integer(kind, a - b);
    case '*':
        /* A product of two uints that wraps here is negative, so it is still out of range. */
        return narrow_integer(kind, (__int128)((unsigned __int128)a * (unsigned __int128)b));
    case '/':
        return b ? narrow_integer(kind, a / b) : CEL_FAILURE("division by zero");
    default:
        if (a == INT64_MIN && b == -1)
            return CEL_FAILURE("integer overflow");
        return b ? narrow_integer(kind, a % b) : CEL_FAILURE("modulus by zero");
    }
}

static struct cel_value compute_double(const struct cel_call *call)
{
    double a = call->arguments[0].real, b = call->arguments[1].real;
    switch (get_operator(call)) {
    case '+':
        return CEL_DOUBLE(a + b);
    case '-':
        return CEL_DOUBLE(a - b);
    case '*':
        return CEL_DOUBLE(a * b);
    default:
        return CEL_DOUBLE(a / b);
    }
}

static struct cel_value negate_value(const struct cel_call *call)
{
    const struct cel_value *value = call->arguments;
    if (value->kind == CEL_KIND_BOOL)
        return CEL_BOOL(!value->boolean);
    if (value->kind == CEL_KIND_DOUBLE)
        return CEL_DOUBLE(-value->real);
    return narrow_integer(CEL_KIND_INT, -cel_widen_integer(value));
}

static struct cel_value concatenate_strings(const struct cel_call *call)
{
    const char *a = call->arguments[0].text, *b = call->arguments[1].text;
    char *text = arena_alloc(call->context->arena, strlen(a) + strlen(b) + 1);
    stpcpy(stpcpy(text, a), b);
    return CEL_STRING(text);
}

static struct cel_value concatenate_lists(const struct cel_call *call)
{
    const struct cel_value *a = &call->arguments[0], *b = &call->arguments[1];
    struct cel_value *items = cel_allocate_values(call->context, a->count + b->count);
    memcpy(items, a->items, a->count * sizeof *items);
    memcpy(items + a->count, b->items, b->count * sizeof *items);
    return CEL_COLLECTION(LIST, items, a->count + b->count);
}

static struct cel_value test_order(const struct cel_call *call)
{
    struct cel_value order = cel_compare(&call->arguments[0], &call->arguments[1]);
    if (order.kind == CEL_KIND_ERROR)
        return order;
    if (!order.integer)
        return CEL_BOOL(call->node->name[2] == '=');
    return CEL_BOOL((order.integer < 0) == (get_operator(call) == '<'));
}

static struct cel_value test_equal(const struct cel_call *call)
{
    return cel_test_equality(call->context, &call->arguments[0], &call->arguments[1]);
}

/* True also where == is an error. */
static struct cel_value test_not_equal(const struct cel_call *call)
{
    return CEL_BOOL(!cel_is_equal(call->context, &call->arguments[0], &call->arguments[1]));
}

static bool is_list_of_literals(const struct cel_node *node)
{
    for (size_t i = 0; i < node->operand_count; i++)
        if (node->operands[i]->kind != CEL_NODE_LITERAL)
            return false;
    return node->kind == CEL_NODE_LIST;
}

static struct cel_value test_in_list(const struct cel_call *call)
{
    const struct cel_value *item = &call->arguments[0], *list = &call->arguments[1];
    /* Upstream turns such a list into a Go map, in which a version cannot be a key. */
    if (item->kind == CEL_KIND_VERSION && is_list_of_literals(call->node->operands[1])) {
        call->context->fatal_error =
            "internal error: runtime error: hash of unhashable type cel.Semver";
        return CEL_FAILURE(call->context->fatal_error);
    }
    for (size_t i = 0; i < list->count; i++)
        if (cel_is_equal(call->context, item, &list->items[i]))
            return CEL_BOOL(true);
    return CEL_BOOL(false);
}

static struct cel_value test_in_map(const struct cel_call *call)
{
    return CEL_BOOL(cel_find_key(call->context, &call->arguments[1], &call->arguments[0]) != NULL);
}

#define BINARY(name, type, function)                                                               \
    {                                                                                              \
        name, CEL_OPERATOR_ERROR, type, {type, type}, function                                     \
    }
#define INTEGER_ARITHMETIC(name)                                                                   \
    BINARY(name, INT_TYPE, compute_integer), BINARY(name, UINT_TYPE, compute_integer)
#define ARITHMETIC(name) INTEGER_ARITHMETIC(name), BINARY(name, DOUBLE_TYPE, compute_double)

#define ORDER(name, left, right)                                                                   \
    {                                                                                              \
        name, CEL_OPERATOR_ERROR, BOOL_TYPE, {left, right}, test_order                             \
    }
#define NUMBER_ORDERS(name, left)                                                                  \
    ORDER(name, left, INT_TYPE), ORDER(name, left, UINT_TYPE), ORDER(name, left, DOUBLE_TYPE)
#define ORDERS(name)                                                                               \
    NUMBER_ORDERS(name, INT_TYPE), NUMBER_ORDERS(name, UINT_TYPE),                                 \
        NUMBER_ORDERS(name, DOUBLE_TYPE), ORDER(name, BOOL_TYPE, BOOL_TYPE),                       \
        ORDER(name, STRING_TYPE, STRING_TYPE)

const struct cel_overload cel_operators[] = {
    {"_==_", CEL_GLOBAL, BOOL_TYPE, {TYPE_A, TYPE_A}, test_equal},
    {"_!=_", CEL_GLOBAL, BOOL_TYPE, {TYPE_A, TYPE_A}, test_not_equal},
    {"!_", CEL_PLAIN_ERROR, BOOL_TYPE, {BOOL_TYPE}, negate_value},
    {"-_", CEL_OPERATOR_ERROR, INT_TYPE, {INT_TYPE}, negate_value},
    {"-_", CEL_OPERATOR_ERROR, DOUBLE_TYPE, {DOUBLE_TYPE}, negate_value},
    {"@in", CEL_PLAIN_ERROR, BOOL_TYPE, {TYPE_A, LIST_A}, test_in_list},
    {"@in", CEL_PLAIN_ERROR, BOOL_TYPE, {TYPE_A, MAP_A_B}, test_in_map},
    ARITHMETIC("_+_"),
    BINARY("_+_", STRING_TYPE, concatenate_strings),
    BINARY("_+_", LIST_A, concatenate_lists),
    ARITHMETIC("_-_"),
    ARITHMETIC("_*_"),
    ARITHMETIC("_/_"),
    INTEGER_ARITHMETIC("_%_"),
    ORDERS("_<_"),
    ORDERS("_<=_"),
    ORDERS("_>_"),
    ORDERS("_>=_"),
    {0},
};
