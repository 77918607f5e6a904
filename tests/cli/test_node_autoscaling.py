"""The results of node autoscalers, `explain` on nodes and pools, and sweeps over whole inputs."""
import json
import re
import sys

from support import ProgramTest, node, pod, workload

POOLS = ("---\n{apiVersion: schedsim/v1, kind: Scenario, nodePools: [{name: general, count: 2,"
         " max: 3, hourlyCost: 6, template: {status: {allocatable: {cpu: 4, memory: 16Gi}}}}]}\n")
PRIORITY_CONFIG_MAP = """---
apiVersion: v1
kind: ConfigMap
metadata: {name: cluster-autoscaler-priority-expander, namespace: kube-system}
data:
  priorities: |-
    10:
      - .*
    50:
      - .*large.*
"""


def make_autoscaler(settings=""):
    return f"---\n{{apiVersion: schedsim/v1, kind: Scenario, autoscaler: {{{settings}}}}}\n"


class NodeAutoscalingTest(ProgramTest):
    def test_a_drain_is_recorded_with_its_reason_its_evictions_and_its_cost(self):
        self.write("in.yaml", POOLS + make_autoscaler() + workload("web", 2))
        self.simulate("in.yaml", "--until", "1h")
        self.assertEqual(
            self.rows("SELECT time, reason FROM node_decisions WHERE action = 'remove'"),
            [(610, "Underutilized")])
        self.assertEqual(self.rows("SELECT cause FROM evictions"), [("Underutilized",)])
        self.assertEqual(
            self.rows("SELECT round(sum(hours * hourly_cost), 6) FROM node_billing"),
            self.rows("SELECT round(cost, 6) FROM pools"))

    def test_a_booting_node_is_billed(self):
        self.write("in.yaml", POOLS + make_autoscaler() + workload("web", 9))
        self.simulate("in.yaml", "--until", "70s")
        self.assertEqual(
            self.rows("SELECT billed_from, round(hours * hourly_cost, 6) FROM node_billing"
                      " WHERE name = 'general-2'"), [(10, 0.1)])

    def test_a_booting_first_node_has_the_instance_and_capacity_type_of_its_pool(self):
        self.write("in.yaml", make_autoscaler() + workload("web", 1) + (
            "---\n{apiVersion: schedsim/v1, kind: Scenario, instanceTypes: [{name: large,"
            " capacity: {cpu: 8, memory: 16Gi}, offerings: [{capacityType: spot, hourlyCost: 1}]}],"
            " nodePools: [{name: general, instanceType: large, capacityType: spot}]}\n"))
        self.simulate("in.yaml", "--until", "1m")
        self.assertEqual(self.rows("SELECT name FROM nodes"), [])
        self.assertEqual(self.rows("SELECT name, type, capacity_type FROM node_billing"),
                         [("general-0", "large", "spot")])

    def test_explain_says_why_a_node_was_launched_and_why_it_stays(self):
        self.write("in.yaml", POOLS + make_autoscaler() + pod("a", "4") + pod("b", "4")
                   + pod("bare", "1"))
        output = self.schedsim("explain", "node/general-2", "in.yaml", "--json").stdout
        decisions = json.loads(output)["decisions"]
        self.assertEqual(
            [(entry["action"], entry["reason"], entry["pod"]) for entry in decisions],
            [("launch", "TriggeredScaleUp", None), ("keep", "NotReplicated", "default/bare")])
        self.assertIn("cluster-autoscaler keeps it: pod default/bare has no ReplicaSet",
                      self.schedsim("explain", "node/general-2", "in.yaml").stdout)

    def test_explain_says_why_no_pool_takes_a_pod(self):
        self.write("in.yaml", POOLS + make_autoscaler() + pod("large", "5")
                   + pod("selective", spec="nodeSelector: {disk: ssd}") + workload("web", 13))
        for name, expected in [("large", "Insufficient cpu"), ("web", "max node group size"),
                               ("selective", "node(s) didn't match Pod's node affinity")]:
            with self.subTest(pod=name):
                self.assertIn(f"No node pool takes it: pool general: {expected}",
                              self.schedsim("explain", name, "in.yaml").stdout)

    def test_sweep_compares_whole_variants_of_the_input(self):
        self.write("in.yaml", POOLS + workload("web", 2))
        self.write("fixed.yaml", workload("idle", 0))
        self.write("scaled.yaml", make_autoscaler())
        arguments = ["sweep", "in.yaml", "--vary", "input=fixed.yaml,scaled.yaml", "--vary",
                     "deployment/web=2,8", "--until", "1h", "--seeds", "1", "-o", "sweep.db"]

        def sweep_metric(metric):
            self.schedsim(*arguments)
            sql = f"SELECT value FROM cell_metrics WHERE metric = '{metric}' ORDER BY cell"
            return [value for value, in self.rows(sql, "sweep.db")]

        self.assertEqual(sweep_metric("hourly_cost"), [12, 6, 12, 12])
        self.assertEqual(sweep_metric("evictions"), [0, 1, 0, 0])
        # An edit of a variant's file must not resume the earlier sweep.
        self.write("scaled.yaml", make_autoscaler("scaleDown: {enabled: false}"))
        self.assertEqual(sweep_metric("hourly_cost"), [12, 12, 12, 12])

    def test_explain_says_that_scale_down_is_disabled(self):
        self.write("in.yaml", POOLS + make_autoscaler("scaleDown: {enabled: false}") + pod("a"))
        self.assertIn("keeps it: scaleDown.enabled is false",
                      self.schedsim("explain", "node/general-1", "in.yaml", "--until", "1m").stdout)

    def test_unmodelled_causes_are_caveats(self):
        self.write("in.yaml", POOLS.replace("count: 2", "count: 2, zones: [a, b]") + pod("a"))
        configuration = (
            "---\n{apiVersion: kubescheduler.config.k8s.io/v1, kind: KubeSchedulerConfiguration,"
            " profiles: [{plugins: {filter: {disabled: [{name: NodePorts}]}}}]}\n")
        outage = ("---\n{apiVersion: schedsim/v1, kind: Scenario,"
                  " events: [{at: 1m, fail: node/general-0}]}\n")
        for documents, expected in [
                (make_autoscaler() + configuration, "filters of profile default-scheduler"),
                (make_autoscaler() + outage, "Every node of zone a is unreachable"),
                (make_autoscaler() + PRIORITY_CONFIG_MAP, "autoscaler.expander lacks 'priority'"),
                (make_autoscaler("expander: priority") + PRIORITY_CONFIG_MAP,
                 "pattern '.*large.*' matches no pool")]:
            with self.subTest(expected=expected):
                self.assertIn(expected, self.simulate("in.yaml", self.write("x.yaml", documents)))


