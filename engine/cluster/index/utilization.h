/* A resource's columns as percentages of allocatable, in 16-bit fixed point. They are a quarter of
 * the size of the exact columns and need no division, so plugins compute upper bounds of their
 * scores from them. All entries are rounded down. */
#pragma once

#include "engine/cluster/index/columns.h"

enum {
    UTILIZATION_PERCENT = 256, /* the fixed-point value of 1% */
    UTILIZATION_FULL = 100 * UTILIZATION_PERCENT,
    UTILIZATION_RATIO_BITS = 16,
};

struct utilization {
    uint16_t *requested, *non_zero_requested; /* by position; at most UTILIZATION_FULL */
    /* By position: `percent_per_unit` / `max_percent_per_unit`, with UTILIZATION_RATIO_BITS. */
    uint16_t *unit_ratios;
    double max_percent_per_unit;
    bool is_missing_on_a_node; /* a node may have none of the resource; its entries are 0 */

    const struct columns *columns;
    const struct resource *resource;
    struct row_cursor cursor;
};

/* Internal: brings the utilization of `resource` up to date. */
void utilization_update(const struct columns *columns, const struct resource *resource);

/* Returns the current utilization of `resource`. Valid until the columns change. */
static inline const struct utilization *utilization_get(const struct columns *columns,
                                                        const struct resource *resource)
{
    if (!resource->utilization ||
        resource->utilization->cursor.change_count != columns->row_change_count)
        utilization_update(columns, resource);
    return resource->utilization;
}

/* Accepts NULL. */
void utilization_free(struct utilization *utilization);
