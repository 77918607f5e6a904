"""fit, drill and size."""
import json

from support import ROOT, ProgramTest, make_unsupported_pod, node, pod, workload

ZONE = "topology.kubernetes.io/zone"
CAPACITY = ROOT / "scenarios/capacity.yaml"
ZONES = "".join(node(zone, labels=f"{ZONE}: {zone}") for zone in "abc")
ZONAL = """---
{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: zonal},
 provisioner: disk.test, volumeBindingMode: WaitForFirstConsumer}
"""
CLAIMS = """volumeClaimTemplates: [{metadata: {name: data}, spec: {storageClassName: zonal,
    accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}],"""


def make_spread(extra_fields=""):
    return (f"topologySpreadConstraints: [{{maxSkew: 1, topologyKey: {ZONE}, {extra_fields}"
            "whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: web}}}]")


def make_pools(*entries, extra_fields=""):
    listed = ", ".join(f"{{{entry}, template: {{status: {{allocatable: {{cpu: {cpu}}}}}}}}}"
                       for entry, cpu in entries)
    return ("---\n{apiVersion: schedsim/v1, kind: Scenario, "
            f"nodePools: [{listed}], {extra_fields}}}\n")


class AnalysisTest(ProgramTest):
    def analyze(self, command, text, *args, status=0):
        self.write("in.yaml", text)
        self.schedsim(command, "in.yaml", *args, status=status)
        return json.loads(self.schedsim(command, "in.yaml", *args, "--json", status=status).stdout)


class Fit(AnalysisTest):
    def fit(self, text, sample, *args):
        self.write("pod.yaml", sample)
        return self.analyze("fit", text, "--pod", "pod.yaml", *args)

    def test_counts_copies_and_stranded_resources(self):
        result = self.fit(ZONES + pod("old", "2", spec="nodeName: a"), pod("new", "1500m"))
        self.assertEqual((result["fits"], result["zones"]), (5, {"a": 1, "b": 2, "c": 2}))
        self.assertEqual((result["runs_out"], result["stranded"]["cpu"]), ("Insufficient cpu", 2.5))

    def test_copies_count_toward_spread_constraints(self):
        result = self.fit(ZONES + pod("old", "3", spec="nodeName: a"),
                          workload("web", 99, spec=make_spread()))
        self.assertEqual(result["zones"], {"a": 1, "b": 2, "c": 2})
        self.assertIn("topology spread", result["runs_out"])

    def test_copies_never_preempt(self):
        high_priority = pod("new", spec="priorityClassName: system-node-critical")
        self.assertEqual(self.fit(node("n1") + pod("old", "3"), high_priority)["fits"], 1)

    def test_dumped_pod_node_name_and_duration_are_ignored(self):
        sample = pod("new", metadata="uid: u, annotations: {schedsim/duration: 0s}",
                     spec="nodeName: a")
        self.assertEqual(self.fit(ZONES, sample)["fits"], 12)

    def test_quota_limits_the_copy_count(self):
        quota = "---\n{apiVersion: v1, kind: ResourceQuota, metadata: {name: q}, " \
                "spec: {hard: {pods: 3}}}\n"
        result = self.fit(ZONES + quota, pod("new"))
        self.assertEqual(result["fits"], 3)
        self.assertIn("exceeded quota", result["runs_out"])

    def test_until_freezes_the_cluster_at_that_time(self):
        text = node("n1") + pod("job", "3", "annotations: {schedsim/duration: 1h}")
        self.assertEqual(self.fit(text, pod("new"), "--until", "59m59s999ms")["fits"], 1)
        self.assertEqual(self.fit(text, pod("new"))["fits"], 4)
        self.assertIn("--until 0s", self.schedsim("fit", "in.yaml", "--pod", "pod.yaml").stdout)

    def test_stateful_set_copies_get_separate_volumes(self):
        text = ZONES + ZONAL + workload("db", 1, kind="StatefulSet", fields=CLAIMS)
        self.assertEqual(self.analyze("fit", text, "--workload", "sts/db")["fits"], 11)

    def test_invalid_subjects_are_rejected(self):
        self.write("in.yaml", ZONES + workload("web", 1))
        self.write("two.yaml", pod("a") + pod("b"))
        self.write("gpu.yaml", make_unsupported_pod("a"))
        for args, expected_message in (((), "either --pod"),
                                       (("--pod", "two.yaml"), "expected one pod"),
                                       (("--pod", "gpu.yaml"), "cannot tell"),
                                       (("--workload", "wen"), "did you mean 'web'")):
            self.assertIn(expected_message, self.expect_error("fit", "in.yaml", *args))


