import numpy as np
import pytest

from support.ports import said
from support.programs import failed_checks, oracles, read_table
from support.scans import fiberform, slow

pytestmark = pytest.mark.workload("heat")
ONCE = ("--once", "--save=out")
SIDES = [
    pytest.param("reference", 1, id="cpu"),
    pytest.param("tuned", 32, id="gpu", marks=pytest.mark.gpu),
]


def simulate(program, impl="reference", **settings):
    result = program.case("heat", *ONCE, "--reference-limit=0.5", impls=[impl], **settings)
    assert result.status == 0, result.out + result.err
    return result


def observed(result, impl="reference"):
    return result.runs[impl]["observables"]


def profile(program, impl="reference"):
    """Each frame's mean temperature against x, and the walkers behind it."""
    temperature, counts = (
        np.load(program.folder / f"out/{impl}/{name}.npy") for name in ["temperature", "counts"]
    )
    across = tuple(range(1, counts.ndim - 1))
    return np.nansum(temperature * counts, axis=across) / counts.sum(axis=across), counts.sum(
        axis=across
    )


def assert_conductivities(result, impl, expected):
    found = observed(result, impl)
    for axis, k in zip("xyz", expected, strict=False):
        walk = found[f"k_{axis}"]
        assert found[f"k_{axis}_finite_volume"]["value"] == pytest.approx(k, rel=2e-5)
        assert abs(walk["value"] - k) < 5 * walk["error"]
        assert walk["error"] < (0.01 if impl == "tuned" else 0.04) * k
    assert "too short" not in said(result)


@slow
@pytest.mark.parametrize(("impl", "more"), SIDES)
@pytest.mark.parametrize(
    "entry", oracles("heat", "samples"), ids=lambda e: "-".join(map(str, e["params"].values()))
)
def test_samples_have_their_known_conductivity(reprise, entry, impl, more):
    result = simulate(reprise, impl, mode="conductivity", walkers=1024 * more, **entry["params"])
    assert_conductivities(result, impl, entry["k"])


@pytest.mark.parametrize(("impl", "more"), SIDES)
def test_three_phases_have_their_known_conductivity(reprise, impl, more):
    (entry,) = oracles("heat", "three_phases")
    z, y, x = np.indices([entry["edge"]] * 3)
    np.save(reprise.folder / "v.npy", (x * x + 3 * y * z + 5 * x * y + z) % 7 % 3)
    settings = {"volume": "v.npy", "conductivity": entry["conductivity"], "capacity": "1,2,4"}
    result = simulate(reprise, impl, mode="conductivity", walkers=4096 * more, **settings)
    assert_conductivities(result, impl, entry["k"])


@slow
@pytest.mark.parametrize(("impl", "more"), SIDES)
@pytest.mark.parametrize("entry", oracles("heat", "fiberform"), ids=lambda e: e["conductivity"])
def test_the_fiberform_scan_has_its_known_conductivity(reprise, entry, impl, more):
    settings = {"volume": fiberform(), "threshold": 90, "conductivity": entry["conductivity"]}
    if impl == "reference" and entry["conductivity"] != "1,10":
        pytest.skip("at this contrast, a walk on the CPU needs minutes")
    result = simulate(reprise, impl, mode="conductivity", walkers=1024 * more, **settings)
    assert_conductivities(result, impl, entry["k"])
    assert "boundary=mirror" in said(result)


def test_slanted_layers_have_a_cross_term_that_a_mirror_removes(reprise):
    y, x = np.indices((12, 12))
    np.save(reprise.folder / "v.npy", (x + y) % 12 < 6)
    settings = {"mode": "conductivity", "volume": "v.npy", "conductivity": "1,0", "steps": 4000}
    found = observed(simulate(reprise, **settings))
    assert found["k_xy"]["value"] == pytest.approx(-found["k_x"]["value"], rel=0.02)
    assert found["k_x"]["value"] > 0.1
    cross = observed(simulate(reprise, **settings | {"conductivity": "1,5", "boundary": "mirror"}))[
        "k_xy"
    ]
    assert abs(cross["value"]) < 5 * cross["error"] < 0.2


