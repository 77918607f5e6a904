"""Runs a case against a real node autoscaler on a loopback control plane, and records the outcome.

A case has one phase for its initial objects and one for each distinct `at` of its events. Simulated
times are not replayed: a phase starts when the previous one is stable.
"""
from __future__ import annotations

import argparse
import copy
import json
import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext, suppress
from itertools import count, groupby
from operator import itemgetter
from pathlib import Path
from urllib.parse import quote

import yaml
from control_plane import CLUSTER_SCOPED, ApiError, ControlPlane, Object, wait_until
from manifests import HOST, make_manifest
from scalers.procfs import PROCFS_LOOPBACK_ADDRESS, get_cpu_seconds, list_listen_addresses
from scalers.recordings import append_run, read_runs
from workloads.kubelet import HEALTHY_IMAGE, Kubelet, format_current_time, get_pod_path

NOT_READY_TAINT = "node.kubernetes.io/not-ready"
RUN_LABEL = "example.com/run"
POLL_INTERVAL_SECONDS = 0.5
IDLE_POLL_INTERVAL_SECONDS = 2  # used once the state has been constant for IDLE_SECONDS
IDLE_SECONDS = 8
BATCH_GAP_SECONDS = 1.2  # nodes that appear closer together than this become Ready together
PHASE_TIMEOUT_SECONDS = 600
CONTROLLERS = ("deployment-controller", "replicaset-controller", "daemonset-controller",
               "disruption-controller", "persistentvolume-binder-controller")
RUN_NUMBERS = count()
RECORDING_LOCK = threading.Lock()


class TaintingControlPlane(ControlPlane):
    """A control plane whose admission gives each new node the not-ready taint."""

    def spawn(self, name: str, *flags: str) -> None:
        super().spawn(name, *(flag.replace(",TaintNodesByCondition", "") for flag in flags))


def create_private_view(plane: ControlPlane, name: str) -> ControlPlane:
    """Returns a client of the API server of `plane` that has its own processes and logs."""
    view = copy.copy(plane)
    view.dir, view.running = plane.dir / name, {}
    view.dir.mkdir()
    return view


def get_required_path(variable: str) -> Path:
    if variable not in os.environ:
        sys.exit(f"environment variable {variable} is not set")
    return Path(os.environ[variable]).resolve()


def parse_seconds(duration: str) -> float:
    """Parses a duration with a single unit, such as `12s` or `1h`."""
    return float(duration[:-1]) * {"s": 1, "m": 60, "h": 3600}[duration[-1]]


def count_by_workload(pods: list[Object]) -> dict[str, int]:
    return dict(sorted(Counter(pod["metadata"]["labels"]["app"] for pod in pods).items()))


def get_taint_keys(node: Object) -> list[str]:
    return sorted(taint["key"] for taint in node["spec"].get("taints", []))


