#include "engine/scheduler/trial_placement.h"
#include "tests/support/manifests.h"

enum {
    NODE_COUNT = 20,
};

/* Only the first and the last node accept the pod, and the first is not a target. `profile` has the
 * fields of the scheduler's profile. */
static void assert_last_target_is_selected(const char *profile)
{
    struct string_buffer yaml = {0};
    string_buffer_printf(&yaml,
                         "{apiVersion: kubescheduler.config.k8s.io/v1, kind: "
                         "KubeSchedulerConfiguration, profiles: [{%s}]}\n",
                         profile);
    for (int index = 0; index < NODE_COUNT; index++)
        string_buffer_printf(&yaml, NODE_WITH("n%d", LABELLED("disk: %s"), "cpu: 2", ""), index,
                             index % (NODE_COUNT - 1) ? "hdd" : "ssd");
    string_buffer_append(&yaml, POD("a", "cpu: 1", "nodeSelector: {disk: ssd}"));
    struct fixture *sim = simulate(string_buffer_get(&yaml));

    struct cluster *cluster = (struct cluster *)simulation_get_cluster(sim->simulation);
    struct placement_targets targets = {cluster->nodes.items + 1, .count = NODE_COUNT - 1};
    struct cluster_transaction transaction;
    cluster_transaction_begin(&transaction, cluster);
    uint32_t index =
        scheduler_place_among_nodes(simulation_get_scheduler(sim->simulation), &transaction,
                                    fixture_get_pod(sim, "a"), targets, PLACEMENT_FILTER_ONLY);
    cluster_transaction_rollback(&transaction);
    assert_int_equal(index, targets.count - 1);
    fixture_close(sim);
    string_buffer_free(&yaml);
}

static void a_feasible_target_is_found_after_many_rejections(void **state)
{
    (void)state;
    assert_last_target_is_selected("");
}

/* Such a profile's scan stops at the first feasible node of the cluster. */
static void a_feasible_target_is_found_without_score_plugins(void **state)
{
    (void)state;
    assert_last_target_is_selected("plugins: {score: {disabled: [{name: '*'}]}}");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_feasible_target_is_found_after_many_rejections),
        cmocka_unit_test(a_feasible_target_is_found_without_score_plugins),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
