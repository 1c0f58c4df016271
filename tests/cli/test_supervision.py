"""Misbehaving implementations, and signals."""

import signal
import subprocess
import time
from pathlib import Path

import pytest

from support.programs import runs_of


@pytest.mark.parametrize(
    ("impl", "status", "reason"),
    [
        ("throws", "error", "no convergence"),
        ("writes-input", "fail", "squares[0]"),
        ("wrong-last", "fail", "squares[99]"),
        ("wrong-at-first", "fail", "in its first run"),
        ("answers-once", "fail", "unwritten"),
    ],
)
def test_a_bad_run_fails_its_case_and_spares_the_next_run(planted, impl, status, reason):
    result = planted.case("squares", "--no-energy", n=100, impls=[impl, "correct"])
    assert result.status == 1
    assert result.case["status"] == result.runs[impl]["status"] == status
    assert reason in result.runs[impl]["reason"]
    assert result.runs[impl]["speedup"]["over_reference"] is None
    assert result.runs["correct"]["status"] == "pass"
    names = [row["name"] for row in result.report["benchmarks"]]
    assert names == ["squares/custom/reference", "squares/custom/correct"]


def test_writing_to_the_input_fails_even_with_a_right_answer(planted):
    result = planted.case("squares", "--once", n=100, impls=["writes-input"])
    assert result.runs["writes-input"]["reason"] == "it wrote to its input"


def test_a_worker_that_exits_quietly_is_no_pass(planted):
    result = planted.case("squares", "--once", n=5, impls=["exits"])
    assert result.status == 1
    assert "exited unexpectedly" in result.runs["exits"]["reason"]


def test_a_peers_crash_is_reported_and_does_not_fail_the_case(planted):
    result = planted.case("squares", "--once", n=5, impls=["correct", "crashing-peer"])
    assert result.status == 0
    assert "SIGKILL" in result.runs["crashing-peer"]["reason"]


def start_hanging_suite(planted):
    cases = [("first", "correct"), ("stuck", "hangs"), ("last", "correct")]
    suite = [{"workload": "squares", "case": name, "impls": [impl]} for name, impl in cases]
    process = planted.start("run", planted.write_suite(suite), "--once")
    while "squares/stuck" not in process.stderr.readline():
        assert process.poll() is None
    children = Path(f"/proc/{process.pid}/task/{process.pid}/children")
    while not children.read_text():
        time.sleep(0.01)
    return process, int(children.read_text())


def is_running(pid):
    state = subprocess.run(["cat", f"/proc/{pid}/stat"], capture_output=True, check=False).stdout
    return bool(state) and b") Z " not in state


@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_leaves_a_valid_partial_report(planted, sent):
    process, worker = start_hanging_suite(planted)
    process.send_signal(sent)
    result = planted.finish(process)
    assert result.status == 128 + sent
    assert result.report["complete"] is False
    assert result.report["interrupted"] == sent.name
    assert [case["status"] for case in result.report["cases"]] == ["pass", "skipped", "skipped"]
    assert sent.name in runs_of(result.cases["last"])["correct"]["reason"]
    assert not is_running(worker)


def test_being_killed_leaves_the_old_report_and_no_worker(planted):
    report = planted.folder / "reprise-report.json"
    report.write_text("old")
    process, worker = start_hanging_suite(planted)
    process.kill()
    process.communicate(timeout=60)  # The worker holds the pipes open until it dies.
    assert (planted.folder / "reprise-report.json.earlier").read_text() == "old"
    assert len(list(planted.folder.iterdir())) == 3
    while is_running(worker):
        time.sleep(0.01)
