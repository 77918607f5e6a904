"""The verdicts of `diff` and `sweep`, and the artefacts that they must not report."""
import json

from support import ROOT, ProgramTest, node, pod

POOL = """
{apiVersion: schedsim/v1, kind: Scenario, nodePools: [{name: general, count: %d, hourlyCost: 1,
  template: {status: {allocatable: {cpu: 4, memory: 16Gi}}}}]}
"""
TWO_TEAMS = ROOT / "scenarios/two-teams.yaml"
ONE_HOUR = "annotations: {schedsim/duration: 1h}"
JOBS = pod("first", "4", ONE_HOUR) + pod("second", "4", ONE_HOUR)


class Verdicts(ProgramTest):
    def diff(self, before, after, *flags, status=1):
        for name, text in ("before", before), ("after", after):
            self.write(f"{name}.yaml", text)
            self.schedsim("run", f"{name}.yaml", "-o", f"{name}.db", "--quiet")
        return self.schedsim("diff", "before.db", "after.db", *flags, status=status).stdout

    def test_the_first_sentence_names_both_runs_and_both_directions(self):
        self.assertEqual(
            self.diff(POOL % 1 + JOBS, POOL % 2 + JOBS).splitlines()[0],
            "Compared with before.db, after.db is better in 99th-percentile wait (1h to 1ms), but "
            "worse in total cost (2.00 to 4.00, +100%) and peak nodes in use (1 to 2, +100%).")

    def test_node_hours_cover_the_same_span(self):
        metrics = json.loads(self.diff(POOL % 1 + JOBS, POOL % 2 + JOBS, "--json"))["metrics"]
        self.assertAlmostEqual(metrics["duration"]["b"], 3600, delta=1)
        self.assertAlmostEqual(metrics["node_hours"]["a"], 2, places=3)
        self.assertAlmostEqual(metrics["node_hours"]["b"], 4, places=3)

    def test_a_starved_pod_is_not_a_shorter_wait(self):
        output = self.diff(node("n1") + JOBS, node("n1") + pod("first", "4") + pod("second", "4"))
        self.assertNotIn("wait", output.splitlines()[0])
        self.assertIn("worse in pods left pending (0 to 1)", output.splitlines()[0])
        self.assertRegex(output, r"Longest wait .* omits the pods without a node")
        self.assertIn("longest wait: 1h to never placed", output)

    def test_a_pod_that_is_deleted_while_pending_is_starved_too(self):
        deletion = "---\n{apiVersion: schedsim/v1, kind: Scenario, events: [%s]}\n"
        output = self.diff(node("n1") + JOBS,
                           node("n1") + JOBS + deletion % "{at: 30m, delete: pod/second}")
        self.assertNotIn("wait", output.splitlines()[0])
        self.assertIn("worse in pods removed while pending (0 to 1)", output.splitlines()[0])

    def test_starvation_precedes_the_savings_that_it_causes(self):
        pods = pod("first", "4") + pod("second", "4")
        self.assertIn("after.db is worse in pods left pending (0 to 1), though better in peak",
                      self.diff(POOL % 2 + pods, POOL % 1 + pods))

    def test_a_job_that_is_never_admitted_is_not_a_shorter_wait(self):
        scenario = TWO_TEAMS.read_text()
        self.write("small.yaml", scenario.replace("nominalQuota: 8", "nominalQuota: 2"))
        self.schedsim("run", TWO_TEAMS, "-o", "large.db")
        self.schedsim("run", "small.yaml", "-o", "small.db", status=1)
        output = self.schedsim("diff", "large.db", "small.db", status=1).stdout
        self.assertRegex(output, r"Job research/ablation +pods left pending: 0 to 2; "
                                 r"longest wait: \w+ to never placed\n +not admitted by Kueue")
        output = self.schedsim("diff", "small.db", "large.db", status=1).stdout
        self.assertRegex(output, r"Newly placed .*\nJob research/")

    def test_an_improvement_with_fewer_running_pods_reports_them(self):
        first = POOL % 2 + pod("first", "4")
        self.assertIn("(2 to 1, -50%), but has fewer pods left running (2 to 1, -50%).",
                      self.diff(first + pod("second", "4"), first))

    def test_a_truncated_run_has_no_verdict(self):
        self.write("in.yaml", node("n1") + JOBS)
        self.schedsim("run", "in.yaml", "-o", "full.db")
        self.schedsim("run", "in.yaml", "--until", "30m", "-o", "short.db")
        for paths in ("full.db", "short.db"), ("short.db", "full.db"):
            output = self.schedsim("diff", *paths, status=1).stdout
            self.assertRegex(output, "^No verdict: short.db was stopped at 30m, but full.db runs")
            self.assertNotRegex(output, "better|worse")
        self.assertIn("the same outcome", self.schedsim("diff", "short.db", "short.db").stdout)

    def test_a_sweep_does_not_repeat_a_total_for_its_queue(self):
        output = self.schedsim("sweep", TWO_TEAMS, "--seeds", "6", "-o", "s.db", "--vary",
                               "clusterqueue/research/nvidia.com/gpu=8,0,16").stdout
        self.assertEqual(output.splitlines()[0].count("evictions"), 1)

    def test_less_than_a_millisecond_is_no_change(self):
        cluster = node("n1") + pod("a") + pod("b")
        settings = "---\n{apiVersion: schedsim/v1, kind: Scenario, settings: {cycleTime: %s}}\n"
        self.assertIn("have the same outcome",
                      self.diff(cluster, cluster + settings % "1.5ms", status=0))
        self.assertIn("1ms to 2ms", self.diff(cluster, cluster + settings % "2ms"))

    def test_a_sweep_names_its_variants(self):
        self.write("in.yaml", POOL % 1 + JOBS)
        output = self.schedsim("sweep", "in.yaml", "--vary", "pool/general=1,2", "-o",
                               "s.db").stdout
        self.assertRegex(output, r"^Compared with pool/general=1, pool/general=2 is better in .*, "
                                 r"but worse in total cost \(2.00 to 4.00, \+100%\)")
        output = self.schedsim("sweep", "in.yaml", "--vary", "pool/general=1..3", "-o",
                               "s.db").stdout
        self.assertRegex(output, r"^The 3 variants differ in total cost, from 2.00 "
                                 r"\(pool/general=1\) to 6.00 \(pool/general=3\)")
