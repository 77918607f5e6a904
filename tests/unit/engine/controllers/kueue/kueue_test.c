/* The integrations, the lifecycle of a workload, and what the recordings of Kueue do not cover. */
#include "tests/support/kueue_manifests.h"

/* Compares the events other than "queued", as "SECONDS NAME ACTION FLAVOR; ", and closes `sim`. */
static void assert_events(struct fixture *sim, const char *expected)
{
    struct string_buffer actual = {0};
    EACH_IN (event, &get_log(sim)->events)
        if (event->action != KUEUE_ACTION_QUEUED)
            string_buffer_printf(&actual, "%lld %s %s %s; ", (long long)(event->time / SECOND),
                                 event->workload->name, kueue_action_names[event->action],
                                 event->flavor ? event->flavor : "-");
    assert_string_equal(string_buffer_get(&actual), expected);
    string_buffer_free(&actual);
    fixture_close(sim);
}

static void a_flavor_places_the_pods_and_a_release_is_retried_after_a_second(void **state)
{
    (void)state;
    struct fixture *sim =
        simulate(YAML(CLUSTER, QUEUE("a", QUOTA("main", "2") QUOTA("spot", "2"), ""),
                      POD_WITH("one", IN("a") LASTS("1m"), "cpu: 2", ""),
                      POD_WITH("two", IN("a"), "cpu: 2", ""), JOB("three", IN("a"), "", "2")));
    assert_pod_node(sim, "one", "n2");
    assert_pod_node(sim, "two", "n2");
    assert_events(sim, "0 three admitted main; 0 one admitted spot; 60 one finished spot; "
                       "61 two admitted spot; ");
}

static void a_preempted_job_runs_again_and_its_pods_wait_from_the_eviction(void **state)
{
    (void)state;
    struct fixture *sim =
        simulate(YAML(CLUSTER, QUEUE("a", QUOTA("main", "2"), PREEMPTS),
                      JOB("slow", IN("a") LASTS("1h"), "backoffLimit: 0, ", "2"),
                      JOB("fast", URGENT_IN("a") ARRIVES_LASTS("10s", "1m"), "", "1")));
    assert_pod_count(sim, "slow", POD_EVICTED, 1);
    const struct pod *last = simulation_get_pod(sim->simulation, 2);
    assert_int_equal(kueue_get_pod_wait_start(simulation_get_apiserver(sim->simulation), last),
                     10 * SECOND);
    assert_events(sim, "0 slow admitted main; 10 slow evicted main; 10 fast admitted main; "
                       "70 fast finished main; 71 slow admitted main; 3671 slow finished main; ");
}

static void the_jobs_of_a_cron_job_are_queued(void **state)
{
    (void)state;
    struct fixture *sim = simulate_until(
        YAML(CLUSTER, QUEUE("a", QUOTA("main", "2"), ""),
             DOCUMENT("batch/v1", "CronJob", "tick", "",
                      "spec: {schedule: '* * * * *', jobTemplate: {metadata: {" IN("a")
                          LASTS("1h") "}, " JOB_SPEC("", "1", "") "}}")),
        "4m30s");
    assert_int_equal(get_log(sim)->workloads.count, 4);
    assert_int_equal(simulation_get_pod_count(sim->simulation), 2);
    fixture_close(sim);
}

static void a_pod_group_is_admitted_when_it_is_complete(void **state)
{
    (void)state;
    assert_events(simulate(YAML(CLUSTER, QUEUE("a", QUOTA("main", "2"), ""), MEMBER("p0", "0s"),
                                MEMBER("p1", "10s"))),
                  "10 group admitted main; 70 group finished main; ");
}

static void a_deployment_is_admitted_by_pod_and_a_stateful_set_whole(void **state)
{
    (void)state;
    struct fixture *sim = simulate(YAML(CLUSTER, QUEUE("a", QUOTA("main", "2"), ""),
                                        LABELLED_APP("Deployment", "replicas: 3, ")));
    assert_pod_count(sim, "web", POD_RUNNING, 2);
    assert_pod_count(sim, "web", POD_GATED, 1);
    fixture_close(sim);
    sim = simulate(YAML(CLUSTER, QUEUE("a", QUOTA("main", "2") QUOTA("spot", "3"), ""),
                        LABELLED_APP("StatefulSet", "replicas: 3, ")));
    assert_pod_node(sim, "web-2", "n2");
    assert_events(sim, "0 web admitted spot; ");
}

