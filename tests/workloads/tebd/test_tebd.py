import csv

import numpy as np
import pytest

from support.programs import failed_checks

pytestmark = pytest.mark.workload("tebd")

SX = np.array([[0, 1], [1, 0]]) / 2
SY = np.array([[0, -1j], [1j, 0]]) / 2
SZ = np.diag([0.5, -0.5])


def evolve(program, *flags, impl="reference", **settings):
    result = program.case("tebd", "--once", *flags, impls=[impl], **settings)
    assert result.status == 0, result.out + result.err
    run = result.runs[impl]
    assert run["status"] == "pass"
    values = {name: observable["value"] for name, observable in run["observables"].items()}
    return values | {"checks": [check["name"] for check in run["checks"]]}


def table(program, name):
    with open(program.folder / "out/reference" / name, newline="") as file:
        return [{key: float(value) for key, value in row.items()} for row in csv.DictReader(file)]


def test_a_heisenberg_quench_gives_the_known_trotter_values(reprise):
    end = evolve(reprise, sites=12, chi=64, evolution="real", dt=0.05, steps=40)
    assert end["staggered_sz"] == pytest.approx(-0.09067889972222927, abs=1e-9)
    assert end["entropy"] == pytest.approx(1.0549337917215584, abs=1e-9)
    assert "exact entropy" in end["checks"]


def test_a_long_xx_quench_follows_free_fermions(reprise):
    end = evolve(reprise, sites=100, jz=0, evolution="real", dt=0.05, steps=20)
    assert end["staggered_sz"] == pytest.approx(0.11514557764905987, abs=5e-5)
    assert end["entropy"] == pytest.approx(0.5068373497556304, abs=1e-4)
    assert "exact staggered_sz" in end["checks"]


@pytest.mark.parametrize(
    ("settings", "ground"),
    [
        ({"sites": 12, "chi": 24}, -5.142090632840532),
        ({"sites": 12, "chi": 12, "model": "ising", "g": 1.5}, -19.87910704314532),
    ],
)
def test_imaginary_time_reaches_the_exact_ground_state_from_above(reprise, settings, ground):
    end = evolve(reprise, schedule="0.1:300, 0.01:300", **settings)
    assert 0 < end["energy"] - ground < 1e-6
    assert end["energy_above_ground"] == pytest.approx(end["energy"] - ground, abs=1e-11)


def test_the_tables_show_what_is_conserved_and_each_set_runs_as_if_alone(reprise):
    settings = {"sites": 9, "evolution": "real", "dt": 0.02, "steps": 25, "measure_every": 10}
    evolve(reprise, "--save=out", jz=0, sets=3, sweep_to=2, **settings)
    history, spins = table(reprise, "history.csv"), table(reprise, "spins.csv")
    middle = [row for row in history if row["jz"] == 1]
    assert [row["time"] for row in middle] == [0, 0.2, 0.4, 0.5]
    assert [row["energy"] for row in middle] == pytest.approx([-2] * 4, abs=1e-3)
    assert middle[-1]["entropy"] == evolve(reprise, jz=1, **settings)["entropy"]
    total_sz = np.array([row["sz"] for row in spins]).reshape(-1, 9).sum(axis=1)
    np.testing.assert_allclose(total_sz, 0.5, atol=1e-12)


def test_leaking_into_another_sz_sector_fails(reprise):
    result = reprise.case(
        "tebd", "--once", sites=24, jz=-3, start="neel", dt=0.1, steps=300, chi=16
    )
    assert result.status == 1
    assert "total Sz" in result.case["reason"]


def test_an_evolution_that_amplifies_rounding_is_called_unstable(reprise):
    result = reprise.case("tebd", "--once", sites=6, start="plus", dt=0.1, steps=100)
    assert result.status == 0
    assert "unstable" in result.out


def test_a_small_chi_reports_what_it_discards(reprise):
    end = evolve(reprise, "--save=out", sites=12, chi=3, evolution="real", dt=0.1, steps=30)
    assert end["discarded_weight"] > 1e-3
    assert np.load(reprise.folder / "out/reference/dims.npy").max() == 3


def test_a_users_complex_term_turns_free_spins_the_right_way(reprise):
    np.save(reprise.folder / "h.npy", np.kron(SY, np.eye(2)))
    settings = {"sites": 2, "start": "up", "evolution": "real", "dt": 0.1, "steps": 7}
    evolve(reprise, "--save=out", bond="h.npy", **settings)
    first, second = table(reprise, "spins.csv")[-2:]
    assert (first["sz"], first["sx"]) == pytest.approx((np.cos(0.7) / 2, np.sin(0.7) / 2))
    assert second["sz"] == pytest.approx(0.5)


def spin_one_aklt():
    raising = np.diag([2**0.5] * 2, 1)
    z = np.diag([1.0, 0, -1])
    dot = np.kron(z, z) + (np.kron(raising, raising.T) + np.kron(raising.T, raising)) / 2
    return dot + dot @ dot / 3


def test_a_users_spin_one_term_reaches_the_aklt_state(reprise):
    np.save(reprise.folder / "h.npy", spin_one_aklt())
    end = evolve(reprise, bond="h.npy", sites=10, chi=8, dt=0.2, steps=100)
    assert end["energy"] == pytest.approx(-6, abs=1e-9)


@pytest.mark.parametrize(("chi", "energy"), [(2, -0.5440800433598767), (3, -0.5539829474085501)])
def test_the_simple_update_gives_the_known_energy(reprise, chi, energy):
    end = evolve(reprise, lattice="square", chi=chi, schedule="0.1:200,0.01:500")
    assert end["energy_per_site"] == pytest.approx(energy, abs=1e-9)
    assert "known energy" in end["checks"]


