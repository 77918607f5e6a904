"""A recorded case on disk: NAME.yaml.gz, the input, and NAME.jsonl.gz, the real answers."""
from __future__ import annotations

import gzip
import json
from pathlib import Path
from typing import Any, NamedTuple

Answer = dict[str, Any]

RECORDED = Path(__file__).parent / "cases"
INPUT_SUFFIX, ANSWERS_SUFFIX = ".yaml.gz", ".jsonl.gz"


class Case(NamedTuple):
    directory: Path
    name: str

    @property
    def input(self) -> Path:
        return self.directory / (self.name + INPUT_SUFFIX)

    @property
    def _answers_file(self) -> Path:
        return self.directory / (self.name + ANSWERS_SUFFIX)

    def read_answers(self) -> list[Answer]:
        with gzip.open(self._answers_file, "rt") as lines:
            return [json.loads(line) for line in lines]

    def write(self, input_text: str, answers: list[Answer]) -> None:
        lines = "".join(json.dumps(answer, separators=(",", ":")) + "\n" for answer in answers)
        for path, text in ((self.input, input_text), (self._answers_file, lines)):
            path.write_bytes(gzip.compress(text.encode(), mtime=0))


def find_cases(path: Path) -> list[Case]:
    """Returns the cases under a directory, or the one whose input is at `path`."""
    inputs = sorted(path.rglob("*" + INPUT_SUFFIX)) if path.is_dir() else [path]
    return [Case(each.parent, each.name.removesuffix(INPUT_SUFFIX)) for each in inputs]
