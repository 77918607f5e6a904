/* Remembers, for each distinct list of claim specs, on which nodes it can be allocated. A pod then
 * searches only the nodes whose devices have changed since a pod with the same claims did. */
#pragma once

#include "engine/plugins/dra/device_masks.h"
#include "engine/plugins/filter_result.h"

/* Indexed by position. */
struct allocation_results {
    int64_t *generations; /* of the node when it was searched; 0 if it has not been */
    uint8_t *statuses;    /* enum allocation_status */
    int32_t *scores;      /* the preference for the chosen subrequests */
    uint64_t *successes;  /* a node set */
    int capacity;
    struct match_masks match_masks;
    struct free_masks *free_masks; /* of the cache */
    bool has_other_failures;       /* a status has been neither success nor ALLOCATION_NO_FIT */
};

/* A zeroed cache is empty. */
struct result_cache {
    struct map entries;
    size_t row_count;
    struct free_masks free_masks;
};

/* Returns the results for the claims of `allocator`, valid until the next call. */
struct allocation_results *result_cache_get(struct result_cache *cache,
                                            const struct allocator *allocator);

/* Searches the nodes of `span` whose results are stale. Returns those on which it fails. */
uint64_t result_cache_find_failures(struct allocation_results *results, struct allocator *allocator,
                                    struct span span);
void result_cache_free(struct result_cache *cache);

/* Returns the score of the subrequest `name` of `claim`; 0 unless it is in a prioritized list. */
int32_t score_subrequest(const struct device_claim *claim, symbol_t name);
