import json

import numpy as np
import pytest

from support.examples import run_example
from support.ports import assert_caught, assert_passes, said, validate
from support.programs import ROOT, failed_checks, needs_python_package, oracles, read_table

pytestmark = pytest.mark.workload("spin")
SIDES = ["reference", "simd", pytest.param("tuned", marks=pytest.mark.gpu)]
NAMES = ["wx", "wy", "wz", "wq", "wu1", "wu2", "wv1", "wv2"]
FIELD = {"wx": "3*cos(8*t)", "wy": "t", "wz": "9 + sin(t)", "duration": 1}
SU3 = FIELD | {"wq": "4*t", "wu1": "t", "wu2": 2, "wv1": "cos(t)", "wv2": -1}
KNOWN = [c["case"] for c in json.loads((ROOT / "datasets/spin/paper.json").read_text())["cases"]]
SCIPY_PORT = ROOT / "examples/ports/spin_scipy.py"


def coarse_port(program):
    needs_python_package()
    pytest.importorskip("scipy")
    coarse = "import functools\ncoarse = functools.partial(evolve, accuracy=1e-3)\n"
    (program.folder / "coarse.py").write_text(SCIPY_PORT.read_text() + coarse)
    return "coarse.py:coarse"


def simulate(program, impl="reference", output="final_state", **settings):
    program.last = program.case("spin", "--once", "--save=out", impls=[impl], **settings)
    assert program.last.status == 0, said(program.last)
    return saved(program, output, impl)


def saved(program, name, impl="reference"):
    return np.load(program.folder / f"out/{impl}/{name}.npy")


def joined(pairs):
    return np.array(pairs) @ [1, 1j]


@pytest.mark.parametrize("impl", SIDES)
@pytest.mark.parametrize("case", KNOWN)
def test_known_states_are_met(reprise, case, impl):
    result = reprise("run", "spin", "--suite=paper", f"--case={case}", f"--impl={impl}", "--once")
    assert result.status == 0, result.out
    assert {"the known state", "the known jx"} & {c["name"] for c in result.runs[impl]["checks"]}


@pytest.mark.parametrize("impl", SIDES)
@pytest.mark.parametrize("known", oracles("spin", "benchmark"), ids=lambda known: known["spin"])
def test_the_benchmark_is_as_near_as_the_authors_package(reprise, known, impl):
    run = {"spin": known["spin"], "duration": 0.1, "step": 1e-7, "keep": "states"}
    states = simulate(reprise, impl, "states", **run)
    rows = np.rint(np.array(known["times"]) / 5e-7).astype(int)
    np.testing.assert_allclose(saved(reprise, "times", impl)[rows], known["times"])
    assert np.abs(states[rows] - joined(known["states"])).max() < 2.4e-7


@pytest.mark.parametrize("impl", SIDES)
@pytest.mark.parametrize("exponential", ["auto", "lie-trotter"])
@pytest.mark.parametrize("known", oracles("spin", "exponentials"), ids=["four", "eight"])
def test_exponentials_are_scipys(reprise, known, exponential, impl):
    if (impl, exponential) == ("simd", "lie-trotter"):
        pytest.skip("simd has only the quickest exponential")
    field = dict(zip(NAMES, known["coefficients"], strict=False))
    one = {"duration": 1, "step": 1, "method": "euler", "frame": "lab", "exponential": exponential}
    (matrix,) = simulate(reprise, impl, "propagators", **field, **one)
    assert np.abs(matrix - joined(known["matrix"])).max() < 2e-13


@pytest.mark.parametrize(("method", "order"), [("cf4", 4), ("euler", 2), ("heun", 2)])
@pytest.mark.parametrize("frame", ["rotating", "lab"])
@pytest.mark.parametrize("field", [FIELD | {"spin": 0.5}, SU3], ids=["half", "su3"])
def test_each_method_has_its_order_in_either_frame(reprise, field, frame, method, order):
    exact = simulate(reprise, **field, frame="lab", step=2e-4)
    run = field | {"frame": frame, "method": method, "output_step": 0.1}
    coarse, fine = (np.abs(simulate(reprise, **run, step=h) - exact).max() for h in (0.02, 0.01))
    assert np.log2(coarse / fine) == pytest.approx(order, abs=0.1)
    estimate = reprise.last.runs["reference"]["observables"]["step_error"]["value"]
    assert estimate == pytest.approx(fine, rel=0.05)


