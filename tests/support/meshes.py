"""Small meshes as triangles, and scans of them."""

import json

import numpy as np
import pytest

from support.programs import ROOT
from support.scans import DATA

ORACLES = json.loads((ROOT / "datasets" / "xray" / "oracles.json").read_text())
BOX_FACES = np.array(list("021123456576014154263367042246135375"), dtype=int).reshape(-1, 3)
# Each pixel's centre is at whole x and z.
GRID = {"geometry": "parallel3d", "views": 1, "pixel_width": 1, "rows": 9, "cols": 9}


def oracles(name):
    return [(entry["parameters"], entry["values"]) for entry in ORACLES if entry["name"] == name]


def box_corners(low, high):
    return np.array([np.where([i & 1, i & 2, i & 4], high, low) for i in range(8)], dtype=float)


def box(low, high):
    return box_corners(low, high)[BOX_FACES]


def octahedron(radius):
    tips = box_corners([-radius] * 3, [radius] * 3)
    return np.array([np.diag(tip)[:: int(np.sign(tip.prod()))] for tip in tips])


def real_mesh(name):
    if not (DATA / name).exists():
        pytest.skip(f"REPRISE_TEST_DATA has no {name}")
    return DATA / name


def scan(program, impl="reference", status=0, others=(), **settings):
    """Arrays among the settings are saved as files."""
    for key, value in settings.items():
        if isinstance(value, np.ndarray):
            np.save(program.folder / f"{key}.npy", value)
            settings[key] = f"{key}.npy"
    result = program.case("xray", "--once", "--save=out", impls=[impl, *others], **settings)
    assert result.status == status, result.out + result.err
    return result


def saved(program, impl="reference", name="projections"):
    return np.load(program.folder / "out" / impl / f"{name}.npy")


def project(program, impl="reference", **settings):
    scan(program, impl, **settings)
    return saved(program, impl)
