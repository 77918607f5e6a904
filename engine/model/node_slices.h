/* The ResourceSlices of a type of node, which each new node of that type publishes under its own
 * name. */
#pragma once

#include "engine/model/dra.h"

struct input;

/* Without node selection or generation. A `pool` is NULL if it has the name of the node. */
LIST_OF(slice_specs, struct slice_spec);

/* Returns the `count` slices at `specs` in that form, with `slice_count` set. Modifies `specs`. */
const struct slice_specs *slice_specs_make(struct interner *interner, struct slice_spec *specs,
                                           size_t count);

/* Returns the local slices of the nodes of `input`, in the arena of `input->interner`. Obsolete
 * generations and the taints of devices are left out. */
const struct node_slice_index *node_slice_index_from_input(const struct input *input);

/* Returns the slices of the input's node `node_name`, or NULL. */
const struct slice_specs *node_slice_index_find(const struct node_slice_index *index,
                                                symbol_t node_name);
