/* Karpenter under random workloads, pools and events. */
#include "engine/autoscaling/node_removal.h"
#include "engine/base/random.h"
#include "engine/cluster/cluster.h"
#include "tests/support/workloads.h"

enum {
    SEED_COUNT = 30,
    LARGE_SEED_COUNT = 5, /* further seeds, whose consolidations overlap with booting nodes */
    LARGE_SCALE = 4,
    RULES_WITHOUT_AFFINITY = 4,
    WORKLOAD_COUNT = 4,
    CPU_LIMIT = 400,
};

#define PICK(random, choices) (choices)[random_below(random, COUNT_OF(choices))]
#define OWN_PODS "labelSelector: {matchLabels: {app: NAME}}"
#define ZONE_KEY "topologyKey: topology.kubernetes.io/zone"
#define HOSTNAME_KEY "topologyKey: kubernetes.io/hostname"

static void append_workload(struct string_buffer *yaml, struct random *random, int index,
                            uint32_t scale)
{
    static const char *const rules[] = {
        "",
        "nodeSelector: {topology.kubernetes.io/zone: b}",
        "nodeSelector: {karpenter.sh/capacity-type: on-demand}",
        "topologySpreadConstraints: [{maxSkew: 1, whenUnsatisfiable: DoNotSchedule, " ZONE_KEY
        ", " OWN_PODS "}]",
        "topologySpreadConstraints: [{maxSkew: 2, whenUnsatisfiable: ScheduleAnyway, " HOSTNAME_KEY
        ", " OWN_PODS "}]",
        "affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: "
        "[{" HOSTNAME_KEY ", " OWN_PODS "}]}}",
        "affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{" ZONE_KEY
        ", " OWN_PODS "}]}}",
    };
    uint32_t replicas = 1 + random_below(random, 8 * scale);
    uint32_t millicpu = 200 + random_below(random, 2000);
    const char *rule =
        rules[random_below(random, scale > 1 ? RULES_WITHOUT_AFFINITY : COUNT_OF(rules))];
    size_t start = string_buffer_length(yaml);
    string_buffer_printf(
        yaml,
        "---\n{apiVersion: apps/v1, kind: Deployment, metadata: {name: NAME}, spec: {replicas: %u, "
        "selector: {matchLabels: {app: NAME}}, template: {metadata: {labels: {app: NAME}}, spec: "
        "{containers: [{name: c, image: i, resources: {requests: {cpu: %um}}}], %s}}}}\n",
        replicas, millicpu, rule);
    /* With affinity to its own pods, a budget can block a drain forever: Karpenter ignores the pods
     * of a deleting node and plans another zone, which the scheduler rejects. */
    if (random_below(random, 2) && !strstr(rule, "podAffinity"))
        string_buffer_append(
            yaml, DOCUMENT("policy/v1", "PodDisruptionBudget", "NAME", "",
                           "spec: {maxUnavailable: 1, selector: {matchLabels: {app: NAME}}}"));
    const char name[] = {'a', 'p', 'p', (char)('0' + index)};
    for (char *match = yaml->bytes.items + start; (match = strstr(match, "NAME"));)
        memcpy(match, name, sizeof name);
}

static void append_scenario(struct string_buffer *yaml, struct random *random, uint32_t scale)
{
    string_buffer_append(yaml, "---\n{apiVersion: schedsim/v1, kind: Scenario, instanceTypes: [");
    for (uint32_t cpu = 1; cpu <= 8; cpu *= 2)
        string_buffer_printf(
            yaml,
            "{name: t%u, capacity: {cpu: %u, memory: 8Gi}, offerings: [{zone: a, hourlyCost: %u}, "
            "{zone: b, hourlyCost: %u}, {capacityType: spot, hourlyCost: %u}]}, ",
            cpu, cpu, 11 * cpu - 1, 11 * cpu, 4 * cpu);
    string_buffer_append(yaml, "], events: [");
    for (uint32_t count = 0; count < 6 * scale; count++) {
        uint32_t time = 1 + random_below(random, 3000);
        uint32_t index = random_below(random, WORKLOAD_COUNT);
        string_buffer_printf(yaml, "{at: %us, scale: deployment/app%u, replicas: %u}, ", time,
                             index, random_below(random, 9 * scale));
    }
    string_buffer_printf(yaml,
                         "{at: %us, interrupt: node, selector: topology.kubernetes.io/zone=a}, ",
                         100 + random_below(random, 3000));
    string_buffer_printf(yaml,
                         "{at: %us, patch: nodepool/default, merge: {spec: {template: {metadata: "
                         "{labels: {version: v2}}}}}}]}\n",
                         1 + random_below(random, 3000));
}

