#!/usr/bin/env python3
"""Writes random drafts for record.py, one for each family and seed."""
from __future__ import annotations

import argparse
import json
from pathlib import Path

import yaml
from generators.dra.draft import DraDraft
from generators.dra.features import FeatureDraft
from generators.dra.lifecycle import LifecycleDraft
from generators.draft import Draft
from generators.rng import FAMILIES

DEVICE_FAMILIES: dict[str, type[DraDraft | LifecycleDraft | FeatureDraft]] = {
    "dra": DraDraft, "dra-lifecycle": LifecycleDraft, "dra-features": FeatureDraft}
DEFAULT_FAMILIES = [*FAMILIES, "dra", "dra-lifecycle"]  # dra-features needs Kubernetes 1.36


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path)
    parser.add_argument("first_seed", type=int)
    parser.add_argument("last_seed", type=int)
    parser.add_argument("families", nargs="*", default=DEFAULT_FAMILIES,
                        help=" ".join([*FAMILIES, *DEVICE_FAMILIES]))
    args = parser.parse_args()
    if unknown := set(args.families) - {*FAMILIES, *DEVICE_FAMILIES}:
        parser.error(f"no such family: {', '.join(sorted(unknown))}")
    args.directory.mkdir(parents=True, exist_ok=True)
    for family in args.families:
        for seed in range(args.first_seed, args.last_seed + 1):
            draft = Draft(family, seed) if family in FAMILIES else DEVICE_FAMILIES[family](seed)
            without_aliases = json.loads(json.dumps(draft.build_documents()))
            text = yaml.safe_dump_all(without_aliases, sort_keys=False)
            (args.directory / f"{family}-{seed}.yaml").write_text(text)


if __name__ == "__main__":
    main()
