#include "engine/model/instance_type.h"

#include "engine/model/well_known_names.h"

const char *const capacity_type_names[] = {"on-demand", "spot", "reserved", NULL};

static symbol_t find_label(const struct labels *labels, const char *key)
{
    EACH (label, labels)
        if (strcmp(label->key, key) == 0)
            return label->value;
    return NULL;
}

symbol_t labels_get_instance_type(const struct labels *labels)
{
    symbol_t name = find_label(labels, LABEL_INSTANCE_TYPE);
    return name ? name : find_label(labels, "beta.kubernetes.io/instance-type");
}

enum capacity_type labels_get_capacity_type(const struct labels *labels)
{
    static const struct {
        const char *key, *value;
        enum capacity_type capacity_type;
    } markers[] = {
        {LABEL_CAPACITY_TYPE, "spot", CAPACITY_SPOT},
        {LABEL_CAPACITY_TYPE, "reserved", CAPACITY_RESERVED},
        {"eks.amazonaws.com/capacityType", "SPOT", CAPACITY_SPOT},
        {"cloud.google.com/gke-spot", "true", CAPACITY_SPOT},
        {"cloud.google.com/gke-preemptible", "true", CAPACITY_SPOT},
        {"kubernetes.azure.com/scalesetpriority", "spot", CAPACITY_SPOT},
    };
    for (size_t i = 0; i < COUNT_OF(markers); i++) {
        symbol_t value = find_label(labels, markers[i].key);
        if (value && strcmp(value, markers[i].value) == 0)
            return markers[i].capacity_type;
    }
    return CAPACITY_ON_DEMAND;
}

const struct offering *instance_type_find_offering(const struct instance_type *type, symbol_t zone,
                                                   enum capacity_type capacity_type)
{
    const struct offering *in_every_zone = NULL;
    EACH (offering, type->offerings) {
        if (offering->capacity_type != capacity_type)
            continue;
        if (offering->zone == zone)
            return offering;
        if (!offering->zone)
            in_every_zone = offering;
    }
    return in_every_zone;
}

const struct symbols *instance_type_list_zones(struct interner *interner,
                                               const struct instance_type *type,
                                               enum capacity_type capacity_type)
{
    const struct symbols *zones = NULL;
    EACH (offering, type->offerings)
        if (offering->capacity_type == capacity_type && offering->zone)
            zones = intern_list_append(interner, zones, (const void *)&offering->zone,
                                       sizeof offering->zone);
    return zones;
}

double instance_type_get_cost(const struct instance_type *type, symbol_t zone,
                              enum capacity_type capacity_type)
{
    const struct offering *exact = instance_type_find_offering(type, zone, capacity_type);
    if (exact)
        return exact->hourly_cost;
    double mean = 0; /* updated incrementally, so that it is exact for equal prices */
    int count = 0;
    EACH (offering, type->offerings)
        if (offering->capacity_type == capacity_type && offering->hourly_cost > 0)
            mean += (offering->hourly_cost - mean) / ++count;
    return mean;
}

const struct node_object *instance_type_make_template(struct interner *interner,
                                                      const struct instance_type *type,
                                                      enum capacity_type capacity_type,
                                                      const struct node_state *overrides)
{
    struct node_state state = {
        .labels = labels_with(interner, type->labels, intern_string(interner, LABEL_CAPACITY_TYPE),
                              intern_string(interner, capacity_type_names[capacity_type])),
        .taints = type->taints,
        .allocatable = type->allocatable,
        .csi_node = type->csi_node,
        .slices = type->slices,
    };
    if (overrides) {
        EACH (label, overrides->labels)
            state.labels = labels_with(interner, state.labels, label->key, label->value);
        EACH (taint, overrides->taints)
            state.taints = intern_list_append(interner, state.taints, taint, sizeof *taint);
    }
    struct node_object *template = ARENA_NEW(interner_get_arena(interner), struct node_object);
    *template = (struct node_object){{.kind = KIND_NODE, .labels = state.labels}, .state = state};
    return template;
}

const struct instance_type *instance_catalog_find_type(const struct instance_catalog *catalog,
                                                       symbol_t name)
{
    return map_get(&catalog->by_name, name, NULL);
}

double instance_catalog_get_node_cost(const struct instance_catalog *catalog,
                                      const struct labels *labels)
{
    const struct instance_type *type =
        catalog->types.count ? instance_catalog_find_type(catalog, labels_get_instance_type(labels))
                             : NULL;
    return type ? instance_type_get_cost(type, labels_get(labels, label_zone),
                                         labels_get_capacity_type(labels))
                : 0;
}

void instance_catalog_free(struct instance_catalog *catalog)
{
    VECTOR_FREE(&catalog->types);
    map_free(&catalog->by_name);
}
