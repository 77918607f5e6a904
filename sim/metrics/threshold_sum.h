/* The total weight of the points that lie below a moving threshold on at least one axis. An update
 * costs a logarithm for each point that the threshold has crossed. */
#pragma once

#include "engine/base/heap.h"

enum {
    THRESHOLD_AXIS_COUNT = 2,
};

struct weighted_point {
    double weight;
    int axis_count; /* on which it is below the threshold */
};

/* A zeroed struct is empty. */
struct threshold_sum {
    VECTOR(struct weighted_point) points;
    /* Of coordinates and indexes in `points`. The coordinates in `below` are negated. */
    struct heap below[THRESHOLD_AXIS_COUNT], above[THRESHOLD_AXIS_COUNT];
    long double total;
    size_t counted_count; /* of the points in `total` */
};

/* No coordinate may be INT64_MIN. */
void threshold_sum_add(struct threshold_sum *sum, const int64_t coordinates[THRESHOLD_AXIS_COUNT],
                       double weight);

/* Moves the threshold, and returns the total weight. */
double threshold_sum_update(struct threshold_sum *sum,
                            const double threshold[THRESHOLD_AXIS_COUNT]);
void threshold_sum_free(struct threshold_sum *sum);
