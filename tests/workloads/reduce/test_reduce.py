import json
import math
import shlex
import subprocess

import numpy as np
import pytest

from support.programs import ROOT, runs_of

pytestmark = pytest.mark.workload("reduce")

ANSWERS = json.loads((ROOT / "datasets/reduce/answers.json").read_text())["answers"]
VALUES = np.random.default_rng(1).normal(3, 10, (7, 11, 13))


def total(result, impl="reference"):
    assert result.status == 0, result.out + result.err
    return result.runs[impl]["observables"]["sum"]["value"]


@pytest.mark.parametrize(
    "answer", [a for a in ANSWERS if a["params"]["n"] <= 2**24], ids=lambda a: str(a["params"])
)
def test_the_reference_gives_the_known_sums(reprise, answer):
    result = reprise.case("reduce", "--once", f"--seed={answer.get('seed', 9)}", **answer["params"])
    assert total(result) == answer["values"]["sum"]
    assert "known sum" in [check["name"] for check in result.runs["reference"]["checks"]]


def test_the_papers_error_measure_counts_the_rounding_of_the_input(reprise):
    result = reprise.case("reduce", "--once", n=1000, distribution="constant")
    percent = result.runs["reference"]["observables"]["error_percent"]["value"]
    assert percent == pytest.approx(0.02136, rel=1e-3)


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize(
    ("stored", "summed"),
    [("<f2", "f16"), (">f2", "f16"), (">f4", "f32"), ("<f8", "f64"), (">i4", "f64"), ("?", "f64")],
)
def test_a_users_array_keeps_its_type(reprise, stored, summed, order):
    array = VALUES.astype(stored, order=order)
    np.save(reprise.folder / "my data.npy", array)
    result = reprise.case("reduce", "--once", "--save=out", input="my data.npy")
    assert total(result) == math.fsum(array.ravel().tolist())
    assert result.case["params"]["dtype"] == summed
    assert result.case["params"]["n"] == array.size
    saved = np.load(reprise.folder / "out/reference/sum.npy")
    assert saved.shape == ()
    assert saved == total(result)


@pytest.mark.parametrize("array", [np.float32(2.5), np.zeros((0, 3)), np.zeros(9, "f2")])
def test_scalar_empty_and_zero_arrays_have_sums(reprise, array):
    np.save(reprise.folder / "a.npy", array)
    assert total(reprise.case("reduce", "--no-energy", input="a.npy")) == array.sum()


def test_a_raw_file_takes_a_dtype(reprise):
    upper_halves = (VALUES.astype("f4").view("u4") >> 16).astype("<u2")
    upper_halves.tofile(reprise.folder / "a.bin")
    expected = math.fsum((upper_halves.astype("u4") << 16).view("f4").ravel().tolist())
    assert total(reprise.case("reduce", "--once", input="a.bin", dtype="bf16")) == expected


def test_a_suite_finds_files_beside_itself(reprise):
    (reprise.folder / "sub").mkdir()
    np.save(reprise.folder / "sub/a.npy", np.arange(5.0))
    suite = [{"workload": "reduce", "case": "mine", "params": {"input": "a.npy"}}]
    (reprise.folder / "sub/suite.json").write_text(json.dumps(suite))
    assert total(reprise("run", "--suite=sub/suite.json", "--once")) == 10


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"n": -1}, "'n'"),
        ({"n": "2^40"}, "memory"),
        ({"B": 100}, "multiple of 32"),
        ({"R": 0}, "'R'"),
        ({"f": "nan"}, "'f'"),
        ({"distribution": "nromal"}, "did you mean 'normal'?"),
        ({"input": "absent.npy"}, "absent.npy"),
        ({"input": "."}, "directory"),
        ({"input": "empty.npy"}, "empty"),
        ({"input": "cut.npy"}, "cut off"),
        ({"input": "nan.npy"}, "NaN at index [2]"),
        ({"input": "huge.npy"}, "overflow"),
        ({"input": "complex.npy"}, "complex"),
        ({"input": "objects.npy"}, "objects.npy"),
        ({"input": "raw.bin"}, "dtype"),
        ({"input": "text.dat", "dtype": "f32"}, "text is not read"),
        ({"input": "long.npy"}, "2^53"),
        ({"input": "raw.bin", "dtype": "f32"}, "whole number"),
        ({"input": "good.npy", "dtype": "f16"}, "keeps its own type"),
        ({"input": "good.npy", "n": 3}, "together"),
    ],
    ids=str,
)
def test_bad_input_is_named_and_the_old_report_kept(reprise, settings, message):
    folder = reprise.folder
    arrays = {"good": [1.0, 2], "nan": [1, 2, np.nan], "huge": [1e308] * 2, "complex": [1j]}
    for name, values in (arrays | {"objects": [None], "long": [2**60 + 1]}).items():
        np.save(folder / f"{name}.npy", np.array(values))
    (folder / "empty.npy").touch()
    np.savetxt(folder / "text.dat", [1.5, 2.5, 3.5, 4.5])
    (folder / "cut.npy").write_bytes((folder / "good.npy").read_bytes()[:-1])
    (folder / "raw.bin").write_bytes(b"1234567")
    (folder / "reprise-report.json").write_text("old")

    result = reprise.case("reduce", **settings)
    assert result.status == 2
    assert message in result.err
    assert (folder / "reprise-report.json").read_text() == "old"


