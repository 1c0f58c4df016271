"""A small and a large case of each function of reprise.kernels, and what one would call instead."""

import functools
import hashlib
import importlib.util
import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from scipy import integrate, sparse, spatial

import reprise

Call = Callable[[], Any]


@dataclass
class Contest:
    ours: Call
    rivals: dict[str, Call] = field(default_factory=dict)


@dataclass(frozen=True)
class Side:
    """NumPy's arrays on the CPU, or PyTorch's on the GPU."""

    device: Literal["cpu", "cuda"]

    @property
    def is_gpu(self) -> bool:
        return self.device == "cuda"

    @property
    def library(self) -> Any:
        return importlib.import_module("torch") if self.is_gpu else np

    def put(self, array: NDArray[Any]) -> Any:
        return self.library.asarray(array, device=self.device)

    def call(self, function: Callable[..., Any], *arguments: Any, **keywords: Any) -> Call:
        return functools.partial(function, *arguments, **keywords, device=self.device)

    def on_cpu(self, name: str, rival: Call) -> dict[str, Call]:
        return {} if self.is_gpu else {name: rival}


@dataclass(frozen=True)
class Case:
    function: str
    is_large: bool
    label: str
    prepare: Callable[[Side], Contest]
    needs_gpu: bool = False


CASES: list[Case] = []
Maker = Callable[[Side, int], Contest]


def cases(label: str, small: int, large: int) -> Callable[[Maker], None]:
    """Of the function that the maker is named after."""

    def register(make: Maker) -> None:
        for size in (small, large):
            prepare = functools.partial(lambda size, side: make(side, size), size)
            CASES.append(Case(make.__name__, size == large, label.format(f"{size:,}"), prepare))

    return register


def uniform(*shape: int) -> NDArray[np.float64]:
    return np.random.default_rng(0).random(shape)


def installed(module: str) -> Any:
    return importlib.import_module(module) if importlib.util.find_spec(module) else None


@cases("{} of FP32", 1000, 2**26)
def sum(side: Side, count: int) -> Contest:
    values = side.put(uniform(count).astype(np.float32))
    rival = {f"{side.library.__name__}.sum, in FP32": values.sum}
    return Contest(side.call(reprise.sum, values), rival)


@cases("{} of 32 x 32, FP64", 1, 1000)
def svd(side: Side, batch: int) -> Contest:
    a, library = side.put(uniform(batch, 32, 32)), side.library
    rival = {f"{library.__name__}.linalg.svd": lambda: library.linalg.svd(a, full_matrices=False)}
    return Contest(side.call(reprise.svd, a), rival)


@cases("{} of FP32, MT19937", 1000, 2**26)
def random(side: Side, count: int) -> Contest:
    out = side.put(np.empty(count, np.float32))
    twister = np.random.Generator(np.random.MT19937(1))
    rivals = side.on_cpu("NumPy's MT19937", lambda: twister.random(dtype=np.float32, out=out))
    if side.is_gpu:
        rivals["Tensor.uniform_, Philox"] = out.uniform_
        if cupy := installed("cupy"):
            rivals["cupy.random.random, XORWOW"] = lambda: cupy.random.random(count, np.float32)
    return Contest(side.call(reprise.random, seed=1, out=out), rivals)


@cases("{0} x {0}", 32, 2048)
def label_clusters(side: Side, length: int) -> Contest:
    bonds = uniform(2, length, length) < 0.5

    def by_scipy() -> Any:
        sites = np.arange(length**2, dtype=np.int32).reshape(length, length)
        edges = np.hstack([(sites[b], np.roll(sites, -1, k)[b]) for k, b in enumerate(bonds)])
        graph = sparse.coo_array((np.ones(edges.shape[1]), edges), shape=(sites.size, sites.size))
        return sparse.csgraph.connected_components(graph, directed=False)[1]

    ours = side.call(reprise.label_clusters, *side.put(bonds))
    return Contest(ours, side.on_cpu("SciPy's connected_components", by_scipy))


