"""Figures that a benchmark reports besides its time."""

import json
import math

import pytest

from support.programs import ROOT
from support.results import answer, google_file, save


def side(reprise, name, counter, values):
    for run, value in enumerate(values):
        content = google_file({"solve": 100 + run / 10})
        content["benchmarks"][0] |= {} if value is None else {counter: value}
        save(reprise, f"{name}/{run}.json", content)
    return name


def judged(reprise, counter, old, new, *options):
    sides = side(reprise, "old", counter, old), side(reprise, "new", counter, new)
    status, comparison = answer(reprise, "compare", *sides, *options)
    return status, [one["verdict"] for one in comparison["findings"] if one["aspect"] != "time"]


@pytest.mark.parametrize("name", ["error", "max_abs_err", "maxRelError", "L2 residual", "RMSE"])
def test_an_error_that_grows_fails_by_default(reprise, name):
    assert judged(reprise, name, [1e-12], [1e-2]) == (1, ["worse"])


@pytest.mark.parametrize(
    "name",
    [
        "bytes_per_second",
        "errors_per_second",
        "hit_rate",
        "nodes",
        "error_bound",
        "terrain",
        "std_err",
    ],
)
def test_other_counters_raise_no_alarm(reprise, name):
    assert judged(reprise, name, [1e-12], [1e-2]) == (0, [])


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ([1e-7], [3e-7], (0, ["same"])),
        ([0], [2e-16], (0, ["same"])),
        ([0], [1e-3], (1, ["worse"])),
        ([1e-9], [-1e-3], (1, ["worse"])),
        ([1e-2], [1e-12], (0, ["better"])),
        ([1e-5, 1e-3, 1e-4], [9e-3, 2e-3, 8e-3], (0, ["same"])),
        ([1e-9], [math.nan], (1, ["worse"])),
        ([1e-9, 1e-9], [1e-9, math.inf], (1, ["worse"])),
        ([math.nan], [math.nan], (0, [])),
        ([None], [1], (0, [])),
        ([1e-9], [None], (4, ["inconclusive"])),
    ],
)
def test_the_rule_for_errors(reprise, old, new, expected):
    assert judged(reprise, "error", old, new) == expected


@pytest.mark.parametrize(
    ("rule", "old", "new", "expected"),
    [
        ("steps", 100, 103, (1, ["worse"])),
        ("steps", 100, 101, (0, ["same"])),
        ("steps", 0, 1, (1, ["worse"])),
        ("steps=lower,5%", 100, 103, (0, ["same"])),
        ("steps=higher", 100, 103, (0, ["better"])),
        ("steps=higher", -100, -103, (1, ["worse"])),
        ("steps=same,0%", 100, 99, (1, ["worse"])),
        ("steps=same,0%", 100, 100, (0, ["same"])),
        ("steps=error", 100, 300, (0, ["same"])),
        ("stepz", 100, 200, (4, ["inconclusive"])),
    ],
)
def test_a_rule_names_a_counter_and_its_direction(reprise, rule, old, new, expected):
    assert judged(reprise, "steps", [old], [new], f"--counter={rule}") == expected


def test_an_error_can_be_let_go(reprise):
    assert judged(reprise, "error", [1e-12], [1], "--counter=error=ignored") == (0, [])
    assert judged(reprise, "error", [1e-12], [None], "--removed=solve: error") == (0, [])


@pytest.mark.parametrize("rule", ["a=up", "a=lower,5", "a=lower,-1%", "a=lower,%", "=lower"])
def test_a_bad_rule_is_refused(reprise, rule):
    old = side(reprise, "old", "a", [1])
    assert reprise("compare", old, old, f"--counter={rule}").status == 2


@pytest.mark.parametrize(
    ("counter", "values", "options", "status", "words"),
    [
        ("error", [1e-12] * 5 + [1e-2] * 6, [], 1, "worse after 4.json, from 1e-12 to 0.01"),
        ("error", [1e-12] + [1e-2] * 6, [], 1, "worse after 0.json"),
        ("error", [1e-12 * 1.5**night for night in range(12)], [], 1, "has got worse"),
        ("error", [1e-12] * 5 + [math.nan], [], 1, "not a finite number"),
        ("error", [1e-12, 1e-12, 1e-2, 1e-12, 1e-12], [], 0, ""),
        ("error", [1e-6, 1e-6, 1e-12, 1e-6, 1e-6, 1e-6], [], 0, ""),
        ("error", [1e-12] * 4 + [1e-11], ["--error-factor=20"], 0, ""),
        ("error", [1e-12] * 4 + [1], ["--counter=error=ignored"], 0, ""),
        ("error", [1e-12] * 4 + [None] * 5, [], 4, "no longer reported"),
        ("error", [1e-12] * 4 + [None], ["--removed=solve: error"], 0, ""),
        ("steps", [100] * 4 + [200], [], 0, ""),
        ("steps", [100] * 4 + [200], ["--counter=steps"], 1, "the counter 'steps'"),
        ("steps", [100] * 5, ["--counter=stepz"], 4, "no benchmark has a counter 'stepz'"),
    ],
)
def test_history_follows_counters(reprise, counter, values, options, status, words):
    found, history = answer(reprise, "history", side(reprise, "runs", counter, values), *options)
    assert found == status, history
    assert words in " ".join(history["failures"] + history["missing"])


def test_of_aggregates_only_the_middle_counts(reprise):
    for name, median in {"old": 1e-12, "new": 1e-2}.items():
        row = google_file({"solve": 100})["benchmarks"][0] | {"run_type": "aggregate"}
        errors = {"median": median, "stddev": 0, "cv": math.nan}
        rows = [row | {"name": f"solve_{kind}", "error": error} for kind, error in errors.items()]
        save(reprise, f"{name}.json", {"benchmarks": rows})
    status, comparison = answer(reprise, "compare", "old.json", "new.json")
    (error,) = (one for one in comparison["findings"] if one["aspect"] == "error")
    assert (status, error["ratio"]) == (1, pytest.approx(1e10))


def test_the_extra_info_of_pytest_benchmark_is_gated_too(reprise):
    old = ROOT / "tests" / "formats" / "samples" / "pytest-benchmark.json"
    content = json.loads(old.read_text())
    content["benchmarks"][0]["extra_info"]["max_error"] = 1e-2
    result = reprise("compare", old, save(reprise, "new.json", content))
    assert (result.status, "the counter 'max_error'" in result.out) == (1, True)
