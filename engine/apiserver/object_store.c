#include "engine/apiserver/admission/admission.h"
#include "engine/apiserver/apply.h"
#include "engine/apiserver/internal.h"
#include "engine/cluster/dra/dra.h"
#include "engine/model/immutable_fields.h"

static struct store_entry *find_entry(const struct apiserver *api, enum kind kind,
                                      symbol_t namespace, symbol_t name)
{
    return map_get(&get_server(api)->objects.by_name[kind], namespace, name);
}

const struct object *apiserver_find_object(const struct apiserver *api, enum kind kind,
                                           symbol_t namespace, symbol_t name)
{
    const struct store_entry *entry = find_entry(api, kind, namespace, name);
    return entry && entry->exists ? entry->object : NULL;
}

bool apiserver_has_seen_object(const struct apiserver *api, enum kind kind, symbol_t namespace,
                               symbol_t name)
{
    return find_entry(api, kind, namespace, name);
}

const struct store_entries *apiserver_list_objects(const struct apiserver *api, enum kind kind)
{
    return &get_server(api)->objects.by_kind[kind];
}

void apiserver_store_object(struct apiserver *api, const struct object *object)
{
    struct object_store *store = &get_server(api)->objects;
    struct store_entry *entry = find_entry(api, object->kind, object->namespace, object->name);
    if (!entry) {
        entry = store->free_entries.count
                    ? store->free_entries.items[--store->free_entries.count]
                    : ARENA_NEW(interner_get_arena(api->interner), struct store_entry);
        map_put(&store->by_name[object->kind], object->namespace, object->name, entry);
        VECTOR_PUSH(&store->by_kind[object->kind].entries, entry);
    }
    *entry = (struct store_entry){object, true};
}

void apiserver_unstore_object(struct apiserver *api, const struct object *object)
{
    struct store_entry *entry = find_entry(api, object->kind, object->namespace, object->name);
    if (entry)
        entry->exists = false;
}

void apiserver_keep_only_metadata(struct apiserver *api, const struct object *object)
{
    struct store_entry *entry = find_entry(api, object->kind, object->namespace, object->name);
    if (entry && entry->object == object)
        entry->object = arena_copy(interner_get_arena(api->interner), object, sizeof *object);
}

void apiserver_forget_object(struct apiserver *api, const struct object *object)
{
    struct object_store *store = &get_server(api)->objects;
    struct store_entry *entry = find_entry(api, object->kind, object->namespace, object->name);
    if (!entry || entry->object != object)
        return;
    map_remove(&store->by_name[object->kind], object->namespace, object->name);
    struct store_entries *list = &store->by_kind[object->kind];
    uint32_t index = list->entries.count - 1;
    while (list->entries.items[index] != entry)
        index--;
    VECTOR_REMOVE_AT(&list->entries, index);
    VECTOR_PUSH(&store->free_entries, entry);
}

void object_store_free(struct object_store *store)
{
    VECTOR_FREE(&store->free_entries);
    for (int kind = 0; kind < KIND_COUNT; kind++) {
        map_free(&store->by_name[kind]);
        VECTOR_FREE(&store->by_kind[kind].entries);
    }
}

/* Namespaces */

static const struct object *store_namespace(struct apiserver *api, const struct object *namespace,
                                            const struct labels *labels)
{
    struct object *copy =
        arena_copy(interner_get_arena(api->interner), namespace, sizeof(struct namespace_object));
    copy->labels = labels_with(api->interner, labels, label_namespace_name, copy->name);
    apiserver_store_object(api, copy);
    cluster_set_namespace_labels(get_server(api)->cluster, copy->name, copy->labels);
    return copy;
}

void apiserver_set_namespace_labels(struct apiserver *api, const struct object *namespace,
                                    const struct labels *labels)
{
    watch_notify_object(api, namespace, store_namespace(api, namespace, labels));
}

