"""Stratonovich's convention, first-passage times, sample paths and histograms."""

import numpy as np
import pytest
from scipy import integrate, special, stats

from support.defaults import Solved
from support.ports import said
from support.programs import read_table

pytestmark = pytest.mark.workload("sde")
SIDES = ["reference", "simd", pytest.param("tuned", marks=pytest.mark.gpu)]
FAST_SIDES = SIDES[1:]
BROWNIAN = {"model": "formula", "noise_x": 1}
UNIT_TIME = {"dt": 0.01, "steps": 100}


def solve(program, impl="simd", **settings):
    run = Solved(program, "sde", impl=impl, **settings)
    assert run.status == 0, run.said
    return run


def assert_near(run, name, expected):
    assert run.value(name) == pytest.approx(expected, abs=4 * run.error(name))


def misfit(table, name, cumulative, paths):
    """The chance of a worse chi^2 than that of a histogram's well-filled bins."""
    half = (table[name][1] - table[name][0]) / 2
    expected = paths * (cumulative(table[name] + half) - cumulative(table[name] - half))
    assert table["density"] == pytest.approx(table["count"] / paths / (2 * half))
    filled = expected > 10
    assert filled.sum() > 10
    return stats.chi2.sf(
        ((table["count"] - expected)[filled] ** 2 / expected[filled]).sum(), filled.sum()
    )


@pytest.mark.parametrize("impl", SIDES)
@pytest.mark.parametrize(("convention", "growth"), [("ito", 0.075), ("stratonovich", 0.2)])
def test_geometric_motion_is_the_exact_one_path_by_path(reprise, convention, growth, impl):
    wiener = solve(reprise, impl, **BROWNIAN, **UNIT_TIME).saved("final")
    motion = {"model": "formula", "drift_x": "0.2*x", "noise_x": "x/2", "x0": 1, **UNIT_TIME}
    for method, limit in (("milstein", 0.01), ("euler", 0.1)):
        run = solve(reprise, impl, **motion, convention=convention, method=method)
        np.testing.assert_allclose(run.saved("final"), np.exp(growth + wiener / 2), rtol=limit)
        assert_near(run, "mean_x", np.exp(growth + 0.125))


@pytest.mark.parametrize("impl", FAST_SIDES)
@pytest.mark.parametrize(("convention", "own", "other"), [("ito", 9, 8), ("stratonovich", 8, 9)])
def test_the_stationary_density_is_its_conventions(reprise, convention, own, other, impl):
    equation = {"model": "formula", "drift_x": "-4*x", "noise_x": "sqrt(1 + x^2)"}
    size = {"paths": 100_000, "dt": 0.002, "steps": 750, "warmup": 0, "bins": 80}
    run = solve(reprise, impl, **equation, **size, convention=convention)
    table = read_table(run.folder / "histogram_x.csv")
    assert table["count"].sum() == 100_000
    assert misfit(table, "x", stats.t(own, scale=own**-0.5).cdf, 100_000) > 1e-4
    assert misfit(table, "x", stats.t(other, scale=other**-0.5).cdf, 100_000) < 1e-9


def test_the_conventions_differ_only_by_a_noises_own_variable(reprise):
    equations = {"model": "formula", "noise_x": "cos(y)", "noise_y": "2 + t", **UNIT_TIME}
    ito = solve(reprise, **equations).saved("final")
    assert (solve(reprise, **equations, convention="stratonovich").saved("final") == ito).all()


@pytest.mark.parametrize("impl", SIDES)
def test_a_square_root_of_zero_adds_no_drift(reprise, impl):
    # The Ito drift is 0.25 + 1/4 - x.
    equation = {"model": "formula", "drift_x": "0.25 - x", "noise_x": "sqrt(max(x, 0))"}
    run = solve(reprise, impl, **equation, **UNIT_TIME, convention="stratonovich")
    assert_near(run, "mean_x", (1 - np.exp(-1)) / 2)