static void partial_admission_takes_the_largest_count_that_fits(void **state)
{
    (void)state;
    struct fixture *sim =
        simulate(YAML(CLUSTER, QUEUE("a", QUOTA("main", "7"), ""),
                      JOB("wide", IN("a") "annotations: {" KUEUE_PREFIX "job-min-parallelism: '2'}",
                          "parallelism: 10, ", "2")));
    assert_pod_count(sim, "wide", POD_RUNNING, 3);
    fixture_close(sim);
}

#define UNSCHEDULABLE_JOB                                                                          \
    YAML(CLUSTER, QUEUE("a", QUOTA("main", "99"), ""), JOB("big", IN("a"), "", "20"))

static void unready_pods_are_evicted_with_backoff_until_the_limit(void **state)
{
    (void)state;
    assert_events(
        simulate(YAML(UNSCHEDULABLE_JOB, JOB("next", IN("a") ARRIVES("5s"), "", "1"),
                      CONFIGURATION("waitForPodsReady: {timeout: 10s, blockAdmission: true, "
                                    "requeuingStrategy: {backoffLimitCount: 2}}"))),
        "0 big admitted main; 10 big evicted main; 10 next admitted main; "
        "70 big admitted main; 80 big evicted main; 200 big admitted main; "
        "210 big evicted main; 210 big deactivated -; ");
}

#define POD_SET(name) "{name: " name ", template: {" POD_SPEC("cpu: 1", "") "}}, "

/* The two pod sets take turns in the free flavor, so one of them always has an untried flavor. */
static void an_endless_flavor_search_is_a_caveat(void **state)
{
    (void)state;
    struct fixture *sim =
        simulate(YAML(CLUSTER, QUEUE("a", QUOTA("main", "1") QUOTA("spot", "2"), ""),
                      JOB("first", IN("a"), "", "2"),
                      KUEUE("Workload", "pair", ARRIVES("5s"),
                            "spec: {queueName: a, podSets: [" POD_SET("one") POD_SET("two") "]}")));
    assert_caveat(sim, "pair does not fit, and Kueue's search for its flavors does not end");
    assert_events(sim, "0 first admitted spot; ");
}

/* clang-format off */
#define MEMORY_GROUP \
    "]}, {coveredResources: [memory], flavors: [" \
    "{name: ram, resources: [{name: memory, nominalQuota: 2Gi}]}"
#define MEMORY_SET(name, cpu) \
    "{name: " name ", template: {" POD_SPEC("cpu: " cpu ", memory: 1Gi", "") "}}, "
#define MEMORY_WORKLOAD(name, at, sets) \
    KUEUE("Workload", name, ARRIVES(at), "spec: {queueName: a, podSets: [" sets "]}")
/* clang-format on */

/* Both pairs exceed the free memory, so no search for a candidate evaluates them. In Kueue, `pair`
 * stays the head and blocks `small`. */
static void an_endless_flavor_search_is_found_among_simultaneous_arrivals(void **state)
{
    (void)state;
    struct fixture *sim =
        simulate(YAML(CLUSTER, KUEUE("ResourceFlavor", "ram", "", ""),
                      QUEUE("a", QUOTA("main", "1") QUOTA("spot", "4") MEMORY_GROUP, ""),
                      MEMORY_WORKLOAD("first", "1s", MEMORY_SET("one", "2")),
                      MEMORY_WORKLOAD("pair", "5s", MEMORY_SET("one", "1") MEMORY_SET("two", "1")),
                      MEMORY_WORKLOAD("next", "5s", MEMORY_SET("one", "1") MEMORY_SET("two", "1")),
                      JOB("small", IN("a") ARRIVES("9s"), "", "1")));
    assert_caveat(sim, "pair does not fit, and Kueue's search for its flavors does not end");
    assert_events(sim, "1 first admitted ram,spot; 9 small admitted main; ");
}

static void endless_retries_do_not_keep_a_run_alive(void **state)
{
    (void)state;
    struct fixture *sim =
        simulate(YAML(UNSCHEDULABLE_JOB, CONFIGURATION("waitForPodsReady: {timeout: 10s}")));
    assert_int_equal(get_log(sim)->workloads.items[0]->state, KUEUE_BACKOFF);
    fixture_close(sim);
}