def test_outputs_fit_together_and_end_at_exactly_the_duration(reprise):
    final = simulate(reprise, wx=2, duration=0.7003, step=0.01, state="[0, 3, 4i]", start_time=1)
    states, propagators = saved(reprise, "states"), saved(reprise, "propagators")
    np.testing.assert_allclose(states[[0, -1]], [[0, 0.6, 0.8j], final])
    np.testing.assert_allclose(np.einsum("kij,kj->ki", propagators, states[:-1]), states[1:])
    assert saved(reprise, "times")[[0, -1]] == pytest.approx([1, 1.7003], rel=1e-15)

    for spin in (0.5, 1):
        angles = 2 * simulate(reprise, output="times", spin=spin, wx=2, duration=0.7003, step=0.01)
        expected = spin * np.stack([0 * angles, -np.sin(angles), np.cos(angles)], axis=1)
        np.testing.assert_allclose(saved(reprise, "projections"), expected, atol=1e-13)


@pytest.mark.parametrize("impl", SIDES)
def test_a_sweep_draws_rabis_line(reprise, impl):
    drive = {"wx": "W*cos(w*t)", "wy": "W*sin(w*t)", "wz": 50, "spin": "1/2", "duration": 1}
    simulate(reprise, impl, **drive, step=1e-3, sweep="W:1:pi:2, w:40:60:21")
    table = read_table(reprise.folder / f"out/{impl}/sweep.csv")
    rate = np.hypot(table["W"], table["w"] - 50)
    assert len(table) == 42
    flipped = (table["W"] / rate * np.sin(rate / 2)) ** 2
    np.testing.assert_allclose(table["jz"], 0.5 - flipped, atol=1e-9)


TIMES, VALUES = np.array([0.25, 0.375, 0.625, 0.75]), np.array([1.0, 3, -1, 2])
SLOPES = np.array([16, 0, 4, 24])
WIDTHS = np.diff(TIMES)
TRAPEZOID = WIDTHS @ (VALUES[1:] + VALUES[:-1]) / 2


@pytest.mark.parametrize("impl", SIDES)
@pytest.mark.parametrize(
    ("settings", "area"),
    [
        ({}, TRAPEZOID),
        ({"interpolation": "hold"}, WIDTHS @ VALUES[:-1]),
        ({"interpolation": "cubic"}, TRAPEZOID - WIDTHS**2 @ np.diff(SLOPES) / 12),
        ({"outside": "hold"}, TRAPEZOID + 0.75),
    ],
)
def test_a_waveform_turns_the_spin_by_its_area(reprise, settings, area, impl):
    np.save(reprise.folder / "p.npy", np.stack([TIMES, VALUES], axis=1))
    np.save(reprise.folder / "q.npy", np.stack([TIMES, 2 * VALUES], axis=1))
    run = {"spin": 0.5, "wx": "3*q - 5*p", "p": "p.npy", "q": "q.npy", "duration": 1}
    state = simulate(reprise, impl, **run, step=1 / 80, **settings)
    np.testing.assert_allclose(state, [np.cos(area / 2), -1j * np.sin(area / 2)], atol=1e-13)


@pytest.mark.parametrize(
    ("text", "more"),
    [
        ("0,0\n0.5,1.5\n1,0\n", {}),
        ("\ufeffMy pulse\r\n\r\nTime (s);Amplitude\r\n0;0\r\n0,5;1,5\r\n1;0\r\n;\r\n", {}),
        ("# t w\n0 0\n5e-1\t1.5\n1 0", {}),
        ("amplitude\n0\n1.5\n0\n", {"sample_step": 0.5}),
    ],
)
def test_a_table_is_read_as_people_save_it(reprise, text, more):
    (reprise.folder / "my pulse.CSV").write_text(text, newline="")
    state = simulate(reprise, spin=0.5, wx="my pulse.CSV", duration=1, **more)
    assert state[0] == pytest.approx(np.cos(0.375))


