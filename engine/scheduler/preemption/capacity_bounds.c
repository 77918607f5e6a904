#include "engine/scheduler/preemption/capacity_bounds.h"

void capacity_bounds_begin(struct capacity_bounds *bounds, struct reprieve_orders *orders,
                           const struct framework_handle *handle)
{
    struct filter_state *filtering = handle->filtering;
    const struct plugin_instance *capacity_filter = filtering->profile->capacity_filter;
    *bounds = (struct capacity_bounds){.orders = orders, .filtering = filtering};
    if (!capacity_filter || handle->disable_shortcuts)
        return;
    bounds->is_capacity_only = true;
    EACH_IN (instance, &filtering->filters.list)
        bounds->is_capacity_only &=
            *instance == capacity_filter || (*instance)->plugin->ignores_pods;
    EACH (request, filtering->cycle.pod->requests) {
        if (!capacity_filter->plugin->checks_request(capacity_filter->state, request))
            continue;
        /* Only some nodes are checked for a resource that devices back. */
        int index = request->resource->is_device_backed
                        ? -1
                        : reprieve_orders_track_resource(orders, request->resource);
        if (index < 0)
            bounds->is_capacity_only = false;
        else
            bounds->requests[bounds->request_count++] =
                (struct bounded_request){index, request->to_fit};
    }
}

static ALWAYS_INLINE uint64_t get_insufficient_nodes(double amount, const double *free_amounts,
                                                     const double *released_amounts)
{
    uint64_t mask = 0;
    for (int i = 0; i < WORD_BITS; i++)
        mask |= bit_mask_if(amount > free_amounts[i] + released_amounts[i], i);
    return mask;
}

static ALWAYS_INLINE bool may_lack_resource(const struct bounded_request *request,
                                            const struct tracked_resource *tracked,
                                            struct span span)
{
    return request->amount > tracked->resource->free_ranges[span.first / WORD_BITS].min;
}

VECTORISED struct node_bounds capacity_bounds_classify_nodes(const struct capacity_bounds *bounds,
                                                             struct span span)
{
    struct node_bounds result = {0};
    for (int i = 0; i < bounds->request_count; i++) {
        const struct bounded_request *request = &bounds->requests[i];
        const struct tracked_resource *tracked =
            &bounds->orders->resources[request->resource_index];
        if (!may_lack_resource(request, tracked, span))
            continue;
        const double *free_amounts = tracked->resource->free + span.first;
        uint64_t violating =
            span.nodes & get_insufficient_nodes(request->amount, free_amounts,
                                                tracked->non_violating + span.first);
        if (violating)
            result.infeasible |= violating & get_insufficient_nodes(request->amount, free_amounts,
                                                                    tracked->total + span.first);
        result.violating |= violating;
    }
    return result;
}

VECTORISED uint64_t capacity_bounds_get_nodes_above_priority(const struct capacity_bounds *bounds,
                                                             struct span span, int32_t priority)
{
    int index = reprieve_orders_track_priority(bounds->orders, priority);
    uint64_t nodes = 0;
    for (int i = 0; index >= 0 && i < bounds->request_count; i++) {
        const struct bounded_request *request = &bounds->requests[i];
        const struct tracked_resource *tracked =
            &bounds->orders->resources[request->resource_index];
        if (may_lack_resource(request, tracked, span))
            nodes |= get_insufficient_nodes(request->amount, tracked->resource->free + span.first,
                                            tracked->up_to_priority[index] + span.first);
    }
    return nodes & span.nodes;
}

uint64_t capacity_bounds_get_predictable_nodes(const struct capacity_bounds *bounds,
                                               struct span span)
{
    struct filter_state *filtering = bounds->filtering;
    if (!bounds->is_capacity_only)
        return 0;
    EACH_IN (instance, &filtering->filters.list) {
        struct filter_result result = {0};
        if (span.nodes && *instance != filtering->profile->capacity_filter)
            (*instance)->plugin->filter((*instance)->state, &filtering->cycle, span, &result);
        span.nodes &= ~result.rejected;
    }
    return filtering->cycle.failed ? 0 : span.nodes;
}

/* Predictions are bound by memory latency, and read the ends of these arrays. */
void capacity_bounds_prefetch_nodes(const struct capacity_bounds *bounds, struct span span)
{
    EACH_BIT (bit, span.nodes) {
        const struct reprieve_order *order = &bounds->orders->by_position[span.first + bit];
        __builtin_prefetch(order->sequence + order->count - 1);
        __builtin_prefetch(order->pods + order->count - 1);
        for (size_t i = 1; i <= (size_t)bounds->orders->resource_count; i++)
            __builtin_prefetch(order->requests + i * order->count - 1);
    }
}

/* A resource of which the node lacks some while all of its pods stay. */
struct shortage {
    const double *requests; /* of the potential victims */
    double surplus;         /* negative until enough pods are evicted */
};

/* Evicts pods from the end of `order` until nothing lacks, and returns the index of the last. All
 * pods before it would be reprieved. */
static ALWAYS_INLINE uint32_t evict_until_fit(const struct reprieve_order *order,
                                              struct shortage *shortages, int count)
{
    uint32_t index = order->count;
    for (bool fits = !count; !fits && index;) {
        uint32_t pod_index = order->sequence[--index];
        fits = true;
        for (int i = 0; i < count; i++) {
            shortages[i].surplus += shortages[i].requests[pod_index];
            fits &= shortages[i].surplus >= 0;
        }
    }
    return index;
}

static ALWAYS_INLINE struct eviction_cost reprieve_pods(const struct reprieve_order *order,
                                                        struct shortage *shortages, int count)
{
    struct eviction_cost cost = {0};
    for (uint32_t index = evict_until_fit(order, shortages, count); index < order->count; index++) {
        uint32_t pod_index = order->sequence[index];
        bool fits = true;
        for (int i = 0; i < count; i++)
            fits &= shortages[i].requests[pod_index] <= shortages[i].surplus;
        for (int i = 0; fits && i < count; i++)
            shortages[i].surplus -= shortages[i].requests[pod_index];
        if (!fits)
            eviction_cost_add_victim(&cost, order, index);
    }
    return cost;
}

struct eviction_cost capacity_bounds_predict_cost(const struct capacity_bounds *bounds,
                                                  int position)
{
    const struct reprieve_order *order = &bounds->orders->by_position[position];
    struct shortage shortages[MAX_TRACKED_RESOURCES];
    int count = 0;
    for (int i = 0; i < bounds->request_count; i++) {
        int resource_index = bounds->requests[i].resource_index;
        const struct tracked_resource *tracked = &bounds->orders->resources[resource_index];
        double deficit = bounds->requests[i].amount - tracked->resource->free[position];
        if (deficit > 0)
            shortages[count++] = (struct shortage){
                order->requests + (size_t)resource_index * order->count, -deficit};
    }
    /* The usual case is compiled separately, and keeps its surplus in a register. */
    if (count == 1)
        return reprieve_pods(order, (struct shortage[]){shortages[0]}, 1);
    return reprieve_pods(order, shortages, count);
}
