import itertools
import json
import re
import subprocess
import sys

import numpy as np
import pytest

from support.ports import assert_passes, script
from support.programs import BUILD, ROOT, failed_checks, read_table

pytestmark = pytest.mark.workload("trg")

ANSWERS = json.loads((ROOT / "datasets/trg/answers.json").read_text())["answers"]
ANSWERS = [answer for answer in ANSWERS if "free_energy" in answer["values"]]
CRITICAL = 2.269185314213022
# The reference is given no time, so it does only a part.
SAMPLED = "--reference-limit=1e-6"


def solve(program, *flags, impl="reference", **settings):
    result = program.case("trg", "--once", *flags, impls=[impl], **settings)
    assert result.status == 0, result.out + result.err
    run = result.runs[impl]
    assert run["status"] == "pass"
    values = {name: observable["value"] for name, observable in run["observables"].items()}
    return values | {"checks": {check["name"]: check for check in run["checks"]}}


def assert_known(found, values):
    for name in {"free_energy", "magnetization"} & set(values):
        limit = max(1e-11, 100 * values.get(f"{name}_gauge_spread", 0))
        assert found[name] == pytest.approx(values[name], abs=limit, rel=0)
        assert f"known {name}" in found["checks"]


def name_of(answer):
    return ",".join(map(str, answer["params"].values()))


@pytest.mark.parametrize("answer", [a for a in ANSWERS if a["params"]["bond"] != 24], ids=name_of)
def test_the_reference_gives_the_known_answers(reprise, answer):
    if (
        "sanitize" in BUILD.name
        and answer["params"]["bond"] > 12
        and "iterations" not in answer["params"]
    ):
        pytest.skip("too slow without vectorisation")
    assert_known(solve(reprise, **answer["params"]), answer["values"])


@pytest.mark.gpu
@pytest.mark.parametrize("answer", ANSWERS, ids=name_of)
def test_the_gpu_gives_the_known_answers(reprise, answer):
    result = reprise.case("trg", "--once", SAMPLED, **answer["params"])
    assert result.status == 0, result.out
    for impl in ["tuned", "paper", "eigh"] + ["symmetric"] * ("field" not in answer["params"]):
        run = result.runs[impl]
        assert run["status"] == "pass"
        found = {name: observable["value"] for name, observable in run["observables"].items()}
        assert_known(found | {"checks": [c["name"] for c in run["checks"]]}, answer["values"])


def torus_means(side, weight_of_bond, weight_of_site, observables):
    """ln Z/V and the observables' means, by the transfer matrix of a row of spins."""
    rows = np.array(list(itertools.product(range(len(weight_of_site)), repeat=side)))
    within = (weight_of_bond[rows, np.roll(rows, 1, axis=1)] * weight_of_site[rows]).prod(axis=1)
    transfer = within[:, None] * weight_of_bond[rows[:, None], rows[None]].prod(axis=2)
    chances = np.diag(np.linalg.matrix_power(transfer, side))
    means = [chances @ values[rows[:, 0]] / chances.sum() for values in observables]
    return np.log(chances.sum()) / side**2, means


@pytest.mark.parametrize("field", [0.3, -0.2])
def test_small_tori_in_a_field_are_exact(reprise, field):
    spin = np.array([1.0, -1.0])
    log_z, (mean,) = torus_means(
        4, np.exp(np.outer(spin, spin) / 3), np.exp(field * spin / 3), [spin]
    )
    found = solve(reprise, temperature=3, field=field, bond=4, iterations=1)
    assert (found["free_energy"], found["magnetization"]) == pytest.approx(
        (-3 * log_z, mean), 1e-12
    )

    first = np.eye(4)[0]
    log_z, (mean,) = torus_means(4, np.exp(np.eye(4)), np.exp(field * first), [first])
    found = solve(reprise, model="potts", q=4, temperature=1, field=field, iterations=1)
    assert (found["free_energy"], found["magnetization"]) == pytest.approx((-log_z, mean), 1e-12)

    t = np.arange(24) * 2 * np.pi / 24
    turn = t[:, None] - t
    log_z, means = torus_means(
        2,
        np.exp(0.7 * np.cos(turn) + 0.3 * np.cos(2 * turn)),
        np.exp(field * np.cos(t) - 0.1 * np.cos(2 * t)) / 24,
        [np.cos(t), np.cos(2 * t)],
    )
    settings = {"temperature": 1, "delta": 0.7, "field": field, "nematic_field": -0.1}
    found = solve(reprise, model="gxy", bond=21, iterations=0, **settings)
    got = [found[name] for name in ("free_energy", "magnetization", "nematic_order")]
    assert got == pytest.approx([-log_z, *means], abs=1e-7)


