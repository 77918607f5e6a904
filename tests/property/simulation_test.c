/* Invariants of every run, checked on random scenarios. `simulation_test FIRST LAST` runs other
 * seeds, and `simulation_test SEED` prints that scenario. */
#include "engine/base/random.h"
#include "engine/cluster/cluster.h"
#include "tests/support/differential.h"
#include "tests/support/fixture.h"
#include "tests/support/random_scenario.h"

#include <stdio.h>

static uint64_t first_seed = 1, last_seed = 160;

/* Bounds runs that never converge, such as that of a pod that its node evicts at once. */
#define HORIZON (20 * MINUTE)

struct test_case {
    uint64_t seed;
    const struct input *input;
    struct simulation_options options;
};

static bool is_extended_seed(uint64_t seed)
{
    return seed % 4 == 1;
}

static void generate_scenario(struct string_buffer *yaml, uint64_t seed)
{
    (is_extended_seed(seed) ? random_scenario_generate_extended : random_scenario_generate)(yaml,
                                                                                            seed);
    if (seed % 5 == 2)
        string_buffer_append(yaml, "---\n{apiVersion: schedsim/v1, kind: Scenario, "
                                   "settings: {kubernetesVersion: '1.37'}}\n");
}

static void run_seed(uint64_t seed, void (*test)(struct test_case *test_case))
{
    struct string_buffer yaml = {0};
    generate_scenario(&yaml, seed);
    struct fixture *sim = fixture_open(string_buffer_get(&yaml), NULL);
    test(&(struct test_case){seed, sim->input, {.scheduler.seed = seed}});
    fixture_close(sim);
    string_buffer_free(&yaml);
}

static void run_all_seeds(void (*test)(struct test_case *test_case))
{
    for (uint64_t seed = first_seed; seed <= last_seed; seed++)
        run_seed(seed, test);
}

static void run_until(const struct test_case *test_case, struct simulation *simulation,
                      int64_t until)
{
    struct error error;
    if (!simulation_run(simulation, until, &error))
        fail_msg("seed %d: %s", (int)test_case->seed, error.text);
}

static struct simulation *open_and_run(const struct test_case *test_case, int64_t until)
{
    struct simulation *simulation = simulation_open(test_case->input, &test_case->options);
    run_until(test_case, simulation, until);
    return simulation;
}

/* Placements */

static int64_t sum_requests(const struct node *node, symbol_t resource)
{
    int64_t sum = 0;
    EACH_IN (pod, &node->pods)
        sum += resource == resource_pods
                   ? 1000
                   : MAX(pod_request((*pod)->spec.resources, resource, REQUEST_TO_FIT), 0);
    return sum;
}

static bool overcommits_node(const struct pod *pod, const struct node *node)
{
    bool over = false;
    EACH (request, pod->requests) {
        symbol_t name = request->resource->name;
        over |= request->to_fit > 0 &&
                sum_requests(node, name) > amounts_get(node->state.allocatable, name);
    }
    return over;
}

static bool has_port_conflict(const struct pod *pod, const struct pod *other)
{
    EACH (port, pod->spec.rules->ports)
        EACH (used, other->spec.rules->ports)
            if (host_ports_conflict(port, used))
                return true;
    return false;
}

/* Considers only the terms that select the namespace of `pod`. */
static bool has_anti_affinity(const struct pod *pod, const struct pod *other)
{
    EACH (term, pod->spec.rules->terms[TERMS_REQUIRED_ANTI_AFFINITY]) {
        symbol_t domain = labels_get(pod->node->state.labels, term->topology_key);
        if (!term->namespaces && !term->namespace_selector &&
            pod_namespace(pod) == pod_namespace(other) &&
            selector_matches(term->selector, other->labels) && domain &&
            domain == labels_get(other->node->state.labels, term->topology_key))
            return true;
    }
    return false;
}

static const char *find_violated_rule(const struct cluster *cluster, const struct pod *pod)
{
    const struct node *node = pod->node;
    const struct pod_rules *rules = pod->spec.rules;
    if (overcommits_node(pod, node))
        return "resources";
    if (!pod_rules_accept_node(rules, node->name, node->state.labels))
        return "node affinity";
    if (taints_find_untolerated(node->state.taints, rules->tolerations))
        return "taints";
    EACH_IN (entry, &cluster->nodes) {
        EACH_IN (other, &(*entry)->pods) {
            if (*other == pod || !node_exists(*entry))
                continue;
            if (*entry == node && has_port_conflict(pod, *other))
                return "ports";
            if (has_anti_affinity(pod, *other) || has_anti_affinity(*other, pod))
                return "anti-affinity";
        }
    }
    return NULL;
}

