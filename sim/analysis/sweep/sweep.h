/* A sweep: the results of every variant of a matrix under every seed. */
#pragma once

#include "engine/model/caveat.h"
#include "sim/analysis/sweep/matrix.h"
#include "sim/metrics/queue_metrics.h"

/* One run. Cells are ordered by variant, then by seed. */
struct sweep_cell {
    bool is_done;
    uint64_t seed;
    int32_t failed_expectations;
    symbol_t error;    /* NULL unless the run failed, in which case it has no metrics */
    symbol_t caveats;  /* lines, or NULL */
    symbol_t problems; /* lines of the form "kind: text", or NULL */
    double metrics[METRIC_COUNT];
    const struct queue_metric_values *queue_metrics; /* owned by the sweep's interner */
};

/* The cells whose index is congruent to `index` modulo `count`, so shards 0 and `count` are the
 * same. */
struct shard {
    int index, count;
};

/* Initialize to zero. */
struct sweep {
    struct interner *interner;
    struct matrix matrix;
    int seed_count;
    symbol_t fingerprint; /* hash of everything that determines the results */
    struct shard shard;
    VECTOR(struct sweep_cell) cells;
};

/* Allocates the cells for `sweep->matrix` and `sweep->seed_count`. Fails above MAX_CELLS. */
bool sweep_allocate_cells(struct sweep *sweep, struct error *error);
void sweep_free(struct sweep *sweep);

static inline bool shard_has_cell(struct shard shard, size_t cell)
{
    return cell % (size_t)shard.count == (size_t)(shard.index % shard.count);
}

size_t sweep_count_done(const struct sweep *sweep);

/* Returns the number of cells of `sweep->shard` that are not done. */
size_t sweep_count_remaining(const struct sweep *sweep);

/* Fails, naming the first failed cell, if there is one. */
bool sweep_check_cells(const struct sweep *sweep, struct error *error);

/* Stores `caveats` in `cell`, as symbols of `interner`. */
void sweep_cell_set_caveats(struct sweep_cell *cell, const struct caveat_list *caveats,
                            struct interner *interner);

/* Fills the empty `out` with the distinct caveats of all cells, and the problems of each variant's
 * first cell that has any. */
void sweep_collect_cell_caveats(const struct sweep *sweep, struct caveat_list *out);

/* As sweep_collect_cell_caveats, with one more caveat for the cells without a result. */
void sweep_collect_caveats(const struct sweep *sweep, struct caveat_list *out);
