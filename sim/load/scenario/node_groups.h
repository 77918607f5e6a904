/* The node groups of a dump. */
#pragma once

#include "sim/load/scenario/internal.h"

enum {
    DEFAULT_NODE_GROUP_MIN = 1,
    DEFAULT_NODE_GROUP_MAX = 1000,
};

/* Returns the platform's label that names the group of `node`; its `value` is NULL if there is
 * none.
 */
struct label find_platform_group_label(struct interner *interner, const struct object *node);

/* Appends a node pool for each managed group of the input's Nodes. Fails if there is none. */
bool discover_node_groups(struct scenarios *scenarios);

/* Returns the first object of `input` with `kind` and `name`, or NULL. */
const void *find_input_object(const struct input *input, enum kind kind, symbol_t name);
