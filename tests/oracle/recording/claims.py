"""Reads the state of ResourceClaims, which the resourceclaim controller changes asynchronously."""
from __future__ import annotations

import time
from collections.abc import Collection

from control_plane import ControlPlane, Object, get_object_path, wait_until
from manifests import get_full_name, get_name, get_namespace, make_manifest


def list_named_claims(pod: Object) -> set[str]:
    return {f"{get_namespace(pod)}/{entry['resourceClaimName']}"
            for entry in pod["spec"].get("resourceClaims", []) if "resourceClaimName" in entry}


def list_consumers(claim: Object) -> list[str]:
    return [f"{get_namespace(claim)}/{consumer['name']}"
            for consumer in claim["status"].get("reservedFor", [])]


class ResourceClaims:
    def __init__(self, plane: ControlPlane) -> None:
        self._plane = plane
        plane.start_controllers("resourceclaim-controller")

    def list_claims(self) -> list[Object]:
        return list(self._plane.call("GET", "/apis/resource.k8s.io/v1/resourceclaims")["items"])

    def list_reserved_claims(self, pod: str) -> list[Object]:
        return [claim for claim in self.list_claims() if pod in list_consumers(claim)]

    def list_devices(self, pod: str) -> list[list[str]]:
        return sorted([result[field] for field in ("request", "driver", "pool", "device")]
                      for claim in self.list_reserved_claims(pod)
                      for result in claim["status"]["allocation"]["devices"].get("results") or [])

    def is_gated(self, pod: Object) -> bool:
        """Returns true if `pod` names a claim that is missing or is being deleted."""
        names = list_named_claims(pod)
        return bool(names and names - {get_full_name(claim) for claim in self.list_claims()
                                       if "deletionTimestamp" not in claim["metadata"]})

    def has_idle_claim(self, pod: Object) -> bool:
        """Returns true if `pod` names a claim that PostFilter may deallocate."""
        return any("allocation" in claim["status"] and not list_consumers(claim)
                   for claim in self.list_claims()
                   if get_full_name(claim) in list_named_claims(pod))

    def count_releases(self, pod: str) -> int:
        """Returns the number of claims whose last consumer is `pod`."""
        return sum(len(list_consumers(claim)) == 1 for claim in self.list_reserved_claims(pod))

    def release_claims(self, pod: str) -> None:
        """Returns once the claims of `pod`, which has ended, no longer list it."""
        # The controller of 1.34 syncs a claim for extended resources only when the claim changes.
        for claim in self.list_reserved_claims(pod):
            if "-extended-resources-" in get_name(claim):
                time.sleep(0.3)  # its cache must have dropped the pod
                target = make_manifest("ResourceClaim", get_name(claim), get_namespace(claim))
                self._plane.call("PATCH", get_object_path(target),
                                 {"metadata": {"annotations": {"example.com/sync": "true"}}})
        wait_until(lambda: not self.list_reserved_claims(pod),
                   f"the ResourceClaims of {pod} were not released", 20, pause=0.05)

    def wait_until_released(self, placed_pods: Collection[str]) -> None:
        """Returns once every consumer of a claim is in `placed_pods`."""
        wait_until(lambda: all(pod in placed_pods for claim in self.list_claims()
                               for pod in list_consumers(claim)),
                   "ResourceClaims were not released", 20, pause=0.05)
