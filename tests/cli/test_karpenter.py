"""Karpenter, through the program. Recordings of the real one are in tests/oracle."""
import json

from support import ProgramTest, pod, workload

SPOT = "{key: karpenter.sh/capacity-type, operator: In, values: [spot]}"
ON_DEMAND = "{key: karpenter.sh/capacity-type, operator: In, values: [on-demand]}"
EC2_CLASS = "nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: default},"
SCALE_TO_ONE = "{at: 10m, scale: deployment/web, replicas: 1}"
ONE_PER_NODE = ("affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution:"
                " [{topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels:"
                " {app: web}}}]}}")


def make_document(api_version, kind, metadata, body):
    return (f"---\n{{apiVersion: {api_version}, kind: {kind}, metadata: {{{metadata}}},"
            f" {body}}}\n")


def make_instance_type(name, cpu, cost):
    offerings = [{"zone": zone, "capacityType": capacity_type, "hourlyCost": cost * share}
                 for zone in "ab" for capacity_type, share in (("on-demand", 1), ("spot", 0.5))]
    return {"name": name, "capacity": {"cpu": cpu, "memory": f"{4 * cpu}Gi", "pods": 20},
            "offerings": offerings}


INSTANCE_TYPES = [make_instance_type("m5.large", 2, 1), make_instance_type("m5.xlarge", 4, 2.5),
                  make_instance_type("m6a.2xlarge", 8, 6)]


def make_pool(requirements=ON_DEMAND, template="", spec=""):
    return make_document("karpenter.sh/v1", "NodePool", "name: default",
                         f"spec: {{template: {{spec: {{{template} requirements:"
                         f" [{requirements}]}}}}, {spec}}}")


def make_dumped_node(name, instance_type="m5.xlarge", cpu=4):
    return make_document(
        "v1", "Node", f"name: {name}, uid: {name}, creationTimestamp: '2025-01-01T00:00:00Z',"
        f" labels: {{karpenter.sh/nodepool: default, karpenter.sh/initialized: 'true',"
        f" kubernetes.io/hostname: {name}, node.kubernetes.io/instance-type: {instance_type},"
        " karpenter.sh/capacity-type: on-demand, topology.kubernetes.io/zone: a}",
        f"status: {{allocatable: {{cpu: {cpu}, memory: 16Gi, pods: 20}}, conditions: [{{type:"
        " Ready, status: 'True', lastHeartbeatTime: '2025-01-02T00:00:00Z'}]}")


class KarpenterTest(ProgramTest):
    def simulate_nodes(self, documents, *flags, events="", settings="", types=INSTANCE_TYPES):
        """Returns the type, and the creation and deletion times in whole seconds, of each node."""
        self.write("in.yaml", documents + make_document(
            "schedsim/v1", "Scenario", "name: test", f"instanceTypes: {json.dumps(types)},"
            f" events: [{events}], karpenter: {{{settings}}}"))
        self.summary = self.simulate("in.yaml", *flags)
        return self.rows("SELECT instance_type, CAST(created_at AS INT), CAST(deleted_at AS INT)"
                         " FROM nodes ORDER BY 2, 3, 1")


