#include "sim/analysis/drill/drill.h"

#include "sim/analysis/drill/case_caveats.h"
#include "sim/analysis/drill/proven_cases.h"
#include "sim/util/worker_pool.h"

enum {
    /* Combinations extend this many of the worst smaller cases by this many of the worst values. */
    BEAM_WIDTH = 45,
    SEVERITY_KEY_COUNT = 6,
};

static struct interner *get_interner(const struct drill_result *drill)
{
    return simulation_get_cluster(drill->run->simulation)->interner;
}

bool drill_case_adds_pending(const struct drill_result *drill, const struct drill_case *drill_case)
{
    return MAX(drill_case->outcomes[FAILURE_DELETED].pending_count,
               drill_case->outcomes[FAILURE_UNREACHABLE].pending_count) >
           (int32_t)drill->pending_before.pods.count;
}

bool drill_case_has_outage(const struct drill_case *drill_case)
{
    return drill_case->outcomes[FAILURE_DELETED].pod_counts[IMPACT_OUTAGE] ||
           drill_case->outcomes[FAILURE_UNREACHABLE].pod_counts[IMPACT_OUTAGE];
}

bool drill_case_has_rejected_replicas(const struct drill_case *drill_case)
{
    for (int mode = 0; mode < FAILURE_MODE_COUNT; mode++)
        if (drill_case->outcomes[mode].pod_counts[IMPACT_MISSING] &&
            caveat_list_get_kinds(&drill_case->outcomes[mode].caveats) &
                1U << PROBLEM_REJECTED_PODS)
            return true;
    return false;
}

bool drill_case_has_stuck_operation(const struct drill_case *drill_case)
{
    for (int mode = 0; mode < FAILURE_MODE_COUNT; mode++)
        if (caveat_list_get_kinds(&drill_case->outcomes[mode].caveats) &
            (1U << PROBLEM_STUCK | 1U << PROBLEM_NOT_ADMITTED))
            return true;
    return false;
}

bool drill_has_failing_case(const struct drill_result *drill)
{
    EACH_IN (drill_case, &drill->cases)
        if (drill_case_adds_pending(drill, drill_case) || drill_case_has_outage(drill_case) ||
            drill_case_has_rejected_replicas(drill_case) ||
            drill_case_has_stuck_operation(drill_case))
            return true;
    return false;
}

enum failure_mode drill_case_find_failing_mode(const struct drill_result *drill,
                                               const struct drill_case *drill_case)
{
    int32_t before = (int32_t)drill->pending_before.pods.count;
    const struct failure_outcome *unreachable = &drill_case->outcomes[FAILURE_UNREACHABLE];
    const struct failure_outcome *deleted = &drill_case->outcomes[FAILURE_DELETED];
    if (deleted->pending_count -
            (drill->options.ignore_unplaceable ? deleted->pod_counts[IMPACT_UNPLACEABLE] : 0) >
        before)
        return FAILURE_DELETED;
    return unreachable->pending_count - unreachable->pod_counts[IMPACT_UNPLACEABLE] > before
               ? FAILURE_UNREACHABLE
               : FAILURE_MODE_COUNT;
}

static void transfer_outcome(struct result_channel *channel, void *result)
{
    struct failure_outcome *outcome = result;
    CHANNEL_TRANSFER_INTEGER(channel, &outcome->pending_count);
    for (int kind = 0; kind < IMPACT_KIND_COUNT; kind++)
        CHANNEL_TRANSFER_INTEGER(channel, &outcome->pod_counts[kind]);
    CHANNEL_TRANSFER_VECTOR(channel, &outcome->impacts, impact_transfer);
    channel_transfer_caveats(channel, &outcome->caveats);
}

static bool simulate_case(void *context, size_t index, void *result, struct error *error)
{
    const struct drill_result *drill = context;
    struct node_failure failure = {
        drill->options.domain, drill->cases.items[index / FAILURE_MODE_COUNT].values,
        (enum failure_mode)(index % FAILURE_MODE_COUNT), drill->options.resubmit};
    struct error cause;
    struct failure_outcome *outcome = result;
    if (!node_failure_simulate(drill->run, &failure, &drill->pending_before, &drill->availability,
                               outcome, &cause))
        return error_set(error, "simulating the failure of %s: %s", failure.values->items[0],
                         cause.text);
    drill_collect_new_caveats(drill, &outcome->caveats);
    return true;
}

