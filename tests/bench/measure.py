"""Runs a program and measures it."""
from __future__ import annotations

import json
import os
import sqlite3
import statistics
import subprocess
import tempfile
import time
from contextlib import closing
from pathlib import Path
from typing import NamedTuple


class Process(NamedTuple):
    output: bytes
    seconds: float
    cpu_seconds: float  # of its workers too
    peak_mib: float  # never less than this process's own, which a child inherits


class Run(NamedTuple):
    whole: float
    load: float
    engine: float
    peak_mib: float
    database_bytes: float
    attempts: float  # a pod's repeats of one failure may count as one
    placements: float
    pending: float


def measure_process(*command: str | Path, directory: str | None = None) -> Process:
    start_time = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, cwd=directory) as child:
        assert child.stdout
        output = child.stdout.read()
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode:
        raise subprocess.CalledProcessError(child.returncode, command)
    return Process(output, time.perf_counter() - start_time, usage.ru_utime + usage.ru_stime,
                   usage.ru_maxrss / 1024)


def run_once(schedsim: Path, source: Path) -> Run:
    with tempfile.TemporaryDirectory() as temporary_directory:
        results = Path(temporary_directory, "run.db")
        process = measure_process(schedsim, "run", source, "-o", results, "--json", "--quiet")
        timing = json.loads(process.output)["timing"]
        with closing(sqlite3.connect(results)) as db:
            counts = [db.execute(f"SELECT count(*) FROM {rows}").fetchone()[0]
                      for rows in ("attempts", "placements", "pods WHERE status = 'pending'")]
        return Run(process.seconds, timing["load_seconds"], timing["simulate_seconds"],
                   process.peak_mib, results.stat().st_size, *counts)


def measure_median_run(schedsim: Path, source: Path, repeats: int) -> Run:
    runs = [run_once(schedsim, source) for _ in range(repeats)]
    return Run(*(statistics.median(column) for column in zip(*runs)))