struct observer_context {
    uint64_t seed;
    struct simulation *simulation;
};

static size_t placement_count, victim_count;

static void check_attempt(void *context, const struct attempt *attempt)
{
    const struct observer_context *observer_context = context;
    const char *rule =
        attempt->node
            ? find_violated_rule(simulation_get_cluster(observer_context->simulation), attempt->pod)
            : NULL;
    if (rule)
        fail_msg("seed %d: the placement of %s disregards %s", (int)observer_context->seed,
                 pod_name(attempt->pod), rule);
    for (size_t i = 0; i < attempt->victim_count; i++)
        assert_true(pod_priority(attempt->victims[i]) < pod_priority(attempt->pod));
    placement_count += attempt->node != NULL;
    victim_count += attempt->victim_count;
}

static void check_placements(struct test_case *test_case)
{
    struct observer_context observer_context = {.seed = test_case->seed};
    test_case->options.observer =
        (struct observer){.context = &observer_context, .on_attempt = check_attempt};
    observer_context.simulation = simulation_open(test_case->input, &test_case->options);
    run_until(test_case, observer_context.simulation, HORIZON);
    simulation_close(observer_context.simulation);
}

static void no_placement_overcommits_a_node_or_breaks_a_rule(void **state)
{
    (void)state;
    run_all_seeds(check_placements);
    assert_true(placement_count >= 10 * (last_seed - first_seed) &&
                victim_count >= last_seed - first_seed);
}

/* Indexes */

static void check_indexes(struct test_case *test_case)
{
    test_case->options.check_indexes = true;
    /* A gang that never fits is retried indefinitely, and each attempt rebuilds every index, so
     * extended scenarios stop soon after their last event. */
    simulation_close(
        open_and_run(test_case, is_extended_seed(test_case->seed) ? 7 * MINUTE : HORIZON));
}

static void every_index_equals_a_rebuild(void **state)
{
    (void)state;
    run_all_seeds(check_indexes);
}

/* Equivalence */

static void describe_pod(struct string_buffer *out, const struct pod *pod)
{
    string_buffer_printf(
        out, "%s %s on %s after %u attempts, %.3f %.3f %.3f: %s", pod_name(pod),
        pod_status_names[pod->status], pod->node ? pod->node->name : "nothing", pod->attempts,
        duration_to_seconds(pod->created_at), duration_to_seconds(pod->scheduled_at),
        duration_to_seconds(pod->ended_at),
        /* A pod that ends while pending keeps the last message that was formatted. */
        pod->message && (pod->node || !pod_has_ended(pod)) ? pod->message : "");
}

/* Closes `a` and `b`. */
static void assert_same_pods(const struct test_case *test_case, struct simulation *a,
                             struct simulation *b)
{
    struct string_buffer first = {0};
    struct string_buffer second = {0};
    for (size_t id = 0; id < MIN(simulation_get_pod_count(a), simulation_get_pod_count(b)); id++) {
        string_buffer_clear(&first);
        string_buffer_clear(&second);
        describe_pod(&first, simulation_get_pod(a, id));
        describe_pod(&second, simulation_get_pod(b, id));
        if (strcmp(string_buffer_get(&first), string_buffer_get(&second)) != 0)
            fail_msg("seed %d:\n%s\n%s", (int)test_case->seed, string_buffer_get(&first),
                     string_buffer_get(&second));
    }
    assert_int_equal(simulation_get_pod_count(a), simulation_get_pod_count(b));
    string_buffer_free(&first);
    string_buffer_free(&second);
    simulation_close(a);
    simulation_close(b);
}

/* Both simulations are open at once, so their addresses differ. */
static void run_twice(struct test_case *test_case)
{
    struct simulation *first = open_and_run(test_case, HORIZON);
    test_case->options.scheduler.record_scores = true;
    assert_same_pods(test_case, first, open_and_run(test_case, HORIZON));
}

static void run_is_deterministic_with_or_without_scores(void **state)
{
    (void)state;
    run_all_seeds(run_twice);
}

static void run_without_shortcuts(struct test_case *test_case)
{
    struct simulation *optimized = open_and_run(test_case, HORIZON);
    test_case->options.scheduler.disable_shortcuts = true;
    assert_same_pods(test_case, optimized, open_and_run(test_case, HORIZON));
}

