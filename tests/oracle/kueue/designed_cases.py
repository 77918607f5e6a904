"""Cases for the rules of Kueue that random cases seldom or never reach."""
from __future__ import annotations

from control_plane import Object
from kueue.cases import (ARRIVAL_SECONDS, DURATION_ANNOTATION, FLAVOR_LABEL, GROUP, PREFIX,
                         PRIORITIES, QUEUE_LABEL)
from manifests import make_manifest

FLAVOR = f"{PREFIX}-reserved"
PRIORITY_LABEL = f"{GROUP}/priority-class"


def make_kueue_object(kind: str, name: str, namespace: str = "", **body: object) -> Object:
    return make_manifest(kind, name, namespace, **body) | {"apiVersion": f"{GROUP}/v1beta2"}


def make_queues(index: int, cohort: str, cpu: str, memory: str) -> list[Object]:
    name = f"{PREFIX}-queue-{index}"
    quotas = [{"name": "cpu", "nominalQuota": cpu}, {"name": "memory", "nominalQuota": memory}]
    return [make_kueue_object("LocalQueue", f"team-{index}", PREFIX, spec={"clusterQueue": name}),
            make_kueue_object("ClusterQueue", name, spec={
                "namespaceSelector": {}, "cohortName": f"{PREFIX}-{cohort}",
                "preemption": {"withinClusterQueue": "LowerPriority"},
                "resourceGroups": [{"coveredResources": ["cpu", "memory"],
                                    "flavors": [{"name": FLAVOR, "resources": quotas}]}]})]


def make_first_step(*queues: Object) -> Object:
    node = make_manifest("Node", FLAVOR, spec={}, status={
        field: {"cpu": "200", "memory": "800Gi", "pods": "110"}
        for field in ("capacity", "allocatable")})
    labels = node["metadata"]["labels"] = {FLAVOR_LABEL: "reserved"}
    return {"create": [
        make_manifest("Namespace", PREFIX), node,
        make_kueue_object("ResourceFlavor", FLAVOR, spec={"nodeLabels": labels}),
        *(make_kueue_object("WorkloadPriorityClass", f"{PREFIX}-{name}", value=value)
          for name, value in PRIORITIES.items()), *queues]}


def make_arrival_step(name: str, queue_index: int, priority: str, duration_in_steps: int,
                      **requests: str) -> Object:
    """Creates a Job if `name` starts with `job`, and otherwise a pod."""
    template: Object = {
        "metadata": {"annotations": {
            DURATION_ANNOTATION: f"{duration_in_steps * ARRIVAL_SECONDS}s"}},
        "spec": {"restartPolicy": "Never", "terminationGracePeriodSeconds": 0, "containers": [
            {"name": "main", "image": "task:1", "resources": {"requests": requests}}]}}
    if name.startswith("job"):
        workload = make_manifest("Job", name, PREFIX, spec={"template": template})
    else:
        workload = make_manifest("Pod", name, PREFIX, spec=template["spec"])
        workload["metadata"] |= template["metadata"]
    workload["metadata"]["labels"] = {QUEUE_LABEL: f"team-{queue_index}",
                                      PRIORITY_LABEL: f"{PREFIX}-{priority}"}
    return {"create": [workload]}


def make_label_step(name: str, key: str, value: str) -> Object:
    manifest = make_manifest("Job" if name.startswith("job") else "Pod", name, PREFIX)
    manifest["metadata"]["labels"] = {key: value}
    return {"label": manifest}


def add_step_times(*steps: Object) -> list[Object]:
    return [{"time": index * ARRIVAL_SECONDS, **step} for index, step in enumerate(steps)]


def make_overcommit_steps() -> list[Object]:
    """One cycle admits more than the quota of a cohort.

    The end of `job-0` frees 2 of 6 cpus, and lets `job-2` preempt `job-1`. `job-3` and `job-4` each
    fit in those 2 cpus. Both precede `job-2` only if the cycle counts the victim's 4 as free.
    """
    return add_step_times(
        make_first_step(*make_queues(0, "root", "6", "4Gi"), *make_queues(1, "root", "0", "0"),
                        *make_queues(2, "root", "0", "0")),
        make_arrival_step("job-0", 0, "high", 6, cpu="2", memory="2Gi"),
        make_arrival_step("job-1", 0, "low", 21, cpu="4", memory="2Gi"),
        make_arrival_step("job-2", 0, "high", 22, cpu="1", memory="4Gi"),
        make_arrival_step("job-3", 1, "low", 23, cpu="2"),
        make_arrival_step("job-4", 2, "low", 24, cpu="2"))


def make_relabel_steps() -> list[Object]:
    """The priority of admitted and pending workloads changes, and the queue of a gated pod."""
    return add_step_times(
        make_first_step(*make_queues(0, "left", "3", "0"), *make_queues(1, "right", "1", "0")),
        make_arrival_step("job-0", 0, "low", 30, cpu="1"),
        make_arrival_step("job-1", 0, "medium", 40, cpu="1"),
        make_arrival_step("pod-2", 0, "high", 50, cpu="1"),
        make_label_step("job-0", PRIORITY_LABEL, f"{PREFIX}-high"),
        make_arrival_step("job-3", 0, "high", 60, cpu="1"),
        make_label_step("pod-2", PRIORITY_LABEL, f"{PREFIX}-low"),
        make_arrival_step("job-4", 0, "low", 70, cpu="1"),
        make_label_step("job-4", PRIORITY_LABEL, f"{PREFIX}-high"),
        make_arrival_step("pod-5", 0, "low", 80, cpu="1"),
        make_label_step("pod-5", QUEUE_LABEL, "team-1"))


DESIGNED_CASES = {"overcommit": make_overcommit_steps, "relabel": make_relabel_steps}
