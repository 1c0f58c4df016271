"""What all simulations share: the command line's results and errors, the review, and Ctrl-C."""

import doctest
import inspect
import pickle
import signal
import threading
import time
import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import reprise
from reprise._frameworks import FRAMEWORKS, owner_of
from support.programs import REPRISE, Program

workload = pytest.mark.workload
GRAINS = (np.random.default_rng(0).random((6, 8, 10)) < 0.3).astype(np.uint8)
WAVEFORM = np.column_stack([np.linspace(0, 1, 5), [0, 3, -2, 5, 1]])
FUNCTIONS = {
    "tebd": ["tebd"],
    "trg": ["hotrg"],
    "cluster": ["swendsen_wang"],
    "anneal": ["population_annealing"],
    "muca": ["multicanonical"],
    "heat": ["conductivity", "conduct_heat"],
    "lattice-gas": ["lattice_gas"],
    "jit": ["evaluate"],
    "spin": ["evolve_spin"],
    "sde": ["solve_sde"],
    "gpe": ["condensate"],
    "geodesic": ["trace_rays", "deflect_light"],
    "motif": ["scan_motifs", "discover_motif"],
    "migrate": ["merkle_root"],
}


def of(name, *values):
    return pytest.param(name, *values, marks=workload(name), id=name)


@pytest.fixture
def command(tmp_path):
    def run(name, parameters, *flags):
        settings = dict(parameters)
        for key, value in parameters.items():
            if isinstance(value, np.ndarray):
                np.save(tmp_path / f"<{key}>.npy", value)
                settings[key] = f"<{key}>.npy"
        return Program(REPRISE, tmp_path, False).case(name, "--once", *flags, **settings)

    return run


@pytest.mark.parametrize(
    "function",
    [pytest.param(each, marks=workload(name)) for name in FUNCTIONS for each in FUNCTIONS[name]],
)
def test_the_docstring_has_an_example_that_holds(function):
    text = inspect.getdoc(getattr(reprise, function))
    names = {"np": np, "reprise": reprise}
    example = doctest.DocTestParser().get_doctest(text, names, function, None, None)
    with warnings.catch_warnings(action="error"):
        failed, tried = doctest.DocTestRunner().run(example)
    assert tried > 0
    assert failed == 0


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize(
    ("name", "parameters", "implied"),
    [
        of("tebd", {"model": "ising", "g": 0.5, "sites": 6}, {}),
        of("trg", {"bond": 6, "field": 0.01, "temperature": 2.0}, {}),
        of("cluster", {"dims": "8,6", "model": "potts", "beta": 0.7}, {}),
        of("anneal", {"size": 4, "beta": 0.2, "dbeta": 0.02}, {}),
        of("muca", {"size": 4, "production": 1000}, {}),
        of("heat", {"volume": GRAINS, "conductivity": "1,4"}, {"mode": "conductivity"}),
        of("lattice-gas", {"mask": GRAINS, "scale": 4, "steps": 20, "force": 0.001}, {}),
        of("spin", {"wx": WAVEFORM, "wq": "2*t", "duration": 1}, {}),
        of("sde", {"model": "ou", "x0": np.linspace(-1, 1, 300), "paths": 300}, {}),
        of("gpe", {"geometry": "xy", "nx": 48, "ny": 48, "natoms": 20, "dx": 0.3, "dy": 0.3}, {}),
        of("geodesic", {"width": 12, "height": 8, "spin": 0.5}, {}),
    ],
)
def test_the_result_is_what_the_command_line_saves(name, parameters, implied, command, tmp_path):
    result = getattr(reprise, FUNCTIONS[name][0])(**parameters, seed=7, device="cpu")
    ran = command(name, parameters | implied, "--seed=7", "--save=out")
    assert ran.case["status"] == "pass"
    saved = tmp_path / "out" / result.implementation
    for output, values in result.outputs.items():
        np.testing.assert_array_equal(values, np.load(saved / f"{output}.npy"), strict=True)
    for file, contents in result.files.items():
        assert contents == (saved / file).read_bytes()
    reported = ran.runs[result.implementation]["observables"]
    assert result.observables.keys() == reported.keys()
    # There, the review's runs are the reference's, which rounds otherwise.
    for key in reported.keys() - {"step_error"}:
        assert result.observables[key] == reported[key]["value"]
        assert result.errors.get(key) == pytest.approx(reported[key].get("error"))
    used = {key: value for key, value in ran.case["params"].items() if value is not None}
    assert result.parameters == {
        key: value.removesuffix(".npy") if isinstance(value, str) else value
        for key, value in used.items()
    }