def test_the_error_falls_with_the_bond_dimension_and_stays_below_its_estimate(reprise):
    runs = [solve(reprise, bond=bond) for bond in (2, 4, 8, 12)]
    errors = [run["free_energy_error"] for run in runs]
    assert errors == sorted(errors, reverse=True)
    assert errors[2] == pytest.approx(2.87e-5, rel=0.01)
    assert all(0 < run["free_energy_error"] < run["truncation_error"] for run in runs)


def test_too_few_iterations_leave_the_known_finite_size_term(reprise):
    found = solve(reprise, bond=12, iterations=3)
    assert found["free_energy"] + 2.1096511446 == pytest.approx(-1.45 / 16**2, rel=0.01)


def test_derivatives_give_the_energy_and_specific_heat_of_onsager(reprise):
    found = solve(reprise, temperature=3, bond=10, iterations=10, derivatives="temperature")
    assert found["energy"] == pytest.approx(-0.817310, abs=1e-4)
    assert found["specific_heat"] == pytest.approx(0.401380, abs=1e-3)


def test_the_susceptibility_follows_the_high_temperature_series(reprise):
    series = np.polyval([1972, 740, 276, 100, 36, 12, 4, 1], np.tanh(0.1)) / 10
    found = solve(reprise, temperature=10, bond=8, iterations=8, derivatives="field")
    assert found["susceptibility"] == pytest.approx(series, rel=2e-4)


def test_the_susceptibility_peaks_and_is_withheld_where_the_order_jumps(reprise):
    scan = {"temperature": 2.1, "temperature_to": 2.3, "points": 2}
    assert (
        solve(reprise, "--save=out", bond=8, derivatives="field", **scan)["susceptibility"] is None
    )
    ordered, near = read_table(reprise.folder / "out/reference/scan.csv")["susceptibility"]
    assert np.isnan(ordered)
    assert near == pytest.approx(0.96258 * (1 - CRITICAL / 2.3) ** -1.75 / 2.3, rel=0.02)


def test_the_table_shows_what_was_asked_for(reprise):
    out = reprise.case("trg", "--once", bond=4, field=0.1, derivatives="temperature").out
    assert re.findall(r"(\w+) = ", out) == [
        "free_energy",
        "magnetization",
        "energy",
        "specific_heat",
    ]


def test_the_ratio_counts_the_ordered_states(reprise):
    for settings, states in [
        ({"temperature": 3}, 1),
        ({"temperature": 1.5}, 2),
        ({"temperature": 0.7, "model": "potts"}, 3),
    ]:
        found = solve(reprise, bond=12, iterations=6, **settings)
        assert [found["ratio_horizontal"], found["ratio_vertical"]] == pytest.approx(
            [states] * 2, 1e-3
        )


def test_order_needs_a_field_and_is_never_rounding_noise(reprise):
    cold = {"temperature": 2, "bond": 8, "iterations": 30}
    assert solve(reprise, **cold)["magnetization"] == 0
    assert solve(reprise, model="potts", **cold)["magnetization"] == 1 / 3
    assert solve(reprise, field=-1e-9, **cold)["magnetization"] == pytest.approx(-0.91132, abs=1e-3)
    assert "magnetization" not in solve(reprise, field=0.1, impurities="false", **cold)


