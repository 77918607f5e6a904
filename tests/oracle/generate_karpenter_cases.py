#!/usr/bin/env python3
"""Writes the inputs of Karpenter's recorded cases.

usage: generate_karpenter_cases.py OUTPUT_DIRECTORY [FIRST_SEED END_SEED]

With seeds it writes random cases, and without them the designed ones.
"""
from __future__ import annotations

import random
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from control_plane import Object
from manifests import HOST, ZONE
from scalers.objects import (FAMILIES, GPU_RESOURCE, GPU_TAINT, ZONES, add_pod_annotation,
                             build_anti_affinity, build_daemon_set, build_deployment,
                             build_disruption_budget, build_gpu_deployment,
                             build_pod_affinity, build_random_deployments, build_scale_events,
                             build_scenario, build_spread, write_cases)

INSTANCE_TYPE_LABEL = "node.kubernetes.io/instance-type"
CAPACITY_TYPE_LABEL = "karpenter.sh/capacity-type"
FAMILY_LABEL = "karpenter.kwok.sh/instance-family"
CPU_LABEL = "karpenter.kwok.sh/instance-cpu"
MAX_PODS_BY_CPU = {2: 29, 4: 58, 8: 58, 16: 110}
MIN_BOOT_TIME = "12s"  # of a recorded node, from its launch until it is initialized


def build_requirement(key: str, *values: str) -> Object:
    return {"key": key, "operator": "In", "values": list(values)}


def build_instance_type(family: str, cpu: int, has_spot: bool, generation: str = "") -> Object:
    gib_per_cpu, cost_per_cpu, _ = FAMILIES[family]
    name, memory_gib = f"{family}{generation}-{cpu}", cpu * gib_per_cpu
    others = {"pods": MAX_PODS_BY_CPU[cpu], **({GPU_RESOURCE: 2} if family == "g" else {})}
    # Larger types cost slightly more for each cpu, so that two nodes never cost exactly as one.
    cost = round(cpu * cost_per_cpu * (1 + cpu / 1000), 4)
    offerings = [{"zone": zone, "capacityType": "on-demand", "hourlyCost": cost} for zone in ZONES]
    if has_spot:
        generator = random.Random(name)
        offerings += [{"zone": zone, "capacityType": "spot",
                       "hourlyCost": round(cost * generator.uniform(0.3, 0.5), 4)}
                      for zone in ZONES]
    return {"name": name, "capacity": {"cpu": cpu, "memory": f"{memory_gib}Gi", **others},
            "allocatable": {"cpu": f"{cpu * 1000 - 100}m", "memory": f"{memory_gib * 1024 - 10}Mi",
                            **others},
            "labels": {"kubernetes.io/arch": "amd64", "kubernetes.io/os": "linux",
                       FAMILY_LABEL: family + generation, CPU_LABEL: str(cpu)},
            "offerings": offerings}


def build_karpenter_scenario(events: Sequence[Object] = (), has_spot: bool = False,
                             **settings: Any) -> Object:
    fields = {"karpenter": settings} if settings else {}
    return build_scenario(events, **fields, instanceTypes=[
        build_instance_type(family, cpu, has_spot)
        for family, (_, _, cpu_counts) in FAMILIES.items() for cpu in cpu_counts])


def build_karpenter_pool(name: str = "default", requirements: Sequence[Object] = (),
                         template: Object | None = None, **spec: Any) -> Object:
    defaults = [build_requirement(FAMILY_LABEL, "c", "m", "r"),
                build_requirement(CAPACITY_TYPE_LABEL, "on-demand")]
    by_key = {each["key"]: each for each in (*defaults, *requirements)}
    node_class = {"group": "karpenter.kwok.sh", "kind": "KWOKNodeClass", "name": "default"}
    return {"apiVersion": "karpenter.sh/v1", "kind": "NodePool", "metadata": {"name": name},
            "spec": {"template": {"spec": {"nodeClassRef": node_class, **(template or {}),
                                           "requirements": list(by_key.values())}},
                     "disruption": {"consolidateAfter": "Never"}, **spec}}


