"""The results, verdicts and explanations of runs with Kueue's queues."""
import json
import random
import re
import unittest

from support import ProgramTest, node, pod

GROUP = "kueue.x-k8s.io"


def make_kueue_object(kind, name, spec="{}"):
    return (f"---\n{{apiVersion: {GROUP}/v1beta2, kind: {kind}, metadata: {{name: {name}}},"
            f" spec: {spec}}}\n")


def make_queue(name, cpu, fields="", quota_fields=""):
    """A ClusterQueue in the cohort `all`, and the LocalQueue `name`-local."""
    return make_kueue_object("ClusterQueue", name, (
        f"{{{fields} cohortName: all, namespaceSelector: {{}}, resourceGroups: [{{coveredResources:"
        f" [cpu], flavors: [{{name: standard, resources: [{{{quota_fields} name: cpu,"
        f" nominalQuota: {cpu}}}]}}]}}]}}"
    )) + make_kueue_object("LocalQueue", f"{name}-local", f"{{clusterQueue: {name}}}")


def make_job(name, queue, cpu, at="0s", duration=None):
    annotations = f"schedsim/duration: {duration}" if duration else ""
    return (f"---\n{{apiVersion: batch/v1, kind: Job, metadata: {{name: {name}, annotations:"
            f" {{schedsim/at: {at}}}, labels: {{{GROUP}/queue-name: {queue}-local}}}}, spec:"
            f" {{template: {{metadata: {{annotations: {{{annotations}}}}}, spec: {{restartPolicy:"
            " Never, terminationGracePeriodSeconds: 0, containers: [{name: main, image: app,"
            f" resources: {{requests: {{cpu: {cpu}}}}}}}]}}}}}}}}\n")


def make_scenario(fields):
    return f"---\n{{apiVersion: schedsim/v1, kind: Scenario, metadata: {{name: s}}, {fields}}}\n"


FLAVOR = make_kueue_object("ResourceFlavor", "standard")
CLUSTER = node("worker", "64") + FLAVOR
SEQUENTIAL = (CLUSTER + make_queue("a", 4) + make_job("first", "a", 4, duration="100s")
              + make_job("second", "a", 4, "10s", "100s"))
BLOCKED = (CLUSTER + make_queue("a", 4) + make_job("first", "a", 3)
           + make_job("second", "a", 3, "10s"))


class QueueTest(ProgramTest):
    def run_json(self, *arguments, status=0):
        return json.loads(self.schedsim(*arguments, "--json", status=status).stdout)


