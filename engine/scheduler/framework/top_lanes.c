#include "engine/scheduler/framework/top_lanes.h"

#include "engine/base/gather.h"
#include "engine/scheduler/framework/found_order.h"

enum {
    BLOCK_LANES = WORD_BITS, /* totals are padded to a multiple of this */
};

/* Totals */

static int count_blocks(const struct score_batch *batch)
{
    return (batch->lanes + BLOCK_LANES - 1) / BLOCK_LANES;
}

/* Sets LANE_GROUP `totals` to 0 where `feasible_bits` is set, and to INT16_MIN elsewhere. */
static ALWAYS_INLINE void expand_group(uint16_t feasible_bits, int16_t *restrict totals)
{
    static const uint16_t lane_bits[LANE_GROUP] = {EIGHT_BITS_FROM(0), EIGHT_BITS_FROM(8)};
    NO_UNROLL
    for (int i = 0; i < LANE_GROUP; i++)
        totals[i] = (uint16_t)(feasible_bits & lane_bits[i]) ? 0 : INT16_MIN;
}

static ALWAYS_INLINE void expand_block(uint64_t feasible_bits, int16_t *totals)
{
    for (int first = 0; first < BLOCK_LANES; first += LANE_GROUP)
        expand_group((uint16_t)(feasible_bits >> first), totals + first);
}

VECTORISED int16_t *top_lanes_create_totals(const struct score_batch *batch)
{
    int padded_count = count_blocks(batch) * BLOCK_LANES;
    int16_t *totals = score_batch_alloc_bytes(batch, (size_t)padded_count * sizeof *totals);
    int lane = 0;
    if (batch->contiguous) {
        const uint64_t *set = batch->feasible_set + batch->position[0] / WORD_BITS;
        unsigned offset = (unsigned)batch->position[0] % WORD_BITS;
        for (; lane < padded_count; lane += BLOCK_LANES, set++)
            expand_block(set[0] >> offset | set[1] << 1 << (WORD_BITS - 1 - offset), totals + lane);
    }
    for (; lane < padded_count; lane += BLOCK_LANES)
        expand_block(low_bit_mask(MAX(batch->node_count - lane, 0)), totals + lane);
    return totals;
}

static bool has_scores_by_node(const struct score_column *column)
{
    return column->scores && !column->is_uniform;
}

VECTORISED void top_lanes_add_columns(const struct score_state *scoring, int16_t *restrict totals)
{
    int lanes = score_batch_get_lane_count(&scoring->batch);
    for (int i = 0; i < scoring->column_count; i++) {
        const struct score_column *column = &scoring->columns[i];
        if (!has_scores_by_node(column))
            continue;
        const int32_t *scores = column->scores;
        uint16_t weight = (uint16_t)column->instance->weight;
        /* The scores of infeasible lanes are unspecified, so their sign bit is kept. */
        for (int lane = 0; lane < lanes; lane++) {
            uint16_t weighted = (uint16_t)((uint32_t)(uint16_t)scores[lane] * weight);
            totals[lane] = (int16_t)((totals[lane] + weighted) | (totals[lane] & INT16_MIN));
        }
    }
}

VECTORISED void top_lanes_mark_highest(const struct score_state *scoring, int16_t *restrict totals)
{
    const int32_t *mask = score_batch_get_mask(&scoring->batch);
    int lanes = score_batch_get_lane_count(&scoring->batch);
    int64_t *restrict sums = score_batch_alloc_zeroed(&scoring->batch, sizeof *sums);
    for (int i = 0; i < scoring->column_count; i++) {
        const struct score_column *column = &scoring->columns[i];
        if (!has_scores_by_node(column))
            continue;
        const int32_t *scores = column->scores;
        int64_t weight = column->instance->weight;
        for (int lane = 0; lane < lanes; lane++)
            sums[lane] += weight * (scores[lane] & mask[lane]);
    }
    int64_t highest = INT64_MIN;
    for (int lane = 0; lane < lanes; lane++) {
        int64_t sum = (sums[lane] & mask[lane]) | (INT64_MIN & ~(int64_t)mask[lane]);
        highest = MAX(highest, sum);
    }
    for (int lane = 0; lane < lanes; lane++)
        totals[lane] = (int16_t)(totals[lane] + (sums[lane] == highest));
}

/* Selection */

/* The top lanes are those whose entry in `totals` equals `total`. */
struct top_lanes {
    const struct score_batch *batch;
    const int16_t *totals;
    int16_t total;
    const int32_t *blocks; /* the first lane of each block that has a top lane, ascending */
    int block_count;
};

static ALWAYS_INLINE int16_t get_block_maximum(const int16_t *totals)
{
    int16_t highest = INT16_MIN;
    NO_UNROLL
    for (int i = 0; i < LANE_GROUP; i++) {
        int16_t low_half = MAX(totals[i], totals[i + LANE_GROUP]);
        int16_t high_half = MAX(totals[i + 2 * LANE_GROUP], totals[i + 3 * LANE_GROUP]);
        int16_t total = MAX(low_half, high_half);
        highest = MAX(highest, total);
    }
    return highest;
}

