/* The caches of preemption, disruption budgets, the queue, GpuShare and failures must not change
 * the result of a run. Each generator is dense in the changes that invalidate one of them. */
#include "engine/base/random.h"
#include "engine/cluster/cluster.h"
#include "tests/support/differential.h"
#include "tests/support/dra_manifests.h"
#include "tests/support/manifests.h"
#include "tests/support/workloads.h"

enum {
    SEED_COUNT = 12,
};

#define CONFIGURATION(profile)                                                                     \
    "---\n{apiVersion: kubescheduler.config.k8s.io/v1, kind: KubeSchedulerConfiguration, "         \
    "profiles: [{" profile "}]}\n"
#define SCENARIO_START "---\n{apiVersion: schedsim/v1, kind: Scenario, metadata: {name: test}, "
#define SPREAD_OF(app)                                                                             \
    "topologySpreadConstraints: [{maxSkew: 1, topologyKey: " HOSTNAME                              \
    ", whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: " app "}}}]"

static void format_result(struct string_buffer *out, const struct fixture *fixture)
{
    string_buffer_append(out, string_buffer_get(&fixture->notices));
    for (size_t id = 0; id < simulation_get_pod_count(fixture->simulation); id++) {
        const struct pod *pod = simulation_get_pod(fixture->simulation, id);
        uint64_t devices = gpus_get_pod_devices(simulation_get_cluster(fixture->simulation), pod);
        string_buffer_printf(out, "%s %s on %s, devices %llx, %u attempts: %lld %lld %s\n",
                             pod_name(pod), pod_status_names[pod->status],
                             pod->node ? pod->node->name : "-", (unsigned long long)devices,
                             pod->attempts, (long long)pod->scheduled_at, (long long)pod->ended_at,
                             pod->message ? pod->message : "");
    }
}

/* The fixture's index checks would take most of the time on clusters of this size. */
static void run_and_format(struct string_buffer *out, const char *yaml, uint64_t seed,
                           bool without_shortcuts)
{
    struct scheduler_options scheduler = {
        .seed = seed, .tie_break = TIE_BREAK_RANDOM, .disable_shortcuts = without_shortcuts};
    struct fixture *fixture =
        fixture_open(yaml, &(struct simulation_options){.scheduler = scheduler});
    simulation_close(fixture->simulation);
    fixture->simulation =
        simulation_open(fixture->input, &(struct simulation_options){.scheduler = scheduler});
    fixture_run(fixture, "10m");
    format_result(out, fixture);
    fixture_close(fixture);
}

/* Preemption and disruption budgets */

enum {
    APP_COUNT = 16,
};

static void generate_budget_event(struct string_buffer *yaml, struct random *random)
{
    uint32_t app = random_below(random, APP_COUNT);
    uint32_t amount = random_below(random, 30);
    string_buffer_printf(yaml, "{at: %us, ", 1 + random_below(random, 300));
    switch (random_below(random, 16)) {
    case 0:
    case 4:
    case 5:
        string_buffer_printf(yaml, "scale: deployment/a%u, replicas: %u}, ", app, amount);
        break;
    case 1:
        string_buffer_printf(
            yaml, "patch: poddisruptionbudget/a%u, merge: {spec: {maxUnavailable: %u}}}, ", app,
            amount / 4);
        break;
    case 2:
        string_buffer_printf(yaml, "taint: node/n%u, taints: ['a=b:NoSchedule']}, ", amount);
        break;
    case 3:
        string_buffer_printf(yaml, "drain: node/n%u}, ", amount);
        break;
    default:
        string_buffer_printf(yaml, "label: pod/bare-%u, labels: [app=a%u]}, ", amount, app);
    }
}

static void generate_preemptor(struct string_buffer *yaml, struct random *random, int index)
{
    string_buffer_printf(yaml, "---\n{apiVersion: v1, kind: Pod, metadata: {name: urgent-%d, ",
                         index);
    string_buffer_printf(yaml, ARRIVES_LASTS("%us", "90s") "}, ", 1 + random_below(random, 300));
    uint32_t cpu = 500 + random_below(random, 3000);
    uint32_t memory = random_below(random, 4000);
    uint32_t device_count = random_below(random, 4) == 0;
    string_buffer_printf(yaml,
                         "spec: {containers: [{name: c, image: i, resources: {requests: {cpu: %um, "
                         "memory: %uMi}, limits: {a.io/gpu: %u}}}], ",
                         cpu, memory, device_count);
    if (random_below(random, 6) == 0)
        string_buffer_printf(yaml, POD_TERM("podAntiAffinity", "a%u", HOSTNAME),
                             random_below(random, APP_COUNT));
    string_buffer_printf(yaml, CLASS("c%u") "}}\n", 2 + random_below(random, 3));
}

