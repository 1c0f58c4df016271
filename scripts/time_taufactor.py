#!/usr/bin/env python3
"""Times reprise.conductivity beside TauFactor, for the tortuosity factor along one axis.

Both go from a NumPy array of a porous solid to the answer, on one device. Each is given ever
more work until its true error is within a limit, so neither pays for a cautious stopping rule.
It needs `pip install taufactor`.
"""

import argparse
import contextlib
import importlib
import time
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

import reprise

Volume = NDArray[np.uint8]
Attempts = Iterator[tuple[float, float]]  # Ever better values, each with its seconds.
Clock = Callable[[], float]
LIMITS = (1e-2, 1e-3, 1e-4)
TOLERANCES = np.geomspace(1e-1, 1e-5, 9)
SWEEPS = range(100, 20_001, 100)  # TauFactor works out tau after every hundredth.


def between_spheres(side: int, radius: int = 6, porosity: float = 0.4) -> Volume:
    """1 in the space between overlapping spheres."""
    ball = np.argwhere(np.sum((np.indices([2 * radius + 1] * 3) - radius) ** 2, 0) <= radius**2)
    count = round(-np.log(porosity) * side**3 / len(ball))
    volume = np.ones([side] * 3, np.uint8)
    for corner in np.random.default_rng(1).integers(side, size=(count, 3)):
        volume[tuple(((ball + corner) % side).T)] = 0
    return volume


def tortuosity(volume: Volume, device: str, tolerance: float) -> float:
    options: dict[str, Any] = {"boundary": "mirror", "axes": "z", "flux": False, "device": device}
    return float(reprise.conductivity(volume, [0, 1], tolerance=tolerance, **options).tortuosity_z)


def ours(volume: Volume, device: str, clock: Clock) -> Attempts:
    for tolerance in TOLERANCES:
        start = clock()
        yield tortuosity(volume, device, tolerance), clock() - start


def theirs(volume: Volume, device: str, clock: Clock) -> Attempts:
    taufactor = importlib.import_module("taufactor")
    start = clock()
    solver = taufactor.Solver(volume, device=device)
    for sweeps in SWEEPS:
        with contextlib.redirect_stdout(None):
            solver.solve(iter_limit=sweeps, verbose=False, conv_crit=0)
        yield float(solver.tau[0]), clock() - start


def first_within_limits(attempts: Attempts, exact: float) -> list[tuple[float, float]]:
    """The error and the seconds, by limit."""
    reached: list[tuple[float, float]] = []
    for tau, seconds in attempts:
        error = abs(tau / exact - 1)
        reached += [(error, seconds) for limit in LIMITS[len(reached) :] if error <= limit]
        if len(reached) == len(LIMITS):
            break
    return reached + [(np.nan, np.nan)] * (len(LIMITS) - len(reached))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cpu", choices=["cpu", "cuda"])
    parser.add_argument("--side", type=int, default=128, help="of a sample of spheres")
    parser.add_argument("--volume", help="a .npy file of 0 and 1, in place of that")
    parser.add_argument("--cpu-time", action="store_true", help="for one core of a busy machine")
    args = parser.parse_args()
    volume = np.load(args.volume).astype(np.uint8) if args.volume else between_spheres(args.side)
    exact = tortuosity(volume, args.device, 1e-9)
    print(f"{volume.shape} on {args.device}: tau = {exact:.7g}")
    clock = time.process_time if args.cpu_time else time.perf_counter
    next(theirs(volume, args.device, clock))  # To warm it up, as we are.
    sides = [first_within_limits(way(volume, args.device, clock), exact) for way in (ours, theirs)]
    print("limit   reprise: error  seconds   TauFactor: error  seconds   ratio")
    for limit, own, other in zip(LIMITS, *sides, strict=True):
        cells = f"{own[0]:16.1e} {own[1]:8.3f} {other[0]:18.1e} {other[1]:8.3f}"
        print(f"{limit:.0e} {cells} {other[1] / own[1]:7.1f}")


if __name__ == "__main__":
    main()
