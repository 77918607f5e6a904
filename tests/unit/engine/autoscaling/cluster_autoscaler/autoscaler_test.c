#include "tests/support/manifests.h"

#define POOL(name, cpu, more)                                                                      \
    "{name: " name ", template: {status: {allocatable: {cpu: " cpu ", memory: 8Gi}}}, " more "}, "
#define SCALED(settings, pools, events)                                                            \
    SCENARIO("autoscaler: {" settings "}, nodePools: [" pools "], events: [" events "]")
#define ANNOTATED(value) "annotations: {cluster-autoscaler.kubernetes.io/" value "}, "

#define TWO_LOCAL_VOLUMES "volumes: [{name: v, emptyDir: {}}, {name: w, hostPath: {path: /w}}]"
#define PRIORITY_CONFIG_MAP(text)                                                                  \
    DOCUMENT("v1", "ConfigMap", "cluster-autoscaler-priority-expander", "",                        \
             "data: {priorities: \"" text "\"}")

static int count_pool_nodes(const struct fixture *sim, size_t pool)
{
    return simulation_get_pool_usage(sim->simulation, pool, 0).nodes;
}

static void pending_pods_get_nodes_after_a_scan_and_a_boot(void **state)
{
    (void)state;
    struct fixture *sim = simulate(YAML(SCALED("bootTime: 1m", POOL("p", "4", "hourlyCost: 6"), ""),
                                        APP("DaemonSet", "agent", "", "cpu: 1", ""),
                                        REPLICAS("web", "7", "cpu: 1", "")));
    assert_notice(sim, "10s scale-up: pool p grows by 3 to 3 nodes, for 7 pending pods");
    assert_pod_count(sim, "web", POD_RUNNING, 7);
    struct pool_usage use = simulation_get_pool_usage(sim->simulation, 0, parse_duration("10m10s"));
    assert_int_equal(use.max_nodes, 3);
    assert_float_equal(use.cost, 3, 1e-9);
    fixture_close(sim);
}

static void daemon_pods_that_tolerate_an_unready_node_are_bound_first(void **state)
{
    (void)state;
    static const struct {
        const char *tolerations;
        int expected_pending_count;
    } rows[] = {{"{operator: Exists}", 0}, {"", 1}};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct fixture *sim =
            simulate_format(YAML(SCALED("", POOL("p", "4", "count: 1, max: 2"), ""),
                                 APP("DaemonSet", "agent", "", "cpu: 1", "tolerations: [%s]"),
                                 REPLICAS("web", "8", "cpu: 1", "")),
                            rows[i].tolerations);
        assert_pod_count(sim, "agent", POD_PENDING, rows[i].expected_pending_count);
        fixture_close(sim);
    }
}

static void it_stops_at_max_and_ignores_pods_that_no_node_would_help(void **state)
{
    (void)state;
    struct fixture *sim = simulate(
        YAML(SCALED("", POOL("p", "4", "max: 2"), ""), REPLICAS("web", "9", "cpu: 1", "")));
    assert_pod_count(sim, "web", POD_PENDING, 1);
    fixture_close(sim);
    sim = simulate(YAML(SCALED("", POOL("p", "4", ""), ""), PRIORITY_CLASS("filler", "-11"),
                        POD("huge", "cpu: 5", ""), POD("picky", "", "nodeSelector: {a: b}"),
                        POD("expendable", "cpu: 1", CLASS("filler")),
                        POD("gated", "", "schedulingGates: [{name: g}]")));
    assert_int_equal(simulation_get_pool_usage(sim->simulation, 0, 0).max_nodes, 0);
    fixture_close(sim);
}

static void expanders_choose_by_waste_or_by_price(void **state)
{
    (void)state;
    static const char *const expanders[] = {"least-waste", "cheapest"};
    for (size_t i = 0; i < COUNT_OF(expanders); i++) {
        struct fixture *sim = simulate_format(
            YAML(SCALED("expander: %s",
                        POOL("snug", "3", "hourlyCost: 2") POOL("cheap", "16", "hourlyCost: 1"),
                        ""),
                 POD("a", "cpu: 3", "")),
            expanders[i]);
        assert_pod_node(sim, "a", i ? "cheap-0" : "snug-0");
        assert_int_equal(count_pool_nodes(sim, 1 - i), 0);
        fixture_close(sim);
    }
}

static void new_nodes_go_to_the_zone_that_the_pod_needs(void **state)
{
    (void)state;
    struct fixture *sim =
        simulate(YAML(SCALED("", POOL("p", "4", "zones: [a, b, c]"), ""),
                      POD("a", "cpu: 3", "nodeSelector: {topology.kubernetes.io/zone: c}")));
    assert_pod_status(sim, "a", POD_RUNNING);
    assert_int_equal(simulation_get_pool_usage(sim->simulation, 0, 0).max_nodes, 1);
    fixture_close(sim);
}