@pytest.mark.parametrize(("temperature", "bond"), [(0.7, 3), (0.7, 9), (0.95, 4), (0.95, 7)])
def test_a_cut_between_equal_values_does_not_spoil_a_huge_lattice(reprise, temperature, bond):
    settings = {"model": "potts", "temperature": temperature, "bond": bond}
    huge, large = (solve(reprise, iterations=n, **settings)["free_energy"] for n in (30, 14))
    assert huge == pytest.approx(large, abs=1e-7)


def test_extreme_temperatures_do_not_overflow(reprise):
    cold = {"temperature": 0.02, "field": 2, "bond": 5, "iterations": 5}
    assert solve(reprise, **cold)["free_energy"] == pytest.approx(-4)
    assert solve(reprise, model="potts", dtype="f32", **cold)["free_energy"] == pytest.approx(-4)
    assert -4 < solve(reprise, model="gxy", **cold)["free_energy"] < -3.5
    assert solve(reprise, temperature=1e6, bond=5)["free_energy"] == pytest.approx(-1e6 * np.log(2))


def test_fp32_is_labelled_and_gives_six_digits(reprise):
    result = reprise.case("trg", "--once", impls=["reference"], bond=8, dtype="f32")
    assert result.case["params"]["dtype"] == "f32"
    error = result.runs["reference"]["observables"]["free_energy"]["value"] + 2.10962244026071
    assert 1e-11 < abs(error) < 3e-6


def test_a_scan_is_saved_as_a_table(reprise):
    settings = {"bond": 6, "iterations": 10, "field": 1e-3, "derivatives": "both"}
    solve(reprise, "--save=out", temperature=2, temperature_to=2.6, points=4, **settings)
    table = read_table(reprise.folder / "out/reference/scan.csv")
    assert table["temperature"] == pytest.approx([2, 2.2, 2.4, 2.6])
    assert np.all(np.diff(table["magnetization"]) < 0)
    alone = solve(reprise, temperature=2.6, **settings)
    for name in ("free_energy", "energy", "specific_heat", "susceptibility"):
        assert table[name][-1] == alone[name]


def test_a_scan_of_the_field_gives_the_critical_exponent(reprise):
    solve(reprise, "--save=out", bond=10, field=1e-4, field_to=1e-2, points=3, spacing="log")
    table = read_table(reprise.folder / "out/reference/scan.csv")
    slope = np.polyfit(np.log(table["field"]), np.log(table["magnetization"]), 1)[0]
    assert slope == pytest.approx(1 / 15, rel=0.05)


def ising_tensor(temperature, observable=(1, 1)):
    w = np.sqrt([np.cosh(1 / temperature), np.sinh(1 / temperature)]) * [[1, 1], [1, -1]]
    return np.einsum("s,sl,sr,su,sd->lrud", observable, w, w, w, w)


def test_a_tensor_from_a_file_gives_the_built_in_result(reprise):
    # Fortran order, another byte order, a sign, and an unused index on the vertical legs.
    tensor = np.pad(ising_tensor(CRITICAL), [(0, 0), (0, 0), (0, 1), (0, 1)])
    np.save(reprise.folder / "t.npy", np.asfortranarray(-tensor).astype(">f8"))
    np.save(reprise.folder / "s.npy", -0.25 * tensor)
    found = solve(reprise, tensor="t.npy", impurity="s.npy", temperature=CRITICAL, bond=8)
    assert found["free_energy"] == pytest.approx(-2.10962244026071, abs=1e-11)
    assert found["magnetization"] == pytest.approx(0.25)


