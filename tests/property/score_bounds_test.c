/* Score bounds, amount ranges and node set filters change no attempt, on random clusters of several
 * words of nodes. Round amounts put scores on integer boundaries, where a bound may be too high. */
#include "engine/base/random.h"
#include "tests/support/differential.h"
#include "tests/support/manifests.h"

enum {
    SEED_COUNT = 24,
    POD_COUNT = 250,
    APP_COUNT = 6,
};

#define ZONE "topology.kubernetes.io/zone"
#define APP_SELECTOR "labelSelector: {matchLabels: {app: a%u}}"

/* Returns a multiple of `unit` up to `count` units, which is perturbed unless `is_round`. */
static uint32_t draw_amount(struct random *random, uint32_t unit, uint32_t count, bool is_round)
{
    uint32_t amount = unit * (1 + random_below(random, count));
    return amount + (is_round ? 0 : random_below(random, unit));
}

static void append_node(struct string_buffer *yaml, struct random *random, uint32_t index,
                        bool is_round)
{
    static const char *const specs[] = {"taints: [{key: a, effect: NoSchedule}]",
                                        "taints: [{key: b, effect: PreferNoSchedule}]",
                                        "unschedulable: true",
                                        "",
                                        "",
                                        ""};
    string_buffer_printf(
        yaml,
        NODE_WITH("n%u", ARRIVES("%us") LABELLED(HOSTNAME ": n%u, " ZONE ": z%u, pool: p%u"),
                  "cpu: %um, memory: %uMi", "%s"),
        index, random_below(random, 30) ? 0 : random_below(random, 20), index, index % 3,
        random_below(random, 5), specs[random_below(random, COUNT_OF(specs))],
        draw_amount(random, 1000, 3, is_round), draw_amount(random, 1000, 5, is_round));
}

static void append_pod_rule(struct string_buffer *yaml, struct random *random, uint32_t app)
{
    switch (random_below(random, 8)) {
    case 0:
        string_buffer_printf(yaml, POD_TERM("podAntiAffinity", "a%u", HOSTNAME), app);
        break;
    case 1:
        string_buffer_printf(yaml,
                             "topologySpreadConstraints: [{maxSkew: 1, topologyKey: " ZONE
                             ", whenUnsatisfiable: DoNotSchedule, " APP_SELECTOR "}, {maxSkew: 1, "
                             "topologyKey: pool, whenUnsatisfiable: ScheduleAnyway, " APP_SELECTOR
                             "}], ",
                             app, app);
        break;
    case 2:
        string_buffer_printf(yaml, "nodeSelector: {pool: p%u}, ", random_below(random, 6));
        break;
    case 3:
        string_buffer_append(yaml, "tolerations: [{operator: Exists}], ");
        break;
    default:
        break;
    }
}

static void append_pod(struct string_buffer *yaml, struct random *random, int index, bool is_round)
{
    uint32_t app = random_below(random, APP_COUNT);
    string_buffer_printf(yaml,
                         "---\n{apiVersion: v1, kind: Pod, metadata: {name: p%d, " LABELLED(
                             "app: a%u") ARRIVES_LASTS("%us", "%us") "}, spec: {",
                         index, app, random_below(random, 20), 1 + random_below(random, 60));
    append_pod_rule(yaml, random, app);
    string_buffer_append(yaml, "containers: [{name: c, image: i, resources: {requests: {");
    if (random_below(random, 10))
        string_buffer_printf(yaml, "cpu: %um, ", draw_amount(random, 100, 32, is_round));
    if (random_below(random, 10))
        string_buffer_printf(yaml, "memory: %uMi", draw_amount(random, 100, 20, is_round));
    string_buffer_append(yaml, "}}}]}}\n");
}

