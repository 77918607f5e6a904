#include "engine/cel/macros.h"

#include <glib.h>

static bool is_variable(const struct cel_node *node, const char *name)
{
    return node->kind == CEL_NODE_VARIABLE && strcmp(node->name, name) == 0;
}

static struct cel_node *expand_has(struct cel_compiler *compiler, struct cel_node *selection)
{
    if (selection->kind != CEL_NODE_SELECT || selection->is_optional)
        return cel_report_invalid(compiler, selection->position, "invalid argument to has() macro");
    selection->kind = CEL_NODE_HAS;
    return selection;
}

static void remove_operand(struct cel_node *node, size_t index)
{
    node->operand_count--;
    memmove(node->operands + index, node->operands + index + 1,
            (node->operand_count - index) * sizeof *node->operands);
}

/* Makes the operand after the receiver the variable that `call` declares. */
static struct cel_node *declare_variable(struct cel_compiler *compiler, struct cel_node *call,
                                         enum cel_node_kind kind)
{
    const struct cel_node *variable = call->operands[1];
    if (variable->kind != CEL_NODE_VARIABLE)
        return cel_report_invalid(compiler, variable->position,
                                  "the first argument of %s() must be a simple name", call->name);
    call->kind = kind;
    call->name = variable->name;
    remove_operand(call, kind == CEL_NODE_BIND ? 0 : 1);
    if (kind == CEL_NODE_BIND)
        remove_operand(call, 0);
    return call;
}

/* filter(x, p) is map(x, p, x), and map(x, e) is map(x, true, e). */
static struct cel_node *expand_transform(struct cel_compiler *compiler, struct cel_node *call)
{
    if (call->operand_count == 3) {
        struct cel_node **old = call->operands;
        struct cel_node *operands[] = {old[0], old[1], old[2], old[1]};
        if (strcmp(call->name, "map") == 0) {
            operands[2] = ARENA_NEW(compiler->arena, struct cel_node);
            *operands[2] = (struct cel_node){.kind = CEL_NODE_LITERAL, .value = CEL_BOOL(true)};
            operands[3] = old[2];
        }
        call->operands = arena_copy(compiler->arena, operands, sizeof operands);
        call->operand_count = COUNT_OF(operands);
    }
    return declare_variable(compiler, call, CEL_NODE_TRANSFORM);
}

/* Turns `sets.contains(a, b)` into a call of "sets.contains" without a receiver. */
static struct cel_node *qualify_function(struct cel_compiler *compiler, struct cel_node *call)
{
    static const char *const namespaces[] = {"sets",    "optional", "lists",
                                             "strings", "format",   "ip"};
    for (size_t i = 0; i < COUNT_OF(namespaces); i++) {
        if (!is_variable(call->operands[0], namespaces[i]))
            continue;
        char *name = g_strconcat(namespaces[i], ".", call->name, NULL);
        call->name = arena_copy_string(compiler->arena, name, strlen(name));
        g_free(name);
        call->has_receiver = false;
        remove_operand(call, 0);
        break;
    }
    return call;
}

struct cel_node *cel_expand_macro(struct cel_compiler *compiler, struct cel_node *call)
{
    static const struct {
        const char *name;
        enum cel_node_kind kind;
    } quantifiers[] = {
        {"all", CEL_NODE_ALL}, {"exists", CEL_NODE_EXISTS}, {"exists_one", CEL_NODE_EXISTS_ONE}};
    size_t count = call->operand_count;
    if (!call->has_receiver)
        return count == 1 && strcmp(call->name, "has") == 0
                   ? expand_has(compiler, call->operands[0])
                   : call;
    if (count == 4 && strcmp(call->name, "bind") == 0 && is_variable(call->operands[0], "cel"))
        return declare_variable(compiler, call, CEL_NODE_BIND);
    if ((strcmp(call->name, "map") == 0 && (count == 3 || count == 4)) ||
        (strcmp(call->name, "filter") == 0 && count == 3))
        return expand_transform(compiler, call);
    for (size_t i = 0; i < COUNT_OF(quantifiers); i++) {
        if (strcmp(call->name, quantifiers[i].name) != 0)
            continue;
        if (count == 4)
            return cel_report_unsupported(compiler, "%s() with two variables", call->name);
        if (count == 3)
            return declare_variable(compiler, call, quantifiers[i].kind);
    }
    return qualify_function(compiler, call);
}
