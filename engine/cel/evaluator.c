/* Evaluates a checked tree. An error is a value, which most nodes return as soon as an operand has
 * it. Upstream: cel-go's interpreter. */
#include "engine/cel/ast.h"
#include "engine/cel/device.h"
#include "engine/cel/functions/functions.h"

#include <math.h>

struct variable {
    const char *name;
    struct cel_value value;
    const struct variable *outer;
};

static struct cel_value evaluate_node(struct cel_context *context, const struct cel_node *node,
                                      const struct variable *variables);

/* Returns a bool or an error. */
static struct cel_value evaluate_condition(struct cel_context *context, const struct cel_node *node,
                                           const struct variable *variables)
{
    struct cel_value value = evaluate_node(context, node, variables);
    return value.kind == CEL_KIND_BOOL || value.kind == CEL_KIND_ERROR ? value : CEL_NO_OVERLOAD;
}

/* Evaluates the operands of `node` into `values`. Returns the first error among them, or NULL. */
static const struct cel_value *evaluate_operands(struct cel_context *context,
                                                 const struct cel_node *node,
                                                 const struct variable *variables,
                                                 struct cel_value *values)
{
    for (size_t i = 0; i < node->operand_count; i++) {
        values[i] = evaluate_node(context, node->operands[i], variables);
        if (values[i].kind == CEL_KIND_ERROR)
            return &values[i];
    }
    return NULL;
}

/* Returns the member `key` of `container`, or NULL if there is none. */
static const struct cel_value *find_member(struct cel_context *context,
                                           const struct cel_value *container,
                                           const struct cel_value *key)
{
    static const struct cel_value empty_map = {.kind = CEL_KIND_MAP};
    if (container->kind == CEL_KIND_MAP) {
        const struct cel_value *value = cel_find_key(context, container, key);
        return value || !container->has_default ? value : &empty_map;
    }
    if (container->kind != CEL_KIND_LIST)
        return NULL;
    double index = cel_convert_to_double(key);
    return index >= 0 && index < container->count ? &container->items[(size_t)index] : NULL;
}

static bool is_list_index(const struct cel_value *key)
{
    return cel_is_number(key) && (key->kind != CEL_KIND_DOUBLE || key->real == floor(key->real));
}

static struct cel_value evaluate_access(struct cel_context *context, const struct cel_node *node,
                                        const struct variable *variables)
{
    struct cel_value container = evaluate_node(context, node->operands[0], variables);
    if (container.kind == CEL_KIND_ERROR)
        return container;
    bool is_chained = container.kind == CEL_KIND_OPTIONAL;
    if (is_chained && !container.count)
        return node->kind == CEL_NODE_HAS ? CEL_BOOL(false) : container;
    if (is_chained)
        container = *container.items;
    struct cel_value key = evaluate_node(context, node->operands[1], variables);
    if (key.kind == CEL_KIND_ERROR)
        return key;
    if (key.kind > CEL_KIND_STRING)
        return cel_fail_unsupported(context, "a key that is not a bool, a number or a string");
    if (container.kind == CEL_KIND_LIST && !is_list_index(&key))
        return cel_fail(context, "unsupported index type '%s' in list",
                        cel_kind_get_name(key.kind));
    const struct cel_value *member = find_member(context, &container, &key);
    if (node->kind == CEL_NODE_HAS)
        return CEL_BOOL(member != NULL);
    if (is_chained || node->is_optional)
        return cel_create_optional(context, member);
    if (member)
        return *member;
    return cel_fail(context, "%s: %s",
                    container.kind == CEL_KIND_LIST ? "index out of bounds" : "no such key",
                    cel_convert_to_string(context, &key).text);
}

/* or() and orValue() evaluate their argument only if the receiver is empty. */
static struct cel_value evaluate_alternative(struct cel_context *context,
                                             const struct cel_node *node,
                                             const struct variable *variables)
{
    struct cel_value receiver = evaluate_node(context, node->operands[0], variables);
    if (receiver.kind != CEL_KIND_OPTIONAL)
        return receiver;
    if (!receiver.count)
        return evaluate_node(context, node->operands[1], variables);
    return node->overloads->result->kind == CEL_KIND_OPTIONAL ? receiver : *receiver.items;
}

