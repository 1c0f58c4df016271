import numpy as np
import pytest
from scipy import ndimage, special

import reprise
from reprise._frameworks import FRAMEWORKS, owner_of
from support.programs import REPRISE, Program

pytestmark = pytest.mark.workload("jit")
A, B = np.random.default_rng(0).uniform(1, 2, (2, 37, 53))


@pytest.fixture(params=["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
def device(request):
    return request.param


def test_it_gives_what_numpy_does(device):
    for p, q in [(2, 0.5), (-1.5, np.float32(3)), (1 + 2j, np.array(4)), (7.0, 2j)]:
        got = reprise.evaluate("f(x) = x*q; p*sin(a) + f(b)/p", a=A, q=q, b=B, p=p, device=device)
        np.testing.assert_allclose(got, p * np.sin(A) + B * q / p, atol=1e-13, strict=True)


def test_reductions_are_numbers(device):
    assert reprise.evaluate("sum(a*b)", a=A, b=B, device=device) == pytest.approx(np.vdot(A, B))
    assert reprise.evaluate("sum(a > 1.5)", a=A, device=device) == (A > 1.5).sum()
    assert reprise.evaluate("max(a - b)", a=A, b=B, device=device) == (A - B).max()


@pytest.mark.parametrize(
    ("boundary", "mode"), [("clamp", "nearest"), ("periodic", "wrap"), ("zero", "constant")]
)
def test_a_stencil_is_the_laplacian_of_scipy(boundary, mode, device):
    formula = "u[-1,0] + u[1,0] + u[0,-1] + u[0,1] - 4*u"
    got = reprise.evaluate(formula, u=A, boundary=boundary, device=device)
    np.testing.assert_allclose(got, ndimage.laplace(A, mode=mode), atol=1e-13)


def test_it_gives_the_bits_of_the_command_line(tmp_path):
    formula, single = "dual(a, 1)^2 / sqrt(k + a)", A.astype(np.float32)
    np.save(tmp_path / "a.npy", single)
    Program(REPRISE, tmp_path, False).case(
        "jit", "--once", "--save=out", formula=formula, a="a.npy", k=0.3
    )
    saved = np.load(tmp_path / "out/reference/result.npy")
    np.testing.assert_array_equal(reprise.evaluate(formula, a=single, k=0.3), saved, strict=True)


FUNCTIONS = ["exp", "expm1", "log", "log1p", "log2", "log10", "erf"]
FUNCTIONS += ["sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh"]


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_function_is_right_to_4_units_in_the_last_place(name, dtype):
    sizes = np.concatenate([np.geomspace(1e-30, 1e30, 1001), np.pi / 2 * np.arange(99), A[0] / 2])
    a = np.concatenate([sizes, -sizes, [np.inf, -np.inf, np.nan]]).astype(dtype)
    with np.errstate(all="ignore"):
        if name == "erf":
            exact = special.erf(a.astype(np.float64))
        else:
            exact = getattr(np, name.replace("a", "arc", name[0] == "a"))(a.astype(np.longdouble))
        expected = exact.astype(dtype)
    got = reprise.evaluate(f"{name}(a)", a=a)
    rtol, atol = 4 * np.finfo(dtype).eps, 4 * np.finfo(dtype).smallest_subnormal
    np.testing.assert_allclose(got, expected, rtol=rtol, atol=atol, strict=True)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_functions_keep_their_bounds_and_their_whole_values(dtype):
    assert reprise.evaluate("max(cos(a))", a=np.geomspace(1e-20, 1, 9999, dtype=dtype)) == 1
    powers = np.arange(11, dtype=dtype)
    for formula, a in ("log2(a)", 2.0**powers), ("log10(a)", 10.0**powers):
        np.testing.assert_array_equal(reprise.evaluate(formula, a=a), powers)


def test_a_repeated_call_sees_every_change_of_its_arguments():
    misaligned = np.frombuffer(b"\0" + A.tobytes(), offset=1).reshape(A.shape)
    others = [A + 1, A.astype(np.int64), A.astype(">f8"), np.asfortranarray(A), misaligned, 4.0]
    for a, b, k in [
        *((a, B, 2.0) for a in others),
        *((A, B, k) for k in (3, 2**70, True, np.float32(5), 1j, B)),
        (A.ravel(), B.ravel(), 2.0),
        (A[:5], B[:5], 2.0),
    ]:
        for _ in range(2):
            usual = reprise.evaluate("b - k*a", a=A, k=0.5, b=B)
            np.testing.assert_array_equal(usual, B - 0.5 * A, strict=True)
        for _ in range(2):
            got = reprise.evaluate("b - k*a", k=k, b=b, a=a)
            np.testing.assert_allclose(got, b - (k * 1.0) * a, rtol=1e-15, atol=1e-14)
    for names in {"a": A[:5], "b": B[:5]}, {"a": A[:5], "b": B[:5], "k": 2.0, "q": 1.0}:
        with pytest.raises(ValueError, match=r"'[kq]'"):
            reprise.evaluate("b - k*a", **names)


def test_a_repeated_call_has_the_result_of_the_first():
    for formula, options in [("sum(a)", {}), ("a > 1.5", {}), ("dual(a, 1i)^2", {})] + [
        ("a[0,1]", {"boundary": boundary}) for boundary in ("zero", "periodic")
    ]:
        first, second = (reprise.evaluate(formula, a=A, **options) for _ in range(2))
        assert type(first) is type(second) and not np.shares_memory(first, second)
        np.testing.assert_array_equal(second, first, strict=True)
    assert np.array_equal(second, np.roll(A, -1, 1))
    assert reprise.evaluate("a*a*a", a=np.int32([2])) == 8
    with pytest.raises(OverflowError, match="32 bits"):
        reprise.evaluate("a*a*a", a=np.int32([2**20]))


@pytest.mark.parametrize(
    ("a", "expected"),
    [
        (A.T[::2], 2 * A.T[::2]),
        (A.astype(">f8"), 2 * A),
        (np.float16([1.5]), np.float32([3])),
        (np.uint8([200]), np.int32([400])),
        (np.uint64([2**40]), np.int64([2**41])),
        ([[1, 2]], np.array([[2, 4]])),
        (np.empty((0, 3), np.float32), np.empty((0, 3), np.float32)),
        (np.array([np.nan, np.inf]), np.array([np.nan, np.inf])),
    ],
)
def test_an_array_is_taken_in_any_form(a, expected):
    np.testing.assert_array_equal(reprise.evaluate("2*a", a=a), expected, strict=True)


def test_the_type_and_the_shape_can_be_set():
    assert reprise.evaluate("a/3", a=A, dtype=np.float32).dtype == np.float32
    assert reprise.evaluate("10*index(0) + index(1)", shape=(2, 2)).tolist() == [[0, 1], [10, 11]]
    assert reprise.evaluate("x^2", x=3) == 9


@pytest.mark.parametrize(
    ("formula", "names", "message"),
    [
        ("a +", {"a": A}, "formula, column"),
        ("a*c", {"a": A}, "'c' has no value"),
        ("a", {"a": A, "b": B}, "unknown parameter 'b'"),
        ("a*b", {"a": A, "b": B.T}, r"one shape, but a is \(37, 53\) and b is \(53, 37\)"),
        ("sum(a)", {"a": []}, "nothing to reduce"),
        ("a", {"a": np.uint64([2**63])}, "past 2"),
        ("a", {"a": ["x"]}, "array of numbers"),
    ],
)
def test_bad_input_is_refused(formula, names, message):
    with pytest.raises(ValueError, match=message):
        reprise.evaluate(formula, **names)


def test_an_integer_that_overflows_is_raised():
    with pytest.raises(OverflowError, match="32 bits"):
        reprise.evaluate("a*a", a=np.int32([2**20]))


@pytest.mark.parametrize(
    "name", ["torch", "jax", *(pytest.param(n, marks=pytest.mark.gpu) for n in ("cupy", "numba"))]
)
def test_a_slice_of_any_framework_is_taken(name):
    pytest.importorskip(name)
    values = A[0].astype(np.float32)
    array = FRAMEWORKS[name].upload(values)
    got = reprise.evaluate("a - k*b", a=array[1:], b=array[:-1], k=2)
    assert owner_of(got) is FRAMEWORKS[name]
    assert np.array_equal(owner_of(got).download(got), values[1:] - 2 * values[:-1])