@pytest.mark.parametrize(
    "text",
    [
        "t,wx,B_1,note\n0,0,0,a\n0.5,1.5,2,b\n1,0,1,c\n",
        "\ufeffb_1;Time (ms);WX (rad/s)\r\n0;0;0\r\n2;500;1,5\r\n1;1000;0\r\n;;\r\n",
        f"# time wx_Hz B_1\n0 0 0\n0.5 {0.75 / np.pi} 2\n1 0 1",
    ],
)
def test_channels_are_coefficients_and_names(reprise, text):
    (reprise.folder / "all.csv").write_text(text, newline="")
    np.save(reprise.folder / "x.npy", [[0, 0], [0.5, 1.5], [1, 0]])
    np.save(reprise.folder / "b.npy", [[0, 0], [0.5, 2], [1, 1]])
    run = {"spin": 0.5, "wz": "3*B_1", "duration": 1, "step": 0.01}
    apart = simulate(reprise, **run, wx="x.npy", B_1="b.npy")
    np.testing.assert_allclose(simulate(reprise, **run, channels="all.csv"), apart, atol=1e-14)
    doubled = simulate(reprise, spin=0.5, channels="all.csv", wx="2*wx", duration=1, step=0.01)
    assert doubled[0] == pytest.approx(np.cos(0.75))


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"wx": "cos(w t)"}, "wx, column 7"),
        ({"wz": "w*t"}, "wz, column 1: 'w' has no value"),
        ({"wx": "exp(1i*t)"}, "must be real"),
        ({"wy": "1/(t > 5e-4)"}, "wy is not finite"),
        ({"spin": 0.5, "wq": 1}, "need spin=1"),
        ({"spin": 1.5}, "spin"),
        ({"step": 0}, "'step'"),
        ({"duration": "nan"}, "'duration'"),
        ({"step": 1e-20}, "raise step"),
        ({"step": 1e-14, "output_step": 1e-14}, "of memory"),
        ({"state": "1,0"}, "3 amplitudes"),
        ({"state": "0,0,0"}, "length of 1"),
        ({"sweep": "w:0:1:5"}, "no formula uses"),
        ({"sweep": "bias:0:1"}, "NAME:LOW:HIGH:COUNT"),
        ({"wx": "w", "w": 1, "sweep": "w:0:1:5"}, "has a value"),
        ({"interpolation": "cubic"}, "needs a waveform"),
        ({"wx": "falls.csv"}, "line 3: the time does not rise"),
        ({"wx": "bare.csv"}, "set sample_step"),
        ({"wx": "late.csv"}, "outside the run"),
        ({"wx": "long.csv"}, "runs to 6 s, past the usual duration"),
        ({"wx": "long.csv", "sample_step": 1}, "leave out sample_step"),
        ({"wx": "gap.csv"}, "line 2: 'n/a' is not a number"),
        ({"channels": "long.csv"}, "needs a header"),
        ({"channels": "two.csv"}, "no column of"),
        ({"channels": "two.csv", "wx": "c"}, "'c' has no value, and is no column"),
        ({"channels": "two.csv", "wx": "b"}, "line 3: a value is missing"),
        ({"wx": "cut.csv"}, "line 3: a value is missing"),
    ],
)
def test_bad_input_is_named(reprise, settings, words):
    files = {"falls": "0,1\n2,1\n1,1", "bare": "1\n2\n3", "late": "5,1\n6,1", "cut": "0,1\n1,2\n2"}
    files |= {"gap": "t,w\nn/a,0\n0,1\n1,2", "long": "0,1\n6,1"}
    files["two"] = "t,a,b\n0,1,1\n5e-4,2,\n1e-3,1,1"
    for name, text in files.items():
        (reprise.folder / f"{name}.csv").write_text(text)
    result = reprise.case("spin", "--once", **settings)
    assert result.status == 2, said(result)
    assert words in said(result)


def test_too_long_a_step_is_reported(reprise):
    simulate(reprise, **FIELD, step=0.25)
    assert "warning: halving step" in said(reprise.last)
    result = reprise.case("spin", "--once", **FIELD, step=0.25, tolerance=1e-6)
    assert "step_error" in failed_checks(result.runs["reference"])


def test_a_step_of_many_turns_is_reported_though_halving_it_changes_nothing(reprise):
    field = {"spin": 0.5, "wx": "cos(8*pi*t)", "method": "heun", "frame": "lab", "wz": "8*pi"}
    simulate(reprise, **field, duration=5, step=1, tolerance=1)
    assert "radians in a step" in said(reprise.last)


def test_no_port_is_judged_by_a_reference_that_is_too_coarse(reprise):
    case = {"duration": 2e-4, "step": 1e-5}
    result = validate(reprise, "spin", coarse_port(reprise), "--once", **case)
    assert result.status == 2
    assert "checks nothing" in said(result)


@pytest.mark.parametrize("bug", ["second-order", "single-step", "one-output-short"])
def test_planted_bugs_are_caught(planted, bug):
    runs = planted.case("spin", "--once", impls=["no-bug", "paper-serial", bug], spin=1).runs
    assert runs["no-bug"]["status"] == runs["paper-serial"]["status"] == "pass"
    assert "final_state" in failed_checks(runs[bug])


def test_scipy_passes_as_a_port_only_when_it_is_accurate(reprise):
    case = {"duration": 1e-5, "step": 1e-7}
    assert_caught(validate(reprise, "spin", coarse_port(reprise), "--once", **case), "final_state")
    assert_passes(validate(reprise, "spin", f"{SCIPY_PORT}:evolve", "--once", **case))


def test_the_accuracy_example_draws_its_plot(tmp_path):
    pytest.importorskip("scipy")
    run_example("spin_accuracy.py", tmp_path, "--duration=2e-5", "--window=1e-5", "--points=2")
    table = np.genfromtxt(tmp_path / "spin-accuracy.csv", delimiter=",", names=True, dtype=None)
    assert (tmp_path / "spin-accuracy.png").stat().st_size > 0
    assert (table["error"][1::2] < table["error"][::2]).all()
    assert table["extrapolated"].any()
