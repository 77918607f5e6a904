/* Random trees of queues with every policy, under a backlog of Jobs, pods and pod groups. */
#include "engine/base/random.h"
#include "engine/controllers/kueue/kueue.h"
#include "engine/model/quantity.h"
#include "tests/support/fixture.h"

enum {
    SEED_COUNT = 100,
    BACKLOG_SEED_COUNT = 12,
    CAPPED_ROW_SEED = 583, /* the first in which it matters that a capped row grows with a cohort */
    MAX_OVERCOMMITTED_RUNS = 4, /* each scenario runs twice */
    QUEUE_COUNT = 5,
    MAX_QUEUE_COUNT = 10,
    WORKLOAD_COUNT = 45,
    BACKLOG_WORKLOAD_COUNT = 200, /* enough for indexes of several levels */
    FLAVOR_COUNT = 4,             /* two of cpu, and two of example.com/gpu */
};

#define PICK(random, choices) (choices)[random_below(random, COUNT_OF(choices))]
#define KUEUE(kind, name, body) DOCUMENT("kueue.x-k8s.io/v1beta2", kind, name, "", body)

#define MAX_STOP_TIME (21 * SECOND) /* over the pods' grace period */

static int overcommitted_run_count;

struct scenario {
    struct random random;
    struct string_buffer yaml;
    int64_t total_quota[FLAVOR_COUNT];
    int64_t queue_limit[MAX_QUEUE_COUNT][FLAVOR_COUNT];
    int queue_count, workload_count;
    uint32_t cpu_step; /* in millicores; the requests are multiples of it */
    bool has_gpus;
    bool has_memory; /* in the resource group of cpu */
    bool is_uniform; /* one cohort, whose queues have one preemption policy */
    uint32_t policy_index;
};

static void append_flavor_quota(struct scenario *scenario, int queue, int flavor, bool has_cohort)
{
    struct random *random = &scenario->random;
    uint32_t nominal = random_below(random, 7);
    string_buffer_printf(&scenario->yaml, "{name: f%d, resources: [{name: %s, nominalQuota: %u",
                         flavor, flavor < 2 ? "cpu" : "example.com/gpu", nominal);
    scenario->total_quota[flavor] += nominal * MILLI;
    scenario->queue_limit[queue][flavor] = INT64_MAX;
    if (has_cohort && !random_below(random, 4)) {
        uint32_t limit = random_below(random, 5);
        string_buffer_printf(&scenario->yaml, ", borrowingLimit: %u", limit);
        scenario->queue_limit[queue][flavor] = (nominal + limit) * MILLI;
    }
    if (has_cohort && !random_below(random, 4))
        string_buffer_printf(&scenario->yaml, ", lendingLimit: %u",
                             random_below(random, nominal + 1));
    if (scenario->has_memory && flavor < 2)
        string_buffer_printf(&scenario->yaml, "}, {name: memory, nominalQuota: %uGi",
                             random_below(random, 9));
    string_buffer_append(&scenario->yaml, "}]}, ");
}

static void append_queue(struct scenario *scenario, int index)
{
    static const char *const cohorts[] = {"root", "left", "left", "inner", "right", "other"};
    static const char *const within[] = {"Never", "LowerPriority", "LowerOrNewerEqualPriority"};
    static const char *const reclaim[] = {
        "Never",
        "Never",
        "LowerPriority",
        "Any",
        "Any, borrowWithinCohort: {policy: LowerPriority}",
        "LowerPriority, borrowWithinCohort: {policy: LowerPriority, maxPriorityThreshold: 0}"};
    static const char *const fungibility[] = {
        "", "", "whenCanBorrow: TryNextFlavor", "whenCanPreempt: MayStopSearch",
        "whenCanBorrow: TryNextFlavor, preference: BorrowingOverPreemption"};
    struct random *random = &scenario->random;
    struct string_buffer *yaml = &scenario->yaml;
    bool has_cohort = scenario->is_uniform || random_below(random, 10);
    string_buffer_printf(yaml, KUEUE("LocalQueue", "q%d", "spec: {clusterQueue: q%d}"), index,
                         index);
    string_buffer_printf(yaml,
                         "---\n{apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, "
                         "metadata: {name: q%d}, spec: {namespaceSelector: {}, ",
                         index);
    if (has_cohort)
        string_buffer_printf(yaml, "cohortName: %s, ",
                             scenario->is_uniform ? "root" : PICK(random, cohorts));
    string_buffer_printf(yaml, "queueingStrategy: %s, ",
                         random_below(random, 4) ? "BestEffortFIFO" : "StrictFIFO");
    string_buffer_printf(yaml, "fairSharing: {weight: %u}, ", random_below(random, 4));
    string_buffer_printf(yaml, "flavorFungibility: {%s}, ", PICK(random, fungibility));
    string_buffer_printf(yaml, "preemption: {withinClusterQueue: %s, ", PICK(random, within));
    string_buffer_printf(yaml, "reclaimWithinCohort: %s}, resourceGroups: [",
                         scenario->is_uniform ? reclaim[scenario->policy_index % COUNT_OF(reclaim)]
                                              : PICK(random, reclaim));
    const char *cpu_resources = scenario->has_memory ? "cpu, memory" : "cpu";
    for (int first = 0; first < (scenario->has_gpus ? FLAVOR_COUNT : 2); first += 2) {
        string_buffer_printf(yaml, "{coveredResources: [%s], flavors: [",
                             first ? "example.com/gpu" : cpu_resources);
        append_flavor_quota(scenario, index, first, has_cohort);
        if (random_below(random, 2))
            append_flavor_quota(scenario, index, first + 1, has_cohort);
        string_buffer_append(yaml, "]}, ");
    }
    string_buffer_append(yaml, "]}}\n");
}