static ALWAYS_INLINE struct top_lanes find_top_lanes(const struct score_batch *batch,
                                                     const int16_t *totals)
{
    int block_count = count_blocks(batch);
    int32_t *blocks = arena_alloc(batch->arena, (size_t)block_count * sizeof *blocks);
    struct top_lanes top = {batch, totals, .blocks = blocks};
    for (int block = 0; block < block_count; block++) {
        int16_t highest = get_block_maximum(totals + (ptrdiff_t)block * BLOCK_LANES);
        blocks[block] = highest;
        top.total = MAX(top.total, highest);
    }
    /* Without a branch, since the top blocks are unpredictable. */
    for (int block = 0; block < block_count; block++) {
        bool is_top = blocks[block] == top.total;
        blocks[top.block_count] = block * BLOCK_LANES;
        top.block_count += is_top;
    }
    return top;
}

/* Returns -1 if `lane` is a top lane, else 0. */
static ALWAYS_INLINE int32_t get_mark(const struct top_lanes *top, int lane)
{
    return top->totals[lane] == top->total ? -1 : 0;
}

static ALWAYS_INLINE const int32_t *list_marks(const struct top_lanes *top)
{
    int32_t *restrict marks = score_batch_alloc(top->batch, sizeof *marks);
    for (int lane = 0, lanes = score_batch_get_lane_count(top->batch); lane < lanes; lane++)
        marks[lane] = get_mark(top, lane);
    return marks;
}

/* Returns the BLOCK_LANES entries of `column` from lane `first`; `buffer` may hold them. Those past
 * the last lane are unspecified. */
static ALWAYS_INLINE const int32_t *
get_block_keys(const struct score_batch *batch, const int32_t *column, int first, int32_t *buffer)
{
    if (batch->contiguous)
        return column + batch->position[0] + first;
    size_t count = (size_t)MIN(batch->lanes - first, BLOCK_LANES);
    gather_integers(buffer, column, batch->position + first, count);
    memset(buffer + count, 0, (BLOCK_LANES - count) * sizeof *buffer);
    return buffer;
}

/* Fills `priorities` for the block from lane `first`, with 0 for the lanes that are not top lanes.
 * Returns the highest. */
static ALWAYS_INLINE uint32_t list_priorities(const struct top_lanes *top, int first,
                                              const int32_t *keys, struct tie_rule tie_rule,
                                              uint32_t *restrict priorities)
{
    uint32_t highest = 0;
    for (int i = 0; i < BLOCK_LANES; i++) {
        uint32_t priority =
            get_tie_priority(tie_rule.tie_break, tie_rule.random_value, (uint32_t)keys[i]);
        priorities[i] = priority & (uint32_t)get_mark(top, first + i);
        highest = MAX(highest, priorities[i]);
    }
    return highest;
}

/* Returns the top lane with the highest tie priority; the last one if several have it. */
static ALWAYS_INLINE int select_by_priority(const struct top_lanes *top, const int32_t *column,
                                            struct tie_rule tie_rule)
{
    int32_t buffer[BLOCK_LANES];
    uint32_t priorities[2][BLOCK_LANES];
    int winner_index = 0; /* of the winning block's priorities */
    int winning_block = 0;
    uint32_t highest = 0;
    for (int block = 0; block < top->block_count; block++) {
        int first = top->blocks[block];
        uint32_t best =
            list_priorities(top, first, get_block_keys(top->batch, column, first, buffer), tie_rule,
                            priorities[!winner_index]);
        winner_index ^= best >= highest;
        winning_block = best >= highest ? first : winning_block;
        highest = MAX(highest, best);
    }
    int winner = 0;
    for (int i = 0; i < BLOCK_LANES; i++) {
        /* `top` has at least one block, so the loop above has written these priorities. */
        // NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult)
        int highest_mask = -(priorities[winner_index][i] == highest);
        int found = i & get_mark(top, winning_block + i) & highest_mask;
        winner = MAX(winner, found);
    }
    return winning_block + winner;
}

VECTORISED int top_lanes_select(const struct score_batch *batch, const int16_t *totals,
                                const struct filter_state *filtering, struct tie_rule tie_rule)
{
    struct top_lanes top = find_top_lanes(batch, totals);
    const struct cluster *cluster = filtering->cycle.cluster;
    const struct node *recorded =
        tie_rule.recorded_node ? cluster_find_node(cluster, tie_rule.recorded_node) : NULL;
    for (int lane = 0; recorded && lane < batch->lanes; lane++)
        if (get_mark(&top, lane) && batch->position[lane] == recorded->position)
            return lane;
    if (tie_rule.tie_break == TIE_BREAK_SEQUENTIAL || tie_rule.tie_break == TIE_BREAK_PARALLEL)
        return found_order_select_root(batch, list_marks(&top), filtering->scan_start, tie_rule);
    return select_by_priority(&top, get_tie_column(&cluster->columns, tie_rule.tie_break),
                              tie_rule);
}
