/* What the recorded cases cannot cover: dumps, grace periods, transactions, limits and eviction. */
#include "engine/apiserver/apiserver.h"
#include "engine/scheduler/trial_placement.h"
#include "tests/support/dra_manifests.h"
#include "tests/support/manifests.h"

#define VERSION(minor)                                                                             \
    DOCUMENT("schedsim/v1", "Scenario", "v", "", "settings: {kubernetesVersion: '" minor "'}")
#define ONE_GPU NODE("n1", "cpu: 4") DEVICE_CLASS("gpu", "") SLICE("n1", "{name: g0}")
#define TEMPLATE RESOURCE_CLAIM_TEMPLATE("t", "", "")
#define DUMPED_CLAIM(consumer)                                                                     \
    DRA_OBJECT(                                                                                    \
        "ResourceClaim", "old-c",                                                                  \
        "uid: c, ownerReferences: [{kind: Pod, name: old, controller: true}]",                     \
        RESOURCE_CLAIM_SPEC("") ", status: {reservedFor: [{name: " consumer "}], allocation: "     \
                                "{devices: {results: [{request: r, driver: d.io, pool: n1, "       \
                                "device: g0}]}}}")
#define DUMPED_POD                                                                                 \
    DOCUMENT(                                                                                      \
        "v1", "Pod", "old", "uid: p",                                                              \
        POD_SPEC("", ON("n1") USES_TEMPLATE(                                                       \
                         "t")) ", status: {phase: Running, "                                       \
                               "resourceClaimStatuses: [{name: c, resourceClaimName: old-c}]}")

static void a_dumped_allocation_lasts_until_its_pod_has_terminated(void **state)
{
    (void)state;
    struct fixture *sim =
        simulate(YAML(ONE_GPU, TEMPLATE, DUMPED_CLAIM("old"), DUMPED_POD,
                      POD("new", "", USES_TEMPLATE("t")), EVENTS("{at: 1m, delete: pod/old}")));
    assert_pod_scheduled(sim, "new", "1m30s");
    fixture_close(sim);
}

static void a_consumer_that_the_input_omits_keeps_its_devices(void **state)
{
    (void)state;
    struct fixture *sim = simulate(
        YAML(ONE_GPU, TEMPLATE, DUMPED_CLAIM("other"), POD("new", "", USES_TEMPLATE("t"))));
    assert_pod_message(sim, "new", "1 cannot allocate all claims");
    fixture_close(sim);
}

static void a_rescheduled_pod_allocates_its_dumped_claim_again(void **state)
{
    (void)state;
    struct fixture *sim =
        fixture_open(YAML(NODE("n1", "cpu: 4"), NODE("n2", "cpu: 4"), DEVICE_CLASS("gpu", ""),
                          SLICE("n2", "{name: g0}"), DUMPED_CLAIM("old"), DUMPED_POD),
                     &(struct simulation_options){.reschedule = true});
    fixture_run(sim, NULL);
    assert_pod_node(sim, "old", "n2");
    fixture_close(sim);
}

static void a_pod_is_gated_until_its_template_exists(void **state)
{
    (void)state;
    struct fixture *sim =
        simulate_until(YAML(ONE_GPU, RESOURCE_CLAIM_TEMPLATE("t", ARRIVES("1m"), ""),
                            POD("a", "", USES_TEMPLATE("t"))),
                       "1s");
    assert_pod_status(sim, "a", POD_GATED);
    assert_pod_message(sim, "a", "pod \"default/a\": ResourceClaim not created yet");
    fixture_run(sim, NULL);
    assert_pod_scheduled(sim, "a", "1m");
    fixture_close(sim);
}

static void a_transaction_frees_and_allocates_devices_until_its_rollback(void **state)
{
    (void)state;
    struct fixture *sim = simulate(YAML(ONE_GPU, TEMPLATE, DUMPED_CLAIM("old"), DUMPED_POD));
    struct scheduler *scheduler = simulation_get_scheduler(sim->simulation);
    struct pod *pod = fixture_get_pod(sim, "old");
    for (int round = 0; round < 2; round++) {
        struct cluster_transaction transaction;
        struct error error;
        apiserver_begin_transaction(simulation_get_apiserver(sim->simulation), &transaction);
        assert_null(
            scheduler_place_in_transaction(scheduler, &transaction, pod, NULL, PLACEMENT_RESERVE));
        cluster_transaction_unbind_pod(&transaction, pod);
        assert_non_null(scheduler_place_in_transaction(
            scheduler, &transaction, pod, NULL, round ? PLACEMENT_RESERVE : PLACEMENT_FILTER_ONLY));
        assert_null(
            scheduler_place_in_transaction(scheduler, &transaction, pod, NULL, PLACEMENT_RESERVE));
        cluster_transaction_rollback(&transaction);
        assert_true(cluster_check(transaction.cluster, &error));
    }
    fixture_close(sim);
}