@pytest.mark.parametrize("iterations", [0, 1])
def test_a_tensor_with_no_symmetry_keeps_its_legs_apart(reprise, iterations):
    t, s = np.random.default_rng(3).uniform(0, 1, (2, 3, 3, 2, 2))
    np.save(reprise.folder / "t.npy", t)
    np.save(reprise.folder / "s.npy", s)
    side = 2 << iterations

    def row(first):
        chain = first
        for _ in range(side - 1):
            chain = np.einsum("abuv,bcwx->acuwvx", chain, t).reshape(
                3, 3, *[2 * chain.shape[2]] * 2
            )
        return np.trace(chain)

    rest = np.linalg.matrix_power(row(t), side - 1)
    z = np.trace(row(t) @ rest)
    found = solve(reprise, tensor="t.npy", impurity="s.npy", bond=9, iterations=iterations)
    assert found["free_energy"] == pytest.approx(-np.log(z) / side**2, rel=1e-12)
    assert found["magnetization"] == pytest.approx(np.trace(row(s) @ rest) / z, rel=1e-12)


def test_a_tensor_without_a_free_energy_is_an_error_and_no_result(reprise):
    np.save(reprise.folder / "t.npy", np.eye(2, k=1).reshape(1, 1, 2, 2))
    result = reprise.case("trg", "--once", tensor="t.npy")
    assert result.status == 1
    assert "no free energy" in result.case["reason"]
    assert result.runs["reference"]["observables"] == {}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"bond": 0}, "bond"),
        ({"temperature": "nan"}, "temperature"),
        ({"temperature": 0}, "temperature"),
        ({"q": 3}, "q needs model=potts"),
        ({"model": "potts", "delta": 1}, "delta needs model=gxy"),
        ({"field": 30, "temperature": 0.1}, "at most 100 times the temperature"),
        ({"points": 3}, "a scan needs"),
        ({"field_to": 1}, "a scan needs"),
        ({"field_to": 1, "temperature_to": 3, "points": 2}, "field_to"),
        ({"field_to": 1, "points": 2, "spacing": "log"}, "above 0"),
        ({"derivatives": "both", "dtype": "f32"}, "dtype=f64"),
        ({"derivatives": "field", "impurities": "false"}, "impurities=true"),
        ({"model": "custom"}, "needs tensor="),
        ({"model": "potts", "tensor": "good.npy"}, "tensor needs model=custom"),
        ({"tensor": "good.npy", "field": 1}, "field"),
        ({"tensor": "missing.npy"}, "missing.npy"),
        ({"tensor": "matrix.npy"}, "(n, n, m, m)"),
        ({"tensor": "crossed.npy"}, "left, right, up and down"),
        ({"tensor": "complex.npy"}, "must be real"),
        ({"tensor": "zero.npy"}, "all zeros"),
        ({"tensor": "nan.npy"}, "nan.npy"),
        ({"tensor": "cut.npy"}, "cut.npy"),
        ({"tensor": "huge.npy", "dtype": "f32"}, "overflows FP32"),
        ({"tensor": "good.npy", "impurity": "wide.npy"}, "the tensor's shape"),
    ],
)
def test_bad_input_is_refused_by_name(reprise, settings, message):
    good = ising_tensor(2)
    arrays = {"good": good, "matrix": good[0, 0], "complex": 1j * good, "zero": 0 * good}
    arrays |= {"crossed": np.ones((2, 3, 2, 3)), "wide": np.ones((3, 3, 2, 2))}
    for name, array in (arrays | {"nan": np.nan * good, "huge": 1e60 * good}).items():
        np.save(reprise.folder / f"{name}.npy", array)
    (reprise.folder / "cut.npy").write_bytes((reprise.folder / "good.npy").read_bytes()[:-8])
    result = reprise.case("trg", **settings)
    assert result.status == 2
    assert message in result.err


def test_a_bond_dimension_that_cannot_fit_is_told_the_largest_that_would(reprise):
    def largest(bond, **settings):
        result = reprise.case("trg", bond=bond, **settings)
        assert result.status == 2
        return int(re.search(r"the largest bond that fits is (\d+)", result.err)[1])

    fits = largest(5000)
    assert 40 < fits < 1000
    assert abs(largest(fits + 3) - fits) <= 1  # Free memory can move.
    assert largest(5000, field=0.1) < fits < largest(5000, dtype="f32")
    assert solve(reprise, bond=5000, iterations=2)["truncation_error"] == 0


