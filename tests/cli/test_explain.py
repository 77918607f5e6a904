"""explain and config."""
import json

import yaml

from support import ROOT, ProgramTest, node, pod

TAINTED = ("---\n{apiVersion: v1, kind: Node, metadata: {name: tainted}, spec: {taints: "
           "[{key: k, effect: NoSchedule}]}, status: {allocatable: {cpu: 1, memory: 1Gi}}}\n")


def make_configuration(body, version="v1"):
    return (f"{{apiVersion: kubescheduler.config.k8s.io/{version}, "
            f"kind: KubeSchedulerConfiguration, {body}}}")


class Explain(ProgramTest):
    def explain(self, text, name, *args):
        self.write("in.yaml", text)
        json.loads(self.schedsim("explain", name, "in.yaml", *args, "--json").stdout)
        return self.schedsim("explain", name, "in.yaml", *args).stdout

    def test_placed_pod_scores_match_the_run(self):
        report = self.explain(node("small") + node("large", "8") + pod("a"), "default/a")
        self.simulate("in.yaml", "--record", "scores")
        totals = dict(self.rows("SELECT node, sum(score) FROM scores GROUP BY node"))
        self.assertIn(f"large won by {totals['large'] - totals['small']} over small", report)

    def test_pending_pod_lists_failures_nearest_node_and_remedies(self):
        text = node("n1") + TAINTED + pod("a", "4250m")
        report = self.explain(text, "a")
        self.assertRegex(report, r"n1 +is 250m of cpu short")
        self.assertRegex(report, r"tainted +Insufficient cpu.*\n?.*untolerated taint")
        self.assertRegex(report, r"(?i)cpu.* 4\b.*\n?.*placed on n1\b")
        self.assertNotIn("250m of cpu short\n", self.explain(text, "a", "--node", "tainted")
                         .replace("3250m", ""))

    def test_gated_preempted_and_rejected_pods_have_a_timeline(self):
        text = (node("n1") + pod("gated", spec="schedulingGates: [{name: quota}]") + pod("low", "4")
                + pod("high", "4", "annotations: {schedsim/at: 1m}",
                      "priorityClassName: system-node-critical")
                + pod("refused", spec="priorityClassName: none"))
        for name, expected_text in (("gated", "quota"), ("low", "default/high"),
                                    ("refused", "no PriorityClass")):
            self.assertIn(expected_text, self.explain(text, name))

    def test_misspelled_name_gets_a_suggestion(self):
        self.write("in.yaml", node("n1") + pod("frontend"))
        self.assertIn("did you mean 'frontend'", self.expect_error("explain", "fronted", "in.yaml"))


class Config(ProgramTest):
    def test_conversion_round_trip_keeps_unknown_args(self):
        self.write("in.yaml", make_configuration(
            "profiles: [{percentageOfNodesToScore: 7, pluginConfig: [{name: Mine, args: {a: [1]}},"
            " {name: NodeResourcesFit, args: {scoringStrategy: {type: MostAllocated}}}]}]"))
        old = self.schedsim("config", "in.yaml", "--to", "v1beta3")
        self.assertIn("percentageOfNodesToScore", old.stderr)
        self.write("old.yaml", old.stdout)
        profile = yaml.safe_load(self.schedsim("config", "old.yaml").stdout)["profiles"][0]
        args = {entry["name"]: entry["args"] for entry in profile["pluginConfig"]}
        self.assertNotIn("percentageOfNodesToScore", profile)
        self.assertEqual((args["Mine"], args["NodeResourcesFit"]["scoringStrategy"]["type"]),
                         ({"a": [1]}, "MostAllocated"))

    def test_the_printed_configuration_gives_the_same_run(self):
        original = ROOT / "scenarios/configs/binpack.yaml"
        self.write("printed.yaml", self.schedsim("config", original).stdout)
        placements = []
        for path in (original, "printed.yaml"):
            self.schedsim("run", ROOT / "scenarios/packing.yaml", "--config", path, "--until", "1h",
                          "-o", "run.db", status=1)
            placements.append(self.rows("SELECT pod, node FROM placements"))
        self.assertEqual(*placements)

    def test_all_errors_are_reported_with_field_paths(self):
        self.write("in.yaml", make_configuration(
            "percentageOfNodesToScore: 101, profiles: [{schedulerName: a}, {schedulerName: a}]",
            "v1beta2"))
        self.assertRegex(self.expect_error("config", "in.yaml"),
                         r"(?s)percentageOfNodesToScore.*profiles\[1\].schedulerName")

    def test_extender_is_rejected_unless_skipped(self):
        self.write("in.yaml",
                   make_configuration("extenders: [{urlPrefix: 'http://x'}]") + "\n" + node("n1"))
        self.assertIn("--skip-unmodelled", self.expect_error("run", "in.yaml"))
        self.assertIn("incomplete", self.simulate("in.yaml", "--skip-unmodelled"))