def make_dump(labels):
    """Returns three spot nodes of 8 cpu, each with a pod of ReplicaSet web. n0 also has a pod that
    neither autoscaler evicts."""
    nodes = [node(f"n{index}", "8", f"{labels}, topology.kubernetes.io/zone: a,"
                  " node.kubernetes.io/instance-type: large") for index in range(3)]
    owner = "{apiVersion: apps/v1, kind: ReplicaSet, name: web, uid: web, controller: true}"
    pods = [pod(f"web-{index}", "1", f"labels: {{app: web}}, ownerReferences: [{owner}]",
                f"nodeName: n{index}") for index in range(3)]
    pinned = pod("pinned", "1", "annotations: {karpenter.sh/do-not-disrupt: 'true'}",
                 "nodeName: n0")
    documents = "".join([*nodes, *pods, pinned, workload("web", 3, kind="ReplicaSet")])
    documents = documents.replace("memory: 16Gi", "memory: 16Gi, pods: 110")
    return re.sub(r"metadata: \{name: ([\w-]+)", r"\g<0>, uid: \1", documents)


class BothAutoscalersOnADumpTest(ProgramTest):
    COMMON = """\
        apiVersion: schedsim/v1
        kind: Scenario
        instanceTypes:
        - name: large
          capacity: {cpu: 8, memory: 16Gi}
          offerings: [{zone: a, hourlyCost: 3}, {zone: a, capacityType: spot, hourlyCost: 1}]
        events: [{at: 1h, scale: replicaset/web, replicas: 9}]
        """
    NODE_POOL = """\
        apiVersion: karpenter.sh/v1
        kind: NodePool
        metadata: {name: default}
        spec:
          disruption: {consolidateAfter: 1m}
          template:
            spec:
              requirements: [{key: karpenter.sh/capacity-type, operator: In, values: [spot]}]
        """

    def setUp(self):
        super().setUp()
        self.write("common.yaml", self.COMMON)
        self.write("huge.yaml", pod("huge", "20"))
        self.write("cluster-autoscaler/settings.yaml", make_autoscaler())
        self.write("cluster-autoscaler/dump.yaml", make_dump(
            "eks.amazonaws.com/nodegroup: default, eks.amazonaws.com/capacityType: SPOT"))
        self.write("karpenter/pool.yaml", self.NODE_POOL)
        self.write("karpenter/dump.yaml", make_dump(
            "karpenter.sh/nodepool: default, karpenter.sh/capacity-type: spot"))

    @staticmethod
    def get_arguments(autoscaler):
        return [autoscaler, "common.yaml", "huge.yaml", "--until", "2h"]

    def test_the_summary_and_the_report_have_cost_by_type_and_evictions_by_cause(self):
        for autoscaler in ("cluster-autoscaler", "karpenter"):
            with self.subTest(autoscaler=autoscaler):
                summary = self.simulate(*self.get_arguments(autoscaler))
                (cost,), = self.rows("SELECT value FROM metrics WHERE name = 'cost'")
                self.assertRegex(summary, rf"large +spot +4 +2 +{cost:.2f} +{cost:.2f}\n")
                (count,), = self.rows("SELECT count(*) FROM pods WHERE status = 'evicted'")
                self.assertGreaterEqual(count, 2)
                self.assertIn(f"Evictions by cause: {count} Underutilized\n", summary)
                self.assertEqual(
                    self.rows("SELECT autoscaler, action, count(*) FROM node_decisions"
                              " WHERE action != 'keep' GROUP BY 1, 2 ORDER BY 2"),
                    [(autoscaler, "launch", 1), (autoscaler, "no-pool", 1),
                     (autoscaler, "remove", 2)])
                self.schedsim("report", "run.db", "-o", "report.html")
                report = (self.directory / "report.html").read_text()
                for title in ("Nodes by type", "Nodes by capacity type", "Hourly cost by type",
                              "Hourly cost by capacity type", "Cause of eviction"):
                    self.assertIn(title, report)

    def test_explain_covers_launched_kept_and_removed_nodes_and_pending_pods(self):
        for autoscaler in ("cluster-autoscaler", "karpenter"):
            with self.subTest(autoscaler=autoscaler):
                arguments = self.get_arguments(autoscaler)
                self.simulate(*arguments)
                (launched,), = self.rows("SELECT node FROM node_decisions WHERE action = 'launch'")
                for subject, expected in [
                        (f"node/{launched}", r"launch .* default/web-"),
                        ("node/n0", rf"{autoscaler} keeps it: (?s:.*)default/pinned"),
                        ("node/n1", r"Node n1 is deleted(?s:.*)remove +Underutilized"),
                        ("huge", r"No node pool takes it: .* default.* cpu")]:
                    self.assertRegex(self.schedsim("explain", subject, *arguments).stdout, expected)

    def test_sweep_compares_one_autoscaler_with_the_other(self):
        expected = []
        for autoscaler in ("cluster-autoscaler", "karpenter"):
            self.simulate(*self.get_arguments(autoscaler), "--seed", "1")
            expected += self.rows("SELECT name, value FROM metrics"
                                  " WHERE name IN ('cost', 'evictions', 'wait_max') ORDER BY name")
        self.assertNotEqual(expected[:3], expected[3:])
        self.schedsim("sweep", "common.yaml", "huge.yaml", "--until", "2h", "--seeds", "1",
                      "--vary", "input=cluster-autoscaler,karpenter", "-o", "sweep.db")
        self.assertEqual(
            self.rows("SELECT metric, value FROM cell_metrics WHERE metric IN"
                      " ('cost', 'evictions', 'wait_max') ORDER BY cell, metric", "sweep.db"),
            expected)


