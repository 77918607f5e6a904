"""A case on disk: NAME.yaml, the input, and NAME.json.gz, the runs of the real program."""
from __future__ import annotations

import gzip
import json
from pathlib import Path
from typing import Any

Run = dict[str, Any]


def read_runs(case: Path) -> list[Run]:
    """Returns the recorded runs of the input `case`, which may be none."""
    path = case.with_suffix(".json.gz")
    if not path.exists():
        return []
    runs: list[Run] = json.loads(gzip.decompress(path.read_bytes()))["runs"]
    return runs


def append_run(case: Path, program_version: str, run: Run) -> None:
    text = json.dumps({"program": program_version, "runs": [*read_runs(case), run]})
    case.with_suffix(".json.gz").write_bytes(gzip.compress(text.encode(), mtime=0))
