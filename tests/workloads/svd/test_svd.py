import json

import numpy as np
import pytest

from support.programs import ROOT, runs_of

pytestmark = pytest.mark.workload("svd")

ANSWERS = json.loads((ROOT / "datasets/svd/answers.json").read_text())["answers"]
RANDOM = np.random.default_rng(2)
REAL = RANDOM.normal(size=(3, 9, 6))
COMPLEX = REAL + 1j * RANDOM.normal(size=REAL.shape)


def saved(program, impl="reference"):
    return [np.load(program.folder / f"out/{impl}/{name}.npy") for name in "usv"]


def rebuilt(program, impl="reference"):
    u, s, v = saved(program, impl)
    return (u * s[:, None, :]) @ v.conj().transpose(0, 2, 1)


def decompose(program, name, **settings):
    result = program.case("svd", "--once", "--save=out", input=name, **settings)
    assert result.status == 0, result.out + result.err
    return result


@pytest.mark.parametrize("answer", ANSWERS, ids=lambda a: str(a["params"]))
def test_the_reference_gives_the_80_digit_values(reprise, answer):
    seed = f"--seed={answer.get('seed', 1)}"
    result = reprise.case("svd", "--once", "--save=out", seed, **answer["params"])
    assert result.status == 0
    assert "known values" in [check["name"] for check in result.runs["reference"]["checks"]]
    if answer["params"]["family"] == "column-graded":
        np.testing.assert_allclose(saved(reprise)[1][0], answer["values"]["s"], rtol=1e-13)


@pytest.mark.parametrize(
    ("array", "dtype"),
    [
        (REAL, "f64"),
        (np.asfortranarray(REAL.astype(">f4")), "f32"),
        (REAL.astype("f2"), "f32"),
        ((10 * REAL[0]).astype("i4"), "f64"),
        (COMPLEX.transpose(0, 2, 1), "c128"),
        (COMPLEX.astype("c8"), "c64"),
    ],
)
def test_a_users_matrices_are_decomposed(reprise, array, dtype):
    np.save(reprise.folder / "a.npy", array)
    result = decompose(reprise, "a.npy")
    assert result.case["params"]["dtype"] == dtype
    assert result.runs["lapack"]["status"] == "pass"
    batch = array.reshape(-1, *array.shape[-2:]).astype(complex)
    tolerance = 1e-12 if dtype in ("f64", "c128") else 1e-4
    np.testing.assert_allclose(rebuilt(reprise), batch, atol=tolerance)
    np.testing.assert_allclose(saved(reprise)[1], np.linalg.svd(batch)[1], atol=tolerance)


def test_a_ragged_batch_takes_its_sizes_from_a_file(reprise):
    np.save(reprise.folder / "a.npy", REAL)
    np.save(reprise.folder / "sizes.npy", [[9, 6], [2, 5], [4, 1]])
    decompose(reprise, "a.npy", sizes="sizes.npy")
    np.testing.assert_allclose(
        saved(reprise)[1][1], [*np.linalg.svd(REAL[1, :2, :5])[1], 0, 0, 0, 0]
    )


def test_values_only_writes_no_vectors(reprise):
    assert reprise.case("svd", "--once", "--save=out", batch=2, vectors="no").status == 0
    assert sorted(p.name for p in (reprise.folder / "out/reference").iterdir()) == [
        "s.npy",
        "sweeps.npy",
    ]


