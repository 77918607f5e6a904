#include "engine/model/generated_node.h"

#include "engine/base/map.h"
#include "engine/model/node_slices.h"
#include "engine/model/well_known_names.h"

/* The zonal labels, and the region, of the input's nodes in one zone. */
struct zone_labels {
    symbol_t zone;
    const struct labels *labels;
};

struct instance_drivers {
    symbol_t instance_type;
    const struct csi_node_object *csi_node;
};

struct instance_slices {
    symbol_t instance_type;
    const struct slice_specs *slices;
};

LIST_OF(instance_slices_list, struct instance_slices);
LIST_OF(zone_labels_list, struct zone_labels);
LIST_OF(instance_drivers_list, struct instance_drivers);

struct node_conventions {
    const struct symbols *zone_keys; /* other than topology.kubernetes.io/zone */
    const struct zone_labels_list *zones;
    symbol_t region; /* of the first node that has one */
    const struct instance_drivers_list *instance_drivers;
    const struct csi_node_object *default_csi_node;
    const struct node_slice_index *node_slices;
    const struct instance_slices_list *instance_slices; /* of the first node that has any */
};

/* Set on a new node whenever the input mentions them, for example in a pod's affinity. */
static const char *const provider_zone_keys[] = {
    "topology.ebs.csi.aws.com/zone",
    "topology.k8s.aws/zone-id",
    "topology.gke.io/zone",
    "topology.disk.csi.azure.com/zone",
    "topology.cinder.csi.openstack.org/zone",
    "topology.diskplugin.csi.alibabacloud.com/zone",
};

static bool has_suffix(const char *text, const char *suffix)
{
    size_t length = strlen(text);
    return length >= strlen(suffix) && strcmp(text + length - strlen(suffix), suffix) == 0;
}

static bool is_zone_key(symbol_t key)
{
    return key != label_zone &&
           (key == label_beta_zone || (strncmp(key, "topology.", strlen("topology.")) == 0 &&
                                       (has_suffix(key, "zone") || has_suffix(key, "zone-id"))));
}

/* Returns true if `label`, of a node in `zone`, identifies that zone. `zone` may be NULL. */
static bool is_zone_label(const struct label *label, symbol_t zone)
{
    return is_zone_key(label->key) ||
           (label->key != label_zone && label->value == zone &&
            (strstr(label->key, "zone") || has_suffix(label->key, "location")));
}

/* Conventions */

struct convention_builder {
    struct interner *interner;
    struct node_conventions *conventions;
    VECTOR(struct zone_labels) zones;
    VECTOR(struct instance_drivers) instance_drivers;
    struct map zone_indexes, csi_nodes_by_name, seen_instance_types;
};

static void add_zone_key(struct convention_builder *builder, symbol_t key)
{
    const struct symbols **keys = &builder->conventions->zone_keys;
    if (!symbols_contain(*keys, key))
        *keys = intern_list_append(builder->interner, *keys, (const void *)&key, sizeof key);
}

static void add_selector_keys(struct convention_builder *builder,
                              const struct node_selector *selector)
{
    EACH (term, selector)
        EACH (requirement, term->labels)
            if (is_zone_key(requirement->key))
                add_zone_key(builder, requirement->key);
}

static void add_node_zone(struct convention_builder *builder, const struct labels *labels)
{
    symbol_t zone = labels_get(labels, label_zone);
    if (!zone)
        return;
    size_t index = map_get_index(&builder->zone_indexes, zone, NULL);
    if (index == MAP_NO_INDEX) {
        index = builder->zones.count;
        map_put_index(&builder->zone_indexes, zone, NULL, index);
        VECTOR_PUSH(&builder->zones, (struct zone_labels){.zone = zone});
    }
    const struct labels **known = &VECTOR_AT(&builder->zones, index).labels;
    EACH (label, labels) {
        bool is_zonal = is_zone_label(label, zone);
        if (is_zonal)
            add_zone_key(builder, label->key);
        if ((is_zonal || label->key == label_region) && !labels_get(*known, label->key))
            *known = labels_with(builder->interner, *known, label->key, label->value);
    }
}

