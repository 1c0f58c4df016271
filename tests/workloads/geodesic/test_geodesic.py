"""The physics as a user sees it, and the checks of it."""

import shlex
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from scipy.integrate import quad

from support.lensing import CAPTURED, DISC, ON_GPU, SKY, SPHERE, maps, refusal, render
from support.ports import assert_caught, assert_passes, said, validate
from support.programs import failed_checks, needs_library, oracles, read_table

pytestmark = pytest.mark.workload("geodesic")

each_design = pytest.mark.parametrize("impl", ["reference", "serial-taylor", "simd", *ON_GPU])
# Rays that leave a camera this far out, away from the hole, are straight.
FLAT = {"distance": 1e6, "yaw": 180, "disc": False, "azimuth": 180, "inclination": 90}


def deflection(result, impl):
    return result.runs[impl]["observables"]["deflection"]["value"]


@each_design
def test_deflections_are_darwins(reprise, impl):
    (entry,) = oracles("geodesic", "schwarzschild_deflection")
    for impact, known in zip(entry["parameters"]["b"], entry["values"], strict=True):
        result = render(reprise, impl, mode="deflection", metric="schwarzschild", impact=impact)
        assert deflection(result, impl) == pytest.approx(known["deflection_rad"], abs=1e-7)


@each_design
def test_a_fast_spin_drags_a_ray_round_many_times(reprise, impl):
    result = render(reprise, impl, spin=0.999, impact=2.08)
    assert deflection(result, impl) == pytest.approx(101.849, abs=1e-3)


@each_design
def test_an_extremal_hole_drags_a_ray_round_as_the_integral_says(reprise, impl):
    known = oracles("geodesic", "charged_deflection")[-1]
    a, q, (impact, *_) = (known["parameters"][key] for key in ("a", "Q", "b"))
    result = render(reprise, impl, spin=a, charge=q, impact=impact)
    assert deflection(result, impl) == pytest.approx(known["values"][0], abs=1e-7)


def test_the_default_steps_suit_a_ray_that_skims_the_horizon(reprise):
    assert deflection(render(reprise, "simd", spin=1, impact=2.011), "simd") > 300


@each_design
def test_an_extremal_holes_shadow_lies_between_its_critical_impacts(reprise, impl):
    view = {"distance": 1e4, "projection": "parallel", "span": 15, "inclination": 90, "disc": False}
    row = maps(reprise, impl, spin=0.6, charge=0.8, **view, width=40, height=1)["fate"][0, 0]
    impacts = 7.5 - (np.arange(40) + 0.5) * 15 / 40
    assert ((row == CAPTURED) == ((impacts > -5.8) & (impacts < 0.6 + 1 / 0.6))).all()


@pytest.mark.parametrize(
    "scene",
    [
        {"distance": 2.05, "yaw": 180},
        {"spin": 0.9, "distance": 1.45, "observer": "falling"},
        {"orbits": 8, "sphere_radius": 3, "distance": 1e5, "fov": 0.02},
    ],
)
def test_the_default_steps_suit_cameras_that_are_very_near_or_far(reprise, scene):
    render(reprise, "serial-adaptive", **scene, width=12, height=7)


@pytest.mark.parametrize(
    ("settings", "idle"),
    [
        ({"span": 20}, "span"),
        ({"disc": False, "rings": 1}, "rings"),
        ({"impact": 6, "distance": 20}, "distance"),
    ],
)
def test_a_setting_without_effect_is_named(reprise, settings, idle):
    assert f"{idle} has no effect" in said(render(reprise, **settings))


def test_a_captured_ray_has_no_deflection(reprise):
    result = render(reprise, impact=5.19)
    assert deflection(result, "reference") is None
    assert "is captured" in said(result)


@each_design
def test_a_sweep_across_the_shadow_is_a_table(reprise, impl):
    render(reprise, impl, spin=0.9, impact=-10, last_impact=10, rays=21)
    table = read_table(reprise.folder / "out" / impl / "deflection.csv")
    assert table["impact"][np.isnan(table["deflection"])] == pytest.approx(np.arange(-6, 3))
    assert table["deflection"][0] > table["deflection"][-1] > 0.4