static void a_dumped_admission_is_kept_and_an_eviction_restores_the_template(void **state)
{
    (void)state;
    struct fixture *sim = simulate(YAML(
        CLUSTER, QUEUE("a", QUOTA("main", "2") QUOTA("spot", "2"), PREEMPTS),
        DOCUMENT(
            "batch/v1", "Job", "old", "uid: u1, " IN("a"),
            JOB_SPEC("", "2", "nodeSelector: {tier: spot}, tolerations: [{operator: Exists}]")),
        KUEUE(
            "Workload", "job-old-1",
            "uid: u2, ownerReferences: [{kind: Job, name: old, controller: true}]",
            "spec: {queueName: a, podSets: [{template: {" POD_SPEC(
                "cpu: 2",
                "") "}}]}, status: "
                    "{admission: {clusterQueue: a, podSetAssignments: [{flavors: {cpu: spot}}]}}"),
        POD_WITH("new", URGENT_IN("a") ARRIVES("1m"), "cpu: 2", "nodeSelector: {tier: spot}")));
    assert_string_equal(simulation_get_pod(sim->simulation, 2)->node->name, "n1");
    assert_events(sim, "0 old restored spot; 60 old evicted spot; 60 new admitted spot; "
                       "60 old admitted main; ");
}

static void a_dumped_pod_without_its_workload_is_charged_and_counts_as_ready(void **state)
{
    (void)state;
    struct fixture *sim = simulate(YAML(
        CLUSTER, QUEUE("a", QUOTA("main", "1") QUOTA("spot", "1"), ""),
        CONFIGURATION("waitForPodsReady: {timeout: 10s}, integrations: {frameworks: [deployment]}"),
        DOCUMENT("apps/v1", "Deployment", "web", "uid: u1, " IN("a"),
                 "spec: {replicas: 2, selector: {matchLabels: {app: web}}, template: {metadata: "
                 "{labels: {app: web}}, " POD_SPEC("cpu: 1", "") "}}"),
        DOCUMENT("apps/v1", "ReplicaSet", "web-1",
                 "uid: u2, ownerReferences: [{kind: Deployment, name: web, controller: true}]",
                 "spec: {selector: {matchLabels: {app: web}}, template: {metadata: "
                 "{labels: {app: web}}, " POD_SPEC("cpu: 1", "") "}}"),
        POD_WITH(
            "old",
            "uid: u3, " LABELLED(
                "app: web") "ownerReferences: [{kind: ReplicaSet, name: web-1, controller: true}]",
            "cpu: 1", ON("n1") "nodeSelector: {tier: main}")));
    assert_caveat(sim, "Pod default/old runs under Kueue, but the input lacks its Workload");
    assert_pod_status(sim, "old", POD_RUNNING);
    assert_pod_node(sim, pod_name(simulation_get_pod(sim->simulation, 1)), "n2");
    fixture_close(sim);
}

static void a_local_queue_named_default_takes_unlabelled_jobs(void **state)
{
    (void)state;
    struct fixture *sim = simulate(YAML(CLUSTER, QUEUE("default", QUOTA("main", "1"), ""),
                                        JOB("big", "", "", "2"), POD("free", "cpu: 2", "")));
    assert_pod_node(sim, "free", "n1");
    struct kueue_inspection inspection;
    kueue_inspect_workload(simulation_get_apiserver(sim->simulation),
                           get_log(sim)->workloads.items[0], &inspection);
    assert_int_equal(inspection.hold, KUEUE_HOLD_QUOTA);
    check_contains(string_buffer_get(&inspection.message),
                   "current podset request (2) > maximum capacity (1)", HERE);
    kueue_inspection_free(&inspection);
    fixture_close(sim);
}

static void a_namespace_label_opens_a_queue(void **state)
{
    (void)state;
    assert_events(
        simulate(YAML(CLUSTER, DOCUMENT("v1", "Namespace", "default", "", "spec: {}"),
                      QUEUE("a", QUOTA("main", "1"), ""),
                      JOB("job", IN("a") ARRIVES("5s"), "", "1"),
                      EVENTS("{at: 1s, patch: clusterqueue/a, merge: {spec: {namespaceSelector: "
                             "{matchLabels: {team: a}}}}}, {at: 1m, patch: namespace/default, "
                             "merge: {metadata: {labels: {team: a}}}}"))),
        "60 job admitted main; ");
}

static void the_configuration_is_read_from_its_config_map(void **state)
{
    (void)state;
    struct fixture *sim = simulate(
        YAML(CLUSTER, QUEUE("a", QUOTA("main", "1"), ""), JOB("job", IN("a"), "", "1, memory: 0"),
             POD_WITH("pod", IN("a"), "cpu: 2", ""), JOB("lost", IN("b"), "", "1"),
             "---\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: kueue-manager-config}\ndata:\n"
             "  controller_manager_config.yaml: |\n    apiVersion: config.kueue.x-k8s.io/v1beta1\n"
             "    kind: Configuration\n    resources: {excludeResourcePrefixes: [memory]}\n"));
    assert_pod_node(sim, "pod", "n1");
    assert_caveat(sim, "Pod default/pod names a queue of Kueue but is not queued");
    assert_caveat(sim, "Job default/lost is not admitted: the input lacks LocalQueue default/b.");
    assert_events(sim, "0 job admitted main; ");
}

