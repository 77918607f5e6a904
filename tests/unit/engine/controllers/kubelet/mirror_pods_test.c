#include "tests/support/manifests.h"

#define MIRROR                                                                                     \
    POD_WITH("proxy", "uid: u, annotations: {kubernetes.io/config.mirror: x}", "cpu: 1", ON("n1"))

static void preemptor_never_gets_resources_of_static_pod(void **state)
{
    (void)state;
    struct fixture *sim = simulate(YAML(NODE("n1", "cpu: 1"), MIRROR, PRIORITY_CLASS("high", "10"),
                                        POD("urgent", "cpu: 1", CLASS("high"))));
    assert_pod_status(sim, "urgent", POD_PENDING);
    assert_notice(sim, "has preempted 50 times");
    fixture_close(sim);
}

static void endless_preemptions_advance_time_without_cycle_time(void **state)
{
    (void)state;
    struct fixture *sim = simulate_until(
        YAML(NODE("n1", "cpu: 1"),
             POD_WITH("proxy", "uid: u, annotations: {kubernetes.io/config.mirror: x}", "cpu: 1",
                      ON("n1") "terminationGracePeriodSeconds: 0"),
             PRIORITY_CLASS("high", "10"), POD("urgent", "cpu: 1", CLASS("high")),
             "---\n{apiVersion: schedsim/v1, kind: Scenario, settings: {cycleTime: 0s}}\n"),
        "1s");
    assert_notice(sim, "has preempted 50 times");
    assert_in_range(fixture_get_pod(sim, "urgent")->attempts, 1000, 3000);
    fixture_close(sim);
}

static void mirror_pod_is_recreated_only_by_running_kubelet(void **state)
{
    (void)state;
    struct fixture *sim =
        simulate(YAML(NODE("n1", "cpu: 1"), MIRROR,
                      EVENTS("{at: 1m, fail: node/n1}, {at: 2m, delete: pod/proxy, gracePeriod: "
                             "0s}, {at: 3m, recover: node/n1}, {at: 4m, delete: node/n1}")));
    assert_pod_created(sim, "proxy", "3m");
    assert_pod_count(sim, "proxy", POD_DELETED, 2);
    assert_int_equal(simulation_get_pod_count(sim->simulation), 2);
    fixture_close(sim);
}

static void no_execute_taint_evicts_mirror_pod_only_once(void **state)
{
    (void)state;
    struct fixture *sim =
        simulate_until(YAML(NODE("n1", "cpu: 1"), MIRROR,
                            EVENTS("{at: 1m, taint: node/n1, taints: ['k:NoExecute']}")),
                       "1h");
    assert_pod_count(sim, "proxy", POD_EVICTED, 1);
    assert_pod_status(sim, "proxy", POD_RUNNING);
    fixture_close(sim);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(preemptor_never_gets_resources_of_static_pod),
        cmocka_unit_test(endless_preemptions_advance_time_without_cycle_time),
        cmocka_unit_test(mirror_pod_is_recreated_only_by_running_kubelet),
        cmocka_unit_test(no_execute_taint_evicts_mirror_pod_only_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
