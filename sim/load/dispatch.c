/* Adds a document to the load according to its kind. */
#include "engine/model/workload.h"
#include "sim/load/classify.h"
#include "sim/load/config/versions.h"
#include "sim/load/hooks.h"
#include "sim/load/kinds/kinds.h"
#include "sim/load/kueue_config_map.h"
#include "sim/load/loader.h"
#include "sim/load/prometheus_operator.h"
#include "sim/load/served_apis.h"

static void add_object(struct loader *loader, enum kind kind, const struct value *root)
{
    const char *name = value_find_string(value_find(root, "metadata"), "name");
    bool new_pod = kind == KIND_POD && name && !interner_find_symbol(loader->in.interner, name);
    const struct object *object = read_object(&loader->in, kind, root);
    if (!object)
        return;
    hook_set_default_duration(&loader->in, (struct object *)object, root);
    const struct object *dropped = NULL;
    if (new_pod && !object->from_cluster)
        catalog_add_unindexed_pod(&loader->catalog, object);
    else
        dropped = catalog_add(&loader->catalog, object, root);
    if (dropped != object)
        scenarios_register_object(loader->scenarios, object, root);
    loader->out->inventory.repeated += dropped != NULL;
    if (dropped && !dropped->from_cluster)
        reader_note_once(&loader->in, root,
                         "duplicate name; the last manifest replaces earlier ones");
}

/* The StatefulSets of a dumped resource are deferred, since the dump usually has the real ones. */
static void add_operator_resource(struct loader *loader, const struct value *root)
{
    struct reader *in = &loader->in;
    symbol_t file = in->file;
    const struct value *sets = prometheus_operator_convert(in, root, &loader->trees);
    EACH_CHILD (set, sets) {
        reader_begin(in, set, file, kind_descriptors[KIND_STATEFUL_SET].name);
        if (value_find_string(value_find(root, "metadata"), "uid"))
            VECTOR_PUSH(
                &loader->generated_sets,
                (struct generated_set){value_copy(&loader->trees, set), file, in->file_index});
        else
            add_object(loader, KIND_STATEFUL_SET, set);
    }
}

void loader_add_missing_generated_sets(struct loader *loader)
{
    struct reader *in = &loader->in;
    EACH_IN (set, &loader->generated_sets) {
        const struct value *metadata = value_find(set->root, "metadata");
        const char *namespace = value_find_string(metadata, "namespace");
        if (catalog_has(&loader->catalog, KIND_STATEFUL_SET,
                        namespace ? intern_string(in->interner, namespace)
                                  : reader_get_default_namespace(in),
                        intern_string(in->interner, value_find_string(metadata, "name"))))
            continue;
        reader_begin(in, set->root, set->file, kind_descriptors[KIND_STATEFUL_SET].name);
        in->file_index = set->file_index;
        add_object(loader, KIND_STATEFUL_SET, set->root);
    }
    VECTOR_FREE(&loader->generated_sets);
    arena_free(&loader->trees);
}

void loader_add_configuration(struct loader *loader, const struct value *root)
{
    if (loader->configuration_file) {
        reader_fail(&loader->in, root, "%s already contains a configuration; only one is allowed",
                    loader->configuration_file);
        return;
    }
    loader->configuration_file = loader->in.file;
    loader->out->inventory.has_config = true;
    enum config_version version = config_get_input_version(&loader->in);
    if (!loader->options.converts_configuration &&
        !check_api_served(&loader->in, config_api_versions[version],
                          config_api_versions[CONFIG_V1]))
        return;
    loader->out->configuration =
        configuration_read(&loader->in, root, loader->options.skip_unmodelled);
}

static void add_skipped(struct loader *loader, const struct document *document,
                        bool affects_scheduling)
{
    struct inventory *inventory = &loader->out->inventory;
    struct string_buffer text = {0};
    document_describe_kind(document, &text);
    symbol_t name = intern_string(loader->in.interner, string_buffer_get(&text));
    string_buffer_free(&text);
    size_t index = map_get_index(&loader->skipped, name, NULL);
    if (index == MAP_NO_INDEX) {
        index = inventory->skipped.count;
        map_put_index(&loader->skipped, name, NULL, index);
        VECTOR_PUSH(&inventory->skipped, (struct skipped_kind){.name = name});
    }
    inventory->skipped.items[index].count++;
    if (affects_scheduling && !document_has_known_effect(document))
        custom_resources_add(&loader->custom_resources, loader->in.interner, document, index);
    else
        inventory->skipped.items[index].affects_scheduling |= affects_scheduling;
    if (!loader->options.config_path)
        report_enclosed_configuration(&loader->in, document);
}

void loader_add_document(struct loader *loader, const struct document *document)
{
    enum kind kind = KIND_OTHER;
    document = kueue_unwrap_configuration(&loader->in, document);
    enum document_class class = classify_document(&loader->in, document, &kind);
    switch (class) {
    case DOCUMENT_OBJECT:
        add_object(loader, kind, document->root);
        break;
    case DOCUMENT_OPERATOR_RESOURCE:
        add_operator_resource(loader, document->root);
        break;
    case DOCUMENT_SCENARIO:
        loader->out->inventory.scenarios++;
        scenarios_read(loader->scenarios, document->root);
        break;
    case DOCUMENT_CONFIGURATION:
        if (!loader->options.config_path)
            loader_add_configuration(loader, document->root);
        break;
    case DOCUMENT_SERVER_VERSION:
        version_choice_detect(loader->in.version, VERSION_SERVER,
                              value_get_string(document->root, "gitVersion"));
        break;
    case DOCUMENT_IRRELEVANT:
    case DOCUMENT_UNMODELLED:
        if (!scenarios_register_config_map(loader->scenarios, document))
            add_skipped(loader, document, class == DOCUMENT_UNMODELLED);
        break;
    case DOCUMENT_UNLISTED:
    case DOCUMENT_INVALID:
        break;
    }
}

void loader_add_sample(struct loader *loader, const struct document *document)
{
    enum kind kind = document->kind ? kind_find_in_group(document->kind, NULL) : KIND_OTHER;
    if (kind != KIND_POD && !kind_is_workload(kind))
        loader_add_document(loader, document);
    else if (loader->out->sample)
        reader_fail(&loader->in, document->root,
                    "expected one pod or workload, but %s was already read",
                    loader->out->sample->name);
    else if (classify_document(&loader->in, document, &kind) == DOCUMENT_OBJECT)
        loader->out->sample = read_object(&loader->in, kind, document->root);
}
