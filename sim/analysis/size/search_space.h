/* The allowed node pool sizes, and their order by cost. */
#pragma once

#include "sim/analysis/size/constraints.h"

#define COST_MARGIN 1e-8 /* above the rounding of search_space_get_cost */

enum {
    MAX_NODE_POOLS = 32,
};

/* A node count for each pool. */
struct pool_sizes {
    int64_t nodes[MAX_NODE_POOLS];
};

struct search_space {
    int pool_count;
    struct pool_sizes min, max, step;
    double hourly_cost[MAX_NODE_POOLS]; /* per node */
    double max_hourly_cost; /* costlier sizes fail an expectation; infinite if none is known to */
};

bool search_space_init(struct search_space *space, const struct size_constraints *constraints,
                       struct error *error);

double search_space_get_cost(const struct search_space *space, const struct pool_sizes *sizes);

/* Returns a negative value if `a` costs less than `b`, or the same with fewer nodes. */
int search_space_compare(const struct search_space *space, const struct pool_sizes *a,
                         const struct pool_sizes *b);

/* Returns the lowest allowed count of `pool` that is >= `count`, or else its maximum. */
int64_t search_space_round_up(const struct search_space *space, int pool, double count);

/* Equal `sizes` get the same address. */
interned_sizes_t search_space_intern(const struct search_space *space,
                                     const struct pool_sizes *sizes, struct interner *interner);