def test_error_bars_match_the_scatter_of_runs(reprise):
    settings = {
        "mode": "conductivity",
        "sample": "checkerboard",
        "dims": "4,4",
        "walkers": 256,
        "steps": 400,
    }
    cases = [{"workload": "heat", "case": str(i), "params": settings} for i in range(60)]
    result = reprise("run", reprise.write_suite(cases), "--once", "--impl=reference")
    found = [
        case["runs"][0]["observables"][name]
        for case in result.report["cases"]
        for name in ["k_x", "k_y"]
    ]
    assert np.mean([k["error"] for k in found]) == pytest.approx(
        np.std([k["value"] for k in found]), rel=0.25
    )


@pytest.mark.parametrize("finite_volume", ["always", "never"])
def test_a_short_walk_passes_with_a_warning(reprise, finite_volume):
    settings = {"sample": "laminate", "dims": "64,4", "steps": 800, "walkers": 20000}
    result = simulate(reprise, mode="conductivity", finite_volume=finite_volume, **settings)
    assert "too short to be diffusive" in said(result)
    assert observed(result)["k_x"]["value"] > 1.5 * 1.37


def test_the_default_walk_grows_with_the_contrast(reprise):
    results = [
        simulate(reprise, mode="conductivity", dims="8,8", walkers=1, conductivity=k)
        for k in ["1,2", "1,200"]
    ]
    low, high = (result.case["params"]["steps"] for result in results)
    assert high == 100 * low


@pytest.mark.parametrize(("impl", "more"), SIDES)
def test_a_slab_heats_as_the_series_says(reprise, impl, more):
    faces = {"x_low": "fixed:1", "x_high": "fixed:1"}
    physics = {"conductivity": 3, "capacity": 2e6, "voxel": 1e-3, "time": 0.2 * 2e6 * 0.05**2 / 3}
    simulate(
        reprise, impl, sample="uniform", dims="50,1,1", walkers=30000 * more, **faces, **physics
    )
    temperatures, counts = profile(reprise, impl)
    history = read_table(reprise.folder / f"out/{impl}/history.csv")
    assert history["time"][-1] == pytest.approx(physics["time"])
    for frame, entry in zip([0, 3], oracles("heat", "slab"), strict=True):
        errors = 0.5 / np.sqrt(counts[frame, entry["at"]])
        assert np.all(np.abs(temperatures[frame, entry["at"]] - entry["exact"]) < 5 * errors)
        assert history["mean"][frame] == pytest.approx(
            entry["exact_mean"], abs=2.5 / np.sqrt(counts[0].sum())
        )


@slow
@pytest.mark.parametrize(("impl", "more"), SIDES)
def test_two_bodies_in_contact_meet_at_their_effusivities(reprise, impl, more):
    (entry,) = oracles("heat", "contact")
    bodies = {"conductivity": "4,1", "capacity": "2,1", "initial": "1,0", "fraction": 0.5}
    simulate(
        reprise,
        impl,
        sample="laminate",
        dims="400,1,1",
        steps=3000,
        frames=1,
        walkers=100000 * more,
        **bodies,
    )
    (temperatures,), (counts,) = profile(reprise, impl)
    assert np.all(
        np.abs(temperatures[entry["at"]] - entry["exact"]) < 2.5 / np.sqrt(counts[entry["at"]])
    )
    near = slice(192, 200)
    assert temperatures[near].mean() == pytest.approx(
        entry["interface"] + 0.026, abs=2.5 / np.sqrt(counts[near].sum())
    )


def test_a_flux_leaves_through_a_convective_face(reprise):
    """In the steady state, T = fluid + q / H + q (L - x) / k."""
    physics = {"conductivity": 2, "voxel": 0.01, "x_low": "flux:500", "x_high": "convective:100:20"}
    result = simulate(
        reprise, sample="uniform", dims="5,1", initial=20, steps=1500, walkers=50000, **physics
    )
    expected = 20 + 5 + 250 * (0.045 - 0.01 * np.arange(5))
    assert profile(reprise)[0][-1] == pytest.approx(expected, abs=0.6)
    assert observed(result)["mean_temperature_finite_volume"]["value"] == pytest.approx(
        expected.mean()
    )


