"""HorizontalPodAutoscalers, KEDA and load, through the program."""
import json

from support import ProgramTest, node, workload

CPU_METRIC = ("{type: Resource, resource: {name: cpu,"
              " target: {type: Utilization, averageUtilization: 50}}}")
QUEUE_TRIGGER = "{type: aws-sqs-queue, metadata: {activationQueueLength: '2'}}"
POOL = ("nodePools: [{name: general, hourlyCost: 1, max: 50,"
        " template: {status: {allocatable: {cpu: 4, memory: 16Gi}}}}]")


def make_hpa(name="web", spec="", status="", metadata="", metric=CPU_METRIC):
    return (f"---\n{{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata:"
            f" {{name: {name}, {metadata}}}, spec: {{scaleTargetRef: {{kind: Deployment,"
            f" name: web}}, maxReplicas: 10, metrics: [{metric}], {spec}}},"
            f" status: {{{status}}}}}\n")


def make_scaled_object(triggers=QUEUE_TRIGGER, spec="", metadata=""):
    return (f"---\n{{apiVersion: keda.sh/v1alpha1, kind: ScaledObject, metadata: {{name: web,"
            f" {metadata}}}, spec: {{scaleTargetRef: {{name: web}}, triggers: [{triggers}],"
            f" {spec}}}}}\n")


def make_scenario(body):
    return f"---\n{{apiVersion: schedsim/v1, kind: Scenario, {body}}}\n"


def make_load(fields):
    return make_scenario(f"load: [{{workload: deployment/web, {fields}}}]")


class AutoscalerTest(ProgramTest):
    def simulate_changes(self, documents, *flags, replicas=2):
        """Runs `documents` with a Deployment whose pods request one CPU."""
        self.write("in.yaml", node("n1", "64") + workload("web", replicas) + documents)
        self.summary = self.simulate("in.yaml", *flags)
        return self.rows("SELECT time, replicas FROM replica_changes")

    def get_caveats(self):
        return "\n".join(text for text, in self.rows("SELECT text FROM caveats"))


