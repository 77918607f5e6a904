#include "sim/snapshot/priority_config_map.h"

#include "sim/load/parser/emit.h"
#include "sim/load/parser/tree.h"
#include "sim/load/scenario/node_groups.h"
#include "sim/load/scenario/priority_expander.h"

#include <glib.h>
#include <inttypes.h>

void priority_config_map_add_node(struct priority_config_map *config_map, struct interner *interner,
                                  const struct object *node)
{
    symbol_t name = find_platform_group_label(interner, node).value;
    if (name && !symbols_contain(config_map->group_names, name))
        config_map->group_names =
            intern_list_append(interner, config_map->group_names, (const void *)&name, sizeof name);
}

/* Appends a pattern for the pseudonyms of those of `group_names` that `rule` matches. */
static void append_anonymized_pattern(const struct priority_rule *rule,
                                      const struct symbols *group_names,
                                      struct pseudonyms *pseudonyms, struct string_buffer *out)
{
    struct string_buffer pseudonym = {0};
    const char *separator = "";
    string_buffer_append(out, "^(");
    EACH (name, group_names) {
        if (!priority_rule_matches(rule, *name))
            continue;
        string_buffer_clear(&pseudonym);
        pseudonym_replace_words(pseudonyms, *name, &pseudonym);
        char *escaped = g_regex_escape_string(string_buffer_get(&pseudonym), -1);
        string_buffer_printf(out, "%s%s", separator, escaped);
        g_free(escaped);
        separator = "|";
    }
    string_buffer_append(out, ")$");
    string_buffer_free(&pseudonym);
}

static const struct value *build_priorities(const struct priority_config_map *config_map,
                                            struct arena *arena, struct pseudonyms *pseudonyms)
{
    struct tree tree = {.arena = arena};
    struct string_buffer text = {0};
    tree_open(&tree, NULL, VALUE_MAP);
    /* The rules of one priority are adjacent. */
    EACH (rule, config_map->rules) {
        bool is_first = rule == config_map->rules->items;
        if (is_first || rule[-1].priority != rule->priority) {
            if (!is_first)
                tree_close(&tree);
            string_buffer_clear(&text);
            string_buffer_printf(&text, "%" PRId64, rule->priority);
            tree_open(
                &tree,
                arena_copy_string(arena, string_buffer_get(&text), string_buffer_length(&text)),
                VALUE_LIST);
        }
        string_buffer_clear(&text);
        if (pseudonyms)
            append_anonymized_pattern(rule, config_map->group_names, pseudonyms, &text);
        else
            string_buffer_append(&text, rule->pattern);
        tree_add_string(
            &tree, NULL,
            arena_copy_string(arena, string_buffer_get(&text), string_buffer_length(&text)));
    }
    tree_close(&tree);
    string_buffer_free(&text);
    return tree_finish(&tree);
}

const struct value *priority_config_map_build(const struct priority_config_map *config_map,
                                              struct arena *arena, struct pseudonyms *pseudonyms)
{
    if (!config_map->rules)
        return NULL;
    struct string_buffer text = {0};
    emit_yaml(&text, build_priorities(config_map, arena, pseudonyms), EMIT_INDENTED);
    struct tree tree = {.arena = arena};
    tree_open(&tree, NULL, VALUE_MAP);
    tree_add_string(&tree, "apiVersion", "v1");
    tree_add_string(&tree, "kind", "ConfigMap");
    tree_open(&tree, "metadata", VALUE_MAP);
    tree_add_string(&tree, "name", PRIORITY_CONFIG_MAP);
    tree_close(&tree);
    tree_open(&tree, "data", VALUE_MAP);
    tree_add_string(
        &tree, "priorities",
        arena_copy_string(arena, string_buffer_get(&text), string_buffer_length(&text)));
    tree_close(&tree);
    string_buffer_free(&text);
    return tree_finish(&tree);
}
