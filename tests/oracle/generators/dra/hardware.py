"""Random nodes and their ResourceSlices."""

from __future__ import annotations

from control_plane import Object
from generators.dra.catalog import (
    FABRIC_DRIVER,
    GPU_DRIVER,
    GPU_MODELS,
    LICENSE_DRIVER,
    MIG_PROFILES,
    NIC_DRIVER,
    PCIE_ROOT,
    RACKS,
)
from generators.dra.objects import build_device, build_slice
from generators.names import RACK
from generators.rng import DraftRandom
from manifests import HOST, ZONE, make_manifest, make_requirement


class Hardware:
    def __init__(self, rng: DraftRandom, is_large: bool, has_incomplete_pools: bool) -> None:
        self.rng, self.is_large, self.has_incomplete_pools = rng, is_large, has_incomplete_pools
        self.node_names: list[str] = []
        self.gpu_slices: dict[str, Object] = {}  # by node name, the slice of the newest generation

    def build_gpus(self, node_name: str, count: int) -> list[Object]:
        models = (
            [self.rng.draw_choice(*GPU_MODELS)] * 2
            if self.rng.draw_bool(0.8)
            else self.rng.draw_sample(GPU_MODELS, 2)
        )
        driver_version, clique = (
            self.rng.draw_choice("535.183.6", "550.54.15", "570.86.15"),
            self.rng.draw_choice("clique-0", "clique-1"),
        )
        devices = []
        for index in range(count):
            product, architecture, capability, memory, multiprocessors = models[index % 2]
            devices.append(
                build_device(
                    f"gpu-{index}",
                    {
                        "type": "gpu",
                        "index": index,
                        "uuid": f"GPU-{node_name}-{index}",
                        "productName": product,
                        "brand": "Tesla" if architecture == "Turing" else "Nvidia",
                        "architecture": architecture,
                        "cudaComputeCapability": {"version": capability},
                        "driverVersion": {"version": driver_version},
                        PCIE_ROOT: f"pci0000:{index // 2 % 2 * 80:02}",
                        **({"cliqueId": clique} if architecture == "Hopper" else {}),
                    },
                    memory=memory,
                    multiprocessors=multiprocessors,
                )
            )
        if self.rng.draw_bool(0.4):  # the allocator follows list order, not name order
            devices = self.rng.draw_sample(devices, len(devices))
        return devices

    def build_mig_devices(self, node_name: str) -> list[Object]:
        layouts = (
            ["1g.5gb", "1g.5gb", "2g.10gb", "3g.20gb"],
            ["3g.20gb", "3g.20gb"],
            ["2g.10gb", "2g.10gb", "2g.10gb", "1g.5gb"],
        )
        return [
            build_device(
                f"gpu-{parent}-mig-{index}",
                {"type": "mig", "profile": profile, "parentUUID": f"GPU-{node_name}-{parent}"},
                memory=MIG_PROFILES[profile][0],
                multiprocessors=MIG_PROFILES[profile][1],
            )
            for parent in (8, 9)
            for index, profile in enumerate(self.rng.draw_choice(*layouts))
        ]

    def build_nics(self) -> list[Object]:
        devices = []
        for index in range(self.rng.draw_choice(1, 2, 4)):
            has_rdma = self.rng.draw_bool(0.65)
            attributes: Object = {
                "dra.net/ifName": f"gpu{index}rdma0" if has_rdma else f"eth{index}",
                "dra.net/rdma": has_rdma,
                "dra.net/mtu": self.rng.draw_choice(1500, 8896, 9000),
                "dra.net/numaNode": index % 2,
            }
            if self.rng.draw_bool(0.85):
                attributes[PCIE_ROOT] = self.rng.draw_choice("pci0000:00", "pci0000:80")
            if self.rng.draw_bool(0.5):
                attributes["dra.net/cloudNetwork"] = self.rng.draw_choice(
                    "storage-net-1", "storage-net-2", "compute-net"
                )
            devices.append(
                build_device(
                    f"nic-{index}",
                    attributes,
                    bandwidth=self.rng.draw_choice("25G", "100G", "400G"),
                )
            )
        return devices

    def build_node_with_slices(self, gpu_probability: float = 0.85) -> list[Object]:
        name = f"node-{len(self.node_names):03}"
        cpu, memory = self.rng.draw_choice(
            ("7910m", "30Gi"), ("8", "61Gi"), ("12", "85Gi"), ("15890m", "64Gi"), ("24", "170Gi")
        )
        allocatable = {"cpu": cpu, "memory": memory, "pods": "110"}
        node = make_manifest(
            "Node", name, spec={}, status={"capacity": allocatable, "allocatable": allocatable}
        )
        node["metadata"]["labels"] = {
            HOST: name,
            ZONE: self.rng.draw_choice(*"abc"),
            RACK: self.rng.draw_choice(*RACKS),
        }
        self.node_names.append(name)
        documents = [node]
        if len(self.gpu_slices) < 2 or self.rng.draw_bool(gpu_probability):
            has_mig = self.rng.draw_bool(0.1 if self.is_large else 0.35)
            pool: Object = {
                "slice_count": 1
                + has_mig
                + (self.has_incomplete_pools and self.rng.draw_bool(0.4)),
                "nodeName": name,
            }
            gpus = self.build_gpus(
                name,
                self.rng.draw_choice(1, 1, 2)
                if self.is_large
                else self.rng.draw_choice(2, 4, 4, 8, 8),
            )
            self.gpu_slices[name] = build_slice(
                f"{name}-gpu", GPU_DRIVER, name, gpus, generation=2, **pool
            )
            documents.append(self.gpu_slices[name])
            if has_mig:
                documents.append(
                    build_slice(
                        f"{name}-mig",
                        GPU_DRIVER,
                        name,
                        self.build_mig_devices(name),
                        generation=2,
                        **pool,
                    )
                )
            if self.rng.draw_bool(0.15):
                documents.append(
                    build_slice(
                        f"{name}-outdated",
                        GPU_DRIVER,
                        name,
                        self.build_gpus(name, 3),
                        nodeName=name,
                    )
                )
        if self.rng.draw_bool(0.3 if self.is_large else 0.75):
            documents.append(
                build_slice(f"{name}-nic", NIC_DRIVER, name, self.build_nics(), nodeName=name)
            )
        return documents

    def build_network_slices(self) -> list[Object]:
        slices = [
            build_slice(
                f"fabric-{rack}",
                FABRIC_DRIVER,
                f"racks/{rack}",
                [
                    build_device(
                        f"unit-{index}",
                        {"kind": self.rng.draw_choice("fpga", "fpga", "nvme")},
                        memory=self.rng.draw_choice("16Gi", "64Gi"),
                    )
                    for index in range(self.rng.draw_choice(2, 3, 5))
                ],
                nodeSelector={
                    "nodeSelectorTerms": [
                        {"matchExpressions": [make_requirement(RACK, "In", rack)]}
                    ]
                },
            )
            for rack in self.rng.draw_sample(RACKS, 2)
        ]
        licenses = [
            build_device(f"license-{index}", {"tier": self.rng.draw_choice("basic", "pro")})
            for index in range(self.rng.draw_choice(3, 6))
        ]
        return [*slices, build_slice("licenses", LICENSE_DRIVER, "global", licenses, allNodes=True)]
