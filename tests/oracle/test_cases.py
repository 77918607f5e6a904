"""schedsim gives the real scheduler's answer in every recorded case."""
import copy
import os
import unittest
from pathlib import Path

from case_files import RECORDED, Case, find_cases
from check import check_case

SCHEDSIM = os.environ.get("SCHEDSIM", Path(__file__).parents[2] / "build/schedsim")


class RecordedCaseTest(unittest.TestCase):
    def test_every_answer_agrees(self):
        cases = find_cases(RECORDED)
        self.assertGreater(len(cases), 160)
        for case in cases:
            with self.subTest(f"{case.directory.name}/{case.name}"):
                answers = case.read_answers()
                self.assertEqual(check_case(SCHEDSIM, case.input, answers), (len(answers), ""))

    def test_a_corrupted_answer_is_detected(self):
        case = Case(RECORDED, "preemption-1")
        faults = [
            ("placed", "node", lambda node: "elsewhere"),
            ("placed", "feasible", lambda count: count + 1),
            ("placed", "scores", lambda scores: {node: [1 + score for score in row]
                                                 for node, row in scores.items()}),
            ("unschedulable", "message", lambda message: message + "."),
            ("preempted", "victims", lambda victims: victims[1:]),
            ("end", "pending", lambda pods: [*pods, "default/ghost"]),
        ]
        recorded = case.read_answers()
        for result, field, corrupt in faults:
            with self.subTest(field):
                answers = copy.deepcopy(recorded)
                index = next(index for index, answer in enumerate(answers)
                             if answer["is"] == result and corrupt(answer[field]) != answer[field])
                answers[index][field] = corrupt(answers[index][field])
                self.assertEqual(check_case(SCHEDSIM, case.input, answers)[0], index)
