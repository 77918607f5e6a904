#include "sim/analysis/size/constraints.h"

#include "engine/base/bitset.h"
#include "sim/analysis/baseline.h"
#include "sim/analysis/drill/case_caveats.h"
#include "sim/analysis/expect/test_run.h"
#include "sim/analysis/size/eligibility.h"
#include "sim/metrics/grouping.h"

enum {
    QUICK_DRILL_VALUES = 4,
};

struct simulation_options constraints_get_run_options(const struct size_constraints *constraints,
                                                      interned_sizes_t sizes, int32_t *counts)
{
    struct simulation_options options = constraints->analysis.simulation;
    for (size_t pool = 0; pool < sizes->count; pool++)
        counts[pool] = (int32_t)sizes->items[pool];
    options.pool_counts = counts;
    options.without_autoscaler = true;
    return options;
}

static void add_finding(struct size_findings *findings, struct size_finding finding)
{
    VECTOR_PUSH(&findings->list, finding);
}

static void add_run_error(const struct run *run, const struct error *error,
                          struct size_findings *findings)
{
    symbol_t message =
        intern_string(simulation_get_cluster(run->simulation)->interner, error->text);
    add_finding(findings, (struct size_finding){FINDING_RUN_ERROR, .error_message = message});
}

/* Returns true if `pod` was created for a load, and waited for longer than a pod's termination
 * explains, for example until another workload's peak had passed. */
static bool has_missed_its_load(const struct simulation *simulation, const struct pod *pod)
{
    return pod->attempts > 1 && pod->scheduled_at != NEVER &&
           pod->scheduled_at - pod->created_at > MINUTE &&
           hpa_scales_pod(simulation_get_apiserver(simulation), pod);
}

static bool waits_for_resource_claim(const struct pod *pod)
{
    return pod->status == POD_GATED && pod->spec.rules->resource_claims && !pod->spec.rules->gates;
}

/* With expectations, the checker decides whether ignored pods are allowed. */
static bool is_unplaced(const struct test_run *test_run, const struct pod *pod)
{
    if (pod->status == POD_IGNORED)
        return !test_run->run.load->input.expectations.count;
    return pod->status == POD_PENDING || pod->status == POD_UNSUPPORTED ||
           waits_for_resource_claim(pod) || has_missed_its_load(test_run->run.simulation, pod) ||
           pod_was_removed_unplaced(&test_run->run, &test_run->statistics, pod);
}

static bool check_all_pods_placed(const struct test_run *test_run, struct size_findings *findings)
{
    const struct simulation *simulation = test_run->run.simulation;
    struct map index_by_workload = {0};
    for (size_t id = 0; id < simulation_get_pod_count(simulation); id++) {
        const struct pod *pod = simulation_get_pod(simulation, id);
        if (!is_unplaced(test_run, pod))
            continue;
        const struct owner *workload = pod_get_workload(simulation, pod);
        size_t index = map_get_index(&index_by_workload, pod_namespace(pod), workload);
        if (index == MAP_NO_INDEX) {
            index = findings->list.count;
            map_put_index(&index_by_workload, pod_namespace(pod), workload, index);
            struct unplaced_pods unplaced = {workload_ref_from_pod(simulation, pod), 0,
                                             pod_name(pod), pod->status,
                                             pod_get_pending_reasons(simulation, pod)};
            add_finding(findings,
                        (struct size_finding){FINDING_UNPLACED_PODS, .unplaced = unplaced});
        }
        VECTOR_AT(&findings->list, index).unplaced.pod_count++;
    }
    bool all_placed = !index_by_workload.count;
    map_free(&index_by_workload);
    return all_placed;
}

static bool check_zones(const struct run *run, struct size_findings *findings)
{
    symbol_t zone = NULL;
    const struct pod *pod = find_pod_with_empty_zone(run, &zone);
    if (pod)
        add_finding(findings,
                    (struct size_finding){
                        FINDING_EMPTY_ZONE,
                        .empty_zone = {zone, workload_ref_from_pod(run->simulation, pod)}});
    return !pod;
}

/* Returns a pool above its minimum size that runs no pod, or NULL. Its nodes may be unusable, so
 * they must not count as headroom. */
static const struct node_pool *find_idle_pool(const struct run *run,
                                              const struct run_statistics *statistics)
{
    const struct input *input = &run->load->input;
    for (uint32_t index = 0; index < input->node_pools.count; index++) {
        const struct node_pool *pool = &input->node_pools.items[index];
        bool used = run->options.pool_counts[index] <= pool->min;
        for (size_t id = 0; !used && id < simulation_get_pod_count(run->simulation); id++) {
            const struct pod *pod = simulation_get_pod(run->simulation, id);
            used = pod->node && statistics->nodes[pod->node->id].pool == pool && pod_uses_node(pod);
        }
        if (!used)
            return pool;
    }
    return NULL;
}

