"""Shorthand for writing the objects of dynamic resource allocation."""

from __future__ import annotations

from typing import Any

from control_plane import Object
from manifests import HOST, make_manifest


def build_selectors(expressions: list[str]) -> Object:
    return (
        {"selectors": [{"cel": {"expression": expression}} for expression in expressions]}
        if expressions
        else {}
    )


def build_device(name: str, attributes: Object, **capacity: str) -> Object:
    """Wraps each plain value in `attributes` with its type; a dict is taken as already wrapped."""
    type_names = {bool: "bool", int: "int", str: "string"}
    device = {
        "name": name,
        "attributes": {
            key: value if isinstance(value, dict) else {type_names[type(value)]: value}
            for key, value in attributes.items()
        },
    }
    return device | (
        {"capacity": {key: {"value": value} for key, value in capacity.items()}} if capacity else {}
    )


def build_slice(
    name: str,
    driver: str,
    pool: str,
    devices: list[Object],
    generation: int = 1,
    slice_count: int = 1,
    **node_selection: Any,
) -> Object:
    contents: Object = {"devices": devices} if devices else {}
    return make_manifest(
        "ResourceSlice",
        name,
        spec={
            "driver": driver,
            "pool": {"name": pool, "generation": generation, "resourceSliceCount": slice_count},
            **node_selection,
            **contents,
        },
    )


def build_claim(name: str, namespace: str, devices: Object) -> Object:
    return make_manifest("ResourceClaim", name, namespace, spec={"devices": devices})


def build_template(name: str, namespace: str, devices: Object) -> Object:
    return make_manifest(
        "ResourceClaimTemplate", name, namespace, spec={"spec": {"devices": devices}}
    )


def build_single_request(device_class: str, **fields: Any) -> Object:
    return {
        "requests": [{"name": "device", "exactly": {"deviceClassName": device_class, **fields}}]
    }


def build_delete_step(pod: Object) -> Object:
    return {
        "kind": "Step",
        "delete": f"pod/{pod['metadata']['name']}",
        "namespace": pod["metadata"]["namespace"],
    }


def build_step(verb: str, kind: str, name: str) -> Object:
    return {"kind": "Step", verb: f"{kind}/{name}"}


def build_node(name: str, cpu: str, extended_resources: Object | None = None) -> Object:
    allocatable = {"cpu": cpu, "memory": "64Gi", "pods": "110", **(extended_resources or {})}
    node = make_manifest("Node", name, status={"capacity": allocatable, "allocatable": allocatable})
    node["metadata"]["labels"] = {HOST: name}
    return node


def build_pod(name: str, references: list[Object], resources: Object, **spec: object) -> Object:
    """Each of `references` has a resourceClaimName or a resourceClaimTemplateName."""
    if references:
        spec["resourceClaims"] = [
            {"name": f"claim-{index}", **reference} for index, reference in enumerate(references)
        ]
    container: Object = {"name": "main", "image": "registry.example/ml:1", "resources": resources}
    spec["containers"] = [container]
    return make_manifest("Pod", name, spec=spec)
