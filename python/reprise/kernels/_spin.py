from collections.abc import Sequence
from typing import Any

from reprise.kernels._arrays import Array
from reprise.kernels._result import Result
from reprise.kernels._simulation import simulate


def evolve_spin(
    wx: float | str | Array = None,
    wy: float | str | Array = None,
    wz: float | str | Array = None,
    *,
    duration: float,
    spin: float = 1,
    state: Sequence[complex] | None = None,
    ensemble: int | None = None,
    **parameters: Any,
) -> Result:
    """Evolves a spin of 1/2 or 1 under H = wx Jx + wy Jy + wz Jz, in rad/s, for `duration` seconds.

    A coefficient is a number, a formula in `t`, or a waveform: (times, values), an array of such
    rows, or values with `sample_step`. A formula's other names are keywords, and may be waveforms
    too. `sweep={"name": (low, high, count)}` runs a grid of their values as one batch. `state`
    has the amplitudes from m = +j down. The step is shortened until its error is under 1e-5.
    The result has `final_state`, and `times`, `states` and `projections` of <Jx>, <Jy> and <Jz>.
    `channels` is a file with a time column, and waveforms under their names.

    A coefficient or a name may be a noise: "white(S)", "ou(sigma, tau)" or "telegraph(sigma, tau)",
    whose correlation is S delta(t), or sigma^2 exp(-|t| / tau). The projections are then means over
    `ensemble` realisations (1024 if unset), with standard errors in `errors` and
    `projection_errors`. The step is shortened until its bias is under half of those.
    `reprise describe spin` lists the other parameters.

    >>> result = reprise.evolve_spin("rabi*sin(pi*t)^2", duration=1, spin=0.5, rabi=2 * np.pi)
    >>> round(result.jz, 6), result.projections.shape
    (-0.5, (2001, 3))
    >>> result = reprise.evolve_spin(wz="white(2)", duration=1, spin=0.5, state=(1, 1), step=0.01)
    >>> print(f"{result.jx:.1f} +- {result.errors['jx']:.2f}")
    0.2 +- 0.01
    """
    fields: dict[str, Any] = {"benchmark": False, "wx": wx, "wy": wy, "wz": wz, **parameters}
    return simulate(
        "evolve_spin",
        "spin",
        duration=duration,
        spin=spin,
        state=state,
        ensemble=ensemble,
        **fields,
    )
