"""Random cases for Kueue: a tree of quotas, and workloads that arrive one at a time."""
from __future__ import annotations

import random
from typing import NamedTuple

from control_plane import Object
from manifests import add_annotation, make_manifest

GROUP = "kueue.x-k8s.io"
PREFIX = "oracle"  # the namespace, and the start of each cluster-scoped name
QUEUE_LABEL, POD_GROUP_LABEL = f"{GROUP}/queue-name", f"{GROUP}/pod-group-name"
DURATION_ANNOTATION = "schedsim/duration"
FLAVOR_LABEL, MISSING_LABEL = "example.com/flavor", "example.com/missing"
GPU = "example.com/gpu"
SPOT_TOLERATION = {"key": "spot", "operator": "Exists", "effect": "NoSchedule"}
SPOT_TAINT = {"key": "spot", "value": "true", "effect": "NoSchedule"}
ARRIVAL_SECONDS = 10 * 86400  # long, so that two steps seldom coincide
PRIORITIES = {"low": 10, "medium": 100, "high": 1000}
FLAVORS = ("reserved", "on-demand", "spot")


class Family(NamedTuple):
    """Cases that share a Configuration, and so a Kueue process."""
    version: str
    settings: Object
    workload_count: int = 10


FAMILIES = {
    "classic": Family("v1beta2", {}),
    "hierarchy": Family("v1beta2", {}),
    "flavors": Family("v1beta2", {}),
    "overcommit": Family("v1beta2", {}),  # see designed_cases.py
    "relabel": Family("v1beta2", {}),  # likewise
    "fair": Family("v1beta1", {"fairSharing": {"enable": True}}),
    "fair-initial": Family("v1beta2", {
        "fairSharing": {"preemptionStrategies": ["LessThanInitialShare"]}}),
    "ready": Family("v1beta2", {"waitForPodsReady": {"timeout": "12s", "requeuingStrategy": {
        "backoffBaseSeconds": 5, "backoffLimitCount": 1}}}, 8),
    "ready-creation": Family("v1beta2", {"waitForPodsReady": {
        "timeout": "12s", "requeuingStrategy": {
            "timestamp": "Creation", "backoffBaseSeconds": 5, "backoffLimitCount": 1}}}, 8),
    "blocking": Family("v1beta1", {"waitForPodsReady": {
        "enable": True, "timeout": "8s", "blockAdmission": True,
        "requeuingStrategy": {"backoffLimitCount": 0}}}, 5),
}


def make_configuration(family: Family) -> Object:
    return {"apiVersion": f"config.{GROUP}/{family.version}", "kind": "Configuration",
            "integrations": {"frameworks": ["batch/job", "pod"]}, **family.settings}


