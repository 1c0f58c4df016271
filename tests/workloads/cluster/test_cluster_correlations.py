"""The correlation length and the helicity modulus."""

import re

import numpy as np
import pytest
from scipy import special

from support.examples import run_example
from support.programs import failed_checks, read_table

pytestmark = pytest.mark.workload("cluster")
SIDES = ["simd", pytest.param("tuned", marks=pytest.mark.gpu)]


def simulate(program, impl="simd", **settings):
    flags = ("--once", "--save=out", "--reference-limit=0.02")
    result = program.case("cluster", *flags, impls=[impl], **settings)
    assert result.status == 0, result.out
    return result.runs[impl]["observables"]


def assert_near(found, expected, sharper_than):
    assert abs(found["value"] - expected) < 4 * found["error"] < sharper_than


def length_from(ratio, side):
    return np.sqrt(ratio - 1) / (2 * np.sin(np.pi / side))


def sum_over_states(model, q, dims, beta):
    """Each axis's correlation length, and for the clock the free energy's change with a twist."""
    sites = np.prod(dims)
    states = np.indices((q,) * sites, np.int8).reshape(*dims, -1)
    turns = [np.roll(states, -1, axis) - states for axis in range(len(dims))]
    angle = 2 * np.pi / q

    def weights(twisted=0, twist=0.0):
        if model == "potts":
            bonds = sum(turn == 0 for turn in turns)
        else:
            bonds = sum(np.cos(angle * t + twist * (i == twisted)) for i, t in enumerate(turns))
        return np.exp(beta * bonds.reshape(sites, -1).sum(0))

    if model == "potts":
        components = np.array([(states == colour) - 1 / q for colour in range(q)])
    else:
        components = np.array([np.cos(angle * states), np.sin(angle * states)])
    exact = {}
    for axis, side in enumerate(dims):
        others = tuple(1 + other for other in range(len(dims)) if other != axis)
        powers = (abs(np.fft.fft(components.sum(others), axis=1)) ** 2).sum(0) @ weights()
        exact["correlation_length_" + "xyz"[axis]] = length_from(powers[0] / powers[1], side)
        if model == "clock":
            change = np.log(weights().sum() / weights(axis, 1e-3).sum()) / (beta * sites)
            exact["helicity_modulus_" + "xyz"[axis]] = 2 * change / 1e-6
    return exact


@pytest.mark.parametrize("impl", SIDES)
@pytest.mark.parametrize(
    ("model", "q", "dims", "beta"),
    [
        ("ising", 2, (3, 5), 0.35),
        ("ising", 2, (2, 2, 3), 0.2),
        ("potts", 3, (3, 3), 0.8),
        ("potts", 5, (3, 2), 0.9),
        ("clock", 7, (2, 3), 0.8),
        ("clock", 4, (2, 2, 2), 0.5),
    ],
)
def test_both_match_sums_over_all_states(reprise, model, q, dims, beta, impl):
    found = simulate(reprise, impl, model=model, q=q, dims=dims, beta=beta, runs=16, sweeps=8000)
    exact = sum_over_states(model, q, dims, beta)
    longest = "_" + "xyz"[np.argmax(dims)]
    usual = {name[:-2]: value for name, value in exact.items() if name.endswith(longest)}
    exact = usual if len(set(dims)) == 1 else usual | exact
    assert {name for name in found if name.startswith(("correlation", "helicity"))} == set(exact)
    for name, value in exact.items():
        assert_near(found[name], value, 0.06 * value)


def test_a_ring_of_xy_spins_has_the_values_of_its_transfer_matrix(reprise):
    side, beta = 8, 3.0
    found = simulate(reprise, model="xy", dims=(1, side), beta=beta, runs=16, sweeps=10000)
    n = np.arange(-40, 41)
    bessel, above = special.ive(n, beta), special.ive(n + 1, beta)
    distances = np.arange(side)[:, None]
    modes = np.fft.fft((bessel ** (side - distances) * above**distances).sum(1)).real
    assert_near(found["correlation_length"], length_from(modes[0] / modes[1], side), 0.2)
    modulus = side / beta * np.average(n**2, weights=bessel**side)
    assert_near(found["helicity_modulus"], modulus, 0.08)
    assert "correlation_length_x" not in found


@pytest.mark.parametrize("impl", SIDES)
@pytest.mark.parametrize("dims", [(6, 6), (4, 4, 4)])
def test_cold_xy_spins_are_spin_waves(reprise, dims, impl):
    """Each wave has the energy T / 2. What this leaves out is of the order of T^2."""
    beta, sites = 16, np.prod(dims)
    found = simulate(
        reprise, impl, model="xy", dims=dims, beta=beta, runs=8, warmup=3000, sweeps=12000
    )
    softening = (1 - 1 / sites) / (2 * len(dims) * beta)
    assert 1 - found["helicity_modulus"]["value"] == pytest.approx(softening, rel=0.07)
    assert found["correlation_length"]["value"] == pytest.approx(np.sqrt(sites * beta), rel=0.04)


@pytest.mark.parametrize("impl", SIDES)
def test_the_critical_ising_length_is_the_universal_share_of_the_side(reprise, impl):
    found = simulate(reprise, impl, dims="32,32", runs=4, sweeps=30000)
    assert_near(found["correlation_length"], 0.9050488 * 32, 0.7)


def test_error_bars_match_the_scatter_of_chains(reprise):
    simulate(reprise, model="xy", dims="6,4", beta=1.1, beta_to=1.1, temperatures=100, sweeps=2500)
    scan = read_table(reprise.folder / "out/simd/scan.csv")
    for name in ("correlation_length", "helicity_modulus", "helicity_modulus_y"):
        claimed = np.sqrt(np.mean(scan[name + "_error"] ** 2))
        assert claimed == pytest.approx(scan[name].std(), rel=0.25), name
    plots = (reprise.folder / "out/simd/scan.svg").read_text()
    assert "correlation_length" in plots and "helicity_modulus" in plots


def test_free_spins_have_no_length_and_frozen_ones_no_finite_one(reprise):
    simulate(reprise, dims="7,7", beta=0, beta_to=0, temperatures=20)
    scan = read_table(reprise.folder / "out/simd/scan.csv")
    assert scan["correlation_length"].min() == 0
    assert (scan["correlation_length"] < 8 * scan["correlation_length_error"]).all()
    assert simulate(reprise, dims="7,7", beta=100)["correlation_length"]["value"] is None


def test_leaving_them_out_changes_nothing_else(reprise):
    case = {"model": "xy", "dims": "5,4,3", "sweeps": 500, "warmup": 100}
    without = simulate(reprise, **case, correlations="false")
    assert not (reprise.folder / "out/simd/axis_tallies.npy").exists()
    assert without.items() < simulate(reprise, **case).items()
    axes, tallies = (
        np.load(reprise.folder / f"out/simd/{n}.npy") for n in ("axis_tallies", "tallies")
    )
    assert axes.shape == (600, 1, 1, 3, 6)
    assert (axes[..., 4].sum(-1) == tallies[..., 0]).all()


def test_wrong_sums_along_the_axes_are_caught(planted):
    runs = planted.case("cluster", "--once", impls=["axes-swapped"], dims="6,6").runs
    assert set(failed_checks(runs["axes-swapped"])) == {"axis_tallies"}


def test_the_example_finds_the_bkt_temperature(tmp_path):
    out = run_example("bkt_temperature.py", tmp_path, "--sides", "6", "12", "24", "--sweeps=8000")
    value, error = map(float, re.search(r"T_BKT = (\S+) \+- (\S+)", out).groups())
    assert abs(value - 0.893) < 4 * error < 0.007