def build_zonal_database(name: str, zone: str, cpu: str) -> list[Object]:
    """Returns a PersistentVolume in `zone`, its claim, and a Deployment of one pod that uses it."""
    access = {"accessModes": ["ReadWriteOnce"], "storageClassName": ""}
    volume = {**access, "capacity": {"storage": "1Gi"},
              "csi": {"driver": "disk.example.com", "volumeHandle": name},
              "nodeAffinity": {"required": {"nodeSelectorTerms": [
                  {"matchExpressions": [build_requirement(ZONE, zone)]}]}}}
    claim = {**access, "volumeName": name, "resources": {"requests": {"storage": "1Gi"}}}
    return [*({"apiVersion": "v1", "kind": kind, "metadata": {"name": name}, "spec": spec}
              for kind, spec in (("PersistentVolume", volume), ("PersistentVolumeClaim", claim))),
            build_deployment(name, 1, cpu, "2Gi", volumes=[
                {"name": "data", "persistentVolumeClaim": {"claimName": name}}])]


def build_spot_to_spot_case(generations: Sequence[str]) -> list[Object]:
    """One large spot node becomes underutilized. Each of `generations` adds 12 instance types."""
    types = [build_instance_type(family, cpu, True, generation) for generation in generations
             for family in "cmr" for cpu in FAMILIES[family][2]]
    settings = {"bootTime": MIN_BOOT_TIME, "spotToSpotConsolidation": True}
    return [build_scenario(build_scale_events(batch=0), karpenter=settings, instanceTypes=types),
            build_karpenter_pool(disruption={"consolidateAfter": "0s"}, requirements=[
                {"key": FAMILY_LABEL, "operator": "Exists"},
                build_requirement(CAPACITY_TYPE_LABEL, "spot")]),
            build_deployment("batch", 6, "2", "3Gi"), build_deployment("web", 3, "500m", "1Gi")]


