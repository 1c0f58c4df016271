"""Correlated noises."""

import numpy as np
import pytest
from scipy import integrate

from support.defaults import Solved
from support.programs import failed_checks, needs_python_package

pytestmark = pytest.mark.workload("sde")
SIDES = ["reference", "simd", pytest.param("tuned", marks=pytest.mark.gpu)]
FAST_SIDES = SIDES[1:]
UNIT_TIME = {"model": "formula", "dt": 0.01, "steps": 100, "warmup": 0}
THREE = {"noise_x": 1, "noise_v": 1, "noise_z": 1}
HESTON = {"r": 0.03, "k": 2.0, "theta": 0.09, "sigma": 0.5, "v0": 0.05}


def solve(program, impl="simd", **settings):
    run = Solved(program, "sde", impl=impl, **(UNIT_TIME | settings))
    assert run.status == 0, run.said
    return run


def final(program, impl="simd", **settings):
    return solve(program, impl, **settings).saved("final")


def z_score(samples, expected):
    return abs(samples.mean() - expected) / samples.std() * np.sqrt(samples.size)


def heston_characteristic(u, rho, r, k, theta, sigma, v0):
    """Of the price's logarithm at t = 1, from 0."""
    b = k - 1j * rho * sigma * u
    d = np.sqrt(b**2 + sigma**2 * (1j * u + u**2))
    g, decay = (b - d) / (b + d), np.exp(-d)
    of_theta = k * (b - d - 2 * np.log((1 - g * decay) / (1 - g)))
    of_v0 = (b - d) * (1 - decay) / (1 - g * decay)
    return np.exp(1j * u * r + (theta * of_theta + v0 * of_v0) / sigma**2)


def heston_call(strike, rho, **model):
    def integrand(u):
        value = heston_characteristic(u - 0.5j, rho, **model)
        return (value * strike ** (-1j * u)).real / (u**2 + 0.25)

    return 1 - np.exp(-model["r"]) * np.sqrt(strike) / np.pi * integrate.quad(integrand, 0, 300)[0]


def heston_moments(rho, r, k, theta, sigma, v0):
    """The means of ln(price) and of v, then their covariances, obey linear equations."""

    def slopes(_, moments):
        _, v, _, xv, vv = moments
        return [
            r - v / 2,
            k * (theta - v),
            v - xv,
            rho * sigma * v - k * xv - vv / 2,
            sigma**2 * v - 2 * k * vv,
        ]

    return integrate.solve_ivp(slopes, (0, 1), [0, v0, 0, 0, 0], rtol=1e-10, atol=1e-13).y[:, -1]


def test_the_formula_for_a_call_tends_to_that_of_black_and_scholes():
    calm = {"r": 0.05, "k": 1, "theta": 0.04, "sigma": 1e-4, "v0": 0.04}
    assert heston_call(1, 0, **calm) == pytest.approx(0.104506, abs=1e-6)


@pytest.mark.parametrize("impl", FAST_SIDES)
@pytest.mark.parametrize(("method", "convention"), [("euler", "ito"), ("milstein", "stratonovich")])
def test_hestons_model_has_its_exact_moments_and_prices(reprise, method, convention, impl):
    terms = {"noise_x": "x*sqrt(max(v, 0))", "noise_v": "sigma*sqrt(max(v, 0))"}
    terms |= {"drift_x": "r*x", "drift_v": "k*(theta - v)"}
    if convention == "stratonovich":
        terms["drift_x"] += " - x*v/2 - rho*sigma*x/4"
        terms["drift_v"] += " - sigma^2/4"
    how = {"method": method, "convention": convention, "dt": 0.005, "steps": 200, "paths": 2**16}
    both = final(
        reprise, impl, **terms, **HESTON, **how, x0=1, correlation="rho", scan="rho:-0.7:0.4:2"
    )
    for rho, price, v in zip((-0.7, 0.4), *both, strict=True):
        x = np.log(price)
        dx, dv = x - x.mean(), v - v.mean()
        found = [x, v, dx * dx, dx * dv, dv * dv]
        assert max(map(z_score, found, heston_moments(rho, **HESTON))) < 4
        assert z_score(price, np.exp(HESTON["r"])) < 4
        for strike in (0.8, 1, 1.3):
            payoff = np.exp(-HESTON["r"]) * np.maximum(price - strike, 0)
            assert z_score(payoff, heston_call(strike, rho, **HESTON)) < 4
        assert z_score(payoff, heston_call(strike, 0, **HESTON)) > 6


@pytest.mark.parametrize("impl", SIDES)
@pytest.mark.parametrize("method", ["srk2", "euler", "milstein"])
def test_the_noises_are_choleskys_factor_times_independent_ones(reprise, method, impl):
    matrix = np.array([[1, 0.6, -0.3], [0.6, 1, 0.5], [-0.3, 0.5, 1]])
    case = {"method": method, "dtype": "f64", "paths": 99}
    independent = final(reprise, impl, **THREE, **case)
    scaled = THREE | {"noise_v": 2, "correlation": "xv=0.6,vz=0.5,zx=-0.3"}
    expected = [[1], [2], [1]] * (np.linalg.cholesky(matrix) @ independent)
    np.testing.assert_allclose(final(reprise, impl, **scaled, **case), expected, atol=1e-12)


