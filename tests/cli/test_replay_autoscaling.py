"""A recording replayed under a node autoscaler or a drain, whose evictions it does not have."""
import json

import yaml

from support import ProgramTest, make_scenario, workload
from test_import import NODE, make_audit_events, make_pod, to_json_lines

BEFORE_START = "2025-03-04T09:00:00Z"
NODE_POOL = """---
{apiVersion: karpenter.sh/v1, kind: NodePool, metadata: {name: default}, spec: {
 disruption: {consolidateAfter: 1m}, template: {spec: {requirements: []}}}}
"""
CATALOGUE = make_scenario("instanceTypes: [{name: small, capacity: {cpu: 4, memory: 8Gi},"
                          " offerings: [{zone: a, hourlyCost: 0.1}]}]")
QUEUES = """---
{apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: any}}
---
{apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: batch}, spec: {
 namespaceSelector: {}, resourceGroups: [{coveredResources: [cpu], flavors: [
  {name: any, resources: [{name: cpu, nominalQuota: 4}]}]}]}}
---
{apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: batch},
 spec: {clusterQueue: batch}}
"""
DRAIN = ("--event", "{at: 5m, drain: node/n1}")


def make_node(name, **labels):
    return NODE | {"metadata": NODE["metadata"] | {"name": name, "uid": name, "labels": labels},
                   "status": {"allocatable": {"cpu": "4", "memory": "8Gi", "pods": "9"}}}


def make_lifecycle(name, owner_kind, created=0, deleted=None, node_name="n1"):
    """Returns the audit events of a pod whose owner is the `owner_kind` named "app"."""
    states = [(created, "create", make_pod(name, 10, created)),
              (created, "update", make_pod(name, 11, created, created))]
    if deleted:
        states.append((deleted, "delete", make_pod(name, 12, created, created, deleted=deleted)))
    for _, verb, pod in states:
        pod["metadata"]["labels"] = {"app": "app"}
        if owner_kind:
            pod["metadata"]["ownerReferences"] = [{
                "apiVersion": "apps/v1", "kind": owner_kind, "name": "app", "uid": "app",
                "controller": True}]
        if verb != "create":
            pod["spec"]["nodeName"] = node_name
    return states


