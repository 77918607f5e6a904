/* The first run of a search, at the maximum sizes, and what the search derives from it. */
#pragma once

#include "sim/analysis/size/capacity_bounds.h"

struct trial_run {
    struct capacity_bounds hard_bounds, peak_bounds; /* see capacity_bounds_from_run */
    struct wait_monitors monitors;
    size_t pod_count;
};

/* Fills `out`, whose vectors the caller frees. The run takes place in a worker: in this process it
 * would leave a fragmented heap, which every later worker copies one page at a time. */
bool trial_run_execute(const struct size_constraints *constraints, const struct search_space *space,
                       struct interner *interner, struct trial_run *out, struct error *error);
