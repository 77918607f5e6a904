"""`schedsim upgrade`. tests/oracle/test_upgrades.py compares it with the real controllers."""
import json
import random

from support import ProgramTest, make_scenario, node, pod, workload

NODES = node("a") + node("b")
PRICED_POOL = ("nodePools: [{name: general, count: 3, hourlyCost: 3.6, zones: [a, b, c],"
               " template: {status: {allocatable: {cpu: 4, memory: 16Gi}}}}]")


def make_budget(name, limit, app=None):
    return (f"---\n{{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {{name: {name}}},"
            f" spec: {{{limit}, selector: {{matchLabels: {{app: {app or name}}}}}}}}}\n")


def get_changes(result):
    return [(each["action"], each["target"], each["value"]) for each in result["changes"]]


def make_random_apps(generator):
    limits = ["minAvailable: 1", "minAvailable: 2", "minAvailable: 60%", "maxUnavailable: 0",
              "maxUnavailable: 1", None]
    return {f"app{index}": {"kind": generator.choice(["Deployment", "StatefulSet"]),
                            "replicas": generator.randint(1, 3), "limit": generator.choice(limits),
                            "grace": generator.choice([0, 30, 30, 1000])}
            for index in range(4)}


def format_apps(apps):
    return "".join(
        workload(name, app["replicas"], "100m", app["kind"],
                 spec=f"terminationGracePeriodSeconds: {app['grace']}")
        + (make_budget(name, app["limit"]) if app["limit"] else "") for name, app in apps.items())


def apply_changes(apps, result):
    """Edits `apps` as `result` proposes, and returns the drain timeout in seconds."""
    timeout = 900
    for action, target, value in get_changes(result):
        app = apps[target.rpartition("/")[2]]
        if action == "drain-timeout":
            timeout = max(timeout, value)
        elif action == "replicas":
            app["replicas"] = value
        else:
            app["limit"] = {"max-unavailable": f"maxUnavailable: {value}",
                            "min-available": f"minAvailable: {value}", "delete": None}[action]
    return timeout


