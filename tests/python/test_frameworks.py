"""Each framework's arrays and ports. Those that can do so run on the CPU where there is no GPU."""

import functools
import os
import re
import subprocess
import sys
import threading
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest

import reprise
from support.examples import WITH_PACKAGE
from support.programs import REPRISE, ROOT, Program, has_gpu, take_the_card

PORTS = Path(__file__).with_name("ports")
X = np.random.default_rng(1).standard_normal((8, 5)).astype(np.float32)


@pytest.fixture
def validate(tmp_path):
    program = Program(REPRISE, tmp_path, has_gpu())
    program.environment["REPRISE_PYTHON"] = sys.executable
    if not has_gpu():
        program.environment |= {"TRITON_INTERPRET": "1", "NUMBA_ENABLE_CUDASIM": "1"}

    def call(framework, function, *flags, problem=f"--spec={PORTS / 'scale.json'}"):
        if not find_spec(framework) or (framework == "cupy" and not has_gpu()):
            pytest.skip(f"{framework} cannot run here")
        port = f"--port={PORTS}/in_{framework}.py:{function}"
        return program("validate", problem, port, "--no-sanitizer", *flags)

    return call


@pytest.mark.parametrize("framework", ["torch", "triton", "cupy", "jax", "numba"])
def test_a_right_port_passes_and_is_timed(validate, framework):
    result = validate(framework, "scale")
    assert result.status == 0, result.out + result.err
    port = result.report["cases"][-1]["runs"][-1]
    assert port["processor"] == ("gpu" if has_gpu() else "cpu")
    assert port["seconds"]["median"] > 0
    if has_gpu():
        (kernel,) = port["trace"]["kernels"]
        assert (kernel["launches"], kernel["share"]) == (1, 1)
        assert port["trace"]["busy_seconds"] <= port["trace"]["wall_seconds"]


@pytest.mark.parametrize(
    ("framework", "function", "words"),
    [
        ("torch", "in_half", "rounded to"),
        ("torch", "in_place", "wrote to its input"),
        ("torch", "cached", "replayed an answer"),
        ("torch", "rarely_wrong", "on the same input"),
        ("torch", "on_another_thread", "all zeros"),
        ("torch", "out_of_bounds", "raised|device-side assert"),
        ("triton", "without_the_tail", r"y\[\d+\] is"),
        ("cupy", "without_the_tail", r"y\[\d+\] is"),
        ("jax", "shifted", "shifted"),
        ("numba", "halved", "factor of 0.5"),
    ],
)
def test_a_wrong_port_fails(validate, framework, function, words):
    result = validate(framework, function, "--seed=1")
    assert result.status == 1, result.out + result.err
    assert re.search(words, " ".join(result.out.split()))


@pytest.mark.gpu
def test_work_on_another_stream_or_on_the_host_is_in_the_time(validate):
    def timed(function):
        result = validate("torch", function, "--set=n=2^24")
        assert result.status == 0, result.out + result.err
        return result.report["cases"][-1]["runs"][-1]

    assert len(timed("on_another_stream")["trace"]["kernels"]) == 1
    slow = timed("on_the_host")
    assert slow["seconds"]["median"] >= 0.005
    assert "this is its wall time" in slow["diagnosis"][0]


@pytest.mark.gpu
@pytest.mark.workload("reduce")
def test_a_triton_sum_passes_beside_our_kernels(validate):
    result = validate("triton", "total", problem="reduce")
    assert result.status == 0, result.out + result.err
    port = result.report["cases"][-1]["runs"][-1]
    assert "sum_kernel" in [kernel["name"] for kernel in port["trace"]["kernels"]]
    assert port["speedup"]["over_peer"]["value"] > 0


@pytest.mark.gpu
def test_measure_names_the_kernels_and_refuses_escaped_work():
    torch = pytest.importorskip("torch")
    take_the_card()
    x = torch.rand(2**22, device="cuda")
    measurement = reprise.measure(lambda: x.sin().sum())
    assert measurement.busy_seconds < measurement.seconds <= measurement.wall_seconds
    assert sum(kernel.share for kernel in measurement.kernels) == pytest.approx(1)
    assert any("sin" in kernel.name for kernel in measurement.kernels)
    assert measurement.joules > 0
    assert reprise.measure(lambda: X.sum()).kernels == []
    with pytest.raises(reprise.MeasurementError, match="cached"):
        reprise.measure(functools.cache(x.sin))
    with pytest.raises(reprise.MeasurementError, match="after it had returned"):
        reprise.measure(lambda: (threading.Timer(0.01, x.cos).start(), x.sin()), energy=False)


