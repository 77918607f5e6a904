#!/usr/bin/env python3
"""Records random cases against the real Kueue, twice each, for check_kueue.py.

A recording keeps the steps before the first one on which the two runs differ, or which a tie
decides. A case with too few such steps is set aside.
"""
from __future__ import annotations

import argparse
import itertools
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from control_plane import ApiError, ControlPlane, Object
from kueue.cases import FAMILIES, CaseGenerator, make_configuration
from kueue.decisions import count_agreeing_steps, count_unambiguous_steps
from kueue.designed_cases import DESIGNED_CASES
from kueue.installation import Installation
from kueue.observer import Observer
from kueue.runner import Runner
from workloads.recordings import SUFFIX, write_recording

CONCURRENT_RUN_COUNT = 14
DUMP_STEP_INDEX = 8  # in every third case
MIN_STEP_COUNT = 6
Case = tuple[str, int]


def parse_cases(text: str) -> list[Case]:
    family, first, end = text.split(":")
    return [(family, seed) for seed in range(int(first), int(end))]


def run_case(plane: ControlPlane, observer: Observer, case: Case, run: int) -> list[Object]:
    family, seed = case
    runner = Runner(plane, observer, f"{family}-{seed}-run{run}",
                    "waitForPodsReady" in FAMILIES[family].settings)
    steps = (DESIGNED_CASES[family]() if family in DESIGNED_CASES
             else CaseGenerator(family, seed).make_steps())
    try:
        return runner.run_steps(steps, DUMP_STEP_INDEX if run == 0 and seed % 3 == 0 else None)
    except (ApiError, TimeoutError) as error:  # such as an endless cycle of preemptions
        print(f"{family}-{seed}: run {run} failed: {error}", flush=True)
        return []


def save_case(directory: Path, case: Case, first: list[Object], second: list[Object]) -> None:
    name = f"{case[0]}-{case[1]}"
    agreeing_count = count_agreeing_steps(first, second)
    unambiguous_count = count_unambiguous_steps(first)
    entries = first[:min(agreeing_count, unambiguous_count)]
    is_kept = len(entries) >= MIN_STEP_COUNT
    if is_kept:
        entries[0]["configuration"] = make_configuration(FAMILIES[case[0]])
        write_recording(directory / (name + SUFFIX), entries)
    print(f"{name}: {'recorded' if is_kept else 'set aside'}; of {len(first)} steps, "
          f"{agreeing_count} agree and {unambiguous_count} are unambiguous", flush=True)


def record_cases(plane: ControlPlane, observer: Observer, cases: list[Case],
                 directory: Path) -> None:
    """`cases` share a Configuration. blockAdmission affects the whole cluster."""
    is_blocking = FAMILIES[cases[0][0]].settings.get("waitForPodsReady", {}).get("blockAdmission")
    with ThreadPoolExecutor(1 if is_blocking else CONCURRENT_RUN_COUNT) as pool:
        runs = [[pool.submit(run_case, plane, observer, case, run) for run in range(2)]
                for case in cases]
        for case, (first, second) in zip(cases, runs):
            save_case(directory, case, first.result(), second.result())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("executable", type=Path, help="Kueue's manager")
    parser.add_argument("components", type=Path, help="config/components of Kueue's source")
    parser.add_argument("output_directory", type=Path)
    parser.add_argument("cases", nargs="+", type=parse_cases, metavar="FAMILY:FIRST_SEED:END_SEED",
                        help="families: " + ", ".join(FAMILIES))
    arguments = parser.parse_args()
    with ControlPlane() as plane:
        installation = Installation(plane, arguments.executable, arguments.components)
        plane.start_controllers("job", "garbagecollector")
        observer = None
        for configuration, cases in itertools.groupby(
                itertools.chain(*arguments.cases),
                lambda case: make_configuration(FAMILIES[case[0]])):
            installation.start_manager(configuration)
            observer = observer or Observer(plane)
            observer.reset_log_offset()
            record_cases(plane, observer, list(cases), arguments.output_directory)


if __name__ == "__main__":
    main()