class Load(AutoscalerTest):
    def test_a_manifest_at_its_target_changes_nothing(self):
        self.assertEqual(self.simulate_changes(make_hpa()), [])
        self.assertEqual(self.get_caveats(), "")
        self.assertLess(self.rows("SELECT value FROM metrics WHERE name = 'duration'")[0][0], 1)

    def test_the_load_flag_multiplies_the_implied_load(self):
        # The first pods' CPU samples become usable after 20s.
        self.assertEqual(self.simulate_changes(make_hpa(), "--load", "3x"), [(30, 4), (45, 6)])
        self.assertIn("is exactly at its target", self.get_caveats())

    def test_a_chart_without_replicas_starts_from_min_replicas(self):
        changes = self.simulate_changes(make_hpa(spec="minReplicas: 3"), "--load", "2",
                                        replicas=None)
        self.assertEqual((changes[0], changes[-1][1]), ((15, 3), 6))

    def test_the_summary_shows_the_limit_and_the_unserved_time(self):
        self.simulate_changes(make_hpa(), "--load", "8x", "--until", "10m")
        self.assertRegex(self.summary, r"default/web +2 to 10 +10 \(reached\) +16 +10m +unserved")
        self.assertEqual(self.rows("SELECT limited_seconds, unserved_seconds FROM autoscalers"),
                         [(540, 600)])
        self.schedsim("report", "run.db", "-o", "report.html")
        self.assertIn("10 (reached)", (self.directory / "report.html").read_text())

    def test_size_reports_a_load_above_max_replicas(self):
        self.write("in.yaml", workload("web", 2) + make_hpa() + make_scenario(POOL))
        self.assertIn("needs 16 replicas of Deployment default/web, but maxReplicas is 10",
                      self.schedsim("size", "in.yaml", "--load", "8x").stdout)
        self.assertNotIn("maxReplicas", self.schedsim("size", "in.yaml", "--load", "5x").stdout)

    def test_a_dump_gives_the_load_and_a_manifest_keeps_it(self):
        dump = make_hpa(metadata="uid: u", status=(
            "currentReplicas: 2, currentMetrics: [{type: Resource, resource: {name: cpu,"
            " current: {averageUtilization: 100, averageValue: 1}}}]"))
        self.assertEqual(self.simulate_changes(dump), [(30, 4)])
        manifest = make_hpa(metric=CPU_METRIC.replace("50", "25"))
        self.assertEqual(self.simulate_changes(manifest + dump)[-1][1], 8)

    def test_a_metric_that_fails_in_the_dump_is_a_caveat(self):
        dump = make_hpa(metadata="uid: u", status="conditions: [{type: ScalingActive}]")
        self.assertEqual(self.simulate_changes(dump, "--load", "3x"), [])
        self.assertIn("cannot read the metric cpu", self.get_caveats())

    def test_a_load_event_replaces_the_factor_before_it(self):
        events = make_scenario("events: [{at: 1h, load: deployment/web, factor: 2},"
                               " {at: 2h, load: deployment/web, factor: 1}]")
        self.assertEqual(self.simulate_changes(make_hpa() + events), [(3600, 4), (7485, 2)])

    def test_a_daily_curve_has_its_value_as_mean_and_runs_for_one_day(self):
        documents = make_hpa() + make_load("metric: cpu, value: 2, daily: [1, 3]")
        day = [(43200, 4), (43215, 6), (86685, 2)]
        self.assertEqual(self.simulate_changes(documents), day)
        self.assertEqual(self.simulate_changes(documents, "--until", "49h"),
                         day + [(time + 86400, replicas) for time, replicas in day])

    def test_files_give_the_same_load_as_a_series(self):
        expected = self.simulate_changes(make_hpa() + make_load("series: [[0s, 1], [10m, 2]]"))
        self.assertEqual(expected, [(600, 4)])
        values = [[1736121600, "0.5"], [1736121900, "NaN"], [1736122200, "1"]]
        self.write("a.json", json.dumps({"data": {"result": [{"values": values}] * 2}}))
        self.write("b.csv", "\ufeffTime,cpu\r\n2025-01-06 00:00:00,1\r\n2025-01-06 00:10:00,2\r\n")
        self.write("c.csv", "1736121600000,1000m\n1736122200000,2")
        for name in ("a.json", "b.csv", "c.csv"):
            self.assertEqual(self.simulate_changes(make_hpa() + make_load(f"file: {name}")),
                             expected)

    def test_the_hpa_flag_pins_the_replicas_from_the_start(self):
        self.assertEqual(self.simulate_changes(make_hpa(), "--hpa", "max"), [(0, 10)])
        self.assertEqual(self.simulate_changes(make_hpa(), "--hpa", "min", "--load", "9"), [(0, 1)])

    def test_pinning_a_dumped_workload_is_no_disagreement_with_the_dump(self):
        template = {"metadata": {"labels": {"app": "web"}},
                    "spec": {"containers": [{"name": "main", "image": "web"}]}}
        dump = {"apiVersion": "apps/v1", "kind": "Deployment", "status": {"replicas": 0},
                "metadata": {"name": "web", "uid": "u", "resourceVersion": "1"},
                "spec": {"replicas": 2, "selector": {"matchLabels": {"app": "web"}},
                         "template": template}}
        dumped_node = {"apiVersion": "v1", "kind": "Node",
                       "metadata": {"name": "n1", "uid": "n", "resourceVersion": "1"},
                       "status": {"allocatable": {"cpu": "4", "memory": "8Gi", "pods": "110"}}}
        self.write("in.yaml", f"---\n{json.dumps(dump)}\n---\n{json.dumps(dumped_node)}\n"
                   + make_hpa())
        self.assertIn("creates 2 and deletes 0", self.simulate("in.yaml"))
        self.assertNotIn("at time zero", self.simulate("in.yaml", "--hpa", "max"))

    def test_a_workload_scaled_to_zero_stays_there(self):
        self.assertEqual(self.simulate_changes(make_hpa() + make_load("value: 5"), replicas=0), [])

    def test_two_autoscalers_of_one_workload_do_not_scale(self):
        self.assertEqual(self.simulate_changes(make_hpa() + make_hpa("b"), "--load", "3"), [])
        self.assertIn("AmbiguousSelector", self.get_caveats())

    def test_invalid_input_names_its_cause(self):
        self.write("bad.csv", "time,value\n0,1\n60,many\n")
        for documents, flags, expected in (
                (make_hpa() + make_load("metric: cpus, value: 1"), [], "autoscaler: cpu"),
                (make_load("value: 1"), [], "no autoscaler in the namespace 'default'"),
                (make_hpa() + make_load("series: [[5m, 1], [1m, 2]]"), [], "must be later"),
                (make_hpa() + make_load("value: 1, series: [[0s, 1]]"), [], "exactly one of"),
                (make_hpa() + make_load("file: bad.csv"), [], "bad.csv:3: expected a value"),
                (make_hpa(spec="minReplicas: 11"), [], "must be at least minReplicas"),
                (make_hpa(metric="{type: Pods}"), [], "pods: required"),
                (make_hpa(), ["--load", "much"], "such as 3x"),
                (make_hpa(), ["--hpa", "mid"], "expected min or max")):
            self.write("in.yaml", workload("web", 2) + documents)
            self.assertIn(expected, self.expect_error("run", "in.yaml", *flags))


