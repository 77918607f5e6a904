/* Skipping autoscaler scans and pod creation retries, caching eviction refusals, and reusing the
 * memory of Jobs, must not change the result of a run. */
#include "engine/apiserver/subresources.h"
#include "engine/base/random.h"
#include "engine/plugins/external/views.h"
#include "tests/support/differential.h"
#include "tests/support/manifests.h"
#include "tests/support/workloads.h"

enum {
    SEED_COUNT = 100,
};

typedef void result_formatter(struct string_buffer *out, const struct fixture *fixture);

static const char *pick_random(struct random *random, const char *a, const char *b)
{
    return random_below(random, 2) ? a : b;
}

static void run_and_format(struct string_buffer *out, const char *yaml, bool without_shortcuts,
                           result_formatter *format_result)
{
    struct simulation_options options = {.has_complete_input = true,
                                         .without_controller_shortcuts = without_shortcuts};
    struct fixture *fixture = fixture_open(yaml, &options);
    fixture_run(fixture, "2h");
    format_result(out, fixture);
    fixture_close(fixture);
}

/* Autoscaler scans */

static void generate_autoscaler_event(struct string_buffer *yaml, struct random *random)
{
    uint32_t at = 1 + random_below(random, 3600);
    const char *app = pick_random(random, "web", "api");
    switch (random_below(random, 6)) {
    case 0:
        string_buffer_printf(yaml, RELEASE("%us", "deployment/%s", "v%u"), at, app, at);
        break;
    case 1:
        string_buffer_printf(yaml, "{at: %us, delete: pod, selector: app=%s}, ", at, app);
        break;
    case 2:
        string_buffer_printf(yaml,
                             "{at: %us, fail: node/small-0}, {at: %us, recover: node/small-0}, ",
                             at, at + 400);
        break;
    default:
        string_buffer_printf(yaml, "{at: %us, scale: deployment/%s, replicas: %u}, ", at, app,
                             random_below(random, 12));
    }
}

static void generate_autoscaler_scenario(struct string_buffer *yaml, struct random *random)
{
    string_buffer_append(yaml, WORKLOAD("DaemonSet", "agent", "cpu: 100m", ""));
    string_buffer_printf(yaml, WORKLOAD("Deployment", "web", "cpu: 1", "replicas: %u"),
                         random_below(random, 12));
    string_buffer_printf(yaml, REPLICAS("api", "3", "cpu: 500m", "%s"),
                         pick_random(random, "", POD_TERM("podAntiAffinity", "api", HOSTNAME)));
    string_buffer_printf(yaml, BUDGET_FOR("guard", "web", "%s"),
                         pick_random(random, "maxUnavailable: 1", "minAvailable: 3"));
    string_buffer_printf(yaml, CRON_JOB("report", LASTS("%us"), "schedule: '*/25 * * * *'"),
                         30 + random_below(random, 600));
    string_buffer_printf(
        yaml,
        "---\n{apiVersion: schedsim/v1, kind: Scenario, metadata: {name: test}, "
        "settings: {startupTime: %s}, nodePools: ["
        "{name: small, count: 1, max: 6, zones: [a, b], hourlyCost: 1, template: {status: "
        "{allocatable: {cpu: 3}}}}, "
        "{name: large, max: 2, hourlyCost: 2, template: {status: {allocatable: {cpu: 8}}}}], ",
        pick_random(random, "0s", "25s"));
    /* The interval keeps scans from coinciding with other events; see autoscaler.c. */
    string_buffer_printf(yaml, "autoscaler: {scanInterval: 10007ms, bootTime: %us, ",
                         random_below(random, 90));
    string_buffer_printf(yaml, "expander: %s, ", pick_random(random, "cheapest", "least-waste"));
    string_buffer_printf(yaml, "scaleDown: {unneededTime: %us, delayAfterAdd: 3m}}, events: [",
                         random_below(random, 600));
    for (int i = 0; i < 8; i++)
        generate_autoscaler_event(yaml, random);
    string_buffer_append(yaml, "]}\n");
}