class Provisioning(KarpenterTest):
    def test_a_node_is_billed_from_its_launch_and_takes_pods_after_the_boot_time(self):
        nodes = self.simulate_nodes(make_pool() + workload("web", 3), "--until", "1h",
                                    settings="bootTime: 90s")
        self.assertEqual(nodes, [("m5.xlarge", 1, None)])
        self.assertEqual(self.rows("SELECT DISTINCT CAST(scheduled_at AS INT) FROM pods"), [(91,)])
        self.assertAlmostEqual(self.rows("SELECT value FROM metrics WHERE name = 'cost'")[0][0],
                               2.5 * 3599 / 3600, places=4)

    def test_pods_that_arrive_within_the_idle_duration_share_a_batch(self):
        pods = pod("a", "2") + pod("b", "2", "annotations: {schedsim/at: 3s}")
        self.assertEqual(self.simulate_nodes(make_pool() + pods, "--until", "1m"),
                         [("m5.large", 1, None), ("m5.large", 4, None)])
        self.assertEqual(self.simulate_nodes(make_pool() + pods, "--until", "1m",
                                             settings="batchIdleDuration: 5s"),
                         [("m5.xlarge", 8, None)])

    def test_a_custom_label_needs_a_pool_that_defines_it(self):
        pods = (pod("red", spec="nodeSelector: {team: red}")
                + pod("blue", spec="nodeSelector: {team: blue}")
                + pod("other", spec="nodeSelector: {tier: x}"))
        self.simulate_nodes(make_pool("{key: team, operator: Exists}") + pods)
        self.assertEqual(self.rows("SELECT name, status FROM pods ORDER BY 1"),
                         [("blue", "running"), ("other", "pending"), ("red", "running")])
        self.assertEqual(self.rows("SELECT count(*) FROM nodes"), [(2,)])

    def test_a_node_is_launched_in_the_zone_of_a_volume(self):
        volume = make_document(
            "v1", "PersistentVolume", "name: disk", "spec: {capacity: {storage: 1Gi}, accessModes:"
            " [ReadWriteOnce], csi: {driver: ebs.csi.aws.com, volumeHandle: disk}, nodeAffinity:"
            " {required: {nodeSelectorTerms: [{matchExpressions: [{key:"
            " topology.ebs.csi.aws.com/zone, operator: In, values: [b]}]}]}}}")
        claim = make_document("v1", "PersistentVolumeClaim", "name: data", "spec: {volumeName:"
                              " disk, accessModes: [ReadWriteOnce], resources: {requests:"
                              " {storage: 1Gi}}}")
        database = pod("db", spec="volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]")
        for seed in "123":
            self.simulate_nodes(make_pool() + volume + claim + database, "--seed", seed)
            self.assertEqual(self.rows("SELECT zone, pods FROM nodes"), [("b", 1)])

    def test_preferences_launch_nodes_unless_they_are_ignored(self):
        spread = ("topologySpreadConstraints: [{maxSkew: 1, whenUnsatisfiable: ScheduleAnyway,"
                  " topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels:"
                  " {app: web}}}]")
        documents = make_pool() + workload("web", 2, spec=spread)
        self.assertEqual(len(self.simulate_nodes(documents)), 2)
        self.assertEqual(len(self.simulate_nodes(documents, settings="preferencePolicy: Ignore")),
                         1)

    def test_aws_labels_follow_from_the_name_of_a_type(self):
        requirements = (ON_DEMAND + ", {key: karpenter.k8s.aws/instance-generation, operator: Gte,"
                        " values: ['6']}, {key: karpenter.k8s.aws/instance-category, operator: In,"
                        " values: [m]}")
        self.assertEqual(self.simulate_nodes(make_pool(requirements, EC2_CLASS) + pod("a")),
                         [("m6a.2xlarge", 1, None)])
        self.assertIn("its EC2NodeClass default is not in the input", self.get_caveats())

    def test_the_kubelet_settings_of_the_node_class_change_allocatable(self):
        node_class = make_document(
            "karpenter.k8s.aws/v1", "EC2NodeClass", "name: default", "spec: {kubelet: {maxPods:"
            " 110, podsPerCore: 30, kubeReserved: {cpu: 200m, memory: 1Gi}, systemReserved: {cpu:"
            " 100m}, evictionHard: {memory.available: 500Mi}}}")
        types = [{"name": "m5.large", "capacity": {"cpu": 2, "memory": "8Gi", "pods": 29},
                  "allocatable": {"cpu": "1930m", "memory": "6903Mi"},
                  "offerings": [{"hourlyCost": 1}]}]
        self.simulate_nodes(node_class + make_pool(template=EC2_CLASS) + pod("a"), types=types)
        self.assertEqual(self.rows("SELECT max_pods, cpu, memory / 1048576 FROM nodes"),
                         [(60, 1.7, 7577 - 1024 - 500)])

    def test_pools_without_instance_types_are_a_caveat(self):
        self.assertEqual(self.simulate_nodes(make_pool() + pod("a"), types=[]), [])
        self.assertIn("Karpenter is not simulated", self.get_caveats())

    def test_invalid_fields_are_errors(self):
        for spec, message in (
                ("disruption: {budgets: [{nodes: 3}]}", "expected a quoted count or percentage"),
                ("disruption: {budgets: [{nodes: '0', schedule: '@daily'}]}",
                 "'schedule' must be set with 'duration'"),
                ("disruption: {consolidationPolicy: WhenUnderutilized}",
                 "WhenEmptyOrUnderutilized")):
            self.write("in.yaml", make_pool(spec=spec))
            self.assertIn(message, self.expect_error("run", "in.yaml"))


