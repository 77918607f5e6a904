#include "engine/simulation/internal.h"
#include "tests/support/manifests.h"

#define POOL                                                                                       \
    SCENARIO("nodePools: [{name: p, count: 4, zones: [a, b, c], hourlyCost: 0.5, "                 \
             "template: {status: {allocatable: {cpu: 1}}}}]")

static const char *get_zone(const struct node *node)
{
    return labels_get(node->state.labels, label_zone);
}

static void each_new_node_is_added_to_the_smallest_zone(void **state)
{
    (void)state;
    struct fixture *sim = simulate(POOL EVENTS("{at: 1m, delete: node/p-2}"));
    struct node *const *nodes = simulation_get_cluster(sim->simulation)->nodes.items;
    assert_string_equal(get_zone(nodes[2]), "c");
    assert_string_equal(get_zone(nodes[3]), "a");
    const struct node *added = node_pools_add_node(sim->simulation->api, 0);
    assert_string_equal(added->name, "p-4");
    assert_string_equal(get_zone(added), "c");
    fixture_close(sim);
}

static void nodes_are_billed_while_they_exist(void **state)
{
    (void)state;
    struct fixture *sim = simulate_until(POOL EVENTS("{at: 30m, delete: node/p-0}"), "2h");
    struct pool_usage use = simulation_get_pool_usage(sim->simulation, 0, 2 * HOUR);
    assert_int_equal(use.nodes, 3);
    assert_int_equal(use.max_nodes, 4);
    assert_float_equal(use.node_hours, 6.5, 1e-6);
    assert_float_equal(use.cost, 3.25, 1e-6);
    fixture_close(sim);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_new_node_is_added_to_the_smallest_zone),
        cmocka_unit_test(nodes_are_billed_while_they_exist),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
