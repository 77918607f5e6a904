/* On random devices and claims, the allocator's shortcuts and caches change no result. */
#include "engine/base/random.h"
#include "engine/cluster/dra/allocator.h"
#include "tests/support/dra_manifests.h"

enum {
    SEED_COUNT = 60,
    NODE_COUNT = 3,
    POD_COUNT = 24,
};

#define DRAW_ONE_OF(rng, ...) draw_one_of(rng, (const char *const[]){__VA_ARGS__, NULL})

static const char *draw_one_of(struct random *rng, const char *const *options)
{
    uint32_t count = 0;
    while (options[count])
        count++;
    return options[random_below(rng, count)];
}

static void append_device(struct string_buffer *yaml, struct random *rng, uint32_t index,
                          bool has_later_features)
{
    string_buffer_printf(yaml, "{name: g%u, attributes: {a: {int: %u}, ", index,
                         random_below(rng, 2));
    if (random_below(rng, 30))
        string_buffer_printf(yaml, "b: {int: %u}", random_below(rng, 3));
    string_buffer_printf(
        yaml, "}, %s}, ",
        !has_later_features
            ? ""
            : DRAW_ONE_OF(rng, "", "", "", "taints: [{key: k, effect: NoSchedule}]",
                          "consumesCounters: [{counterSet: s, counters: {c: {value: 2}}}]",
                          ("allowMultipleAllocations: true, capacity: {m: {value: 4, "
                           "requestPolicy: {default: 2}}}")));
}

static void append_node(struct string_buffer *yaml, struct random *rng, int node,
                        bool has_later_features)
{
    string_buffer_printf(yaml, NODE("n%d", "cpu: 4"), node);
    for (int slice = 0; slice <= has_later_features; slice++) {
        string_buffer_printf(yaml,
                             "---\n{apiVersion: resource.k8s.io/v1, kind: ResourceSlice, metadata: "
                             "{name: s%d-%d}, spec: {driver: d.io, pool: {name: p%d, "
                             "resourceSliceCount: %d}, ",
                             node, slice, node, 1 + has_later_features);
        string_buffer_printf(yaml, node ? "nodeName: n%d, " : "allNodes: true, ", node);
        if (slice) {
            string_buffer_append(yaml,
                                 "sharedCounters: [{name: s, counters: {c: {value: 3}}}]}}\n");
            continue;
        }
        string_buffer_append(yaml, "devices: [");
        for (uint32_t count = node ? 3 + random_below(rng, 5) : 2; count; count--)
            append_device(yaml, rng, count, has_later_features);
        string_buffer_append(yaml, "]}}\n");
    }
}

static void append_request_fields(struct string_buffer *yaml, struct random *rng)
{
    string_buffer_printf(yaml, "deviceClassName: gpu, %s",
                         DRAW_ONE_OF(rng, "", "", "", "", "count: 2, ", "count: 2, ", "count: 3, ",
                                     "allocationMode: All, "));
    string_buffer_append(yaml,
                         DRAW_ONE_OF(rng, "", "", SELECTOR("device.attributes['d.io'].a == 0"),
                                     SELECTOR("device.attributes['d.io'].b > 0")));
}

static void append_pod(struct string_buffer *yaml, struct random *rng, int pod,
                       bool has_later_features)
{
    string_buffer_printf(yaml,
                         "---\n{apiVersion: resource.k8s.io/v1, kind: ResourceClaim, metadata: "
                         "{name: c%d}, spec: {devices: {requests: [",
                         pod);
    for (uint32_t request = 0, count = 1 + random_below(rng, 3); request < count; request++) {
        bool is_prioritized = !random_below(rng, 4);
        string_buffer_printf(yaml, "{name: r%u, %s", request,
                             is_prioritized ? "firstAvailable: [{name: x, " : "exactly: {");
        if (is_prioritized) {
            append_request_fields(yaml, rng);
            string_buffer_append(yaml, "}, {name: z, ");
        } else if (!random_below(rng, 8)) {
            string_buffer_append(yaml, "adminAccess: true, ");
        }
        append_request_fields(yaml, rng);
        string_buffer_append(yaml, is_prioritized ? "}]}, " : "}}, ");
    }
    string_buffer_printf(yaml, "], constraints: [%s]}}}\n",
                         DRAW_ONE_OF(rng, "", "", "{matchAttribute: d.io/a}",
                                     "{matchAttribute: d.io/b, requests: [r0]}",
                                     has_later_features ? "{distinctAttribute: d.io/b}" : ""));
    uint32_t first_claim = random_below(rng, (uint32_t)pod + 1);
    string_buffer_printf(yaml,
                         POD_WITH("p%d", ARRIVES_LASTS("%ds", "3s"), "",
                                  "resourceClaims: [{name: a, resourceClaimName: c%u}, "
                                  "{name: b, resourceClaimName: c%d}]"),
                         pod, pod, first_claim % 3 ? (uint32_t)pod : first_claim, pod);
}

