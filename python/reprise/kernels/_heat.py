import os
from collections.abc import Mapping, Sequence
from typing import Any

from reprise._settings import FileText, is_array, text_of
from reprise.kernels._arrays import Array
from reprise.kernels._result import Result
from reprise.kernels._simulation import simulate

_BY_SPEED = ("tuned", "branching")


def _materials(table: object) -> object:
    if not isinstance(table, Mapping):
        return table
    columns = [text_of(name, column).split(",") for name, column in table.items()]
    if len({len(column) for column in columns}) != 1:
        raise ValueError("the columns of materials must have one length")
    return FileText("\n".join(map(",".join, [table, *zip(*columns, strict=True)])))


def conductivity(
    volume: Array,
    conductivity: Sequence[float] | float | None = None,
    *,
    voxel: Sequence[float] | float | None = None,
    tolerance: float | None = None,
    walkers: int | None = None,
    materials: object = None,
    **parameters: Any,
) -> Result:
    """Finds the effective thermal conductivity of a 2D or 3D image, and its tortuosity.

    `volume` is an array of labels, as (z, y, x), or a scan's file; grey values need `threshold`.
    `conductivity` has a value for each phase, and 0 for pores. `voxel` is an edge, or those along
    x, y and z. A scan that is not periodic needs `boundary="mirror"`.

    The result has `k_x`, `k_y`, `k_z`, `k_xy` and so on, and `tortuosity_x`. A finite-volume solver
    finds each k to `tolerance`, which is 1e-5 if unset. It also gives the `tensor`, and for each
    axis the `temperature` and `flux` in a mean gradient of -1 K/m. With `walkers` or
    `method="walk"`, random walks estimate k instead. `reprise describe heat` lists the other
    parameters.

    >>> layers = np.zeros((8, 8), np.uint8)
    >>> layers[2:6] = 1
    >>> result = reprise.conductivity(layers, [1, 3])
    >>> round(result.k_x, 4), round(result.k_y, 4), round(result.tortuosity_y, 3)
    (2.0, 1.5, 1.333)
    """
    return simulate(
        "conductivity",
        "heat",
        _BY_SPEED,
        mode="conductivity",
        volume=volume,
        conductivity=conductivity,
        voxel=voxel,
        tolerance=tolerance,
        walkers=walkers,
        materials=_materials(materials),
        **parameters,
    )


def conduct_heat(
    volume: Array,
    conductivity: Sequence[float] | float | None = None,
    capacity: Sequence[float] | float | None = None,
    *,
    time: float | None = None,
    voxel: float | None = None,
    initial: Array = None,
    materials: object = None,
    finite_volume: str = "never",
    **parameters: Any,
) -> Result:
    """Follows the temperature in a 2D or 3D image for `time` seconds, by random walks.

    `volume` and `conductivity` are as for `reprise.conductivity`, `capacity` is each phase's heat
    capacity by volume, and `voxel` is an edge in metres. `materials`, a file or a dict of columns,
    may replace the two lists. `initial` is one temperature, each phase's, or each voxel's. Faces
    are insulated unless set: `x_low=("fixed", 300)`, `("flux", q)` or `("convective", h, 300)`.
    The result has `temperature` for each of `frames`, and `mean_temperature` at the end.
    `reprise describe heat` lists the other parameters.

    >>> bar = np.zeros((2, 32), np.uint8)
    >>> result = reprise.conduct_heat(
    ...     bar, 1, 1, time=50, voxel=1, initial=0, x_low=("fixed", 100), walkers=50_000
    ... )
    >>> round(result.mean_temperature), result.temperature.shape
    (25, (4, 2, 32))
    """
    has_rows = is_array(initial) and len(initial) > 0 and is_array(initial[0])
    is_field = has_rows or isinstance(initial, os.PathLike)
    start = {"initial_field" if is_field else "initial": initial}
    return simulate(
        "conduct_heat",
        "heat",
        _BY_SPEED,
        mode="transient",
        volume=volume,
        conductivity=conductivity,
        capacity=capacity,
        time=time,
        voxel=voxel,
        materials=_materials(materials),
        finite_volume=finite_volume,
        **start,
        **parameters,
    )