def test_only_iterations_at_full_size_count_as_work(reprise):
    run = reprise.case("trg", impls=["reference"], bond=5, iterations=6).runs["reference"]
    assert run["throughput"]["unit"] == "iterations/s"
    assert run["throughput"]["value"] * run["seconds"]["median"] == pytest.approx(4)


@pytest.mark.parametrize(
    ("bug", "whole", "sampled"),
    [
        ("no-bug", None, None),
        ("fp32-start", "free_energy", "known free_energy"),
        ("no-torus", "free_energy", "closing free energy"),
        ("wrong-ring", "closing torus", "closing torus"),
        ("wrong-entry", "last contraction", "last contraction"),
        ("ascending", "eigenvectors", "eigenvectors"),
    ],
)
def test_planted_bugs_are_caught(planted, bug, whole, sampled):
    for flags, check in [([], whole), ([SAMPLED], sampled)]:
        result = planted.case("trg", "--once", *flags, impls=[bug], bond=8)
        assert result.status == (1 if check else 0)
        assert not check or check in failed_checks(result.runs[bug])
        assert ("random sample" in result.case["checked"]) == bool(flags)


def test_a_large_case_without_a_witness_has_an_earlier_move_checked(reprise):
    checks = solve(reprise, model="potts", bond=20, iterations=2)["checks"]
    assert "last contraction of reference, stopped after iteration 1" in checks


def test_a_sampled_reference_is_marked_as_extrapolated(planted):
    run = planted.case("trg", SAMPLED, impls=["no-bug"], bond=14, field=0.1).runs["no-bug"]
    assert run["speedup"]["over_reference"]["extrapolated"]


def test_an_honest_port_passes_and_one_with_the_wrong_eigenvectors_fails(reprise):
    assert_passes(reprise("validate", "trg", "--port", script("hotrg"), "--once"))
    result = reprise("validate", "trg", "--port", script("hotrg", "ascending"), "--once")
    assert result.status == 1


def test_the_scaling_example_fits_exponents(reprise):
    cases = [{"workload": "trg", "case": str(d), "params": {"bond": d}} for d in (2, 3)]
    report = reprise("run", reprise.write_suite(cases), "--impl=reference").report
    case = report["cases"].pop()
    for bond in (12, 16, 20):
        copy = json.loads(json.dumps(case))
        copy["params"]["bond"] = bond
        copy["runs"][0]["throughput"]["value"] = bond**-6.5
        report["cases"].append(copy)
    (reprise.folder / "r.json").write_text(json.dumps(report))
    command = [sys.executable, ROOT / "examples/trg_scaling.py", reprise.folder / "r.json"]
    assert "6.5 (D = 12 to 20)" in subprocess.check_output(command, text=True)


@pytest.mark.gpu
@pytest.mark.parametrize(
    "settings",
    [
        {"bond": 9, "temperature": 2, "temperature_to": 2.5, "points": 3, "derivatives": "both"},
        {"model": "potts", "bond": 11, "iterations": 30, "temperature": 0.95},
        {"model": "gxy", "bond": 10, "iterations": 8, "nematic_field": 0.01},
        {"model": "gxy", "bond": 11, "iterations": 8},
        {"bond": 12, "dtype": "f32", "field": 0.01},
    ],
)
def test_every_gpu_design_agrees_with_the_reference(reprise, settings):
    result = reprise.case("trg", "--once", **settings)
    assert result.status == 0, result.out
    assert {result.runs[name]["status"] for name in ("tuned", "paper", "eigh")} == {"pass"}
    assert "free_energy" in [check["name"] for check in result.runs["tuned"]["checks"]]


@pytest.mark.gpu
def test_whole_contractions_fit_only_a_small_bond_dimension(reprise):
    result = reprise.case("trg", impls=["paper"], bond=120)
    assert result.status == 2
    assert 40 < int(re.search(r"the GPU has .* fits is (\d+)", result.err)[1]) < 120
