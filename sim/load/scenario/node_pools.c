#include "sim/load/scenario/internal.h"

#include "engine/model/generated_node.h"
#include "sim/load/kinds/kinds.h"
#include "sim/load/scenario/node_groups.h"
#include "sim/load/scenario/target.h"

enum {
    DEFAULT_MAX = 1000,
};

static bool read_node_count(struct reader *in, const struct value *value, void *out)
{
    return read_int32_between(in, value, 0, MAX_POOL_NODES, out);
}

static bool read_zone(struct reader *in, const struct value *value, void *out)
{
    return read_label_value(in, value, out) &&
           (*(symbol_t *)out || reader_fail(in, value, "a zone name must not be empty"));
}

static bool read_zones(struct reader *in, const struct value *list, void *out)
{
    return read_list(in, list, read_zone, sizeof(symbol_t), out);
}

bool read_cost(struct reader *in, const struct value *value, void *out)
{
    return read_real(in, value, out) &&
           (*(double *)out >= 0 || reader_fail(in, value, "must not be negative"));
}

static bool read_template(struct reader *in, const struct value *value, void *out)
{
    struct node_object *template = ARENA_NEW(interner_get_arena(in->interner), struct node_object);
    *(const struct node_object **)out = template;
    return read_node_template(in, value, template);
}

static bool read_like(struct reader *in, const struct value *value, struct target *target)
{
    if (!read_target(in, value, target))
        return false;
    return (target->kind == KIND_NODE && target->name) ||
           reader_fail(in, value, "expected node/NAME, got '%.80s'", value->text);
}

#define NODE_COUNT_SCHEMA "type: integer, minimum: 0, maximum: 100000"

static const struct field pool_fields[] = {
    REQUIRED("name", read_dns_label, struct node_pool, name),
    OPTIONAL("count", read_node_count, struct node_pool, count, SCHEMA(NODE_COUNT_SCHEMA),
             DESCRIPTION("The number of nodes at time zero. Default: min.")),
    OPTIONAL("min", read_node_count, struct node_pool, min,
             SCHEMA(NODE_COUNT_SCHEMA ", default: 0"),
             DESCRIPTION("The minimum count for `size` and the autoscaler.")),
    OPTIONAL("max", read_node_count, struct node_pool, max,
             SCHEMA(NODE_COUNT_SCHEMA ", default: 1000"),
             DESCRIPTION("The maximum count for `size` and the autoscaler.")),
    OPTIONAL("zones", read_zones, struct node_pool, zones,
             SCHEMA("type: array, items: {type: string, minLength: 1}"),
             DESCRIPTION("Each new node is added to the zone with the fewest nodes.")),
    OPTIONAL("hourlyCost", read_cost, struct node_pool, hourly_cost,
             SCHEMA("type: number, minimum: 0"),
             DESCRIPTION("The cost per node. Default: that of its instance type.")),
    OPTIONAL("template", read_template, struct node_pool, template, SCHEMA("type: object"),
             DESCRIPTION("A Node without a name; with instanceType, only its labels and taints.")),
    RESOURCE_SLICES_FIELD(struct node_pool),
    ACCEPTED("instanceType", SCHEMA("type: string"), DESCRIPTION("A name in instanceTypes.")),
    CHOICE("capacityType", capacity_type_names, struct node_pool, capacity_type,
           SCHEMA("default: on-demand"), DESCRIPTION("The offering of instanceType.")),
    ACCEPTED("like", SCHEMA("type: string, pattern: '^[^/ ]+[/ ][^/ ]+$'"),
             DESCRIPTION("An input node to copy: node/NAME.")),
    {0},
};

const struct field node_pool_element = {
    CHILDREN(pool_fields),
    SCHEMA("oneOf: [{anyOf: [{required: [template]}, {required: [instanceType]}]}, "
           "{required: [like]}]"),
    DESCRIPTION("A group of identical nodes."),
};

