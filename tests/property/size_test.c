/* Compares `size` with exhaustive search, on small problems with two and three pools. */
#include "engine/base/random.h"
#include "sim/analysis/size/size.h"
#include "tests/support/loading.h"
#include "tests/support/manifests.h"

#include <math.h>

enum {
    PROBLEM_COUNT = 200,
    TIMED_PROBLEM_COUNT = 16,
    SEED_COUNT = 2,
    MAX_POOL_COUNT = 3,
};

#define PICK(random, ...)                                                                          \
    ((const char *const[]){                                                                        \
        __VA_ARGS__})[random_below(random, COUNT_OF(((const char *const[]){__VA_ARGS__})))]

static void add_pool(struct string_buffer *yaml, struct random *random, int index, int max_count)
{
    string_buffer_printf(yaml, "{name: p%d, min: %u, max: %d, ", index, random_below(random, 5) / 4,
                         max_count);
    string_buffer_printf(yaml, "hourlyCost: %.1f, ", 0.1 * (1 + random_below(random, 12)));
    string_buffer_printf(yaml, "zones: %s, ", PICK(random, "[a]", "[a, b]", "[a, b, c]", "[c, b]"));
    string_buffer_printf(yaml, "template: {spec: {taints: [%s]}, ",
                         PICK(random, "", "", "", "{key: k, effect: NoSchedule}"));
    string_buffer_printf(yaml, "status: {allocatable: {cpu: %s, ",
                         PICK(random, "2", "4", "6", "12"));
    string_buffer_printf(yaml, "memory: %s}}}}, ", PICK(random, "8Gi", "16Gi", "32Gi"));
}

static void add_workload(struct string_buffer *yaml, struct random *random, int index)
{
    const char *cpu = PICK(random, "500m", "1", "1500m", "3");
    const char *memory = PICK(random, "1Gi", "3Gi", "7Gi");
    const char *rule = PICK(
        random, "", "", "tolerations: [{operator: Exists}]", "nodeSelector: {schedsim/pool: p0}",
        CLASS("high"), POD_TERM("podAntiAffinity", "w0", HOSTNAME),
        ("topologySpreadConstraints: [{maxSkew: 1, topologyKey: topology.kubernetes.io/zone, "
         "whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: w1}}}]"));
    string_buffer_printf(yaml, REPLICAS("w%d", "%u", "cpu: %s, memory: %s", "%s"), index,
                         1 + random_below(random, 6), index, index, cpu, memory, rule);
}

static void add_problem(struct string_buffer *yaml, uint64_t seed)
{
    struct random random = {hash_mix(seed, 1)};
    int pools = 2 + (int)(seed % 2);
    string_buffer_append(yaml, "{apiVersion: schedsim/v1, kind: Scenario, nodePools: [");
    for (int i = 0; i < pools; i++)
        add_pool(yaml, &random, i, pools == 2 ? 7 : 4);
    string_buffer_append(yaml, "]}\n" PRIORITY_CLASS("high", "10"));
    string_buffer_append(yaml, PICK(&random, "", APP("DaemonSet", "agent", "", "cpu: 500m", ""),
                                    APP("DaemonSet", "agent", "", "cpu: 2500m", ""),
                                    NODE("own", "cpu: 3"), POD("bare", "cpu: 2", "")));
    for (int i = 0; i < 3; i++)
        add_workload(yaml, &random, i);
}

static bool has_untainted_node(const struct cluster *cluster, symbol_t zone)
{
    EACH_IN (node, &cluster->nodes)
        if (!(*node)->state.taints && labels_get((*node)->state.labels, label_zone) == zone)
            return true;
    return false;
}

/* The workloads that spread have no selector or toleration, so they accept the untainted pools. */
static bool covers_spread_zones(const struct input *input, const struct simulation *simulation)
{
    bool has_spread = false;
    for (size_t id = 0; id < simulation_get_pod_count(simulation); id++)
        has_spread |= simulation_get_pod(simulation, id)->spec.rules->spread != NULL;
    EACH_IN (pool, &input->node_pools)
        EACH (zone, pool->zones)
            if (has_spread && !pool->template->state.taints &&
                !has_untainted_node(simulation_get_cluster(simulation), *zone))
                return false;
    return true;
}

static bool places_all_pods(const struct load *load, const int32_t *counts)
{
    bool all_placed = true;
    for (uint64_t seed = 1; all_placed && seed <= SEED_COUNT; seed++) {
        struct simulation_options options = {.scheduler.seed = seed, .pool_counts = counts};
        struct simulation *simulation = simulation_open(&load->input, &options);
        struct error error;
        assert_true(simulation_run(simulation, NEVER, &error));
        all_placed = !scheduler_get_pending_count(simulation_get_scheduler(simulation)) &&
                     covers_spread_zones(&load->input, simulation);
        simulation_close(simulation);
    }
    return all_placed;
}

