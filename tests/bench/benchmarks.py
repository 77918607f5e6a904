"""Each benchmark: its inputs, what is measured on them, and the goals."""
from __future__ import annotations

import json
import statistics
import tempfile
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from random import Random
from typing import NamedTuple

from autoscaled import make_autoscaled_deployments, make_plain_deployments
from combinations import COMBINATIONS
from control_plane import Object
from controlled import CONTROLLED
from days import make_day
from devices import DEVICE_FEATURES, make_device_sizing
from dumps import generate_dump
from features import FEATURES, make_steady_sizing, make_timed_sizing
from karpenter_week import make_karpenter_week
from library import time_metric_reads, time_run
from long_runs import FINISHED_PODS, make_rollouts
from measure import Process, Run, measure_process, measure_median_run
from objects import format_block_documents, format_documents
from planning import (make_audit_log, make_drill_input, make_fit_input, make_instance_types_input,
                      make_size_input)
from queue_month import DESIGNS, make_queue_month
from real import get_real_times
from workloads import WORKLOADS, Workload, make_services

ENGINE_RATIO = "engine x"


class Figure(NamedTuple):
    name: str
    value: float
    minimum: float = 0
    maximum: float = float("inf")

    @property
    def is_missed(self) -> bool:
        return not self.minimum <= self.value <= self.maximum


