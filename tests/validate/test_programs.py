"""Ports that are programs: how they are started and read, and each way to be wrong."""

import json
import shlex
import shutil
import subprocess
import sys

import numpy as np
import pytest

from support.ports import assert_caught, assert_passes, port_runs, said, script, validate
from support.programs import ROOT

pytestmark = pytest.mark.workload("reduce")


def check(reprise, fault, *flags, **settings):
    settings = {"dtype": "f64", "n": 3} | settings
    return validate(reprise, "reduce", script("sum", fault), "--once", *flags, **settings)


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        ("writes-nothing", "did not write outputs/sum.npy"),
        ("zeros", "sum is all zeros"),
        ("constant", "sum is off by"),
        ("small-bias", "sum is off by 1e-10"),
        ("overwrites-input", "it wrote to its input"),
        ("single-precision", "FP32-sized error"),
        ("negated", "wrong sign"),
        ("racy", "differ from run to run"),
        ("not-a-number", "NaN"),
        ("imaginary", "should be real"),
        ("misshapen", "should have the shape"),
        ("truncated", "cut off"),
        ("crashes", "SIGABRT"),
        ("raises", "the port's last words"),
        ("too-slow", "but ran for only"),
    ],
)
def test_a_wrong_port_fails_for_its_reason(reprise, fault, reason):
    assert_caught(check(reprise, fault, n=2, distribution="wide"), reason)


def test_a_hang_ends_at_the_time_limit(reprise):
    assert_caught(check(reprise, "hangs", "--time-limit=3"), "timed out", "waiting for ever")


def test_a_forged_time_is_above_the_hardware(reprise):
    assert_caught(check(reprise, "too-fast", "--supports=n=1e6..", n=10**6), "any hardware's peak")


def test_the_seed_is_drawn_anew_and_recorded(reprise):
    command = ["validate", "reduce", "--port", script("sum", "knows-the-seed"), "--once"]
    command += ["--set=n=1", "--set=dtype=f64"]
    first = reprise(*command)
    assert_passes(first)
    assert_caught(reprise(*command), "sum is off by")
    assert_passes(reprise(*command, "--seed", first.case["seed"]))


def test_a_failure_is_shrunk_kept_and_repeatable(reprise, tmp_path):
    port = script("sum", "whole-tiles")
    result = validate(reprise, "reduce", port, "--supports=dtype=f64", "--supports=n=..300")
    assert_caught(result, "lacks only the tail")
    (smallest,) = [case for case in result.report["cases"] if case["status"] == "fail"]
    assert smallest["params"]["n"] == 257

    kept = tmp_path / "reprise-failure-1"
    assert json.loads((kept / "params.json").read_text())["n"] == 257
    values = np.load(kept / "inputs" / "values.npy")
    assert np.load(kept / "expected" / "sum.npy") == pytest.approx(values.sum())
    assert np.load(kept / "outputs" / "sum.npy") == pytest.approx(values[:256].sum())

    again = reprise(*shlex.split(smallest["repeat"])[1:])
    assert again.status == 1
    assert again.report["cases"][0]["input_hash"] == smallest["input_hash"]
    assert (tmp_path / "reprise-failure-2").is_dir()


def test_a_large_failure_shrinks_to_the_smallest(reprise):
    result = check(reprise, "from-one", n=5000)
    assert_caught(result, "shifted by one")
    assert result.report["cases"][-1]["params"]["n"] == 1


@pytest.mark.parametrize("form", ["as-vector", "as-complex", "as-long-double", "as-big-endian"])
def test_any_form_of_a_scalar_is_read(reprise, form):
    assert_passes(check(reprise, form))


def test_bf16_reaches_the_port_as_fp32(reprise):
    assert_passes(check(reprise, "honest", dtype="bf16", n=100))


def test_the_declared_precision_sets_the_limit(reprise):
    assert_passes(check(reprise, "single-precision", "--precision=f32", n=1000))


def test_both_times_are_given_and_labelled(reprise):
    result = validate(reprise, "reduce", script("sum", "timed"), dtype="f64", n=1000)
    assert_passes(result)
    timed = port_runs(result)[-1]
    assert timed["observables"]["self_reported_seconds"]["value"] == 1e-3
    assert timed["seconds"]["median"] > 1e-3
    assert timed["seconds"]["samples"][-1] == timed["observables"]["wall_seconds"]["value"]
    assert "wall clock" in timed["seconds"]["method"]
    assert "1.00 ms self-reported" in result.out


def test_what_was_left_out_is_listed(reprise):
    port = script("sum", "declines-f16")
    result = validate(reprise, "reduce", port, "--once", "--supports", "n=..7")
    assert_passes(result)
    reasons = {run["reason"] for run in port_runs(result) if run["status"] == "skipped"}
    assert {"n=31 is not supported", "the port declined this case"} <= reasons
    assert "left out" in result.out


def test_a_port_that_supports_nothing_has_not_passed(reprise):
    assert check(reprise, "declines-f16", dtype="f16").status == 4


def test_paths_may_have_spaces(reprise, tmp_path):
    folder = tmp_path / "my port's folder"
    folder.mkdir()
    port = folder / "the sum.py"
    port.write_text(f"#!{sys.executable}\n" + (ROOT / "tests/ports/sum.py").read_text())
    port.chmod(0o755)
    reprise.environment["TMPDIR"] = str(folder)
    for command in (port, shlex.join([sys.executable, str(port)])):
        assert_passes(validate(reprise, "reduce", command, "--once", n=5))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["reduce", "--port", "no-such-program"], "cannot start 'no-such-program'"),
        (["reduce", "--port", "true 'open"], "a quote is open"),
        (["reduce", "--port", "true $(touch made)"], "needs a shell"),
        (["reduce", "--port", "absent.so"], "cannot load"),
        (["reduce"], "--port"),
        ([], "needs a WORKLOAD"),
        (["redcue", "--port", "true"], "reduce"),
        (["reduce", "--port", "true", "--supports", "dtype=f128"], "f128"),
        (["reduce", "--port", "true", "--precision", "f8"], "f8"),
        (["reduce", "--port", "true", "--keep", ROOT], "new or empty"),
    ],
)
def test_bad_usage_exits_2(reprise, tmp_path, arguments, message):
    result = reprise("validate", *arguments)
    assert result.status == 2
    assert message in said(result)
    assert not list(tmp_path.iterdir())


def test_a_suite_can_hold_a_port(reprise, tmp_path):
    shutil.copy(ROOT / "tests/ports/sum.py", tmp_path)
    cases = [
        {"workload": "reduce", "case": fault, "params": {"n": 9, "dtype": "f32"}}
        | {"port": shlex.join([sys.executable, "sum.py", fault])}
        for fault in ("honest", "zeros")
    ]
    result = reprise("run", reprise.write_suite(cases), "--once")
    assert [case["status"] for case in result.report["cases"]] == ["pass", "fail"]
    repeat = shlex.split(result.cases["honest"]["repeat"])
    subprocess.run([*repeat, "--once"], cwd=tmp_path, check=True, capture_output=True)
