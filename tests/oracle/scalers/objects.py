"""Builds the objects that the cases of both node autoscalers use, and writes cases."""
from __future__ import annotations

import random
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import yaml
from control_plane import Object
from manifests import PREFERRED, REQUIRED

ZONES = ["a", "b", "c"]
GPU_RESOURCE = "nvidia.com/gpu"
GPU_TAINT = {"key": "gpu", "value": "true", "effect": "NoSchedule"}
# By family: GiB for each cpu, on-demand hourly cost for each cpu, and the cpu counts.
FAMILIES = {"c": (2, 0.0425, (2, 4, 8, 16)), "m": (4, 0.048, (2, 4, 8, 16)),
            "r": (8, 0.063, (2, 4, 8, 16)), "g": (4, 0.19, (8,))}


def build_pod_template(name: str, cpu: str, memory: str, spec: Object) -> Object:
    container = {"name": "main", "image": name,
                 "resources": {"requests": {"cpu": cpu, "memory": memory}}}
    return {"metadata": {"labels": {"app": name}},
            "spec": {"terminationGracePeriodSeconds": 1, "containers": [container], **spec}}


def build_deployment(name: str, replicas: int, cpu: str, memory: str, **spec: Any) -> Object:
    return {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": name},
            "spec": {"replicas": replicas, "selector": {"matchLabels": {"app": name}},
                     "template": build_pod_template(name, cpu, memory, spec)}}


def build_daemon_set(name: str, cpu: str, memory: str, **spec: Any) -> Object:
    spec = {"tolerations": [{"operator": "Exists"}], **spec}
    return {"apiVersion": "apps/v1", "kind": "DaemonSet", "metadata": {"name": name},
            "spec": {"selector": {"matchLabels": {"app": name}},
                     "template": build_pod_template(name, cpu, memory, spec)}}


def build_random_deployments(generator: random.Random, count: int) -> list[Object]:
    """Returns `count` Deployments with distinct cpu requests, so that pod order has no ties."""
    return [build_deployment(f"app{index}", generator.randint(4, 10), f"{millicpu}m",
                             f"{generator.choice([256, 512, 1024, 2048, 3072, 5120])}Mi")
            for index, millicpu in enumerate(
                generator.sample([200, 350, 500, 750, 1100, 1300, 1700], count))]


def build_gpu_deployment(replicas: int) -> Object:
    deployment = build_deployment("train", replicas, "3", "8Gi",
                                  tolerations=[{"key": "gpu", "operator": "Exists"}])
    container = deployment["spec"]["template"]["spec"]["containers"][0]
    container["resources"]["limits"] = {GPU_RESOURCE: 1}
    return deployment


def add_pod_annotation(deployment: Object, key: str, value: str) -> Object:
    deployment["spec"]["template"]["metadata"]["annotations"] = {key: value}
    return deployment


def build_disruption_budget(name: str, max_unavailable: int) -> Object:
    return {"apiVersion": "policy/v1", "kind": "PodDisruptionBudget", "metadata": {"name": name},
            "spec": {"maxUnavailable": max_unavailable, "selector": {"matchLabels": {"app": name}}}}


def build_spread(name: str, key: str, max_skew: int = 1, policy: str = "DoNotSchedule") -> Object:
    return {"topologySpreadConstraints": [{
        "maxSkew": max_skew, "topologyKey": key, "whenUnsatisfiable": policy,
        "labelSelector": {"matchLabels": {"app": name}}}]}


def build_pod_affinity(name: str, key: str) -> Object:
    term = {"topologyKey": key, "labelSelector": {"matchLabels": {"app": name}}}
    return {"affinity": {"podAffinity": {REQUIRED: [term]}}}


def build_anti_affinity(name: str, key: str, is_required: bool = True) -> Object:
    term = {"topologyKey": key, "labelSelector": {"matchLabels": {"app": name}}}
    rule: Object = ({REQUIRED: [term]} if is_required else
                    {PREFERRED: [{"weight": 100, "podAffinityTerm": term}]})
    return {"affinity": {"podAntiAffinity": rule}}


def build_scale_events(**replicas_by_name: int) -> list[Object]:
    return [{"at": "1h", "scale": f"deployment/{name}", "replicas": replicas}
            for name, replicas in replicas_by_name.items()]


def build_scenario(events: Sequence[Object], **fields: Any) -> Object:
    return {"apiVersion": "schedsim/v1", "kind": "Scenario", **fields,
            **({"events": list(events)} if events else {})}


class UnaliasedDumper(yaml.SafeDumper):
    def ignore_aliases(self, data: object) -> bool:
        return True


def write_cases(output_directory: Path, prefix: str, cases: dict[str, list[Object]]) -> None:
    """Writes the documents of each of `cases` to PREFIX-NAME.yaml."""
    output_directory.mkdir(parents=True, exist_ok=True)
    for name, documents in cases.items():
        (output_directory / f"{prefix}-{name}.yaml").write_text(yaml.dump_all(
            documents, Dumper=UnaliasedDumper, sort_keys=False, default_flow_style=None, width=200))