/* More than 64 nodes, so that the search passes the candidate limit and several words. */
static void generate_preemption_scenario(struct string_buffer *yaml, struct random *random)
{
    string_buffer_printf(yaml,
                         CONFIGURATION("pluginConfig: [{name: DefaultPreemption, args: "
                                       "{minCandidateNodesAbsolute: %u}}]"),
                         1 + random_below(random, 50));
    for (int priority = 0; priority < 5; priority++)
        string_buffer_printf(yaml, PRIORITY_CLASS("c%d", "%d"), priority, priority);
    for (int node = 0; node < 70; node++)
        string_buffer_printf(
            yaml,
            NODE_WITH("n%d", LABELLED(HOSTNAME ": n%d"), "cpu: 4, memory: 4Gi, a.io/gpu: 1", ""),
            node, node);
    for (int index = 0; index < 30; index++)
        string_buffer_printf(yaml, POD("bare-%d", "cpu: 1", ""), index);
    for (int app = 0; app < APP_COUNT; app++) {
        uint32_t cpu = 250 * (2 + random_below(random, 4));
        uint32_t memory = 300 * random_below(random, 5);
        string_buffer_printf(yaml, REPLICAS("a%d", "18", "cpu: %um, memory: %uMi", CLASS("c%u")),
                             app, app, app, cpu, memory, random_below(random, 3));
        string_buffer_printf(yaml, BUDGET_FOR("a%d", "a%d", "maxUnavailable: %u"), app, app,
                             random_below(random, 4));
    }
    for (int index = 0; index < 60; index++)
        generate_preemptor(yaml, random, index);
    string_buffer_append(yaml, SCENARIO_START "settings: {startupTime: 7s}, events: [");
    for (int i = 0; i < 60; i++)
        generate_budget_event(yaml, random);
    string_buffer_append(yaml, "]}\n");
}

static void cached_victims_and_budgets_change_no_result(void **state)
{
    (void)state;
    check_shortcuts(generate_preemption_scenario, run_and_format, SEED_COUNT, "Preempted by");
}

/* Blocks of retries */

static void generate_overload_event(struct string_buffer *yaml, struct random *random)
{
    uint32_t index = random_below(random, 6);
    string_buffer_printf(yaml, "{at: %ums, ", 1000 + random_below(random, 590000));
    switch (random_below(random, 6)) {
    case 0:
        string_buffer_printf(yaml, "scale: deployment/a%u, replicas: %u}, ", index,
                             random_below(random, 40));
        break;
    case 1:
        string_buffer_printf(yaml, "label: pod/p%u, labels: [app=a%u]}, ", index * 11, index);
        break;
    case 2:
        string_buffer_printf(yaml, "taint: node/n%u, taints: ['a=b:PreferNoSchedule']}, ", index);
        break;
    default:
        string_buffer_printf(yaml, "patch: node/n%u, merge: {status: {allocatable: {cpu: %um}}}}, ",
                             index, 1000 + random_below(random, 4000));
    }
}

