/* What cluster-autoscaler does with --enable-dynamic-resource-allocation, besides running the
 * DynamicResources filter. Upstream: simulator/dynamicresources. */
#pragma once

#include "engine/autoscaling/cluster_autoscaler/internal.h"

/* Returns the highest allocated share among the device pools that are local to `node`, or -1 if it
 * has none. */
double compute_device_utilization(const struct cluster *cluster, const struct node *node);

/* Adds a caveat if the template of `group`, which is being grown, has slices that the real
 * autoscaler cannot copy from a node. */
void report_template_slices(struct apiserver *api, const struct group_state *group);

/* The component's `list_caveats`. */
void list_device_caveats(void *state, struct caveat_list *out);