static void a_claim_has_at_most_256_consumers(void **state)
{
    (void)state;
    struct fixture *sim = simulate_until(
        YAML(NODE("n1", "pods: 300"), DEVICE_CLASS("gpu", ""), SLICE("n1", "{name: g0}"),
             RESOURCE_CLAIM("shared", ""), REPLICAS("web", "257", "", USES_CLAIM("shared"))),
        "2s");
    assert_pod_count(sim, "web", POD_RUNNING, 256);
    assert_pod_count(sim, "web", POD_PENDING, 1);
    fixture_close(sim);
}

static void an_unsupported_selector_names_its_construct(void **state)
{
    (void)state;
    struct fixture *sim = simulate(YAML(
        ONE_GPU, RESOURCE_CLAIM_TEMPLATE("t", "", SELECTOR("url('https://a').getHost() == 'a'")),
        POD("a", "", USES_TEMPLATE("t"))));
    assert_pod_status(sim, "a", POD_UNSUPPORTED);
    assert_pod_message(sim, "a", "request r: schedsim does not support the function");
    fixture_close(sim);
}

/* Simulates a claim with `requests` and `constraints` on 62 devices, two in each `group`. */
static struct fixture *simulate_search(const char *requests, const char *constraints)
{
    struct string_buffer devices = {0};
    for (int i = 0; i < 62; i++)
        string_buffer_printf(&devices, "{name: g%d, attributes: {group: {int: %d}}}, ", i, i / 2);
    struct fixture *sim =
        simulate_format(YAML(NODE("n1", "cpu: 4"), DEVICE_CLASS("gpu", ""), SLICE("n1", "%s"),
                             DRA_OBJECT("ResourceClaim", "c", "",
                                        "spec: {devices: {requests: [%s], constraints: [%s]}}"),
                             POD("a", "", USES_CLAIM("c"))),
                        string_buffer_get(&devices), requests, constraints);
    string_buffer_free(&devices);
    return sim;
}

#define GROUPS_BELOW(name, count, limit)                                                           \
    "{name: " name ", exactly: {deviceClassName: gpu, count: " count                               \
    ", " SELECTOR("device.attributes['d.io'].group < " limit) "}}, "

static void a_failing_search_is_not_factorial(void **state)
{
    (void)state;
    struct fixture *sim =
        simulate_search(GROUPS_BELOW("a", "16", "15") GROUPS_BELOW("b", "15", "14"), "");
    assert_pod_message(sim, "a", "1 cannot allocate all claims");
    fixture_close(sim);
}

static void an_exponential_search_ends_with_the_timeout(void **state)
{
    (void)state;
    struct fixture *sim = simulate_search(
        GROUPS_BELOW("a", "15", "30")
            GROUPS_BELOW("b", "1", "31") "{name: c, exactly: {deviceClassName: gpu, count: 3}}",
        "{requests: [c], matchAttribute: d.io/group}");
    assert_pod_message(sim, "a", "1 timed out trying to allocate devices");
    fixture_close(sim);
}

#define TAINTED_AT(time)                                                                           \
    SLICE_WITH("n1", ARRIVES(time), "{name: g0, taints: [{key: k, effect: NoExecute}]}")

static void a_no_execute_taint_evicts_after_its_toleration(void **state)
{
    static const struct {
        const char *toleration, *later_slice, *ended;
    } rows[] = {
        {"", "", "1m"},
        {"{key: k, operator: Exists}", "", "1m"},
        {"{key: k, operator: Exists, effect: NoExecute}", "", NULL},
        {"{key: k, operator: Exists, effect: NoExecute, tolerationSeconds: 60}", TAINTED_AT("90s"),
         "2m"},
        {"{key: k, operator: Exists, effect: NoExecute, tolerationSeconds: 60}",
         SLICE_WITH("n1", ARRIVES("90s"), "{name: g0}"), NULL},
    };
    (void)state;
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct fixture *sim = simulate_format(
            YAML(VERSION("1.36"), ONE_GPU, RESOURCE_CLAIM_TEMPLATE("t", "", "tolerations: [%s]"),
                 POD("a", "", GRACE("0") USES_TEMPLATE("t")), TAINTED_AT("1m"), "%s"),
            rows[i].toleration, rows[i].later_slice);
        assert_pod_ended(sim, "a", rows[i].ended);
        fixture_close(sim);
    }
}

