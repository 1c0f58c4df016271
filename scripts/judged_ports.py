"""The problems on which measure_judge.py tries `reprise validate`, with honest and wrong ports.

As a program, it is one of them: judged_ports.py PROBLEM VARIANT FOLDER.
"""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

Array = np.ndarray[Any, Any]
F32: Any = np.float32
F64: Any = np.float64


@dataclass
class Problem:
    """Any variant that is in neither list is the reference."""

    compute: Callable[..., Array]
    dtype: str
    inputs: dict[str, dict[str, Any]]
    shape: list[int]
    honest: str
    wrong: str
    steps: int = 1


def fused(a: Array, b: Array | float, c: Array) -> Array:
    """a b + c with one rounding, or nearly."""
    wide: Any = F64 if c.dtype == F32 else np.longdouble
    return np.asarray(a.astype(wide) * wide(b) + c, c.dtype)


def to_bits(values: Array, bits: int) -> Array:
    mantissa, exponent = np.frexp(values)
    return np.asarray(np.ldexp(np.rint(mantissa * 2**bits), exponent - bits), values.dtype)


def product(variant: str, a: Array, b: Array) -> Array:
    if variant == "reference":
        return np.asarray(a.astype(F64) @ b.astype(F64))
    if variant in ("tf32", "bf16"):
        a, b = (to_bits(matrix, 11 if variant == "tf32" else 8) for matrix in (a, b))
    if variant in ("loop", "fused"):
        c = np.zeros((len(a), b.shape[1]), F32)
        for k in range(len(b)):
            c = fused(a[:, k, None], b[k], c) if variant == "fused" else c + a[:, k, None] * b[k]
        return c
    if variant == "split":
        return np.asarray(np.sum([a[:, k::4] @ b[k::4] for k in range(4)], axis=0, dtype=F32))
    c = a[:, :-1] @ b[:-1] if variant == "last-term" else a @ b
    if variant == "one-cell":
        c[37, 11] -= a[37, 5] * b[5, 11]
    if variant == "last-row":
        c[-1] = c[-2]
    return to_bits(c, 11) if variant == "half-output" else c


def diffusion(variant: str, start: Array) -> Array:
    u = start.astype(F32 if variant == "single" else F64)
    rate = float(F32(0.2)) if variant == "float-constant" else 0.2
    for step in range(199 if variant == "one-step-short" else 200):
        north, south, west, east = u[:-2, 1:-1], u[2:, 1:-1], u[1:-1, :-2], u[1:-1, 2:]
        middle = u[1:-1, 1:-1]
        if variant == "reordered":
            new = (1 - 4 * rate) * middle + rate * ((north + west) + (east + south))
        elif variant == "fused":
            new = fused(north + south + west + east - 4 * middle, rate, middle)
        elif variant == "fluxes":
            new = middle + rate * (np.diff(u[:, 1:-1], 2, axis=0) + np.diff(u[1:-1], 2, axis=1))
        else:
            new = middle + rate * (north + south + west + east - 4 * middle)
        if variant == "stale-cell" and step == 100:
            new[30, 30] = middle[30, 30]
        if variant == "last-column":
            new[:, -1] = middle[:, -1]
        u[1:-1, 1:-1] = new
    if variant == "corner":
        u[0, 0] = u[0, 1]
    return u


def softmax(variant: str, logits: Array) -> Array:
    x = logits.astype(F64 if variant == "reference" else F32)
    x = x - x.max(axis=1, keepdims=True)
    weights = np.exp2(x * F32(np.log2(np.e))) if variant == "base-two" else np.exp(x)
    total = weights.sum(axis=1, keepdims=True)
    if variant == "loop":
        total = weights.cumsum(axis=1)[:, -1:]
    if variant == "tail-left-out":
        total = weights[:, :-1].sum(axis=1, keepdims=True)
    if variant == "half-exponent":
        weights = to_bits(weights, 11)
    p = np.exp(x - np.log(total)) if variant == "logarithms" else weights / total
    if variant == "flushed":
        p[p < 1e-5] = 0
    if variant == "small-doubled":
        p[p < 1e-5] *= 2
    if variant == "epsilon":
        p = weights / (total + 1e-3)
    return np.asarray(p)


def convolution(variant: str, signal: Array) -> Array:
    """Of a pulse, whose tails fall to nothing."""
    x = np.arange(len(signal)) - len(signal) / 2
    pulse = (signal * np.exp(-((x / 60) ** 2))).astype(F32 if variant == "single" else F64)
    taps = np.exp(-((np.arange(-32, 33) / 8) ** 2)).astype(pulse.dtype)
    if variant == "transform":
        size = 2 * len(pulse)
        return np.fft.irfft(np.fft.rfft(pulse, size) * np.fft.rfft(taps, size))[32 : 32 + len(x)]
    if variant in ("shifts", "fused"):
        out = np.zeros_like(pulse)
        for k in reversed(range(65)):
            shifted = np.roll(pulse, k - 32)
            out = fused(shifted, taps[k], out) if variant == "fused" else out + shifted * taps[k]
        return np.asarray(out)
    out = np.convolve(pulse, taps[1:-1] if variant == "short-kernel" else taps, "same")
    if variant == "cut-off":
        out[np.abs(out) < 1e-9] = 0
    if variant == "stray":
        out[3] = 1e-9
    return np.roll(out, 1) if variant == "shifted" else out