static bool collect_outcome(void *context, const struct worker_result *result)
{
    struct drill_result *drill = context;
    struct drill_case *drill_case = &drill->cases.items[result->index / FAILURE_MODE_COUNT];
    drill_case->outcomes[result->index % FAILURE_MODE_COUNT] =
        *(const struct failure_outcome *)result->value;
    return !drill->options.stop_on_failure ||
           drill_case_find_failing_mode(drill, drill_case) == FAILURE_MODE_COUNT;
}

/* Fills `severity` with the sort keys of `drill_case`, most significant first. */
static void get_severity(const struct drill_case *drill_case,
                         double severity[static SEVERITY_KEY_COUNT])
{
    const struct failure_outcome *a = &drill_case->outcomes[FAILURE_DELETED];
    const struct failure_outcome *b = &drill_case->outcomes[FAILURE_UNREACHABLE];
    severity[0] = drill_case_has_outage(drill_case);
    severity[1] = MAX(a->pending_count, b->pending_count);
    severity[2] = a->pending_count + b->pending_count;
    severity[3] =
        a->pod_counts[IMPACT_MISSING] + b->pod_counts[IMPACT_MISSING] + a->pod_counts[IMPACT_LOST];
    severity[4] = a->pod_counts[IMPACT_PREEMPTED] + b->pod_counts[IMPACT_PREEMPTED];
    severity[5] = drill_case->requested_cpu;
}

static int compare_cases(const void *left, const void *right)
{
    const struct drill_case *a = left;
    const struct drill_case *b = right;
    double severity_a[SEVERITY_KEY_COUNT];
    double severity_b[SEVERITY_KEY_COUNT];
    get_severity(a, severity_a);
    get_severity(b, severity_b);
    for (size_t i = 0; i < COUNT_OF(severity_a); i++)
        if (severity_a[i] != severity_b[i])
            return COMPARE(severity_b[i], severity_a[i]);
    for (size_t i = 0; i < a->values->count; i++)
        if (a->values->items[i] != b->values->items[i])
            return strverscmp(a->values->items[i], b->values->items[i]);
    return 0;
}

/* Moves the proven cases behind the others, which keep their order. Returns the others' count. */
static size_t partition_cases(struct drill_result *drill)
{
    size_t unproven_count = 0;
    EACH_IN (entry, &drill->cases) {
        if (entry->is_proven)
            continue;
        struct drill_case unproven = *entry;
        *entry = drill->cases.items[unproven_count];
        drill->cases.items[unproven_count++] = unproven;
    }
    return unproven_count;
}

static bool simulate_cases(struct drill_result *drill, struct error *error)
{
    struct worker_tasks tasks = {.count = partition_cases(drill) * FAILURE_MODE_COUNT,
                                 .jobs = drill->options.jobs,
                                 .context = drill,
                                 .result_size = sizeof(struct failure_outcome),
                                 .transfer = transfer_outcome,
                                 .interner = get_interner(drill),
                                 .run = simulate_case,
                                 .collect = collect_outcome,
                                 .progress = drill->options.progress,
                                 .progress_unit = "failures"};
    bool ok = worker_pool_run(&tasks, error);
    VECTOR_SORT(&drill->cases, compare_cases);
    return ok;
}

static void list_single_cases(struct drill_result *drill)
{
    const struct cluster *cluster = simulation_get_cluster(drill->run->simulation);
    const double *cpu = cluster->columns.resources.items[SLOT_CPU]->requested;
    struct map by_value = {0};
    VECTOR_RESERVE(&drill->cases, cluster->nodes.count);
    EACH_IN (node, &cluster->nodes) {
        symbol_t value = node_failure_get_domain_value(drill->options.domain, (*node)->name,
                                                       (*node)->state.labels);
        if (!value || !node_exists(*node))
            continue;
        struct drill_case *drill_case = map_get(&by_value, value, NULL);
        if (!drill_case) {
            drill_case = &drill->cases.items[drill->cases.count++];
            *drill_case = (struct drill_case){
                .values = intern_list(get_interner(drill), (const void *)&value, 1, sizeof value)};
            map_put(&by_value, value, NULL, drill_case);
        }
        drill_case->node_count++;
        drill_case->requested_cpu += cpu[(*node)->position];
    }
    map_free(&by_value);
    VECTOR_SORT(&drill->cases, compare_cases);
    if (drill->options.max_values && drill->options.max_values < drill->cases.count)
        drill->cases.count = (uint32_t)drill->options.max_values;
}

