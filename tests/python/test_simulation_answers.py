"""Each simulation's function, against an answer that is found without it."""

import itertools

import numpy as np
import pytest
from scipy import integrate, linalg, special

import reprise

workload = pytest.mark.workload
SX, SY, SZ = np.array([[[0, 1], [1, 0]], [[0, -1j], [1j, 0]], [[1, 0], [0, -1]]]) / 2


@pytest.fixture(params=["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
def device(request):
    return request.param


@pytest.fixture(scope="module")
def ising_energies():
    """Of every state of the periodic 4 x 4 lattice."""
    spins = np.array(list(itertools.product((-1, 1), repeat=16))).reshape(-1, 4, 4)
    return -(spins * (np.roll(spins, 1, 1) + np.roll(spins, 1, 2))).sum((1, 2))


def assert_within_errors(result, name, expected):
    assert 0 < result.errors[name] < 0.03 * abs(expected)
    assert result.observables[name] == pytest.approx(expected, abs=5 * result.errors[name])


@workload("cluster")
def test_swendsen_wang_gives_the_energy_at_each_temperature(ising_energies, device):
    result = reprise.swendsen_wang((4, 4), 0.3, beta_to=0.5, temperatures=3, runs=4, device=device)
    scan = result.tables["scan"]
    np.testing.assert_allclose(scan["beta"], [0.3, 0.4, 0.5])
    exact = [np.average(ising_energies, weights=np.exp(-b * ising_energies)) for b in scan["beta"]]
    assert_within_errors(result, "energy", exact[0] / 16)
    assert np.all(abs(scan["energy"] - np.divide(exact, 16)) < 5 * scan["energy_error"])


@workload("cluster")
def test_swendsen_wang_gives_the_susceptibility_at_each_temperature(ising_energies, device):
    result = reprise.swendsen_wang((4, 4), 0.3, beta_to=0.5, temperatures=3, runs=8, device=device)
    scan = result.tables["scan"]
    order = abs(np.mean(list(itertools.product((-1, 1), repeat=16)), axis=1))
    exact = [
        16 * b * np.cov(order, aweights=np.exp(-b * ising_energies), ddof=0) for b in scan["beta"]
    ]
    assert_within_errors(result, "susceptibility", exact[0])
    assert np.all(abs(scan["susceptibility"] - exact) < 5 * scan["susceptibility_error"])


@workload("anneal")
def test_population_annealing_gives_the_partition_function(ising_energies, device):
    result = reprise.population_annealing(4, 0.5, dbeta=0.02, device=device)
    assert_within_errors(result, "ln_z", special.logsumexp(-0.5 * ising_energies) / 16)


@workload("muca")
def test_multicanonical_counts_the_states(ising_energies, device):
    counts = np.bincount((ising_energies + 32) // 4)
    np.testing.assert_allclose(np.exp(reprise.multicanonical(4, device=device).ln_g), counts, 0.05)


def chain_of(bond, sites):
    return sum(
        np.kron(np.kron(np.eye(2**i), bond), np.eye(2 ** (sites - i - 2))) for i in range(sites - 1)
    )


@workload("tebd")
def test_tebd_finds_the_ground_state_of_a_bond_term(device):
    bond = (np.kron(SX, SX) + np.kron(SY, SY) + 0.5 * np.kron(SZ, SZ)).real
    ground = linalg.eigvalsh(chain_of(bond, 6))[0]
    assert reprise.tebd(bond, 6, device=device).energy == pytest.approx(ground, rel=1e-3)
    assert reprise.tebd("xxz", 6, jz=0.5, device=device).energy == pytest.approx(ground, rel=1e-3)


@workload("trg")
def test_hotrg_gives_the_free_energy_of_onsager(device):
    beta = 1 / 3

    def integrand(a, b):
        return np.log(np.cosh(2 * beta) ** 2 - np.sinh(2 * beta) * (np.cos(a) + np.cos(b)))

    log_z = np.log(2) + integrate.dblquad(integrand, 0, np.pi, 0, np.pi)[0] / (2 * np.pi**2)
    result = reprise.hotrg("ising", 1 / beta, bond=8, device=device)
    assert result.free_energy == pytest.approx(-log_z / beta, rel=1e-5)
    root = linalg.sqrtm(np.exp(beta * np.array([[1, -1], [-1, 1]])))
    tensor = np.einsum("sl,sr,su,sd->lrud", root, root, root, root)
    assert reprise.hotrg(tensor, bond=8, device=device).free_energy == pytest.approx(-log_z, 1e-5)


@workload("heat")
def test_layers_conduct_in_parallel_and_in_series(device):
    labels = np.full((8, 4, 4), 20, np.uint8)
    labels[3:5] = 70
    result = reprise.conductivity(labels, (1, 5), walkers=20_000, device=device)
    assert_within_errors(result, "k_x", 0.75 * 1 + 0.25 * 5)
    assert_within_errors(result, "k_z", 1 / (0.75 / 1 + 0.25 / 5))


@workload("heat")
def test_a_cosine_of_temperature_fades_at_its_rate(device):
    cosine = np.cos(np.pi * (np.arange(16) + 0.5) / 16)
    result = reprise.conduct_heat(
        np.zeros((2, 16), bool),
        materials={"conductivity": [2.0], "capacity": [1e6]},
        initial=[300 + 10 * cosine] * 2,
        voxel=1e-3,
        time=10,
        device=device,
    )
    amplitude = 10 * np.exp(-2e-6 * (np.pi / 16e-3) ** 2 * 10)
    np.testing.assert_allclose(result.temperature[-1].mean(0), 300 + amplitude * cosine, atol=0.25)


@workload("lattice-gas")
def test_the_gas_keeps_its_particles_and_stays_out_of_the_solid(device):
    mask = np.zeros((28, 32), bool)
    mask[8:20, 8:20] = True
    result = reprise.lattice_gas(mask=mask, steps=200, frames=2, bin=1, device=device)
    particles = np.unpackbits(result.frames.reshape(2, 2, -1), axis=2).sum(2)
    assert particles[0].tolist() == particles[1].tolist()
    assert not result.frames[:, :, 12:20, 11:17].any()
    assert result.density[-1, :, 24:].mean() == pytest.approx(0.7 * 7, rel=0.1)
    assert result.separation > 0.7


@workload("spin")
def test_a_spin_follows_the_schroedinger_equation(device):
    times = np.linspace(0, 2, 9)
    samples = np.random.default_rng(0).uniform(-3, 3, 9)

    def derivative(t, state):
        return -1j * (4 * np.cos(3 * t) * SX + np.interp(t, times, samples) * SY + 5 * SZ) @ state

    start = np.array([0.6, 0.8j])
    exact = integrate.solve_ivp(derivative, (0, 2), start, "DOP853", rtol=1e-12, atol=1e-12)
    result = reprise.evolve_spin(
        "a*cos(3*t)", (times, samples), 5, a=4, duration=2, spin=0.5, state=start, device=device
    )
    last = exact.y[:, -1]
    np.testing.assert_allclose(result.final_state, last, atol=1e-8)
    assert result.times[-1] == pytest.approx(2)
    assert result.projections[-1] == pytest.approx([np.vdot(last, s @ last) for s in (SX, SY, SZ)])


@workload("spin")
def test_a_sweep_gives_the_line_of_rabi(device):
    result = reprise.evolve_spin(
        2, wz="detuning", duration=1, spin=1.0, sweep={"detuning": (-6, 6, 7)}, device=device
    )
    detuning = result.tables["sweep"]["detuning"]
    rate = np.hypot(2, detuning)
    assert detuning.tolist() == [-6, -4, -2, 0, 2, 4, 6]
    np.testing.assert_allclose(result.tables["sweep"]["jz"], 1 - 4 / rate**2 * (1 - np.cos(rate)))


@workload("spin")
def test_white_noise_dephases_a_spin_at_half_its_density(device):
    run = {"duration": 1, "spin": 0.5, "state": (1, 1), "step": 0.01, "device": device}
    result = reprise.evolve_spin(wz="5 + b", b="white(2)", ensemble=4000, seed=3, **run)
    exact = np.exp(-result.times) * np.cos(5 * result.times) / 2
    assert (
        abs(result.projections[:, 0] - exact) <= 5 * result.projection_errors[:, 0] + 1e-15
    ).all()
    assert result.errors["jx"] == result.tables["projections"]["jx_error"][-1] < 0.006


@workload("sde")
@pytest.mark.filterwarnings("ignore:the drift is not stationary")
def test_paths_have_the_moments_of_ornstein_and_uhlenbeck(device):
    result = reprise.solve_sde(
        "-k*x", 0.5, 2, k=1.5, paths=20_000, dt=0.005, steps=200, warmup=0, device=device
    )
    assert_within_errors(result, "mean_x", 2 * np.exp(-1.5))
    assert_within_errors(result, "variance_x", 0.25 / 3 * (1 - np.exp(-3)))


@workload("sde")
def test_stratonovichs_geometric_motion_doubles_as_its_logarithm_says(device):
    asked = {"stop_when": "x > 2", "sample_paths": 3, "bins": 20, "device": device}
    result = reprise.solve_sde("x", "x/2", 1, convention="stratonovich", **asked)
    assert_within_errors(result, "passage_time", np.log(2))
    assert result.passage_times.shape == (4096,)
    assert result.sample_paths.shape == (1, 3, len(result.sample_times))
    np.testing.assert_allclose(result.sample_paths[0, :, -1], result.final[0, :3], rtol=1e-3)
    assert result.tables["histogram_passage_time"]["count"].sum() == 4096


@workload("sde")
def test_each_path_starts_where_its_array_says(device):
    x0, v0 = np.random.default_rng(1).standard_normal((2, 50))
    result = reprise.solve_sde(
        {"x": "v", "v": "-x"},
        None,
        x0,
        v0=v0,
        dt=1e-3,
        steps=1000,
        warmup=0,
        dtype=float,
        device=device,
    )
    turn = linalg.expm([[0, 1], [-1, 0]])
    np.testing.assert_allclose(result.final, turn @ [x0, v0], atol=1e-5)


@workload("gpe")
def test_an_ideal_gas_is_a_gaussian_that_sloshes_in_its_trap(device):
    trap = {"trap": (1, 2, 1), "spacing": 0.1, "geometry": "xy", "device": device}
    ground = reprise.condensate(0, 0, shape=(96, 64), **trap)
    assert ground.mu == pytest.approx(1.5, rel=2e-3)
    assert (ground.rms_x**2, ground.rms_y**2) == pytest.approx((1 / 2, 1 / 4), rel=1e-2)
    displaced = np.roll(ground.psi, 5, axis=0)
    half_period = {"dt": np.pi / 1000, "option": 1, "npas": 1000, "nrun": 0}
    later = reprise.condensate(0, 0, start=displaced, evolution="real", **half_period, **trap)
    np.testing.assert_allclose(abs(later.psi), np.roll(ground.psi, -5, axis=0), atol=5e-3)


@workload("geodesic")
def test_light_is_bent_as_the_integral_of_schwarzschild_says(device):
    def angle(impact):
        turn = np.sort(np.roots([2, -1, 0, impact**-2]).real)
        rest = lambda u: (2 * (u - turn[0]) * (turn[2] - u)) ** -0.5  # noqa: E731
        return 2 * integrate.quad(rest, 0, turn[1], weight="alg", wvar=(0, -0.5))[0] - np.pi

    table = reprise.deflect_light(12, 4, 5, spin=0, device=device).tables["deflection"]
    np.testing.assert_allclose(
        table["deflection"], [*map(angle, (12, 10, 8, 6)), np.nan], atol=1e-7
    )


@workload("geodesic")
def test_a_shadow_has_its_area_on_a_sky_from_an_array(device):
    red = np.zeros((4, 8, 3), np.uint8)
    red[..., 0] = 200
    view = {"projection": "parallel", "span": 16, "distance": 1000, "disc": False}
    result = reprise.trace_rays(48, 48, spin=0, panorama=red, device=device, **view)
    assert result.captured == pytest.approx(27 * np.pi / 16**2, rel=0.02)
    sky = result.image[result.fate == 0]
    assert sky[:, 0].min() > 100
    assert not sky[:, 1:].any()
