"""The condensate's physics, and the checks of it."""

import json
import shlex
import sys
from pathlib import Path

import numpy as np
import pytest

from support.licences import objections
from support.ports import assert_caught, port_runs, said, validate
from support.programs import BUILD, ROOT, failed_checks, needs_library
from support.scans import slow

pytestmark = pytest.mark.workload("gpe")

PLANE = {"geometry": "xy", "nx": 48, "ny": 40, "dx": 0.3, "dy": 0.3, "gamma": 1}
PLANE |= {"g0": 20, "gdd0": 4, "nstp": 20, "npas": 20, "nrun": 20}
CUBE = {"nx": 32, "ny": 30, "nz": 28, "dx": 0.35, "dy": 0.36, "dz": 0.33, "cutoff": 4.5, "gamma": 1}
CUBE |= {"g0": 20.1, "gdd0": 4, "nstp": 4, "npas": 3, "nrun": 3}
SMALL = json.loads((ROOT / "datasets" / "gpe" / "answers.json").read_text())["answers"][1:]


def evolve(program, status=0, folder="out", impl="reference", **settings):
    result = program.case("gpe", "--once", f"--save={folder}", impls=[impl], **settings)
    assert result.status == status, result.out + result.err
    return result


def observed(result, impl="reference"):
    return {name: o["value"] for name, o in result.runs[impl]["observables"].items()}


def printed(path):
    rows = [line for line in path.read_text().splitlines() if not line.startswith("#")]
    return {row[:11].strip(): " ".join(row[11:].split()) for row in rows}


@slow
@pytest.mark.parametrize("impl", ["reference", pytest.param("tuned", marks=pytest.mark.gpu)])
def test_the_sample_table_is_reproduced_to_its_printed_digits(reprise, impl):
    sample = ROOT / "examples" / "dysprosium.txt"
    evolve(reprise, impl=impl, input=sample)
    out = reprise.folder / "out" / impl
    assert printed(out / "stages.txt") == {
        "Initial": "1.0000 1.49956 1.49956 1.35401 0.15553",
        "After NSTP": "0.9404 6.13413 4.42346 2.12180 0.03153",
        "After NPAS": "0.9435 5.81621 4.33909 2.54496 0.02163",
        "After NRUN": "0.9435 5.81621 4.33909 2.54499 0.02162",
    }
    assert printed(out / "rms.txt")["After NSTP"] == "2.12180 1.50917 0.84210 1.23098"
    assert printed(out / "rms.txt")["After NRUN"] == "2.54499 2.06698 0.87081 1.20261"

    real = {"evolution": "real", "nstp": 0, "npas": 100, "nrun": 900, "gpar": 1.5, "outstpt": 500}
    evolve(reprise, folder="real", impl=impl, input=sample, start=out / "density.bin", **real)
    out = reprise.folder / "real" / impl
    stages = printed(out / "stages.txt")
    assert stages["After NPAS"] == "1.0000 5.81920 4.33911 2.54358 0.02181 5.81922 4.33913"
    assert stages["After NRUN"].startswith("1.0000 6.93923 5.00916 2.63297 0.01448")
    assert printed(out / "rms.txt")["After NRUN"] == "2.63297 2.10346 0.96858 1.25293"
    expected = [5, 3.090058, 2.744749, 0.8276094, 1.1532]
    assert np.loadtxt(out / "dyna.txt")[0] == pytest.approx(expected, abs=5e-7)


def before_normalising(found, norm):
    """mu and the energy with the flow, rms_r and the central density of psi * norm."""
    mu, energy = found["mu_with_flow"], found["conserved_energy"]
    single, pairs = (2 * energy - mu) * norm**2, 2 * (mu - energy) * norm**4
    centre = found["central_density"] * norm**2
    return [single + pairs, single + pairs / 2, found["rms_r"] * norm, centre]


# The values after real time were measured before the stage's closing normalisation. Then come the
# energy of a spectral ground state, and of the best Gaussian.
@slow
@pytest.mark.parametrize(
    ("case", "after_real", "spectral", "variational"),
    [
        (SMALL[0], [4.469691685, 3.418697673, 1.738873527, 0.042574064], 3.01928, 3.103421),
        (SMALL[1], [11.542911578, 7.880722623, 2.86497052, 0.026227282], 7.02443, 7.336872),
        (SMALL[2], [7.273876062, 5.312123429, 2.510627757, 0.03666448], 3.90512, 4.104549),
    ],
    ids=["3d", "xy", "xz"],
)
def test_the_six_forms_meet_their_known_answers(reprise, case, after_real, spectral, variational):
    result = evolve(reprise, **case["params"])
    assert {"mu", "rms_x"} < {check["name"] for check in result.runs["reference"]["checks"]}
    assert "warning" not in said(result)
    assert observed(result)["energy"] == pytest.approx(spectral, rel=3e-4)
    assert 0.95 * variational < observed(result)["energy"] < variational

    real = {"evolution": "real", "nstp": 0, "npas": 0, "nrun": 200, "gpar": 1.5}
    (reprise.folder / "out").rename(reprise.folder / "ground")
    found = observed(evolve(reprise, **case["params"] | real, start="ground/reference/psi.npy"))
    norm = np.load(reprise.folder / "out/reference/stages.npy")[-1, 0]
    assert before_normalising(found, norm) == pytest.approx(after_real, abs=1e-7)
    assert found["energy"] < found["conserved_energy"]


