"""One whole draft: the snapshot, then the steps."""
from __future__ import annotations

from control_plane import Object
from generators.rng import DraftRandom
from generators.nodes import Fleet
from generators.owners import add_owner_reference, make_owners
from generators.pods import make_pod
from generators.policies import make_policies
from generators.profiles import make_configuration
from generators.storage import make_existing_storage, make_provisioned_storage
from manifests import get_name, get_namespace, filter_by_kind

ARRIVALS = 60
GATES = ["example.com/quota", "example.com/data"]


def make_pod_step(verb: str, target: Object, **more: object) -> Object:
    return {"kind": "Step", verb: f"pod/{get_name(target)}", "namespace": get_namespace(target),
            **more}


class Draft:
    def __init__(self, family: str, seed: int) -> None:
        self.rng = DraftRandom(family, seed)
        self.fleet = Fleet(self.rng)
        self.profiles: list[str] = []
        self.owners: list[Object] = []
        self.claims: list[str] = []
        self.pods: list[Object] = []
        self.gated: list[Object] = []

    def build_documents(self) -> list[Object]:
        documents = self._make_snapshot()
        for _ in range(ARRIVALS):
            documents += self._make_round()
        return documents

    def _make_snapshot(self) -> list[Object]:
        rng, documents = self.rng, []
        if config := make_configuration(rng):
            self.profiles = [profile["schedulerName"] for profile in config["profiles"]]
            documents.append(config)
        documents += make_policies(rng)
        documents += [self.fleet.add() for _ in range(self._draw_node_count())]
        if rng.has_feature("volumes"):
            storage = make_provisioned_storage if rng.has_feature(
                "provisioning") else make_existing_storage
            documents += storage(rng, self.fleet.nodes)
            self.claims = [
                *map(get_name, filter_by_kind("PersistentVolumeClaim", documents)), "missing"]
        if rng.has_feature("owners"):
            self.owners = make_owners(rng)
        placed = min(ARRIVALS, len(self.fleet.nodes) * (2 if rng.has_feature("priority") else 1))
        return documents + self.owners + [self._make_bound_pod() for _ in range(placed)]

    def _draw_node_count(self) -> int:
        rng = self.rng
        crowded = rng.has_feature("priority") or rng.has_feature("nodeevents")
        few = rng.draw_int(5, 9) if crowded else rng.draw_int(7, 16)
        return rng.draw_int(130, 420) if rng.has_feature("large") else few

    def _make_round(self) -> list[Object]:
        """A pod arrives, and perhaps other things happen."""
        rng, steps = self.rng, [self._make_arriving_pod()]
        if rng.draw_feature("churn"):
            steps.append(make_pod_step("delete", rng.draw_choice(*self.pods[-25:])))
        if self.gated and rng.draw_bool(.4):
            target, partly = rng.draw_choice(*self.gated), rng.draw_optional(.35, gates=GATES[:1])
            steps.append(make_pod_step("ungate", target, **partly))
            if not partly:
                self.gated.remove(target)
        if rng.draw_feature("nodeevents"):
            steps.append(self.fleet.step())
        return steps

    def _make_pod(self) -> Object:
        created = make_pod(self.rng, len(self.pods), self.fleet.nodes, self.profiles)
        if self.owners and self.rng.draw_feature("owners"):
            add_owner_reference(self.rng, created, self.owners)
        self.pods.append(created)
        return created

    def _make_bound_pod(self) -> Object:
        rng, created = self.rng, self._make_pod()
        created["spec"]["nodeName"] = get_name(
            rng.draw_choice(*self.fleet.get_nodes_without_no_execute()))
        if get_namespace(created) == "limited":
            created["metadata"]["namespace"] = "default"
        if rng.has_feature("priority"):
            created["spec"]["priorityClassName"] = rng.draw_choice("low", "low", "mid")
        elif rng.draw_bool(.1):
            created["status"] = {"phase": rng.draw_choice("Succeeded", "Failed")}
        return created

    def _make_arriving_pod(self) -> Object:
        rng, created = self.rng, self._make_pod()
        if rng.draw_feature("volumes"):
            created["spec"]["volumes"] = [{
                "name": name, "persistentVolumeClaim": {"claimName": name}}
                                          for name in rng.draw_subset(self.claims, 2)]
        if rng.draw_feature("gates"):
            created["spec"]["schedulingGates"] = [
                {"name": gate} for gate in rng.draw_subset(GATES, 2)]
            self.gated.append(created)
        return created
