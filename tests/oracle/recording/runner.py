"""Runs a draft on a control plane, waiting until the scheduler is idle after each step."""
from __future__ import annotations

import re
import time
from datetime import datetime, timedelta
from http import HTTPStatus

from control_plane import ApiError, ControlPlane, Object, get_object_path, wait_until
from manifests import add_annotation, get_full_name, make_manifest, get_namespace, filter_by_kind
from recording.claims import ResourceClaims, list_named_claims
from recording.decisions import LOG_FLAGS, Decisions, Unstable
from recording.volumes import Provisioner, start_binder

QUIET_SECONDS = 0.3  # silence after which a waiting pod is taken not to have been retried
DEVICE_QUIET_SECONDS = 0.5  # the objects of devices reach the scheduler on separate watches
TIMEOUT_SECONDS = 30
LAST_SECOND = 288  # a case ends before the queue's five-minute flush
SAMPLING_FROM_NODES = 100
EPOCH = datetime(2026, 1, 1)
CORDON = {"key": "node.kubernetes.io/unschedulable", "effect": "NoSchedule"}
VERBS = ("delete", "ungate", "cordon", "uncordon", "taint", "label", "complete")
KINDS = {kind.lower(): kind
         for kind in ("Pod", "Node", "DeviceClass", "ResourceSlice", "ResourceClaim")}


def get_pod_path(pod: str) -> str:
    namespace, name = pod.split("/")
    return get_object_path(make_manifest("Pod", name, namespace))


def is_step(document: Object) -> bool:
    return bool(document["kind"] in ("Step", "Burst")
                or document["kind"] == "Pod" and not document["spec"].get("nodeName"))


