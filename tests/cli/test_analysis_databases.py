"""The databases, pages and wording of fit, drill, size and upgrade."""
import html
import json
import random
import re

from support import ROOT, ProgramTest, node, pod, workload

CAPACITY = ROOT / "scenarios/capacity.yaml"
ZONE = "topology.kubernetes.io/zone"
POOL = """---
apiVersion: schedsim/v1
kind: Scenario
nodePools:
- {name: general, count: 4, hourlyCost: 0.5,
   template: {status: {allocatable: {cpu: 4, memory: 16Gi}}}}
"""
COMMANDS = [("fit", "--workload", "web"), ("drill", "--lose", "node"), ("size",), ("upgrade",)]
ARTEFACTS = r"\d / \d|\b0 more|\b0\.0% (less|more)|\de-\d|\bnan\b|\binf\b|(pod|workload)\(s\)"


class AnalysisDatabases(ProgramTest):
    def run_analysis(self, *args, status=0):
        return self.schedsim(*args, "-o", "run.db", status=status).stdout

    def get_page(self):
        return html.unescape(self.schedsim("report", "run.db", "-o", "-").stdout)

    def test_text_json_database_and_page_agree(self):
        self.write("in.yaml", POOL + workload("web", 8) + pod("other", spec="schedulerName: x"))
        for command, status in zip(COMMANDS, (0, 0, 1, 0)):
            with self.subTest(command=command):
                args = (*command, "in.yaml")
                text = self.run_analysis(*args, status=status)
                self.assertEqual(text, self.schedsim(*args, status=status).stdout)
                result = json.loads(self.run_analysis(*args, "--json", status=status))
                self.assertEqual(
                    result, json.loads(self.schedsim(*args, "--json", status=status).stdout))
                (name, decision), = self.rows("SELECT command, decision FROM analysis")
                self.assertEqual(name, command[0])
                self.assertIn(decision, text.splitlines())
                page = self.get_page()
                self.assertEqual(re.findall("<h1.*?>(.*)</h1>", page), [decision])
                caveats = [row[0] for row in self.rows("SELECT text FROM caveats")]
                self.assertEqual(caveats, result["caveats"])
                self.assertTrue(caveats)
                for caveat in caveats:
                    self.assertIn(caveat, page)
                self.assertIn("in.yaml", self.schedsim("query", "run.db", "inputs").stdout)

    def test_the_page_states_the_flags_that_modify_the_input(self):
        self.run_analysis("fit", CAPACITY, "--workload", "web", "--until", "1h",
                          "--scale-requests", "cpu=0.5")
        self.assertIn("<code>--scale-requests cpu=0.5 --until 1h</code>", self.get_page())

    def test_fit_stores_its_counts(self):
        self.write("in.yaml", node("a", labels=f"{ZONE}: x") + node("b", "2", f"{ZONE}: z")
                   + workload("web", 0))
        self.run_analysis("fit", "in.yaml", "--workload", "web")
        self.assertEqual(self.rows("SELECT * FROM fit"), [(6, "Insufficient cpu", 0)])
        self.assertEqual(self.rows("SELECT * FROM fit_zones"), [("x", 4), ("z", 2)])
        self.assertEqual(self.rows("SELECT * FROM fit_limits"), [("Insufficient cpu", 2)])
        self.assertIn(("memory", 32 << 30), self.rows("SELECT * FROM fit_stranded"))

    def test_size_stores_why_a_node_fewer_fails(self):
        self.write("in.yaml", POOL + workload("web", 9))
        text = self.run_analysis("size", "in.yaml")
        self.assertIn("is 3 general nodes, for 1.50 an hour.", text)
        self.assertIn("2.00 an hour now, with 4 nodes; then 1.50, with 3: 25.0% less.", text)
        self.assertEqual(self.rows("SELECT * FROM size_pools"), [(0, "general", 3)])
        self.assertEqual(self.rows("SELECT hourly_cost, current_hourly_cost FROM size"), [(1.5, 2)])
        (*choice, failure), = self.rows("SELECT * FROM size_cheaper_choices")
        self.assertEqual(choice, ["general", 1, 1.0])
        self.assertRegex(failure, r"default/web: web-\S+ is pending \(Insufficient cpu\)")
        self.assertIn(failure, self.get_page())

    def test_size_stores_every_mix(self):
        self.write("in.yaml", workload("web", 9))
        result = json.loads(self.run_analysis(
            "size", "in.yaml", ROOT / "scenarios/catalogues/example.yaml", "--mixes", "2",
            "--seeds", "1", "--json"))
        self.assertEqual(len(result["mixes"]), 2)
        self.assertEqual(self.rows("SELECT * FROM size_pools"),
                         [(index, *pool) for index, mix in enumerate(result["mixes"])
                          for pool in mix["pools"].items()])
        self.assertIn("Alternative 1: ", self.get_page())

    def test_size_words_exact_and_single_results_plainly(self):
        for pods, status in (workload("web", 16), 0), (pod("big", "9"), 1):
            self.write("in.yaml", POOL + pods)
            self.assertNotRegex(self.run_analysis("size", "in.yaml", status=status), ARTEFACTS)
        self.assertEqual(self.rows("SELECT found, (SELECT count(*) FROM size_mixes) FROM size"),
                         [(0, 0)])

    def test_upgrade_compares_surges_as_separate_upgrades_would(self):
        self.write("in.yaml", POOL + workload("web", 8))
        self.run_analysis("upgrade", "in.yaml", "--max-surge", "0", "--max-unavailable", "1")
        rows = self.rows("SELECT max_surge, duration_seconds, extra_cost FROM upgrade_surges")
        self.assertEqual([row[0] for row in rows], [1, 2, 4])
        for surge, duration, cost in rows:
            result = json.loads(
                self.schedsim("upgrade", "in.yaml", "--max-surge", str(surge), "--json").stdout)
            self.assertEqual((duration, cost), (result["duration_seconds"], result["extra_cost"]))

    def test_size_and_upgrade_state_an_outage_once(self):
        self.write("in.yaml", POOL + workload("db", 1, kind="StatefulSet"))
        for command in ("size", "--survive", "node", "--except-incurable"), ("upgrade",):
            self.assertEqual(self.run_analysis(*command, "in.yaml").count("default/db"), 1)
            self.assertEqual(self.rows("SELECT kind FROM problems"), [("outage",)])

    def test_drill_prints_outages_first(self):
        self.write("in.yaml", node("a") + node("b") + workload("web", 6)
                   + workload("db", 1, "100m", kind="StatefulSet", spec="nodeName: a")
                   + pod("other", spec="schedulerName: x"))
        lines = self.run_analysis("drill", "in.yaml", "--lose", "node", status=1).splitlines()
        self.assertRegex(lines[0], "^Losing one node causes an outage in 1 of 2 cases, and ")
        self.assertRegex(lines[3], "^StatefulSet default/db +1 +a.* 1 of 1 short")
        self.assertEqual(self.rows("SELECT object FROM problems WHERE kind = 'outage'"),
                         [("StatefulSet default/db",)])

    def test_drill_without_an_impact_is_one_sentence(self):
        self.assertEqual(
            self.run_analysis("drill", CAPACITY, "--lose", "node"),
            "Losing one node causes no outage and leaves no more pods pending (12 cases).\n")

    def test_random_drills_list_each_affected_workload_once(self):
        for seed in range(8):
            rng = random.Random(seed)
            text = "".join(node(f"n{i}", labels=f"{ZONE}: z{i % 3}") for i in range(4))
            text += "".join(workload(f"w{i}", rng.randint(1, 4), rng.choice(["500m", "1"]),
                                     rng.choice(["Deployment", "StatefulSet"])) for i in range(4))
            self.write("in.yaml", text + pod("bare")
                       + workload("single", 1, "10m", "StatefulSet"))
            text = self.run_analysis("drill", "in.yaml", "--lose", rng.choice(["node", "zone"]),
                                     status=1)
            expected = self.rows(
                "SELECT workload, coalesce(nullif(count(DISTINCT iif(impact = 'outages', lost,"
                " NULL)), 0), count(DISTINCT lost)) FROM drill_impacts GROUP BY 1 ORDER BY 1")
            listed = re.findall(r"(\w+ default/\w+) *(\d*)", text)
            self.assertEqual(sorted((name, int(count)) for name, count in listed), expected, text)
            self.assertNotRegex(text, ARTEFACTS)

    def test_only_a_schedsim_database_is_replaced(self):
        source = self.write("in.yaml", POOL + workload("web", 8))
        notes = self.write("notes.txt", "keep")
        for command in COMMANDS:
            with self.subTest(command=command):
                for path, message in (("notes.txt", "not replaced"), ("in.yaml", "in.yaml"),
                                      ("-", "standard output"), ("absent/a.db", "absent")):
                    self.assertIn(message, self.expect_error(*command, "in.yaml", "-o", path))
        self.run_analysis("size", "in.yaml")
        self.expect_error("fit", "in.yaml", "--workload", "absent", "-o", "run.db")
        self.assertEqual(self.rows("SELECT command FROM analysis"), [("size",)])
        self.assertEqual((notes.read_text(), source.read_text()),
                         ("keep", POOL + workload("web", 8)))
        self.assertEqual(len(list(self.directory.iterdir())), 3)

    def test_diff_accepts_only_an_upgrade_and_merge_none(self):
        self.write("in.yaml", POOL + workload("web", 8))
        self.run_analysis("size", "in.yaml")
        for command in "diff", "merge", "report":
            self.assertIn("the answer of fit, drill or size",
                          self.expect_error(command, "run.db", "run.db"))
        self.assertIn("unknown table", self.expect_error("query", "run.db", "results"))
        self.run_analysis("upgrade", "in.yaml")
        self.schedsim("diff", "run.db", "run.db")
        self.assertIn("does not contain a sweep", self.expect_error("merge", "run.db"))
