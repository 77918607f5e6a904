"""What the tests that drive the built program have in common."""
from __future__ import annotations

import json
import os
import sqlite3
import subprocess
import tempfile
import textwrap
import unittest
from contextlib import closing
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
SCHEDSIM = Path(os.environ.get("SCHEDSIM", ROOT / "build/schedsim")).resolve()
TIME_LIMIT_SECONDS = 120


def node(name: str, cpu: str = "4", labels: str = "") -> str:
    """One YAML document; `labels` is the inside of a flow map."""
    return (f"---\n{{apiVersion: v1, kind: Node, metadata: {{name: {name}, labels: {{{labels}}}}},"
            f" status: {{allocatable: {{cpu: {cpu}, memory: 16Gi}}}}}}\n")


def pod(name: str, cpu: str = "1", metadata: str = "", spec: str = "") -> str:
    """One YAML document; `metadata` and `spec` are more entries for those flow maps."""
    container = f"{{name: main, image: app, resources: {{requests: {{cpu: {cpu}}}}}}}"
    return (f"---\n{{apiVersion: v1, kind: Pod, metadata: {{name: {name}, {metadata}}},"
            f" spec: {{containers: [{container}], {spec}}}}}\n")


def make_unsupported_pod(name: str) -> str:
    """A pod that shares a GPU, which the default profile cannot simulate."""
    return pod(name, metadata="annotations: {alibabacloud.com/gpu-count: '1'}")


def workload(name: str, replicas: int | None, cpu: str = "1", kind: str = "Deployment",
             fields: str = "", spec: str = "") -> str:
    """One YAML document whose pods are labelled app=name; `fields` ends with a comma."""
    container = f"{{name: main, image: app, resources: {{requests: {{cpu: {cpu}}}}}}}"
    count = "" if replicas is None else f"replicas: {replicas},"
    return (f"---\n{{apiVersion: apps/v1, kind: {kind}, metadata: {{name: {name}}}, spec: {{{count}"
            f" {fields} selector: {{matchLabels: {{app: {name}}}}}, template: {{metadata: {{labels:"
            f" {{app: {name}}}}}, spec: {{containers: [{container}], {spec}}}}}}}}}\n")


def make_scenario(fields: str) -> str:
    """One YAML document; `fields` is the inside of a flow map."""
    return f"---\n{{apiVersion: schedsim/v1, kind: Scenario, {fields}}}\n"


class ProgramTest(unittest.TestCase):
    """Each test runs the program in its own empty directory, `self.directory`."""

    def setUp(self) -> None:
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.directory = Path(scratch.name)

    def write(self, name: str, content: str | bytes) -> Path:
        """Makes a file, with text dedented."""
        path = self.directory / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(textwrap.dedent(content).encode() if isinstance(content, str) else content)
        return path

    def schedsim(self, *args: str | Path, status: int = 0,
                 **options: Any) -> subprocess.CompletedProcess[str]:
        """Runs the program and checks its exit status. `options` go to subprocess.run."""
        defaults: dict[str, Any] = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE,
                                    "cwd": self.directory, "timeout": TIME_LIMIT_SECONDS}
        if "input" not in options:
            defaults["stdin"] = subprocess.DEVNULL
        done = subprocess.run([SCHEDSIM, *args], text=True, **(defaults | options))
        self.assertEqual(done.returncode, status, f"{args}\n{done.stdout}\n{done.stderr}")
        return done

    def expect_error(self, *args: str | Path, **options: Any) -> str:
        """Expects exit status 2, and returns the error."""
        return self.schedsim(*args, status=2, **options).stderr

    def run_json(self, *args: str | Path, status: int = 0) -> Any:
        return json.loads(self.schedsim(*args, "--json", status=status).stdout)

    def get_caveats(self) -> str:
        """Returns the caveats of run.db, one on each line."""
        return "\n".join(text for text, in self.rows("SELECT text FROM caveats"))

    def simulate(self, *args: str | Path) -> str:
        """`schedsim run` into run.db. Returns the summary."""
        return self.schedsim("run", *args, "-o", "run.db").stdout

    def rows(self, sql: str, database: str = "run.db") -> list[Any]:
        with closing(sqlite3.connect(f"file:{self.directory / database}?mode=ro", uri=True)) as db:
            return db.execute(sql).fetchall()

    def execute_sql(self, database: str, statements: str, *values: Any) -> None:
        """Edits a database. Every statement gets the same `values`."""
        with closing(sqlite3.connect(self.directory / database)) as db, db:
            for statement in statements.split(";"):
                db.execute(statement, values)
