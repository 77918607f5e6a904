"""Runs one case against Kueue and the Job controller, one step at a time.

Pods' durations expire on a virtual clock, which advances when the run is idle. No scheduler runs:
a pod is bound only if its readiness or a dump requires that.
"""
from __future__ import annotations

import json
import time
from contextlib import suppress
from datetime import datetime, timezone

from control_plane import (ApiError, ControlPlane, Object, get_collection_path, get_object_path,
                           pluralize_kind, wait_until)
from kueue.cases import DURATION_ANNOTATION, FLAVOR_LABEL, GROUP, MISSING_LABEL, PREFIX
from kueue.observer import Observer, get_owner_name, get_pod_owner_name, has_condition
from manifests import get_name
from workloads.kubelet import is_finished

DUMPED_KINDS = ("Node", "PriorityClass", "ResourceFlavor", "ClusterQueue", "Cohort",
                "WorkloadPriorityClass", "LocalQueue", "Workload", "Job", "Pod")
MAX_STEP_COUNT = 18
STEP_TIMEOUT_SECONDS = 120


def replace_text(entries: list[Object], old: str, new: str) -> list[Object]:
    return list(json.loads(json.dumps(entries).replace(old, new)))


def get_kueue_collection_path(obj: Object) -> str:
    if obj["apiVersion"].startswith(GROUP) and "namespace" not in obj["metadata"]:
        return f"/apis/{obj['apiVersion']}/{pluralize_kind(obj['kind'])}"
    return get_collection_path(obj)


