"""The choice of Kubernetes version, its verdicts on input, and rules that no recording covers."""
import json
import os
import re
import unittest

from support import ROOT, ProgramTest, node, pod, workload

VERSION_SQL = "SELECT kubernetes, source FROM run, version_source"
OLD_BUDGET = ("---\n{apiVersion: policy/v1beta1, kind: PodDisruptionBudget, metadata: {name: b},"
              " spec: {minAvailable: 1}}\n")
OLD_CONFIGURATION = ("{apiVersion: kubescheduler.config.k8s.io/v1beta3,"
                     " kind: KubeSchedulerConfiguration}\n")
POD_LEVEL_POD = pod("large", spec="resources: {requests: {cpu: 8}}")


def make_document(api_version, kind, name, body):
    return f"---\n{{apiVersion: {api_version}, kind: {kind}, metadata: {{name: {name}}}, {body}}}\n"


def make_versioned_node(name, kubelet_version, status=""):
    return make_document("v1", "Node", name, (
        f"status: {{allocatable: {{cpu: 4, memory: 16Gi}}, {status}"
        f" nodeInfo: {{kubeletVersion: {kubelet_version}}}}}"))


def make_scenario(body):
    return make_document("schedsim/v1", "Scenario", "s", body)


def make_claim(name, size):
    return make_document("v1", "PersistentVolumeClaim", name, (
        "spec: {storageClassName: fast, accessModes: [ReadWriteOnce],"
        f" resources: {{requests: {{storage: {size}}}}}}}"))


def make_nominated_pod(cpu, metadata="", spec=""):
    text = pod("nominated", cpu, f"uid: u1, {metadata}", f"priority: 10, {spec}")
    return text[:-2] + ", status: {phase: Pending, nominatedNodeName: a}}\n"


TERMINATING_POD = pod(
    "victim", "3", "uid: v, creationTimestamp: '2026-01-01T00:00:00Z', deletionTimestamp:"
    " '2026-01-01T01:00:00Z', deletionGracePeriodSeconds: 3600",
    "nodeName: a, terminationGracePeriodSeconds: 3600")[:-2] + (
    ", status: {phase: Running, conditions: [{type: DisruptionTarget, status: 'True',"
    " reason: PreemptionByScheduler}]}}\n")
STORAGE_CLASS = make_document("storage.k8s.io/v1", "StorageClass", "fast",
                              "provisioner: disk.csi, volumeBindingMode: WaitForFirstConsumer")
CLAIM_POD = pod("p", spec="volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]")


class VersionTest(ProgramTest):
    def query_version(self, text, version, sql, *flags):
        self.simulate(self.write("in.yaml", text), "--kubernetes-version", version, *flags)
        return self.rows(sql)


