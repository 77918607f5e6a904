#include "sim/analysis/drill/workload_impacts.h"

/* One impact, with the outcome that it belongs to. */
struct located_impact {
    const struct impact *impact;
    const struct drill_case *drill_case;
    enum failure_mode mode;
};

static int compare_located_impacts(const void *left, const void *right)
{
    const struct located_impact *a = left;
    const struct located_impact *b = right;
    int order = workload_ref_compare(&a->impact->workload, &b->impact->workload);
    order = order ? order : COMPARE(a->drill_case, b->drill_case);
    return order ? order : COMPARE(a->mode, b->mode);
}

/* Returns a negative value if `a` is worse than `b`. */
static int compare_severity(const struct workload_impact *a, const struct workload_impact *b)
{
    for (enum impact_kind kind = 0; kind < IMPACT_KIND_COUNT; kind++) {
        int order =
            COMPARE(workload_impact_count_pods(b, kind), workload_impact_count_pods(a, kind));
        if (order)
            return order;
    }
    return 0;
}

static int compare_workloads(const void *left, const void *right)
{
    const struct workload_impact *a = left;
    const struct workload_impact *b = right;
    int order = compare_severity(a, b);
    return order ? order : workload_ref_compare(a->workload, b->workload);
}

/* Merges `outcome`, the impacts of one case and mode on the workload of `entry`, into `entry`. */
static void merge_outcome(struct workload_impact *entry, const struct workload_impact *outcome)
{
    const struct drill_case *drill_case = outcome->worst_case;
    entry->case_count += entry->last_case != drill_case;
    entry->last_case = drill_case;
    if (outcome->impacts[IMPACT_OUTAGE]) {
        entry->outage_case_count += entry->last_outage_case != drill_case;
        entry->last_outage_case = drill_case;
    }
    int order = compare_severity(outcome, entry);
    if (order < 0) {
        entry->worst_case = drill_case;
        entry->worst_mode = outcome->worst_mode;
        entry->is_mode_independent = false;
        memcpy((void *)entry->impacts, (const void *)outcome->impacts, sizeof entry->impacts);
    } else if (order == 0 && entry->worst_case == drill_case) {
        entry->is_mode_independent = true;
    }
}

struct workload_impacts drill_group_by_workload(const struct drill_result *drill)
{
    VECTOR(struct located_impact) all = {0};
    EACH_IN (drill_case, &drill->cases)
        for (enum failure_mode mode = 0; mode < FAILURE_MODE_COUNT; mode++)
            EACH_IN (impact, &drill_case->outcomes[mode].impacts)
                VECTOR_PUSH(&all, (struct located_impact){impact, drill_case, mode});
    VECTOR_SORT(&all, compare_located_impacts);

    struct workload_impacts result = {0};
    for (uint32_t i = 0; i < all.count;) {
        const struct located_impact *first = &all.items[i];
        const struct workload_ref *workload = &first->impact->workload;
        if (!i || workload_ref_compare(workload, &first[-1].impact->workload) != 0)
            VECTOR_PUSH(&result.list, (struct workload_impact){.workload = workload});
        struct workload_impact outcome = {workload, first->drill_case, .worst_mode = first->mode};
        for (; i < all.count && compare_located_impacts(first, &all.items[i]) == 0; i++)
            outcome.impacts[all.items[i].impact->kind] = all.items[i].impact;
        merge_outcome(&VECTOR_AT(&result.list, result.list.count - 1), &outcome);
    }
    VECTOR_FREE(&all);
    VECTOR_SORT(&result.list, compare_workloads);
    return result;
}
