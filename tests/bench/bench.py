#!/usr/bin/env python3
"""Measures schedsim against its goals for speed and memory. README.md gives the method."""
from __future__ import annotations

import argparse
import statistics
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "oracle"))
from benchmarks import ENGINE_RATIO, INPUTS, BENCHMARKS, Bench, Figure  # noqa: E402

MIN_NODES = 20


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("names", nargs="*", default=list(BENCHMARKS), metavar="NAME", help=" ".join(BENCHMARKS))
    add("--schedsim", type=Path, default="build/schedsim")
    add("--bare-parse", type=Path, default="build/tests/bench/bare_parse")
    add("--nodes", type=int, default=5000, help="scales every input")
    add("--seed", type=int, default=1)
    add("--repeats", type=int, default=5, help="how many runs each median is taken of")
    add("--real", choices=["once", "always", "never"], default="once",
        help="when to time the real scheduler; its times are kept until the machine boots")
    add("--inputs", type=Path, metavar="DIR", help="keep the inputs there, and use them again")
    add("--write", type=Path, metavar="DIR", help="only write the inputs")
    add("--check", action="store_true", help="exit 1 if a goal is missed")
    args = parser.parse_args()
    if unknown := set(args.names) - (set(INPUTS) if args.write else set(BENCHMARKS)):
        parser.error(f"no such benchmark: {', '.join(sorted(unknown))}")
    if args.nodes < MIN_NODES or args.repeats < 1:
        parser.error(f"expected at least {MIN_NODES} nodes and one repeat")
    return args


def format_figure(figure: Figure) -> str:
    number = f"{figure.value:.0f}" if figure.value >= 100 else f"{figure.value:.3g}"
    goal = f"at least {figure.minimum:g}" if figure.minimum else f"at most {figure.maximum:g}"
    return f"{number} {figure.name}" + (f" (MISSED: {goal})" if figure.is_missed else "")


def measure_all(bench: Bench, names: list[str]) -> list[Figure]:
    all_figures = []
    for name in names:
        # In a process of its own, or the memory that it took would count in later ones' peaks.
        with ProcessPoolExecutor(1) as process:
            figures = process.submit(BENCHMARKS[name], bench, name).result()
        print(f"{name:<18}" + ", ".join(map(format_figure, figures)), flush=True)
        all_figures += figures
    if ratios := [figure.value for figure in all_figures if figure.name == ENGINE_RATIO]:
        print(f"{ENGINE_RATIO}: worst {min(ratios):.0f}, "
              f"geometric mean {statistics.geometric_mean(ratios):.0f}")
    return all_figures


def main() -> None:
    args = parse_arguments()
    with tempfile.TemporaryDirectory() as temporary_directory:
        bench = Bench(args.write or args.inputs
                      or Path(temporary_directory), args.schedsim.resolve(),
                      args.bare_parse.resolve(), args.nodes, args.seed, args.repeats, args.real)
        bench.directory.mkdir(parents=True, exist_ok=True)
        if args.write:
            for name in args.names:
                print(bench.write_input(name))
        elif any(figure.is_missed for figure in measure_all(bench, args.names)) and args.check:
            sys.exit(1)


if __name__ == "__main__":
    main()