static struct cel_value evaluate_call(struct cel_context *context, const struct cel_node *node,
                                      const struct variable *variables)
{
    if (node->overloads->flags & CEL_ALTERNATIVE)
        return evaluate_alternative(context, node, variables);
    struct cel_value arguments[CEL_MAX_PARAMETERS];
    const struct cel_value *error = evaluate_operands(context, node, variables, arguments);
    return error ? *error : cel_call_function(context, node, arguments);
}

static struct cel_value evaluate_collection(struct cel_context *context,
                                            const struct cel_node *node,
                                            const struct variable *variables)
{
    struct cel_value *items = cel_allocate_values(context, node->operand_count);
    const struct cel_value *error = evaluate_operands(context, node, variables, items);
    if (error)
        return *error;
    if (node->kind == CEL_NODE_LIST)
        return CEL_COLLECTION(LIST, items, (uint32_t)node->operand_count);
    struct cel_value map = CEL_COLLECTION(MAP, items, 0);
    for (size_t i = 0; i < node->operand_count; i += 2) {
        const struct cel_value *earlier = cel_find_key(context, &map, &items[i]);
        size_t index = earlier ? (size_t)(earlier - items) - 1 : 2 * (size_t)map.count++;
        memmove(&items[index], &items[i], 2 * sizeof *items);
    }
    return map;
}

/* Folds `term` into `*result`, the value of an || if `decisive` is true and of an && otherwise.
 * Returns true if that decides it: a decisive term overrides earlier errors. */
static bool fold_term(struct cel_value *result, struct cel_value term, bool decisive)
{
    bool is_decided = term.kind == CEL_KIND_BOOL && term.boolean == decisive;
    if (is_decided || result->kind != CEL_KIND_ERROR)
        *result = term;
    return is_decided;
}

static struct cel_value evaluate_logical(struct cel_context *context, const struct cel_node *node,
                                         const struct variable *variables)
{
    bool decisive = node->kind == CEL_NODE_OR;
    struct cel_value result = CEL_BOOL(!decisive);
    for (size_t i = 0; i < node->operand_count; i++)
        if (fold_term(&result, evaluate_condition(context, node->operands[i], variables), decisive))
            break;
    return result;
}

static struct cel_value get_range_item(const struct cel_value *range, size_t index)
{
    return range->items[range->kind == CEL_KIND_MAP ? 2 * index : index];
}

/* all() and exists() */
static struct cel_value evaluate_quantifier(struct cel_context *context,
                                            const struct cel_node *node,
                                            const struct cel_value *range, struct variable *item)
{
    bool decisive = node->kind == CEL_NODE_EXISTS;
    struct cel_value result = CEL_BOOL(!decisive);
    for (size_t i = 0; i < range->count && !context->fatal_error; i++) {
        item->value = get_range_item(range, i);
        if (fold_term(&result, evaluate_condition(context, node->operands[1], item), decisive))
            break;
    }
    return result;
}

/* exists_one(), filter() and map(). The result is the predicate's last error, or else the first
 * error among the new elements. */
static struct cel_value evaluate_selection(struct cel_context *context, const struct cel_node *node,
                                           const struct cel_value *range, struct variable *item)
{
    bool is_transform = node->kind == CEL_NODE_TRANSFORM;
    struct cel_value *elements = cel_allocate_values(context, is_transform ? range->count : 0);
    struct cel_value error = {0};
    uint32_t count = 0;
    for (size_t i = 0; i < range->count && !context->fatal_error; i++) {
        item->value = get_range_item(range, i);
        struct cel_value is_selected = evaluate_condition(context, node->operands[1], item);
        if (is_selected.kind == CEL_KIND_ERROR)
            error = is_selected;
        if (error.kind == CEL_KIND_ERROR || !is_selected.boolean)
            continue;
        if (is_transform)
            elements[count] = evaluate_node(context, node->operands[2], item);
        if (is_transform && elements[count].kind == CEL_KIND_ERROR)
            error = elements[count];
        count++;
    }
    if (error.kind == CEL_KIND_ERROR)
        return error;
    return is_transform ? CEL_COLLECTION(LIST, elements, count) : CEL_BOOL(count == 1);
}

