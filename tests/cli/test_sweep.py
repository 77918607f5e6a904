"""sweep and merge."""
import json
import os
import subprocess
import time
import unittest

from support import ROOT, SCHEDSIM, ProgramTest, node, pod, workload

PACKING = ROOT / "scenarios/packing.yaml"
BINPACK = ROOT / "scenarios/configs/binpack.yaml"
POLICIES = (PACKING, "--config", "default", "--config", BINPACK, "--until", "3h")
POOL = """
{apiVersion: schedsim/v1, kind: Scenario,
 nodePools: [{name: p, count: 2, template: {status: {allocatable: {cpu: 4}}}}]}
"""


class Sweep(ProgramTest):
    def read_tables(self, database):
        return [self.rows(f"SELECT * FROM {table}", database)
                for table in ("sweep", "variants", "cells", "cell_metrics", "summary")]

    def test_significant_change_meets_fail_if(self):
        result = self.schedsim("sweep", *POLICIES, "-o", "s.db", "--fail-if", "sharing_node>+0",
                               "--fail-if", "pending>100", status=1)
        self.assertRegex(result.stdout, r"share a node +0 +[\d.]+ (±[\d.]+ )?\*")
        self.assertEqual(result.stdout.count("FAILED"), 1)
        self.schedsim("merge", "s.db", "--fail-if", "sharing_node < -1", "--fail-if", "cost")
        self.schedsim("merge", "s.db", "--fail-if", "nodes_used<-10%", status=1)
        self.assertIn("| sharing\\_node |", self.schedsim("merge", "s.db", "--markdown").stdout)

    def test_reports_caveat_when_no_pod_is_scheduled(self):
        self.write("in.yaml", node("n1") + pod("a", spec="nodeName: n1")
                   + "---\n{apiVersion: schedsim/v1, kind: Scenario, expect: [{running: 1}]}")
        for command in (("sweep", "-o", "s.db"), ("test",)):
            self.assertIn("--reschedule", self.schedsim(*command, "in.yaml").stdout)
        self.write("more.yaml", pod("b"))
        self.assertNotIn("--reschedule", self.schedsim("sweep", "in.yaml", "more.yaml").stdout)

    def test_a_configuration_does_not_differ_from_itself(self):
        self.schedsim("sweep", PACKING, "--config", BINPACK, "--config", BINPACK, "--until", "1h",
                      "--fail-if", "changed")

    def test_a_cell_equals_the_plain_run(self):
        self.write("in.yaml", POOL + workload("web", 1))
        result = json.loads(self.schedsim(
            "sweep", "in.yaml", "--vary", "pool/p=1..2", "--vary", "deploy/web=6,9", "--seeds", "2",
            "--json").stdout)
        self.assertEqual([v["metrics"]["pending"]["mean"] for v in result["variants"]],
                         [2, 0, 5, 1])
        self.schedsim("sweep", *POLICIES, "--seeds", "3", "-o", "s.db")
        self.schedsim("run", PACKING, "--config", BINPACK, "--until", "3h", "--seed", "3", "-o",
                      "run.db")
        self.assertEqual(self.rows("SELECT metric, value FROM results WHERE seed = 3 AND variant "
                                   "!= 'default'", "s.db"),
                         self.rows("SELECT name, value FROM metrics"))

    def test_rows_are_the_same_on_one_core_on_two_and_in_shards(self):
        for jobs in "12":
            self.schedsim("sweep", *POLICIES, "-j", jobs, "-o", f"{jobs}.db")
        path = f"{SCHEDSIM.parent}{os.pathsep}{os.environ['PATH']}"
        subprocess.run(["sh", ROOT / "docs/sweep/parallel.sh", "3", "sharded.db", *POLICIES],
                       cwd=self.directory, check=True, capture_output=True,
                       env=os.environ | {"PATH": path, "HOME": str(self.directory)})
        self.assertEqual(len(self.read_tables("1.db")[2]), 20)
        self.assertEqual(self.read_tables("1.db"), self.read_tables("2.db"))
        self.assertEqual(self.read_tables("1.db"), self.read_tables("sharded.db"))

    def test_merge_rejects_missing_and_foreign_shards(self):
        for index in "02":
            self.schedsim("sweep", *POLICIES, "--shard", f"{index}/4", "-o", f"{index}.db")
        self.assertIn("1/4, 3/4", self.expect_error("merge", "0.db", "2.db", "-o", "all.db"))
        self.schedsim("sweep", *POLICIES, "--shard", "1/4", "--seed", "7", "-o", "1.db")
        self.assertIn("different sweeps", self.expect_error("merge", "0.db", "1.db", "-o",
                                                            "all.db"))
        self.assertFalse((self.directory / "all.db").exists())

    @unittest.skipIf("--coverage" in os.environ.get("CFLAGS", ""), "a kill can damage the counts")
    def test_killed_sweep_resumes_and_keeps_previous_output(self):
        self.schedsim("sweep", *POLICIES, "-o", "s.db")
        previous = (self.directory / "s.db").read_bytes()
        long_sweep = ("sweep", *POLICIES, "--seeds", "20000", "-o", "s.db")
        for attempt in range(2):
            with subprocess.Popen([SCHEDSIM, *long_sweep], cwd=self.directory, text=True,
                                  stderr=subprocess.PIPE) as process:
                note = process.stderr.readline() if attempt else ""
                while process.poll() is None and not (self.directory / "s.db.partial").exists():
                    time.sleep(0.02)
                process.kill()
        self.assertRegex(note, r"resuming: [1-9]\d* runs are done")
        self.assertEqual((self.directory / "s.db").read_bytes(), previous)

    def test_resume_runs_only_missing_cells(self):
        self.schedsim("sweep", *POLICIES, "-o", "whole.db")
        self.schedsim("sweep", *POLICIES, "--shard", "1/4", "-o", "s.db.partial")
        self.assertIn("5 runs are done", self.schedsim("sweep", *POLICIES, "-o", "s.db").stderr)
        self.assertEqual(self.read_tables("s.db"), self.read_tables("whole.db"))
        self.assertFalse((self.directory / "s.db.partial").exists())

    def test_a_failed_cell_does_not_lose_the_others(self):
        self.write("in.yaml", POOL)
        message = self.expect_error("sweep", "in.yaml", "--vary", "pool/p=1,2", "--event",
                                    "{cordon: node/p-1}", "-o", "s.db")
        self.assertIn("10 runs failed and are excluded; the first is pool/p=1", message)
        self.assertEqual(self.rows("SELECT DISTINCT variant FROM results", "s.db"), [("pool/p=2",)])

    def test_invalid_options_are_rejected(self):
        self.write("in.yaml", node("n1"))
        for args, expected_message in (
                ((*POLICIES, "--seeds", "5", "--fail-if", "changed"), "--seeds >= 6"),
                ((PACKING, "--fail-if", "pending"), "needs two variants"),
                ((*POLICIES, "--fail-if", "wait_p98>1s"), "did you mean"),
                (("in.yaml", "--fail-if", "cost>1"), "no run has that metric"),
                ((*POLICIES, "--shard", "1/2", "--fail-if", "expect"), "merge"),
                ((PACKING, "--vary", "pool/none=1"), "no node pool"),
                (("in.yaml", "-o", "in.yaml"), "in.yaml is an input")):
            self.assertIn(expected_message, self.expect_error("sweep", *args))
