"""Cases of the workload geodesic, and what they save."""

import numpy as np
import pytest

from support.programs import needs_library

ON_GPU = [pytest.param(name, marks=pytest.mark.gpu) for name in ("tuned", "paper")]
SKY, CAPTURED, DISC, UNFINISHED, SPHERE = range(5)


def render(program, impl="reference", status=0, lua=None, **settings):
    """`lua` is the text of a scene."""
    if lua is not None:
        needs_library("lua5.4")
        text = lua if isinstance(lua, bytes) else lua.encode()
        (program.folder / "scene.lua").write_bytes(text)
        settings["scene"] = "scene.lua"
    settings = {"width": 8, "height": 5} | settings
    result = program.case("geodesic", "--once", "--save=out", "--seed=1", impls=[impl], **settings)
    assert result.status == status, result.out + result.err
    return result


def maps(program, impl="reference", **settings):
    render(program, impl, **settings)
    return {path.stem: np.load(path) for path in (program.folder / "out" / impl).glob("*.npy")}


def refusal(program, **settings):
    return " ".join(render(program, status=2, **settings).err.split())
