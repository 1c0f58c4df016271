"""A user's own reference and port."""

import json
import shutil
import subprocess

import numpy as np
import pytest

from support.ports import assert_caught, assert_passes, port_runs, require, said, script
from support.programs import ROOT, runs_of

FIELD = {"shape": ["rows", "columns"]}
SPEC = {
    "name": "smooth",
    "sizes": {"rows": 9, "columns": 9},
    "inputs": {"field": FIELD},
    "outputs": {"smooth": FIELD},
}


def check(reprise, fault, *flags, reference="honest", **changes):
    (reprise.folder / "spec.json").write_text(json.dumps(SPEC | changes))
    commands = ["--reference", script("smooth", reference), "--port", script("smooth", fault)]
    return reprise("validate", "--spec=spec.json", *commands, "--seed=1", "--once", *flags)


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("tail", "only in the tail"),
        ("boundary", "only at the boundary, 1 deep"),
        ("transposed", "is transposed"),
        ("shifted", "shifted by one, up axis 1"),
        ("scaled", "constant factor of 1.25"),
        ("negated", "wrong sign"),
        ("constant", "is a constant"),
        ("single-precision", "FP32-sized error"),
        ("copies-the-answer", "NaN throughout"),
    ],
)
def test_the_usual_causes_are_named(reprise, fault, cause):
    reprise.environment["TMPDIR"] = str(reprise.folder)
    assert_caught(check(reprise, fault, "--supports=rows=9", "--supports=columns=9"), cause)


def test_another_order_of_additions_passes_unless_the_check_is_exact(reprise):
    assert_passes(check(reprise, "reordered", sizes={"rows": [1, 5, 200], "columns": [1, 7, 33]}))
    assert_caught(check(reprise, "reordered", outputs={"smooth": FIELD | {"check": "exact"}}))


def test_every_size_is_shrunk(reprise):
    result = check(reprise, "shifted")
    assert result.report["cases"][-1]["params"] == {"rows": 1, "columns": 2}


def test_an_input_may_be_a_file(reprise, tmp_path):
    np.save(tmp_path / "measured.npy", np.arange(12.0).reshape(3, 4))
    files = {"inputs": {"field": {"file": "measured.npy"}}, "sizes": {}}
    assert_caught(check(reprise, "negated", outputs={"smooth": {"shape": [3, 4]}}, **files))
    given = np.load(tmp_path / "reprise-failure-1" / "inputs" / "field.npy")
    assert given.tolist() == np.arange(12.0).reshape(3, 4).tolist()


def test_a_reference_that_fails_is_not_the_ports_fault(reprise):
    result = check(reprise, "honest", reference="fails")
    assert result.status == 2
    assert "the reference failed" in result.err
    assert "no such luck" in result.err


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"outputs": {}}, "one array or more"),
        ({"ouputs": {}}, "outputs"),
        ({"outputs": {"smooth": {"shape": ["row"]}}}, "rows"),
        ({"outputs": {"../smooth": FIELD}}, "a name must be"),
        ({"outputs": {"smooth": FIELD | {"check": "close"}}}, "outputs.smooth"),
        ({"outputs": {"smooth": FIELD | {"margin": 0.1}}}, "margin is for"),
        ({"inputs": {"field": {"file": "absent.npy"}}}, "absent.npy"),
        ({"inputs": {"field": {"shape": ["rows-9"]}}}, "would have 0 elements"),
        ({"sizes": {"rows": [1, 2], "columns": [1, 2, 3]}}, "an earlier list has 2"),
        ({"sizes": {"rows": 0, "columns": 1}}, "sizes.rows"),
        ({"sizes": {"rows": 10**12, "columns": 10**12}}, "cannot fit in memory"),
        ({"parameters": {"seed": 1}}, "that name is taken"),
    ],
)
def test_a_bad_spec_exits_2(reprise, changes, message):
    result = check(reprise, "honest", **changes)
    assert result.status == 2
    assert message in said(result)


def test_a_spec_is_a_suite_and_a_suite_entry(reprise, tmp_path):
    (tmp_path / "mine").mkdir()
    commands = {"reference": script("smooth"), "port": script("smooth", "reordered")}
    (tmp_path / "mine" / "spec.json").write_text(json.dumps(SPEC | commands))
    timed = reprise("run", "--suite=mine/spec.json", "--no-energy")
    assert [row["name"] for row in timed.report["benchmarks"]] == [
        "smooth/1/reference",
        "smooth/1/port",
    ]
    assert timed.runs["port"]["speedup"]["over_reference"]["value"] > 0

    entry = {"spec": "mine/spec.json", "case": "tall", "params": {"rows": 40}}
    result = reprise("run", reprise.write_suite([entry]), "--once")
    assert result.case["params"] == {"rows": 40, "columns": 9}
    assert result.runs["port"]["status"] == "pass"


DICE = """
import json, random, sys
folder = sys.argv[-1]
random.seed(json.load(open(folder + "/params.json"))["seed"])
rolls = random.choices(range(6), [float(sys.argv[1]), 1, 1, 1, 1, 1], k=20000)
print(sum(rolls) / len(rolls), file=open(folder + "/outputs/mean.txt", "w"))
print(*map(rolls.count, range(6)), file=open(folder + "/outputs/counts.txt", "w"))
"""


@pytest.mark.parametrize(("weight", "failed"), [(1, set()), (1.3, {"mean", "counts"})])
def test_statistical_outputs(reprise, tmp_path, weight, failed):
    (tmp_path / "dice.py").write_text(DICE)
    outputs = {
        "mean": {"format": "text", "check": "statistical", "margin": 0.05},
        "counts": {"format": "text", "check": "histogram", "shape": [6], "margin": 0.2},
    }
    spec = {"reference": "python3 dice.py 1", "port": f"python3 dice.py {weight}"}
    (tmp_path / "dice.json").write_text(json.dumps(spec | {"outputs": outputs}))
    result = reprise("validate", "--spec=dice.json", "--seed=1")
    assert result.status == (1 if failed else 0), result.out
    checks = port_runs(result)[0]["checks"]
    assert {check["name"].split(",")[0] for check in checks if not check["passed"]} >= failed


def test_the_fortran_example_passes_and_a_slip_in_it_does_not(reprise, tmp_path):
    require("make", "gfortran")
    folder = shutil.copytree(ROOT / "examples/ports/diffusion", tmp_path / "diffusion")
    subprocess.run(["make", "-B", "FFLAGS=-O2 -Wall -Werror", "-C", folder], check=True)
    result = reprise("validate", "--spec", folder / "spec.json", "--seed=1")
    assert_passes(result)
    assert runs_of(result.report["cases"][-1])["port"]["speedup"]["over_reference"]

    source = folder / "ported.f90"
    source.write_text(source.read_text().replace("(1 - 4*rate)", "(1 - 4*0.2)"))
    subprocess.run(["make", "-B", "-C", folder], check=True)
    assert_caught(reprise("validate", "--spec", folder / "spec.json", "--seed=1"), "FP32-sized")