class Upgrade(ProgramTest):
    def run_upgrade(self, text, *flags, status=0):
        return json.loads(self.schedsim("upgrade", self.write("in.yaml", text), "--json", *flags,
                                        status=status).stdout)

    def test_a_replacement_takes_the_boot_time_the_registration_delay_and_the_grace_period(self):
        result = self.run_upgrade(node("a") + workload("web", 2), "--boot-time", "100s")
        self.assertEqual((result["duration_seconds"], result["peak_nodes"], result["blockers"]),
                         (140, 2, []))

    def test_surge_and_unavailability_set_the_concurrency_and_the_cost(self):
        for flags, expected in [((), (300, 4, 0.3)), (("--max-surge", "3"), (100, 6, 0.3)),
                                (("--max-unavailable", "1"), (200, 4, 0.1)),
                                (("--max-surge", "0", "--max-unavailable", "2"), (200, 3, 0))]:
            with self.subTest(flags=flags):
                result = self.run_upgrade(make_scenario(PRICED_POOL), "--boot-time", "90s", *flags)
                self.assertEqual((result["duration_seconds"], result["peak_nodes"],
                                  round(result["extra_cost"], 6)), expected)

    def test_only_workers_or_selected_nodes_are_replaced(self):
        text = (NODES + node("c", labels="pool: x")
                + node("d", labels="node-role.kubernetes.io/control-plane: ''"))
        self.assertEqual(self.run_upgrade(text)["replaced_nodes"], 3)
        self.run_upgrade(text, "--selector", "pool=x", "-o", "run.db")
        self.assertEqual(self.rows("select name from nodes where name like '%-new'"), [("c-new",)])

    def test_downtime_lasts_until_the_replacement_is_ready_and_a_bare_pod_is_lost(self):
        result = self.run_upgrade(
            node("a") + workload("web", 1) + workload("db", 1, kind="StatefulSet") + pod("debug")
            + workload("safe", 2, "100m") + make_budget("safe", "maxUnavailable: 1")
            + make_scenario("settings: {startupTime: 20s}"))
        disruptions = result["disruptions"]
        self.assertEqual([(each["workload"], each["missing_pods"]) for each in disruptions],
                         [("Pod default/debug", 1), ("StatefulSet default/db", 0),
                          ("Deployment default/web", 0)])
        self.assertEqual([round(each["down_seconds"]) for each in disruptions[1:]], [50, 20])
        self.assertEqual(len(result["problems"]), 3)

    def test_a_pod_that_tolerates_the_cordon_is_deleted_with_the_node_despite_its_budget(self):
        result = self.run_upgrade(
            node("a") + make_budget("web", "minAvailable: 1")
            + workload("web", 2, spec="tolerations: [{operator: Exists}]"),
            "--max-surge", "0", "--max-unavailable", "1")
        self.assertEqual(result["disruptions"][0]["below_budget_count"], 1)
        self.assertIn("PodEvictionFailure", str(result["caveats"]))

    def test_budgets_on_later_nodes_are_found_too(self):
        result = self.run_upgrade(
            node("a", labels="pool: x") + node("b", labels="pool: z")
            + workload("web", 1, spec="nodeSelector: {pool: x}")
            + workload("db", 2, spec="nodeSelector: {pool: z}")
            + make_budget("web", "minAvailable: 1") + make_budget("db", "maxUnavailable: 0"),
            status=1)
        self.assertEqual(result["blockers"], [{"namespace": "default", "name": "db"},
                                              {"namespace": "default", "name": "web"}])
        self.assertEqual(get_changes(result),
                         [("max-unavailable", "PodDisruptionBudget default/db", 1),
                          ("replicas", "Deployment default/web", 2)])
        self.assertEqual((result["duration_seconds"], result["replaced_nodes"]), (1030, 0))
        self.assertEqual(result["with_changes"]["disruptions"], [])

    def test_a_long_grace_period_needs_a_longer_timeout(self):
        text = NODES + workload("web", 1, spec="terminationGracePeriodSeconds: 3600")
        result = self.run_upgrade(text, status=1)
        self.assertEqual((result["blockers"], len(result["blocking_pods"])), ([], 1))
        self.assertEqual(get_changes(result), [("drain-timeout", "Deployment default/web", 3660)])
        self.run_upgrade(text, "--drain-timeout", "61m")

    def test_a_pod_on_an_unreachable_node_must_be_force_deleted(self):
        result = self.run_upgrade(NODES + pod("p", spec="nodeName: a"),
                                  "--event", "{at: 1s, fail: node/a}", status=1)
        self.assertEqual(get_changes(result), [("force-delete", "Pod default/p", 0)])
        self.assertTrue(result["with_changes"]["completed"])

    def test_a_full_cluster_needs_surge(self):
        result = self.run_upgrade(
            NODES + workload("web", 4, "2") + make_budget("web", "maxUnavailable: 1"),
            "--max-surge", "0", "--max-unavailable", "1", status=1)
        self.assertEqual(result["changes"][0]["action"], "max-surge")
        self.assertIn("Insufficient cpu", result["changes"][0]["reason"])

    def test_a_local_volume_leaves_its_pod_pending_afterwards(self):
        storage = ("---\n{apiVersion: v1, kind: PersistentVolume, metadata: {name: disk}, spec: {"
                   "capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce], local: {path: /data},"
                   " nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{"
                   "key: kubernetes.io/hostname, operator: In, values: [a]}]}]}}}}\n"
                   "---\n{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data},"
                   " spec: {volumeName: disk, accessModes: [ReadWriteOnce],"
                   " resources: {requests: {storage: 1Gi}}}}\n")
        result = self.run_upgrade(
            node("a", labels="kubernetes.io/hostname: a") + storage + workload(
                "db", 1, spec="volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]"))
        self.assertEqual(result["disruptions"][0]["missing_pods"], 1)
        self.assertIn("PersistentVolume's node affinity", result["disruptions"][0]["cause"])

    def test_invalid_flags_are_errors(self):
        path = self.write("in.yaml", NODES)
        self.assertIn("both be 0", self.expect_error("upgrade", path, "--max-surge", "0"))
        self.assertIn("positive", self.expect_error("upgrade", path, "--drain-timeout", "0s"))
        self.assertIn("no node matches", self.expect_error("upgrade", path, "--selector", "a=b"))

    def test_the_proposed_changes_let_random_upgrades_finish(self):
        cluster = NODES + node("c") + make_scenario("settings: {startupTime: 20s}")
        blocked_count = 0
        for seed in range(20):
            with self.subTest(seed=seed):
                generator = random.Random(seed)
                apps = make_random_apps(generator)
                blocking_limits = ["maxUnavailable: 0", "minAvailable: 100%"]
                apps["app0"]["limit"] = generator.choice(blocking_limits)
                flags = ["--max-surge", str(generator.randint(1, 3))]
                result = self.run_upgrade(cluster + format_apps(apps), *flags, status=1)
                blocked_count += len(result["changes"])
                timeout = apply_changes(apps, result)
                flags.append(f"--drain-timeout={timeout}s")
                self.run_upgrade(cluster + format_apps(apps), *flags)
        self.assertGreater(blocked_count, 30)
