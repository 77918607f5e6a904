/* One percentile of a growing list of durations, at a logarithmic cost for each. */
#pragma once

#include "engine/base/heap.h"

/* A zeroed struct is empty. */
struct running_percentile {
    struct heap lower; /* the durations up to the percentile, negated */
    struct heap upper;
};

/* Returns what select_percentile would. `durations` must start with those of the previous call,
 * and `percentile` must be the same. */
int64_t running_percentile_update(struct running_percentile *running, const int64_t *durations,
                                  size_t count, double percentile);
void running_percentile_free(struct running_percentile *running);
