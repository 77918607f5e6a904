/* Endless loops of admission and preemption. */
#include "tests/support/kueue_manifests.h"

/* clang-format off */
#define RECLAIMING(name, cpu) \
    QUEUE(name, QUOTA("main", cpu), "cohortName: all, preemption: {reclaimWithinCohort: Any}")
#define LOOP_QUEUES \
    CLUSTER CONFIGURATION("fairSharing: {}, integrations: {frameworks: [batch/job, pod, deployment]}") \
    RECLAIMING("a", "1") RECLAIMING("b", "1") RECLAIMING("idle", "4") \
    JOB("base", URGENT_IN("b"), "", "2") JOB("preemptor", IN("a") ARRIVES("40s"), "", "4")
#define LOOP_DEPLOYMENT(name, at, cpu) \
    DOCUMENT("apps/v1", "Deployment", name, IN("b") ARRIVES(at), \
             "spec: {selector: {matchLabels: {app: " name "}}, template: {metadata: {labels: {app: " \
             name "}}, " POD_SPEC("cpu: " cpu, "terminationGracePeriodSeconds: 0, ") "}}")
#define LOOP_VICTIMS \
    JOB("small", IN("b") ARRIVES("20s"), "", "1") JOB("large", IN("b") ARRIVES("30s"), "", "3")
/* clang-format on */

/* Compares the workloads that hold quota, as "NAME; ", and closes `sim`. */
static void assert_admitted(struct fixture *sim, const char *expected)
{
    struct string_buffer actual = {0};
    EACH_IN (workload, &get_log(sim)->workloads)
        if ((*workload)->state == KUEUE_ADMITTED)
            string_buffer_printf(&actual, "%s; ", (*workload)->name);
    assert_string_equal(string_buffer_get(&actual), expected);
    string_buffer_free(&actual);
    fixture_close(sim);
}

/* `small` has a lower share than `preemptor`, so it takes back the quota first. The real Kueue
 * repeated this about 30 times in 40 s, and never admitted `preemptor`. */
static void no_workload_of_an_endless_preemption_loop_runs(void **state)
{
    (void)state;
    struct fixture *sim = simulate(YAML(LOOP_QUEUES, LOOP_VICTIMS));
    assert_caveat(sim, "small is admitted and preempted by Kueue in an endless loop");
    assert_caveat(sim, "preemptor preempts a workload that Kueue admits again");
    assert_admitted(sim, "base; ");
}

static void a_change_ends_an_endless_preemption_loop(void **state)
{
    (void)state;
    assert_admitted(
        simulate(YAML(LOOP_QUEUES, LOOP_VICTIMS, EVENTS("{at: 1h, delete: job/preemptor}"))),
        "base; small; large; ");
    assert_admitted(
        simulate(YAML(LOOP_QUEUES, LOOP_VICTIMS,
                      EVENTS("{at: 1h, delete: job/small}, {at: 2h, delete: job/large}"))),
        "base; preemptor; ");
    assert_admitted(
        simulate(YAML(LOOP_QUEUES, LOOP_VICTIMS, QUEUE("c", QUOTA("main", "4"), ""),
                      EVENTS("{at: 1h, patch: job/preemptor, merge: {metadata: {" IN("c") "}}}"))),
        "base; small; large; preemptor; ");
}

/* Each victim is a new pod. */
static void an_endless_preemption_loop_of_replaced_pods_ends_the_run(void **state)
{
    (void)state;
    struct fixture *sim = simulate(YAML(LOOP_QUEUES, LOOP_DEPLOYMENT("small", "20s", "1"),
                                        LOOP_DEPLOYMENT("large", "30s", "3")));
    assert_caveat(sim, "preemptor preempts a workload that Kueue admits again");
    fixture_close(sim);
}

/* The preemptor is admitted each time, and its pod fits no node. */
static void preemptions_between_timeouts_are_no_endless_loop(void **state)
{
    (void)state;
    struct fixture *sim = simulate(
        YAML(CLUSTER, QUEUE("a", QUOTA("main", "20"), PREEMPTS),
             CONFIGURATION(
                 "waitForPodsReady: {timeout: 1m, requeuingStrategy: {backoffLimitCount: 10}}"),
             JOB("victim", IN("a"), "", "1"), JOB("huge", URGENT_IN("a") ARRIVES("1m"), "", "20")));
    assert_int_equal(get_log(sim)->workloads.items[1]->state, KUEUE_DEACTIVATED);
    assert_admitted(sim, "victim; ");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_workload_of_an_endless_preemption_loop_runs),
        cmocka_unit_test(a_change_ends_an_endless_preemption_loop),
        cmocka_unit_test(an_endless_preemption_loop_of_replaced_pods_ends_the_run),
        cmocka_unit_test(preemptions_between_timeouts_are_no_endless_loop),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