@pytest.mark.parametrize("impl", FAST_SIDES)
@pytest.mark.parametrize(
    "case",
    [
        {"drift_x": 2, "stop_when": "x > 1"},
        {"drift_x": -2, "stop_when": "x <= -1", "method": "euler", "dtype": "f64"},
        {"stop_when": "x > 1 - 2*t", "generator": "xorshift"},
        {
            "drift_x": "2*x",
            "noise_x": "x",
            "x0": 1,
            "stop_when": "log(x) > 1",
            "convention": "stratonovich",
        },
        {"noise_x": 0.6, "drift_y": 2, "noise_y": 0.8, "stop_when": "1 < x + y"},
    ],
    ids=["srk2", "euler", "moving", "geometric", "oblique"],
)
def test_passage_times_have_the_inverse_gaussian_law(reprise, case, impl):
    size = {"paths": 20_000, "dt": 0.005, "steps": 1400, "bins": 100}
    run = solve(reprise, impl, **BROWNIAN | case, **size)
    # With the boundary left in its place, the mean would be 0.521.
    assert run.error("passage_time") < 0.004
    assert_near(run, "passage_time", 0.5)
    assert_near(run, "passage_variance", 0.125)
    assert run.value("passed") == 1
    assert run.saved("passage_times").mean() == pytest.approx(run.value("passage_time"))
    table = read_table(run.folder / "histogram_passage_time.csv")
    assert misfit(table, "passage_time", stats.invgauss(0.5).cdf, 20_000) > 1e-4


@pytest.mark.parametrize("impl", SIDES)
def test_a_path_leaves_an_interval_when_and_where_it_should(reprise, impl):
    run = solve(reprise, impl, **BROWNIAN, x0=0.5, stop_when="x < -1 || x > 1")
    assert_near(run, "passage_time", 0.75)
    assert (run.saved("final")[0] > 0).mean() == pytest.approx(0.75, abs=4 * np.sqrt(3 / 16 / 4096))
    assert "drift" not in run.run["observables"]


@pytest.mark.parametrize("impl", FAST_SIDES)
def test_each_point_of_a_scan_leaves_its_own_ball(reprise, impl):
    noises = {f"noise_{name}": 1 for name in "vyz"}
    ball = "sqrt(x^2 + v^2 + y^2 + z^2) > r"
    run = solve(reprise, impl, **BROWNIAN, **noises, stop_when=ball, scan="r:1:2:3", steps=1000)
    table = read_table(run.folder / "scan.csv")
    assert (
        abs(table["passage_time"] - table["r"] ** 2 / 4) < 4 * table["passage_time_error"]
    ).all()
    assert run.saved("passage_times").mean(axis=1) == pytest.approx(table["passage_time"])


@pytest.mark.parametrize("impl", FAST_SIDES)
def test_a_run_is_lengthened_until_every_phase_has_slipped(reprise, impl):
    tilted = {"model": "overdamped", "force": 0.8, "x0": 0, "paths": 2048}
    run = solve(reprise, impl, **tilted, stop_when="x > 2*pi")

    def potential(x):
        return -np.cos(x) - 0.8 * x

    expected, _ = integrate.dblquad(
        lambda y, x: 2 * np.exp(2 * (potential(x) - potential(y))), 0, 2 * np.pi, -20, lambda x: x
    )
    assert_near(run, "passage_time", expected)
    assert run.params["steps"] > 2000
    assert run.value("passed") == 1


@pytest.mark.parametrize("impl", SIDES)
@pytest.mark.parametrize("method", ["srk2", "euler"])
def test_a_path_stops_before_it_would_blow_up_and_stays(reprise, method, impl):
    # x = tan t, and the condition holds only for a while.
    equation = {"model": "formula", "drift_x": "1 + x^2", "paths": 2, "dt": 1e-3, "steps": 50_000}
    run = solve(reprise, impl, **equation, method=method, stop_when="x > 1 && t < 1")
    assert run.value("passage_time") == pytest.approx(np.pi / 4, abs=1e-3)
    assert run.value("mean_x") == pytest.approx(1, abs=3e-3)


def test_steps_that_were_set_give_the_law_up_to_their_end(reprise):
    run = solve(reprise, **BROWNIAN, **UNIT_TIME, stop_when="x > 1", paths=50_000)
    assert_near(run, "passed", special.erfc(0.5**0.5))
    left = np.isinf(run.saved("passage_times")).sum()
    assert f"{left} of 50000 paths have not stopped by t = 1" in run.said


def test_a_boundary_that_no_path_reaches_gives_no_time(reprise):
    run = solve(reprise, **BROWNIAN, **UNIT_TIME, stop_when="x > 99", bins=5)
    assert (run.value("passed"), run.value("passage_time")) == (0, None)
    assert not read_table(run.folder / "histogram_passage_time.csv")["count"].any()


