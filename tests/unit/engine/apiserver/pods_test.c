/* A pod's life: arrival, start, completion and deletion. */
#include "tests/support/manifests.h"

#define SMALL_NODE NODE("n1", "cpu: 1")

static void pod_releases_resources_after_its_duration(void **state)
{
    (void)state;
    struct fixture *sim =
        simulate(YAML(SMALL_NODE, POD_WITH("first", ARRIVES_LASTS("10s", "1m"), "cpu: 1", ""),
                      POD_WITH("second", ARRIVES_LASTS("20s", "5s"), "cpu: 1", "")));
    assert_pod_created(sim, "first", "10s");
    assert_pod_ended(sim, "first", "1m10s");
    assert_pod_scheduled(sim, "second", "1m10s");
    assert_pod_ended(sim, "second", "1m15s");
    assert_pod_count(sim, "", POD_COMPLETED, 2);
    assert_int_equal(simulation_get_last_change_time(sim->simulation), parse_duration("1m15s"));
    fixture_close(sim);
}

static void each_attempt_takes_the_cycle_time(void **state)
{
    (void)state;
    struct fixture *sim =
        simulate(YAML(SCENARIO("settings: {cycleTime: 2s}"), SMALL_NODE, POD("a", "", ""),
                      POD("large", "cpu: 2", ""), POD("b", "", "")));
    assert_pod_scheduled(sim, "a", "0s");
    assert_pod_scheduled(sim, "b", "4s");
    fixture_close(sim);
}

static void a_pod_is_ready_after_the_startup_time(void **state)
{
    (void)state;
    struct fixture *sim = simulate_until(YAML(SCENARIO("settings: {startupTime: 20s}"), SMALL_NODE,
                                              POD("new", "", ""), POD("old", "", ON("n1"))),
                                         "19s");
    assert_true(fixture_get_pod(sim, "old")->ready);
    assert_false(fixture_get_pod(sim, "new")->ready);
    fixture_run(sim, "20s");
    assert_true(fixture_get_pod(sim, "new")->ready);
    fixture_close(sim);
}

static void same_time_order_is_timers_objects_pods_events(void **state)
{
    (void)state;
    struct fixture *sim = simulate(
        YAML(EVENTS("{at: 1m, label: pod/late, labels: [seen=yes1]}"),
             POD_WITH("late", ARRIVES("1m"), "cpu: 1", ON("n1") CLASS("high")),
             DOCUMENT("scheduling.k8s.io/v1", "PriorityClass", "high", ARRIVES("1m"), "value: 7"),
             SMALL_NODE, POD_WITH("early", LASTS("1m"), "cpu: 1", "")));
    assert_pod_status(sim, "late", POD_RUNNING);
    assert_int_equal(pod_priority(fixture_get_pod(sim, "late")), 7);
    assert_int_equal(LIST_COUNT(fixture_get_pod(sim, "late")->labels), 1);
    fixture_close(sim);
}