static void append_pod_spec(struct scenario *scenario)
{
    struct random *random = &scenario->random;
    string_buffer_printf(&scenario->yaml,
                         "spec: {restartPolicy: Never, terminationGracePeriodSeconds: 20, %s",
                         random_below(random, 6) ? "" : "nodeSelector: {tier: f0}, ");
    string_buffer_printf(
        &scenario->yaml, "containers: [{name: c, image: i, resources: {limits: {cpu: %um",
        scenario->cpu_step * (1 + random_below(random, 3000 / scenario->cpu_step)));
    if (scenario->has_memory)
        string_buffer_printf(&scenario->yaml, ", memory: %uGi", random_below(random, 4));
    if (scenario->has_gpus && random_below(random, 2))
        string_buffer_printf(&scenario->yaml, ", example.com/gpu: %u", 1 + random_below(random, 2));
    string_buffer_append(&scenario->yaml, "}}}]}");
}

static void append_workload(struct scenario *scenario, int index, bool has_groups)
{
    struct random *random = &scenario->random;
    struct string_buffer *yaml = &scenario->yaml;
    uint32_t type = random_below(random, has_groups ? 8 : 7);
    uint32_t queue = random_below(random, (uint32_t)scenario->queue_count);
    uint32_t priority = random_below(random, 3);
    uint32_t arrival = 20 * random_below(random, 30);
    uint32_t duration = 50 + random_below(random, 500);
    for (int member = 0; member < (type == 7 ? 2 : 1); member++) {
        string_buffer_printf(yaml,
                             "---\n{%s, metadata: {name: w%d-%d, labels: {" LABEL_KUEUE_QUEUE
                             ": q%u, " LABEL_KUEUE_PRIORITY_CLASS ": p%u",
                             type < 6 ? "apiVersion: batch/v1, kind: Job"
                                      : "apiVersion: v1, kind: Pod",
                             index, member, queue, priority);
        if (type == 7)
            string_buffer_printf(yaml, ", " LABEL_KUEUE_POD_GROUP ": w%d", index);
        string_buffer_printf(yaml,
                             "}, annotations: {schedsim/at: %us, schedsim/duration: %us, %s}}, ",
                             arrival, duration,
                             type == 7   ? KUEUE_PREFIX "pod-group-total-count: '2'"
                             : type == 5 ? KUEUE_PREFIX "job-min-parallelism: '1'"
                                         : "");
        if (type < 6)
            string_buffer_printf(yaml, "spec: {parallelism: %u, completions: %u, template: {",
                                 1 + type / 2, 1 + (type + 1) / 2);
        append_pod_spec(scenario);
        string_buffer_append(yaml, type < 6 ? "}}}\n" : "}\n");
    }
}

