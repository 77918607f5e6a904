#!/usr/bin/env python3
"""Writes inputs for record_autoscaler.py.

usage: generate_autoscaler_cases.py OUTPUT_DIRECTORY [FIRST_SEED END_SEED]

Writes one random case for each seed, or without seeds the designed cases.
"""
from __future__ import annotations

import random
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from control_plane import Object
from manifests import HOST, ZONE, make_manifest, make_node_selector, make_requirement
from scalers.objects import (FAMILIES, GPU_RESOURCE, GPU_TAINT, ZONES, add_pod_annotation,
                             build_anti_affinity, build_daemon_set, build_deployment,
                             build_disruption_budget, build_gpu_deployment,
                             build_pod_affinity, build_random_deployments, build_scale_events,
                             build_scenario, build_spread, write_cases)

ANNOTATION_PREFIX = "cluster-autoscaler.kubernetes.io/"
DEDICATED_LABELS = {"dedicated": "true"}


def build_node_pool(name: str, family: str, cpu: int, zone_count: int = 1, **fields: Any) -> Object:
    """Returns a Scenario node pool whose allocatable is 80m and 1Gi less than its capacity."""
    gib_per_cpu, cost_per_cpu, _ = FAMILIES[family]
    others: Object = {"pods": 110, **({GPU_RESOURCE: 2} if family == "g" else {})}
    status = {"capacity": {"cpu": cpu, "memory": f"{cpu * gib_per_cpu}Gi", **others},
              "allocatable": {"cpu": f"{cpu * 1000 - 80}m", "memory": f"{cpu * gib_per_cpu - 1}Gi",
                              **others}}
    template = {"status": status, **({"spec": {"taints": [GPU_TAINT]}} if family == "g" else {})}
    return {"name": name, "count": 0, "max": 30, "zones": ZONES[:zone_count],
            "hourlyCost": round(cpu * cost_per_cpu, 4), "template": template, **fields}


def build_autoscaler_scenario(*pools: Object, events: Sequence[Object] = (),
                              **settings: Any) -> Object:
    """Delays are short, because the recorder waits for them in real time."""
    scale_down = ({"enabled": True, "unneededTime": "14s", "delayAfterAdd": "14s"} if events
                  else {"enabled": False})
    return build_scenario(events, nodePools=list(pools), autoscaler={
        "scanInterval": "2s", "bootTime": "12s", "scaleDown": scale_down, **settings})


