#include "engine/cel/attribute_names.h"

#include "engine/cel/ast.h"

#include <string.h>

struct member_access {
    const struct cel_node *operand;
    const struct cel_value *key; /* NULL if the node is not an access with a literal key */
};

/* Recognizes operand.key, has(operand.key), operand['key'] and 'key' in operand. */
static struct member_access parse_access(const struct cel_node *node)
{
    bool is_in = node->kind == CEL_NODE_CALL && strcmp(node->name, "@in") == 0;
    if (!is_in && node->kind != CEL_NODE_SELECT && node->kind != CEL_NODE_HAS &&
        node->kind != CEL_NODE_INDEX)
        return (struct member_access){node, NULL};
    const struct cel_node *key = node->operands[is_in ? 0 : 1];
    if (key->kind != CEL_NODE_LITERAL || key->value.kind != CEL_KIND_STRING)
        return (struct member_access){node, NULL};
    return (struct member_access){node->operands[is_in ? 1 : 0], &key->value};
}

static bool is_device(const struct cel_node *node)
{
    return node->kind == CEL_NODE_VARIABLE && strcmp(node->name, "device") == 0;
}

// NOLINTNEXTLINE(misc-no-recursion)
static bool collect_names(const struct cel_node *node, struct interner *interner,
                          const struct symbols **names)
{
    struct member_access name = parse_access(node);
    if (name.key && is_device(name.operand))
        return strcmp(name.key->text, "attributes") != 0;
    struct member_access domain = parse_access(name.operand);
    struct member_access field = parse_access(domain.operand);
    if (name.key && field.key && is_device(field.operand) &&
        strcmp(field.key->text, "attributes") == 0 && !name.operand->is_optional) {
        symbol_t symbol = intern_string(interner, name.key->text);
        if (!symbols_contain(*names, symbol))
            *names = intern_list_append(interner, *names, (const void *)&symbol, sizeof symbol);
        return true;
    }
    for (size_t i = 0; i < node->operand_count; i++)
        if (!collect_names(node->operands[i], interner, names))
            return false;
    return !is_device(node);
}

bool cel_collect_attribute_names(const struct cel_program *program, struct interner *interner,
                                 const struct symbols **names)
{
    return collect_names(program->root, interner, names);
}
