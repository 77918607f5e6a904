/* Metrics that are read while a run advances equal those that are computed from its start. */
#include "engine/base/random.h"
#include "sim/metrics/difference.h"
#include "sim/metrics/live_metrics.h"
#include "sim/simulation.h"
#include "tests/support/loading.h"
#include "tests/support/manifests.h"
#include "tests/support/random_scenario.h"

#include <math.h>

#define ZONE "topology.kubernetes.io/zone"

enum {
    SEED_COUNT = 40,
    READ_COUNT = 60,
};

/* Compares about half of the metrics, so that some are not read after every change. */
static int compare_metrics(const struct run *run, int64_t until, struct random *random)
{
    struct run_statistics statistics;
    run_statistics_compute(&statistics, run, until);
    int compared_count = 0;
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
        double actual;
        double expected = statistics.metrics[metric];
        if (random_below(random, 2) || !live_metrics_get(run, until, metric, &actual))
            continue;
        compared_count++;
        /* The terms of the mean are added in another order. */
        bool is_equal = metric == METRIC_MEAN_FRAGMENTATION
                            ? difference_compute(expected, actual) == 0
                            : actual == expected;
        if (!is_equal && !(isnan(actual) && isnan(expected)))
            fail_msg("seed %d: %s is %.17g, expected %.17g", (int)run->options.scheduler.seed,
                     metric_infos[metric].name, actual, expected);
    }
    run_statistics_free(&statistics);
    return compared_count;
}

/* Advances `run` by one attempt or by up to 30 seconds, and returns the `until` of its results. */
static int64_t advance_randomly(struct run *run, struct random *random)
{
    struct error error;
    bool done = false;
    int64_t until = simulation_get_time(run->simulation) + random_below(random, 30) * SECOND;
    assert_true(random_below(random, 3) ? run_advance(run, until, NULL, &error)
                                        : run_step(run, &done, &error));
    return done ? NEVER : simulation_get_time(run->simulation);
}

static void live_metrics_equal_recomputed_ones(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < SEED_COUNT; seed++) {
        struct random random = {hash_mix(seed, 1)};
        struct string_buffer yaml = {0};
        (seed % 4 ? random_scenario_generate : random_scenario_generate_extended)(&yaml, seed);
        struct load load;
        load_valid_text(string_buffer_get(&yaml), &load);
        struct run run;
        run_open(&run, &load, (struct simulation_options){.scheduler.seed = seed});
        int compared_count = 0;
        for (int i = 0; i < READ_COUNT; i++)
            compared_count += compare_metrics(&run, advance_randomly(&run, &random), &random);
        assert_true(compared_count > 10 * READ_COUNT);
        run_close(&run);
        load_free(&load);
        string_buffer_free(&yaml);
    }
}

#define KUEUE(kind, name, body) DOCUMENT("kueue.x-k8s.io/v1beta2", kind, name, "", body)

/* Jobs and pods of three priorities, in a queue that admits more than the node has. */
static void generate_queue_scenario(struct string_buffer *yaml, struct random *random)
{
    string_buffer_append(
        yaml, YAML(NODE("n1", "cpu: 4"), KUEUE("ResourceFlavor", "f", "spec: {}"),
                   KUEUE("LocalQueue", "q", "spec: {clusterQueue: q}"),
                   KUEUE("ClusterQueue", "q",
                         "spec: {namespaceSelector: {}, preemption: {withinClusterQueue: "
                         "LowerPriority}, resourceGroups: [{coveredResources: [cpu], flavors: "
                         "[{name: f, resources: [{name: cpu, nominalQuota: 6}]}]}]}")));
    for (int i = 0; i < 3; i++)
        string_buffer_printf(yaml, KUEUE("WorkloadPriorityClass", "p%d", "value: %d"), i, i);
    for (int i = 0; i < 20; i++) {
        bool is_job = random_below(random, 2);
        string_buffer_printf(
            yaml,
            "---\n{%s, metadata: {name: w%d, labels: {kueue.x-k8s.io/queue-name: "
            "q, kueue.x-k8s.io/priority-class: p%d}, annotations: {schedsim/at: "
            "%us, schedsim/duration: 70s}}, %s}\n",
            is_job ? "apiVersion: batch/v1, kind: Job" : "apiVersion: v1, kind: Pod", i, i % 3,
            random_below(random, 400),
            is_job ? "spec: {parallelism: 2, template: {" POD_SPEC("cpu: 2",
                                                                   "restartPolicy: Never, ") "}}"
                   : POD_SPEC("cpu: 1", ""));
    }
}