@pytest.mark.parametrize("impl", SIDES)
def test_a_correlation_of_one_is_one_noise(reprise, impl):
    x, v, z = final(reprise, impl, **THREE, correlation="xv=1,xz=-1,vz=-1", paths=99)
    assert x.std() > 0.5 and (x == v).all() and (x == -z).all()
    x, v, z = final(reprise, impl, **THREE, correlation=-0.5, paths=99, dtype="f64")
    assert abs(x + v + z).max() < 1e-12 < x.std()


@pytest.mark.parametrize("impl", FAST_SIDES)
@pytest.mark.parametrize("noise", ["v", "sqrt(a)*v"])
def test_stratonovichs_integral_of_one_noise_by_another_has_the_mean_rho_t_over_two(
    reprise, noise, impl
):
    case = {"noise_x": noise, "noise_v": 1, "correlation": 0.8} | ({"a": 1} if "a" in noise else {})
    ito, stratonovich = (
        final(reprise, impl, **case, convention=name)[0] for name in ("ito", "stratonovich")
    )
    assert z_score(ito, 0) < 4
    np.testing.assert_allclose(stratonovich - ito, 0.4, atol=1e-5)


@pytest.mark.parametrize("impl", FAST_SIDES)
def test_a_boundary_is_moved_by_the_correlated_noise_across_it(reprise, impl):
    """x + v moves at a speed of 1, so its mean time to 1 is 1, whatever its noise."""
    case = {"drift_x": 1, "noise_x": 0.5, "noise_v": 0.5, "stop_when": "x + v > 1"}
    run = solve(reprise, impl, **case, correlation=-0.9, steps=200, paths=2**14, dt=0.02)
    assert run.value("passed") == 1
    times = run.saved("passage_times")
    # Independent noises' correction would take off two steps.
    assert times.mean() == pytest.approx(1, abs=0.01 + 4 * times.std() / 2**7)
    assert times.var() == pytest.approx(0.05, rel=0.07)


def test_every_way_to_write_it_gives_the_same_paths(reprise):
    case = {"noise_x": 1, "drift_v": "x", "noise_y": 1, "paths": 9}
    ways = ["-0.7", "xy=-0.7", " y:x = -7/10;", "1,-0.7;-0.7,1", "[[1, -0.7],\r\n [-0.7, 1]]"]
    first, *others = (final(reprise, **case, correlation=way) for way in ways)
    assert all((other == first).all() for other in others)
    assert (first[2] != final(reprise, **case)[2]).all()


def test_python_takes_a_number_a_dict_or_a_matrix():
    needs_python_package()
    import reprise

    matrix = [[1, -0.7], [-0.7, 1]]
    for way in (-0.7, {"xv": -0.7}, {("v", "x"): "-0.7"}, matrix, np.array(matrix, np.float32)):
        result = reprise.solve_sde(0, {"x": 1, "v": 3}, correlation=way, steps=10, dt=0.1)
        assert np.corrcoef(result.final)[0, 1] == pytest.approx(-0.7, abs=0.03)
    with pytest.raises(ValueError, match="correlation: the matrix is not positive semi-definite"):
        reprise.solve_sde(0, dict.fromkeys("xyz", 1), correlation=-0.6)


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"correlation": "xv=0.9,xz=0.9"}, "correlation: the matrix is not positive semi-definite"),
        ({"correlation": "xv=1,xz=0.5,vz=0.5001"}, "not positive semi-definite"),
        ({"correlation": "c", "scan": "c:0:-0.6:3"}, "correlation at point 2 of the scan"),
        ({"correlation": 1.01}, "1.01 is not from -1 to 1"),
        ({"correlation": "sqrt(c)", "c": -1}, "nan is not from -1 to 1"),
        ({"correlation": "1,0,0;0.2,1,0;0,0,1"}, "not symmetric"),
        ({"correlation": "1,0,0;0,2,0;0,0,1"}, "1 on its diagonal"),
        ({"correlation": "1,0;0,1"}, "3 x 3 matrix for the noises of x, v, z"),
        ({"correlation": "xy=0.5"}, "the variables with noise are x, v, z"),
        ({"correlation": "xx=1"}, "pairs of two variables"),
        ({"correlation": "xv=0.5,vx=0.5"}, "twice"),
        ({"correlation": "t"}, "must be constant"),
        ({"correlation": "rho"}, "'rho' has no value"),
    ],
)
def test_a_bad_correlation_is_named(reprise, settings, words):
    result = reprise.case("sde", "--once", model="formula", **THREE, **settings)
    assert result.status == 2
    assert words in result.err


@pytest.mark.parametrize("model", [{"model": "formula", "noise_x": 1}, {}, {"model": "kuramoto"}])
def test_one_noise_has_no_correlation(reprise, model):
    result = reprise.case("sde", "--once", **model, correlation=0.5)
    assert result.status == 2
    assert "correlation" in result.err


def test_a_solver_that_leaves_the_noises_independent_is_caught(planted):
    bugs = ["no-bug", "no-correlation"]
    runs = planted.case("sde", "--once", impls=bugs, **THREE, **UNIT_TIME, correlation=0.01).runs
    assert runs["no-bug"]["status"] == "pass"
    assert "early" in failed_checks(runs["no-correlation"])
