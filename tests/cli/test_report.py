"""The report, as other programs read it."""

import copy
import json
import statistics
import subprocess
from pathlib import Path

import pytest

from support.programs import ROOT, SCHEMA, load_report, missing_tool

FIXTURE = ROOT / "tests" / "fixtures" / "report-v1.json"
COMPARE = Path("/usr/share/benchmark/compare.py")


@pytest.fixture
def validator():
    try:
        import jsonschema
    except ImportError:
        missing_tool("jsonschema")
    jsonschema.Draft202012Validator.check_schema(SCHEMA)
    return jsonschema.Draft202012Validator(SCHEMA)


@pytest.mark.parametrize("path", [FIXTURE, *ROOT.glob("results/*/*.json")], ids=lambda p: p.name)
def test_stored_reports_match_the_schema(validator, path):
    validator.validate(json.loads(path.read_text()))


@pytest.mark.parametrize(
    "damage",
    [
        lambda run: run.pop("checks"),
        lambda run: run.update(status="fine"),
        lambda run: run["energy"].update(joules=0),
        lambda run: run["energy"].update(joules=None, reason=None),
        lambda run: run["seconds"].update(samples=[]),
    ],
)
def test_the_schema_refuses_a_damaged_run(validator, damage):
    report = copy.deepcopy(load_report(FIXTURE.read_text()))
    damage(report["cases"][0]["runs"][1])
    assert not validator.is_valid(report)


def test_figures_follow_from_the_samples_and_every_null_has_a_reason(planted):
    runs = planted.case("squares", n=1000, impls=["correct", "gpu-correct"]).runs
    for run in runs.values():
        nulls = [
            key
            for key in (
                "seconds",
                "end_to_end_seconds",
                "throughput",
                "ceiling_share",
                "peak_memory_bytes",
            )
            if run[key] is None
        ]
        nulls += [f"speedup.{key}" for key, value in run["speedup"].items() if value is None]
        assert sorted(nulls) == sorted(run["unmeasured"])
        assert (run["energy"]["joules"] is None) != (run["energy"]["reason"] is None)

    ours, reference = runs["correct"]["seconds"], runs["reference"]["seconds"]
    assert ours["median"] == pytest.approx(statistics.median(ours["samples"]))
    assert runs["correct"]["throughput"]["value"] == pytest.approx(1000 / ours["median"])
    ratio = runs["correct"]["speedup"]["over_reference"]
    assert ratio["value"] == pytest.approx(reference["median"] / ours["median"])
    assert ratio["low"] <= ratio["value"] <= ratio["high"]


def test_google_benchmarks_compare_reads_it(planted):
    if not COMPARE.exists():
        missing_tool("compare.py")
    for name in ("old.json", "new.json"):
        planted.case("squares", "--no-energy", "-o", name, n=10, impls=["reference"])
    command = ["/usr/bin/python3", COMPARE, "-d", "diff.json", "benchmarks", "old.json", "new.json"]
    subprocess.run(command, cwd=planted.folder, check=True, capture_output=True)

    row = json.loads((planted.folder / "diff.json").read_text())[0]
    old = load_report((planted.folder / "old.json").read_text())["cases"][0]["runs"][0]
    assert row["name"] == "squares/custom/reference"
    assert row["measurements"][0]["real_time"] == pytest.approx(old["seconds"]["median"] * 1e9)
