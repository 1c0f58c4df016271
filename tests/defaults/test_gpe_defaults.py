import re

import pytest

from support.defaults import SIDES, Solved
from support.scans import slow

pytestmark = pytest.mark.workload("gpe")


def cube(points, spacing, frequency):
    grid = {f"n{axis}": points for axis in "xyz"} | {f"d{axis}": spacing for axis in "xyz"}
    return grid | dict.fromkeys(["gamma", "nu", "lambda"], frequency) | {"gdd0": 0}


@pytest.mark.parametrize("impl", SIDES)
def test_a_weak_trap_converges(reprise, impl):
    run = Solved(reprise, "gpe", impl=impl, g0=2000, **cube(32, 3.6, 0.01))
    assert run.value("mu") == pytest.approx(0.04735, rel=0.005)


def test_unset_steps_converge_at_a_dt_that_was_set(reprise):
    settings = cube(16, 0.7, 1) | {"g0": 200, "dt": 0.0005}
    run = Solved(reprise, "gpe", **settings)
    converged = Solved(reprise, "gpe", npas=12000, **settings)
    assert run.value("mu") == pytest.approx(converged.value("mu"), rel=1e-3)
    short = Solved(reprise, "gpe", npas=200, **settings)
    assert "has not converged" in short.said
    assert 0.3 < short.error("mu") / (short.value("mu") - converged.value("mu")) < 10


def test_an_unset_grid_follows_the_cloud(reprise):
    plane = {"geometry": "xy", "nx": 64, "ny": 64, "gamma": 0.02, "nu": 0.02, "d_z": 1, "gdd0": 0}
    run = Solved(reprise, "gpe", g0=25066.28, **plane)
    thomas_fermi = 0.02 * (10000 / 3.14159265) ** 0.5
    assert run.value("mu") == pytest.approx(thomas_fermi, rel=0.005)


def test_an_unset_cutoff_follows_the_cloud(reprise):
    settings = cube(28, 0.45, 1) | {"g0": 60, "gdd0": 12, "lambda": 2}
    run = Solved(reprise, "gpe", **settings)
    assert run.params["cutoff"] < 9
    assert run.value("mu") == pytest.approx(
        Solved(reprise, "gpe", cutoff=6, **settings).value("mu"), rel=1e-3
    )


@pytest.mark.parametrize("impl", SIDES)
def test_a_saved_ground_state_is_not_ramped(reprise, impl):
    settings = cube(24, 0.5, 1) | {"g0": 200, "impl": impl}
    ground = Solved(reprise, "gpe", **settings)
    ground.folder.rename(reprise.folder / "ground")
    later = Solved(
        reprise, "gpe", evolution="real", start="ground/psi.npy", npas=100, nrun=20, **settings
    )
    assert later.value("rms_r") == pytest.approx(ground.value("rms_r"), rel=0.005)


def test_the_refusal_counts_the_memory_of_a_long_check(reprise):
    result = reprise.case("gpe", evolution="real", nx=4000, ny=4000, nz=4000)
    terabytes = float(re.search(r"needs ([\d.]+) TB", result.err)[1])
    assert result.status == 2 and terabytes * 1e12 / 4000**3 > 200


ROUND_PLANE = {"geometry": "xy", "gdd0": 0, "gamma": 1, "nu": 1, "lambda": 1}


@slow
@pytest.mark.parametrize("impl", SIDES)
def test_an_attractive_cloud_gets_the_grid_and_the_step_that_it_needs(reprise, impl):
    run = Solved(reprise, "gpe", impl=impl, g0=-12.533, **ROUND_PLANE)
    radial_solver = -0.7339
    assert run.value("mu") == pytest.approx(radial_solver, abs=min(0.01, 3 * run.error("mu")))


def test_a_grid_that_was_set_has_its_error_shown(reprise):
    grid = {"nx": 64, "ny": 64, "dx": 0.2, "dy": 0.2, "dt": 0.001}
    run = Solved(reprise, "gpe", g0=-10, **grid, **ROUND_PLANE)
    fine = Solved(
        reprise,
        "gpe",
        g0=-10,
        **grid | {"nx": 128, "ny": 128, "dx": 0.07, "dy": 0.07},
        **ROUND_PLANE,
    )
    assert 0.5 < run.error("mu") / abs(run.value("mu") - fine.value("mu")) < 8