static bool has_headroom(const struct size_constraints *constraints,
                         const struct run_statistics *statistics, bool at_peak,
                         struct size_findings *findings)
{
    for (uint32_t slot = SLOT_CPU; constraints->headroom > 0 && slot < statistics->resources.count;
         slot++) {
        const struct resource_usage *usage = &statistics->resources.items[slot];
        double share =
            at_peak ? usage->peak_share : usage->total.requested / MAX(usage->total.allocatable, 1);
        if (share > 1 - constraints->headroom + 1e-9) {
            add_finding(findings,
                        (struct size_finding){FINDING_HEADROOM, .headroom = {usage->name, share}});
            return false;
        }
    }
    EACH_IN (usage, &statistics->device_usages->classes) {
        double share = at_peak ? device_class_usage_get_peak_share(usage)
                               : device_counts_get_share(&usage->current);
        if (share > 1 - constraints->headroom + 1e-9) {
            add_finding(findings,
                        (struct size_finding){FINDING_HEADROOM, .headroom = {usage->name, share}});
            return false;
        }
    }
    return true;
}

/* Adds the impacts of one `kind` that `mode` of `drill_case` has. */
static void add_impacts(const struct drill_case *drill_case, enum failure_mode mode,
                        enum impact_kind kind, bool is_blocking, struct size_findings *findings)
{
    EACH_IN (impact, &drill_case->outcomes[mode].impacts)
        if (impact->kind == kind)
            add_finding(findings, (struct size_finding){FINDING_FAILURE_IMPACT,
                                                        .failure = {drill_case->values->items[0],
                                                                    mode, is_blocking, *impact}});
}

/* Adds the impacts of `kind` in the worst case that has any in `mode`. */
static void add_worst_impacts(const struct drill_result *drill, enum failure_mode mode,
                              enum impact_kind kind, struct size_findings *findings)
{
    EACH_IN (drill_case, &drill->cases)
        if (drill_case->outcomes[mode].pod_counts[kind]) {
            add_impacts(drill_case, mode, kind, false, findings);
            return;
        }
}

/* Outages without pending pods, and pods that are unplaceable only while the nodes are unreachable,
 * are reported but do not continue the search: no node count prevents them. */
static bool survives_failures(const struct size_constraints *constraints, const struct run *run,
                              bool all_failures, struct size_findings *findings)
{
    struct drill_options options = {.domain = constraints->survive,
                                    .simultaneous_count = 1,
                                    .max_values = all_failures ? 0 : QUICK_DRILL_VALUES,
                                    .resubmit = true,
                                    .ignore_unplaceable = constraints->ignore_unplaceable,
                                    .stop_on_failure = true,
                                    .jobs = 1};
    struct drill_result drill;
    struct error error;
    bool ok = drill_run(run, &options, &drill, &error);
    const struct drill_case *worst = drill.cases.count ? drill.cases.items : NULL;
    const struct drill_case *failing = NULL;
    EACH_IN (drill_case, &drill.cases)
        if (!failing && drill_case_find_failing_mode(&drill, drill_case) != FAILURE_MODE_COUNT)
            failing = drill_case;
    bool survived = ok && worst && !failing;
    if (survived)
        drill_list_caveats(&drill, &findings->caveats);
    else
        findings->list.count = 0;
    if (!ok) {
        add_run_error(run, &error, findings);
    } else if (!worst) {
        add_finding(findings, (struct size_finding){.kind = FINDING_NO_FAILURE_DOMAIN});
    } else if (failing) {
        enum failure_mode mode = drill_case_find_failing_mode(&drill, failing);
        bool unplaceable = mode == FAILURE_DELETED && !constraints->ignore_unplaceable &&
                           failing->outcomes[mode].pod_counts[IMPACT_UNPLACEABLE];
        add_impacts(failing, mode, unplaceable ? IMPACT_UNPLACEABLE : IMPACT_MISSING, true,
                    findings);
    } else if (!findings->list.count) {
        for (enum failure_mode mode = 0; mode < FAILURE_MODE_COUNT; mode++) {
            add_worst_impacts(&drill, mode, IMPACT_OUTAGE, findings);
            add_worst_impacts(&drill, mode, IMPACT_UNPLACEABLE, findings);
        }
    }
    drill_result_free(&drill);
    return survived;
}

/* Advances `run` to `time`, unless that is NEVER, and freezes it. */
static bool freeze_at(struct run *run, int64_t time, struct size_findings *findings)
{
    struct error error;
    if ((time == NEVER || run_advance(run, time, NULL, &error)) && run_freeze(run, &error))
        return true;
    add_run_error(run, &error, findings);
    return false;
}

