from collections.abc import Sequence
from typing import Any

from reprise.kernels._result import Result
from reprise.kernels._simulation import simulate


def swendsen_wang(
    dims: Sequence[int] | None = None,
    beta: float | None = None,
    *,
    model: str = "ising",
    sweeps: int | None = None,
    **parameters: Any,
) -> Result:
    """Samples an "ising", "potts", "clock" or "xy" model on a periodic lattice, by clusters.

    `dims` has two or three sides. `beta` is the critical one if unset, and `sweeps` grows until the
    errors are sound. The result has `energy`, `specific_heat`, `abs_m`, `susceptibility`,
    `moment_ratio`, `correlation_length` and, for "xy" and "clock", `helicity_modulus`, with errors,
    and the last `spins`. `correlations=False` saves the time and the memory of the last two. With
    `beta_to` and `temperatures`, `tables["scan"]` has each. `reprise describe cluster` lists the
    other parameters.

    >>> result = reprise.swendsen_wang((16, 16), beta=0.3)
    >>> print(f"{result.energy:.1f} +- {result.errors['energy']:.3f}")
    -0.7 +- 0.003
    """
    return simulate(
        "swendsen_wang", "cluster", dims=dims, beta=beta, model=model, sweeps=sweeps, **parameters
    )


def population_annealing(
    size: int | None = None,
    beta: float | None = None,
    *,
    replicas: int | None = None,
    **parameters: Any,
) -> Result:
    """Cools a population of `size` x `size` Ising lattices from infinite temperature to `beta`.

    `replicas` grows, if unset, until the population is in equilibrium. The result has `ln_z`,
    `energy` and `specific_heat` for one site at `beta`, with errors, and `tables["table"]` has a
    row for each temperature on the way. `reprise describe anneal` lists the other parameters.

    >>> result = reprise.population_annealing(8, beta=0.4)
    >>> round(result.ln_z, 2), len(result.tables["table"])
    (0.88, 81)
    """
    return simulate(
        "population_annealing", "anneal", size=size, beta=beta, replicas=replicas, **parameters
    )


def multicanonical(
    size: int | None = None, *, walkers: int | None = None, **parameters: Any
) -> Result:
    """Finds the density of states of the `size` x `size` Ising model, by multicanonical sampling.

    `ln_g[k]` is for the energy -2 N + 4 k, and -inf where there is no state. `tables["ln_g"]` adds
    its errors, and `tables["thermodynamics"]` what follows at each temperature.
    `reprise describe muca` lists the other parameters.

    >>> result = reprise.multicanonical(4)
    >>> np.exp(result.ln_g[:3]).round()
    array([ 2.,  0., 32.])
    """
    return simulate("multicanonical", "muca", size=size, walkers=walkers, **parameters)
