#!/usr/bin/env python3
"""Records what cluster-autoscaler, with its kwok provider, does with each case.

CLUSTER_AUTOSCALER_BINARY is the program. Each zone of a pool becomes one node group with an equal
share of the pool's `min` and `max`, and similar groups are balanced. Concurrent runs share one
control plane; record a case with GPU pods alone, because they delay the scale-ups of every run.
"""
from __future__ import annotations

import json
import re

import yaml
from control_plane import LOOPBACK, ControlPlane, Object, find_free_port
from manifests import ZONE, make_manifest
from scalers.harness import (NOT_READY_TAINT, Recorder, get_required_path, parse_seconds,
                             run_command_line)

POOL_LABEL = "schedsim/pool"
GROUP_ANNOTATION_PREFIX = "cluster-autoscaler.kwok.nodegroup/"
RECHECK_TIMEOUT_SECONDS = 6  # replaces the default of 5 minutes
GPU_POD_DELAY_SECONDS = 30  # no scale-up while every pending GPU pod is younger than this
PROVIDER_CONFIG = {"apiVersion": "v1alpha1", "readNodesFrom": "configmap",
                   "nodegroups": {"fromNodeAnnotationKey": GROUP_ANNOTATION_PREFIX + "name"},
                   "nodes": {"skipTaint": True}, "configmap": {"name": "kwok-provider-templates"}}


def build_node(pool: Object, zone: str, group_name: str, name: str, labels: Object) -> Object:
    """Returns a node of `pool` in `zone` that is not Ready yet."""
    template, zone_count = pool["template"], len(pool["zones"])
    if pool.get("min", 0) % zone_count or pool["max"] % zone_count:
        raise ValueError(f"pool {pool['name']}: min and max must be multiples of {zone_count}")
    group = {"name": group_name, "max-count": pool["max"] // zone_count,
             "min-count": pool.get("min", 0) // zone_count,
             "desired-count": pool.get("min", 0) // zone_count}
    annotations = {GROUP_ANNOTATION_PREFIX + key: str(value) for key, value in group.items()}
    allocatable = {"pods": 110, **template["status"]["allocatable"]}
    taints = [*template.get("spec", {}).get("taints", []),
              {"key": NOT_READY_TAINT, "effect": "NoSchedule"}]
    return {"apiVersion": "v1", "kind": "Node",
            "metadata": {"name": name, "annotations": {**annotations, "kwok.x-k8s.io/node": "fake"},
                         "labels": {**template.get("metadata", {}).get("labels", {}), **labels,
                                    POOL_LABEL: pool["name"], ZONE: zone}},
            "spec": {"providerID": f"kwok:{name}", "taints": taints},
            "status": {"allocatable": allocatable,
                       "capacity": {**allocatable, **template["status"].get("capacity", {})},
                       "conditions": [{"type": "Ready", "status": "False"}]}}


class AutoscalerRecorder(Recorder):
    program_name = "cluster-autoscaler"
    shares_control_plane = True
    first_decision_text = "unschedulable"

    def __init__(self, plane: ControlPlane, documents: list[Object]) -> None:
        super().__init__(plane, documents)
        self._pools = {pool["name"]: pool for pool in self.scenario["nodePools"]}
        self._settings = self.scenario["autoscaler"]
        scale_down = self._settings["scaleDown"]
        self.boot_seconds = parse_seconds(self._settings["bootTime"])
        self.stable_seconds = 6 * parse_seconds(self._settings["scanInterval"])
        if "nvidia.com/gpu" in json.dumps(self.objects):
            self.stable_seconds += GPU_POD_DELAY_SECONDS
        if scale_down["enabled"]:
            self.stable_seconds += RECHECK_TIMEOUT_SECONDS + max(
                parse_seconds(scale_down[key]) for key in ("unneededTime", "delayAfterAdd"))

    def _create_config_map(self, name: str, data: dict[str, str]) -> None:
        self.plane.create(make_manifest("ConfigMap", name, self.namespace, data=data))

    def _build_node(self, pool: Object, zone: str, suffix: str) -> Object:
        group_name = f"{pool['name']}-{zone}-{self.namespace}"
        return build_node(pool, zone, group_name, group_name + suffix, self.node_labels)

    def prepare_provider(self) -> None:
        templates = [self._build_node(pool, zone, "")
                     for pool in self._pools.values() for zone in pool["zones"]]
        self._create_config_map("kwok-provider-config", {"config": yaml.safe_dump(PROVIDER_CONFIG)})
        self._create_config_map("kwok-provider-templates", {"templates": json.dumps(
            {"apiVersion": "v1", "kind": "List", "items": templates})})
        for pool in self._pools.values():
            for index in range(pool.get("count", pool.get("min", 0))):
                zone = pool["zones"][index % len(pool["zones"])]
                node = self._build_node(pool, zone, f"-{index}")
                self.plane.create(node)
                self.mark_node_ready(node["metadata"]["name"])

    def start_autoscaler(self) -> None:
        scale_down = self._settings["scaleDown"]
        flags = {
            "cloud-provider": "kwok", "kubeconfig": self.plane.kubeconfig, "leader-elect": "false",
            "address": f"{LOOPBACK}:{find_free_port()}", "v": 1, "kube-client-qps": 200,
            "kube-client-burst": 300, "balance-similar-node-groups": "true",
            "namespace": self.namespace, "write-status-configmap": "false",
            "expander": self._settings.get("expander", "least-waste"),
            "scan-interval": self._settings["scanInterval"],
            "scale-down-enabled": json.dumps(scale_down["enabled"]),
            "scale-down-utilization-threshold": scale_down.get("utilizationThreshold", 0.5),
            "scale-down-unneeded-time": scale_down.get("unneededTime", "10m"),
            "scale-down-delay-after-add": scale_down.get("delayAfterAdd", "10m"),
            "unremovable-node-recheck-timeout": f"{RECHECK_TIMEOUT_SECONDS}s",
            "node-delete-delay-after-taint": "1s"}
        self.spawn_autoscaler([str(get_required_path("CLUSTER_AUTOSCALER_BINARY")),
                               *(f"--{name}={value}" for name, value in flags.items()),
                               *(f"--balancing-ignore-label={label}"
                                 for label in self._settings.get("balancingIgnoreLabels", []))],
                              {"KWOK_PROVIDER_MODE": "local", "POD_NAMESPACE": self.namespace})

    def describe_node(self, node: Object) -> Object:
        labels = node["metadata"]["labels"]
        return {"pool": labels[POOL_LABEL], "zone": labels[ZONE],
                "hourlyCost": self._pools[labels[POOL_LABEL]]["hourlyCost"]}

    def collect_decisions(self, log_lines: list[str]) -> list[Object]:
        decisions: list[Object] = []
        for line in (each.replace(f"-{self.namespace}", "") for each in log_lines):
            if "Final scale-up plan" in line:
                sizes = sorted(re.findall(r"\{(\S+) (\d+)->(\d+)", line))
                decisions.append({"action": "scale-up", "added": {
                    group: int(after) - int(before) for group, before, after in sizes}})
            elif match := re.search(r'Scale-down: removing (empty )?node "?([\w-]+)-\w+', line):
                decisions.append({"action": "remove-empty" if match[1] else "drain",
                                  "group": match[2]})
        return decisions


if __name__ == "__main__":
    run_command_line(AutoscalerRecorder, "cluster-autoscaler 1.34.0, kwok provider")