def test_the_report_never_replaces_the_input(reprise):
    np.save(reprise.folder / "a.npy", VALUES)
    assert reprise.case("reduce", "-o", "a.npy", input="a.npy").status == 2
    assert np.array_equal(np.load(reprise.folder / "a.npy"), VALUES)


def test_each_planted_bug_fails_its_case_and_the_others_still_report(planted):
    bugs = {
        "dropped-tail": ("fail", "limit"),
        "unwritten": ("fail", "unwritten"),
        "nan": ("fail", "NaN"),
        "infinity": ("fail", "inf"),
        "zero": ("fail", "sum is 0"),
        "small-bias": ("fail", "expected"),
        "fp16-accumulator": ("fail", "sum is 2048"),
        "crash": ("error", "SIGABRT"),
        "hang": ("error", "time limit"),
        "no-bug": ("pass", ""),
    }
    suite = [
        {"workload": "reduce", "case": bug, "params": {"n": 100003}, "impls": [bug]}
        | ({"time_limit": 3} if bug == "hang" else {})
        for bug in bugs
    ]
    result = planted("run", planted.write_suite(suite), "--once")
    assert result.status == 1
    for bug, (status, reason) in bugs.items():
        case = result.cases[bug]
        assert case["status"] == status
        assert reason in (case["reason"] or "")
        assert runs_of(case)["reference"]["status"] == "pass"
        assert (case["repeat"] in result.out) == (status != "pass")


@pytest.mark.parametrize("bug", ["zero", "dropped-tail", "fp16-accumulator"])
def test_zero_mean_data_hide_no_bug(planted, bug):
    assert (
        planted.case("reduce", "--once", n=2**22 + 77, distribution="signed", impls=[bug]).status
        == 1
    )


def test_a_check_that_zero_would_pass_is_called_weak(planted):
    np.save(planted.folder / "a.npy", np.array([60000, -60000, 0.25], "f2"))
    assert "weak check" in planted.case("reduce", "--once", input="a.npy", impls=["zero"]).out


def test_the_printed_command_repeats_the_failure_whatever_the_file_is_called(planted):
    name = "it's $(touch gotcha); a.npy"
    np.save(planted.folder / name, np.ones(300, "f2"))
    suite = [{"workload": "reduce", "case": "a", "params": {"input": name}, "impls": ["zero"]}]
    first = planted("run", planted.write_suite(suite), "--once").case
    assert f"input={name}" in shlex.split(first["repeat"])

    command = first["repeat"] + " -o -"
    again = subprocess.run(
        command, shell=True, cwd=planted.folder, capture_output=True, check=False
    )
    (second,) = json.loads(again.stdout)["cases"]
    assert all(first[key] == second[key] for key in ("input_hash", "seed", "reason"))
    assert not (planted.folder / "gotcha").exists()


@pytest.mark.gpu
def test_every_variant_agrees_across_types_distributions_and_settings(reprise):
    settings = [
        *({"n": n} for n in (0, 1, 257)),
        *({"n": 3000017, "distribution": d} for d in ("signed", "constant", "normal")),
        *({"n": 3000017, "dtype": t, "distribution": "normal"} for t in ("bf16", "f32", "f64")),
        {"n": 100003, "R": 64, "B": 1024, "f": 1},
        {"n": 100003, "R": 1, "B": 32, "f": 0},
    ]
    suite = [{"workload": "reduce", "case": str(i), "params": p} for i, p in enumerate(settings)]
    result = reprise("run", reprise.write_suite(suite), "--once")
    for case in result.report["cases"]:
        assert {run["status"] for run in case["runs"]} <= {"pass", "skipped"}, result.out
        assert runs_of(case)["tuned"]["status"] == runs_of(case)["cub"]["status"] == "pass"


@pytest.mark.gpu
def test_the_recurrences_overflow_is_a_known_limit(reprise):
    result = reprise.case("reduce", "--once", n=2**20, impls=["recurrence", "recurrence-fp32"])
    assert result.status == 0
    assert result.runs["recurrence"]["status"] == "known_limit"
    assert result.runs["recurrence-fp32"]["status"] == "pass"
    assert "FP16 overflow" in result.out


@pytest.mark.gpu
def test_a_users_array_is_summed_on_the_gpu(reprise):
    np.save(reprise.folder / "a.npy", VALUES.astype(">f4", order="F"))
    result = reprise.case("reduce", "--no-energy", input="a.npy")
    assert total(result, "tuned") == pytest.approx(total(result), rel=1e-13)