static void an_empty_node_is_removed_after_the_unneeded_time_but_not_below_min(void **state)
{
    (void)state;
    struct fixture *sim = simulate(
        YAML(SCALED("scaleDown: {unneededTime: 7m}", POOL("p", "4", "count: 3, min: 1"), ""),
             POD_WITH("a", LASTS("1h"), "cpu: 3", "")));
    assert_notice(sim, "7m15s scale-down: node p-1 is removed");
    assert_int_equal(count_pool_nodes(sim, 0), 1);
    assert_pod_status(sim, "a", POD_COMPLETED);
    fixture_close(sim);
}

static void an_underutilized_node_is_drained_unless_blocked(void **state)
{
    (void)state;
    static const struct {
        const char *meta, *spec, *more;
        int nodes;
    } rows[] = {
        {"", "", "", 1},
        {ANNOTATED("safe-to-evict: 'false'"), "", "", 2},
        {"", "volumes: [{name: v, emptyDir: {}}]", "", 2},
        {ANNOTATED("safe-to-evict: 'true'"), "volumes: [{name: v, emptyDir: {}}]", "", 1},
        {ANNOTATED("safe-to-evict-local-volumes: 'w,v'"), TWO_LOCAL_VOLUMES, "", 1},
        {ANNOTATED("safe-to-evict-local-volumes: 'v,ww'"), TWO_LOCAL_VOLUMES, "", 2},
        {"", POD_TERM("podAntiAffinity", "web", HOSTNAME), "", 2},
        {"", "", BUDGET_FOR("guard", "web", "maxUnavailable: 0"), 2},
        {"", "", BUDGET_FOR("guard", "web", "maxUnavailable: 1"), 1},
        {"", "", POD("a", "", ON("p-0")) POD("b", "", ON("p-1")), 2},
        {"", "", SCALED("scaleDown: {utilizationThreshold: 0.25}", "", ""), 2},
        {"", "", SCALED("scaleDown: {enabled: false}", "", ""), 2},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct fixture *sim = simulate_format(
            YAML(SCALED("", POOL("p", "4", "count: 2"), ""),
                 DOCUMENT("apps/v1", "Deployment", "web", "",
                          "spec: {replicas: 2, selector: {matchLabels: {app: web}}, template: "
                          "{metadata: {labels: {app: web}, %s}, " POD_SPEC("cpu: 1", "%s") "}}"),
                 "%s"),
            rows[i].meta, rows[i].spec, rows[i].more);
        assert_int_equal(count_pool_nodes(sim, 0), rows[i].nodes);
        assert_pod_count(sim, "web", POD_RUNNING, 2);
        assert_pod_count(sim, "web", POD_EVICTED, 2 - rows[i].nodes);
        fixture_close(sim);
    }
}

#define EVICTABLE_POD(name, app)                                                                   \
    POD_WITH(name, "labels: {app: " app "}, " ANNOTATED("safe-to-evict: 'true'"), "cpu: 100m",     \
             ON("%s"))

static void a_node_whose_pods_exceed_a_budget_is_drained_last(void **state)
{
    (void)state;
    static const char *const nodes[] = {"p-0", "p-1"};
    for (size_t i = 0; i < COUNT_OF(nodes); i++) {
        struct fixture *sim = simulate_format(
            YAML(SCALED("", POOL("p", "4", "count: 2, min: 1"), ""),
                 BUDGET_FOR("guard", "web", "minAvailable: 1"), EVICTABLE_POD("a", "web"),
                 EVICTABLE_POD("b", "web"), EVICTABLE_POD("c", "other"), NODE("spare", "cpu: 4")),
            nodes[i], nodes[i], nodes[1 - i]);
        assert_pod_status(sim, "a", POD_RUNNING);
        assert_pod_status(sim, "b", POD_RUNNING);
        assert_pod_status(sim, "c", POD_EVICTED);
        fixture_close(sim);
    }
}

static void scale_down_waits_for_the_delay_after_add(void **state)
{
    (void)state;
    struct fixture *sim =
        simulate(YAML(SCALED("bootTime: 0s, scaleDown: {unneededTime: 1m, delayAfterAdd: 20m}",
                             POOL("p", "4", ""), ""),
                      POD_WITH("a", LASTS("1m"), "cpu: 1", "")));
    assert_notice(sim, "20m15s scale-down");
    fixture_close(sim);
}

