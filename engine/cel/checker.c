/* The type checker. Each check returns the node's type, or NULL after reporting a failure.
 * Upstream: cel-go's checker and validators. */
#include "engine/cel/ast.h"
#include "engine/cel/functions/functions.h"
#include "engine/cel/regex.h"

enum {
    /* cel.bind() can double a type at each level. */
    MAX_TYPE_NODES = 64,
};

struct scope {
    const char *name;
    const struct cel_type *type;
    const struct scope *outer;
};

static const struct cel_type *check_node(struct cel_compiler *compiler, struct cel_node *node,
                                         const struct scope *scope);

/* Reports `cause`, followed by the types of the `count` `nodes`. */
static void *report_types(struct cel_compiler *compiler, const char *position, const char *cause,
                          struct cel_node *const *nodes, size_t count)
{
    struct string_buffer types = {0};
    for (size_t i = 0; i < count; i++) {
        string_buffer_append(&types, i ? ", " : "");
        cel_type_format(&types, nodes[i]->type);
    }
    cel_report_invalid(compiler, position, "%s (%s)", cause, string_buffer_get(&types));
    string_buffer_free(&types);
    return NULL;
}

static void *report_no_overload(struct cel_compiler *compiler, const struct cel_node *node,
                                const char *function)
{
    struct error cause;
    error_set(&cause, "found no matching overload for '%s' applied to", function);
    return report_types(compiler, node->position, cause.text, node->operands, node->operand_count);
}

static bool require_bool(struct cel_compiler *compiler, struct cel_node *node)
{
    return cel_type_match(CEL_TYPE(BOOL), node->type, NULL) ||
           report_types(compiler, node->position, "expected type bool, got", &node, 1);
}

static const struct cel_type *check_variable(struct cel_compiler *compiler,
                                             const struct cel_node *node, const struct scope *scope)
{
    static const char *const type_names[] = {
        "bool", "int",  "uint",      "double", "string",        "bytes",      "list",
        "map",  "type", "null_type", "google", "optional_type", "kubernetes", "net"};
    for (; scope; scope = scope->outer)
        if (strcmp(scope->name, node->name) == 0)
            return scope->type;
    for (size_t i = 0; i < COUNT_OF(type_names); i++)
        if (strcmp(type_names[i], node->name) == 0)
            return cel_report_unsupported(compiler, "the type %s as a value", node->name);
    return cel_report_invalid(compiler, node->position, "undeclared reference to '%s'", node->name);
}

static const struct cel_type *const attributes_type =
    CEL_MAP_OF(CEL_TYPE(STRING), CEL_MAP_OF(CEL_TYPE(STRING), CEL_TYPE(ANY)));
static const struct cel_type *const capacity_type =
    CEL_MAP_OF(CEL_TYPE(STRING), CEL_MAP_OF(CEL_TYPE(STRING), CEL_TYPE(QUANTITY)));

static const struct cel_type *check_device_field(struct cel_compiler *compiler,
                                                 const struct cel_node *node)
{
    if (strcmp(node->name, "driver") == 0)
        return CEL_TYPE(STRING);
    if (strcmp(node->name, "attributes") == 0)
        return attributes_type;
    if (strcmp(node->name, "capacity") == 0)
        return capacity_type;
    if (strcmp(node->name, "allowMultipleAllocations") == 0 &&
        compiler->options.consumable_capacity)
        return CEL_TYPE(BOOL);
    return cel_report_invalid(compiler, node->position, "undefined field '%s'", node->name);
}

/* Returns the type of the field or element of `container` that `node` names. */
static const struct cel_type *check_member(struct cel_compiler *compiler, struct cel_node *node,
                                           const struct cel_type *container)
{
    if (cel_type_is_dynamic(container))
        return CEL_TYPE(DYN);
    if (node->kind != CEL_NODE_INDEX) {
        if (container->kind == CEL_KIND_DEVICE)
            return check_device_field(compiler, node);
        if (container->kind == CEL_KIND_MAP)
            return container->parameters[1];
        return report_types(compiler, node->position, "field selection needs a map, got",
                            node->operands, 1);
    }
    const struct cel_type *key = node->operands[1]->type;
    if (container->kind == CEL_KIND_LIST && cel_type_match(CEL_TYPE(INT), key, NULL))
        return container->parameters[0];
    if (container->kind == CEL_KIND_MAP && cel_type_match(container->parameters[0], key, NULL))
        return container->parameters[1];
    return report_no_overload(compiler, node, "_[_]");
}