@pytest.mark.parametrize(
    ("text", "matrix"),
    [
        ("array real general\n2 3\n1\n2\n3\n4\n5\n6", [[1, 3, 5], [2, 4, 6]]),
        ("ARRAY Real General\r\n% note\r\n\r\n 1\t2\r\n+1.5D+1\r\n\r\n-.5\r\n", [[15, -0.5]]),
        ("array integer symmetric\n2 2\n1\n2\n3\n", [[1, 2], [2, 3]]),
        ("array real skew-symmetric\n3 3\n1\n2\n3\n", [[0, -1, -2], [1, 0, -3], [2, 3, 0]]),
        ("coordinate real general\n2 2 3\n1 2 5\n2 1 1\n2 1 1\n", [[0, 5], [2, 0]]),
        ("coordinate pattern symmetric\n2 2 2\n2 1\n2 2\n", [[0, 1], [1, 1]]),
        ("coordinate complex hermitian\n2 2 2\n1 1 3 0\n2 1 1 2\n", [[3, 1 - 2j], [1 + 2j, 0]]),
    ],
)
def test_matrix_market_in_its_forms(reprise, text, matrix):
    (reprise.folder / "a.txt").write_text("\ufeff%%MatrixMarket matrix " + text, newline="")
    decompose(reprise, "a.txt")
    np.testing.assert_allclose(rebuilt(reprise)[0], matrix, atol=1e-13)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("array real general\n2 1\n1\n", "line 3: the file is cut off"),
        ("array real general\n1 1\n1\n2\n", "line 4: there are more"),
        ("array real general\n1 1\n1,5\n", "decimal point"),
        ("array real general\n1 1\nnan\n", "line 3: 'nan' is NaN"),
        ("array real symetric\n1 1\n1\n", "did you mean 'symmetric'?"),
        ("array real symmetric\n1 2\n1\n", "square"),
        ("coordinate real symmetric\n2 2 2\n1 2 3\n2 1 3\n", "line 4: entries lie on both sides"),
        ("coordinate real general\n2 2 1\n0 1 5\n", "row must be an integer from 1 to 2"),
        ("coordinate real general\n2 2 1\n1 1\n", "3 fields"),
        ("coordinate real general\n90000 90000 0\n", "limits"),
        ("", "line 1"),
    ],
)
def test_a_bad_matrix_market_file_is_refused(reprise, text, message):
    (reprise.folder / "a.mtx").write_text("%%MatrixMarket matrix " + text)
    result = reprise.case("svd", input="a.mtx")
    assert result.status == 2
    assert message in result.err


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"input": "inf.npy"}, "index [2, 4, 1]"),
        ({"input": "vector.npy"}, "(batch, m, n) or (m, n)"),
        ({"input": "complex.npy", "dtype": "f64"}, "c64 or c128"),
        ({"input": "huge.npy", "dtype": "f32"}, "overflows f32"),
        ({"input": "tiny.npy", "dtype": "f32"}, "underflows f32"),
        ({"input": "complex.npy", "n": 3}, "together"),
        ({"input": "complex.npy", "sizes": "vector.npy"}, "shape (3, 2)"),
        ({"input": "complex.npy", "sizes": "sizes.npy"}, "sizes[1, 1] is 7"),
        ({"n": 2000}, "1024"),
        ({"n": 512, "batch": 1e8}, "memory"),
        ({"dtype": "f32", "scale": 200}, "'scale'"),
    ],
    ids=str,
)
def test_bad_input_is_named(reprise, settings, message):
    spoilt = REAL.copy()
    spoilt[2, 4, 1] = np.inf
    arrays = {"inf": spoilt, "vector": REAL[0, 0], "complex": COMPLEX, "huge": REAL * 1e99}
    for name, array in (arrays | {"tiny": REAL * 1e-42, "sizes": [[1, 1], [1, 7], [1, 1]]}).items():
        np.save(reprise.folder / f"{name}.npy", array)
    result = reprise.case("svd", **settings)
    assert result.status == 2
    assert message in result.err


def test_a_matrix_that_does_not_converge_is_named(reprise):
    np.save(reprise.folder / "a.npy", [np.eye(9, 6), REAL[0], np.eye(9, 6)])
    result = reprise.case("svd", "--once", input="a.npy", max_sweeps=2)
    assert result.status == 1
    assert "matrix 1 did not converge" in result.case["reason"]


def test_planted_bugs_fail_and_another_choice_of_signs_passes(planted):
    bugs = {
        "other-signs": [],
        "one-sign": ["residual"],
        "unsorted": ["order", "residual", "values"],
        "fp32-value": ["residual", "values"],
        "null-vector-left-zero": ["u_orthogonality"],
        "gave-up": ["converged"],
    }
    runs = planted.case("svd", "--once", batch=4, n=12, family="repeated-columns", impls=bugs).runs
    for bug, failed in bugs.items():
        assert [check["name"] for check in runs[bug]["checks"] if not check["passed"]] == failed
        assert not failed or "matrix 3" in runs[bug]["reason"]


@pytest.mark.gpu
def test_every_implementation_and_peer_runs_through_the_harness(reprise):
    settings = [
        {"m": 20, "n": 12, "dtype": "c64"},
        {"m": 12, "n": 20, "dtype": "c128"},
        {"m": 70, "n": 40, "dtype": "f32"},
        {"m": 3000, "n": 35, "dtype": "c128"},
        {"m": 90, "n": 35, "vectors": False},
        {"n": 24, "vectors": False},
        {"n": 40, "ragged": True},
    ]
    suite = [
        {"workload": "svd", "case": str(i), "params": p | {"batch": 7}}
        for i, p in enumerate(settings)
    ]
    result = reprise("run", reprise.write_suite(suite), "--once")
    assert result.status == 0, result.out
    for case in result.report["cases"]:
        assert runs_of(case)["tuned"]["status"] == "pass"
        for run in case["runs"]:
            # A peer may miss the mark, but a mistake in its layout would be far larger.
            assert run["status"] != "error", run["reason"]
            assert all(check["error"] < 1e-3 for check in run["checks"]), result.out
