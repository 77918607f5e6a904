"""Random device requests and claim specs."""

from __future__ import annotations

from control_plane import Object
from generators.dra.catalog import (
    FABRIC_DRIVER,
    GPU,
    GPU_DRIVER,
    LICENSE_DRIVER,
    MIG_CLASS,
    NIC_DRIVER,
    PCIE_ROOT,
    RDMA_CLASS,
    REQUEST_SELECTORS,
)
from generators.dra.objects import build_selectors
from generators.rng import DraftRandom


class Claims:
    def __init__(self, rng: DraftRandom, has_incomplete_pools: bool) -> None:
        self.rng, self.has_incomplete_pools = rng, has_incomplete_pools

    def build_request_fields(
        self, device_class: str, *counts: int, selector_probability: float = 0.6
    ) -> Object:
        selector_count = self.rng.draw_bool(selector_probability) * self.rng.draw_choice(1, 1, 1, 2)
        candidates = REQUEST_SELECTORS[device_class]
        count = self.rng.draw_choice(*counts)
        return {
            "deviceClassName": device_class,
            **({"count": count} if count > 1 else {}),
            **build_selectors(
                self.rng.draw_sample(candidates, min(selector_count, len(candidates)))
            ),
        }

    def build_request(
        self, name: str, device_class: str, *counts: int, selector_probability: float = 0.6
    ) -> Object:
        return {
            "name": name,
            "exactly": self.build_request_fields(
                device_class, *counts, selector_probability=selector_probability
            ),
        }

    def build_prioritized_request(self, may_request_all: bool) -> Object:
        preferred = self.build_request_fields(GPU_DRIVER, 1, 2, 4, selector_probability=1)
        # 1.34 handles All correctly only in the first subrequest.
        if may_request_all and self.rng.draw_bool(0.2):
            preferred = {**self.build_request_fields(GPU_DRIVER, 1), "allocationMode": "All"}
        subrequests = [
            {"name": "preferred", **preferred},
            {"name": "other", **self.build_request_fields(GPU_DRIVER, 1, 2)},
            {"name": "partition", **self.build_request_fields(MIG_CLASS, 1, 2)},
        ]
        return {"name": "accelerator", "firstAvailable": subrequests[: self.rng.draw_choice(2, 3)]}

    def build_device_claim(self, kind: str) -> Object:
        """Returns the `spec.devices` of a claim of the given kind."""
        nic_class = self.rng.draw_choice(NIC_DRIVER, RDMA_CLASS)
        if kind == "gpu":
            return {
                "requests": [
                    self.build_request(
                        "gpu", GPU_DRIVER, 1, 1, 1, 2, 2, 4, selector_probability=0.8
                    )
                ]
            }
        if kind == "nic":
            return {"requests": [self.build_request("nic", nic_class, 1, 1, 2)]}
        if kind == "all" and not self.has_incomplete_pools:
            return {
                "requests": [
                    {
                        "name": "all",
                        "exactly": {
                            **self.build_request_fields(
                                self.rng.draw_choice(GPU_DRIVER, GPU_DRIVER, nic_class), 1
                            ),
                            "allocationMode": "All",
                        },
                    }
                ]
            }
        if kind == "backtracking":  # the first request may take the device that the second needs
            return {
                "requests": [
                    self.build_request("any", GPU_DRIVER, 1, 2, selector_probability=0),
                    {
                        "name": "specific",
                        "exactly": {
                            "deviceClassName": GPU_DRIVER,
                            **build_selectors([f"{GPU}.index <= {self.rng.draw_choice(0, 1, 2)}"]),
                        },
                    },
                ]
            }
        if kind == "mig":
            return {
                "requests": [
                    self.build_request(f"mig-{index}", MIG_CLASS, 1)
                    for index in range(self.rng.draw_choice(1, 2, 3))
                ],
                "constraints": [{"matchAttribute": f"{GPU_DRIVER}/parentUUID"}],
            }
        if kind == "aligned":
            return {
                "requests": [
                    self.build_request("gpu", GPU_DRIVER, 1, 2, selector_probability=0.3),
                    self.build_request("nic", nic_class, 1, selector_probability=0.3),
                ],
                "constraints": [
                    {
                        "matchAttribute": PCIE_ROOT,
                        **self.rng.draw_choice({}, {"requests": ["gpu", "nic"]}),
                    }
                ],
            }
        if kind == "prioritized":
            return {
                "requests": [
                    self.build_prioritized_request(may_request_all=not self.has_incomplete_pools)
                ]
            }
        if kind == "prioritized-aligned":  # All with a violated constraint would be an error
            return {
                "requests": [
                    self.build_prioritized_request(may_request_all=False),
                    self.build_request("nic", NIC_DRIVER, 1, selector_probability=0.2),
                ],
                "constraints": [
                    {
                        "matchAttribute": PCIE_ROOT,
                        "requests": [
                            self.rng.draw_choice("accelerator", "accelerator/preferred"),
                            "nic",
                        ],
                    }
                ],
            }
        if kind == "network":
            return {
                "requests": self.rng.draw_sample(
                    [
                        self.build_request(
                            "fabric", FABRIC_DRIVER, 1, 1, 2, selector_probability=0.4
                        ),
                        self.build_request("license", LICENSE_DRIVER, 1, selector_probability=0.4),
                    ],
                    self.rng.draw_choice(1, 1, 2),
                )
            }
        attribute = self.rng.draw_choice(
            f"{GPU_DRIVER}/productName",
            f"{GPU_DRIVER}/cudaComputeCapability",
            f"{GPU_DRIVER}/cliqueId",
            PCIE_ROOT,
        )
        return {
            "requests": [self.build_request("gpus", GPU_DRIVER, 2, 2, 3, selector_probability=0.2)],
            "constraints": [{"matchAttribute": attribute}],
        }
