"""test and diff, and the scenarios that come with the project."""
import json
import shlex
from xml.etree import ElementTree

import jsonschema
import yaml

from support import ROOT, ProgramTest, make_unsupported_pod, node, pod, workload

BINPACK = ROOT / "scenarios/configs/binpack.yaml"
CLUSTER = node("a", labels="disk: ssd") + node("b") + workload("web", 2) + pod("big", "9")


def make_scenario(*expectations):
    items = ", ".join(expectations)
    return f"---\n{{apiVersion: schedsim/v1, kind: Scenario, expect: [{items}]}}\n"


class Scenarios(ProgramTest):
    FILES = sorted((ROOT / "scenarios").glob("*.yaml"))

    def test_each_has_a_title_and_passes(self):
        report = self.schedsim("test", ROOT / "scenarios", "--seeds", "2").stdout
        for file in self.FILES:
            self.assertRegex(file.read_text().splitlines()[0], r"^# .*\?$")
            self.assertIn(f"ok    {file}", report)

    def test_schema_accepts_scenarios_and_rejects_unknown_field(self):
        schema = json.loads((ROOT / "docs/scenario.schema.json").read_text())
        for file in self.FILES:
            scenario = next(yaml.safe_load_all(file.read_text()))
            jsonschema.validate(scenario, schema)
            self.assertRaises(jsonschema.ValidationError, jsonschema.validate,
                              scenario | {"event": []}, schema)


class Test(ProgramTest):
    def test_each_expectation_type_can_pass_and_fail(self):
        web = "pods: {workload: deployment/web}"
        for passing, failing in (
                (f"{web}, running: 2", f"{web}, running: {{min: 3}}"),
                (f"{web}, maxPer: {{node: 1}}", f"{web}, runOn: disk=ssd"),
                (f"{web}, nodesUsed: 2", f"{web}, preemptions: {{min: 1}}"),
                (f"{web}, wait: {{p99: 1s}}", "wait: {max: 0s}"),
                ("reason: Insufficient cpu", "reason: taint"),
                ("at: 1h, pending: 1", "pods: {selector: app=none}, pending: 0"),
                ("sql: SELECT count(*) FROM pods, min: 3", "sql: DELETE FROM run, max: 1")):
            for text, status in ((passing, 0), (failing, 1)):
                with self.subTest(text):
                    self.write("in.yaml", CLUSTER + make_scenario(f"{{{text}}}"))
                    self.schedsim("test", "in.yaml", status=status)

    def test_unsupported_pods_fail_a_run_unless_they_are_expected(self):
        gpu_pod = make_unsupported_pod("gpu")
        for text, status in (("{pending: 1}", 1), ("{pending: 1, unsupported: 1}", 0)):
            self.write("in.yaml", CLUSTER + gpu_pod + make_scenario(text))
            self.schedsim("test", "in.yaml", status=status)

    def test_failure_lists_pods_and_repro_command(self):
        self.write("it's.yaml", CLUSTER + make_scenario("{name: '<all> & more', pending: 0}"))
        report = self.schedsim("test", ".", "--seeds", "3", "--format", "junit", "-o", "j.xml",
                               status=1).stdout
        self.assertIn("default/big", report)
        command = shlex.split(report.split("repeat with: ")[1].splitlines()[0])
        self.schedsim(*command[1:], status=1)
        case = ElementTree.parse(self.directory / "j.xml").find(".//testcase[failure]")
        self.assertIn("<all> & more", case.get("name"))
        self.assertIn("not ok 1", self.schedsim("test", ".", "--format", "tap", status=1).stdout)

    def test_no_scenario_is_an_error(self):
        self.write("in.yaml", CLUSTER)
        self.assertIn("no Scenario", self.expect_error("test", "."))


class Diff(ProgramTest):
    def setUp(self):
        super().setUp()
        self.write("in.yaml", node("a") + node("b") + "".join(
            pod(name, cpu) for name, cpu in (("one", "1"), ("two", "1"), ("whole", "4"))))
        for name, args in (("a", ()), ("b", ("--config", BINPACK)), ("a2", ("--seed", "2"))):
            self.schedsim("run", "in.yaml", "--record", "scores", "-o", f"{name}.db", *args)

    def test_different_tie_breaks_are_no_difference(self):
        self.schedsim("diff", "a.db", "a2.db")

    def test_reports_changes_and_first_divergence(self):
        report = self.schedsim("diff", "a.db", "b.db", status=1).stdout
        self.assertRegex(report, r"(?s)Newly placed.*default/whole.*diverge at decision 2.*"
                                 r"NodeResourcesFit")
        self.assertRegex(self.schedsim("diff", "b.db", "a.db", "--markdown", status=1).stdout,
                         r"\| Newly pending \|")
        self.assertTrue(json.loads(self.schedsim("diff", "a.db", "b.db", "--json",
                                                 status=1).stdout)["differs"])
