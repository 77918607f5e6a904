/* A log of what may have changed the status of a disruption budget, or the pods that it selects.
 * The API server writes it, and caches of anything derived from budgets read it. */
#pragma once

#include "engine/cluster/node.h"

enum {
    BUDGET_CHANGE_LOG_SIZE = 1024,
};

struct budget_change {
    struct budget *budget;
    const struct node *node; /* of the pod that changed, or NULL */
};

struct budget_changes {
    /* Entry n is at n % BUDGET_CHANGE_LOG_SIZE. A reader that is BUDGET_CHANGE_LOG_SIZE or more
     * entries behind must treat every budget as replaced. */
    struct budget_change entries[BUDGET_CHANGE_LOG_SIZE];
    uint64_t count;
    uint64_t scale_version; /* increases when the replicas of any workload may have changed */
};

static inline void budget_changes_add(struct budget_changes *changes, struct budget_change change)
{
    changes->entries[changes->count++ % BUDGET_CHANGE_LOG_SIZE] = change;
}

/* Call when a budget is added or removed. */
static inline void budget_changes_invalidate_all(struct budget_changes *changes)
{
    changes->count += BUDGET_CHANGE_LOG_SIZE;
}
