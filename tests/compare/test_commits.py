"""`gate` and `bisect` on small repositories. The benchmark draws its times, and times nothing."""

import os
import signal
import subprocess
import sys
import xml.etree.ElementTree as ET
from pathlib import Path

import pytest

from support.results import answer, save, verdicts
from support.waiting import wait_for

# The seed is the result's side and number. A level is a time, or a time and a wait.
BENCHMARK = """
import json, os, random, re, sys
result, wanted = sys.argv[1], (sys.argv[2:] or ["."])[0]
code = json.load(open("built.json"))
chance = random.Random("/".join(result.split("/")[-2:]))
rows = []
for name, level in code["levels"].items():
    work, wait = level if isinstance(level, list) else (level, 0)
    cpu = work * chance.lognormvariate(0, code.get("noise", {}).get(name, 0.002))
    real = cpu * (1 + code.get("load", 0) * chance.random()) + wait
    row = {"name": name, "run_type": "iteration", "real_time": real, "cpu_time": cpu}
    if re.search(wanted, name):
        rows.append(row | code.get("counters", {}))
if code.get("writes", True):
    json.dump({"benchmarks": rows}, open(result, "w"))
sys.exit(code.get("status", 0))
"""
BUILD = "cp code.json built.json"
RUN = f"{sys.executable} -IS bench.py {{}}"
COMMANDS = ("--build", BUILD, "--run", RUN)


class Project:
    def __init__(self, program):
        self.program, self.folder = program, program.folder
        self.git("init", "-q", "-b", "main")

    def git(self, *words):
        settings = ["user.name=test", "user.email=test@example.org", "protocol.file.allow=always"]
        command = ["git", *(word for one in settings for word in ("-c", one)), *words]
        return subprocess.check_output(command, cwd=self.folder, text=True).strip()

    def write(self, levels, folder=".", **more):
        levels = levels if isinstance(levels, dict) else {"sort": levels}
        save(self.program, f"{folder}/code.json", {"levels": levels, **more})
        save(self.program, f"{folder}/bench.py", BENCHMARK)

    def record(self, folder="."):
        self.git("-C", folder, "add", ".")
        self.git("-C", folder, "commit", "-q", "--allow-empty", "-m", "a commit")
        return self.git("-C", folder, "rev-parse", "HEAD")

    def commit(self, levels, folder=".", **more):
        self.write(levels, folder, **more)
        return self.record(folder)

    def commit_what_does_not_build(self):
        (self.folder / "code.json").unlink()
        return self.record()

    def gate(self, *options, base="HEAD~1"):
        return answer(self.program, "gate", base, *COMMANDS, *options)

    def bisect(self, good, *options):
        return answer(self.program, "bisect", good, "HEAD", *COMMANDS, *options)

    def state(self):
        files = [path for path in self.folder.rglob("*") if path.is_file()]
        return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in files}


@pytest.fixture
def temporary(reprise, tmp_path_factory):
    folder = tmp_path_factory.mktemp("with a space")
    (folder / "it's here").mkdir()
    reprise.environment["TMPDIR"] = str(folder / "it's here")
    return folder / "it's here"


@pytest.fixture
def project(reprise, temporary):
    return Project(reprise)


def test_a_command_that_names_the_users_tree_draws_a_warning(project):
    project.commit(100)
    project.commit(100)
    assert project.gate()[1]["warnings"] == []
    run = RUN.replace("bench.py", str(project.folder / "bench.py"))
    _, comparison = answer(project.program, "gate", "HEAD~1", "--build", BUILD, "--run", run)
    assert "a path in your own tree" in comparison["warnings"][0]


def test_an_interrupt_ends_interleave_and_its_command(reprise):
    command = "echo $$ > began.part; mv began.part began; exec sleep 500 # {}"
    process = reprise.start("interleave", command, command, "-o", "runs")
    wait_for((reprise.folder / "began").exists, "its start")
    process.send_signal(signal.SIGTERM)
    assert reprise.finish(process).status == 128 + signal.SIGTERM
    assert not Path("/proc", (reprise.folder / "began").read_text().strip()).exists()


def test_a_slowdown_among_ten_commits_fails_the_gate_and_is_named(project):
    levels = [100] * 6 + [115] * 4
    commits = [project.commit({"sort": level, "hash": 50}) for level in levels]
    status, comparison = project.gate(base=commits[0])
    assert (status, verdicts(comparison)) == (1, {"sort": "slower", "hash": "same"})
    assert comparison["findings"][0]["ratio"] == pytest.approx(1.15, abs=0.01)
    assert comparison["commits"] == {"old": commits[0], "new": commits[9], "uncommitted": False}

    status, comparison = project.gate(commits[5], base=commits[0])
    assert (status, verdicts(comparison)) == (0, {"sort": "same", "hash": "same"})
    assert comparison["findings"][0]["new_runs"] < 16

    status, bisection = project.bisect(commits[0])
    assert (status, bisection["commit"]) == (1, commits[6])
    assert len(bisection["steps"]) <= 5


