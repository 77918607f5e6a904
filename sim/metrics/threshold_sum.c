#include "sim/metrics/threshold_sum.h"

void threshold_sum_add(struct threshold_sum *sum, const int64_t coordinates[THRESHOLD_AXIS_COUNT],
                       double weight)
{
    for (int axis = 0; axis < THRESHOLD_AXIS_COUNT; axis++)
        heap_push(&sum->above[axis],
                  (struct heap_entry){.first = coordinates[axis], .second = sum->points.count});
    VECTOR_PUSH(&sum->points, (struct weighted_point){.weight = weight});
}

/* Moves the first point of `source` below the threshold (`sign` +1) or above it (-1). */
static void move_point(struct threshold_sum *sum, struct heap *source, struct heap *target,
                       int sign)
{
    struct heap_entry entry = *heap_peek(source);
    heap_pop(source);
    heap_push(target, (struct heap_entry){.first = -entry.first, .second = entry.second});
    struct weighted_point *point = &VECTOR_AT(&sum->points, entry.second);
    bool was_counted = point->axis_count;
    point->axis_count += sign;
    if (was_counted && point->axis_count)
        return;
    sum->counted_count += (size_t)sign;
    sum->total = sum->counted_count ? sum->total + sign * point->weight : 0;
}

double threshold_sum_update(struct threshold_sum *sum, const double threshold[THRESHOLD_AXIS_COUNT])
{
    for (int axis = 0; axis < THRESHOLD_AXIS_COUNT; axis++) {
        struct heap *below = &sum->below[axis];
        struct heap *above = &sum->above[axis];
        while (above->count && (double)heap_peek(above)->first < threshold[axis])
            move_point(sum, above, below, +1);
        while (below->count && (double)-heap_peek(below)->first >= threshold[axis])
            move_point(sum, below, above, -1);
    }
    return (double)sum->total;
}

void threshold_sum_free(struct threshold_sum *sum)
{
    VECTOR_FREE(&sum->points);
    for (int axis = 0; axis < THRESHOLD_AXIS_COUNT; axis++) {
        heap_free(&sum->below[axis]);
        heap_free(&sum->above[axis]);
    }
}