class ReplayAutoscalingTest(ProgramTest):
    def import_replay(self, events, objects=(), node_labels=None):
        """Imports `events` on two nodes, with `objects` in the dump, into replay.yaml."""
        nodes = [make_node(name, **(node_labels or {})) for name in ("n1", "n2")]
        self.write("dump.json", json.dumps(
            {"apiVersion": "v1", "kind": "List", "items": [*nodes, *objects]}))
        self.write("audit.log", to_json_lines(
            make_audit_events(sorted(events, key=lambda event: event[0]))))
        return self.schedsim("import", "audit", "audit.log", "--with", "dump.json",
                             "--without-node-changes", "-o", "replay.yaml")

    def list_pods(self):
        return self.rows("SELECT status, node, round(created_at), round(ended_at) FROM pods"
                         " ORDER BY created_at")

    def assert_pods_share_one_node(self):
        """Of two pods on two nodes, one was evicted and recreated beside the other."""
        self.assertEqual(
            self.rows("SELECT status, count(*), count(DISTINCT node) FROM pods GROUP BY 1"),
            [("evicted", 1, 1), ("running", 2, 1)])

    def test_evicted_pod_is_recreated_at_once_and_deleted_at_the_recorded_time(self):
        self.import_replay(make_lifecycle("app-1", "ReplicaSet", deleted=1800))
        summary = self.simulate("replay.yaml", *DRAIN)
        self.assertEqual(self.list_pods(), [("evicted", "n1", 0, 330),
                                            ("deleted", "n2", 300, 1800)])
        self.assertNotIn("not be replaced", summary)

    def test_stateful_set_pod_is_recreated_under_its_name_after_it_has_ended(self):
        self.import_replay(make_lifecycle("app-0", "StatefulSet", deleted=1800))
        self.simulate("replay.yaml", *DRAIN)
        self.assertEqual(self.list_pods(), [("evicted", "n1", 0, 330),
                                            ("deleted", "n2", 330, 1800)])
        self.assertEqual(self.rows("SELECT DISTINCT name FROM pods"), [("app-0",)])

    def test_pod_that_the_recording_deletes_while_it_terminates_is_not_recreated(self):
        self.import_replay(make_lifecycle("app-0", "StatefulSet", deleted=310))
        self.simulate("replay.yaml", *DRAIN)
        self.assertEqual(self.list_pods(), [("evicted", "n1", 0, 310)])

    def test_bare_pod_is_not_recreated(self):
        self.import_replay(make_lifecycle("app", None))
        self.simulate("replay.yaml", *DRAIN)
        self.assertEqual(self.list_pods(), [("evicted", "n1", 0, 330)])

    def test_pod_that_a_taint_evicts_is_not_recreated(self):
        self.import_replay(make_lifecycle("app-1", "ReplicaSet"))
        summary = self.simulate("replay.yaml", "--event",
                                "{at: 5m, taint: node/n1, taints: ['gone:NoExecute']}")
        self.assertEqual(self.list_pods(), [("evicted", "n1", 0, 330)])
        self.assertIn("not be replaced", summary)

    def test_pod_that_kueue_evicts_is_not_recreated_without_admission(self):
        events = make_lifecycle("app-1", "ReplicaSet")
        for _, _, pod in events:
            pod["metadata"]["labels"]["kueue.x-k8s.io/queue-name"] = "batch"
        self.import_replay(events)
        self.simulate("replay.yaml", self.write("queues.yaml", QUEUES), "--event",
                      "{at: 5m, patch: clusterqueue/batch,"
                      " merge: {spec: {stopPolicy: HoldAndDrain}}}")
        self.assertEqual(self.list_pods(), [("evicted", "n1", 0, 330)])

    def test_cluster_autoscaler_removes_a_node_with_recorded_pods(self):
        self.import_replay(make_lifecycle("app-1", "ReplicaSet")
                           + make_lifecycle("app-2", "ReplicaSet", node_name="n2"),
                           node_labels={"eks.amazonaws.com/nodegroup": "general"})
        self.simulate("replay.yaml", self.write("autoscaler.yaml", make_scenario("autoscaler: {}")),
                      "--until", "1h")
        self.assert_pods_share_one_node()

    def test_karpenter_consolidates_without_losing_pods(self):
        self.import_replay(
            make_lifecycle("app-1", "ReplicaSet")
            + make_lifecycle("app-2", "ReplicaSet", node_name="n2"),
            node_labels={"karpenter.sh/nodepool": "default",
                         "karpenter.sh/capacity-type": "on-demand",
                         "node.kubernetes.io/instance-type": "small",
                         "topology.kubernetes.io/zone": "a"})
        self.simulate("replay.yaml", self.write("pool.yaml", NODE_POOL + CATALOGUE),
                      "--until", "1h")
        self.assert_pods_share_one_node()

    def test_dumped_daemon_set_runs_one_pod_on_old_and_new_nodes(self):
        daemon_set = yaml.safe_load(workload("app", None, kind="DaemonSet"))
        daemon_set["metadata"] |= {"namespace": "default", "uid": "app",
                                   "creationTimestamp": BEFORE_START}
        self.import_replay(make_lifecycle("bare", None)
                           + make_lifecycle("app-1", "DaemonSet", created=5), [daemon_set])
        self.simulate("replay.yaml", self.write("pool.yaml", make_scenario(
            "nodePools: [{name: new, count: 1, template: {status: {allocatable: {cpu: 4}}}}]")))
        self.assertEqual(self.rows("SELECT node FROM pods WHERE name != 'bare' ORDER BY 1"),
                         [("n1",), ("n2",), ("new-0",)])

    def test_missing_daemon_set_is_a_caveat(self):
        self.import_replay(make_lifecycle("app-1", "DaemonSet"))
        self.simulate("replay.yaml")
        self.assertIn("pods whose DaemonSet is not in --with", self.get_caveats())

    def test_dumped_pod_autoscaler_is_omitted(self):
        autoscaler = {"apiVersion": "autoscaling/v2", "kind": "HorizontalPodAutoscaler",
                      "metadata": {"name": "app", "namespace": "default", "uid": "hpa"},
                      "spec": {"maxReplicas": 3,
                               "scaleTargetRef": {"kind": "Deployment", "name": "app"}}}
        self.import_replay(make_lifecycle("app-1", "ReplicaSet"), [autoscaler])
        self.simulate("replay.yaml")
        self.assertEqual(self.get_caveats(), "")

    def test_dumped_kueue_objects_keep_their_version(self):
        versions = ["kueue.x-k8s.io/v1beta1", "kueue.x-k8s.io/v1beta2"]
        self.import_replay(make_lifecycle("app", None), [
            {"apiVersion": version, "kind": "ResourceFlavor",
             "metadata": {"name": version[-7:], "uid": version}} for version in versions])
        documents = yaml.safe_load_all((self.directory / "replay.yaml").read_text())
        self.assertEqual([each["apiVersion"] for each in documents
                          if each["kind"] == "ResourceFlavor"], versions)
        self.simulate("replay.yaml")
