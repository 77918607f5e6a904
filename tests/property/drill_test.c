/* A drill has the same outcomes whether its cases are proven or simulated. */
#include "engine/base/random.h"
#include "sim/analysis/baseline.h"
#include "sim/analysis/drill/drill.h"
#include "tests/support/dra_manifests.h"
#include "tests/support/loading.h"
#include "tests/support/manifests.h"

enum {
    CLUSTER_COUNT = 100,
};

#define ZONE "topology.kubernetes.io/zone"
#define TOLERATES(fields) "tolerations: [{operator: Exists, " fields "}], "
#define SPREADS(key, action)                                                                       \
    "topologySpreadConstraints: [{maxSkew: 1, topologyKey: " key ", whenUnsatisfiable: " action    \
    ", labelSelector: {matchLabels: {app: w0}}}], "

static const char *const pod_rules[] = {
    POD_TERM("podAntiAffinity", "w0", HOSTNAME),
    POD_TERM("podAntiAffinity", "w1", HOSTNAME),
    POD_TERM("podAntiAffinity", "w2", ZONE),
    POD_TERM("podAffinity", "w0", HOSTNAME),
    SPREADS(ZONE, "DoNotSchedule"),
    SPREADS(HOSTNAME, "DoNotSchedule"),
    SPREADS(HOSTNAME, "ScheduleAnyway"),
    TOLERATES(""),
    TOLERATES("effect: NoExecute"),
    TOLERATES("effect: NoSchedule"),
    "nodeSelector: {" ZONE ": z0}, ",
    "nodeSelector: {" ZONE ": z1}, ",
    CLASS("high"),
};

static const char *const other_objects[] = {
    APP("DaemonSet", "agent", "", "cpu: 100m", ""),
    APP("StatefulSet", "db", "replicas: 1, ", "cpu: 1", ""),
    POD("bare", "cpu: 1", ""),
    POD("oversized", "cpu: 100", ""),
    BUDGET_FOR("b", "w0", "maxUnavailable: 0"),
    DOCUMENT("v1", "ResourceQuota", "q", "", "spec: {hard: {count/pods: 9}}"),
    DOCUMENT("autoscaling/v2", "HorizontalPodAutoscaler", "h", "",
             "spec: {scaleTargetRef: {kind: Deployment, name: w1}, maxReplicas: 30}"),
    EVENTS("{at: 1m, fail: node/n0}"),
};

static void add_cluster(struct string_buffer *yaml, struct random *random)
{
    uint32_t node_count = 3 + random_below(random, 6);
    for (uint32_t i = 0; i < node_count; i++)
        string_buffer_printf(yaml, NODE_WITH("n%u", LABELLED(ZONE ": z%u"), "cpu: %u", ""), i,
                             i % 3, 2 + random_below(random, 3));
    string_buffer_append(yaml, PRIORITY_CLASS("high", "10"));
    for (int i = 0; i < 3; i++) {
        uint32_t rule = random_below(random, 2 * COUNT_OF(pod_rules));
        uint32_t replicas = 1 + random_below(random, 3);
        string_buffer_printf(yaml, REPLICAS("w%d", "%u", "cpu: %um", "%s"), i, replicas, i, i,
                             500 * (1 + random_below(random, 4)),
                             rule < COUNT_OF(pod_rules) ? pod_rules[rule] : "");
    }
    for (size_t i = 0; i < COUNT_OF(other_objects); i++)
        if (!random_below(random, 10))
            string_buffer_append(yaml, other_objects[i]);
}