static void live_queue_metrics_equal_recomputed_ones(void **state)
{
    (void)state;
    static const enum metric metrics[] = {METRIC_NOT_ADMITTED, METRIC_ADMITTED_UNPLACED,
                                          METRIC_QUEUE_WAIT_P90, METRIC_QUEUE_EVICTIONS};
    bool was_positive[COUNT_OF(metrics)] = {false};
    for (uint64_t seed = 0; seed < SEED_COUNT / 4; seed++) {
        struct random random = {hash_mix(seed, 1)};
        struct string_buffer yaml = {0};
        generate_queue_scenario(&yaml, &random);
        struct load load;
        load_valid_text(string_buffer_get(&yaml), &load);
        struct run run;
        run_open(&run, &load, (struct simulation_options){.scheduler.seed = seed});
        for (int i = 0; i < READ_COUNT; i++) {
            int64_t until = advance_randomly(&run, &random);
            compare_metrics(&run, until, &random);
            size_t index = random_below(&random, COUNT_OF(metrics));
            double value = NAN;
            assert_true(live_metrics_get(&run, until, metrics[index], &value));
            was_positive[index] |= value > 0;
        }
        run_close(&run);
        load_free(&load);
        string_buffer_free(&yaml);
    }
    for (size_t index = 0; index < COUNT_OF(metrics); index++)
        assert_true(was_positive[index]);
}

static void sharing_follows_adoption_and_zone_changes(void **state)
{
    (void)state;
    struct load load;
    load_valid_text(
        YAML(NODE_WITH("n1", LABELLED(ZONE ": a"), "cpu: 4", ""),
             NODE_WITH("n2", LABELLED(ZONE ": b"), "cpu: 4", ""),
             DOCUMENT("v1", "Pod", "a", LABELLED("app: web"), POD_SPEC("cpu: 1", ON("n1"))),
             DOCUMENT("v1", "Pod", "b", LABELLED("app: web"), POD_SPEC("cpu: 1", ON("n1"))),
             DOCUMENT("v1", "Pod", "c", LABELLED("app: web"), POD_SPEC("cpu: 1", ON("n2"))),
             DOCUMENT("apps/v1", "ReplicaSet", "web", ARRIVES("1m"),
                      "spec: {replicas: 3, selector: {matchLabels: {app: web}}, template: "
                      "{metadata: {labels: {app: web}}, " POD_SPEC("cpu: 1", ON("n2")) "}}"),
             EVENTS("{at: 2m, label: node/n2, labels: [" ZONE
                    "=a]}, {at: 3m, label: node/n2, labels: [" ZONE
                    "=b]}, {at: 4m, label: pod/a, labels: [app=other]}")),
        &load);
    static const int expected_counts[] = {0, 1, 2, 1, 1};
    struct run run;
    struct error error;
    run_open(&run, &load, (struct simulation_options){0});
    for (size_t minute = 0; minute < COUNT_OF(expected_counts); minute++) {
        int64_t until = (int64_t)minute * MINUTE + SECOND;
        double count = NAN;
        assert_true(run_advance(&run, until, NULL, &error));
        assert_true(live_metrics_get(&run, until, METRIC_SHARING_ZONE, &count));
        assert_int_equal(count, expected_counts[minute]);
    }
    run_close(&run);
    load_free(&load);
}

static void deleting_a_pod_that_had_finished_uses_no_node(void **state)
{
    (void)state;
    struct load load;
    load_valid_text(YAML(NODE("n1", "cpu: 1"),
                         DOCUMENT("v1", "Pod", "done", DUMPED,
                                  POD_SPEC("cpu: 1", ON("n1")) ", status: {phase: Succeeded}"),
                         EVENTS("{at: 1h, drain: node/n1}")),
                    &load);
    struct run run;
    struct error error;
    struct run_statistics statistics;
    run_open(&run, &load, (struct simulation_options){0});
    assert_true(run_advance(&run, NEVER, NULL, &error));
    run_statistics_compute(&statistics, &run, NEVER);
    assert_int_equal(statistics.statuses[POD_DELETED], 1);
    assert_true(statistics.metrics[METRIC_USED_NODE_HOURS] == 0);
    run_statistics_free(&statistics);
    run_close(&run);
    load_free(&load);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(live_metrics_equal_recomputed_ones),
        cmocka_unit_test(live_queue_metrics_equal_recomputed_ones),
        cmocka_unit_test(sharing_follows_adoption_and_zone_changes),
        cmocka_unit_test(deleting_a_pod_that_had_finished_uses_no_node),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