static bool resolve_counts(struct scenarios *scenarios, const struct value *tree,
                           struct node_pool *pool)
{
    if (!value_find_non_null(tree, "count"))
        pool->count = pool->min;
    if (!value_find_non_null(tree, "max"))
        pool->max = MAX(pool->count, DEFAULT_MAX);
    if (pool->min > pool->max)
        return reader_fail_field(scenarios->in, tree, "min", "is above max (%d)", pool->max);
    if (pool->count < pool->min || pool->count > pool->max)
        return reader_fail_field(scenarios->in, tree, "count",
                                 "expected a value from min (%d) to max (%d)", pool->min,
                                 pool->max);
    scenarios->pool_nodes += pool->count;
    if (scenarios->pool_nodes > MAX_POOL_NODES)
        return reader_fail_field(scenarios->in, tree, "count",
                                 "node pools exceed the limit of %d nodes in total",
                                 MAX_POOL_NODES);
    return true;
}

/* Checks that `tree` describes the nodes of `pool` in exactly one way. */
static bool check_node_source(struct reader *in, const struct value *tree,
                              const struct node_pool *pool)
{
    const struct value *type = value_find_non_null(tree, "instanceType");
    const struct value *template = value_find_non_null(tree, "template");
    if (!value_find_non_null(tree, "like") == !(template || type))
        return reader_fail(in, tree,
                           "a node pool needs either 'template' or 'like', or an 'instanceType'");
    if (type && value_find_non_null(template, "status"))
        return reader_fail_field(in, template, "status", "must not be set with instanceType");
    if (type)
        return reader_expect(in, type, VALUE_STRING);
    if (value_find_non_null(tree, "capacityType"))
        return reader_fail_field(in, tree, "capacityType", "requires instanceType");
    return !template || amounts_find(pool->template->state.allocatable, resource_cpu) ||
           amounts_find(pool->template->state.allocatable, resource_memory) ||
           reader_fail_field(in, template, "status.allocatable", "expected cpu or memory");
}

bool read_node_pool(struct scenarios *scenarios, const struct value *tree)
{
    struct reader *in = scenarios->in;
    struct node_pool pool = {0};
    if (!read_fields(in, tree, pool_fields, &pool) || !resolve_counts(scenarios, tree, &pool) ||
        !reserve_name(scenarios, tree, NULL, pool.name) || !check_node_source(in, tree, &pool))
        return false;

    const struct value *like = value_find_non_null(tree, "like");
    struct target target;
    if (like && !read_like(in, like, &target))
        return false;
    if (like)
        VECTOR_PUSH(&scenarios->like_references,
                    defer_tree(scenarios, scenarios->input->node_pools.count, tree));
    if (value_find_non_null(tree, "instanceType"))
        VECTOR_PUSH(&scenarios->instance_type_references,
                    defer_tree(scenarios, scenarios->input->node_pools.count, tree));
    VECTOR_PUSH(&scenarios->input->node_pools, pool);
    return true;
}

const void *find_input_object(const struct input *input, enum kind kind, symbol_t name)
{
    EACH_IN (object, &input->objects)
        if ((*object)->kind == kind && (*object)->name == name)
            return *object;
    return NULL;
}

bool resolve_like_references(struct scenarios *scenarios)
{
    struct reader *in = scenarios->in;
    bool ok = true;
    EACH_IN (deferred, &scenarios->like_references) {
        resume_deferred(scenarios, deferred, "node pool");
        const struct value *like = value_find_non_null(deferred->tree, "like");
        struct target target = {0};
        read_like(in, like, &target);
        const struct node_object *node =
            find_input_object(scenarios->input, KIND_NODE, target.name);
        if (node)
            scenarios->input->node_pools.items[deferred->index].template = node_template_from_node(
                in->interner, node, node->state,
                find_input_object(scenarios->input, KIND_CSI_NODE, target.name));
        else
            ok = reader_fail(in, like, "the input has no Node '%s'", target.name);
    }
    return ok;
}