static const struct cel_type *check_access(struct cel_compiler *compiler, struct cel_node *node)
{
    const struct cel_type *container = node->operands[0]->type;
    bool is_chained = container->kind == CEL_KIND_OPTIONAL;
    const struct cel_type *member =
        check_member(compiler, node, is_chained ? container->parameters[0] : container);
    if (!member)
        return NULL;
    if (node->kind == CEL_NODE_HAS)
        return is_chained ? cel_report_unsupported(compiler, "has() of a field of an optional")
                          : CEL_TYPE(BOOL);
    if (is_chained || node->is_optional)
        return cel_type_create(compiler->arena, CEL_KIND_OPTIONAL, member, NULL);
    return member;
}

/* Returns the type that every `step`th operand from index `first` must have. */
static const struct cel_type *check_elements(struct cel_compiler *compiler,
                                             const struct cel_node *node, size_t first, size_t step)
{
    struct cel_bindings bindings = {0};
    for (size_t i = first; i < node->operand_count; i += step) {
        struct cel_node *pair[] = {node->operands[first], node->operands[i]};
        if (!cel_type_equals(pair[0]->type, pair[1]->type) ||
            !cel_type_match(CEL_TYPE(PARAMETER_A), pair[1]->type, &bindings))
            return report_types(compiler, pair[1]->position,
                                "the elements of a literal must have one type, got", pair, 2);
    }
    return cel_type_substitute(compiler->arena, CEL_TYPE(PARAMETER_A), &bindings);
}

static const struct cel_type *check_collection(struct cel_compiler *compiler,
                                               const struct cel_node *node)
{
    bool is_map = node->kind == CEL_NODE_MAP;
    const struct cel_type *first = check_elements(compiler, node, 0, is_map ? 2 : 1);
    const struct cel_type *second = is_map ? check_elements(compiler, node, 1, 2) : NULL;
    if (compiler->status != CEL_OK)
        return NULL;
    if (is_map && first->kind >= CEL_KIND_QUANTITY && !cel_type_is_dynamic(first))
        return cel_report_unsupported(compiler, "a map key of type %s",
                                      cel_kind_get_name(first->kind));
    return cel_type_create(compiler->arena, is_map ? CEL_KIND_MAP : CEL_KIND_LIST, first, second);
}

/* Returns the result of `overload` for the operands of `node`, or NULL if it does not apply. */
static const struct cel_type *apply_overload(struct cel_compiler *compiler,
                                             const struct cel_overload *overload,
                                             const struct cel_node *node)
{
    if (!cel_overload_has_form(overload, node->has_receiver, node->operand_count))
        return NULL;
    struct cel_bindings bindings = {0};
    for (size_t i = 0; i < node->operand_count; i++)
        if (!cel_type_match(overload->parameters[i], node->operands[i]->type, &bindings))
            return NULL;
    return cel_type_substitute(compiler->arena, overload->result, &bindings);
}

/* Does the work on literal operands that upstream does before it evaluates: its failures make the
 * expression invalid. */
static bool precompute_call(struct cel_compiler *compiler, struct cel_node *node)
{
    const struct cel_node *last = node->operands[node->operand_count - 1];
    if (strcmp(node->name, "@in") == 0 && last->kind == CEL_NODE_LIST && !last->operand_count)
        *node = (struct cel_node){.value = CEL_BOOL(false), .position = node->position};
    if (last->kind != CEL_NODE_LITERAL)
        return true;
    if (strcmp(node->name, "matches") == 0 && last->value.kind == CEL_KIND_STRING) {
        struct error cause;
        enum cel_status status =
            cel_regex_compile(compiler->arena, last->value.text, &node->regex, &cause);
        if (status == CEL_INVALID)
            return cel_report_invalid(compiler, last->position, "invalid matches argument: %s",
                                      cause.text);
        if (status == CEL_UNSUPPORTED)
            return cel_report_unsupported(compiler, "%s", cause.text);
    } else if (node->overloads->flags & CEL_CONVERSION) {
        struct cel_context context = {.arena = compiler->arena};
        struct cel_value value = cel_call_function(&context, node, &last->value);
        if (context.fatal_error)
            return cel_report_unsupported(compiler, "%s() of a %s", node->name,
                                          cel_kind_get_name(last->value.kind));
        if (value.kind == CEL_KIND_ERROR)
            return cel_report_invalid(compiler, node->position, "%s", value.text);
        *node = (struct cel_node){.value = value, .position = node->position};
    }
    return true;
}

static const struct cel_type *check_call(struct cel_compiler *compiler, struct cel_node *node)
{
    const struct cel_type *result = NULL;
    for (const struct cel_overload *overload = node->overloads; overload;
         overload = cel_get_next_overload(overload)) {
        const struct cel_type *type = apply_overload(compiler, overload, node);
        if (type)
            result = !result || cel_type_equals(result, type) ? type : CEL_TYPE(DYN);
    }
    if (!result)
        return report_no_overload(compiler, node, node->name);
    return !node->operand_count || precompute_call(compiler, node) ? result : NULL;
}

