/* Selects a node and victims for a preemptor, without side effects.
 *
 * Upstream: framework/preemption. */
#pragma once

#include "engine/plugins/args.h"
#include "engine/scheduler/preemption/capacity_bounds.h"
#include "engine/scheduler/preemption/victims.h"

enum preemption_result {
    PREEMPTION_NOMINATED,
    PREEMPTION_ERROR, /* no candidate, and a filter failed in a trial; see `error` */
    PREEMPTION_NO_CANDIDATE,
    PREEMPTION_FORBIDDEN,   /* by the pod's preemptionPolicy */
    PREEMPTION_IN_PROGRESS, /* earlier victims are still terminating on its nominated node */
};

struct preemption {
    const struct default_preemption_args *args;

    struct candidate chosen;
    struct reason_histogram reasons; /* with PREEMPTION_NO_CANDIDATE */
    uint64_t unschedulable_plugins;  /* the filters that failed with the victims removed */

    bool is_chosen_predicted; /* `chosen` has a cost but no victims yet */
    struct candidate trial;
    symbol_t error; /* the first of a filter in a trial */
    struct victim_workspace workspace;
    struct capacity_bounds bounds;
};

enum preemption_result preemption_find_candidate(struct preemption *preemption,
                                                 const struct framework_handle *handle);
void preemption_free(struct preemption *preemption);
