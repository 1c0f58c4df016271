"""Correlations, terms that vary along a chain and saved starts, against exact answers."""

import functools

import numpy as np
import pytest
from scipy import linalg

import reprise

pytestmark = [pytest.mark.workload("tebd"), pytest.mark.filterwarnings("error")]
# Its Trotter error is under 1e-4 here.
QUENCH = {"evolution": "real", "dt": 0.01, "steps": 80}
COOLING = [(0.1, 300), (0.01, 300)]


@pytest.fixture(params=["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
def tebd(request):
    return functools.partial(reprise.tebd, device=request.param)


@pytest.fixture
def rng():
    return np.random.default_rng(5)


def spin(d):
    m = (d - 1) / 2 - np.arange(d)
    up = np.diag(np.sqrt(m[0] * (m[0] + 1) - m[1:] * (m[1:] + 1)), 1)
    return {"sx": (up + up.T) / 2, "sy": (up - up.T) / 2j, "sz": np.diag(m), "sp": up, "sm": up.T}


SX, SY, SZ = (spin(2)[name] for name in ("sx", "sy", "sz"))


def along(matrix, strengths, sites, d=2):
    """The sum over places of a matrix on one site or two, or of each place's own."""
    places = sites if matrix.shape[-1] == d else sites - 1
    terms = np.reshape(strengths, (-1, 1, 1)) * np.broadcast_to(
        matrix, (places, *matrix.shape[-2:])
    )
    return sum(
        np.kron(np.kron(np.eye(d**i), term), np.eye(d ** (places - 1 - i)))
        for i, term in enumerate(terms)
    )


def xxz(sites, j=1, jz=1, hz=0, hx=0):
    bonds = along(np.kron(SX, SX) + np.kron(SY, SY), j, sites) + along(np.kron(SZ, SZ), jz, sites)
    return bonds - along(SZ, hz, sites) - along(SX, hx, sites)


def ising(sites, j=1, g=1, hz=0):
    fields = along(2 * SX, g, sites) + along(2 * SZ, hz, sites)
    return -along(4 * np.kron(SZ, SZ), j, sites) - fields


def vector_of(tensors):
    whole = functools.reduce(lambda a, b: np.tensordot(a, b, 1), tensors[1:], tensors[0][0])
    return whole[..., 0].ravel() / np.linalg.norm(whole[..., 0])


def neel(sites, d=2):
    return functools.reduce(np.kron, [np.eye(d)[-(i % 2)] for i in range(sites)])


def assert_evolved(result, hamiltonian, start, which=0):
    exact = linalg.expm(-0.8j * hamiltonian) @ start
    found = vector_of(result.tensors[which])
    assert np.linalg.norm(found * np.vdot(found, exact) - exact) < 2e-4
    history = result.tables["history"]
    energy = history["energy"][history["set"] == which][-1]
    assert energy == pytest.approx(np.vdot(found, hamiltonian @ found).real, abs=1e-10)


def random_tensors(rng, bonds, d=2, imaginary=1j):
    shapes = [(left, d, right) for left, right in zip([1, *bonds], [*bonds, 1], strict=True)]
    return [rng.normal(size=shape) + imaginary * rng.normal(size=shape) for shape in shapes]


@pytest.mark.parametrize(("d", "imaginary"), [(2, 0), (2, 1j), (3, 1j)])
def test_correlations_are_those_of_the_state_vector(tebd, rng, d, imaginary):
    term = rng.normal(size=(d * d, d * d))
    pairs = ["szsz", "sysy", "spsm", "spsp", "sxsy", "szsm"]
    start = random_tensors(rng, [2, 3, 3, 2], d, imaginary)
    result = tebd(term + term.T, start=start, dt=0.02, steps=3, correlations=pairs)
    psi = vector_of(result.tensors[0])
    for pair in pairs:
        a, b = (
            [along(spin(d)[pair[at : at + 2]], one, 5, d) for one in np.eye(5)] for at in (0, 2)
        )
        plain = np.array([[np.vdot(psi, a_i @ b_j @ psi) for b_j in b] for a_i in a])
        means = np.outer(*([np.vdot(psi, each @ psi) for each in side] for side in (a, b)))
        np.testing.assert_allclose(result.outputs["correlation_" + pair], [plain], atol=1e-12)
        np.testing.assert_allclose(result.outputs["connected_" + pair], [plain - means], atol=1e-12)
    assert (result.correlation_sysy.dtype, result.correlation_spsm.dtype) == (float, complex)


def test_each_sets_pauli_correlations_are_its_ground_states(tebd):
    result = tebd("ising", 6, g=1, sweep_to=2, sets=2, schedule=COOLING, correlations="ZZ, xx")
    for which, g in enumerate([1, 2]):
        psi = linalg.eigh(ising(6, g=g))[1][:, 0]
        for matrix, found in ((SZ, result.correlation_zz), (SX, result.correlation_xx)):
            applied = np.array([along(2 * matrix, one, 6) @ psi for one in np.eye(6)])
            np.testing.assert_allclose(found[which], (applied @ applied.T).real, atol=2e-4)


def test_a_long_disordered_quench_has_the_correlations_of_free_fermions(tebd, rng):
    j, hz = rng.uniform(0.5, 1.5, 30), rng.uniform(-1, 1, 31)
    result = tebd(jz=0, j=j, hz=hz, correlations=["SzSz", "S+S-"], **QUENCH)
    orbitals = linalg.expm(-0.8j * (np.diag(j / 2, 1) + np.diag(j / 2, -1) - np.diag(hz)))[:, ::2]
    hops = orbitals.conj() @ orbitals.T
    wick = np.diag(hops.diagonal()) - abs(hops) ** 2
    np.testing.assert_allclose(result.connected_szsz[0], wick, atol=1e-5)
    np.testing.assert_allclose(result.correlation_spsm[0].diagonal(1), hops.diagonal(1), atol=3e-5)


@pytest.mark.parametrize("sites", [2, 3, 4, 5, 6])
def test_every_coupling_and_field_may_vary(tebd, rng, sites):
    j, jz = rng.uniform(-1, 1, (2, sites - 1))
    hz, hx = rng.uniform(-1, 1, (2, sites))
    terms = {"j": j, "jz": list(jz), "hz": hz, "hx": hx}
    assert_evolved(tebd(**terms, **QUENCH), xxz(sites, **terms), neel(sites))
    terms = {"j": j, "g": hx, "hz": hz}
    assert_evolved(tebd("ising", **terms, **QUENCH), ising(sites, **terms), neel(sites))


def test_one_number_holds_for_every_site_and_stays_a_number(tebd):
    terms = {"j": 0.7, "jz": -0.4, "hz": 0.3, "hx": 0.6}
    result = tebd("xxz", 6, **terms, **QUENCH)
    assert_evolved(result, xxz(6, **terms), neel(6))
    assert result.parameters.items() >= terms.items()


@pytest.mark.parametrize(("sets", "sites"), [(2, 7), (5, 6)])
def test_each_row_of_a_field_is_a_set(tebd, rng, sets, sites):
    hz = rng.uniform(-1, 1, (sets, sites))
    result = tebd(hz=hz, **QUENCH)
    for which in range(sets):
        assert_evolved(result, xxz(sites, hz=hz[which]), neel(sites), which)


def test_a_users_term_may_differ_on_each_bond_and_take_fields(tebd, rng):
    terms = (rng.normal(size=(4, 9, 9)) + 1j * rng.normal(size=(4, 9, 9))) / 10
    terms += terms.conj().transpose(0, 2, 1)
    j, hz = rng.uniform(-1, 1, 4), rng.uniform(-1, 1, (2, 5))
    result = tebd(terms[None], j=j, hz=hz, hx=0.3, **QUENCH)
    fields = along(spin(3)["sz"], hz[1], 5, 3) + along(spin(3)["sx"], 0.3, 5, 3)
    assert_evolved(result, along(terms, j, 5, 3) - fields, neel(5, 3), 1)


@pytest.mark.parametrize(
    ("model", "terms"),
    [
        (xxz, {"hz": [0.9, 1.2, 0.4, 1.5, 1.1, 0.8]}),
        (xxz, {"hz": 3}),
        (xxz, {"jz": [-3, -2, 1, -3, -2]}),
        (xxz, {"j": [1, 0.3, 1, 0.3, 1]}),
        (ising, {"g": [0.5, 2, 1, 1.5, 0.7, 1], "j": [1, -1, 0.5, 1, 2]}),
        (ising, {"g": 0.8, "hz": -0.3}),
    ],
)
def test_unset_settings_reach_the_ground_state_in_any_sector(tebd, model, terms):
    result = tebd(model.__name__, 6, **terms, time_limit=40000)
    ground = linalg.eigvalsh(model(6, **terms))[0]
    assert result.energy == pytest.approx(ground, rel=3e-4)
    if model is ising and "hz" not in terms:
        assert result.energy_above_ground == pytest.approx(result.energy - ground, abs=1e-11)


def test_a_strong_field_on_one_site_shortens_an_unset_step(tebd):
    result = tebd(hx=[0, 0, 0, 30, 0, 0], evolution="real")
    assert result.parameters["dt"] < 0.025
    assert result.parameters["dt"] * result.parameters["steps"] == pytest.approx(1)


def test_a_quench_starts_from_the_ground_state_of_another_call(tebd):
    ground = tebd("ising", 7, g=1.5, schedule=COOLING)
    exact = linalg.eigh(ising(7, g=1.5))[1][:, 0]
    assert_evolved(tebd("ising", g=0.5, start=ground, **QUENCH), ising(7, g=0.5), exact)


def test_a_run_goes_on_with_a_larger_chi_as_if_unbroken(tebd):
    half = {"jz": 0.5, "sweep_to": 1, "evolution": "real", "dt": 0.1, "steps": 3}
    first = tebd("xxz", 8, sets=2, **half | {"steps": 1}, chi=8)
    second = tebd(start=first, **half, chi=16)
    unbroken = tebd("xxz", 8, sets=2, **half | {"steps": 4}, chi=16)
    np.testing.assert_allclose(second.history[-1], unbroken.history[-1], atol=1e-11)
    np.testing.assert_allclose(second.weights, unbroken.weights, atol=1e-11)


@pytest.mark.parametrize("scale", [1e-200, 1, 1e200])
def test_a_start_in_any_gauge_and_norm_is_made_canonical(tebd, rng, scale):
    tensors = random_tensors(rng, [5, 3, 9, 4, 7])
    start = vector_of(tensors)
    result = tebd(hz=[[0] * 6, [1] * 6], start=[scale * each for each in tensors], **QUENCH)
    assert_evolved(result, xxz(6, hz=1), start, 1)
    chances = linalg.svdvals(start.reshape(8, 8)) ** 2
    assert result.history[0, 1, 2] == pytest.approx(-chances @ np.log(chances + 1e-300), abs=1e-12)


def test_an_unset_chi_holds_the_start(tebd, rng):
    start = random_tensors(rng, [2, 4, 8, 16, 32, 40, 32, 16, 8, 4, 2], imaginary=0)
    result = tebd(start=start, dt=1e-6, steps=1)
    assert result.parameters["chi"] == 40
    assert abs(vector_of(result.tensors[0]) @ vector_of(start)) == pytest.approx(1, abs=1e-10)


def test_a_start_that_lacks_the_ground_state_is_warned_of(tebd):
    with pytest.warns(RuntimeWarning, match="which the saved start may lack"):
        tebd(start=[np.array([[[1], [0]]])] * 6)


def test_a_square_goes_on_as_if_unbroken_and_with_a_larger_chi(tebd):
    square = {"lattice": "square", "lx": 3, "ly": 2, "chi": 2, "dt": 0.1}
    first = tebd(**square, steps=4)
    assert tebd(start=first, chi=2, dt=0.1, steps=1).energy == pytest.approx(
        tebd(**square, steps=5).energy, abs=1e-9
    )
    wider = tebd(start=first, time_limit=40000)
    assert wider.tables["history"]["energy"][0] == pytest.approx(first.energy, abs=1e-12)
    assert wider.parameters["chi"] > 2
    assert wider.energy < first.energy - 0.1


PRODUCT = np.ones((4, 1, 2, 1))
BELL = [np.eye(2)[None], np.eye(2)[..., None]]
SQUARE = {"start": np.ones((2, 2, 2, 1, 1, 1, 1)), "start_weights": np.ones((2, 2, 2, 1))}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (
            {"sites": 6, "jz": [1] * 6},
            "6 values, one for each bond, which needs sites=7; but sites=6",
        ),
        ({"hz": [1] * 5, "hx": [1] * 4}, "hx has 4 values.*but hz has 5 values"),
        ({"hz": np.ones((3, 4)), "sets": 2}, "hz is for 3 sets.*but sets=2"),
        ({"hz": np.ones((2, 2, 2))}, "needs a list"),
        ({"hz": []}, "needs a list"),
        ({"hz": [1, np.nan]}, "NaN"),
        ({"hz": [1, 1j]}, "must be real"),
        ({"hz": [1, 1e7]}, "must be from"),
        ({"hz": np.ones(2000), "sets": 1000}, "at most 1000000 bonds"),
        ({"jz": [1, 2], "sets": 2, "sweep_to": 3}, "'sweep_to' does not apply to a list"),
        ({"model": "ising", "hx": 1}, "which has g"),
        ({"model": np.ones((1, 3, 4, 4)), "sites": 5}, "bond has 3 values"),
        ({"lattice": "square", "jz": [1, 2]}, "needs lattice=chain"),
        ({"lattice": "square", "hz": 1}, "'hz' does not apply"),
        ({"lattice": "square", "correlations": "ZZ"}, "'correlations' does not apply"),
        ({"correlations": "Sz"}, "needs pairs of"),
        ({"correlations": "ZZ", "model": np.eye(9)}, "Pauli"),
        ({"correlations": "ZZ", "sites": 10000}, "2\\^26"),
        ({"start": PRODUCT, "sites": 5}, "the start has 4 sites.*but sites=5"),
        ({"start": PRODUCT, "model": np.eye(9)}, "2 states in the start, and 3 in the model"),
        ({"start": PRODUCT, "lattice": "square"}, "the state of a chain"),
        ({"start": np.stack([PRODUCT] * 2), "sets": 3}, "the start is for 2 sets"),
        ({"start": PRODUCT[:1]}, "sites=1; that must be from 2"),
        ({"start": 0 * PRODUCT}, "the state is zero"),
        ({"start": [np.array([[[1, 0], [0, 0]]]), np.array([[[0], [0]], [[1], [0]]])]}, "is zero"),
        ({"start": np.inf * PRODUCT}, "infinity"),
        ({"start": np.ones((4, 2, 2, 2))}, "the chain is open"),
        ({"start": np.ones(16)}, "needs a chain's tensors"),
        ({"start": BELL, "chi": 1}, "bonds reach 2"),
        ({"start": BELL[::-1]}, "start\\[0\\] has the shape"),
        ({"start": PRODUCT, "start_weights": np.ones(2)}, "'start_weights' does not apply"),
        (SQUARE | {"lx": 3}, "2 x 2 sites"),
        (SQUARE | {"start_weights": np.ones(3)}, "the start's weights are"),
        (SQUARE | {"start_weights": -SQUARE["start_weights"]}, "must descend"),
    ],
)
def test_what_does_not_fit_is_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        reprise.tebd(**arguments, device="cpu")


def test_sz_blocks_are_taken_where_they_apply_and_may_change_their_start(tebd):
    in_blocks = ("blocks", "symmetric")
    assert tebd("xxz", 6, steps=5, evolution="real").implementation in in_blocks
    assert tebd("xxz", 6, steps=5, evolution="real", hx=1).implementation not in in_blocks
    ferromagnet = tebd(-4 * np.kron(SZ, SZ), 6)
    assert ferromagnet.implementation in in_blocks
    assert ferromagnet.energy == pytest.approx(-5, abs=1e-3)