class Runner:
    def __init__(self, plane: ControlPlane, draft: list[Object]) -> None:
        self.decisions = Decisions(plane.get_log_path("kube-scheduler"),
                                   plane.scheduler_minor_version < 33)
        self.gated: set[str] = set()
        self.events: list[Object] = []
        first_step = next(index for index, document in enumerate(draft) if is_step(document))
        self.objects, self._steps = draft[:first_step], draft[first_step:]
        self._plane = plane
        self._config: Object = next(iter(filter_by_kind("KubeSchedulerConfiguration", draft)), {})
        self._pods = {get_full_name(pod): pod for pod in filter_by_kind("Pod", draft)}
        self._pods |= {get_full_name(pod): pod for burst in filter_by_kind("Burst", draft)
                       for pod in burst["pods"]}
        self._budgets = filter_by_kind("PodDisruptionBudget", draft)
        self._has_priorities = bool(filter_by_kind("PriorityClass", draft))
        self._provisioner: Provisioner | None = None
        self._claims: ResourceClaims | None = None
        self._started_pod_count = 0
        # The order in which several waiting pods are retried depends on real time, and with
        # priorities, sampling or enforced backoff even one pod's retries change later answers.
        is_sampled = len(filter_by_kind("Node", draft)) >= SAMPLING_FROM_NODES
        self._max_waiting = int(not (self._has_priorities or is_sampled
                                     or self.decisions.enforces_backoff))

    def run(self) -> None:
        self._load_snapshot()
        for step in self._steps:
            if self.decisions.now < LAST_SECOND:
                self._run_step(step)
        self.decisions.check_victims()

    def _make_running_status(self) -> Object:
        self._started_pod_count += 1
        started = EPOCH + timedelta(seconds=self._started_pod_count)
        return {"phase": "Running", "startTime": f"{started:%Y-%m-%dT%H:%M:%SZ}",
                "conditions": [{"type": "Ready", "status": "True"}]}

    def _load_snapshot(self) -> None:
        if self._has_priorities:  # no kubelet is here to end a victim's grace period
            for pod in self._pods.values():
                pod["spec"]["terminationGracePeriodSeconds"] = 0
        for obj in self.objects:
            if obj["kind"] != "Pod" and obj is not self._config:
                self._plane.create(obj)
        time.sleep(0.5)  # admission reads classes and limit ranges from caches
        for pod in filter_by_kind("Pod", self.objects):
            status = pod.get("status", {})
            if status.get("phase", "Running") == "Running":
                pod["status"] = {**self._make_running_status(), **status}
                self.decisions.placed[get_full_name(pod)] = pod["spec"]["nodeName"]
            self._plane.create(pod)
        if self._budgets:
            self._plane.start_controllers("disruption")
        elif filter_by_kind("PersistentVolumeClaim", self.objects):
            start_binder(self._plane)
            self._provisioner = Provisioner(self._plane)
        elif filter_by_kind("DeviceClass", self.objects):
            self._claims = claims = ResourceClaims(self._plane)
            consumers = [pod for pod in self.decisions.placed if list_named_claims(self._pods[pod])]
            wait_until(lambda: all(map(claims.list_reserved_claims, consumers)),
                       "ResourceClaims were not reserved", pause=0.2)
        self._plane.start_scheduler({**self._config, "parallelism": 1}, *LOG_FLAGS)
        self._wait_until_idle(0)

    def _run_step(self, step: Object) -> None:
        if step["kind"] == "Step" and not self._has_target(step):
            return
        if self._races_with_waiting_pod(step):
            self._delete_waiting_pod()
        self.decisions.now += 1
        if step["kind"] == "Step":
            self._apply_event({key: value for key, value in step.items() if key != "kind"})
        elif step["kind"] == "Burst":
            with self._plane.suspend_scheduler():
                for pod in step["pods"]:
                    self._create(pod)
        else:
            self._create(step)
        self.decisions.is_in_burst = step["kind"] == "Burst"
        quiet = DEVICE_QUIET_SECONDS if self._claims else 0.15
        self._wait_until_idle(0 if step["kind"] == "Pod" else quiet)
        if self._claims and self._has_priorities:
            self._claims.wait_until_released(self.decisions.placed)
        if len(self.decisions.waiting) > self._max_waiting:
            self._delete_waiting_pod()

    def _delete_waiting_pod(self) -> None:
        namespace, name = self.decisions.waiting[0].split("/")
        self._run_step({"kind": "Step", "delete": f"pod/{name}", "namespace": namespace})

    def _races_with_waiting_pod(self, step: Object) -> bool:
        """Whether `step` releases devices while another event also requeues the waiting pod."""
        if not self._claims or not self.decisions.waiting:
            return False
        if step["kind"] != "Step":
            return step["kind"] == "Pod" and self._claims.has_idle_claim(step)
        verb, target = self._parse(step)
        if verb == "delete" and target["kind"] in ("Node", "ResourceClaim"):
            return True
        message = self.decisions.last_failures[self.decisions.waiting[0]]
        event_count = bool(re.search("Insufficient|Too many pods", message))
        return event_count + self._claims.count_releases(get_full_name(target)) > 1

    def _wait_until_idle(self, quiet: float) -> None:
        """Returns once no pod is undecided and the log has been silent for `quiet` seconds."""
        decisions = self.decisions
        start_time = last_activity = time.monotonic()
        while True:
            if decisions.read_log():
                last_activity = time.monotonic()
            while decisions.just_bound:
                self._start_pod(decisions.just_bound.pop(0))
                quiet = max(quiet, 0.1 if self._has_priorities else 0)
                last_activity = time.monotonic()
            silence = time.monotonic() - last_activity
            if not decisions.undecided:
                if silence >= (QUIET_SECONDS if decisions.waiting else quiet):
                    break
            elif self._provisioner and silence > 0.1:
                self._provisioner.provision_volumes()
                last_activity = time.monotonic()
            if time.monotonic() - start_time > TIMEOUT_SECONDS:
                raise Unstable(f"no decision for {decisions.undecided}")
            time.sleep(0.004)
        if self._budgets:
            wait_until(lambda: all(map(self._budget_is_current, self._budgets)),
                       "budget statuses did not converge", pause=0.03)
            time.sleep(0.1)

    def _start_pod(self, pod: str) -> None:
        if self._claims:
            self.decisions.find_placement(pod)["devices"] = self._claims.list_devices(pod)
        self._plane.call("PATCH", get_pod_path(pod) + "/status",
                         {"status": self._make_running_status()})

    def _budget_is_current(self, budget: Object) -> bool:
        desired = budget["spec"]["selector"].get("matchLabels", {}).items()
        healthy = sum(get_namespace(pod) == get_namespace(budget)
                      and desired <= pod["metadata"].get("labels", {}).items()
                      for name, pod in self._pods.items() if name in self.decisions.placed)
        status = self._plane.call("GET", get_object_path(budget))["status"]
        return bool(status.get("observedGeneration") and status["currentHealthy"] == healthy)

    def _create(self, obj: Object) -> None:
        self.objects.append(add_annotation(obj, "schedsim/at", f"{self.decisions.now}s"))
        try:
            (self._plane.store_unvalidated if "uid" in obj["metadata"] else self._plane.create)(obj)
        except ApiError as error:
            if error.code != HTTPStatus.FORBIDDEN:
                raise
            self.decisions.add_answer("rejected", get_full_name(obj), message=error.message)
            return
        name = get_full_name(obj)
        if obj["kind"] == "Pod" and self._is_gated(obj):
            self.gated.add(name)
        elif obj["kind"] == "Pod":
            self._expect_attempt(name)
        elif obj["kind"] == "ResourceClaim":
            for pod in sorted(self.gated):
                if not self._is_gated(self._pods[pod]):
                    self.gated.remove(pod)
                    self._expect_attempt(pod)

    def _is_gated(self, pod: Object) -> bool:
        return bool(pod["spec"].get("schedulingGates")
                    or self._claims and self._claims.is_gated(pod))

    def _expect_attempt(self, pod: str) -> None:
        def scheduler_name(owner: Object) -> str:
            return str(owner.get("schedulerName", "default-scheduler"))

        profiles = map(scheduler_name, self._config.get("profiles", [{}]))
        if scheduler_name(self._pods[pod]["spec"]) in profiles:
            self.decisions.expect_attempt(pod)

    @staticmethod
    def _parse(event: Object) -> tuple[str, Object]:
        """An event's verb, and as much of its target as names it."""
        verb = next(verb for verb in VERBS if verb in event)
        kind, name = event[verb].split("/")
        return verb, make_manifest(KINDS.get(kind, kind.capitalize()), name,
                                   event.get("namespace", ""))

    def _has_target(self, event: Object) -> bool:
        verb, target = self._parse(event)
        try:
            self._plane.call("GET", get_object_path(target))
        except ApiError:
            return False
        if verb == "complete":
            return get_full_name(target) in self.decisions.placed
        return verb != "ungate" or get_full_name(target) in self.gated

    def _apply_event(self, event: Object) -> None:
        verb, target = self._parse(event)
        if verb == "complete":
            self._complete_pod(get_full_name(target))
            return
        if verb == "delete" and target["kind"] == "Pod":
            event["gracePeriod"] = "0s"
            self._delete_pod(get_full_name(target))
        elif verb == "delete" and target["kind"] == "Node":
            self._delete_node(target)
        elif verb == "delete":
            self._plane.call("DELETE", get_object_path(target))
        elif verb == "ungate":
            self._ungate(target, event.get("gates"))
        elif verb in ("cordon", "uncordon"):
            self._set_cordon(target, verb == "cordon")
        else:
            self._plane.kubectl(verb, *event[verb].split("/"),
                                *(event.get("taints") or event["labels"]),
                                "--overwrite", "-n", get_namespace(target))
        self.events.append({"at": f"{self.decisions.now}s", **event})

    def _delete_pod(self, pod: str) -> None:
        self._plane.call("DELETE", get_pod_path(pod) + "?gracePeriodSeconds=0")
        self._forget_pod(pod)

    def _complete_pod(self, pod: str) -> None:
        """The case gives `pod` the duration that ends now."""
        seconds = self.decisions.now - self.decisions.find_placement(pod)["time"]
        add_annotation(self._pods[pod], "schedsim/duration", f"{seconds}s")
        self._plane.call("PATCH", get_pod_path(pod) + "/status", {"status": {"phase": "Succeeded"}})
        self._forget_pod(pod)

    def _forget_pod(self, pod: str) -> None:
        self.decisions.forget(pod)
        self.gated.discard(pod)
        if self._claims:
            self._claims.release_claims(pod)

    def _delete_node(self, node: Object) -> None:
        self._plane.call("DELETE", get_object_path(node))
        for pod, host in list(self.decisions.placed.items()):
            if host == node["metadata"]["name"]:
                self._delete_pod(pod)

    def _ungate(self, pod: Object, names: list[str] | None) -> None:
        gates = self._plane.call("GET", get_object_path(pod))["spec"]["schedulingGates"]
        left = [gate for gate in gates if names and gate["name"] not in names]
        self._plane.call("PATCH", get_object_path(pod), {"spec": {"schedulingGates": left}})
        if not left:
            self.gated.remove(get_full_name(pod))
            self._expect_attempt(get_full_name(pod))

    def _set_cordon(self, node: Object, cordoned: bool) -> None:
        """Keeps the taint in step too, as the node lifecycle controller would."""
        taints = self._plane.call("GET", get_object_path(node))["spec"].get("taints", [])
        others = [taint for taint in taints if taint["key"] != CORDON["key"]]
        self._plane.call("PATCH", get_object_path(node), {"spec": {
            "unschedulable": cordoned, "taints": [*others, CORDON] if cordoned else others}})
