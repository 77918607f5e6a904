#include "engine/cluster/dra/dra.h"

#include "engine/cluster/dra/allocator.h"
#include "engine/cluster/transaction.h"

#define IMPLICIT_RESOURCE_PREFIX "deviceclass.resource.kubernetes.io/"

const struct object *dra_find_object(const struct dra *dra, enum kind kind, symbol_t name)
{
    return map_get(&dra->objects, &kind_descriptors[kind], name);
}

struct device_pool *dra_get_pool(const struct cluster *cluster, symbol_t driver, symbol_t name)
{
    struct device_pool *pool = map_get(&cluster->dra->pools, driver, name);
    if (!pool) {
        pool = ARENA_NEW(interner_get_arena(cluster->interner), struct device_pool);
        pool->driver = driver;
        pool->name = name;
        map_put(&cluster->dra->pools, driver, name, pool);
    }
    return pool;
}

struct device_usage *dra_get_usage(const struct cluster *cluster, const struct device_pool *pool,
                                   symbol_t device)
{
    struct device_usage *usage = map_get(&cluster->dra->usages, pool, device);
    if (!usage) {
        usage = ARENA_NEW(interner_get_arena(cluster->interner), struct device_usage);
        map_put(&cluster->dra->usages, pool, device, usage);
    }
    return usage;
}

const struct taints *dra_get_device_taints(const struct cluster *cluster,
                                           const struct device_pool *pool,
                                           const struct slice_device *device)
{
    const struct taints *taints = device->taints;
    EACH_IN (entry, &cluster->dra->taint_rules) {
        const struct device_taint_rule_object *rule = *entry;
        if (rule->has_selector && (!rule->driver || rule->driver == pool->driver) &&
            (!rule->pool || rule->pool == pool->name) &&
            (!rule->device || rule->device == device->name))
            taints =
                intern_list_append(cluster->interner, taints, &rule->taint, sizeof rule->taint);
    }
    return taints;
}

/* Slices */

static void insert_slice(struct slice_list *list, const struct resource_slice_object *slice)
{
    uint32_t index = list->slices.count;
    while (index && strcmp(list->slices.items[index - 1]->meta.name, slice->meta.name) > 0)
        index--;
    VECTOR_INSERT(&list->slices, index, slice);
}

static void replace_slice(struct cluster *cluster, const struct resource_slice_object *before,
                          const struct resource_slice_object *after)
{
    if (before) {
        struct device_pool *pool = dra_get_pool(cluster, before->spec.driver, before->spec.pool);
        struct slice_list *list = node_devices_get_slice_list(cluster, &before->spec);
        node_devices_invalidate(cluster, pool, DEVICE_CHANGE_SLICES);
        VECTOR_REMOVE(&pool->members.slices, before);
        VECTOR_REMOVE(&list->slices, before);
    }
    if (after) {
        struct device_pool *pool = dra_get_pool(cluster, after->spec.driver, after->spec.pool);
        insert_slice(&pool->members, after);
        insert_slice(node_devices_get_slice_list(cluster, &after->spec), after);
        node_devices_invalidate(cluster, pool, DEVICE_CHANGE_SLICES);
    }
}

/* Classes */

/* Of two classes with one extendedResourceName, the later one backs it, then the first by name. */
static void map_extended_resource(struct cluster *cluster, symbol_t name,
                                  const struct device_class_object *class)
{
    const struct device_class_object *other = map_get(&cluster->dra->extended_classes, name, NULL);
    columns_get_resource(&cluster->columns, name);
    int order = other ? COMPARE(class->meta.at, other->meta.at) : 1;
    order = order ? order : COMPARE(class->created, other->created);
    if (order > 0 || (!order && strcmp(class->meta.name, other->meta.name) < 0))
        map_put(&cluster->dra->extended_classes, name, NULL, (void *)class);
}

static void map_extended_resources(struct cluster *cluster)
{
    struct dra *dra = cluster->dra;
    struct string_buffer name = {0};
    map_free(&dra->extended_classes);
    EACH_IN (class, &dra->classes) {
        string_buffer_clear(&name);
        string_buffer_printf(&name, IMPLICIT_RESOURCE_PREFIX "%s", (*class)->meta.name);
        map_extended_resource(cluster, intern_string(cluster->interner, string_buffer_get(&name)),
                              *class);
        if ((*class)->extended_resource)
            map_extended_resource(cluster, (*class)->extended_resource, *class);
    }
    string_buffer_free(&name);
    EACH_IN (resource, &cluster->columns.resources)
        (*resource)->is_device_backed = dra_find_extended_class(dra, (*resource)->name);
    /* Cached results of NodeResourcesFit depend on the mapping. */
    cluster->nodes_version++;
}

static void replace_class(struct cluster *cluster, const struct device_class_object *before,
                          const struct device_class_object *after)
{
    VECTOR_REMOVE(&cluster->dra->classes, before);
    if (after)
        VECTOR_PUSH(&cluster->dra->classes, after);
    if (cluster->features->dra_extended_resource)
        map_extended_resources(cluster);
    node_devices_invalidate(cluster, NULL, DEVICE_CHANGE_USAGE);
}

