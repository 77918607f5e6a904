/* The impacts of all cases of a drill, grouped by workload. */
#pragma once

#include "sim/analysis/drill/drill.h"

struct workload_impact {
    const struct workload_ref *workload;
    /* The case and mode that affect it most, and its impacts there by kind; NULL for none. */
    const struct drill_case *worst_case;
    enum failure_mode worst_mode;
    const struct impact *impacts[IMPACT_KIND_COUNT];
    bool is_mode_independent; /* the other mode of `worst_case` has the same pod counts */

    size_t case_count, outage_case_count; /* the cases that affect it, and that cause an outage */
    const struct drill_case *last_case, *last_outage_case; /* the last that were counted */
};

struct workload_impacts {
    VECTOR(struct workload_impact) list; /* worst first, so those with an outage come first */
};

/* The result points into `drill`. Free its list with VECTOR_FREE. */
struct workload_impacts drill_group_by_workload(const struct drill_result *drill);

static inline int32_t workload_impact_count_pods(const struct workload_impact *entry,
                                                 enum impact_kind kind)
{
    return entry->impacts[kind] ? entry->impacts[kind]->pod_count : 0;
}
