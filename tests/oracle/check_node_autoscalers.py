#!/usr/bin/env python3
"""Compares schedsim with the recorded runs of the real node autoscalers.

usage: check_node_autoscalers.py SCHEDSIM [CASE.yaml | DIRECTORY]...   (default: node_autoscalers/)

A case agrees if, under every seed, the first batch of new nodes has the pools and instance types of
a recorded run; and at the end of each phase the mean hourly cost and pending count over the seeds
lie within the range of the recorded runs, the cost within COST_TOLERANCE. Zones are not compared.
"""
from __future__ import annotations

import sqlite3
import statistics
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

from scalers.recordings import read_runs

CASE_DIRECTORY = Path(__file__).parent / "node_autoscalers"
SEEDS = range(1, 11)
PHASE_END_TIMES = ("59m", "119m")  # the cases' events are at 1h
COST_TOLERANCE = 0.10
Batch = list[tuple[str, str]]


class Outcome(NamedTuple):
    first_batch: Batch
    hourly_cost: float
    pending_count: int


def get_recorded_first_batch(decisions: list[dict[str, Any]]) -> Batch:
    if not decisions:
        return []
    first = decisions[0]
    if first["action"] == "scale-up":
        return sorted((group.rpartition("-")[0], "")
                      for group, count in first["added"].items() for _ in range(count))
    return sorted((decision["pool"], decision["instanceType"]) for decision in decisions
                  if decision["action"] == "launch" and decision["claim"] < first["claimCount"])


def simulate_until(schedsim: str, case: Path, seed: int, end_time: str) -> Outcome:
    type_column = "instance_type" if case.name.startswith("karpenter") else "''"
    with tempfile.TemporaryDirectory() as scratch:
        subprocess.run([schedsim, "run", case, "--seed", str(seed), "--until", end_time, "--quiet",
                        "-o", f"{scratch}/run.db"],
                       check=True, capture_output=True, text=True, timeout=30)
        with closing(sqlite3.connect(f"{scratch}/run.db")) as database:
            # The nodes of time zero are a pool's initial `count`, not a scale-up.
            batch = database.execute(f"SELECT pool, {type_column} FROM nodes WHERE created_at ="
                                     " (SELECT min(created_at) FROM nodes WHERE created_at > 0)")
            cost, = database.execute(
                "SELECT total(hourly_cost) FROM nodes WHERE deleted_at IS NULL").fetchone()
            pending_count, = database.execute(
                "SELECT count(*) FROM pods WHERE status = 'pending'").fetchone()
            return Outcome(sorted(batch), cost, pending_count)


def find_mismatch(schedsim: str, case: Path) -> str | None:
    runs = [run["phases"] for run in read_runs(case)]
    if not runs:
        return "no recorded runs"
    recorded_batches = [get_recorded_first_batch(phases[0]["decisions"]) for phases in runs]
    for end_time, recorded in zip(PHASE_END_TIMES, zip(*runs)):
        outcomes = [simulate_until(schedsim, case, seed, end_time) for seed in SEEDS]
        for outcome in outcomes:
            if outcome.first_batch not in recorded_batches:
                return f"first batch: expected {recorded_batches[0]}, got {outcome.first_batch}"
        costs = [phase["hourlyCost"] for phase in recorded]
        mean_cost = statistics.mean(outcome.hourly_cost for outcome in outcomes)
        if not min(costs) * (1 - COST_TOLERANCE) <= mean_cost <= max(costs) * (1 + COST_TOLERANCE):
            return f"hourly cost at {end_time}: recorded {costs}, mean {mean_cost:.4f}"
        pending_counts = [sum(phase["pendingPods"].values()) for phase in recorded]
        mean_pending_count = statistics.mean(outcome.pending_count for outcome in outcomes)
        if not min(pending_counts) <= round(mean_pending_count) <= max(pending_counts):
            return (f"pending pods at {end_time}: recorded {pending_counts}, "
                    f"mean {mean_pending_count}")
    return None


def measure_cost_error(schedsim: str, case: Path) -> float:
    """Returns the relative error of the mean hourly cost at the end of the last phase."""
    runs = [run["phases"] for run in read_runs(case)]
    expected: float = statistics.mean(phases[-1]["hourlyCost"] for phases in runs)
    end_time = PHASE_END_TIMES[len(runs[0]) - 1]
    actual = statistics.mean(simulate_until(schedsim, case, seed, end_time).hourly_cost
                             for seed in SEEDS)
    return (actual - expected) / expected if expected else float(actual > 0)


def main() -> None:
    roots = [Path(argument) for argument in sys.argv[2:]] or [CASE_DIRECTORY]
    cases = [case for root in roots
             for case in (sorted(root.glob("*.yaml")) if root.is_dir() else [root])]
    failure_count = 0
    cost_errors = []
    for case in cases:
        try:
            mismatch = find_mismatch(sys.argv[1], case)
            if read_runs(case):
                cost_errors.append(abs(measure_cost_error(sys.argv[1], case)))
        except subprocess.CalledProcessError as error:
            mismatch = error.stderr.strip() or str(error)
        except (subprocess.TimeoutExpired, sqlite3.Error) as error:
            mismatch = str(error)
        if mismatch:
            failure_count += 1
            print(f"{case.stem}: {mismatch[:400]}")
    print(f"{len(cases) - failure_count}/{len(cases)} cases agree")
    if cost_errors:
        print(f"absolute error of the final cost: mean {statistics.mean(cost_errors):.1%}, "
              f"median {statistics.median(cost_errors):.1%}, maximum {max(cost_errors):.1%}")
    sys.exit(bool(failure_count) or not cases)


if __name__ == "__main__":
    main()
