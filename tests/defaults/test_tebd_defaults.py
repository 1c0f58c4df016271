import numpy as np
import pytest

from support.defaults import SIDES, Solved
from support.programs import read_table

pytestmark = pytest.mark.workload("tebd")
Z, RAISE = np.diag([1, -1]), np.array([[0, 1], [0, 0]])
HEISENBERG = np.kron(Z, Z) / 4 + (np.kron(RAISE, RAISE.T) + np.kron(RAISE.T, RAISE)) / 2


def ground_state(bond, sites):
    terms = (
        np.kron(np.kron(np.eye(2**i), bond), np.eye(2 ** (sites - 2 - i))) for i in range(sites - 1)
    )
    energies, states = np.linalg.eigh(sum(terms))
    weights = np.linalg.svd(states[:, 0].reshape(2 ** (sites // 2), -1), compute_uv=False) ** 2
    return energies[0], -weights @ np.log(weights + 1e-300)


@pytest.mark.parametrize("impl", SIDES)
def test_unset_steps_reach_the_ground_state(reprise, impl):
    run = Solved(reprise, "tebd", impl=impl, model="ising", g=0.5, sites=32)
    assert run.value("energy") == pytest.approx(-33.1628, rel=1e-4)


def test_steps_that_were_set_show_their_error_in_the_table(reprise):
    run = Solved(reprise, "tebd", model="ising", g=0.5, sites=32, steps=20)
    assert run.error("energy") == pytest.approx(run.value("energy") + 33.1628, abs=1e-3)
    assert "energy_above_ground" in run.said and "has not converged" in run.said


@pytest.mark.parametrize("scale", [1, 1e-3, 1e3])
def test_the_ground_state_has_its_entropy_in_any_units(reprise, scale):
    np.save(reprise.folder / "h.npy", scale * HEISENBERG)
    run = Solved(reprise, "tebd", bond="h.npy", sites=8)
    energy, entropy = ground_state(HEISENBERG, 8)
    assert run.value("energy") == pytest.approx(scale * energy, rel=1e-4)
    assert run.value("entropy") == pytest.approx(entropy, abs=0.005)


def test_a_cut_with_weights_at_zero_keeps_its_entropy(reprise):
    run = Solved(reprise, "tebd", model="ising", g=3, sites=10)
    assert run.value("entropy") == pytest.approx(0.04323, abs=5e-4)


@pytest.mark.parametrize("impl", SIDES)
def test_an_unset_chi_grows(reprise, impl):
    quench = {"sites": 12, "evolution": "real", "dt": 0.1, "steps": 60, "impl": impl}
    run = Solved(reprise, "tebd", **quench)
    assert run.params["chi"] == 64 and run.value("discarded_weight") < 1e-15
    narrow = Solved(reprise, "tebd", chi=16, **quench)
    assert narrow.status == 0 and "truncation has discarded" in narrow.said


def test_a_chi_out_of_reach_is_inconclusive(reprise):
    run = Solved(reprise, "tebd", "--time-limit=100", sites=16, evolution="real", dt=0.2, steps=60)
    assert run.status == 4 and "raise chi" in run.said


@pytest.mark.parametrize("impl", SIDES)
def test_each_set_of_a_sweep_starts_in_its_ground_states_sector(reprise, impl):
    run = Solved(reprise, "tebd", impl=impl, sites=8, jz=-2, sweep_to=1, sets=2)
    history = read_table(run.folder / "history.csv")
    final = history["energy"][history["time"] == history["time"].max()]
    assert final == pytest.approx([-3.5, ground_state(HEISENBERG, 8)[0]], rel=1e-4)


def test_a_start_that_was_set_has_its_sector_named(reprise):
    run = Solved(reprise, "tebd", sites=8, jz=-2, start="neel", steps=40)
    assert run.value("energy_above_ground") > 0.5
    assert "has the total Sz 0, and the ground state is in the sector of Sz = 4" in run.said


def test_a_custom_model_leaves_a_start_that_lacks_its_ground_state(reprise):
    bond = HEISENBERG + 0.4 * (np.kron(Z, np.eye(2)) + np.kron(np.eye(2), Z))
    np.save(reprise.folder / "h.npy", bond)
    run = Solved(reprise, "tebd", bond="h.npy", sites=6)
    assert run.value("energy") == pytest.approx(ground_state(bond, 6)[0], rel=1e-3)


def random_fields(seed, sites=8):
    return np.random.default_rng(seed).uniform(-1, 1, sites)


def lowest_state(hz, jz=1, total_sz=None):
    """Its energy and staggered_sz."""
    states = np.arange(2 ** len(hz))
    sz = 0.5 - (states[:, None] >> np.arange(len(hz)) & 1)
    h = np.diag(jz * (sz[:, 1:] * sz[:, :-1]).sum(1) - sz @ hz)
    for site in range(len(hz) - 1):
        h[states, states ^ 3 << site] = (sz[:, site] != sz[:, site + 1]) / 2
    kept = states if total_sz is None else states[sz.sum(1) == total_sz]
    energies, vectors = np.linalg.eigh(h[np.ix_(kept, kept)])
    return energies[0], vectors[:, 0] ** 2 @ sz[kept] @ (-1) ** np.arange(len(hz)) / len(hz)


def in_fields(reprise, hz, *flags, **settings):
    np.save(reprise.folder / "hz.npy", hz)
    return Solved(reprise, "tebd", *flags, hz="hz.npy", **settings)


@pytest.mark.parametrize("impl", SIDES)
@pytest.mark.parametrize("seed", [0, 4, 11, 18])
def test_a_small_gap_is_no_convergence(reprise, impl, seed):
    run = in_fields(reprise, random_fields(seed), impl=impl)
    energy, order = lowest_state(random_fields(seed))
    assert 0 < run.value("energy") - energy <= run.error("energy") < 3e-4 * abs(energy)
    assert abs(run.value("staggered_sz") - order) <= run.error("staggered_sz")


def test_a_plateau_of_any_set_is_left(reprise):
    fields = [random_fields(7), random_fields(11)]
    history = read_table(in_fields(reprise, fields).folder / "history.csv")
    final = history["energy"][history["time"] == history["time"].max()]
    assert final == pytest.approx([lowest_state(hz)[0] for hz in fields], rel=1e-4)


def test_steps_that_end_on_a_plateau_are_warned_of(reprise):
    run = in_fields(reprise, random_fields(11), steps=160)
    above = run.value("energy") - lowest_state(random_fields(11))[0]
    assert run.error("energy") == pytest.approx(above, rel=0.1)
    assert "above a lower state's" in run.said


def test_the_bias_of_a_long_step_is_an_error_and_no_plateau(reprise):
    run = in_fields(reprise, random_fields(4), dt=0.8)
    above = run.value("energy") - lowest_state(random_fields(4))[0]
    assert 1e-3 < above <= run.error("energy") and "lower state" not in run.said


def test_a_start_that_was_set_keeps_its_sector(reprise):
    hz = random_fields(2) + 1
    run = in_fields(reprise, hz, start="neel")
    energy = lowest_state(hz, total_sz=0)[0]
    assert lowest_state(hz)[0] < energy - 0.01
    assert 0 < run.value("energy") - energy <= run.error("energy") < 3e-4 * abs(energy)


def test_a_lower_sector_that_rounding_has_raised_is_no_plateau(reprise):
    hz = 2 * random_fields(13, sites=10) + 0.6
    run = in_fields(reprise, hz, start="neel")
    assert run.value("energy") == pytest.approx(lowest_state(hz, total_sz=0)[0], rel=1e-4)


@pytest.mark.parametrize("sites", [6, 8, 10])
def test_the_errors_cover_tunnelling_between_the_neel_states(reprise, sites):
    run = Solved(reprise, "tebd", sites=sites, jz=8)
    energy, order = lowest_state(np.zeros(sites), jz=8)
    assert 0 < run.value("energy") - energy <= run.error("energy") < 3e-4 * abs(energy)
    assert abs(run.value("staggered_sz") - order) <= run.error("staggered_sz")
