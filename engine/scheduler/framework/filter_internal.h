/* Shared by filter.c and node_scan.c. */
#pragma once

#include "engine/scheduler/framework/filter.h"

#define CLEAR_SET(set, words)                                                                      \
    (VECTOR_RESERVE(set, words), memset((set)->items, 0, (size_t)(words) * sizeof(uint64_t)))

/* Fails `cycle` with the error of the filter of `instance`. */
void filter_format_error(struct cycle *cycle, const struct plugin_instance *instance);

/* A part of filtering->filters. */
struct filter_range {
    struct plugin_instance *const *items;
    uint32_t count;
};

static inline struct filter_range get_all_filters(const struct filter_state *filtering)
{
    return (struct filter_range){filtering->filters.list.items, filtering->filters.list.count};
}

/* The first filter to reject a node determines its result. */
static ALWAYS_INLINE struct filter_result run_filters(struct filter_state *filtering,
                                                      struct filter_range filters, struct span span,
                                                      struct reason_histogram *reasons)
{
    struct filter_result combined = {0};
    struct cycle *cycle = &filtering->cycle;
    if (cycle->failed)
        return (struct filter_result){.rejected = span.nodes, .unresolvable = span.nodes};
    EACH_IN (each, &filters) {
        const struct plugin_instance *instance = *each;
        struct filter_result result = {.histogram = reasons};
        instance->plugin->filter(instance->state, cycle, span, &result);
        if (cycle->failed || instance->is_missing_pre_filter) {
            filter_format_error(cycle, instance);
            result.rejected = span.nodes;
        }
        if (!result.rejected)
            continue;
        filtering->unschedulable_plugins |= instance->bit;
        combined.rejected |= result.rejected;
        combined.unresolvable |= result.unresolvable & result.rejected;
        span.nodes &= ~result.rejected;
        if (!span.nodes)
            break;
    }
    return combined;
}

/* Filters the nodes from position `start` on, until `limit` of them are feasible. */
void node_scan_run(struct filter_state *filtering, int start, int limit);