class Results(QueueTest):
    def test_a_pod_wait_includes_the_time_of_its_job_in_the_queue(self):
        self.simulate(self.write("in.yaml", SEQUENTIAL))
        self.assertEqual(self.rows("SELECT workload, round(wait), cluster_queue FROM pods"),
                         [("first", 0, "a"), ("second", 91, "a")])
        self.assertEqual(self.rows("SELECT round(value) FROM metrics WHERE name = 'wait_max'"
                                   " UNION SELECT round(wait_max) FROM queues"
                                   " UNION SELECT round(max(max)) FROM waits_by_workload"), [(91,)])

    def test_borrowing_and_evictions_are_measured_for_each_queue(self):
        summary = self.simulate(self.write("in.yaml", (
            CLUSTER + make_queue("a", 4) + make_job("borrower", "a", 8)
            + make_queue("b", 4, "preemption: {reclaimWithinCohort: Any},")
            + make_job("owner", "b", 2, "1000s"))), "--until", "4000s")
        self.assertEqual(self.rows(
            "SELECT name, admitted, not_admitted, evictions, round(wait_max / 100),"
            " round(utilization, 3), round(borrowed, 2) FROM queues"),
            [("a", 1, 1, 1, 30, 0.5, 0.5), ("b", 1, 0, 0, 0, 0.375, 0)])
        self.assertEqual(self.rows("SELECT peak_used, peak_borrowed, round(mean_used), used"
                                   " FROM queue_quotas WHERE cluster_queue = 'a'"), [(8, 4, 2, 0)])
        self.assertEqual(
            self.rows("SELECT time, workload, reason, preemptor_queue FROM queue_evictions"),
            [(1000, "borrower", "InCohortReclamation", "b")])
        self.assertIn("some workloads are not admitted", summary)
        self.assertIn("Evictions from queues: 1 InCohortReclamation", summary)
        self.schedsim("report", "run.db", "-o", "run.html")
        self.assertRegex((self.directory / "run.html").read_text(),
                         "(?s)Usage of cpu over nominal quota.*InCohortReclamation.*borrower")

    def test_a_workload_that_quota_admits_and_no_node_fits_is_shown(self):
        summary = self.simulate(self.write(
            "in.yaml",
            node("worker", "4") + FLAVOR + make_queue("a", 8) + make_job("large", "a", 6)))
        self.assertIn("no node fitted: 1 workload during the run, 1 at the end, such as Job "
                      "default/large", summary)

    def test_a_run_without_kueue_has_no_queue_metrics(self):
        summary = self.simulate(self.write("in.yaml", node("worker") + pod("p")))
        self.assertNotIn("Queue", summary)
        self.assertEqual(self.rows("SELECT value FROM metrics WHERE name = 'not_admitted'"),
                         [(None,)])

    def test_diff_compares_each_queue(self):
        self.schedsim("run", self.write("a.yaml", SEQUENTIAL), "-o", "a.db")
        self.schedsim("run", "a.yaml", self.write("b.yaml", make_queue("a", 8)), "-o", "b.db")
        pair = self.run_json("diff", "a.db", "b.db", status=1)["metrics"]["queue/a/wait_max"]
        self.assertEqual((round(pair["a"]), pair["b"]), (91, 0))
        self.assertRegex(self.schedsim("diff", "a.db", "b.db", status=1).stdout,
                         r"Longest wait \(queue a\) +1m31s +0s")

    def test_usage_equals_the_requests_of_the_pods_in_random_runs(self):
        for seed in range(8):
            self.simulate(self.write("in.yaml", make_random_input(seed)), "--until", "1h")
            for queue, cpu_seconds in self.rows(
                    "SELECT cluster_queue, total(cpu * (coalesce(ended_at, 3600) - created_at))"
                    " FROM pods GROUP BY 1"):
                [(mean,)] = self.rows(
                    f"SELECT mean_used FROM queue_quotas WHERE cluster_queue = '{queue}'")
                self.assertAlmostEqual(mean * 3600, cpu_seconds, delta=1, msg=f"seed {seed}")

    def test_a_long_run_writes_each_decision_and_one_sample_for_each_instant(self):
        """Rows are written in batches while the run advances, and a patch rebuilds the queues."""
        job_count = 700
        patches = ", ".join(f"{{at: {seconds}s, patch: clusterqueue/a, merge: {{metadata: {{labels:"
                            f" {{round: r{seconds}}}}}}}}}" for seconds in range(100, 70000, 7000))
        self.simulate(self.write("in.yaml", (
            CLUSTER + make_queue("a", 0) + make_job("borrower", "a", 4)
            + make_queue("b", 4, "preemption: {reclaimWithinCohort: Any},")
            + "".join(make_job(f"job-{index}", "b", 4, f"{100 * (index + 1)}s", "50s")
                      for index in range(job_count))
            + make_scenario(f"events: [{patches}]"))))
        self.assertEqual(
            self.rows("SELECT action, count(*) FROM admissions GROUP BY 1"),
            [("admitted", 2 * job_count + 1), ("evicted", job_count), ("finished", job_count)])
        self.assertEqual(self.rows("SELECT time, preemptor FROM queue_evictions"),
                         [(100 * (index + 1), f"job-{index}") for index in range(job_count)])
        self.assertEqual(self.rows("SELECT time FROM queue_usage GROUP BY time, cluster_queue"
                                   " HAVING count(*) > 1"), [])
        self.assertEqual(
            self.rows("SELECT time, nominal FROM queue_usage WHERE cluster_queue = 'b' AND used"),
            [(100 * (index + 1), 4) for index in range(job_count)])


