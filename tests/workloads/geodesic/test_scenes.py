"""Scenes in Lua: what they can say, and what they cannot do."""

import numpy as np
import pytest
from PIL import Image

from support.lensing import DISC, maps, refusal, render
from support.programs import ROOT

pytestmark = pytest.mark.workload("geodesic")

SCENE = """-- Caf\u00e9
metric { name = "kerr", spin = 0.7 }
camera { distance = 25, inclination = 60 }
disc { outer = 12 }
sphere { orbit = 8, radius = 3 }
"""


def params(program, lua, **settings):
    return render(program, lua=lua, **settings).case["params"]


def assert_same(got, expected):
    assert got.keys() == expected.keys()
    for name in got:
        np.testing.assert_array_equal(got[name], expected[name])


def test_a_scene_is_the_same_as_its_parameters(reprise):
    flat = {"spin": 0.7, "distance": 25, "inclination": 60, "disc_outer": 12}
    assert_same(maps(reprise, lua=SCENE), maps(reprise, **flat, orbits=8, sphere_radius=3))


@pytest.mark.parametrize(
    "saved",
    [
        SCENE.replace("\n", "\r\n").encode("utf-8-sig"),
        SCENE.replace("\n", "\r").encode("latin-1"),
        SCENE.replace("kerr", "Kerr").replace("disc", "disk").replace("outer", "Outer").strip(),
    ],
)
def test_a_scene_as_people_save_it(reprise, saved):
    assert_same(maps(reprise, lua=saved), maps(reprise, lua=SCENE))


@pytest.mark.parametrize("path", sorted((ROOT / "examples" / "geodesic").glob("*.lua")), ids=str)
def test_the_examples_pass(reprise, path):
    got = maps(reprise, "serial-taylor", lua=path.read_text(), width=16, height=9)
    assert (got["fate"] >= DISC).any()


def test_the_command_line_overrides_a_scene(reprise):
    got = params(reprise, SCENE, spin=0.2, disc=False)
    assert (got["spin"], got["disc"], got["distance"]) == (0.2, False, 25)
    assert params(reprise, SCENE, metric="reissner-nordstrom").get("spin") is None


def test_a_later_call_or_setting_replaces_what_it_contradicts(reprise):
    later = """sky { panorama = "absent.png" } sky "grid"
        camera { velocity = { 0, 0, 0.3 } } camera { observer = "static" }
        metric "schwarzschild" """
    got = params(reprise, SCENE + later)
    assert (got["sky"], got["observer"], got["metric"]) == ("grid", "static", "schwarzschild")
    assert params(reprise, later, spin=0.5, velocity="0.1,0,0")["metric"] == "kerr"
    assert params(reprise, SCENE, charge=0.5)["metric"] == "reissner-nordstrom"


@pytest.mark.parametrize("name", ["", 'name = "kerr-newman",'])
def test_a_charged_hole_keeps_its_charge_when_its_spin_is_set(reprise, name):
    lua = f"metric {{ {name} spin = 0.3, charge = 0.8 }}"
    got = params(reprise, lua, spin=0.5)
    assert (got["metric"], got["spin"], got["charge"]) == ("kerr-newman", 0.5, 0.8)
    assert "scene.lua:1: spin=0.7 and charge=0.8: a naked" in refusal(reprise, lua=lua, spin=0.7)


def test_a_scene_has_only_what_it_declares(reprise):
    assert params(reprise, 'metric "schwarzschild"')["disc"] is False


def test_variables_and_random_numbers(reprise):
    lua = 'camera { distance = variable("far", 20, 10, 50), azimuth = math.random(1e6) }'
    first, second = params(reprise, lua), params(reprise, lua, variables=" far = 42.5 ")
    assert (first["distance"], second["distance"]) == (20, 42.5)
    assert first["azimuth"] == second["azimuth"]
    assert "scene.lua:1: variable far must be from 10 to 50" in refusal(
        reprise, lua=lua, variables="far=5"
    )
    assert "unknown variable 'fer'" in refusal(reprise, lua=lua, variables="fer=15")