static const struct slice_specs *find_instance_slices(const struct node_conventions *conventions,
                                                      symbol_t instance_type)
{
    EACH (entry, conventions->instance_slices)
        if (entry->instance_type == instance_type)
            return entry->slices;
    return NULL;
}

static void add_instance_slices(struct convention_builder *builder, symbol_t type,
                                symbol_t node_name)
{
    struct node_conventions *conventions = builder->conventions;
    struct instance_slices entry = {type,
                                    node_slice_index_find(conventions->node_slices, node_name)};
    if (type && entry.slices && !find_instance_slices(conventions, type))
        conventions->instance_slices = intern_list_append(
            builder->interner, conventions->instance_slices, &entry, sizeof entry);
}

static void add_node(struct convention_builder *builder, const struct object *node)
{
    add_node_zone(builder, node->labels);
    if (!builder->conventions->region)
        builder->conventions->region = labels_get(node->labels, label_region);
    symbol_t type = labels_get_instance_type(node->labels);
    add_instance_slices(builder, type, node->name);
    const struct csi_node_object *csi_node = map_get(&builder->csi_nodes_by_name, node->name, NULL);
    if (type && csi_node && csi_node->drivers &&
        !map_get(&builder->seen_instance_types, type, NULL)) {
        map_put(&builder->seen_instance_types, type, NULL, builder);
        VECTOR_PUSH(&builder->instance_drivers, (struct instance_drivers){type, csi_node});
    }
}

static int64_t sum_attach_limits(const struct csi_node_object *csi_node)
{
    int64_t sum = 0;
    EACH (driver, csi_node->drivers)
        sum += driver->limit == NO_SIZE ? INT32_MAX : driver->limit;
    return sum;
}

static void add_csi_node(struct convention_builder *builder, const struct csi_node_object *csi_node)
{
    map_put(&builder->csi_nodes_by_name, csi_node->meta.name, NULL, (void *)csi_node);
    const struct csi_node_object *best = builder->conventions->default_csi_node;
    if (!best || LIST_COUNT(csi_node->drivers) > LIST_COUNT(best->drivers) ||
        (LIST_COUNT(csi_node->drivers) == LIST_COUNT(best->drivers) &&
         sum_attach_limits(csi_node) < sum_attach_limits(best)))
        builder->conventions->default_csi_node = csi_node;
}

static void add_storage_object(struct convention_builder *builder, const struct object *object)
{
    if (object->kind == KIND_CSI_NODE)
        add_csi_node(builder, (const struct csi_node_object *)object);
    else if (object->kind == KIND_VOLUME)
        add_selector_keys(builder, ((const struct volume_object *)object)->affinity);
    else if (object->kind == KIND_STORAGE_CLASS)
        add_selector_keys(builder,
                          ((const struct storage_class_object *)object)->allowed_topologies);
}

const struct node_conventions *node_conventions_from_input(const struct input *input)
{
    struct convention_builder builder = {
        .interner = input->interner,
        .conventions = ARENA_NEW(interner_get_arena(input->interner), struct node_conventions),
    };
    builder.conventions->node_slices = node_slice_index_from_input(input);
    for (size_t i = 0; i < COUNT_OF(provider_zone_keys); i++) {
        symbol_t key = interner_find_symbol(input->interner, provider_zone_keys[i]);
        if (key)
            add_zone_key(&builder, key);
    }
    EACH_IN (object, &input->objects)
        add_storage_object(&builder, *object);
    EACH_IN (object, &input->objects)
        if ((*object)->kind == KIND_NODE)
            add_node(&builder, *object);
    builder.conventions->zones = INTERN_VECTOR(input->interner, &builder.zones);
    builder.conventions->instance_drivers =
        INTERN_VECTOR(input->interner, &builder.instance_drivers);
    VECTOR_FREE(&builder.zones);
    VECTOR_FREE(&builder.instance_drivers);
    map_free(&builder.zone_indexes);
    map_free(&builder.csi_nodes_by_name);
    map_free(&builder.seen_instance_types);
    return builder.conventions;
}