def test_without_interactions_the_oscillator_is_met_at_second_order(reprise):
    def errors(points):
        grid = {"nx": points, "nz": points, "dx": 16 / points, "dz": 10 / points}
        found = observed(evolve(reprise, geometry="xz", g0=0, gdd0=0, npas=500, **grid))
        assert found["mu"] == found["energy"] == pytest.approx((0.5 + 1.5) / 2, abs=1e-3)
        return np.array([found["rms_x"] - 1, found["rms_z"] - np.sqrt(1 / 3)])

    # Differences between grids leave out the time step's own error.
    coarse, middle, fine = map(errors, [40, 80, 160])
    assert (coarse - middle) / (middle - fine) == pytest.approx([4, 4], rel=0.1)
    assert fine == pytest.approx([0, 0], abs=3e-3)


def test_a_cloud_that_is_let_go_spreads_as_it_should(reprise):
    free = {"geometry": "xy", "nx": 160, "ny": 160, "dx": 0.1, "dy": 0.1, "g0": 0, "gdd0": 0}
    x = (np.arange(160) - 80) * 0.1
    np.save(reprise.folder / "psi.npy", np.outer(*[np.exp(-x * x / 2) / np.pi**0.25] * 2))
    steps = {"nstp": 0, "npas": 40, "nrun": 60, "outstpt": 10}
    evolve(reprise, **free, **steps, evolution="real", gamma=0, nu=0, start="psi.npy")
    time, _, rms_x, _ = np.loadtxt(reprise.folder / "out/reference/dyna.txt").T
    assert time == pytest.approx(np.arange(1, 11) / 10)
    assert rms_x == pytest.approx(np.sqrt((1 + time**2) / 2), rel=2e-3)


def test_option_2_doubles_the_step(reprise):
    assert observed(evolve(reprise, **PLANE, option=2, dt=0.004)) == pytest.approx(
        observed(evolve(reprise, **PLANE, option=1, dt=0.008)), rel=1e-12
    )


def test_a_run_stops_at_a_converged_mu_and_says_when_there_is_none(reprise):
    long = observed(evolve(reprise, **PLANE | {"npas": 1200}))
    stopped = observed(evolve(reprise, **PLANE | {"npas": 10**6}, tolerance=1e-7))
    assert 100 < stopped["converged_at"] < 1200
    assert stopped["mu"] == pytest.approx(long["mu"], rel=1e-7)

    result = evolve(reprise, status=1, **PLANE, tolerance=1e-7)
    assert "did not converge" in said(result)
    assert not observed(result)


def test_recording_the_sizes_leaves_the_run_as_it_was(reprise):
    settings = PLANE | {"npas": 2000, "tolerance": 1e-6}
    plain = observed(evolve(reprise, **settings))
    assert observed(evolve(reprise, **settings, outstpt=7)) == pytest.approx(plain, rel=1e-12)
    sizes = np.loadtxt(reprise.folder / "out/reference/dyna.txt")[:, 1]
    assert len(sizes) == 2020 // 7
    assert sizes[-100:] == pytest.approx(plain["rms_r"], rel=1e-5)


@pytest.mark.parametrize(
    "settings",
    [PLANE | {"nx": 74, "ny": 50}, CUBE | {"evolution": "real", "ny": 82, "nz": 62, "dy": 0.2}],
)
def test_fftw_agrees_with_the_reference(reprise, settings):
    needs_library("fftw3")
    result = evolve(reprise, impl="fftw", **settings)
    run = result.runs["fftw"]
    assert (run["status"], run["role"]) == ("pass", "peer")
    assert {"psi", "stages"} < {check["name"] for check in run["checks"]}
    ours, theirs = (np.load(reprise.folder / "out" / impl / "psi.npy") for impl in result.runs)
    assert not np.array_equal(ours, theirs)


def test_fftw_is_a_baseline_of_a_timed_run(planted):
    needs_library("fftw3")
    runs = planted.case("gpe", impls=["fftw", "no-bug"], **PLANE).runs
    fastest = min(["reference", "fftw"], key=lambda impl: runs[impl]["seconds"]["median"])
    assert runs["no-bug"]["speedup"]["over_reference"]["baseline"] == fastest


def test_without_a_gpu_the_reference_reaches_the_result_of_a_long_case(reprise):
    result = reprise.case("gpe", "--once", "--reference-limit=1e-6", **PLANE)
    assert (result.status, result.runs["fftw"]["status"]) == (0, "skipped")
    assert "mu" in observed(result)


def test_only_the_peers_own_module_links_fftw():
    needs_library("fftw3")
    modules = [BUILD / "harness/workloads" / name for name in ("gpe.so", "gpe/gpe-fftw.so")]
    found = objections(modules)
    assert "libfftw3.so.3" in found["gpe-fftw.so"]
    assert "fftw" not in str(found.get("gpe.so")).lower()


