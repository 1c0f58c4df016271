"""Nothing is taken from a checkpoint once a file that its case reads has changed."""

import py_compile
import shutil
import signal
import sys

import numpy as np
import pytest

from support.programs import ROOT, runs_of
from support.results import RELEASED, save

SAMPLES = ROOT / "tests" / "formats" / "samples"
KEPT = ["--once", "--checkpoint=kept"]
COPY = """
import sys, numpy as np, helpers.factor
open("calls", "a").write("x")
scale = helpers.factor.FACTOR * float(open("settings/scale").read())
np.save(sys.argv[-1] + "/outputs/b.npy", scale * np.load(sys.argv[-1] + "/inputs/a.npy"))
"""


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


@pytest.mark.workload("reduce")
def test_a_finished_case_is_run_again_on_a_changed_input(reprise):
    cases = [{"case": "a", "params": {"input": "values.npy"}}, {"case": "b", "params": {"n": 5}}]
    suite = reprise.write_suite([case | {"workload": "reduce"} for case in cases])
    for value, words in [
        (1, ["run", suite, *KEPT]),
        (7, ["run", suite, *KEPT]),
        (2, ["resume", "kept"]),
    ]:
        np.save(reprise.folder / "values.npy", np.full(10, float(value)))
        reference = runs_of(reprise(*words).cases["a"])["reference"]
        assert reference["observables"]["sum"]["value"] == 10 * value


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("port", "exec", "exit 1;"),
        ("copy_it.py", "scale *", "2 *"),
        ("helpers/factor.py", "1", "1.5"),
        ("settings/scale", "1", "2"),
        ("reference", "cp ", "false "),
        ("spec.json", '"b"', '"c"'),
    ],
)
def test_a_finished_case_is_replayed_until_any_file_of_its_port_changes(reprise, name, old, new):
    array = {"shape": ["n"]}
    spec = {"reference": "./reference", "port": "./port", "sizes": {"n": [3, 7]}}
    files = {
        "spec.json": spec | {"inputs": {"a": array}, "outputs": {"b": array}},
        "reference": '#!/bin/sh\ncp "$1/inputs/a.npy" "$1/outputs/b.npy"',
        "port": f'#!/bin/sh\nexec "{sys.executable}" copy_it.py "$@"',
        "copy_it.py": COPY,
        "helpers/factor.py": "FACTOR = 1",
        "settings/scale": "1",
    }
    for path, content in files.items():
        (reprise.folder / save(reprise, path, content)).chmod(0o755)
    py_compile.compile(reprise.folder / "helpers/factor.py")
    words = ["run", "--suite=spec.json", *KEPT]
    assert reprise(*words).status == 0
    calls = (reprise.folder / "calls").read_text()
    save(reprise, "notes.txt", "unrelated")
    assert (reprise(*words).status, (reprise.folder / "calls").read_text()) == (0, calls)
    edit(reprise.folder / name, old, new)
    assert reprise(*words).status in (1, 2)


@pytest.mark.workload("heat")
def test_a_state_goes_on_with_the_same_materials_only(reprise):
    table = shutil.copy(SAMPLES / "materials.csv", reprise.folder / "materials.csv")
    settings = {"dims": "4,4,4", "materials": "materials.csv", "steps": 200, "walkers": 64}
    assert reprise.case("heat", *KEPT, "--stop-at=7", impls=["reference"], **settings).status == (
        128 + signal.SIGTERM
    )
    edit(table, "120", "121")
    result = reprise("resume", "kept")
    assert (result.status, "other parameters or inputs" in result.err) == (2, True)
    edit(table, "121", "1.2e2")
    edit(table, ",", ";")
    assert "resumed at step 7" in reprise("resume", "kept").out


SCAN = {"rows": 4, "cols": 4, "views": 2}
MATERIAL = SCAN | {"material": "attenuation.csv", "density": 1}


@pytest.mark.workload("xray")
@pytest.mark.parametrize(
    ("settings", "name", "old", "new"),
    [
        (MATERIAL | {"spectrum": "spectrum.csv"}, "spectrum.csv", "2.25", "3"),
        (SCAN | {"motion": "motion.csv"}, "motion.csv", "0.25", "0.5"),
    ],
)
def test_the_input_hash_follows_the_values_of_side_files(reprise, settings, name, old, new):
    def input_hash():
        return reprise.case("xray", "--once", impls=["reference"], **settings).case["input_hash"]

    for sample in ["attenuation.csv", name]:
        shutil.copy(SAMPLES / sample, reprise.folder)
    first = input_hash()
    edit(reprise.folder / name, ",", "\t")
    assert input_hash() == first
    edit(reprise.folder / name, old, new)
    assert input_hash() != first


@pytest.mark.parametrize(
    "workload",
    [
        pytest.param(path.name, marks=pytest.mark.workload(path.name))
        for path in sorted((RELEASED / "checkpoints").iterdir())
    ],
)
def test_a_checkpoint_of_release_1_goes_on(reprise, workload):
    shutil.copytree(RELEASED / "checkpoints" / workload, reprise.folder / "kept")
    result = reprise("resume", "kept", "-o", "reprise-report.json")
    assert result.status in (0, 4)
    assert result.runs["reference"]["diagnosis"][0].startswith("resumed at step")


@pytest.mark.workload("heat")
@pytest.mark.workload("reduce")
def test_a_run_of_release_1_that_reads_files_goes_on(reprise):
    shutil.copytree(RELEASED / "with-files", reprise.folder, dirs_exist_ok=True)
    np.save(reprise.folder / "values.npy", np.full(10, 7.0))
    cases = reprise("resume", "kept", "-o", "reprise-report.json").cases
    assert runs_of(cases["file"])["reference"]["observables"]["sum"]["value"] == 70
    assert runs_of(cases["table"])["reference"]["diagnosis"][0].startswith("resumed at step 7")