class Recorder(ABC):
    """One run of one case. A subclass supplies what is specific to an autoscaler."""

    program_name: str
    shares_control_plane = False  # if True, each run has its own namespace and labelled nodes
    first_decision_text: str  # appears in the log once the autoscaler has seen the pending pods
    boot_seconds: float
    stable_seconds: float  # a phase ends when nodes and pods have not changed for this long

    def __init__(self, plane: ControlPlane, documents: list[Object]) -> None:
        self.namespace = f"run{next(RUN_NUMBERS):04}" if self.shares_control_plane else "default"
        self.node_labels = {RUN_LABEL: self.namespace} if self.shares_control_plane else {}
        self.plane = create_private_view(plane, self.namespace)
        self.scenario = next(each for each in documents if each["kind"] == "Scenario")
        self.objects = [each for each in documents if each["kind"] != "Scenario"]
        self.startup_taint_keys: set[str] = set()
        self._kubelet = Kubelet(plane)
        self._first_seen_times: dict[str, float] = {}
        self._log_offset = 0
        self._pods_path = f"/api/v1/namespaces/{self.namespace}/pods"
        self._nodes_path = "/api/v1/nodes?labelSelector=" + quote(
            ",".join(f"{key}={value}" for key, value in self.node_labels.items()))

    @abstractmethod
    def prepare_provider(self) -> None:
        """Creates what the kwok provider needs, before the workloads exist."""

    @abstractmethod
    def start_autoscaler(self) -> None:
        """Calls `spawn_autoscaler`."""

    @abstractmethod
    def describe_node(self, node: Object) -> Object:
        """Returns the fields that nodes are grouped by, and `hourlyCost`."""

    @abstractmethod
    def collect_decisions(self, log_lines: list[str]) -> list[Object]:
        """Returns the autoscaler's decisions in the phase that wrote `log_lines`."""

    def poll_autoscaler_state(self) -> object:
        """Returns state, other than nodes and pods, that must be constant in a stable phase."""
        return None

    def list_objects(self, path: str) -> list[Object]:
        items: list[Object] = self.plane.call("GET", path)["items"]
        return items

    def spawn_autoscaler(self, command: list[str], environment: dict[str, str]) -> None:
        """Starts `command` with no inherited environment; fails if it listens beyond loopback."""
        environment = {"KUBECONFIG": str(self.plane.kubeconfig), "HOME": str(self.plane.dir),
                       **environment}
        log_path = self.plane.get_log_path(self.program_name)
        with log_path.open("wb") as log:
            process = subprocess.Popen(command, env=environment, stdout=log, stderr=log)
        self.plane.running[self.program_name] = process
        wait_until(lambda: list_listen_addresses(self._get_autoscaler_pid()),
                   f"{self.program_name} opened no port", 120, POLL_INTERVAL_SECONDS)
        if set(list_listen_addresses(process.pid)) != {PROCFS_LOOPBACK_ADDRESS}:
            raise RuntimeError(f"{command[0]} listens on an address other than 127.0.0.1")
        wait_until(lambda: self._get_autoscaler_pid()
                   and self.first_decision_text in log_path.read_text().lower(),
                   f"{self.program_name} did not log '{self.first_decision_text}'", 120, 0.2)

    def _get_autoscaler_pid(self) -> int:
        process = self.plane.running[self.program_name]
        if process.poll() is not None:
            log_tail = self.plane.get_log_path(self.program_name).read_text()[-2000:]
            raise RuntimeError(f"{self.program_name} exited with {process.returncode}: {log_tail}")
        return process.pid

    def mark_node_ready(self, name: str) -> None:
        """Sets Ready and the hostname label, and removes the not-ready and startup taints."""
        path = f"/api/v1/nodes/{name}"
        now = format_current_time()
        removed_keys = {NOT_READY_TAINT, *self.startup_taint_keys}
        node = self.plane.call("PATCH", path + "/status", {"status": {"conditions": [
            {"type": "Ready", "status": "True", "lastTransitionTime": now}]}})
        while removed_keys.intersection(get_taint_keys(node)):
            metadata = node["metadata"]
            try:
                node = self.plane.call("PATCH", path, {
                    "metadata": {"resourceVersion": metadata["resourceVersion"], "labels": {
                        HOST: metadata["labels"].get(HOST, name)}},
                    "spec": {"taints": [taint for taint in node["spec"]["taints"]
                                        if taint["key"] not in removed_keys]}})
            except ApiError as error:
                if error.code != 409:
                    raise
                node = self.plane.call("GET", path)

    def _boot_nodes(self, nodes: list[Object]) -> bool:
        """Marks the oldest batch Ready after `boot_seconds`; returns whether any is booting."""
        now = time.monotonic()
        booting = sorted((self._first_seen_times.setdefault(node["metadata"]["name"], now),
                          node["metadata"]["name"])
                         for node in nodes if NOT_READY_TAINT in get_taint_keys(node))
        batch = booting[:1]
        for entry in booting[1:]:
            if entry[0] - batch[-1][0] < BATCH_GAP_SECONDS:
                batch.append(entry)
        if batch and now - batch[-1][0] >= self.boot_seconds:
            # A running scheduler would fill the first node before it saw the second, and a running
            # autoscaler would see nodes that are Ready and still tainted.
            autoscaler = self.plane.running[self.program_name]
            with self.plane.suspend_scheduler():
                autoscaler.send_signal(signal.SIGSTOP)
                try:
                    for _, name in batch:
                        self.mark_node_ready(name)
                finally:
                    autoscaler.send_signal(signal.SIGCONT)
        return bool(booting)

    def _sync_pods(self, pods: list[Object], nodes: list[Object]) -> None:
        node_names = {node["metadata"]["name"] for node in nodes}
        bound_pods = [pod for pod in pods if pod["spec"].get("nodeName") in node_names]
        while (deadline := self._kubelet.sync_pods(bound_pods)) is not None:
            self._kubelet.advance_clock(deadline)
        for pod in pods:
            if "nodeName" in pod["spec"] and pod["spec"]["nodeName"] not in node_names:
                with suppress(ApiError):
                    self.plane.call("DELETE", get_pod_path(pod), {"gracePeriodSeconds": 0})

    def _is_scheduler_idle(self) -> bool:
        metrics = self.plane.get_scheduler_metrics()
        return not any(metrics.get(f'scheduler_pending_pods{{queue="{queue}"}}')
                       for queue in ("active", "backoff"))

    def _wait_until_stable(self) -> Object:
        start_time = change_time = time.monotonic()
        previous_state: object = None
        while time.monotonic() - start_time < PHASE_TIMEOUT_SECONDS:
            self._get_autoscaler_pid()
            pods, nodes = self.list_objects(self._pods_path), self.list_objects(self._nodes_path)
            is_booting = self._boot_nodes(nodes)
            self._sync_pods(pods, nodes)
            state = ([(node["metadata"]["name"], get_taint_keys(node)) for node in nodes],
                     [(pod["metadata"]["name"], pod["spec"].get("nodeName")) for pod in pods],
                     self.poll_autoscaler_state())
            if is_booting or state != previous_state:
                previous_state, change_time = state, time.monotonic()
            elif (time.monotonic() - change_time >= self.stable_seconds
                  and self._is_scheduler_idle()):
                return {**self._summarize_phase(nodes, pods),
                        "secondsUntilStable": round(change_time - start_time)}
            is_idle = time.monotonic() - change_time > IDLE_SECONDS
            time.sleep(IDLE_POLL_INTERVAL_SECONDS if is_idle else POLL_INTERVAL_SECONDS)
        raise TimeoutError(f"phase is not stable after {PHASE_TIMEOUT_SECONDS} seconds")

    def _summarize_phase(self, nodes: list[Object], pods: list[Object]) -> Object:
        rows: list[Object] = sorted(({**self.describe_node(node), "pods": count_by_workload(
            [pod for pod in pods if pod["spec"].get("nodeName") == node["metadata"]["name"]])}
            for node in nodes), key=json.dumps)
        log_lines = self.plane.get_log_path(self.program_name).read_text().splitlines()
        decisions = self.collect_decisions(log_lines[self._log_offset:])
        self._log_offset = len(log_lines)
        return {"nodeCount": len(rows),
                "hourlyCost": round(sum(row["hourlyCost"] for row in rows), 6),
                "pendingPods": count_by_workload([pod for pod in pods
                                                  if "nodeName" not in pod["spec"]]),
                "nodes": rows, "decisions": decisions}

    def _apply_event(self, event: Object) -> None:
        if "scale" in event:
            self.plane.kubectl("scale", event["scale"], f"--replicas={event['replicas']}",
                               f"--namespace={self.namespace}")
        elif "patch" in event:
            self.plane.kubectl("patch", event["patch"], "--type=merge",
                               f"--namespace={self.namespace}",
                               f"--patch={json.dumps(event['merge'])}")
        else:
            raise ValueError(f"unsupported event {event}: expected `scale` or `patch`")

    def _create_object(self, obj: Object) -> None:
        """Creates `obj` in the run's namespace, with its pods restricted to the run's nodes."""
        if obj["kind"] not in CLUSTER_SCOPED:
            obj["metadata"]["namespace"] = self.namespace
        if obj["kind"] in ("Deployment", "DaemonSet"):
            spec = obj["spec"]["template"]["spec"]
            spec["nodeSelector"] = {**spec.get("nodeSelector", {}), **self.node_labels}
            spec["schedulerName"] = self.namespace
            spec["containers"][0]["image"] = HEALTHY_IMAGE
        elif obj["kind"] == "PersistentVolume":
            obj["metadata"]["name"] += f"-{self.namespace}"
        elif obj["kind"] == "PersistentVolumeClaim" and "volumeName" in obj["spec"]:
            obj["spec"]["volumeName"] += f"-{self.namespace}"
        try:
            self.plane.create(obj)
        except ApiError as error:
            if error.code != 409 or obj["kind"] not in CLUSTER_SCOPED:
                raise

    def _create_workloads(self) -> None:
        """Returns when the scheduler has attempted every replica, so that they form one batch."""
        for each in self.objects:
            self._create_object(each)
        expected_count = sum(each["spec"]["replicas"] for each in self.objects
                             if each["kind"] == "Deployment")

        def count_attempted_pods() -> int:
            return sum(bool(pod["status"].get("conditions"))
                       for pod in self.list_objects(self._pods_path)
                       if pod["metadata"]["ownerReferences"][0]["kind"] == "ReplicaSet")
        wait_until(lambda: count_attempted_pods() >= expected_count,
                   f"the scheduler did not attempt {expected_count} pods", 180,
                   POLL_INTERVAL_SECONDS)

    def _wait_until_claims_are_bound(self) -> None:
        """An autoscaler adds no node for a pod whose claim the binder has yet to process."""
        claims_path = f"/api/v1/namespaces/{self.namespace}/persistentvolumeclaims"
        wait_until(lambda: all(claim["status"].get("phase") == "Bound"
                               for claim in self.list_objects(claims_path)),
                   "a PersistentVolumeClaim is not Bound", 60, POLL_INTERVAL_SECONDS)

    def record_run(self) -> Object:
        if self.shares_control_plane:
            self.plane.create(make_manifest("Namespace", self.namespace))
        self.plane.start_scheduler({"profiles": [{"schedulerName": self.namespace}]})
        self.prepare_provider()
        self._create_workloads()
        self._wait_until_claims_are_bound()
        start_time = time.monotonic()
        self.start_autoscaler()
        phases = [{"at": "0s", **self._wait_until_stable()}]
        for at, events in groupby(self.scenario.get("events", []), itemgetter("at")):
            for event in events:
                self._apply_event(event)
            phases.append({"at": at, **self._wait_until_stable()})
        return {"cpuSeconds": round(get_cpu_seconds(self._get_autoscaler_pid()), 2),
                "wallSeconds": round(time.monotonic() - start_time), "phases": phases}

    def clean_up(self) -> None:
        """Stops the autoscaler and the scheduler, and deletes the run's workloads and nodes."""
        self.plane.stop(self.program_name)
        self.plane.stop("kube-scheduler")
        try:
            for resource in ("deployments", "replicasets", "daemonsets"):
                self.plane.call("DELETE", f"/apis/apps/v1/namespaces/{self.namespace}/{resource}")
            self.plane.call("DELETE", self._nodes_path)
            self.plane.call("DELETE", self._pods_path, {"gracePeriodSeconds": 0})
        except (ApiError, OSError) as error:
            print(f"cannot clean up namespace {self.namespace}: {error}", file=sys.stderr)


