import numpy as np
import pytest

from support.defaults import Solved
from support.ports import said, validate
from support.programs import failed_checks, read_table

pytestmark = pytest.mark.workload("spin")
SIDES = ["simd", pytest.param("tuned", marks=pytest.mark.gpu)]
RAMSEY = {"spin": 0.5, "state": "1,1", "duration": 1}
NOISES = ["white(3)", "ou(3, 0.25)", "telegraph(3, 0.5)"]


def ramsey(noise, t):
    x, rate = t / 0.25, np.sqrt(8)  # The telegraph flips once a second, and 8 = 3^2 - 1^2.
    return {
        "white(3)": np.exp(-1.5 * t),
        "ou(3, 0.25)": np.exp(-(0.75**2) * (x - 1 + np.exp(-x))),
        "telegraph(3, 0.5)": np.exp(-t) * (np.cos(rate * t) + np.sin(rate * t) / rate),
    }[noise]


def echo(noise, t):
    x, rate = t / 0.25, np.sqrt(8)
    return {
        "white(3)": np.exp(-1.5 * t),
        "ou(3, 0.25)": np.exp(-(0.75**2) * (x - 3 + 4 * np.exp(-x / 2) - np.exp(-x))),
        "telegraph(3, 0.5)": np.exp(-t) * ((9 - np.cos(rate * t)) / 8 + np.sin(rate * t) / rate),
    }[noise]


def table_of(run, name):
    assert run.status == 0, run.said
    return read_table(run.folder / f"{name}.csv")


def assert_within_errors(table, name, exact):
    assert (abs(table[name] - exact) <= 5 * table[f"{name}_error"] + 1e-12).all()


@pytest.mark.parametrize("impl", SIDES)
@pytest.mark.parametrize("noise", NOISES)
def test_ramseys_signal_decays_exactly_even_in_long_steps(reprise, noise, impl):
    run = Solved(reprise, "spin", impl=impl, **RAMSEY, wz=noise, step=0.25, ensemble=30000)
    table = table_of(run, "projections")
    assert_within_errors(table, "jx", ramsey(noise, table["time"]) / 2)
    assert (run.value("jx"), run.error("jx")) == (table["jx"][-1], table["jx_error"][-1])
    assert run.error("jx") < 0.5 / np.sqrt(30000)
    assert run.value("step_error") < 1e-13  # The phase is the same, so the realisation is.


@pytest.mark.parametrize("impl", SIDES)
@pytest.mark.parametrize("noise", NOISES)
def test_an_echo_decays_exactly_along_a_sweep(reprise, noise, impl):
    field = {"wz": "t < T ? 7 + b : 0", "b": noise, "wx": "abs(t - T/2) < 1e-9 ? pi/2e-9 : 0"}
    more = {"sweep": "T:0.5:1:2", "step": 0.25, "ensemble": 12000}
    table = table_of(Solved(reprise, "spin", impl=impl, **RAMSEY, **field, **more), "sweep")
    assert_within_errors(table, "jx", echo(noise, table["T"]) / 2)
    assert_within_errors(table, "jy", 0)


@pytest.mark.parametrize("impl", SIDES)
def test_a_driven_spin_follows_the_equation_of_its_means(reprise, impl):
    """White noise on z, and a telegraph on the drive. There is a mean for each of its levels."""
    linalg = pytest.importorskip("scipy.linalg")
    field = {"wx": "6*(1 + a)", "a": "telegraph(0.4, 0.5)", "wz": "white(1)", "duration": 1}
    run = Solved(reprise, "spin", impl=impl, **field, step=0.02, ensemble=4000)
    table = table_of(run, "projections")
    turn, fade = np.array([[0, -6], [6, 0]]), np.diag([-0.5, 0])
    rates = linalg.block_diag(1.4 * turn + fade, 0.6 * turn + fade)
    rates += np.kron([[-1, 1], [1, -1]], np.eye(2))
    exact = np.array([linalg.expm(rates * t) @ [0, 0.5, 0, 0.5] for t in table["time"]])
    assert_within_errors(table[4:], "jy", (exact[:, 0] + exact[:, 2])[4:])
    assert_within_errors(table[4:], "jz", (exact[:, 1] + exact[:, 3])[4:])