static void replace_taint_rule(struct cluster *cluster,
                               const struct device_taint_rule_object *before,
                               const struct device_taint_rule_object *after)
{
    VECTOR_REMOVE(&cluster->dra->taint_rules, before);
    if (after && cluster->features->dra_device_taint_rules)
        VECTOR_PUSH(&cluster->dra->taint_rules, after);
    node_devices_invalidate(cluster, NULL, DEVICE_CHANGE_SLICES);
}

/* Objects */

struct object_version {
    enum kind kind;
    symbol_t namespace, name;
    const void *object; /* NULL if it does not exist */
};

/* Stores `version`, and returns the one that it replaces. */
static struct object_version store_version(struct cluster *cluster, struct object_version version)
{
    bool is_template = version.kind == KIND_RESOURCE_CLAIM_TEMPLATE;
    struct map *map = is_template ? &cluster->dra->templates : &cluster->dra->objects;
    const void *scope =
        is_template ? (const void *)version.namespace : &kind_descriptors[version.kind];
    struct object_version previous = version;
    previous.object = map_get(map, scope, version.name);
    if (version.object)
        map_put(map, scope, version.name, (void *)version.object);
    else if (previous.object)
        map_remove(map, scope, version.name);
    if (version.kind == KIND_RESOURCE_SLICE)
        replace_slice(cluster, previous.object, version.object);
    else if (version.kind == KIND_DEVICE_CLASS)
        replace_class(cluster, previous.object, version.object);
    else if (version.kind == KIND_DEVICE_TAINT_RULE)
        replace_taint_rule(cluster, previous.object, version.object);
    cluster_bump_version(cluster);
    return previous;
}

static void restore_version(struct cluster *cluster, const void *data)
{
    store_version(cluster, *(const struct object_version *)data);
}

static void set_object(struct cluster *cluster, const struct object *key,
                       const struct object *after)
{
    if (dra_is_rolling_back(cluster))
        return;
    if (key->kind == KIND_RESOURCE_CLAIM) {
        claims_set_object(cluster, key, (const struct resource_claim_object *)after);
        return;
    }
    struct object_version previous = store_version(
        cluster, (struct object_version){key->kind, key->namespace, key->name, after});
    cluster_log_undo(cluster, restore_version, &previous, sizeof previous);
    if (!after && key->kind != KIND_DEVICE_TAINT_RULE)
        return;
    enum cluster_event_kind kind = CLUSTER_EVENT_DEVICES;
    if (key->kind == KIND_DEVICE_CLASS)
        kind = CLUSTER_EVENT_DEVICE_CLASS;
    else if (key->kind == KIND_RESOURCE_CLAIM_TEMPLATE)
        kind = CLUSTER_EVENT_RESOURCE_CLAIM;
    cluster_publish_event(cluster,
                          &(struct cluster_event){kind, .before = previous.object, .after = after});
}

void dra_put_object(struct cluster *cluster, const struct object *object)
{
    set_object(cluster, object, object);
}

void dra_delete_object(struct cluster *cluster, const struct object *object)
{
    set_object(cluster, object, NULL);
}

bool dra_is_rolling_back(const struct cluster *cluster)
{
    return cluster->transaction && cluster->transaction->is_rolling_back;
}

/* The tracker */

static void open_tracker(struct cluster *cluster)
{
    cluster->dra = memory_alloc_zeroed(1, sizeof *cluster->dra);
    cluster->dra->last_generation = cluster->dra->min_generation = 1;
    cluster->dra->min_view_generation = 1;
    cluster->dra->allocator = memory_alloc_zeroed(1, sizeof *cluster->dra->allocator);
    cluster->dra->allocator->cluster = cluster;
}

static void close_tracker(struct cluster *cluster)
{
    struct dra *dra = cluster->dra;
    EACH_ENTRY (entry, &dra->pools)
        VECTOR_FREE(&((struct device_pool *)entry->value)->members.slices);
    EACH_ENTRY (entry, &dra->usages)
        VECTOR_FREE(&((struct device_usage *)entry->value)->consumed_capacity);
    EACH_ENTRY (entry, &dra->nodes)
        node_devices_free(entry->value);
    struct map *maps[] = {
        &dra->objects,         &dra->templates,   &dra->claims,           &dra->pools,
        &dra->usages,          &dra->nodes,       &dra->extended_classes, &dra->selector_results,
        &dra->attribute_names, &dra->projections, &dra->step_bounds};
    for (size_t i = 0; i < COUNT_OF(maps); i++)
        map_free(maps[i]);
    VECTOR_FREE(&dra->classes);
    VECTOR_FREE(&dra->taint_rules);
    VECTOR_FREE(&dra->shared_slices.slices);
    VECTOR_FREE(&dra->claims_by_pod);
    allocator_free(dra->allocator);
    free(dra->allocator);
    free(dra->generations);
    free(dra);
}

const struct resource_tracker dra_tracker = {
    .open = open_tracker,
    .close = close_tracker,
    .add_pod = claims_add_consumer,
    .remove_pod = claims_remove_consumer,
    .check = claims_check,
};
