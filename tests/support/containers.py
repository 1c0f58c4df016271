"""Files of named arrays, written by their own libraries."""

import numpy as np
import pytest

from support.programs import needs_library

LIBRARY = {
    "npz": "libzip",
    "compressed": "libzip",
    "hdf5": "hdf5",
    "NETCDF3_CLASSIC": "netcdf",
    "NETCDF4": "netcdf",
}
FORMATS = list(LIBRARY)


def save(stem, kind, arrays, fill=None):
    needs_library(LIBRARY[kind])
    if kind in ("npz", "compressed"):
        (np.savez if kind == "npz" else np.savez_compressed)(stem, **arrays)
        return stem.with_suffix(".npz")
    if kind == "hdf5":
        with pytest.importorskip("h5py").File(stem.with_suffix(".h5"), "w") as file:
            file.update(arrays)
        return stem.with_suffix(".h5")
    with pytest.importorskip("netCDF4").Dataset(stem.with_suffix(".nc"), "w", format=kind) as file:
        for name, array in arrays.items():
            axes = [file.createDimension(f"{name}{i}", n) for i, n in enumerate(array.shape)]
            file.createVariable(name, array.dtype, axes, fill_value=fill)[:] = array
    return stem.with_suffix(".nc")
