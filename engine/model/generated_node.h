/* Nodes that a run creates. Every source of new nodes builds them here, so that each has what the
 * kubelet, the cloud provider and the CSI drivers would give it. */
#pragma once

#include "engine/model/input.h"
#include "engine/model/storage.h"

/* Returns what the loaded `input` shows about its nodes: which labels name a zone, their values in
 * each zone, and the CSI drivers. It is allocated in the arena of `input->interner`. */
const struct node_conventions *node_conventions_from_input(const struct input *input);

/* Returns a template for new nodes of the same type as `node`, whose current state is `state`: no
 * images, cordon or transient taints. `csi_node` is the CSINode of `node`, or NULL. */
const struct node_object *node_template_from_node(struct interner *interner,
                                                  const struct node_object *node,
                                                  struct node_state state,
                                                  const struct csi_node_object *csi_node);

/* Returns the state in which a node called `name`, made from `template`, registers in `zone`. A
 * NULL `zone` keeps the zone label of `template`, if it has one. The result has:
 * - the hostname, and any other label that held the name of the copied node;
 * - the os and arch labels, stable and beta: linux and amd64 unless `template` gives them;
 * - the region and every provider's zone label that `template` or the input uses;
 * - a CSINode: that of `template`, else of an input node of the same instance type, else the one
 *   in the input with the most drivers and the lowest limits;
 * - ResourceSlices: those of `template`, else of the copied node, else of an input node of the same
 *   instance type.
 * Only `template->state` needs to be set. The cluster creates and deletes the CSINode and the
 * slices with the node, also in a transaction. */
struct node_state generated_node_build_state(struct interner *interner, const struct input *input,
                                             const struct node_object *template, symbol_t name,
                                             symbol_t zone);

/* Returns the slices that a copy of the input's node `node_name` gets, or NULL. */
const struct slice_specs *generated_node_find_input_slices(const struct input *input,
                                                           symbol_t node_name);

/* Returns the Node `name` with `state`, created at `time`, for apiserver_apply_object. */
const struct node_object *generated_node_build_object(struct interner *interner, symbol_t name,
                                                      struct node_state state, int64_t time);

/* Returns true if `state`, built from `template`, has the volume attach limits of a node that is
 * not known to be of its instance type. */
bool generated_node_has_assumed_limits(const struct input *input,
                                       const struct node_object *template,
                                       const struct node_state *state);
