"""Other processes on the card."""

import subprocess
import sys

import pytest

from support.programs import load_report, take_the_card
from support.waiting import wait_for

pytestmark = [pytest.mark.gpu, pytest.mark.workload("reduce")]

# Holds a context, and for each line of its input clears a gigabyte for so many seconds.
NEIGHBOUR = """
import ctypes, sys, time
cuda = ctypes.CDLL("libcuda.so.1")
context, memory, size = ctypes.c_void_p(), ctypes.c_uint64(), ctypes.c_size_t(2**30)
assert cuda.cuInit(0) == cuda.cuDevicePrimaryCtxRetain(ctypes.byref(context), 0) == 0
assert cuda.cuCtxSetCurrent(context) == cuda.cuMemAlloc_v2(ctypes.byref(memory), size) == 0
print(flush=True)
for seconds in sys.stdin:
    end = time.monotonic() + float(seconds)
    while time.monotonic() < end:
        assert cuda.cuMemsetD8_v2(memory, 1, size) == cuda.cuCtxSynchronize() == 0
"""
CASE = ["run", "reduce", "--set=n=2^24", "--impl=tuned", "--impl=cub", "--no-baselines"]


@pytest.fixture
def keep_busy():
    take_the_card()
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", NEIGHBOUR], **pipes) as neighbour:
        assert neighbour.stdout.readline() == "\n"
        yield lambda seconds: print(seconds, file=neighbour.stdin, flush=True)
        neighbour.kill()


@pytest.mark.parametrize("seconds", [0, 3])
def test_an_idle_process_or_work_that_soon_ends_spoils_nothing(reprise, keep_busy, seconds):
    keep_busy(seconds)
    result = reprise(*CASE)
    assert result.status == 0, result.out
    assert result.runs["tuned"]["ceiling_share"] < 1.1
    assert result.runs["tuned"]["energy"]["joules"]


def test_lasting_work_leaves_no_figure_and_nothing_to_compare(reprise, keep_busy):
    assert reprise(*CASE, "--no-energy", "-o", "quiet.json").status == 0
    keep_busy(600)
    result = reprise(*CASE)
    tuned, gpu = result.runs["tuned"], result.report["context"]["gpu"]
    assert (result.status, tuned["status"], gpu["ceilings"]) == (4, "pass", {})
    assert tuned["seconds"] is tuned["ceiling_share"] is tuned["energy"]["joules"] is None
    for reason in [gpu["busy"], tuned["unmeasured"]["seconds"], tuned["energy"]["reason"]]:
        assert "another process" in reason
    compared = reprise("compare", "quiet.json", "reprise-report.json", "--filter=tuned")
    assert (compared.status, "another process" in compared.out) == (4, True)
    assert reprise(*CASE, "--once").status == 0


def test_work_that_starts_during_a_run_is_found(reprise, keep_busy):
    path = reprise.folder / "reprise-report.json"
    process = reprise.start(*CASE, "--repeat=2")
    wait_for(path.exists, "the first repetition")
    keep_busy(600)
    assert reprise.finish(process).status == 4
    first, second = load_report(path.read_text())["cases"]
    assert (first["status"], second["status"]) == ("pass", "inconclusive")
    assert second["runs"][-1]["energy"]["joules"] is None
