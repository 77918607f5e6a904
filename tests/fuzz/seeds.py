"""Writes a fuzzer's seed corpus (the tests' inputs) and dictionary (the names in its sources).

usage: seeds.py loader|cel OUTPUT_DIRECTORY
"""
from __future__ import annotations

import gzip
import re
import sys
import zlib
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
FORMS = [
    "apiVersion: v1\nitems:\n- &a {metadata: {name: a}}\n- {<<: *a, spec: {}}\nkind: NodeList\n",
    '{"kind": "NodeList", "apiVersion": "v1", "items": [{"metadata": {"name": "\\u0061"}}]}\n{}',
    '{"nodes": [{"metadata": {"name": "a"}}], "pods": [], "schedulerConfig": {"profiles": []}}',
]


def list_documents() -> Iterator[str]:
    yield from FORMS
    for path in [*ROOT.glob("scenarios/**/*.yaml"), *ROOT.glob("tests/**/*.yaml")]:
        yield path.read_text()
        yield from re.split(r"^---.*\n", path.read_text(), flags=re.MULTILINE)


def list_expressions() -> Iterator[str]:
    with gzip.open(ROOT / "tests/unit/engine/cel/upstream-answers.tsv.gz", "rt") as recording:
        for line in recording:
            yield line.split("\t")[0].replace("\\\\", "\\")


TARGETS = {
    "loader": (list_documents, ["sim/load/**/*.c", "engine/model/*.[ch]"]),
    "cel": (list_expressions, ["engine/cel/**/*.c"]),
}


def collect_words(patterns: list[str]) -> set[str]:
    sources = [path for pattern in patterns for path in ROOT.glob(pattern)]
    return {word for path in sources
            for word in re.findall(r'"([A-Za-z][\w./-]{1,50})"[,)}]', path.read_text())}


def main() -> None:
    list_inputs, source_patterns = TARGETS[sys.argv[1]]
    output_directory = Path(sys.argv[2])
    (output_directory / "corpus").mkdir(parents=True, exist_ok=True)
    for document in list_inputs():
        name = f"seed-{zlib.crc32(document.encode()):08x}"
        (output_directory / "corpus" / name).write_text(document)
    dictionary = "".join(f'"{word}"\n' for word in sorted(collect_words(source_patterns)))
    (output_directory / "words.txt").write_text(dictionary)


if __name__ == "__main__":
    main()