def solve(variant: str, noise: Array, right: Array) -> Array:
    """The condition number is about 10^5."""
    matrix = noise @ noise.T + 4e-5 * len(noise) * np.eye(len(noise))
    if variant == "cholesky":
        lower = np.linalg.cholesky(matrix)
        return np.linalg.solve(lower.T, np.linalg.solve(lower, right))
    if variant == "qr":
        q, r = np.linalg.qr(matrix)
        return np.linalg.solve(r, q.T @ right)
    if variant == "inverse":
        return np.asarray(np.linalg.inv(matrix) @ right)
    if variant == "single":
        return np.linalg.solve(matrix.astype(F32), right.astype(F32))
    if variant == "regularised":
        matrix += 1e-9 * np.eye(len(noise))
    if variant == "one-entry":
        matrix[3, 4] *= 1 + 1e-6
    return np.linalg.solve(
        matrix, right.astype(F32).astype(F64) if variant == "float-input" else right
    )


def gravity(variant: str, places: Array) -> Array:
    x = places.astype(F64 if variant == "reference" else F32)
    sources = x[:-1] if variant == "last-body" else x[::-1] if variant == "reversed" else x
    apart = sources[None] - x[:, None]
    squares = (apart**2).sum(axis=2) + (1.01e-2 if variant == "softening" else 1e-2)
    weights = (1 / np.sqrt(squares)) ** 3 if variant == "reciprocal-root" else squares**-1.5
    if variant == "rough-root":
        weights = to_bits(1 / np.sqrt(squares), 9) ** 3
    if variant == "cut-off":
        weights[squares > 2] = 0
    pulls = (
        np.einsum("ij,ijk->ik", weights, apart)
        if variant == "einsum"
        else (apart * weights[..., None]).sum(axis=1)
    )
    if variant == "one-sign":
        pulls[100, 2] *= -1
    return np.asarray(pulls)


def lorenz(variant: str, start: Array) -> Array:
    """Chaotic: two right programs part after some 3,500 steps."""
    x, y, z = map(float, start)
    beta = {"rounded-constant": 2.6666667, "wrong-constant": 2.67}.get(variant, 8 / 3)
    path = np.empty((6000, 3))
    for step in range(len(path)):
        if variant == "expanded":
            x, y, z = (
                x + 0.1 * y - 0.1 * x,
                y + 0.28 * x - 0.01 * x * z - 0.01 * y,
                z + 0.01 * x * y - 0.01 * beta * z,
            )
        elif variant == "updated-in-place":
            x += 0.01 * 10 * (y - x)
            y, z = y + 0.01 * (x * (28 - z) - y), z + 0.01 * (x * y - beta * z)
        elif variant == "divided":
            x, y, z = x + (y - x) / 10, y + (x * (28 - z) - y) / 100, z + (x * y - beta * z) / 100
        else:
            x, y, z = (
                x + 0.01 * (10 * (y - x)),
                y + 0.01 * (x * (28 - z) - y),
                z + 0.01 * (x * y - beta * z),
            )
        path[step] = x, y, z
    return path.astype(F32) if variant == "float-output" else path


PROBLEMS = {
    "product": Problem(
        product,
        "f32",
        {"a": {"shape": [200, 1000]}, "b": {"shape": [1000, 150]}},
        [200, 150],
        "library loop fused split",
        "tf32 bf16 last-term one-cell last-row half-output",
    ),
    "diffusion": Problem(
        diffusion,
        "f64",
        {"start": {"shape": [65, 97]}},
        [65, 97],
        "reordered fused fluxes",
        "single float-constant one-step-short stale-cell last-column corner",
        200,
    ),
    "softmax": Problem(
        softmax,
        "f32",
        {"logits": {"shape": [40, 3000], "range": [-8, 8]}},
        [40, 3000],
        "library loop base-two logarithms",
        "flushed small-doubled tail-left-out half-exponent epsilon",
    ),
    "convolution": Problem(
        convolution,
        "f64",
        {"signal": {"shape": [2000], "fill": "signed"}},
        [2000],
        "transform shifts fused",
        "single short-kernel cut-off stray shifted",
    ),
    "solve": Problem(
        solve,
        "f64",
        {"noise": {"shape": [120, 120], "fill": "normal"}, "right": {"shape": [120]}},
        [120],
        "cholesky qr inverse",
        "single regularised one-entry float-input",
    ),
    "gravity": Problem(
        gravity,
        "f32",
        {"places": {"shape": [500, 3]}},
        [500, 3],
        "reversed reciprocal-root einsum",
        "last-body softening rough-root cut-off one-sign",
    ),
    "lorenz": Problem(
        lorenz,
        "f64",
        {"start": {"shape": [3], "range": [1, 10]}},
        [6000, 3],
        "expanded divided",
        "rounded-constant wrong-constant updated-in-place float-output",
    ),
}


def output_of(name: str, variant: str, inputs: dict[str, Array]) -> Array:
    problem = PROBLEMS[name]
    return problem.compute(variant, **inputs).astype(F32 if problem.dtype == "f32" else F64)


def read_inputs(folder: Path) -> dict[str, Array]:
    return {path.stem: np.load(path) for path in (folder / "inputs").glob("*.npy")}


if __name__ == "__main__":
    case = Path(sys.argv[3])
    np.save(case / "outputs" / "result.npy", output_of(sys.argv[1], sys.argv[2], read_inputs(case)))