def build_designed_cases() -> dict[str, list[Object]]:
    def build_mix(name: str, count: int) -> list[Object]:
        return build_random_deployments(random.Random(f"autoscaler-{name}"), count)

    general, zonal = build_node_pool("general", "m", 4), build_node_pool("general", "m", 4, 3)
    three_pools = build_autoscaler_scenario(
        build_node_pool("compute", "c", 8), general, build_node_pool("highmem", "r", 4))
    agent = build_daemon_set("agent", "200m", "256Mi")
    low_priority = {"apiVersion": "scheduling.k8s.io/v1", "kind": "PriorityClass",
                    "metadata": {"name": "expendable"}, "value": -20}
    return {
        "uniform": [build_autoscaler_scenario(general), build_deployment("web", 37, "500m", "1Gi")],
        "mixed-sizes": [build_autoscaler_scenario(general), *build_mix("mixed-sizes", 6)],
        "daemonsets": [build_autoscaler_scenario(zonal), agent,
                       build_daemon_set("logs", "300m", "512Mi"), *build_mix("daemonsets", 4)],
        **{f"three-pools-{seed}": [three_pools, agent, *build_mix(f"three-pools-{seed}", 4)]
           for seed in (1, 2)},
        "pool-sizes": [
            build_autoscaler_scenario(build_node_pool("small", "m", 2), general,
                                      build_node_pool("large", "m", 16)),
            build_daemon_set("agent", "400m", "1Gi"), *build_mix("pool-sizes", 4)],
        "zone-spread": [
            build_autoscaler_scenario(zonal), agent,
            build_deployment("web", 14, "900m", "1Gi", **build_spread("web", ZONE)),
            build_deployment("api", 7, "600m", "3Gi", **build_spread("api", ZONE)),
            build_deployment("db", 2, "2", "12Gi", nodeSelector={ZONE: "b"})],
        "anti-affinity": [
            build_autoscaler_scenario(general, build_node_pool("large", "m", 8)),
            build_deployment("db", 4, "1500m", "6Gi", **build_anti_affinity("db", HOST)),
            build_deployment("web", 10, "400m", "512Mi", **build_spread("web", HOST, 2)),
            build_deployment("worker", 9, "1", "1Gi")],
        "taints": [build_autoscaler_scenario(zonal, build_node_pool("gpu", "g", 8)), agent,
                   build_gpu_deployment(3), *build_mix("taints", 3)],
        "max-size": [
            low_priority,
            build_autoscaler_scenario(build_node_pool("general", "m", 4, 3, max=6),
                                      build_node_pool("large", "c", 8, max=1)),
            build_deployment("web", 30, "1200m", "2Gi"),
            build_deployment("filler", 4, "2", "1Gi", priorityClassName="expendable")],
        "scale-down-empty": [
            build_autoscaler_scenario(build_node_pool("general", "m", 4, 3, min=3, count=3),
                                      events=build_scale_events(batch=0)),
            agent, build_deployment("batch", 8, "3", "4Gi")],
        "scale-down-drain": [
            build_autoscaler_scenario(general, events=build_scale_events(batch=0)), agent,
            build_deployment("batch", 6, "2500m", "4Gi"),
            build_deployment("web", 12, "450m", "1Gi")],
        "scale-down-blocked": [
            build_autoscaler_scenario(general, events=build_scale_events(batch=0)),
            build_deployment("batch", 5, "3", "4Gi"), build_deployment("web", 2, "500m", "1Gi"),
            add_pod_annotation(build_deployment("pinned", 1, "600m", "1Gi"),
                               "cluster-autoscaler.kubernetes.io/safe-to-evict", "false"),
            build_deployment("scratch", 1, "550m", "1Gi",
                             volumes=[{"name": "data", "emptyDir": {}}]),
            build_deployment("db", 1, "650m", "2Gi"), build_disruption_budget("db", 0)],
        "scale-down-host-path": [
            build_autoscaler_scenario(general, events=build_scale_events(batch=0)),
            build_deployment("batch", 3, "3", "4Gi"),
            build_deployment("cache", 3, "600m", "1Gi",
                             volumes=[{"name": "data", "hostPath": {"path": "/data"}}])],
    }


def build_volume_user(name: str, zone: str, replicas: int) -> list[Object]:
    """Returns a Deployment, its claim, and the claim's volume in `zone`."""
    access = {"accessModes": ["ReadWriteMany"], "storageClassName": ""}
    volume = {**access, "capacity": {"storage": "1Gi"},
              "csi": {"driver": "disk.example.com", "volumeHandle": name},
              "nodeAffinity": {"required": make_node_selector(make_requirement(ZONE, "In", zone))}}
    claim = {**access, "resources": {"requests": {"storage": "1Gi"}}, "volumeName": name}
    return [make_manifest("PersistentVolume", name, spec=volume),
            make_manifest("PersistentVolumeClaim", name, spec=claim),
            build_deployment(name, replicas, "1700m", "2Gi", volumes=[
                {"name": "data", "persistentVolumeClaim": {"claimName": name}}])]


