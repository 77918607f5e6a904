"""Instance types: import, pricing, size over types and right-sizing."""
import json
import re

from support import ProgramTest, node, pod, workload

TYPE = "node.kubernetes.io/instance-type"
ZONE = "topology.kubernetes.io/zone"
SCENARIO = "---\n{apiVersion: schedsim/v1, kind: Scenario, %s}\n"
ONE_PER_NODE = ("affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution:"
                " [{topologyKey: kubernetes.io/hostname,"
                " labelSelector: {matchLabels: {app: web}}}]}}")


def make_type(name, cpu, cost, zones="ab"):
    offerings = [{"zone": zone, "hourlyCost": cost} for zone in zones]
    offerings.append({"capacityType": "spot", "hourlyCost": cost / 4})
    return {"name": name, "capacity": {"cpu": cpu, "memory": "16Gi"}, "offerings": offerings}


CATALOG = SCENARIO % ("instanceTypes: " + json.dumps(
    [make_type("small", 2, .12), make_type("medium", 4, .2), make_type("large", 16, 1)]))

AWS = {"InstanceTypes": [
    {"InstanceType": "m6i.xlarge", "Hypervisor": "nitro", "VCpuInfo": {"DefaultVCpus": 4},
     "MemoryInfo": {"SizeInMiB": 16384}, "ProcessorInfo": {"SupportedArchitectures": ["x86_64"]},
     "NetworkInfo": {"MaximumNetworkInterfaces": 4, "Ipv4AddressesPerInterface": 15}},
    {"InstanceType": "g5g.4xlarge", "VCpuInfo": {"DefaultVCpus": 16},
     "MemoryInfo": {"SizeInMiB": 32768}, "ProcessorInfo": {"SupportedArchitectures": ["arm64"]},
     "GpuInfo": {"Gpus": [{"Manufacturer": "NVIDIA", "Count": 1}]},
     "NetworkInfo": {"MaximumNetworkInterfaces": 8, "Ipv4AddressesPerInterface": 30}}]}

GOOGLE = [{"kind": "compute#machineType", "name": name, "guestCpus": cpu, "memoryMb": memory,
           "zone": zone, "maximumPersistentDisks": disks}
          for name, cpu, memory, disks, zones in [("e2-standard-2", 2, 8192, 128, "ab"),
                                                  ("e2-medium", 2, 4096, 16, "a"),
                                                  ("t2a-standard-1", 1, 4096, 128, "c")]
          for zone in [f"us-central1-{letter}" for letter in zones]]


def make_sku(name, cpu, restrictions=()):
    capabilities = {"vCPUs": "8", "vCPUsAvailable": cpu, "MemoryGB": "32", "MaxDataDiskCount": "16"}
    return {"resourceType": "virtualMachines", "name": name, "restrictions": restrictions,
            "locationInfo": [{"location": "WestEurope", "zones": ["1", "2"]}],
            "capabilities": [{"name": key, "value": value} for key, value in capabilities.items()]}


AZURE = [{"resourceType": "disks", "name": "Premium_LRS"}, make_sku("Standard_D8s_v5", "8"),
         make_sku("Standard_E8-2s_v5", "2",
                  [{"type": "Zone", "restrictionInfo": {"zones": ["1"]}}]),
         make_sku("Standard_M8", "8", [{"type": "Location"}])]