class Drill(AnalysisTest):
    def test_an_unreachable_zone_still_counts_for_spreading(self):
        cases = self.analyze("drill", ZONES + workload("web", 6, spec=make_spread()), "--lose",
                             "zone", status=1)["cases"]
        self.assertEqual([(c["lost"], c["pending"], c["pending_while_unreachable"]) for c in cases],
                         [(zone, 0, 2) for zone in "abc"])
        self.assertEqual(cases[0]["unreachable"]["incurable"][0]["pods"], 2)

    def test_passes_with_spare_capacity_and_reports_bare_pods(self):
        text = ZONES + workload("web", 6) + pod("debug", spec="nodeName: b")
        worst = self.analyze("drill", text, "--lose", "node")["cases"][0]
        self.assertEqual((worst["lost"], worst["deleted"]["lost"][0]["workload"]),
                         ("b", "Pod default/debug"))

    def test_min_domains_makes_pods_unplaceable_but_capacity_does_not(self):
        for spec, incurable in (("", 0), (make_spread("minDomains: 3, "), 4)):
            worst = self.analyze("drill", ZONES + workload("web", 12, spec=spec), "--lose", ZONE,
                                 status=1)["cases"][0]["deleted"]
            self.assertEqual((worst["short"][0]["pods"], worst["short"][0]["wanted"]), (4, 12))
            self.assertEqual(sum(impact["pods"] for impact in worst["incurable"]), incurable)

    def test_zonal_volume_survives_node_failure_but_not_zone_failure(self):
        text = ZONES + ZONAL + workload("db", 3, "3", kind="StatefulSet", fields=CLAIMS)
        for lose, incurable in (("node", 0), ("zone", 1)):
            worst = self.analyze("drill", text, "--lose", lose, status=1)["cases"][0]
            self.assertEqual((worst["pending"], len(worst["deleted"]["incurable"])), (1, incurable))

    def test_reports_preempted_workloads(self):
        text = (ZONES + workload("web", 3, "2", spec="priorityClassName: system-node-critical")
                + workload("filler", 3, "2"))
        worst = self.analyze("drill", text, "--lose", "node", status=1)["cases"][0]["deleted"]
        self.assertEqual([(impact["workload"], impact["pods"]) for impact in worst["preempted"]],
                         [("Deployment default/filler", 1)])
        self.assertEqual([impact["pods"] for impact in worst["short"]], [2])

    def test_simultaneous_failures_are_independent_of_jobs(self):
        results = [self.analyze("drill", ZONES + workload("web", 6), "--lose", "2", "node",
                                "-j", jobs,
                                status=1) for jobs in "13"]
        self.assertEqual(results[0], results[1])
        self.assertEqual([(c["lost"], c["pending"]) for c in results[0]["cases"]],
                         [("a + b", 2), ("a + c", 2), ("b + c", 2)])

    def test_unknown_label_is_rejected(self):
        self.write("in.yaml", node("n1", labels="rack: r1"))
        self.assertIn("did you mean 'rack'", self.expect_error("drill", "in.yaml", "--lose",
                                                               "rakc"))
        self.assertIn(ZONE, self.expect_error("drill", "in.yaml", "--lose", "zone"))


