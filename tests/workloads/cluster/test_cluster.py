import importlib.util
import re

import numpy as np
import pytest

from support.examples import run_example
from support.programs import failed_checks, missing_tool, oracles, read_table

pytestmark = pytest.mark.workload("cluster")
ONCE = ("--once", "--save=out")
ORACLE_COLUMNS = {
    "energy": "energy_per_site",
    "specific_heat": "specific_heat_per_site",
    "abs_m": "abs_m",
    "m2": "m2",
    "m4": "m4",
}


def simulate(program, **settings):
    return program.case("cluster", *ONCE, impls=["reference"], **settings)


@pytest.mark.parametrize(
    "entry",
    oracles("cluster", "averages"),
    ids=lambda e: f"{e['model']}{e.get('q', '')}{e['dims']}",
)
def test_averages_match_sums_over_all_states(reprise, entry):
    model = {key: entry[key] for key in ("model", "q") if key in entry}
    for i, beta in enumerate(entry["beta"]):
        result = simulate(reprise, **model, dims=entry["dims"], beta=beta, sweeps=150000)
        assert result.status == 0, result.out
        for ours, theirs in ORACLE_COLUMNS.items():
            found = result.runs["reference"]["observables"][ours]
            if theirs in entry:
                assert abs(found["value"] - entry[theirs][i]) < 4.5 * found["error"], (beta, ours)
                assert found["error"] < 0.04 * abs(entry[theirs][i])
        if "m2" in entry:
            exact = beta * np.prod(entry["dims"]) * (entry["m2"][i] - entry["abs_m"][i] ** 2)
            found = result.runs["reference"]["observables"]["susceptibility"]
            assert abs(found["value"] - exact) < 4.5 * found["error"] < 0.18 * exact, beta


def test_the_critical_susceptibility_grows_as_the_side_to_the_seven_fourths(reprise):
    small, large = (
        simulate(reprise, dims=[side, side], sweeps=30000).runs["reference"]["observables"][
            "susceptibility"
        ]
        for side in (16, 64)
    )
    exponent = np.log(large["value"] / small["value"]) / np.log(4)
    error = np.hypot(*(each["error"] / each["value"] for each in (small, large))) / np.log(4)
    assert abs(exponent - 7 / 4) < 4 * error < 0.1


def test_the_columns_of_a_scan_keep_the_places_that_release_1_0_gave_them(reprise):
    simulate(reprise, dims="4,4")
    names = read_table(reprise.folder / "out/reference/scan.csv").dtype.names
    assert names[::2] == (
        *("beta", "energy", "specific_heat", "abs_m", "m2", "m4", "moment_ratio"),
        *("autocorrelation_time", "susceptibility", "correlation_length"),
    )


def test_error_bars_match_the_scatter_of_chains(reprise):
    simulate(reprise, dims="8,8", beta=0.44, beta_to=0.44, temperatures=200, sweeps=5000)
    scan = read_table(reprise.folder / "out/reference/scan.csv")
    for name in ["energy", "specific_heat", "m2", "moment_ratio", "susceptibility"]:
        claimed = np.sqrt(np.mean(scan[name + "_error"] ** 2))
        assert claimed == pytest.approx(scan[name].std(), rel=0.2), name
    assert 2 < scan["autocorrelation_time"].mean() < 3


def test_error_bars_from_few_blocks_are_called_rough(reprise):
    assert (
        "error bars are rough"
        in simulate(reprise, model="xy", dims="16,16", beta=100, sweeps=10000).out
    )


def test_the_four_state_clock_is_two_ising_models(reprise):
    entry = next(e for e in oracles("lattice", "thermodynamics") if e["dims"] == [8, 8])
    result = simulate(reprise, model="clock", q=4, dims="8,8", beta=0.8, sweeps=50000)
    found = result.runs["reference"]["observables"]["energy"]
    exact = entry["energy_per_site"][entry["beta"].index(0.4)]
    assert abs(found["value"] - exact) < 4 * found["error"] < 0.03


@pytest.mark.parametrize("dims", ["1,1", "2,1", "1,1,1", "3,3", "7,2"])
@pytest.mark.parametrize("beta", [0, 1e-3, 1.2, 100])
def test_extreme_cases_raise_no_false_alarm(reprise, dims, beta):
    result = simulate(reprise, dims=dims, beta=beta, runs=8)
    assert result.status == 0, result.out


