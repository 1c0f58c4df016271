"""Times one kernel as a C library and in each framework, and prints the ratios as a table.

It needs a GPU, nvcc and all five frameworks. Triton, CuPy and Numba compile their own text of the
kernel. PyTorch and JAX have no such language, so they launch the library's.
"""

import ctypes
import functools
import importlib
import json
import os
import runpy
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

import reprise

os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
cupy, cuda, jax, torch = map(importlib.import_module, ("cupy", "numba.cuda", "jax", "torch"))

ROOT = Path(__file__).resolve().parent.parent
PORTS = ROOT / "tests/python/ports"
SIZES = [3_000_000, 2**23, 2**25]

Function = Callable[[Any, int], Any]


def run_command(folder: Path, *arguments: str) -> None:
    subprocess.run(
        [ROOT / "build/reprise", *arguments, "-o", "report.json"],
        cwd=folder,
        env=os.environ | {"REPRISE_PYTHON": sys.executable},
        stdout=sys.stderr,
        check=True,
    )


def build_library(folder: Path) -> ctypes.CDLL:
    flags = ["-O3", "-arch=native", "-shared", "-Xcompiler=-fPIC", "-w", f"-I{ROOT}"]
    flags.append(f"-I{jax.ffi.include_dir()}")
    sources = [PORTS / "scale.cu", PORTS / "scale_for_jax.cu"]
    subprocess.run(["nvcc", *flags, "-o", folder / "scale.so", *sources], check=True)
    return ctypes.CDLL(str(folder / "scale.so"))


def seconds_of_library(folder: Path) -> list[float]:
    spec = json.loads((PORTS / "scale.json").read_text())
    spec |= {"reference": f"{PORTS}/in_numpy.py:scale", "port": "./scale.so", "sizes": {"n": SIZES}}
    (folder / "spec.json").write_text(json.dumps(spec))
    run_command(folder, "run", "--suite=spec.json", "--no-energy", "--no-baselines")
    cases = json.loads((folder / "report.json").read_text())["cases"]
    return [case["runs"][-1]["seconds"]["median"] for case in cases]


def contestants(library: ctypes.CDLL) -> dict[str, tuple[Function, Callable[[Any], Any]]]:
    """Each framework's function, and how an array gets to its GPU."""

    def in_torch(x: Any, n: int) -> Any:
        y = torch.empty_like(x)
        words = x.data_ptr(), y.data_ptr(), n, torch.cuda.current_stream().cuda_stream
        if library.launch_scale(*map(ctypes.c_void_p, words)) != 0:
            raise RuntimeError("the launch failed")
        return y

    def in_jax(x: Any, n: int) -> Any:
        return jax.ffi.ffi_call("scale", jax.ShapeDtypeStruct((n,), x.dtype))(x)

    def port(framework: str) -> Any:
        return runpy.run_path(str(PORTS / f"in_{framework}.py"))["scale"]

    jax.ffi.register_ffi_target("scale", jax.ffi.pycapsule(library.scale_for_jax), platform="CUDA")
    tensor = functools.partial(torch.tensor, device="cuda")
    return {
        "Triton": (port("triton"), tensor),
        "CuPy": (port("cupy"), cupy.asarray),
        "PyTorch": (in_torch, tensor),
        "Numba": (port("numba"), cuda.to_device),
        "JAX": (jax.jit(in_jax, static_argnums=1), jax.device_put),
    }


def print_row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        start = time.monotonic()
        run_command(folder, "validate", "reduce", f"--port={PORTS}/in_triton.py:total")
        print(f"The whole verdict on a Triton sum took {time.monotonic() - start:.0f} s.\n")

        library = build_library(folder)
        bases = seconds_of_library(folder)
        print_row("Code", *(f"{size:,} values" for size in SIZES))
        print_row("---", *["--:"] * len(SIZES))
        print_row("C library", *(f"{base * 1e6:.1f} us" for base in bases))
        inputs = [np.random.default_rng(1).random(size, np.float32) for size in SIZES]
        for framework, (scale, upload) in contestants(library).items():
            cells = []
            for x, base in zip(inputs, bases, strict=True):
                found = reprise.measure(scale, upload(x), x.size, energy=False)
                reprise.assert_agree(found.result, 2 * x)
                cells.append(f"{found.seconds / base:.3f}")
                print(framework, found, file=sys.stderr)
            print_row(framework, *cells)


if __name__ == "__main__":
    main()
