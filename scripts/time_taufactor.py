#!/usr/bin/env python3
"""Times reprise.conductivity beside TauFactor, for the tortuosity factor along one axis.

Both go from a NumPy array of a porous solid to the answer, on one device. TauFactor's criterion
is lowered until its true error is within each limit, and only that last run counts. We are given
the limit as our tolerance. It needs `pip install taufactor`.
"""

import argparse
import importlib
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

import reprise

Volume = NDArray[np.uint8]
LIMITS = (1e-2, 1e-3, 1e-4)
CRITERIA = np.geomspace(1, 1e-5, 11)


def between_spheres(side: int, radius: int = 6, porosity: float = 0.4) -> Volume:
    """1 in the space between overlapping spheres."""
    ball = np.argwhere(np.sum((np.indices([2 * radius + 1] * 3) - radius) ** 2, 0) <= radius**2)
    count = round(-np.log(porosity) * side**3 / len(ball))
    volume = np.ones([side] * 3, np.uint8)
    for corner in np.random.default_rng(1).integers(side, size=(count, 3)):
        volume[tuple(((ball + corner) % side).T)] = 0
    return volume


def ours(volume: Volume, device: str, tolerance: float) -> float:
    options: dict[str, Any] = {"boundary": "mirror", "axes": "z", "flux": False, "device": device}
    return float(reprise.conductivity(volume, [0, 1], tolerance=tolerance, **options).tortuosity_z)


def theirs(volume: Volume, device: str, criterion: float) -> float:
    solver = importlib.import_module("taufactor").Solver(volume, device=device)
    return float(solver.solve(iter_limit=20_000, verbose=False, conv_crit=criterion)[0])


def timed(call: Callable[[], float]) -> tuple[float, float]:
    start = time.perf_counter()
    return call(), time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cpu", choices=["cpu", "cuda"])
    parser.add_argument("--side", type=int, default=128, help="of a sample of spheres")
    parser.add_argument("--volume", help="a .npy file of 0 and 1, in place of that")
    parser.add_argument("--repeat", type=int, default=3, help="runs, of which the fastest counts")
    args = parser.parse_args()
    volume = np.load(args.volume).astype(np.uint8) if args.volume else between_spheres(args.side)
    exact = ours(volume, args.device, 1e-9)
    print(f"{volume.shape} on {args.device}: tau = {exact:.7g}")

    def best(call: Callable[[], float]) -> tuple[float, float]:
        values, seconds = zip(*(timed(call) for _ in range(args.repeat)), strict=True)
        return abs(values[0] / exact - 1), min(seconds)

    criteria = iter(CRITERIA)
    their_error, their_seconds = np.inf, np.inf
    print("limit   reprise: error  seconds   TauFactor: error  seconds   ratio")
    for limit in LIMITS:
        error, seconds = best(partial(ours, volume, args.device, limit))
        while their_error > limit and (criterion := next(criteria, None)):
            call = partial(theirs, volume, args.device, criterion)
            if abs(call() / exact - 1) <= limit:
                their_error, their_seconds = best(call)
        row = f"{their_error:18.1e} {their_seconds:8.3f} {their_seconds / seconds:7.1f}"
        print(
            f"{limit:.0e} {error:16.1e} {seconds:8.3f}",
            row if their_error <= limit else "  not reached",
        )


if __name__ == "__main__":
    main()