/* Far more pods than fit, of few or many sizes. Long cycles make events interrupt their retries. */
static void generate_overload_scenario(struct string_buffer *yaml, struct random *random)
{
    static const int cycle_milliseconds[] = {0, 1, 7, 30};
    string_buffer_printf(yaml,
                         "{apiVersion: schedsim/v1, kind: ServerVersion, gitVersion: v1.%u.0}\n",
                         31 + random_below(random, 5));
    string_buffer_append(yaml, PRIORITY_CLASS("c0", "0") PRIORITY_CLASS("c1", "1"));
    for (int node = 0; node < 6; node++)
        string_buffer_printf(
            yaml, NODE_WITH("n%d", LABELLED(HOSTNAME ": n%d"), "cpu: 3, memory: 3Gi", ""), node,
            node);
    for (int app = 0; app < 6; app++) {
        struct string_buffer rules = {0};
        if (app % 3 == 0)
            string_buffer_printf(&rules, POD_TERM("podAntiAffinity", "a%d", HOSTNAME), app);
        string_buffer_printf(yaml, REPLICAS("a%d", "%d", "cpu: %dm", "%s"), app, app % 3 ? 0 : 25,
                             app, app, app % 3 ? 3100 + 100 * app : 100, string_buffer_get(&rules));
        string_buffer_free(&rules);
    }
    /* Deleting these pods at once overflows the log of freed nodes. */
    string_buffer_printf(yaml, REPLICAS("small", "%d", "cpu: 30m", GRACE("0")),
                         random_below(random, 3) ? 0 : FREED_NODE_LOG_SIZE + 20);
    uint32_t size_count = random_below(random, 2) ? 1 : 25;
    for (int index = 0; index < 150; index++) {
        uint32_t duration = 5000 + random_below(random, 60000);
        uint32_t cpu = 1000 + 100 * random_below(random, size_count);
        uint32_t memory = 100 * random_below(random, size_count);
        string_buffer_printf(
            yaml,
            POD_WITH("p%d", ARRIVES_LASTS("%ds", "%ums"), "cpu: %um, memory: %uMi", CLASS("c%d")),
            index, index < 100 ? 0 : 3 * index, duration, cpu, memory, index % 20 == 19);
    }
    string_buffer_printf(yaml, SCENARIO_START "settings: {cycleTime: %dms}, events: [",
                         cycle_milliseconds[random_below(random, COUNT_OF(cycle_milliseconds))]);
    for (int i = 0; i < 40; i++)
        generate_overload_event(yaml, random);
    string_buffer_append(yaml, "{at: 3m, scale: deployment/small, replicas: 0}]}\n");
}

static void block_retries_change_no_result(void **state)
{
    (void)state;
    check_shortcuts(generate_overload_scenario, run_and_format, 2 * (uint64_t)SEED_COUNT,
                    "Insufficient cpu");
}

/* Gangs */

enum {
    GANG_COUNT = 16,
    GANG_NODE_COUNT = 5,
};

#define POD_GROUP_LABEL "scheduling.x-k8s.io/pod-group"

static void generate_gang(struct string_buffer *yaml, struct random *random, int gang)
{
    static const char *const rule_choices[] = {
        "", "", "", CLASS("high"), "nodeSelector: {disk: ssd}", SPREAD_OF("a0")};
    uint32_t member_count = 2 + random_below(random, 7);
    uint32_t arrival = random_below(random, 200);
    uint32_t duration = 20 + random_below(random, 200);
    const char *rules = rule_choices[random_below(random, COUNT_OF(rule_choices))];
    /* Groups that were created in the same second have the same rank. */
    const char *creation =
        random_below(random, 3) ? "" : "creationTimestamp: '2024-01-01T00:00:00Z'";
    string_buffer_printf(
        yaml,
        DOCUMENT("scheduling.x-k8s.io/v1alpha1", "PodGroup", "g%d", "%s", "spec: {minMember: %u}"),
        gang, creation, member_count);
    for (uint32_t member = 0, count = member_count + random_below(random, 4); member < count;
         member++) {
        uint32_t delay = random_below(random, 10) ? 0 : random_below(random, 100);
        string_buffer_printf(yaml,
                             POD_WITH("g%d-%u",
                                      LABELLED("app: a0, " POD_GROUP_LABEL ": g%d")
                                          ARRIVES_LASTS("%us", "%us"),
                                      "cpu: 1", "%s"),
                             gang, member, gang, arrival + delay, duration, rules);
    }
}

static void generate_gang_event(struct string_buffer *yaml, struct random *random)
{
    uint32_t at = 200 + random_below(random, 300);
    uint32_t gang = random_below(random, GANG_COUNT);
    uint32_t other_gang = random_below(random, GANG_COUNT);
    uint32_t node = random_below(random, GANG_NODE_COUNT);
    switch (random_below(random, 4)) {
    case 0:
        string_buffer_printf(yaml, "{at: %us, cordon: node/n%u}, {at: %us, uncordon: node/n%u}, ",
                             at, node, at + 30, node);
        break;
    case 1:
        string_buffer_printf(yaml, "{at: %us, delete: pod, selector: " POD_GROUP_LABEL "=g%u}, ",
                             at, gang);
        break;
    default:
        string_buffer_printf(yaml,
                             "{at: %us, label: pod/g%u-1, labels: [" POD_GROUP_LABEL "=g%u]}, ",
                             at + 100, gang, other_gang);
    }
}