class ChoiceTest(VersionTest):
    def test_sources_apply_in_order_of_precedence(self):
        nodes = (make_versioned_node("a", "v1.32.9") + make_versioned_node("b", "v1.33.4-eks-1a")
                 + make_versioned_node("c", "v1.32.10") + make_versioned_node("d", "fake"))
        server = make_document("schedsim/v1", "ServerVersion", "s", "gitVersion: v1.35.8")
        settings = make_scenario("settings: {kubernetesVersion: 1.36}")
        for text, flags, expected in (
                (node("a"), [], ("1.34", "default")),
                (nodes, [], ("1.33.4", "kubelet")),
                (server + nodes, [], ("1.35.8", "server")),
                (settings + server + nodes, [], ("1.36", "settings")),
                (settings + nodes, ["--kubernetes-version", "v1.31"], ("1.31", "option"))):
            summary = self.simulate(self.write("in.yaml", text), *flags)
            self.assertEqual(self.rows(VERSION_SQL), [expected])
            self.assertIn(f"Kubernetes {expected[0]} (", summary)
        self.assertEqual(self.rows("SELECT * FROM caveats"), [])

    def test_an_unsupported_detected_version_uses_the_nearest(self):
        for detected, expected in (("1.29", "1.31"), ("1.40", "1.37")):
            path = self.write("in.yaml", make_versioned_node("a", f"v{detected}.2"))
            summary = self.simulate(path)
            self.assertEqual(self.rows(VERSION_SQL), [(expected, "kubelet")])
            self.assertIn(f"runs Kubernetes {detected}", summary)

    def test_bad_versions_and_gates_are_errors(self):
        path = self.write("in.yaml", node("a"))
        for flag, value, cause in (
                ("--kubernetes-version", "1.30", "from 1.31 to 1.37, got '1.30'"),
                ("--kubernetes-version", "1.36x", "got '1.36x'"),
                ("--feature-gates", "PodLevelResource=true", "did you mean 'PodLevelResources'"),
                ("--feature-gates", "ImageVolume", "expected NAME=true or NAME=false")):
            self.assertIn(cause, self.expect_error("run", path, flag, value))
        self.assertRegex(
            self.expect_error("run", self.write("s.yaml", make_scenario(
                "settings: {kubernetesVersion: 1.38}"))), "s.yaml:2: .*kubernetesVersion: expected")

    def test_evidence_after_the_pod_applies_to_it_also_on_a_pipe(self):
        text = POD_LEVEL_POD + make_versioned_node("a", "v1.33.4")
        summary = self.schedsim("run", "-", "-o", "run.db", input=text).stdout
        self.assertEqual(self.rows("SELECT status FROM pods"), [("running",)])
        self.assertRegex(summary, "spec.resources: dropped.*1.33.*PodLevelResources")

    def test_an_error_under_the_default_version_is_provisional(self):
        shape = ("{apiVersion: kubescheduler.config.k8s.io/v1, kind: KubeSchedulerConfiguration,"
                 " profiles: [{pluginConfig: [{name: VolumeBinding,"
                 " args: {shape: [{utilization: 0, score: 0}]}}]}]}\n")
        self.simulate(self.write("in.yaml", shape + make_versioned_node("a", "v1.37.0")))
        self.assertIn("StorageCapacityScoring", self.expect_error(
            "run", self.write("in.yaml", shape + make_versioned_node("a", "v1.36.0"))))

    def test_the_flag_overrides_the_gates_of_the_settings(self):
        path = self.write("in.yaml", POD_LEVEL_POD + node("a") + make_scenario(
            "settings: {featureGates: {PodLevelResources: false}}"))
        self.assertIn("PodLevelResources=false", self.simulate(path))
        self.assertEqual(self.rows("SELECT status FROM pods"), [("running",)])
        self.simulate(path, "--feature-gates", "PodLevelResources=true")
        self.assertEqual(self.rows("SELECT status FROM pods"), [("pending",)])

    def test_a_removed_api_is_an_error_only_under_a_known_version(self):
        for text, replacement in ((OLD_BUDGET, "use policy/v1"),
                                  (OLD_CONFIGURATION, "use kubescheduler.config.k8s.io/v1")):
            self.assertIn(replacement, self.simulate(self.write("in.yaml", text + node("a"))))
            path = self.write("in.yaml", text + make_versioned_node("a", "v1.34.3"))
            self.assertRegex(self.expect_error("run", path), f"1.34 does not serve.*{replacement}")
        self.assertIn("kubescheduler.config.k8s.io/v1\n", self.schedsim("config", path).stdout)

    def test_a_removed_api_of_a_skipped_kind_is_an_error(self):
        ingress = self.write("ingress.yaml", node("a") + make_document(
            "extensions/v1beta1", "Ingress", "web", "spec: {}"))
        self.assertIn("use networking.k8s.io/v1", self.simulate(ingress))
        self.assertIn("1.33 does not serve extensions/v1beta1; use networking.k8s.io/v1",
                      self.expect_error("run", ingress, "--kubernetes-version", "1.33"))
        schema = self.write("schema.yaml", node("a") + make_document(
            "flowcontrol.apiserver.k8s.io/v1beta3", "FlowSchema", "f", "spec: {}"))
        self.assertNotIn("serve", self.simulate(schema, "--kubernetes-version", "1.31"))
        self.assertIn("use flowcontrol.apiserver.k8s.io/v1",
                      self.expect_error("run", schema, "--kubernetes-version", "1.32"))

    def test_rules_that_are_not_modelled_are_caveats(self):
        text = make_versioned_node("a", "v1.31.3").replace(
            "cpu: 4", "cpu: 4, attachable-volumes-csi-disk.csi: 2")
        path = self.write("in.yaml", text)
        for flags, caveat in ((["--kubernetes-version", "1.31.2"], "Earlier patch releases"),
                              (["--feature-gates", "SchedulerAsyncPreemption=true"], "no effect")):
            self.assertIn(caveat, self.simulate(path, *flags))
            self.assertNotIn(caveat, self.simulate(path))
        self.assertIn("volume limit", self.simulate(path))
        self.assertNotIn("volume limit", self.simulate(path, "--kubernetes-version", "1.32"))

    def test_snapshot_records_the_server_version(self):
        reply = json.dumps({"serverVersion": {"gitVersion": "v1.36.4-vendor.1"}})
        dump = self.write("dump.yaml", make_versioned_node("a", "v1.35.1"))
        mock = self.write("kubectl", f"#!/bin/sh\ncase $1 in version) echo '{reply}';;"
                                     f" get) cat {dump};; esac\n")
        os.chmod(mock, 0o755)
        self.schedsim("snapshot", "--kubectl", mock, "-o", "live.yaml")
        self.schedsim("snapshot", "live.yaml", "--anonymize", "-o", "anonymous.json")
        self.simulate("anonymous.json")
        self.assertEqual(self.rows(VERSION_SQL), [("1.36.4", "server")])
        self.schedsim("snapshot", dump, "--anonymize", "-o", "nodes.yaml")
        self.simulate("nodes.yaml")
        self.assertEqual(self.rows(VERSION_SQL), [("1.35.1", "kubelet")])

    def test_every_gate_is_documented(self):
        page = "".join(path.read_text() for path in (ROOT / "docs").glob("*.md"))
        names = self.query_version(node("a"), "1.34", "SELECT name FROM feature_gates")
        self.assertEqual([name for name, in names if f"`{name}`" not in page], [])


