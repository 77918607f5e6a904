#include "sim/load/kueue_config_map.h"

#include "engine/model/kueue.h"
#include "sim/load/parser/tree.h"

static bool is_configuration(const struct document *document)
{
    const struct kind_descriptor *kind = &kind_descriptors[KIND_KUEUE_CONFIGURATION];
    return document->kind && strcmp(document->kind, kind->name) == 0 && document->api_version &&
           api_version_has_group(document->api_version, kind->group) &&
           document->root->type == VALUE_MAP;
}

/* Makes a named copy of `document` the root of `in`. */
static const struct document *convert_to_object(struct reader *in, const struct document *document)
{
    struct tree tree = {.arena = &in->scratch};
    tree_open(&tree, NULL, VALUE_MAP);
    EACH_CHILD (child, document->root)
        if (strcmp(child->key, "metadata") != 0) {
            const struct value *copy = value_copy(&in->scratch, child);
            tree_add(&tree, copy->key, copy);
        }
    tree_open(&tree, "metadata", VALUE_MAP);
    tree_add_string(&tree, "name", "kueue");
    struct value root = *tree_finish(&tree);
    root.line = document->root->line;
    in->root = arena_copy(&in->scratch, &root, sizeof root);
    in->kind = kind_descriptors[KIND_KUEUE_CONFIGURATION].name;
    struct document object = {in->root, in->file, .kind = in->kind,
                              .api_version = value_find_string(in->root, "apiVersion")};
    return arena_copy(&in->scratch, &object, sizeof object);
}

struct search {
    struct reader *in;
    const struct document *result;
};

static bool on_embedded_document(void *context, const struct document *document,
                                 struct error *error)
{
    (void)error;
    struct search *search = context;
    if (is_configuration(document))
        search->result = convert_to_object(search->in, document);
    return true;
}

static void parse_entry(struct search *search, const struct value *entry)
{
    /* The blank lines give the text its line numbers in the file. */
    struct string_buffer text = {0};
    for (uint32_t line = 0; line < entry->line; line++)
        string_buffer_append(&text, "\n");
    string_buffer_append(&text, entry->text);
    struct document_handler handler = {.context = search, .document = on_embedded_document};
    struct error error;
    if (!documents_read_text(search->in->file, string_buffer_get(&text),
                             string_buffer_length(&text), &handler, &error))
        diagnostics_add(search->in->errors, error.text);
    string_buffer_free(&text);
}

const struct document *kueue_unwrap_configuration(struct reader *in,
                                                  const struct document *document)
{
    if (!document->kind || document->kind[0] != 'C')
        return document;
    if (is_configuration(document))
        return convert_to_object(in, document);
    struct search search = {in, document};
    if (strcmp(document->kind, "ConfigMap") == 0)
        EACH_CHILD (entry, value_find(document->root, "data"))
            if (entry->type == VALUE_STRING && strstr(entry->text, "config." KUEUE_PREFIX))
                parse_entry(&search, entry);
    return search.result;
}
