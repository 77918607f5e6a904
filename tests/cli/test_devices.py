"""Devices in pools, planning commands, autoscalers, results, explain, snapshot and import."""
import json
import random

from support import ROOT, ProgramTest, node, pod, workload

API = "resource.k8s.io/v1"
DRIVER = "gpu.nvidia.com"
GPU = f"device.attributes['{DRIVER}']"
INSTANCE_TYPE = "node.kubernetes.io/instance-type"


def make_document(kind, name, api_version=API, metadata=None, **fields):
    return "---\n" + json.dumps({"apiVersion": api_version, "kind": kind,
                                 "metadata": {"name": name, **(metadata or {})}, **fields}) + "\n"


def make_scenario(**fields):
    return make_document("Scenario", "test", "schedsim/v1", **fields)


def make_selectors(*expressions):
    return [{"cel": {"expression": expression}} for expression in expressions]


def slice_spec(count, product="A100", uuid_prefix="GPU"):
    return {"driver": DRIVER, "devices": [
        {"name": f"gpu-{index}", "capacity": {"memory": {"value": "40Gi"}},
         "attributes": {"productName": {"string": product}, "root": {"int": index // 2},
                        "uuid": {"string": f"{uuid_prefix}-{index}"}}} for index in range(count)]}


def node_slice(node_name, spec):
    pool = {"name": node_name, "generation": 1, "resourceSliceCount": 1}
    return make_document("ResourceSlice", node_name,
                         spec={**spec, "nodeName": node_name, "pool": pool})


def gpu_node(name, count, labels="", **options):
    return node(name, "64", labels) + node_slice(name, slice_spec(count, **options))


def claim_spec(count=1, expressions=(), constraints=()):
    request = {"deviceClassName": "gpu", "count": count, "selectors": make_selectors(*expressions)}
    return {"devices": {"requests": [{"name": "gpus", "exactly": request}],
                        "constraints": list(constraints)}}


def make_template(name, *args, **options):
    return make_document("ResourceClaimTemplate", name, spec={"spec": claim_spec(*args, **options)})


def make_claim_reference(template_name):
    return f"resourceClaims: [{{name: gpus, resourceClaimTemplateName: {template_name}}}]"


def make_pool(name, gpu_count, **fields):
    return {"name": name, "template": {"status": {"allocatable": {"cpu": 64, "memory": "1Ti"}}},
            "resourceSlices": [slice_spec(gpu_count)] if gpu_count else [], **fields}


def instance_type(name, cost, **fields):
    return {"name": name, "capacity": {"cpu": 64, "memory": "1Ti"},
            "offerings": [{"zone": "a", "hourlyCost": cost}], **fields}


CLASS = make_document("DeviceClass", "gpu",
                      spec={"selectors": make_selectors(f"device.driver == '{DRIVER}'")})
BASE = CLASS + make_template("one") + make_template("two", 2)


class DeviceTest(ProgramTest):
    def run_text(self, text, *args):
        return self.simulate(self.write("input.yaml", BASE + text), *args)

    def analyze(self, command, text, *args, status=0):
        path = self.write("input.yaml", BASE + text)
        return json.loads(self.schedsim(command, path, *args, "--json", status=status).stdout)

    def count_pods(self, status):
        return self.rows(f"SELECT count(*) FROM pods WHERE status = '{status}'")[0][0]


class NewNodeTest(DeviceTest):
    def test_each_node_of_a_pool_has_its_own_devices(self):
        self.run_text(make_scenario(nodePools=[make_pool("gpu", 2, count=3)])
                      + workload("app", 7, spec=make_claim_reference("one")))
        self.assertEqual(self.rows("SELECT pool, count(DISTINCT device) FROM device_allocations"
                                   " GROUP BY 1"), [("gpu-0", 2), ("gpu-1", 2), ("gpu-2", 2)])
        self.assertEqual(self.count_pods("pending"), 1)

    def test_new_nodes_copy_the_slices_of_a_node_unless_they_give_their_own(self):
        existing = (gpu_node("old", 2, f"{INSTANCE_TYPE}: p4")
                    + workload("app", 9, spec=make_claim_reference("one")))
        for source, expected in (({"like": "node/old"}, 4), ({"instanceType": "p4"}, 4),
                                 ({"instanceType": "m5"}, 2), ({"instanceType": "p5"}, 7),
                                 ({"like": "node/old", "resourceSlices": []}, 2)):
            with self.subTest(source):
                types = [instance_type("p4", 1), instance_type("m5", 1),
                         instance_type("p5", 1, resourceSlices=[slice_spec(5)])]
                self.run_text(existing + make_scenario(
                    instanceTypes=types, nodePools=[{"name": "new", "count": 1, **source}]))
                self.assertEqual(self.count_pods("running"), expected)

    def test_a_pools_slice_must_not_select_nodes(self):
        entry = make_pool("gpu", 0, resourceSlices=[{**slice_spec(1), "nodeName": "a"}])
        self.assertIn("nodeName: must not be set", self.expect_error(
            "validate", self.write("input.yaml", make_scenario(nodePools=[entry]))))


def make_dumped_pod(name, node_name, device_index=0, owner=None):
    """Returns a running pod of a dump, and its allocated claim."""
    owners = [{"apiVersion": "ray.io/v1", "kind": owner, "name": "ray", "controller": True}]
    result = {"request": "gpus", "driver": DRIVER, "pool": node_name,
              "device": f"gpu-{device_index}"}
    return (
        make_document("Pod", name, "v1", {"uid": name, "ownerReferences": owners if owner else []},
                      spec={"nodeName": node_name, "containers": [{"name": "c", "image": "i"}],
                            "resourceClaims": [
                                {"name": "gpus", "resourceClaimTemplateName": "one"}]},
                      status={"phase": "Running", "resourceClaimStatuses": [
                          {"name": "gpus", "resourceClaimName": f"{name}-gpus"}]}),
        make_document("ResourceClaim", f"{name}-gpus", metadata={"uid": f"{name}-gpus"},
                      spec=claim_spec(), status={"reservedFor": [{"name": name}],
                                                 "allocation": {"devices": {"results": [result]}}}))


class InputTest(DeviceTest):
    def list_caveats(self, text, *args):
        self.simulate(self.write("input.yaml", text), *args)
        return "\n".join(row[0] for row in self.rows("SELECT * FROM caveats"))

    def test_missing_objects_are_caveats(self):
        orphan = json.loads(make_dumped_pod("p", "a")[1].removeprefix("---"))
        orphan["metadata"]["ownerReferences"] = [{"kind": "Pod", "name": "p", "controller": True}]
        del orphan["status"]["reservedFor"]
        stream = {"name": "batch", "rate": "9/h", "until": "1h", "template": {"spec": {
            "containers": [{"name": "c", "image": "i"}],
            "resourceClaims": [{"name": "gpus", "resourceClaimTemplateName": "typo"}]}}}
        for text, expected in (
            (BASE + node("a") + pod("p", spec=make_claim_reference("one")), "no node has devices"),
            (BASE + gpu_node("a", 1) + node("b") + "".join(make_dumped_pod("p", "b")),
             f"1 device pool ({DRIVER}/b)"),
            (BASE + gpu_node("a", 1) + f"---\n{json.dumps(orphan)}\n",
             "1 Pod (default/p); their claims keep their devices"),
            (BASE + gpu_node("a", 1) + make_scenario(streams=[stream]),
             "1 ResourceClaimTemplate (default/typo)"),
            (CLASS + gpu_node("a", 1) + "".join(make_dumped_pod("p", "a", owner="RayCluster")),
             "1 ResourceClaimTemplate (default/one)"),
        ):
            with self.subTest(expected):
                self.assertIn(expected, self.list_caveats(text))
        complete = BASE + gpu_node("a", 1) + "".join(make_dumped_pod("p", "a"))
        self.assertEqual(self.list_caveats(complete), "")

    def test_an_unbound_pod_gets_a_missing_claim_from_its_template(self):
        self.run_text(gpu_node("a", 1) + make_dumped_pod("p", "a")[0], "--reschedule")
        self.assertEqual(self.rows("SELECT pod, device FROM device_allocations"), [("p", "gpu-0")])

    def test_admin_access_needs_the_namespace_label(self):
        text = (CLASS + gpu_node("a", 1) + pod("p", spec=make_claim_reference("admin"))
                + make_template("admin").replace('"count"', '"adminAccess": true, "count"'))
        labels = {"resource.kubernetes.io/admin-access": "true"}
        self.assertIn("assumed to have the label", self.list_caveats(text))
        namespace = make_document("Namespace", "default", "v1", {"labels": labels})
        self.assertEqual(self.list_caveats(text + namespace), "")
        text += make_document("Namespace", "default", "v1")
        self.assertIn("admin access to devices requires", self.expect_error(
            "validate", self.write("input.yaml", text)))

    def test_a_container_may_name_only_claims_of_its_pod(self):
        text = pod("p").replace("resources: {", "resources: {claims: [{name: gpus}], ")
        self.assertIn("must be one of the names", self.expect_error(
            "validate", self.write("input.yaml", text)))

    def test_the_spec_of_a_template_is_immutable(self):
        live = make_document("ResourceClaimTemplate", "t", metadata={"uid": "t"},
                             spec={"spec": claim_spec(1, ["true"])})
        dump = self.write("dump.yaml", CLASS + gpu_node("a", 1) + live)
        self.simulate(dump, self.write("chart.yaml", make_template("t", 1, ["true"])))
        self.assertIn("spec: field is immutable", self.expect_error(
            "run", dump, self.write("chart.yaml", make_template("t", 2, ["true"]))))

    def test_device_quotas_are_caveats(self):
        for key in ("gpu.deviceclass.resource.k8s.io/devices",
                    "requests.deviceclass.resource.kubernetes.io/gpu"):
            quota = make_document("ResourceQuota", "q", "v1", spec={"hard": {key: 1}})
            self.assertIn("not enforced", self.list_caveats(node("a") + quota), key)

    def test_unmodelled_timing_is_a_caveat(self):
        late = make_document("ResourceClaimTemplate", "late", spec={"spec": claim_spec()},
                             metadata={"annotations": {"schedsim/at": "1m"}})
        self.assertIn("retries with a backoff", self.list_caveats(
            CLASS + late + gpu_node("a", 1) + pod("p", spec=make_claim_reference("late"))))
        configuration = "---\n" + json.dumps({
            "apiVersion": "kubescheduler.config.k8s.io/v1", "kind": "KubeSchedulerConfiguration",
            "profiles": [{"pluginConfig": [
                {"name": "DynamicResources", "args": {"filterTimeout": "1s"}}]}]}) + "\n"
        self.assertIn("bounded by its step count", self.list_caveats(configuration + node("a")))
        spec = slice_spec(1)
        spec["devices"][0]["taints"] = [{"key": "a", "effect": "NoExecute"}]
        toleration = {"operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 60}
        dump = "".join(make_dumped_pod("p", "a")).replace(
            '"device":', f'"tolerations": [{json.dumps(toleration)}], "device":')
        self.assertIn("timeAdded", self.list_caveats(
            BASE + node("a") + node_slice("a", spec) + dump, "--kubernetes-version", "1.36"))


class SelectorTest(DeviceTest):
    def test_nodes_share_results_only_if_the_attributes_read_are_equal(self):
        for expression in (f"{GPU}.uuid == 'c-1'", f"{GPU}['uu' + 'id'] == 'c-1'",
                           f"{GPU}.?uuid.orValue('') == 'c-1'",
                           f"cel.bind(gpu, {GPU}, gpu.uuid == 'c-1')",
                           f"cel.bind(gpu, device, gpu.attributes['{DRIVER}'].uuid == 'c-1')",
                           f"{GPU}.exists(key, {GPU}[key] == 'c-1')"):
            with self.subTest(expression):
                self.run_text("".join(gpu_node(name, 2, uuid_prefix=name) for name in "abcd")
                              + make_template("t", 1, [expression])
                              + pod("p", spec=make_claim_reference("t")))
                self.assertEqual(self.rows("SELECT pool, device FROM device_allocations"),
                                 [("c", "gpu-1")])

    def test_an_error_past_the_end_of_the_scan_is_not_seen(self):
        """The scan of 110 nodes ends at feasible node 101, whose index is 100."""
        broken = {"driver": DRIVER, "devices": [{"name": "gpu-0"}]}
        for broken_index, expected in ((100, "pending"), (101, "running")):
            with self.subTest(broken_index):
                self.run_text(
                    "".join(node(f"n{index:03}") + node_slice(
                        f"n{index:03}", broken if index == broken_index else slice_spec(1))
                        for index in range(110))
                    + make_template("t", 1, [f"{GPU}.root == 0"])
                    + pod("p", spec=make_claim_reference("t")),
                    "--until", "500ms")
                self.assertEqual(self.rows("SELECT status FROM pods"), [(expected,)])


class PlanningTest(DeviceTest):
    def test_fit_counts_copies_by_free_devices(self):
        copy = self.write("copy.yaml", pod("copy", spec=make_claim_reference("two")))
        fit = self.analyze("fit", gpu_node("a", 5) + gpu_node("b", 4)
                           + pod("first", spec=make_claim_reference("two")), "--pod", copy)
        self.assertEqual(fit["fits"], 3)
        self.assertEqual(fit["stranded"]["gpu"], 1)

    def test_size_finds_the_cheapest_pools(self):
        pools = [make_pool("cpu", 0, hourlyCost=1), make_pool("odd", 3, hourlyCost=3),
                 make_pool("even", 8, hourlyCost=9)]
        size = self.analyze("size", make_scenario(nodePools=pools)
                            + workload("app", 9, spec=make_claim_reference("two")))
        self.assertEqual(size["pools"], {"cpu": 0, "odd": 1, "even": 2})

    def test_size_fails_for_pods_that_can_get_no_devices(self):
        text = (make_scenario(nodePools=[make_pool("gpu", 4, hourlyCost=1, max=8)])
                + make_template("mig", 1, [f"{GPU}.profile == '1g.5gb'"]))
        for template_name, expected in (("absent", "ResourceClaim not created yet"),
                                        ("mig", "no such key: profile")):
            with self.subTest(template_name):
                pods = workload("app", 3, spec=make_claim_reference(template_name))
                path = self.write("input.yaml", BASE + text + pods)
                self.assertIn(expected, self.schedsim("size", path, status=1).stdout)

    def test_size_applies_headroom_to_devices(self):
        size = self.analyze("size", make_scenario(nodePools=[make_pool("gpu", 4, hourlyCost=1)])
                            + workload("app", 8, spec=make_claim_reference("one")), "--headroom",
                            "50%")
        self.assertEqual(size["pools"], {"gpu": 4})

    def test_size_finds_the_matching_type_in_a_large_catalogue(self):
        types = [instance_type(f"cpu-{index}", 1 + index / 100) for index in range(30)]
        types += [instance_type("t4", 2, resourceSlices=[slice_spec(8, "T4")]),
                  instance_type("a100", 30, resourceSlices=[slice_spec(2)])]
        size = self.analyze("size", make_scenario(instanceTypes=types)
                            + make_template("a100", 1, [f"{GPU}.productName == 'A100'"])
                            + workload("app", 19, "10m", spec=make_claim_reference("a100")))
        self.assertEqual(size["hourly_cost"], 300)

    def test_size_counts_devices_that_back_an_extended_resource(self):
        types = [instance_type(f"cpu-{index}", 1 + index / 100) for index in range(30)]
        types.append(instance_type("a100", 30, resourceSlices=[slice_spec(2)]))
        pods = workload("app", 7, "10m").replace(
            "resources: {", "resources: {limits: {deviceclass.resource.kubernetes.io/gpu: 1}, ")
        size = self.analyze("size", make_scenario(instanceTypes=types) + pods,
                            "--kubernetes-version", "1.36")
        self.assertEqual(size["hourly_cost"], 120)

    def test_drill_separates_missing_devices_from_unplaceable_pods(self):
        text = (node("cpu") + gpu_node("a", 2) + gpu_node("b", 2)
                + workload("app", 3, spec=make_claim_reference("one")))
        worst = self.analyze("drill", text, "--lose", "node", status=1)["cases"][0]["deleted"]
        self.assertEqual(([entry["pods"] for entry in worst["short"]], worst["incurable"]),
                         ([1], []))
        size = self.analyze("size", text
                            + make_scenario(nodePools=[{"name": "new", "like": "node/a"}]),
                            "--survive", "node")
        self.assertEqual(size["pools"], {"new": 1})

    def test_upgraded_nodes_have_devices(self):
        text = (gpu_node("a", 2) + gpu_node("b", 2)
                + workload("app", 4, spec=make_claim_reference("one")))
        self.schedsim("upgrade", self.write("input.yaml", BASE + text), "-o", "run.db")
        self.assertEqual(self.rows("SELECT node, count(*) FROM pods WHERE status = 'running'"
                                   " GROUP BY 1"), [("a-new", 2), ("b-new", 2)])


class AutoscalerTest(DeviceTest):
    def test_cluster_autoscaler_follows_the_devices(self):
        events = [{"at": "1h", "scale": "deployment/app", "replicas": 0}]
        summary = self.run_text(
            make_scenario(nodePools=[make_pool("cpu", 0), make_pool("gpu", 4)], autoscaler={},
                          events=events)
            + workload("app", 5, spec=make_claim_reference("two")))
        self.assertEqual(self.rows("SELECT pool, count(*) FROM node_decisions"
                                   " WHERE action = 'launch' GROUP BY 1"), [("gpu", 3)])
        self.assertEqual(self.rows("SELECT max(devices), max(allocated) FROM device_timeline"),
                         [(12, 10)])
        self.assertEqual(self.rows("SELECT devices FROM device_classes"), [(0,)])
        self.assertIn("--enable-dynamic-resource-allocation", summary)
        self.assertIn("do not grow the pool from zero", " ".join(summary.split()))

    def test_utilization_is_that_of_the_devices(self):
        for gpu_count, expected_nodes in ((4, 2), (5, 1)):
            with self.subTest(gpu_count):
                self.run_text(make_scenario(nodePools=[make_pool("gpu", gpu_count, count=2)],
                                            autoscaler={})
                              + workload("app", 2, spec=make_claim_reference("two")), "--until",
                              "1h")
                self.assertEqual(self.rows("SELECT devices FROM device_classes"),
                                 [(gpu_count * expected_nodes,)])

    def test_a_dumps_node_group_grows_with_its_devices(self):
        self.run_text(gpu_node("old", 2, "eks.amazonaws.com/nodegroup: gpu")
                      + make_scenario(autoscaler={})
                      + workload("app", 6, spec=make_claim_reference("one")))
        self.assertEqual(self.rows("SELECT devices, allocated FROM device_classes"), [(6, 6)])

    def test_karpenter_adds_no_node_for_claims_but_its_nodes_have_devices(self):
        template = {"spec": {
            "requirements": [],
            "nodeClassRef": {"group": "karpenter.kwok.sh", "kind": "KWOKNodeClass", "name": "a"}}}
        node_pool = make_document("NodePool", "default", "karpenter.sh/v1",
                                  spec={"template": template})
        types = [instance_type("p5", 1, resourceSlices=[slice_spec(2)])]
        summary = self.run_text(
            make_scenario(instanceTypes=types) + node_pool + pod("plain")
            + workload("app", 3, spec=make_claim_reference("one")).replace(
                "resources: {", "resources: {claims: [{name: gpus}], "), "--until", "1h")
        self.assertEqual((self.count_pods("running"), self.count_pods("pending")), (3, 1))
        self.assertIn("Karpenter adds no node for pods with resource claims", summary)


class ResultTest(DeviceTest):
    def test_use_and_fragmentation_by_class(self):
        self.simulate(ROOT / "scenarios/devices.yaml", "--until", "2h")
        [row] = self.rows("SELECT * FROM device_classes")
        self.assertEqual(row[:6], (DRIVER, 24, 6, 0, 18, 15 / 24))
        self.assertAlmostEqual(row[6], (15 * 0.5 + 10 * 1 + 6 * 0.5) / 2 / 24, places=2)
        self.schedsim("report", "run.db", "-o", "report.html")
        self.assertIn("Fragmented devices", (self.directory / "report.html").read_text())

    def test_overlapping_partitions_are_unavailable(self):
        def partition(name, amount):
            return {"name": name, "consumesCounters": [
                {"counterSet": "gpu", "counters": {"memory": {"value": amount}}}]}
        slices = [{"driver": DRIVER, "sharedCounters": [
                      {"name": "gpu", "counters": {"memory": {"value": 2}}}]},
                  {"driver": DRIVER, "devices": [partition("left", 1), partition("right", 1),
                                                 partition("whole", 2)]}]
        self.run_text(make_scenario(nodePools=[make_pool("gpu", 0, count=1, resourceSlices=slices)])
                      + pod("a", spec=make_claim_reference("one")), "--kubernetes-version", "1.36")
        self.assertEqual(self.rows("SELECT devices, allocated, unavailable, fragmented"
                                   " FROM device_classes"), [(3, 1, 1, 1)])

    def test_counter_sets_belong_to_their_slice_before_1_35(self):
        counters = {"memory": {"value": 1}}
        slices = [{"driver": DRIVER, "sharedCounters": [{"name": "gpu", "counters": counters}],
                   "devices": [{"name": name, "consumesCounters": [
                       {"counterSet": "gpu", "counters": counters}]} for name in names]}
                  for names in ("ab", "cd")]
        text = (make_scenario(nodePools=[make_pool("gpu", 0, count=1, resourceSlices=slices)])
                + workload("app", 3, spec=make_claim_reference("one")))
        self.run_text(text, "--feature-gates", "DRAPartitionableDevices=true")
        self.assertEqual(self.rows("SELECT device FROM device_allocations"), [("a",), ("c",)])
        self.assertIn("must not be set with sharedCounters", self.expect_error(
            "run", "input.yaml", "--kubernetes-version", "1.36"))

    def test_counts_equal_the_allocations_of_running_pods(self):
        for seed in range(8):
            rng = random.Random(seed)
            events = [{"at": f"{minute}m", "scale": f"deployment/{rng.choice(['one', 'two'])}",
                       "replicas": rng.randint(0, 9)} for minute in range(5, 120, 13)]
            events.append({"at": "4m", rng.choice(["drain", "delete"]): "node/gpu-0"})
            gpu_count = rng.randint(2, 7)
            self.run_text(make_scenario(nodePools=[make_pool("gpu", gpu_count, count=2, max=5)],
                                        autoscaler={}, events=events)
                          + workload("one", 3, spec=make_claim_reference("one"))
                          + workload("two", 2, spec=make_claim_reference("two")), "--until", "3h")
            [(node_count,)] = self.rows("SELECT count(*) FROM nodes WHERE deleted_at IS NULL")
            used = [count for count, in self.rows(
                "SELECT count(*) FROM device_allocations a JOIN pods p ON p.name = a.pod"
                " WHERE p.status = 'running' GROUP BY a.pool")]
            self.assertEqual(
                self.rows("SELECT devices, allocated, fragmented FROM device_classes"),
                [(node_count * gpu_count, sum(used), len(used) * gpu_count - sum(used))], seed)


class ExplainTest(DeviceTest):
    def test_explain_names_what_fails(self):
        match_root = {"matchAttribute": f"{DRIVER}/root"}
        for claim, expected in (
            (make_template("needed", 4),
             "has 4 devices of class gpu: 1 in use, 3 free; request gpus"),
            (make_template("needed", 2, ["true", f"{GPU}.root\n  == 0"]),
             f"2 rejected by selector #1 ({GPU}.root == 0), 1 in use, 1 free; request gpus"),
            (make_template("needed", 3, constraints=[match_root]),
             f"(matchAttribute {DRIVER}/root) on 3 free devices: 2 distinct values, at most 2"),
            (make_template("needed", 1, constraints=[{"matchAttribute": "other.test/rack"}]),
             "on 3 free devices: 3 without the attribute"),
        ):
            with self.subTest(expected):
                text = (BASE + claim + gpu_node("a", 4)
                        + pod("first", spec=make_claim_reference("one"))
                        + pod("second", spec=make_claim_reference("needed")))
                self.assertIn(expected, self.schedsim(
                    "explain", "second", self.write("input.yaml", text)).stdout)

    def test_explain_names_a_skipped_pool(self):
        incomplete = gpu_node("a", 2).replace('Count": 1', 'Count": 2')
        path = self.write("input.yaml",
                          BASE + incomplete + pod("p", spec=make_claim_reference("one")))
        self.assertIn(f"pool {DRIVER}/a, which does not have resourceSliceCount slices",
                      self.schedsim("explain", "p", path, "--kubernetes-version", "1.36").stdout)


class SnapshotTest(DeviceTest):
    EXPRESSIONS = [
        f"{GPU}.productName == 'T4'",
        f"{GPU}.uuid in ['secret-a-1', 'secret-b-2'] // secret comment",
        f"{GPU}.uuid.startsWith('secret-b')",
        f"cel.bind(secret, {GPU}, secret.productName.lowerAscii().matches('^a1.*$'))",
        f"device.capacity['{DRIVER}'].memory.isLessThan(quantity('41Gi')) && {GPU}.root == 1",
        "size(device.attributes) == 1",
        f"{GPU}.uuid.endsWith('9') || {GPU}.secret",
        f"{GPU}.uuid.find('secret') == ''",
    ]

    def list_outcomes(self):
        return self.rows("SELECT status, (SELECT group_concat(substr(device, -1))"
                         " FROM device_allocations a WHERE a.pod = p.name),"
                         " (SELECT rowid FROM (SELECT row_number() OVER () AS rowid, name"
                         " FROM nodes) WHERE name = p.node), message LIKE '%CEL runtime%'"
                         " FROM pods p ORDER BY id")

    def test_anonymized_selectors_match_the_same_devices(self):
        constraints = [{"matchAttribute": f"{DRIVER}/uuid"}]
        text = "".join(make_template(f"t{index}", 1, [expression], constraints)
                       + pod(f"p{index}", spec=make_claim_reference(f"t{index}"))
                       for index, expression in enumerate(self.EXPRESSIONS))
        text += (gpu_node("a", 4, uuid_prefix="secret-a")
                 + gpu_node("b", 4, product="T4", uuid_prefix="secret-b"))
        for driver in (DRIVER, "secret.example"):
            with self.subTest(driver):
                path = self.write("input.yaml", (CLASS + text).replace(DRIVER, driver))
                self.simulate(path, "--until", "1m", "--tie-break", "first")
                expected = self.list_outcomes()
                self.assertEqual([row[0] for row in expected],
                                 ["running"] * 6 + ["pending", "unsupported"])
                snapshot = self.schedsim("snapshot", path, "--anonymize").stdout
                self.assertNotIn("secret", snapshot)
                self.assertEqual("productName == 'T4'" in snapshot.replace("''", "'"),
                                 driver == DRIVER)
                self.simulate(self.write("snapshot.yaml", snapshot), "--until", "1m",
                              "--tie-break", "first")
                self.assertEqual(self.list_outcomes(), expected)


class RecordingTest(DeviceTest):
    """Snapshots and watches of Kubernetes 1.34.3, in which cluster-autoscaler 1.34.0 ran with
    --enable-dynamic-resource-allocation. Each node has 4 devices, and each pod claims 2."""
    DIRECTORY = ROOT / "tests/cli/data/devices"

    def test_the_autoscaler_ends_with_the_recorded_node_count(self):
        for name, events, expected in (("pending", [], 4), ("half-used", [], 4),
                                       ("half-used", [{"at": "1m", "delete": "pod/p2"}], 3)):
            with self.subTest(name=name, events=events):
                self.simulate(self.DIRECTORY / f"{name}.yaml.gz", "--until", "1h",
                              self.write("scenario.yaml",
                                         make_scenario(autoscaler={}, events=events)))
                self.assertEqual(self.count_pods("pending"), 0)
                self.assertEqual(self.rows("SELECT count(*) FROM nodes WHERE deleted_at IS NULL"),
                                 [(expected,)])

    def test_replacing_the_nodes_of_a_dump_allocates_its_claims_again(self):
        pools = self.write("pools.yaml",
                           make_scenario(nodePools=[make_pool("new", 6, hourlyCost=1)]))
        output = self.schedsim("size", self.DIRECTORY / "pending.yaml.gz", pools,
                               "--replace-nodes", "--json").stdout
        self.assertEqual(json.loads(output)["pools"], {"new": 3})

    def test_import_keeps_initial_allocations_and_replays_later_ones(self):
        self.schedsim("import", "watch", *sorted(self.DIRECTORY.glob("watch-*")),
                      "--with", self.DIRECTORY / "initial.yaml.gz", "-o", "replay.yaml")
        self.simulate("replay.yaml")
        self.assertEqual(self.rows("SELECT pod, min(device) FROM device_allocations WHERE time = 0"
                                   " GROUP BY 1"), [("p0", "gpu-2"), ("p1", "gpu-0")])
        self.assertEqual(self.rows("SELECT max(allocated) FROM device_timeline"), [(14,)])
        self.assertEqual(self.rows("SELECT devices, allocated FROM device_classes"), [(12, 4)])
