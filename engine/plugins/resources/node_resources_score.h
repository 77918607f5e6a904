/* NodeResourcesFit's three scoring strategies.
 * Upstream: framework/plugins/noderesources/resource_allocation.go and its neighbours. */
#pragma once

#include "engine/plugins/resources/scored_resource.h"

void node_resources_score_nodes(const struct node_resources_fit_args *args,
                                const struct scored_resources *scored, const struct cycle *cycle,
                                const struct score_batch *batch, int32_t *scores);

/* The plugin's `add_score_bounds`. */
bool node_resources_add_score_bounds(const struct node_resources_fit_args *args,
                                     const struct scored_resources *scored,
                                     const struct cycle *cycle, const struct score_batch *batch,
                                     int16_t weight, int16_t *totals);
