"""Finds the critical points of the 3D Ising and XY models, where the moment ratios of lattices of
different sizes cross, and plots the curves. Needs NumPy and Matplotlib."""

import argparse
import itertools
from dataclasses import dataclass

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from numpy.typing import NDArray

import reprise

Curve = NDArray[np.float64]
TEMPERATURES = 7
RESAMPLES = 1000


@dataclass
class Model:
    name: str
    title: str
    betas: tuple[float, float]
    published: float


MODELS = [
    Model("ising", "3D Ising", (0.2200, 0.2235), 0.221654626),
    Model("xy", "3D XY", (0.4490, 0.4590), 0.454165),
]


@dataclass
class Scan:
    size: int
    betas: Curve
    ratios: Curve
    errors: Curve


def run_scan(options: argparse.Namespace, model: Model, size: int) -> Scan:
    rows = reprise.swendsen_wang(
        (size, size, size),
        model.betas[0],
        model=model.name,
        beta_to=model.betas[1],
        temperatures=TEMPERATURES,
        runs=options.runs,
        sweeps=options.sweeps,
        correlations=False,
        seed=size,
    ).tables["scan"]
    return Scan(size, rows["beta"], rows["moment_ratio"], rows["moment_ratio_error"])


def crossing(small: Scan, large: Scan) -> tuple[float, float]:
    """Where the curves' difference is zero, with an error by resampling. A large lattice's curve
    bends too much for one fit, so a cubic goes through the four points around the crossing."""
    errors = np.hypot(small.errors, large.errors)
    difference = large.ratios - small.ratios
    first = int(np.clip(np.count_nonzero(difference > 0) - 2, 0, TEMPERATURES - 4))
    near = slice(first, first + 4)
    centre = small.betas[near].mean()

    def root(curve: Curve) -> float:
        roots = np.roots(np.polyfit(small.betas[near] - centre, curve[near], 3))
        return float(centre + min(roots[np.isreal(roots)].real, key=abs))

    noise = np.random.default_rng(0).normal(0, errors, (RESAMPLES, len(errors)))
    return root(difference), float(np.std([root(difference + row) for row in noise]))


def plot(axes: Axes, model: Model, scans: list[Scan]) -> None:
    for scan in scans:
        axes.errorbar(scan.betas, scan.ratios, scan.errors, marker=".", label=f"L = {scan.size}")
    axes.axvline(model.published, color="grey", linestyle=":", label="published")
    axes.set(
        title=model.title, xlabel=r"$\beta$", ylabel=r"$\langle m^4\rangle/\langle m^2\rangle^2$"
    )
    axes.locator_params(axis="x", nbins=5)
    axes.legend()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[8, 16, 32])
    parser.add_argument("--runs", type=int, default=16)
    parser.add_argument("--sweeps", type=int, default=20000)
    parser.add_argument("-o", "--output", default="critical_points.png")
    options = parser.parse_args()

    figure, panels = plt.subplots(1, len(MODELS), figsize=(9, 3.6), layout="constrained")
    for model, axes in zip(MODELS, panels, strict=True):
        scans = [run_scan(options, model, size) for size in sorted(set(options.sizes))]
        for small, large in itertools.pairwise(scans):
            beta, error = crossing(small, large)
            print(
                f"{model.title}, L = {small.size} and {large.size}: "
                f"beta = {beta:.6f} +- {error:.6f}; published {model.published}"
            )
        plot(axes, model, scans)
    figure.savefig(options.output, dpi=110)


if __name__ == "__main__":
    main()