static void generate_cluster(struct string_buffer *yaml, uint64_t seed)
{
    struct random random = {hash_mix(seed, 0)};
    bool is_round = random_below(&random, 3);
    string_buffer_printf(yaml,
                         "{apiVersion: schedsim/v1, kind: ServerVersion, gitVersion: v1.%d.0}\n",
                         random_below(&random, 2) ? 34 : 36);
    string_buffer_printf(yaml,
                         "---\n{apiVersion: kubescheduler.config.k8s.io/v1, kind: "
                         "KubeSchedulerConfiguration, profiles: [{pluginConfig: [{name: "
                         "NodeResourcesFit, args: {scoringStrategy: {type: %sAllocated}}}], "
                         "plugins: {score: {enabled: [{name: NodeResourcesFit, weight: %u}]}}}]}\n",
                         random_below(&random, 2) ? "Least" : "Most",
                         seed % 6 ? 1 + random_below(&random, 3) : 300 + random_below(&random, 30));
    for (uint32_t index = 0, count = 60 + random_below(&random, 140); index < count; index++)
        append_node(yaml, &random, index, is_round);
    if (seed % 8 == 0)
        string_buffer_append(yaml, NODE("no-memory", "cpu: 2"));
    if (seed % 4 == 1) /* requests of up to 13 times this node are scaled, or have no bounds */
        string_buffer_append(yaml, NODE("tiny", "cpu: 250m, memory: 300Mi"));
    for (int index = 0; index < POD_COUNT; index++)
        append_pod(yaml, &random, index, is_round);
}

/* Writes a line for each reported attempt to `log`. Returns the number of placements. */
static int log_attempts(const char *yaml, struct scheduler_options options,
                        struct string_buffer *log)
{
    struct fixture *sim = fixture_open(yaml, &(struct simulation_options){.scheduler = options});
    fixture_run(sim, "20s");
    int placement_count = 0;
    EACH_IN (attempt, &sim->attempts) {
        string_buffer_printf(log, "%s: %s, %d of %d\n", pod_name(attempt->pod),
                             attempt->node ? attempt->node->name : attempt->message,
                             attempt->feasible_nodes, attempt->evaluated_nodes);
        placement_count += attempt->node != NULL;
    }
    fixture_close(sim);
    return placement_count;
}

static void shortcuts_do_not_change_attempts(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < SEED_COUNT; seed++) {
        struct string_buffer yaml = {0};
        struct string_buffer actual = {0};
        struct string_buffer expected = {0};
        generate_cluster(&yaml, seed);
        struct scheduler_options options = {.seed = seed,
                                            .tie_break = TIE_BREAK_RANDOM + seed / 2 % 4};
        assert_true(log_attempts(string_buffer_get(&yaml), options, &actual) > POD_COUNT / 5);
        options.disable_shortcuts = true;
        log_attempts(string_buffer_get(&yaml), options, &expected);
        assert_same_lines(string_buffer_get(&actual), string_buffer_get(&expected), seed);
        string_buffer_free(&yaml);
        string_buffer_free(&actual);
        string_buffer_free(&expected);
    }
}

/* Compares score_batch_scale with integer division, for every score from 0 to `divisor`. */
static void check_scaling(int32_t divisor, int sign, int64_t offset)
{
    int lanes = (divisor + LANE_GROUP) & -LANE_GROUP;
    int32_t *scores = memory_alloc_zeroed((size_t)lanes, sizeof *scores);
    int32_t *mask = memory_alloc_zeroed((size_t)lanes, sizeof *mask);
    int32_t low = sign > 0 ? 0 : (int32_t)(offset - divisor);
    for (int32_t score = low; score <= divisor; score++) {
        scores[score] = score;
        mask[score] = -1;
    }
    score_batch_scale(&(struct score_batch){.lanes = lanes}, mask, offset, sign, divisor, scores);
    for (int32_t score = low; score <= divisor; score++)
        if (scores[score] != MAX_SCORE * (offset + (int64_t)sign * score) / divisor)
            fail_msg("score %d of %d, sign %d: got %d", score, divisor, sign, scores[score]);
    free(scores);
    free(mask);
}

static void scaling_equals_integer_division(void **state)
{
    (void)state;
    struct random random = {1};
    for (int32_t divisor = 1; divisor < 10000; divisor += 1 + (int32_t)random_below(&random, 8)) {
        check_scaling(divisor, +1, 0);
        check_scaling(divisor, -1, divisor + (int64_t)random_below(&random, (uint32_t)divisor + 1));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(shortcuts_do_not_change_attempts),
                                       cmocka_unit_test(scaling_equals_integer_division)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