def test_the_outputs(project):
    project.commit(100)
    project.commit(120)
    outputs = ("-o", "a.md", "-o", "a.xml", "--keep", "runs")
    result = project.program("gate", "HEAD~1", *COMMANDS, *outputs)
    assert (result.status, "Regression: 1 slower" in result.out) == (1, True)
    assert "**slower**" in (project.folder / "a.md").read_text()
    assert ET.parse(project.folder / "a.xml").getroot().get("failures") == "1"
    assert project.program("compare", "runs/old", "runs/new").status == 1


@pytest.mark.parametrize(("level", "pairs", "status"), [(120, 4, 4), (100, 2, 4), (100, 4, 0)])
def test_a_budget_that_ends_while_a_slowdown_is_likely(project, level, pairs, status):
    project.commit(100)
    project.commit(level)
    got, comparison = project.gate(f"--max-pairs={pairs}")
    assert (got, verdicts(comparison)) == (status, {"sort": "inconclusive"})
    assert project.gate(f"--max-pairs={pairs}", "--strict")[0] == 4


def test_a_run_that_never_ends_is_stopped(project):
    project.commit(100)
    status, comparison = answer(
        project.program, "gate", "HEAD", "--run", "sleep 600 # {}", "--budget=0.1"
    )
    assert (status, "did not end" in comparison["findings"][0]["note"]) == (4, True)


# The second runs nothing once it is given a name.
@pytest.mark.parametrize(
    ("placeholder", "narrows"),
    [("{filter}", True), ('"$(printf %.1s%.0s {names} | tr qf z)"', False)],
)
def test_only_what_is_undecided_is_run_again(project, placeholder, narrows):
    for _ in range(2):
        project.commit({"quiet": 100, "f<a*>(x) $y": 100}, noise={"f<a*>(x) $y": 0.2})
    run = f"{RUN} {placeholder}"
    options = ("--build", BUILD, "--run", run, "--max-pairs=12")
    findings = answer(project.program, "gate", "HEAD~1", *options)[1]["findings"]
    assert [finding["new_runs"] < 12 for finding in findings] == [narrows, False]


@pytest.mark.parametrize(
    ("level", "verdict", "measure"),
    [(110, "slower", "CPU time"), (100, "same", "CPU time"), ([100, 150], "slower", "real time")],
)
def test_on_a_busy_machine_cpu_time_decides_and_a_wait_is_seen(project, level, verdict, measure):
    project.commit(100, load=0.3)
    project.commit(level, load=0.3)
    (finding,) = project.gate()[1]["findings"]
    assert (finding["verdict"], finding["measure"]) == (verdict, measure)


def test_the_settings_file(project):
    project.write({"sort": 100, "hash": 100, "gone": 1}, "part", counters={"calls": 3})
    project.record()
    project.write({"sort": 110, "hash": 100, "added": 1}, "part", counters={"calls": 3})
    settings = {"build": BUILD, "run": RUN, "margins": {"^sort": "20%"}, "counters": ["calls"]}
    save(project.program, "part/reprise-gate.json", settings)
    project.record()
    (project.folder / "part" / "deeper").mkdir()
    project.program.folder /= "part/deeper"
    status, comparison = answer(project.program, "gate", "HEAD~1")
    assert (status, comparison["vanished"], comparison["new"]) == (4, ["gone"], ["added"])
    assert verdicts(comparison, "counter") == {"sort": "same", "hash": "same"}
    save(project.program, "../reprise-gate.json", settings | {"removed": ["^gone$"]})
    assert project.program("gate", "HEAD~1").status == 0
    assert project.program("gate", "HEAD~1", "--margin-of=sort=5%").status == 1


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"margn": "5%"}, "margin"),
        ({"margin": 5}, "ambiguous"),
        ({"strict": "no"}, "true or false"),
        ({"margins": {"(": "5%"}}, "regular expression"),
        ({"run": "./bench"}, "{}"),
        ({}, "--run"),
    ],
)
def test_bad_settings_are_refused(project, settings, cause):
    save(project.program, "reprise-gate.json", settings)
    result = project.program("gate", "HEAD")
    assert (result.status, cause in result.err) == (2, True), result.err


@pytest.mark.parametrize(
    ("old", "new", "status"),
    [
        ({}, {"writes": False, "status": 139}, 1),
        ({}, {"status": 1}, 1),
        ({}, {"writes": False}, 2),
        ({"writes": False, "status": 1}, {}, 2),
        ({"status": 1}, {"status": 1}, 4),
        ({"status": 1}, {}, 0),
    ],
)
def test_a_run_that_fails_or_writes_nothing(project, old, new, status):
    project.commit(100, **old)
    project.commit(100, **new)
    assert project.program("gate", "HEAD~1", *COMMANDS).status == status


