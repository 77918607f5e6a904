#include "sim/snapshot/trim.h"

#include "engine/base/random.h"
#include "sim/load/classify.h"
#include "sim/load/kinds/kinds.h"
#include "sim/load/kinds/metadata.h"
#include "sim/load/kinds/template_fingerprint.h"
#include "sim/load/parser/embedded.h"
#include "sim/load/parser/emit.h"
#include "sim/load/parser/tree.h"
#include "sim/load/scenario/packed_tree.h"

#include <inttypes.h>
#include <stdio.h>

struct trimmer {
    struct tree tree;
    struct pseudonyms *pseudonyms;
    struct string_buffer scratch;
};

static void add_value(struct trimmer *trimmer, const struct value *value, const struct field *row);

typedef void pseudonym_function(struct pseudonyms *pseudonyms, const char *text,
                                struct string_buffer *out);

/* Returns the result of `replace` on `text`, allocated in the tree's arena. */
static const char *make_pseudonym(struct trimmer *trimmer, pseudonym_function *replace,
                                  const char *text)
{
    struct string_buffer *out = &trimmer->scratch;
    string_buffer_clear(out);
    replace(trimmer->pseudonyms, text, out);
    return arena_copy_string(trimmer->tree.arena, string_buffer_get(out),
                             string_buffer_length(out));
}

/* Returns true if `text` has the form "domain.name/name", and must be anonymized. */
static bool is_private_name(const struct trimmer *trimmer, const char *text)
{
    return trimmer->pseudonyms && text && strchr(text, '/') &&
           strcspn(text, ".") < strcspn(text, "/") && !pseudonym_is_public_key(text);
}

/* Copies `value`, but for the names in a private domain, such as extended resources. */
static void add_verbatim(struct trimmer *trimmer, const char *key, const struct value *value)
{
    struct tree *tree = &trimmer->tree;
    if (value->type == VALUE_STRING && is_private_name(trimmer, value->text)) {
        tree_add_string(tree, key, make_pseudonym(trimmer, pseudonym_replace_key, value->text));
    } else if (trimmer->pseudonyms && value_first_child(value)) {
        tree_open(tree, key, value->type);
        EACH_CHILD (child, value)
            add_verbatim(trimmer,
                         child->key && strchr(child->key, '/')
                             ? make_pseudonym(trimmer, pseudonym_replace_resource, child->key)
                             : child->key,
                         child);
        tree_close(tree);
    } else {
        tree_add(tree, key, value);
    }
}

static void add_fields(struct trimmer *trimmer, const struct value *map, const struct field *fields)
{
    EACH_CHILD (value, map) {
        const struct field *row = fields_find_kept(fields, value->key);
        if (row && value->type == VALUE_STRING && strcmp(value->key, "kind") == 0 &&
            is_private_name(trimmer, value_find_string(map, "apiVersion")))
            tree_add_string(&trimmer->tree, value->key,
                            make_pseudonym(trimmer, pseudonym_replace_string, value->text));
        else if (row && value->type != VALUE_NULL &&
                 (!row->filter || value->type == VALUE_LIST || row->filter(map, value)))
            add_value(trimmer, value, row);
    }
}

/* Adds the entries of `map`, with the value at the key sequence `path` set to `text`. */
static void add_fields_with(struct tree *tree, const struct value *map, const char *const *path,
                            const char *text)
{
    EACH_CHILD (field, map)
        if (!field->key || strcmp(field->key, *path) != 0)
            tree_add(tree, field->key, field);
    if (!path[1]) {
        tree_add_string(tree, *path, text);
        return;
    }
    tree_open(tree, *path, VALUE_MAP);
    add_fields_with(tree, value_find(map, *path), path + 1, text);
    tree_close(tree);
}

/* Sets ANNOTATION_STRIPPED to `text` on the most recently added map. */
static void mark_stripped(struct tree *tree, const char *text)
{
    static const char *const path[] = {"metadata", "annotations", ANNOTATION_STRIPPED, NULL};
    struct value map = tree->pending.items[--tree->pending.count];
    tree_open(tree, map.key, VALUE_MAP);
    add_fields_with(tree, &map, path, text);
    tree_close(tree);
}

/* Templates that differ only in removed fields must keep different fingerprints, or a rollout would
 * be lost. */
static void add_template(struct trimmer *trimmer, const struct value *template,
                         const struct field *fields)
{
    struct tree *tree = &trimmer->tree;
    tree_open(tree, template->key, VALUE_MAP);
    add_fields(trimmer, template, fields);
    tree_close(tree);

    struct string_buffer *text = &trimmer->scratch;
    uint64_t original = template_fingerprint(template);
    if (trimmer->pseudonyms) {
        /* The real fingerprint would let a reader verify guesses about the removed fields. */
        char digits[24];
        (void)snprintf(digits, sizeof digits, "%016" PRIx64, original);
        string_buffer_clear(text);
        pseudonym_replace_string(trimmer->pseudonyms, digits, text);
        original = hash_string(string_buffer_get(text));
    }
    uint64_t fingerprint_delta =
        original ^ template_fingerprint(&tree->pending.items[tree->pending.count - 1]);
    if (fingerprint_delta) {
        string_buffer_clear(text);
        string_buffer_printf(text, "%016" PRIx64, fingerprint_delta);
        mark_stripped(tree, string_buffer_get(text));
    }
}

