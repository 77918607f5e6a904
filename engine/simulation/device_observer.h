/* Counts the devices of each DeviceClass over a run. A device belongs to every class whose
 * selectors it matches, and counts while its node exists. */
#pragma once

#include "engine/apiserver/component.h"

extern const struct component device_observer_component;

struct device_counts {
    int32_t total;
    int32_t allocated;   /* wholly or in part; admin access does not count */
    int32_t unavailable; /* not allocated, but tainted, or short of shared counters */
    int32_t fragmented;  /* free, on a node that has allocated devices of the class */
};

/* The counts after the last change at `time`. */
struct device_sample {
    int64_t time;
    struct device_counts counts;
};

struct device_class_usage {
    symbol_t name;
    struct device_counts current;
    VECTOR(struct device_sample) samples; /* by time; never empty */
};

struct device_class_usages {
    VECTOR(struct device_class_usage) classes; /* in order of creation, with the deleted ones */
};

/* Valid until the run advances. */
const struct device_class_usages *device_observer_get_usages(const struct apiserver *api);

static inline int32_t device_counts_get_free(const struct device_counts *counts)
{
    return counts->total - counts->allocated - counts->unavailable;
}

static inline double device_counts_get_share(const struct device_counts *counts)
{
    return counts->total ? (double)counts->allocated / counts->total : 0;
}

/* Returns the highest allocated share in the samples of `usage`. */
double device_class_usage_get_peak_share(const struct device_class_usage *usage);
