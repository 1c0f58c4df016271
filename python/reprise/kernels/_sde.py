import math
from collections.abc import Mapping
from typing import Any, Literal

from reprise._settings import is_array, on_host
from reprise.kernels._arrays import Array
from reprise.kernels._result import Result
from reprise.kernels._simulation import simulate

Terms = float | str | Mapping[str, float | str] | None


def _by_variable(prefix: str, terms: Terms) -> dict[str, Any]:
    if not isinstance(terms, Mapping):
        return {} if terms is None else {f"{prefix}_x": terms}
    if unknown := [name for name in terms if name not in ("x", "v", "y", "z")]:
        raise ValueError(f"the variables are x, v, y and z, not {unknown[0]!r}")
    return {f"{prefix}_{name}": term for name, term in terms.items()}


def solve_sde(
    drift: Terms = None,
    diffusion: Terms = None,
    x0: float | str | Array = None,
    *,
    paths: int | None = None,
    dt: float | None = None,
    steps: int | None = None,
    correlation: float | str | Mapping[Any, float | str] | Array = None,
    convention: Literal["ito", "stratonovich"] | None = None,
    stop_when: str | None = None,
    sample_paths: int | None = None,
    bins: int | None = None,
    **parameters: Any,
) -> Result:
    """Integrates many paths of dx = drift dt + diffusion dW, by default in Ito's convention.

    The two terms are formulas in `x` and `t`, or dicts of them for the variables x, v, y and z,
    each with its own noise. Their other names are keywords. `x0`, like `v0` and the rest, is a
    number, a formula in a uniform `u`, or an array with a value for each path. In place of the
    terms, `model` is "junction", "overdamped", "ou" or "kuramoto". Without `steps`, it runs until
    the means are stationary. The result has `final`, as (variables, paths); `mean_x`, `variance_x`,
    `drift` and `diffusion`, with errors; and `tables["moments"]` against time.

    `correlation` is that of the noises: a number for every pair, a dict such as {"xv": -0.7}, or a
    matrix with a row for each variable that has a noise, in the order x, v, y, z.

    With `stop_when`, such as "x > 1", each path stops when that first holds. The result then has
    `passage_times`, their mean `passage_time`, and the share that has `passed`; `final` gains a
    row with the time since then. `sample_paths` keeps so many paths, as (variables, paths, times)
    at `sample_times`. `bins` gives the final densities, such as `tables["histogram_x"]`.
    `reprise describe sde` lists the other parameters.

    >>> result = reprise.solve_sde("k*(3 - x)", "0.5*sqrt(abs(x))", x0=1, k=2)
    >>> round(result.mean_x, 1), round(result.variance_x, 1), result.final.shape
    (3.0, 0.2, (1, 4096))
    """
    terms = _by_variable("drift", drift) | _by_variable("noise", diffusion)
    if "model" not in parameters:
        terms["model"] = "formula"
    starts: list[Any] = [x0, *map(parameters.get, ("v0", "y0", "z0", "phase", "frequency"))]
    for start in starts:
        if paths is None and is_array(start):
            paths = math.prod(start.shape if hasattr(start, "shape") else on_host(start).shape)
    return simulate(
        "solve_sde",
        "sde",
        x0=x0,
        paths=paths,
        dt=dt,
        steps=steps,
        correlation=correlation,
        convention=convention,
        stop_when=stop_when,
        sample_paths=sample_paths,
        bins=bins,
        **terms,
        **parameters,
    )