def test_noises_are_independent_and_their_arguments_can_be_swept(reprise):
    field = {"wz": "a - b", "a": "white(S)", "b": "ou(sqrt(S/2/tau), tau)", "tau": 1e-9}
    run = Solved(reprise, "spin", **RAMSEY, **field, sweep="S:0:2:3", step=0.5, ensemble=5000)
    table = table_of(run, "sweep")
    assert_within_errors(table, "jx", np.exp(-table["S"]) / 2)


def test_a_noise_that_is_static_gives_a_gaussian_decay(reprise):
    run = Solved(reprise, "spin", **RAMSEY, wz="ou(2, 1e100)", step=0.1, ensemble=5000)
    table = table_of(run, "projections")
    assert_within_errors(table, "jx", np.exp(-2 * table["time"] ** 2) / 2)


@pytest.mark.parametrize("impl", SIDES)
def test_means_and_errors_are_those_of_the_states(reprise, impl):
    field = {"wx": "3 + b", "b": "ou(2, 0.3)", "wz": "w", "sweep": "w:1:2:2", "keep": "states"}
    run = Solved(reprise, "spin", impl=impl, spin=0.5, **field, duration=1, step=0.1, ensemble=300)
    states = run.saved("states")
    assert states.shape == (2, 300, 11, 2)
    np.testing.assert_array_equal(run.saved("final_state"), states[:, :, -1])
    jz = abs(states) ** 2 @ [0.5, -0.5]
    errors = jz.std(axis=1, ddof=1) / np.sqrt(300)
    np.testing.assert_allclose(run.saved("projections")[..., 2], jz.mean(axis=1), atol=1e-14)
    np.testing.assert_allclose(run.saved("projection_errors")[..., 2], errors, atol=1e-14)
    assert "w = 2" in (run.folder / "projections.svg").read_text()


def philox(counter, key):
    for _ in range(7):
        first, second = 0xD2511F53 * counter[0], 0xCD9E8D57 * counter[2]
        counter = [second >> 32 ^ counter[1] ^ key[0], second, first >> 32 ^ counter[3] ^ key[1]]
        counter = [word % 2**32 for word in (*counter, first)]
        key = [key[0] + 0x9E3779B9, key[1] + 0xBB67AE85]
    return counter


@pytest.mark.parametrize("impl", SIDES)
def test_the_stream_is_the_one_in_the_manual(reprise, impl):
    def uniforms(noise, draw):
        return (np.array(philox([130, 1, draw, noise << 24], [5, 1])) + 0.5) / 2**32

    def normals(noise, draw):
        first, second = uniforms(noise, draw).reshape(2, 2).T
        pairs = np.sqrt(-2 * np.log(first)) * np.exp(2j * np.pi * (second - 2**-33))
        return pairs.view(float)

    white = np.sqrt(0.1 * 0.5) * normals(0, 1)[:2].sum()
    ends, ou = [0.3 * normals(1, 0)[0]], 0
    for kick, within in normals(1, 1).reshape(2, 2):  # Each half is a correlation time long.
        ends.append(ends[-1] / np.e + 0.3 * np.sqrt(1 - np.exp(-2)) * kick)
        ou += (np.tanh(0.5) * sum(ends[-2:]) + 0.3 * np.sqrt(2 - 4 * np.tanh(0.5)) * within) / 2
    flips = np.cumsum([-0.2 * np.log(uniforms(2, draw)[0]) for draw in range(40)])
    waits = np.diff(np.minimum(flips, 1), prepend=0)
    telegraph = 0.4 * np.sign(0.5 - uniforms(2, 0)[1]) * (waits[::2] - waits[1::2]).sum()

    field = {"wz": "k*(a + b + c)", "a": "white(0.1)", "b": "ou(0.3, 0.5)"}
    field |= {"c": "telegraph(0.4, 0.1)", "sweep": "k:0:1:2", "step": 1, "ensemble": 131}
    run = Solved(reprise, "spin", f"--seed={2**32 + 5}", impl=impl, **RAMSEY, **field)
    up, down = run.saved("final_state")[1, 130]
    assert np.angle(down / up) == pytest.approx(white + ou + telegraph, abs=1e-13)