static void shortcuts_change_nothing(void **state)
{
    (void)state;
    run_all_seeds(run_without_shortcuts);
}

static bool has_creation_retries(const struct simulation *simulation)
{
    for (size_t id = 0; id < simulation_get_pod_count(simulation); id++) {
        const struct pod *pod = simulation_get_pod(simulation, id);
        const struct owner *owner = pod->object->meta.owner;
        if (owner && kind_is_workload(owner->kind) && pod->status == POD_REJECTED)
            return true;
    }
    return false;
}

static size_t autoscaled_count;

/* Each creation retry generates a pod name, and names seed the tie-breaks, so runs with retries are
 * not comparable pod by pod. controller_shortcuts_test.c covers those. */
static void run_without_skipped_scans(struct test_case *test_case)
{
    if (!test_case->input->autoscaler.enabled)
        return;
    /* A change at exactly the time of a scan is a race; this interval avoids those times. */
    struct input input = *test_case->input;
    input.autoscaler.scan_interval = 10 * SECOND + 7;
    test_case->input = &input;
    struct simulation *optimized = open_and_run(test_case, HORIZON);
    if (has_creation_retries(optimized)) {
        simulation_close(optimized);
        return;
    }
    autoscaled_count++;
    test_case->options.without_controller_shortcuts = true;
    assert_same_pods(test_case, optimized, open_and_run(test_case, HORIZON));
}

static void skipped_autoscaler_scans_change_nothing(void **state)
{
    (void)state;
    run_all_seeds(run_without_skipped_scans);
    assert_true(autoscaled_count >= (last_seed - first_seed) / 10);
}

/* Observation */

/* Everything that a run reports, in order. */
struct transcript {
    struct string_buffer text;
    struct simulation *simulation;
    struct random random; /* draws the times of the observations */
};

static void append_attempt(void *context, const struct attempt *attempt)
{
    struct string_buffer *text = &((struct transcript *)context)->text;
    string_buffer_printf(text, "attempt %lld at %lld: %s, %d of %d nodes, %zu victims: %s",
                         (long long)attempt->seq, (long long)attempt->time, pod_name(attempt->pod),
                         attempt->feasible_nodes, attempt->evaluated_nodes, attempt->victim_count,
                         attempt->node ? attempt->node->name : attempt->message);
    for (size_t i = 0; i < attempt->score_count; i++)
        string_buffer_printf(text, " %s=%lld", attempt->scores[i].node->name,
                             (long long)attempt->scores[i].score);
    string_buffer_append(text, "\n");
}

static void append_notice(void *context, int64_t time, const struct notice_kind *kind,
                          const char *text)
{
    if (kind != &notice_stuck_drain || time == HORIZON)
        string_buffer_printf(&((struct transcript *)context)->text, "%s at %lld: %s\n", kind->name,
                             (long long)time, text);
}

static void open_transcript(struct transcript *transcript, struct test_case *test_case)
{
    *transcript = (struct transcript){.random = {test_case->seed}};
    test_case->options.scheduler.record_scores = true;
    test_case->options.observer = (struct observer){
        .context = transcript, .on_attempt = append_attempt, .on_notice = append_notice};
    transcript->simulation = simulation_open(test_case->input, &test_case->options);
}

static void finish_transcript(struct transcript *transcript, const struct test_case *test_case)
{
    run_until(test_case, transcript->simulation, HORIZON);
    for (size_t id = 0; id < simulation_get_pod_count(transcript->simulation); id++) {
        const struct pod *pod = simulation_get_pod(transcript->simulation, id);
        describe_pod(&transcript->text, pod);
        string_buffer_printf(&transcript->text, " (%s)\n", pod->message ? pod->message : "");
    }
    simulation_close(transcript->simulation);
}

/* Scenario events and scans fall on multiples of ten seconds, so most observations do too, or
 * follow them within the first few scheduling attempts. */
static int64_t draw_observation_time(void *context)
{
    struct transcript *transcript = context;
    int64_t now = simulation_get_time(transcript->simulation);
    int64_t periods = now / (10 * SECOND) + 1 + random_below(&transcript->random, 2);
    int64_t next = random_below(&transcript->random, 2)
                       ? periods * 10 * SECOND
                       : now + (1 + random_below(&transcript->random, 3)) * MILLISECOND;
    return next < HORIZON ? next : NEVER;
}