class CaseGenerator:
    """Its output is determined by `family` and `seed`."""

    def __init__(self, family: str, seed: int) -> None:
        self._random = random.Random(f"{family}/{seed}")
        self._family = family
        self._is_fair = "fairSharing" in FAMILIES[family].settings
        self._waits_for_pods = "waitForPodsReady" in FAMILIES[family].settings
        self._version = self._random.choice(["v1beta1", "v1beta2"])
        self._flavors = FLAVORS[:self._random.choice([2, 3] if family == "flavors" else [1, 1, 2])]
        self._has_memory, self._has_gpus, self._has_pod_quota = (
            self._draw_bool(probability) for probability in (.3, .25, .15))
        self._queue_count = self._random.choice([1, 2] if self._waits_for_pods else [2, 2, 3, 3, 4])
        self._has_tree = family == "hierarchy" or (self._is_fair and self._draw_bool(.4))

    def make_steps(self) -> list[Object]:
        """Each step has a `time` in seconds, and objects to `create` or a `patch`."""
        queues = [self._make_cluster_queue(index) for index in range(self._queue_count)]
        steps: list[Object] = [{"create": [*self._make_shared_objects(), *queues]}]
        steps += [{"create": self._make_workload(index)}
                  for index in range(FAMILIES[self._family].workload_count)]
        if self._draw_bool(.2):
            queue = self._random.choice(queues)
            steps.insert(self._random.randint(5, len(steps)), {"patch": {
                **queue, "spec": {"resourceGroups": self._make_resource_groups(
                    True, [flavor["name"] for flavor
                           in queue["spec"]["resourceGroups"][0]["flavors"]])}}})
        return [{"time": index * ARRIVAL_SECONDS, **step} for index, step in enumerate(steps)]

    def _draw_bool(self, probability: float) -> bool:
        return self._random.random() < probability

    def _draw_field(self, probability: float, key: str, *options: object) -> Object:
        return {key: self._random.choice(options)} if self._draw_bool(probability) else {}

    def _make_object(self, kind: str, name: str, **body: object) -> Object:
        manifest = (make_manifest(kind, name, PREFIX, **body) if kind == "LocalQueue"
                    else make_manifest(kind, f"{PREFIX}-{name}", "", **body))
        return manifest | {"apiVersion": f"{GROUP}/{self._version}"}

    # Quotas

    def _make_shared_objects(self) -> list[Object]:
        objects = [make_manifest("Namespace", PREFIX)]
        for flavor in self._flavors:
            node = make_manifest("Node", f"{PREFIX}-{flavor}", spec={}, status={
                field: {"cpu": "200", "memory": "800Gi", "pods": "110", GPU: "64"}
                for field in ("capacity", "allocatable")})
            node["metadata"]["labels"] = {FLAVOR_LABEL: flavor}
            spec: Object = {"nodeLabels": {FLAVOR_LABEL: flavor}}
            if flavor == "spot":
                node["spec"]["taints"] = spec["nodeTaints"] = [SPOT_TAINT]
                spec |= self._draw_field(.3, "tolerations", [SPOT_TOLERATION])
            objects += [node, self._make_object("ResourceFlavor", flavor, spec=spec)]
        if self._has_gpus:
            objects.append(self._make_object("ResourceFlavor", "gpu"))
        for name, value in PRIORITIES.items():
            objects += [self._make_object("WorkloadPriorityClass", name, value=value),
                        make_manifest("PriorityClass", f"{PREFIX}-pod-{name}", value=value)]
        if self._has_tree:
            objects += [self._make_cohort("root", None), self._make_cohort("left", "root"),
                        self._make_cohort("right", self._random.choice(["root", "root", "left"]))]
        return objects + [self._make_object("LocalQueue", f"team-{index}",
                                            spec={"clusterQueue": f"{PREFIX}-queue-{index}"})
                          for index in range(self._queue_count)]

    def _draw_weight(self) -> Object:
        return self._draw_field(.6 * self._is_fair, "fairSharing",
                                *({"weight": weight} for weight in ("500m", 2, 3, 3, 0)))

    def _make_cohort(self, name: str, parent: str | None) -> Object:
        spec = self._draw_weight() | ({"parentName": f"{PREFIX}-{parent}"} if parent else {})
        if self._draw_bool(.55):
            spec["resourceGroups"] = self._make_resource_groups(
                parent is not None, [f"{PREFIX}-{flavor}" for flavor in self._flavors], .5)
        return self._make_object("Cohort", name, spec=spec)

    def _make_quota(self, resource: str, has_parent: bool, scale: float) -> Object:
        unit = "Gi" if resource == "memory" else ""
        nominal = int(scale * self._random.choice([0, 2, 2, 3, 3, 4, 5]
                                                  if resource == "cpu" else [2, 3, 4, 6]))
        quota = {"name": resource, "nominalQuota": f"{nominal}{unit}"}
        if has_parent and self._draw_bool(.2):
            quota["borrowingLimit"] = f"{self._random.randint(0, 4)}{unit}"
        if has_parent and self._draw_bool(.2):
            quota["lendingLimit"] = f"{self._random.randint(0, nominal)}{unit}"
        return quota

    def _make_resource_groups(self, has_parent: bool, flavors: list[str],
                              scale: float = 1) -> list[Object]:
        resources = ["cpu", *["memory"] * self._has_memory, *["pods"] * self._has_pod_quota]
        groups = [(resources, flavors), *[([GPU], [f"{PREFIX}-gpu"])] * self._has_gpus]
        return [{"coveredResources": covered, "flavors": [
            {"name": flavor,
             "resources": [self._make_quota(resource, has_parent, scale) for resource in covered]}
            for flavor in names]} for covered, names in groups]

    def _draw_preemption(self) -> Object:
        policy = self._draw_field(.6, "withinClusterQueue", "LowerPriority", "LowerPriority",
                                  "LowerOrNewerEqualPriority")
        policy |= self._draw_field(.8, "reclaimWithinCohort", "LowerPriority", "Any", "Any")
        if "reclaimWithinCohort" in policy and not self._is_fair and self._draw_bool(.5):
            policy["borrowWithinCohort"] = {
                "policy": "LowerPriority", **self._draw_field(.5, "maxPriorityThreshold", 0, 10)}
        return policy

    def _draw_fungibility(self) -> Object:
        is_old = self._version == "v1beta1"
        policy = {
            "whenCanBorrow": self._random.choice(
                ["TryNextFlavor", "Borrow" if is_old else "MayStopSearch"]),
            "whenCanPreempt": self._random.choice(
                ["TryNextFlavor", "Preempt" if is_old else "MayStopSearch"])}
        if not is_old and set(policy.values()) == {"TryNextFlavor"}:
            policy |= self._draw_field(.7, "preference", "BorrowingOverPreemption",
                                       "PreemptionOverBorrowing")
        return policy

    def _make_cluster_queue(self, index: int) -> Object:
        flavors = [f"{PREFIX}-{flavor}" for flavor in self._flavors]
        if self._draw_bool(.25):
            flavors = self._random.sample(flavors, self._random.randint(1, len(flavors)))
        cohort = self._random.choice(["left", "left", "right", "right", "root"]
                                     if self._has_tree else ["root"])
        spec = {"namespaceSelector": {},
                "cohort" if self._version == "v1beta1" else "cohortName": f"{PREFIX}-{cohort}",
                "resourceGroups": self._make_resource_groups(
                    True, flavors, (1.5 if self._waits_for_pods else 1) / len(flavors) ** .5),
                "preemption": self._draw_preemption(), **self._draw_weight(),
                **self._draw_field(.35, "queueingStrategy", "StrictFIFO", "StrictFIFO",
                                   "BestEffortFIFO")}
        if len(flavors) > 1 and self._draw_bool(.8):
            spec["flavorFungibility"] = self._draw_fungibility()
        return self._make_object("ClusterQueue", f"queue-{index}", spec=spec)

    # Workloads

    def _make_pod_spec(self) -> Object:
        requests = {"cpu": self._random.choice(["500m", "1", "1", "1500m", "2", "2", "3"])}
        requests |= self._draw_field(.7 * self._has_memory, "memory", "512Mi", "1Gi", "2Gi")
        limits = self._draw_field(.4 * self._has_gpus, GPU, "1", "2")
        spec = {"restartPolicy": "Never", "terminationGracePeriodSeconds": 0, "containers": [
            {"name": "main", "image": "task:1",
             "resources": {"requests": requests, **({"limits": limits} if limits else {})}}]}
        if "spot" in self._flavors:
            spec |= self._draw_field(.6, "tolerations", [SPOT_TOLERATION])
        return spec | self._draw_field(.12, "nodeSelector",
                                       *({FLAVOR_LABEL: flavor} for flavor in self._flavors[:2]))

    def _make_workload(self, index: int) -> list[Object]:
        queue_index = min(self._random.randrange(self._queue_count) for _ in range(2)) \
            if index < 5 else self._random.randrange(self._queue_count)
        labels = {QUEUE_LABEL: f"team-{queue_index}"}
        priority = self._random.choice([None, *PRIORITIES, *([None, "low"] if index < 5 else
                                                             ["medium", "high"])])
        pod_fields = {}
        if priority and self._draw_bool(.75):
            labels[f"{GROUP}/priority-class"] = f"{PREFIX}-{priority}"
        elif priority:
            pod_fields["priorityClassName"] = f"{PREFIX}-pod-{priority}"
        duration = f"{self._random.randint(5 * ARRIVAL_SECONDS, 12 * ARRIVAL_SECONDS)}s"
        spec = self._make_pod_spec() | pod_fields
        kind = self._random.choice(["job"] * 5 + ["pod", "pod", "group"])
        if self._waits_for_pods and index > 1 and self._draw_bool(.35):
            kind, spec["nodeSelector"] = "job", {MISSING_LABEL: "true"}
        if kind == "job":
            objects = [self._make_job(f"job-{index}", spec, duration)]
        elif kind == "pod":
            objects = [make_manifest("Pod", f"pod-{index}", PREFIX, spec=spec)]
        else:
            labels[POD_GROUP_LABEL] = f"group-{index}"
            specs = [spec, self._random.choice([spec, self._make_pod_spec() | pod_fields])]
            objects = [make_manifest("Pod", f"group-{index}-{member}", PREFIX, spec=each)
                       for member, each in enumerate(specs)]
            for pod in objects:
                add_annotation(pod, f"{GROUP}/pod-group-total-count", str(len(specs)))
                # Otherwise a hash of the pod spec orders the pod sets.
                add_annotation(pod, f"{GROUP}/role-hash", f"role-{specs.index(pod['spec'])}")
        for obj in objects:
            obj["metadata"]["labels"] = labels
            if obj["kind"] == "Pod":
                add_annotation(obj, DURATION_ANNOTATION, duration)
        return objects

    def _make_job(self, name: str, pod_spec: Object, duration: str) -> Object:
        parallelism = self._random.choice([1, 1, 1, 2, 2, 3])
        job = make_manifest("Job", name, PREFIX, spec={
            "parallelism": parallelism,
            "completions": parallelism + (parallelism == 2 and self._draw_bool(.3)),
            "template": {"metadata": {"annotations": {DURATION_ANNOTATION: duration}},
                         "spec": pod_spec},
            **self._draw_field(.5, "suspend", True)})
        if parallelism > 1 and self._draw_bool(.3):
            add_annotation(job, f"{GROUP}/job-min-parallelism", "1")
        return job