static void add_device_cluster(struct string_buffer *yaml, struct random *random)
{
    static const char *const claims[] = {USES_TEMPLATE("one"), USES_TEMPLATE("one"),
                                         USES_TEMPLATE("two"), USES_TEMPLATE("new"),
                                         USES_CLAIM("shared")};
    static const char *const devices[] = {
        "{name: a, attributes: {new: {bool: true}}}",
        "{name: a, attributes: {new: {bool: true}}}, {name: b, attributes: {new: {bool: true}}}",
        "{name: a, attributes: {new: {bool: true}}}, {name: b}",
    };
    string_buffer_append(
        yaml,
        DEVICE_CLASS("gpu", "") RESOURCE_CLAIM("shared", "") RESOURCE_CLAIM_TEMPLATE("one", "", "")
            RESOURCE_CLAIM_TEMPLATE("two", "", "count: 2")
                RESOURCE_CLAIM_TEMPLATE("new", "", SELECTOR("device.attributes['d.io'].new")));
    for (uint32_t i = 0, node_count = 3 + random_below(random, 6); i < node_count; i++)
        string_buffer_printf(yaml, NODE("n%u", "cpu: 8") SLICE("n%u", "%s"), i, i, i,
                             devices[random_below(random, COUNT_OF(devices))], i);
    for (int i = 0; i < 2; i++) {
        uint32_t replicas = 1 + random_below(random, 3);
        string_buffer_printf(yaml, REPLICAS("w%d", "%u", "cpu: 1", "%s"), i, replicas, i, i,
                             claims[random_below(random, COUNT_OF(claims))]);
    }
}

/* Appends a line for each case to `out`. Returns the number of proven cases that displace pods. */
static int describe_drill(const struct load *load, bool disable_shortcuts,
                          struct string_buffer *out)
{
    struct analysis_options analysis = {
        load, {.scheduler = {.seed = 1, .disable_shortcuts = disable_shortcuts}}, .until = NEVER};
    struct drill_options options = {.domain = "node", .simultaneous_count = 1, .jobs = 2};
    struct baseline baseline;
    struct drill_result drill;
    struct error error;
    assert_true(baseline_open(&baseline, &analysis, &error));
    assert_true(drill_run(&baseline.run, &options, &drill, &error));
    int proven_count = 0;
    EACH_IN (drill_case, &drill.cases) {
        proven_count += drill_case->is_proven && drill_case->requested_cpu > 100;
        for (int mode = 0; mode < FAILURE_MODE_COUNT; mode++) {
            const struct failure_outcome *outcome = &drill_case->outcomes[mode];
            string_buffer_printf(out, "%s %s: %d pending, %u impacts, %u caveats\n",
                                 drill_case->values->items[0], failure_mode_names[mode],
                                 outcome->pending_count, outcome->impacts.count,
                                 outcome->caveats.entries.count);
        }
    }
    drill_result_free(&drill);
    baseline_close(&baseline);
    return proven_count;
}

static void compare_drills(void (*generate_cluster)(struct string_buffer *, struct random *),
                           uint64_t cluster_count)
{
    int proven_count = 0;
    for (uint64_t seed = 0; seed < cluster_count; seed++) {
        struct random random = {hash_mix(seed, 1)};
        struct string_buffer yaml = {0}, actual = {0}, expected = {0};
        struct load load;
        generate_cluster(&yaml, &random);
        load_valid_text(string_buffer_get(&yaml), &load);
        int count = describe_drill(&load, false, &actual);
        proven_count += count;
        if (count) {
            assert_int_equal(describe_drill(&load, true, &expected), 0);
            if (strcmp(string_buffer_get(&actual), string_buffer_get(&expected)) != 0)
                fail_msg("got\n%sexpected\n%sfor\n%s", string_buffer_get(&actual),
                         string_buffer_get(&expected), string_buffer_get(&yaml));
        }
        load_free(&load);
        string_buffer_free(&yaml);
        string_buffer_free(&actual);
        string_buffer_free(&expected);
    }
    assert_true((uint64_t)proven_count >= cluster_count / 2);
}

static void proven_cases_equal_simulated_ones(void **state)
{
    (void)state;
    compare_drills(add_cluster, CLUSTER_COUNT);
}

static void proven_cases_with_claims_equal_simulated_ones(void **state)
{
    (void)state;
    compare_drills(add_device_cluster, CLUSTER_COUNT / 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(proven_cases_equal_simulated_ones),
        cmocka_unit_test(proven_cases_with_claims_equal_simulated_ones),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