class Disruption(KarpenterTest):
    def test_a_replacement_is_initialized_before_the_old_node_is_drained(self):
        nodes = self.simulate_nodes(make_pool() + workload("web", 4), events=SCALE_TO_ONE)
        self.assertEqual([node[0] for node in nodes], ["m5.xlarge", "m5.large"])
        (_, _, deleted_at), (_, launched_at, _) = nodes
        self.assertEqual(deleted_at - launched_at, 60 + 30)  # the boot time and the grace period

    def test_consolidate_after_delays_consolidation(self):
        pool = make_pool(spec="disruption: {consolidateAfter: 20m}")
        nodes = self.simulate_nodes(pool + workload("web", 4), events=SCALE_TO_ONE)
        self.assertIn(nodes[1][1], range(1800 + 15, 1800 + 26))

    def test_a_scheduled_budget_blocks_disruption_while_it_is_active(self):
        pool = make_pool(spec="disruption: {budgets: [{nodes: '0', schedule: '@daily',"
                         " duration: 2h, reasons: [Underutilized]}]}")
        nodes = self.simulate_nodes(pool + workload("web", 4), "--until", "3h", events=SCALE_TO_ONE)
        self.assertIn(nodes[1][1], range(7200 + 15, 7200 + 26))

    def test_the_default_budget_removes_one_of_a_few_nodes_at_a_time(self):
        nodes = self.simulate_nodes(make_pool() + workload("web", 4, spec=ONE_PER_NODE),
                                    events=SCALE_TO_ONE)
        self.assertEqual(len({deleted_at for _, _, deleted_at in nodes}), 4)

    def test_spot_to_spot_consolidation_needs_the_gate_and_15_cheaper_types(self):
        documents = make_pool(SPOT) + workload("web", 4)
        many_types = [*INSTANCE_TYPES,
                      *(make_instance_type(f"t{index}", 2, 1.1) for index in range(14))]
        for settings, types, expected_count in (
                ("", many_types, 1), ("spotToSpotConsolidation: true", many_types[:-1], 1),
                ("spotToSpotConsolidation: true", many_types, 2)):
            nodes = self.simulate_nodes(documents, events=SCALE_TO_ONE, settings=settings,
                                        types=types)
            self.assertEqual(len(nodes), expected_count)

    def test_expiry_ignores_the_budgets_of_the_pool(self):
        pool = make_pool(template="expireAfter: 1h,", spec="disruption: {budgets: [{nodes: '0'}]}")
        self.assertEqual(self.simulate_nodes(pool + workload("web", 1), "--until", "90m"),
                         [("m5.large", 1, 3631), ("m5.large", 3602, None)])

    def test_do_not_disrupt_delays_expiry_until_the_termination_grace_period(self):
        protected = pod("a", metadata="annotations: {karpenter.sh/do-not-disrupt: 'true'}")
        for template, deleted_at in (("", None), ("terminationGracePeriod: 10m,", 4201)):
            pool = make_pool(template="expireAfter: 1h, " + template)
            self.assertEqual(self.simulate_nodes(pool + protected, "--until", "2h"),
                             [("m5.large", 1, deleted_at)])

    def test_an_interrupted_node_is_replaced_from_another_offering(self):
        nodes = self.simulate_nodes(
            make_pool(SPOT) + workload("web", 1),
            events="{at: 10m, interrupt: node, selector: karpenter.sh/nodepool=default}")
        self.assertEqual(nodes, [("m5.large", 1, 630), ("m5.large", 601, None)])
        self.assertEqual(self.rows("SELECT count(DISTINCT zone) FROM nodes"), [(2,)])

    def test_an_interruption_is_a_caveat_if_no_spot_node_is_launched(self):
        nodes = self.simulate_nodes(
            make_pool() + workload("web", 1),
            events="{at: 10m, interrupt: node, selector: karpenter.sh/capacity-type=spot}")
        self.assertEqual(nodes, [("m5.large", 1, None)])
        self.assertIn("no Node of the run matches the selector", self.get_caveats())

    def test_the_nodes_of_a_deleted_pool_are_removed(self):
        self.assertEqual(self.simulate_nodes(make_pool() + workload("web", 1),
                                             events="{at: 10m, delete: nodepool/default}"),
                         [("m5.large", 1, 630)])