static void format_pods_and_notices(struct string_buffer *out, const struct fixture *fixture)
{
    string_buffer_append(out, string_buffer_get(&fixture->notices));
    for (size_t id = 0; id < simulation_get_pod_count(fixture->simulation); id++) {
        const struct pod *pod = simulation_get_pod(fixture->simulation, id);
        string_buffer_printf(out, "%s %s on %s: %lld %lld %lld\n", pod_name(pod),
                             pod_status_names[pod->status], pod->node ? pod->node->name : "-",
                             (long long)pod->created_at, (long long)pod->scheduled_at,
                             (long long)pod->ended_at);
    }
}

static void run_and_format_pods_and_notices(struct string_buffer *out, const char *yaml,
                                            uint64_t seed, bool without_shortcuts)
{
    (void)seed;
    run_and_format(out, yaml, without_shortcuts, format_pods_and_notices);
}

static void skipped_scans_change_no_result(void **state)
{
    (void)state;
    check_shortcuts(generate_autoscaler_scenario, run_and_format_pods_and_notices, SEED_COUNT,
                    "scale-down");
}

/* Many underutilized nodes, some with pods that depend on the pods of other nodes in their zone. */
static void generate_scale_down_scenario(struct string_buffer *yaml, struct random *random)
{
    string_buffer_append(yaml, pick_random(random, "", DEFAULT_ZONE_SPREAD));
    string_buffer_printf(yaml, WORKLOAD("Deployment", "db", "cpu: 2", "replicas: %u"),
                         1 + random_below(random, 3));
    string_buffer_printf(yaml, WORKLOAD("Deployment", "web", "cpu: 500m", "replicas: %u"),
                         2 + random_below(random, 3));
    string_buffer_printf(
        yaml, REPLICAS("api", "%u", "cpu: 500m", "%s"), 1 + random_below(random, 3),
        pick_random(random, POD_TERM("podAffinity", "web", "topology.kubernetes.io/zone"),
                    POD_TERM("podAntiAffinity", "web", "topology.kubernetes.io/zone")));
    string_buffer_append(yaml, SCENARIO("nodePools: [{name: small, count: 12, max: 12, zones: [a, "
                                        "b, c, d], template: {status: {allocatable: {cpu: 3}}}}], "
                                        "autoscaler: {scanInterval: 10007ms}"));
}

static void deferred_unbinding_changes_no_result(void **state)
{
    (void)state;
    check_shortcuts(generate_scale_down_scenario, run_and_format_pods_and_notices, SEED_COUNT,
                    "scale-down");
}

/* Hundreds of pods of several sizes and priorities, on dozens of nodes that fill up. */
static void generate_large_scale_up(struct string_buffer *yaml, struct random *random)
{
    static const char *const rules[] = {"", POD_TERM("podAntiAffinity", "app0", HOSTNAME),
                                        "priorityClassName: high", "nodeSelector: {size: small}"};
    string_buffer_append(yaml,
                         DOCUMENT("scheduling.k8s.io/v1", "PriorityClass", "high", "", "value: 9"));
    for (int app = 0; app < 5; app++) {
        uint32_t replicas = 10 + random_below(random, 40);
        uint32_t millicores = 500 * (1 + random_below(random, 4));
        string_buffer_printf(yaml, REPLICAS("app%1$d", "%2$u", "cpu: %3$um", "%4$s"), app, replicas,
                             millicores, rules[random_below(random, COUNT_OF(rules))]);
    }
    string_buffer_append(
        yaml, "---\n{apiVersion: schedsim/v1, kind: Scenario, metadata: {name: test}, nodePools: ["
              "{name: small, count: 12, max: 90, zones: [a, b], template: {metadata: {labels: "
              "{size: small}}, status: {allocatable: {cpu: 3}}}}, "
              "{name: large, max: 9, template: {status: {allocatable: {cpu: 8}}}}], "
              "autoscaler: {scanInterval: 10007ms, bootTime: 35s, "
              "scaleDown: {unneededTime: 1m, delayAfterAdd: 1m}}, events: [");
    for (int i = 0; i < 4; i++) {
        uint32_t at = 1 + random_below(random, 400);
        string_buffer_printf(yaml, "{at: %us, scale: deployment/app%d, replicas: %u}, ", at, i,
                             random_below(random, 60));
    }
    string_buffer_append(yaml, "]}\n");
}