def test_step_error_is_the_bias_of_a_mean(reprise):
    """White noise across a field relaxes jz at S/2, and a long step blurs what is in resonance."""
    field = {"spin": 0.5, "wx": "white(1)", "wy": "white(1)", "wz": 16, "duration": 1}
    run = Solved(reprise, "spin", **field, step=0.125, ensemble=10000)
    bias = abs(run.value("jz") - np.exp(-1) / 2)
    assert 10 * run.error("jz") < bias < run.value("step_error") < 2 * bias
    assert "halving step moves a mean projection" in run.said


@pytest.mark.parametrize(
    ("field", "words"),
    [
        ({"wz": "1e-4*b^2", "b": "ou(1, 2e-4)"}, "not linear in b"),
        ({"wz": "t < 2.6e-5 ? b : 0", "b": "white(1e-5)"}, "the factor of b changes within a step"),
    ],
)
def test_a_step_that_averages_a_noise_away_is_shortened_or_warned_of(reprise, field, words):
    assert words in Solved(reprise, "spin", **RAMSEY, **field, step=0.01, ensemble=2).said
    run = Solved(reprise, "spin", **RAMSEY, **field, ensemble=8)
    assert run.status == 0 and run.params["step"] <= 5e-5


def test_an_edge_that_moves_with_a_noise_is_warned_of(reprise):
    field = {"wx": "t < 0.5 + b ? 1 : 0", "b": "ou(0.1, 1e9)", "step": 0.01, "ensemble": 2}
    assert "edges that move with a noise" in Solved(reprise, "spin", **RAMSEY, **field).said


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"wz": "ou(1)"}, "wz must be ou(SIGMA, TAU)"),
        ({"wz": "white(-1)"}, "a size from 0"),
        ({"wz": "telegraph(1, tau)", "sweep": "tau:0:1:3"}, "a correlation time from"),
        ({"wz": "ou(1, tau)"}, "'tau' has no value"),
        ({"wz": "ou(t, 1)"}, "cannot depend on t"),
        ({"wz": "b", "b": "ou(b, 1)"}, "cannot depend on b"),
        ({"wz": "5 + ou(1, 1)"}, "give it a name"),
        ({"wz": "b", "b": "2*ou(1, 1)"}, "give it a name"),
        ({"wz": "cos(b)", "b": "white(1)"}, "b is white"),
        ({"wz": "a*b", "a": "white(1)", "b": "white(1)"}, "a is white"),
        ({"wz": "telegraph(1, 1e-12)"}, "flips over 1000 times"),
        ({"wz": "sqrt(b)", "b": "ou(1, 1)", "step": 1e-4}, "wz is not finite"),
        ({"wz": "white(1)", "keep": "all"}, "no propagators"),
        ({"wz": "white(1)", "ensemble": 1}, "'ensemble'"),
        ({"wz": 1, "ensemble": 10}, "ensemble needs a noise"),
        ({"keep": "means"}, "keep=means needs a noise"),
    ],
)
def test_bad_noise_is_named(reprise, settings, words):
    result = reprise.case("spin", "--once", **settings)
    assert result.status == 2, said(result)
    assert words in said(result)


def test_no_port_is_judged_under_noise(reprise):
    result = validate(reprise, "spin", "/bin/true", "--once", wz="white(1)")
    assert result.status == 2
    assert "under noise" in said(result)


def test_planted_bugs_in_the_noise_are_caught(planted):
    bugs = ["no-bug", "another-seed", "white-for-ou"]
    runs = planted("run", "spin", "--suite=paper", "--case=echo-ou", "--once", *[
        f"--impl={bug}" for bug in bugs
    ]).runs  # fmt: skip
    assert runs["no-bug"]["status"] == "pass"
    assert set(failed_checks(runs["another-seed"])) == {"final_state", "final_moments", "moments"}
    assert "the known jx" in failed_checks(runs["white-for-ou"])
