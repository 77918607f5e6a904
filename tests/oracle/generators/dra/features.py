"""The family `dra-features`: what Kubernetes 1.36 enables by default, and its sorted pools.

It needs a 1.36 API server. With an even seed, NodeResourcesFit scores the extended resource.
NodeResourcesBalancedAllocation must not: kube-scheduler 1.36.4 then panics.
"""

from __future__ import annotations

from control_plane import Object
from generators.dra.objects import (
    build_claim,
    build_device,
    build_node,
    build_pod,
    build_selectors,
    build_slice,
    build_step,
    build_template,
)
from generators.rng import DraftRandom
from manifests import make_manifest, make_scheduler_configuration

STEP_COUNT = 70
GPU, MIG, NIC, LINK = CLASSES = [f"{name}.example.com" for name in ("gpu", "mig", "nic", "link")]
EXTENDED, IMPLICIT = "example.com/gpu", f"deviceclass.resource.kubernetes.io/{GPU}"
PARTITIONS = {"1g": (1, range(4)), "2g": (2, (0, 2)), "4g": (4, (0,))}  # size and offsets
POLICIES: list[Object] = [
    {},
    {"requestPolicy": {"default": "10G", "validValues": ["10G", "25G", "50G"]}},
    {"requestPolicy": {"default": "20G", "validRange": {"min": "5G", "max": "50G", "step": "15G"}}},
    {"requestPolicy": {"default": "8G", "validRange": {"min": "8G"}}},
]


def build_counters(slots: range, engine_count: int) -> Object:
    return {
        **{f"slot-{slot}": {"value": "1"} for slot in slots},
        "engines": {"value": str(engine_count)},
    }