/* Nodes */

const struct node_object *node_template_from_node(struct interner *interner,
                                                  const struct node_object *node,
                                                  struct node_state state,
                                                  const struct csi_node_object *csi_node)
{
    struct node_object *template = ARENA_NEW(interner_get_arena(interner), struct node_object);
    template->meta = (struct object){.kind = KIND_NODE,
                                     .name = node->meta.name,
                                     .labels = state.labels,
                                     .from_cluster = node->meta.from_cluster};
    template->capacity = node->capacity;
    template->state = state;
    template->state.taints = taints_without_transient(interner, state.taints);
    template->state.images = NULL;
    template->state.unschedulable = false;
    template->state.csi_node = csi_node;
    return template;
}

/* Local volume drivers identify a node by a label of their own, such as topology.topolvm.io/node.
 */
static const struct labels *set_name_labels(struct interner *interner,
                                            const struct node_object *template, symbol_t name)
{
    const struct labels *labels = template->state.labels;
    symbol_t hostname = labels_get(labels, label_hostname);
    EACH (label, template->state.labels)
        if ((label->value == template->meta.name || label->value == hostname) &&
            (strcasestr(label->key, "node") || strcasestr(label->key, "host")) &&
            !strcasestr(label->key, "pool") && !strcasestr(label->key, "group"))
            labels = labels_with(interner, labels, label->key, name);
    return labels_with(interner, labels, label_hostname, name);
}

/* Gives the `stable` and `beta` keys the value that either has, or else `fallback`, which may be
 * NULL. */
static const struct labels *set_label_pair(struct interner *interner, const struct labels *labels,
                                           const char *stable, const char *beta,
                                           const char *fallback)
{
    symbol_t keys[] = {intern_string(interner, stable), intern_string(interner, beta)};
    symbol_t value = labels_get(labels, keys[0]);
    value = value ? value : labels_get(labels, keys[1]);
    if (!value && fallback)
        value = intern_string(interner, fallback);
    for (size_t i = 0; value && i < COUNT_OF(keys); i++)
        if (!labels_get(labels, keys[i]))
            labels = labels_with(interner, labels, keys[i], value);
    return labels;
}

static const struct labels *find_zone_labels(const struct node_conventions *conventions,
                                             symbol_t zone)
{
    EACH (entry, conventions->zones)
        if (entry->zone == zone)
            return entry->labels;
    return NULL;
}

/* A zone without an input node has no known zone id; its name is as distinct. */
static symbol_t get_zone_value(const struct labels *known, symbol_t key, symbol_t zone)
{
    symbol_t value = labels_get(known, key);
    return value ? value : zone;
}

static const struct labels *set_region(struct interner *interner, const struct labels *labels,
                                       symbol_t region)
{
    if (labels_get(labels, label_beta_region))
        labels = labels_with(interner, labels, label_beta_region, region);
    return labels_with(interner, labels, label_region, region);
}

/* Replaces the zonal `labels` of another zone with those of `zone`, whose input nodes have `known`.
 */
static const struct labels *move_to_zone(struct interner *interner, const struct labels *labels,
                                         const struct labels *known, symbol_t zone)
{
    symbol_t previous_zone = labels_get(labels, label_zone);
    const struct labels *moved = labels_with(interner, labels, label_zone, zone);
    EACH (label, labels)
        if (is_zone_label(label, previous_zone))
            moved =
                labels_with(interner, moved, label->key, get_zone_value(known, label->key, zone));
    symbol_t region = labels_get(known, label_region);
    return region && previous_zone ? set_region(interner, moved, region) : moved;
}