def build_designed_cases() -> dict[str, list[Object]]:
    def build_mix(name: str, count: int) -> list[Object]:
        return build_random_deployments(random.Random(f"karpenter-{name}"), count)

    scenario, pool = build_karpenter_scenario(), build_karpenter_pool()
    up_to_4_cpu = [build_requirement(CPU_LABEL, "2", "4")]
    up_to_8_cpu = [build_requirement(CPU_LABEL, "2", "4", "8")]
    any_capacity = build_requirement(CAPACITY_TYPE_LABEL, "spot", "on-demand")
    consolidation: Object = {"consolidationPolicy": "WhenEmptyOrUnderutilized",
                             "consolidateAfter": "0s"}
    unlimited = {**consolidation, "budgets": [{"nodes": "100%"}]}
    agent = build_daemon_set("agent", "200m", "256Mi")
    return {
        "mixed-sizes": [scenario, pool, *build_mix("mixed-sizes", 6)],
        "daemonsets": [
            scenario, build_karpenter_pool(requirements=up_to_8_cpu), agent,
            build_daemon_set("logs", "300m", "512Mi"),
            build_daemon_set("tuner", "700m", "1Gi", nodeSelector={FAMILY_LABEL: "r"}),
            *build_mix("daemonsets", 4)],
        "zone-spread": [
            scenario, pool, agent,
            build_deployment("web", 14, "900m", "1Gi", **build_spread("web", ZONE)),
            build_deployment("api", 7, "600m", "3Gi", **build_spread("api", ZONE)),
            build_deployment("db", 2, "2", "12Gi", nodeSelector={ZONE: "b"})],
        "anti-affinity": [
            scenario, pool,
            build_deployment("db", 4, "1500m", "6Gi", **build_anti_affinity("db", HOST)),
            build_deployment("web", 10, "400m", "512Mi", **build_spread("web", HOST, 2)),
            build_deployment("worker", 9, "1", "1Gi")],
        "zone-anti-affinity": [
            scenario, pool, build_deployment("web", 6, "500m", "1Gi"),
            build_deployment("quorum", 4, "1", "2Gi", **build_anti_affinity("quorum", ZONE))],
        "taints": [
            scenario, pool, agent, build_gpu_deployment(3), *build_mix("taints", 3),
            build_karpenter_pool("gpu", [build_requirement(FAMILY_LABEL, "g")], {
                "taints": [GPU_TAINT],
                "startupTaints": [{"key": "example.com/driver", "effect": "NoSchedule"}]})],
        "weights-limits": [
            scenario, build_deployment("web", 30, "1200m", "2Gi"),
            build_karpenter_pool("preferred", [build_requirement(FAMILY_LABEL, "m")], weight=50,
                                 limits={"cpu": 20}),
            build_karpenter_pool("fallback", up_to_4_cpu, weight=10, limits={"cpu": 14})],
        "min-values-spot": [
            build_karpenter_scenario(has_spot=True), *build_mix("min-values-spot", 4),
            build_karpenter_pool(requirements=[any_capacity, {
                "key": INSTANCE_TYPE_LABEL, "operator": "Exists", "minValues": 5}]),
            build_deployment("db", 2, "1", "6Gi", nodeSelector={CAPACITY_TYPE_LABEL: "on-demand"})],
        "preferences": [
            scenario, pool,
            build_deployment("web", 5, "300m", "512Mi",
                             **build_anti_affinity("web", HOST, is_required=False)),
            build_deployment("api", 6, "800m", "1Gi",
                             **build_spread("api", ZONE, policy="ScheduleAnyway")),
            build_deployment("cache", 3, "1", "2Gi", affinity={"nodeAffinity": {
                "preferredDuringSchedulingIgnoredDuringExecution": [
                    {"weight": weight,
                     "preference": {"matchExpressions": [build_requirement(FAMILY_LABEL, family)]}}
                    for weight, family in ((90, "x"), (10, "r"))]}})],
        "consolidate-empty": [
            build_karpenter_scenario(build_scale_events(batch=0)), agent,
            build_karpenter_pool(requirements=up_to_4_cpu, disruption={
                **unlimited, "consolidationPolicy": "WhenEmpty"}),
            build_deployment("batch", 5, "3", "4Gi"), build_deployment("web", 4, "1500m", "1Gi")],
        "consolidate-replace": [
            build_karpenter_scenario(build_scale_events(batch=0)), agent,
            build_karpenter_pool(disruption=consolidation),
            build_deployment("batch", 6, "2", "3Gi"), build_deployment("web", 5, "500m", "2Gi")],
        "consolidate-multi-node": [
            build_karpenter_scenario(build_scale_events(batch=0)), agent,
            build_karpenter_pool(requirements=up_to_8_cpu, disruption=unlimited),
            build_deployment("batch", 4, "6", "8Gi"), build_deployment("web", 8, "700m", "1Gi")],
        "consolidate-multi-node-replace": [
            build_karpenter_scenario(build_scale_events(batch=0)),
            build_karpenter_pool(requirements=up_to_8_cpu, disruption=unlimited),
            build_deployment("batch", 3, "6", "8Gi"), build_deployment("web", 3, "1100m", "1Gi")],
        "consolidate-blocked": [
            build_karpenter_scenario(build_scale_events(batch=0)),
            build_karpenter_pool(requirements=up_to_8_cpu, disruption=unlimited),
            build_deployment("batch", 4, "6", "8Gi"), build_deployment("web", 2, "1100m", "1Gi"),
            add_pod_annotation(build_deployment("pinned", 1, "1300m", "1Gi"),
                               "karpenter.sh/do-not-disrupt", "true"),
            build_deployment("db", 1, "1200m", "2Gi"), build_disruption_budget("db", 0)],
        "consolidate-spot": [
            build_karpenter_scenario(build_scale_events(batch=0), has_spot=True),
            build_karpenter_pool(requirements=[any_capacity, *up_to_8_cpu], disruption=unlimited),
            build_deployment("batch", 3, "6", "8Gi"), build_deployment("web", 3, "1100m", "1Gi")],
        "drift": [
            build_karpenter_scenario([{"at": "1h", "patch": "nodepool/default", "merge": {
                "spec": {"template": {"spec": {"requirements": [
                    build_requirement(FAMILY_LABEL, "m"), *up_to_8_cpu]}}}}}]),
            build_karpenter_pool(requirements=up_to_8_cpu, disruption={
                "consolidationPolicy": "WhenEmpty", "consolidateAfter": "0s"}),
            build_deployment("web", 10, "1", "1Gi")],
        "pod-affinity": [
            scenario, build_karpenter_pool(requirements=up_to_8_cpu),
            build_deployment("db", 2, "1500m", "4Gi", nodeSelector={ZONE: "c"}),
            build_deployment("api", 9, "900m", "1Gi", **build_pod_affinity("db", ZONE)),
            build_deployment("cache", 3, "400m", "3Gi", **build_pod_affinity("cache", HOST))],
        "consolidate-after": [
            build_karpenter_scenario(build_scale_events(batch=0)),
            build_karpenter_pool(disruption={"consolidateAfter": "30s"}),
            build_deployment("batch", 5, "2", "3Gi"), build_deployment("web", 3, "500m", "1Gi")],
        "scheduled-budget": [
            build_karpenter_scenario(build_scale_events(batch=0)),
            build_karpenter_pool(requirements=up_to_4_cpu, disruption={
                "consolidateAfter": "0s", "budgets": [{"nodes": "100%"}, {
                    "nodes": "0", "schedule": "0 * * * *", "duration": "1h",
                    "reasons": ["Underutilized"]}]}),
            build_deployment("batch", 4, "3", "3Gi"), build_deployment("web", 1, "500m", "1Gi")],
        "expiry": [
            build_karpenter_scenario(build_scale_events(batch=0), bootTime=MIN_BOOT_TIME),
            build_karpenter_pool(requirements=up_to_8_cpu, template={"expireAfter": "90m"},
                                 disruption={"consolidateAfter": "Never",
                                             "budgets": [{"nodes": "0"}]}),
            build_deployment("batch", 3, "6", "8Gi"),
            build_deployment("web", 2, "600m", "1Gi", **build_anti_affinity("web", HOST)),
            add_pod_annotation(build_deployment("pinned", 1, "300m", "1Gi"),
                               "karpenter.sh/do-not-disrupt", "true")],
        "spot-to-spot": build_spot_to_spot_case(("1", "2", "3")),
        "spot-to-spot-few-types": build_spot_to_spot_case(("1",)),
        "volumes": [
            build_karpenter_scenario(bootTime=MIN_BOOT_TIME), pool,
            *build_zonal_database("db0", "a", "3"), *build_zonal_database("db1", "b", "1500m"),
            *build_zonal_database("db2", "b", "1200m"), *build_zonal_database("db3", "c", "700m"),
            build_deployment("web", 4, "400m", "1Gi")],
        "slow-boot": build_random_case(13, boot_time="1m"),
    }


