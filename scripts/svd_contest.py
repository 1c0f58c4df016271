"""The cells of map_svd.py's sweep, and the contest in one of them."""

import functools
import itertools
import math
import os
import platform
import time
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

import reprise
from kernel_contests import Side, installed

Routine = Callable[[Any], Any]
OURS = "reprise.svd"
LIMIT = 30
# The range of the longer side over the shorter.
FORMS = {"square": (1, 1), "tall": (1.1, 16), "very tall": (16, 2**15), "wide": (1.1, 64)}
# The singular values, from their places between 0 and 1 and the unit roundoff.
SPECTRA: dict[str, Callable[[NDArray[Any], float], NDArray[Any]]] = {
    "condition 100": lambda place, u: 0.01**place,
    "decaying": lambda place, u: (u**0.75) ** place,
    "clustered": lambda place, u: np.where(place == 0, 1, 1e-3),
    "half rank": lambda place, u: np.where(place < 0.5, 1 - place, 0),
}
# A routine is given up when a part of the batch takes this many seconds.
PATIENCE = 0.5


@dataclass(frozen=True)
class Cell:
    seed: int
    index: int
    form: str
    batch: int
    m: int
    n: int
    dtype: str
    spectrum: str


@dataclass
class Entry:
    seconds: float | None = None
    is_measured: bool = False
    """By reprise.measure. A routine that is slow, or far behind, has its best of a few calls."""
    error_in_u: float | None = None
    is_wrong: bool = False
    left_out: str | None = None


