"""scripts/map_svd.py and its contest."""

import itertools
import json
import os
import subprocess
import sys

import numpy as np
import pytest

from support.programs import ROOT

pytest.importorskip("scipy")
import map_svd
import svd_contest
from kernel_contests import Side
from svd_contest import OURS, Cell

pytestmark = pytest.mark.workload("svd")
GRAM = "eigh of the Gram matrix"
DEVICES = ["cpu", pytest.param("cuda", marks=pytest.mark.gpu)]


def run_map(folder, *flags):
    command = [sys.executable, ROOT / "scripts" / "map_svd.py", folder / "map", *flags]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    return subprocess.run(command, env=environment, capture_output=True, text=True, check=False)


@pytest.mark.parametrize("elements", [64, 5000, 2**25])
def test_the_sweep_is_seeded_and_within_its_limits(elements):
    cells = list(itertools.islice(svd_contest.sweep(3, elements), 500))
    assert cells[40] == next(svd_contest.sweep(3, elements, first=40))
    for cell in cells:
        short, long = sorted((cell.m, cell.n))
        assert 2 <= short <= 1024 and long <= 2**20 and 0 < cell.batch * short * long <= elements
    assert len({(cell.form, cell.dtype, cell.spectrum) for cell in cells}) > 70


@pytest.mark.parametrize("factor", range(3))
@pytest.mark.parametrize("slip", [1e-12, np.nan])
def test_a_slip_in_any_factor_is_over_the_limit(factor, slip):
    a = svd_contest.distinct_matrices(Cell(0, 0, "tall", 3, 9, 4, "complex128", "normal"))
    factors = list(np.linalg.svd(a, full_matrices=False))
    values = factors[1].copy()
    assert svd_contest.error_in_u(a, values, factors) < 10
    factors[factor][2, 0] += slip
    assert not svd_contest.error_in_u(a, values, factors) <= svd_contest.LIMIT


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize(("spectrum", "counts"), [("normal", True), ("decaying", False)])
def test_the_gram_matrix_counts_only_where_it_is_accurate(device, spectrum, counts):
    if device == "cuda":
        pytest.importorskip("torch")
    cell = Cell(0, 0, "wide", 70, 4, 60, "complex128", spectrum)
    row = map_svd.row_of(cell, svd_contest.contest(cell, Side(device)))
    entries = row["entries"]
    assert (entries[GRAM]["left_out"] is None) == counts and not row["failure"]
    accurate = [e["seconds"] for name, e in entries.items() if name != OURS and not e["left_out"]]
    assert row["ratio"] == min(accurate) / entries[OURS]["seconds"]


def test_a_wrong_result_of_ours_has_no_ratio(monkeypatch):
    monkeypatch.setattr("reprise.svd", lambda a, device: np.linalg.svd(2 * a))
    cell = Cell(0, 0, "square", 2, 3, 3, "float64", "normal")
    row = map_svd.row_of(cell, svd_contest.contest(cell, Side("cpu")))
    assert row["ratio"] is None and row["failure"].startswith(OURS)


def test_the_map_is_written_twice(tmp_path):
    result = run_map(tmp_path, "--device=cpu", "--cells=2", "--elements=500")
    assert result.returncode == 0, result.stderr
    cells = json.loads((tmp_path / "map.json").read_text())["cells"]
    page = (tmp_path / "map.md").read_text()
    assert len(cells) == 2 and all(f"| {cell['ratio']:.2f} |" in page for cell in cells)


def test_a_budget_that_allows_no_cell_is_inconclusive(tmp_path):
    result = run_map(tmp_path, "--device=cpu", "--seconds=0.01")
    assert (result.returncode, "raise --seconds" in result.stderr) == (4, True)