class Import(ProgramTest):
    def import_node(self, name, content, *flags, pool=""):
        """Imports `content` and returns the row of a node of the type `name`."""
        self.write("types", content if isinstance(content, str) else json.dumps(content))
        self.schedsim("import", "instances", "types", *flags, "-o", "catalog.yaml")
        self.write("pool.yaml",
                   SCENARIO % f"nodePools: [{{name: p, instanceType: {name}, count: 1, {pool}}}]")
        self.simulate("pool.yaml", "catalog.yaml")
        return self.rows("SELECT cpu, memory >> 20, max_pods, zone, hourly_cost FROM nodes")[0]

    def read_catalog(self):
        return (self.directory / "catalog.yaml").read_text()

    def test_eks_rules(self):
        self.write("prices.csv", "Instance Type;Price;Spot Price\nm6i.xlarge;$0,1925;0,07\nx;1;\n")
        flags = ["--platform", "eks", "--zones", "a,b", "--prices", "prices.csv"]
        self.assertEqual(self.import_node("m6i.xlarge", AWS, *flags), (3.92, 14162, 58, "a", .1925))
        self.assertEqual(self.import_node("m6i.xlarge", AWS, *flags, pool="capacityType: spot")[4],
                         .07)
        self.assertEqual(self.import_node("g5g.4xlarge", AWS, *flags),
                         (15.89, 28745, 110, "a", None))
        self.assertIn("nvidia.com/gpu: 1", self.read_catalog())
        self.assertIn("arm64", self.rows("SELECT labels FROM nodes")[0][0])
        self.assertIn("ebs.csi.aws.com: 25", self.read_catalog())

    def test_a_csv_without_arch_recognizes_graviton_types(self):
        self.write("types.csv", "name,cpu,memory\nm7gd.large,2,8\ng4dn.xlarge,4,16\n")
        self.schedsim("import", "instances", "types.csv", "--platform", "eks", "-o",
                      "catalog.yaml")
        self.assertEqual(re.findall(r"arch: (\w+)", self.read_catalog()), ["arm64", "amd64"])

    def test_gke_rules(self):
        flags = ["--platform", "gke", "--zones", "us-central1-b,us-central1-a"]
        self.assertEqual(self.import_node("e2-standard-2", GOOGLE, *flags)[:4],
                         (1.93, 6249, 110, "us-central1-b"))
        self.assertEqual(self.import_node("e2-medium", GOOGLE, *flags)[:4],
                         (.94, 2972, 110, "us-central1-a"))
        self.assertNotIn("t2a", self.read_catalog())
        self.import_node("t2a-standard-1", GOOGLE, "--platform", "gke")
        self.assertEqual(self.rows("SELECT taints FROM nodes"),
                         [("kubernetes.io/arch=arm64:NoSchedule",)])

    def test_aks_rules(self):
        self.assertEqual(self.import_node("Standard_D8s_v5", AZURE, "--platform", "aks")[:4],
                         (7.82, 27618, 250, "westeurope-1"))
        self.assertEqual(self.import_node("Standard_E8-2s_v5", AZURE, "--platform", "aks")[:4],
                         (1.9, 27618, 250, "westeurope-2"))
        self.assertNotIn("Standard_M8", self.read_catalog())

    def test_csv(self):
        text = "\ufeffName,vCPUs,Memory,Price,Pods\r\na,2,8,0.096,30\r\nb,4,4096Mi,,70\r\n"
        self.assertEqual(self.import_node("a", text, "--platform", "aks"),
                         (1.9, 7442, 30, None, .096))
        self.assertEqual(self.import_node("b", text, "--platform", "aks"),
                         (3.86, 2972, 70, None, None))

    def test_bad_input_is_refused_without_output(self):
        header = "name,cpu,memory,price\n"
        for content, message in [(header + "a,2,8192,1\n", "types:2: memory: above 128 GiB"),
                                 (header + "a,2,8,cheap\n", "types:2: price: expected a price"),
                                 (header + "a,2,8,1\na,2,8,2\n", "types:3: price: an earlier row"),
                                 (header + "a b,2,8,1\n", "valid label value"),
                                 (header, "no usable machine type"),
                                 (json.dumps(GOOGLE), "aws ec2 describe-instance-types")]:
            self.write("types", content)
            self.assertIn(message, self.expect_error("import", "instances", "types", "--platform",
                                                     "eks", "-o", "catalog.yaml"))
            self.assertFalse((self.directory / "catalog.yaml").exists())
        self.assertIn("--platform", self.expect_error("import", "instances", "types"))


class SizeTest(ProgramTest):
    def size(self, text, *flags, status=0):
        self.write("in.yaml", text)
        return json.loads(self.schedsim("size", "in.yaml", "--json", *flags, status=status).stdout)