class ComparisonTest(VersionTest):
    def test_sweep_loads_a_pipe_under_each_version_and_configuration(self):
        result = self.schedsim("sweep", "-", "--vary", "version=1.33,1.36", "--config", "default",
                               "--fail-if", "pending>0", "-o", "sweep.db", status=1,
                               input=node("a") + POD_LEVEL_POD)
        violations = re.findall(r".*pending>0.*", result.stdout + result.stderr)
        self.assertEqual(["version=1.36" in line for line in violations], [True])

    def test_less_than_a_second_of_use_per_node_is_not_significant(self):
        text = node("a") + node("b") + workload("web", 4, "100m")
        for cycle_time, status in (("1ms", 0), ("10s", 1)):
            path = self.write("in.yaml", text + make_scenario(
                f"settings: {{cycleTime: {cycle_time}}}"))
            self.schedsim("sweep", path, "--vary", "deployment/web=1,8", "--fail-if",
                          "used_node_hours>+0", "-o", f"{status}.db", status=status)

    def test_diff_names_the_gates_that_differ(self):
        path = self.write("in.yaml", node("a") + pod("p"))
        self.schedsim("run", path, "-o", "a.db")
        self.schedsim("run", path, "-o", "b.db", "--feature-gates", "BalanceScoresChange=true")
        self.assertRegex(self.schedsim("diff", "a.db", "b.db").stdout,
                         "BalanceScoresChange +off +on")
        self.assertEqual(json.loads(self.schedsim("diff", "a.db", "b.db", "--json").stdout)[
            "feature_gates"], {"BalanceScoresChange": {"a": False, "b": True}})

    def test_diff_names_patch_releases(self):
        path = self.write("in.yaml", node("a"))
        for version in ("1.34.1", "1.34.3"):
            self.schedsim("run", path, "--kubernetes-version", version, "-o", f"{version}.db")
        self.assertIn("1.34.1.db follows Kubernetes 1.34.1, and 1.34.3.db follows 1.34.3.",
                      self.schedsim("diff", "1.34.1.db", "1.34.3.db").stdout)

    def test_seeds_sample_the_workers_but_a_single_run_does_not(self):
        path = self.write("in.yaml", "".join(node(f"n{index}") for index in range(10)) + pod("p")
                          + make_scenario("expect: [{sql: \"SELECT count(*) FROM placements"
                                          " WHERE node = 'n0'\", min: 1}]"))
        output = self.schedsim("test", path, "--kubernetes-version", "1.35", "--seeds", "100",
                               status=1).stdout
        self.assertIn(int(re.search(r"fails under (\d+) of 100", output)[1]), range(2, 18))
        arguments = re.search(r"repeat with: schedsim run (.*)", output)[1].split()
        self.schedsim("run", *arguments, "-o", "run.db", status=1)
        self.assertNotEqual(self.rows("SELECT node FROM placements"), [("n0",)])
        self.simulate(*arguments[:arguments.index("--tie-break")])
        self.assertEqual(self.rows("SELECT node FROM placements"), [("n0",)])