class Keda(AutoscalerTest):
    BURST = make_load("series: [[0s, 2], [10m, 40], [20m, 0]]")

    def test_it_scales_from_and_to_zero(self):
        self.assertEqual(self.simulate_changes(make_scaled_object() + self.BURST),
                         [(0, 0), (600, 1), (615, 4), (630, 8), (1470, 0)])

    def test_the_idle_count_is_below_the_minimum(self):
        spec = "idleReplicaCount: 0, minReplicaCount: 4, initialCooldownPeriod: 60"
        self.assertEqual(self.simulate_changes(make_scaled_object(spec=spec) + self.BURST),
                         [(15, 4), (60, 0), (600, 4), (615, 8), (1470, 0)])

    def test_paused_replicas_override_the_load(self):
        paused = make_scaled_object(
            metadata="annotations: {autoscaling.keda.sh/paused-replicas: '3'}")
        self.assertEqual(self.simulate_changes(paused + self.BURST), [(0, 3)])

    def test_a_cron_trigger_follows_its_time_zone(self):
        trigger = ("{type: cron, metadata: {start: 0 8 * * *, end: 0 9 * * *,"
                   " timezone: Europe/Oslo, desiredReplicas: '3'}}")
        self.assertEqual(self.simulate_changes(make_scaled_object(trigger)),
                         [(0, 0), (25200, 1), (25215, 3), (29070, 0)])

    def test_the_dumped_autoscaler_of_a_scaled_object_gives_its_load(self):
        external = "{type: External, external: {metric: {name: s0-aws-sqs-jobs}, %s}}"
        dump = make_scaled_object(metadata="uid: u") + make_hpa(
            "keda-hpa-web", metric=external % "target: {averageValue: 5}",
            metadata="uid: v, ownerReferences: [{kind: ScaledObject, name: web, controller: true}]",
            status="currentReplicas: 2, currentMetrics: [%s]" % (
                external % "current: {averageValue: 4800m}"))
        self.assertEqual(self.simulate_changes(dump), [])
        self.assertEqual(self.simulate_changes(dump, "--load", "2x"), [(15, 4)])
        self.assertEqual(self.rows("SELECT kind, load FROM autoscalers"),
                         [("ScaledObject", "dump")])

    def test_a_run_ends_although_the_replicas_oscillate(self):
        spec = "idleReplicaCount: 1, minReplicaCount: 3"
        self.simulate_changes(make_scaled_object(spec=spec) + make_load("value: 0"))
        self.assertIn("oscillate", self.get_caveats())


class Analyses(ProgramTest):
    def run_json(self, *args, status=0):
        return json.loads(self.schedsim(*args, "--json", status=status).stdout)

    def test_size_provides_for_the_load(self):
        self.write("in.yaml", workload("web", 2) + make_hpa() + make_scenario(POOL))
        self.write("day.yaml", make_load("value: 2.5, daily: [1, 9, 2]"))
        for flags, node_count in (([], 1), (["--load", "3x"], 2), (["--hpa", "max"], 3),
                                  (["day.yaml"], 3)):
            self.assertEqual(self.run_json("size", "in.yaml", *flags)["pools"],
                             {"general": node_count}, flags)

    def test_size_provides_for_peaks_that_overlap(self):
        web = workload("web", 2) + make_hpa()
        late = web + make_load("series: [[0s, 1], [1h, 3]]")
        early = web + make_load("series: [[0s, 3], [2h, 1]]")
        self.write("in.yaml", late + early.replace("web", "api") + make_scenario(POOL))
        self.assertEqual(self.run_json("size", "in.yaml")["pools"], {"general": 3})

    def test_fit_and_drill_start_from_the_scaled_replicas(self):
        self.write("in.yaml", node("n1") + node("n2") + workload("web", 2) + make_hpa())
        self.write("pod.yaml", workload("other", 1))
        for factor, copies, status in (("1", 6, 0), ("3", 2, 1)):
            fit = self.run_json("fit", "in.yaml", "--pod", "pod.yaml", "--load", factor)
            self.assertEqual(fit["fits"], copies)
            self.schedsim("drill", "in.yaml", "--lose", "node", "--load", factor, status=status)

    def test_a_sweep_varies_the_load(self):
        self.write("in.yaml", node("n1", "64") + workload("web", 2) + make_hpa())
        self.schedsim("sweep", "in.yaml", "--vary", "load=1,1.5,3x", "--seeds", "1", "-o", "s.db")
        self.assertEqual(self.rows("SELECT value FROM results WHERE metric = 'running' ORDER BY 1",
                                   "s.db"),
                         [(2,), (3,), (6,)])

    def test_the_namespace_flag_applies_to_manifests_and_scenarios(self):
        self.write("in.yaml", node("n1") + workload("web", 2) + make_hpa() + make_load("value: 2"))
        self.simulate("in.yaml", "-n", "shop")
        self.assertEqual(self.rows("SELECT namespace, count(*) FROM pods GROUP BY 1"),
                         [("shop", 4)])