/* Long cycles make events interrupt the retries. */
static void generate_gang_scenario(struct string_buffer *yaml, struct random *random)
{
    static const int cycle_milliseconds[] = {0, 1, 30, 300};
    const char *sort_plugin = random_below(random, 4) ? "Coscheduling" : "PrioritySort";
    string_buffer_printf(
        yaml,
        CONFIGURATION("plugins: {multiPoint: {enabled: [{name: Coscheduling}]}, queueSort: "
                      "{enabled: [{name: %s}], disabled: [{name: '*'}]}}, pluginConfig: [{name: "
                      "Coscheduling, args: {podGroupBackoffSeconds: %d}}]"),
        sort_plugin, random_below(random, 4) ? 0 : 3);
    string_buffer_printf(
        yaml, "---\n{apiVersion: schedsim/v1, kind: ServerVersion, gitVersion: v1.%u.0}\n",
        31 + random_below(random, 7));
    string_buffer_append(yaml, PRIORITY_CLASS("high", "10"));
    for (int node = 0; node < GANG_NODE_COUNT; node++)
        string_buffer_printf(yaml,
                             NODE_WITH("n%d", LABELLED(HOSTNAME ": n%d, disk: %s"), "cpu: 2", ""),
                             node, node, node ? "ssd" : "hdd");
    for (int gang = 0; gang < GANG_COUNT; gang++) {
        generate_gang(yaml, random, gang);
        string_buffer_printf(yaml, POD_WITH("single-%d", ARRIVES("%us"), "", ""), gang,
                             random_below(random, 500));
    }
    string_buffer_printf(yaml, SCENARIO_START "settings: {cycleTime: %dms}, events: [",
                         cycle_milliseconds[random_below(random, COUNT_OF(cycle_milliseconds))]);
    for (int i = 0; i < 16; i++)
        generate_gang_event(yaml, random);
    string_buffer_append(yaml, "]}\n");
}

static void gang_retry_shortcuts_change_no_result(void **state)
{
    (void)state;
    check_shortcuts(generate_gang_scenario, run_and_format, 4 * (uint64_t)SEED_COUNT,
                    "PodGroup default/g");
}

/* Shared GPUs */

static void generate_gpu_pod(struct string_buffer *yaml, struct random *random, int index)
{
    static const char *const models[] = {"", "", "", ", alibabacloud.com/gpu-card-model: m1"};
    uint32_t count = random_below(random, 4) ? 1 : random_below(random, 4);
    uint32_t milli = count == 1 ? 50 * (1 + random_below(random, 20)) : count ? WHOLE_GPU : 0;
    const char *model = models[random_below(random, COUNT_OF(models))];
    uint32_t duration = 1 + random_below(random, 900);
    string_buffer_printf(yaml,
                         POD_WITH("p%d",
                                  "annotations: {alibabacloud.com/gpu-count: '%u', "
                                  "alibabacloud.com/gpu-milli: '%u', schedsim/at: %ds, "
                                  "schedsim/duration: %us%s}",
                                  "cpu: %u", ""),
                         index, count, milli, index, duration, count ? model : "",
                         1 + random_below(random, 4));
}

static void generate_gpu_scenario(struct string_buffer *yaml, struct random *random)
{
    string_buffer_append(yaml,
                         CONFIGURATION("plugins: {multiPoint: {enabled: [{name: GpuShare}]}}"));
    for (int node = 0; node < 24; node++) {
        uint32_t model = random_below(random, 2);
        uint32_t cpu = 6 + random_below(random, 24);
        string_buffer_printf(yaml,
                             NODE_WITH("n%d", LABELLED("alibabacloud.com/gpu-card-model: m%u"),
                                       "cpu: %u, alibabacloud.com/gpu-count: %u", ""),
                             node, model, cpu, random_below(random, 9));
    }
    for (int index = 0; index < 200; index++)
        generate_gpu_pod(yaml, random, index);
}

static void fragmentation_tables_change_no_result(void **state)
{
    (void)state;
    check_shortcuts(generate_gpu_scenario, run_and_format, SEED_COUNT, "devices 4,");
}

/* Resource claims */

static void generate_claim_pod(struct string_buffer *yaml, struct random *random, int index)
{
    static const char *const rules[] = {
        USES_TEMPLATE("one"),
        USES_TEMPLATE("one"),
        USES_TEMPLATE("two"),
        USES_CLAIM("shared"),
        USES_TEMPLATE("one") CLASS("high"),
        USES_TEMPLATE("one") POD_TERM("podAntiAffinity", "a0", HOSTNAME),
        POD_TERM("podAntiAffinity", "a1", HOSTNAME),
    };
    uint32_t app = random_below(random, 3);
    uint32_t duration = 5 + random_below(random, 90);
    uint32_t cpu = 1 + random_below(random, 2);
    string_buffer_printf(
        yaml, POD_WITH("p%d", LABELLED("app: a%u") ARRIVES_LASTS("%ds", "%us"), "cpu: %u", "%s"),
        index, app, index, duration, cpu, rules[random_below(random, COUNT_OF(rules))]);
}