@cases("a x + sin(x) y, {} of FP32", 1000, 2**24)
def evaluate(side: Side, count: int) -> Contest:
    (x, y), library = side.put(uniform(2, count).astype(np.float32)), side.library
    ours = side.call(reprise.evaluate, "a*x + sin(x)*y", a=2.0, x=x, y=y)
    return Contest(ours, {f"{library.__name__}'s operators": lambda: 2 * x + library.sin(x) * y})


@cases("{} bytes", 2**14, 2**26)
def merkle_root(side: Side, count: int) -> Contest:
    data, leaf = uniform(count // 8).view(np.uint8), 4096

    def by_hashlib() -> bytes:
        level = [hashlib.sha256(b"\0" + row.tobytes()).digest() for row in data.reshape(-1, leaf)]
        while len(level) > 1:
            pairs = zip(level[::2], level[1::2], strict=True)
            level = [hashlib.sha256(b"\1" + left + right).digest() for left, right in pairs]
        return level[0]

    ours = side.call(reprise.merkle_root, side.put(data), leaf)
    return Contest(ours, side.on_cpu("hashlib", by_hashlib))


@cases("A driven spin of 1/2, {} periods", 2, 200)
def evolve_spin(side: Side, periods: int) -> Contest:
    larmor, rabi = 2 * math.pi * periods, 2.0

    def slope(t: float, state: NDArray[np.complex128]) -> Any:
        wx = rabi * math.cos(larmor * t)
        return -0.5j * np.array([[larmor, wx], [wx, -larmor]]) @ state

    def by_scipy() -> Any:
        return integrate.solve_ivp(slope, (0, 1), [1 + 0j, 0], "DOP853", rtol=1e-8).y[:, -1]

    ours = side.call(
        reprise.evolve_spin, f"{rabi}*cos({larmor}*t)", wz=larmor, duration=1, spin=0.5
    )
    return Contest(ours, side.on_cpu("SciPy's solve_ivp", by_scipy))


def heun_by_diffrax(diffrax: Any, side: Side, paths: int, steps: int, dt: float) -> Call:
    jax = importlib.import_module("jax")

    def solve(key: Any) -> Any:
        noise = diffrax.UnsafeBrownianPath((paths,), key)
        terms = diffrax.MultiTerm(
            diffrax.ODETerm(lambda t, x, _: x - x**3),
            diffrax.ControlTerm(lambda t, x, _: diagonal(jax.numpy.ones_like(x)), noise),
        )
        start, forward = jax.numpy.zeros(paths, "float32"), diffrax.ForwardMode()
        return diffrax.diffeqsolve(
            terms, diffrax.Heun(), 0, steps * dt, dt, start, adjoint=forward
        ).ys

    diagonal = importlib.import_module("lineax").DiagonalLinearOperator
    key = jax.device_put(jax.random.key(0), jax.devices(side.device)[0])
    return functools.partial(jax.jit(solve), key)


@cases("A double well, {} paths of 500 steps, FP32", 256, 2**16)
def solve_sde(side: Side, paths: int) -> Contest:
    steps, dt = 500, 0.01

    def by_numpy() -> NDArray[Any]:
        source, x = np.random.default_rng(0), np.zeros(paths, np.float32)
        for _ in range(steps):
            kick = math.sqrt(dt) * source.standard_normal(paths, np.float32)
            drift = x - x * x * x
            guess = x + drift * dt + kick
            x += (drift + guess - guess * guess * guess) * (dt / 2) + kick
        return x

    rivals = side.on_cpu("Heun's steps in NumPy", by_numpy)
    if diffrax := installed("diffrax"):
        rivals["diffrax.Heun"] = heun_by_diffrax(diffrax, side, paths, steps, dt)
    settings = {"paths": paths, "steps": steps, "dt": dt, "dtype": "f32"}
    return Contest(side.call(reprise.solve_sde, "x - x^3", 1, 0, **settings), rivals)


@cases("Ground state of {} Ising spins", 8, 16)
def tebd(side: Side, sites: int) -> Contest:
    def by_scipy() -> Any:
        states = np.arange(2**sites)
        walls = np.bitwise_count((states ^ states >> 1) % 2 ** (sites - 1)).astype(float)
        energy = sparse.diags_array(2 * walls - (sites - 1))
        for site in range(sites):
            energy -= sparse.coo_array((np.ones(len(states)), (states, states ^ 1 << site)))
        return sparse.linalg.eigsh(energy, 1, which="SA")[0][0]

    ours = side.call(reprise.tebd, "ising", sites, g=1.0)
    return Contest(ours, side.on_cpu("SciPy's eigsh, on all states", by_scipy))


def quench(side: Side, chi: int, sites: int = 64, steps: int = 60) -> Contest:
    """A Heisenberg chain from the Neel state. The rivals give their energy, as ours does."""
    dt, settings = 0.1, {"evolution": "real", "chi": chi, "steps": steps, "measure_every": steps}
    if not (torch := installed("torch")):
        return Contest(side.call(reprise.tebd, "xxz", sites, dt=dt, **settings))
    peer = importlib.import_module("qr_tebd")

    def by_qr(always_expand: bool) -> tuple[float, Any]:
        one = functools.partial(torch.eye, dtype=torch.complex128, device=side.device)
        # S . S is half of the swap, less a quarter.
        terms = (one(4)[[0, 2, 1, 3]] / 2 - one(4) / 4).expand(sites - 1, 4, 4)
        chain = peer.evolve(terms, one(2)[torch.arange(sites) % 2], dt, steps, chi, always_expand)
        return float(chain.expectations(terms).sum()), chain

    rivals: dict[str, Call] = {
        "QR in PyTorch, with bond expansion": lambda: by_qr(True),
        "The same, with none at full bonds": lambda: by_qr(False),
    }
    ours = side.call(reprise.tebd, "xxz", sites, dt=dt, cutoff=peer.CUTOFF, **settings)
    return Contest(ours, rivals)


CASES += [
    Case("tebd", True, f"A quench of 64 spins, chi {x}", functools.partial(quench, chi=x), x > 32)
    for x in (32, 256)
]


@cases("{} rays past a still black hole", 2, 1000)
def deflect_light(side: Side, rays: int) -> Contest:
    def bend(impact: float) -> float:
        """With u = 1 / r = nearest (1 - s^2), which takes the turning point's pole away."""
        nearest = np.sort(np.roots([2, -1, 0, impact**-2]).real)[1]

        def turn(s: float) -> float:
            u = nearest * (1 - s * s)
            return 4 * math.sqrt(nearest / (nearest + u - 2 * (nearest**2 + nearest * u + u * u)))

        return float(integrate.quad(turn, 0, 1)[0]) - math.pi

    ours = side.call(reprise.deflect_light, 6, 60, rays, spin=0)
    rival = side.on_cpu("SciPy's quad", lambda: [bend(b) for b in np.linspace(6, 60, rays)])
    return Contest(ours, rival)


def dna(*shape: int) -> NDArray[np.intp]:
    return (4 * uniform(*shape)).astype(np.intp)


def letters(bases: NDArray[np.intp]) -> str:
    return np.frombuffer(b"ACGT", np.uint8)[bases].tobytes().decode()


@cases("{} bases, a motif of 12", 1000, 10**7)
def scan_motifs(side: Side, count: int) -> Contest:
    bases, counts = dna(count), 1 + 20 * np.eye(4)[dna(12)]
    scores = np.log2(4 * counts / counts.sum(1, keepdims=True))

    def by_numpy() -> list[NDArray[np.intp]]:
        hits = []
        for strand in (scores, scores[::-1, ::-1]):
            total = np.zeros(count - len(strand) + 1)
            for place, row in enumerate(strand):
                total += row[bases[place : place + len(total)]]
            hits.append(np.flatnonzero(total >= 10))
        return hits

    ours = side.call(
        reprise.scan_motifs, letters(bases), counts, threshold=10, background="uniform"
    )
    return Contest(ours, side.on_cpu("Sliding sums in NumPy", by_numpy))


# No common library does the rest.


@cases("{} sequences of 100 bases", 30, 500)
def discover_motif(side: Side, count: int) -> Contest:
    peaks = [letters(row[:46]) + "TGACGTCA" + letters(row[46:]) for row in dna(count, 92)]
    return Contest(side.call(reprise.discover_motif, peaks, 8))


def mesh_scan(side: Side, pixels: int) -> tuple[Any, ...]:
    """A ball of 996 faces, and 16 views of it."""
    points = np.random.default_rng(0).standard_normal((500, 3))
    points /= np.linalg.norm(points, axis=1, keepdims=True)
    hull = spatial.ConvexHull(points)
    is_inward = np.linalg.det(points[hull.simplices]) < 0
    faces = np.where(is_inward[:, None], hull.simplices[:, ::-1], hull.simplices)
    geometry = {
        "type": "parallel3d",
        "ProjectionAngles": np.linspace(0, np.pi, 16, endpoint=False),
        **dict.fromkeys(("DetectorRowCount", "DetectorColCount"), pixels),
        **dict.fromkeys(("DetectorSpacingX", "DetectorSpacingY"), 2.5 / pixels),
    }
    return side.put(points), faces, geometry


@cases("996 faces, 16 views of {0} x {0}", 32, 512)
def project_mesh(side: Side, pixels: int) -> Contest:
    return Contest(side.call(reprise.project_mesh, *mesh_scan(side, pixels)))


@cases("996 faces, 16 views of {0} x {0}", 32, 512)
def project_mesh_gradient(side: Side, pixels: int) -> Contest:
    weights = side.put(uniform(pixels, 16, pixels).astype(np.float32))
    scan = mesh_scan(side, pixels)
    return Contest(side.call(reprise.project_mesh_gradient, *scan, weights=weights))


@cases("{0} x {0}, 2000 sweeps", 16, 256)
def swendsen_wang(side: Side, length: int) -> Contest:
    return Contest(
        side.call(reprise.swendsen_wang, (length, length), 0.3, sweeps=2000, correlations=False)
    )


@cases("{0} x {0}", 8, 32)
def population_annealing(side: Side, length: int) -> Contest:
    return Contest(side.call(reprise.population_annealing, length, 0.4))


@cases("{0} x {0}", 4, 12)
def multicanonical(side: Side, length: int) -> Contest:
    return Contest(side.call(reprise.multicanonical, length))


@cases("Ising, bond dimension {}", 8, 24)
def hotrg(side: Side, bond: int) -> Contest:
    return Contest(side.call(reprise.hotrg, "ising", 2.0, bond=bond))


@cases("Ground state on {0} x {0}", 64, 256)
def condensate(side: Side, points: int) -> Contest:
    return Contest(side.call(reprise.condensate, 10, 0, trap=1, shape=points, geometry="xy"))


@cases("{0} x {0}, 300 steps", 64, 1024)
def lattice_gas(side: Side, length: int) -> Contest:
    return Contest(side.call(reprise.lattice_gas, (length, length), 300))


def two_phases(side: Side) -> Any:
    return side.put((uniform(32, 32) < 0.3).astype(np.uint8))


@cases("32 x 32, {} walkers", 4096, 2**17)
def conductivity(side: Side, walkers: int) -> Contest:
    return Contest(side.call(reprise.conductivity, two_phases(side), [1, 3], walkers=walkers))


@cases("32 x 32, {} walkers", 2**14, 2**19)
def conduct_heat(side: Side, walkers: int) -> Contest:
    settings = {"time": 50, "voxel": 1, "initial": 0, "x_low": ("fixed", 100), "walkers": walkers}
    return Contest(side.call(reprise.conduct_heat, two_phases(side), [1, 3], [1, 1], **settings))


@cases("{0} x {0} pixels", 32, 512)
def trace_rays(side: Side, pixels: int) -> Contest:
    return Contest(side.call(reprise.trace_rays, pixels, pixels, spin=0.9))