@pytest.mark.gpu
@pytest.mark.parametrize(
    "settings",
    [
        PLANE | {"npas": 2000, "tolerance": 1e-6, "outstpt": 7},
        PLANE | {"evolution": "real", "gpar": 1.5, "gddpar": 0, "outstpt": 1},
        PLANE | {"nx": 2400, "dx": 0.005, "npas": 400},
        PLANE | {"nx": 12000, "dx": 0.001, "npas": 100, "evolution": "real"},
        PLANE | {"evolution": "real", "g0": 100, "npas": 3000},
        CUBE | {"initout": "a", "nstpout": "b", "npasout": "c", "npas": 0},
        *(case["params"] for case in SMALL),
    ],
)
def test_the_gpu_agrees_in_every_output(reprise, settings):
    result = reprise.case("gpe", "--once", **settings)
    assert {run["status"] for run in result.runs.values()} == {"pass"}, said(result)
    assert {"psi", "stages"} < {check["name"] for check in result.runs["tuned"]["checks"]}


@pytest.mark.gpu
def test_the_reference_goes_on_from_the_gpus_state(reprise):
    result = reprise.case("gpe", "--once", "--reference-limit=0.01", **CUBE | {"nrun": 200})
    assert "of 207 steps, in windows" in result.case["checked"]
    assert result.case["checked"].endswith("all against paper")
    assert {run["status"] for run in result.runs.values()} == {"pass"}, said(result)


@pytest.mark.gpu
def test_a_collapse_on_the_gpu_is_reported(reprise):
    """The reference takes only a few windows, so it is the GPU that meets the collapse."""
    settings = PLANE | {"g0": -20, "gdd0": 0, "npas": 2000}
    result = reprise.case("gpe", "--once", "--reference-limit=0.001", **settings)
    assert result.status == 1
    assert set(failed_checks(result.runs["tuned"])) == {"no collapse"}


@pytest.mark.parametrize(
    "change",
    [
        {"g0": -20, "gdd0": 0},
        {"g0": -1e6},
        {"g0": -40, "gdd0": 0, "evolution": "real"},
        {"geometry": "xz", "nz": 40, "dz": 0.3, "g0": 5, "gdd0": 40},
    ],
)
def test_a_collapse_is_reported_and_gives_no_result(reprise, change):
    result = evolve(reprise, status=1, **PLANE | {"npas": 100} | change)
    assert "the cloud collapsed" in said(result)
    assert not observed(result)
    assert not (reprise.folder / "out/reference/stages.txt").exists()


@pytest.mark.parametrize(
    ("settings", "warning"),
    [
        (PLANE | {"ny": 16}, "too big for its box along y"),
        (PLANE | {"dx": 0.7}, "coarse along x"),
        (PLANE | {"gpar": 2}, "only with evolution=real"),
        (PLANE | {"evolution": "real", "dt": 0.05, "gpar": 4}, "the energy drifted"),
        (CUBE | {"cutoff": 8}, "the cutoff is too big for the box"),
        (CUBE | {"cutoff": 2}, "the cutoff is less than the cloud's diameter"),
    ],
)
def test_a_doubtful_run_is_warned_of(reprise, settings, warning):
    assert warning in said(evolve(reprise, **settings))


@pytest.mark.parametrize("settings", [PLANE, CUBE])
def test_a_sound_run_is_not(reprise, settings):
    assert "warning" not in said(evolve(reprise, **settings))


@pytest.mark.parametrize("evolution", ["imaginary", "real"])
def test_planted_bugs_are_caught(planted, evolution):
    bugs = ["option-ignored", "no-cutoff", "dx-for-dy", "single-precision-g"]
    runs = planted.case("gpe", "--once", impls=["no-bug", *bugs], **CUBE, evolution=evolution).runs
    assert runs["no-bug"]["status"] == "pass"
    assert all("psi" in failed_checks(runs[bug]) for bug in bugs)


@pytest.mark.parametrize("evolution", ["imaginary", "real"])
def test_windows_catch_a_wrong_step_before_the_last(planted, evolution):
    flags = ["--once", "--corrupt", "--reference-limit=1e-6"]
    settings = PLANE | {"evolution": evolution, "outstpt": 7, "npasout": "a"}
    result = planted.case("gpe", *flags, impls=["no-bug", "wrong-until-nrun"], **settings)
    assert "12 of 60 steps" in result.case["checked"]
    assert result.runs["no-bug"]["status"] == "pass"
    assert set(result.runs["no-bug"]["corruptions"].values()) == {True}
    assert set(failed_checks(result.runs["wrong-until-nrun"])) == {"state after a window"}


def test_a_numpy_port_passes_and_one_that_ignores_option_does_not(reprise):
    port = shlex.join([sys.executable, str(Path(__file__).with_name("port.py"))])
    result = validate(reprise, "gpe", port, "--once")
    assert {run["status"] for run in port_runs(result)} == {"pass"}, said(result)
    assert_caught(validate(reprise, "gpe", port + " option", "--once", **PLANE), "psi")