static void periodic_scale_ups_do_not_keep_the_run_alive(void **state)
{
    (void)state;
    struct fixture *sim = simulate(YAML(
        SCALED("", POOL("p", "4", ""), "{at: 2h, label: namespace/default, labels: [a=b]}"),
        DOCUMENT(
            "batch/v1", "CronJob", "tick", "",
            "spec: {schedule: '*/15 * * * *', jobTemplate: {spec: {template: {metadata: {" LASTS(
                "1m") "}, " POD_SPEC("cpu: 1", "restartPolicy: Never") "}}}}")));
    assert_in_range(fixture_count_pods(sim, "tick", POD_COMPLETED), 7, 10);
    fixture_close(sim);
}

static void the_priority_expander_prefers_the_highest_match_that_can_grow(void **state)
{
    (void)state;
    struct fixture *sim = simulate(
        YAML(SCALED("expander: 'priority,least-waste', priorities: {50: [^spot], 10: ['.*']}",
                    POOL("large", "16", "") POOL("exact", "3", "") POOL("spot", "4", "max: 1"), ""),
             REPLICAS("web", "2", "cpu: 3", "")));
    assert_notice(sim, "10s scale-up: pool spot grows by 1");
    assert_notice(sim, "20s scale-up: pool exact grows by 1");
    assert_int_equal(count_pool_nodes(sim, 0), 0);
    fixture_close(sim);
}

static void scale_up_settings_limit_and_delay_new_nodes(void **state)
{
    (void)state;
    static const struct {
        const char *settings, *pool, *expected_notice;
        int pending_count;
    } rows[] = {
        {"", "", "10s scale-up: pool p grows by 4", 0},
        {"maxNodesTotal: 3", "", "10s scale-up: pool p grows by 3", 1},
        {"maxNodesPerScaleup: 3", "", "20s scale-up: pool p grows by 1 to 4", 0},
        {"newPodScaleUpDelay: 1h", "", "1h scale-up: pool p grows by 4", 0},
        {"scanInterval: 1s", "", "2s scale-up: pool p grows by 4", 0},
        {"", "zones: [a, b], max: 4", "10s scale-up: pool p grows by 4", 0},
        {"balanceSimilarNodeGroups: false", "zones: [a, b], max: 4",
         "20s scale-up: pool p grows by 2 to 4", 0},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct fixture *sim = simulate_format(
            YAML(SCALED("%s", POOL("p", "4", "%s"), ""), REPLICAS("web", "4", "cpu: 3", "")),
            rows[i].settings, rows[i].pool);
        assert_notice(sim, rows[i].expected_notice);
        assert_pod_count(sim, "web", POD_PENDING, rows[i].pending_count);
        fixture_close(sim);
    }
}

static void a_removed_node_is_no_domain_of_a_spread_constraint(void **state)
{
    (void)state;
    static const char *const keys[] = {"kubernetes.io/hostname", "topology.kubernetes.io/zone"};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        struct fixture *sim = simulate_format(
            YAML(SCALED("", POOL("p", "4", "count: 2, zones: [a, b]"), ""),
                 REPLICAS("web", "2", "cpu: 1",
                          "topologySpreadConstraints: [{maxSkew: 1, topologyKey: %s, "
                          "whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: "
                          "web}}}]")),
            keys[i]);
        assert_int_equal(count_pool_nodes(sim, 0), 1);
        assert_pod_count(sim, "web", POD_RUNNING, 2);
        fixture_close(sim);
    }
}

static void a_removed_node_is_no_domain_of_a_default_spread_constraint(void **state)
{
    (void)state;
    struct fixture *sim = simulate(YAML(DEFAULT_ZONE_SPREAD,
                                        SCALED("", POOL("p", "4", "count: 2, zones: [a, b]"), ""),
                                        REPLICAS("web", "2", "cpu: 1", "")));
    assert_int_equal(count_pool_nodes(sim, 0), 1);
    assert_pod_count(sim, "web", POD_RUNNING, 2);
    fixture_close(sim);
}

#define GROUP_NODE(name, group)                                                                    \
    "---\n{apiVersion: v1, kind: Node, metadata: {name: " name                                     \
    ", labels: {cloud.google.com/gke-nodepool: " group "}}, "                                      \
    "status: {allocatable: {cpu: 4, memory: 8Gi}}}\n"

