"""Runs the examples in README.md and docs/, each page in a scratch copy of scenarios/ and results/,
and checks their links.

A ```console block holds `$ command` lines, each followed by its output; `...` stands for any number
of lines. A command must exit with status 0, unless it ends with the comment `# exit status N`.
A ```yaml block that starts with `# file: NAME` is written there first.

With UPDATE_DOCS=1, an output that differs and has no `...` is rewritten in its page.
"""
import os
import re
import shutil
import subprocess
import textwrap
import unittest

from support import ROOT, SCHEDSIM, TIME_LIMIT_SECONDS, ProgramTest

BLOCK = re.compile(r"^( *)```(\w*)\n(.*?)^\1```$", re.MULTILINE | re.DOTALL)
EXAMPLE = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)
FILE = re.compile(r"# file: (\S+)\n")
LINK = re.compile(r"\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)")
HEADING = re.compile(r"^#+ (.*)$", re.MULTILINE)
EXIT_STATUS = re.compile(r"# exit status (\d+)$")


def matches_output(expected, output):
    pattern = "".join(r"(?:.*\n)*?" if line == "..." else re.escape(line) + "\n"
                      for line in expected.splitlines())
    return re.fullmatch(pattern, output) is not None


def get_expected_status(command):
    comment = EXIT_STATUS.search(command)
    return int(comment[1]) if comment else 0


def read_prose(page):
    return BLOCK.sub("", page.read_text())


def get_anchors(page):
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
            for heading in HEADING.findall(read_prose(page))]


class Links(unittest.TestCase):
    def test_every_relative_link_has_a_target(self):
        links = [(page, path, anchor) for pattern in ("*.md", "docs/*.md", "tests/*/*.md")
                 for page in ROOT.glob(pattern) for path, anchor in LINK.findall(read_prose(page))]
        self.assertGreater(len(links), 100)
        for page, path, anchor in links:
            target = page.parent / path if path else page
            with self.subTest(page=page.name, link=f"{path}#{anchor}"):
                self.assertTrue(target.exists())
                if anchor:
                    self.assertIn(anchor, get_anchors(target))

    def test_the_readme_lists_every_page(self):
        linked_paths = {path for path, _ in LINK.findall(read_prose(ROOT / "README.md"))}
        self.assertEqual({f"docs/{page.name}" for page in ROOT.glob("docs/*.md")} - linked_paths,
                         set())


class Matching(unittest.TestCase):
    def test_dots_skip_whole_lines_and_nothing_else_does(self):
        self.assertTrue(matches_output("a\n...\nd\n", "a\nb\nc\nd\n"))
        self.assertTrue(matches_output("a\n...\n", "a\n"))
        self.assertFalse(matches_output("a\n...\nd\n", "a\nb\ncd\n"))
        self.assertFalse(matches_output("a\n", "a\nb\n"))
        self.assertFalse(matches_output("a.c\n", "abc\n"))


class Pages(ProgramTest):
    def run_command(self, command):
        path = f"{SCHEDSIM.parent}{os.pathsep}{os.environ['PATH']}"
        return subprocess.run(["bash", "-o", "pipefail", "-c", command], cwd=self.directory,
                              text=True, env=os.environ | {"PATH": path}, stdin=subprocess.DEVNULL,
                              stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                              timeout=TIME_LIMIT_SECONDS)

    def check_example(self, example):
        """Returns the example with its output updated if UPDATE_DOCS is set."""
        command, expected = example[1], example[2].rstrip("\n")
        result = self.run_command(command)
        is_match = matches_output(expected, result.stdout)
        if not is_match and os.environ.get("UPDATE_DOCS") and "..." not in expected.splitlines():
            return f"$ {command}\n{result.stdout}"
        with self.subTest(command=command):
            self.assertEqual(result.returncode, get_expected_status(command), result.stdout)
            self.assertTrue(is_match,
                            f"\n--- expected\n{expected}\n--- actual\n{result.stdout}")
        return example[0]

    def check_block(self, block):
        indent, language, body = block[1], block[2], textwrap.dedent(block[3])
        if language == "yaml" and (file := FILE.match(body)):
            self.write(file[1], body)
        if language != "console":
            return block[0]
        self.assertTrue(body.startswith("$ "), f"a console block starts with a command:\n{body}")
        return textwrap.indent(f"```console\n{EXAMPLE.sub(self.check_example, body)}```", indent)

    def check_page(self, page):
        shutil.copytree(ROOT / "scenarios", self.directory / "scenarios")
        shutil.copytree(ROOT / "results", self.directory / "results",
                        ignore=shutil.ignore_patterns("*.db", "*.html"))
        text = page.read_text()
        checked = BLOCK.sub(self.check_block, text)
        if checked != text and os.environ.get("UPDATE_DOCS"):
            page.write_text(checked)


for page in [*ROOT.glob("README.md"), *sorted(ROOT.glob("docs/*.md"))]:
    if "```console" in page.read_text():
        setattr(Pages, f"test_{page.stem.lower().replace('-', '_')}",
                lambda self, page=page: self.check_page(page))
