/* Node sets: bitsets indexed by position, computed from the columns and cached. A returned set is
 * valid until a node changes or the next cycle begins. Bits past the last node are unspecified. */
#pragma once

#include "engine/base/arena.h"
#include "engine/base/map.h"
#include "engine/model/pod.h"

struct cluster;
struct topology;

struct node_cache {
    struct map entries;
    struct arena arena;
    size_t bytes;
    uint64_t epoch; /* incremented whenever the entries are dropped */
};

void node_cache_clear(struct node_cache *cache);
void node_cache_free(struct node_cache *cache);

/* Returns `size` bytes of cache for a value that depends only on the nodes' state and order and on
 * the key (`a`, `b`). If `*created` is set, they are zeroed and the caller fills them. Usually one
 * half of the key is an interned value, and the other a static address that identifies the
 * query. */
void *node_cache_get(const struct cluster *cluster, const void *a, const void *b, size_t size,
                     bool *created);
uint64_t *node_cache_get_set(const struct cluster *cluster, const void *a, const void *b,
                             bool *created);

/* `term` must be part of an interned list. */
const uint64_t *node_set_match_term(const struct cluster *cluster, const struct node_term *term);

/* Each of these returns NULL for "all nodes". */
const uint64_t *node_set_match_selector(const struct cluster *cluster,
                                        const struct node_selector *selector);
const uint64_t *node_set_match_pod_rules(const struct cluster *cluster,
                                         const struct pod_rules *rules);
const uint64_t *node_set_match_tolerations(const struct cluster *cluster,
                                           const struct tolerations *tolerations);
const uint64_t *node_set_match_label_key(const struct cluster *cluster, symbol_t key);
const uint64_t *node_set_get_schedulable(const struct cluster *cluster);

/* Returns the intersection of `a` and `b`, which come from this file and may be NULL. */
const uint64_t *node_set_intersect(const struct cluster *cluster, const uint64_t *a,
                                   const uint64_t *b);

/* Fills `set` with the nodes whose domain in `topology` has a positive entry in `table`. */
void node_set_fill_by_domain(const struct cluster *cluster, uint64_t *set,
                             const struct topology *topology, const int32_t *table);

/* Bit i is set if table[domain[i]] > limit, for i below `count`, which is 1 or 64.
 * `table_size` is the number of entries of `table`, or SIZE_MAX if that is unknown. */
uint64_t mask_domains_above(const int32_t *table, size_t table_size, const int32_t *domain,
                            int count, int32_t limit);