static void the_nodes_of_the_input_are_managed_by_node_group(void **state)
{
    (void)state;
    static const struct {
        const char *settings;
        int replicas, expected_node_count;
    } rows[] = {
        {"", 0, 1},
        {"", 5, 5},
        {"nodeGroups: [{name: main, min: 2}]", 0, 2},
        {"nodeGroups: [{name: main, max: 4}]", 5, 4},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct fixture *sim =
            simulate_format(YAML(SCENARIO("autoscaler: {%s}"), GROUP_NODE("a", "main"),
                                 GROUP_NODE("b", "main"), GROUP_NODE("c", "main"),
                                 NODE("unmanaged", "cpu: 1"), REPLICAS("web", "%d", "cpu: 3", "")),
                            rows[i].settings, rows[i].replicas);
        assert_int_equal(count_pool_nodes(sim, 0), rows[i].expected_node_count);
        assert_int_equal(simulation_get_cluster(sim->simulation)->node_count,
                         rows[i].expected_node_count + 1);
        fixture_close(sim);
    }
}

static void a_node_with_the_deletion_taint_in_the_input_is_drained_and_deleted(void **state)
{
    (void)state;
    struct fixture *sim = simulate_format(
        YAML(SCENARIO("autoscaler: {}"),
             DOCUMENT("v1", "Node", "a", "labels: {cloud.google.com/gke-nodepool: main}",
                      "spec: {taints: [{key: ToBeDeletedByClusterAutoscaler, value: '1', effect: "
                      "NoSchedule}]}, status: {allocatable: {cpu: 100m, memory: 8Gi}}"),
             GROUP_NODE("b", "main"), EVICTABLE_POD("web", "web")),
        "a");
    assert_pod_status(sim, "web", POD_EVICTED);
    assert_notice(sim, "45s scale-down: node a is removed");
    assert_int_equal(count_pool_nodes(sim, 0), 1);
    fixture_close(sim);
}

static void the_priority_expander_reads_its_config_map(void **state)
{
    (void)state;
    static const struct {
        const char *settings, *expected_node;
    } rows[] = {
        {"expander: priority", "large-0"},
        {"expander: priority, priorities: {1: [exact]}", "exact-0"},
        {"", "exact-0"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct fixture *sim = simulate_format(
            YAML(SCALED("%s", POOL("large", "16", "") POOL("exact", "3", ""), ""),
                 PRIORITY_CONFIG_MAP("10:\\n- .*\\n50:\\n- ^lar"), POD("a", "cpu: 3", "")),
            rows[i].settings);
        assert_pod_node(sim, "a", rows[i].expected_node);
        fixture_close(sim);
    }
}

static void similar_groups_share_a_scale_up(void **state)
{
    (void)state;
    static const struct {
        const char *settings, *second_cpu, *second_fields;
        int expected_second_count;
    } rows[] = {
        {"", "4", "", 0},
        {"balancingIgnoreLabels: [schedsim/pool]", "4", "", 3},
        {"balancingIgnoreLabels: [schedsim/pool]", "4200m", "", 3},
        {"balancingIgnoreLabels: [schedsim/pool]", "4300m", "", 0},
        {"balancingIgnoreLabels: [schedsim/pool]", "4", "max: 1, zones: [a, b]", 1},
        {"balancingIgnoreLabels: [schedsim/pool], balanceSimilarNodeGroups: false", "4", "", 0},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct fixture *sim =
            simulate_format(YAML(SCALED("expander: priority, priorities: {1: [first]}, %s",
                                        POOL("first", "4", "") POOL("second", "%s", "%s"), ""),
                                 REPLICAS("web", "6", "cpu: 3", "")),
                            rows[i].settings, rows[i].second_cpu, rows[i].second_fields);
        assert_int_equal(count_pool_nodes(sim, 0), 6 - rows[i].expected_second_count);
        assert_int_equal(count_pool_nodes(sim, 1), rows[i].expected_second_count);
        fixture_close(sim);
    }
}

static void a_failed_node_is_replaced_and_removed_after_the_unready_time(void **state)
{
    (void)state;
    static const struct {
        const char *settings;
        int expected_node_count;
    } rows[] = {{"", 2}, {"scaleDown: {unreadyEnabled: false}", 3}};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct fixture *sim = simulate_format(
            YAML(SCALED("%s", POOL("p", "4", "count: 2"), "{at: 1m, fail: node/p-0}"),
                 REPLICAS("web", "2", "cpu: 3", "")),
            rows[i].settings);
        assert_int_equal(count_pool_nodes(sim, 0), rows[i].expected_node_count);
        if (i == 0)
            assert_notice(sim, "28m25s scale-down: node p-0 is removed");
        fixture_close(sim);
    }
}