@pytest.mark.parametrize("impl", ["reference", pytest.param("tuned", marks=pytest.mark.gpu)])
def test_a_contraction_during_the_run_gives_the_known_energy(reprise, impl):
    settings = {"lattice": "square", "chi": 2, "schedule": "0.1:200,0.01:500", "boundary_chi": 16}
    end = evolve(reprise, "--save=out", impl=impl, contraction="during", **settings)
    assert end["energy_per_site"] == pytest.approx(-0.5440800433598767, abs=1e-9)
    assert np.load(reprise.folder / "out" / impl / "history.npy")[-1, 0, 0] == end["energy"]


@pytest.mark.parametrize(("lx", "ly"), [(4, 4), (5, 3), (2, 5)])
def test_the_boundary_contraction_converges_to_the_exact_one(reprise, lx, ly):
    # A field on the first site of each bond, so that no symmetry can hide a swap.
    term = sum(np.kron(s, s) for s in (SX, SY, SZ)).real + 0.2 * np.kron(SX, np.eye(2))
    np.save(reprise.folder / "h.npy", term)
    settings = {"lattice": "square", "bond": "h.npy", "lx": lx, "ly": ly, "chi": 2, "dt": 0.1}
    exact = evolve(reprise, **settings)
    assert evolve(reprise, boundary_chi=2, **settings)["energy"] != exact["energy"]
    ample = evolve(reprise, boundary_chi=32, **settings)
    assert ample["energy"] == pytest.approx(exact["energy"], abs=1e-10)
    assert ample["staggered_sz"] == pytest.approx(exact["staggered_sz"], abs=1e-10)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"sites": 1}, "'sites'"),
        ({"dt": 0}, "'dt'"),
        ({"dt": 50}, "too large"),
        ({"chi": 2049}, "at most 2048"),
        ({"sites": 1e6, "chi": 512}, "memory"),
        ({"schedule": "0,1:20"}, "schedule must be like"),
        ({"schedule": "0.1:20", "dt": 0.1}, "together"),
        ({"model": "ising", "jz": 1}, "'jz' does not apply to model=ising"),
        ({"model": "custom"}, "needs bond"),
        ({"sweep_to": 2}, "sets"),
        ({"lx": 6}, "lattice=chain"),
        ({"contraction": "during"}, "lattice=chain"),
        ({"lattice": "square", "evolution": "real"}, "imaginary"),
        ({"lattice": "square", "chi": 9}, "at most 8"),
        ({"bond": "lopsided.npy"}, "not Hermitian at index [0, 1]"),
        ({"bond": "odd.npy"}, "4 x 4"),
    ],
    ids=str,
)
def test_bad_input_is_named(reprise, settings, message):
    np.save(reprise.folder / "lopsided.npy", np.triu(np.ones((4, 4))))
    np.save(reprise.folder / "odd.npy", np.eye(5))
    result = reprise.case("tebd", **settings)
    assert result.status == 2
    assert message in result.err


BUGS = {"no-bug": "pass", "no-half-steps": "fail", "skips-a-layer": "fail", "fp32-tensors": "fail"}


@pytest.mark.parametrize(
    "settings", [{"sites": 10, "evolution": "real"}, {"lattice": "square", "chi": 2}]
)
def test_planted_bugs_fail(planted, settings):
    runs = planted.case("tebd", "--once", dt=0.1, impls=BUGS, **settings).runs
    assert {name: runs[name]["status"] for name in BUGS} == BUGS


@pytest.mark.parametrize(
    "settings",
    [
        {"sites": 9, "evolution": "real"},
        {"lattice": "square", "lx": 3, "chi": 2},
        {"lattice": "square", "lx": 3, "chi": 2, "contraction": "during"},
    ],
)
def test_windows_pass_another_gauge_and_catch_wrong_steps(planted, settings):
    flags = ["--once", "--corrupt", "--reference-limit=1e-6"]
    impls = ["other-gauge", "skips-a-layer"]
    result = planted.case("tebd", *flags, dt=0.1, steps=40, impls=impls, **settings)
    assert "12 of 40 steps" in result.case["checked"]
    assert result.runs["other-gauge"]["status"] == "pass"
    assert set(result.runs["other-gauge"]["corruptions"].values()) == {True}
    assert "state after a window" in failed_checks(result.runs["skips-a-layer"])


@pytest.mark.gpu
def test_the_reference_checks_windows_of_a_long_gpu_run(reprise):
    settings = {"sites": 32, "chi": 16, "dt": 0.1, "steps": 300}
    result = reprise.case("tebd", "--once", "--reference-limit=0.1", impls=["tuned"], **settings)
    assert "of 300 steps, in windows" in result.case["checked"]
    assert result.runs["tuned"]["status"] == "pass", result.out


@pytest.mark.gpu
@pytest.mark.parametrize(
    "lattice", [{"sites": 7}, {"lattice": "square", "lx": 3, "ly": 2, "chi": 3}]
)
def test_spin_one_runs_on_the_gpu(reprise, lattice):
    np.save(reprise.folder / "h.npy", spin_one_aklt())
    found = evolve(reprise, impl="tuned", bond="h.npy", steps=20, **lattice)
    assert "energy" in found["checks"]


@pytest.mark.gpu
def test_a_square_that_breaks_a_symmetry_as_it_converges_is_followed(reprise):
    np.save(reprise.folder / "h.npy", spin_one_aklt())
    square = {"lattice": "square", "lx": 3, "ly": 2, "chi": 3, "start": "neel", "bond": "h.npy"}
    result = reprise.case("tebd", "--once", "--time-limit=9000", impls=["tuned"], **square)
    assert result.status == 0, result.out
    assert result.case["params"]["steps"] > 1000