static double find_min_cost(const struct load *load, int32_t *counts, uint32_t index, double cost)
{
    if (index == load->input.node_pools.count)
        return places_all_pods(load, counts) ? cost : INFINITY;
    assert(index < MAX_POOL_COUNT);
    const struct node_pool *pool = &load->input.node_pools.items[index];
    double min_cost = INFINITY;
    for (counts[index] = pool->min; counts[index] <= pool->max; counts[index]++)
        min_cost = fmin(min_cost, find_min_cost(load, counts, index + 1,
                                                cost + counts[index] * pool->hourly_cost));
    return min_cost;
}

static struct size_constraints make_constraints(const struct load *load, bool disable_shortcuts,
                                                struct progress *progress)
{
    return (struct size_constraints){
        .analysis = {load,
                     {.scheduler = {.seed = 1, .disable_shortcuts = disable_shortcuts}},
                     NEVER,
                     .jobs = 2,
                     .progress = progress},
        .seed_count = SEED_COUNT};
}

static void size_equals_exhaustive_search(void **state)
{
    (void)state;
    int solvable_count = 0;
    int non_monotonic_count = 0;
    for (uint64_t seed = 0; seed < PROBLEM_COUNT; seed++) {
        struct string_buffer yaml = {0};
        struct load load;
        add_problem(&yaml, seed);
        load_valid_text(string_buffer_get(&yaml), &load);
        struct size_constraints constraints = make_constraints(&load, false, &(struct progress){0});
        struct size_result size;
        struct error error;
        assert_true(size_run(&constraints, &size, &error));
        int32_t counts[MAX_POOL_COUNT];
        double min_cost = find_min_cost(&load, counts, 0, 0);
        double found = size.found ? size.hourly_cost : INFINITY;
        if (fabs(found - min_cost) > 1e-6 || size.cost_lower_bound > min_cost + 1e-6)
            fail_msg("got %g, lower bound %g; expected %g, for\n%s", found, size.cost_lower_bound,
                     min_cost, string_buffer_get(&yaml));
        assert_true(size.exhaustive);
        for (uint32_t pool = 0; pool < size.pools.count; pool++)
            counts[pool] = size.pools.items[pool].pool->max;
        solvable_count += size.found;
        non_monotonic_count += size.found && !places_all_pods(&load, counts);
        size_result_free(&size);
        load_free(&load);
        string_buffer_free(&yaml);
    }
    assert_in_range(solvable_count, PROBLEM_COUNT / 2, PROBLEM_COUNT - 10);
    assert_true(non_monotonic_count >= 5);
}

static void add_timed_problem(struct string_buffer *yaml, uint64_t seed)
{
    struct random random = {hash_mix(seed, 2)};
    string_buffer_append(yaml, "{apiVersion: schedsim/v1, kind: Scenario, nodePools: [");
    add_pool(yaml, &random, 0, 9);
    string_buffer_printf(yaml, "], expect: [{wait: {%s}}%s], ",
                         PICK(&random, "max: 1m", "p99: 10s", "p90: 1m", "p50: 5m"),
                         seed % 4 ? "" : ", {hourlyCost: {max: 0.5}}");
    string_buffer_printf(
        yaml,
        "streams: [{name: s, rate: 5/m, until: 1h, duration: %s, template: {" POD_SPEC(
            "cpu: 1", "tolerations: [{operator: Exists}]") "}}]}\n",
        PICK(&random, "1m", "3m"));
    string_buffer_append(yaml,
                         PICK(&random, "", APP("DaemonSet", "agent", "", "cpu: 500m", ""),
                              REPLICAS("web", "3", "cpu: 1", "tolerations: [{operator: Exists}]")));
}

static void describe_answer(const struct load *load, bool disable_shortcuts,
                            struct string_buffer *out)
{
    struct size_constraints constraints =
        make_constraints(load, disable_shortcuts, &(struct progress){0});
    constraints.lists_cheaper_choices = true;
    struct size_result size;
    struct error error;
    assert_true(size_run(&constraints, &size, &error));
    string_buffer_printf(out, "found %d, exhaustive %d, cost %g, %u findings", size.found,
                         size.exhaustive, size.hourly_cost, size.findings.list.count);
    EACH_IN (pool, &size.pools)
        string_buffer_printf(out, ", %d nodes", (int)pool->node_count);
    EACH_IN (choice, &size.cheaper_choices)
        string_buffer_printf(out, ", pool %d fails with finding %d", choice->pool_index,
                             choice->failure.kind);
    size_result_free(&size);
}

static void shortcuts_change_no_answer(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 2 * (uint64_t)TIMED_PROBLEM_COUNT; seed++) {
        struct string_buffer yaml = {0}, actual = {0}, expected = {0};
        struct load load;
        (seed % 2 ? add_problem : add_timed_problem)(&yaml, seed / 2);
        load_valid_text(string_buffer_get(&yaml), &load);
        describe_answer(&load, false, &actual);
        describe_answer(&load, true, &expected);
        assert_string_equal(string_buffer_get(&actual), string_buffer_get(&expected));
        load_free(&load);
        string_buffer_free(&yaml);
        string_buffer_free(&actual);
        string_buffer_free(&expected);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(size_equals_exhaustive_search),
        cmocka_unit_test(shortcuts_change_no_answer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
