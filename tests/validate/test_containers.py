"""HDF5, NetCDF and .npz files, variable by variable."""

import numpy as np
import pytest

from support.containers import FORMATS, save
from support.ports import assert_caught, compare, said
from support.programs import needs_library

RANDOM = np.random.default_rng(1)
FIELDS = {
    "density": 2.6e19 * (1 + RANDOM.random((6, 50))),
    "heat": (300 + RANDOM.random((6, 50))).astype("f4"),
    "cells": np.arange(7, dtype="i4"),
}


@pytest.mark.parametrize("kind", FORMATS)
def test_each_variable_is_judged_by_itself(reprise, folders, kind):
    save(folders[0] / "out", kind, FIELDS)
    save(folders[1] / "out", kind, FIELDS | {"heat": np.nextafter(FIELDS["heat"], 0)})
    assert compare(reprise).status == 0
    save(folders[1] / "out", kind, FIELDS | {"heat": -FIELDS["heat"]})
    assert_caught(compare(reprise), "pass out:density", "out:heat has the wrong sign")
    save(folders[1] / "out", kind, {"density": FIELDS["density"], "cells": FIELDS["cells"]})
    assert_caught(compare(reprise), "out:heat is missing")
    assert compare(reprise, "--ignore=heat").status == 0


@pytest.mark.parametrize("kind", FORMATS)
def test_another_format_will_do_and_a_damaged_file_will_not(reprise, folders, kind):
    save(folders[0] / "out", "npz", FIELDS)
    path = save(folders[1] / "out", kind, FIELDS)
    assert compare(reprise).status == 0
    path.write_bytes(path.read_bytes()[:-1500])
    assert compare(reprise).status in (1, 4)


def test_groups_chunks_types_and_attributes_of_hdf5(reprise, folders):
    needs_library("hdf5")
    h5py = pytest.importorskip("h5py")

    def write(folder, value=1, time=0.5, label="a", note="cpu"):
        with h5py.File(folder / "out.h5", "w") as file:
            wave = np.full((40, 40), 1 + 2j)
            wave[39, 39] *= value
            file.create_dataset("step/1/wave", data=wave, chunks=(7, 9), compression="gzip")
            file["big-endian"] = np.arange(5, dtype=">f4")
            file["half"] = np.arange(5, dtype="f2")
            file["mask"] = np.array([True, False])
            file["label"] = label
            file["bodies"] = np.array([(1e20, value)], [("mass", "f8"), ("x", "f4")])
            file.attrs.update(time=time, history=note)

    write(folders[0])
    write(folders[1], note="gpu")
    assert compare(reprise).status == 0
    write(folders[1], value=2)
    assert_caught(compare(reprise), "step/1/wave[39, 39]", "bodies")
    write(folders[1], label="b")
    assert_caught(compare(reprise), "label")
    write(folders[1], time=0.6)
    result = compare(reprise)
    assert result.status == 4
    assert "the attribute out:@time" in said(result)


@pytest.mark.parametrize("kind", ["NETCDF3_CLASSIC", "NETCDF4"])
def test_a_declared_fill_value_sets_no_scale(reprise, folders, kind):
    land = RANDOM.random((6, 50)) < 0.01
    for folder, offset in zip(folders, (0, 0.5), strict=True):
        save(
            folder / "out", kind, {"heat": np.ma.array(FIELDS["heat"] + offset, mask=land)}, 7654321
        )
    assert_caught(compare(reprise), "out:heat")


def test_links_strings_records_and_units_of_hdf5(reprise, folders):
    needs_library("hdf5")
    h5py = pytest.importorskip("h5py")

    def write(folder, last="a", method=b"euler", width=8, z=3, units="m"):
        with h5py.File(folder / "out.h5", "w") as file:
            file.update({"a/u": [1.5], "b/u": [2.5], "last": h5py.SoftLink(f"/{last}")})
            file["method"] = np.array([method], f"S{width}")
            file["bodies"] = np.array([([1, 2, z], b"H")], [("x", "f8", 3), ("kind", "S2")])
            file["a/u"].attrs["units"] = units

    write(folders[0])
    write(folders[1], width=20)
    assert compare(reprise).status == 0
    write(folders[1], last="b", method=b"rk4", z=4)
    assert_caught(compare(reprise), "last/u[0] is 2.5", "'rk4', expected 'euler'", "bodies.x[0, 2]")
    write(folders[1], units="km")
    assert compare(reprise).status == 4


def test_each_file_may_declare_its_own_fill_value(reprise, folders):
    for folder, fill in zip(folders, (-999, np.nan), strict=True):
        save(folder / "out", "NETCDF4", {"u": np.ma.array([1.5, 2.5], mask=[0, 1])}, fill)
    assert compare(reprise).status == 0
    save(folders[1] / "out", "NETCDF4", {"u": np.ma.array([1.5, 2.5], mask=[1, 1])}, np.nan)
    assert_caught(compare(reprise))
