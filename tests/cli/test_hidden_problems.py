"""Problems and assumptions that leave no pod pending still reach the output and the verdict."""

from support import ProgramTest, make_scenario, node, pod, workload
from test_verdicts import AUTOSCALER, TEMPLATE, make_budget

DRAIN = "events: [{at: 1m, drain: node/a}]"
CSI_NODE = ("---\n{apiVersion: storage.k8s.io/v1, kind: CSINode, metadata: {name: a}, spec:"
            " {drivers: [{name: ebs.csi.aws.com, nodeID: a, allocatable: {count: 25}}]}}\n")


class HiddenProblems(ProgramTest):
    def write_drain(self, fields):
        self.write("in.yaml", node("a") + workload("web", 1) + make_budget("web", 1)
                   + make_scenario(f"{DRAIN}, {fields}"))

    def test_a_blocked_drain_fails_a_test_that_does_not_count_it(self):
        self.write_drain("expect: [{pending: 0}]")
        self.assertIn("blockedDrains: expected 0, got 1",
                      self.schedsim("test", "in.yaml", status=1).stdout)
        self.write_drain("expect: [{blockedDrains: 1}, {at: 30s, blockedDrains: 0}]")
        self.schedsim("test", "in.yaml")
        self.write_drain("expect: [{blockedDrains: 2}]")
        self.schedsim("test", "in.yaml", status=1)

    def test_a_variant_with_a_new_blocked_drain_fails_a_sweep(self):
        self.write("in.yaml", node("a") + workload("web", 1) + make_budget("web", 1)
                   + make_scenario(DRAIN))
        result = self.run_json("sweep", "in.yaml", "--vary", "deployment/web=0,1", "--seeds", "1",
                               "--fail-if", "pending>0", "-o", "sweep.db", status=1)
        self.assertIn("blocked_drains>+0", result["failed"])

    def test_a_preemption_livelock_fails_the_verdicts_that_do_not_count_it(self):
        anti_affinity = ("affinity: {podAntiAffinity:"
                         " {requiredDuringSchedulingIgnoredDuringExecution:"
                         " [{topologyKey: kubernetes.io/hostname,"
                         " labelSelector: {matchLabels: {app: web}}}]}}")
        objects = (node("a") + workload("web", 1, spec="nodeName: a")
                   + "---\n{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass,"
                   " metadata: {name: high}, value: 9}\n"
                   + workload("db", 1, spec=f"priorityClassName: high, {anti_affinity}"))
        self.write("in.yaml", objects + make_scenario("expect: [{running: {min: 0}}]"))
        self.assertIn("stuckOperations: expected 0, got 1",
                      self.schedsim("test", "in.yaml", status=1).stdout)
        self.write("in.yaml", objects + make_scenario("expect: [{stuckOperations: 1}]"))
        self.schedsim("test", "in.yaml")
        result = self.run_json("sweep", "in.yaml", "--vary", "deployment/db=0,1", "--seeds", "1",
                               "--fail-if", "pending>9", "-o", "sweep.db", status=1)
        self.assertIn("stuck_operations>+0", result["failed"])

    def test_a_shard_prints_its_caveats_and_problems(self):
        self.write("in.yaml", node("a") + workload("web", 1) + make_budget("web", 1) + AUTOSCALER
                   + make_scenario(DRAIN))
        command = ["sweep", "in.yaml", "--seeds", "2", "--shard", "1/2", "-o", "shard.db"]
        result = self.run_json(*command)
        self.assertEqual(len(result["caveats"]), 1)
        self.assertEqual([problem["kind"] for problem in result["problems"]], ["blocked-drain"])
        self.assertRegex(self.schedsim(*command).stdout, "(?s)VerticalPodAutoscaler.*is blocked")

    def test_a_drill_fails_if_a_quota_rejects_the_replacements(self):
        quota = ("---\n{apiVersion: v1, kind: ResourceQuota, metadata: {name: cap},"
                 " spec: {hard: {count/pods: 2}}}\n")
        cluster = node("a") + node("b") + workload("web", 2)
        self.schedsim("drill", self.write("free.yaml", cluster), "--lose", "node")
        result = self.run_json("drill", self.write("quota.yaml", cluster + quota),
                               "--lose", "node", status=1)
        self.assertEqual({problem["kind"] for problem in result["problems"]}, {"rejected-pods"})
        self.assertRegex(result["problems"][0]["text"], "^With . unreachable: .*exceeded quota")

    def test_an_outage_fails_size_unless_it_is_allowed(self):
        self.write("in.yaml", workload("db", 1, kind="StatefulSet", fields="serviceName: db,")
                   + make_scenario(f"nodePools: [{{name: main, max: 9, {TEMPLATE}}}]"))
        for flags, status in (([], 1), (["--except-incurable"], 0)):
            result = self.run_json("size", "in.yaml", "--survive", "node", *flags, status=status)
            self.assertEqual(result["pools"], {"main": 2})
            self.assertEqual([(entry["kind"], entry["object"]) for entry in result["problems"]],
                             [("outage", "StatefulSet default/db")])

    def test_the_default_duration_of_a_hook_is_a_caveat(self):
        for annotation, caveat_count in (("", 1), ("schedsim/duration: 5m", 0)):
            self.write("in.yaml", node("a") + pod(
                "migrate", metadata=f"annotations: {{helm.sh/hook: pre-install, {annotation}}}",
                spec="restartPolicy: Never"))
            result = self.run_json("run", "in.yaml", "-o", "run.db")
            self.assertEqual(len(result["caveats"]), caveat_count)

    def test_attach_limits_from_another_instance_type_are_a_caveat(self):
        label = "node.kubernetes.io/instance-type"
        cluster = node("a", labels=f"{label}: small") + CSI_NODE
        for instance_type, caveat_count in (("small", 0), ("large", 1)):
            self.write("in.yaml", cluster + make_scenario(
                f"nodePools: [{{name: main, count: 2, template: {{metadata: {{labels: {{{label}:"
                f" {instance_type}}}}}, status: {{allocatable: {{cpu: 4, memory: 16Gi}}}}}}}}]"))
            result = self.run_json("run", "in.yaml", "-o", "run.db")
            self.assertEqual(len(result["caveats"]), caveat_count)

    def test_the_attach_limits_of_a_karpenter_node_are_a_caveat_unless_given(self):
        pool = ("---\n{apiVersion: karpenter.sh/v1, kind: NodePool, metadata: {name: main}, spec:"
                " {template: {spec: {requirements: [], nodeClassRef: {group: karpenter.k8s.aws,"
                " kind: EC2NodeClass, name: main}}}}}\n")
        for limits, caveat_count in (("", 1), ("volumeLimits: {ebs.csi.aws.com: 9},", 0)):
            self.write("in.yaml", node("a") + CSI_NODE + pool + pod("web", "6") + make_scenario(
                f"instanceTypes: [{{name: large, capacity: {{cpu: 8, memory: 8Gi}}, {limits}"
                " offerings: [{zone: a, hourlyCost: 1}]}]"))
            caveats = self.run_json("run", "in.yaml", "-o", "run.db")["caveats"]
            self.assertEqual(self.rows("SELECT status FROM pods"), [("running",)])
            self.assertEqual(sum("attach limits" in text for text in caveats), caveat_count)

    def test_the_node_grace_period_follows_the_version(self):
        self.write("in.yaml", node("a") + node("b") + pod("web", spec="nodeName: a")
                   + make_scenario("events: [{at: 1m, fail: node/a}],"
                                   " expect: [{at: 405s, terminating: 1}]"))
        self.schedsim("test", "in.yaml", "--kubernetes-version", "1.31")
        self.schedsim("test", "in.yaml", "--kubernetes-version", "1.32", status=1)

    def test_size_finds_no_counts_for_pods_of_another_scheduler(self):
        pools = f"nodePools: [{{name: main, max: 9, {TEMPLATE}}}]"
        for expectation, status in (("", 1), (", expect: [{ignored: 2}]", 0)):
            self.write("in.yaml", workload("web", 2, spec="schedulerName: other")
                       + make_scenario(pools + expectation))
            self.schedsim("size", "in.yaml", status=status)

    def test_an_enforced_pod_security_standard_is_a_caveat_for_manifests(self):
        for standard, metadata, caveat_count in (("baseline", "", 1), ("privileged", "", 0),
                                                 ("restricted", "uid: web", 0)):
            self.write("in.yaml", node("a") + pod("web", metadata=metadata) + (
                "---\n{apiVersion: v1, kind: Namespace, metadata: {name: default,"
                f" labels: {{pod-security.kubernetes.io/enforce: {standard}}}}}}}\n"))
            self.assertEqual(len(self.run_json("validate", "in.yaml")["caveats"]), caveat_count)
