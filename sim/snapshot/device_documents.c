#include "sim/snapshot/device_documents.h"

#include "engine/cel/cel.h"
#include "sim/load/parser/tree.h"
#include "sim/load/suggestion.h"

struct rewriter {
    struct tree tree;
    struct device_pseudonyms *names;
    const struct slice_devices *devices; /* of the slice that is being rewritten */
};

bool device_documents_defer(struct device_documents *documents, const struct document *document,
                            const struct object *object)
{
    if (object->kind == KIND_RESOURCE_SLICE)
        device_pseudonyms_add_slice(&documents->names,
                                    &((const struct resource_slice_object *)object)->spec);
    else if (object->kind != KIND_DEVICE_CLASS && object->kind != KIND_RESOURCE_CLAIM &&
             object->kind != KIND_RESOURCE_CLAIM_TEMPLATE)
        return false;
    struct document copy = {value_copy(&documents->arena, document->root),
                            .kind = kind_descriptors[object->kind].name};
    if (document->api_version)
        copy.api_version = intern_string(documents->names.interner, document->api_version);
    VECTOR_PUSH(&documents->list, (struct device_document){copy, object});
    return true;
}

static void add_attribute_value(struct rewriter *rewriter, const char *key,
                                const struct value *value)
{
    if (value_has_children(value)) {
        tree_open(&rewriter->tree, key, value->type);
        EACH_CHILD (child, value)
            add_attribute_value(rewriter, child->key, child);
        tree_close(&rewriter->tree);
    } else if (value->type != VALUE_STRING) {
        tree_add(&rewriter->tree, key, value);
    } else {
        tree_add_string(&rewriter->tree, key,
                        key && strcmp(key, "version") == 0
                            ? device_pseudonyms_get_version(rewriter->names, value->text)
                            : device_pseudonyms_get_text(rewriter->names, value->text));
    }
}

/* A selector that fails on `device` gets no attribute there, so that it still fails. */
static void add_selector_results(struct rewriter *rewriter, const struct slice_device *device)
{
    struct cel_device value = cel_device_from_slice(device);
    struct string_buffer key = {0};
    EACH_IN (selector, &rewriter->names->precomputed) {
        struct error ignored;
        enum cel_result result = cel_evaluate(selector->program, &value, &ignored);
        if (result == CEL_ERROR)
            continue;
        string_buffer_clear(&key);
        string_buffer_printf(&key, RESULT_ATTRIBUTE_DOMAIN "/%s", selector->attribute);
        tree_open(&rewriter->tree,
                  intern_string(rewriter->names->interner, string_buffer_get(&key)), VALUE_MAP);
        tree_add_boolean(&rewriter->tree, "bool", result == CEL_TRUE);
        tree_close(&rewriter->tree);
    }
    string_buffer_free(&key);
}

static void add_value(struct rewriter *rewriter, const struct value *value);

/* `map` is an item of a slice's devices, or its field `basic`. */
static void add_device(struct rewriter *rewriter, const struct value *map,
                       const struct slice_device *device)
{
    const struct value *basic = value_find(map, "basic");
    const struct value *attributes = value_find(map, "attributes");
    tree_open(&rewriter->tree, map->key, VALUE_MAP);
    EACH_CHILD (child, map) {
        if (child == basic)
            add_device(rewriter, child, device);
        else if (child != attributes)
            add_value(rewriter, child);
    }
    tree_open(&rewriter->tree, "attributes", VALUE_MAP);
    EACH_CHILD (entry, attributes)
        add_attribute_value(
            rewriter, device_pseudonyms_get_qualified_name(rewriter->names, entry->key), entry);
    if (!basic)
        add_selector_results(rewriter, device);
    tree_close_or_drop(&rewriter->tree);
    tree_close(&rewriter->tree);
}

/* Returns true if the keys of `value` are the names of capacities or counters. In a request,
 * `capacity` holds only such a map, `requests`. */
static bool has_capacity_names(const struct rewriter *rewriter, const struct value *value)
{
    return value->type == VALUE_MAP && value->key &&
           word_list_contains(value->key, rewriter->devices ? "capacity counters"
                                                            : "requests consumedCapacity");
}

static void add_children(struct rewriter *rewriter, const struct value *value)
{
    bool is_device_list = rewriter->devices && value->key && strcmp(value->key, "devices") == 0 &&
                          value->length == rewriter->devices->count;
    EACH_CHILD (child, value) {
        if (is_device_list)
            add_device(rewriter, child, &rewriter->devices->items[child - value->children]);
        else if (has_capacity_names(rewriter, value))
            tree_add(&rewriter->tree,
                     device_pseudonyms_get_qualified_name(rewriter->names, child->key), child);
        else
            add_value(rewriter, child);
    }
}

static void add_value(struct rewriter *rewriter, const struct value *value)
{
    const char *key = value->key ? value->key : "";
    if (value_has_children(value) && !word_list_contains(key, "metadata config")) {
        tree_open(&rewriter->tree, value->key, value->type);
        add_children(rewriter, value);
        tree_close(&rewriter->tree);
    } else if (value->type == VALUE_STRING && strcmp(key, "expression") == 0) {
        tree_add_string(&rewriter->tree, key,
                        device_pseudonyms_get_expression(rewriter->names, value->text));
    } else if (value->type == VALUE_STRING &&
               word_list_contains(key, "matchAttribute distinctAttribute")) {
        tree_add_string(&rewriter->tree, key,
                        device_pseudonyms_get_qualified_name(rewriter->names, value->text));
    } else {
        tree_add(&rewriter->tree, value->key, value);
    }
}

static void rewrite_document(struct device_documents *documents, struct device_document *entry)
{
    struct rewriter rewriter = {{.arena = &documents->arena}, .names = &documents->names};
    if (entry->object->kind == KIND_RESOURCE_SLICE) {
        const struct slice_devices *devices =
            ((const struct resource_slice_object *)entry->object)->spec.devices;
        rewriter.devices = devices ? devices : intern_empty_list();
    }
    add_value(&rewriter, entry->document.root);
    entry->document.root = tree_finish(&rewriter.tree);
}

void device_documents_anonymize(struct device_documents *documents)
{
    EACH_IN (entry, &documents->list)
        if (entry->object->kind != KIND_RESOURCE_SLICE)
            rewrite_document(documents, entry);
    EACH_IN (entry, &documents->list)
        if (entry->object->kind == KIND_RESOURCE_SLICE)
            rewrite_document(documents, entry);
}

void device_documents_free(struct device_documents *documents)
{
    device_pseudonyms_free(&documents->names);
    VECTOR_FREE(&documents->list);
    arena_free(&documents->arena);
}
