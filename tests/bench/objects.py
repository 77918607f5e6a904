"""The nodes and pods that the workloads are made of, and how they are written."""
from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator
from random import Random

from control_plane import Object
from manifests import HOST, REQUIRED, ZONE, make_manifest

ZONES = "abc"
# Strings that YAML 1.1 reads as strings without quotes: words, and quantities with a unit.
PLAIN_STRING = re.compile(r"(?!(?i:y|n|yes|no|on|off|true|false|null)$)[A-Za-z][\w./:-]*(?<!:)"
                          r"|\d+(m|ms|s|[KMGT]i)")


def get_node_name(number: int) -> str:
    return f"node-{number:05}"


def make_node(number: int, cpu: int, gib: int, labels: Object | None = None,
              **spec: object) -> Object:
    capacity = {"cpu": str(cpu), "memory": f"{gib}Gi", "pods": "110"}
    created = make_manifest("Node", get_node_name(number), spec=spec, status={
        "allocatable": capacity})
    created["metadata"]["labels"] = {
        HOST: get_node_name(number), ZONE: ZONES[number % len(ZONES)], **(labels or {})}
    return created


def make_fleet(count: int, rng: Random) -> list[Object]:
    """Nodes of twelve sizes."""
    return [make_node(number, cpu := rng.choice([8, 16, 32, 64]), cpu * rng.choice([2, 4, 8]))
            for number in range(count)]


def make_template(app: str, millicpu: int, mib: int, **spec: object) -> Object:
    requests = {"cpu": f"{millicpu}m", "memory": f"{mib}Mi"}
    container = {"name": "main", "image": "app:1", "resources": {"requests": requests}}
    return {"metadata": {"labels": {"app": app}}, "spec": {"containers": [container], **spec}}


def make_pod(name: str, millicpu: int, mib: int, app: str = "app", **spec: object) -> Object:
    body = make_template(app, millicpu, mib, **spec)
    created = make_manifest("Pod", name, spec=body["spec"])
    created["metadata"] |= body["metadata"]
    return created


def make_selector(app: str) -> Object:
    return {"matchLabels": {"app": app}}


def make_term(app: str, topology_key: str) -> Object:
    return {"topologyKey": topology_key, "labelSelector": make_selector(app)}


def make_anti_affinity(app: str) -> Object:
    """An `affinity` that keeps the application's pods apart."""
    return {"podAntiAffinity": {REQUIRED: [make_term(app, HOST)]}}


def make_spread_constraint(app: str, topology_key: str, otherwise: str) -> Object:
    return {"maxSkew": 1, "whenUnsatisfiable": otherwise, **make_term(app, topology_key)}


def format_documents(objects: Iterable[Object]) -> Iterator[str]:
    """A document for each, on one line."""
    return (f"---\n{json.dumps(obj)}\n" for obj in objects)


def format_scalar(value: object) -> str:
    return value if isinstance(value, str) and PLAIN_STRING.fullmatch(value) else json.dumps(value)


def format_block(value: object, indent: str) -> str:
    """Formats `value` for a line that is already indented by `indent`, with sorted keys."""
    if isinstance(value, list) and value:
        return indent.join(f"- {format_block(item, indent + '  ')}" for item in value)
    if not isinstance(value, dict) or not value:
        return f"{format_scalar(value)}\n"
    entries = []
    for key, child in sorted(value.items()):
        child_indent = indent + "  " * isinstance(child, dict)
        separator = f"\n{child_indent}" if child and isinstance(child, (dict, list)) else " "
        entries.append(f"{format_scalar(key)}:{separator}{format_block(child, child_indent)}")
    return indent.join(entries)


def format_block_documents(objects: Iterable[Object]) -> Iterator[str]:
    """A document for each, in block style, as kubectl and Helm write it."""
    return (f"---\n{format_block(obj, '')}" for obj in objects)
