/* Turns the node groups of a dump into node pools, so that the autoscaler manages their nodes. */
#include "sim/load/scenario/node_groups.h"

#include "engine/model/generated_node.h"

/* The label that names a node's group on each platform. The first that a node has applies. */
static const char *const platform_labels[] = {
    "eks.amazonaws.com/nodegroup",   "alpha.eksctl.io/nodegroup-name",
    "cloud.google.com/gke-nodepool", "kubernetes.azure.com/agentpool",
    "kops.k8s.io/instancegroup",     "doks.digitalocean.com/node-pool",
    "worker.gardener.cloud/pool",    "hcloud/node-group",
};

struct label find_platform_group_label(struct interner *interner, const struct object *node)
{
    struct label label = {0};
    for (size_t i = 0; i < COUNT_OF(platform_labels) && !label.value; i++) {
        label.key = intern_string(interner, platform_labels[i]);
        label.value = labels_get(node->labels, label.key);
    }
    return label;
}

static struct label find_group_label(const struct input *input, const struct object *node)
{
    symbol_t key = input->autoscaler.node_group_label;
    return key ? (struct label){key, labels_get(node->labels, key)}
               : find_platform_group_label(input->interner, node);
}

static struct node_pool *find_pool(const struct input *input, symbol_t name)
{
    EACH_IN (pool, &input->node_pools)
        if (pool->name == name)
            return pool;
    return NULL;
}

static const struct node_group_setting *find_setting(const struct input *input, symbol_t name)
{
    static const struct node_group_setting defaults = {NULL, DEFAULT_NODE_GROUP_MIN,
                                                       DEFAULT_NODE_GROUP_MAX, 0};
    EACH (setting, input->autoscaler.node_groups)
        if (setting->name == name)
            return setting;
    return input->autoscaler.node_groups ? NULL : &defaults;
}

static struct node_pool *add_pool(struct input *input, const struct node_object *node,
                                  symbol_t label_key, symbol_t name)
{
    const struct node_group_setting *setting = find_setting(input, name);
    const struct csi_node_object *csi_node =
        find_input_object(input, KIND_CSI_NODE, node->meta.name);
    VECTOR_PUSH(&input->node_pools, (struct node_pool){
                                        .name = name,
                                        .max = setting->max,
                                        .hourly_cost = setting->hourly_cost,
                                        .template = node_template_from_node(input->interner, node,
                                                                            node->state, csi_node),
                                        .group_label = label_key,
                                        .group_min = setting->min,
                                    });
    return &input->node_pools.items[input->node_pools.count - 1];
}

/* Adds the zone of `node` to `pool`, and its price to the mean. Counts it in `pool->count`. */
static void add_member(struct input *input, struct node_pool *pool, const struct object *node)
{
    symbol_t zone = labels_get(node->labels, label_zone);
    if (zone && !symbols_contain(pool->zones, zone))
        pool->zones =
            intern_list_append(input->interner, pool->zones, (const void *)&zone, sizeof zone);
    pool->count++;
    if (find_setting(input, pool->name)->hourly_cost == 0)
        pool->hourly_cost += (instance_catalog_get_node_cost(&input->instance_types, node->labels) -
                              pool->hourly_cost) /
                             pool->count;
}

static bool add_groups(struct reader *in, struct input *input)
{
    EACH_IN (entry, &input->objects) {
        const struct object *node = *entry;
        struct label label =
            node->kind == KIND_NODE ? find_group_label(input, node) : (struct label){0};
        if (!label.value || label.value == symbol_empty || !find_setting(input, label.value))
            continue;
        struct node_pool *pool = find_pool(input, label.value);
        if (pool && !pool->group_label)
            return reader_fail(in, NULL, "node group '%s' has the name of an entry in nodePools",
                               label.value);
        pool =
            pool ? pool : add_pool(input, (const struct node_object *)node, label.key, label.value);
        add_member(input, pool, node);
    }
    return true;
}

bool discover_node_groups(struct scenarios *scenarios)
{
    struct reader *in = scenarios->in;
    struct input *input = scenarios->input;
    uint32_t first_index = input->node_pools.count;
    if (!add_groups(in, input))
        return false;
    EACH (setting, input->autoscaler.node_groups) {
        if (find_setting(input, setting->name) != setting)
            return reader_fail(in, NULL, "nodeGroups: group '%s' is given twice", setting->name);
        const struct node_pool *pool = find_pool(input, setting->name);
        if (!pool || !pool->group_label)
            return reader_fail(in, NULL, "nodeGroups: no Node of the input is in group '%s'",
                               setting->name);
    }
    if (input->node_pools.count == first_index)
        return reader_fail(in, NULL,
                           "requires at least one entry in nodePools, or Nodes with a node group "
                           "label such as %s",
                           input->autoscaler.node_group_label ? input->autoscaler.node_group_label
                                                              : platform_labels[0]);
    /* The nodes are objects of the input, so the pools create none at time zero. */
    for (uint32_t i = first_index; i < input->node_pools.count; i++)
        input->node_pools.items[i].count = 0;
    if (!input->autoscaler.node_groups && in->caveats)
        caveat_list_add(&in->caveats->list, CAVEAT_ASSUMED, NULL,
                        "The input does not say which node groups are autoscaled: all are assumed "
                        "to be, each from %d to %d nodes. Set autoscaler.nodeGroups.",
                        DEFAULT_NODE_GROUP_MIN, DEFAULT_NODE_GROUP_MAX);
    return true;
}
