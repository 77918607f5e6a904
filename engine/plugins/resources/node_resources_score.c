/* Upstream divides 64-bit integers. Multiplying by a reciprocal that was rounded up, and
 * truncating, gives the same result for any capacity below 30 TB: the product is never too small,
 * and too large by less than the gap between a quotient and the next whole percent. */
#include "engine/plugins/resources/node_resources_score.h"

#include "engine/plugins/shape.h"

/* One resource, by lane. */
struct usage {
    const double *allocatable, *percent_per_unit, *used;
    double requested;
    int32_t weight;
};

/* Returns the node's utilization with the pod in whole percent, or with `score_free` the rest. */
static ALWAYS_INLINE int32_t get_percent(const struct usage *usage, int lane, bool score_free)
{
    double allocatable = usage->allocatable[lane];
    double used = usage->used[lane] + usage->requested;
    used = MIN(used, allocatable);
    return (int32_t)((score_free ? allocatable - used : used) * usage->percent_per_unit[lane]);
}

/* Fast path for two resources of equal weight. */
VECTORISED static void score_pair(struct usage first, struct usage second, bool score_free,
                                  int lanes, int32_t *restrict scores)
{
    for (int lane = 0; lane < (lanes & -LANE_GROUP); lane++) {
        int32_t sum =
            get_percent(&first, lane, score_free) + get_percent(&second, lane, score_free);
        scores[lane] = first.allocatable[lane] * second.allocatable[lane] > 0 ? sum >> 1 : sum;
    }
}

VECTORISED static void add_share(struct usage usage, bool score_free, int lanes,
                                 int32_t *restrict sums, int32_t *restrict weights)
{
    for (int lane = 0; lane < (lanes & -LANE_GROUP); lane++) {
        sums[lane] += usage.weight * get_percent(&usage, lane, score_free);
        weights[lane] += usage.allocatable[lane] > 0 ? usage.weight : 0;
    }
}

/* A resource that scores 0 is excluded from the mean, and so is its weight. */
VECTORISED static void add_shaped(struct usage usage, const int32_t *restrict by_percent, int lanes,
                                  int32_t *restrict sums, int32_t *restrict weights)
{
    for (int lane = 0; lane < (lanes & -LANE_GROUP); lane++) {
        int32_t score = by_percent[get_percent(&usage, lane, false)];
        int32_t weight = ((usage.allocatable[lane] > 0) & (score > 0)) ? usage.weight : 0;
        sums[lane] += weight * score;
        weights[lane] += weight;
    }
}

/* Single precision is exact here, since a sum is at most 10,000 for each resource. */
VECTORISED static void compute_means(int lanes, float rounding, int32_t *restrict sums,
                                     const int32_t *weights)
{
    for (int lane = 0; lane < (lanes & -LANE_GROUP); lane++)
        sums[lane] = (int32_t)((float)sums[lane] / (float)MAX(weights[lane], 1) + rounding);
}

static size_t list_usages(const struct scored_resources *scored, const struct cycle *cycle,
                          const struct score_batch *batch, struct usage *usages)
{
    size_t count = 0;
    EACH_IN (entry, &scored->list) {
        const struct resource *resource = entry->resource;
        double requested = get_scored_request(cycle->pod, resource).scored;
        if (!is_resource_scored(resource, requested))
            continue;
        if (resource->is_device_backed) {
            struct resource_lanes lanes = count_backing_devices(cycle->cluster, resource, batch);
            usages[count++] = (struct usage){lanes.allocatable, lanes.percent_per_unit,
                                             lanes.requested, requested, entry->weight};
            continue;
        }
        usages[count++] = (struct usage){
            score_batch_gather_doubles(batch, resource->allocatable),
            score_batch_gather_doubles(batch, resource->percent_per_unit),
            score_batch_gather_doubles(batch, resource->defaulted ? resource->non_zero_requested
                                                                  : resource->requested),
            requested,
            entry->weight,
        };
    }
    return count;
}

void node_resources_score_nodes(const struct node_resources_fit_args *args,
                                const struct scored_resources *scored, const struct cycle *cycle,
                                const struct score_batch *batch, int32_t *scores)
{
    struct usage *usages = arena_alloc(batch->arena, scored->list.count * sizeof *usages);
    size_t count = list_usages(scored, cycle, batch, usages);
    bool shaped = args->strategy == STRATEGY_REQUESTED_TO_CAPACITY_RATIO;
    bool score_free = args->strategy == STRATEGY_LEAST_ALLOCATED;
    if (!shaped && count == 2 && usages[0].weight == usages[1].weight) {
        score_pair(usages[0], usages[1], score_free, batch->lanes, scores);
        return;
    }
    int32_t by_percent[MAX_SCORE + 1];
    for (int32_t utilization = 0; shaped && utilization <= MAX_SCORE; utilization++)
        by_percent[utilization] = interpolate_shape(args->shape, utilization);
    int32_t *weights = score_batch_alloc_zeroed(batch, sizeof *weights);
    for (size_t i = 0; i < count; i++) {
        if (shaped)
            add_shaped(usages[i], by_percent, batch->lanes, scores, weights);
        else
            add_share(usages[i], score_free, batch->lanes, scores, weights);
    }
    compute_means(batch->lanes, shaped ? 0.5F : 0, scores, weights);
}

/* Returns an upper bound of get_percent. */
static ALWAYS_INLINE uint16_t get_percent_bound(const struct usage_estimate *usage, int lane,
                                                bool score_free)
{
    uint16_t used = estimate_utilization(usage, lane);
    return (uint16_t)(score_free ? UTILIZATION_FULL - used : used + usage->tolerance) /
           UTILIZATION_PERCENT;
}

VECTORISED static void add_pair_bounds(const struct usage_estimate pair[2], bool score_free,
                                       int16_t weight, int lanes, int16_t *restrict totals)
{
    struct usage_estimate first = pair[0];
    struct usage_estimate second = pair[1];
    for (int lane = 0; lane < (lanes & -LANE_GROUP); lane++) {
        uint16_t sum = (uint16_t)(get_percent_bound(&first, lane, score_free) +
                                  get_percent_bound(&second, lane, score_free));
        totals[lane] = (int16_t)(totals[lane] + weight * (sum / 2));
    }
}

bool node_resources_add_score_bounds(const struct node_resources_fit_args *args,
                                     const struct scored_resources *scored,
                                     const struct cycle *cycle, const struct score_batch *batch,
                                     int16_t weight, int16_t *totals)
{
    struct usage_estimate pair[2];
    if (args->strategy == STRATEGY_REQUESTED_TO_CAPACITY_RATIO ||
        !scored_resources_estimate_pair(scored, cycle, batch, true, pair) ||
        pair[0].weight != pair[1].weight)
        return false;
    add_pair_bounds(pair, args->strategy == STRATEGY_LEAST_ALLOCATED, weight, batch->lanes, totals);
    return true;
}
