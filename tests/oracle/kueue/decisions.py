"""The comparison of decisions, between two real runs or between one and schedsim."""
from __future__ import annotations

import itertools
import json
from operator import itemgetter

from control_plane import Object
from kueue.cases import MISSING_LABEL
from manifests import get_name

STEP_SECONDS = 300  # every consequence of a step happens within this time


def format_decisions(decisions: list[Object]) -> list[str]:
    """Returns the admissions and evictions in order. Kueue evicts the victims of one preemption
    concurrently, so consecutive evictions are sorted."""
    lines = []
    for action, group in itertools.groupby(
            (each for each in decisions if each["action"] != "finished"),
            itemgetter("action")):
        if action == "evicted":
            lines += sorted(f"evicted {each['workload']}" for each in group)
        else:
            lines += [f"admitted {each['workload']} to {each['queue']} as "
                      f"{','.join(each['flavors'])}" for each in group]
    return lines


def count_agreeing_steps(first: list[Object], second: list[Object]) -> int:
    return sum(1 for _ in itertools.takewhile(
        lambda pair: pair[0] == pair[1],
        zip(*([(entry["time"], format_decisions(entry["decisions"]), entry["podOwners"])
               for entry in entries] for entries in (first, second)))))


def has_spurious_timeout(entries: list[Object], index: int) -> bool:
    """Whether waitForPodsReady evicted a schedulable workload, because the machine was slow."""
    unschedulable = {get_name(obj) for entry in entries for obj in entry.get("create", [])
                     if MISSING_LABEL in json.dumps(obj)}
    return any(decision.get("reason") == "PodsReadyTimeout"
               and decision["workload"].startswith("job")
               and decision["workload"] not in unschedulable
               for decision in entries[index]["decisions"])


def count_unambiguous_steps(entries: list[Object]) -> int:
    """Returns the index of the first step that is too close to the next one, has a spurious
    timeout, or in which a random UID may have chosen between victims admitted in one second."""
    admission_steps: dict[str, int] = {}
    priorities: dict[str, int] = {}
    for index, entry in enumerate(entries):
        if entries[index + 1:] and entries[index + 1]["time"] - entry["time"] < 2 * STEP_SECONDS:
            return index
        if has_spurious_timeout(entries, index):
            return index
        victims = []
        for decision in entry["decisions"]:
            name = decision["workload"]
            if decision["action"] == "admitted":
                admission_steps[name], priorities[name] = index, decision["priority"]
            elif name in admission_steps:
                key = admission_steps.pop(name), priorities[name]
                if decision.get("reason", "").startswith("In"):
                    victims.append((name, key))
        if any(key == (step, priorities[name]) and name != victim
               for victim, key in victims for name, step in admission_steps.items()):
            return index
    return len(entries)
