/* A Scenario's instanceTypes, and the node pools that refer to them. */
#include "engine/model/quantity.h"
#include "engine/model/storage.h"
#include "sim/load/kinds/pod_internal.h"
#include "sim/load/scenario/internal.h"

enum {
    DEFAULT_MAX_PODS = 110,
};

static const struct field offering_fields[] = {
    OPTIONAL("zone", read_label_value, struct offering, zone, SCHEMA("type: string"),
             DESCRIPTION("Default: every zone.")),
    CHOICE("capacityType", capacity_type_names, struct offering, capacity_type,
           SCHEMA("default: on-demand")),
    OPTIONAL("hourlyCost", read_cost, struct offering, hourly_cost,
             SCHEMA("type: number, minimum: 0"), DESCRIPTION("The cost per node.")),
    {0},
};

static bool read_offering(struct reader *in, const struct value *value, void *out)
{
    return read_fields(in, value, offering_fields, out);
}

static bool read_offerings(struct reader *in, const struct value *list, void *out)
{
    if (list->type == VALUE_LIST && list->length > MAX_ENTRIES)
        return reader_fail(in, list, "exceeds the limit of %d entries", MAX_ENTRIES);
    if (!read_list(in, list, read_offering, sizeof(struct offering), out))
        return false;
    const struct offerings *offerings = *(const struct offerings **)out;
    EACH (offering, offerings)
        for (const struct offering *earlier = offerings->items; earlier < offering; earlier++)
            if (earlier->zone == offering->zone &&
                earlier->capacity_type == offering->capacity_type)
                return reader_fail(in, &list->children[offering - offerings->items],
                                   "duplicate zone and capacityType");
    return true;
}

static bool read_volume_limits(struct reader *in, const struct value *map, void *out)
{
    if (!reader_expect(in, map, VALUE_MAP))
        return false;
    struct node_driver *drivers = reader_alloc_scratch(in, map->length, sizeof *drivers);
    bool ok = true;
    for (uint32_t i = 0; i < map->length; i++) {
        drivers[i].name = intern_string(in->interner, map->children[i].key);
        ok &= read_integer_between(in, &map->children[i], 0, INT32_MAX, &drivers[i].limit);
    }
    struct csi_node_object *csi_node =
        ARENA_NEW(interner_get_arena(in->interner), struct csi_node_object);
    csi_node->meta.kind = KIND_CSI_NODE;
    csi_node->drivers = intern_list(in->interner, drivers, map->length, sizeof *drivers);
    *(const struct csi_node_object **)out = csi_node;
    return ok;
}

static const struct field instance_type_fields[] = {
    REQUIRED("name", read_label_value, struct instance_type, name,
             SCHEMA("type: string, minLength: 1")),
    OPTIONAL("capacity", read_node_amounts, struct instance_type, capacity, SCHEMA("type: object"),
             DESCRIPTION("The machine's resources. Default: allocatable.")),
    OPTIONAL("allocatable", read_node_amounts, struct instance_type, allocatable,
             SCHEMA("type: object"), DESCRIPTION("The resources for pods. Default: capacity.")),
    OPTIONAL("labels", read_labels, struct instance_type, labels, SCHEMA("type: object")),
    OPTIONAL("taints", read_taints, struct instance_type, taints, SCHEMA("type: array")),
    OPTIONAL("volumeLimits", read_volume_limits, struct instance_type, csi_node,
             SCHEMA("type: object"),
             DESCRIPTION("The maximum number of attached volumes, by CSI driver.")),
    RESOURCE_SLICES_FIELD(struct instance_type),
    OPTIONAL("offerings", read_offerings, struct instance_type, offerings, SCHEMA("type: array"),
             ELEMENT(CHILDREN(offering_fields))),
    {0},
};

const struct field instance_type_element = {
    CHILDREN(instance_type_fields),
    SCHEMA("anyOf: [{required: [capacity]}, {required: [allocatable]}]"),
    DESCRIPTION("A machine type, with its prices."),
};

static void set_default_label(struct interner *interner, struct instance_type *type,
                              const char *key, const char *value)
{
    symbol_t symbol = intern_string(interner, key);
    if (!labels_get(type->labels, symbol))
        type->labels = labels_with(interner, type->labels, symbol, intern_string(interner, value));
}