@pytest.mark.parametrize(
    ("name", "parameters"),
    [
        of("cluster", {"betta": 0.4}),
        of("anneal", {"size": 5}),
        of("muca", {"walkers": 0}),
        of("tebd", {"bond": np.arange(16.0).reshape(4, 4)}),
        of("trg", {"tensor": np.full((2, 2, 2, 2), np.nan)}),
        of("heat", {"volume": np.arange(6).reshape(2, 3), "conductivity": "1,2"}),
        of("lattice-gas", {"mask": np.zeros(5)}),
        of("spin", {"wx": "sin(t", "duration": 1}),
        of("sde", {"model": "formula", "drift_x": "x^3", "x0": 9, "paths": 8}),
        of("gpe", {"nx": 7}),
        of("geodesic", {"distance": 1.5, "spin": 0}),
    ],
)
def test_bad_input_gets_the_message_of_the_command_line(name, parameters, command):
    with pytest.raises(ValueError) as raised:
        getattr(reprise, FUNCTIONS[name][0])(**parameters, device="cpu")
    ran = command(name, parameters)
    assert ran.status == 2
    assert len(str(raised.value)) > 20
    assert str(raised.value) in ran.err.replace(">.npy", ">")


@workload("spin")
@workload("gpe")
@workload("sde")
@workload("geodesic")
def test_arguments_that_only_python_has_are_checked():
    with pytest.raises(TypeError, match="wx must be a number, a text, an array or a path"):
        reprise.evolve_spin(np.sin, duration=1)
    with pytest.raises(ValueError, match="3 times and 2 values"):
        reprise.evolve_spin(([0, 1, 2], [1, 1]), duration=1)
    with pytest.raises(ValueError, match="'duration' must be a number"):
        reprise.evolve_spin(1, duration=np.ones(3))
    with pytest.raises(ValueError, match="seed must be an integer"):
        reprise.evolve_spin(1, duration=1, seed=-1)
    with pytest.raises(ValueError, match="shape needs 3 values"):
        reprise.condensate(shape=(16, 16))
    with pytest.raises(ValueError, match="x, v, y and z, not 'w'"):
        reprise.solve_sde({"w": "1"})
    with pytest.raises(ValueError, match=r"a picture needs u8 \(rows, columns, 3\)"):
        reprise.trace_rays(panorama=np.zeros((4, 8, 3)))


@workload("tebd")
def test_what_is_unset_is_found_and_what_is_set_is_warned_of():
    settled = reprise.tebd("ising", 8, g=0.5)
    assert settled.parameters["steps"] > 20
    assert settled.notes[0].startswith("found by trial: ")
    with pytest.warns(RuntimeWarning, match="steps") as caught:
        short = reprise.tebd("ising", 8, g=0.5, steps=20)
    assert caught[0].filename == __file__
    assert short.energy_above_ground > 10 * settled.energy_above_ground


@workload("tebd")
def test_a_doubt_that_no_trial_can_mend_is_raised_with_the_result():
    with pytest.raises(reprise.DoubtfulResultError, match="no time to try") as raised:
        reprise.tebd("ising", 8, g=0.5, time_limit=1e-9)
    assert raised.value.result.parameters["steps"] == 20


@workload("muca")
def test_a_run_that_fails_its_own_checks_is_raised():
    with pytest.raises(reprise.DoubtfulResultError, match="no convergence in 1 iterations"):
        reprise.multicanonical(8, iterations=1)


@workload("spin")
def test_a_result_names_what_it_has_and_can_be_pickled():
    result = reprise.evolve_spin(np.pi, duration=1)
    with pytest.raises(AttributeError, match=r"no jw; it has .*jz.*final_state.*projections"):
        _ = result.jw
    assert "jz=-1" in repr(result)
    copy = pickle.loads(pickle.dumps(result))
    assert copy.jz == result.jz
    assert np.array_equal(copy.projections, result.projections)