static void cached_capacity_changes_no_result(void **state)
{
    (void)state;
    check_shortcuts(generate_large_scale_up, run_and_format_pods_and_notices, SEED_COUNT / 10,
                    "scale-up");
}

/* More distinct requests than the cluster caches, so that their addresses are reused in a scan. */
static void generate_distinct_requests(struct string_buffer *yaml, struct random *random)
{
    string_buffer_printf(
        yaml,
        "---\n{apiVersion: schedsim/v1, kind: Scenario, metadata: {name: test}, nodePools: ["
        "{name: small, count: 2, max: 150, template: {status: {allocatable: {cpu: 8}}}}], "
        "autoscaler: {scanInterval: 10007ms, bootTime: 35s, scaleDown: {enabled: false}}, "
        "streams: [{name: job, rate: 1000/s, count: %u, requests: {cpu: {uniform: "
        "{min: 100m, max: 7}}}, template: {spec: {containers: [{name: main, image: job}]}}}]}\n",
        600 + random_below(random, 100));
}

static void reused_request_addresses_change_no_result(void **state)
{
    (void)state;
    check_shortcuts(generate_distinct_requests, run_and_format_pods_and_notices, 3, "scale-up");
}

/* Eviction refusals */

static void generate_drain_event(struct string_buffer *yaml, struct random *random)
{
    const char *app = pick_random(random, "web", "api");
    uint32_t node = 1 + random_below(random, 4);
    uint32_t at = 60 + random_below(random, 300);
    switch (random_below(random, 8)) {
    case 0:
        string_buffer_printf(yaml, "{at: %us, scale: deployment/%s, replicas: %u}, ", at, app,
                             2 + random_below(random, 10));
        break;
    case 1:
        string_buffer_printf(yaml, "{at: %us, label: pod, selector: app=%s, ", at, app);
        string_buffer_append(yaml, "labels: [app=orphan]}, ");
        break;
    case 2:
        string_buffer_printf(yaml, "{at: %us, delete: pod, selector: app=%s}, ", at, app);
        break;
    case 3:
        string_buffer_printf(yaml, "{at: %us, fail: node/n%u}, ", at, node);
        break;
    case 4:
        string_buffer_printf(yaml, "{at: %us, uncordon: node/n%u}, ", at, node);
        break;
    default:
        string_buffer_printf(yaml, "{at: %us, drain: node/n%u}, ", at, node);
    }
}

static void generate_drain_scenario(struct string_buffer *yaml, struct random *random)
{
    string_buffer_append(yaml, NODE("n1", "cpu: 9") NODE("n2", "cpu: 9") NODE("n3", "cpu: 9"));
    string_buffer_append(yaml, NODE("n4", "cpu: 9") NODE("n5", "cpu: 9"));
    string_buffer_append(yaml, WORKLOAD("Deployment", "web", "cpu: 1", "replicas: 12"));
    string_buffer_append(yaml, WORKLOAD("Deployment", "api", "cpu: 1", "replicas: 8"));
    string_buffer_append(yaml, BUDGET_FOR("web", "web", "maxUnavailable: 1"));
    string_buffer_printf(yaml, BUDGET_FOR("api", "api", "%s"),
                         pick_random(random, "minAvailable: 7", "maxUnavailable: 0"));
    string_buffer_append(yaml, "---\n{apiVersion: schedsim/v1, kind: Scenario, "
                               "metadata: {name: test}, settings: {startupTime: 25s}, events: [");
    for (int i = 0; i < 10; i++)
        generate_drain_event(yaml, random);
    string_buffer_append(yaml, "]}\n");
}

static void cached_refusals_change_no_result(void **state)
{
    (void)state;
    check_shortcuts(generate_drain_scenario, run_and_format_pods_and_notices, SEED_COUNT,
                    "disruption budget");
}