def test_a_margin_that_noise_could_hide_is_inconclusive(reprise):
    noisy = simulate(reprise, dims="8,8", sweeps=5000, margin=0.01)
    assert (noisy.status, noisy.case["status"]) == (4, "inconclusive")
    assert "could go unseen" in noisy.out
    sharp = simulate(reprise, dims="8,8", sweeps=200000, margin=0.01)
    assert sharp.status == 0
    check = next(c for c in sharp.runs["reference"]["checks"] if c["name"] == "energy")
    assert check["kind"] == "statistical"
    assert 0.001 < check["sensitivity"]["detectable_bias"] < 0.01


def test_a_case_has_one_false_alarm_in_a_million(reprise):
    result = simulate(reprise, dims="8,8", beta=0.3, beta_to=0.5, temperatures=3, runs=4)
    checks = [c for c in result.runs["reference"]["checks"] if c["kind"] == "statistical"]
    assert len(checks) > 9
    assert sum(c["sensitivity"]["false_alarm_rate"] for c in checks) == pytest.approx(1e-6)


def test_saved_spins_and_tallies_have_the_documented_layout(reprise):
    simulate(reprise, model="potts", dims="5,4,3", runs=2, warmup=0, sweeps=9)
    spins = np.load(reprise.folder / "out/reference/spins.npy")
    simulate(reprise, model="potts", dims="5,4,3", runs=2, warmup=0, sweeps=10)
    tallies = np.load(reprise.folder / "out/reference/tallies.npy")
    assert spins.shape == (1, 2, 3, 4, 5)
    last = spins[0, 1]
    equal = sum((last == np.roll(last, 1, axis)).sum() for axis in range(3))
    assert list(tallies[9, 0, 1]) == [equal, (np.bincount(last.ravel()) ** 2).sum(), 0]


@pytest.mark.parametrize("dims", ["6x5", "6 X 5", " 6, 5 ", "6;5", "(6, 5)", "6 5\r"])
def test_dims_may_be_typed_in_any_usual_way(reprise, dims):
    assert simulate(reprise, dims=dims, sweeps=1).case["params"]["dims"] == "6,5"


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"dims": "12"}, "two or three sides"),
        ({"dims": "4,0"}, "dims"),
        ({"dims": "4,,4"}, "dims"),
        ({"dims": "4.5,4"}, "dims"),
        ({"dims": "2048,2048,2048"}, "2^31"),
        ({"dims": "4096,4096", "runs": 100000}, "memory"),
        ({"q": 3}, "model=potts"),
        ({"model": "potts", "q": 257}, "q"),
        ({"model": "clock"}, "set beta"),
        ({"beta": "nan"}, "beta"),
        ({"beta_to": 0.5}, "temperatures"),
    ],
)
def test_bad_input_is_named(reprise, settings, words):
    result = simulate(reprise, **settings)
    assert result.status == 2
    assert words in result.err


def test_planted_bugs_differ_from_the_reference(planted):
    bugs = ["other-seed", "beta-too-high", "sides-swapped"]
    runs = planted.case("cluster", "--once", impls=["no-bug", *bugs], dims="9,6").runs
    assert runs["no-bug"]["status"] == "pass"
    assert all("tallies" in failed_checks(runs[bug]) for bug in bugs)


def test_statistics_alone_catch_a_wrong_beta_and_a_shared_stream(planted):
    bugs = ["other-seed", "beta-too-high", "shared-stream"]
    runs = planted.case("cluster", "--once", impls=bugs, dims="24,24", runs=8, sweeps=8000).runs
    caught = {
        bug: set(failed_checks(runs[bug])) - {"spins", "tallies", "axis_tallies"} for bug in bugs
    }
    assert caught["other-seed"] == set()
    assert "energy" in caught["beta-too-high"]
    assert "too alike" in failed_checks(runs["shared-stream"])["variance between runs"]["detail"]


def test_the_example_finds_both_critical_points(tmp_path):
    if importlib.util.find_spec("matplotlib") is None:
        missing_tool("Matplotlib")
    short = ["--sizes", "4", "8", "--runs=2", "--sweeps=10000"]
    out = run_example("critical_points.py", tmp_path, *short)
    found = [float(beta) for beta in re.findall(r"beta = (\S+)", out)]
    assert found == pytest.approx([0.22165, 0.45417], rel=0.015)
    assert (tmp_path / "critical_points.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.gpu
@pytest.mark.parametrize("flags", [[], ["--reference-limit=0.01"]])
def test_every_labelling_passes_whole_and_from_a_late_state(reprise, flags):
    result = reprise.case("cluster", "--once", *flags, dims="150,70", sweeps=200)
    assert {run["status"] for run in result.runs.values()} == {"pass"}, result.out
    assert (result.case["checked"] == "the whole case") == (not flags)
