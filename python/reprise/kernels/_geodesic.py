from typing import Any

from reprise.kernels._result import Result
from reprise.kernels._simulation import simulate


def trace_rays(
    width: int | None = None,
    height: int | None = None,
    *,
    spin: float | None = None,
    charge: float | None = None,
    inclination: float | None = None,
    distance: float | None = None,
    **parameters: Any,
) -> Result:
    """Traces a camera's light rays back around a black hole with a disc.

    Lengths, `spin` and `charge` are in units of its mass, with spin^2 + charge^2 at most 1. Angles
    are in degrees. `panorama` is an array or a file for the sky, and `scene` a Lua file. The result
    has `image`, as (frames, height, width, 3) bytes, and for each ray its `fate` (0 sky,
    1 captured, 2 disc), `redshift`, `theta`, `phi` and `radius`. `reprise describe geodesic` lists
    the other parameters.

    >>> result = reprise.trace_rays(32, 18, spin=0.9, inclination=85)
    >>> result.image.shape, np.unique(result.fate).tolist()
    ((1, 18, 32, 3), [0, 1, 2])
    """
    return simulate(
        "trace_rays",
        "geodesic",
        mode="image",
        width=width,
        height=height,
        spin=spin,
        charge=charge,
        inclination=inclination,
        distance=distance,
        **parameters,
    )


def deflect_light(
    impact: float,
    last_impact: float | None = None,
    rays: int | None = None,
    *,
    spin: float | None = None,
    charge: float | None = None,
    **parameters: Any,
) -> Result:
    """Finds the angle by which a black hole bends an equatorial ray, in radians.

    `impact`, `spin` and `charge` are in units of its mass, with spin^2 + charge^2 at most 1. With
    `last_impact`, there are `rays` evenly spaced impacts. The result has the first ray's
    `deflection`, and `tables["deflection"]` has all, with NaN for one that is captured.
    `reprise describe geodesic` lists the other parameters.

    >>> round(reprise.deflect_light(1000, spin=0).deflection, 5)
    0.00401
    """
    return simulate(
        "deflect_light",
        "geodesic",
        mode="deflection",
        impact=impact,
        last_impact=last_impact,
        rays=rays,
        spin=spin,
        charge=charge,
        **parameters,
    )