/* Pod creation retries */

static void generate_quota_scenario(struct string_buffer *yaml, struct random *random)
{
    static const char *const kinds[] = {"Deployment", "StatefulSet", "ReplicaSet"};
    const char *kind = kinds[random_below(random, COUNT_OF(kinds))];
    string_buffer_append(yaml, NODE("n1", "cpu: 100") NODE("n2", "cpu: 100"));
    string_buffer_append(yaml,
                         DOCUMENT("v1", "ResourceQuota", "quota", "", "spec: {hard: {pods: 5}}"));
    for (int i = 0; i < 5; i++)
        string_buffer_printf(yaml, POD_WITH("bare-%d", LASTS("%ums"), "", ""), i,
                             1 + random_below(random, 100U << (4 * i)));
    string_buffer_printf(yaml, WORKLOAD("%s", "web", "", "replicas: 3"), kind);
    string_buffer_append(yaml,
                         pick_random(random, WORKLOAD("DaemonSet", "agent", "", ""),
                                     JOB("batch", LASTS("70s"), "completions: 4, parallelism: 2")));
    string_buffer_append(
        yaml, "---\n{apiVersion: schedsim/v1, kind: Scenario, metadata: {name: test}, events: [");
    for (int i = 0; i < 3; i++) {
        string_buffer_printf(yaml, "{at: %us, patch: resourcequota/quota, ",
                             1 + random_below(random, 3600));
        string_buffer_printf(yaml, "merge: {spec: {hard: {pods: %u}}}}, ",
                             3 + random_below(random, 6));
    }
    string_buffer_printf(yaml, "{at: %us, scale: %s/web, replicas: 4}, ",
                         1 + random_below(random, 600), kind);
    string_buffer_printf(yaml, "{at: %us, label: node/n1, labels: [a=b]}]}\n",
                         1 + random_below(random, 3600));
}

/* Omits pod names, because every retry consumes a generated name. */
static void format_pod_creations(struct string_buffer *out, const struct fixture *fixture)
{
    for (size_t id = 0; id < simulation_get_pod_count(fixture->simulation); id++) {
        const struct pod *pod = simulation_get_pod(fixture->simulation, id);
        const struct owner *owner = pod->object->meta.owner;
        string_buffer_printf(out, "%s %s: %lld\n", owner ? owner->name : "-",
                             pod_status_names[pod->status], (long long)pod->created_at);
    }
}

static void run_and_format_pod_creations(struct string_buffer *out, const char *yaml, uint64_t seed,
                                         bool without_shortcuts)
{
    (void)seed;
    run_and_format(out, yaml, without_shortcuts, format_pod_creations);
}

static void skipped_retries_change_no_creation_time(void **state)
{
    (void)state;
    check_shortcuts(generate_quota_scenario, run_and_format_pod_creations, SEED_COUNT, "rejected");
}

/* Reuse of deleted Jobs */

static void generate_cron_job(struct string_buffer *yaml, struct random *random, int index)
{
    static const char *const policies[] = {"Allow", "Forbid", "Replace"};
    static const char *const rules[] = {"", "ttlSecondsAfterFinished: 100",
                                        "completions: 3, parallelism: 2",
                                        "completions: 4, parallelism: 3, completionMode: Indexed",
                                        "activeDeadlineSeconds: 200, backoffLimit: 0"};
    uint32_t duration = 30 + random_below(random, 700);
    const char *job_rules = rules[random_below(random, COUNT_OF(rules))];
    uint32_t period = 5 + random_below(random, 10);
    const char *policy = policies[random_below(random, COUNT_OF(policies))];
    string_buffer_printf(
        yaml,
        DOCUMENT("batch/v1", "CronJob", "task%d", "namespace: %s, ",
                 "spec: {jobTemplate: {" JOB_SPEC(
                     "task", LASTS("%us"), "%s") "}, "
                                                 "schedule: '*/%u * * * *', concurrencyPolicy: %s, "
                                                 "successfulJobsHistoryLimit: %u}"),
        index % 2, index < 2 ? "default" : "other", duration, job_rules, period, policy,
        random_below(random, 3));
}

