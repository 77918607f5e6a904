"""The forms in which people have their objects all give the same run; damaged ones give none."""
import gzip
import json
import unittest

from support import ProgramTest, node, pod

NODE = {"metadata": {"name": "n1"}, "status": {"allocatable": {"cpu": "1"}}}
PODS = [{"metadata": {"name": name, "annotations": {"note": "\U0001f680"}},
         "spec": {"containers": [{"name": "c", "image": "i", "resources": {"limits": {"cpu": 1}}}]}}
        for name in "ab"]
OBJECTS = [{"apiVersion": "v1", "kind": "Node", **NODE},
           *({"apiVersion": "v1", "kind": "Pod", **one} for one in PODS)]
JSON_LIST = json.dumps({"apiVersion": "v1", "items": OBJECTS, "kind": "List"}, indent=4)
NODE_LIST = json.dumps({"kind": "NodeList", "apiVersion": "v1", "items": [NODE]}, indent=4)
POD_LIST = json.dumps({"kind": "PodList", "apiVersion": "v1", "items": PODS}, indent=4)
YAML = node("n1", cpu="1") + pod("a") + pod("b")
YAML_LIST = """\
apiVersion: v1
items:
- apiVersion: v1
  kind: Node
  metadata:
    managedFields:
    - fieldsV1: {"f:status": {}}
    name: n1
  status: {allocatable: {cpu: "1"}}
- &pod
  apiVersion: v1
  kind: Pod
  metadata: {name: a}
  spec: {containers: [{name: c, image: i, resources: {requests: {cpu: 1}}}]}
- <<: *pod
  metadata: {name: b}
kind: List
"""
LOG = ("\n==== START logs for container c of pod d/a ====\n{ x\n"
       "==== END logs for container c of pod d/a ====\n")

FORMS = {
    "documents": YAML,
    "YAML List with anchors": YAML_LIST,
    "JSON List": JSON_LIST,
    "typed Lists": NODE_LIST + POD_LIST,
    "JSON lines": "".join(json.dumps(one) + "\n" for one in OBJECTS),
    "Helm": YAML.replace("---\n", "---\n# Source: chart/templates/empty.yaml\n---\n# Source: x\n"),
    "cluster-info dump": NODE_LIST + LOG + POD_LIST + LOG,
    "simulator export": json.dumps({"pods": PODS, "nodes": [NODE], "pvs": None, "pvcs": []}),
    "nodes last": pod("a") + pod("b") + node("n1", cpu="1"),
    "twice": YAML + YAML,
    "gzip": gzip.compress(JSON_LIST.encode()),
    "Notepad": YAML_LIST.replace("\n", "\r\n").encode("utf-8-sig"),
    "PowerShell": JSON_LIST.replace("\n", "\r\n").encode("utf-16"),
    "big-endian, with split surrogate pairs":
        ("\ufeff# " + "\U0001f680\U0001f680 " * 50000 + "\n" + YAML).encode("utf-16-be"),
}

DAMAGED = {
    "truncated": [YAML_LIST[:-12], JSON_LIST[:-200], gzip.compress(YAML.encode())[:-10],
                  (YAML + "# \U0001f680").encode("utf-16")[:-2]],
    "not valid UTF-16": [(YAML + text).encode("utf-16", "surrogatepass")
                         for text in ("# \ud83d \n", "\0\n")],
    "no objects": ["", "# nothing\n", '{"apiVersion": "v1", "items": [], "kind": "List"}'],
    "unrendered Helm template": ["kind: Pod\nmetadata:\n  name: {{ .Release.Name }}\n"],
    "'---' line missing": ["kind: Pod\nspec: {}\nkind: Node\n"],
    "a tab": ["kind: Pod\nmetadata:\n\tname: a\n"],
    "not a text file": [b"SQLite format 3\0\x10\0"],
    "nested more than 100": ["a: " + "[" * 1000000],
    "aliases expand": ["a0: &a0 [x]\n" + "".join(
        f"a{i + 1}: &a{i + 1} [{f'*a{i}, ' * 9}]\n" for i in range(20))],
    "longer than 8 MiB": ["a: " + "x" * 9000000],
}


class InputForms(ProgramTest):
    def check_run(self, *args, **options):
        self.schedsim("run", *args, "-o", "run.db", **options)
        self.assertEqual(self.rows("SELECT name, node FROM pods ORDER BY name"),
                         [("a", "n1"), ("b", None)])

    def test_each_form_gives_the_same_run(self):
        for name, content in FORMS.items():
            with self.subTest(name):
                self.check_run(self.write("input", content))

    def test_standard_input(self):
        self.check_run("-", input=YAML)

    def test_a_directory_is_searched_for_objects(self):
        self.write("dump/nodes.json", NODE_LIST)
        self.write("dump/default/pods.json.gz", gzip.compress(POD_LIST.encode()))
        self.write("dump/default/a/a.yaml", pod("a"))
        self.write("dump/default/a/logs.txt", "{ x")
        self.write("dump/values.yaml", "replicas: 3")
        self.write("dump/.git/x.yaml", "{ x")
        self.check_run("dump", "dump/nodes.json")

    def test_damaged_input_is_refused_and_harms_no_file(self):
        self.check_run("-", input=YAML)
        earlier = (self.directory / "run.db").read_bytes()
        for cause, contents in DAMAGED.items():
            for content in contents:
                self.write("input", content)
                self.assertRegex(self.expect_error("run", "input", "-o", "run.db"),
                                 rf"^schedsim: input(:\d+)?: .*{cause}.*\n$")
        self.assertEqual((self.directory / "run.db").read_bytes(), earlier)


if __name__ == "__main__":
    unittest.main()
