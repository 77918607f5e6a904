"""Jobs in 200 queues of Kueue, with a backlog that either grows or stands."""
from __future__ import annotations

from collections.abc import Iterator
from random import Random
from typing import NamedTuple

from control_plane import Object
from objects import make_node, make_template

QUEUE_COUNT = 200
MEAN_GAP_SECONDS = 30 * 86400 / 100_000
MEAN_DURATION_SECONDS = 6 * 3600
GROWING_LOAD = 1.2  # what these two demand, as a fraction of all quota
INITIAL_BACKLOG = 0.1  # the fraction of the Jobs that a standing backlog starts with
PRIORITIES = {"low": 10, "medium": 100, "high": 1000}
RECLAIM = {"reclaimWithinCohort": "Any", "withinClusterQueue": "LowerPriority"}


class Design(NamedTuple):
    preemption: Object
    cohort_count: int = 20
    has_root: bool = False  # the cohorts form one tree
    has_fair_sharing: bool = False
    flavors: dict[str, int] = {"reserved": 10, "spot": 6}  # cpus of a queue
    has_standing_backlog: bool = False  # later Jobs then demand 100% of the quota


# With two flavors, fair sharing preempts in endless loops.
GROWING_DESIGNS = {
    "kueue": Design(RECLAIM), "kueue-cohorts": Design({}), "kueue-flat": Design({}, cohort_count=1),
    "kueue-separate": Design({}, cohort_count=0),
    "kueue-fair": Design(RECLAIM, has_fair_sharing=True, flavors={"reserved": 16}),
    "kueue-tree": Design(RECLAIM, has_root=True)}
DESIGNS = GROWING_DESIGNS | {f"{name}-standing": design._replace(has_standing_backlog=True)
                             for name, design in GROWING_DESIGNS.items()}


def make_kueue_object(kind: str, name: str, **fields: object) -> Object:
    return {"apiVersion": "kueue.x-k8s.io/v1beta2", "kind": kind, "metadata": {"name": name},
            **fields}


def make_queues(design: Design) -> Iterator[Object]:
    if design.has_fair_sharing:
        yield {"apiVersion": "config.kueue.x-k8s.io/v1beta2", "kind": "Configuration",
               "fairSharing": {}}
    for flavor in design.flavors:
        yield make_kueue_object("ResourceFlavor", flavor, spec={"nodeLabels": {"tier": flavor}})
    for name, value in PRIORITIES.items():
        yield make_kueue_object("WorkloadPriorityClass", name, value=value)
    for index in range(QUEUE_COUNT):
        cohort = f"department-{index * design.cohort_count // QUEUE_COUNT}"
        if design.has_root and index % (QUEUE_COUNT // design.cohort_count) == 0:
            yield make_kueue_object("Cohort", cohort, spec={"parentName": "all"})
        yield make_kueue_object("LocalQueue", f"team-{index}",
                                spec={"clusterQueue": f"team-{index}"})
        yield make_kueue_object("ClusterQueue", f"team-{index}", spec={
            **({"cohortName": cohort} if design.cohort_count else {}),
            "namespaceSelector": {}, "preemption": design.preemption,
            "queueingStrategy": "BestEffortFIFO" if index % 10 else "StrictFIFO",
            "resourceGroups": [{"coveredResources": ["cpu", "memory"], "flavors": [
                {"name": flavor, "resources": [{"name": "cpu", "nominalQuota": cpu},
                                               {"name": "memory", "nominalQuota": f"{4 * cpu}Gi"}]}
                for flavor, cpu in design.flavors.items()]}]})


def make_queue_month(design: Design, job_count: int, rng: Random) -> Iterator[Object]:
    """100,000 Jobs take a month. The busiest queue gets three times as many as the calmest."""
    yield from make_queues(design)
    tiers = [flavor for flavor, cpu in design.flavors.items() for _ in range(6 * cpu)]
    for number, tier in enumerate(tiers):
        yield make_node(number, 64, 256, {"tier": tier})
    initial_count, mean_gap, mean_duration = 0, MEAN_GAP_SECONDS, float(MEAN_DURATION_SECONDS)
    if design.has_standing_backlog:
        initial_count = int(INITIAL_BACKLOG * job_count)
        mean_gap /= 1 - INITIAL_BACKLOG
        mean_duration /= GROWING_LOAD * (1 - INITIAL_BACKLOG)
    arrival = 0.0
    for index in range(job_count):
        if index >= initial_count:
            arrival += rng.expovariate(1 / mean_gap)
        queue = int(QUEUE_COUNT * (1 + 8 * rng.random()) ** 0.5 - QUEUE_COUNT) // 2
        millicpu, pod_count = rng.randrange(500, 5750, 250), rng.randint(1, 2)
        duration = 60 + int(rng.expovariate(1 / mean_duration))
        yield {"apiVersion": "batch/v1", "kind": "Job", "metadata": {
            "name": f"job-{index}",
            "labels": {"kueue.x-k8s.io/queue-name": f"team-{queue}",
                       "kueue.x-k8s.io/priority-class": rng.choices([*PRIORITIES], [6, 3, 1])[0]},
            "annotations": {"schedsim/at": f"{arrival:.0f}s", "schedsim/duration": f"{duration}s"}},
            "spec": {"parallelism": pod_count, "completions": pod_count,
                     "template": make_template("batch", millicpu, millicpu * rng.randint(1, 4),
                                               restartPolicy="Never")}}