@dataclass
class Bench:
    directory: Path  # inputs that are already here are used again
    schedsim: Path
    bare_parse: Path
    nodes: int
    seed: int
    repeats: int
    real: str  # see real_times

    def get_label(self, name: str) -> str:
        return f"{name}-{self.nodes}-{self.seed}"

    def make_rng(self, name: str) -> Random:
        return Random(f"{name}/{self.seed}")

    def make_workload(self, name: str) -> Workload:
        return WORKLOADS[name](self.nodes, self.make_rng(name))

    def write_input(self, name: str) -> Path:
        suffix = "json" if name.startswith(("dump-json", "audit")) else "yaml"
        path = self.directory / f"{self.get_label(name)}.{suffix}"
        if not path.exists():
            unfinished = path.with_suffix(".part")
            with unfinished.open("w") as file:
                file.writelines(INPUTS[name](self))
            unfinished.rename(path)
        return path.resolve()

    def run(self, name: str, pending: int = 0) -> Run:
        run = measure_median_run(self.schedsim, self.write_input(name), self.repeats)
        require_equal(f"pending pods in {name}", run.pending, pending)
        return run

    def run_command(self, *arguments: str | Path) -> Process:
        """The run with the median time, in an empty directory."""
        runs = []
        for _ in range(self.repeats):
            with tempfile.TemporaryDirectory() as temporary_directory:
                runs.append(
                    measure_process(self.schedsim, *arguments, directory=temporary_directory))
        return sorted(runs, key=lambda run: run.seconds)[len(runs) // 2]

    def time_bare_parse(self, name: str) -> float:
        path = self.write_input(name)
        return statistics.median(measure_process(self.bare_parse, path.suffix[1:], path).seconds
                                 for _ in range(self.repeats))


def require_equal(subject: str, actual: float, expected: float) -> None:
    """Exits unless `actual` equals `expected`: the time of a wrong result is meaningless."""
    if actual != expected:
        raise SystemExit(f"{subject}: got {actual:.0f}, expected {expected:.0f}")


def format_workload(name: str, bench: Bench) -> Iterable[str]:
    return format_documents(bench.make_workload(name).objects())


def format_block_workload(name: str, bench: Bench) -> Iterable[str]:
    return format_block_documents(bench.make_workload(name).objects())


def format_controlled_workload(name: str, bench: Bench) -> Iterable[str]:
    return format_documents(CONTROLLED[name](bench.nodes, bench.make_rng(name)))


def format_feature(name: str, make_objects: Callable[[int, Random], Iterable[Object]],
                   bench: Bench) -> Iterable[str]:
    return format_documents(make_objects(2 * bench.nodes // 5, bench.make_rng(name)))


def format_combination(name: str, divisor: int, bench: Bench) -> Iterable[str]:
    size = 2 * bench.nodes // 5 // divisor
    return format_documents(COMBINATIONS[name].make_objects(size, bench.make_rng(name)))


def format_finished_pods(name: str, pods_per_node: int, bench: Bench) -> Iterable[str]:
    return format_documents(FINISHED_PODS[name](pods_per_node * bench.nodes))


FEATURE_INPUTS = {**FEATURES, "plain": make_plain_deployments, "size-steady": make_steady_sizing,
                  "size-timed": make_timed_sizing, **DEVICE_FEATURES,
                  "size-devices": make_device_sizing}


def generate_queue_month(name: str, jobs_per_node: int, bench: Bench) -> Iterable[str]:
    return format_documents(
        make_queue_month(DESIGNS[name], jobs_per_node * bench.nodes, bench.make_rng(name)))


INPUTS: dict[str, Callable[[Bench], Iterable[str]]] = {
    **{name: partial(format_workload, name) for name in WORKLOADS},
    **{f"{name}-block": partial(format_block_workload, name) for name in WORKLOADS},
    **{name: partial(format_controlled_workload, name) for name in CONTROLLED},
    **{name: partial(format_feature, name, make) for name, make in FEATURE_INPUTS.items()},
    **{f"{name}-pods": partial(format_finished_pods, name, 100) for name in FINISHED_PODS},
    **{f"{name}-pods-half": partial(format_finished_pods, name, 50) for name in FINISHED_PODS},
    **{name + suffix: partial(format_combination, name, divisor)
       for name in COMBINATIONS for suffix, divisor in (("", 1), ("-tenth", 10))},
    "rollouts": lambda b: format_documents(make_rollouts(2 * b.nodes // 5)),
    "rollouts-tenth": lambda b: format_documents(make_rollouts(b.nodes // 25)),
    "day": lambda b: format_documents(make_day(b.nodes, 200 * b.nodes, .6, b.make_rng("day"))),
    "day-tenth": lambda b: format_documents(make_day(b.nodes, 20 * b.nodes, .06,
                                                     b.make_rng("day"))),
    "day-block": lambda b: format_block_documents(
        make_day(b.nodes, 200 * b.nodes, .6, b.make_rng("day"))),
    "day-block-tenth": lambda b: format_block_documents(
        make_day(b.nodes, 20 * b.nodes, .06, b.make_rng("day"))),
    "backlog": lambda b: format_documents(
        make_day(b.nodes // 10, 20 * b.nodes, 1.15, b.make_rng("backlog"))),
    "backlog-calm": lambda b: format_documents(
        make_day(b.nodes // 10, 20 * b.nodes, .6, b.make_rng("backlog"))),
    "dump-yaml": lambda b: generate_dump(b.nodes, b.make_rng("dump"), "yaml"),
    "dump-json": lambda b: generate_dump(b.nodes, b.make_rng("dump"), "json"),
    "tiny": lambda b: format_documents(make_services(10, b.make_rng("tiny")).objects()),
    "huge": lambda b: format_documents(make_services(10 * b.nodes, b.make_rng("huge")).objects()),
    "drill": lambda b: format_documents(make_drill_input(b.nodes // 5, b.make_rng("drill"))),
    "size": lambda b: format_documents(make_size_input(b.nodes // 5, b.make_rng("size"))),
    "types": lambda b: format_documents(make_instance_types_input(2 * b.nodes,
                                                                  b.make_rng("types"))),
    "fit": lambda b: format_documents(make_fit_input(b.nodes // 5, b.make_rng("fit"))),
    "autoscaled-week": lambda b: format_documents(
        make_autoscaled_deployments(b.nodes // 5, b.make_rng("autoscaled-week"))),
    "autoscaled-plain": lambda b: format_documents(
        make_plain_deployments(b.nodes // 5, b.make_rng("autoscaled-plain"))),
    "karpenter-week": lambda b: format_documents(
        make_karpenter_week(b.nodes // 5, b.make_rng("karpenter-week"))),
    **{name + suffix: partial(generate_queue_month, name, jobs_per_node)
       for name in DESIGNS for suffix, jobs_per_node in (("", 20), ("-tenth", 2))},
    "audit": lambda b: make_audit_log(20 * b.nodes, b.nodes),
    "audit-tenth": lambda b: make_audit_log(2 * b.nodes, b.nodes), }


def get_time_figures(run: Run) -> list[Figure]:
    return [Figure("whole s", run.whole), Figure("engine s", run.engine)]


def compare_with_real(bench: Bench, name: str) -> list[Figure]:
    work = bench.make_workload(name)
    run = bench.run(name, work.unschedulable)
    require_equal(f"placements in {name}", run.placements, work.placements)
    block = bench.run(f"{name}-block", work.unschedulable)
    require_equal(f"placements in {name}-block", block.placements, work.placements)
    figures = [Figure("pods", len(work.pending)), *get_time_figures(run),
               Figure("block whole s", block.whole)]
    if real := get_real_times(bench.get_label(name), work, bench.real):
        figures += [Figure("real stack s", real.stack), Figure("real algorithm s", real.algorithm),
                    Figure(ENGINE_RATIO, real.algorithm / run.engine, minimum=500),
                    Figure("whole x", real.stack / run.whole, minimum=300),
                    Figure("block whole x", real.stack / block.whole)]
    return figures


def compare_with_services(bench: Bench, name: str) -> list[Figure]:
    run, base = bench.run(name), bench.run("services")
    cost = run.engine / run.attempts
    return [
        Figure("attempts", run.attempts), *get_time_figures(run),
        Figure("us an attempt", cost * 1e6),
        Figure("x services", cost / (base.engine / base.attempts), maximum=5)]


def measure_day(maximum: float, bench: Bench, name: str) -> list[Figure]:
    run, tenth, bare = bench.run(name), bench.run(f"{name}-tenth"), bench.time_bare_parse(name)
    return [
        Figure("pods", run.placements), *get_time_figures(run),
        Figure("bare s", bare),
        Figure("x bare", run.whole / bare, maximum=maximum),
        Figure("MiB", run.peak_mib, maximum=600),
        Figure("x a tenth", run.whole / tenth.whole, maximum=12)]


def measure_backlog(bench: Bench, name: str) -> list[Figure]:
    run, calm = bench.run(name), bench.run("backlog-calm")
    return [Figure("pods", run.placements), *get_time_figures(run),
            Figure("x at 60%", run.whole / calm.whole, maximum=10),
            Figure("database x at 60%", run.database_bytes / calm.database_bytes, maximum=2)]


def measure_loading(maximum: float, bench: Bench, name: str) -> list[Figure]:
    run, bare = bench.run(name), bench.time_bare_parse(name)
    return [
        Figure("MB",
               bench.write_input(name).stat().st_size / 1e6),
        Figure("whole s", run.whole),
        Figure("load s", run.load),
        Figure("bare s", bare),
        Figure("x bare", run.load / bare, maximum=maximum),
        Figure("MiB", run.peak_mib, maximum=300)]


def measure_tiny(bench: Bench, name: str) -> list[Figure]:
    return [Figure("whole ms", bench.run(name).whole * 1000, maximum=20)]


def measure_huge(bench: Bench, name: str) -> list[Figure]:
    run = bench.run(name)
    return [Figure("pods", run.placements), *get_time_figures(run),
            Figure("us an attempt", run.engine / run.attempts * 1e6)]


def measure_planning(flags: list[str], maximum: float, bench: Bench, name: str) -> list[Figure]:
    plain = bench.run_command("run", bench.write_input(name), "-o", "run.db").seconds
    seconds = bench.run_command(name, bench.write_input(name), *flags).seconds
    return [Figure("whole s", seconds), Figure("a run s", plain),
            Figure("x a run", seconds / plain, maximum=maximum)]


def measure_instance_types(bench: Bench, name: str) -> list[Figure]:
    process = bench.run_command("size", bench.write_input(name), "--quiet")
    return [Figure("whole s", process.seconds, maximum=10), Figure("MiB", process.peak_mib)]


def measure_autoscaled_week(bench: Bench, name: str) -> list[Figure]:
    week = bench.run_command("run", bench.write_input(name), "--until", "7d", "-o", "run.db",
                             "--json")
    plain = bench.run_command("run", bench.write_input("autoscaled-plain"), "-o", "run.db",
                              "--json")
    week_pods, plain_pods = (json.loads(run.output)["metrics"]["pods"] for run in (week, plain))
    ratio = (week.seconds / week_pods) / (plain.seconds / plain_pods)
    return [Figure("pods", week_pods), Figure("whole s", week.seconds),
            Figure("x plain, a pod", ratio, maximum=5)]


def measure_queue_month(bench: Bench, name: str) -> list[Figure]:
    month, tenth = (bench.run_command("run", bench.write_input(name + suffix), "--until", until,
                                      "-o", "run.db", "--quiet")
                    for suffix, until in (("", "30d"), ("-tenth", "3d")))
    return [Figure("whole s", month.seconds, maximum=10),
            Figure("x tenth", month.seconds / tenth.seconds, maximum=12)]


def measure_karpenter_week(bench: Bench, name: str) -> list[Figure]:
    week = bench.run_command("run", bench.write_input(name), "--until", "7d", "-o", "run.db",
                             "--json")
    return [Figure("pods", json.loads(week.output)["metrics"]["pods"]),
            Figure("whole s", week.seconds, maximum=30)]


def measure_fit(bench: Bench, name: str) -> list[Figure]:
    process = bench.run_command(name, bench.write_input(name), "--workload", "extra", "--json")
    return [Figure("more pods", json.loads(process.output)["fits"]),
            Figure("whole ms", process.seconds * 1000, maximum=25_000 / 150)]


def measure_sweep(bench: Bench, name: str) -> list[Figure]:
    one, two = (bench.run_command(name, bench.write_input("drill"), "--seeds", "20", "--jobs",
                                  jobs).seconds
                for jobs in "12")
    return [Figure("on one core s", one), Figure("on two s", two),
            Figure("x faster", one / two, minimum=1.8)]


def measure_audit_import(bench: Bench, name: str) -> list[Figure]:
    whole, tenth = (bench.run_command("import", name, bench.write_input(log), "-o", "in.yaml",
                                      "--quiet")
                    for log in (name, "audit-tenth"))
    bare = bench.time_bare_parse(name)
    return [Figure("MB", bench.write_input(name).stat().st_size / 1e6),
            Figure("whole s", whole.seconds),
            Figure("bare s", bare), Figure("x bare", whole.seconds / bare, maximum=2),
            Figure("MiB", whole.peak_mib), Figure("MiB for a tenth", tenth.peak_mib)]


def run_for_pod_count(bench: Bench, name: str) -> tuple[Process, int]:
    process = bench.run_command("run", bench.write_input(name), "-o", "run.db", "--json", "--quiet")
    return process, json.loads(process.output)["metrics"]["pods"]


def measure_feature(bench: Bench, name: str) -> list[Figure]:
    (run, pod_count), (plain, plain_count) = (run_for_pod_count(bench, input_name)
                                              for input_name in (name, "plain"))
    ratio = (run.cpu_seconds / pod_count) / (plain.cpu_seconds / plain_count)
    return [Figure("pods", pod_count), Figure("CPU s", run.cpu_seconds),
            Figure("x plain, a pod", ratio, maximum=5)]


def run_combination(bench: Bench, name: str, suffix: str) -> tuple[Process, int]:
    """Returns the timed process, and its pod count."""
    _, command, flags, hours = COMBINATIONS[name]
    database = bench.directory.resolve() / "combination.db"
    arguments: list[str | Path] = [command, bench.write_input(name + suffix), *flags, "--quiet",
                                   *(["--until", f"{hours}h"] if hours else [])]
    process = bench.run_command(*arguments, "-o", database)
    output = measure_process(bench.schedsim, "query", database, "SELECT count(*) FROM pods",
                             "--format", "csv").output
    if command == "upgrade":  # With -o, it also simulates other surges.
        process = bench.run_command(*arguments)
    return process, int(output.split()[-1])


def measure_combination(bench: Bench, name: str) -> list[Figure]:
    (run, pod_count), (tenth, _) = (run_combination(bench, name, suffix)
                                    for suffix in ("", "-tenth"))
    plain, plain_count = run_for_pod_count(bench, "plain")
    ratio = (run.cpu_seconds / pod_count) / (plain.cpu_seconds / plain_count)
    figures = [Figure("pods", pod_count), *get_growth_figures(run.cpu_seconds, tenth.cpu_seconds),
               Figure("x plain, a pod", ratio, maximum=5)]
    _, command, flags, hours = COMBINATIONS[name]
    if command == "run":
        figures.append(Figure("library CPU s", time_run(
            bench.schedsim.with_name("libschedsim.so"), bench.write_input(name), flags, hours)))
    return figures


def measure_command(input_name: str, arguments: list[str], maximum: float, bench: Bench,
                    _: str) -> list[Figure]:
    plain = run_for_pod_count(bench, input_name)[0].cpu_seconds
    seconds = bench.run_command(*arguments, bench.write_input(input_name), "--quiet").cpu_seconds
    return [Figure("CPU s", seconds), Figure("x a run", seconds / plain, maximum=maximum)]


def measure_bytes_per_pod(bench: Bench, name: str) -> float:
    """Returns the growth of the peak memory with each finished pod."""
    (whole, pod_count), (half, half_count) = (run_for_pod_count(bench, input_name)
                                              for input_name in (name, f"{name}-half"))
    return (whole.peak_mib - half.peak_mib) * 2**20 / (pod_count - half_count)


def measure_finished_pods(bench: Bench, name: str) -> list[Figure]:
    size, stream_size = (measure_bytes_per_pod(bench, source) for source in (name, "stream-pods"))
    return [Figure("bytes a pod", size), Figure("x a stream", size / stream_size, maximum=1)]


def get_growth_figures(seconds: float, tenth_seconds: float) -> list[Figure]:
    return [Figure("CPU s", seconds), Figure("x a tenth", seconds / tenth_seconds, maximum=12)]


def measure_rollouts(bench: Bench, name: str) -> list[Figure]:
    return get_growth_figures(*(run_for_pod_count(bench, input_name)[0].cpu_seconds
                                for input_name in (name, "rollouts-tenth")))


def measure_metric_reads(bench: Bench, _: str) -> list[Figure]:
    metrics = [b"pending", b"wait_p99", b"node_hours", b"mean_fragmentation", b"cost",
               b"gpu_fragmentation", b"sharing_zone", b"removed_unplaced", b"stuck_operations"]
    return get_growth_figures(*(
        time_metric_reads(bench.schedsim.with_name("libschedsim.so"),
                          bench.write_input("backlog-calm"), step_count, metrics)
        for step_count in (2 * bench.nodes, bench.nodes // 5)))


BENCHMARKS: dict[str, Callable[[Bench, str], list[Figure]]] = {
    **dict.fromkeys(WORKLOADS, compare_with_real),
    **dict.fromkeys(CONTROLLED, compare_with_services),
    **dict.fromkeys([*FEATURES, *DEVICE_FEATURES], measure_feature),
    **dict.fromkeys(COMBINATIONS, measure_combination),
    "drill-nodes": partial(measure_command, "plain", ["drill", "--lose", "node"], 5),
    "size-devices": partial(measure_command, "size-devices", ["size"], 20),
    "size-steady": partial(measure_command, "size-steady", ["size"], 20),
    "size-timed": partial(measure_command, "size-timed", ["size"], 100),
    **{f"{name}-pods": measure_finished_pods for name in FINISHED_PODS if name != "stream"},
    "rollouts": measure_rollouts,
    "metric-reads": measure_metric_reads,
    "day": partial(measure_day, 1.5),
    "day-block": partial(measure_day, 1.2),
    "backlog": measure_backlog,
    "dump-yaml": partial(measure_loading, 1.25),
    "dump-json": partial(measure_loading, 2),
    "tiny": measure_tiny,
    "huge": measure_huge,
    "drill": partial(measure_planning, ["--lose", "node"], 20),
    "size": partial(measure_planning, [], 50),
    "types": measure_instance_types,
    "autoscaled-week": measure_autoscaled_week,
    "karpenter-week": measure_karpenter_week,
    **dict.fromkeys(DESIGNS, measure_queue_month),
    "fit": measure_fit,
    "sweep": measure_sweep,
    "audit": measure_audit_import,
}
