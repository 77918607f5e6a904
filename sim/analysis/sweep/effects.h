/* The means of a sweep's metrics, and the significance of differences between variants. */
#pragma once

#include "sim/analysis/sweep/statistics.h"
#include "sim/analysis/sweep/sweep.h"

/* One metric of one variant. */
struct effect {
    struct estimate level;
    struct estimate change; /* paired by seed with the reference variant (matrix.h) */
    double p_value;         /* NaN for the first variant */
    bool is_significant;
};

struct sweep_effects {
    const struct sweep *sweep;
    size_t variant_count;
    struct effect *items;
    size_t significant_count;
    VECTOR(struct metric_info) metrics; /* those of enum metric, then those of each queue */
};

struct sweep_effects sweep_effects_compute(const struct sweep *sweep);
void sweep_effects_free(struct sweep_effects *effects);

static inline struct effect *sweep_effects_get(const struct sweep_effects *effects, size_t variant,
                                               size_t metric)
{
    return &effects->items[variant * effects->metrics.count + metric];
}