def build_feature_cases() -> dict[str, list[Object]]:
    general, zonal = build_node_pool("general", "m", 4), build_node_pool("general", "m", 4, 3)
    priorities = make_manifest(
        "ConfigMap", "cluster-autoscaler-priority-expander", "kube-system",
        data={"priorities": "10:\n  - .*\n30:\n  - .*large.*\n50:\n  - ^reserved\n"})
    local_volumes = [{"name": "logs", "emptyDir": {}},
                     {"name": "data", "hostPath": {"path": "/data"}}]
    twin_pools = [build_node_pool(f"pool{zone}", "m", 4, zones=[zone], count=count)
                  for zone, count in zip(ZONES, (2, 1, 0))]
    return {
        "pod-affinity": [
            build_autoscaler_scenario(zonal, build_node_pool("large", "m", 16)),
            build_deployment("db", 2, "2500m", "4Gi", nodeSelector={ZONE: "b"}),
            build_deployment("api", 7, "900m", "1Gi", **build_pod_affinity("db", ZONE)),
            build_deployment("cache", 5, "600m", "1Gi", **build_pod_affinity("db", HOST)),
            build_deployment("ring", 5, "1100m", "1Gi", **build_pod_affinity("ring", ZONE))],
        "persistent-volumes": [
            build_autoscaler_scenario(zonal), *build_volume_user("orders", "b", 5),
            *build_volume_user("search", "c", 2), *build_volume_user("archive", "d", 1),
            build_deployment("web", 8, "500m", "1Gi")],
        "priority-expander": [
            build_autoscaler_scenario(build_node_pool("reserved", "r", 4, max=2), general,
                                      build_node_pool("large", "c", 16),
                                      build_node_pool("xlarge", "r", 16),
                                      expander="priority,least-waste"),
            priorities, build_deployment("web", 16, "1200m", "2Gi")],
        "local-volumes": [
            build_autoscaler_scenario(general, events=build_scale_events(batch=0)),
            build_deployment("batch", 5, "3", "4Gi"),
            *(add_pod_annotation(
                build_deployment(name, replicas, "500m", "1Gi", volumes=local_volumes),
                ANNOTATION_PREFIX + "safe-to-evict-local-volumes", names)
              for name, replicas, names in (("all", 3, "logs,data"), ("some", 2, "logs")))],
        "similar-pools": [
            build_autoscaler_scenario(*twin_pools, build_node_pool("large", "r", 16),
                                      balancingIgnoreLabels=["schedsim/pool"]),
            build_deployment("web", 9, "3", "12Gi")],
    }


def build_random_pools(generator: random.Random) -> list[Object]:
    shapes = generator.sample([(family, cpu) for family in "cmr" for cpu in (4, 8, 16)],
                              generator.randint(2, 4))
    pools = [build_node_pool(f"{family}{cpu}", family, cpu, generator.choice([1, 2, 3, 3]),
                             max=generator.choice([6, 30, 30])) for family, cpu in shapes]
    if generator.random() < 0.3:
        pools[0].update(min=len(pools[0]["zones"]), count=len(pools[0]["zones"]))
    if generator.random() < 0.5:
        pools[-1]["template"].update(
            metadata={"labels": DEDICATED_LABELS},
            spec={"taints": [{"key": "dedicated", "effect": "NoSchedule"}]})
    return pools


def build_random_rules(generator: random.Random, name: str) -> Object:
    tolerations = {"tolerations": [{"key": "dedicated", "operator": "Exists"}]}
    choices: list[Object] = [
        {}, {}, build_spread(name, ZONE), build_spread(name, HOST, 2),
        build_spread(name, ZONE, policy="ScheduleAnyway"), build_anti_affinity(name, HOST),
        {"nodeSelector": {ZONE: generator.choice(ZONES)}}, tolerations,
        {**tolerations, "nodeSelector": DEDICATED_LABELS},
        {"volumes": [{"name": "data", "emptyDir": {}}]}]
    return generator.choice(choices)


def build_random_case(seed: int) -> list[Object]:
    """Cases with an odd `seed` scale their Deployments in a second phase."""
    generator = random.Random(seed)
    deployments = build_random_deployments(generator, generator.randint(3, 6))
    others = [build_daemon_set("agent", "200m", "256Mi"),
              build_daemon_set("logs", "300m", "512Mi", nodeSelector={ZONE: "a"})]
    others = generator.sample(others, generator.randint(0, 2))
    replicas_by_name: dict[str, int] = {}
    for deployment in deployments:
        name = deployment["metadata"]["name"]
        deployment["spec"]["template"]["spec"].update(build_random_rules(generator, name))
        if generator.random() < 0.3:
            others.append(build_disruption_budget(name, generator.choice([0, 1, 1, 2])))
        if seed % 2 and (not replicas_by_name or generator.random() < 0.6):
            replicas_by_name[name] = generator.choice([0, 0, 1, 2, 12])
    return [build_autoscaler_scenario(*build_random_pools(generator),
                                      events=build_scale_events(**replicas_by_name),
                                      unremovableNodeRecheckTimeout="6s",
                                      nodeDeleteDelayAfterTaint="1s"), *others, *deployments]


def main() -> None:
    if len(sys.argv) not in (2, 4):
        sys.exit(__doc__)
    cases = ({f"random-{seed:02}": build_random_case(seed)
              for seed in range(int(sys.argv[2]), int(sys.argv[3]))} if sys.argv[2:]
             else {**build_designed_cases(), **build_feature_cases()})
    write_cases(Path(sys.argv[1]), "autoscaler", cases)


if __name__ == "__main__":
    main()