static const struct labels *add_missing_zone_labels(struct interner *interner,
                                                    const struct node_conventions *conventions,
                                                    const struct labels *labels, symbol_t zone)
{
    const struct labels *known = find_zone_labels(conventions, zone);
    EACH (key, conventions->zone_keys)
        if (!labels_get(labels, *key))
            labels = labels_with(interner, labels, *key, get_zone_value(known, *key, zone));
    symbol_t region = labels_get(known, label_region);
    region = region ? region : conventions->region;
    return region && !labels_get(labels, label_region) ? set_region(interner, labels, region)
                                                       : labels;
}

static const struct csi_node_object *find_csi_node(const struct node_conventions *conventions,
                                                   symbol_t instance_type)
{
    EACH (entry, conventions->instance_drivers)
        if (entry->instance_type == instance_type)
            return entry->csi_node;
    return conventions->default_csi_node;
}

const struct slice_specs *generated_node_find_input_slices(const struct input *input,
                                                           symbol_t node_name)
{
    return node_slice_index_find(input->node_conventions->node_slices, node_name);
}

struct node_state generated_node_build_state(struct interner *interner, const struct input *input,
                                             const struct node_object *template, symbol_t name,
                                             symbol_t zone)
{
    const struct node_conventions *conventions = input->node_conventions;
    const struct labels *labels = set_name_labels(interner, template, name);
    labels = set_label_pair(interner, labels, "kubernetes.io/os", "beta.kubernetes.io/os", "linux");
    labels =
        set_label_pair(interner, labels, "kubernetes.io/arch", "beta.kubernetes.io/arch", "amd64");
    labels = set_label_pair(interner, labels, LABEL_INSTANCE_TYPE,
                            "beta.kubernetes.io/instance-type", NULL);
    if (zone && zone != labels_get(labels, label_zone))
        labels = move_to_zone(interner, labels, find_zone_labels(conventions, zone), zone);
    zone = labels_get(labels, label_zone);

    /* A dumped node is complete: a driver whose label it lacks does not run on its copy either. */
    bool is_complete = template->meta.from_cluster;
    struct node_state state = template->state;
    state.labels = zone && !is_complete
                       ? add_missing_zone_labels(interner, conventions, labels, zone)
                       : labels;
    if (!state.csi_node && !template->meta.name)
        state.csi_node = find_csi_node(conventions, labels_get_instance_type(labels));
    if (!state.slices)
        state.slices = template->meta.name
                           ? generated_node_find_input_slices(input, template->meta.name)
                           : find_instance_slices(conventions, labels_get_instance_type(labels));
    if (!state.declared_features && input->features->node_declared_features) {
        const symbol_t names[] = {intern_string(interner, NODE_FEATURE_POD_LEVEL_RESIZE),
                                  intern_string(interner, NODE_FEATURE_INIT_CONTAINER_RESIZE),
                                  intern_string(interner, NODE_FEATURE_RESTART_ALL_CONTAINERS)};
        state.declared_features =
            intern_list(interner, (const void *)names, COUNT_OF(names), sizeof *names);
    }
    return state;
}

const struct node_object *generated_node_build_object(struct interner *interner, symbol_t name,
                                                      struct node_state state, int64_t time)
{
    struct node_object *object = ARENA_NEW(interner_get_arena(interner), struct node_object);
    object->meta =
        (struct object){.kind = KIND_NODE, .name = name, .labels = state.labels, .at = time};
    object->state = state;
    return object;
}

bool generated_node_has_assumed_limits(const struct input *input,
                                       const struct node_object *template,
                                       const struct node_state *state)
{
    if (template->state.csi_node || !state->csi_node)
        return false;
    EACH (entry, input->node_conventions->instance_drivers)
        if (entry->instance_type == labels_get_instance_type(state->labels))
            return false;
    EACH (driver, state->csi_node->drivers)
        if (driver->limit != NO_SIZE)
            return true;
    return false;
}