static struct cel_value evaluate_declaration(struct cel_context *context,
                                             const struct cel_node *node,
                                             const struct variable *variables)
{
    struct cel_value first = evaluate_node(context, node->operands[0], variables);
    struct variable variable = {node->name, first, variables};
    if (node->kind == CEL_NODE_BIND)
        return evaluate_node(context, node->operands[1], &variable);
    if (first.kind == CEL_KIND_ERROR)
        return first;
    if (first.kind != CEL_KIND_LIST && first.kind != CEL_KIND_MAP)
        return cel_fail_unsupported(context, "a comprehension over neither a list nor a map");
    if (node->kind == CEL_NODE_ALL || node->kind == CEL_NODE_EXISTS)
        return evaluate_quantifier(context, node, &first, &variable);
    return evaluate_selection(context, node, &first, &variable);
}

static struct cel_value evaluate_node(struct cel_context *context, const struct cel_node *node,
                                      const struct variable *variables)
{
    if (!cel_add_cost(context, 1))
        return CEL_FAILURE(context->fatal_error);
    switch (node->kind) {
    case CEL_NODE_LITERAL:
        return node->value;
    case CEL_NODE_VARIABLE:
        while (variables->outer && strcmp(variables->name, node->name) != 0)
            variables = variables->outer;
        return variables->value;
    case CEL_NODE_SELECT:
    case CEL_NODE_HAS:
    case CEL_NODE_INDEX:
        return evaluate_access(context, node, variables);
    case CEL_NODE_CALL:
        return evaluate_call(context, node, variables);
    case CEL_NODE_LIST:
    case CEL_NODE_MAP:
        return evaluate_collection(context, node, variables);
    case CEL_NODE_AND:
    case CEL_NODE_OR:
        return evaluate_logical(context, node, variables);
    case CEL_NODE_CONDITIONAL: {
        struct cel_value condition = evaluate_condition(context, node->operands[0], variables);
        if (condition.kind == CEL_KIND_ERROR)
            return condition;
        return evaluate_node(context, node->operands[condition.boolean ? 1 : 2], variables);
    }
    default:
        return evaluate_declaration(context, node, variables);
    }
}

static void describe_wrong_result(struct error *error, enum cel_kind kind)
{
    static const char *const causes[] = {
        [CEL_KIND_INT] = "unsupported type conversion from 'int' to bool",
        [CEL_KIND_STRING] = "unsupported native conversion from string to 'bool'",
        [CEL_KIND_VERSION] = "type conversion error from 'Semver' to 'bool'",
    };
    error_set(error, "CEL result of type %s could not be converted to bool: %s",
              cel_kind_get_name(kind),
              kind < COUNT_OF(causes) && causes[kind] ? causes[kind] : "type conversion error");
}

enum cel_result cel_evaluate(const struct cel_program *program, const struct cel_device *device,
                             struct error *error)
{
    struct arena arena = {0};
    struct cel_context context = {.arena = &arena};
    struct variable variable = {"device", cel_create_device(&context, device), NULL};
    struct cel_value value = evaluate_node(&context, program->root, &variable);
    enum cel_result result = CEL_ERROR;
    if (context.fatal_error || value.kind == CEL_KIND_ERROR)
        error_set(error, "%s", context.fatal_error ? context.fatal_error : value.text);
    else if (value.kind != CEL_KIND_BOOL)
        describe_wrong_result(error, value.kind);
    else
        result = value.boolean ? CEL_TRUE : CEL_FALSE;
    arena_free(&arena);
    return result;
}
