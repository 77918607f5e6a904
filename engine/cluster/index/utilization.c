#include "engine/cluster/index/utilization.h"

static void allocate_columns(struct utilization *utilization, size_t capacity)
{
    free(utilization->requested);
    utilization->requested = memory_alloc_aligned(3 * capacity * sizeof(uint16_t));
    utilization->non_zero_requested = utilization->requested + capacity;
    utilization->unit_ratios = utilization->non_zero_requested + capacity;
}

static ALWAYS_INLINE uint16_t to_fixed_point(double percent)
{
    return (uint16_t)(int32_t)MIN(percent * UTILIZATION_PERCENT, UTILIZATION_FULL);
}

static ALWAYS_INLINE void convert_rows(struct utilization *utilization, int first, int count)
{
    const struct resource *resource = utilization->resource;
    const double *non_zero_requested =
        resource->non_zero_requested ? resource->non_zero_requested : resource->requested;
    double ratio_scale =
        utilization->max_percent_per_unit > 0 ? UINT16_MAX / utilization->max_percent_per_unit : 0;
    for (int position = first; position < first + count; position++) {
        double percent_per_unit = resource->percent_per_unit[position];
        utilization->unit_ratios[position] = (uint16_t)(int32_t)(percent_per_unit * ratio_scale);
        utilization->requested[position] =
            to_fixed_point(resource->requested[position] * percent_per_unit);
        utilization->non_zero_requested[position] =
            to_fixed_point(non_zero_requested[position] * percent_per_unit);
    }
}

VECTORISED static void update_all_rows(struct utilization *utilization)
{
    /* Non-negative doubles sort like their bits, and only an integer reduction is vectorised. */
    union {
        double real;
        int64_t bits;
    } value, highest = {0};
    int64_t missing_count = 0;
    for (int position = 0; position < utilization->columns->count; position++) {
        value.real = utilization->resource->percent_per_unit[position];
        highest.bits = MAX(highest.bits, value.bits);
        missing_count += !value.bits;
    }
    utilization->max_percent_per_unit = highest.real;
    utilization->is_missing_on_a_node = missing_count;
    convert_rows(utilization, 0, utilization->columns->count);
}

static ALWAYS_INLINE void update_rows(void *context, int first, int count)
{
    struct utilization *utilization = context;
    const double *percent_per_unit = utilization->resource->percent_per_unit;
    if (count != 1 || percent_per_unit[first] > utilization->max_percent_per_unit) {
        update_all_rows(utilization);
        return;
    }
    utilization->is_missing_on_a_node |= percent_per_unit[first] == 0;
    convert_rows(utilization, first, 1);
}

void utilization_update(const struct columns *columns, const struct resource *resource)
{
    struct utilization *utilization = resource->utilization;
    if (!utilization) {
        utilization = memory_alloc_zeroed(1, sizeof *utilization);
        *utilization = (struct utilization){.columns = columns, .resource = resource};
        MUTABLE(struct resource, resource)->utilization = utilization;
    }
    if (!utilization->requested || utilization->cursor.capacity != columns->capacity)
        allocate_columns(utilization, (size_t)columns->capacity);
    columns_visit_changed_rows(columns, &utilization->cursor, update_rows, utilization);
}

void utilization_free(struct utilization *utilization)
{
    if (utilization)
        free(utilization->requested);
    free(utilization);
}
