"""The pages of fit, drill, size and upgrade as a browser shows them."""
from page_test import HOSTILE, PageTest
from support import ROOT, pod, workload

CAPACITY = ROOT / "scenarios/capacity.yaml"
DATABASE = workload("db", 1, "100m", kind="StatefulSet")
BUDGET = """---
{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: db},
 spec: {minAvailable: 1, selector: {matchLabels: {app: db}}}}
"""


class AnswerPages(PageTest):
    def open_answer(self, name, *args, status=0):
        """Runs a command and opens its page, which must have its decision, then charts."""
        self.schedsim(*args, "-o", "run.db", status=status)
        self.open_report(name, "run.db")
        self.assertEqual([(*self.get_texts("h1"),)], self.rows("SELECT decision FROM analysis"))
        self.assertEqual(
            self.browser.evaluate("[...document.querySelectorAll('h1, .bars, table')]"
                                  ".slice(0, 2).map(e => e.tagName)"), ["H1", "FIGURE"])

    def get_bars(self, title):
        """Returns each bar of a chart as (label, value, width in pixels)."""
        return self.browser.evaluate(f"""(() => {{
            const chart = [...document.querySelectorAll('.bars')]
                .find(figure => figure.firstChild.textContent == {title!r});
            return [...chart.querySelectorAll('div')].map(label => [label.textContent,
                label.nextSibling.textContent,
                label.nextSibling.nextSibling.firstChild.offsetWidth]);
        }})()""")

    def test_fit_draws_its_pools_to_scale(self):
        self.open_answer("fit", "fit", CAPACITY, "--workload", "shop/web")
        bars = self.get_bars("New pods by pool")
        self.assertEqual([(label, int(value)) for label, value, _ in bars],
                         self.rows("SELECT * FROM fit_pools"))
        self.assertAlmostEqual(bars[1][2] / bars[0][2], int(bars[1][1]) / int(bars[0][1]), 2)

    def test_drill_shows_outages_first_and_its_caveats(self):
        self.write("db.yaml", DATABASE + pod("debug", "10m")
                   + pod("other", spec="schedulerName: other"))
        self.open_answer("drill", "drill", CAPACITY, "db.yaml", "--lose", "zone", status=1)
        self.assertEqual(self.get_texts("h2")[0], "Outages")
        self.assertEqual(self.get_texts("td")[0], "StatefulSet default/db")
        self.assertIn("incomplete", self.get_texts("#top aside")[0])
        self.assertIn("schedulerName", self.get_texts("#caveats")[0])

    def test_drill_without_an_impact_has_only_the_tables_of_its_parameters(self):
        self.open_answer("drill-passing", "drill", CAPACITY, "--lose", "node")
        self.assertEqual(self.get_texts("h2"), ["Parameters"])

    def test_size_compares_the_cost_of_its_choices(self):
        self.open_answer("size", "size", CAPACITY, "--survive", "zone", "--seeds", "1")
        costs = self.rows("SELECT hourly_cost FROM size"
                          " UNION ALL SELECT hourly_cost FROM size_cheaper_choices")
        self.assertGreater(len(costs), 1)
        self.assertEqual([bar[1] for bar in self.get_bars("Hourly cost of each choice")[:-1]],
                         [f"{cost:.2f}" for cost, in costs])
        self.assertEqual(self.get_bars("Hourly cost of the cluster")[0][:2], ["Now", "4.92"])

    def test_size_shows_other_mixes(self):
        self.write("in.yaml", workload("web", 30) + DATABASE)
        self.open_answer("size-mixes", "size", "in.yaml", "--seeds", "1", "--trials", "20",
                         ROOT / "scenarios/catalogues/example.yaml")
        costs = [f"{cost:.2f}" for cost, in self.rows("SELECT hourly_cost FROM size_mixes")]
        self.assertEqual([bar[1] for bar in self.get_bars("Hourly cost of each choice")[:3]], costs)

    def test_upgrade_shows_its_blocker_and_the_cost_of_surge(self):
        self.write("db.yaml", DATABASE + BUDGET + workload("single", 1, "10m"))
        self.open_answer("upgrade", "upgrade", CAPACITY, "db.yaml", status=1)
        self.assertIn("Change: scale StatefulSet default/db to 2 replicas.", self.get_texts("li"))
        self.assertEqual(
            [bar[:2] for bar in self.get_bars("Cost of the extra nodes, by surge")],
            [[f"Surge {surge}", f"{cost:.2f}"]
             for surge, cost in self.rows("SELECT max_surge, extra_cost FROM upgrade_surges")])

    def test_stored_text_is_escaped(self):
        self.schedsim("fit", CAPACITY, "--workload", "shop/web", "-o", "run.db")
        self.execute_sql("run.db", "UPDATE cell_rows SET text = ?1; UPDATE inputs SET name = ?1;"
                         "UPDATE analysis SET flags = ?1;"
                         "UPDATE block_rows SET text = ?1, style = ?1, unit = ?1"
                         " WHERE kind != 'table' OR text = 'lrr'", HOSTILE)
        self.open_report("answer-hostile", "run.db")
        self.assertEqual(self.get_texts("script, img"), [])
        self.assertEqual(self.get_texts("h1"), [HOSTILE])
        self.assertEqual(self.get_texts("td")[0], HOSTILE)
