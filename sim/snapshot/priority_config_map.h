/* The priority expander's ConfigMap in a snapshot. It is written last, because anonymizing its
 * patterns needs the names of all node groups. */
#pragma once

#include "engine/model/autoscaler_settings.h"
#include "engine/model/object.h"
#include "sim/load/value.h"
#include "sim/snapshot/pseudonyms.h"

/* A zeroed struct has no ConfigMap. */
struct priority_config_map {
    const struct priority_rules *rules;
    const struct symbols *group_names;
};

/* Records the name of the node group of `node`, if it has one. */
void priority_config_map_add_node(struct priority_config_map *config_map, struct interner *interner,
                                  const struct object *node);

/* Returns the ConfigMap as a tree in `arena`, or NULL if it has no rules. With `pseudonyms`, each
 * pattern is replaced by the pseudonyms of the node groups that it matches. */
const struct value *priority_config_map_build(const struct priority_config_map *config_map,
                                              struct arena *arena, struct pseudonyms *pseudonyms);