static void apply_defaults(struct interner *interner, struct instance_type *type)
{
    struct amount pods = {resource_pods, DEFAULT_MAX_PODS * MILLI};
    type->capacity = amounts_with_defaults(
        interner, amounts_with_defaults(interner, type->capacity, type->allocatable),
        amounts_make(interner, &pods, 1));
    type->allocatable = amounts_with_defaults(interner, type->allocatable, type->capacity);
    type->labels = labels_with(interner, type->labels, intern_string(interner, LABEL_INSTANCE_TYPE),
                               type->name);
    set_default_label(interner, type, "kubernetes.io/os", "linux");
    set_default_label(interner, type, "kubernetes.io/arch", "amd64");
}

static bool check_amounts(struct reader *in, const struct value *tree,
                          const struct instance_type *type)
{
    if (!amounts_get(type->allocatable, resource_cpu) ||
        !amounts_get(type->allocatable, resource_memory))
        return reader_fail(in, tree, "expected cpu and memory in 'capacity' or 'allocatable'");
    EACH (amount, type->allocatable)
        if (amount->milli > amounts_get(type->capacity, amount->name))
            return reader_fail_field(in, tree, "allocatable", "%s is above the capacity",
                                     amount->name);
    return true;
}

bool read_instance_type(struct scenarios *scenarios, const struct value *tree)
{
    struct reader *in = scenarios->in;
    struct instance_type *type = ARENA_NEW(interner_get_arena(in->interner), struct instance_type);
    if (!read_fields(in, tree, instance_type_fields, type))
        return false;
    if (!type->name)
        return reader_fail_field(in, tree, "name", "must not be empty");
    apply_defaults(in->interner, type);
    if (!check_amounts(in, tree, type) ||
        !reserve_name(scenarios, tree, intern_string(in->interner, LABEL_INSTANCE_TYPE),
                      type->name))
        return false;
    VECTOR_PUSH(&scenarios->input->instance_types.types, type);
    map_put(&scenarios->input->instance_types.by_name, type->name, NULL, type);
    return true;
}

/* Node pools */

static bool reject_unknown_type(struct scenarios *scenarios, const struct value *name)
{
    struct suggestion suggestion = {.word = name->text};
    EACH_IN (type, &scenarios->input->instance_types.types)
        suggestion_add_candidates(&suggestion, (*type)->name);
    return reader_fail_unknown(scenarios->in, name, "not in instanceTypes", &suggestion);
}

static bool resolve_instance_type(struct scenarios *scenarios, const struct value *tree,
                                  struct node_pool *pool)
{
    struct reader *in = scenarios->in;
    const struct value *name = value_find(tree, "instanceType");
    const struct instance_type *type = instance_catalog_find_type(
        &scenarios->input->instance_types, intern_string(in->interner, name->text));
    if (!type)
        return reject_unknown_type(scenarios, name);
    if (!pool->zones)
        pool->zones = instance_type_list_zones(in->interner, type, pool->capacity_type);
    for (uint32_t i = 0; type->offerings && i < node_pool_count_groups(pool); i++) {
        symbol_t zone = pool->zones ? pool->zones->items[i] : NULL;
        if (!instance_type_find_offering(type, zone, pool->capacity_type))
            return reader_fail(in, name, "%s has no %s offering%s%s", type->name,
                               capacity_type_names[pool->capacity_type], zone ? " in zone " : "",
                               zone ? zone : "");
    }
    pool->instance_type = type;
    pool->template = instance_type_make_template(in->interner, type, pool->capacity_type,
                                                 pool->template ? &pool->template->state : NULL);
    return true;
}

/* Sets the price of `pool` to the mean over its zones. */
static void set_pool_cost(struct scenarios *scenarios, struct node_pool *pool)
{
    const struct labels *labels = pool->template->meta.labels;
    for (uint32_t i = 0; i < node_pool_count_groups(pool); i++) {
        if (pool->zones)
            labels =
                labels_with(scenarios->in->interner, labels, label_zone, pool->zones->items[i]);
        double cost = instance_catalog_get_node_cost(&scenarios->input->instance_types, labels);
        pool->hourly_cost += (cost - pool->hourly_cost) / (i + 1);
    }
}

bool resolve_instance_types(struct scenarios *scenarios)
{
    struct node_pool *pools = scenarios->input->node_pools.items;
    bool ok = true;
    EACH_IN (deferred, &scenarios->instance_type_references) {
        resume_deferred(scenarios, deferred, "node pool");
        ok &= resolve_instance_type(scenarios, deferred->tree, &pools[deferred->index]);
    }
    EACH_IN (pool, &scenarios->input->node_pools)
        if (ok && pool->hourly_cost == 0)
            set_pool_cost(scenarios, pool);
    return ok;
}