/* `at` expectations are checkpoints; a library's caller runs up to one time after another. */
static void run_with_observations(struct test_case *test_case)
{
    struct transcript unobserved, observed;
    open_transcript(&unobserved, test_case);
    finish_transcript(&unobserved, test_case);
    open_transcript(&observed, test_case);
    if (test_case->seed % 3)
        for (int64_t until = 0; until != NEVER; until = draw_observation_time(&observed))
            run_until(test_case, observed.simulation, until);
    else
        simulation_set_checkpoint(
            observed.simulation,
            (struct checkpoint){.callback = draw_observation_time, .context = &observed});
    finish_transcript(&observed, test_case);
    assert_same_lines(string_buffer_get(&observed.text), string_buffer_get(&unobserved.text),
                      test_case->seed);
    string_buffer_free(&unobserved.text);
    string_buffer_free(&observed.text);
}

static void observing_a_run_changes_nothing(void **state)
{
    (void)state;
    run_all_seeds(run_with_observations);
}

/* Termination */

/* Runs without an end time, and fails if that takes more than a million steps. */
static struct simulation *open_and_complete(const struct test_case *test_case)
{
    struct simulation *simulation = simulation_open(test_case->input, &test_case->options);
    struct error error;
    bool done;
    assert_true(simulation_run_steps(simulation, NEVER, 1000000, &done, &error));
    if (!done)
        fail_msg("seed %d: the run has not ended at %.0fs", (int)test_case->seed,
                 duration_to_seconds(simulation_get_time(simulation)));
    return simulation;
}

static size_t converged_count;

/* Continues a completed run. Unless a controller goes on creating pods, which a run does not wait
 * for, no pod may be bound or end any more. */
static void check_completion(struct test_case *test_case)
{
    struct simulation *simulation = open_and_complete(test_case);
    int64_t end = simulation_get_time(simulation);
    size_t pod_count = simulation_get_pod_count(simulation);
    run_until(test_case, simulation, end + HORIZON);
    if (simulation_get_pod_count(simulation) == pod_count) {
        converged_count++;
        for (size_t id = 0; id < pod_count; id++) {
            const struct pod *pod = simulation_get_pod(simulation, id);
            int64_t last_change = pod_has_ended(pod) ? pod->ended_at : pod->scheduled_at;
            if (last_change != NEVER && last_change > end)
                fail_msg("seed %d: the run ended at %.3fs, but %s became %s at %.3fs",
                         (int)test_case->seed, duration_to_seconds(end), pod_name(pod),
                         pod_status_names[pod->status], duration_to_seconds(last_change));
        }
    }
    simulation_close(simulation);
}

static void every_run_terminates_and_not_prematurely(void **state)
{
    (void)state;
    run_all_seeds(check_completion);
    assert_true(converged_count >= (last_seed - first_seed) / 2);
}

static size_t count_preempted_pods(const struct simulation *simulation)
{
    size_t count = 0;
    for (size_t id = 0; id < simulation_get_pod_count(simulation); id++)
        count += simulation_get_pod(simulation, id)->status == POD_PREEMPTED;
    return count;
}

static void check_livelock(struct test_case *test_case)
{
    struct simulation *simulation = open_and_complete(test_case);
    size_t previous_victim_count = count_preempted_pods(simulation);
    run_until(test_case, simulation, simulation_get_time(simulation) + HORIZON);
    assert_true(count_preempted_pods(simulation) > previous_victim_count);
    simulation_close(simulation);
}

/* Each seed has a pod that preempts indefinitely, with and without a grace period. */
static void preemption_livelock_terminates(void **state)
{
    (void)state;
    run_seed(902, check_livelock);
    run_seed(2340, check_livelock);
}

int main(int argc, char **argv)
{
    if (argc > 1) {
        first_seed = strtoull(argv[1], NULL, 10);
        last_seed = strtoull(argv[argc - 1], NULL, 10);
    }
    if (argc == 2) {
        struct string_buffer yaml = {0};
        generate_scenario(&yaml, first_seed);
        fputs(string_buffer_get(&yaml), stdout);
        string_buffer_free(&yaml);
        return 0;
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_placement_overcommits_a_node_or_breaks_a_rule),
        cmocka_unit_test(every_index_equals_a_rebuild),
        cmocka_unit_test(run_is_deterministic_with_or_without_scores),
        cmocka_unit_test(shortcuts_change_nothing),
        cmocka_unit_test(skipped_autoscaler_scans_change_nothing),
        cmocka_unit_test(observing_a_run_changes_nothing),
        cmocka_unit_test(every_run_terminates_and_not_prematurely),
        cmocka_unit_test(preemption_livelock_terminates),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