def test_a_failed_build_and_a_missing_commit(project):
    project.commit(100)
    broken = project.commit_what_does_not_build()
    result = project.program("gate", "HEAD~1", *COMMANDS)
    assert (result.status, broken[:7] in result.err, "code.json" in result.err) == (2, True, True)
    assert "no commit 'nowhere'" in project.program("gate", "nowhere", *COMMANDS).err


def test_a_shallow_clone(project):
    for level in (100, 100, 120):
        project.commit(level)
    project.git("clone", "-q", "--depth=2", project.folder.as_uri(), "shallow")
    project.program.folder /= "shallow"
    assert project.gate()[0] == 1
    result = project.program("gate", "HEAD~2", *COMMANDS)
    assert (result.status, "--unshallow" in result.err) == (2, True)


def test_uncommitted_changes_count_only_when_asked_for(project):
    project.commit(100)
    project.commit(100)
    project.write(120)
    before = project.state()
    status, comparison = project.gate()
    assert (status, "left out" in comparison["warnings"][0]) == (0, True)
    assert project.program("gate", "HEAD", *COMMANDS).status == 2
    assert project.gate("--uncommitted", base="HEAD")[0] == 1
    assert project.state() == before


def test_each_side_gets_its_own_submodules_and_the_tags(project):
    project.git("init", "-q", "a library")
    project.commit(100, "a library")
    project.git("submodule", "add", "-q", "./a library", "a library")
    project.git("submodule", "-q", "absorbgitdirs")
    project.commit(1)
    project.git("tag", "-a", "-m", "a release", "v1")
    project.commit(120, "a library")
    project.commit(1)
    build = "git describe && cp 'a library/code.json' built.json"
    for prepare in (["status"], ["submodule", "-q", "deinit", "--all"]):
        project.git(*prepare)
        before = project.state()
        assert project.program("gate", "v1", "--build", build, "--run", RUN).status == 1
        assert project.state() == before


def test_the_checkouts_have_paths_of_one_length(project):
    project.commit(100)
    run = f"echo $PWD {{}}; {RUN}"
    project.program("gate", "HEAD", "--build", BUILD, "--run", run, "--keep=runs", "--max-pairs=1")
    old, new = ((project.folder / f"runs/{side}-1.log").read_text() for side in ("old", "new"))
    assert (old != new, len(old)) == (True, len(new))


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_stop_leaves_the_repository_as_it_was(project, temporary, stop):
    project.commit(100)
    project.commit(101)
    project.write(102)
    project.git("stash", "-q")
    # As in a hook.
    project.program.environment["GIT_INDEX_FILE"] = str(project.folder / ".git" / "index")
    before = project.state()
    note = temporary.parent / "pid"
    build = f"echo $$ > '{note}.draft' && mv '{note}.draft' '{note}' && exec sleep 60"
    process = project.program.start("gate", "HEAD~1", "--build", build, "--run", RUN)
    wait_for(note.exists, "the build")
    process.send_signal(stop)
    status = project.program.finish(process).status
    builder = int(note.read_text())
    if stop == signal.SIGKILL:
        os.kill(builder, signal.SIGKILL)
    else:
        assert (status, list(temporary.iterdir())) == (130, [])
        assert not Path(f"/proc/{builder}").exists()
    assert project.state() == before


def test_bisect_skips_what_does_not_build(project):
    commits = [project.commit(100), project.commit_what_does_not_build(), project.commit(100)]
    commits += [project.commit(120), project.commit_what_does_not_build(), project.commit(120)]
    status, bisection = project.bisect(commits[0])
    assert (status, bisection["commit"]) == (1, commits[3])

    hidden = [project.commit_what_does_not_build(), project.commit(150)]
    status, bisection = project.bisect(commits[5])
    assert (status, bisection["commit"], set(bisection["suspects"])) == (4, None, set(hidden))


def test_bisect_looks_into_a_merged_branch(project):
    start = project.commit(100, counters={"error": 1e-12})
    project.git("checkout", "-q", "-b", "branch")
    culprit = project.commit(100, counters={"error": 0.01})
    project.record()
    project.git("checkout", "-q", "main")
    project.git("commit", "-q", "--allow-empty", "-m", "harmless")
    project.git("merge", "-q", "--no-ff", "-m", "a merge", "branch")
    assert project.bisect(start)[1]["commit"] == culprit


def test_bisect_names_a_crash_and_says_when_there_is_nothing_to_find(project):
    commits = [project.commit(100), project.commit(100)]
    assert project.bisect(commits[0])[0] == 0
    commits += [project.commit(100, writes=False, status=134), project.record()]
    result = project.program("bisect", commits[0], "HEAD", *COMMANDS)
    assert (result.status, f"first bad commit is {commits[2]}" in result.out) == (1, True)
    assert project.program("bisect", "HEAD", commits[0], *COMMANDS).status == 2
