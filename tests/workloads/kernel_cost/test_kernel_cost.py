"""The workload, on the built-in kernels."""

import json
import shlex
import sys

import pytest

from support.ports import assert_caught, assert_passes, validate
from support.programs import ROOT, failed_checks

pytestmark = pytest.mark.workload("kernel-cost")

ANSWERS = json.loads((ROOT / "datasets/kernel-cost/answers.json").read_text())["answers"]


@pytest.mark.parametrize("answer", [a for a in ANSWERS if "warp0" in a["values"]])
def test_the_simulator_gives_the_known_counts(reprise, answer):
    # The first block is the same in any grid.
    result = reprise.case("kernel-cost", "--once", **(answer["params"] | {"grid": 1}))
    seen = result.runs["reference"]["observables"]
    totals = [seen[f"all_{name}"]["value"] for name in ["sectors", "conflicts", "divergences"]]
    assert (result.status, totals) == (0, answer["values"]["block0"])


def test_a_suites_case_is_held_to_its_known_answer(reprise):
    result = reprise("run", "kernel-cost", "--case=addSub3", "--suite=quick", "--once")
    checks = {check["name"]: check["passed"] for check in result.runs["reference"]["checks"]}
    assert checks["warp0"]
    assert checks["block0"]


@pytest.mark.parametrize(
    ("bug", "check"),
    [
        ("misaligned", "sectors"),
        ("no-divergence", "divergences"),
        ("free-writes", "conflicts"),
        ("other-kernel", "memory"),
    ],
)
def test_planted_bugs_are_caught(planted, bug, check):
    result = planted.case("kernel-cost", "--once", impls=["no-bug", bug], kernel="reduce1")
    assert (result.status, result.runs["no-bug"]["status"]) == (1, "pass")
    assert check in failed_checks(result.runs[bug])


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"kernel": "addSub0"}, "addSub0 needs a value: add --set w="),
        ({"kernel": "matMull"}, "matMul"),
        ({"blok": 32}, "block"),
        ({"n": "many"}, "'n' must be an integer"),
        ({"grid": "1e9"}, "over 2^31 threads"),
        ({"elements": "1e11"}, "elements"),
        ({"define": "A"}, "need a source"),
    ],
)
def test_bad_input_is_named(reprise, settings, message):
    result = reprise.case("kernel-cost", **settings)
    assert (result.status, message in result.err) == (2, True), result.err


@pytest.mark.parametrize("steps", [20, 21])
def test_a_port_is_held_to_the_counts(reprise, steps):
    (reprise.folder / "port.py").write_text(
        "import sys, numpy\n"
        f"counts = numpy.tile(numpy.int64([12, 0, 0, {steps}]), (4, 8, 1))\n"
        "numpy.save(sys.argv[-1] + '/outputs/counts.npy', counts)\n"
    )
    port = f"{shlex.quote(sys.executable)} port.py"
    result = validate(reprise, "kernel-cost", port, "--once", kernel="vectorAdd")
    (assert_passes if steps == 20 else assert_caught)(result)


@pytest.mark.gpu
def test_the_gpu_agrees_on_the_quick_suite(reprise):
    result = reprise("run", "kernel-cost", "--once", "--require-gpu")
    runs = [run for case in result.report["cases"] for run in case["runs"]]
    assert {run["status"] for run in runs} == {"pass"}
