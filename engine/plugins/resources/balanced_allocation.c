/* NodeResourcesBalancedAllocation prefers nodes whose resources would have equal utilization.
 * Rounding errors affect the scores, so the arithmetic follows upstream's order.
 *
 * Upstream: framework/plugins/noderesources/balanced_allocation.go. */
#include "engine/plugins/registry.h"
#include "engine/plugins/resources/scored_resource.h"

#include <math.h>

/* One resource, by lane. */
struct usage {
    const double *allocatable, *node_requested;
    double pod_request;
};

struct plugin_state {
    struct scored_resources scored;
    /* By position: the balance of the node as it is, over the resources that every pod scores. */
    VECTOR(int32_t) node_balances;
    struct row_cursor cursor;    /* of `node_balances` */
    VECTOR(struct usage) usages; /* scratch, with one item for each of `scored` */
};

static void open_plugin(void *state, const void *args, struct cluster *cluster)
{
    struct plugin_state *plugin = state;
    scored_resources_open(&plugin->scored, cluster,
                          ((const struct balanced_allocation_args *)args)->resources);
    VECTOR_RESERVE(&plugin->usages, plugin->scored.list.count);
}

static void close_plugin(void *state)
{
    struct plugin_state *plugin = state;
    VECTOR_FREE(&plugin->scored.list);
    VECTOR_FREE(&plugin->node_balances);
    VECTOR_FREE(&plugin->usages);
}

/* Returns NaN if the node in `lane` has none of the resource. */
static ALWAYS_INLINE double get_usage_fraction(const struct usage *usage, int lane)
{
    double used = usage->node_requested[lane] + usage->pod_request;
    return MIN(used, usage->allocatable[lane]) / usage->allocatable[lane];
}

static ALWAYS_INLINE double compute_pair_deviation(double a, double b)
{
    return fabs((a - b) / 2);
}

static ALWAYS_INLINE int32_t deviation_to_score(double deviation)
{
    return (int32_t)((1 - deviation) * MAX_SCORE);
}

VECTORISED static void score_resource_pair(struct usage first, struct usage second, int lanes,
                                           int32_t *restrict scores)
{
    for (int lane = 0; lane < (lanes & -LANE_GROUP); lane++) {
        double deviation = compute_pair_deviation(get_usage_fraction(&first, lane),
                                                  get_usage_fraction(&second, lane));
        scores[lane] = deviation_to_score(isnan(deviation) ? 0 : deviation);
    }
}

/* Scores the LANE_GROUP lanes from `first`. A node may lack some of the resources, so each lane has
 * its own resource count. */
VECTORISED static void score_lane_group(const struct usage *usages, size_t count, int first,
                                        int32_t *restrict scores)
{
    double present[LANE_GROUP] = {0};
    double sum[LANE_GROUP] = {0};
    double last[LANE_GROUP] = {0};
    double before_last[LANE_GROUP] = {0};
    double squares[LANE_GROUP] = {0};
    for (const struct usage *usage = usages; usage < usages + count; usage++) {
        for (int i = 0; i < LANE_GROUP; i++) {
            double share = get_usage_fraction(usage, first + i);
            present[i] += isnan(share) ? 0 : 1;
            sum[i] += isnan(share) ? 0 : share;
            before_last[i] = isnan(share) ? before_last[i] : last[i];
            last[i] = isnan(share) ? last[i] : share;
        }
    }
    for (const struct usage *usage = usages; usage < usages + count; usage++) {
        for (int i = 0; i < LANE_GROUP; i++) {
            double share = get_usage_fraction(usage, first + i);
            double difference = share - sum[i] / present[i];
            squares[i] += isnan(share) ? 0 : difference * difference;
        }
    }
    for (int i = 0; i < LANE_GROUP; i++) {
        double pair_deviation =
            present[i] == 2 ? compute_pair_deviation(before_last[i], last[i]) : 0;
        scores[first + i] =
            deviation_to_score(present[i] > 2 ? sqrt(squares[i] / present[i]) : pair_deviation);
    }
}

static void score_balance(const struct usage *usages, size_t count, int lanes, int32_t *scores)
{
    if (count == 2)
        score_resource_pair(usages[0], usages[1], lanes, scores);
    else
        for (int first = 0; first < lanes; first += LANE_GROUP)
            score_lane_group(usages, count, first, scores);
}

/* Recomputes `node_balances` for the lane groups that contain the `count` positions from `first`.
 */
static void update_node_balances(void *context, int first, int count)
{
    struct plugin_state *plugin = context;
    int end = (first + count + LANE_GROUP - 1) & -LANE_GROUP;
    first &= -LANE_GROUP;
    size_t usage_count = 0;
    EACH_IN (entry, &plugin->scored.list)
        if (is_resource_scored(entry->resource, 0))
            plugin->usages.items[usage_count++] = (struct usage){
                entry->resource->allocatable + first, entry->resource->requested + first, 0};
    score_balance(plugin->usages.items, usage_count, end - first,
                  plugin->node_balances.items + first);
}

/* Returns, by lane, the cached balance without the pod, or NULL unless the pod's `resource_count`
 * scored resources are those of the cache. Overwrites plugin->usages unless it returns NULL. */