class Size(AnalysisTest):
    GENERAL = make_pools(("name: p, zones: [a, b, c], hourlyCost: 1", 4))

    def test_constraints_increase_the_node_count(self):
        text = self.GENERAL + workload("web", 21) + workload("agent", None, kind="DaemonSet")
        for args, nodes in (((), 7), (("--equal-zones",), 9), (("--survive", "node"), 8),
                            (("--survive", "zone"), 11), (("--headroom", "20%"), 10)):
            result = self.analyze("size", text, *args)
            self.assertEqual((result["pools"], result["hourly_cost"]), ({"p": nodes}, nodes), args)
            self.assertTrue(0 < result["lower_bound"] <= nodes and result["exhaustive"], args)

    def test_sizes_for_peak_load_and_bare_pods(self):
        jobs = "".join(pod(f"j{i}", "4", "annotations: {schedsim/duration: 1h}") for i in range(4))
        wait_limit = make_pools(("name: p, zones: [a, b]", 4),
                                extra_fields="expect: [{wait: {max: 1m}}]")
        self.assertEqual(self.analyze("size", self.GENERAL + jobs)["pools"], {"p": 1})
        self.assertEqual(self.analyze("size", wait_limit + jobs)["pools"], {"p": 4})
        self.assertEqual(self.analyze("size", wait_limit + jobs, "--survive", "zone")["pools"],
                         {"p": 8})

    def test_failure_reports_pending_pods_and_reasons(self):
        result = self.analyze("size", self.GENERAL + workload("web", 2, "5"), status=1)
        self.assertRegex(result["remarks"], r"default/web: 2 pending.*Insufficient cpu")
        text = self.GENERAL + ZONAL + workload("db", 3, kind="StatefulSet", fields=CLAIMS)
        result = self.analyze("size", text, "--survive", "zone", "--trials", "9", status=1)
        self.assertRegex(result["remarks"], r"default/db: .*no added node.*PersistentVolume")
        result = self.analyze("size", text + workload("web", 9), "--survive", "zone",
                              "--except-incurable")
        self.assertEqual(result["pools"], {"p": 5})
        self.assertRegex(result["remarks"], r"deleted, StatefulSet default/db: .*no added node")

    def test_cost_expectation_decides_the_exit_status(self):
        for max_cost, status in ((3, 0), (2, 1)):
            text = make_pools(("name: p, hourlyCost: 1", 4),
                              extra_fields=f"expect: [{{hourlyCost: {{max: {max_cost}}}}}]")
            self.analyze("size", text + workload("web", 9), status=status)

    def test_reports_removable_nodes(self):
        budget = "---\n{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: b}, " \
                 "spec: {maxUnavailable: 0, selector: {matchLabels: {app: web}}}}\n"
        for extra_fields, removable in (("", 2), (budget, 0), (workload("big", 2, "2"), 1)):
            result = self.analyze("size", ZONES + workload("web", 3) + extra_fields)
            self.assertEqual(len(result["removable_nodes"]), removable)

    def test_result_is_independent_of_jobs(self):
        self.assertEqual(*(self.schedsim("size", CAPACITY, "--json", "-j", jobs).stdout
                           for jobs in "13"))

    def test_long_finding_lists_are_truncated(self):
        text = self.GENERAL + "".join(workload(f"w{i}", 1, "5") for i in range(7))
        lines = self.analyze("size", text, "--trials", "1", status=1)["remarks"].splitlines()
        self.assertEqual(lines[5:], ["and the pods of 2 more workloads"])

    def test_headroom_failure_reports_the_resource(self):
        result = self.analyze("size", node("n1") + pod("a", "3"), "--headroom", "50%",
                              status=1)
        self.assertRegex(result["remarks"], r"75% .* cpu")

    def test_headroom_requires_a_percent_sign(self):
        self.assertIn("such as 20%", self.expect_error("size", CAPACITY, "--headroom", "0.2"))
