"""Result files for `compare`, `history` and `render`, made or changed for a test."""

import json

import pytest

from support.programs import ROOT, runs_of

H100 = ROOT / "results" / "h100"
FIXTURE = ROOT / "tests" / "fixtures" / "report-v1.json"
RELEASED = ROOT / "tests" / "fixtures" / "release-1.0"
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


def nvbench_state(name, device=0, skipped=None, **means):
    """`means` has the seconds of cold or batch."""
    summaries = [
        {"tag": f"nv/{kind}/time/gpu/mean", "data": [{"name": "value", "value": str(mean)}]}
        for kind, mean in means.items()
    ]
    state = {"name": f"Device={device} {name}", "device": device, "summaries": summaries or None}
    return state | {"is_skipped": bool(skipped), "skip_reason": skipped or ""}


def nvbench_file(*states, program="bench", models=("Example",)):
    return {
        "meta": {"argv": [program]},
        "devices": [{"id": number, "name": model} for number, model in enumerate(models)],
        "benchmarks": [{"name": "base", "states": [state]} for state in states],
    }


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
