/* Selects the preemption victims on one node, and compares the result with the best candidate.
 *
 * Upstream: SelectVictimsOnNode. */
#pragma once

#include "engine/scheduler/preemption/eviction_cost.h"

struct candidate {
    struct node *node;
    VECTOR(struct pod *) victims; /* most important first */
    struct eviction_cost cost;    /* valid during the preemption that found it */
};

/* Scratch state shared by the node trials of a preemption. Zero-initialize before use. */
struct victim_workspace {
    struct reprieve_orders orders;
    VECTOR(uint32_t) victims; /* indexes in reprieve_order.pods, parallel to those of the trial */
    uint32_t depth; /* distance of the last trial's first victim from the end of its order */
};

void victim_workspace_free(struct victim_workspace *workspace);

enum trial_result {
    TRIAL_INFEASIBLE, /* no eviction helps; the cause is added to `reasons` */
    TRIAL_WORSE, /* than the best candidate; `victims` may be incomplete, but the violation count is
                    0 only if there are no violations */
    TRIAL_BEST,
};

/* Fills `trial` with the victims on trial->node, whose reprieve order must be up to date.
 * `best_candidate` may be NULL. */
enum trial_result victims_select(struct victim_workspace *workspace,
                                 const struct framework_handle *handle,
                                 const struct candidate *best_candidate, struct candidate *trial,
                                 struct reason_histogram *reasons);

/* Returns true if `candidate` is preferred to evicting pods at `cost` on another `node`. */
bool candidate_is_preferred(const struct framework_handle *handle,
                            const struct candidate *candidate, const struct eviction_cost *cost,
                            const struct node *node);
