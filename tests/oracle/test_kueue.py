"""schedsim's admissions, flavors and evictions against the real Kueue's (see record_kueue.py)."""
import copy
import json
import os
import unittest
from pathlib import Path

from check_kueue import RECORDED, compare_steps, find_mismatch
from workloads.recordings import SUFFIX, get_sequence_name, read_recording

SCHEDSIM = str(os.environ.get("SCHEDSIM", Path(__file__).parents[2] / "build/schedsim"))
RECORDINGS = {get_sequence_name(path): read_recording(path)
              for path in sorted(RECORDED.glob("*" + SUFFIX))}
POLICY_FIELDS = (
    "queueingStrategy", "whenCanBorrow", "whenCanPreempt", "borrowingLimit", "lendingLimit",
    "parentName", "cohort", "cohortName", "withinClusterQueue", "reclaimWithinCohort",
    "borrowWithinCohort", "fairSharing", "weight", "kueue.x-k8s.io/job-min-parallelism",
    "kueue.x-k8s.io/priority-class", "priorityClassName", "nodeTaints", "waitForPodsReady",
    "backoffLimitCount")


def remove_field(value, field):
    if isinstance(value, dict):
        return {key: remove_field(each, field) for key, each in value.items() if key != field}
    return [remove_field(each, field) for each in value] if isinstance(value, list) else value


def list_decisions(action):
    return [decision for entries in RECORDINGS.values() for entry in entries
            for decision in entry["decisions"] if decision["action"] == action]


class RecordedKueue(unittest.TestCase):
    def test_each_recording_agrees_from_manifests_and_from_its_dump(self):
        self.assertGreaterEqual(len(RECORDINGS), 40)
        for name, entries in RECORDINGS.items():
            with self.subTest(case=name):
                self.assertIsNone(find_mismatch(SCHEDSIM, entries))

    def test_each_policy_field_changes_the_decisions_of_some_recording(self):
        for field in POLICY_FIELDS:
            mismatches = (compare_steps(SCHEDSIM, remove_field(entries, field), None)
                          for entries in RECORDINGS.values() if f'"{field}"' in json.dumps(entries))
            with self.subTest(field=field):
                self.assertTrue(any(each and each.startswith("step") for each in mismatches))

    def test_recordings_have_every_eviction_reason_and_workload_kind(self):
        evictions = list_decisions("evicted")
        self.assertLessEqual({"InClusterQueue", "InCohortReclamation", "InCohortFairSharing",
                              "InCohortReclaimWhileBorrowing", "PodsReadyTimeout"},
                             {each["reason"] for each in evictions})
        self.assertEqual({each["workload"].partition("-")[0] for each in evictions},
                         {"job", "pod", "group"})

    def test_a_wrong_flavor_or_order_is_a_mismatch(self):
        name, index = next(
            (name, index) for name, entries in RECORDINGS.items()
            for index, entry in enumerate(entries)
            if [each["action"] for each in entry["decisions"]] == ["finished"] + ["admitted"] * 2)
        reordered, changed = (copy.deepcopy(RECORDINGS[name]) for _ in range(2))
        reordered[index]["decisions"].reverse()
        changed[index]["decisions"][1]["flavors"] = ["other"]
        for entries in (reordered, changed):
            self.assertRegex(find_mismatch(SCHEDSIM, entries), f"^step {index},")


if __name__ == "__main__":
    unittest.main()