static void add_pseudonym(struct trimmer *trimmer, const struct value *value,
                          enum redaction redaction)
{
    pseudonym_function *replace = pseudonym_replace_string;
    if (redaction == REDACT_NAME || redaction == REDACT_NAME_BY_RESOURCE)
        replace = pseudonym_replace_words;
    else if (redaction == REDACT_KEY)
        replace = pseudonym_replace_key;
    else if (redaction == REDACT_IMAGE)
        replace = pseudonym_replace_image;
    tree_add_string(&trimmer->tree, value->key, make_pseudonym(trimmer, replace, value->text));
}

/* Adds an item of a list, or an entry of a map without a table. The keys of a REDACT_NAME map are
 * label keys. */
static void add_child(struct trimmer *trimmer, struct value child, const struct field *row)
{
    if (trimmer->pseudonyms && child.key &&
        (row->redaction == REDACT_NAME || strchr(child.key, '/')))
        child.key = make_pseudonym(trimmer, pseudonym_replace_key, child.key);
    add_value(trimmer, &child, row);
}

static void add_children(struct trimmer *trimmer, const struct value *value,
                         const struct field *row)
{
    if (value->type == VALUE_MAP && field_get_children(row))
        add_fields(trimmer, value, field_get_children(row));
    else if (value->type == VALUE_LIST || row->redaction != REDACT_CONTENT)
        EACH_CHILD (child, value)
            if (!row->filter || row->filter(value, child))
                add_child(trimmer, *child, row);
}

static void add_value(struct trimmer *trimmer, const struct value *value, const struct field *row)
{
    struct tree *tree = &trimmer->tree;
    bool verbatim = row->redaction == REDACT_NONE || row->choices;
    if (row->redaction == REDACT_DEVICE) {
        tree_add(tree, value->key, value);
    } else if (row->redaction == REDACT_TEMPLATE && value->type == VALUE_MAP) {
        add_template(trimmer, value, row->children);
    } else if (!verbatim && value_first_child(value)) {
        tree_open(tree, value->key, value->type);
        add_children(trimmer, value, row);
        if (row->redaction == REDACT_CONTENT)
            tree_close(tree);
        else
            tree_close_or_drop(tree);
    } else if (!verbatim && value->type == VALUE_STRING && trimmer->pseudonyms) {
        add_pseudonym(trimmer, value, row->redaction);
    } else {
        add_verbatim(trimmer, value->key, value);
    }
}

/* The name of a resource is private only if its group is. */
static void add_unlisted_name(struct trimmer *trimmer, const struct value *root)
{
    const char *name = value_find_string(value_find(root, "metadata"), "name");
    if (!name)
        return;
    bool is_private = trimmer->pseudonyms && strchr(name, '.') != strrchr(name, '.');
    tree_open(&trimmer->tree, "metadata", VALUE_MAP);
    tree_add_string(&trimmer->tree, "name",
                    is_private ? make_pseudonym(trimmer, pseudonym_replace_key, name) : name);
    tree_close(&trimmer->tree);
}

const struct value *trim_object(struct arena *arena, const struct document *document,
                                enum kind kind, struct pseudonyms *pseudonyms)
{
    struct trimmer trimmer = {.tree = {.arena = arena}, .pseudonyms = pseudonyms};
    struct tree *tree = &trimmer.tree;
    tree_open(tree, NULL, VALUE_MAP);
    bool is_private = is_private_name(&trimmer, document->api_version);
    if (document->api_version)
        tree_add_string(tree, "apiVersion",
                        is_private
                            ? make_pseudonym(&trimmer, pseudonym_replace_key, document->api_version)
                            : document->api_version);
    tree_add_string(tree, "kind",
                    is_private ? make_pseudonym(&trimmer, pseudonym_replace_string, document->kind)
                               : document->kind);
    if (strcmp(document->kind, UNLISTED_KIND) == 0)
        add_unlisted_name(&trimmer, document->root);
    else
        add_fields(&trimmer, document->root, kind_get_loader(kind)->fields);
    tree_close(tree);
    if (kind == KIND_OTHER && document_has_known_effect(document))
        mark_stripped(tree, "not modelled");
    string_buffer_free(&trimmer.scratch);
    return tree_finish(tree);
}

const struct value *trim_restore_last_applied(struct arena *arena, const struct value *trimmed,
                                              const struct document *document, enum kind kind,
                                              struct pseudonyms *pseudonyms)
{
    const struct value *annotation = find_annotation(document->root, ANNOTATION_LAST_APPLIED);
    if (!kind_has_trait(kind, TRAIT_PATCHABLE) || !annotation || annotation->type != VALUE_STRING)
        return trimmed;
    struct document applied = *document;
    applied.root = value_parse_embedded(arena, annotation->text);
    if (!value_find(applied.root, "spec"))
        return trimmed;
    struct tree tree = {.arena = arena};
    tree_open(&tree, NULL, VALUE_MAP);
    tree_add(&tree, "spec", value_find(trim_object(arena, &applied, kind, pseudonyms), "spec"));
    struct string_buffer json = {0};
    if (emit_json(&json, tree_finish(&tree), EMIT_ONE_LINE)) {
        static const char *const path[] = {"metadata", "annotations", ANNOTATION_LAST_APPLIED,
                                           NULL};
        tree = (struct tree){.arena = arena};
        tree_open(&tree, NULL, VALUE_MAP);
        add_fields_with(
            &tree, trimmed, path,
            arena_copy_string(arena, string_buffer_get(&json), string_buffer_length(&json) - 1));
        trimmed = tree_finish(&tree);
    }
    string_buffer_free(&json);
    return trimmed;
}