class SnapshotTest(ProgramTest):
    def test_a_snapshot_keeps_the_priorities_and_the_safe_volumes(self):
        owner = "{apiVersion: apps/v1, kind: ReplicaSet, name: web, uid: web, controller: true}"
        annotation = "cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes: 'logs,acme'"
        self.write("dump.yaml", "".join([
            PRIORITY_CONFIG_MAP, node("n0", "4", "eks.amazonaws.com/nodegroup: acme-small"),
            node("n1", "16", "eks.amazonaws.com/nodegroup: acme-xlarge"),
            node("n2", "16", "eks.amazonaws.com/nodegroup: acme-xlarge"),
            workload("web", 2, kind="ReplicaSet"),
            *(pod(f"web-{index}", "1", f"labels: {{app: web}}, ownerReferences: [{owner}],"
                  f" annotations: {{{annotation}}}",
                  f"nodeName: n{index}, volumes: [{{name: acme, emptyDir: {{}}}}]")
              for index in (1, 2)),
            workload("batch", 8, "3").replace("name: batch", "name: batch, annotations:"
                                              " {schedsim/at: 1h}")]))
        self.write("settings.yaml", make_autoscaler("expander: 'priority,least-waste'"))
        for flags in ([], ["--anonymize"]):
            with self.subTest(flags=flags):
                snapshot = self.schedsim("snapshot", "dump.yaml", *flags).stdout
                self.assertEqual("acme" in snapshot or "large" in snapshot, not flags)
                self.simulate(self.write("s.yaml", snapshot), "settings.yaml", "--until", "65m")
                self.assertEqual(
                    self.rows("SELECT action, cpu FROM node_decisions JOIN nodes ON name = node"
                              " WHERE action != 'keep' ORDER BY time"),
                    [("remove", 16), ("launch", 16)])

    def test_the_config_map_is_requested_only_with_the_flag(self):
        self.write("kubectl", f"""\
            #!{sys.executable}
            import sys
            if sys.argv[1:6] == ["get", "configmap", "cluster-autoscaler-priority-expander",
                                 "--namespace", "infra"]:
                print({PRIORITY_CONFIG_MAP!r})
            elif "--all-namespaces" in sys.argv:
                print({node("n0")!r})
            """).chmod(0o755)
        arguments = ["snapshot", "--kubectl", "./kubectl"]
        self.assertNotIn("ConfigMap", self.schedsim(*arguments).stdout)
        self.assertIn(".*large.*", self.schedsim(*arguments, "--priority-expander", "infra").stdout)
        self.assertIn("cannot get ConfigMap other/",
                      self.expect_error(*arguments, "--priority-expander", "other"))