static void generate_claim_scenario(struct string_buffer *yaml, struct random *random)
{
    string_buffer_append(yaml, DEVICE_CLASS("gpu", "") RESOURCE_CLAIM_TEMPLATE("one", "", "")
                                   RESOURCE_CLAIM_TEMPLATE("two", "", "count: 2")
                                       RESOURCE_CLAIM("shared", "") PRIORITY_CLASS("high", "10"));
    for (int node = 0; node < 3; node++) {
        string_buffer_printf(yaml, NODE_WITH("n%d", LABELLED(HOSTNAME ": n%d"), "cpu: %u", ""),
                             node, node, 3 + random_below(random, 12));
        string_buffer_printf(yaml, SLICE("n%d", "{name: g0}, {name: g1}"), node, node, node);
    }
    for (int index = 0; index < 120; index++)
        generate_claim_pod(yaml, random, index);
}

static void shared_device_failures_change_no_result(void **state)
{
    (void)state;
    check_shortcuts(generate_claim_scenario, run_and_format, SEED_COUNT,
                    "cannot allocate all claims");
}

/* Backlogs of equivalent pods, and of pods that wait for a spread constraint */

static void generate_backlog_event(struct string_buffer *yaml, struct random *random)
{
    uint32_t at = 20 + random_below(random, 400);
    uint32_t index = random_below(random, 3);
    switch (random_below(random, 4)) {
    case 0:
        string_buffer_printf(yaml, "{at: %us, label: pod, selector: app=a%u, labels: [app=a%u]}, ",
                             at, index, (index + 1) % 3);
        break;
    case 1:
        string_buffer_printf(yaml, "{at: %us, cordon: node/n%u}, {at: %us, uncordon: node/n%u}, ",
                             at, index, at + 30, index);
        break;
    default:
        string_buffer_printf(yaml, "{at: %us, label: node/n%u, labels: [v=v%u]}, ", at, index, at);
    }
}

/* Node updates keep the retry cache from deciding the retries. */
static void generate_backlog_scenario(struct string_buffer *yaml, struct random *random)
{
    static const char *const rules[] = {"",
                                        "",
                                        CLASS("high"),
                                        POD_TERM("podAntiAffinity", "a0", HOSTNAME),
                                        POD_TERM("podAffinity", "a1", HOSTNAME),
                                        SPREAD_OF("a0"),
                                        SPREAD_OF("a1"),
                                        SPREAD_OF("a2")};
    string_buffer_append(yaml, PRIORITY_CLASS("high", "10"));
    for (int node = 0; node < 3; node++)
        string_buffer_printf(yaml, NODE_WITH("n%d", LABELLED(HOSTNAME ": n%d"), "cpu: %u", ""),
                             node, node, 2 + random_below(random, 4));
    for (int index = 0; index < 120; index++) {
        uint32_t app = random_below(random, 3);
        uint32_t duration = 5 + random_below(random, 60);
        uint32_t cpu = 1 + random_below(random, 2);
        string_buffer_printf(
            yaml,
            POD_WITH("p%d", LABELLED("app: a%u") ARRIVES_LASTS("%ds", "%us"), "cpu: %u", "%s"),
            index, app, index, duration, cpu, rules[random_below(random, COUNT_OF(rules))]);
    }
    string_buffer_append(yaml, SCENARIO_START "events: [");
    for (int i = 0; i < 20; i++)
        generate_backlog_event(yaml, random);
    string_buffer_append(yaml, "]}\n");
}

static void shared_failures_and_indexed_hints_change_no_result(void **state)
{
    (void)state;
    check_shortcuts(generate_backlog_scenario, run_and_format, SEED_COUNT, "Insufficient cpu");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cached_victims_and_budgets_change_no_result),
        cmocka_unit_test(block_retries_change_no_result),
        cmocka_unit_test(gang_retry_shortcuts_change_no_result),
        cmocka_unit_test(fragmentation_tables_change_no_result),
        cmocka_unit_test(shared_device_failures_change_no_result),
        cmocka_unit_test(shared_failures_and_indexed_hints_change_no_result),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
