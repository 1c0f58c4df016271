import os
import re
import subprocess

import numpy as np
import pytest

from support.ports import said
from support.programs import BUILD, failed_checks, output_of

pytestmark = pytest.mark.workload("jit")
SIDES = ["reference", pytest.param("tuned", marks=pytest.mark.gpu)]
STAGES = BUILD / "tools/jit/reprise-jit"
RANDOM = np.random.default_rng(1)
A, B = RANDOM.uniform(0.1, 0.9, (2, 7, 300))
Z = (A - 0.5) * 4 + 3j * (B - 0.5)
K = RANDOM.integers(-9, 9, A.shape)


def attempt(program, formula, impl="reference", **values):
    for name, value in values.items():
        if isinstance(value, np.ndarray):
            np.save(program.folder / f"{name}.npy", value)
            values[name] = f"{name}.npy"
    return program.case("jit", "--once", "--save=out", impls=[impl], formula=formula, **values)


def evaluate(program, formula, impl="reference", **values):
    result = attempt(program, formula, impl, **values)
    assert result.status == 0, said(result)
    return np.load(program.folder / f"out/{impl}/result.npy")


def stage(name, cache="", launcher=(), **settings):
    command = [
        *launcher,
        STAGES,
        name,
        *(f"--set={key}={value}" for key, value in settings.items()),
    ]
    environment = os.environ | {"REPRISE_CACHE": str(cache)}
    done = subprocess.run(command, capture_output=True, text=True, env=environment, check=False)
    if "has no CUDA" in done.stderr:
        pytest.skip("this build has no CUDA")
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize("impl", SIDES)
def test_the_papers_kind_of_formula_is_an_observable(reprise, impl):
    result = attempt(reprise, "sum(-a*b - a/(1+b*b))", impl, a=A, b=B)
    value = result.runs[impl]["observables"]["result"]["value"]
    assert value == pytest.approx((-A * B - A / (1 + B * B)).sum(), rel=1e-13)


REAL = "sqrt exp expm1 log log1p log2 log10 sin cos tan asin acos atan sinh cosh tanh abs"
COMPLEX = "sqrt exp log sin cos tan sinh cosh tanh conj"


def numpy_function(name):
    return getattr(np, "arc" + name[1:] if name in ("asin", "acos", "atan") else name)


@pytest.mark.parametrize(
    ("name", "x"),
    [(name, A) for name in REAL.split()] + [(name, Z) for name in COMPLEX.split()],
    ids=lambda value: value if isinstance(value, str) else str(value.dtype),
)
def test_functions_and_their_slopes_are_numpys(reprise, name, x):
    function = numpy_function(name)
    got = evaluate(reprise, f"{name}(dual(x, 1))", x=x)
    np.testing.assert_allclose(got[..., 0], function(x), rtol=1e-13)
    slope = (function(x + 1e-7) - function(x - 1e-7)) / 2e-7
    np.testing.assert_allclose(got[..., 1], slope, rtol=1e-6, atol=1e-7)