@pytest.mark.parametrize(("impl", "more"), SIDES)
def test_k_that_depends_on_temperature_bends_the_steady_profile(reprise, impl, more):
    """With k = 1 + 3 T, the integral T + 1.5 T^2 is linear in x."""
    (reprise.folder / "k.csv").write_text("label,temperature,k\n0,0,1\n0,1,4\n")
    faces = {"x_low": "fixed:0", "x_high": "fixed:1"}
    simulate(
        reprise,
        impl,
        sample="uniform",
        dims="12,1",
        materials="k.csv",
        steps=2400,
        walkers=40000 * more,
        **faces,
    )
    expected = (np.sqrt(1 + 15 * (np.arange(12) + 0.5) / 12) - 1) / 3
    assert profile(reprise, impl)[0][-1] == pytest.approx(expected, abs=0.04)


def test_a_periodic_sine_decays_from_a_users_field(reprise):
    wave = np.sin(2 * np.pi * np.arange(16) / 16)
    np.save(reprise.folder / "t.npy", np.tile(300 + wave, (3, 1)).astype("f4"))
    simulate(
        reprise,
        sample="uniform",
        dims="16,3",
        initial_field="t.npy",
        x_low="periodic",
        time=5,
        frames=1,
        walkers=100000,
    )
    decay = np.exp(-5 * (2 * np.pi / 16) ** 2)
    assert profile(reprise)[0][0] == pytest.approx(300 + decay * wave, abs=0.05)


def test_fields_are_saved_for_a_viewer(reprise):
    simulate(reprise, dims="5,4,3", bin=2, voxel=0.5, frames=2, steps=10, walkers=1000)
    out = reprise.folder / "out/reference"
    vtk = (out / "temperature.vtk").read_bytes()

    def after(line, dtype, count):
        return np.frombuffer(vtk.split(line, 1)[1], dtype, count)

    assert b"DIMENSIONS 4 3 3\n" in vtk
    assert list(after(b"X_COORDINATES 4 double\n", ">f8", 4)) == [0, 1, 2, 2.5]
    assert np.array_equal(
        after(b"LOOKUP_TABLE default\n", ">f4", 12), np.load(out / "temperature.npy")[1].ravel()
    )
    assert vtk == (out / "frames/temperature_0001.vtk").read_bytes()
    assert all((out / f"slice_{axis}.png").read_bytes().startswith(b"\x89PNG") for axis in "xyz")


@pytest.mark.parametrize("settings", [{"mode": "conductivity", "steps": 4000}, {"steps": 4000}])
def test_a_sample_of_walkers_catches_another_stream(planted, settings):
    flags = ["--once", "--reference-limit=0.02"]
    result = planted.case(
        "heat", *flags, impls=["no-bug", "other-seed"], dims="9,8", walkers=10000, **settings
    )
    assert "walkers, chosen by the seed" in result.case["checked"]
    assert result.runs["no-bug"]["status"] == "pass"
    assert "positions" in failed_checks(result.runs["other-seed"])


def test_simd_matches_the_reference_in_every_mode(reprise):
    result = reprise("run", "heat", "--once", "--impl=simd")
    assert result.status == 0, result.out
    for case in result.report["cases"]:
        simd = "skipped" if case["params"]["method"] == "solver" else "pass"
        assert [run["status"] for run in case["runs"]] == ["pass", simd]


def test_oracles_alone_catch_planted_bugs(planted):
    def caught(bugs, **settings):
        runs = planted.case(
            "heat", "--once", impls=bugs, dims="12,8", walkers=20000, steps=800, **settings
        ).runs
        return [
            {
                name
                for name, check in failed_checks(runs[bug]).items()
                if check["against"] == "oracle"
            }
            for bug in bugs
        ]

    other_seed, slow_clock = caught(["other-seed", "slow-clock"], mode="conductivity")
    assert (other_seed, slow_clock) == (set(), {"k_x", "k_y"})
    other_seed, slow_clock, diffusivity, wraps = caught(
        ["other-seed", "slow-clock", "diffusivity-alone", "wraps"], capacity="1,3"
    )
    assert other_seed == set()
    assert any("quarter" in name for name in slow_clock)
    assert "walkers in the largest phase" in diffusivity
    assert "walkers in a pore or past a wall" in wraps