static void a_job_that_violates_a_limit_range_takes_no_quota(void **state)
{
    (void)state;
    struct fixture *sim =
        simulate(YAML(CLUSTER, QUEUE("a", QUOTA("main", "4"), ""),
                      DOCUMENT("v1", "LimitRange", "range", "",
                               "spec: {limits: [{type: Container, max: {cpu: 2}}]}"),
                      JOB("big", IN("a"), "", "4"), JOB("small", IN("a") ARRIVES("5s"), "", "2")));
    struct kueue_inspection inspection;
    kueue_inspect_workload(simulation_get_apiserver(sim->simulation),
                           get_log(sim)->workloads.items[0], &inspection);
    assert_int_equal(inspection.hold, KUEUE_HOLD_INVALID_RESOURCES);
    kueue_inspection_free(&inspection);
    assert_events(sim, "5 small admitted main; ");
}

static void a_changed_priority_class_applies_to_existing_workloads(void **state)
{
    (void)state;
    assert_events(
        simulate(YAML(CLUSTER, QUEUE("a", QUOTA("main", "1"), PREEMPTS),
                      JOB("urgent", URGENT_IN("a"), "", "1"), JOB("plain", IN("a"), "", "1"),
                      EVENTS("{at: 1m, patch: workloadpriorityclass/high, merge: {value: -1}}"))),
        "0 urgent admitted main; 61 urgent evicted main; 61 plain admitted main; ");
}

#define DUMPED_WORKLOAD(name, kind)                                                                \
    KUEUE("Workload", name, "uid: " name,                                                          \
          "spec: {queueName: a, priority: 7, priorityClassRef: {kind: " kind                       \
          ", name: high}, podSets: [{template: {" POD_SPEC("cpu: 1", "") "}}]}")

static void a_dumped_priority_follows_only_a_workload_priority_class(void **state)
{
    (void)state;
    struct fixture *sim = simulate(YAML(CLUSTER, QUEUE("a", QUOTA("main", "1"), ""),
                                        DUMPED_WORKLOAD("first", "PriorityClass"),
                                        DUMPED_WORKLOAD("second", "WorkloadPriorityClass")));
    assert_int_equal(get_log(sim)->workloads.items[0]->priority, 7);
    assert_events(sim, "0 second admitted main; ");
}

static void a_deactivated_group_releases_its_quota_before_its_pods_stop(void **state)
{
    (void)state;
    assert_events(
        simulate(YAML(CLUSTER, QUEUE("a", QUOTA("main", "1"), ""),
                      POD_WITH("member",
                               IN("a, " LABEL_KUEUE_POD_GROUP ": group, " KUEUE_PREFIX
                                  "max-exec-time-seconds: '60'") "annotations: {" KUEUE_PREFIX
                                                                 "pod-group-total-count: '1'}",
                               "cpu: 1", ""),
                      JOB("next", IN("a") ARRIVES("5s"), "", "1"))),
        "0 group admitted main; 60 group evicted main; 60 group deactivated -; 61 next admitted "
        "main; ");
}

static void a_selector_on_a_missing_namespace_is_a_caveat(void **state)
{
    (void)state;
    struct fixture *sim = simulate(
        YAML(CLUSTER, KUEUE("LocalQueue", "a", "", "spec: {clusterQueue: a}"),
             KUEUE("ClusterQueue", "a", "", "spec: {namespaceSelector: {matchLabels: {team: a}}}"),
             JOB("job", IN("a"), "", "1")));
    assert_caveat(sim, "Job default/job is not admitted: the input lacks Namespace default");
    fixture_close(sim);
}

static void an_evicted_pod_without_a_controller_is_a_caveat(void **state)
{
    (void)state;
    struct fixture *sim = simulate(YAML(CLUSTER, QUEUE("a", QUOTA("main", "1"), PREEMPTS),
                                        POD_WITH("bare", IN("a"), "cpu: 1", ""),
                                        JOB("urgent", URGENT_IN("a") ARRIVES("5s"), "", "1")));
    assert_caveat(sim, "Kueue evicted 1 pod that no controller replaces, such as default/bare");
    fixture_close(sim);
}

