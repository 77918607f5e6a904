/* The ResourceSlices that the drivers of a generated node publish. */
#pragma once

struct cluster;
struct node;

/* These create and delete the copies of `node->state.slices`. If the input gives slices for the
 * name of `node`, it keeps those instead. */
void dra_add_generated_slices(struct cluster *cluster, const struct node *node);
void dra_delete_generated_slices(struct cluster *cluster, const struct node *node);
