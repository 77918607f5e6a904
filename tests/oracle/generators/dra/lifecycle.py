"""The family `dra-lifecycle`: pods that complete, and deleted claims, slices, classes and nodes.

An odd seed has priorities instead of completions, and its victims hold devices. A victim's devices
are released asynchronously, so a preemptor claims only NICs, or more GPUs than any node has free.
Each node's GPUs are in two slices. Before 1.36 their order is random, so a request either selects
one slice or takes every device.
"""

from __future__ import annotations

from control_plane import Object
from generators.dra.catalog import GPU, GPU_DRIVER, NIC_DRIVER
from generators.dra.objects import (
    build_claim,
    build_device,
    build_node,
    build_pod,
    build_selectors,
    build_single_request,
    build_slice,
    build_step,
    build_template,
)
from generators.rng import DraftRandom
from manifests import get_name, make_manifest

STEP_COUNT = 60
TEMPLATES = {
    "first": build_single_request(GPU_DRIVER, **build_selectors([f"{GPU}.bank == 0"])),
    "second": build_single_request(GPU_DRIVER, count=2, **build_selectors([f"{GPU}.bank == 1"])),
    "every": build_single_request(GPU_DRIVER, allocationMode="All"),
    "nic": build_single_request(NIC_DRIVER),
    "excessive": build_single_request(GPU_DRIVER, count=7),
}


class LifecycleDraft:
    def __init__(self, seed: int) -> None:
        self.rng = DraftRandom("dra-lifecycle", seed)
        self.has_priorities = seed % 2 == 1
        self.nodes: list[str] = []
        self.slices: list[Object] = []
        self.pods: list[str] = []
        self.claims: list[str] = []

    def build_node_with_slices(self) -> list[Object]:
        name = f"node-{len(self.nodes)}"
        self.nodes.append(name)
        slices = [
            build_slice(
                f"{name}-{bank}",
                GPU_DRIVER,
                name,
                [
                    build_device(f"gpu-{bank}-{index}", {"bank": bank})
                    for index in range(self.rng.draw_int(2, 3))
                ],
                slice_count=2,
                nodeName=name,
            )
            for bank in range(2)
        ]
        nics = build_slice(
            f"{name}-nic",
            NIC_DRIVER,
            name,
            [build_device(f"nic-{index}", {"index": index}) for index in range(3)],
            nodeName=name,
        )
        self.slices += [*slices, nics]
        return [build_node(name, self.rng.draw_choice("6", "8", "11")), *slices, nics]

    def build_arrival(self, reference: Object, priority_class: str = "low") -> Object:
        self.pods.append(f"pod-{len(self.pods)}")
        cpu = (
            self.rng.draw_choice("3", "4")
            if priority_class == "high"
            else self.rng.draw_choice("1", "1500m", "2")
        )
        spec = {"priorityClassName": priority_class} if self.has_priorities else {}
        return build_pod(self.pods[-1], [reference], {"requests": {"cpu": cpu}}, **spec)

    def build_shared_claim_steps(self) -> list[Object]:
        self.claims.append(f"shared-{len(self.claims)}")
        reference = {"resourceClaimName": self.claims[-1]}
        steps = [
            build_claim(self.claims[-1], "default", TEMPLATES["first"]),
            self.build_arrival(reference),
            self.build_arrival(reference),
        ]
        if self.rng.draw_bool(0.6):  # the claim outlives its deletion, and admits no new consumer
            steps += [
                build_step("delete", "resourceclaim", self.claims[-1]),
                self.build_arrival(reference),
            ]
        return steps

    def build_steps(self, is_late: bool) -> list[Object]:
        kind = self.rng.draw_choice(*["pod"] * 9, *["end"] * 4, "shared", "shared", "slice", "node")
        if kind == "end" and self.pods:
            verb = (
                "delete"
                if self.has_priorities
                else self.rng.draw_choice("complete", "complete", "delete")
            )
            return [build_step(verb, "pod", self.rng.draw_choice(*self.pods[-12:]))]
        if kind == "shared":
            return self.build_shared_claim_steps()
        if kind == "slice" and is_late:  # the pool becomes incomplete, and allocations remain
            removed = self.rng.draw_choice(*self.slices)
            self.slices.remove(removed)
            return [
                build_step("delete", "resourceslice", get_name(removed)),
                self.build_arrival({"resourceClaimTemplateName": "first"}),
            ]
        if kind == "node":
            return [
                build_step("delete", "node", self.rng.draw_choice(*self.nodes)),
                *self.build_node_with_slices(),
            ]
        if self.has_priorities and len(self.pods) > 8 and self.rng.draw_bool(0.4):
            return [
                self.build_arrival(
                    {
                        "resourceClaimTemplateName": self.rng.draw_choice(
                            "nic", "nic", "nic", "excessive"
                        )
                    },
                    "high",
                )
            ]
        # An incomplete pool would make All an error, whose message has the claim's random name.
        names = ["first", "first", "second"] + ["every"] * (not is_late)
        return [self.build_arrival({"resourceClaimTemplateName": self.rng.draw_choice(*names)})]

    def build_documents(self) -> list[Object]:
        documents = [
            make_manifest(
                "DeviceClass", driver, spec=build_selectors([f"device.driver == '{driver}'"])
            )
            for driver in (GPU_DRIVER, NIC_DRIVER)
        ]
        if self.has_priorities:
            documents += [
                make_manifest("PriorityClass", "low", value=10),
                make_manifest("PriorityClass", "high", value=1000),
            ]
        documents += [
            build_template(name, "default", devices) for name, devices in TEMPLATES.items()
        ]
        for _ in range(4):
            documents += self.build_node_with_slices()
        documents.append(self.build_arrival({"resourceClaimTemplateName": "every"}))
        for index in range(STEP_COUNT):
            if index == STEP_COUNT // 2:  # a pod that requests All must not be waiting later
                documents += [build_step("delete", "pod", name) for name in self.pods[-8:]]
            documents += self.build_steps(is_late=index >= STEP_COUNT // 2)
        return [
            *documents,
            build_step("delete", "deviceclass", NIC_DRIVER),
            self.build_arrival({"resourceClaimTemplateName": "nic"}),
        ]