#define AUTOSCALED_POOL                                                                            \
    SCENARIO("nodePools: [{name: extra, max: 4, template: {status: {allocatable: {cpu: 2}}}}], "   \
             "autoscaler: {scanInterval: 10007ms}")

static void generate_cron_scenario(struct string_buffer *yaml, struct random *random)
{
    /* The later entries select on labels whose values can be deferred. */
    static const char *const events[] = {
        "",
        "",
        EVENTS("{at: 119m, delete: job, selector: app=task}"),
        EVENTS("{at: 50m, delete: pod, selector: job-name}"),
        EVENTS("{at: 50m, delete: pod, selector: 'batch.kubernetes.io/job-completion-index!=1'}"),
        JOB("shards", LASTS("1h"), "completions: 9, parallelism: 9, completionMode: Indexed")
            EVENTS(
                "{at: 50m, delete: pod, selector: 'batch.kubernetes.io/job-completion-index>1'}"),
        EVENTS(
            "{at: 50m, delete: pod, selector: 'job-name notin (task0-28935405, task1-28935400)'}"),
        DOCUMENT(
            "batch/v1", "Job", "peers", "",
            "spec: {completions: 8, parallelism: 4, completionMode: Indexed, template: {metadata: "
            "{" LASTS("20m") "}, spec: {restartPolicy: Never, containers: [{name: main, image: "
                             "main}], affinity: {podAntiAffinity: "
                             "{requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: "
                             "kubernetes.io/hostname, labelSelector: {}, matchLabelKeys: "
                             "[batch.kubernetes.io/job-completion-index]}]}}}}}")};
    string_buffer_append(yaml, NODE("n1", "cpu: 2") NODE("n2", "cpu: 2"));
    for (int index = 0; index < 3; index++)
        generate_cron_job(yaml, random, index);
    if (random_below(random, 2))
        string_buffer_append(yaml, AUTOSCALED_POOL);
    string_buffer_append(yaml, events[random_below(random, COUNT_OF(events))]);
    string_buffer_printf(yaml,
                         EVENTS("{at: %us, delete: pod, selector: app=task}, "
                                "{at: 100m, delete: cronjob/task0}"),
                         1000 + random_below(random, 5000));
}

static void format_pods_and_owners(struct string_buffer *out, const struct fixture *fixture)
{
    format_pods_and_notices(out, fixture);
    for (size_t id = 0; id < simulation_get_pod_count(fixture->simulation); id++) {
        const struct pod *pod = simulation_get_pod(fixture->simulation, id);
        const struct workload_object *job =
            apiserver_get_pod_controller(simulation_get_apiserver(fixture->simulation), pod);
        string_buffer_printf(out, "%s: %s\n",
                             simulation_get_pod_workload(fixture->simulation, pod)->name,
                             job ? job->meta.name : "deleted Job");
        EACH (label, pod->labels)
            string_buffer_printf(out, "\n%s=%s", label->key,
                                 schedsim_pod_label(to_public_pod(pod), label->key));
    }
}

static void run_and_format_pods_and_owners(struct string_buffer *out, const char *yaml,
                                           uint64_t seed, bool without_shortcuts)
{
    (void)seed;
    run_and_format(out, yaml, without_shortcuts, format_pods_and_owners);
}

static void reused_jobs_change_no_result(void **state)
{
    (void)state;
    check_shortcuts(generate_cron_scenario, run_and_format_pods_and_owners, SEED_COUNT,
                    "task1: deleted Job");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(skipped_scans_change_no_result),
        cmocka_unit_test(deferred_unbinding_changes_no_result),
        cmocka_unit_test(cached_capacity_changes_no_result),
        cmocka_unit_test(reused_request_addresses_change_no_result),
        cmocka_unit_test(cached_refusals_change_no_result),
        cmocka_unit_test(skipped_retries_change_no_creation_time),
        cmocka_unit_test(reused_jobs_change_no_result),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