@pytest.mark.parametrize(
    ("formula", "values", "expected"),
    [
        ("z/(z + 3i)*a^-2", {"z": Z, "a": A}, Z / (Z + 3j) / A**2),
        ("z^w + arg(z)", {"z": Z, "w": "0.5-2j"}, Z ** (0.5 - 2j) + np.angle(Z)),
        ("slope(dual(a, 1)^dual(b, 2))", {"a": A, "b": B}, A**B * (B / A + 2 * np.log(A))),
        ("k % 4 - abs(k)*sign(k)", {"k": K}, K % 4 - K),
        ("k*k", {"k": K.astype(np.int8)}, (K * K).astype(np.int32)),
        ("k + 1", {"k": K + 2**60}, K + 2**60 + 1),
        ("k + 2^40 - 1", {"k": K, "dtype": "f32"}, K + 2**40 - 1),
        ("sum(k)", {"k": np.array([2**62, 2**62, -(2**62)])}, np.int64(2**62)),
        ("k/2", {"k": K}, K / 2),
        ("a > b && !m", {"a": A, "b": B, "m": K > 0}, (A > B) & (K <= 0)),
        ("sum(a > b)", {"a": A, "b": B}, (A > B).sum()),
        ("mean(z)", {"z": Z}, Z.mean()),
        ("max(k) ", {"k": K}, K.max()),
        ("min(a - 9)", {"a": A}, (A - 9).min()),
        ("a*A", {"a": A.astype("f4"), "A": "2*pi"}, A.astype("f4") * np.float32(2 * np.pi)),
        ("a*s", {"a": np.asfortranarray(A).astype(">f8"), "s": np.array(3.0)}, A * 3),
        ("k > 0 ? log(k) : 0", {"k": K}, np.log(np.maximum(K, 1))),
        ("index(0)*10 + index(1)", {"shape": "2x3"}, np.array([[0, 1, 2], [10, 11, 12]])),
        ("x^2", {"x": -3}, np.float64(9)),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
@pytest.mark.parametrize("impl", SIDES)
def test_types_and_values_are_numpys(reprise, formula, values, expected, impl):
    got = evaluate(reprise, formula, impl, **values)
    assert (got.dtype, got.shape) == (expected.dtype, expected.shape)
    if expected.dtype.kind in "bi":
        np.testing.assert_array_equal(got, expected)
    else:
        np.testing.assert_allclose(got, expected, rtol=1e-12, atol=1e-14)


@pytest.mark.parametrize(
    ("boundary", "mode"), [("clamp", "edge"), ("periodic", "wrap"), ("zero", "constant")]
)
@pytest.mark.parametrize("impl", SIDES)
def test_neighbours_are_numpys_padding(reprise, boundary, mode, impl):
    z = Z.reshape(7, 3, 100)
    got = evaluate(reprise, "f(u) = u[1,-4,2] - u[0,0,-1]; f(z)", impl, z=z, boundary=boundary)
    padded = np.pad(z, 4, mode)
    np.testing.assert_array_equal(got, padded[5:-3, :-8, 6:-2] - padded[4:-4, 4:-4, 3:-5])


@pytest.mark.parametrize(
    ("formula", "values", "words"),
    [
        ("a +* 2", {"a": A}, "formula, column 4"),
        ("a + b", {"a": A}, "column 5: 'b' has no value"),
        ("a + b", {"a": A, "b": A.T}, "a is (7, 300) and b is (300, 7)"),
        ("a", {"a": A, "dtpe": "f32"}, "did you mean 'dtype'"),
        ("a", {"a": A, "Shape": "3"}, "write 'shape'"),
        ("a", {"a": "1,5"}, "use a decimal point"),
        ("a", {"a": "absent.npy"}, "absent.npy"),
        ("a", {"a": np.array([1, np.nan])}, "a.npy"),
        ("a", {"a": np.zeros(0)}, "is empty"),
        ("a", {"a": "random:2:1"}, "LOW below HIGH"),
        ("a", {"a": "random", "shape": "2^39"}, "of memory"),
        ("log(k)", {"k": np.array([1, -1])}, "NaN at result[1]"),
        ("max(sqrt(k))", {"k": K}, "NaN at result"),
        ("k*k", {"k": np.array([2**20], np.int32)}, "does not fit 32 bits"),
        ("k*k", {"k": np.array([2**40])}, "does not fit 64 bits"),
        ("k*k % 7", {"k": np.array([2**40])}, "does not fit 64 bits"),
        ("k*k", {"k": np.where(np.arange(99999) == 1, 2**40, 1)}, "does not fit 64 bits"),
        ("sum(k)", {"k": np.full(99999, 2**47)}, "does not fit 64 bits"),
        ('a"; asm("trap;"); //', {"a": A}, "column 2"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_is_named(reprise, formula, values, words):
    result = attempt(reprise, formula, **values)
    assert result.status == 2, said(result)
    assert words in said(result)


@pytest.mark.parametrize("formula", ["a*tiny*1e30", "(a + 1e7) - 1e7"])
def test_a_result_that_single_precision_loses_has_a_warning(reprise, formula):
    values = {"a": A} | ({"tiny": 1e-50} if "tiny" in formula else {})
    assert "check is weak" in said(attempt(reprise, formula, **values, dtype="f32"))
    assert "warning" not in said(attempt(reprise, formula, **values, dtype="f64"))


def test_a_suite_finds_its_arrays_and_the_report_spares_them(reprise):
    (reprise.folder / "mine").mkdir()
    np.save(reprise.folder / "mine/a.npy", A)
    case = '[{"workload": "jit", "case": "c", "params": {"formula": "sum(a)", "a": "a.npy"}}]'
    (reprise.folder / "mine/suite.json").write_text(case)
    assert reprise("run", "--suite=mine/suite.json", "--once").status == 0
    assert "overwrite" in reprise("run", "--suite=mine/suite.json", "-o", "mine/a.npy").err


@pytest.mark.parametrize(
    ("bug", "settings"),
    [
        ("drops-the-tail", {"shape": 1023}),
        ("drops-the-tail", {"shape": 100003}),
        ("drops-the-tail", {"example": "map", "shape": 100003}),
        ("wraps", {"example": "pathfinder", "cost": "integers:0:1e6"}),
        ("wraps", {"example": "hotspot", "shape": "300,300"}),
        ("short-literals", {"formula": "a*0.1", "a": "random", "dtype": "f64", "shape": 9}),
    ],
)
def test_planted_bugs_are_caught(planted, bug, settings):
    result = planted.case("jit", "--once", impls=["no-bug", bug], **settings)
    assert result.runs["no-bug"]["status"] == "pass"
    assert failed_checks(result.runs[bug])


def test_the_tree_has_types():
    tree = stage("tree", formula="sum(k < 1.5)", k="integers:0:3")
    assert tree == "sum\n  less: boolean\n    k: integer\n    1.5: real\n"


def test_no_name_and_no_scalar_reaches_the_source():
    mine = stage("source", formula="evil(asm) = asm*goto; evil(trap)", trap="random", goto=77.5)
    assert mine == stage("source", formula="a*s", a="random", s=2, shape=12345)


def test_a_single_precision_kernel_has_no_double_arithmetic_and_wide_loads():
    ptx = stage("ptx", formula="sqrt(a)*0.1 + exp(a)/3", a="random")
    assert not re.search(r"(add|mul|fma|div|sqrt)\S*\.f64", ptx)
    assert "ld.global.v4" in ptx or "ld.global.nc.v4" in ptx


@pytest.mark.parametrize(
    "damage",
    [lambda data: b"", lambda data: data[:-9], lambda data: data[:900] + b"??" + data[902:]],
)
def test_a_damaged_entry_is_replaced(tmp_path, damage):
    assert "from the compiler" in stage("cache", tmp_path)
    (entry,) = tmp_path.iterdir()
    sound = entry.read_bytes()
    entry.write_bytes(damage(sound))
    assert "from the compiler" in stage("cache", tmp_path)
    assert entry.read_bytes() == sound
    assert "from the disk" in stage("cache", tmp_path)


@pytest.mark.parametrize("spoil", ["chmod", "chown"])
def test_the_cache_is_private(tmp_path, spoil):
    if spoil == "chown" and os.geteuid() != 0:
        pytest.skip("only root can give a file away")
    folder = tmp_path / "cache"
    assert "from the compiler" in stage("cache", folder)
    (entry,) = folder.iterdir()
    assert [path.stat().st_mode & 0o777 for path in (folder, entry)] == [0o700, 0o600]
    entry.chmod(0o666) if spoil == "chmod" else os.chown(entry, 12345, -1)
    assert "from the compiler" in stage("cache", folder)
    assert "from the disk" in stage("cache", folder)


def test_nvrtc_works_where_the_loader_does_not_know_the_toolkit(monkeypatch):
    monkeypatch.setenv("LD_LIBRARY_PATH", "")
    loader = re.search(r"/\S*/ld-linux\S*", output_of("ldd", STAGES))[0]
    assert ".entry" in stage("ptx", launcher=[loader, "--inhibit-cache"])


def test_processes_may_fill_one_cache_at_once(tmp_path):
    assert "from the compiler" in stage("cache", "/dev/null/cannot-be-made")
    environment = os.environ | {"REPRISE_CACHE": str(tmp_path / "new")}
    racing = [subprocess.Popen([STAGES, "cache"], env=environment) for _ in range(6)]
    assert [process.wait() for process in racing] == [0] * 6
    assert len(list((tmp_path / "new").iterdir())) == 1
    assert "from the disk" in stage("cache", tmp_path / "new")


@pytest.mark.gpu
def test_each_part_of_the_start_is_timed(reprise):
    result = reprise.case("jit", "--once", impls=["tuned"], startup="true", shape=64)
    parts = {"cold_compile", "disk_hit", "memory_hit", "launch"}
    assert {f"{part}_seconds" for part in parts} < set(result.runs["tuned"]["observables"])
