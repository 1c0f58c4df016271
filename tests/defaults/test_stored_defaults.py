"""A run that goes on from a checkpoint keeps the settings that it began with."""

import json
import shutil

import pytest

from support.checkpoints import saved_step
from support.defaults import PATIENT
from support.programs import ROOT

TEBD = pytest.mark.workload("tebd")
UNSET = ROOT / "tests/fixtures/unset-in-run-1"
ISING = ("run", "tebd", "--once", "--impl=reference", "--set=model=ising", "--set=sites=8")


def headline(result):
    return result.runs["reference"]["observables"]


@pytest.mark.parametrize(
    ("name", "params"),
    [
        pytest.param("tebd", {"steps": 20, "start": "neel", "dt": 0.05}, marks=TEBD),
        pytest.param(
            "gpe", {"npas": 800, "dt": 0.005, "dx": 0.2}, marks=pytest.mark.workload("gpe")
        ),
    ],
)
def test_a_run_of_format_1_goes_on_with_the_defaults_of_release_1_0(reprise, name, params):
    shutil.copytree(UNSET / name, reprise.folder / "kept")
    for _ in range(2):
        result = reprise("resume", "kept", "-o", "reprise-report.json")
        assert result.status == 4, result.out + result.err
        assert result.case["params"].items() >= params.items()
        assert "resumed at step" in result.runs["reference"]["diagnosis"][0]


@TEBD
def test_every_setting_is_stored_and_outlasts_a_change_of_default(reprise):
    reprise(*ISING, "--set=steps=40", "--checkpoint=kept", "--stop-at=3")
    path = reprise.folder / "kept/run.reprise"
    stored = json.loads(path.read_text())
    defaults = {setting["key"]: setting for setting in stored["defaults"][0]}
    assert {"chi", "cutoff", "dt", "g", "start"} <= set(defaults)
    defaults["g"]["value"] = "0.7"
    path.write_text(json.dumps(stored))
    shutil.rmtree(reprise.folder / "kept/case-0")
    assert reprise("resume", "kept").case["params"]["g"] == 0.7


@TEBD
def test_a_run_that_stops_after_its_trials_goes_on_with_what_they_found(reprise):
    unbroken = reprise(*ISING, PATIENT)
    reprise(*ISING, PATIENT, "--checkpoint=kept", "--stop-at=50")
    assert saved_step(reprise.folder / "kept/case-0/reference.checkpoint") == 50
    resumed = reprise("resume", "kept")
    assert resumed.status == 0 and "resumed at step 50" in resumed.out
    assert (resumed.case["params"], headline(resumed)) == (
        unbroken.case["params"],
        headline(unbroken),
    )
