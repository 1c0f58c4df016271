import os
from collections.abc import Sequence
from typing import Any

import numpy as np

from reprise._run import Run
from reprise._settings import is_array, on_host
from reprise.kernels._arrays import Array
from reprise.kernels._result import Result
from reprise.kernels._simulation import simulate


def _padded(sites: list[Any] | tuple[Any, ...]) -> Array:
    """One array of a chain's tensors, which have bonds of their own sizes."""
    tensors = [on_host(tensor) for tensor in sites]
    shapes = [tensor.shape for tensor in tensors]
    for site, shape in enumerate(shapes):
        left = shapes[site - 1][2] if site else 1
        right = shape[2:3] if site + 1 < len(shapes) else (1,)
        if len(shape) != 3 or shape != (left, shapes[0][1], *right):
            raise ValueError(
                f"start[{site}] has the shape {shape}; each tensor needs (left, d, right), with "
                "its neighbours' bonds, the same d, and bonds of 1 at the chain's ends"
            )
    chi = max(shape[2] for shape in shapes)
    return np.array(
        [np.pad(t, [(0, chi - len(t)), (0, 0), (0, chi - t.shape[2])]) for t in tensors]
    )


def _start_from(start: Any) -> dict[str, Any]:
    if isinstance(start, Result | Run):
        if "tensors" not in start.outputs:
            raise ValueError("start must be a result of tebd, and this one has no tensors")
        weights = {} if "dims" in start.outputs else {"start_weights": start.outputs["weights"]}
        return {"start": start.outputs["tensors"], **weights}
    if isinstance(start, os.PathLike):
        return {"start": os.path.abspath(start)}  # So that it is no product state's name.
    return {"start": _padded(start) if isinstance(start, list | tuple) and start else start}


def tebd(
    model: str | Array = None,
    sites: int | None = None,
    *,
    evolution: str = "imaginary",
    chi: int | None = None,
    dt: float | None = None,
    steps: int | None = None,
    start: str | os.PathLike[str] | Result | Array = None,
    correlations: str | Sequence[str] | None = None,
    **parameters: Any,
) -> Result:
    """Evolves a quantum spin chain in "imaginary" time, to its ground state, or in "real" time.

    `model` is "xxz" (the default, with `jz`), "ising" (with `g`), or Hermitian bond terms of shape
    ([sets, [bonds,]] d^2, d^2). `jz` and the coupling `j` are a number or one for each bond, and
    the fields `g`, `hz` and `hx` a number or one for each site. Unset, the bond dimension `chi` and
    the steps grow until the result holds. `start` is an earlier result, a saved folder, a list of
    (left, d, right) tensors, or a product state's name. A chain takes `chi` up to 2048, and runs
    in blocks of definite Sz if its terms and its start allow.

    The result has `energy`, `entropy` and `discarded_weight`, the state as `tensors` and `weights`,
    and `tables["history"]`. With `correlations=["SzSz", "S+S-"]` it has `correlation_szsz`,
    `connected_spsm` and so on, as (sets, sites, sites). `reprise describe tebd` lists the other
    parameters, such as those of a PEPS on a square lattice.

    >>> ground = reprise.tebd("ising", 8, g=1.0)
    >>> round(ground.energy, 2)
    -9.84
    >>> quench = reprise.tebd("ising", g=2.0, start=ground, evolution="real", correlations="ZZ")
    >>> quench.correlation_zz.shape
    (1, 8, 8)
    """
    own: dict[str, Any] = {"bond" if is_array(model) else "model": model}
    result = simulate(
        "tebd",
        "tebd",
        ["symmetric"],
        sites=sites,
        evolution=evolution,
        chi=chi,
        dt=dt,
        steps=steps,
        correlations=correlations,
        **own,
        **_start_from(start),
        **parameters,
    )
    if correlations:
        names = [file.removesuffix(".npy") for file in result.files if file.endswith(".npy")]
        result.outputs |= {name: getattr(result, name) for name in names}
    return result


def hotrg(
    model: str | Array = None,
    temperature: float | None = None,
    *,
    bond: int | None = None,
    **parameters: Any,
) -> Result:
    """Contracts a 2D lattice model by higher-order tensor renormalization.

    `model` is "ising" (the default), "potts", "gxy", or a real tensor T[left, right, up, down].
    Unset, `temperature` is the critical one, and the bond dimension `bond` grows if its error is
    large. The result has `free_energy` for one site, with its error, and `magnetization` in a
    `field`. With `temperature_to` and `points`, `tables["scan"]` has each.
    `reprise describe trg` lists the other parameters.

    >>> round(reprise.hotrg("ising", 2.0, bond=8).free_energy, 4)
    -2.0516
    """
    own: dict[str, Any] = {"tensor" if is_array(model) else "model": model}
    return simulate(
        "hotrg", "trg", ["symmetric"], temperature=temperature, bond=bond, **own, **parameters
    )