def sweep(seed: int, elements: int, first: int = 0) -> Iterator[Cell]:
    """Sizes are even on a logarithmic scale, so any stretch of it is a sample of the whole."""
    for index in itertools.count(first):
        source = np.random.default_rng([seed, index])
        of_side, of_aspect, of_batch = source.random(3)
        form = list(FORMS)[source.integers(len(FORMS))]
        least, most = FORMS[form]
        widest = min(1024, math.isqrt(int(elements / least)))
        short = round(2 * (widest / 2) ** of_side)
        if source.random() < 0.4:  # Where kernels change their paths.
            short = min(2 ** round(math.log2(short)) + int(source.integers(2)), widest)
        most = min(most, elements / short**2, 2**20 / short)
        long = int(short * least * (most / least) ** of_aspect)
        room = max(1, min(elements // (long * short), 128 * elements // (long * short**2), 10**5))
        batch = 1 if source.random() < 0.2 else int(room ** math.sqrt(of_batch))
        m, n = (short, long) if form == "wide" else (long, short)
        dtype = str(source.choice(["float64", "float64", "float32", "complex64", "complex128"]))
        spectrum = str(source.choice(["normal", "normal", *SPECTRA]))
        yield Cell(seed, index, form, batch, m, n, dtype, spectrum)


def distinct_matrices(cell: Cell) -> NDArray[Any]:
    """Up to 64, which the batch repeats."""
    source, k = np.random.default_rng([cell.seed, cell.index, 1]), min(cell.m, cell.n)
    count = max(1, min(cell.batch, 64, 2**20 // (cell.m * cell.n)))

    def normal(rows: int, columns: int) -> NDArray[Any]:
        if "complex" in cell.dtype:
            return source.standard_normal((count, rows, 2 * columns)).view(np.complex128)
        return source.standard_normal((count, rows, columns))

    if cell.spectrum == "normal":
        return normal(cell.m, cell.n).astype(cell.dtype)
    values = SPECTRA[cell.spectrum](np.linspace(0, 1, k), float(np.finfo(cell.dtype).eps) / 2)
    u, v = (np.linalg.qr(normal(rows, k)).Q for rows in (cell.m, cell.n))
    return np.asarray((u * values) @ v.mT, cell.dtype)


def by_gram(library: Any, a: Any) -> tuple[Any, Any, Any]:
    if a.shape[-2] < a.shape[-1]:
        u, s, vh = by_gram(library, a.mT)
        return vh.mT, s, u.mT
    squares, v = library.linalg.eigh(a.mT.conj() @ a)
    s, v = library.flip(abs(squares), (-1,)) ** 0.5, library.flip(v, (-1,))
    return a @ (v / s[..., None, :]), s, v.mT.conj()


def peers_of(cell: Cell, side: Side) -> dict[str, Routine]:
    peers: dict[str, Routine] = {
        "eigh of the Gram matrix": functools.partial(by_gram, side.library)
    }
    torch = installed("torch")
    if not side.is_gpu:
        peers["numpy.linalg.svd"] = functools.partial(np.linalg.svd, full_matrices=False)
        if torch:
            peers["torch.linalg.svd"] = lambda a: torch.linalg.svd(torch.from_numpy(a), False)
        return peers
    # gesvda may not return on ill-conditioned input.
    is_mild = cell.spectrum in ("normal", "condition 100")
    for driver in ["gesvdj", "gesvd"] + ["gesvda"] * is_mild:
        peers[driver] = functools.partial(torch.linalg.svd, full_matrices=False, driver=driver)
    return peers


def error_in_u(a: NDArray[Any], values: NDArray[Any], factors: list[NDArray[Any]]) -> float:
    """The largest of the four measures of docs/workloads/svd.md. It is NaN if any is."""

    def norm(matrices: NDArray[Any]) -> Any:
        return abs(matrices).sum(-2).max(-1)

    u, s, vh = (each.astype(np.promote_types(each.dtype, np.float64)) for each in factors)
    (m, n), k = a.shape[1:], min(a.shape[1:])
    measures = [
        norm(a - (u * s[:, None]) @ vh) / (n * norm(a)),
        norm(np.eye(k) - u.mT.conj() @ u) / m,
        norm(np.eye(k) - vh @ vh.mT.conj()) / n,
        np.linalg.norm(s - values, axis=1) / (k * np.linalg.norm(values, axis=1)),
    ]
    return float(np.max(measures) / (float(np.finfo(a.dtype).eps) / 2))


def try_out(routine: Routine, a: Any, side: Side, error_of: Callable[[Any], float]) -> Entry:
    """On growing parts of the batch, so that one call a matrix cannot take minutes."""

    def call(count: int) -> tuple[Any, float]:
        began = time.perf_counter()
        factors = routine(a[:count])
        if side.is_gpu:
            side.library.cuda.synchronize()
        return factors, time.perf_counter() - began

    try:
        for count in [4**power for power in range(10) if 4**power < len(a)]:
            # The first call of a kind loads its kernels.
            if call(count)[1] > PATIENCE and call(count)[1] > PATIENCE:
                return Entry(left_out=f"over {PATIENCE} s for {count} of them")
        factors, seconds = call(len(a))
        error = error_of(factors)
        if seconds < 4 * PATIENCE:
            seconds = min(seconds, call(len(a))[1], call(len(a))[1])
    except (ValueError, RuntimeError) as refusal:
        return Entry(is_wrong=True, left_out=str(refusal).partition("\n")[0][:80])
    if error <= LIMIT:
        return Entry(seconds, error_in_u=error)
    if not math.isfinite(error):
        return Entry(seconds, is_wrong=True, left_out="not finite")
    return Entry(seconds, error_in_u=error, is_wrong=True, left_out=f"{error:.2g} u")


@np.errstate(all="ignore")
def contest(cell: Cell, side: Side) -> dict[str, dict[str, Any]]:
    distinct = distinct_matrices(cell)
    values = np.linalg.svdvals(distinct.astype(np.promote_types(cell.dtype, np.float64)))
    which = np.arange(cell.batch) % len(distinct)
    a = side.put(distinct)[side.put(which)]

    def error_of(factors: Any) -> float:
        """Of the batch's end, which has each distinct matrix once."""
        end = slice(-len(distinct), None)
        parts = [each[end] for each in factors]
        on_host = [x if isinstance(x, np.ndarray) else x.numpy(force=True) for x in parts]
        return error_in_u(distinct[which[end]], values[which[end]], on_host)

    ours = functools.partial(reprise.svd, device=side.device)
    routines: dict[str, Routine] = {OURS: ours, **peers_of(cell, side)}
    entries = {name: try_out(routine, a, side, error_of) for name, routine in routines.items()}
    times = {name: e.seconds for name, e in entries.items() if e.seconds and not e.left_out}
    best = min((seconds for name, seconds in times.items() if name != OURS), default=0)
    for name, seconds in times.items():
        if (name == OURS or seconds <= 2 * best) and seconds < PATIENCE:
            entries[name].seconds = reprise.measure(routines[name], a, energy=False).wall_seconds
            entries[name].is_measured = True
    return {name: asdict(entry) for name, entry in entries.items()}


def machine(side: Side) -> str:
    torch = installed("torch")
    cores = f"{len(os.sched_getaffinity(0))} {platform.machine()} cores"
    name = torch.cuda.get_device_name() if side.is_gpu else cores
    return f"{name}, NumPy {np.__version__}" + (f", PyTorch {torch.__version__}" if torch else "")
