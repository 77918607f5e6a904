#!/usr/bin/env python3
"""Runs schedsim on recorded cases and compares it with the real scheduler's answers.

Prints the first difference of each case, and exits 0 only if there is none. A case in a
directory named 1.NN is run with `--kubernetes-version 1.NN`.
"""
from __future__ import annotations

import argparse
import re
import sqlite3
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from case_files import RECORDED, Answer, find_cases

# What is compared, schedsim's value and the real one. A comparison may rely on those before it.
Comparisons = Iterator[tuple[str, object, object]]

IS_POD = "namespace || '/' || pod = ?"
TIMEOUT_SECONDS = 60


def list_pods_with_status(db: sqlite3.Connection, status: str) -> list[str]:
    rows = db.execute("SELECT namespace || '/' || name FROM pods WHERE status = ?", [status])
    return sorted(name for name, in rows)


def drop_zero_scores(scores: dict[str, int]) -> dict[str, int]:
    return {plugin: score for plugin, score in scores.items() if score}


def compare_scores(db: sqlite3.Connection, seq: int, real: Answer) -> Comparisons:
    simulated: dict[str, dict[str, int]] = {}
    for node, plugin, score in db.execute(
            "SELECT node, plugin, score FROM scores WHERE seq = ?", [seq]):
        simulated.setdefault(node, {})[plugin] = score
    yield "nodes scored by only one of the two", sorted(simulated.keys()
                                                        ^ real["scores"].keys()), []
    for node, scores in real["scores"].items():
        yield f"scores of {node}", drop_zero_scores(simulated[node]), drop_zero_scores(
            dict(zip(real["plugins"], scores)))


def compare_placed(db: sqlite3.Connection, real: Answer) -> Comparisons:
    rows = db.execute("SELECT seq, time, node, evaluated_nodes, feasible_nodes FROM placements"
                      f" WHERE {IS_POD}", [real["pod"]]).fetchall()
    yield "placements", len(rows), 1
    seq, time, node, evaluated, feasible = rows[0]
    is_within_tolerance = 0 <= int(time) - real["time"] <= real.get("max_delay", 0)
    yield "second of placement", real["time"] if is_within_tolerance else int(time), real["time"]
    yield "feasible nodes", feasible, real["feasible"]
    yield "evaluated nodes", evaluated, real["evaluated"]
    if real["scores"]:
        yield from compare_scores(db, seq, real)
    yield "node", node, real["node"]
    if "devices" in real:
        rows = db.execute("SELECT request, driver, pool, device FROM device_allocations"
                          f" WHERE {IS_POD}", [real["pod"]]).fetchall()
        yield "devices", sorted(map(list, rows)), real["devices"]


def compare_unschedulable(db: sqlite3.Connection, real: Answer) -> Comparisons:
    first = db.execute("SELECT CAST(time AS INTEGER), message FROM attempts"
                       f" WHERE node IS NULL AND {IS_POD} ORDER BY seq", [real["pod"]]).fetchone()
    yield "first failure", first, (real["time"], real["message"])


def compare_preempted(db: sqlite3.Connection, real: Answer) -> Comparisons:
    rows = db.execute("SELECT node, victim_namespace || '/' || victim FROM preemptions"
                      f" WHERE {IS_POD}", [real["pod"]])
    yield "victims", sorted(rows), sorted((real["node"], victim) for victim in real["victims"])


def compare_rejected(db: sqlite3.Connection, real: Answer) -> Comparisons:
    yield "rejected by admission", real["pod"] in list_pods_with_status(db, "rejected"), True


def compare_end(db: sqlite3.Connection, real: Answer) -> Comparisons:
    for status in ("pending", "gated"):
        yield f"{status} pods", list_pods_with_status(db, status), real[status]


COMPARE = {"placed": compare_placed, "unschedulable": compare_unschedulable,
           "preempted": compare_preempted, "rejected": compare_rejected, "end": compare_end}


def compare_answers(db: sqlite3.Connection, answers: list[Answer]) -> tuple[int, str]:
    for matched, answer in enumerate(answers):
        for subject, simulated, real in COMPARE[answer["is"]](db, answer):
            if simulated != real:
                return matched, (f"{answer['time']}s {answer.get('pod', 'end')}: {subject}\n"
                                 f"  schedsim: {simulated}\n  real:     {real}")
    placed, = db.execute("SELECT count(*) FROM placements").fetchone()
    if placed != sum(answer["is"] == "placed" for answer in answers):
        return len(answers) - 1, "schedsim placed pods that the real scheduler did not"
    return len(answers), ""


def get_version_flags(case_input: Path) -> list[str]:
    directory_name = case_input.absolute().parent.name
    is_version = re.fullmatch(r"1\.\d\d", directory_name)
    return ["--kubernetes-version", directory_name] if is_version else []


def check_case(schedsim: str, case_input: Path, answers: list[Answer]) -> tuple[int, str]:
    """Returns how many answers matched before the first difference, and that difference."""
    with tempfile.TemporaryDirectory() as temporary_directory:
        results = Path(temporary_directory, "run.db")
        completed = subprocess.run([
            schedsim, "run", case_input, "-o", results, "--record", "scores", "--until",
            f"{answers[-1]['time'] + 1}s", *get_version_flags(case_input)],
            capture_output=True, text=True, timeout=TIMEOUT_SECONDS)
        if completed.returncode:
            return 0, f"exit {completed.returncode}: {completed.stderr.strip()}"
        with closing(sqlite3.connect(results)) as db:
            return compare_answers(db, answers)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("schedsim", help="the program to check")
    parser.add_argument("paths", type=Path, nargs="*", default=[RECORDED],
                        help="directories of cases, or their inputs (default: the recorded cases)")
    args = parser.parse_args()
    cases = [case for path in args.paths for case in find_cases(path)]
    agreed = matched = total = 0
    for case in cases:
        answers = case.read_answers()
        count, difference = check_case(args.schedsim, case.input, answers)
        matched += count
        total += len(answers)
        if difference:
            print(f"{case.directory.name}/{case.name}: {difference}")
        else:
            agreed += 1
    print(f"{agreed}/{len(cases)} cases agree; "
          f"{matched}/{total} answers matched before a first difference")
    sys.exit(0 if cases and agreed == len(cases) else 1)


if __name__ == "__main__":
    main()
