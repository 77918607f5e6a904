#!/usr/bin/env python3
"""Compares schedsim with recordings of the real Kueue.

usage: check_kueue.py SCHEDSIM [RECORDING | DIRECTORY]...   (default: kueue/recorded/)
       check_kueue.py --print-input RECORDING

After every step the admissions, their flavors and the evictions must be the same and in the same
order, and so must the finished workloads and the number of running pods of each workload. A
recording with a dump is also compared from that dump on.
"""
from __future__ import annotations

import copy
import json
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from control_plane import Object
from kueue.cases import DURATION_ANNOTATION
from kueue.decisions import STEP_SECONDS, format_decisions
from kueue.observer import get_pod_owner_name
from manifests import add_annotation, get_name, make_manifest
from workloads.recordings import SUFFIX, get_sequence_name, read_recording

RECORDED = Path(__file__).parent / "kueue/recorded"
ADMISSIONS_QUERY = """SELECT workload, action, cluster_queue, flavor FROM admissions
                      WHERE time BETWEEN ? AND ?"""
RUNNING_PODS_QUERY = """SELECT name, labels FROM pods
                        WHERE scheduled_at <= ?1 AND (ended_at IS NULL OR ended_at > ?1)"""


def make_documents(entries: list[Object], dump_index: int | None) -> list[Object]:
    """Returns schedsim's input. Time zero is the step `dump_index`, or the first."""
    entries = copy.deepcopy(entries)
    start = entries[dump_index or 0]
    documents = [entries[0]["configuration"],
                 *start["create" if dump_index is None else "dump"]]
    for obj in documents:
        if obj["kind"] == "Pod" and (end_time := start["endTimes"].get(get_name(obj))):
            add_annotation(obj, DURATION_ANNOTATION, f"{end_time - start['time']}s")
    events = []
    for entry in entries[(dump_index or 0) + 1:]:
        time = f"{entry['time'] - start['time']}s"
        documents += [add_annotation(obj, "schedsim/at", time) for obj in entry.get("create", [])]
        if patch := entry.get("patch"):
            events.append({"at": time, "patch": f"{patch['kind'].lower()}/{get_name(patch)}",
                           "merge": {"spec": patch["spec"]}})
        if labelled := entry.get("label"):
            metadata = labelled["metadata"]
            events.append({"at": time, "patch": f"{labelled['kind'].lower()}/{metadata['name']}",
                           "namespace": metadata["namespace"],
                           "merge": {"metadata": {"labels": metadata["labels"]}}})
    return [*documents, *([make_manifest("Scenario", "steps", events=events)] if events else [])]


def format_documents(documents: list[Object]) -> str:
    return "\n".join(map(json.dumps, documents))


def format_step(decisions: list[Object], pod_owners: list[str]) -> list[str]:
    finished = sorted(each["workload"] for each in decisions if each["action"] == "finished")
    return [*format_decisions(decisions), *(f"finished {name}" for name in finished),
            "pods of " + " ".join(sorted(pod_owners))]


def read_step(database: sqlite3.Connection, start_time: int, end_time: int) -> list[str]:
    decisions = [{"workload": workload, "action": action, "queue": queue,
                  "flavors": sorted((flavor or "").split(","))}
                 for workload, action, queue, flavor
                 in database.execute(ADMISSIONS_QUERY, [start_time, end_time])]
    return format_step(decisions, [
        get_pod_owner_name({"metadata": {"name": name, "labels": json.loads(labels or "{}")}})
        for name, labels in database.execute(RUNNING_PODS_QUERY, [end_time])])


def compare_steps(schedsim: str, entries: list[Object], dump_index: int | None) -> str | None:
    first_index = dump_index or 0
    end_times = [entry["time"] - entries[first_index]["time"] + STEP_SECONDS
                 for entry in entries[first_index:]]
    with tempfile.TemporaryDirectory() as scratch:
        completed = subprocess.run(
            [schedsim, "run", "-", "--until", f"{end_times[-1]}s", "--quiet", "-o",
             f"{scratch}/run.db"], input=format_documents(make_documents(entries, dump_index)),
            text=True, capture_output=True, timeout=60)
        if completed.returncode:
            return f"exit status {completed.returncode}: {completed.stderr.strip()}"
        with closing(sqlite3.connect(f"{scratch}/run.db")) as database:
            for index, (start_time, end_time) in enumerate(zip([0, *end_times], end_times),
                                                           first_index):
                entry = entries[index]
                expected = format_step([] if index == dump_index else entry["decisions"],
                                       entry["podOwners"])
                if (actual := read_step(database, start_time, end_time)) != expected:
                    return (f"step {index}, at {end_time - STEP_SECONDS}s:\n"
                            f"  expected {expected}\n  actual   {actual}")
    return None


def find_mismatch(schedsim: str, entries: list[Object]) -> str | None:
    if mismatch := compare_steps(schedsim, entries, None):
        return mismatch
    for index, entry in enumerate(entries):
        if "dump" in entry and (mismatch := compare_steps(schedsim, entries, index)):
            return f"from the dump of step {index}: {mismatch}"
    return None


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    roots = [Path(argument) for argument in sys.argv[2:]] or [RECORDED]
    paths = [path for root in roots
             for path in (sorted(root.glob("*" + SUFFIX)) if root.is_dir() else [root])]
    if sys.argv[1] == "--print-input":
        print(format_documents(make_documents(read_recording(paths[0]), None)))
        return
    failure_count = 0
    for path in paths:
        try:
            mismatch = find_mismatch(sys.argv[1], read_recording(path))
        except (subprocess.TimeoutExpired, sqlite3.Error) as error:
            mismatch = str(error)
        if mismatch:
            failure_count += 1
            print(f"{get_sequence_name(path)}: {mismatch}")
    print(f"{len(paths) - failure_count}/{len(paths)} cases agree")
    sys.exit(bool(failure_count) or not paths)


if __name__ == "__main__":
    main()
