"""The family `dra`.

kube-scheduler 1.34 visits pools and slices in map order. To make its choice of devices
deterministic, each DeviceClass matches devices of at most one current ResourceSlice per node.

The seed selects the variant:
  seed % 4 == 0    plugin weights exclude score ties, so recordings repeat exactly
  seed % 6 == 3    priorities; only pods without claims can become victims
  seed % 6 == 5    incomplete pools; no request has allocationMode All
  seed % 12 == 10  more than 100 nodes, so the scheduler samples them
"""

from __future__ import annotations

from collections import Counter
from typing import Any

from control_plane import Object
from generators.dra.catalog import (
    CLASS_SELECTORS,
    FINALIZER,
    GPU,
    GPU_DRIVER,
    LATE_CLASS,
    NAMESPACES,
    NIC,
    NIC_DRIVER,
    RACKS,
)
from generators.dra.claims import Claims
from generators.dra.hardware import Hardware
from generators.dra.objects import (
    build_claim,
    build_delete_step,
    build_selectors,
    build_single_request,
    build_slice,
    build_template,
)
from generators.names import RACK
from generators.rng import DraftRandom
from manifests import HOST, ZONE, make_manifest, make_requirement

ARRIVAL_COUNT = 50
ARRIVAL_WEIGHTS = {"plain": 12, "single": 52, "double": 8, "shared": 17, "mixed": 7, "admin": 4}