class RuleTest(VersionTest):
    def test_backoff_is_served_before_1_33(self):
        text = (node("a") + pod("first", "4", "annotations: {schedsim/duration: 500ms}")
                + pod("second", "4"))
        sql = "SELECT round(time, 1) FROM placements WHERE pod = 'second'"
        self.assertEqual(self.query_version(text, "1.32", sql), [(2.0,)])
        self.assertEqual(self.query_version(text, "1.33", sql), [(0.5,)])

    def test_any_deletion_requeues_without_hints(self):
        anti_affinity = ("affinity: {podAntiAffinity:"
                         " {requiredDuringSchedulingIgnoredDuringExecution:"
                         " [{labelSelector: {}, topologyKey: kubernetes.io/hostname}]}}")
        first = pod("first", "1", "annotations: {schedsim/duration: 10s}", anti_affinity)
        text = node("a") + first + pod("second")
        sql = "SELECT round(time) FROM placements WHERE pod = 'second'"
        for version, expected in (("1.31", 10), ("1.32", 330), ("1.36", 10)):
            self.assertEqual(self.query_version(text, version, sql), [(expected,)], version)

    def test_a_node_must_declare_required_features(self):
        text = (make_versioned_node("a", "v1.36.0") + make_versioned_node(
            "b", "v1.36.0", "declaredFeatures: [UserNamespacesHostNetworkSupport],")
            + pod("p", spec="hostNetwork: true, hostUsers: false"))
        sql = "SELECT node, feasible_nodes FROM placements"
        self.assertEqual(self.query_version(text, "1.35", sql), [("a", 2)])
        self.assertEqual(self.query_version(text, "1.36", sql), [("b", 1)])
        self.assertIn("unless the alpha gate", self.simulate("in.yaml"))

    def test_a_generated_node_declares_the_default_features(self):
        text = make_scenario(
            "nodePools: [{name: pool, count: 1, template: {status: {allocatable: {cpu: 4}}}}]")
        text += pod("p").replace("image: app", (
            "image: app, restartPolicy: Never, restartPolicyRules:"
            " [{action: RestartAllContainers, exitCodes: {operator: In, values: [1]}}]"))
        self.assertEqual(self.query_version(text, "1.36", "SELECT status FROM pods"),
                         [("running",)])

    def test_managed_by_is_dropped_in_1_31(self):
        text = node("a") + make_document("batch/v1", "Job", "j", (
            "spec: {managedBy: example.com/other, template: {spec:"
            " {restartPolicy: Never, containers: [{name: c, image: app}]}}}"))
        sql = "SELECT count(*) FROM pods"
        self.assertEqual(self.query_version(text, "1.31", sql), [(1,)])
        self.assertEqual(self.query_version(text, "1.32", sql), [(0,)])

    def test_a_removed_nomination_requeues_affinity_from_1_36(self):
        text = node("a") + make_nominated_pod("2", "labels: {app: x}") + pod(
            "waiting", "0", spec="affinity: {podAntiAffinity:"
            " {requiredDuringSchedulingIgnoredDuringExecution: [{labelSelector:"
            " {matchLabels: {app: x}}, topologyKey: kubernetes.io/hostname}]}}")
        text += TERMINATING_POD + make_scenario(
            "events: [{at: 10s, delete: pod/nominated}]")
        sql = "SELECT round(time) FROM placements WHERE pod = 'waiting'"
        self.assertEqual(self.query_version(text, "1.35", sql), [(330,)])
        self.assertEqual(self.query_version(text, "1.36", sql), [(10,)])

    def test_a_removed_nomination_requeues_from_1_33(self):
        text = (node("a") + make_nominated_pod("2") + TERMINATING_POD + pod("waiting")
                + make_scenario("events: [{at: 10s, delete: pod/nominated}]"))
        sql = "SELECT round(time) FROM placements WHERE pod = 'waiting'"
        self.assertEqual(self.query_version(text, "1.32", sql), [(330,)])
        self.assertEqual(self.query_version(text, "1.33", sql), [(10,)])

    def test_a_gated_pods_nomination_reserves_its_node_from_1_37(self):
        text = (node("a") + make_nominated_pod("4", spec="schedulingGates: [{name: g}]")
                + pod("other"))
        sql = "SELECT status FROM pods WHERE name = 'other'"
        self.assertEqual(self.query_version(text, "1.36", sql), [("running",)])
        self.assertEqual(self.query_version(text, "1.37", sql), [("pending",)])

    def test_a_failure_without_post_filter_clears_the_nomination_from_1_35(self):
        text = (node("a") + make_nominated_pod("2") + TERMINATING_POD + pod("other")
                + "---\n{apiVersion: kubescheduler.config.k8s.io/v1,"
                " kind: KubeSchedulerConfiguration,"
                " profiles: [{plugins: {postFilter: {disabled: [{name: '*'}]}}}]}\n")
        sql = "SELECT status FROM pods WHERE name = 'other'"
        self.assertEqual(self.query_version(text, "1.34", sql, "--until", "5s"), [("pending",)])
        self.assertEqual(self.query_version(text, "1.35", sql, "--until", "5s"), [("running",)])

    def test_volume_attachments_count_from_1_32(self):
        text = node("a") + STORAGE_CLASS + make_claim("data", "1Gi") + CLAIM_POD
        text += make_document("storage.k8s.io/v1", "CSINode", "a", (
            "spec: {drivers: [{name: disk.csi, nodeID: a, allocatable: {count: 1}}]}"))
        text += make_document("v1", "PersistentVolume", "old", (
            "spec: {capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce],"
            " csi: {driver: disk.csi, volumeHandle: h}}"))
        text += make_document("storage.k8s.io/v1", "VolumeAttachment", "old", (
            "spec: {attacher: disk.csi, nodeName: a, source: {persistentVolumeName: old}}"))
        sql = "SELECT status FROM pods"
        self.assertEqual(self.query_version(text, "1.31", sql), [("running",)])
        self.assertEqual(self.query_version(text, "1.32", sql), [("pending",)])

    def test_portworx_volumes_count_without_migration_from_1_36(self):
        text = node("a") + make_document("storage.k8s.io/v1", "CSINode", "a", (
            "spec: {drivers: [{name: pxd.portworx.com, nodeID: a, allocatable: {count: 1}}]}"))
        for name in ("first", "second"):
            text += pod(name, spec=f"volumes: [{{name: v, portworxVolume: {{volumeID: {name}}}}}]")
        sql = "SELECT count(*) FROM placements"
        self.assertEqual(self.query_version(text, "1.35", sql), [(2,)])
        self.assertEqual(self.query_version(text, "1.36", sql), [(1,)])

    def test_spread_label_keys_are_fixed_at_creation_from_1_34(self):
        text = node("a") + node("b", "0") + pod("old", metadata="labels: {app: x, hash: b}")
        text += pod("new", metadata="labels: {app: x, hash: a}", spec=(
            "schedulingGates: [{name: g}], topologySpreadConstraints: [{maxSkew: 1,"
            " topologyKey: kubernetes.io/hostname, whenUnsatisfiable: DoNotSchedule,"
            " labelSelector: {matchLabels: {app: x}}, matchLabelKeys: [hash]}]"))
        text += make_scenario("events: [{at: 1s, patch: pod/new, merge:"
                              " {metadata: {labels: {hash: b}}, spec: {schedulingGates: []}}}]")
        sql = "SELECT status FROM pods WHERE name = 'new'"
        self.assertEqual(self.query_version(text, "1.33", sql), [("pending",)])
        self.assertEqual(self.query_version(text, "1.34", sql), [("running",)])

    def test_node_affinity_values_are_validated_from_1_33(self):
        text = node("a") + pod("p", spec=(
            "affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution:"
            " {nodeSelectorTerms: [{matchExpressions:"
            " [{key: k, operator: In, values: [a/b]}]}]}}}"))
        self.assertEqual(self.query_version(text, "1.32", "SELECT status FROM pods"),
                         [("pending",)])
        self.assertIn("a/b", self.expect_error("run", "in.yaml", "--kubernetes-version", "1.33"))

    def test_unavailable_stateful_pods_are_replaced_at_once_from_1_37(self):
        stateful_set = workload("db", 3, "8", "StatefulSet", "podManagementPolicy: Parallel,")
        update = stateful_set.replace("cpu: 8", "cpu: 1").replace(
            "{name: db}", "{name: db, annotations: {schedsim/at: 100s}}")
        text = node("a") + stateful_set + update
        sql = "SELECT count(*) FROM placements"
        self.assertEqual(self.query_version(text, "1.35.3", sql), [(0,)])
        self.assertEqual(self.query_version(text, "1.37", sql), [(3,)])

    def test_a_deferred_resize_counts_the_larger_total_from_1_37(self):
        def make_containers(first_cpu, second_cpu):
            return (f"containers: [{{name: first, resources: {{requests: {{cpu: {first_cpu}}}}}}},"
                    f" {{name: second, resources: {{requests: {{cpu: {second_cpu}}}}}}}]")

        containers = make_containers("500m", "1").replace("resources", "image: app, resources")
        text = node("a") + pod("other", "2") + make_document(
            "v1", "Pod", "p", f"spec: {{{containers}}}") + make_scenario(
            "events: [{at: 1s, patch: pod/p,"
            f" merge: {{spec: {{{make_containers(2, '500m')}}}}}}}]")
        sql = "SELECT requested FROM resources WHERE resource = 'cpu'"
        self.assertEqual(self.query_version(text, "1.36", sql), [(5,)])
        self.assertEqual(self.query_version(text, "1.37", sql), [(4.5,)])

    def test_a_node_must_have_a_required_driver(self):
        text = node("a") + STORAGE_CLASS + make_claim("data", "1Gi") + CLAIM_POD + make_document(
            "storage.k8s.io/v1", "CSIDriver", "disk.csi",
            "spec: {preventPodSchedulingIfMissing: true}")
        self.assertEqual(self.query_version(text, "1.36", "SELECT node FROM pods"), [("a",)])
        self.assertIn("1 disk.csi CSI driver is not installed on the node",
                      self.query_version(text, "1.37", "SELECT message FROM pods")[0][0])

    def test_storage_capacity_is_scored(self):
        text = node("a") + node("b") + STORAGE_CLASS + make_claim("data", "10Gi") + CLAIM_POD
        text += make_document("storage.k8s.io/v1", "CSIDriver", "disk.csi",
                              "spec: {storageCapacity: true}")
        for name, capacity in (("a", "20Gi"), ("b", "100Gi")):
            text += make_document("storage.k8s.io/v1", "CSIStorageCapacity", name, (
                f"storageClassName: fast, capacity: {capacity}, maximumVolumeSize: 15Gi,"
                f" nodeTopology: {{matchLabels: {{kubernetes.io/hostname: {name}}}}}"))
        sql = "SELECT node, score FROM scores WHERE plugin = 'VolumeBinding' ORDER BY node"
        self.assertEqual(self.query_version(text, "1.37", sql, "--record", "scores"),
                         [("a", 50), ("b", 90)])

    def test_stateful_set_rollouts(self):
        sql = "SELECT round(time) - 100 FROM placements WHERE time > 99 ORDER BY time"
        for version, expected in (("1.33", [0, 10, 20, 30]), ("1.34", [0, 15, 30, 45]),
                                  ("1.37", [0, 0, 15, 15])):
            stateful_set = workload(
                "db", 4, "100m", "StatefulSet", "podManagementPolicy: Parallel, minReadySeconds: 5,"
                " updateStrategy: {rollingUpdate: {maxUnavailable: 60%}},",
                "terminationGracePeriodSeconds: 0")
            update = stateful_set.replace("image: app", "image: new").replace(
                "{name: db}", "{name: db, annotations: {schedsim/at: 100s}}")
            text = node("a") + stateful_set + update + make_scenario("settings: {startupTime: 10s}")
            self.assertEqual([time for time, in self.query_version(text, version, sql)], expected)

    def test_pod_level_defaults_follow_limit_ranges(self):
        text = node("a") + make_document(
            "v1", "LimitRange", "r", "spec: {limits: [{type: Container, default: {cpu: 1}}]}")
        text += make_document("v1", "Pod", "p", "spec: {resources: {limits: {cpu: 3}},"
                                                " containers: [{name: c, image: app}]}")
        sql = "SELECT requested FROM resources WHERE resource = 'cpu'"
        self.assertEqual(self.query_version(text, "1.36", sql), [(3,)])
        self.assertEqual(self.query_version(text, "1.37", sql), [(1,)])

    def test_a_resize_above_the_allocatable_is_refused(self):
        text = node("a") + pod("p") + make_scenario(
            "events: [{at: 1s, patch: pod/p, merge: {spec: {containers:"
            " [{name: main, resources: {requests: {cpu: 5}}}]}}}]")
        sql = "SELECT count(*) FROM events WHERE text LIKE '%requested: 5000, allocatable: 4000%'"
        self.assertEqual(self.query_version(text, "1.35", sql), [(0,)])
        self.assertEqual(self.query_version(text, "1.36", sql), [(1,)])

    def test_a_pod_level_resize_counts(self):
        text = node("a") + make_document("v1", "Pod", "p", (
            "spec: {nodeName: a, resources: {requests: {cpu: 1}},"
            " containers: [{name: c, image: app}]}, status: {phase: Running,"
            " resources: {requests: {cpu: 3}}, allocatedResources: {cpu: 2}}"))
        sql = "SELECT requested FROM resources WHERE resource = 'cpu'"
        self.assertEqual(self.query_version(text, "1.35", sql), [(1,)])
        self.assertEqual(self.query_version(text, "1.36", sql), [(3,)])


if __name__ == "__main__":
    unittest.main()