def make_random_input(seed):
    generator = random.Random(seed)
    text = CLUSTER + "".join(make_queue(name, generator.randint(2, 6), generator.choice([
        "", "queueingStrategy: StrictFIFO,", "preemption: {reclaimWithinCohort: Any},"]),
        generator.choice(["", "borrowingLimit: 1,", "lendingLimit: 1,"])) for name in "abc")
    return text + "".join(
        make_job(f"job-{index}", generator.choice("abc"), generator.randint(1, 4),
                 f"{index * 100}s", f"{generator.randint(300, 5000)}s") for index in range(20))


class Updates(QueueTest):
    """`first` uses the whole quota, and `second` can preempt it only with a higher priority."""

    SETUP = (CLUSTER + make_queue("a", 4, "preemption: {withinClusterQueue: LowerPriority},")
             + "".join(f"---\n{{apiVersion: {GROUP}/v1beta2, kind: WorkloadPriorityClass,"
                       f" metadata: {{name: p{value}}}, value: {value}}}\n" for value in range(3)))
    LABELS = f"{GROUP}/priority-class: p1, {GROUP}/queue-name"
    SECOND = make_job("second", "a", 4, "10s").replace(f"{GROUP}/queue-name", LABELS)
    POD_SPEC = ("{terminationGracePeriodSeconds: 0, containers: [{name: main, image: app,"
                " resources: {requests: {cpu: 4}}}]}")
    FIRST_JOB = make_job("first", "a", 4).replace(f"{GROUP}/queue-name", LABELS)

    def make_first_pod(self, labels="", annotations=""):
        return (f"---\n{{apiVersion: v1, kind: Pod, metadata: {{name: first, labels: {{{labels}"
                f" {self.LABELS}: a-local}}, annotations: {{{annotations}}}}},"
                f" spec: {self.POD_SPEC}}}\n")

    def simulate_patches(self, first, *patches):
        """`patches` are (seconds, target, merge)."""
        events = ", ".join(f"{{at: {seconds}s, patch: {target}, merge: {merge}}}"
                           for seconds, target, merge in patches)
        return self.simulate(self.write("in.yaml", self.SETUP + first + self.SECOND
                                        + make_scenario(f"events: [{events}]")), "--until", "200s")

    def make_label_patch(self, key, value):
        return f"{{metadata: {{labels: {{{GROUP}/{key}: {value}}}}}}}"

    def test_a_lowered_priority_makes_an_admitted_workload_a_victim(self):
        workload = make_kueue_object("Workload", "first", (
            f"{{queueName: a-local, priority: 1, priorityClassRef: {{group: {GROUP}, kind:"
            " WorkloadPriorityClass, name: p1}, podSets: [{name: main, count: 1, template:"
            f" {{spec: {self.POD_SPEC}}}}}]}}"))
        label_patch = self.make_label_patch("priority-class", "p0")
        for first, target, merge in ((self.FIRST_JOB, "job/first", label_patch),
                                     (self.make_first_pod(), "pod/first", label_patch),
                                     (workload, "workload/first", "{spec: {priority: 0}}")):
            with self.subTest(target):
                self.simulate_patches(first, (100, target, merge))
                self.assertEqual(self.rows("SELECT time, workload FROM queue_evictions"),
                                 [(101, "first")])

    def test_a_lowered_priority_lets_a_waiting_workload_preempt_while_it_borrows(self):
        """The usage that `large` outranks does not change, but that which `small` outranks does."""
        def make_prioritized_job(name, queue, cpu, priority, at):
            return make_job(name, queue, cpu, at).replace(
                f"{GROUP}/queue-name", self.LABELS.replace("p1", priority))

        self.simulate(self.write("in.yaml", (
            self.SETUP + make_queue("lender", 1) + make_queue("b", 0) + make_queue("c", 0, (
                "preemption: {reclaimWithinCohort: Any,"
                " borrowWithinCohort: {policy: LowerPriority}},"))
            + make_prioritized_job("lowest", "b", 1, "p0", "0s")
            + make_prioritized_job("lowered", "b", 4, "p1", "0s")
            + make_prioritized_job("large", "c", 6, "p2", "10s")
            + make_prioritized_job("small", "c", 3, "p1", "10s")
            + make_scenario("events: [{at: 100s, patch: job/lowered, merge: "
                            + self.make_label_patch("priority-class", "p0") + "}]")
        )), "--until", "200s")
        self.assertEqual(
            self.rows("SELECT time, workload, reason, preemptor FROM queue_evictions"),
            [(101, "lowered", "InCohortReclaimWhileBorrowing", "small")])

    def test_a_raised_priority_protects_an_admitted_job(self):
        patch = self.make_label_patch("priority-class", "p2")
        self.simulate_patches(self.FIRST_JOB, (50, "job/first", patch), (100, "job/second", patch))
        self.assertEqual(self.rows("SELECT workload, action FROM admissions"),
                         [("first", "admitted")])

    def test_a_gated_pod_moves_to_another_queue(self):
        self.simulate_patches(self.make_first_pod().replace("a-local", "missing"),
                              (5, "pod/first", self.make_label_patch("queue-name", "a-local")))
        self.assertEqual(self.rows("SELECT time, workload FROM admissions"), [(5, "first")])

    def test_a_change_that_is_not_applied_is_a_caveat(self):
        self.assertIn("which Kueue rejects", self.simulate_patches(
            self.FIRST_JOB, (100, "job/first", self.make_label_patch("queue-name", "other"))))
        member = self.make_first_pod(f"{GROUP}/pod-group-name: group,",
                                     f"{GROUP}/pod-group-total-count: '1'")
        self.assertIn("not modelled for a group", self.simulate_patches(
            member, (100, "pod/first", self.make_label_patch("priority-class", "p0"))))


