/* The order in which the scheduler scans nodes: one from each zone in turn.
 * Upstream: backend/cache/node_tree.go. */
#pragma once

#include "engine/cluster/index/columns.h"

struct node_order {
    VECTOR(struct zone *) zones;   /* in order of first appearance */
    VECTOR(struct node *) changed; /* added or deleted since the last cycle */
    VECTOR(struct node *) list;
    uint32_t restored_count; /* entries of `changed` that a transaction already applied once */
    uint32_t stable_rank;    /* `list` is current for the first this many nodes of each zone */
    int32_t next_creation_order;
};

void node_order_add_node(struct node_order *order, struct node *node);
void node_order_remove_node(struct node_order *order, struct node *node);
void node_order_update_zone(struct node_order *order, struct node *node);

/* Puts `columns` in scan order. Returns false if no node was added or deleted since the last
 * call. */
bool node_order_apply(struct node_order *order, struct columns *columns);
void node_order_free(struct node_order *order);

/* The state that node_order_apply overwrites. A zeroed snapshot is empty. */
struct node_order_snapshot {
    VECTOR(struct node *) changed;
    VECTOR(struct node *) list;
    uint32_t stable_rank; /* the lowest since it was filled */
};

/* Call before node_order_apply. Fills `snapshot` if it is empty and that call will change `order`.
 */
void node_order_save(const struct node_order *order, struct node_order_snapshot *snapshot);

/* Reverts every node_order_apply since `snapshot` was filled, and frees it. The same nodes must
 * exist as before the first of the changes that are being undone. */
void node_order_restore(struct node_order *order, struct node_order_snapshot *snapshot);

/* Returns the zone or the region of `node`. The deprecated label takes precedence. */
symbol_t node_get_topology_label(const struct node *node, symbol_t beta_key, symbol_t key);