static const struct cel_type *check_conditional(struct cel_compiler *compiler,
                                                const struct cel_node *node)
{
    struct cel_bindings bindings = {0};
    if (cel_type_match(CEL_TYPE(BOOL), node->operands[0]->type, NULL) &&
        cel_type_match(CEL_TYPE(PARAMETER_A), node->operands[1]->type, &bindings) &&
        cel_type_match(CEL_TYPE(PARAMETER_A), node->operands[2]->type, &bindings))
        return bindings.types[0];
    return report_no_overload(compiler, node, "_?_:_");
}

/* Returns the type of the variable that `node` declares. */
static const struct cel_type *check_declaration(struct cel_compiler *compiler,
                                                const struct cel_node *node)
{
    const struct cel_type *type = node->operands[0]->type;
    if (node->kind == CEL_NODE_BIND)
        return type;
    if (type->kind == CEL_KIND_LIST || type->kind == CEL_KIND_MAP)
        return type->parameters[0]->kind != CEL_KIND_UNBOUND
                   ? type->parameters[0]
                   : cel_report_unsupported(compiler, "a comprehension over an empty literal");
    if (type->kind == CEL_KIND_DYN || type->kind == CEL_KIND_UNBOUND)
        return CEL_TYPE(DYN);
    return report_types(compiler, node->position, "a comprehension needs a list or a map, got",
                        node->operands, 1);
}

static bool check_operands(struct cel_compiler *compiler, struct cel_node *node,
                           const struct scope *scope)
{
    struct scope inner = {.name = node->name, .outer = scope};
    for (size_t i = 0; i < node->operand_count; i++) {
        if (!check_node(compiler, node->operands[i], inner.type ? &inner : scope))
            return false;
        if (i == 0 && node->kind >= CEL_NODE_BIND) {
            inner.type = check_declaration(compiler, node);
            if (!inner.type)
                return false;
        }
    }
    return true;
}

/* The operands of `node` are checked already. */
static const struct cel_type *infer_type(struct cel_compiler *compiler, struct cel_node *node,
                                         const struct scope *scope)
{
    switch (node->kind) {
    case CEL_NODE_LITERAL:
        return &cel_simple_types[node->value.kind];
    case CEL_NODE_VARIABLE:
        return check_variable(compiler, node, scope);
    case CEL_NODE_SELECT:
    case CEL_NODE_HAS:
    case CEL_NODE_INDEX:
        return check_access(compiler, node);
    case CEL_NODE_CALL:
        return check_call(compiler, node);
    case CEL_NODE_LIST:
    case CEL_NODE_MAP:
        return check_collection(compiler, node);
    case CEL_NODE_AND:
    case CEL_NODE_OR:
        for (size_t i = 0; i < node->operand_count; i++)
            if (!require_bool(compiler, node->operands[i]))
                return NULL;
        return CEL_TYPE(BOOL);
    case CEL_NODE_CONDITIONAL:
        return check_conditional(compiler, node);
    case CEL_NODE_BIND:
        return node->operands[1]->type;
    case CEL_NODE_TRANSFORM:
        return require_bool(compiler, node->operands[1])
                   ? cel_type_create(compiler->arena, CEL_KIND_LIST, node->operands[2]->type, NULL)
                   : NULL;
    default:
        return require_bool(compiler, node->operands[1]) ? CEL_TYPE(BOOL) : NULL;
    }
}

static const struct cel_type *check_node(struct cel_compiler *compiler, struct cel_node *node,
                                         const struct scope *scope)
{
    /* Before the operands, because an unknown macro may declare variables for them. */
    if (node->kind == CEL_NODE_CALL) {
        node->overloads = cel_find_function(node->name);
        if (!node->overloads)
            return cel_report_unsupported(compiler, "the function %s()", node->name);
    }
    if (!check_operands(compiler, node, scope))
        return NULL;
    const struct cel_type *type = infer_type(compiler, node, scope);
    if (type && cel_type_count_nodes(type) > MAX_TYPE_NODES)
        return cel_report_unsupported(compiler, "a type with more than %d parts", MAX_TYPE_NODES);
    node->type = type;
    return type;
}

bool cel_check(struct cel_compiler *compiler, struct cel_node *root)
{
    const struct cel_type *type =
        check_node(compiler, root, &(struct scope){"device", CEL_TYPE(DEVICE), NULL});
    if (type && type->kind != CEL_KIND_BOOL && type->kind != CEL_KIND_ANY)
        report_types(compiler, compiler->source, "must evaluate to bool, got", &root, 1);
    return compiler->status == CEL_OK;
}
