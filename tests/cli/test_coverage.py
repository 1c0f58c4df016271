"""Cases too long for the reference: a sample of units, or the last steps."""

import numpy as np
import pytest

# The reference sleeps 1 ms for each unit or step, so the whole would take 100 s.
SLOW = {"delay": 1000}
LIMIT = ["--reference-limit=0.5", "--no-energy"]


def test_a_short_case_is_checked_whole(planted):
    result = planted.case("walk", "--no-energy", steps=100, impls=["correct", "drifts-late"])
    assert result.case["checked"] == "the whole case"
    assert result.runs["correct"]["speedup"]["over_reference"]["extrapolated"] is False
    assert result.runs["drifts-late"]["status"] == "fail"


def test_a_sample_of_units_is_checked_and_the_speedup_marked(planted):
    result = planted.case("squares", *LIMIT, n=100000, **SLOW, impls=["correct", "wrong-last"])
    assert "of 100000 values" in result.case["checked"]
    sampled = int(result.case["checked"].split()[0])
    reference = result.runs["reference"]["seconds"]
    assert reference["extrapolated_by"] == pytest.approx(100000 / sampled)
    assert reference["median"] >= 100
    speedup = result.runs["correct"]["speedup"]
    assert speedup["over_reference"]["extrapolated"]
    assert speedup["over_all_cores"]["extrapolated"]
    assert result.runs["wrong-last"]["status"] == "fail"
    assert "~ extrapolated" in result.out


def test_the_last_steps_are_checked_from_the_implementations_state(planted):
    impls = ["correct", "drifts-late", "library"]
    result = planted.case("walk", *LIMIT, steps=100000, **SLOW, impls=impls)
    assert result.case["checked"].startswith("the last ")
    assert [result.runs[name]["status"] for name in impls] == ["pass", "fail", "pass"]
    assert result.runs["correct"]["speedup"]["over_reference"]["extrapolated"]


def test_windows_are_each_checked_from_the_implementations_state(planted):
    runs = planted.case("walk", "--once", steps=100, window=7, impls=["correct", "slips-once"]).runs
    assert runs["correct"]["status"] == "pass"
    checks = {check["name"]: check["passed"] for check in runs["slips-once"]["checks"]}
    assert checks == {"window": False, "cells": True}

    late = planted.case("walk", *LIMIT, "--once", steps=100000, window=3, **SLOW, impls=["correct"])
    assert late.case["checked"].startswith("the last 3 of")


def test_a_reference_whose_state_is_incomplete_judges_nothing(planted):
    result = planted.case("walk", *LIMIT, steps=100000, **SLOW, forgetful="yes", impls=["correct"])
    assert result.status == 1
    assert "state is incomplete" in result.runs["reference"]["reason"]
    assert result.runs["correct"]["status"] == "skipped"
    assert "--reference-limit 0.5" in result.case["repeat"]


def test_the_reference_alone_does_the_whole_case(planted):
    result = planted.case(
        "squares",
        "--reference-limit=0.01",
        "--once",
        "--save=out",
        n=100,
        **SLOW,
        impls=["reference"],
    )
    assert result.case["checked"] == "the whole case"
    assert np.load(planted.folder / "out/reference/squares.npy").tolist() == [
        i * i for i in range(2, 102)
    ]