@pytest.mark.gpu
def test_a_coupled_walk_is_checked_from_a_late_state(reprise):
    (reprise.folder / "k.csv").write_text("label,temperature,k\n0,0,1\n0,1,4\n1,0,9\n")
    result = reprise.case("heat", "--once", "--reference-limit=0.1", materials="k.csv", steps=4000)
    assert result.status == 0, result.out
    assert "updates of k" in result.case["checked"]


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"conductivity": "1,-2"}, "'conductivity' must be a number from 0"),
        ({"conductivity": "0,6;12"}, "use a decimal point"),
        ({"conductivity": "0,6 12"}, "use a decimal point"),
        ({"conductivity": "1,nan"}, "'conductivity'"),
        ({"conductivity": "1,2,3"}, "2 phases, not 3"),
        ({"conductivity": "0,0"}, "no phase has a conductivity"),
        ({"conductivity": "1e-9,1"}, "more than 1e7"),
        ({"conductivity": "0,1", "fraction": 0}, "every voxel has a conductivity of 0"),
        ({"capacity": "1"}, "capacity has 1"),
        ({"capacity": "1,0"}, "phase 1 conducts"),
        ({"x_low": "fixd:3"}, "fixed"),
        ({"x_low": "convective:3"}, "x_low must be"),
        ({"x_low": "periodic", "x_high": "flux:1"}, "both be periodic"),
        ({"z_low": "flux:1", "dims": "4,4"}, "needs a 3D volume"),
        ({"mode": "conductivity", "x_low": "fixed:1"}, "needs mode=transient"),
        ({"initial": "1,2,3"}, "initial has 3 values"),
        ({"time": 1e20}, "check voxel and capacity"),
        ({"time": 1, "steps": 5}, "cannot be set together"),
        ({"threshold": 3}, "threshold needs a volume"),
        ({"dims": "4096,4096,4096"}, "over 2^35"),
        ({"walkers": "4e9", "mode": "conductivity"}, "the largest walkers that fits"),
    ],
)
def test_bad_input_names_its_cause(reprise, settings, words):
    result = reprise.case("heat", "--once", **settings)
    assert result.status == 2
    assert words in said(result)


def test_cells_too_coarse_for_k_are_warned_of_and_spared_the_finite_volume_value(reprise):
    (reprise.folder / "k.csv").write_text("label,temperature,k\n0,0,1\n0,1,10\n")
    settings = {"sample": "uniform", "dims": "32,2", "materials": "k.csv", "time": 10}
    fine, coarse = (simulate(reprise, walkers=8192, bin=size, **settings) for size in [1, 16])
    assert "warning" not in said(fine)
    assert "lower bin" in said(coarse)
    exact = observed(fine)["mean_temperature_finite_volume"]["value"]
    assert observed(coarse)["mean_temperature_finite_volume"]["value"] == pytest.approx(exact, 0.01)
    assert observed(coarse)["mean_temperature"]["value"] < 0.8 * exact
    assert "too few walkers" in said(simulate(reprise, walkers=512, bin=1, **settings))


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"y_low": "flux:1"}, "50% of y_low is pores"),
        ({"x_low": "fixed:1"}, "100% of x_low is pores"),
        ({"mode": "conductivity", "finite_volume": "never"}, "k_x is zero within its error"),
    ],
)
def test_pores_that_block_heat_are_named(reprise, settings, words):
    layers = {"sample": "laminate", "fraction": 0.5, "dims": "8,8", "conductivity": "0,1"}
    assert words in said(simulate(reprise, walkers=1000, steps=800, **layers, **settings))


def test_a_shorter_series_replaces_a_longer_one(reprise):
    simulate(reprise, dims="4,4", frames=4, steps=4, walkers=100)
    frames = reprise.folder / "out/reference/frames"
    (frames / "mine_0003.png").touch()
    simulate(reprise, dims="4,4", frames=2, steps=4, walkers=100)
    left = sorted(path.name for path in frames.glob("*.png"))
    assert left == ["mine_0003.png", "slice_z_0000.png", "slice_z_0001.png"]
