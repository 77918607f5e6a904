/* Counts by node, and their totals by topology domain.
 *
 * Counts are sparse, since a selector usually matches few pods, so summing them by domain is cheap.
 * Totals over many nodes or few domains are cached and updated incrementally. */
#pragma once

#include "engine/cluster/index/columns.h"

struct cluster;

struct node_count {
    int32_t node; /* its id */
    int32_t count;
};

struct node_counts {
    VECTOR(struct node_count) entries; /* sorted by node; no count is 0 */
    VECTOR(struct domain_counts *) subscribers;
};

struct domain_counts {
    int32_t *counts; /* by domain, or by position if there is no topology; domain 0 stays 0 */
    int64_t total;
    int32_t unlabelled; /* the sum for domain 0; not part of `total` */
    /* The set of nodes whose domain has a count; NULL unless each domain has one node. */
    uint64_t *occupied;

    struct node_counts *source;
    const struct topology *topology;
    const uint64_t *eligible;
    size_t size;
    VECTOR(int32_t) touched;
    VECTOR(uint64_t) occupied_buffer;
    uint64_t last_used;
};

struct domain_counts_cache {
    VECTOR(struct domain_counts *) transient; /* valid for this cycle only */
    VECTOR(struct domain_counts *) persistent;
    VECTOR(struct domain_counts *) small; /* persistent too, and never evicted */
    uint32_t transient_count, small_count;
    uint64_t cycle;
};

void node_counts_add(struct node_counts *counts, const struct node *node, int32_t amount);
int32_t node_counts_get(const struct node_counts *counts, const struct node *node);
void node_counts_free(struct node_counts *counts);

/* Returns the totals of `counts` by the domains of `topology`, over the nodes in `eligible` (a set
 * from node_sets.h; NULL for all). Valid until the next cycle begins. */
const struct domain_counts *domain_counts_get(const struct cluster *cluster,
                                              struct node_counts *counts,
                                              const struct topology *topology,
                                              const uint64_t *eligible);

void domain_counts_cache_begin_cycle(struct domain_counts_cache *cache);

/* Invalidates the persistent tables, after positions, domains or node sets have changed. */
void domain_counts_cache_invalidate(struct domain_counts_cache *cache);
void domain_counts_cache_free(struct domain_counts_cache *cache);
