/* Sums the score columns, finds the lanes with the highest total, and breaks the tie among them.
 *
 * Totals have 16 bits, so that a vector holds twice as many. They omit uniform scores, and are
 * negative in the infeasible lanes. All arrays are valid until the next cycle. */
#pragma once

#include "engine/scheduler/framework/score.h"

/* Returns totals that are 0 in each feasible lane of `batch`. */
int16_t *top_lanes_create_totals(const struct score_batch *batch);

/* Adds the weighted columns of `scoring` that have scores by node to `totals`. Requires the
 * profile's `has_small_weights`. */
void top_lanes_add_columns(const struct score_state *scoring, int16_t *totals);

/* For any weights: increments `totals` in the lanes with the highest sum of those columns. */
void top_lanes_mark_highest(const struct score_state *scoring, int16_t *totals);

/* Returns the lane that wins the tie among those with the highest of `totals`. Every rule ranks the
 * lanes independently of their scores. */
int top_lanes_select(const struct score_batch *batch, const int16_t *totals,
                     const struct filter_state *filtering, struct tie_rule tie_rule);
