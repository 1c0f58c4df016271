import numpy as np
import pytest

from support.defaults import SIDES, Solved

pytestmark = pytest.mark.workload("spin")
ALL = [*SIDES, pytest.param("paper", marks=pytest.mark.gpu)]


def final_jz(run):
    return abs(run.saved("final_state")) ** 2 @ [0.5, -0.5]


@pytest.mark.parametrize("impl", ALL)
@pytest.mark.parametrize("width", [5e-6, 1e-9])
def test_a_waveforms_pulse_is_seen_however_short(reprise, impl, width):
    rows = [(0, 0), (0.50005 - width, 0), (0.50005, np.pi / width), (0.50005 + width, 0), (1, 0)]
    np.savetxt(reprise.folder / "pulse.csv", rows, delimiter=",", header="t,wx", comments="")
    run = Solved(reprise, "spin", impl=impl, spin=0.5, wx="pulse.csv", duration=1, tolerance=1e-6)
    assert run.value("jz") == pytest.approx(-0.5, abs=1e-9)


def test_the_usual_step_follows_a_dense_waveform(reprise):
    np.save(reprise.folder / "w.npy", np.random.default_rng(1).normal(size=30001))
    run = Solved(reprise, "spin", spin=0.5, wx="w.npy", wz=3, sample_step=1e-4, duration=3)
    assert run.params["step"] == pytest.approx(1e-4)
    assert run.value("step_error") < 1e-8


@pytest.mark.parametrize("impl", ALL)
def test_every_point_of_a_rabi_curve_is_right(reprise, impl):
    pulse = {"wx": "t<T?W:0", "W": "2*pi*1e6", "sweep": "T:0:2e-6:51"}
    run = Solved(reprise, "spin", impl=impl, spin=0.5, tolerance=1e-9, **pulse)
    assert final_jz(run) == pytest.approx(
        np.cos(2e6 * np.pi * np.linspace(0, 2e-6, 51)) / 2, abs=1e-9
    )


@pytest.mark.parametrize("impl", SIDES)
@pytest.mark.parametrize(
    ("field", "angle"),
    [
        ("t > 0.31234567 && t < 0.31234568 ? 1e8 : 0", 1),
        ("1e14*max(0, 1e-7 - abs(t - 0.4321))", 1),
        ("floor(7.3*t)", (21 + 7 * 0.3) / 7.3),
        ("sin(2*pi*3.7*t) > 0 ? 2 : 0", 4 / 3.7),
    ],
)
def test_steps_end_at_each_kind_of_edge(reprise, impl, field, angle):
    run = Solved(reprise, "spin", impl=impl, spin=0.5, wx=field, duration=1, step=0.01)
    assert run.value("jz") == pytest.approx(np.cos(angle) / 2, abs=1e-7)


def test_a_smooth_pulse_between_the_samples_shortens_an_unset_step(reprise):
    pulse = {"spin": 0.5, "wx": "sqrt(pi)/w*exp(-((t - 0.50005)/w)^2)", "w": 2e-6, "duration": 1}
    assert Solved(reprise, "spin", **pulse).value("jz") == pytest.approx(-0.5, abs=1e-5)
    coarse = Solved(reprise, "spin", step=1e-3, **pulse)
    assert coarse.status == 0 and "which a step can miss" in coarse.said


@pytest.mark.parametrize("steps", [1, 10, 100, 128, 300])
@pytest.mark.parametrize("field", ["t", "t^4", "cos(3*t)"])
def test_a_slow_field_is_no_pulse_however_few_the_steps(reprise, field, steps):
    run = Solved(reprise, "spin", spin=0.5, wx=field, duration=1, step=1 / steps, output_step=1)
    assert run.status == 0 and "which a step can miss" not in run.said


@pytest.mark.parametrize("width", [1e-3, 2e-4, 1e-5, 1e-7])
@pytest.mark.parametrize("trend", ["0", "30*t"])
def test_a_pulse_within_one_of_few_steps_is_seen(reprise, width, trend):
    field = {"wx": f"{trend} + 3*exp(-((t - 0.5123)/w)^2)", "w": width, "duration": 1}
    assert "which a step can miss" in Solved(reprise, "spin", spin=0.5, step=0.1, **field).said


@pytest.mark.parametrize("impl", SIDES)
def test_the_error_is_that_of_the_worst_member(reprise, impl):
    field = {"spin": 0.5, "wx": "40*a*(1 - a)*abs(2*a - 1)*cos(50*t)", "wz": 50, "duration": 2}
    field |= {"sweep": "a:0:1:9", "impl": impl}
    exact = Solved(reprise, "spin", tolerance=1e-11, **field).saved("final_state")
    coarse = Solved(reprise, "spin", step=0.01, **field)
    error = abs(coarse.saved("final_state") - exact).max()
    assert coarse.value("step_error") == pytest.approx(error, rel=0.1)


def test_a_step_out_of_reach_is_inconclusive(reprise):
    run = Solved(
        reprise, "spin", "--time-limit=60", spin=0.5, wx="1e3*cos(1e12*t)", wz=1e12, duration=0.01
    )
    assert run.status == 4 and "lower step" in run.said