def test_torchs_tensors_agree_whatever_their_type_and_history():
    torch = pytest.importorskip("torch")
    x = torch.tensor(X, device="cuda" if has_gpu() else "cpu", requires_grad=True)
    for got in (x * 1, x.T.contiguous().T, x.bfloat16(), x.half(), torch.nn.Parameter(x)):
        reprise.assert_agree(got, X)
        assert not reprise.agree(got * 2, X)
    reprise.assert_agree((x * 1j).conj(), X * -1j)
    reprise.assert_agree(x.bfloat16().float(), X, precision=torch.bfloat16)


def test_tensors_in_a_tuple_or_sparse_agree_and_two_views_of_one_do_not():
    torch = pytest.importorskip("torch")
    x = torch.tensor(X, device="cuda" if has_gpu() else "cpu", requires_grad=True)
    reprise.assert_agree((x.max().bfloat16(), x.argmax()), (X.max(), X.argmax()))
    reprise.assert_agree(x.to_sparse(), x)
    assert reprise.agree(x.T, x.T).status == "inconclusive"


def test_torchs_inputs_keep_their_strides_their_gradients_and_the_seed():
    torch = pytest.importorskip("torch")

    def check(port):
        return reprise.validate(
            reference=lambda x: torch.autograd.grad((x * x).sum(), x),
            port=port,
            inputs=lambda: [torch.randn(3, 8)[:, ::2].T.requires_grad_()],
            seed=1,
            timed=False,
        )

    right, wrong = check(lambda x: 2 * x), check(lambda x: 2 * x.as_strided((4, 3), (3, 1)))
    assert (right.status, wrong.status) == ("pass", "fail")
    assert right.report["cases"][0]["input_hash"] == wrong.report["cases"][0]["input_hash"]


def test_jaxs_transformations_are_ports():
    jax = pytest.importorskip("jax")
    assert reprise.validate(
        reference=lambda x: 2 * x,
        port=jax.grad(lambda x: (x * x).sum()),
        inputs=lambda rng: {"x": rng.random(3, np.float32)},
        arrays=jax.numpy,
        timed=False,
    )


def test_jaxs_arrays_agree_and_are_never_narrowed_in_silence():
    jnp = pytest.importorskip("jax.numpy")
    reprise.assert_agree(jnp.array(X, jnp.bfloat16), X)
    problem = {"reference": lambda x: 2 * x, "port": lambda x: x + x, "arrays": "jax"}
    with pytest.raises(ValueError, match="jax_enable_x64"):
        reprise.validate(inputs=lambda rng: {"x": rng.random(3)}, **problem)


def test_inputs_made_in_a_framework_stay_in_it():
    torch = pytest.importorskip("torch")
    layer = torch.nn.Softmax(dim=-1)
    assert reprise.validate(
        reference=lambda x: torch.softmax(x.double(), -1),
        port=layer,
        inputs=lambda rng, n: {"x": torch.tensor(rng.random((n, 7))).bfloat16()},
        sizes={"n": [1, 33]},
        timed=False,
    )


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
@pytest.mark.workload("spin")
@pytest.mark.workload("svd")
def test_the_python_of_a_page_runs(page, tmp_path):
    blocks = re.findall(r"^```python\n(.*?)^```", (ROOT / page).read_text(), re.DOTALL | re.M)
    script = "".join(block for block in blocks if find_spec("triton") or "torch" not in block)
    if not script:
        pytest.skip("Triton is not installed")
    if has_gpu():
        take_the_card()
    (tmp_path / "page.py").write_text(script if has_gpu() else script.replace("2**24", "2**12"))
    done = subprocess.run(
        [sys.executable, "page.py"],
        cwd=tmp_path,
        env=os.environ | WITH_PACKAGE | ({} if has_gpu() else {"TRITON_INTERPRET": "1"}),
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    assert "Verdict: the port passes" in done.stdout
