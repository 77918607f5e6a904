#include "engine/plugins/score_batch.h"

#include "engine/base/bitset.h"
#include "engine/base/compiler.h"
#include "engine/base/gather.h"
#include "engine/base/reciprocal.h"
#include "engine/cluster/index/columns.h"

enum {
    /* Up to this divisor, single precision keeps a quotient plus 0.5 / divisor between the same
     * integers. */
    MAX_SINGLE_PRECISION_DIVISOR = 1 << 13,
};

/* Sets, or with `adds` increases, the LANE_GROUP `values` to `weight` where `set` has the position
 * `first` + i, and to 0 elsewhere. `first` must be a multiple of LANE_GROUP. */
static ALWAYS_INLINE void expand_lane_group(const uint64_t *set, int first, int32_t weight,
                                            bool adds, int32_t *restrict values)
{
    static const uint32_t lane_bits[LANE_GROUP] = {EIGHT_BITS_FROM(0), EIGHT_BITS_FROM(8)};
    uint32_t bits = (uint32_t)(set[(unsigned)first / WORD_BITS] >> (unsigned)first % WORD_BITS);
    NO_UNROLL
    for (int i = 0; i < LANE_GROUP; i++)
        values[i] = (adds ? values[i] : 0) + (weight & -((bits & lane_bits[i]) == lane_bits[i]));
}

VECTORISED const int32_t *score_batch_get_mask(const struct score_batch *batch)
{
    if (batch->mask)
        return batch->mask;
    int32_t *restrict mask = score_batch_alloc(batch, sizeof *mask);
    int lanes = score_batch_get_lane_count(batch);
    if (batch->contiguous)
        for (int lane = 0, first = batch->position[0]; lane < lanes; lane += LANE_GROUP)
            expand_lane_group(batch->feasible_set, first + lane, -1, false, mask + lane);
    else
        for (int lane = 0, node_count = batch->node_count; lane < lanes; lane++)
            mask[lane] = -(lane < node_count);
    return MUTABLE(struct score_batch, batch)->mask = mask;
}

bool score_batch_intersects_set(const struct score_batch *batch, const uint64_t *set)
{
    int last = batch->position[(batch->contiguous ? batch->lanes : batch->node_count) - 1];
    uint64_t common = 0;
    for (int word = batch->position[0] / WORD_BITS; word <= last / WORD_BITS; word++)
        common |= set[word] & batch->feasible_set[word];
    return common;
}

const void *score_batch_get_gathered_column(const struct score_batch *batch, const void *column,
                                            size_t item_size)
{
    struct gathered_columns *gathered = batch->gathered;
    for (int i = 0; i < gathered->count; i++)
        if (gathered->column[i] == column)
            return gathered->lanes[i];
    void *lanes = score_batch_alloc(batch, item_size);
    if (item_size == sizeof(double))
        gather_doubles(lanes, column, batch->position, (size_t)batch->lanes);
    else
        gather_shorts(lanes, column, batch->position, (size_t)batch->lanes);
    if (gathered->count < MAX_GATHERED_COLUMNS) {
        gathered->column[gathered->count] = column;
        gathered->lanes[gathered->count++] = lanes;
    }
    return lanes;
}

const int32_t *score_batch_gather_integers(const struct score_batch *batch, const int32_t *column)
{
    if (batch->contiguous)
        return column + batch->position[0];
    int32_t *lanes = score_batch_alloc(batch, sizeof *lanes);
    gather_integers(lanes, column, batch->position, (size_t)batch->lanes);
    return lanes;
}

VECTORISED void score_batch_add_by_domain(const struct score_batch *batch,
                                          const struct topology *topology, const int32_t *table,
                                          int32_t weight, int32_t *restrict scores)
{
    int32_t *values = score_batch_alloc(batch, sizeof *values);
    gather_from_table(values, table, topology->values.count,
                      score_batch_gather_integers(batch, topology->domain), (size_t)batch->lanes);
    for (int lane = 0, lanes = score_batch_get_lane_count(batch); lane < lanes; lane++)
        scores[lane] += weight * values[lane];
}

VECTORISED void score_batch_add_by_set(const struct score_batch *batch, const uint64_t *set,
                                       int32_t weight, int32_t *restrict scores)
{
    const int32_t *position = batch->position;
    int lanes = score_batch_get_lane_count(batch);
    if (!batch->contiguous) {
        for (int lane = 0; lane < lanes; lane++)
            scores[lane] += weight & -(int32_t)(set[(uint32_t)position[lane] / WORD_BITS] >>
                                                    (uint32_t)position[lane] % WORD_BITS &
                                                1);
        return;
    }
    for (int lane = 0; lane < lanes; lane += LANE_GROUP)
        expand_lane_group(set, position[0] + lane, weight, true, scores + lane);
}

VECTORISED struct score_range score_batch_get_range(const struct score_batch *batch,
                                                    const int32_t *mask, const int32_t *scores)
{
    int32_t low = INT32_MAX;
    int32_t high = INT32_MIN;
    for (int lane = 0, lanes = score_batch_get_lane_count(batch); lane < lanes; lane++) {
        int32_t score = scores[lane] & mask[lane];
        int32_t for_low = score | (INT32_MAX & ~mask[lane]);
        int32_t for_high = score | (INT32_MIN & ~mask[lane]);
        low = MIN(low, for_low);
        high = MAX(high, for_high);
    }
    return (struct score_range){low, high};
}

VECTORISED void score_batch_scale(const struct score_batch *batch, const int32_t *mask,
                                  int64_t offset, int sign, int32_t divisor,
                                  int32_t *restrict scores)
{
    int lanes = score_batch_get_lane_count(batch);
    if (divisor > MAX_SINGLE_PRECISION_DIVISOR) {
        double scale = divide_round_up(MAX_SCORE, divisor);
        for (int lane = 0; lane < lanes; lane++)
            scores[lane] =
                mask[lane] &
                (int32_t)(((double)offset + (double)sign * (scores[lane] & mask[lane])) * scale);
        return;
    }
    float slope = (float)(sign * MAX_SCORE / (double)divisor);
    float intercept = (float)(((double)offset * MAX_SCORE + 0.5) / divisor);
    for (int lane = 0; lane < lanes; lane++)
        scores[lane] =
            mask[lane] & (int32_t)(intercept + slope * (float)(scores[lane] & mask[lane]));
}

VECTORISED void score_batch_normalize(const struct score_batch *batch, bool reverse,
                                      int32_t *restrict scores)
{
    const int32_t *mask = score_batch_get_mask(batch);
    int32_t high = score_batch_get_range(batch, mask, scores).high;
    score_batch_scale(batch, mask, 0, high > 0, MAX(high, 1), scores);
    for (int lane = 0, lanes = score_batch_get_lane_count(batch); reverse && lane < lanes; lane++)
        scores[lane] = MAX_SCORE - scores[lane];
}