class Pricing(SizeTest):
    def test_nodes_are_priced_by_their_labels(self):
        self.write("in.yaml", CATALOG + node("a", labels=f"{TYPE}: medium, {ZONE}: a")
                   + node("b", labels=f"{TYPE}: large, eks.amazonaws.com/capacityType: SPOT")
                   + node("c", labels=f"{TYPE}: other"))
        summary = self.simulate("in.yaml", "--until", "2h", "--event", "{at: 1h, delete: node/a}")
        self.assertIn("0.70 for 5 node-hours; 0.25 an hour", summary)
        self.assertIn("Costs omit 1 node without", summary)
        self.assertEqual(self.rows("SELECT instance_type, capacity_type, hourly_cost FROM nodes"),
                         [("medium", "on-demand", .2), ("large", "spot", .25),
                          ("other", "on-demand", None)])

    def test_a_pool_needs_a_known_type_and_offering(self):
        for pool, message in [("instanceType: smal", "did you mean 'small'"),
                              ("instanceType: small, zones: [c]",
                               "no on-demand offering in zone c")]:
            self.write("in.yaml", CATALOG + SCENARIO % f"nodePools: [{{name: p, {pool}}}]")
            self.assertIn(message, self.expect_error("run", "in.yaml"))


class SizeOverTypes(SizeTest):
    def test_mixes(self):
        result = self.size(CATALOG + workload("web", 10))
        self.assertEqual(result["pools"], {"medium": 2, "small": 1})
        self.assertEqual([mix["hourly_cost"] for mix in result["mixes"]], [.52, .6, 1])
        self.assertTrue(result["exhaustive"])
        spot = self.size(CATALOG + workload("web", 10), "--capacity-type", "spot")
        self.assertEqual(spot["hourly_cost"], .13)

    def test_counts_that_cannot_hold_whole_pods_are_not_simulated(self):
        autoscaler = ("---\n{apiVersion: autoscaling/v1, kind: HorizontalPodAutoscaler, metadata:"
                      " {name: web}, spec: {maxReplicas: 40, scaleTargetRef:"
                      " {apiVersion: apps/v1, kind: Deployment, name: web}}}\n")
        for text, cost in [(workload("web", 20, "2100m"), 3),
                           (workload("web", 20, "2100m") + autoscaler, 3),
                           (workload("web", 20, "100m", spec=ONE_PER_NODE), 2.4)]:
            result = self.size(CATALOG + text, "--mixes", "1")
            self.assertEqual((result["hourly_cost"], result["exhaustive"]), (cost, True))
            self.assertLess(result["simulations"], 15)

    def test_a_new_architecture_is_a_caveat(self):
        arm = {**make_type("arm", 4, .1), "labels": {"kubernetes.io/arch": "arm64"}}
        text = SCENARIO % f"instanceTypes: {json.dumps([arm])}" + workload("web", 8)
        for nodes, expected_count in [("", 1), (node("a", labels="kubernetes.io/arch: arm64"), 0)]:
            self.write("in.yaml", text + nodes)
            output = self.schedsim("size", "in.yaml").stdout
            self.assertEqual(output.count("the images run on arm64"), expected_count)

    def test_an_architecture_in_several_zones_is_one_caveat(self):
        arm = {**make_type("arm", 4, .1), "labels": {"kubernetes.io/arch": "arm64"}}
        self.write("in.yaml", SCENARIO % f"instanceTypes: {json.dumps([arm])}" + "".join(
            workload(zone, 1, spec=f"nodeSelector: {{{ZONE}: {zone}}}") for zone in "ab"))
        output = self.schedsim("size", "in.yaml").stdout
        self.assertEqual(output.count("the images run on arm64"), 1)

    def test_separately_sized_zones_cost_no_more_than_equal_ones(self):
        """Six pods on distinct nodes need three nodes in each zone to survive the loss of one."""
        types = [make_type("small", 2, .12, "abc"), make_type("medium", 4, .2, "abc"),
                 make_type("large", 8, .4, "abc")]
        text = (SCENARIO % f"instanceTypes: {json.dumps(types)}"
                + workload("web", 6, "500m", spec=ONE_PER_NODE)
                + workload("db", 1, "100m", spec=f"nodeSelector: {{{ZONE}: a}}"))
        large_nodes = "".join(node(f"n{zone}", "64", f"{ZONE}: {zone}") for zone in "abc")
        for more, expected_count in [(workload("api", 12, "700m"), 9), (large_nodes, 6)]:
            result = self.size(text + more, "--survive", "zone", "--except-incurable",
                               "--mixes", "1", "--seeds", "1", "--trials", "40")
            self.assertEqual((result["pools"], result["exhaustive"]),
                             ({"small": expected_count}, False))

    def test_a_pod_that_fits_no_type(self):
        result = self.size(CATALOG + workload("web", 1, cpu="20"), status=1)
        self.assertIn("Insufficient cpu", result["remarks"])

    def test_zones_are_sized_separately_for_zonal_pods(self):
        result = self.size(CATALOG + workload("web", 12, spec=f"nodeSelector: {{{ZONE}: b}}"))
        self.assertEqual(result["zones"], {"medium": {"b": 3}})

    def test_replace_nodes_keeps_required_labels_and_moves_bound_pods(self):
        text = (CATALOG + node("a", "16", f"{TYPE}: large, team: web")
                + node("b", "16", f"{TYPE}: large") + pod("bound", "3", spec="nodeName: b")
                + workload("web", 2, spec="nodeSelector: {team: web}"))
        result = self.size(text, "--replace-nodes")
        self.assertEqual((result["current_hourly_cost"], result["hourly_cost"]), (2, .32))
        self.assertIn("team=web", self.schedsim("size", "in.yaml", "--replace-nodes").stdout)

    def test_removable_nodes_keep_the_expectations(self):
        text = (CATALOG + "".join(node(name, labels=f"{TYPE}: medium") for name in "abcd")
                + workload("web", 3))
        self.assertAlmostEqual(self.size(text)["removable_hourly_cost"], .6)
        result = self.size(text + SCENARIO % "expect: [{hourlyCost: {min: 0.55}}]")
        self.assertEqual(len(result["removable_nodes"]), 1)
        self.assertAlmostEqual(result["total_hourly_cost"], .6)


