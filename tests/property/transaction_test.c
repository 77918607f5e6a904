/* A rollback must equal never having begun. Each random scenario runs twice, once interrupted by
 * random transactions. `transaction_test FIRST LAST` tests other seeds. */
#include "engine/base/random.h"
#include "engine/cluster/storage/storage.h"
#include "engine/scheduler/trial_placement.h"
#include "engine/simulation/internal.h"
#include "tests/support/fixture.h"
#include "tests/support/random_scenario.h"

#define HORIZON (10 * MINUTE)
#define TRANSACTION_INTERVAL (13 * SECOND)

enum {
    OPERATIONS_PER_SAVEPOINT = 8,
    MAX_SAVEPOINT_DEPTH = 2,
};

static uint64_t first_seed = 1, last_seed = 30;

/* Shared GPUs, an available volume and duplicate host ports, which random scenarios lack. */
#define GPU_POD(name, milli, duration)                                                             \
    POD_WITH(name,                                                                                 \
             "annotations: {alibabacloud.com/gpu-count: '1', alibabacloud.com/gpu-milli: '" milli  \
             "', schedsim/duration: " duration "}",                                                \
             "cpu: 100m", "nodeName: gpu")
#define PORT_POD(name)                                                                             \
    DOCUMENT("v1", "Pod", name, "",                                                                \
             "spec: {nodeName: gpu, containers: [{name: c, image: i, ports: [{containerPort: 80, " \
             "hostPort: 80}]}]}")

static const char *const extra_documents[] = {
    NODE("gpu", "cpu: 4, memory: 8Gi, alibabacloud.com/gpu-count: 3, "
                "alibabacloud.com/gpu-milli: 3000"),
    /* Once gpu-a has ended, gpu-c is no longer on the device that best fit would select. */
    GPU_POD("gpu-a", "700", "1m"),
    GPU_POD("gpu-b", "600", "1h"),
    GPU_POD("gpu-c", "300", "1h"),
    PORT_POD("port-a"),
    PORT_POD("port-b"),
    DOCUMENT("v1", "PersistentVolume", "static", "",
             "spec: {storageClassName: zonal, accessModes: [ReadWriteOnce], "
             "capacity: {storage: 1Gi}, csi: {driver: disk.a.io, volumeHandle: h}}"),
};

struct test_run {
    uint64_t seed;
    struct random random;
    struct simulation *simulation;
    struct cluster *cluster;
    struct cluster_transaction transaction;
};

/* Totals over all seeds, to verify that the operations reach the trackers. */
static size_t reservation_count, gpu_unbind_count;

static void describe_node(struct string_buffer *out, const struct cluster *cluster,
                          const struct node *node)
{
    string_buffer_printf(out, "\n%s:", node->name);
    EACH_IN (pod, &node->pods)
        string_buffer_printf(out, " %s/%x", pod_name(*pod),
                             (unsigned)gpus_get_pod_devices(cluster, *pod));
    EACH_IN (port, &node->ports)
        string_buffer_printf(out, " port %d", (int)port->port);
}

/* Returns a hash of the storage bindings that does not depend on the maps' iteration order. */
static uint64_t hash_bindings(const struct storage *storage)
{
    uint64_t hash = 0;
    EACH_ENTRY (entry, &storage->claims) {
        const struct claim *claim = entry->value;
        if (claim->selected_node)
            hash += hash_mix(hash_string(claim->name), hash_string(claim->selected_node));
        EACH_IN (volume, &claim->reserved)
            hash += hash_mix(hash_string(claim->name), hash_string((*volume)->name));
    }
    return hash;
}

static void describe_state(struct string_buffer *out, const struct simulation *simulation)
{
    const struct cluster *cluster = simulation_get_cluster(simulation);
    string_buffer_printf(out, "bindings %llx", (unsigned long long)hash_bindings(cluster->storage));
    EACH_IN (node, &cluster->nodes)
        if (node_exists(*node))
            describe_node(out, cluster, *node);
    for (size_t id = 0; id < simulation_get_pod_count(simulation); id++) {
        const struct pod *pod = simulation_get_pod(simulation, id);
        string_buffer_printf(out, "\n%s %s on %s, %u attempts, %lld to %lld", pod_name(pod),
                             pod_status_names[pod->status], pod->node ? pod->node->name : "-",
                             pod->attempts, (long long)pod->scheduled_at, (long long)pod->ended_at);
    }
}

/* Frees `actual` and `expected`. */
static void assert_same_text(const struct test_run *run, struct string_buffer *actual,
                             struct string_buffer *expected)
{
    const char *actual_text = string_buffer_get(actual);
    const char *expected_text = string_buffer_get(expected);
    size_t offset = 0;
    while (actual_text[offset] && actual_text[offset] == expected_text[offset])
        offset++;
    size_t start = offset - MIN(offset, 60);
    if (actual_text[offset] != expected_text[offset])
        fail_msg("seed %d at %.0fs: got\n%.200s\nexpected\n%.200s", (int)run->seed,
                 duration_to_seconds(run->cluster->now), actual_text + start,
                 expected_text + start);
    string_buffer_free(actual);
    string_buffer_free(expected);
}

/* Frees `expected`. */
static void assert_state(const struct test_run *run, struct string_buffer *expected)
{
    struct string_buffer actual = {0};
    describe_state(&actual, run->simulation);
    assert_same_text(run, &actual, expected);
    struct error error;
    if (!cluster_check(run->cluster, &error))
        fail_msg("seed %d: %s", (int)run->seed, error.text);
}