static void generate_scenario(struct scenario *scenario)
{
    static const char *const settings[] = {
        "",
        "",
        "",
        "fairSharing: {}",
        "fairSharing: {}",
        "fairSharing: {preemptionStrategies: [LessThanOrEqualToFinalShare]}",
        "waitForPodsReady: {timeout: 30s, blockAdmission: true}"};
    struct random *random = &scenario->random;
    struct string_buffer *yaml = &scenario->yaml;
    scenario->is_uniform = random_below(random, 2);
    scenario->policy_index = random_below(random, UINT16_MAX);
    scenario->has_gpus = !random_below(random, 3);
    scenario->has_memory = random_below(random, 2);
    string_buffer_printf(yaml,
                         "{apiVersion: config.kueue.x-k8s.io/v1beta2, kind: Configuration, "
                         "integrations: {frameworks: [batch/job, pod]}, %s}\n",
                         PICK(random, settings));
    string_buffer_append(yaml, KUEUE("Cohort", "inner", "spec: {parentName: left}"));
    string_buffer_append(yaml, KUEUE("Cohort", "left", "spec: {parentName: root}")
                                   KUEUE("Cohort", "right", "spec: {parentName: root}"));
    for (int i = 0; i < FLAVOR_COUNT; i++) {
        string_buffer_printf(yaml, KUEUE("WorkloadPriorityClass", "p%d", "value: %d"), i, i);
        string_buffer_printf(yaml, KUEUE("ResourceFlavor", "f%d", "spec: {nodeLabels: {%s: f%d}}"),
                             i, i < 2 ? "tier" : "model", i % 2 * (i < 2));
    }
    for (int i = 0; i < 2; i++)
        string_buffer_printf(yaml,
                             NODE_WITH("n%d", "labels: {tier: f%d, model: f0}",
                                       "cpu: 100, memory: 500Gi, example.com/gpu: 100", ""),
                             i, i);
    for (int i = 0; i < scenario->queue_count; i++)
        append_queue(scenario, i);
    bool has_groups = !random_below(random, 3);
    for (int i = 0; i < scenario->workload_count; i++)
        append_workload(scenario, i, has_groups);
    uint32_t stop_time = 1 + random_below(random, 900);
    if (!random_below(random, 3))
        string_buffer_printf(
            yaml,
            EVENTS("{at: %us, patch: clusterqueue/q0, merge: {spec: {stopPolicy: HoldAndDrain}}}, "
                   "{at: %us, patch: clusterqueue/q0, merge: {spec: {stopPolicy: None}}}"),
            stop_time, stop_time + 100);
}

/* Returns true if a victim of preemption may still hold its quota at `time`. */
static bool may_have_stopping_victim(const struct kueue_log *log, int64_t time)
{
    EACH_IN (event, &log->events)
        if (event->preemptor && event->time <= time && time - event->time <= MAX_STOP_TIME)
            return true;
    return false;
}

/* Replays the samples, and checks the limits after each instant. As in Kueue, a cycle can admit on
 * the quota of victims that have not stopped yet; see tests/oracle/kueue/designed_cases.py.
 * Returns true if that made the total exceed the quota. */
static bool check_quotas(const struct scenario *scenario, const struct kueue_log *log)
{
    int64_t used[MAX_QUEUE_COUNT][FLAVOR_COUNT] = {{0}};
    bool is_overcommitted = false;
    EACH_IN (sample, &log->usage) {
        if (sample->resource != resource_memory)
            used[sample->cluster_queue[1] - '0'][sample->flavor[1] - '0'] = sample->used;
        if (sample + 1 != sample_end && sample[1].time == sample->time)
            continue;
        for (int flavor = 0; flavor < FLAVOR_COUNT; flavor++) {
            int64_t total = 0;
            for (int queue = 0; queue < scenario->queue_count; queue++) {
                assert_in_range(used[queue][flavor], 0, scenario->queue_limit[queue][flavor]);
                total += used[queue][flavor];
            }
            if (total > scenario->total_quota[flavor]) {
                assert_true(may_have_stopping_victim(log, sample->time));
                is_overcommitted = true;
            }
        }
    }
    return is_overcommitted;
}

/* No pod is bound before its workload has been admitted. */
static void check_pods(const struct fixture *fixture)
{
    const struct apiserver *api = simulation_get_apiserver(fixture->simulation);
    for (size_t id = 0; id < simulation_get_pod_count(fixture->simulation); id++) {
        const struct pod *pod = simulation_get_pod(fixture->simulation, id);
        assert_true(pod->scheduled_at >= kueue_get_pod_workload(api, pod)->first_admitted_at);
    }
}

/* Appends the events to `out`, and returns the number of preemptions. */
static int run_scenario(const struct scenario *scenario, bool without_shortcuts,
                        struct string_buffer *out)
{
    struct simulation_options options = {.without_controller_shortcuts = without_shortcuts};
    struct fixture *fixture = fixture_open(string_buffer_get(&scenario->yaml), &options);
    fixture_run(fixture, NULL);
    const struct kueue_log *log = kueue_get_log(simulation_get_apiserver(fixture->simulation));
    int preemption_count = 0;
    EACH_IN (event, &log->events) {
        string_buffer_printf(out, "%lld %s %s %s %d\n", (long long)event->time,
                             event->workload->name, kueue_action_names[event->action],
                             event->flavor ? event->flavor : "", event->pod_count);
        preemption_count += event->preemptor != NULL;
    }
    overcommitted_run_count += check_quotas(scenario, log);
    check_pods(fixture);
    fixture_close(fixture);
    return preemption_count;
}

