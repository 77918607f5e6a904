"""Versions, load, upgrades, node autoscalers, devices and Kueue, combined.

`size` is about the number of nodes.
"""
from __future__ import annotations

from collections.abc import Callable
from random import Random
from typing import NamedTuple

from autoscaled import (make_autoscaled_deployments, make_budget, make_deployment,
                        make_plain_deployments)
from devices import list_claims, make_claim_template, make_device_nodes
from features import Objects, make_job_template, make_pool, make_stream
from karpenter_week import make_karpenter_week
from manifests import ZONE, add_annotation, make_manifest
from objects import make_spread_constraint
from queue_month import RECLAIM, make_kueue_object


class Combination(NamedTuple):
    make_objects: Callable[[int, Random], Objects]
    command: str
    flags: list[str]
    hours: int | None = None  # --until


def make_pooled_load(size: int, rng: Random) -> Objects:
    """Pod autoscalers above cluster-autoscaler, with a budget for each Deployment."""
    for item in make_autoscaled_deployments(size, rng):
        if item["kind"] == "Scenario":
            item |= {"autoscaler": {}, "nodePools": [make_pool("general", 8, 10 * size)]}
        if item["kind"] == "Deployment":
            yield make_budget(item["metadata"]["name"])
        if item["kind"] != "Node":
            yield item


def make_spread_deployments(size: int, rng: Random) -> Objects:
    for name in (f"app-{index}" for index in range(size)):
        yield make_deployment(name, 12, rng.choice([500, 1000]), topologySpreadConstraints=[
            make_spread_constraint(name, ZONE, "DoNotSchedule")])
        yield make_budget(name)


def make_spread_cluster(size: int, rng: Random) -> Objects:
    yield from make_spread_deployments(size, rng)
    yield make_manifest("Scenario", "pools", settings={"startupTime": "20s"},
                        nodePools=[make_pool("general", 16, 3 * size, count=size)])


def make_autoscaled_zone_failure(size: int, rng: Random) -> Objects:
    yield from make_spread_deployments(size, rng)
    yield make_manifest("Scenario", "pools", autoscaler={},
                        nodePools=[make_pool("general", 16, 6 * size)],
                        events=[{"at": "1h", "delete": "node", "selector": f"{ZONE}=a"}])


def make_karpenter_batch(size: int, rng: Random) -> Objects:
    """Short pods on Karpenter's nodes, beside a small autoscaled service."""
    for item in make_karpenter_week(1, rng):
        if item["kind"] == "NodePool":
            del item["spec"]["limits"]
        if item["kind"] == "Scenario":
            item["streams"] = [make_stream("batch", 10 * size, "6h", "20m", 3000)]
        yield item


def make_queued_jobs(size: int, rng: Random, **pod_spec: object) -> Objects:
    """Six hours of Jobs, at 110% of a quota of 4 * `size` pods in cohorts of ten queues."""
    queue_count = max(size // 10, 1)
    yield make_kueue_object("ResourceFlavor", "default")
    for index in range(queue_count):
        name = f"team-{index}"
        yield make_kueue_object("LocalQueue", name, spec={"clusterQueue": name})
        yield make_kueue_object("ClusterQueue", name, spec={
            "cohortName": f"department-{index // 10}", "namespaceSelector": {},
            "preemption": RECLAIM,
            "resourceGroups": [{"coveredResources": ["cpu", "memory"], "flavors": [
                {"name": "default", "resources": [{"name": "cpu", "nominalQuota": 120},
                                                  {"name": "memory", "nominalQuota": "1Ti"}]}]}]})
    for index in range(132 * size // 10):
        template = make_job_template("batch", 3000, f"{rng.randrange(30, 90)}m")
        template["spec"] |= pod_spec
        job = make_manifest("Job", f"job-{index}",
                            spec={"parallelism": 2, "completions": 2, "template": template})
        job["metadata"]["labels"] = {
            "kueue.x-k8s.io/queue-name": f"team-{rng.randrange(queue_count)}"}
        yield add_annotation(job, "schedsim/at", f"{rng.randrange(6 * 3600)}s")


def make_queued_autoscaler(size: int, rng: Random) -> Objects:
    yield from make_queued_jobs(size, rng)
    yield make_manifest("Scenario", "pools", autoscaler={},
                        nodePools=[make_pool("general", 16, 3 * size)])


def make_queued_karpenter(size: int, rng: Random) -> Objects:
    yield from make_queued_jobs(size, rng)
    for item in make_karpenter_batch(size, rng):
        item.pop("streams", None)
        yield item


def make_queued_devices(size: int, rng: Random) -> Objects:
    yield from make_device_nodes(size, 4)
    yield make_claim_template("gpu")
    yield from make_queued_jobs(size, rng, resourceClaims=list_claims("gpu"))


COMBINATIONS = {
    "plain-1.37": Combination(make_plain_deployments, "run", ["--kubernetes-version", "1.37"]),
    "load-day": Combination(make_autoscaled_deployments, "run",
                            ["--load", "3x", "--kubernetes-version", "1.36"], hours=24),
    "load-autoscaler": Combination(make_pooled_load, "run", [], hours=24),
    "autoscaler-zone": Combination(make_autoscaled_zone_failure, "run", []),
    "karpenter-day": Combination(make_karpenter_week, "run", [], hours=24),
    "karpenter-batch": Combination(make_karpenter_batch, "run", [], hours=7),
    "kueue-autoscaler": Combination(make_queued_autoscaler, "run", [], hours=9),
    "kueue-karpenter": Combination(make_queued_karpenter, "run", [], hours=9),
    "kueue-devices": Combination(make_queued_devices, "run", ["--kubernetes-version", "1.36"],
                                 hours=9),
    "upgrade": Combination(make_plain_deployments, "upgrade", []),
    "upgrade-spread": Combination(make_spread_cluster, "upgrade", ["--max-surge", "10"]),
    "upgrade-load": Combination(make_pooled_load, "upgrade", [], hours=1),
}