class Dumps(KarpenterTest):
    def test_dumped_nodes_are_consolidated(self):
        self.simulate_nodes(make_pool() + make_dumped_node("n1") + make_dumped_node("n2")
                            + workload("web", 4))
        self.assertEqual(self.rows("SELECT count(*), sum(pods) FROM nodes"
                                   " WHERE deleted_at IS NULL"), [(1, 4)])

    def test_a_dumped_node_expires_by_its_creation_time(self):
        pool = make_pool(template="expireAfter: 25h,", spec="disruption: {consolidateAfter: Never}")
        nodes = self.simulate_nodes(pool + make_dumped_node("n1"), "--until", "2h")
        self.assertAlmostEqual(nodes[0][2], 3600, delta=1)

    def test_a_changed_template_or_a_drifted_claim_replaces_a_dumped_node(self):
        documents = make_pool() + make_dumped_node("n1") + workload("web", 4)
        claim = make_document("karpenter.sh/v1", "NodeClaim", "name: c1, uid: c1", "status:"
                              " {nodeName: n1, conditions: [{type: Drifted, status: 'True'}]}")
        patch = ("{at: 1m, patch: nodepool/default, merge: {spec: {template: {metadata:"
                 " {labels: {a: b}}}}}}")
        requirements_patch = ("{at: 1m, patch: nodepool/default, merge: {spec: {template: {spec:"
                              " {requirements: [" + SPOT + "]}}}}}")
        self.assertEqual(len(self.simulate_nodes(documents)), 1)
        for more_documents, events, expected_cause in [
                (claim, "", "its NodeClaim has the condition Drifted"),
                ("", patch, "the template of NodePool default has changed"),
                ("", requirements_patch, "requirement on karpenter.sh/capacity-type")]:
            with self.subTest(expected_cause=expected_cause):
                nodes = self.simulate_nodes(documents + more_documents, events=events)
                self.assertEqual(len(nodes), 2)
                (message,), = self.rows("SELECT message FROM node_decisions"
                                        " WHERE action = 'remove' AND reason = 'Drifted'")
                self.assertIn(f"{expected_cause}; it is replaced by", message)

    def test_a_node_is_removed_once_a_later_version_drops_do_not_disrupt(self):
        versions = [make_dumped_node("n1").replace("uid: n1", f"uid: n1, annotations: {{{text}}}")
                    for text in ("karpenter.sh/do-not-disrupt: 'true'", "schedsim/at: 1h")]
        nodes = self.simulate_nodes(make_pool() + "".join(versions))
        self.assertAlmostEqual(nodes[0][2], 3600 + 20, delta=10)

    def test_subnets_in_zones_without_offerings_are_a_caveat(self):
        node_class = make_document("karpenter.k8s.aws/v1", "EC2NodeClass", "name: default",
                                   "spec: {}, status: {subnets: [{zone: z}]}")
        self.simulate_nodes(make_pool(template=EC2_CLASS) + node_class + workload("web", 1))
        self.assertIn("no offering in a zone of its EC2NodeClass's subnets, such as z",
                      self.get_caveats())
        self.assertNotIn("has the label", self.get_caveats())


class Decisions(KarpenterTest):
    def get_decisions(self, action):
        return self.rows(f"SELECT reason, message FROM node_decisions WHERE action = '{action}'")

    def test_launches_and_removals_have_their_reasons(self):
        self.simulate_nodes(make_pool() + workload("web", 4), events=SCALE_TO_ONE)
        self.assertEqual([reason for reason, _ in self.get_decisions("launch")],
                         ["Pending", "Underutilized"])
        self.assertEqual([reason for reason, _ in self.get_decisions("remove")], ["Underutilized"])

    def test_a_remaining_node_has_what_prevents_its_consolidation(self):
        protected = pod("a", metadata="annotations: {karpenter.sh/do-not-disrupt: 'true'}")
        for documents, message in (
                (make_pool() + pod("a"), "nor on a cheaper new one"),
                (make_pool() + protected, "karpenter.sh/do-not-disrupt: default/a"),
                (make_pool(SPOT) + pod("a"), "SpotToSpotConsolidation is disabled"),
                (make_pool(spec="disruption: {budgets: [{nodes: '0'}]}") + pod("a"),
                 "allow no disruption for the reason Underutilized")):
            self.simulate_nodes(documents, "--until", "1h")
            self.assertIn(message, self.get_decisions("keep")[-1][1])

    def test_explain_names_no_rejection_for_a_pod_whose_node_is_booting(self):
        self.simulate_nodes(make_pool() + pod("a"), "--until", "30s")
        output = self.schedsim("explain", "a", "in.yaml", "--until", "30s").stdout
        self.assertIn("If the run goes on unchanged, it is placed on default-", output)
        self.assertNotIn("No node pool takes it", output)

    def test_a_pending_pod_has_why_no_pool_takes_it(self):
        for documents, message in (
                (make_pool() + pod("a", "9"), "no instance type has enough cpu"),
                (make_pool(spec="limits: {cpu: 1}") + pod("a"), "exceed the pool's limits"),
                (make_pool(template="taints: [{key: gpu, effect: NoSchedule}],") + pod("a"),
                 "did not tolerate taint gpu"),
                (make_pool() + pod("a", spec="nodeSelector: {topology.kubernetes.io/zone: z}"),
                 "no offering satisfies topology.kubernetes.io/zone In z")):
            self.simulate_nodes(documents)
            self.assertIn(message, self.get_decisions("no-pool")[-1][1])