static void a_taint_rule_blocks_devices_until_it_is_deleted(void **state)
{
    (void)state;
    struct fixture *sim = simulate(
        YAML(VERSION("1.37"), ONE_GPU, TEMPLATE, POD("a", "", USES_TEMPLATE("t")),
             DRA_OBJECT("DeviceTaintRule", "rule", "",
                        "spec: {deviceSelector: {pool: n1}, taint: {key: k, effect: NoSchedule}}"),
             EVENTS("{at: 1m, delete: devicetaintrule/rule}")));
    assert_pod_scheduled(sim, "a", "1m");
    fixture_close(sim);
}

static void the_layout_of_v1beta1_is_read(void **state)
{
    (void)state;
    struct fixture *sim = simulate(YAML(
        NODE("n1", "cpu: 4"), DEVICE_CLASS("gpu", SELECTOR("device.attributes['d.io'].fast")),
        DOCUMENT("resource.k8s.io/v1beta1", "ResourceSlice", "s", "",
                 "spec: {driver: d.io, allNodes: true, pool: {name: p, resourceSliceCount: 1}, "
                 "devices: [{name: g0, basic: {attributes: {fast: {bool: true}}}}]}"),
        DOCUMENT("resource.k8s.io/v1beta1", "ResourceClaim", "c", "",
                 "spec: {devices: {requests: [{name: r, deviceClassName: gpu}]}}"),
        POD("a", "", USES_CLAIM("c"))));
    assert_pod_node(sim, "a", "n1");
    fixture_close(sim);
}

static void invalid_objects_are_refused(void **state)
{
    static const struct {
        const char *yaml, *expected_message;
    } rows[] = {
        {DEVICE_CLASS("gpu", SELECTOR("device.driver ==")), "spec.selectors[0].cel.expression"},
        {SLICE("n1", "{name: g0}, {name: g0}"), "devices[1].name: given twice"},
        {SLICE("n1", "{name: g0, attributes: {v: {version: '1.2'}}}"), "semantic version"},
        {SLICE("n1", "{name: g0, attributes: {v: {int: 1, bool: true}}}"), "exactly one of"},
        {SLICE("n1", "{name: g0, basic: {}}"), "only v1beta1"},
        {RESOURCE_CLAIM("c", "allocationMode: All, count: 2"), "count: must not be set"},
        {DRA_OBJECT("ResourceClaim", "c", "",
                    "spec: {devices: {requests: [{name: r, deviceClassName: gpu}]}}"),
         "belongs under 'exactly'"},
        {DRA_OBJECT("ResourceClaim", "c", "",
                    "spec: {devices: {constraints: [{matchAttribute: a/b, requests: [x]}]}}"),
         "no request named 'x'"},
        {POD("a", "", "resourceClaims: [{name: c}]"), "exactly one of resourceClaimName"},
    };
    (void)state;
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        assert_input_error(rows[i].yaml, rows[i].expected_message);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_dumped_allocation_lasts_until_its_pod_has_terminated),
        cmocka_unit_test(a_consumer_that_the_input_omits_keeps_its_devices),
        cmocka_unit_test(a_rescheduled_pod_allocates_its_dumped_claim_again),
        cmocka_unit_test(a_pod_is_gated_until_its_template_exists),
        cmocka_unit_test(a_transaction_frees_and_allocates_devices_until_its_rollback),
        cmocka_unit_test(a_claim_has_at_most_256_consumers),
        cmocka_unit_test(an_unsupported_selector_names_its_construct),
        cmocka_unit_test(a_failing_search_is_not_factorial),
        cmocka_unit_test(an_exponential_search_ends_with_the_timeout),
        cmocka_unit_test(a_no_execute_taint_evicts_after_its_toleration),
        cmocka_unit_test(a_taint_rule_blocks_devices_until_it_is_deleted),
        cmocka_unit_test(the_layout_of_v1beta1_is_read),
        cmocka_unit_test(invalid_objects_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
