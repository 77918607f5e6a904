#!/usr/bin/env python3
"""Records what Karpenter, with its kwok provider, does with each case.

KARPENTER_BINARY is the kwok controller. It must listen on 127.0.0.1 only, and report the instance
type's capacity as the node's. KARPENTER_CRD_DIRECTORY holds the definitions of NodePool, NodeClaim,
NodeOverlay and KWOKNodeClass.

A case's `karpenter.bootTime` and `karpenter.spotToSpotConsolidation` are applied. An `expireAfter`
is shortened to EXPIRE_AFTER, and the second phase lasts until the first phase's nodes have expired.
"""
from __future__ import annotations

import json
import time

from control_plane import ControlPlane, Object, find_free_port
from generate_karpenter_cases import CAPACITY_TYPE_LABEL, INSTANCE_TYPE_LABEL, MIN_BOOT_TIME
from manifests import ZONE
from scalers.harness import Recorder, get_required_path, parse_seconds, run_command_line

API_ROOT = "/apis/karpenter.sh/v1"
POOL_LABEL = "karpenter.sh/nodepool"
NODE_CLASS = {"apiVersion": "karpenter.kwok.sh/v1alpha1", "kind": "KWOKNodeClass",
              "metadata": {"name": "default"}, "spec": {"nodeRegistrationDelay": "2s"}}
PROVISIONING_STABLE_SECONDS = 15  # pending pods start a new batch every 10 seconds
DISRUPTION_STABLE_SECONDS = 50  # nomination (20), polling (10) and validation (15) in sequence
REGISTRATION_SECONDS = 8  # the part of a node's boot time that precedes `boot_seconds`
EXPIRE_AFTER = "1m30s"  # longer than a phase, so that each node expires once


def convert_instance_type(instance_type: Object) -> Object:
    """Converts an entry of the Scenario's `instanceTypes` to the kwok provider's format.

    The provider derives allocatable (capacity less 100m and 10Mi) and its own labels itself.
    """
    labels = instance_type["labels"]
    return {"name": instance_type["name"], "resources": instance_type["capacity"],
            "architecture": labels["kubernetes.io/arch"],
            "operatingSystems": [labels["kubernetes.io/os"]],
            "offerings": [{"Price": offer["hourlyCost"], "Available": True, "Requirements": [
                {"key": ZONE, "operator": "In", "values": [offer["zone"]]},
                {"key": CAPACITY_TYPE_LABEL, "operator": "In", "values": [offer["capacityType"]]},
            ]} for offer in instance_type["offerings"]]}


