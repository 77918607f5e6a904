"""Inputs that each stress one feature. `size` scales them as it does make_plain_deployments."""
from __future__ import annotations

from collections.abc import Callable, Iterator
from random import Random

from autoscaled import make_budget, make_deployment
from control_plane import Object
from manifests import ZONE, add_annotation, make_manifest, make_scheduler_configuration
from objects import ZONES, make_anti_affinity, make_node, make_pod, make_template

Objects = Iterator[Object]


def make_nodes(count: int) -> Objects:
    return (make_node(index, 16, 64) for index in range(count))


def make_pool(name: str, cpu: int, max_count: int, **fields: object) -> Object:
    return {"name": name, "zones": list(ZONES), "hourlyCost": cpu * 0.05, "max": max_count,
            "template": {"status": {"allocatable": {"cpu": cpu, "memory": f"{cpu * 4}Gi"}}},
            **fields}


def make_stream(name: str, pods_per_hour: int, until: str, duration: object, millicpu: int,
                **spec: object) -> Object:
    return {"name": name, "rate": f"{pods_per_hour}/h", "until": until, "duration": duration,
            "template": make_template(name, millicpu, 512, **spec)}


def make_job_template(app: str, millicpu: int, duration: str) -> Object:
    return add_annotation(make_template(app, millicpu, 512, restartPolicy="Never"),
                          "schedsim/duration", duration)


def make_budget_preemption(size: int, rng: Random) -> Objects:
    yield from make_nodes(size)
    yield make_manifest("PriorityClass", "high", value=1000)
    for index in range(size):
        yield make_deployment(f"app-{index}", 16, 1000)
        yield make_budget(f"app-{index}")
    stream = make_stream("urgent", size, "10h", "20m", rng.choice([3000, 4000]),
                         priorityClassName="high")
    yield make_manifest("Scenario", "load", streams=[{**stream, "at": "10m"}])


def make_gang_queue(size: int, rng: Random) -> Objects:
    enabled = [{"name": "Coscheduling"}]
    yield make_scheduler_configuration(profiles=[{"plugins": {
        "multiPoint": {"enabled": enabled},
        "queueSort": {"enabled": enabled, "disabled": [{"name": "*"}]}}}])
    yield from make_nodes(50)
    for index in range(size):
        name, member_count = f"gang-{index}", rng.choice([4, 8, 16])
        template = make_job_template(name, 8000, "30m")
        template["metadata"]["labels"]["scheduling.x-k8s.io/pod-group"] = name
        yield make_manifest("PodGroup", name, apiVersion="scheduling.x-k8s.io/v1alpha1",
                            spec={"minMember": member_count})
        job = make_manifest("Job", name, spec={
            "parallelism": member_count, "completions": member_count, "template": template})
        yield add_annotation(job, "schedsim/at", f"{index}m")


def make_unplaceable_pods(size: int, rng: Random) -> Objects:
    for index in range(size // 10):
        yield make_deployment(f"app-{index}", 1, 500, nodeSelector={"accelerator": f"m{index}"})
    yield make_manifest("Scenario", "load", autoscaler={},
                        nodePools=[make_pool(f"pool-{index}", 16, 1000) for index in range(5)],
                        streams=[make_stream("batch", rng.randint(190, 210), "1d", "10m", 1000)])


def make_autoscaled_day(size: int, rng: Random) -> Objects:
    stream = make_stream("batch", size * 10, "1d", {"lognormal": {"median": "20m", "p90": "2h"}},
                         rng.choice([3000, 4000]))
    yield make_manifest("Scenario", "load", autoscaler={},
                        nodePools=[make_pool("general", 16, 100_000)],
                        streams=[{**stream, "daily": [1, 4, 8, 3]}])


def make_zone_drain(size: int, rng: Random) -> Objects:
    yield from make_nodes(size)
    for index in range(10):
        yield make_deployment(f"app-{index}", size, 500)
        yield make_budget(f"app-{index}")
    yield make_manifest("Scenario", "drain", settings={"startupTime": "20s"}, events=[
        {"at": "1h", "drain": "node", "selector": f"{ZONE}={rng.choice(ZONES)}"}])


def make_shared_gpus(size: int, rng: Random) -> Objects:
    yield make_scheduler_configuration(
        profiles=[{"plugins": {"multiPoint": {"enabled": [{"name": "GpuShare"}]}}}])
    for index in range(size):
        node = make_node(index, 64, 256)
        node["status"]["allocatable"]["alibabacloud.com/gpu-count"] = "8"
        yield node
    for index in range(10 * size):
        pod = make_pod(f"pod-{index}", rng.randrange(1, 40) * 100, 512)
        add_annotation(pod, "alibabacloud.com/gpu-count", "1")
        yield add_annotation(pod, "alibabacloud.com/gpu-milli", str(rng.randrange(1, 100) * 10))


def make_steady_sizing(size: int, rng: Random) -> Objects:
    for name in (f"app-{index}" for index in range(size)):
        yield make_deployment(name, 10, rng.choice([500, 1000, 2000]),
                              affinity=make_anti_affinity(name))
    yield make_manifest("Scenario", "pools", nodePools=[
        make_pool("small", 16, 5000, count=size), make_pool("large", 32, 5000)])


def make_timed_sizing(size: int, rng: Random) -> Objects:
    yield make_manifest(
        "Scenario", "pools", expect=[{"wait": {"p99": "1m"}}],
        nodePools=[make_pool("small", 16, 5000, count=size // 10), make_pool("large", 32, 5000)],
        streams=[make_stream("batch", size // 2, "8h", "20m", rng.choice([3000, 4000]))])


FEATURES: dict[str, Callable[[int, Random], Objects]] = {
    make.__name__.removeprefix("make_").replace("_", "-"): make
    for make in (make_budget_preemption, make_gang_queue, make_unplaceable_pods,
                 make_autoscaled_day, make_zone_drain, make_shared_gpus)}
