#include "sim/load/scenario/priority_expander.h"

#include <glib.h>

static bool read_pattern(struct reader *in, const struct value *value, symbol_t *pattern)
{
    if (!read_symbol(in, value, (void *)pattern))
        return false;
    GRegex *regex = *pattern ? g_regex_new(*pattern, 0, 0, NULL) : NULL;
    if (!regex)
        return reader_reject(in, value, "expected a regular expression");
    g_regex_unref(regex);
    return true;
}

bool read_priority_rules(struct reader *in, const struct value *value, void *out)
{
    const struct priority_rules **rules = out;
    *rules = NULL;
    if (!reader_expect(in, value, VALUE_MAP))
        return false;
    EACH_CHILD (entry, value) {
        gint64 priority = 0;
        if (!g_ascii_string_to_signed(entry->key, 10, -INT32_MAX, INT32_MAX, &priority, NULL))
            return reader_fail(in, entry, "expected an integer as the key");
        if (!reader_expect(in, entry, VALUE_LIST))
            return false;
        EACH_CHILD (item, entry) {
            struct priority_rule rule = {.priority = priority};
            if (!read_pattern(in, item, &rule.pattern))
                return false;
            *rules = intern_list_append(in->interner, *rules, &rule, sizeof rule);
        }
    }
    return true;
}

bool is_priority_config_map(const struct document *document)
{
    if (!document->kind || strcmp(document->kind, "ConfigMap") != 0)
        return false;
    const char *name = value_find_string(value_find(document->root, "metadata"), "name");
    return name && strcmp(name, PRIORITY_CONFIG_MAP) == 0;
}

struct embedded_rules {
    struct reader *in;
    const struct priority_rules **rules;
    bool is_valid;
};

static bool on_embedded_document(void *context, const struct document *document,
                                 struct error *error)
{
    (void)error;
    struct embedded_rules *embedded = context;
    reader_begin(embedded->in, document->root, document->file, NULL);
    embedded->is_valid &= read_priority_rules(embedded->in, document->root, embedded->rules);
    return true;
}

bool read_priority_config_map(struct reader *in, const struct value *root,
                              const struct priority_rules **out)
{
    const char *text = value_find_string(value_find(root, "data"), "priorities");
    if (!text)
        return reader_fail_field(in, root, "data.priorities", "required; expected a string");
    const char *file = in->file;
    const char *kind = in->kind;
    struct embedded_rules embedded = {in, out, .is_valid = true};
    struct document_handler handler = {.context = &embedded, .document = on_embedded_document};
    struct error error = {{0}};
    char *name = g_strdup_printf("%s: ConfigMap " PRIORITY_CONFIG_MAP ": data.priorities", file);
    bool is_parsed = documents_read_text(name, text, strlen(text), &handler, &error);
    reader_begin(in, root, file, kind);
    g_free(name);
    if (!is_parsed)
        diagnostics_add(in->errors, error.text);
    return is_parsed && embedded.is_valid &&
           (*out || reader_fail_field(in, root, "data.priorities", "has no patterns"));
}

bool priority_rule_matches(const struct priority_rule *rule, const char *group_name)
{
    return g_regex_match_simple(rule->pattern, group_name, 0, 0);
}

int32_t priority_rules_get_priority(const struct priority_rules *rules, const char *group_name)
{
    int32_t priority = NO_PRIORITY;
    /* Upstream starts its search at -1, and so never selects a lower priority. */
    EACH (rule, rules)
        if (rule->priority >= -1 && priority_rule_matches(rule, group_name))
            priority = MAX(priority, (int32_t)rule->priority);
    return priority;
}