static struct fixture *open_random_scenario(uint64_t seed, bool disable_shortcuts)
{
    struct random rng = {hash_mix(seed, 0)};
    struct string_buffer yaml = {0};
    bool has_later_features = seed % 2;
    string_buffer_printf(&yaml,
                         SCENARIO("settings: {kubernetesVersion: '%s'}") DEVICE_CLASS("gpu", ""),
                         has_later_features ? "1.36" : "1.34");
    for (int node = 0; node < NODE_COUNT; node++)
        append_node(&yaml, &rng, node, has_later_features);
    for (int pod = 0; pod < POD_COUNT; pod++)
        append_pod(&yaml, &rng, pod, has_later_features);
    struct fixture *sim = fixture_open(
        string_buffer_get(&yaml),
        &(struct simulation_options){.scheduler.disable_shortcuts = disable_shortcuts});
    string_buffer_free(&yaml);
    return sim;
}

/* Searches `node` for the claims of `pod` with and without shortcuts, and returns the status. */
static enum allocation_status compare_searches(const struct cluster *cluster, const struct pod *pod,
                                               const struct node *node)
{
    struct allocator allocators[] = {{.cluster = cluster},
                                     {.cluster = cluster, .disable_shortcuts = true}};
    enum allocation_status statuses[2];
    const struct pod_claims *claims = dra_find_pod_claims(cluster->dra, pod);
    for (size_t i = 0; i < COUNT_OF(allocators); i++) {
        EACH (claim, claims)
            if (*claim)
                VECTOR_PUSH(&allocators[i].claims, *claim);
        statuses[i] = allocator_search(&allocators[i], node);
    }
    assert_int_equal(statuses[0], statuses[1]);
    assert_string_equal(string_buffer_get(&allocators[0].message),
                        string_buffer_get(&allocators[1].message));
    assert_int_equal(allocators[0].choices.count, allocators[1].choices.count);
    for (uint32_t i = 0; i < allocators[0].choices.count; i++) {
        assert_ptr_equal(allocators[0].choices.items[i].device,
                         allocators[1].choices.items[i].device);
        assert_ptr_equal(allocators[0].choices.items[i].subrequest,
                         allocators[1].choices.items[i].subrequest);
    }
    allocator_free(&allocators[0]);
    allocator_free(&allocators[1]);
    return statuses[0];
}

static void pruning_finds_the_same_solution_or_error(void **state)
{
    (void)state;
    int status_counts[ALLOCATION_UNSUPPORTED + 1] = {0};
    for (uint64_t seed = 0; seed < SEED_COUNT; seed++) {
        struct fixture *sim = open_random_scenario(seed, false);
        fixture_run(sim, seed % 4 < 2 ? "23s" : "40s");
        const struct cluster *cluster = simulation_get_cluster(sim->simulation);
        for (size_t id = 0; id < POD_COUNT; id++)
            EACH_IN (node, &cluster->nodes)
                status_counts[compare_searches(cluster, simulation_get_pod(sim->simulation, id),
                                               *node)]++;
        fixture_close(sim);
    }
    assert_true(status_counts[ALLOCATION_SUCCESS] > 500 && status_counts[ALLOCATION_NO_FIT] > 500 &&
                status_counts[ALLOCATION_ERROR] > 100);
}

static void cached_results_change_no_placement(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < SEED_COUNT; seed++) {
        struct fixture *cached = open_random_scenario(seed, false);
        struct fixture *plain = open_random_scenario(seed, true);
        fixture_run(cached, "40s");
        fixture_run(plain, "40s");
        for (size_t id = 0; id < POD_COUNT; id++) {
            const struct pod *a = simulation_get_pod(cached->simulation, id);
            const struct pod *b = simulation_get_pod(plain->simulation, id);
            assert_int_equal(a->scheduled_at, b->scheduled_at);
            assert_string_equal(a->node ? a->node->name : "", b->node ? b->node->name : "");
        }
        fixture_close(cached);
        fixture_close(plain);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pruning_finds_the_same_solution_or_error),
        cmocka_unit_test(cached_results_change_no_placement),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
