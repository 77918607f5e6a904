"""Shorthand for writing Kubernetes objects."""
from __future__ import annotations

from control_plane import Object

ZONE, HOST = "topology.kubernetes.io/zone", "kubernetes.io/hostname"
REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
PREFERRED = "preferredDuringSchedulingIgnoredDuringExecution"
API_VERSIONS = {
    "CSIDriver": "storage.k8s.io/v1",
    "CSINode": "storage.k8s.io/v1",
    "CSIStorageCapacity": "storage.k8s.io/v1",
    "StorageClass": "storage.k8s.io/v1",
    "CronJob": "batch/v1",
    "Job": "batch/v1",
    "DaemonSet": "apps/v1",
    "Deployment": "apps/v1",
    "ReplicaSet": "apps/v1",
    "StatefulSet": "apps/v1",
    "PodDisruptionBudget": "policy/v1",
    "PriorityClass": "scheduling.k8s.io/v1",
    "RuntimeClass": "node.k8s.io/v1",
    "DeviceClass": "resource.k8s.io/v1",
    "ResourceClaim": "resource.k8s.io/v1",
    "ResourceClaimTemplate": "resource.k8s.io/v1",
    "ResourceSlice": "resource.k8s.io/v1",
    "Scenario": "schedsim/v1",
}


def make_manifest(kind: str, name: str, namespace: str = "", **body: object) -> Object:
    metadata = {"name": name, "namespace": namespace} if namespace else {"name": name}
    return {"apiVersion": API_VERSIONS.get(kind, "v1"), "kind": kind, "metadata": metadata, **body}


def make_scheduler_configuration(**body: object) -> Object:
    return {"apiVersion": "kubescheduler.config.k8s.io/v1", "kind": "KubeSchedulerConfiguration",
            **body}


def make_requirement(key: str, operator: str, *values: str) -> Object:
    return {"key": key, "operator": operator, **({"values": list(values)} if values else {})}


def make_node_selector(*requirements: Object) -> Object:
    return {"nodeSelectorTerms": [{"matchExpressions": list(requirements)}]}


def make_owner_references(owner: Object) -> list[Object]:
    """The ownerReferences of an object that `owner` controls."""
    return [{"apiVersion": owner["apiVersion"], "kind": owner["kind"], "name": get_name(owner),
             "uid": owner["metadata"]["uid"], "controller": True}]


def get_name(obj: Object) -> str:
    return str(obj["metadata"]["name"])


def get_namespace(obj: Object) -> str:
    return str(obj["metadata"].get("namespace", "default"))


def get_full_name(obj: Object) -> str:
    return f"{get_namespace(obj)}/{get_name(obj)}"


def add_annotation(obj: Object, key: str, value: str) -> Object:
    obj["metadata"].setdefault("annotations", {})[key] = value
    return obj


def filter_by_kind(kind: str, objects: list[Object]) -> list[Object]:
    return [obj for obj in objects if obj["kind"] == kind]
