#include "sim/snapshot/snapshot.h"

#include "sim/load/classify.h"
#include "sim/load/kinds/kinds.h"
#include "sim/load/kueue_config_map.h"
#include "sim/load/parser/emit.h"
#include "sim/load/parser/tree.h"
#include "sim/load/prometheus_operator.h"
#include "sim/load/scenario/priority_expander.h"
#include "sim/snapshot/trim.h"

/* `kind` comes last, as in kubectl's output, so that a truncated file is detected. */
static const struct layout {
    const char *header, *separator, *footer;
} yaml_layout = {"apiVersion: v1\nitems:\n", "", "kind: List\n"},
  json_layout = {"{\"apiVersion\": \"v1\", \"items\": [\n", ",\n", "\n], \"kind\": \"List\"}\n"};

static const struct layout *get_layout(const struct snapshot *snapshot)
{
    return snapshot->as_json ? &json_layout : &yaml_layout;
}

static void write_item(struct snapshot *snapshot, const struct value *item)
{
    struct string_buffer *text = &snapshot->text;
    string_buffer_clear(text);
    string_buffer_append(text, snapshot->written++ ? get_layout(snapshot)->separator
                                                   : get_layout(snapshot)->header);
    struct value list = {.type = VALUE_LIST, .children = item, .length = 1};
    if (!(snapshot->as_json ? emit_json(text, item, EMIT_ONE_LINE)
                            : emit_yaml(text, &list, EMIT_INDENTED)))
        reader_fail(&snapshot->in, NULL, "the object contains invalid UTF-8");
    /* In JSON, drop the newline so that the separator's comma precedes it. */
    gzwrite(snapshot->file, string_buffer_get(text),
            (unsigned)(string_buffer_length(text) - snapshot->as_json));
}

static void add_trimmed(struct snapshot *snapshot, const struct document *document, enum kind kind)
{
    arena_reset(&snapshot->arena);
    const struct value *trimmed =
        trim_object(&snapshot->arena, document, kind, snapshot->pseudonyms);
    write_item(snapshot, trim_restore_last_applied(&snapshot->arena, trimmed, document, kind,
                                                   snapshot->pseudonyms));
}

/* A dump has the operator's real StatefulSets, so only a manifest is converted. */
static void add_operator_resource(struct snapshot *snapshot, const struct document *document)
{
    if (value_find_string(value_find(document->root, "metadata"), "uid")) {
        snapshot->omitted++;
        return;
    }
    struct arena arena = {0};
    const struct value *sets = prometheus_operator_convert(&snapshot->in, document->root, &arena);
    EACH_CHILD (set, sets) {
        struct document converted = {set, .kind = kind_descriptors[KIND_STATEFUL_SET].name,
                                     .api_version = "apps/v1"};
        add_trimmed(snapshot, &converted, KIND_STATEFUL_SET);
    }
    arena_free(&arena);
}

void snapshot_add_server_version(struct snapshot *snapshot, const char *git_version)
{
    struct kubernetes_version version;
    if (!git_version || !kubernetes_version_parse(git_version, &version))
        return;
    struct string_buffer text = {0};
    string_buffer_append(&text, "v");
    kubernetes_version_format(version, &text);
    struct tree tree = {.arena = &snapshot->arena};
    tree_open(&tree, NULL, VALUE_MAP);
    tree_add_string(&tree, "apiVersion", "schedsim/v1");
    tree_add_string(&tree, "kind", SERVER_VERSION_KIND);
    tree_open(&tree, "metadata", VALUE_MAP);
    tree_add_string(&tree, "name", "kube-apiserver");
    tree_close(&tree);
    tree_add_string(&tree, "gitVersion", string_buffer_get(&text));
    write_item(snapshot, tree_finish(&tree));
    string_buffer_free(&text);
}

static void add_object(struct snapshot *snapshot, const struct document *document, enum kind kind)
{
    /* Trimming would take a misspelt field away with the rest, so it is looked for first. */
    const struct object *object = read_object(&snapshot->in, kind, document->root);
    if (!object ||
        (snapshot->pseudonyms && device_documents_defer(&snapshot->deferred, document, object)))
        return;
    add_trimmed(snapshot, document, kind);
    if (kind == KIND_NODE)
        priority_config_map_add_node(&snapshot->priority_config_map, snapshot->in.interner, object);
}

static bool on_document(void *context, const struct document *document, struct error *error)
{
    (void)error;
    struct snapshot *snapshot = context;
    struct reader *in = &snapshot->in;
    reader_begin(in, document->root, document->file, document->kind);
    document = kueue_unwrap_configuration(in, document);
    enum kind kind = KIND_OTHER;
    switch (classify_document(in, document, &kind)) {
    case DOCUMENT_OBJECT:
        add_object(snapshot, document, kind);
        break;
    case DOCUMENT_OPERATOR_RESOURCE:
        add_operator_resource(snapshot, document);
        break;
    case DOCUMENT_UNMODELLED:
    case DOCUMENT_UNLISTED:
        add_trimmed(snapshot, document, KIND_OTHER);
        break;
    case DOCUMENT_SERVER_VERSION:
        snapshot_add_server_version(snapshot, value_get_string(document->root, "gitVersion"));
        break;
    case DOCUMENT_SCENARIO:
    case DOCUMENT_CONFIGURATION:
        reader_note(in, NULL, "omitted: not a cluster object; pass it as a separate input");
        snapshot->omitted++;
        break;
    case DOCUMENT_IRRELEVANT:
        if (is_priority_config_map(document))
            read_priority_config_map(in, document->root, &snapshot->priority_config_map.rules);
        else
            snapshot->omitted++;
        break;
    case DOCUMENT_INVALID:
        snapshot->omitted++;
        break;
    }
    return !snapshot->errors.count;
}

struct document_handler snapshot_make_handler(struct snapshot *snapshot)
{
    snapshot->in = (struct reader){
        .interner = model_interner_open(), .errors = &snapshot->errors, .notes = &snapshot->notes};
    snapshot->deferred.names = (struct device_pseudonyms){.pseudonyms = snapshot->pseudonyms,
                                                          .interner = snapshot->in.interner};
    return (struct document_handler){.context = snapshot, .document = on_document};
}

void snapshot_finish(struct snapshot *snapshot)
{
    const struct value *config_map = priority_config_map_build(
        &snapshot->priority_config_map, &snapshot->arena, snapshot->pseudonyms);
    if (config_map)
        write_item(snapshot, config_map);
    device_documents_anonymize(&snapshot->deferred);
    EACH_IN (entry, &snapshot->deferred.list)
        add_trimmed(snapshot, &entry->document, entry->object->kind);
    gzputs(snapshot->file, get_layout(snapshot)->footer);
}

void snapshot_free(struct snapshot *snapshot)
{
    device_documents_free(&snapshot->deferred);
    interner_close(snapshot->in.interner);
    reader_free(&snapshot->in);
    diagnostics_free(&snapshot->errors);
    diagnostics_free(&snapshot->notes);
    arena_free(&snapshot->arena);
    string_buffer_free(&snapshot->text);
}