@workload("heat")
def test_an_array_is_taken_in_any_form(tmp_path):
    def positions(volume):
        return reprise.conductivity(volume, [1, 2], walkers=64, finite_volume="never").positions

    np.save(tmp_path / "grains.npy", GRAINS)
    read_only = np.broadcast_to(GRAINS, GRAINS.shape)
    strided = np.repeat(GRAINS, 2, axis=2)[..., ::2]
    others = [np.asfortranarray(GRAINS), GRAINS.astype(">f4"), GRAINS > 0, GRAINS.tolist()]
    for volume in [
        read_only,
        strided,
        GRAINS.astype(np.longdouble),
        *others,
        tmp_path / "grains.npy",
    ]:
        assert np.array_equal(positions(volume), positions(GRAINS))


@workload("heat")
@workload("spin")
@workload("tebd")
@pytest.mark.parametrize("device", [None, "cpu"])
@pytest.mark.parametrize(
    "name", ["torch", "jax", *(pytest.param(n, marks=pytest.mark.gpu) for n in ("cupy", "numba"))]
)
def test_outputs_are_of_the_framework_that_was_given(name, device):
    pytest.importorskip(name)
    framework = FRAMEWORKS[name]
    volume = framework.upload(GRAINS)

    def outputs(grains, like):
        walk = reprise.conductivity(grains, [1, 2], walkers=64, device=device)
        settled = reprise.tebd("ising", 6, g=0.5, like=like, device=device)
        spin = reprise.evolve_spin(1, duration=1, like=like, device=device)
        return walk.path, settled.history, spin.final_state, spin.projections

    for got, expected in zip(outputs(volume, volume), outputs(GRAINS, None), strict=True):
        assert owner_of(got) is framework
        assert hasattr(got, "__cuda_array_interface__") == hasattr(
            volume, "__cuda_array_interface__"
        )
        np.testing.assert_allclose(framework.download(got), expected, rtol=1e-6)


@pytest.mark.gpu
@workload("heat")
def test_it_runs_behind_what_is_queued_on_the_stream():
    torch = pytest.importorskip("torch")
    expected = reprise.conductivity(GRAINS, [1, 2], method="walk", device="cpu")
    grains = torch.tensor(GRAINS, device="cuda")
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream()):
        volume = torch.zeros_like(grains)
        torch.cuda._sleep(10**9)
        result = reprise.conductivity(volume.copy_(grains), [1, 2], method="walk")
        assert result.implementation == "tuned"
        assert np.array_equal(result.path.cpu(), expected.path)


@workload("gpe")
def test_threads_may_call_at_once():
    def solve(side):
        grid = {"shape": side, "spacing": 0.4, "geometry": "xy", "device": "cpu"}
        return reprise.condensate(1, 0.5, trap=1, nstp=0, npas=5, nrun=0, **grid).psi

    sides = range(24, 56, 2)
    with warnings.catch_warnings(action="ignore"), ThreadPoolExecutor(4) as pool:
        for side, psi in zip(sides, list(pool.map(solve, sides)), strict=True):
            assert np.array_equal(psi, solve(side))


ENDLESS = {
    "cluster": lambda: reprise.swendsen_wang((512, 512), sweeps=10**6, device="cpu"),
    "sde": lambda: reprise.solve_sde(model="ou", paths=10**6, steps=10**6, device="cpu"),
    # The first run is short. The review then finds no step fine enough, and tries ever finer ones.
    "spin": lambda: reprise.evolve_spin(
        "1e9*cos(1e9*t^2)", 1e9, duration=1, keep="final", time_limit=1e6, device="cpu"
    ),
    "motif": lambda: reprise.discover_motif(["ACGT" * 1000] * 50, sweeps=10**6, device="cpu"),
    "jit": lambda: reprise.evaluate("sum(sin(index(0) + index(1)))", shape=(2**18, 2**18)),
}


@pytest.mark.parametrize("name", [of(name) for name in ENDLESS])
def test_another_thread_runs_meanwhile_and_ctrl_c_ends_the_call(name):
    """The thread needs the GIL to send the signal."""

    def interrupt():
        time.sleep(0.5)
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=interrupt).start()
    with pytest.raises(KeyboardInterrupt):
        ENDLESS[name]()
    signal.signal(signal.SIGINT, earlier)


@workload("sde")
def test_a_scanned_name_may_be_that_of_a_result():
    settings = {"paths": 64, "steps": 50, "dt": 0.01, "device": "cpu"}
    result = reprise.solve_sde(0, "diffusion", 0, scan={"diffusion": (1, 3, 3)}, **settings)
    scan = result.tables["scan"]
    assert scan["diffusion_scanned"].tolist() == [1, 2, 3]
    assert scan["diffusion"] == pytest.approx([0.5, 2, 4.5], rel=0.6)
