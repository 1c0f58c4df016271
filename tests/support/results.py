"""Result files for `compare`, `history` and `render`, made or changed for a test."""

import json

import pytest

from support.programs import ROOT, runs_of

H100 = ROOT / "results" / "h100"
FIXTURE = ROOT / "tests" / "fixtures" / "report-v1.json"
SHARED = ROOT.parent / "shared" / "data" / "results"


def shared(name):
    """Other people's files are read where they lie, if they are there."""
    if not (SHARED / name).exists():
        pytest.skip(f"{name} is not here")
    return SHARED / name


def save(program, name, content):
    path = program.folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content))
    return name


def google_file(times, **context):
    """`times` has each benchmark's nanoseconds, or a list of its repetitions'."""
    rows = [
        {"name": name, "run_type": "iteration", "real_time": t, "cpu_time": 7, "time_unit": "ns"}
        for name, value in times.items()
        for t in (value if isinstance(value, list) else [value])
    ]
    return {"context": context, "benchmarks": rows}


def stored_case(workload, name):
    """A recorded report, cut down to one case, and that case's runs."""
    report = json.loads((H100 / f"{workload}.json").read_text())
    report["cases"] = [case for case in report["cases"] if case["case"] == name]
    return report, runs_of(report["cases"][0])


def slow_down(run, factor):
    for key in ("median", "low", "high"):
        run["seconds"][key] *= factor


def answer(program, *arguments):
    result = program(*arguments, "--format=json")
    assert result.out, result.err
    return result.status, json.loads(result.out)


def verdicts(comparison, aspect="time"):
    return {f["benchmark"]: f["verdict"] for f in comparison["findings"] if f["aspect"] == aspect}
