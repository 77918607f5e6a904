#include "engine/cluster/index/node_order.h"

struct zone {
    symbol_t region, name;
    VECTOR(struct node *) nodes; /* in order of addition */
};

symbol_t node_get_topology_label(const struct node *node, symbol_t beta_key, symbol_t key)
{
    symbol_t value = labels_get(node->state.labels, beta_key);
    value = value ? value : labels_get(node->state.labels, key);
    return value ? value : symbol_empty;
}

static struct zone *get_or_create_zone(struct node_order *order, const struct node *node)
{
    symbol_t region = node_get_topology_label(node, label_beta_region, label_region);
    symbol_t name = node_get_topology_label(node, label_beta_zone, label_zone);
    EACH_IN (zone, &order->zones)
        if ((*zone)->region == region && (*zone)->name == name)
            return *zone;
    struct zone *zone = memory_alloc_zeroed(1, sizeof *zone);
    zone->region = region;
    zone->name = name;
    VECTOR_PUSH(&order->zones, zone);
    return zone;
}

static void free_zone(struct zone *zone)
{
    VECTOR_FREE(&zone->nodes);
    free(zone);
}

static void add_to_zone(struct node_order *order, struct zone *zone, struct node *node)
{
    node->zone = zone;
    order->stable_rank = MIN(order->stable_rank, zone->nodes.count);
    VECTOR_PUSH(&zone->nodes, node);
}

static void remove_from_zone(struct node_order *order, struct node *node)
{
    struct zone *zone = node->zone;
    /* A transaction removes the nodes that it has appended. */
    uint32_t rank = zone->nodes.count - 1;
    while (zone->nodes.items[rank] != node)
        rank--;
    VECTOR_REMOVE_AT(&zone->nodes, rank);
    order->stable_rank = MIN(order->stable_rank, rank);
    if (!zone->nodes.count) {
        VECTOR_REMOVE(&order->zones, zone);
        free_zone(zone);
    }
    node->zone = NULL;
}

void node_order_add_node(struct node_order *order, struct node *node)
{
    node->creation_order = order->next_creation_order++;
    add_to_zone(order, get_or_create_zone(order, node), node);
    VECTOR_PUSH(&order->changed, node);
}

void node_order_remove_node(struct node_order *order, struct node *node)
{
    remove_from_zone(order, node);
    VECTOR_PUSH(&order->changed, node);
}

void node_order_update_zone(struct node_order *order, struct node *node)
{
    struct zone *zone = get_or_create_zone(order, node);
    if (zone != node->zone) {
        remove_from_zone(order, node);
        add_to_zone(order, zone, node);
    }
}

static void rebuild_list(struct node_order *order)
{
    size_t zone_count = 0;
    struct zone *remaining = memory_resize(NULL, order->zones.count, sizeof *remaining);
    order->list.count = 0;
    EACH_IN (zone, &order->zones) {
        order->list.count += MIN((*zone)->nodes.count, order->stable_rank);
        if ((*zone)->nodes.count > order->stable_rank)
            remaining[zone_count++] = **zone;
    }
    for (uint32_t rank = order->stable_rank; zone_count; rank++) {
        size_t next_zone_count = 0;
        for (size_t i = 0; i < zone_count; i++) {
            VECTOR_PUSH(&order->list, remaining[i].nodes.items[rank]);
            if (rank + 1 < remaining[i].nodes.count && next_zone_count++ != i)
                remaining[next_zone_count - 1] = remaining[i];
        }
        zone_count = next_zone_count;
    }
    order->stable_rank = UINT32_MAX;
    free(remaining);
}

bool node_order_apply(struct node_order *order, struct columns *columns)
{
    if (!order->changed.count)
        return false;
    /* Upstream rebuilds the list only when the set of names differs, so a node that moved to
     * another zone keeps its position until then. */
    bool names_differ = false;
    EACH_IN (node, &order->changed) {
        names_differ |= (*node)->in_scan_order != node_exists(*node);
        (*node)->in_scan_order = node_exists(*node);
    }
    order->changed.count = order->restored_count = 0;
    if (names_differ)
        rebuild_list(order);
    columns_reorder(columns, order->list.items, (int)order->list.count);
    return true;
}

void node_order_save(const struct node_order *order, struct node_order_snapshot *snapshot)
{
    snapshot->stable_rank = snapshot->changed.count ? MIN(snapshot->stable_rank, order->stable_rank)
                                                    : order->stable_rank;
    if (!order->changed.count || snapshot->changed.count)
        return;
    EACH_IN (node, &order->changed)
        VECTOR_PUSH(&snapshot->changed, *node);
    VECTOR_RESERVE(&snapshot->list, order->list.count);
    snapshot->list.count = order->list.count;
    for (uint32_t i = 0; i < order->list.count; i++)
        snapshot->list.items[i] = order->list.items[i];
}

void node_order_restore(struct node_order *order, struct node_order_snapshot *snapshot)
{
    if (!snapshot->changed.count)
        return;
    uint32_t first = 0; /* that differs */
    while (first < MIN(order->list.count, snapshot->list.count) &&
           order->list.items[first] == snapshot->list.items[first])
        first++;
    while (order->list.count > first)
        order->list.items[--order->list.count]->in_scan_order = false;
    for (uint32_t i = first; i < snapshot->list.count; i++) {
        snapshot->list.items[i]->in_scan_order = true;
        VECTOR_PUSH(&order->list, snapshot->list.items[i]);
    }
    order->stable_rank = MIN(order->stable_rank, snapshot->stable_rank);
    EACH_IN (node, &snapshot->changed)
        VECTOR_PUSH(&order->changed, *node);
    order->restored_count += snapshot->changed.count;
    VECTOR_FREE(&snapshot->changed);
    VECTOR_FREE(&snapshot->list);
}

void node_order_free(struct node_order *order)
{
    EACH_IN (zone, &order->zones)
        free_zone(*zone);
    VECTOR_FREE(&order->zones);
    VECTOR_FREE(&order->changed);
    VECTOR_FREE(&order->list);
}
