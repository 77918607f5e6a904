#include "engine/scheduler/framework/found_order.h"

#include "engine/base/random.h"

#include <math.h>

/* Fitted to tests/oracle/measure_node_order.py; docs/versions.md has the measurements. */
#define CONCURRENT_START_PROBABILITY 0.09
#define MEAN_SEQUENTIAL_COUNT 200.0

enum {
    WORKER_COUNT = 16, /* the default `parallelism` */
};

/* Returns the first lane whose position is at least `position`. */
static int find_lane(const struct score_batch *batch, int position)
{
    int low = 0;
    for (int high = batch->contiguous ? batch->lanes : batch->node_count; low < high;) {
        int middle = (low + high) / 2;
        if (batch->position[middle] < position)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Returns `lanes` as concurrent workers would append them after the first `sequential_count`. Each
 * worker takes the next chunk of the scan when it has finished one, and at each step a random
 * worker appends one node. */
static int32_t *interleave_workers(const struct score_batch *batch, const int32_t *lanes,
                                   int sequential_count, struct random *random)
{
    int count = batch->node_count;
    int chunk_size = MAX(MIN((int)sqrt(count), count / WORKER_COUNT + 1), 1);
    struct {
        int next, end;
    } workers[WORKER_COUNT];
    uint32_t worker_count = 0;
    int unassigned = sequential_count;
    for (; worker_count < WORKER_COUNT && unassigned < count; worker_count++) {
        workers[worker_count].next = unassigned;
        workers[worker_count].end = unassigned = MIN(unassigned + chunk_size, count);
    }
    int32_t *interleaved = score_batch_alloc(batch, sizeof *interleaved);
    memcpy(interleaved, lanes, (size_t)sequential_count * sizeof *lanes);
    for (int index = sequential_count; index < count; index++) {
        uint32_t worker = random_below(random, worker_count);
        interleaved[index] = lanes[workers[worker].next++];
        if (workers[worker].next < workers[worker].end)
            continue;
        workers[worker].next = unassigned;
        workers[worker].end = unassigned = MIN(unassigned + chunk_size, count);
        if (workers[worker].next == count)
            workers[worker] = workers[--worker_count];
    }
    return interleaved;
}

/* Returns how many nodes the first worker finds before the others start; at most all. */
static int get_sequential_count(const struct score_batch *batch, struct tie_rule tie_rule)
{
    if (tie_rule.tie_break != TIE_BREAK_PARALLEL)
        return batch->node_count;
    struct random random = {hash_mix(tie_rule.random_value, 1)};
    if (random_unit(&random) < CONCURRENT_START_PROBABILITY)
        return 0;
    int count = 1 + (int)(-MEAN_SEQUENTIAL_COUNT * log1p(-random_unit(&random)));
    return MIN(count, batch->node_count);
}

int32_t *found_order_list_lanes(const struct score_batch *batch, int scan_start,
                                struct tie_rule tie_rule)
{
    int32_t *lanes = score_batch_alloc(batch, sizeof *lanes);
    int lane = find_lane(batch, scan_start);
    for (int count = 0; count < batch->node_count; lane++) {
        lane = lane == batch->lanes ? 0 : lane;
        lanes[count] = lane;
        count += score_batch_is_feasible(batch, lane);
    }
    int sequential_count = get_sequential_count(batch, tie_rule);
    if (sequential_count == batch->node_count)
        return lanes;
    return interleave_workers(batch, lanes, sequential_count,
                              &(struct random){hash_mix(tie_rule.random_value, 0)});
}

/* Heapifying moves the first top-scored node in pre-order to the root. Offered in list order, only
 * the first such node of each level of the tree can be that one. */
struct root_search {
    int next_level; /* the index at which the level below that of the last offer starts */
    uint32_t best_path;
    int best_lane;
};

static void offer_node(struct root_search *search, int index, int lane)
{
    int leading_zeros = __builtin_clz((unsigned)index + 1);
    uint32_t path = ((uint32_t)index + 1) << leading_zeros; /* 1, then 0 for each left turn */
    search->next_level = (int)(UINT32_MAX >> leading_zeros);
    if (path < search->best_path) {
        search->best_path = path;
        search->best_lane = lane;
    }
}

static ALWAYS_INLINE uint64_t pack_lanes(const int32_t *marks, int count)
{
    static const uint32_t lane_bits[LANE_GROUP] = {EIGHT_BITS_FROM(0), EIGHT_BITS_FROM(8)};
    uint64_t mask = 0;
    for (int first = 0; first < count; first += LANE_GROUP) {
        uint32_t bits = 0;
        NO_UNROLL
        for (int i = 0; i < LANE_GROUP; i++)
            bits |= (uint32_t)marks[first + i] & lane_bits[i];
        mask |= (uint64_t)bits << first;
    }
    return mask;
}

/* Offers the top-scored lanes from `begin` to before `end`, whose first feasible one has `index` in
 * the list. Returns the index that follows them. */
VECTORISED static int offer_range(struct root_search *search, const struct score_batch *batch,
                                  const int32_t *top_scored, int begin, int end, int index)
{
    const int32_t *mask = score_batch_get_mask(batch);
    const uint32_t leftmost_path = UINT32_C(1) << 31;
    for (int first = begin & -WORD_BITS; first < end && search->best_path != leftmost_path;
         first += WORD_BITS) {
        int count = MIN(batch->lanes - first, WORD_BITS);
        uint64_t range =
            low_bit_mask(MIN(end - first, WORD_BITS)) & ~low_bit_mask(MAX(begin - first, 0));
        uint64_t feasible = pack_lanes(mask + first, count) & range;
        int end_index = index + count_set_bits(feasible);
        uint64_t candidates =
            end_index > search->next_level ? pack_lanes(top_scored + first, count) & range : 0;
        for (; candidates && end_index > search->next_level; candidates &= candidates - 1) {
            int bit = __builtin_ctzll(candidates);
            int node_index = index + count_set_bits(feasible & low_bit_mask(bit));
            if (node_index >= search->next_level)
                offer_node(search, node_index, first + bit);
        }
        index = end_index;
    }
    return index;
}

int found_order_select_root(const struct score_batch *batch, const int32_t *top_scored,
                            int scan_start, struct tie_rule tie_rule)
{
    struct root_search search = {.best_path = UINT32_MAX};
    if (get_sequential_count(batch, tie_rule) < batch->node_count) {
        const int32_t *lanes = found_order_list_lanes(batch, scan_start, tie_rule);
        for (int index = 0; index < batch->node_count; index = MAX(index + 1, search.next_level))
            if (top_scored[lanes[index]])
                offer_node(&search, index, lanes[index]);
    } else {
        int start = find_lane(batch, scan_start);
        int index = offer_range(&search, batch, top_scored, start, batch->lanes, 0);
        offer_range(&search, batch, top_scored, 0, start, index);
    }
    return search.best_lane;
}