static const int32_t *get_cached_balances(struct plugin_state *plugin, const struct cycle *cycle,
                                          const struct score_batch *batch, size_t resource_count)
{
    size_t cached_count = 0;
    EACH_IN (entry, &plugin->scored.list)
        cached_count += is_resource_scored(entry->resource, 0);
    if (resource_count != cached_count || cycle->disable_shortcuts)
        return NULL;
    const struct columns *columns = &cycle->cluster->columns;
    VECTOR_RESERVE(&plugin->node_balances, columns->capacity);
    columns_visit_changed_rows(columns, &plugin->cursor, update_node_balances, plugin);
    return score_batch_gather_integers(batch, plugin->node_balances.items);
}

/* Returns, by lane, the balance over the first `count` plugin->usages without the pod. */
static const int32_t *get_balances_without_pod(struct plugin_state *plugin,
                                               const struct cycle *cycle,
                                               const struct score_batch *batch, size_t count)
{
    const int32_t *cached = get_cached_balances(plugin, cycle, batch, count);
    if (cached)
        return cached;
    int32_t *balances = score_batch_alloc(batch, sizeof *balances);
    for (size_t i = 0; i < count; i++)
        plugin->usages.items[i].pod_request = 0;
    score_balance(plugin->usages.items, count, batch->lanes, balances);
    return balances;
}

/* Maps the change of a node's balance from `before` to `after` to 50..100. */
static ALWAYS_INLINE int32_t change_to_score(int32_t before, int32_t after)
{
    return MAX_SCORE / 2 + (MAX_SCORE / 2 + after - before) / 2;
}

VECTORISED static void score_change(const int32_t *before, int lanes, int32_t *restrict scores)
{
    for (int lane = 0; lane < (lanes & -LANE_GROUP); lane++)
        scores[lane] = change_to_score(before[lane], scores[lane]);
}

static enum score_status score_nodes(void *state, struct cycle *cycle,
                                     const struct score_batch *batch, int32_t *scores)
{
    struct plugin_state *plugin = state;
    const struct scored_resources *scored = &plugin->scored;
    struct usage *usages = plugin->usages.items;
    size_t count = 0;
    bool has_requests = false;
    EACH_IN (entry, &scored->list) {
        const struct resource *resource = entry->resource;
        double requested = get_scored_request(cycle->pod, resource).requested;
        has_requests |= requested > 0;
        if (!is_resource_scored(resource, requested))
            continue;
        if (resource->is_device_backed) {
            struct resource_lanes lanes = count_backing_devices(cycle->cluster, resource, batch);
            usages[count++] = (struct usage){lanes.allocatable, lanes.requested, requested};
            continue;
        }
        usages[count++] =
            (struct usage){score_batch_gather_doubles(batch, resource->allocatable),
                           score_batch_gather_doubles(batch, resource->requested), requested};
    }
    const struct features *features = cycle->cluster->features;
    if (!has_requests && cycle->may_skip_score && features->balance_skips_best_effort)
        return SCORE_SKIP;
    score_balance(usages, count, batch->lanes, scores);
    if (features->balance_scores_change)
        score_change(get_balances_without_pod(plugin, cycle, batch, count), batch->lanes, scores);
    return SCORE_PER_NODE;
}

/* `before` is NULL unless the change of balance is scored. */
VECTORISED static void add_pair_bounds(const struct usage_estimate pair[2], const int32_t *before,
                                       int16_t weight, int lanes, int16_t *restrict totals)
{
    struct usage_estimate first = pair[0];
    struct usage_estimate second = pair[1];
    uint16_t ceiling = (uint16_t)(2 * UTILIZATION_FULL + MAX(first.tolerance, second.tolerance));
    for (int lane = 0; lane < (lanes & -LANE_GROUP); lane++) {
        uint16_t a = estimate_utilization(&first, lane);
        uint16_t b = estimate_utilization(&second, lane);
        uint16_t high = MAX(a, b);
        uint16_t low = MIN(a, b);
        uint16_t balance = (uint16_t)(ceiling - high + low) / (2 * UTILIZATION_PERCENT);
        totals[lane] =
            (int16_t)(totals[lane] +
                      weight * (before ? change_to_score(before[lane], balance) : balance));
    }
}

static bool add_score_bounds(void *state, struct cycle *cycle, const struct score_batch *batch,
                             int16_t weight, int16_t *totals)
{
    struct plugin_state *plugin = state;
    struct usage_estimate pair[2];
    if (!scored_resources_estimate_pair(&plugin->scored, cycle, batch, false, pair) ||
        (pair[0].amount == 0 && pair[1].amount == 0))
        return false;
    const int32_t *before = NULL;
    if (cycle->cluster->features->balance_scores_change &&
        !(before = get_cached_balances(plugin, cycle, batch, COUNT_OF(pair))))
        return false;
    add_pair_bounds(pair, before, weight, batch->lanes, totals);
    return true;
}

const struct plugin plugin_balanced_allocation = {
    .name = "NodeResourcesBalancedAllocation",
    .signature = SIGNATURE_REQUESTS,
    .points = AT(PRE_SCORE) | AT(SCORE),
    .state_size = sizeof(struct plugin_state),
    .open = open_plugin,
    .close = close_plugin,
    .score = score_nodes,
    .add_score_bounds = add_score_bounds,
};