def build_random_constraint(generator: random.Random, name: str) -> Object:
    choices: list[Object] = [
        {}, {}, build_spread(name, ZONE), build_spread(name, HOST, 3),
        build_anti_affinity(name, HOST, generator.random() < 0.5),
        {"nodeSelector": {FAMILY_LABEL: generator.choice("cmr")}},
        {"nodeSelector": {ZONE: generator.choice(ZONES)}}]
    return generator.choice(choices)


def build_random_case(seed: int, boot_time: str = MIN_BOOT_TIME) -> list[Object]:
    """Every fifth case also consolidates after a scale-down."""
    generator = random.Random(f"karpenter-random-{seed}")
    deployments = build_random_deployments(generator, generator.randint(2, 4))
    for deployment in deployments:
        deployment["spec"]["template"]["spec"].update(
            build_random_constraint(generator, deployment["metadata"]["name"]))
    sizes = [build_requirement(CPU_LABEL, *["2", "4", "8", "16"][:generator.randint(2, 4)])]
    has_spot, consolidates = generator.random() < 0.3, seed % 5 == 4
    if has_spot:
        sizes.append(build_requirement(CAPACITY_TYPE_LABEL, "spot", "on-demand"))
    spec: Object = {"disruption": {"consolidateAfter": "0s"}} if consolidates else {}
    pools = [build_karpenter_pool(requirements=sizes, **spec)]
    if generator.random() < 0.4:
        pools.append(build_karpenter_pool(
            "preferred", [build_requirement(FAMILY_LABEL, generator.choice("cmr"))], weight=20,
            limits={"cpu": generator.choice([4, 8, 12])}))
    daemon_sets = [build_daemon_set(f"agent{number}", "150m", "256Mi")
                   for number in range(generator.randint(0, 2))]
    events = build_scale_events(app0=0) if consolidates else []
    return [build_karpenter_scenario(events, has_spot, bootTime=boot_time), *pools, *daemon_sets,
            *deployments]


def main() -> None:
    if len(sys.argv) not in (2, 4):
        sys.exit(__doc__)
    cases = ({f"random-{seed:02}": build_random_case(seed)
              for seed in range(int(sys.argv[2]), int(sys.argv[3]))} if sys.argv[2:]
             else build_designed_cases())
    write_cases(Path(sys.argv[1]), "karpenter", cases)


if __name__ == "__main__":
    main()
