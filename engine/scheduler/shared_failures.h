/* Shares the result of a failed cycle between equivalent pods.
 *
 * An event that frees capacity or devices requeues a whole backlog, and the first pods take what
 * was freed. The others then fail on an unchanged cluster, so one cycle for each kind of pod
 * decides all of them. */
#pragma once

#include "engine/scheduler/framework/post_filter.h"
#include "engine/scheduler/queue/queued_pod.h"

/* The last cycle, if it failed and an equivalent pod would get the same result and message. */
struct repeatable_cycle {
    const struct pod *pod; /* or NULL */
    struct pod_spec spec;
    const struct pod_class *class;
    const struct owner *owner;
    uint64_t version; /* of the cluster */
    struct cycle_failure failure;
};

/* A zeroed cache is empty. */
struct shared_failures {
    struct map by_key; /* interned struct failure_key -> struct shared_failure */
    struct repeatable_cycle last_cycle;
};

void shared_failures_free(struct shared_failures *cache);

/* Stores `queued->last_failure`, the result of the cycle of `filtering`, if it holds for other
 * pods. Sets its `sharing`. */
void shared_failures_store(struct shared_failures *cache, struct queued_pod *queued,
                           const struct filter_state *filtering,
                           const struct cycle_failure *failure);

/* Returns true, and updates `queued->last_failure`, if the plugins that last rejected `queued` have
 * rejected an equivalent pod at the current version of `cluster`. */
bool shared_failures_reuse(struct queued_pod *queued, const struct cluster *cluster);

/* Call after each cycle of `filtering` for `queued`. `failure` is NULL if it selected a node. */
void shared_failures_end_cycle(struct shared_failures *cache, const struct queued_pod *queued,
                               const struct filter_state *filtering,
                               const struct cycle_failure *failure);

/* If `filtering` still holds a failed cycle that one for `queued` would repeat, makes it the cycle
 * of that pod and returns its failure. Otherwise returns NULL. */
const struct cycle_failure *shared_failures_repeat_cycle(struct shared_failures *cache,
                                                         const struct queued_pod *queued,
                                                         struct filter_state *filtering);
