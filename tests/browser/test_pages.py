"""Reports as a browser shows them."""
from page_test import HOSTILE, PageTest
from support import ROOT, node, pod

PACKING = ROOT / "scenarios/packing.yaml"
BINPACK = ROOT / "scenarios/configs/binpack.yaml"
PEAK_NODES = "SELECT max(nodes_used) FROM timeline"


class Pages(PageTest):
    def test_a_run_report_matches_the_database(self):
        self.simulate(ROOT / "scenarios/demo.yaml")
        self.open_report("run", "run.db")
        (running, placed), = self.rows("SELECT sum(status = 'running'), count(wait) FROM pods")
        (victims,), = self.rows("SELECT count(*) FROM preemptions")
        (cost,), = self.rows("SELECT sum(cost) FROM pools")
        self.assertIn(f"Placed {placed} pods", self.get_texts("h1")[0])
        self.assertEqual(self.get_texts("#running, #preemptions, #cost"),
                         [str(running), str(victims), f"{cost:.2f}"])
        bars = [int(text) for text in self.get_texts("#waits .count")]
        self.assertEqual(sum(bars), placed)
        self.assertEqual([(sum(bars[:3]),)], self.rows("SELECT count(*) FROM pods WHERE wait <= 1"))
        groups = self.get_table("nodes")
        self.assertEqual([(zone, pool, int(count)) for zone, pool, count, _ in groups],
                         self.rows("SELECT zone, pool, count(*) FROM nodes GROUP BY 1, 2"))
        self.assertEqual(len(self.get_texts(".heat i")), len(self.rows("SELECT * FROM nodes")))
        self.assertEqual(sum(int(row[2]) for row in self.get_table("victims")), victims)
        self.assertEqual([row[1] for row in self.get_table("course")],
                         ["9h", "11h", "14h", "15h", "20h"])
        self.assertEqual(len(self.get_texts("#course .mark")), 3 * 5)

    def test_series_match_the_axis_scale(self):
        self.write("in.yaml", node("n1") + pod("a", "1")
                   + pod("b", "2", "annotations: {schedsim/at: 30m}"))
        self.simulate("in.yaml", "--until", "1h")
        self.open_report("steps", "run.db")
        shares = self.browser.evaluate("""(() => {
            const svg = document.querySelector('#course svg');
            const grid = [...svg.querySelectorAll('.grid')].map(line => line.getBBox());
            const cpu = [...svg.querySelectorAll('.series')].pop();
            return [0.2, 0.8].map(part => cpu.getPointAtLength(part * cpu.getTotalLength()).y)
                .map(y => (grid[0].y - y) / (grid[0].y - grid.at(-1).y));
        })()""")
        self.assertEqual([round(share, 2) for share in shares], [0.25, 0.75])

    def test_the_heat_map_switches_to_the_peak(self):
        self.write("in.yaml", node("n1") + pod("stays", "100m")
                   + pod("ends", "3900m", "annotations: {schedsim/duration: 1m}"))
        self.simulate("in.yaml")
        self.open_report("peak", "run.db")
        colour = "getComputedStyle(document.querySelector('.heat i')).backgroundColor"
        at_the_end = self.browser.evaluate(colour)
        self.browser.evaluate("document.querySelector('label[for=at-peak]').click()")
        self.assertNotEqual(self.browser.evaluate(colour), at_the_end)

    def test_pending_pods_and_an_incomplete_answer(self):
        self.write("in.yaml",
                   node("n1") + pod("big", "9") + pod("lone", spec="schedulerName: other"))
        self.simulate("in.yaml")
        self.open_report("pending", "run.db")
        self.assertIn("incomplete", self.get_texts("#top > :nth-child(2)")[0])
        self.assertEqual(self.get_table("waiting")[0],
                         ["Pod default/big", "1", "pending", "0s", "Insufficient cpu"])

    def test_a_comparison_shows_both_runs(self):
        self.schedsim("run", PACKING, "-o", "a.db")
        self.schedsim("run", PACKING, "--config", BINPACK, "-o", "b.db")
        self.open_report("comparison", "a.db", "b.db")
        peaks = [f"{self.rows(PEAK_NODES, name)[0][0]:.0f}" for name in ("a.db", "b.db")]
        self.assertNotEqual(*peaks)
        self.assertIn(peaks,
                      [row[1:3] for row in self.get_table("figures")])
        self.assertIn("Compared with a.db, b.db is better in", self.get_texts("h1")[0])
        self.assertEqual(len(self.get_texts("#course .series")), 4 * 2)

    def test_a_long_run_name_does_not_widen_the_tables(self):
        long_name = "long" * 40 + ".db"
        self.write("one.yaml", node("n1") + pod("a"))
        self.write("two.yaml", node("n1") + pod("a") + pod("big", "9"))
        self.schedsim("run", "one.yaml", "-o", "a.db")
        self.schedsim("run", "two.yaml", "-o", long_name)
        self.open_report("long-name", "a.db", long_name)
        self.assertEqual(self.browser.evaluate(
            "Math.max(...[...document.querySelectorAll('.wide')]"
            ".map(box => box.scrollWidth - box.clientWidth))"), 0)

    def test_a_sweep_shows_each_variant_s_mean(self):
        self.schedsim("sweep", PACKING, "--config", "default", "--config", BINPACK, "--seeds", "8",
                      "-o", "s.db")
        self.open_report("sweep", "s.db")
        means = self.rows("SELECT avg(value) FROM results WHERE metric = 'peak_nodes_used' "
                          "GROUP BY variant ORDER BY variant != 'default'", "s.db")
        chart = self.get_texts(".bars figcaption").index("Peak nodes in use") + 1
        shown = self.get_texts(f".bars:nth-child({chart}) b")
        self.assertEqual(len(shown), 2)
        for text, (mean,) in zip(shown, means):
            self.assertAlmostEqual(float(text), mean, delta=0.06)
        self.assertIn("*", self.get_texts(f".bars:nth-child({chart}) div")[1])

    def test_names_and_messages_are_escaped(self):
        self.write("in.yaml", node("n1") + pod("big", "9"))
        self.simulate("in.yaml")
        self.execute_sql(
            "run.db", "UPDATE text_rows SET text = ?1; UPDATE pod_rows SET name = ?1;"
            "UPDATE node_rows SET name = '''>' || ?1, zone = ?1, pool = ?1;"
            "UPDATE inputs SET name = ?1; UPDATE run SET configuration = ?1;"
            "INSERT INTO caveats (text) VALUES (?1);"
            "INSERT INTO events VALUES (0, 'drain', ?1);"
            "UPDATE resources SET resource = ?1", HOSTILE)
        self.open_report("hostile", "run.db")
        self.assertEqual(self.get_texts("script, img"), [])
        self.assertEqual(self.get_table("waiting")[0][4], HOSTILE)
        self.assertEqual(self.get_table("nodes")[0][:2], [HOSTILE, HOSTILE])

    def test_a_large_cluster_keeps_the_page_small(self):
        self.write("in.yaml", """
            apiVersion: schedsim/v1
            kind: Scenario
            metadata: {name: large}
            nodePools:
            - {name: general, count: 20000, zones: [a, b, c],
               template: {status: {allocatable: {cpu: 8, memory: 32Gi}}}}
            streams:
            - {name: jobs, rate: 100/s, until: 5m, requests: {cpu: {choice: [1, 2, 4]}},
               template: {spec: {containers: [{name: main, image: job}]}}}
            """)
        self.simulate("in.yaml")
        self.open_report("large", "run.db")
        self.assertEqual(sum(int(row[2]) for row in self.get_table("nodes")), 20000)
        self.assertIn("one node in 4 is shown", self.get_texts("#nodes .note")[0])
