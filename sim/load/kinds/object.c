/* The steps common to reading any kind, and dispatch to the kind's loader. */
#include "engine/base/random.h"
#include "engine/model/generated_name.h"
#include "engine/model/validation.h"
#include "sim/load/kinds/kinds.h"
#include "sim/load/kinds/metadata.h"

void *object_new(struct reader *in, const struct object *meta, size_t size)
{
    struct object *object = arena_alloc_zeroed(interner_get_arena(in->interner), size);
    *object = *meta;
    return object;
}

const struct kind_loader *kind_get_loader(enum kind kind)
{
    static const struct field metadata_only_fields[] = {OBJECT_FIELDS, {0}};
    static const struct kind_loader other_loader = {.fields = metadata_only_fields};
#define LIST_LOADER(enumerator, prefix, ...) [enumerator] = &prefix##_loader,
    static const struct kind_loader *const loaders[KIND_COUNT] = {[KIND_OTHER] = &other_loader,
                                                                  KIND_LIST(LIST_LOADER)};
    return loaders[kind];
}

/* The names of one prefix are the steps of a walk over every suffix, so they look random, never
 * collide, and do not change when other objects are added. */
static symbol_t generate_name(struct reader *in, const char *prefix)
{
    const uint64_t stride = 8868113; /* coprime to the base of the suffix */

    size_t length = strnlen(prefix, GENERATED_NAME_MAX_PREFIX_LENGTH);
    symbol_t key = intern_string_sized(in->interner, prefix, length);
    uint64_t *walk = map_get(&in->generated, key, NULL);
    if (!walk) {
        walk = ARENA_NEW(interner_get_arena(in->interner), uint64_t);
        *walk = (uint32_t)hash_string(key);
        map_put(&in->generated, key, NULL, walk);
    }
    *walk += stride;
    char name[GENERATED_NAME_SIZE];
    generated_name_format(name, prefix, *walk);
    return intern_string(in->interner, name);
}

static const char *validate_name(enum kind kind, const char *name)
{
    const struct kind_loader *loader = kind_get_loader(kind);
    return loader->validate_name ? loader->validate_name(name) : validate_dns_subdomain(name);
}

static void resolve_name(struct reader *in, const struct value *metadata, struct object *meta)
{
    const struct value *source = value_find_non_null(metadata, "name");
    if (!meta->name) {
        if (source && !value_is_empty_string(source)) {
            meta->name = symbol_empty; /* read_metadata has reported it */
            return;
        }
        const char *prefix = value_find_string(metadata, "generateName");
        if (!prefix) {
            reader_fail_field(in, metadata, "name", "name or generateName is required");
            meta->name = symbol_empty;
            return;
        }
        source = value_find(metadata, "generateName");
        meta->name = generate_name(in, prefix);
    }
    const char *error = in->trusted ? NULL : validate_name(meta->kind, meta->name);
    if (error)
        reader_reject(in, source, error);
}

static void reject_pod_annotations(struct reader *in, const struct value *root)
{
    const struct value *annotations = find_annotations(root);
    const struct value *misplaced = value_find_non_null(annotations, ANNOTATION_DURATION);
    misplaced = misplaced ? misplaced : value_find_non_null(annotations, ANNOTATION_RECORDED_NODE);
    misplaced = misplaced ? misplaced : value_find_non_null(annotations, ANNOTATION_HEALTH);
    if (misplaced)
        reader_fail(in, misplaced, "applies only to pods and to the kinds that create them");
}

static const struct object *read_body(struct reader *in, const struct value *root,
                                      const struct object *meta)
{
    const struct kind_loader *loader = kind_get_loader(meta->kind);
    if (loader->read)
        return loader->read(in, root, meta);
    struct object *object = object_new(in, meta, loader->size);
    read_fields(in, root, loader->fields, object);
    return object;
}

const struct object *read_object(struct reader *in, enum kind kind, const struct value *root)
{
    const struct value *metadata = value_find_non_null(root, "metadata");
    if (!metadata) {
        reader_fail_field(in, root, "metadata", "required");
        return NULL;
    }
    if (!reader_expect(in, metadata, VALUE_MAP))
        return NULL;
    size_t errors_before = in->errors->count;
    const struct value *uid = value_find_non_null(metadata, "uid");
    in->trusted = uid && reader_expect(in, uid, VALUE_STRING) && uid->length;
    in->limit_entries = true;

    struct object meta = {.kind = (uint8_t)kind, .from_cluster = in->trusted};
    read_metadata(in, metadata, &meta);
    meta.line = root->line;
    resolve_name(in, metadata, &meta);
    if (!kind_descriptors[kind].namespaced)
        meta.namespace = NULL;
    else if (!meta.namespace)
        meta.namespace = reader_get_default_namespace(in);
    if (kind != KIND_POD && !kind_is_workload(kind))
        reject_pod_annotations(in, root);

    const struct object *object = read_body(in, root, &meta);
    return in->errors->count == errors_before ? object : NULL;
}
