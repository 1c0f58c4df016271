"""The command line: what it refuses, and with which status."""

import json
import os
import pty

import pytest

from support.programs import REPRISE, ROOT, built_workloads, load_report

TINY = ["squares", "--set=n=5", "--impl=correct", "--once"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["rnu"], "unknown command 'rnu'"),
        (["descibe", "walk"], "did you mean 'describe'?"),
        (["run", "sqares"], "did you mean 'squares'?"),
        (["describe", "wlak"], "did you mean 'walk'?"),
        (["run", "walk", "--set", "stesp=1"], "did you mean 'steps'?"),
        (["run", "walk", "--set", "steps"], "KEY=VALUE"),
        (["run", "walk", "--set", "steps=1", "--impl", "corect"], "did you mean 'correct'?"),
        (["run", "--suite", "quik"], "did you mean 'quick'?"),
        (["run", "--suite", "absent.json"], "absent.json"),
        (["run", "walk", "squares", "--set", "n=1"], "exactly one workload"),
        (["run", "squares", "--set", "n=1e15"], "n=1e15 needs"),
        (["run", *TINY, "--seed", "-1"], "seed must be"),
        (["run", *TINY, "--shard", "2/2"], "--shard"),
        (["run", *TINY, "--time-limit", "0"], "--time-limit"),
        (["run", *TINY, "--frobnicate"], "--frobnicate"),
        (["run", *TINY, "-o", "absent/report.json"], "absent/report.json"),
        (["run", *TINY, "-o", "."], "Is a directory"),
        (["run", *TINY, "-o", ""], "cannot write"),
        (["run", *TINY, "--save", "/dev/null/outputs"], "/dev/null/outputs"),
        (["doctor", "--results", "absent"], "absent"),
    ],
)
def test_bad_usage_is_named_before_anything_runs(planted, arguments, message):
    result = planted(*arguments)
    assert result.status == 2
    assert message in result.err
    assert len(result.err.splitlines()) == 1
    assert result.out == ""
    assert os.listdir(planted.folder) == []


def test_require_gpu_without_one_exits_3(planted):
    result = planted("run", *TINY, "--require-gpu")
    assert result.status == 3
    assert "no usable GPU" in result.err


def test_without_a_gpu_its_runs_are_skipped_and_the_summary_says_so(planted):
    result = planted.case("squares", "--once", n=5, impls=["gpu-correct"])
    assert result.status == 0
    assert result.runs["gpu-correct"]["status"] == "skipped"
    assert "no GPU" in result.runs["gpu-correct"]["reason"]
    assert "nothing was checked on a GPU" in result.out


def test_standard_output_holds_the_report_and_nothing_else(planted):
    result = planted.case("squares", "--once", "-o", "-", n=5, impls=["prints"])
    assert load_report(result.out)["cases"][0]["status"] == "pass"
    assert "noise from a library" in result.err
    assert os.listdir(planted.folder) == []


def test_a_closed_pipe_does_not_cost_the_report(planted):
    process = planted.start("run", *TINY)
    process.stdout.close()
    assert process.wait() == 0
    assert load_report((planted.folder / "reprise-report.json").read_text())["complete"]


@pytest.mark.parametrize("workload", built_workloads())
def test_describe_fits_the_screen_and_lists_the_suites(reprise, workload):
    result = reprise("describe", workload.upper())
    assert result.status == 0
    assert max(map(len, result.out.splitlines())) <= 100
    ours = "instrumented" if workload == "kernel-cost" else "tuned"
    assert all(word in result.out for word in ("reference", ours, "quick", "paper", "full"))


def test_doctor_says_why_there_is_no_gpu(reprise):
    result = reprise("doctor")
    assert result.status == 0
    assert "GPU  none: " in result.out


def test_doctor_lists_the_reports_that_other_code_produced(reprise):
    reprise("run", built_workloads()[0], "--once", "--shard=0/99", "-o", "fresh.json")
    assert reprise("doctor", "--results", ".").status == 0

    report = json.loads((reprise.folder / "fresh.json").read_text())
    report["cases"][0]["source_hash"] = "0" * 64
    (reprise.folder / "old.json").write_text(json.dumps(report))
    (reprise.folder / "cut.json").write_text("{")
    (reprise.folder / "hollow.json").write_text(json.dumps(report | {"cases": []}))
    result = reprise("doctor", "--results", ".")
    assert result.status == 1
    assert "old.json" in result.out
    assert "cut.json" in result.out
    assert "hollow.json" in result.out
    assert "fresh.json" not in result.out


def test_colour_appears_on_a_terminal_only(reprise):
    arguments = ["run", built_workloads()[0], "--once", "--shard=0/99", "-o", "/dev/null"]
    piped = reprise(*arguments)
    assert "\033" not in piped.out + piped.err

    child, terminal = pty.fork()
    if child == 0:
        environment = reprise.environment | {"TERM": "xterm"}
        environment.pop("NO_COLOR", None)
        os.chdir(ROOT)
        os.execve(REPRISE, [REPRISE, *arguments], environment)
    seen = b""
    while b"Report:" not in seen:
        seen += os.read(terminal, 4096)
    os.waitpid(child, 0)
    os.close(terminal)
    assert b"\033[32mpass" in seen