class RightSizing(SizeTest):
    def get_requests(self, *flags):
        self.write("in.yaml", node("a", "16") + workload("web", 1, "2") + workload("api", 1, "1"))
        self.summary = self.simulate("in.yaml", *flags)
        return self.rows("SELECT cpu, memory FROM pods ORDER BY name")

    def test_factors(self):
        self.assertEqual(self.get_requests("--scale-requests", "cpu=0.7,memory=2"),
                         [(.7, 0), (1.4, 0)])
        for text in ["cpu", "cpu=0", "gpu=1", "cpu=70%", "cpu=1,"]:
            self.assertIn("--scale-requests: expected factors",
                          self.expect_error("run", "in.yaml", "--scale-requests", text))

    def test_vertical_pod_autoscalers(self):
        self.write("vpa.json", json.dumps({"apiVersion": "v1", "kind": "List", "items": [
            {"apiVersion": "autoscaling.k8s.io/v1", "kind": "VerticalPodAutoscaler",
             "metadata": {"name": name},
             "spec": {"targetRef": {"kind": "Deployment", "name": name}},
             "status": {"recommendation": {"containerRecommendations": [
                 {"containerName": "main", "target": {"cpu": "250m", "memory": "262144k"}}]}}}
            for name in ["web", "gone"]]}))
        self.assertEqual(self.get_requests("--requests", "vpa.json"), [(1, 0), (.25, 262144000)])
        self.assertIn("1 recommendation matches no container", self.summary)
        self.assertIn("expected VerticalPodAutoscalers",
                      self.expect_error("run", "in.yaml", "--requests", "in.yaml"))

    def test_dumped_pods_follow_the_recommendation_for_their_deployment(self):
        labels = {"app": "web", "pod-template-hash": "abc"}
        spec = {"containers": [{"name": "main", "image": "web",
                                "resources": {"requests": {"cpu": "2"}}}]}
        workload_spec = {"replicas": 1, "selector": {"matchLabels": {"app": "web"}},
                         "template": {"metadata": {"labels": labels}, "spec": spec}}
        items, owners = [], []
        for kind, name in [("Deployment", "web"), ("ReplicaSet", "web-abc"), ("Pod", "web-abc-1")]:
            identity = {"apiVersion": "v1" if kind == "Pod" else "apps/v1", "kind": kind}
            items.append({**identity, "spec": workload_spec, "metadata": {
                "name": name, "uid": name, "resourceVersion": "1", "labels": labels,
                "creationTimestamp": "2025-01-01T00:00:00Z", "ownerReferences": owners}})
            owners = [{**identity, "name": name, "uid": name, "controller": True}]
        items[-1].update(spec={**spec, "nodeName": "a"}, status={"phase": "Running"})
        self.write("dump.json", json.dumps({"apiVersion": "v1", "kind": "List", "items": items}))
        self.write("node.yaml", node("a"))
        self.write("krr.json", json.dumps({"scans": [
            {"object": {"name": "web", "namespace": "default", "kind": "Deployment",
                        "container": "main"},
             "recommended": {"requests": {"cpu": {"value": 0.25}}}}]}))
        self.simulate("node.yaml", "dump.json", "--requests", "krr.json",
                      "--event", "{at: 1m, scale: deployment/web, replicas: 2}")
        self.assertEqual(self.rows("SELECT name = 'web-abc-1', status, cpu FROM pods ORDER BY 1"),
                         [(0, "running", .25), (1, "running", .25)])

    def test_streams_are_scaled(self):
        for requests in ["500m", "{choice: [500m, 2]}", "{uniform: {min: 1, max: 3}}",
                         "{uniform: {min: 1, max: 3, step: 1}}",
                         "{lognormal: {median: 1, p90: 2}}"]:
            self.write("in.yaml", node("a", "64") + SCENARIO % (
                f"streams: [{{name: s, rate: 1/m, until: 20m, duration: 1m,"
                f" requests: {{cpu: {requests}}},"
                " template: {spec: {containers: [{name: main, image: main}]}}}]"))
            query = "SELECT cpu FROM pods ORDER BY name"
            self.simulate("in.yaml")
            before = self.rows(query)
            self.simulate("in.yaml", "--scale-requests", "cpu=0.5")
            self.assertTrue(before)
            for (original,), (scaled,) in zip(before, self.rows(query), strict=True):
                self.assertAlmostEqual(scaled, original / 2, delta=.002)

    def test_krr(self):
        self.write("krr.json", json.dumps({"scans": [
            {"object": {"name": "api", "namespace": "default", "kind": "Deployment",
                        "container": "main"},
             "recommended": {"requests": {"cpu": {"value": "?"},
                                          "memory": {"value": 104857600.0}}}}]}))
        self.assertEqual(self.get_requests("--requests", "krr.json"), [(1, 104857600), (2, 0)])

    def test_the_saving_is_in_whole_nodes(self):
        result = self.size(CATALOG + workload("web", 2, "2"), "--scale-requests", "cpu=0.6")
        before = result["before_right_sizing"]
        self.assertEqual((before["requested_cpu"], result["requested_cpu"]), (4, 2.4))
        self.assertEqual((before["total_hourly_cost"], result["total_hourly_cost"]), (.2, .2))

    def test_a_lower_request_makes_an_autoscaler_add_replicas(self):
        autoscaler = ("---\n{apiVersion: autoscaling/v1, kind: HorizontalPodAutoscaler, metadata:"
                      " {name: web}, spec: {maxReplicas: 20, targetCPUUtilizationPercentage: 50,"
                      " scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}}\n")
        result = self.size(CATALOG + workload("web", 4) + autoscaler, "--scale-requests", "cpu=0.5")
        self.assertEqual((result["before_right_sizing"]["pods"], result["pods"]), (4, 8))
