/* Simulates a node upgrade. If it is blocked, finds every blocker by forcing each drain that times
 * out, and then tries changes until an upgrade with all of them completes. */
#pragma once

#include "sim/analysis/upgrade/change.h"
#include "sim/analysis/upgrade/outcome.h"

struct upgrade_options {
    struct upgrade_strategy strategy;
    const char *selector; /* in the syntax of kubectl -l; NULL for every worker node */
    bool compares_surges; /* fills `surges` */
    struct progress *progress;
};

struct upgrade_finding {
    struct blocker blocker;
    struct change change;
    bool is_secondary; /* it blocks only once other changes are made */
};

/* Its strings belong to the run. */
struct upgrade_result {
    struct upgrade_outcome outcome;          /* without changes, up to the first timeout */
    VECTOR(struct upgrade_finding) findings; /* by namespace and name */
    struct upgrade_outcome with_changes;     /* if there are findings */
    /* The upgrade with all changes, for several values of max_surge and no unavailable nodes. Empty
     * unless the changes let it finish. */
    VECTOR(struct upgrade_outcome) surges;
};

/* Upgrades the frozen `run`, and adds the resulting problems to its caveats. `result` needs
 * upgrade_result_free even if this fails. */
bool upgrade_run(struct run *run, const struct upgrade_options *options,
                 struct upgrade_result *result, struct error *error);
void upgrade_result_free(struct upgrade_result *result);

static inline bool upgrade_is_completed(const struct upgrade_outcome *outcome)
{
    return !outcome->blockers.blockers.count;
}
