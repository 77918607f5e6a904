/* Preemption with pruning selects the same nodes and victims as without it, on random full
 * clusters with disruption budgets, anti-affinity, host ports and spread constraints. */
#include "engine/base/random.h"
#include "tests/support/differential.h"
#include "tests/support/manifests.h"

enum {
    SEED_COUNT = 40,
    PREEMPTOR_COUNT = 12,
    APP_COUNT = 4,
};

static void append_pod_constraint(struct string_buffer *yaml, struct random *random)
{
    uint32_t app = random_below(random, APP_COUNT);
    switch (random_below(random, 8)) {
    case 0:
        string_buffer_printf(yaml, POD_TERM("podAntiAffinity", "a%u", HOSTNAME), app);
        break;
    case 1:
        string_buffer_printf(yaml, POD_TERM("podAffinity", "a%u", HOSTNAME), app);
        break;
    case 2:
        string_buffer_printf(
            yaml,
            "topologySpreadConstraints: [{maxSkew: 1, topologyKey: " HOSTNAME
            ", whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: a%u}}}], ",
            app);
        break;
    default:
        break;
    }
}

/* Appends a pod that is bound to node `node_index`, or a preemptor if that is negative. */
static void append_pod(struct string_buffer *yaml, struct random *random, int pod_index,
                       int node_index)
{
    bool is_preemptor = node_index < 0;
    string_buffer_printf(
        yaml, "---\n{apiVersion: v1, kind: Pod, metadata: {name: p%d, labels: {app: a%u}, ",
        pod_index, random_below(random, APP_COUNT));
    string_buffer_printf(yaml, ARRIVES("%us") "}, spec: {",
                         is_preemptor ? 1 + random_below(random, 60) : 0);
    string_buffer_printf(yaml, CLASS("c%u"), random_below(random, 3) + 2 * is_preemptor);
    string_buffer_printf(yaml, GRACE("%u"), 10 * random_below(random, 2));
    if (is_preemptor)
        append_pod_constraint(yaml, random);
    else
        string_buffer_printf(yaml, ON("n%d"), node_index);
    string_buffer_printf(yaml,
                         "containers: [{name: c, image: i, resources: {requests: {cpu: %u}}, ",
                         1 + (is_preemptor ? random_below(random, 5) : 0));
    if (random_below(random, 6) == 0)
        string_buffer_printf(yaml, "ports: [{containerPort: 80, hostPort: %d}]",
                             80 + pod_index % 8);
    string_buffer_append(yaml, "}]}}\n");
}

static void generate_cluster(struct string_buffer *yaml, uint64_t seed)
{
    struct random random = {hash_mix(seed, 0)};
    for (int priority = 0; priority < 5; priority++)
        string_buffer_printf(yaml, PRIORITY_CLASS("c%d", "%d"), priority, priority);
    for (int app = 0; app < 2; app++)
        string_buffer_printf(yaml, BUDGET_FOR("b%d", "a%d", "minAvailable: %u"), app, app,
                             random_below(&random, 16));
    int pod_count = 0;
    for (int node = 0, node_count = 3 + (int)random_below(&random, 8); node < node_count; node++) {
        uint32_t cpu = 3 + random_below(&random, 6);
        string_buffer_printf(yaml, NODE_WITH("n%d", LABELLED(HOSTNAME ": n%d"), "cpu: %u", ""),
                             node, node, cpu);
        for (uint32_t i = 0; i < cpu; i++)
            append_pod(yaml, &random, pod_count++, node);
    }
    for (int i = 0; i < PREEMPTOR_COUNT; i++)
        append_pod(yaml, &random, pod_count++, -1);
}

/* Writes a line for each reported attempt to `log`. Returns the number of victims. */
static size_t log_attempts(const char *yaml, struct scheduler_options options,
                           struct string_buffer *log)
{
    struct fixture *sim = fixture_open(yaml, &(struct simulation_options){.scheduler = options});
    fixture_run(sim, "5m");
    size_t victim_count = 0;
    EACH_IN (attempt, &sim->attempts) {
        string_buffer_printf(log, "\n%s: %s %s", pod_name(attempt->pod),
                             attempt->node ? attempt->node->name : attempt->message,
                             attempt->nominated ? attempt->nominated->name : "");
        for (size_t i = 0; i < attempt->victim_count; i++)
            string_buffer_printf(log, " %s", pod_name(attempt->victims[i]));
        victim_count += attempt->victim_count;
    }
    fixture_close(sim);
    return victim_count;
}

static void pruning_does_not_change_nominations_or_victims(void **state)
{
    (void)state;
    size_t victim_count = 0;
    for (uint64_t seed = 0; seed < SEED_COUNT; seed++) {
        struct string_buffer yaml = {0};
        struct string_buffer actual = {0};
        struct string_buffer expected = {0};
        generate_cluster(&yaml, seed);
        struct scheduler_options options = {.seed = seed};
        victim_count += log_attempts(string_buffer_get(&yaml), options, &actual);
        options.disable_shortcuts = true;
        log_attempts(string_buffer_get(&yaml), options, &expected);
        assert_same_lines(string_buffer_get(&actual), string_buffer_get(&expected), seed);
        string_buffer_free(&yaml);
        string_buffer_free(&actual);
        string_buffer_free(&expected);
    }
    assert_true(victim_count >= (size_t)SEED_COUNT * PREEMPTOR_COUNT / 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pruning_does_not_change_nominations_or_victims)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