static int compare_values(const void *a, const void *b)
{
    return strverscmp(*(const symbol_t *)a, *(const symbol_t *)b);
}

static const struct symbols *add_value(struct interner *interner, const struct symbols *values,
                                       symbol_t extra_value)
{
    VECTOR(symbol_t) sorted = {0};
    VECTOR_PUSH(&sorted, extra_value);
    EACH (value, values)
        VECTOR_PUSH(&sorted, *value);
    VECTOR_SORT(&sorted, compare_values);
    const struct symbols *list = INTERN_VECTOR(interner, &sorted);
    VECTOR_FREE(&sorted);
    return list;
}

static void clear_cases(struct drill_result *drill)
{
    EACH_IN (drill_case, &drill->cases)
        for (int mode = 0; mode < FAILURE_MODE_COUNT; mode++) {
            VECTOR_FREE(&drill_case->outcomes[mode].impacts);
            caveat_list_free(&drill_case->outcomes[mode].caveats);
        }
    drill->cases.count = 0;
}

static size_t copy_worst_cases(const struct drill_result *drill, struct drill_case *worst)
{
    size_t count = MIN(drill->cases.count, BEAM_WIDTH);
    for (size_t i = 0; i < count; i++)
        worst[i] = drill->cases.items[i];
    return count;
}

/* Replaces the cases with the worst ones, each extended by one value of `singles`. */
static void extend_cases(struct drill_result *drill, const struct drill_case *singles,
                         size_t single_count)
{
    struct drill_case worst[BEAM_WIDTH];
    size_t count = copy_worst_cases(drill, worst);
    struct map seen = {0};
    drill->exhaustive &= count == drill->cases.count;
    clear_cases(drill);
    for (size_t i = 0; i < count; i++)
        for (const struct drill_case *single = singles; single < singles + single_count; single++) {
            symbol_t value = single->values->items[0];
            const struct symbols *values = add_value(get_interner(drill), worst[i].values, value);
            if (symbols_contain(worst[i].values, value) || map_get(&seen, values, NULL))
                continue;
            map_put(&seen, values, NULL, drill);
            VECTOR_PUSH(&drill->cases,
                        (struct drill_case){.values = values,
                                            .node_count = worst[i].node_count + single->node_count,
                                            .requested_cpu =
                                                worst[i].requested_cpu + single->requested_cpu});
        }
    map_free(&seen);
}

bool drill_run(const struct run *run, const struct drill_options *options,
               struct drill_result *drill, struct error *error)
{
    *drill = (struct drill_result){.run = run, .options = *options};
    struct simulation *simulation = drill->run->simulation;
    for (size_t id = 0; id < simulation_get_pod_count(simulation); id++)
        if (simulation_get_pod(simulation, id)->status == POD_PENDING)
            VECTOR_PUSH(&drill->pending_before.pods, simulation_get_pod(simulation, id));
    availability_record(&drill->availability, simulation);
    drill->pod_count_before = simulation_get_pod_count(simulation);
    drill->held_workload_count_before = queue_workloads_count_held(simulation);
    run_collect_runtime_caveats(run, drill->pod_count_before, &drill->caveats_before);
    list_single_cases(drill);
    int max_simultaneous_count = (int)MIN(drill->cases.count, BEAM_WIDTH);
    if (max_simultaneous_count && drill->options.simultaneous_count > max_simultaneous_count)
        return error_set(
            error, "--lose: expected at most %d simultaneous failures for this cluster, got %d",
            max_simultaneous_count, options->simultaneous_count);
    drill->exhaustive = !drill->options.max_values;
    bool ok = drill_mark_proven_cases(drill, error) && simulate_cases(drill, error);
    struct drill_case singles[BEAM_WIDTH];
    size_t single_count = copy_worst_cases(drill, singles);
    for (int size = 2; ok && max_simultaneous_count && size <= drill->options.simultaneous_count;
         size++) {
        extend_cases(drill, singles, single_count);
        ok = simulate_cases(drill, error);
    }
    return ok;
}

void drill_result_free(struct drill_result *drill)
{
    clear_cases(drill);
    VECTOR_FREE(&drill->cases);
    VECTOR_FREE(&drill->pending_before.pods);
    availability_free(&drill->availability);
    caveat_list_free(&drill->caveats_before);
}
