"""N steps are k steps, a move, and N - k steps."""

import contextlib
import json
import os
import resource
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from support.checkpoints import LONG_SWEEPS, results_of, saved_outputs, saved_step, wait_for_step
from support.programs import REPRISE, ROOT
from support.waiting import wait_for

STOPPED = 128 + signal.SIGTERM
SMALL = ["anneal", "--set=size=4", "--set=replicas=20", "--set=dbeta=0.25", "--once"]
LONG = ["anneal", "--set=size=32", "--set=replicas=512", f"--set=sweeps={LONG_SWEEPS}", "--once"]
STEPPED = [
    ("anneal", "--set=size=6 --set=replicas=70 --set=runs=2 --set=dbeta=0.1", 13),
    ("anneal", "--set=size=34 --set=replicas=50 --set=overlap=0.7 --set=coding=single-spin", 5),
    ("muca", "--set=size=4 --set=walkers=70", 3),
    ("muca", "--set=size=4 --set=walkers=5 --set=flatness=1", 4),
    ("cluster", "--set=sweeps=200", 77),
    ("trg", "--set=bond=4 --set=points=3 --set=temperature_to=3", 2),
    ("tebd", "--case=@", 3),
    ("heat", "--case=@", 1),
    ("lattice-gas", "--case=@", 7),
    ("gpe", "--case=@", 3),
    ("sde", "--set=model=kuramoto --set=paths=100", 9),
]
each_workload = pytest.mark.parametrize(
    ("workload", "options", "step"),
    [pytest.param(*row, marks=pytest.mark.workload(row[0])) for row in STEPPED],
)
on_anneal = pytest.mark.workload("anneal")


def case_of(workload, options):
    first = json.loads((ROOT / "datasets" / workload / "quick.json").read_text())["cases"][0]
    return ["run", workload, *options.replace("@", first["case"]).split(), "--once"]


def state(reprise, impl="reference"):
    return reprise.folder / "kept" / "case-0" / f"{impl}.checkpoint"


def assert_as_unbroken(reprise, words, impl="reference"):
    resumed = reprise("resume", "kept", "--save=resumed")
    assert resumed.status in (0, 4), resumed.out + resumed.err
    assert resumed.runs[impl]["diagnosis"][0].startswith("resumed at step")
    reprise(*words, "--save=whole")
    assert saved_outputs(reprise.folder / "resumed" / impl) == saved_outputs(
        reprise.folder / "whole" / impl
    )


@each_workload
@pytest.mark.parametrize("impl", ["reference", pytest.param("tuned", marks=pytest.mark.gpu)])
def test_a_resumed_run_has_the_same_bits(reprise, workload, options, step, impl):
    words = [*case_of(workload, options), f"--impl={impl}"]
    stopped = reprise(*words, "--checkpoint=first", f"--stop-at={step}")
    assert stopped.status == STOPPED, stopped.out + stopped.err
    shutil.move(reprise.folder / "first", reprise.folder / "kept")
    assert saved_step(state(reprise, impl)) == step
    assert_as_unbroken(reprise, words, impl)


@pytest.mark.gpu
@each_workload
def test_the_gpu_goes_on_from_the_cpu_and_the_cpu_from_the_gpu(reprise, workload, options, step):
    for first, then in [("reference", "tuned"), ("tuned", "reference")]:
        words = [*case_of(workload, options), f"--impl={first}"]
        assert reprise(*words, f"--checkpoint={first}", f"--stop-at={step}").status == STOPPED
        if first == "tuned":
            (reprise.folder / "tuned/case-0/reference.checkpoint").unlink(missing_ok=True)
        resumed = reprise("resume", first, f"--impl={then}")
        assert resumed.status in (0, 4), resumed.out + resumed.err
        assert resumed.runs[then]["diagnosis"][0].endswith(f"from {first}")


@pytest.mark.gpu
@on_anneal
def test_a_gpu_run_that_is_killed_resumes_to_the_same_bits(reprise):
    words = ["run", "anneal", "--set=size=64", "--set=replicas=60000", "--set=sweeps=200"]
    words += ["--set=dbeta=0.01", "--once", "--impl=tuned", "--reference-limit=0.1"]
    process = reprise.start(*words, "--checkpoint=kept", "--checkpoint-every=0.05")
    wait_for_step(state(reprise, "tuned"))
    process.kill()
    process.communicate()
    assert saved_step(state(reprise, "tuned")) < 100
    assert_as_unbroken(reprise, words, "tuned")


@on_anneal
def test_sigterm_saves_and_kill_9_leaves_the_last_checkpoint(reprise):
    words = ["run", *LONG, "--impl=reference"]
    process = reprise.start(*words, "--checkpoint=kept", "--checkpoint-every=0.01")
    wait_for_step(state(reprise))
    assert "another process" in reprise("resume", "kept").err
    process.kill()
    process.communicate()
    killed_at = saved_step(state(reprise))
    (state(reprise).parent / ".reprise-0badf00d").write_text("half of a save")

    process = reprise.start("resume", "kept", "--checkpoint-every=1000")
    wait_until_stepping(process)
    process.terminate()
    stopped = reprise.finish(process)
    assert (stopped.status, "resume kept" in stopped.out) == (STOPPED, True)
    assert killed_at < saved_step(state(reprise)) < 200
    assert list(state(reprise).parent.iterdir()) == [state(reprise)]
    assert_as_unbroken(reprise, words)