class Sweeps(QueueTest):
    def test_vary_changes_a_quota_and_merged_shards_keep_each_queue(self):
        arguments = ("sweep", self.write("in.yaml", SEQUENTIAL), "--seeds", "6",
                     "--vary", "clusterqueue/a/cpu=4,8")
        variants = self.run_json(*arguments, "-o", "whole.db")["variants"]
        self.assertEqual([(round(each["metrics"]["queue/a/wait_max"]["mean"]),
                           each["metrics"]["queue/a/wait_max"]["significant"])
                          for each in variants], [(91, False), (0, True)])
        for shard in "12":
            self.schedsim(*arguments, "--shard", f"{shard}/2", "-o", f"{shard}.db")
        self.assertEqual(self.run_json("merge", "1.db", "2.db", "-o", "merged.db")["variants"],
                         variants)
        self.assertIn("has queue/a/wait_max 1m31s", self.schedsim(
            *arguments, "--fail-if", "queue/a/wait_max>1m", status=1).stdout)
        self.assertIn("no run has that metric",
                      self.expect_error(*arguments, "--fail-if", "queue/z/wait_max>1m"))

    def test_the_wait_of_each_queue_is_printed_for_few_and_for_many_variants(self):
        self.write("in.yaml", SEQUENTIAL + make_queue("b", 0))
        for values, pattern in (("4,8", r"\(queue a\) +1m31s +0s"),
                                ("4,5,6,8", r"(?s)\(queue a\).*\(queue b\).*cpu=6 +1m31s")):
            self.assertRegex(self.schedsim("sweep", "in.yaml", "--seeds", "1", "--vary",
                                           f"clusterqueue/a/cpu={values}").stdout, pattern)

    def test_a_variant_that_admits_less_fails_any_condition(self):
        self.assertIn("not_admitted>+0", self.schedsim(
            "sweep", self.write("in.yaml", SEQUENTIAL), "--seeds", "1", "--fail-if", "pending>0",
            "--vary", "clusterqueue/a/standard/cpu=4,3500m", status=1).stdout)

    def test_vary_names_the_cause_of_a_bad_quota(self):
        self.write("in.yaml", SEQUENTIAL)
        for spec, message in (("z/cpu=1", "no ClusterQueue 'z'"), ("a/cpu=-1", "a quantity"),
                              ("a/memory=1Gi", "(standard/cpu), got 'memory'")):
            self.assertIn(message, self.expect_error("sweep", "in.yaml", "--vary",
                                                     f"clusterqueue/{spec}"))