class DraDraft:
    def __init__(self, seed: int) -> None:
        self.rng = DraftRandom("dra", seed)
        self.is_tie_free, self.is_large = seed % 4 == 0, seed % 12 == 10
        self.has_priorities, self.has_incomplete_pools = seed % 6 == 3, seed % 6 == 5
        self.has_cpu_pressure = self.has_priorities or self.rng.draw_bool(0.4)
        self.hardware = Hardware(self.rng, self.is_large, self.has_incomplete_pools)
        self.claims = Claims(self.rng, self.has_incomplete_pools)
        self.pods: list[Object] = []
        self.deletable_pods: list[Object] = []
        self.template_names: dict[str, list[str]] = {namespace: [] for namespace in NAMESPACES}
        self.shared_claim_names: dict[str, list[str]] = {namespace: [] for namespace in NAMESPACES}

    def build_templates_and_shared_claims(self) -> list[Object]:
        kinds = [
            "gpu",
            "gpu",
            "gpu",
            "gpu",
            "nic",
            "all",
            "backtracking",
            "mig",
            "aligned",
            "prioritized",
            "prioritized",
            "prioritized-aligned",
            "network",
            "matching",
        ]
        documents = []
        for namespace in NAMESPACES:  # names recur in both namespaces with different contents
            for index, kind in enumerate(kinds):
                self.template_names[namespace].append(f"{kind}-{index}")
                documents.append(
                    build_template(
                        f"{kind}-{index}", namespace, self.claims.build_device_claim(kind)
                    )
                )
            for kind in ("gpu", "network"):
                self.shared_claim_names[namespace].append(f"shared-{kind}")
                documents.append(
                    build_claim(f"shared-{kind}", namespace, self.claims.build_device_claim(kind))
                )
        admin_fields = (
            {"count": 2}
            if self.has_incomplete_pools
            else self.rng.draw_choice({"allocationMode": "All"}, {"count": 2})
        )
        return [
            *documents,
            build_template("one-gpu", "default", build_single_request(GPU_DRIVER)),
            build_template(
                "admin",
                "monitoring",
                build_single_request(GPU_DRIVER, adminAccess=True, **admin_fields),
            ),
        ]

    def build_allocated_claim(self, name: str, node_name: str) -> Object:
        claim = build_claim(name, "default", build_single_request(GPU_DRIVER))
        claim["metadata"]["finalizers"] = [FINALIZER]
        device = self.rng.draw_choice(*self.hardware.gpu_slices[node_name]["spec"]["devices"])
        claim["status"] = {
            "allocation": {
                "devices": {
                    "results": [
                        {
                            "request": "device",
                            "driver": GPU_DRIVER,
                            "pool": node_name,
                            "device": device["name"],
                        }
                    ]
                },
                "nodeSelector": {
                    "nodeSelectorTerms": [
                        {"matchFields": [make_requirement("metadata.name", "In", node_name)]}
                    ]
                },
            }
        }
        return claim

    def build_pod(
        self,
        prefix: str,
        namespace: str = "default",
        references: tuple[Object, ...] = (),
        **spec: Any,
    ) -> Object:
        """Each of `references` holds a resourceClaimName or a resourceClaimTemplateName."""
        cpu_options = (
            ("500m", "1", "2", "3500m", "6")
            if self.has_cpu_pressure
            else ("100m", "250m", "500m", "1")
        )
        resources: Object = {
            "requests": {
                "cpu": self.rng.draw_choice(*cpu_options),
                "memory": self.rng.draw_choice(
                    "512Mi", "1Gi", "3Gi", "20Gi" if self.has_cpu_pressure else "2Gi"
                ),
            }
        }
        if references:
            spec["resourceClaims"] = [
                {"name": f"claim-{index}", **reference}
                for index, reference in enumerate(references)
            ]
            resources["claims"] = [{"name": entry["name"]} for entry in spec["resourceClaims"]]
        if self.has_priorities:
            spec["priorityClassName"] = "high" if references else "low"
            if references and "nodeName" not in spec and self.rng.draw_bool(0.2):
                spec["priorityClassName"] = "urgent"
                del resources["requests"]
        pod = make_manifest(
            "Pod",
            f"{prefix}-{len(self.pods):03}",
            namespace,
            spec={
                "containers": [
                    {"name": "main", "image": "registry.example/ml:1", "resources": resources}
                ],
                **spec,
            },
        )
        self.pods.append(pod)
        self.deletable_pods.append(pod)
        return pod

    def build_arriving_pod(self) -> Object:
        namespace = self.rng.draw_choice(*NAMESPACES)
        templates = [
            {"resourceClaimTemplateName": name}
            for name in self.rng.draw_sample(self.template_names[namespace], 2)
        ]
        shared = {"resourceClaimName": self.rng.draw_choice(*self.shared_claim_names[namespace])}
        spec = (
            {"nodeSelector": {ZONE: self.rng.draw_choice(*"abc")}}
            if self.rng.draw_bool(0.12)
            else {}
        )
        kind = self.rng.draw_choice(*Counter(ARRIVAL_WEIGHTS).elements())
        if kind == "admin":
            return self.build_pod(
                kind, "monitoring", ({"resourceClaimTemplateName": "admin"},), **spec
            )
        references: dict[str, list[Object]] = {
            "plain": [],
            "single": templates[:1],
            "double": templates,
            "shared": [shared],
            "mixed": [shared, templates[0]],
        }
        return self.build_pod(kind, namespace, tuple(references[kind]), **spec)

    def build_error_steps(self) -> list[Object]:
        """A pod whose attempt may end in an error, which names the claim: it has no template."""
        options = [
            build_single_request(
                GPU_DRIVER,
                **build_selectors([f"{GPU}.index >= 0", f"{GPU}.cliqueId == 'clique-1'"]),
            ),
            build_single_request(NIC_DRIVER, **build_selectors([f"{NIC}.sriov == true"])),
            build_single_request(GPU_DRIVER, count=33),
        ]
        pod = self.build_pod("error", references=({"resourceClaimName": "invalid"},))
        return [
            build_claim("invalid", "default", self.rng.draw_choice(*options)),
            pod,
            build_delete_step(self.deletable_pods.pop()),
        ]

    def build_contention_steps(self) -> list[Object]:
        """A pod waits for the GPUs of a new node until their last consumer is deleted."""
        documents = self.hardware.build_node_with_slices(gpu_probability=1)
        node_name = self.hardware.node_names[-1]
        claim_name, gpu_count = (
            f"all-of-{node_name}",
            len(self.hardware.gpu_slices[node_name]["spec"]["devices"]),
        )
        consumers = [
            self.build_pod(
                "consumer",
                references=({"resourceClaimName": claim_name},),
                nodeSelector={HOST: node_name},
            )
            for _ in range(self.rng.draw_choice(1, 2))
        ]
        del self.deletable_pods[-len(consumers):]
        contender = self.build_pod(
            "contender",
            references=({"resourceClaimTemplateName": "one-gpu"},),
            nodeSelector={HOST: node_name},
        )
        # So that only DynamicResources requeues it.
        contender["spec"]["containers"][0]["resources"].pop("requests", None)
        claim = build_claim(
            claim_name, "default", build_single_request(GPU_DRIVER, count=gpu_count)
        )
        return [*documents, claim, *consumers, contender, *map(build_delete_step, consumers)]

    def build_special_steps(self, kind: str) -> list[Object]:
        if kind == "contention":
            return self.build_contention_steps()
        if kind == "error":
            return self.build_error_steps()
        if kind == "no-match":
            devices = build_single_request(
                GPU_DRIVER,
                **self.rng.draw_choice(
                    {"count": 5, **build_selectors([f"{GPU}.index < 4"])},
                    build_selectors([f"{GPU}.productName == 'B200'"]),
                ),
            )
            return [
                build_claim("no-match", "default", devices),
                self.build_pod(kind, references=({"resourceClaimName": "no-match"},)),
            ]
        if kind == "late-claim":
            return [
                self.build_pod(kind, references=({"resourceClaimName": "late"},)),
                build_claim("late", "default", self.claims.build_device_claim("gpu")),
            ]
        if kind == "late-class":
            return [
                build_claim("late-class", "default", build_single_request(LATE_CLASS)),
                self.build_pod(kind, references=({"resourceClaimName": "late-class"},)),
                make_manifest(
                    "DeviceClass", LATE_CLASS, spec=build_selectors(CLASS_SELECTORS[NIC_DRIVER])
                ),
            ]
        # PostFilter deallocates the claim unless the selected zone includes its node.
        if kind == "idle-claim":
            return [
                self.build_pod(
                    kind,
                    references=({"resourceClaimName": "idle"},),
                    nodeSelector={ZONE: self.rng.draw_choice(*"abc")},
                )
            ]
        if kind == "new-generation":
            name = self.rng.draw_choice(*self.hardware.gpu_slices)
            generation = self.hardware.gpu_slices[name]["spec"]["pool"]["generation"] + 1
            self.hardware.gpu_slices[name] = build_slice(
                f"{name}-gpu-{generation}",
                GPU_DRIVER,
                name,
                self.hardware.build_gpus(name, self.rng.draw_choice(2, 8)),
                generation,
                nodeName=name,
            )
            return [self.hardware.gpu_slices[name]]
        if kind == "relabel":
            return [
                {
                    "kind": "Step",
                    "label": f"node/{self.rng.draw_choice(*self.hardware.node_names)}",
                    "labels": [f"{RACK}={self.rng.draw_choice(*RACKS)}"],
                }
            ]
        return self.hardware.build_node_with_slices()

    def build_tie_free_config(self) -> Object:
        """NodeAffinity gives each node a distinct score, below one unit of a resource score."""
        weights = {
            "NodeAffinity": 1,
            "NodeResourcesFit": 101,
            "NodeResourcesBalancedAllocation": 101,
        }
        terms = [
            {
                "weight": index + 1,
                "preference": {"matchExpressions": [make_requirement(HOST, "In", name)]},
            }
            for index, name in enumerate(self.hardware.node_names)
        ]
        return {
            "apiVersion": "kubescheduler.config.k8s.io/v1",
            "kind": "KubeSchedulerConfiguration",
            "profiles": [
                {
                    "schedulerName": "default-scheduler",
                    "plugins": {
                        "multiPoint": {
                            "enabled": [
                                {"name": name, "weight": weight} for name, weight in weights.items()
                            ]
                        }
                    },
                    "pluginConfig": [
                        {
                            "name": "NodeAffinity",
                            "args": {
                                "addedAffinity": {
                                    "preferredDuringSchedulingIgnoredDuringExecution": terms
                                }
                            },
                        },
                        {
                            "name": "NodeResourcesFit",
                            "args": {
                                "scoringStrategy": {
                                    "type": self.rng.draw_choice("LeastAllocated", "MostAllocated")
                                }
                            },
                        },
                    ],
                }
            ],
        }

    def build_snapshot(self) -> list[Object]:
        documents = [make_manifest("Namespace", "ml"), make_manifest("Namespace", "monitoring")]
        documents[1]["metadata"]["labels"] = {"resource.kubernetes.io/admin-access": "true"}
        if self.has_priorities:
            documents += [
                make_manifest("PriorityClass", name, value=value)
                for name, value in (("low", 10), ("high", 1000), ("urgent", 100000))
            ]
        documents += [
            make_manifest("DeviceClass", name, spec=build_selectors(selectors))
            for name, selectors in CLASS_SELECTORS.items()
        ]
        for _ in range(self.rng.draw_int(150, 180) if self.is_large else self.rng.draw_int(4, 10)):
            documents += self.hardware.build_node_with_slices()
        documents += self.hardware.build_network_slices() + self.build_templates_and_shared_claims()
        idle_node, running_node = self.rng.draw_sample(list(self.hardware.gpu_slices), 2)
        documents += [
            self.build_allocated_claim("idle", idle_node),
            self.build_allocated_claim("running", running_node),
        ]
        self.shared_claim_names["default"].append("running")
        documents.append(
            self.build_pod(
                "running", references=({"resourceClaimName": "running"},), nodeName=running_node
            )
        )
        return documents + [
            self.build_pod("plain", nodeName=self.rng.draw_choice(*self.hardware.node_names))
            for _ in range(2 * len(self.hardware.node_names) if self.has_priorities else 4)
        ]

    def build_documents(self) -> list[Object]:
        documents = self.build_snapshot()
        special_kinds = [
            "no-match",
            "late-claim",
            "late-class",
            "new-generation",
            "new-generation",
            "relabel",
            "new-node",
            "contention",
        ]
        special_kinds += ["idle-claim"] * (not self.has_priorities) + ["error"] * (
            not self.is_large
        )
        special_steps = dict(
            zip(self.rng.draw_sample(range(ARRIVAL_COUNT), len(special_kinds)), special_kinds)
        )
        for index in range(ARRIVAL_COUNT):
            documents.append(self.build_arriving_pod())
            if index in special_steps:
                documents += self.build_special_steps(special_steps[index])
            while (
                index > 10
                and len(self.deletable_pods) > 1
                and self.rng.draw_bool(0.25 if self.has_priorities else 0.45)
            ):
                documents.append(
                    build_delete_step(
                        self.deletable_pods.pop(self.rng.draw_int(0, len(self.deletable_pods) - 2))
                    )
                )
        return [self.build_tie_free_config(), *documents] if self.is_tie_free else documents