/* Checks the end of the run and, in a second run, the peak time if that differs. That run stays
 * open, because `findings` points into it. */
static bool survives_failures_at_end_and_peak(const struct size_constraints *constraints,
                                              struct test_run *test_run, bool all_failures,
                                              struct size_findings *findings)
{
    int64_t peak_time =
        baseline_find_peak_time(test_run->run.simulation, &test_run->statistics, PEAK_MIN_RATIO);
    bool survived = freeze_at(&test_run->run, NEVER, findings) &&
                    survives_failures(constraints, &test_run->run, all_failures, findings);
    if (!survived || peak_time == NEVER)
        return survived;
    struct arena *arena =
        interner_get_arena(simulation_get_cluster(test_run->run.simulation)->interner);
    struct run *peak_run = ARENA_NEW(arena, struct run);
    run_open(peak_run, constraints->analysis.load, test_run->run.options);
    return freeze_at(peak_run, peak_time, findings) &&
           survives_failures(constraints, peak_run, all_failures, findings);
}

uint64_t get_expectation_bit(uint32_t index)
{
    return bit_mask((int)MIN(index, WORD_BITS - 1));
}

static void check_expectations(const struct test_run *test_run, struct constraint_result *result)
{
    for (uint32_t i = 0; i < test_run->check_results.failures.count; i++) {
        const char *message = string_buffer_get(&test_run->check_results.failures.items[i]);
        if (!*message)
            continue;
        result->failed_expectations |= get_expectation_bit(i);
        add_finding(&result->findings,
                    (struct size_finding){FINDING_EXPECTATION, .expectation = {i, message}});
    }
}

static void check_test_run(const struct size_constraints *constraints, struct test_run *test_run,
                           bool all_failures, struct constraint_result *result)
{
    struct size_findings *findings = &result->findings;
    result->insufficient = !check_all_pods_placed(test_run, findings) ||
                           !check_zones(&test_run->run, findings) ||
                           !has_headroom(constraints, &test_run->statistics, true, findings);
    const struct node_pool *idle = !result->insufficient && constraints->headroom > 0
                                       ? find_idle_pool(&test_run->run, &test_run->statistics)
                                       : NULL;
    if (idle)
        add_finding(findings, (struct size_finding){FINDING_IDLE_POOL, .idle_pool = idle->name});
    result->insufficient =
        result->insufficient || idle ||
        (constraints->survive &&
         !survives_failures_at_end_and_peak(constraints, test_run, all_failures, findings));
    check_expectations(test_run, result);
    if (!result->failed_expectations && !result->insufficient && test_run->run.victims.count)
        add_finding(findings,
                    (struct size_finding){FINDING_PREEMPTIONS,
                                          .preemption_count = test_run->run.victims.count});
}

struct constraint_result constraints_check(const struct size_constraints *constraints,
                                           interned_sizes_t sizes, int seed_index,
                                           bool all_failures, const struct wait_monitors *monitors)
{
    struct constraint_result result = {.insufficient = true};
    int32_t *counts = memory_alloc_zeroed(sizes->count, sizeof *counts);
    struct simulation_options options = constraints_get_run_options(constraints, sizes, counts);
    options.scheduler.seed += (uint64_t)seed_index;
    options.scheduler.is_sample = seed_index > 0;
    struct test_run test_run;
    struct error error;
    struct test_run_shortcuts shortcuts = {
        *monitors, .omits_metrics = constraints->headroom <= 0 && !constraints->survive &&
                                    !options.scheduler.disable_shortcuts};
    if (!test_run_execute_with_shortcuts(constraints->analysis.load, &options,
                                         constraints->analysis.until, &shortcuts, &test_run,
                                         &error))
        add_run_error(&test_run.run, &error, &result.findings);
    else if (test_run.failed_monitor)
        result = (struct constraint_result){
            .failed_expectations = get_expectation_bit(test_run.failed_monitor->expectation_index),
            .is_partial = true};
    else
        check_test_run(constraints, &test_run, all_failures, &result);
    return result; /* NOLINT(clang-analyzer-unix.Malloc): the worker exits, which is faster */
}

bool constraints_hold_in_run(const struct size_constraints *constraints, const struct run *run,
                             size_t max_pending)
{
    struct size_findings findings = {0};
    bool holds =
        scheduler_get_pending_count(simulation_get_scheduler(run->simulation)) <= max_pending;
    if (holds && constraints->headroom > 0) {
        struct run_statistics statistics;
        run_statistics_compute(&statistics, run, NEVER);
        holds = has_headroom(constraints, &statistics, false, &findings);
        run_statistics_free(&statistics);
    }
    holds =
        holds && (!constraints->survive || survives_failures(constraints, run, false, &findings));
    size_findings_free(&findings);
    return holds;
}
