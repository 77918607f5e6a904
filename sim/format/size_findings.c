#include "sim/format/size_findings.h"

#include "sim/analysis/expect/check_results.h"
#include "sim/format/drill.h"
#include "sim/format/lists.h"

enum {
    MAX_LISTED_WORKLOADS = 5,
    MAX_LISTED_EXPECTATIONS = 1,
};

static void format_unplaced_pods(const struct unplaced_pods *unplaced, struct string_buffer *out)
{
    const char *status = unplaced->status >= POD_COMPLETED ? "removed while unschedulable"
                                                           : pod_status_names[unplaced->status];
    long long pod_count = unplaced->pod_count;
    workload_ref_format(&unplaced->workload, out);
    if (unplaced->workload.is_bare_pod)
        string_buffer_printf(out, ": %s (", status);
    else if (pod_count == 1)
        string_buffer_printf(out, ": %s is %s (", unplaced->pod_name, status);
    else
        string_buffer_printf(out, ": %lld %s, such as %s (", pod_count, status, unplaced->pod_name);
    symbols_format(unplaced->reasons, "; ", out);
    string_buffer_append(out, unplaced->reasons ? ")" : "not yet tried)");
    if (unplaced->workload.is_bare_pod && pod_count > 1)
        string_buffer_printf(out, "; no node for %lld more bare pod%s", pod_count - 1,
                             get_plural_suffix(pod_count - 1));
}

void size_finding_format(const struct size_constraints *constraints,
                         const struct size_finding *finding, struct string_buffer *out)
{
    switch (finding->kind) {
    case FINDING_UNPLACED_PODS:
        format_unplaced_pods(&finding->unplaced, out);
        break;
    case FINDING_EMPTY_ZONE:
        workload_ref_format(&finding->empty_zone.workload, out);
        string_buffer_printf(out, " spreads by zone, but has no node in zone %s",
                             finding->empty_zone.zone);
        break;
    case FINDING_HEADROOM:
        string_buffer_printf(out, "pods ask for %.0f%% of the cluster's %s",
                             100 * finding->headroom.requested_share, finding->headroom.resource);
        break;
    case FINDING_IDLE_POOL:
        string_buffer_printf(out, "pool %s would run nothing, so it gives no headroom",
                             finding->idle_pool);
        break;
    case FINDING_NO_FAILURE_DOMAIN:
        string_buffer_printf(out, "no node has a %s to lose", constraints->survive);
        break;
    case FINDING_FAILURE_IMPACT:
        string_buffer_printf(out, "with %s %s %s, ", constraints->survive, finding->failure.value,
                             failure_mode_names[finding->failure.mode]);
        impact_format(&finding->failure.impact, out);
        break;
    case FINDING_EXPECTATION:
        check_results_format_title(&constraints->analysis.load->input, finding->expectation.index,
                                   out);
        string_buffer_printf(out, ": %.*s", (int)strcspn(finding->expectation.message, "\n"),
                             finding->expectation.message);
        break;
    case FINDING_PREEMPTIONS:
        string_buffer_printf(out, "pods preempted on the way: %u", finding->preemption_count);
        break;
    case FINDING_RUN_ERROR:
        string_buffer_append(out, finding->error_message);
        break;
    }
}

/* A series is consecutive findings of one kind and, for impacts, of one failure mode. */
static bool is_same_series(const struct size_finding *a, const struct size_finding *b)
{
    return a->kind == b->kind &&
           (a->kind != FINDING_FAILURE_IMPACT || a->failure.mode == b->failure.mode);
}

static void format_series(const struct size_constraints *constraints,
                          const struct size_finding *series, uint32_t count,
                          struct string_buffer *out)
{
    uint32_t limit =
        series->kind == FINDING_EXPECTATION ? MAX_LISTED_EXPECTATIONS : MAX_LISTED_WORKLOADS;
    for (uint32_t i = 0; i < MIN(count, limit); i++) {
        size_finding_format(constraints, &series[i], out);
        string_buffer_append(out, "\n");
    }
    if (series->kind == FINDING_UNPLACED_PODS && count > limit)
        string_buffer_printf(out, "and the pods of %u more workload%s\n", count - limit,
                             get_plural_suffix(count - limit));
    if (series->kind == FINDING_FAILURE_IMPACT && series->failure.is_blocking &&
        series->failure.impact.kind == IMPACT_UNPLACEABLE)
        string_buffer_append(out, "--except-incurable sizes for the other pods\n");
}

void size_findings_format(const struct size_result *size, struct string_buffer *out)
{
    const struct size_finding *findings = size->findings.list.items;
    uint32_t count = size->findings.list.count;
    for (uint32_t start = 0, end = 0; start < count; start = end) {
        while (end < count && is_same_series(&findings[start], &findings[end]))
            end++;
        format_series(size->constraints, &findings[start], end - start, out);
    }
}
