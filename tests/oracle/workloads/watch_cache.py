"""Watches one control plane for all the step sequences that share it."""
from __future__ import annotations

import http.client
import json
import ssl
import threading
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from http import HTTPStatus
from urllib.parse import urlsplit

from control_plane import TOKEN, ControlPlane, Object, pluralize_kind
from manifests import API_VERSIONS, get_name

SEQUENCE_LABEL = "story"  # on a node: the sequence, and so the namespace, that it belongs to
WATCHED_KINDS = ("Pod", "Node", "PersistentVolumeClaim", "ResourceQuota", "PodDisruptionBudget",
                 "Deployment", "ReplicaSet", "ReplicationController", "StatefulSet", "DaemonSet",
                 "Job", "CronJob")


def get_cluster_path(kind: str) -> str:
    """Returns the API path of the objects of `kind` in all namespaces."""
    root = f"/apis/{API_VERSIONS[kind]}" if kind in API_VERSIONS else "/api/v1"
    return f"{root}/{pluralize_kind(kind)}"


def watch_collection(plane: ControlPlane, path: str) -> Iterator[Object]:
    """Yields the events of `path`. Resumes a watch that the server closes, until it stops."""
    self_signed = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    self_signed.check_hostname = False
    self_signed.verify_mode = ssl.CERT_NONE
    resource_version = "0"
    with suppress(OSError, http.client.HTTPException):
        while True:
            connection = http.client.HTTPSConnection(urlsplit(plane.address).netloc,
                                                     context=self_signed)
            connection.request("GET", f"{path}?watch=1&resourceVersion={resource_version}",
                               headers={"Authorization": f"Bearer {TOKEN}"})
            reply = connection.getresponse()
            if reply.status == HTTPStatus.TOO_MANY_REQUESTS:  # the server's cache is initializing
                time.sleep(1)
                continue
            for event in map(json.loads, reply):
                resource_version = event["object"]["metadata"]["resourceVersion"]
                yield event


def find_condition(obj: Object, condition_type: str) -> Object:
    """Returns the condition of `condition_type`, or an empty dictionary."""
    conditions = obj.get("status", {}).get("conditions") or []
    return next((each for each in conditions if each["type"] == condition_type), {})


def get_significant_fields(obj: Object) -> object:
    """Omits what changes without progress: annotations, and conditions' messages, which count the
    nodes of other sequences."""
    status = dict(obj.get("status", {}))
    conditions = [(each["type"], each["status"]) for each in status.pop("conditions", None) or []]
    return obj["spec"], status, sorted(conditions), obj["metadata"].get("deletionTimestamp")


class SequenceState:
    """The latest version of each object of one sequence."""

    def __init__(self) -> None:
        self.changed = threading.Event()
        self.changed_at = time.monotonic()
        self.deleted_pods: list[Object] = []
        self._objects: dict[str, dict[str, Object]] = {kind: {} for kind in WATCHED_KINDS}

    def get_objects(self, kind: str) -> list[Object]:
        return list(self._objects[kind].copy().values())

    def record_change(self) -> None:
        self.changed_at = time.monotonic()

    def apply_event(self, event_type: str, obj: Object) -> None:
        objects, name = self._objects[obj["kind"]], get_name(obj)
        before = objects.get(name)
        if (event_type != "MODIFIED" or before is None
                or get_significant_fields(before) != get_significant_fields(obj)):
            self.record_change()
        if event_type != "DELETED":
            objects[name] = obj
        elif objects.pop(name, None) and obj["kind"] == "Pod":
            self.deleted_pods.append(obj)
        self.changed.set()


class WatchCache:
    def __init__(self, plane: ControlPlane) -> None:
        self._plane = plane
        self._lock = threading.Lock()
        self._states: dict[str, SequenceState] = defaultdict(SequenceState)
        for kind in WATCHED_KINDS:
            threading.Thread(target=self._watch_kind, args=[kind], daemon=True).start()

    def get_state(self, sequence: str) -> SequenceState:
        with self._lock:
            return self._states[sequence]

    def _watch_kind(self, kind: str) -> None:
        for event in watch_collection(self._plane, get_cluster_path(kind)):
            metadata = event["object"]["metadata"]
            sequence = metadata.get("namespace") or metadata["labels"][SEQUENCE_LABEL]
            self.get_state(sequence).apply_event(event["type"], event["object"])