void object_store_ensure_namespace(struct apiserver *api, symbol_t name)
{
    struct object_store *store = &get_server(api)->objects;
    if (name == store->last_namespace)
        return;
    if (!apiserver_find_object(api, KIND_NAMESPACE, NULL, name))
        store_namespace(
            api, &(struct namespace_object){.meta = {.name = name, .kind = KIND_NAMESPACE}}.meta,
            NULL);
    store->last_namespace = name;
}

/* Workloads are the last kinds and are deleted first, so that none replaces the pods. */
static void delete_namespace_contents(struct apiserver *api, symbol_t name)
{
    for (enum kind kind = KIND_COUNT - 1; kind > KIND_OTHER; kind--) {
        const struct store_entries *list = apiserver_list_objects(api, kind);
        for (uint32_t i = 0; i < list->entries.count; i++) {
            const struct object *object = list->entries.items[i]->object;
            if (object->namespace == name)
                apiserver_delete_object(api, object);
        }
    }
    EACH_IN (pod, &apiserver_get_pods(api)->pods)
        if (pod_namespace(*pod) == name)
            apiserver_delete_pod(api, *pod, POD_DELETED, GRACE_PERIOD_DEFAULT, NULL);
    get_server(api)->objects.last_namespace = NULL;
}

static void update_namespace(struct apiserver *api, const struct object *before,
                             const struct object *after)
{
    if (!after)
        delete_namespace_contents(api, before->name);
    else if (before)
        store_namespace(api, after,
                        apply_merge_labels(api->interner, before->labels, before, after));
    else
        store_namespace(api, after, after->labels);
}

/* Writes */

/* Updates the cluster and admission, then notifies the watchers. `before` is NULL for a creation
 * and `after` for a deletion. */
static void publish_change(struct apiserver *api, const struct object *before,
                           const struct object *after)
{
    struct cluster *cluster = get_server(api)->cluster;
    const struct object *object = after ? after : before;
    switch (object->kind) {
    case KIND_NODE:
        if (after)
            nodes_apply(api, (const struct node_object *)after, (const struct node_object *)before);
        else
            nodes_delete(api, apiserver_get_node(api, object->name));
        return;
    case KIND_NAMESPACE:
        admission_namespace_changed(api, before, after);
        update_namespace(api, before, after);
        break;
    case KIND_SERVICE:
        cluster_set_service(cluster, object->namespace, object->name,
                            (const struct service_object *)after);
        break;
    case KIND_PRIORITY_CLASS:
    case KIND_RUNTIME_CLASS:
    case KIND_LIMIT_RANGE:
    case KIND_RESOURCE_QUOTA:
        admission_object_changed(api, before, after);
        break;
    case KIND_POD_GROUP:
        cluster_publish_event(cluster, &(struct cluster_event){CLUSTER_EVENT_POD_GROUP,
                                                               .before = before, .after = after});
        break;
    default:
        if (kind_has_trait(object->kind, TRAIT_DEVICES))
            (after ? dra_put_object : dra_delete_object)(cluster, object);
        break;
    }
    watch_notify_object(api, before, after);
}

void apiserver_apply_object(struct apiserver *api, const struct object *object)
{
    const struct object *before =
        apiserver_find_object(api, object->kind, object->namespace, object->name);
    const char *field =
        before && !object->from_cluster ? find_immutable_update(before, object) : NULL;
    if (field) {
        apiserver_fail(api, object, "%s %s%s%s exists already: %s: field is immutable",
                       kind_descriptors[object->kind].name,
                       object->namespace ? object->namespace : "", object->namespace ? "/" : "",
                       object->name, field);
        return;
    }
    if (object->namespace)
        object_store_ensure_namespace(api, object->namespace);
    apiserver_store_object(api, object);
    publish_change(api, before, object);
}

void apiserver_delete_object(struct apiserver *api, const struct object *object)
{
    const struct object *before =
        apiserver_find_object(api, object->kind, object->namespace, object->name);
    if (!before)
        return;
    apiserver_unstore_object(api, before);
    publish_change(api, before, NULL);
}
