import numpy as np
import pytest

import reprise

pytestmark = pytest.mark.workload("svd")

DEVICES = ["cpu", pytest.param("cuda", marks=pytest.mark.gpu)]
SHAPES = [(1, 1), (5, 3), (2, 3, 4, 7), (40, 40), (3, 20, 33), (2, 300, 12), (12, 300), (500, 4, 4)]
PASS_MARK = 30  # In units of roundoff, as on the workload's page.


def matrices(shape, dtype="float64"):
    real, imaginary = np.random.default_rng(1).standard_normal((2, *shape))
    return (real + 1j * imaginary if np.dtype(dtype).kind == "c" else real).astype(dtype)


def norm(a):
    return np.linalg.norm(a, 1, axis=(-2, -1))


def assert_decomposes(a, result):
    expected = np.linalg.svd(a, full_matrices=False)
    assert [(x.shape, x.dtype) for x in result] == [(x.shape, x.dtype) for x in expected]
    limit = PASS_MARK * np.finfo(result.S.dtype).eps / 2
    u, s, vh = (x.astype(np.promote_types(x.dtype, "float64")) for x in result)
    (m, n), k = a.shape[-2:], s.shape[-1]
    assert np.all(norm(a - u * s[..., None, :] @ vh) <= limit * n * norm(a))
    assert np.all(norm(np.eye(k) - u.conj().swapaxes(-1, -2) @ u) <= limit * m)
    assert np.all(norm(np.eye(k) - vh @ vh.conj().swapaxes(-1, -2)) <= limit * n)
    assert np.all(np.abs(s - expected.S) <= limit * k * expected.S[..., :1])


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("dtype", ["float32", "float64", "complex64", "complex128"])
@pytest.mark.parametrize("shape", SHAPES, ids=str)
def test_it_decomposes_as_numpy_does(shape, dtype, device):
    a = matrices(shape, dtype)
    result = reprise.svd(a, device=device)
    assert_decomposes(a, result)
    assert np.array_equal(a, matrices(shape, dtype))
    alone = reprise.svd(a, compute_uv=False, device=device)
    assert_decomposes(a, result._replace(S=alone))


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("side", [3, 20])
def test_any_rank_layout_and_integers(side, device):
    ramp = np.arange(side * side).reshape(side, side)
    for a in (ramp, 0 * ramp, ramp > 3, matrices((side, side)).T, matrices((side, 50))[::-1, ::2]):
        assert_decomposes(a.astype("float64"), reprise.svd(a, device=device))


@pytest.mark.parametrize("dtype", ["float32", "float64", "complex64", "complex128"])
@pytest.mark.parametrize("shape", [(21, 13), (700, 2), (1030, 4), (531, 17), (140, 69)], ids=str)
def test_the_cpu_takes_any_spectrum_and_scale(shape, dtype):
    a, n, info = matrices(shape, dtype), shape[1], np.finfo(dtype)
    u, _, vh = np.linalg.svd(a, full_matrices=False)
    spectra = [np.geomspace(1, least, n) for least in (0.13, 1e-2, info.eps**0.5, info.eps**2)]
    hard = [u * s @ vh for s in spectra]
    hard += [a * spectra[-1], a[:, np.arange(n) // 2], a * (np.arange(n) > 0)]
    scales = [1, *2.0 ** (info.maxexp * np.array([-0.7, -0.22, 0.2, 0.7]))]
    batch = np.array([each * scale for each in hard for scale in scales], dtype)
    for each in (batch, batch.swapaxes(1, 2)):
        assert_decomposes(each, reprise.svd(each, device="cpu"))


@pytest.mark.parametrize("zeros", [0, 2])
@pytest.mark.parametrize("value", [0.1, 1e-200, 1e200])
def test_long_equal_columns_have_their_closed_form(value, zeros):
    a = np.pad(np.full((40000, 9), value), [(0, 0), (zeros, 0)])
    s = reprise.svd(a, device="cpu").S
    assert np.abs(s / value / 600 - np.eye(len(s))[0]).max() <= PASS_MARK * np.finfo(float).eps / 2


def test_lists_and_half_precision():
    assert reprise.svd([[3, 0], [0, -4]]).S.tolist() == [4, 3]
    a = matrices((4, 3), "float16")
    assert_decomposes(a.astype("float32"), reprise.svd(a))


@pytest.mark.parametrize("shape", [(0, 3), (3, 0), (0, 4, 3), (2, 0, 0)], ids=str)
def test_empty_input_has_the_shapes_of_numpy(shape):
    a = np.empty(shape)
    assert [x.shape for x in reprise.svd(a)] == [x.shape for x in np.linalg.svd(a, False)]


def test_the_cpu_has_no_limit_on_a_side():
    a = matrices((2**20 + 1, 2))
    assert_decomposes(a, reprise.svd(a))


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("shape", [(3, 3), (20, 20), (100, 7)], ids=str)
@pytest.mark.parametrize(
    ("value", "complaint"),
    [(np.nan, "holds NaN or Inf"), (np.inf, "holds NaN or Inf"), (1e308, "has a singular value")],
)
def test_a_matrix_without_a_result_is_named(shape, value, complaint, device):
    a = matrices((2, 3, *shape))
    a[1, 2, 1:, 1:] = value
    with pytest.raises(np.linalg.LinAlgError, match=rf"a\[1, 2\] {complaint}"):
        reprise.svd(a, device=device)


def test_wrong_arguments_are_refused():
    with pytest.raises(np.linalg.LinAlgError, match=r"\(\.\.\., m, n\), not \(3,\)"):
        reprise.svd([1, 2, 3])
    with pytest.raises(ValueError, match="full_matrices must be False"):
        reprise.svd(np.ones((2, 3)), True)
    with pytest.raises(ValueError, match="would round"):
        reprise.svd(np.ones((2, 3), np.longdouble))
    assert reprise.svd(np.ones((2, 2)), full_matrices=True).U.shape == (2, 2)