@each_design
def test_the_flat_side_of_the_shadow_is_the_bright_side_of_the_disc(reprise, impl):
    view = {"spin": 0.9, "distance": 1e4, "projection": "parallel", "span": 20, "height": 1}
    row = maps(reprise, impl, **view, width=100, inclination=90, disc=False)["fate"][0, 0]
    captured = (np.flatnonzero(row == CAPTURED) + 0.5) / 5 - 10
    assert [captured[0], captured[-1]] == pytest.approx([-2.84, 6.83], abs=0.2)
    got = maps(reprise, impl, **view | {"span": 40}, width=2, inclination=80)
    assert (got["fate"] == DISC).all()
    assert got["redshift"][0, 0, 0] > 1 > got["redshift"][0, 0, 1]


@each_design
@pytest.mark.parametrize(("a", "q"), [(0, 0), (0, 1), (0.6, 0.7)])
def test_a_disc_seen_along_its_axis_has_the_transverse_redshift(reprise, impl, a, q):
    got = maps(reprise, impl, spin=a, charge=q, inclination=0, width=9, height=9)
    on_disc = got["fate"] == DISC
    assert on_disc.sum() > 8
    r = got["radius"][on_disc]
    drag = a * np.sqrt(r - q * q)
    dilation = (r * r + drag) / (r * np.sqrt(r * r - 3 * r + 2 * q * q + 2 * drag))
    lapse = np.sqrt(1 - (60 - q * q) / (900 + a * a))
    assert got["redshift"][on_disc] == pytest.approx(1 / (dilation * lapse), rel=1e-7)


@each_design
def test_light_comes_down_a_charged_holes_axis_in_its_known_time(reprise, impl):
    a, q = 0.6, 0.7
    view = {"distance": 2, "inclination": 0, "yaw": 180, "width": 1, "height": 1}
    got = maps(reprise, impl, spin=a, charge=q, **view, sky_radius=50, delay=True)
    time, _ = quad(lambda r: (r * r + a * a) / (r * r - 2 * r + a * a + q * q), 2, 50)
    assert got["delay"].item() == pytest.approx(time, rel=1e-7)


@each_design
def test_a_moving_camera_sees_aberration_and_the_doppler_effect(reprise, impl):
    got = maps(reprise, impl, **FLAT, velocity="0.6,0,0", fov=90, width=5, height=1)
    seen = np.arctan(np.arange(-2, 3) * 0.4)
    cos = (np.cos(seen) - 0.6) / (1 - 0.6 * np.cos(seen))
    assert -np.cos(got["phi"][0, 0]) == pytest.approx(cos, abs=1e-5)
    assert got["redshift"][0, 0] == pytest.approx(1.25 * (1 + 0.6 * cos), rel=1e-5)


@pytest.mark.parametrize(
    ("observer", "spin", "redshift"),
    [
        ("static", 0.9, 1 / np.sqrt(1 - 2 / 4)),
        ("falling", 0, 1 / (1 + np.sqrt(2 / 4))),
        ("orbiting", 0, np.sqrt(1 - 3 / 4) / (1 - 2 / 4)),
    ],
)
def test_each_observer_sees_the_zenith_at_its_own_redshift(reprise, observer, spin, redshift):
    view = {"distance": 4, "inclination": 90, "yaw": 180, "width": 1, "height": 1, "disc": False}
    got = maps(reprise, **view, observer=observer, spin=spin)
    assert got["redshift"].item() == pytest.approx(redshift, rel=1e-9)


@each_design
def test_a_sphere_behind_the_hole_has_two_images_from_two_times(reprise, impl):
    view = {"distance": 40, "inclination": 90, "fov": 40, "width": 200, "height": 1}
    got = maps(reprise, impl, **view, lua="sphere { orbit = 10, azimuth = 270 }")
    on_sphere = np.flatnonzero(got["fate"][0, 0] == SPHERE)
    left, right = (
        got["delay"][0, 0, side] for side in np.split(on_sphere, [(on_sphere < 100).sum()])
    )
    assert min(left.size, right.size) > 0
    assert abs(np.median(left) - np.median(right)) > 1