def test_a_camera_can_be_a_function_of_time(reprise):
    lua = """frames { count = 2, start = 5, interval = 20 }
        camera(function(t) return { distance = t } end)"""
    moving = maps(reprise, lua=lua)["redshift"][:, 0, 0]
    assert moving[1] == pytest.approx(1 / np.sqrt(1 - 2 / 25))
    assert "scene.lua:2: distance must be at least" in refusal(reprise, lua=lua, time=1.5)


def test_print_leaves_standard_output_alone(reprise):
    result = render(reprise, lua='\nprint("mark", 1, "\\27[31m")\ndisc {}')
    assert "scene.lua:2: mark 1  [31m" in result.err
    assert "mark" not in result.out


def test_a_panorama_lies_beside_its_scene(reprise):
    Image.new("RGB", (4, 2), (0, 90, 0)).save(reprise.folder / "green.png")
    assert maps(reprise, lua='sky { panorama = "green.png" }')["image"][0, 0, 0, 1] >= 90


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("camera { distance = }", "unexpected symbol"),
        ("camera { distnce = 3 }", "did you mean 'distance'"),
        ("camera {\n fov = 200 }", "'fov' must be a number from"),
        ("camera { fov = 0/0 }", "nan"),
        ("camera { 30 }", "name = value"),
        ("camera { velocity = { 1, 2 } }", "list of three numbers"),
        ("camera = { distance = 30 }", "with no '='"),
        ("camera { distance = 1.5 }", "outside the horizon"),
        ("camera(function() end)", "must return a table"),
        ("camera(function() disc {} end)", "cannot call disc"),
        ("disc(7)", "needs a table"),
        ("disc { inner = 2 }", "photon orbit"),
        ("metric { name = 'schwarzschild', spin = 0.3 }", "has no spin"),
        ("sphere { radius = 1 }", "either an orbit or a distance"),
        ("sphere { orbit = 9, inclination = 20 }", "circular and equatorial"),
        ("sphere { orbit = 9, color = 'red' }", "'colour'"),
        ("sky { panorama = 'absent.png' }", "absent.png"),
        ("sky { panorama = '../sky.png' }", "outside the scene's folder"),
        ("return { spin = 0.5 }", "a scene returns nothing"),
        ("error('mine')", "mine"),
        ("error({})", "raised an error"),
        ("local x = nil + 1", "arithmetic on a nil value"),
        ("while true do end", "20000000 instructions"),
        ("camera(function() while true do end end)", "20000000 instructions"),
        ("local s = 'x' while true do s = s .. s end", "32 MB"),
        ("local function f() return 1 + f() end f()", "32 MB"),
        ("for i = 1, 2000 do disc {} end", "1000 declarations"),
        ("x = ('x'):rep(1e15)", "'rep'"),
        ("x = ('x'):find('x')", "'find'"),
    ],
)
def test_an_error_gives_the_file_and_the_line(reprise, line, message):
    said = refusal(reprise, lua=f"image {{ exposure = 2 }}\n\n{line}\n")
    assert "scene.lua:3: " in said
    assert message in said


@pytest.mark.parametrize(
    "name",
    [
        "io",
        "os",
        "require",
        "dofile",
        "loadfile",
        "load",
        "package",
        "debug",
        "pcall",
        "setmetatable",
        "_G",
        "coroutine",
    ],
)
def test_a_scene_can_reach_nothing_outside(reprise, name):
    assert f"scene.lua:1: '{name}' is not defined" in refusal(reprise, lua=f"x = {name}")


@pytest.mark.parametrize(
    ("text", "message"),
    [("", "declares what it holds"), (b"\x1bLuaT", "binary chunk"), ("-" * 2**21, "scene.lua")],
    ids=["empty", "compiled", "huge"],
)
def test_what_is_no_scene_is_refused(reprise, text, message):
    assert message in refusal(reprise, lua=text)
