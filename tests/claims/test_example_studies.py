"""The starter of `reproduce --init`, and the studies in examples/studies, shrunk for the CPU."""

import hashlib
import importlib.util
import json
import re
import shutil
import sys

import numpy as np
import pytest

from support.examples import WITH_PACKAGE
from support.programs import ROOT, load_report, missing_tool, needs_python_package, oracles, runs_of

STUDIES = ROOT / "examples/studies"


def study_in(path):
    return json.loads(re.sub(r"(?m)^ *//.*", "", path.read_text()))


def copy_of(reprise, name, **changes):
    folder = shutil.copytree(STUDIES / name, reprise.folder / name)
    (folder / "study.json").write_text(json.dumps(study_in(folder / "study.json") | changes))


def judge(reprise, name, *flags):
    """Returns the status, the verdicts, and the runs of the last case."""
    reprise.environment |= WITH_PACKAGE | {"REPRISE_PYTHON": sys.executable}
    result = reprise("reproduce", f"--spec={name}/study.json", "--format=json", *flags)
    assert result.out, result.err
    verdicts = {verdict["name"]: verdict for verdict in json.loads(result.out)["claims"]}
    report = json.loads((reprise.folder / "reprise-report.json").read_text())
    return result.status, verdicts, runs_of(report["cases"][-1])


def errors_of(runs, name):
    points = (run for impl, run in runs.items() if impl.startswith(f"{name}["))
    return [run["observables"]["error_percent"]["value"] / 100 for run in points]


def module_of(path):
    spec = importlib.util.spec_from_file_location("example", STUDIES / path)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def needs_nvcc():
    if not shutil.which("nvcc"):
        pytest.skip("nvcc is not on the PATH")


def test_the_starter_gives_verdicts_and_checks_its_programs(reprise):
    if not shutil.which("cc"):
        missing_tool("cc")
    written = reprise("reproduce", "--init", "my study")
    assert written.status == 0
    assert "reprise reproduce --spec 'my study/study.json'" in written.out
    _, verdicts, runs = judge(reprise, "my study", "--repeat=1")
    assert [verdict["measured"] is not None for verdict in verdicts.values()] == [True, True]
    assert runs["paper"]["status"] == "pass"

    paper = reprise.folder / "my study/paper.c"
    paper.write_text(paper.read_text().replace("1.0 / i", "1.0f / i"))
    status, verdicts, _ = judge(reprise, "my study", "--repeat=1")
    assert (status, verdicts["faster"]["verdict"]) == (1, "not testable")


def test_the_starter_overwrites_nothing(reprise):
    (reprise.folder / "study.json").write_text("mine")
    result = reprise("reproduce", "--init", ".")
    assert (result.status, "would be overwritten" in result.err) == (2, True)
    assert {file.name: file.read_text() for file in reprise.folder.iterdir()} == {
        "study.json": "mine"
    }
    assert "no other argument" in reprise("reproduce", "--init=new", "--spec=study.json").err


def test_without_a_gpu_the_stencil_judges_only_its_threads(reprise):
    needs_nvcc()
    build = "make -B CFLAGS=-O2 NVCCFLAGS=-arch=sm_80"
    copy_of(reprise, "stencil", sizes={"n": 35, "steps": 3}, build=build)
    status, verdicts, runs = judge(reprise, "stencil", "--repeat=1")
    assert (status, runs["openmp"]["status"], runs["cuda"]["status"]) == (1, "pass", "fail")
    assert "cuda" in runs["cuda"]["reason"].lower()
    assert [name for name, verdict in verdicts.items() if verdict["measured"]] == ["threads"]


@pytest.mark.workload("spin")
@pytest.mark.workload("reduce")
def test_the_spin_solvers_converge_to_the_benchmarks_known_state(monkeypatch):
    pytest.importorskip("qutip")
    needs_python_package()
    monkeypatch.syspath_prepend(WITH_PACKAGE["PYTHONPATH"])
    solvers = module_of("spinsim/solvers.py")
    solvers.DEVICE = "cpu"
    known = next(one for one in oracles("spin", "benchmark") if one["spin"] == "1")
    assert known["times"][0] == 130e-6
    exact = solvers.reference(600)  # Its pulse starts just after that.
    np.testing.assert_allclose(exact[260], np.array(known["states"][0]) @ [1, 1j], atol=1e-9)
    exact = solvers.reference(100)
    for solve, setting in [
        (solvers.by_evolve_spin, 10),
        (solvers.by_qutip, 1e-12),
        (solvers.by_scipy, 1e-12),
    ]:
        np.testing.assert_allclose(solve(100, setting), exact, rtol=0, atol=1e-9)


@pytest.mark.workload("spin")
@pytest.mark.workload("reduce")
def test_spinsims_design_reaches_the_claimed_error_on_the_host(reprise):
    pytest.importorskip("qutip")
    needs_python_package()
    needs_nvcc()
    build = "nvcc -O1 -DON_THE_HOST -o design design.cu"
    copy_of(reprise, "spinsim", sizes={"microseconds": 100}, build=build)
    status, verdicts, runs = judge(reprise, "spinsim", "--repeat=1")
    coarse, fine = errors_of(runs, "design")
    assert fine < verdicts["over-qutip"]["error"] < coarse
    assert coarse / fine == pytest.approx(2**4, rel=0.1)
    for library in ("qutip", "scipy"):
        coarse, fine = errors_of(runs, library)
        assert fine < coarse < 1e-7
    assert runs["evolve_spin[nanoseconds=100]"]["status"] == "skipped"
    assert (status, {verdict["verdict"] for verdict in verdicts.values()}) == (4, {"not testable"})


def test_without_a_gpu_hotrg_has_its_known_errors_and_no_verdict(reprise):
    pytest.importorskip("torch")
    needs_python_package()
    sides = {
        side: {"command": f"hotrg.py:on_{side}", "sweep": {"bond": [4, 6, 8]}}
        for side in ("gpu", "cpu")
    }
    copy_of(reprise, "hotrg", sizes={"iterations": 15}, implementations=sides)
    status, verdicts, runs = judge(reprise, "hotrg", "--repeat=1")
    assert (status, {verdict["verdict"] for verdict in verdicts.values()}) == (4, {"not testable"})
    assert runs["gpu[bond=8]"]["status"] == "skipped"
    # An independent HOTRG's free energy at D = 8, and Onsager's.
    assert errors_of(runs, "cpu")[-1] == pytest.approx(1 - 2.1096224402607 / 2.1096511446082)


@pytest.mark.parametrize("name", ["stencil", "hotrg", "spinsim"])
def test_a_stored_report_is_of_todays_study_and_measures_every_claim(reprise, name):
    path, stored = STUDIES / name / "study.json", ROOT / "results/studies" / f"{name}.json"
    result = reprise("reproduce", f"--spec={path}", f"--from={stored}", "--format=json")
    verdicts = json.loads(result.out)["claims"]
    assert verdicts
    assert [one["reason"] for one in verdicts if not one["measured"]] == []
    case = load_report(stored.read_text())["cases"][-1]
    digest = hashlib.sha256(path.read_bytes()).hexdigest()
    assert case["spec_hash"] == hashlib.sha256(digest.encode()).hexdigest()
    for claim in study_in(path)["claims"]:
        for side in (claim["variant"], claim["baseline"]) if "error" in claim else ():
            errors = errors_of(runs_of(case), side)
            assert min(errors) < claim["error"] < max(errors)