/* Describes what the next scheduling cycle would see: the scan order and the image counts. */
static void describe_next_cycle(struct string_buffer *out, struct cluster *cluster)
{
    cluster_begin_cycle(cluster);
    for (int position = 0; position < cluster->columns.count; position++) {
        const struct node *node = cluster->columns.nodes[position];
        string_buffer_printf(out, " %s", node->name);
        EACH (entry, node->state.images) {
            const struct image *image = images_find(&cluster->images, entry->name);
            string_buffer_printf(out, ":%d", node_counts_get(&image->snapshot_counts, node));
        }
    }
}

static void assert_same_next_cycle(const struct test_run *run, struct cluster *reference)
{
    struct string_buffer expected = {0};
    struct string_buffer actual = {0};
    describe_next_cycle(&expected, reference);
    describe_next_cycle(&actual, run->cluster);
    assert_same_text(run, &actual, &expected);
}

static void place_pod(struct test_run *run, const struct pod *pod)
{
    uint64_t bindings = hash_bindings(run->cluster->storage);
    scheduler_place_in_transaction(simulation_get_scheduler(run->simulation), &run->transaction,
                                   pod, pod->node, PLACEMENT_RESERVE);
    reservation_count += hash_bindings(run->cluster->storage) != bindings;
}

static void apply_random_operation(struct test_run *run)
{
    struct cluster_transaction *transaction = &run->transaction;
    struct node *node =
        run->cluster->nodes.items[random_below(&run->random, run->cluster->nodes.count)];
    uint32_t pod_count = (uint32_t)simulation_get_pod_count(run->simulation);
    struct pod *pod = simulation_get_pod(run->simulation, random_below(&run->random, pod_count));
    uint32_t operation = random_below(&run->random, 7);
    if (operation == 0 && node_exists(node)) {
        cluster_transaction_add_node(transaction, node->state);
    } else if (operation == 1 && node->pods.count) {
        struct pod *unbound = node->pods.items[random_below(&run->random, node->pods.count)];
        gpu_unbind_count += unbound->spec.rules->gpu != NULL;
        cluster_transaction_unbind_pod(transaction, unbound);
    } else if (operation == 2 && node_exists(node)) {
        cluster_transaction_assume_pod(transaction, cluster_transaction_add_pod(transaction, pod),
                                       node);
    } else if (operation == 3 && node_exists(node)) {
        struct node_state state = node->state;
        state.labels = NULL;
        cluster_transaction_update_node(transaction, node, state);
    } else if (!pod_has_ended(pod)) {
        place_pod(run, pod);
    }
}

/* Applies random operations, with a nested savepoint that is rolled back halfway through. */
static void apply_random_operations(struct test_run *run, int depth)
{
    for (int i = 0; i < OPERATIONS_PER_SAVEPOINT; i++) {
        apply_random_operation(run);
        if (i != OPERATIONS_PER_SAVEPOINT / 2 || depth == MAX_SAVEPOINT_DEPTH)
            continue;
        struct string_buffer expected = {0};
        describe_state(&expected, run->simulation);
        uint32_t savepoint = cluster_transaction_savepoint(&run->transaction);
        apply_random_operations(run, depth + 1);
        cluster_transaction_rollback_to(&run->transaction, savepoint);
        assert_state(run, &expected);
    }
}

static void run_until(struct simulation *simulation, int64_t until)
{
    struct error error;
    if (!simulation_run(simulation, until, &error))
        fail_msg("%s", error.text);
}

static void run_seed(uint64_t seed)
{
    struct string_buffer yaml = {0};
    random_scenario_generate(&yaml, seed);
    for (size_t i = 0; i < COUNT_OF(extra_documents); i++)
        string_buffer_append(&yaml, extra_documents[i]);
    struct fixture *fixture = fixture_open(string_buffer_get(&yaml), NULL);
    /* The autoscaler has transactions of its own, and scans whenever a version counter changes. */
    const struct simulation_options options = {.scheduler.seed = seed, .without_autoscaler = true};
    struct simulation *reference = simulation_open(fixture->input, &options);
    struct test_run run = {
        seed, {hash_mix(seed, 1)}, .simulation = simulation_open(fixture->input, &options)};
    run.cluster = run.simulation->cluster;
    for (int64_t until = 0; until < HORIZON; until += TRANSACTION_INTERVAL) {
        run_until(reference, until);
        run_until(run.simulation, until);
        cluster_transaction_begin(&run.transaction, run.cluster);
        apply_random_operations(&run, 0);
        cluster_transaction_rollback(&run.transaction);
        struct string_buffer expected = {0};
        describe_state(&expected, reference);
        assert_state(&run, &expected);
        assert_same_next_cycle(&run, reference->cluster);
    }
    simulation_close(run.simulation);
    simulation_close(reference);
    fixture_close(fixture);
    string_buffer_free(&yaml);
}

static void rollback_equals_never_having_begun(void **state)
{
    (void)state;
    for (uint64_t seed = first_seed; seed <= last_seed; seed++)
        run_seed(seed);
    assert_true(reservation_count > 0);
    assert_true(gpu_unbind_count > 0);
}

int main(int argc, char **argv)
{
    if (argc > 1) {
        first_seed = strtoull(argv[1], NULL, 10);
        last_seed = strtoull(argv[argc - 1], NULL, 10);
    }
    const struct CMUnitTest tests[] = {cmocka_unit_test(rollback_equals_never_having_begun)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