class KarpenterRecorder(Recorder):
    program_name = "karpenter"
    first_decision_text = "created nodeclaim"

    def __init__(self, plane: ControlPlane, documents: list[Object]) -> None:
        super().__init__(plane, [each for each in documents if each["kind"] != "NodePool"])
        self._node_pools = [each for each in documents if each["kind"] == "NodePool"]
        self._claims: dict[str, Object] = {}  # by name, including deleted NodeClaims
        self._claim_indices: dict[str, int] = {}  # by name, in order of creation
        self._expiring_claims: set[str] = set()  # names of those that the phase waits for
        self._settings = self.scenario.get("karpenter", {})
        self.boot_seconds = (parse_seconds(self._settings.get("bootTime", MIN_BOOT_TIME))
                             - REGISTRATION_SECONDS)
        self.startup_taint_keys = {
            taint["key"] for pool in self._node_pools
            for taint in pool["spec"]["template"]["spec"].get("startupTaints", [])}
        delays = [pool["spec"]["disruption"]["consolidateAfter"] for pool in self._node_pools]
        self.stable_seconds = max(
            PROVISIONING_STABLE_SECONDS if delay == "Never"
            else DISRUPTION_STABLE_SECONDS + parse_seconds(delay) for delay in delays)

    def prepare_provider(self) -> None:
        self.plane.kubectl("create", "-f", str(get_required_path("KARPENTER_CRD_DIRECTORY")),
                           "--validate=false")
        self.plane.kubectl("wait", "--for=condition=Established", "crd", "--all", "--timeout=120s")
        self.plane.call("POST", "/apis/karpenter.kwok.sh/v1alpha1/kwoknodeclasses", NODE_CLASS)
        for pool in self._node_pools:
            if "expireAfter" in pool["spec"]["template"]["spec"]:
                pool["spec"]["template"]["spec"]["expireAfter"] = EXPIRE_AFTER
            self.plane.call("POST", f"{API_ROOT}/nodepools", pool)

    def start_autoscaler(self) -> None:
        catalogue_path = self.plane.dir / "instance_types.json"
        catalogue_path.write_text(json.dumps(
            [convert_instance_type(each) for each in self.scenario["instanceTypes"]]))
        has_gate = json.dumps(self._settings.get("spotToSpotConsolidation", False))
        self.spawn_autoscaler([
            str(get_required_path("KARPENTER_BINARY")), "--disable-leader-election=true",
            f"--instance-types-file-path={catalogue_path}", f"--metrics-port={find_free_port()}",
            f"--feature-gates=SpotToSpotConsolidation={has_gate}",
            f"--health-probe-port={find_free_port()}"], {})

    def poll_autoscaler_state(self) -> object:
        claims = self.list_objects(f"{API_ROOT}/nodeclaims")
        self._claims.update({claim["metadata"]["name"]: claim for claim in claims})
        live_names = {claim["metadata"]["name"] for claim in claims
                      if "deletionTimestamp" not in claim["metadata"]}
        if live_names & self._expiring_claims:
            return time.monotonic()  # differs on every poll, so the phase continues
        return len(claims), live_names

    def describe_node(self, node: Object) -> Object:
        labels = node["metadata"]["labels"]
        name, zone, capacity_type = (labels[key] for key in (
            INSTANCE_TYPE_LABEL, ZONE, CAPACITY_TYPE_LABEL))
        hourly_cost = next(offering["hourlyCost"] for each in self.scenario["instanceTypes"]
                           for offering in each["offerings"]
                           if (each["name"], offering["zone"], offering["capacityType"])
                           == (name, zone, capacity_type))
        return {"pool": labels[POOL_LABEL], "instanceType": name, "zone": zone,
                "capacityType": capacity_type, "hourlyCost": hourly_cost}

    def _describe_launch(self, name: str) -> Object:
        claim = self._claims[name]
        values = {each["key"]: sorted(each.get("values", []))
                  for each in claim["spec"]["requirements"]}
        return {"action": "launch",
                "claim": self._claim_indices.setdefault(name, len(self._claim_indices)),
                **self.describe_node(claim), "requests": claim["spec"]["resources"]["requests"],
                "instanceTypeOptions": values[INSTANCE_TYPE_LABEL],
                "zoneOptions": values.get(ZONE)}

    def collect_decisions(self, log_lines: list[str]) -> list[Object]:
        self._expiring_claims = {name for name, claim in self._claims.items()
                                 if claim["spec"]["expireAfter"] == EXPIRE_AFTER}
        decisions = []
        for entry in (json.loads(line) for line in log_lines if line.startswith("{")):
            if entry["message"] == "computed new nodeclaim(s) to fit pod(s)":
                decisions.append({"action": "provision", "podCount": entry["pods"],
                                  "claimCount": entry["nodeclaims"]})
            elif entry["message"] == "created nodeclaim":
                decisions.append(self._describe_launch(entry["NodeClaim"]["name"]))
            elif entry["message"] == "disrupting node(s)":
                decisions.append({
                    "action": entry["decision"],
                    "reason": entry["command"].partition("/")[0],
                    "claims": sorted(self._claim_indices[each["NodeClaim"]["name"]]
                                     for each in entry["disrupted-nodes"])})
        return decisions


if __name__ == "__main__":
    run_command_line(KarpenterRecorder, "Karpenter 1.9.0, kwok provider")