@each_design
def test_a_fast_sphere_has_a_round_outline(reprise, impl):
    lua = "sphere { distance = 1e4, velocity = { 0, 0, 0.9 }, radius = 5 }"
    view = {"distance": 1.1e4, "inclination": 90, "fov": 0.8, "width": 24, "height": 24}
    got = maps(reprise, impl, **view, time=1000.2, lua=lua)
    outline = got["fate"][0] == SPHERE
    assert outline.any(axis=0).sum() == pytest.approx(outline.any(axis=1).sum(), abs=1)
    assert outline.sum() == pytest.approx(np.pi * (5 / 1000 / np.radians(0.8 / 24)) ** 2, rel=0.06)


def test_a_frame_is_the_same_alone_as_in_a_sequence(reprise):
    scene = {"orbits": "7,11", "sphere_radius": 3, "observer": "orbiting", "width": 12}
    sequence = maps(reprise, **scene, frames=3, interval=10)
    files = sorted(path.name for path in (reprise.folder / "out/reference/frames").iterdir())
    assert files == [f"frame_000{i}.png" for i in range(3)]
    last = np.array(Image.open(reprise.folder / "out/reference/frames" / files[2]))
    alone = maps(reprise, **scene, time=20)
    assert (sequence["fate"][0] != sequence["fate"][2]).any()
    assert (alone["image"][0] == last).all()
    assert alone["phi"][0] == pytest.approx(sequence["phi"][2], abs=1e-8)


def test_supersampling_keeps_the_pictures_size(reprise):
    assert maps(reprise, supersample=2)["fate"].shape == (1, 10, 16)
    assert Image.open(reprise.folder / "out/reference/image.png").size == (8, 5)


@pytest.mark.parametrize("impl", ["reference", ON_GPU[0]])
@pytest.mark.parametrize(("name", "mode"), [("a.png", "RGBA"), ("b.PNG", "P"), ("c.JPG", "RGB")])
def test_a_panorama_is_seen_the_right_way_round(reprise, impl, name, mode):
    if name.endswith("JPG"):
        needs_library("libturbojpeg")
    quarters = np.array([[[255, 0, 0], [0, 255, 0]], [[0, 0, 255], [255, 255, 0]]], dtype=np.uint8)
    Image.fromarray(quarters.repeat(32, 0).repeat(64, 1)).convert(mode).save(reprise.folder / name)
    got = maps(reprise, impl, **FLAT, fov=120, width=2, height=2, panorama=name)
    assert (got["fate"] == SKY).all()
    assert np.abs(got["image"][0].astype(int) - quarters).max() <= 3


@pytest.mark.parametrize("name", ["sky.png", "sky.jpg"])
def test_a_panorama_that_is_cut_off_is_refused(reprise, name):
    needs_library("libturbojpeg")
    path = reprise.folder / name
    Image.fromarray(np.random.default_rng(1).integers(0, 255, (40, 80, 3), np.uint8)).save(path)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    assert f"'{name}': it is cut off" in refusal(reprise, panorama=name)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"spin": 1.01}, "'spin' must be a number from -1 to 1"),
        ({"metric": "schwarzschild", "spin": 0.5}, "schwarzschild has no spin"),
        ({"metric": "kerr", "charge": 0.5}, "kerr has no charge"),
        ({"spin": 0.9, "charge": 0.5}, "spin=0.9 and charge=0.5: a naked singularity"),
        ({"spin": 1, "impact": 2.001}, "skims this extremal hole's horizon"),
        ({"distance": 2}, "just outside the horizon"),
        ({"spin": 0.9, "distance": 1.8, "observer": "static"}, "inside the ergosphere"),
        ({"observer": "orbiting", "distance": 2.9}, "beyond the photon orbit"),
        ({"observer": "moving"}, "needs a velocity"),
        ({"observer": "static", "velocity": "0,0,0.5"}, "no other observer takes one"),
        ({"velocity": "0.8,0.8,0"}, "of the speed of light"),
        ({"velocity": "0.5"}, "three numbers"),
        ({"projection": "parallel", "yaw": 90}, "cuts the horizon"),
        ({"disc_inner": 2.5}, "beyond the photon orbit, 3"),
        ({"disc_outer": 5}, "beyond the inner edge, 6"),
        ({"orbits": "8,2.9", "sphere_radius": 0.1}, "not at 2.9"),
        ({"orbits": "8", "sphere_radius": 5}, "radius of at most 4"),
        ({"orbits": ",".join(["9"] * 17)}, "there may be 16 spheres"),
        ({"orbits": "8", "distance": 1e6}, "Lower distance, time or frames"),
        ({"sky_radius": 20}, "beyond the camera"),
        ({"impact": 5.1961525}, "too near the critical 5.19615242"),
        ({"mode": "image", "impact": 6}, "are for mode=deflection"),
        ({"rays": 5}, "needs last_impact"),
        ({"variables": "size=2"}, "no scene declares any"),
        ({"width": 32768, "height": 32768, "frames": 9999}, "memory"),
    ],
)
def test_bad_input_is_named(reprise, settings, message):
    assert message in refusal(reprise, **settings)