class Runner:
    def __init__(self, plane: ControlPlane, observer: Observer, namespace: str,
                 waits_for_pods: bool) -> None:
        self._plane, self._observer, self._namespace = plane, observer, namespace
        self._waits_for_pods = waits_for_pods
        self._state = observer.get_state(namespace)
        self._end_times: dict[str, int] = {}  # by pod name

    def run_steps(self, steps: list[Object], dump_index: int | None) -> list[Object]:
        """Returns the steps, and one for each end of pods, with their `decisions`."""
        version = next(obj["apiVersion"] for obj in steps[0]["create"]
                       if obj["kind"] == "ClusterQueue").partition("/")[2]
        remaining = replace_text(steps, PREFIX, self._namespace)
        entries: list[Object] = []
        try:
            while len(entries) < MAX_STEP_COUNT and (step := self._take_next_step(remaining)):
                entries.append(self._run_step(step))
                if len(entries) - 1 == dump_index:
                    entries[-1] |= {"dump": self._dump_objects(version),
                                    "endTimes": dict(self._end_times)}
        finally:
            self._delete_objects()
        return replace_text(entries, self._namespace, PREFIX)

    def _take_next_step(self, remaining: list[Object]) -> Object | None:
        end_time = min(self._end_times.values(), default=None)
        if remaining and (end_time is None or remaining[0]["time"] < end_time):
            return remaining.pop(0)
        if end_time is None or not (remaining or self._list_pending_workloads()):
            return None
        return {"time": end_time}

    def _list_pending_workloads(self) -> list[Object]:
        return [workload for workload in self._state.get_objects("Workload")
                if workload["spec"].get("active", True)
                and not has_condition(workload, "QuotaReserved")
                and not has_condition(workload, "Finished")]

    def _list_active_pods(self) -> list[Object]:
        return [pod for pod in self._state.get_objects("Pod")
                if not (is_finished(pod) or pod["spec"].get("schedulingGates")
                        or "deletionTimestamp" in pod["metadata"]
                        or MISSING_LABEL in pod["spec"].get("nodeSelector", {}))]

    def _run_step(self, step: Object) -> Object:
        for obj in step.get("create", []):
            self._plane.call("POST", get_kueue_collection_path(obj), obj)
        if patch := step.get("patch"):
            self._plane.call("PATCH", f"{get_kueue_collection_path(patch)}/{get_name(patch)}",
                             {"spec": patch["spec"]})
        if labelled := step.get("label"):
            self._plane.call("PATCH", get_object_path(labelled), {"metadata": labelled["metadata"]})
        for pod in self._list_active_pods():
            if self._end_times.get(get_name(pod)) == step["time"]:
                self._plane.call("PATCH", get_object_path(pod) + "/status",
                                 {"status": {"phase": "Succeeded"}})
        self._wait_until_idle()
        self._end_times = {
            get_name(pod): self._end_times.get(get_name(pod)) or step["time"] + int(
                pod["metadata"]["annotations"][DURATION_ANNOTATION].removesuffix("s"))
            for pod in self._list_active_pods()}
        return step | {"decisions": self._take_decisions(), "podOwners": sorted(
            map(get_pod_owner_name, self._list_active_pods()))}

    def _wait_until_idle(self) -> None:
        self._state.changed_at = time.monotonic()
        wait_until(self._is_idle, "the run did not become idle", STEP_TIMEOUT_SECONDS, 0.2)

    def _is_idle(self) -> bool:
        if self._waits_for_pods:
            self._start_pods()
            if any(map(self._has_timer, self._state.get_objects("Workload"))):
                return False
        return self._observer.is_idle(self._state)

    def _has_timer(self, workload: Object) -> bool:
        """Whether the timeout or the backoff of waitForPodsReady is running."""
        if has_condition(workload, "Finished") or not workload["spec"].get("active", True):
            return False
        if has_condition(workload, "QuotaReserved"):
            return not has_condition(workload, "PodsReady")
        return any(condition["type"] == "Requeued" and condition["status"] == "False"
                   and condition["reason"] == "PodsReadyTimeout"
                   for condition in workload.get("status", {}).get("conditions", []))

    def _start_pods(self) -> None:
        now = datetime.now(timezone.utc).strftime("%Y-%m-%dT%H:%M:%SZ")
        for pod in self._list_active_pods():
            if pod["status"]["phase"] == "Pending":
                node = f"{self._namespace}-{pod['spec']['nodeSelector'][FLAVOR_LABEL]}"
                with suppress(ApiError):  # it is already bound, or deleted
                    self._plane.call("POST", get_object_path(pod) + "/binding", {
                        "metadata": {"name": get_name(pod)}, "target": {"name": node}})
                    self._plane.call("PATCH", get_object_path(pod) + "/status", {"status": {
                        "phase": "Running", "startTime": now, "conditions": [
                            {"type": condition, "status": "True", "lastTransitionTime": now}
                            for condition in ("PodScheduled", "Ready")]}})

    def _take_decisions(self) -> list[Object]:
        decisions, self._state.decisions = self._state.decisions, []
        workloads = self._state.objects["Workload"]
        order = [get_owner_name(workloads[name])
                 for name in self._observer.take_admission_order(self._namespace)
                 if name in workloads]
        indexes = [index for index, each in enumerate(decisions) if each["action"] == "admitted"]
        admissions = [decisions[index] for index in indexes]
        if sorted(order) == sorted(each["workload"] for each in admissions):
            for index, name in zip(indexes, order):
                decisions[index] = admissions.pop(
                    [each["workload"] for each in admissions].index(name))
        return decisions

    def _dump_objects(self, version: str) -> list[Object]:
        self._start_pods()
        self._wait_until_idle()
        resources = [kind.lower() if kind in ("Node", "PriorityClass", "Job", "Pod")
                     else f"{pluralize_kind(kind)}.{version}.{GROUP}" for kind in DUMPED_KINDS]
        listing = json.loads(self._plane.kubectl("get", ",".join(resources), "--output=json",
                                                 f"--namespace={self._namespace}"))
        return [obj for obj in listing["items"]
                if "namespace" in obj["metadata"] or get_name(obj).startswith(self._namespace)]

    def _delete_objects(self) -> None:
        """Bypasses finalizers, so that a finished run costs no more CPU."""
        for resource in ("jobs", "pods", "minions", *(
                f"{GROUP}/{pluralize_kind(kind)}" for kind in (
                    "Workload", "LocalQueue", "ClusterQueue", "Cohort", "ResourceFlavor"))):
            self._plane.delete_stored_prefix(f"/registry/{resource}/{self._namespace}")
