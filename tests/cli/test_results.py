"""run, query and report: writing and reading a results database."""
import gzip
import json
import os
import pty
import resource

from support import ROOT, ProgramTest, make_unsupported_pod, node, pod

SMALL = node("n1") + pod("a") + pod("b", "9")
FORMAT_1 = ROOT / "tests/cli/data/format-1.db.gz"


class Run(ProgramTest):
    def setUp(self):
        super().setUp()
        self.write("in.yaml", SMALL)

    def test_the_summary_and_the_json_agree_with_the_rows(self):
        self.assertRegex(self.simulate("in.yaml"),
                         r"(?s)1 left pending.*1 pending: Insufficient cpu")
        self.assertEqual(self.rows("SELECT name, status, node FROM pods"),
                         [("a", "running", "n1"), ("b", "pending", None)])
        output = json.loads(self.simulate("in.yaml", "--json"))
        self.assertEqual((output["pods"]["pending"], sorted(output["timing"])),
                         (1, ["load_seconds", "simulate_seconds", "write_seconds"]))

    def test_equal_seeds_give_identical_databases(self):
        files = []
        for seed in "112":
            self.simulate(ROOT / "scenarios/packing.yaml", "--seed", seed)
            files.append((self.directory / "run.db").read_bytes())
        self.assertTrue(files[0] == files[1] != files[2])

    def test_the_default_output_path_never_overwrites(self):
        for _ in range(2):
            self.schedsim("run", "in.yaml")
        self.assertEqual(sorted(os.listdir(self.directory / "results")), ["in-2.db", "in.db"])

    def test_a_failure_leaves_existing_files_unchanged(self):
        self.assertIn("not replaced", self.expect_error("run", "in.yaml", "-o", "in.yaml"))
        self.simulate("in.yaml")
        before = (self.directory / "run.db").read_bytes()
        self.expect_error("run", "in.yaml", "--event", "{delete: node/none}", "-o", "run.db")
        self.expect_error(
            "run", "in.yaml", "-o", "run.db",
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (9000, 9000)))
        self.assertEqual((self.directory / "run.db").read_bytes(), before)
        self.assertEqual(sorted(os.listdir(self.directory)), ["in.yaml", "run.db"])

    def test_caveats_come_first(self):
        self.write("gpu.yaml", make_unsupported_pod("c"))
        self.assertTrue(self.simulate("in.yaml",
                                      "gpu.yaml").startswith("This answer is incomplete"))

    def test_json_replaces_invalid_utf8(self):
        output = self.schedsim("run", "in.yaml", "--json", "-o", os.fsdecode(b"a\xff.db")).stdout
        self.assertEqual(json.loads(output)["database"], "a\ufffd.db")

    def test_colour_needs_a_terminal_and_respects_no_color(self):
        self.assertNotIn("\x1b", self.simulate("in.yaml"))
        for environment, coloured in (({}, True), ({"NO_COLOR": "1"}, False)):
            primary, secondary = pty.openpty()
            self.schedsim("run", "in.yaml", stdout=secondary, env={"TERM": "xterm"} | environment)
            self.assertEqual(b"\x1b[" in os.read(primary, 4096), coloured)
            os.close(primary)
            os.close(secondary)

    def test_every_command_has_help_with_an_example(self):
        listed = self.schedsim("--help").stdout.split("\n\n")[2].splitlines()
        self.assertGreater(len(listed), 10)
        for command in (line.split()[0] for line in listed):
            self.assertIn(f"example: schedsim {command}", self.schedsim(command, "--help").stdout)


class Query(ProgramTest):
    def test_every_view_and_example_query_gives_rows(self):
        self.simulate(ROOT / "scenarios/preemption.yaml")
        for path in (ROOT / "results").glob("*.sql"):
            output = self.schedsim("query", "run.db", path, "--format", "csv").stdout
            self.assertGreater(len(output.splitlines()), 1, path)
        for (view,) in self.rows("SELECT name FROM sqlite_master WHERE type = 'view'"):
            json.loads(self.schedsim("query", "run.db", view, "--json").stdout)

    def test_csv_escapes_formulas_and_queries_are_read_only(self):
        self.write("in.yaml", SMALL)
        self.simulate("in.yaml")
        output = self.schedsim("query", "run.db", "SELECT '=1+1' a, -2 b, '@x' c", "--format",
                               "csv")
        self.assertEqual(output.stdout.replace('"', "").splitlines()[1], "'=1+1,-2,'@x")
        for sql in ("DELETE FROM run", "SELECT 1; SELECT 2", "ATTACH 'x' AS x"):
            self.expect_error("query", "run.db", sql)

    def test_a_database_of_format_1_is_fully_readable(self):
        self.write("old.db", gzip.decompress(FORMAT_1.read_bytes()))
        self.assertEqual(self.rows("PRAGMA user_version", "old.db"), [(1,)])
        for (name,) in self.rows("SELECT name FROM sqlite_master WHERE name NOT LIKE '%rows'",
                                 "old.db"):
            self.schedsim("query", "old.db", name)
        self.assertIn("preempted", self.schedsim("query", "old.db", "pods").stdout)
        self.assertIn("Preemptor", self.schedsim("report", "old.db", "-o", "-").stdout)
        self.schedsim("diff", "old.db", "old.db")

    def test_a_table_added_after_the_database_was_written_is_named_as_such(self):
        self.write("old.db", gzip.decompress(FORMAT_1.read_bytes()))
        for argument in ("problems", "SELECT * FROM problems"):
            self.assertIn("predates the table or view 'problems'",
                          self.expect_error("query", "old.db", argument))
        for name in ("podz", "pod_rows"):
            self.assertIn(f"unknown table or view '{name}'",
                          self.expect_error("query", "old.db", name))

    def test_newer_and_foreign_files_are_rejected(self):
        self.write("in.yaml", SMALL)
        self.simulate("in.yaml")
        self.execute_sql("run.db", "PRAGMA user_version = 99")
        self.execute_sql("other.db", "CREATE TABLE pods (name)")
        for command in ("query", "report"):
            self.assertIn("use a newer schedsim", self.expect_error(command, "run.db"))
            self.assertIn("not a schedsim database", self.expect_error(command, "other.db"))


class Report(ProgramTest):
    def test_names_are_escaped_in_every_page_type(self):
        name = "<img src=x>.yaml"
        self.write(name, (ROOT / "scenarios/configs/binpack.yaml").read_text())
        self.write("in.yaml", SMALL + pod("<img src=x>".join("''"), "9", "uid: u"))
        self.simulate("in.yaml", name)
        self.schedsim("run", ROOT / "scenarios/preemption.yaml", "-o", "other.db")
        self.schedsim("sweep", "in.yaml", "--config", "default", "--config", name, "-o", "s.db")
        for databases in (["run.db"], ["other.db", "run.db"], ["s.db"]):
            page = self.schedsim("report", *databases, "-o", "-").stdout
            self.assertIn("&#60;img src=x&#62;", page)
            self.assertNotIn("<img", page)
