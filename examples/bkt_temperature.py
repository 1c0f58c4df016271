"""Finds the Berezinskii-Kosterlitz-Thouless temperature of the 2D XY model, from the helicity
modulus Y of lattices of several sides L. Needs NumPy.

At that temperature, pi Y / (2 T) = 1 + 1 / u: Nelson and Kosterlitz's jump, with a correction that
falls as a logarithm. To leading order u = 2 ln L + C, and to the next u - ln u = 2 ln L + C. So it
is the temperature at which all sides give the same C."""

import argparse
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

import reprise

Values = NDArray[np.float64]
BETAS = np.linspace(1.09, 1.15, 7)
TRIED_BETAS = np.linspace(BETAS[0], BETAS[-1], 6001)
RESAMPLES = 400
# Each is 2 ln L + C as a function of u, and its slope.
Law = Callable[[Values], tuple[Values, Values]]
LAWS: dict[str, Law] = {
    "leading order": lambda u: (u, np.ones_like(u)),
    "next order": lambda u: (u - np.log(u), 1 - 1 / u),
}


def measure(options: argparse.Namespace, side: int) -> tuple[Values, Values]:
    """pi Y / (2 T) at the tried betas, from a parabola through a scan. With it come the changes of
    that curve if each of its coefficients' three independent parts is off by one standard error."""
    scan = reprise.swendsen_wang(
        (side, side),
        BETAS[0],
        model="xy",
        beta_to=BETAS[-1],
        temperatures=len(BETAS),
        sweeps=options.sweeps,
        warmup=1000,
        seed=options.seed + side,
    ).tables["scan"]
    scale = np.pi * BETAS / 2
    coefficients, covariance = np.polyfit(
        BETAS - BETAS.mean(),
        scale * scan["helicity_modulus"],
        2,
        w=1 / (scale * scan["helicity_modulus_error"]),
        cov="unscaled",
    )
    powers = np.vander(TRIED_BETAS - BETAS.mean(), 3)
    return powers @ coefficients, powers @ np.linalg.cholesky(covariance)


def fit(law: Law, sides: Values, curves: Values, errors: Values) -> tuple[float, float]:
    """The temperature at which the sides' values of C agree best, and their chi^2 there."""
    u = 1 / np.clip(curves - 1, 1e-3, 0.5)
    value, slope = law(u)
    constants = value - 2 * np.log(sides)[:, None]
    weights = (slope * u**2 * errors) ** -2
    misfits = (weights * (constants - np.average(constants, 0, weights)) ** 2).sum(0)
    # Where a modulus is near the jump or below it, C has no error that is worth the name.
    misfits[(curves - 1 < 5 * errors).any(0)] = np.inf
    best = misfits.argmin()
    return 1 / TRIED_BETAS[best], misfits[best]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sides", type=int, nargs="+", default=[12, 16, 24, 32, 48, 64])
    parser.add_argument("--sweeps", type=int, default=300_000)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    sides = np.unique(options.sides)
    if len(sides) < 3:
        parser.error("--sides needs three or more")

    curves, changes = map(np.array, zip(*(measure(options, side) for side in sides), strict=True))
    errors = np.linalg.norm(changes, axis=2)
    noise = np.random.default_rng(0).normal(size=(RESAMPLES, len(sides), 3, 1))
    resampled = curves + (changes @ noise)[..., 0]
    found = {}
    for name, law in LAWS.items():
        # Leaving out the smallest sides shows what the law still lacks.
        for first in range(len(sides) - 2):
            kept = slice(first, None)
            temperature, misfit = fit(law, sides[kept], curves[kept], errors[kept])
            if not 1 / BETAS[-1] < temperature < 1 / BETAS[0]:
                raise SystemExit("no temperature within the scan fits; raise --sweeps or --sides")
            others = [fit(law, sides[kept], each[kept], errors[kept])[0] for each in resampled]
            found[name, first] = temperature, np.std(others)
            print(
                f"{name}, L = {sides[first]} to {sides[-1]}: "
                f"T = {temperature:.4f} +- {np.std(others):.4f}, "
                f"chi^2 = {misfit:.1f} for {len(sides[kept]) - 2} degrees of freedom"
            )
    temperature, error = found["next order", 0]
    print(
        f"T_BKT = {temperature:.4f} +- {error:.4f} (statistical) "
        f"+- {abs(temperature - found['leading order', 0][0]):.4f} (the change from leading order)"
    )


if __name__ == "__main__":
    main()
