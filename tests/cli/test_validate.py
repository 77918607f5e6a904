import json
import unittest

from support import ProgramTest, node, pod

GAPS = node("n1") + pod("a",
                        spec="volumes: [{name: v, persistentVolumeClaim: {claimName: c}}]") + """
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: c}}
---
{apiVersion: keda.sh/v1alpha1, kind: ScaledJob, metadata: {name: h}}
""" + pod("b", spec="resourceClaims: [{name: gpu, resourceClaimName: gpu}]")


class Validate(ProgramTest):
    def test_it_says_what_was_read_skipped_and_missing(self):
        self.write("in.yaml", GAPS)
        report = self.schedsim("validate", "in.yaml").stdout
        for line in ("Read: 1 Node, 2 Pod.", "Skipped: 1 ConfigMap.",
                     "1 ResourceClaim (default/gpu)",
                     "Not modelled: 1 ScaledJob",
                     "1 PersistentVolumeClaim (default/c)", "No errors."):
            self.assertIn(line, report)
        self.assertEqual(self.schedsim("validate", "in.yaml", "--quiet").stdout, "")

    def test_json_says_the_same(self):
        self.write("in.yaml", GAPS)
        report = json.loads(self.schedsim("validate", "in.yaml", "--json").stdout)
        self.assertEqual((report["error_count"], report["read"], report["not_modelled"]),
                         (0, {"Node": 1, "Pod": 2}, {"ScaledJob.keda.sh": 1}))
        self.assertEqual([(m["kind"], m["name"]) for m in report["missing"]],
                         [("PersistentVolumeClaim", "c"), ("ResourceClaim", "gpu"),
                          ("ResourceSlice", "of any driver")])

    def test_it_lists_every_error_where_run_stops_at_the_first(self):
        self.write("a.yaml", pod("a", cpu="two") + pod("b", spec="priority: x, nodename: n1"))
        self.write("b.yaml", "a: b: c")
        done = self.schedsim("validate", "a.yaml", "b.yaml", "c.yaml", status=2)
        self.assertEqual([line.split(": ")[1] for line in done.stderr.splitlines()],
                         ["a.yaml:2", "a.yaml:4", "a.yaml:4", "b.yaml:1", "c.yaml"])
        self.assertIn("5 errors.", done.stdout)
        self.assertEqual(len(self.expect_error("run", "a.yaml", "b.yaml").splitlines()), 1)

    def test_an_error_is_not_echoed_as_a_missing_object(self):
        self.write("in.yaml", node("n1", cpu="x") + pod("a", spec="nodeName: n1"))
        self.assertNotIn("Missing", self.schedsim("validate", "in.yaml", status=2).stdout)


if __name__ == "__main__":
    unittest.main()
