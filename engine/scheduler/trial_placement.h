/* Places pods within a cluster transaction, using a profile's real filters. */
#pragma once

#include "engine/cluster/transaction.h"

struct scheduler;

enum placement_mode {
    PLACEMENT_FILTER_ONLY,
    /* Also runs Reserve, so that the pod consumes volumes and gets its policy's devices. */
    PLACEMENT_RESERVE,
};

/* Places a placeholder for `pod` on the oldest feasible node other than `excluded_node`, which may
 * be NULL. Returns that node, or NULL, with nothing changed, if there is none. */
struct node *scheduler_place_in_transaction(struct scheduler *scheduler,
                                            struct cluster_transaction *transaction,
                                            const struct pod *pod, const struct node *excluded_node,
                                            enum placement_mode mode);

/* A shortcut for a series of placements among one list of nodes: remembers the entries that lack
 * the capacity for some requests. Between those placements, entries may only be appended, and no
 * node may gain capacity. A zeroed cache is empty. */
struct capacity_cache {
    struct map sets; /* by profile and the resources of a pod */
};

void capacity_cache_free(struct capacity_cache *cache);

/* The nodes among which a pod is placed. */
struct placement_targets {
    struct node *const *nodes; /* entries may be NULL */
    uint32_t count, start_index;
    struct capacity_cache *cache; /* or NULL */
};

/* Like scheduler_place_in_transaction, for the first feasible of `targets`, from their
 * `start_index` and wrapping around. Returns its index, or their `count`. */
uint32_t scheduler_place_among_nodes(struct scheduler *scheduler,
                                     struct cluster_transaction *transaction, const struct pod *pod,
                                     struct placement_targets targets, enum placement_mode mode);

/* Returns true if `pod` has a DoNotSchedule spread constraint, or its profile has a default one
 * that may apply to it. */
bool scheduler_has_hard_spread(const struct scheduler *scheduler, const struct pod *pod);
