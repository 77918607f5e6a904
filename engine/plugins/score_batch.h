/* The feasible nodes of a cycle, arranged in vector lanes for scoring.
 *
 * If they are dense, the lanes are a contiguous range of the columns, and the infeasible nodes in
 * it are scored too and then masked out. Otherwise each feasible node gets a lane and the columns
 * are gathered. Plugins handle both layouts with the same code. */
#pragma once

#include "engine/base/arena.h"
#include "engine/base/bitset.h"
#include "engine/base/memory.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum {
    MAX_SCORE = 100,
    MAX_GATHERED_COLUMNS = 16,
    LANE_GROUP = 16, /* a multiple of the widest vector size */
};

struct topology;

struct gathered_columns {
    int count;
    const void *column[MAX_GATHERED_COLUMNS], *lanes[MAX_GATHERED_COLUMNS];
};

struct score_batch {
    int lanes;                    /* a multiple of LANE_GROUP */
    int node_count;               /* the number of feasible lanes */
    const int32_t *position;      /* by lane */
    const uint64_t *feasible_set; /* by position; followed by a word of zeros */
    const int32_t *mask;          /* NULL until score_batch_get_mask */
    bool contiguous;
    struct arena *arena;               /* for the cycle's scratch arrays */
    struct gathered_columns *gathered; /* the columns gathered so far; NULL if contiguous */
};

/* Allocates `size` uninitialized bytes, aligned to a cache line. */
static inline void *score_batch_alloc_bytes(const struct score_batch *batch, size_t size)
{
    char *buffer = arena_alloc(batch->arena, size + CACHE_LINE);
    return buffer + -(uintptr_t)buffer % CACHE_LINE;
}

/* Allocates an uninitialized array with one item of `item_size` bytes per lane. */
static inline void *score_batch_alloc(const struct score_batch *batch, size_t item_size)
{
    return score_batch_alloc_bytes(batch, (size_t)batch->lanes * item_size);
}

static inline void *score_batch_alloc_zeroed(const struct score_batch *batch, size_t item_size)
{
    return memset(score_batch_alloc(batch, item_size), 0, (size_t)batch->lanes * item_size);
}

/* Returns `batch->lanes` in a form that tells the compiler that a vector loop has no remainder. */
static inline int score_batch_get_lane_count(const struct score_batch *batch)
{
    return batch->lanes & -LANE_GROUP;
}

/* Returns, by lane, -1 for a feasible node and 0 for any other. */
const int32_t *score_batch_get_mask(const struct score_batch *batch);

static inline bool score_batch_is_feasible(const struct score_batch *batch, int lane)
{
    return (batch->mask ? batch->mask : score_batch_get_mask(batch))[lane];
}

/* Returns true if `set` contains a feasible node. */
bool score_batch_intersects_set(const struct score_batch *batch, const uint64_t *set);

/* Internal: for a batch that is not contiguous, gathers a `column` of doubles or of 16-bit
 * integers, once in a cycle. */
const void *score_batch_get_gathered_column(const struct score_batch *batch, const void *column,
                                            size_t item_size);

/* These return `column` indexed by lane. */
static inline const double *score_batch_gather_doubles(const struct score_batch *batch,
                                                       const double *column)
{
    return batch->contiguous ? column + batch->position[0]
                             : score_batch_get_gathered_column(batch, column, sizeof *column);
}

static inline const uint16_t *score_batch_gather_shorts(const struct score_batch *batch,
                                                        const uint16_t *column)
{
    return batch->contiguous ? column + batch->position[0]
                             : score_batch_get_gathered_column(batch, column, sizeof *column);
}

const int32_t *score_batch_gather_integers(const struct score_batch *batch, const int32_t *column);

/* Adds weight * table[domain of the lane's node] to each score. */
void score_batch_add_by_domain(const struct score_batch *batch, const struct topology *topology,
                               const int32_t *table, int32_t weight, int32_t *scores);

/* Adds `weight` to the score of each node of `set`. */
void score_batch_add_by_set(const struct score_batch *batch, const uint64_t *set, int32_t weight,
                            int32_t *scores);

struct score_range {
    int32_t low, high;
};

/* Returns the minimum and maximum of `scores` over the lanes set in `mask`. */
struct score_range score_batch_get_range(const struct score_batch *batch, const int32_t *mask,
                                         const int32_t *scores);

/* Sets each score in `mask` to 100 * (`offset` + `sign` * score) / `divisor`, rounded down, and the
 * others to 0. `divisor` must be positive, and each dividend from 0 to 100 * `divisor`. */
void score_batch_scale(const struct score_batch *batch, const int32_t *mask, int64_t offset,
                       int sign, int32_t divisor, int32_t *scores);

/* Upstream's DefaultNormalizeScore: scales so that the highest becomes 100, or 0 if `reverse`. */
void score_batch_normalize(const struct score_batch *batch, bool reverse, int32_t *scores);
