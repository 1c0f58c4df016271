import pytest

from support.defaults import SIDES, Solved
from support.programs import read_table
from support.scans import slow

pytestmark = pytest.mark.workload("trg")
XY = {"model": "gxy", "delta": 1, "temperature": 1.1, "derivatives": "temperature"}


@slow
@pytest.mark.parametrize("impl", SIDES)
def test_xy_has_the_specific_heat_of_monte_carlo(reprise, impl):
    run = Solved(reprise, "trg", impl=impl, iterations=7, **XY)
    assert run.value("specific_heat") == pytest.approx(1.38, abs=0.03)
    assert 0 < run.error("specific_heat") < 0.07


def test_a_bond_that_was_set_is_obeyed_and_its_error_covers_the_truth(reprise):
    run = Solved(reprise, "trg", bond=13, **XY)
    assert 0.1 < abs(run.value("specific_heat") - 1.38) < 2 * run.error("specific_heat")
    assert "raise bond" in run.said


def test_each_point_of_a_scan_has_an_error_near_its_true_one(reprise):
    scan = {"temperature": 2.1, "temperature_to": 2.4, "points": 3}
    rough = read_table(Solved(reprise, "trg", bond=5, **scan).folder / "scan.csv")
    errors = read_table(reprise.folder / "out/reference/errors.csv")
    fine = read_table(Solved(reprise, "trg", bond=12, **scan).folder / "scan.csv")
    ratios = errors["free_energy"] / abs(rough["free_energy"] - fine["free_energy"])
    assert all(0.1 < ratio < 10 for ratio in ratios)