def test_rays_that_run_out_of_steps_fail_the_case(reprise):
    assert "raise `max_steps`" in said(render(reprise, status=1, max_steps=20))


def test_a_step_that_is_too_long_for_the_stated_accuracy_fails(reprise):
    result = render(reprise, "serial-fixed", status=1, step=0.2)
    assert "place" in failed_checks(result.runs["serial-fixed"])
    render(reprise, "serial-fixed", step=0.2, accuracy=1e-3)


@pytest.mark.parametrize(
    ("bug", "check"),
    [
        ("no-bug", None),
        ("traced-forwards", "place"),
        ("loose-steps", "place"),
        ("stops-short", "place"),
        ("spheres-seen-late", "delay"),
        ("gives-up", "finished"),
        ("no-beaming", "image"),
    ],
)
def test_planted_bugs_are_caught(planted, bug, check):
    scene = {"spin": 0.9, "orbits": "7,11", "sphere_radius": 2, "width": 24, "height": 13}
    result = render(planted, bug, status=int(check is not None), **scene)
    assert check is None or check in failed_checks(result.runs[bug])


def test_a_forgotten_charge_is_caught(planted):
    result = render(planted, "no-charge", status=1, spin=0.9, charge=0.01)
    assert "place" in failed_checks(result.runs["no-charge"])


def test_where_the_reference_traces_a_sample_no_shadow_and_one_wrong_ray_fail(planted):
    flags = ["--once", "--seed=1", "--reference-limit=1"]
    scene = {"spin": 0.9, "width": 400, "height": 300}
    impls = ["no-bug", "no-shadow", "one-wrong-ray"]
    result = planted.case("geodesic", *flags, impls=impls, **scene)
    assert result.status == 1
    assert "of 120000 rays" in result.case["checked"]
    assert result.runs["no-bug"]["status"] == "pass"
    assert "fate" in failed_checks(result.runs["no-shadow"])
    assert list(failed_checks(result.runs["one-wrong-ray"])) == ["whole output"]


@pytest.mark.parametrize("accuracy", [1e-5, 2**-11])
def test_one_wrong_column_is_caught_although_the_percentile_misses_it(planted, accuracy):
    bug = "no-jump-at-the-pole"
    scene = {"disc": False, "width": 201, "height": 3, "pitch": 20, "accuracy": accuracy}
    assert next(iter(failed_checks(render(planted, bug, status=1, **scene).runs[bug]))) == "fate"


@pytest.mark.parametrize("bug", ["traced-forwards", "loose-steps"])
def test_a_wrong_deflection_is_caught(planted, bug):
    assert "deflection" in failed_checks(render(planted, bug, 1, spin=0.9, impact=7).runs[bug])


def test_a_port_in_other_coordinates_passes_unless_it_mirrors_the_picture(reprise):
    port = shlex.join([sys.executable, str(Path(__file__).with_name("port.py"))])
    small = ["--supports=mode=image", "--supports=width=8..9"]
    assert_passes(validate(reprise, "geodesic", port, "--once", *small))
    case = {"spin": 0.9, "width": 4, "height": 2}
    assert_caught(validate(reprise, "geodesic", port + " mirror", "--supports=width=4", **case))


def test_the_report_names_what_was_worked_out(reprise):
    params = render(reprise, metric="Kerr").case["params"]
    assert (params["metric"], params["spin"]) == ("kerr", 0.9)
    assert params["disc_inner"] == pytest.approx(2.320883, abs=1e-6)
