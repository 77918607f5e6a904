"""Inputs whose cost must grow only with their length."""
from __future__ import annotations

from collections.abc import Callable
from functools import partial

from autoscaled import make_budget, make_deployment
from features import Objects, make_job_template, make_nodes, make_stream
from manifests import make_manifest
from objects import get_node_name, make_anti_affinity

PODS_PER_MINUTE = 100


def make_stream_pods(pod_count: int) -> Objects:
    yield from make_nodes(20)
    yield make_manifest("Scenario", "load", streams=[
        make_stream("work", 60 * PODS_PER_MINUTE, f"{pod_count // PODS_PER_MINUTE}m", "30s", 1000)])


def make_job_pods(pod_count: int, mode: str = "NonIndexed") -> Objects:
    yield from make_nodes(20)
    yield make_manifest("Job", "work", spec={
        "parallelism": PODS_PER_MINUTE, "completions": pod_count, "completionMode": mode,
        "template": make_job_template("work", 1000, "30s")})


def make_cron_job_pods(pod_count: int) -> Objects:
    yield from make_nodes(20)
    for name in (f"work-{index}" for index in range(PODS_PER_MINUTE)):
        yield make_manifest("CronJob", name, spec={"schedule": "* * * * *", "jobTemplate": {
            "spec": {"template": make_job_template(name, 1000, "30s")}}})
    yield make_manifest("Scenario", "end", events=[
        {"at": f"{pod_count // PODS_PER_MINUTE}m", "cordon": f"node/{get_node_name(0)}"}])


def add_dumped_job(make_pods: Callable[[int], Objects], pod_count: int) -> Objects:
    """Adds a finished Job as kubectl prints it, which mentions every label of a Job's pods."""
    yield from make_pods(pod_count)
    labels = {prefix + key: value for prefix in ("", "batch.kubernetes.io/")
              for key, value in (("job-name", "migrate"), ("controller-uid", "5c1e"))}
    template = make_job_template("migrate", 1000, "30s")
    template["metadata"]["labels"] |= labels
    job = make_manifest("Job", "migrate", spec={
        "selector": {"matchLabels": {"batch.kubernetes.io/controller-uid": "5c1e"}},
        "template": template}, status={"conditions": [{"type": "Complete", "status": "True"}]})
    job["metadata"]["uid"] = "5c1e"
    yield job


def make_rollouts(rollout_count: int) -> Objects:
    yield from make_nodes(20)
    yield make_deployment("web", 10, 1000, affinity=make_anti_affinity("web"))
    yield make_budget("web")
    yield make_manifest("Scenario", "releases", settings={"startupTime": "5s"}, events=[
        {"at": f"{10 * version}m", "patch": "deployment/web",
         "merge": {"spec": {"template": {"metadata": {"labels": {"version": f"v{version}"}}}}}}
        for version in range(1, rollout_count + 1)])


FINISHED_PODS: dict[str, Callable[[int], Objects]] = {
    "stream": make_stream_pods, "job": make_job_pods, "cron-job": make_cron_job_pods,
    "indexed-job": partial(make_job_pods, mode="Indexed"),
    "dump-cron-job": partial(add_dumped_job, make_cron_job_pods),
    "dump-indexed-job": partial(add_dumped_job, partial(make_job_pods, mode="Indexed"))}