static void terminating_pod_keeps_its_resources(void **state)
{
    (void)state;
    static const struct {
        const char *meta, *spec, *events, *gone;
    } rows[] = {
        {"", "", "{at: 1m, delete: pod/old}", "1m30s"},
        {"", GRACE("5"), "{at: 1m, delete: pod/old}", "1m5s"},
        {"", GRACE("0"), "{at: 1m, delete: pod/old}", "1m"},
        {"", GRACE("5"), "{at: 1m, delete: pod/old, gracePeriod: 2m}", "3m"},
        {LASTS("70s"), "", "{at: 1m, delete: pod/old}", "1m10s"},
        {"", "", "{at: 1m, delete: pod/old}, {at: 65s, delete: pod/old, gracePeriod: 1s}", "66s"},
        {"", "", "{at: 1m, delete: pod/old}, {at: 65s, delete: pod/old, gracePeriod: 1h}", "90s"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct fixture *sim =
            simulate_format(YAML(SMALL_NODE, POD_WITH("old", "%s", "cpu: 1", "%s"),
                                 POD("next", "cpu: 1", ""), EVENTS("%s")),
                            rows[i].meta, rows[i].spec, rows[i].events);
        assert_pod_status(sim, "old", POD_DELETED);
        assert_pod_ended(sim, "old", rows[i].gone);
        assert_pod_scheduled(sim, "next", rows[i].gone);
        fixture_close(sim);
    }
}

static void only_a_bound_pod_terminates(void **state)
{
    (void)state;
    struct fixture *sim =
        simulate_until(YAML(SMALL_NODE, POD("bound", "cpu: 1", ""), POD("waiting", "cpu: 1", ""),
                            EVENTS("{at: 1m, delete: pod/bound}, {at: 1m, delete: pod/waiting}")),
                       "1m");
    assert_pod_status(sim, "bound", POD_TERMINATING);
    assert_pod_status(sim, "waiting", POD_DELETED);
    assert_pod_node(sim, "waiting", NULL);
    fixture_close(sim);
}

static void a_pod_fails_at_its_deadline(void **state)
{
    (void)state;
    struct fixture *sim = simulate(YAML(
        SMALL_NODE, POD_WITH("slow", ARRIVES_LASTS("1s", "2m"), "", "activeDeadlineSeconds: 60"),
        POD_WITH("quick", LASTS("59s"), "", "activeDeadlineSeconds: 60")));
    assert_pod_status(sim, "slow", POD_FAILED);
    assert_pod_ended(sim, "slow", "61s");
    assert_pod_status(sim, "quick", POD_COMPLETED);
    fixture_close(sim);
}

static void pods_of_the_snapshot_stay_whether_or_not_they_fit(void **state)
{
    (void)state;
    struct fixture *sim = simulate(YAML(SMALL_NODE, POD("a", "cpu: 2", ON("n1")),
                                        POD("b", "cpu: 2", ON("n1")), POD("new", "cpu: 1m", "")));
    assert_pod_count(sim, "", POD_RUNNING, 2);
    assert_pod_message(sim, "new", "1 Insufficient cpu");
    fixture_close(sim);
}

static void finished_pod_requests_no_resources(void **state)
{
    (void)state;
    struct fixture *sim =
        simulate(YAML(SMALL_NODE,
                      DOCUMENT("v1", "Pod", "done", "uid: u",
                               POD_SPEC("cpu: 1", ON("n1")) ", status: {phase: Succeeded}"),
                      POD("new", "cpu: 1", "")));
    assert_pod_status(sim, "done", POD_COMPLETED);
    assert_pod_node(sim, "new", "n1");
    fixture_close(sim);
}

static void pods_without_a_usable_profile_are_not_queued(void **state)
{
    (void)state;
    struct fixture *sim = simulate(
        YAML(SMALL_NODE, POD("foreign", "", "schedulerName: volcano"),
             POD_WITH("sharer", "annotations: {alibabacloud.com/gpu-count: '1'}", "", "")));
    assert_pod_status(sim, "foreign", POD_IGNORED);
    assert_pod_status(sim, "sharer", POD_UNSUPPORTED);
    assert_int_equal(scheduler_get_attempt_count(simulation_get_scheduler(sim->simulation)), 0);
    fixture_close(sim);
}

static void manifest_waits_for_terminating_pod_of_same_name(void **state)
{
    (void)state;
    struct fixture *sim =
        simulate(YAML(SMALL_NODE, POD("a", "", ""), POD_WITH("a", ARRIVES("70s"), "cpu: 1", ""),
                      EVENTS("{at: 1m, delete: pod/a}")));
    assert_int_equal(simulation_get_pod_count(sim->simulation), 2);
    assert_pod_created(sim, "a", "90s");
    fixture_close(sim);
}

static void a_manifest_updates_a_live_pod_only_as_the_api_allows(void **state)
{
    (void)state;
    struct fixture *sim = simulate(YAML(
        NODE_WITH("n1", "", "cpu: 1", "taints: [{key: k, effect: NoSchedule}]"), POD("a", "", ""),
        POD_WITH("a", ARRIVES("1m"), "", "tolerations: [{key: k, operator: Exists}]")));
    assert_int_equal(simulation_get_pod_count(sim->simulation), 1);
    assert_pod_scheduled(sim, "a", "1m");
    fixture_close(sim);
    assert_input_error(
        YAML(SMALL_NODE, POD("a", "cpu: 1", ""), POD_WITH("a", ARRIVES("1m"), "cpu: 2", "")),
        "pod updates may not change this field");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pod_releases_resources_after_its_duration),
        cmocka_unit_test(each_attempt_takes_the_cycle_time),
        cmocka_unit_test(a_pod_is_ready_after_the_startup_time),
        cmocka_unit_test(same_time_order_is_timers_objects_pods_events),
        cmocka_unit_test(terminating_pod_keeps_its_resources),
        cmocka_unit_test(only_a_bound_pod_terminates),
        cmocka_unit_test(a_pod_fails_at_its_deadline),
        cmocka_unit_test(pods_of_the_snapshot_stay_whether_or_not_they_fit),
        cmocka_unit_test(finished_pod_requests_no_resources),
        cmocka_unit_test(pods_without_a_usable_profile_are_not_queued),
        cmocka_unit_test(manifest_waits_for_terminating_pod_of_same_name),
        cmocka_unit_test(a_manifest_updates_a_live_pod_only_as_the_api_allows),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