def wait_until_stepping(process):
    """The worker catches SIGTERM only while it has a state to save."""

    def catches():
        children = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
        for child in children:
            with contextlib.suppress(OSError):
                status = Path(f"/proc/{child}/status").read_text()
                is_worker = "--worker" in Path(f"/proc/{child}/cmdline").read_text()
                caught = int(status.split("SigCgt:")[1].split()[0], 16)
                return is_worker and caught >> (signal.SIGTERM - 1) & 1
        return False

    wait_for(catches, "the worker")


@on_anneal
def test_a_save_that_cannot_be_written_leaves_the_last_one(reprise):
    words = ["run", "anneal", "--set=size=4", "--once", "--impl=reference"]
    reprise(*words, "--checkpoint=kept", "--stop-at=3")
    before = state(reprise).read_bytes()
    room = len(before) // 2
    full = subprocess.run(
        [REPRISE, "resume", "kept", "--stop-at=9"],
        cwd=reprise.folder,
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
    )
    assert "warning: no checkpoint at step 9" in full.stderr
    assert (state(reprise).read_bytes(), len(os.listdir(state(reprise).parent))) == (before, 1)
    assert_as_unbroken(reprise, words)


@on_anneal
def test_a_damaged_or_foreign_checkpoint_is_refused(reprise):
    words = ["run", "anneal", "--set=size=4", "--once", "--impl=reference", "--stop-at=99"]
    reprise(*words, "--checkpoint=kept")
    reprise(*words, "--seed=2", "--checkpoint=other")
    good = state(reprise).read_bytes()
    start = good.index(b"\n", 30) + 1 + 17 * 4
    first, second = good[start : start + 4096], good[start + 8192 : start + 12288]
    for damaged, message in [
        (good[:-99] + bytes([good[-99] ^ 1]) + good[-98:], "Merkle root"),
        (good.replace(b'"step":99', b'"step":98'), "Merkle root"),
        (
            good.replace(first, second, 1)[: start + 8192] + first + good[start + 12288 :],
            "Merkle root",
        ),
        (good[:-1], "its header says"),
        (good[:10], "cut off"),
        (good.replace(b"checkpoint/1", b"checkpoint/2"), "this version reads"),
        ((reprise.folder / "other/case-0/reference.checkpoint").read_bytes(), "other parameters"),
    ]:
        state(reprise).write_bytes(damaged)
        result = reprise("resume", "kept")
        assert (result.status, message in result.err) == (2, True), result.err
        assert state(reprise).read_bytes() == damaged
    assert "another run" in reprise(*words, "--seed=2", "--checkpoint=kept").err
    assert "no folder of checkpoints" in reprise("resume", "nowhere").err
    stored = reprise.folder / "other/run.reprise"
    stored.write_text(json.dumps(json.loads(stored.read_text()) | {"repetitions": 2_000_000_000}))
    assert "it is damaged" in reprise("resume", "other").err


@on_anneal
def test_a_suite_goes_on_with_the_case_that_was_stopped(reprise):
    words = ["run", "anneal", "--set=size=4", "--sweep=dbeta=0.5,0.1,0.25", "--impl=reference"]
    words += ["--no-energy", "--once"]
    assert reprise(*words, "--checkpoint=kept", "--stop-at=5").status == STOPPED
    record = reprise.folder / "kept/case-0/record"
    written = record.stat().st_mtime_ns
    resumed = reprise("resume", "kept")
    assert record.stat().st_mtime_ns == written
    assert resumed.report["cases"][1]["runs"][0]["diagnosis"] == ["resumed at step 5 of 11"]
    assert results_of(resumed.report) == results_of(reprise(*words).report)
    assert not list(reprise.folder.rglob("*.checkpoint"))


@on_anneal
@pytest.mark.parametrize("repetitions", [1, 2])
def test_the_state_of_a_gpu_is_not_skipped_where_there_is_none(reprise, repetitions):
    timed = [word for word in SMALL if word != "--once"]
    reprise("run", *timed, f"--repeat={repetitions}", "--no-baselines", "--checkpoint=kept")
    last = reprise.folder / "kept" / f"case-{repetitions - 1}"
    (last / "record").unlink(missing_ok=True)
    (last / "tuned.checkpoint").write_text("what a GPU left")
    refused = reprise("resume", "kept")
    assert refused.status == 3
    assert "no usable GPU" in refused.err
    assert ("add --impl reference" in refused.err) == (repetitions == 1)
    assert (last / "tuned.checkpoint").exists()


@on_anneal
def test_a_checkpoint_of_the_first_format_still_resumes(reprise):
    shutil.copytree(Path(__file__).with_name("checkpoint-1"), reprise.folder / "kept")
    assert_as_unbroken(reprise, ["run", *SMALL, "--impl=reference"])
