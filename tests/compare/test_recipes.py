"""The CI recipes. The benchmark replays recorded times, so that the tests time nothing."""

import os
import re
import subprocess
import xml.etree.ElementTree as ET

import pytest

from support.programs import REPRISE, ROOT
from support.results import google_file, save

RECIPES = ROOT / "examples" / "ci"


class Project:
    def __init__(self, program):
        self.program = program
        self.git("init", "-q", "-b", "main")

    def git(self, *words):
        settings = ["user.name=test", "user.email=test@example.org", "protocol.file.allow=always"]
        command = ["git", *(word for one in settings for word in ("-c", one)), *words]
        return subprocess.check_output(command, cwd=self.program.folder, text=True).strip()

    def commit(self, level, folder="."):
        for run in range(1, 6):
            content = google_file({"kernel": level + run / 10})
            save(self.program, f"{folder}/recorded/{run}.json", content)
        self.git("-C", folder, "add", ".")
        self.git("-C", folder, "commit", "-q", "--allow-empty", "-m", "a commit")
        return self.git("rev-parse", "HEAD") if folder == "." else None

    def gate(self, command, **settings):
        usual = {
            "GATE_BUILD": "cp -r recorded built",
            "GATE_RUN": 'cp "built/$(basename {})" {}',
            "REPRISE": str(REPRISE),
            "PATH": f"{RECIPES}:{os.environ['PATH']}",
        }
        environment = os.environ | usual | settings
        return subprocess.call(command, shell=True, cwd=self.program.folder, env=environment)


@pytest.fixture
def project(reprise):
    return Project(reprise)


@pytest.mark.parametrize(("level", "status"), [(100, 0), (106, 1)])
def test_the_recipe_gates_a_commit(project, level, status):
    project.commit(100)
    project.commit(level)
    assert project.gate("gate.sh HEAD~1 --strict") == status
    output = project.program.folder / "reprise-gate"
    assert ("**slower**" in (output / "summary.md").read_text()) == bool(status)
    assert ET.parse(output / "junit.xml").getroot().get("failures") == str(status)
    assert len(project.git("worktree", "list").splitlines()) == 1


@pytest.mark.parametrize(("level", "status"), [(100, 0), (106, 1)])
def test_each_side_gets_its_own_submodules(project, level, status):
    project.git("init", "-q", "a library")
    project.commit(100, "a library")
    project.git("submodule", "add", "-q", "https://example.invalid/library", "a library")
    project.git("submodule", "-q", "absorbgitdirs")
    project.commit(1)
    project.commit(level, "a library")
    project.commit(1)
    assert project.gate("gate.sh HEAD~1", GATE_BUILD="cp -r 'a library/recorded' built") == status
    assert project.git("-C", "a library", "status", "--short") == ""
    assert len(project.git("-C", "a library", "worktree", "list").splitlines()) == 1


@pytest.mark.parametrize(
    ("base", "build"), [("HEAD", "false"), ("nowhere", "true"), ("''", "true")]
)
def test_a_failure_to_build_is_no_regression(project, base, build):
    project.commit(100)
    assert project.gate(f"gate.sh {base}", GATE_BUILD=build) == 2


@pytest.mark.parametrize("name", ["github.yml", "gitlab-ci.yml"])
def test_a_branch_is_not_blamed_for_what_its_target_did(project, name):
    start = project.commit(100)
    project.git("checkout", "-q", "-b", "branch")
    project.git("commit", "-q", "--allow-empty", "-m", "harmless")
    project.git("checkout", "-q", "main")
    tip = project.commit(200)
    project.git("merge", "-q", "--no-ff", "-m", "as CI merges it", "branch")
    (command,) = re.findall(r" examples/ci/(gate\.sh .*)", (RECIPES / name).read_text())
    variables = {"CI_MERGE_REQUEST_DIFF_BASE_SHA": start, "CI_MERGE_REQUEST_TARGET_BRANCH_SHA": tip}
    assert project.gate(command, **variables) == 0