/* clang-format off */
#define WORKLOAD_OF_JOB(name, year, status) \
    KUEUE("Workload", name, "uid: " name ", creationTimestamp: '" year "-01-01T00:00:00Z', " \
          "ownerReferences: [{kind: Job, name: job, controller: true}]", \
          "spec: {queueName: a, podSets: [{template: {" POD_SPEC("cpu: 1", "") "}}]}, " status)
#define ADMITTED "status: {admission: {clusterQueue: a, podSetAssignments: [{flavors: {cpu: main}}]}}"
/* clang-format on */

static void the_stale_workload_of_a_recreated_job_holds_no_quota(void **state)
{
    (void)state;
    assert_events(simulate(YAML(CLUSTER, QUEUE("a", QUOTA("main", "1"), ""),
                                JOB("job", "uid: u1, " IN("a"), "suspend: true, ", "1"),
                                WORKLOAD_OF_JOB("current", "2025", ""),
                                WORKLOAD_OF_JOB("stale", "2024", ADMITTED))),
                  "0 job admitted main; ");
}

static void the_topology_gate_of_a_dumped_job_does_not_hold_its_pods(void **state)
{
    (void)state;
    struct fixture *sim = simulate(YAML(
        CLUSTER, QUEUE("a", QUOTA("main", "1"), ""), WORKLOAD_OF_JOB("current", "2025", ADMITTED),
        DOCUMENT("batch/v1", "Job", "job", "uid: u1, " IN("a"),
                 JOB_SPEC("", "1", "schedulingGates: [{name: " KUEUE_PREFIX "topology}]"))));
    assert_pod_count(sim, "job", POD_RUNNING, 1);
    fixture_close(sim);
}

static void invalid_objects_are_rejected(void **state)
{
    (void)state;
    assert_input_error(QUEUE("a", QUOTA("main", "1") QUOTA("main", "1"), ""),
                       "the flavor 'main' is listed twice");
    assert_input_error(QUEUE("a", QUOTA("main", "1, borrowingLimit: 1"), ""), "needs a cohort");
    assert_input_error(QUEUE("a", QUOTA("main", "1"), "cohort: c"), "calls this field cohortName");
    assert_input_error(CONFIGURATION("waitForPodsReady: {}"), "timeout: required");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_flavor_places_the_pods_and_a_release_is_retried_after_a_second),
        cmocka_unit_test(a_preempted_job_runs_again_and_its_pods_wait_from_the_eviction),
        cmocka_unit_test(the_jobs_of_a_cron_job_are_queued),
        cmocka_unit_test(a_pod_group_is_admitted_when_it_is_complete),
        cmocka_unit_test(a_deployment_is_admitted_by_pod_and_a_stateful_set_whole),
        cmocka_unit_test(partial_admission_takes_the_largest_count_that_fits),
        cmocka_unit_test(unready_pods_are_evicted_with_backoff_until_the_limit),
        cmocka_unit_test(an_endless_flavor_search_is_a_caveat),
        cmocka_unit_test(an_endless_flavor_search_is_found_among_simultaneous_arrivals),
        cmocka_unit_test(endless_retries_do_not_keep_a_run_alive),
        cmocka_unit_test(a_dumped_admission_is_kept_and_an_eviction_restores_the_template),
        cmocka_unit_test(a_dumped_pod_without_its_workload_is_charged_and_counts_as_ready),
        cmocka_unit_test(a_local_queue_named_default_takes_unlabelled_jobs),
        cmocka_unit_test(a_namespace_label_opens_a_queue),
        cmocka_unit_test(the_configuration_is_read_from_its_config_map),
        cmocka_unit_test(a_job_that_violates_a_limit_range_takes_no_quota),
        cmocka_unit_test(a_changed_priority_class_applies_to_existing_workloads),
        cmocka_unit_test(a_dumped_priority_follows_only_a_workload_priority_class),
        cmocka_unit_test(a_deactivated_group_releases_its_quota_before_its_pods_stop),
        cmocka_unit_test(a_selector_on_a_missing_namespace_is_a_caveat),
        cmocka_unit_test(an_evicted_pod_without_a_controller_is_a_caveat),
        cmocka_unit_test(the_stale_workload_of_a_recreated_job_holds_no_quota),
        cmocka_unit_test(the_topology_gate_of_a_dumped_job_does_not_hold_its_pods),
        cmocka_unit_test(invalid_objects_are_rejected),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