class Verdicts(QueueTest):
    def run_test(self, expectations, status):
        self.write("in.yaml", BLOCKED + make_scenario(f"expect: [{expectations}]"))
        return self.schedsim("test", "in.yaml", "--seeds", "1", status=status).stdout

    def test_a_workload_that_is_never_admitted_fails_unless_it_is_expected(self):
        self.assertIn("Job default/second: not admitted", self.run_test("{pending: 0}", 1))
        self.run_test("{pods: {workload: job/first}, notAdmitted: 0}", 1)
        self.run_test("{pods: {queue: a}, notAdmitted: 1, running: 1}", 0)
        self.run_test("{pods: {queue: a-local}, notAdmitted: 1}", 0)

    def test_a_wait_limit_counts_a_job_without_pods(self):
        self.assertIn("never placed",
                      self.run_test("{pods: {queue: a}, notAdmitted: 1, wait: {max: 1h}}", 1))

    def test_an_unknown_queue_selects_nothing(self):
        self.assertIn("no pod is selected",
                      self.run_test("{notAdmitted: 1}, {pods: {queue: z}, notAdmitted: 0}", 1))

    def test_size_fit_and_drill_report_a_workload_that_is_never_admitted(self):
        self.write("in.yaml", BLOCKED + make_scenario(
            "nodePools: [{name: p, count: 1, template: {status: {allocatable: {cpu: 64}}}}]"))
        self.write("pod.yaml", pod("p"))
        for arguments, status in ((["size"], 1), (["fit", "--pod", "pod.yaml"], 0),
                                  (["drill", "--lose", "node"], 0)):
            problems = self.run_json(*arguments, "in.yaml", status=status)["problems"]
            self.assertEqual([each["kind"] for each in problems], ["not-admitted"])

    def test_drill_fails_if_a_replacement_pod_is_not_admitted(self):
        deployment = "---\n" + json.dumps({
            "apiVersion": "apps/v1", "kind": "Deployment",
            "metadata": {"name": "web", "labels": {f"{GROUP}/queue-name": "a-local"}},
            "spec": {"replicas": 2, "selector": {"matchLabels": {"app": "web"}}, "template": {
                "metadata": {"labels": {"app": "web"}}, "spec": {"containers": [
                    {"name": "main", "image": "app", "resources": {"requests": {"cpu": 1}}}]}}}})
        for quota, status, expected_kinds in ((2, 1, {"not-admitted"}), (3, 0, set())):
            self.write("in.yaml",
                       CLUSTER + node("spare", "64") + make_queue("a", quota) + deployment)
            result = self.run_json("drill", "--lose", "node", "in.yaml", status=status)
            self.assertEqual({each["kind"] for each in result["problems"]}, expected_kinds)

    def test_fit_stops_at_the_quota(self):
        self.write("in.yaml", CLUSTER + make_queue("a", 10) + make_job("first", "a", 3))
        self.write("pod.yaml", pod("p", metadata=f"labels: {{{GROUP}/queue-name: a-local}}"))
        for arguments, expected in ((["--pod", "pod.yaml"], 7), (["--workload", "first"], 2)):
            result = self.run_json("fit", "in.yaml", *arguments)
            self.assertEqual(result["fits"], expected)
            self.assertIn("quota", result["runs_out"])


