#!/usr/bin/env python3
"""Records one step sequence on the real control plane, both as an audit log under docs/audit-
policy.yaml and as watch streams, for test_replay.py. Pods come one at a time. It takes about two
minutes."""
from __future__ import annotations

import gzip
import random
import subprocess
import tempfile
import time
from pathlib import Path

from control_plane import ControlPlane, Object, get_object_path
from manifests import make_manifest
from workloads.kubelet import HEALTHY_IMAGE, Kubelet

RECORDED = Path(__file__).parent / "replay"
POLICY = Path(__file__).parents[2] / "docs/audit-policy.yaml"
PAUSE_SECONDS = 1.2  # the times in a watch stream are whole seconds


def make_node(number: int) -> Object:
    capacity = {"cpu": str(4 + number), "memory": "16Gi", "pods": "110"}
    return make_manifest("Node", f"node-{number}", status={
        "allocatable": capacity, "capacity": capacity})


def make_pod(name: str, cpu: str, memory: str = "1Gi", **spec: object) -> Object:
    container = {"name": "main", "image": HEALTHY_IMAGE,
                 "resources": {"requests": {"cpu": cpu, "memory": memory}}}
    return make_manifest("Pod", name, "default", spec=dict(spec, containers=[container]))


class Sequence:
    def __init__(self, plane: ControlPlane) -> None:
        self._plane = plane
        self._kubelet = Kubelet(plane)

    def _list_pods(self) -> list[Object]:
        return list(self._plane.call("GET", "/api/v1/pods")["items"])

    def _pause(self) -> None:
        deadline = time.monotonic() + PAUSE_SECONDS
        while time.monotonic() < deadline:
            bound_pods = [each for each in self._list_pods() if "nodeName" in each["spec"]]
            if (kubelet_deadline := self._kubelet.sync_pods(bound_pods)) is not None:
                self._kubelet.advance_clock(kubelet_deadline)
            time.sleep(0.1)

    def _create(self, obj: Object) -> None:
        self._plane.create(obj)
        self._pause()

    def _remove_node(self, name: str) -> None:
        self._plane.call("DELETE", get_object_path(make_manifest("Node", name)))
        for each in self._list_pods():
            if each["spec"].get("nodeName") == name:
                self._plane.call(
                    "DELETE",
                    get_object_path(make_manifest("Pod", each["metadata"]["name"], "default")) +
                    "?gracePeriodSeconds=0")
        self._pause()

    def run(self) -> None:
        rng = random.Random(1)
        for number in range(4):
            self._create(make_node(number))
        self._create(make_manifest("PriorityClass", "high", value=100))
        gated = make_pod("gated", "500m", schedulingGates=[{"name": "example.com/quota"}])
        self._create(gated)
        for number in range(24):
            self._create(
                make_pod(f"app-{number}", f"{rng.randrange(2, 10) * 100}m",
                         f"{rng.randrange(200, 1500)}Mi"))
        self._plane.call("PATCH", get_object_path(gated), {"spec": {"schedulingGates": []}})
        self._pause()
        self._remove_node("node-0")
        self._create(make_pod("urgent", "5", priorityClassName="high"))
        self._pause()
        again = make_pod(self._list_pods()[0]["metadata"]["name"], "200m")
        self._plane.call("DELETE", get_object_path(again))
        self._pause()
        self._create(again)
        self._create(make_pod("too-big", "64"))


def start_watch(plane: ControlPlane, kind: str, path: Path) -> None:
    with path.open("wb") as out:
        plane.running[f"watch-{kind}"] = subprocess.Popen(
            [plane.bin / "kubectl", f"--kubeconfig={plane.kubeconfig}",
             f"--cache-dir={plane.dir}/cache", "get", kind, "--all-namespaces", "--watch",
             "--output-watch-events", "--output=json"], stdout=out)


def main() -> None:
    with tempfile.TemporaryDirectory() as temporary_directory:
        directory = Path(temporary_directory)
        with ControlPlane([f"--audit-policy-file={POLICY}",
                           f"--audit-log-path={directory}/audit.log"]) as plane:
            plane.start_scheduler(None)
            for kind in ("nodes", "pods"):
                start_watch(plane, kind, directory / f"{kind}.json")
            time.sleep(2)
            Sequence(plane).run()
        RECORDED.mkdir(exist_ok=True)
        for path in directory.iterdir():
            (RECORDED / f"{path.name}.gz").write_bytes(gzip.compress(path.read_bytes(), mtime=0))


if __name__ == "__main__":
    main()