def test_paths_that_may_never_stop_are_no_pass(reprise):
    run = Solved(reprise, "sde", impl="simd", **BROWNIAN, drift_x=-1, stop_when="x > 1", paths=512)
    assert run.status == 4
    assert "they may never stop" in run.said


def test_a_near_boundary_shortens_the_step(reprise):
    run = solve(reprise, **BROWNIAN, stop_when="abs(x) > 0.05", paths=256)
    assert_near(run, "passage_time", 0.05**2)
    assert run.error("passage_time") < 2e-4


def test_a_start_beyond_the_boundary_takes_no_time(reprise):
    run = solve(reprise, **BROWNIAN, x0=2, stop_when="x > 1", paths=64)
    assert (run.value("passage_time"), run.value("mean_x"), run.params["dt"]) == (0, 2, 0.01)
    assert "stop_when holds at the start" in run.said


@pytest.mark.parametrize("impl", SIDES)
def test_sample_paths_are_the_runs_own(reprise, impl):
    size = {"paths": 70, "steps": 300, "frames": 7, "scan": "force:0:2:3", "dtype": "f64"}
    run = solve(reprise, impl, **size, amplitude=1, sample_paths=70)
    paths = run.saved("sample_paths")
    np.testing.assert_allclose(paths[..., -1], run.saved("final"), atol=1e-9)
    means = run.saved("moments")[..., 0]
    np.testing.assert_allclose(paths.mean(axis=2), means.transpose(2, 0, 1), atol=1e-9)
    assert run.saved("sample_times") == pytest.approx(
        read_table(run.folder / "moments.csv")["t"][:8]
    )
    few = solve(reprise, impl, **size, amplitude=1, sample_paths=2)
    assert (few.saved("sample_paths") == paths[:, :, :2]).all()
    assert "point 2, path 1" in (few.folder / "sample_paths.svg").read_text()


def test_a_sample_path_is_finely_drawn_and_rests_from_its_passage_on(reprise):
    run = solve(reprise, **BROWNIAN, drift_x=2, stop_when="x > 1", steps=1000, sample_paths=9)
    (paths,) = run.saved("sample_paths")
    last_move = (np.diff(paths) != 0).sum(axis=1)
    assert run.saved("sample_times")[last_move] - 0.005 == pytest.approx(
        run.saved("passage_times")[:9]
    )


@pytest.mark.parametrize("impl", FAST_SIDES)
def test_a_junctions_histograms_are_boltzmanns(reprise, impl):
    run = solve(reprise, impl, force=0, gamma=2, dt=0.02, steps=1000, paths=20_000, bins=30)
    for name, law in (("x", stats.vonmises(2)), ("v", stats.norm(scale=0.5**0.5))):
        table = read_table(run.folder / f"histogram_{name}.csv")
        assert misfit(table, name, law.cdf, 20_000) > 1e-4
    assert "density" in (run.folder / "histograms.svg").read_text()


def test_equal_values_fill_one_bin_of_each_point(reprise):
    run = solve(reprise, model="formula", drift_x="f", scan="f:0:1:2", paths=3, bins=3, **UNIT_TIME)
    table = read_table(run.folder / "histogram_x.csv")
    assert list(table["count"]) == [0, 3, 0] * 2
    assert table["x"][1::3] == pytest.approx([0, 1], abs=1e-6)


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"convention": "heun"}, "stratonovich"),
        ({"stop_when": "x - 1"}, "stop_when, column 3: it must be a comparison"),
        ({"stop_when": "x > 1 || x == 0"}, "must be a comparison"),
        ({"stop_when": "y > 1"}, "'y' has no value"),
        ({"stop_when": "x > 1i"}, "must be real"),
        ({"stop_when": "x > 1", "warmup": 5}, "warmup has no meaning with stop_when"),
        ({**BROWNIAN, "stop_when": "x > 1", "period": 1}, "period wraps x"),
        ({"sample_paths": 4097}, "more than the 4096 paths"),
        ({"sample_paths": 4096, "scan": "force:0:1:99"}, "more than 2^27 values"),
        ({"bins": 4096, "scan": "force:0:1:2000"}, "more than 2^22"),
        ({"model": "kuramoto", "stop_when": "x > 1"}, "stop_when has no meaning"),
        ({"model": "kuramoto", "sample_paths": 1}, "sample_paths has no meaning"),
    ],
)
def test_bad_input_is_named(reprise, settings, words):
    result = reprise.case("sde", "--once", **settings)
    assert result.status == 2, said(result)
    assert words in said(result)
