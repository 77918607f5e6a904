"""Follows the real scheduler's log, and turns it into answers."""
from __future__ import annotations

import re
from pathlib import Path

from control_plane import Object

LOG_FLAGS = ["-v=4", "--vmodule=schedule_one=10"]
MAX_BACKOFF_DELAY_SECONDS = 2  # the initial backoff plus the flush interval of the backoff queue
MESSAGE = re.compile(r'\] "([^"]+)"(.*)')
FIELD = re.compile(r'(\w+)=("(?:[^"\\]|\\.)*"|\S+)')

Fields = dict[str, str]


def parse_fields(line: str) -> Fields:
    return {key: re.sub(r"\\(.)", r"\1", value[1:-1]) if value[0] == '"' else value
            for key, value in FIELD.findall(line)}


class Unstable(Exception):
    """The outcome depended on real-time races, so it cannot serve as an answer."""


class Decisions:
    """What the scheduler has decided so far, and where that leaves each pod."""

    def __init__(self, log: Path, enforces_backoff: bool) -> None:
        self.enforces_backoff = enforces_backoff
        self.is_in_burst = False
        self.now = 0  # the simulated second that answers are stamped with
        self.answers: list[Object] = []
        self.placed: dict[str, str] = {}
        self.waiting: list[str] = []
        self.undecided: set[str] = set()
        self.just_bound: list[str] = []
        self.last_failures: dict[str, str] = {}
        self._log, self._bytes_read = log, 0
        self._deleted: set[str] = set()
        self._scores: dict[str, dict[str, dict[str, int]]] = {}  # by pod, node and plugin
        self._preemptions: dict[str, Object] = {}
        self._victim_counts: dict[str, int] = {}

    def add_answer(self, result: str, pod: str, **details: object) -> Object:
        self.answers.append({"is": result, "time": self.now, "pod": pod, **details})
        return self.answers[-1]

    def find_placement(self, pod: str) -> Object:
        return next(answer for answer in reversed(self.answers)
                    if (answer["is"], answer["pod"]) == ("placed", pod))

    def expect_attempt(self, pod: str) -> None:
        self._deleted.discard(pod)
        self.undecided.add(pod)

    def forget(self, pod: str) -> None:
        self._deleted.add(pod)
        self.undecided.discard(pod)
        self.placed.pop(pod, None)
        self._stop_waiting(pod)

    def read_log(self) -> bool:
        """Parses the log's new lines; False if there are none."""
        with self._log.open("rb") as log:
            log.seek(self._bytes_read)
            lines = [line for line in log if line.endswith(b"\n")]
        self._bytes_read += sum(map(len, lines))
        for line in lines:
            if found := MESSAGE.search(line.decode()):
                self._observe(found[1], parse_fields(found[2]))
        return bool(lines)

    def check_victims(self) -> None:
        for pod, count in self._victim_counts.items():
            if len(self._preemptions[pod]["victims"]) != count:
                raise Unstable("a retry during preemption took further victims")

    def _observe(self, message: str, fields: Fields) -> None:
        pod = fields.get("pod", "")
        if pod in self._deleted:  # a retry after an error can overlap the deletion
            return
        if message == "Attempting to schedule pod":
            self.undecided.add(pod)
            self._scores[pod] = {}
        elif message == "Plugin scored node for pod":
            by_plugin = self._scores[pod].setdefault(fields["node"], {})
            by_plugin[fields["plugin"]] = int(fields["score"])
        elif message == "the target node for the preemption is determined":
            self._on_preemption(pod, fields["node"])
        elif message == "Start the preemption asynchronously":
            self._victim_counts.setdefault(fields["preemptor"], int(fields["numVictims"]))
        elif message == "Preemptor Pod preempted victim Pod":
            if self.placed.pop(fields["victim"], None):
                self._on_preemption(fields["preemptor"], fields["node"])  # 1.31 logs it only here
                self._preemptions[fields["preemptor"]]["victims"].append(fields["victim"])
        elif message.startswith(("Unable to schedule pod; no fit", "Error scheduling pod")):
            self._on_failure(pod, fields["err"])
        elif message == "Successfully bound pod to node":
            self._on_binding(pod, fields)
        elif message == "OpportunisticBatch provided node hint" and not self.is_in_burst:
            raise Unstable(f"{pod} reused scores that have expired in simulated time")
        elif message == "OpportunisticBatch found unusable state" and self.is_in_burst:
            if fields["reason"] == "expired":
                raise Unstable("the batch expired during a burst")

    def _on_preemption(self, pod: str, node: str) -> None:
        if pod not in self._preemptions:
            self._preemptions[pod] = self.add_answer("preempted", pod, node=node, victims=[])
        elif self._preemptions[pod]["node"] != node:  # retried while its victims were being deleted
            raise Unstable(f"{pod} preempted on two nodes")

    def _on_failure(self, pod: str, message: str) -> None:
        if pod not in self.last_failures:
            self.add_answer("unschedulable", pod, message=message)
        self.last_failures[pod] = message
        if pod not in self._preemptions and "deallocation of ResourceClaim" not in message:
            self.undecided.discard(pod)
            if pod not in self.waiting:
                self.waiting.append(pod)

    def _on_binding(self, pod: str, fields: Fields) -> None:
        if pod in self._preemptions and self._preemptions[pod]["node"] != fields["node"]:
            raise Unstable(f"{pod} was placed elsewhere while its victims were being deleted")
        scores = self._scores.pop(pod)
        plugins = sorted({plugin for by_plugin in scores.values() for plugin in by_plugin})
        if any(len(by_plugin) != len(plugins) for by_plugin in scores.values()):
            raise Unstable(f"the log lacks some of {pod}'s scores")
        self.add_answer("placed", pod, node=fields["node"], evaluated=int(fields["evaluatedNodes"]),
                        feasible=int(fields["feasibleNodes"]), plugins=plugins,
                        scores={node: [by_plugin[plugin] for plugin in plugins]
                                for node, by_plugin in scores.items()})
        if self.enforces_backoff and pod in self._preemptions:
            self.answers[-1]["max_delay"] = MAX_BACKOFF_DELAY_SECONDS
            self.now += MAX_BACKOFF_DELAY_SECONDS
        self.placed[pod] = fields["node"]
        self._stop_waiting(pod)
        self.undecided.discard(pod)
        self.just_bound.append(pod)

    def _stop_waiting(self, pod: str) -> None:
        if pod in self.waiting:
            self.waiting.remove(pod)
