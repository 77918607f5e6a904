"""Problems and caveats reach every output, and the verdicts read them."""
from xml.etree import ElementTree

from support import ProgramTest, make_scenario, node, pod, workload

ZONE_SPREAD = ("topologySpreadConstraints: [{maxSkew: 1, topologyKey: topology.kubernetes.io/zone,"
               " whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: web}}}]")
QUOTA = ("---\n{apiVersion: v1, kind: ResourceQuota, metadata: {name: cap},"
         " spec: {hard: {pods: 1}}}\n")
AUTOSCALER = ("---\n{apiVersion: autoscaling.k8s.io/v1, kind: VerticalPodAutoscaler,"
              " metadata: {name: web}}\n")
TEMPLATE = "template: {status: {allocatable: {cpu: 4, memory: 16Gi}}}"


def make_budget(name, minimum):
    return (f"---\n{{apiVersion: policy/v1, kind: PodDisruptionBudget,"
            f" metadata: {{name: keep-{name}}}, spec: {{minAvailable: {minimum},"
            f" selector: {{matchLabels: {{app: {name}}}}}}}}}\n")


class Verdicts(ProgramTest):
    def test_every_output_has_the_caveat_and_the_problem(self):
        self.write("in.yaml", node("a") + workload("web", 2) + QUOTA + AUTOSCALER
                   + make_scenario("expect: [{rejected: {min: 1}}]"))
        self.schedsim("run", "in.yaml", "-o", "run.db")
        self.schedsim("sweep", "in.yaml", "--seeds", "1", "-o", "sweep.db")
        commands = [["run", "in.yaml", "-o", "other.db"], ["test", "in.yaml"],
                    ["sweep", "in.yaml", "--seeds", "1", "-o", "sweep.db"], ["size", "in.yaml"],
                    ["fit", "in.yaml", "--workload", "default/web"], ["diff", "run.db", "other.db"]]
        commands += [[*command, "--json"] for command in commands]
        commands += [["test", "in.yaml", "--format", "tap"],
                     ["test", "in.yaml", "--format", "junit"],
                     ["sweep", "in.yaml", "--seeds", "1", "-o", "sweep.db", "--markdown"],
                     ["report", "run.db", "-o", "-"], ["report", "sweep.db", "-o", "-"]]
        for command in commands:
            with self.subTest(command=command):
                output = self.schedsim(*command).stdout
                self.assertIn("VerticalPodAutoscaler", output)
                self.assertIn("exceeded quota", output)
                if "junit" in command:
                    self.assertIsNotNone(ElementTree.fromstring(output).find(".//system-out"))
        self.assertEqual(self.rows("SELECT kind FROM problems"), [("rejected-pods",)])
        self.assertEqual(self.rows("SELECT kind FROM caveats"), [("not-modelled",)])

    def test_a_rejected_pod_fails_a_test_that_does_not_count_it(self):
        self.write("in.yaml", node("a") + QUOTA + pod("first") + pod("second")
                   + make_scenario("expect: [{pending: 0}]"))
        self.assertIn("rejected: expected 0, got 1",
                      self.schedsim("test", "in.yaml", status=1).stdout)

    def test_size_fails_on_a_problem_that_no_expectation_counts(self):
        pools = f"nodePools: [{{name: main, max: 9, {TEMPLATE}}}]"
        blocked_drain = (node("a") + workload("web", 1) + make_budget("web", 1)
                         + make_scenario("events: [{at: 1m, drain: node/a}]"))
        for objects, expectation in ((workload("web", 2) + QUOTA, "rejected: {min: 1}"),
                                     (blocked_drain, "blockedDrains: 1")):
            with self.subTest(expectation=expectation):
                self.write("in.yaml", objects + make_scenario(pools))
                self.assertIn("does not run in full",
                              self.schedsim("size", "in.yaml", status=1).stdout)
                self.write("expect.yaml", make_scenario(f"expect: [{{{expectation}}}]"))
                self.schedsim("size", "in.yaml", "expect.yaml")

    def test_a_drain_stays_a_problem_after_its_node_is_deleted(self):
        self.write("in.yaml", node("a") + workload("web", 1) + make_budget("web", 1)
                   + make_scenario("events: [{at: 1m, drain: node/a}, {at: 2m, delete: node/a}]"))
        result = self.run_json("run", "in.yaml", "-o", "run.db")
        self.assertTrue(result["complete"])
        self.assertEqual([(problem["kind"], problem["object"]) for problem in result["problems"]],
                         [("blocked-drain", "Node a")])

    def test_a_drain_that_finishes_late_is_no_problem(self):
        self.write("in.yaml", node("a") + workload("web", 1) + make_budget("web", 1)
                   + make_scenario("events: [{at: 1m, drain: node/a},"
                                   " {at: 2m, delete: pdb/keep-web}]"))
        self.assertEqual(self.run_json("run", "in.yaml", "-o", "run.db")["problems"], [])

    def test_a_drill_fails_below_the_minimum_of_a_budget(self):
        cluster = node("a") + node("b") + node("c") + node("d") + workload(
            "db", 3, cpu="3", kind="StatefulSet", fields="serviceName: db,")
        self.schedsim("drill", self.write("two.yaml", cluster + make_budget("db", 2)),
                      "--lose", "node")
        result = self.run_json("drill", self.write("three.yaml", cluster + make_budget("db", 3)),
                               "--lose", "node", status=1)
        self.assertEqual([(problem["kind"], problem["object"]) for problem in result["problems"]],
                         [("outage", "StatefulSet default/db")])
        self.assertEqual([len(case["unreachable"]["outages"]) for case in result["cases"]],
                         [1, 1, 1, 0])

    def test_size_gives_a_spread_workload_a_node_in_every_zone(self):
        pools = make_scenario(f"nodePools: [{{name: main, max: 9, zones: [a, b, c], {TEMPLATE}}}]")
        for spec, expected in (("", {"a": 1, "b": 0, "c": 0}),
                               (ZONE_SPREAD, {"a": 1, "b": 1, "c": 1})):
            self.write("in.yaml", pools + workload("web", 3, spec=spec))
            self.assertEqual(self.run_json("size", "in.yaml")["zones"], {"main": expected})

    def test_size_counts_the_pods_that_a_scale_down_removes(self):
        self.write("in.yaml", workload("web", 10) + make_scenario(
            f"nodePools: [{{name: main, max: 9, {TEMPLATE}}}],"
            " events: [{at: 1h, scale: deployment/web, replicas: 1}]"))
        self.assertEqual(self.run_json("size", "in.yaml")["pools"], {"main": 3})

    def test_a_new_node_has_the_provider_labels_of_its_zone(self):
        zones = "".join(node(name, labels=f"topology.kubernetes.io/zone: {name},"
                             f" topology.k8s.aws/zone-id: id-{name}, local.example/node: {name}")
                        for name in ("east", "west"))
        selectors = {"copy-0": "topology.k8s.aws/zone-id: id-west, local.example/node: copy-0",
                     "new-0": "topology.k8s.aws/zone-id: id-west, schedsim/pool: new"}
        self.write("in.yaml", zones + make_scenario(
            "nodePools: [{name: copy, count: 1, zones: [west], like: node/east},"
            f" {{name: new, count: 1, zones: [west], {TEMPLATE}}}]") + "".join(
                pod(name, spec=f"nodeSelector: {{kubernetes.io/arch: amd64, {selector}}}")
                for name, selector in selectors.items()))
        self.schedsim("run", "in.yaml", "-o", "run.db")
        self.assertEqual(self.rows("SELECT name, node FROM pods ORDER BY name"),
                         [(name, name) for name in selectors])

    def test_a_custom_resource_is_a_caveat_unless_its_pods_are_in_the_dump(self):
        def make_owned(kind, name):
            return (f"uid: of-{kind}, namespace: default, ownerReferences: [{{kind: {kind},"
                    f" apiVersion: queue.example.org/v1, name: {name}, uid: x, controller: true}}]")
        header = "---\n{apiVersion: queue.example.org/v1, kind: "
        dump = (node("a") + pod("broker-0", metadata=make_owned("PodSet", "brokers"))
                + header + f"PodSet, metadata: {{name: brokers, {make_owned('Queue', 'main')}}}}}\n"
                + header + "Queue, metadata: {name: main, namespace: default, uid: queue}}\n"
                + header + "Mirror, metadata: {name: main, namespace: default, uid: mirror}}\n"
                + "---\n{apiVersion: cert-manager.io/v1, kind: Issuer, metadata: {name: main}}\n")
        self.schedsim("snapshot", self.write("in.yaml", dump), "-o", "snapshot.yaml")
        for name in ("in.yaml", "snapshot.yaml"):
            self.assertEqual(self.run_json("validate", name)["not_modelled"],
                             {"Mirror.queue.example.org": 1})
        anonymized = self.schedsim("snapshot", "in.yaml", "--anonymize").stdout
        self.assertNotRegex(anonymized, "(?i)queue|example|mirror|podset")
        result = self.run_json("validate", self.write("anonymized.yaml", anonymized))
        self.assertEqual(list(result["not_modelled"].values()), [1])

    def test_a_forbidden_kind_is_a_caveat_of_the_snapshot(self):
        self.write("cluster.yaml", node("a"))
        self.write("kubectl", """\
            #!/bin/sh
            [ "$1" = get ] || exit 0
            cat cluster.yaml
            echo 'Error from server (Forbidden): User "viewer" cannot list resource' \\
                '"poddisruptionbudgets" in API group "policy" at the cluster scope' >&2
            exit 1
            """).chmod(0o755)
        self.schedsim("snapshot", "--kubectl", "./kubectl", "--anonymize", "-o", "snapshot.yaml")
        result = self.run_json("run", "snapshot.yaml", "-o", "run.db")
        self.assertFalse(result["complete"])
        self.assertIn("poddisruptionbudgets.policy", result["caveats"][0])

    def test_a_live_snapshot_lists_the_served_resources_that_may_be_caveats(self):
        self.write("cluster.yaml", node("a"))
        self.write("kubectl", """\
            #!/bin/sh
            case $1 in
            get) echo "$2" > requested.txt; cat cluster.yaml;;
            api-resources) printf '%s\\n' pods secrets issuers.cert-manager.io queues.example.org \\
                mutatingwebhookconfigurations.admissionregistration.k8s.io;;
            esac
            """).chmod(0o755)
        self.schedsim("snapshot", "--kubectl", "./kubectl")
        requested = (self.directory / "requested.txt").read_text()
        self.assertIn(",queues.example.org,mutatingwebhookconfigurations.", requested)
        self.assertNotRegex(requested, "secrets|issuers")
