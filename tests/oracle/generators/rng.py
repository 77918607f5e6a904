"""The families of drafts, and the random choices that make one."""
from __future__ import annotations

import random
from collections.abc import Sequence
from typing import Any, TypeVar

from control_plane import Object

Option = TypeVar("Option")

# How likely a family is to use each feature.
FAMILIES: dict[str, dict[str, float]] = {
    "resources": {"shapes": .6, "heavy": .6, "admission": .3, "churn": .15},
    "nodes": {"selector": .7, "taints": .6, "ports": .45, "images": .7},
    "spread": {"spread": .8, "selector": .25, "taints": .25, "services": 1, "churn": .15},
    "podaffinity": {"podaffinity": .7, "churn": .15},
    "profiles": {"config": 1, "shapes": .3, "selector": .3, "taints": .3, "spread": .2,
                 "podaffinity": .3, "services": 1},
    "preemption": {"priority": 1, "heavy": 1, "podaffinity": .12, "ports": .1, "spread": .12,
                   "taints": .15},
    "volumes": {"volumes": .8, "selector": .15, "churn": .1},
    "queue": {"gates": .25, "heavy": 1, "churn": .6, "nodeevents": .35, "selector": .35,
              "taints": .35, "podaffinity": .25, "spread": .25, "ports": .15},
    "sampling": {"large": 1, "selector": .35, "taints": .3, "spread": .3, "podaffinity": .2,
                 "churn": .1},
    "mixed": {"config": .5, "shapes": .3, "admission": .1, "selector": .25, "taints": .25,
              "ports": .1, "spread": .3, "podaffinity": .3, "services": 1, "gates": .1,
              "churn": .2, "nodeevents": .1},
    "owners": {"owners": .85, "config": .4, "services": 1, "selector": .2, "taints": .2,
               "spread": .1, "churn": .15},
    "provisioning": {"volumes": .6, "provisioning": 1, "selector": .25, "churn": .15},
}


class DraftRandom:
    """A random number generator that is determined by `family` and `seed`."""

    def __init__(self, family: str, seed: int) -> None:
        self._random = random.Random(f"{family}/{seed}")
        self._probabilities = FAMILIES.get(family, {})

    def has_feature(self, feature: str) -> bool:
        """Whether the family uses the feature at all."""
        return feature in self._probabilities

    def draw_feature(self, feature: str) -> bool:
        """Whether to use the feature this time."""
        return self.draw_bool(self._probabilities.get(feature, 0))

    def draw_bool(self, probability: float) -> bool:
        return self._random.random() < probability

    def draw_int(self, minimum: int, maximum: int) -> int:
        return self._random.randint(minimum, maximum)

    def draw_choice(self, *options: Any) -> Any:
        return self._random.choice(options)

    def draw_sample(self, options: Sequence[Option], count: int) -> list[Option]:
        return self._random.sample(options, count)

    def draw_subset(self, options: Sequence[Option], maximum: int) -> list[Option]:
        """At least one of the options."""
        return self.draw_sample(options, self.draw_int(1, min(maximum, len(options))))

    def draw_optional(self, probability: float, **fields: object) -> Object:
        return fields if self.draw_bool(probability) else {}
