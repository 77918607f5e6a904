/* The search for victims. */
#pragma once

#include "engine/controllers/kueue/cluster_queue.h"

/* A search for the workloads whose removal lets `usage` fit `queue`. */
struct victim_search {
    struct cluster_queue *queue;
    const struct order_key *preemptor;
    const struct usage *usage;
    struct victims *victims;
    bool needs_order; /* otherwise `victims` may be in any order */
};

/* Returns true if `policy` lets the workload of `preemptor` preempt `candidate`. */
static inline bool victim_policy_allows(enum victim_policy policy,
                                        const struct order_key *preemptor,
                                        const struct admitted_item *candidate)
{
    if (policy == VICTIMS_NEVER || policy == VICTIMS_ANY)
        return policy == VICTIMS_ANY;
    return candidate->key.priority < preemptor->priority ||
           (policy == VICTIMS_LOWER_OR_NEWER_EQUAL_PRIORITY &&
            candidate->key.priority == preemptor->priority &&
            candidate->workload->key.timestamp > preemptor->timestamp);
}

/* Returns true if `policy` allows neither the workload of `key` nor any later in victim order. */
static inline bool victim_policy_rejects_rest(enum victim_policy policy,
                                              const struct order_key *preemptor,
                                              const struct victim_key *key)
{
    if (policy == VICTIMS_NEVER || policy == VICTIMS_ANY)
        return policy == VICTIMS_NEVER;
    return !key->is_evicting &&
           (key->priority > preemptor->priority ||
            (policy == VICTIMS_LOWER_PRIORITY && key->priority == preemptor->priority));
}

/* preemption.c */

/* Replaces `search->victims`, and returns false if there are none. */
bool search_find_victims(const struct victim_search *search);

/* Returns the next candidate at the cursor of `queue` without consuming it, or NULL. */
const struct admitted_item *search_peek_candidate(const struct victim_search *search,
                                                  struct cluster_queue *queue);

/* Adds `candidate` of `queue` to the victims, and subtracts its usage. */
void search_take_victim(const struct victim_search *search, struct cluster_queue *queue,
                        const struct admitted_item *candidate, const char *reason);

/* fair_preemption.c */

/* Takes victims until the preemptor fits. Returns false if it never does. */
bool search_take_fair_victims(const struct victim_search *search);
