"""A week of daily load on autoscaled Deployments, and a plain run to compare it with."""
from __future__ import annotations

from collections.abc import Iterator
from random import Random

from control_plane import Object
from objects import make_anti_affinity, make_node, make_selector, make_template


def make_deployment(name: str, replicas: int, millicpu: int, **spec: object) -> Object:
    return {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": name},
            "spec": {"replicas": replicas, "selector": make_selector(name),
                     "template": make_template(name, millicpu, 512, **spec)}}


def make_budget(app: str) -> Object:
    return {"apiVersion": "policy/v1", "kind": "PodDisruptionBudget", "metadata": {"name": app},
            "spec": {"maxUnavailable": 1, "selector": make_selector(app)}}


def make_plain_deployments(count: int, rng: Random) -> Iterator[Object]:
    """`count` nodes, and as many Deployments of 25 pods with anti-affinity and a budget."""
    for index in range(count):
        name = f"app-{index}"
        yield make_node(index, 16, 64)
        yield make_deployment(name, 25, rng.choice([250, 500]), affinity=make_anti_affinity(name))
        yield make_budget(name)


def make_autoscaled_deployments(count: int, rng: Random) -> Iterator[Object]:
    """`count` nodes, and as many Deployments whose CPU load changes every hour."""
    loads = []
    for index in range(count):
        name = f"app-{index}"
        yield make_node(index, 16, 64)
        yield make_deployment(name, 4, 500)
        yield {"apiVersion": "autoscaling/v1", "kind": "HorizontalPodAutoscaler",
               "metadata": {"name": name}, "spec": {
                   "scaleTargetRef": {"kind": "Deployment", "name": name},
                   "maxReplicas": 40, "targetCPUUtilizationPercentage": 60}}
        peak_hour = rng.randrange(10, 20)
        loads.append({"workload": f"deployment/{name}", "value": rng.randint(1, 5),
                      "daily": [max(2, 12 - abs(hour - peak_hour)) for hour in range(24)]})
    yield {"apiVersion": "schedsim/v1", "kind": "Scenario", "load": loads}
