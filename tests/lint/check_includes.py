#!/usr/bin/env python3
"""Checks the direction of #include lines between directories; see docs/architecture.md."""
from __future__ import annotations

import re
import sys
from collections.abc import Iterator
from pathlib import Path

# Path prefixes, lowest first. A file may include its own layer and those before it.
LAYERS = [
    "engine/base/", "engine/model/", "engine/cel/", "engine/cluster/", "engine/plugins/",
    "engine/scheduler/", "engine/apiserver/", "engine/controllers/", "engine/autoscaling/",
    "engine/simulation/",
    "sim/util/", "sim/load/", "sim/snapshot/", "sim/import/", "sim/metrics/", "sim/store/",
    "sim/simulation", "sim/analysis/", "sim/format/", "sim/api/", "sim/cli/",
]
# The parts of sim/ that may include any engine header. The others get ENGINE_DATA_LAYERS directly,
# and the rest through sim/simulation.h.
ENGINE_CLIENTS = ("sim/load/", "sim/metrics/", "sim/store/", "sim/simulation", "sim/api/")
ENGINE_DATA_LAYERS = ("engine/base/", "engine/model/", "engine/cel/")
# Each subdirectory of engine/controllers/ is one component, with headers private to it.
CONTROLLER_PATTERN = re.compile(r"engine/controllers/[^/]+/")
INCLUDE_PATTERN = re.compile(r'#\s*include "((?:engine|sim|tests)/[^"]+)"')


def find_layer_index(path: str) -> int | None:
    return next((index for index, prefix in enumerate(LAYERS) if path.startswith(prefix)), None)


def find_violation(source: str, header: str) -> str | None:
    """Returns why the file `source` may not include `header`, or None if it may."""
    source_index, header_index = find_layer_index(source), find_layer_index(header)
    if source_index is None or header_index is None:
        return f"{source if source_index is None else header} is in no layer"
    if header_index > source_index:
        return f"{LAYERS[header_index]} is above {LAYERS[source_index]}"
    controller = CONTROLLER_PATTERN.match(header)
    if controller and CONTROLLER_PATTERN.match(source) and not source.startswith(controller[0]):
        return f"{controller[0]} is another controller; use engine/apiserver/subresources.h"
    if (source.startswith("sim/") and not source.startswith(ENGINE_CLIENTS)
            and header.startswith("engine/") and not header.startswith(ENGINE_DATA_LAYERS)):
        return f"{LAYERS[source_index]} reaches the engine through sim/simulation.h"
    return None


def check_file(source: str) -> Iterator[str]:
    for line_number, line in enumerate(Path(source).read_text().splitlines(), 1):
        if (match := INCLUDE_PATTERN.match(line)) and (reason := find_violation(source, match[1])):
            yield f"{source}:{line_number}: may not include {match[1]}: {reason}"


def main() -> None:
    errors = [error for source in sys.argv[1:] for error in check_file(source)]
    sys.exit("\n".join(errors) or None)


if __name__ == "__main__":
    main()
