"""The installed program, library and headers, used from outside the checkout."""
import os
import re
import shlex
import shutil
import subprocess
import unittest

import yaml

from support import ROOT, SCHEDSIM, ProgramTest, node, pod, workload

BUILD = "BUILD=" + shlex.quote(os.path.relpath(SCHEDSIM.parent, ROOT))
EXPECTATION = "---\n{apiVersion: schedsim/v1, kind: Scenario, expect: [{pending: 0}]}\n"
CEILING = """---
{apiVersion: kubescheduler.config.k8s.io/v1, kind: KubeSchedulerConfiguration, profiles: [
 {plugins: {multiPoint: {enabled: [{name: Ceiling, weight: 10}]}},
  pluginConfig: [{name: Ceiling, args: {percent: %d}}]}]}
"""


class Installed(ProgramTest):
    def run_shell(self, command):
        prefix = self.directory / "prefix"
        result = subprocess.run(
            ["bash", "-ec", command], cwd=self.directory, text=True, capture_output=True,
            env=os.environ | {"PATH": f"{prefix}/bin:{os.environ['PATH']}", "MAKEFLAGS": "",
                              "PKG_CONFIG_PATH": f"{prefix}/lib/pkgconfig"})
        self.assertEqual(result.returncode, 0, f"{command}\n{result.stdout}{result.stderr}")
        return result.stdout

    def run_make(self, arguments):
        """Runs make on the build directory under test."""
        return self.run_shell(f"make -s -C {shlex.quote(str(ROOT))} {BUILD} {arguments}")

    def install(self):
        self.run_make('install PREFIX="$PWD/prefix"')
        self.run_shell("cp prefix/share/doc/schedsim/docs/examples/*.c .")

    def test_it_runs_a_scenario_and_uninstall_removes_every_file(self):
        self.run_make('install PREFIX=/usr DESTDIR="$PWD/root"')
        self.assertIn("4 of 4 met", self.run_shell(
            "root/usr/bin/schedsim run root/usr/share/schedsim/scenarios/zone-loss.yaml"))
        self.assertIn("drill", (self.directory / "root/usr/share/man/man1/schedsim.1").read_text())
        self.assertEqual(self.run_shell(
            "source root/usr/share/bash-completion/completions/schedsim; COMP_CWORD=2; "
            "COMP_WORDS=(schedsim size --sur); _schedsim schedsim --sur size; echo $COMPREPLY"),
            "--survive\n")
        self.run_make('uninstall PREFIX=/usr DESTDIR="$PWD/root"')
        self.assertEqual(self.run_shell("find root ! -type d"), "")

    def test_the_example_plugin_changes_placements(self):
        self.install()
        self.run_shell("cc -shared -fPIC $(pkg-config --cflags schedsim) ceiling.c -o ceiling.so")
        self.write("in.yaml", node("a") + node("b") + "".join(pod(f"p{i}") for i in range(7)))
        self.write("on.yaml", CEILING % 75)
        self.write("bad.yaml", CEILING % 0)
        self.simulate("in.yaml", "on.yaml", "--plugin", "ceiling.so", "--tie-break", "first")
        self.assertEqual([row[0] for row in self.rows("SELECT node FROM pods")], [*"aaabbb", None])
        self.assertIn("not modelled", self.expect_error("run", "in.yaml", "on.yaml"))
        for args, expected_message in ((("bad.yaml",), "percent must be"),
                                       (("--plugin", "in.yaml"), "in.yaml"),
                                       (("--plugin", "./ceiling.so"), "that of an earlier plugin")):
            self.assertIn(expected_message,
                          self.expect_error("run", "in.yaml", "--plugin", "ceiling.so", *args))

    def test_the_example_program_links_to_both_libraries_and_only_public_symbols(self):
        self.install()
        self.write("in.yaml", node("a") + node("b") + workload("web", 6))
        for libs in ("$(pkg-config --libs schedsim)",
                     "$(pkg-config --static --libs schedsim | sed s/-lschedsim/-l:libschedsim.a/)"):
            self.run_shell(
                f"cc $CFLAGS what_if.c $(pkg-config --cflags schedsim) {libs} -o what_if")
            self.assertIn("0 pending; without a node, 2 pending",
                          self.run_shell("./what_if in.yaml"))
        names = self.run_shell("nm -Dj --defined-only prefix/lib/libschedsim.so; "
                               "nm -gj --defined-only prefix/lib/libschedsim.a").split()
        self.assertIn("schedsim_run", names)
        allowed = ("schedsim_", "__gcov", "mangle_path")  # the last two under `make coverage`
        self.assertEqual([name for name in names if not name.startswith(allowed)], [])

    def test_the_help_of_the_kubectl_plugin_names_it(self):
        self.install()
        self.assertIn("usage: kubectl schedsim run", self.run_shell("kubectl-schedsim run --help"))

    def test_the_documented_ci_job_installs_the_program_and_passes(self):
        page = (ROOT / "docs/testing-policies.md").read_text()
        job = yaml.safe_load(re.search(r"^jobs:\n.*?(?=^```)", page, re.MULTILINE | re.DOTALL)[0])
        steps = [step["run"] for step in job["jobs"]["scheduling"]["steps"] if "run" in step]
        (self.directory / "schedsim").symlink_to(ROOT)
        (self.directory / "policy").mkdir()
        shutil.copy(ROOT / "scenarios/configs/binpack.yaml", self.directory / "scheduler.yaml")
        self.write("policy/web.yaml", node("a") + workload("web", 2) + EXPECTATION)
        script = "".join(f'{step}\nPATH="$(cat "$GITHUB_PATH"):$PATH"\n' for step in steps)
        self.run_shell(
            "git init -q; git add scheduler.yaml; "
            "git update-ref refs/remotes/origin/main $(GIT_AUTHOR_NAME=ci GIT_COMMITTER_NAME=ci "
            "EMAIL=ci@localhost git commit-tree -m configuration $(git write-tree)); "
            f'export HOME="$PWD" MAKEFLAGS={BUILD} GITHUB_PATH=path GITHUB_STEP_SUMMARY=summary\n'
            + script)
        self.assertIn("<testcase", (self.directory / "junit.xml").read_text())
        self.assertIn("before", (self.directory / "summary").read_text())

    @unittest.skipIf("sanitize" in os.environ.get("CFLAGS", ""), "sanitizers need dynamic linking")
    def test_the_static_program_needs_no_library_and_refuses_plugins(self):
        self.run_make("dist")
        archive = shlex.quote(str(next(SCHEDSIM.parent.glob("schedsim-*-linux-*.tar.gz"))))
        self.run_shell(f"tar -xzf {archive} --strip-components 1")
        self.assertIn("no dynamic section", self.run_shell("readelf -d schedsim"))
        scenario = (self.directory / "scenarios/zone-loss.yaml").read_text()
        (self.directory / "in.yaml").write_text(scenario, encoding="utf-16")
        self.assertIn("4 of 4 met", self.run_shell("./schedsim run in.yaml"))
        self.assertIn("statically linked",
                      self.run_shell("! ./schedsim run in.yaml --plugin ceiling.so 2>&1"))

    @unittest.skipUnless(shutil.which("dpkg-shlibdeps"), "needs dpkg-dev")
    def test_the_debian_package_contains_a_working_program(self):
        self.run_make("deb")
        package = shlex.quote(str(next(SCHEDSIM.parent.glob("schedsim_*.deb"))))
        self.assertIn("libsqlite3", self.run_shell(f"dpkg-deb -f {package} Depends"))
        self.assertIn("4 of 4 met", self.run_shell(
            f"dpkg-deb -x {package} root; "
            "root/usr/bin/schedsim run root/usr/share/schedsim/scenarios/zone-loss.yaml"))