class Explanations(QueueTest):
    def explain(self, name, text, *arguments):
        return self.run_json("explain", name, self.write("in.yaml", text), *arguments)["queue"]

    def test_explain_names_the_quota_its_users_and_the_smallest_change(self):
        explanation = self.explain("second", BLOCKED)
        [shortage] = explanation["shortages"]
        self.assertEqual((shortage["requested"], shortage["available"]), (3, 1))
        self.assertEqual([(each["name"], each["amount"]) for each in shortage["users"]],
                         [("first", 3)])
        self.assertEqual([each["steps"] for each in explanation["changes"]],
                         [["raise the nominalQuota of cpu in flavor standard from 4 to 6"]])

    def test_a_change_covers_the_workloads_that_have_precedence(self):
        explanation = self.explain("third", (
            CLUSTER + make_queue("a", 4, "queueingStrategy: StrictFIFO,")
            + make_job("first", "a", 3) + make_job("second", "a", 3, "1s")
            + make_job("third", "a", 1, "2s")))
        self.assertEqual(explanation["blocker"]["name"], "second")
        self.assertEqual([each["steps"] for each in explanation["changes"]],
                         [["raise the nominalQuota of cpu in flavor standard from 4 to 7"],
                          ["set queueingStrategy to BestEffortFIFO"]])

    def test_a_change_does_not_cover_later_workloads(self):
        sizes = [4, 2, 3, 1, 1, 1]
        explanation = self.explain("job-2", CLUSTER + make_queue("a", 4) + "".join(
            make_job(f"job-{index}", "a", cpu, f"{index}s") for index, cpu in enumerate(sizes)))
        self.assertEqual([each["steps"] for each in explanation["changes"]],
                         [["raise the nominalQuota of cpu in flavor standard from 4 to 9"]])

    def test_a_change_is_found_behind_a_long_backlog(self):
        explanation = self.explain("job-249", CLUSTER + make_queue("a", 1) + "".join(
            make_job(f"job-{index}", "a", 1) for index in range(260)))
        self.assertEqual([each["steps"] for each in explanation["changes"]],
                         [["raise the nominalQuota of cpu in flavor standard from 1 to 250"]])

    def test_a_borrowing_limit_is_raised_if_the_cohort_has_unused_quota(self):
        explanation = self.explain("large", (
            CLUSTER + make_queue("a", 2, quota_fields="borrowingLimit: 1,") + make_queue("b", 8)
            + make_job("large", "a", 5)))
        self.assertEqual(explanation["changes"][0]["steps"],
                         ["raise the borrowingLimit of cpu in flavor standard from 1 to 3"])

    def test_explain_predicts_the_admission_after_until(self):
        explanation = self.explain("second", SEQUENTIAL, "--until", "50s")
        self.assertEqual(round(explanation["unchanged_admitted_at"]), 101)

    def test_a_gated_pod_and_a_missing_queue_are_explained(self):
        self.write("in.yaml", BLOCKED + make_job("lost", "z", 1) + pod(
            "gated", "2",
            f"annotations: {{schedsim/at: 5s}}, labels: {{{GROUP}/queue-name: a-local}}"))
        output = self.schedsim("explain", "gated", "in.yaml").stdout
        self.assertIn("from 4 to 5", output)
        self.assertNotIn("every rule", output)
        self.assertIn("LocalQueue z-local", self.schedsim("explain", "lost", "in.yaml").stdout)


class JobHistories(QueueTest):
    def test_a_column_selects_the_queue(self):
        self.write("jobs.csv", "name,submit,duration,cpu,Account\n"
                               "j1,0,100s,4,A Local\nj2,10,100s,4,A Local\nj3,20,100s,4,\n")
        output = self.schedsim("import", "csv", "jobs.csv", "--column", "queue=Account",
                               "-o", "jobs.yaml")
        self.assertIn("1 of 3 jobs give no queue", output.stdout + output.stderr)
        for design, expected_wait in ((make_queue("a", 4), 91), (make_queue("a", 8), 0)):
            self.simulate("jobs.yaml", self.write("design.yaml", CLUSTER + design))
            self.assertEqual(self.rows("SELECT name, round(wait), cluster_queue FROM pods"),
                             [("j1", 0, "a"), ("j2", expected_wait, "a"), ("j3", 0, None)])

    def test_the_gpus_of_a_slurm_job_come_from_its_trackable_resources(self):
        header = "JobID|Submit|Elapsed|NCPUS|AllocTRES\n"
        self.write("jobs.csv", header + "".join(
            f"{index}|2024-01-01T00:00:00|01:00:00|1|{resources}\n"
            for index, resources in enumerate([
                "cpu=1,gres/gpu:a100=4,gres/gpu=4,gres/gpumem=8G", "cpu=1,mem=1G", "",
                "gres/gpu:a100=1,gres/gpu:h100=2"])))
        self.schedsim("import", "csv", "jobs.csv", "-o", "jobs.yaml")
        self.assertEqual(re.findall(r'"nvidia.com/gpu":"(\w+)"',
                                    (self.directory / "jobs.yaml").read_text()), ["4", "3"])
        self.write("bad.csv", header + "1|2024-01-01T00:00:00|01:00:00|1|gres/gpu=x\n")
        self.assertIn("expected an integer after gres/gpu=",
                      self.expect_error("import", "csv", "bad.csv", "-o", "bad.yaml"))


if __name__ == "__main__":
    unittest.main()
