"""Observes Kueue's decisions, and whether it is idle, for all the runs on one control plane."""
from __future__ import annotations

import itertools
import json
import threading
import time
from collections import defaultdict
from contextlib import suppress

from control_plane import ApiError, ControlPlane, Object, get_object_path, wait_until
from kueue.cases import POD_GROUP_LABEL, QUEUE_LABEL
from kueue.installation import API_ROOT
from manifests import get_name, get_namespace, make_manifest
from workloads.watch_cache import find_condition, get_cluster_path, watch_collection

BATCH_SECONDS = 1.2  # Kueue's requeues and the Job controller's syncs are batched for 1 s
PROBE_NAMESPACE = "probe"


def has_condition(obj: Object, condition_type: str) -> bool:
    return find_condition(obj, condition_type).get("status") == "True"


def get_owner_name(workload: Object) -> str:
    """Returns the name of the Job, pod or pod group of `workload`."""
    if "kueue.x-k8s.io/is-group-workload" in workload["metadata"].get("annotations", {}):
        return get_name(workload)
    return str(workload["metadata"]["ownerReferences"][0]["name"])


def get_pod_owner_name(pod: Object) -> str:
    labels = pod["metadata"].get("labels", {})
    return str(labels.get("job-name") or labels.get(POD_GROUP_LABEL) or get_name(pod))


def list_decisions(before: Object, after: Object) -> list[Object]:
    """Returns the decisions between two versions of a Workload."""
    changed = {condition for condition in ("QuotaReserved", "Evicted", "Finished")
               if has_condition(after, condition) and not has_condition(before, condition)}
    decisions = []
    if "QuotaReserved" in changed:
        admission = after["status"]["admission"]
        assignments = admission["podSetAssignments"]
        decisions.append({
            "action": "admitted", "queue": admission["clusterQueue"],
            "flavors": sorted({name for each in assignments for name in each["flavors"].values()}),
            "podCount": sum(each["count"] for each in assignments),
            "priority": after["spec"].get("priority", 0)})
    if "Evicted" in changed and has_condition(before, "QuotaReserved"):
        reason = find_condition(after, "Evicted")["reason"]
        decisions.append({"action": "evicted", "reason": (
            find_condition(after, "Preempted")["reason"] if reason == "Preempted" else reason)})
    if "Finished" in changed:
        decisions.append({"action": "finished"})
    return [{"workload": get_owner_name(after), **decision} for decision in decisions]


class RunState:
    """The latest version of the objects of one namespace."""

    def __init__(self) -> None:
        self.changed_at = time.monotonic()
        self.decisions: list[Object] = []
        self.objects: dict[str, dict[str, Object]] = defaultdict(dict)

    def get_objects(self, kind: str) -> list[Object]:
        return list(self.objects[kind].copy().values())

    def apply_event(self, event_type: str, obj: Object) -> None:
        objects = self.objects[obj["kind"]]
        self.changed_at = time.monotonic()
        if obj["kind"] == "Workload" and event_type != "DELETED":
            self.decisions += list_decisions(objects.get(get_name(obj), {}), obj)
        if event_type == "DELETED":
            objects.pop(get_name(obj), None)
        else:
            objects[get_name(obj)] = obj


class Observer:
    def __init__(self, plane: ControlPlane) -> None:
        self._plane = plane
        self._lock = threading.Lock()
        self._states: dict[str, RunState] = defaultdict(RunState)
        self._probes: list[tuple[float, float]] = []  # the start and end of each
        self._admission_order: dict[str, list[str]] = defaultdict(list)
        self._log_offset = 0
        for path in (get_cluster_path("Pod"), get_cluster_path("Job"), f"{API_ROOT}/workloads"):
            threading.Thread(target=self._watch_path, args=[path], daemon=True).start()
        threading.Thread(target=self._run_probes, daemon=True).start()

    def get_state(self, namespace: str) -> RunState:
        with self._lock:
            return self._states[namespace]

    def _watch_path(self, path: str) -> None:
        for event in watch_collection(self._plane, path):
            obj = event["object"]
            self.get_state(get_namespace(obj)).apply_event(event["type"], obj)

    def _run_probes(self) -> None:
        """Moves a Job between missing LocalQueues, which passes through Kueue's work queues."""
        job = make_manifest("Job", "probe", PROBE_NAMESPACE, spec={"suspend": True, "template": {
            "spec": {"restartPolicy": "Never", "containers": [{"name": "main", "image": "task"}]}}})
        self._plane.create(make_manifest("Namespace", PROBE_NAMESPACE))
        self._plane.create(job)
        state = self.get_state(PROBE_NAMESPACE)
        for index in itertools.count():
            started_at, queue = time.monotonic(), f"probe-{index}"
            with suppress(ApiError, OSError):  # Kueue or the control plane is stopped
                self._plane.call("PATCH", get_object_path(job),
                                 {"metadata": {"labels": {QUEUE_LABEL: queue}}})
                wait_until(lambda: any(
                    queue in find_condition(workload, "QuotaReserved").get("message", "")
                    for workload in state.get_objects("Workload")), "probe timed out", 30, 0.05)
                self._probes.append((started_at, time.monotonic()))
            time.sleep(0.5)

    def is_idle(self, state: RunState) -> bool:
        """Whether, since the last change, a probe has passed, then a batch period and a probe."""
        probes = [probe for probe in self._probes[-20:] if probe[0] > state.changed_at]
        return bool(probes) and probes[-1][0] > probes[0][1] + BATCH_SECONDS

    def reset_log_offset(self) -> None:
        self._log_offset = 0

    def take_admission_order(self, namespace: str) -> list[str]:
        """Returns the Workloads admitted since the last call, from Kueue's log. A watch can show
        another order, because admissions are written concurrently."""
        with self._lock, self._plane.get_log_path("kueue").open("rb") as log:
            log.seek(self._log_offset)
            for line in itertools.takewhile(lambda line: line.endswith(b"\n"), log):
                self._log_offset += len(line)
                if b'"Workload assumed in the cache"' in line:
                    workload = json.loads(line)["workload"]
                    self._admission_order[workload["namespace"]].append(workload["name"])
            return self._admission_order.pop(namespace, [])