/* Runs `scenario` with and without shortcuts, frees it, and returns the number of preemptions. */
static int compare_runs(struct scenario *scenario, uint64_t seed)
{
    struct string_buffer actual = {0}, expected = {0};
    int preemption_count = run_scenario(scenario, false, &actual);
    run_scenario(scenario, true, &expected);
    const char *a = string_buffer_get(&actual), *b = string_buffer_get(&expected);
    size_t length = 0;
    while (a[length] && a[length] == b[length])
        length++;
    if (a[length] != b[length])
        fail_msg("seed %d: got\n%.200s\nexpected\n%.200s", (int)seed, a + length, b + length);
    string_buffer_free(&scenario->yaml);
    string_buffer_free(&actual);
    string_buffer_free(&expected);
    return preemption_count;
}

static int compare_random_runs(uint64_t seed, bool has_backlog)
{
    struct scenario scenario = {
        .random = {hash_mix(seed, 2)},
        .queue_count = has_backlog && seed % 2 ? MAX_QUEUE_COUNT : QUEUE_COUNT,
        .workload_count = has_backlog ? BACKLOG_WORKLOAD_COUNT : WORKLOAD_COUNT,
        .cpu_step = has_backlog ? 100 : 500};
    generate_scenario(&scenario);
    return compare_runs(&scenario, seed);
}

static void quotas_hold_and_skipped_cycles_change_no_result(void **state)
{
    (void)state;
    int preempting_count = 0;
    for (uint64_t seed = 0; seed < SEED_COUNT + BACKLOG_SEED_COUNT; seed++)
        preempting_count += compare_random_runs(seed, seed >= SEED_COUNT) > 0;
    compare_random_runs(CAPPED_ROW_SEED, false);
    assert_in_range(overcommitted_run_count, 0, MAX_OVERCOMMITTED_RUNS);
    assert_in_range(preempting_count, SEED_COUNT * 3 / 4 + BACKLOG_SEED_COUNT,
                    SEED_COUNT + BACKLOG_SEED_COUNT);
}

static void append_sized_job(struct scenario *scenario, int queue, uint32_t cpu, uint32_t duration)
{
    string_buffer_printf(
        &scenario->yaml,
        "---\n{apiVersion: batch/v1, kind: Job, metadata: {name: w%d, labels: {" LABEL_KUEUE_QUEUE
        ": q%d}, "
        "annotations: {schedsim/at: %ds, schedsim/duration: %us}}, spec: {template: {" POD_SPEC(
            "cpu: %u", "restartPolicy: Never, ") "}}}\n",
        scenario->workload_count++, queue, 10 * queue, duration, cpu);
}

/* Queue 0 owns all quota and replaces each of its Jobs with one of equal size, so every release
 * gives the unchanged queue 1 another first candidate: more than its thresholds have steps for. */
static void releases_of_many_sizes_change_no_result(void **state)
{
    (void)state;
    enum {
        SIZE_COUNT = 14,
        ROUND_COUNT = 3,
        TOTAL_CPU = SIZE_COUNT * (SIZE_COUNT + 1) / 2
    };
    for (uint64_t seed = 0; seed < 4; seed++) {
        struct scenario scenario = {.random = {hash_mix(seed, 1)},
                                    .queue_count = 2,
                                    .total_quota = {TOTAL_CPU * MILLI},
                                    .queue_limit = {{INT64_MAX}, {INT64_MAX}}};
        string_buffer_append(&scenario.yaml, KUEUE("ResourceFlavor", "f0", "spec: {}")
                                                 NODE_WITH("n0", "", "cpu: 200", ""));
        for (int queue = 0; queue < scenario.queue_count; queue++)
            string_buffer_printf(
                &scenario.yaml,
                KUEUE("LocalQueue", "q%d", "spec: {clusterQueue: q%d}")
                    KUEUE("ClusterQueue", "q%d",
                          "spec: {cohortName: root, namespaceSelector: {}, resourceGroups: "
                          "[{coveredResources: [cpu], flavors: [{name: f0, resources: [{name: cpu, "
                          "nominalQuota: %d}]}]}]}"),
                queue, queue, queue, queue ? 0 : TOTAL_CPU);
        for (int round = 0; round < ROUND_COUNT; round++)
            for (uint32_t cpu = 1; cpu <= SIZE_COUNT; cpu++)
                append_sized_job(&scenario, 0, cpu,
                                 round ? 1000
                                       : 1000 + 20 * cpu + random_below(&scenario.random, 10));
        for (uint32_t cpu = SIZE_COUNT; cpu > 0; cpu--)
            append_sized_job(&scenario, 1, cpu, 1 + random_below(&scenario.random, 100));
        compare_runs(&scenario, seed);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(quotas_hold_and_skipped_cycles_change_no_result),
        cmocka_unit_test(releases_of_many_sizes_change_no_result)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