static void unready_nodes_stop_a_group_or_the_whole_autoscaler(void **state)
{
    (void)state;
    static const struct {
        const char *settings, *bad_zones;
        int bad_count, good_count, expected_bad_peak, expected_good_peak;
    } rows[] = {
        {"", "", 3, 3, 6, 3},
        {"", "zones: [a]", 3, 3, 3, 6},
        {"", "", 4, 5, 4, 9},
        {"", "", 4, 4, 4, 4},
        {"okTotalUnreadyCount: 4", "", 4, 4, 8, 4},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct fixture *sim = simulate_format(
            YAML(SCALED("expander: priority, priorities: {1: [bad]}, %s",
                        POOL("bad", "4", "count: %d, %s") POOL("good", "4", "count: %d"),
                        "{at: 1m, fail: nodes, selector: schedsim/pool=bad}"),
                 REPLICAS("web", "%d", "cpu: 3", "")),
            rows[i].settings, rows[i].bad_count, rows[i].bad_zones, rows[i].good_count,
            rows[i].bad_count + rows[i].good_count);
        assert_int_equal(simulation_get_pool_usage(sim->simulation, 0, 0).max_nodes,
                         rows[i].expected_bad_peak);
        assert_int_equal(simulation_get_pool_usage(sim->simulation, 1, 0).max_nodes,
                         rows[i].expected_good_peak);
        fixture_close(sim);
    }
}

static void invalid_settings_are_rejected(void **state)
{
    (void)state;
    assert_input_error(SCALED("", "", ""), "at least one entry in nodePools");
    assert_input_error(SCALED("expander: priority", POOL("p", "1", ""), ""),
                       "requires 'priorities'");
    assert_input_error(YAML(SCALED("expander: priority", POOL("p", "1", ""), ""),
                            PRIORITY_CONFIG_MAP("high: [p]")),
                       "expected an integer as the key");
    assert_input_error(SCALED("expander: 'random,random'", POOL("p", "1", ""), ""), "given twice");
    assert_input_error(SCALED("expander: 'random,price'", POOL("p", "1", ""), ""),
                       "autoscaler.expander: expected least-waste");
    assert_input_error(
        YAML(SCALED("nodeGroups: [{name: x}, {name: x}]", "", ""), GROUP_NODE("a", "x")),
        "group 'x' is given twice");
    assert_input_error(SCALED("priorities: {1: ['(']}", POOL("p", "1", ""), ""),
                       "expected a regular expression");
    assert_input_error(SCALED("nodeGroups: [{name: x}]", "", ""),
                       "no Node of the input is in group 'x'");
    assert_input_error(SCALED("scanInterval: 0s", POOL("p", "1", ""), ""), "expected at least 1s");
    assert_input_error(SCALED("scaleDown: {utilizationThreshold: 50}", POOL("p", "1", ""), ""),
                       "expected a number from 0 to 1");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pending_pods_get_nodes_after_a_scan_and_a_boot),
        cmocka_unit_test(daemon_pods_that_tolerate_an_unready_node_are_bound_first),
        cmocka_unit_test(it_stops_at_max_and_ignores_pods_that_no_node_would_help),
        cmocka_unit_test(expanders_choose_by_waste_or_by_price),
        cmocka_unit_test(new_nodes_go_to_the_zone_that_the_pod_needs),
        cmocka_unit_test(an_empty_node_is_removed_after_the_unneeded_time_but_not_below_min),
        cmocka_unit_test(an_underutilized_node_is_drained_unless_blocked),
        cmocka_unit_test(a_node_whose_pods_exceed_a_budget_is_drained_last),
        cmocka_unit_test(scale_down_waits_for_the_delay_after_add),
        cmocka_unit_test(periodic_scale_ups_do_not_keep_the_run_alive),
        cmocka_unit_test(the_priority_expander_prefers_the_highest_match_that_can_grow),
        cmocka_unit_test(scale_up_settings_limit_and_delay_new_nodes),
        cmocka_unit_test(a_removed_node_is_no_domain_of_a_spread_constraint),
        cmocka_unit_test(a_removed_node_is_no_domain_of_a_default_spread_constraint),
        cmocka_unit_test(the_nodes_of_the_input_are_managed_by_node_group),
        cmocka_unit_test(a_node_with_the_deletion_taint_in_the_input_is_drained_and_deleted),
        cmocka_unit_test(the_priority_expander_reads_its_config_map),
        cmocka_unit_test(similar_groups_share_a_scale_up),
        cmocka_unit_test(a_failed_node_is_replaced_and_removed_after_the_unready_time),
        cmocka_unit_test(unready_nodes_stop_a_group_or_the_whole_autoscaler),
        cmocka_unit_test(invalid_settings_are_rejected),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