class FeatureDraft:
    def __init__(self, seed: int) -> None:
        self.rng = DraftRandom("dra-features", seed)
        self.scores_extended_resource = seed % 2 == 0
        self.nodes: list[str] = []
        self.pods: list[str] = []

    def build_gpu_slices(self, node: str) -> list[Object]:
        """Two pools of two slices, created in an order that differs from that of their names."""
        slices = []
        for pool in self.rng.draw_sample("ab", self.rng.draw_int(1, 2)):
            slice_count = self.rng.draw_choice(*[2] * 9, 3)
            has_duplicates = self.rng.draw_bool(0.08)
            for part in self.rng.draw_sample("xy", 2):
                devices = [
                    build_device(
                        f"gpu-{'z' if has_duplicates else part}{index}",
                        {
                            "numa": self.rng.draw_int(0, 2),
                            "model": self.rng.draw_choice("fast", "slow"),
                        },
                        memory=self.rng.draw_choice("16Gi", "40Gi"),
                    )
                    | self.rng.draw_optional(
                        0.2,
                        taints=[
                            {
                                "key": "example.com/fault",
                                "value": self.rng.draw_choice("ecc", "heat"),
                                "effect": self.rng.draw_choice("NoSchedule", "NoSchedule", "None"),
                            }
                        ],
                    )
                    for index in range(self.rng.draw_int(1, 3))
                ]
                slices.append(
                    build_slice(
                        f"{node}-{pool}-{part}",
                        GPU,
                        f"{node}-{pool}",
                        devices,
                        slice_count=slice_count,
                        nodeName=node,
                    )
                )
        return slices

    def build_partition_slices(self, node: str) -> list[Object]:
        parents = [f"card-{index}" for index in range(self.rng.draw_int(1, 2))]
        devices = [
            build_device(f"{parent}-{profile}-{offset}", {"profile": profile, "parent": parent})
            | {
                "consumesCounters": [
                    {
                        "counterSet": parent,
                        "counters": build_counters(range(offset, offset + size), size),
                    }
                ]
            }
            for parent in parents
            for profile, (size, offsets) in PARTITIONS.items()
            for offset in offsets
        ]
        counters = build_slice(f"{node}-counters", MIG, node, [], slice_count=2, nodeName=node)
        counters["spec"]["sharedCounters"] = [
            {"name": parent, "counters": build_counters(range(4), self.rng.draw_choice(3, 4, 4))}
            for parent in parents
        ]
        return [
            counters,
            build_slice(
                f"{node}-partitions",
                MIG,
                node,
                self.rng.draw_sample(devices, len(devices)),
                slice_count=2,
                nodeName=node,
            ),
        ]

    def build_nic_slice(self, node: str) -> Object:
        devices = [
            build_device(f"nic-{index}", {"port": index % 2})
            | {
                "allowMultipleAllocations": True,
                "capacity": {"bandwidth": {"value": "100G", **self.rng.draw_choice(*POLICIES)}},
            }
            for index in range(self.rng.draw_int(1, 3))
        ]
        return build_slice(f"{node}-nic", NIC, node, devices, nodeName=node)

    def build_link_slices(self) -> list[Object]:
        """Devices of one node each, and one for all nodes, which share a counter."""
        selections: list[Object] = [
            *({"nodeName": node} for node in self.nodes),
            {"allNodes": True},
        ]
        devices = [
            build_device(f"link-{index}", {"index": index})
            | selection
            | {
                "consumesCounters": [
                    {
                        "counterSet": "switch",
                        "counters": {"lanes": {"value": str(self.rng.draw_int(1, 2))}},
                    }
                ]
            }
            for index, selection in enumerate(selections)
        ]
        counters = build_slice("switch", LINK, "fabric", [], slice_count=2, allNodes=True)
        counters["spec"]["sharedCounters"] = [
            {"name": "switch", "counters": {"lanes": {"value": "5"}}}
        ]
        return [
            counters,
            build_slice(
                "links", LINK, "fabric", devices, slice_count=2, perDeviceNodeSelection=True
            ),
        ]

    def build_node_with_slices(self) -> list[Object]:
        name = f"node-{len(self.nodes)}"
        self.nodes.append(name)
        if self.rng.draw_bool(0.2):  # a device plugin provides the extended resource
            return [build_node(name, "16", {EXTENDED: "4"})]
        return [
            build_node(name, self.rng.draw_choice("12", "16", "24")),
            *self.build_gpu_slices(name),
            *self.build_partition_slices(name),
            self.build_nic_slice(name),
        ]

    def build_request_fields(self, device_class: str) -> Object:
        attributes = f"device.attributes['{device_class}']"
        fields: Object = {
            "deviceClassName": device_class,
            "count": self.rng.draw_choice(1, 1, 1, 2, 3) if device_class != LINK else 1,
        }
        if device_class == GPU:
            toleration = self.rng.draw_choice(
                {"operator": "Exists"}, {"operator": "Equal", "value": "ecc"}
            )
            fields |= self.rng.draw_optional(
                0.3, tolerations=[{"key": "example.com/fault", **toleration}]
            )
            fields |= self.rng.draw_optional(0.2, capacity={"requests": {"memory": "20Gi"}})
            fields |= build_selectors([f"{attributes}.model == 'fast'"] * self.rng.draw_bool(0.4))
        elif device_class == MIG:
            fields |= build_selectors(
                [f"{attributes}.profile == '{self.rng.draw_choice('1g', *PARTITIONS)}'"]
            )
        elif device_class == NIC:
            fields |= self.rng.draw_optional(
                0.85,
                capacity={
                    "requests": {
                        "bandwidth": self.rng.draw_choice("1G", "12G", "25G", "40G", "60G")
                    }
                },
            )
        return fields

    def build_device_claim(self) -> Object:
        device_class = self.rng.draw_choice(GPU, GPU, MIG, MIG, NIC, NIC, LINK)
        requests: list[Object] = [
            {"name": f"request-{index}", "exactly": self.build_request_fields(device_class)}
            for index in range(self.rng.draw_choice(1, 1, 2))
        ]
        if self.rng.draw_bool(0.3):
            return {
                "requests": [
                    {
                        "name": "any",
                        "firstAvailable": [
                            {
                                "name": f"option-{index}",
                                **self.build_request_fields(self.rng.draw_choice(GPU, MIG)),
                            }
                            for index in range(3)
                        ],
                    },
                    *requests[1:],
                ]
            }
        attribute = {GPU: "numa", MIG: "parent", NIC: "port", LINK: "index"}[device_class]
        constraint = {
            self.rng.draw_choice(
                "matchAttribute", "distinctAttribute"
            ): f"{device_class}/{attribute}"
        }
        return {"requests": requests, **self.rng.draw_optional(0.4, constraints=[constraint])}

    def build_steps(self) -> list[Object]:
        if len(self.pods) > 10 and self.rng.draw_bool(0.3):
            return [build_step("delete", "pod", self.rng.draw_choice(*self.pods))]
        self.pods.append(f"pod-{len(self.pods)}")
        name = self.pods[-1]
        requests = {"cpu": self.rng.draw_choice("100m", "300m", "700m")}
        if self.rng.draw_bool(0.25):
            limits = {
                self.rng.draw_choice(EXTENDED, EXTENDED, IMPLICIT): str(self.rng.draw_int(1, 2))
            }
            pod = build_pod(name, [], {"requests": requests | limits, "limits": limits})
            if self.rng.draw_bool(0.3):
                pod["spec"]["initContainers"] = [
                    {
                        "name": "init",
                        "image": "busybox:1.36",
                        "resources": {"limits": {EXTENDED: str(self.rng.draw_int(1, 3))}},
                    }
                ]
            return [pod]
        is_named = self.rng.draw_bool(0.3)
        claim = (build_claim if is_named else build_template)(
            name, "default", self.build_device_claim()
        )
        return [
            claim,
            build_pod(
                name,
                [{"resourceClaimName" if is_named else "resourceClaimTemplateName": name}],
                {"requests": requests},
            ),
        ]

    def build_documents(self) -> list[Object]:
        documents = [
            make_manifest("DeviceClass", name, spec=build_selectors([f"device.driver == '{name}'"]))
            for name in CLASSES
        ]
        documents[0]["spec"]["extendedResourceName"] = EXTENDED
        if self.scores_extended_resource:
            resources = [{"name": "cpu", "weight": 1}, {"name": EXTENDED, "weight": 1}]
            documents.insert(
                0,
                make_scheduler_configuration(
                    profiles=[
                        {
                            "schedulerName": "default-scheduler",
                            "pluginConfig": [
                                {
                                    "name": "NodeResourcesFit",
                                    "args": {
                                        "scoringStrategy": {
                                            "type": "MostAllocated",
                                            "resources": resources,
                                        }
                                    },
                                },
                            ],
                        }
                    ]
                ),
            )
        for _ in range(self.rng.draw_int(4, 6)):
            documents += self.build_node_with_slices()
        documents += self.build_link_slices()
        for _ in range(STEP_COUNT):
            documents += self.build_steps()
        return documents