static void generate_input(struct string_buffer *yaml, struct random *random, uint32_t scale)
{
    static const char *const disruptions[] = {
        "",
        "consolidateAfter: 2m, budgets: [{nodes: 100%}]",
        "consolidationPolicy: WhenEmpty, budgets: [{nodes: '2'}]",
    };
    const char *capacity_types = random_below(random, 2) ? "on-demand" : "on-demand, spot";
    string_buffer_printf(
        yaml,
        DOCUMENT("karpenter.sh/v1", "NodePool", "default", "",
                 "spec: {limits: {cpu: %d}, disruption: {%s}, template: {spec: {requirements: "
                 "[{key: karpenter.sh/capacity-type, operator: In, values: [%s]}]}}}"),
        CPU_LIMIT, PICK(random, disruptions), capacity_types);
    string_buffer_append(yaml, WORKLOAD("DaemonSet", "agent", "cpu: 100m", ""));
    /* The interruption's selector is an error unless it matches a node at some time. */
    string_buffer_append(yaml, DOCUMENT("v1", "Pod", "zonal", "",
                                        "spec: {containers: [{name: c, image: i}], nodeSelector: "
                                        "{topology.kubernetes.io/zone: a}}"));
    for (int index = 0; index < WORKLOAD_COUNT; index++)
        append_workload(yaml, random, index, scale);
    append_scenario(yaml, random, scale);
}

/* Checks the final state, and appends the node and the lifetime of every pod to `out`. */
static void run_input(const char *yaml, bool without_shortcuts, struct string_buffer *out)
{
    struct simulation_options options = {.without_controller_shortcuts = without_shortcuts};
    struct fixture *fixture = fixture_open(yaml, &options);
    fixture_run(fixture, "2h");
    for (size_t id = 0; id < simulation_get_pod_count(fixture->simulation); id++) {
        const struct pod *pod = simulation_get_pod(fixture->simulation, id);
        if (pod->status == POD_PENDING && pod_uses_node(pod))
            fail_msg("%s is pending for\n%s", pod_name(pod), yaml);
        string_buffer_printf(out, "%s %lld %lld\n", pod->node ? pod->node->name : "",
                             (long long)pod->created_at, (long long)pod->ended_at);
    }
    EACH_IN (node, &simulation_get_cluster(fixture->simulation)->nodes) {
        symbol_t key =
            interner_find_symbol(simulation_get_cluster(fixture->simulation)->interner, "version");
        if (node_exists(*node) && (node_is_empty(*node) || !labels_get((*node)->state.labels, key)))
            fail_msg("%s is empty or drifted for\n%s", (*node)->name, yaml);
    }
    fixture_close(fixture);
}

static void runs_converge_and_shortcuts_change_no_result(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < SEED_COUNT + LARGE_SEED_COUNT; seed++) {
        struct random random = {hash_mix(seed, 1)};
        struct string_buffer yaml = {0}, actual = {0}, expected = {0};
        generate_input(&yaml, &random, seed < SEED_COUNT ? 1 : LARGE_SCALE);
        run_input(string_buffer_get(&yaml), false, &actual);
        run_input(string_buffer_get(&yaml), true, &expected);
        if (strcmp(string_buffer_get(&actual), string_buffer_get(&expected)) != 0)
            fail_msg("seed %d: the results differ for\n%s", (int)seed, string_buffer_get(&yaml));
        string_buffer_free(&yaml);
        string_buffer_free(&actual);
        string_buffer_free(&expected);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(runs_converge_and_shortcuts_change_no_result)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