@contextmanager
def start_control_plane() -> Iterator[ControlPlane]:
    with TaintingControlPlane() as plane:
        plane.start_controllers(*CONTROLLERS)
        yield plane


def record_case(recorder_class: type[Recorder], shared_plane: ControlPlane | None, case: Path,
                arguments: argparse.Namespace) -> bool:
    """Appends a run to the recording of `case`. Returns whether the run succeeded."""
    with nullcontext(shared_plane) if shared_plane else start_control_plane() as plane:
        recorder = recorder_class(plane, list(yaml.safe_load_all(case.read_text())))
        try:
            run = recorder.record_run()
            with RECORDING_LOCK:
                append_run(case, arguments.program_version, run)
        except (ApiError, OSError, RuntimeError) as error:
            print(f"{case.name}: {error}", file=sys.stderr, flush=True)
            return False
        finally:
            recorder.clean_up()
            log_path = recorder.plane.get_log_path(recorder.program_name)
            if arguments.log_directory and log_path.exists():
                shutil.copy(log_path,
                            arguments.log_directory / f"{case.stem}-{time.time():.0f}.log")
    print(f"{case.name}: recorded a run", flush=True)
    return True


def run_command_line(recorder_class: type[Recorder], program_version: str) -> None:
    parser = argparse.ArgumentParser(description=sys.modules["__main__"].__doc__)
    parser.add_argument("cases", nargs="+", type=Path, help="NAME.yaml; writes NAME.json.gz")
    parser.add_argument("--runs", type=int, default=2, help="total runs that each case must have")
    parser.add_argument("--jobs", type=int, default=1, help="runs recorded concurrently")
    parser.add_argument("--log-directory", type=Path, help="keeps the autoscaler's logs")
    parser.add_argument("--program-version", default=program_version, help="stored with the runs")
    arguments = parser.parse_args()
    missing_runs = [case for index in range(arguments.runs) for case in arguments.cases
                    if index >= len(read_runs(case))]
    with start_control_plane() if recorder_class.shares_control_plane else nullcontext() as plane:
        with ThreadPoolExecutor(arguments.jobs) as executor:
            results = list(executor.map(
                lambda case: record_case(recorder_class, plane, case, arguments), missing_runs))
    sys.exit(0 if all(results) else 1)
