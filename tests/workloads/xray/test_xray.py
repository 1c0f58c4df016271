"""The projectors against known answers and each other, and the checks of them."""

import itertools
import shlex
import sys
from pathlib import Path

import numpy as np
import pytest
from scipy.special import erf

from support.examples import run_example
from support.meshes import (
    GRID,
    box,
    octahedron,
    oracles,
    project,
    real_mesh,
    saved,
    scan,
)
from support.ports import assert_caught, port_runs, said, validate
from support.programs import failed_checks, needs_library
from support.scans import slow

pytestmark = pytest.mark.workload("xray")

ON_GPU = pytest.param("tuned", marks=pytest.mark.gpu)
straight = pytest.mark.parametrize("impl", ["reference", "serial-raster", "simd", ON_GPU])
any_ray = pytest.mark.parametrize("impl", ["reference", ON_GPU])
SLAB = box([-50, -1, -50], [50, 1, 50])
ONE_RAY = GRID | {"rows": 1, "cols": 1}


def view_of(given):
    return {key: given[key] for key in ("geometry", "rows", "cols")} | {
        "vectors": np.array(given["vector"], dtype=float)
    }


def observed(result, impl="reference"):
    return {name: o["value"] for name, o in result.runs[impl]["observables"].items()}


@straight
@pytest.mark.parametrize(("given", "known"), oracles("nested_boxes"))
def test_nested_boxes_are_found_to_be_nested_in_any_order(reprise, impl, given, known):
    boxes = [given["boxes_outer_to_inner"][i] for i in (1, 2, 0)]
    meshes = {
        key: box(each["min"], each["max"])
        for key, each in zip(["mesh", "mesh2", "mesh3"], boxes, strict=True)
    }
    mu = ",".join(str(each["mu"]) for each in boxes)
    got = project(reprise, impl, **view_of(given), **meshes, mu=mu)
    assert got[:, 0] == pytest.approx(np.array(known["line_integral"]), abs=2e-6)


@straight
def test_rays_through_edges_and_vertices(reprise, impl):
    ((given, known),) = oracles("watertight_edge_and_vertex_hits")
    got = project(reprise, impl, **view_of(given), mesh=octahedron(4))
    assert got[:, 0] == pytest.approx(np.array(known["chord"]), abs=2e-6)


@straight
@pytest.mark.parametrize(("given", "known"), oracles("mesh_chords"))
def test_real_meshes_have_their_known_chords_and_volumes(reprise, impl, given, known):
    needs_library("tinyobjloader_double")
    result = scan(reprise, impl, **view_of(given), mesh=real_mesh(given["file"]))
    size = np.linalg.norm(np.subtract(known["bbox_max"], known["bbox_min"]))
    assert saved(reprise, impl)[:, 0] == pytest.approx(np.array(known["chord"]), abs=1e-6 * size)
    assert observed(result, impl)["volume"] == pytest.approx(known["volume"], rel=1e-6)
    assert result.case["params"]["triangles"] == known["triangles"]
    assert "warning" not in said(result)


@any_ray
@pytest.mark.parametrize(("given", "known"), oracles("mesh_chords"))
def test_the_three_projectors_agree_on_real_meshes(reprise, impl, given, known):
    needs_library("tinyobjloader_double")
    settings = {
        "mesh": real_mesh(given["file"]),
        "centre": True,
        "rows": 90,
        "cols": 91,
        "views": 5,
    }
    others = ["all-hits", "paper"] if impl == "tuned" else ["simd", "serial-raster"]
    result = scan(reprise, impl, others=others, **settings)
    assert {run["status"] for run in result.runs.values()} == {"pass"}
    rasterised = saved(reprise, others[-1])
    recursive = project(reprise, impl, **settings, mode="refraction", delta=0)
    assert recursive == pytest.approx(rasterised, abs=1e-5 * max(known["bbox_max"]))


@straight
def test_a_tetrahedrons_gradient(reprise, impl):
    ((given, known),) = oracles("vertex_gradient")
    vertices = np.array(given["vertices"])
    settings = view_of(given) | {"mesh": vertices[given["faces"]], "mu": given["mu"]}
    result = scan(reprise, impl, **settings, mode="gradient")
    order = [vertices.tolist().index(v) for v in saved(reprise, impl, "vertices").tolist()]
    expected = np.array(known["gradient"])[order]
    assert saved(reprise, impl, "gradient") == pytest.approx(expected, abs=3e-6)
    assert observed(result, impl)["loss"] == pytest.approx(known["loss"], rel=1e-6)

    scan(reprise, impl, **settings, mode="gradient", measured=3 * saved(reprise, impl))
    assert saved(reprise, impl, "gradient") == pytest.approx(-2 * expected, abs=1e-5)


@pytest.mark.parametrize("geometry", ["cone", "parallel3d"])
def test_a_circular_geometry_is_astras(reprise, geometry):
    angles = np.array([0.3, 2.0])
    s, c, zero = np.sin(angles), np.cos(angles), 0 * angles
    sod, odd = (200, 70) if geometry == "cone" else (1, 0)
    columns = [sod * s, -sod * c, zero, -odd * s, odd * c, zero, 3 * c, 3 * s, zero, zero, zero]
    common = {"rows": 21, "cols": 40}
    vectors = np.stack([*columns, zero + 4], axis=1)
    expected = project(reprise, **common, geometry=f"{geometry}_vec", vectors=vectors)
    circle = {"angles": angles, "pixel_width": 3, "pixel_height": 4}
    circle |= {"sod": sod, "odd": odd} if geometry == "cone" else {}
    assert expected.shape == (21, 2, 40)
    assert project(reprise, **common, geometry=geometry, **circle) == pytest.approx(
        expected, abs=1e-5
    )


def test_a_parallel_beam_adds_up_to_the_volume(reprise):
    result = scan(reprise, "serial-raster", geometry="parallel3d", views=3, rays=2, mu=1e-9)
    area = result.case["params"]["pixel_width"] ** 2
    volumes = 1e9 * area * saved(reprise, "serial-raster").sum(axis=(0, 2), dtype=float)
    assert volumes == pytest.approx(observed(result)["volume"], rel=2e-4)
    assert volumes == pytest.approx(2 * np.pi**2 * 30 * 12**2, rel=0.04)


@straight
def test_a_cylinders_columns_are_evenly_spaced_in_angle(reprise, impl):
    fan = {"views": 1, "rows": 1, "cols": 7, "sod": 20, "odd": 10, "pixel_width": 6}
    got = project(reprise, impl, **fan, mesh=SLAB, detector="cylinder")
    assert got[0, 0] == pytest.approx(2 / np.cos(np.arange(-3, 4) * 6 / 30), rel=1e-5)


@straight
@pytest.mark.parametrize("source", [(0, 0, 0), (0, -1, 0), (1, 0, 2), (0, -4, 0), (0, 0, -4)])
def test_a_source_may_be_inside_a_mesh_or_on_its_vertex(reprise, impl, source):
    """Rays pass through edges and vertices, and faces reach behind the source."""
    view = np.array([*source, 0, 8, 0, 1, 0, 0, 0, 0, 1], dtype=float)
    settings = {"geometry": "cone_vec", "vectors": view, "rows": 17, "cols": 33}
    got = project(reprise, impl, **settings, mesh=octahedron(4))
    z, x = np.mgrid[-8:9, -16:17]
    rays = np.stack([x, 0 * x + 8, z], axis=-1) - source
    normals = np.array(list(itertools.product([-1, 1], repeat=3)))
    climbs = rays @ normals.T
    exits = np.where(climbs > 0, (4 - normals @ source) / np.maximum(climbs, 1), np.inf)
    chords = exits.min(axis=-1) * np.linalg.norm(rays, axis=-1)
    is_in_a_face = ((climbs == 0) & (normals @ source == 4)).any(axis=-1)
    assert got[:, 0][~is_in_a_face] == pytest.approx(chords[~is_in_a_face], abs=4e-6)


@pytest.mark.parametrize("impl", ["simd", ON_GPU])
@pytest.mark.parametrize(
    "scanner",
    [
        {"sod": 30, "odd": 60, "pixel_width": 4},
        {"sod": 100, "odd": 10, "pixel_width": 3, "detector": "cylinder", "radius": 60},
        # The detector reaches round the source, so a line may meet two columns.
        {"sod": 10, "odd": 30, "pixel_width": 6, "detector": "cylinder", "radius": 80},
    ],
    ids=["inside", "cylinder", "bowl"],
)
def test_the_rasterisers_take_any_detector_and_source(reprise, impl, scanner):
    sizes = {"triangles": 144, "rows": 23, "cols": 41, "views": 3}
    result = scan(reprise, impl, **sizes, **scanner, mode="gradient", mu=0.05)
    assert {run["status"] for run in result.runs.values()} == {"pass"}
    assert observed(result, impl)["peak"] > 0.5


@any_ray
def test_a_cone_ray_runs_only_from_the_source_to_the_pixel(reprise, impl):
    ray = {"views": 1, "rows": 1, "cols": 1, "mesh": SLAB}
    for sod, odd, chord in [(9, 0.25, 1.25), (0.5, 9, 1.5)]:
        for mode in [{}, {"mode": "refraction", "delta": 1e-6}]:
            result = scan(reprise, impl, **ray, **mode, sod=sod, odd=odd)
            assert "where the rays end" in said(result)
            assert saved(reprise, impl).item() == pytest.approx(chord, rel=1e-5)


@straight
def test_a_moving_mesh_is_seen_where_it_is(reprise, impl):
    brick = box([1, -1, -2], [3, 2, 1.5])
    turned = brick @ np.array([[0, 1, 0], [-1, 0, 0], [0, 0, 1]]) + [0.25, 0, 1]
    still = {"arc": 0, "sod": 50, "pixel_width": 0.7, "rows": 20, "cols": 20}
    keys = np.array([[0, 0, 0, 0, 0, 0, 0], [2, 0.5, 0, 2, 0, 0, np.pi]])
    moving = project(reprise, impl, **still, views=4, mesh=brick, motion=keys)
    assert moving[:, 1:2] == pytest.approx(
        project(reprise, **still, views=1, mesh=turned), abs=1e-5
    )
    assert moving[:, 3] == pytest.approx(moving[:, 2], abs=1e-5)


@straight
def test_rays_and_the_focal_spot_average_the_intensity(reprise, impl):
    knife = box([0, -0.01, -9], [9, 0.01, 9])
    half_covered = project(reprise, impl, **ONE_RAY, mesh=knife, mu=100, rays="4x1")
    assert half_covered.item() == pytest.approx(-np.log((1 + np.exp(-2)) / 2), rel=1e-4)

    cone = {"views": 1, "rows": 1, "cols": 41, "sod": 100, "odd": 300, "pixel_width": 0.1}
    got = np.exp(-project(reprise, impl, **cone, mesh=knife, mu=1000, spot=0.4, spot_samples=1024))
    sigma = 0.4 * 3 / 2.3548  # The edge is blurred by the spot times odd / sod.
    assert got[0, 0] == pytest.approx(
        (1 - erf(np.arange(-20, 21) / 10 / sigma / 2**0.5)) / 2, abs=0.01
    )


@straight
@pytest.mark.parametrize("response", ["counting", "integrating"])
def test_the_beam_hardens(reprise, impl, response):
    ((given, known),) = oracles("beam_hardening")
    np.savetxt(reprise.folder / "water.txt", np.c_[given["energy_keV"], given["mu_per_cm"]])
    steps = np.concatenate(
        [box([x - 0.4, 0, -1], [x + 0.4, t, 1]) for x, t in enumerate([1, 5, 20], -1)]
    )
    beam = {"spectrum": np.c_[given["energy_keV"], given["photon_weights"]], "response": response}
    settings = ONE_RAY | beam | {"cols": 3, "mesh": steps, "material": "water.txt", "unit": "cm"}
    expected = known["counting" if response == "counting" else "energy_integrating"]
    assert np.exp(-project(reprise, impl, **settings)[0, 0]) == pytest.approx(expected, rel=2e-6)


def test_a_thick_object_does_not_underflow(reprise):
    assert project(reprise, **ONE_RAY, mesh=SLAB, mu=1000, rays=2).item() == pytest.approx(2000)


def test_a_table_is_interpolated_log_against_log_and_not_across_an_edge(reprise):
    (reprise.folder / "t.csv").write_text("10,800\n40,12.5\n40,100\n80,12.5\n")
    settings = ONE_RAY | {"mesh": SLAB, "material": "t.csv", "density": 5}
    got = [project(reprise, **settings, energy=e).item() for e in (20, 39.99, 40, 80)]
    assert got == pytest.approx([100, 12.5 * (40 / 39.99) ** 3, 100, 12.5], rel=1e-6)


def deflection(program, impl="reference", **settings):
    """By a prism that a ray enters at 45 degrees and leaves square on, from where the ray lands."""
    prism = box([-1, -2, -1], [1, 0, 1])
    prism[..., 1] += np.where(prism[..., 1] < 0, prism[..., 0], 0)
    far = ONE_RAY | {"cols": 3, "odd": 1e5, "pixel_width": 4, "scoring": "bilinear"}
    left, middle, right = np.exp(
        -project(program, impl, **far, mesh=prism, mode="refraction", **settings)
    )[0, 0]
    moved = right - left
    return moved / (middle + moved) * 4 / 1e5


@any_ray
def test_a_prism_bends_a_ray_by_delta_towards_its_thin_end(reprise, impl):
    assert deflection(reprise, impl, mu=0, delta=1e-5) == pytest.approx(1e-5, rel=1e-4)


@pytest.mark.parametrize(("given", "known"), oracles("mass_attenuation"))
def test_xraylib_gives_attenuation_and_delta(reprise, given, known):
    needs_library("libxrl")
    material = {"material": given["formula"], "density": given["density_g_cm3"]}
    for energy, mass in list(zip(given["energy_keV"], known["mu_over_rho_cm2_g"], strict=True))[
        ::5
    ]:
        got = project(reprise, **ONE_RAY, mesh=SLAB, **material, energy=energy).item()
        assert got == pytest.approx(0.2 * mass * given["density_g_cm3"], rel=1e-4)
    for energy, delta in zip(given["delta_energy_keV"], known["delta"], strict=True):
        got = deflection(reprise, **material, energy=energy, unit="um")
        assert got == pytest.approx(delta, rel=2e-4)


def test_nists_water_is_known_by_its_name(reprise):
    needs_library("libxrl")
    ((given, known),) = oracles("nist_water")
    spectrum = np.c_[given["energy_keV"], np.ones(11)]
    got = project(
        reprise, **ONE_RAY, mesh=SLAB, material="Water, Liquid", unit="cm", spectrum=spectrum
    )
    expected = np.exp(-2 * np.array(known["mu_over_rho_cm2_g"])).mean()
    assert np.exp(-got.item()) == pytest.approx(expected, rel=3e-4)


@any_ray
def test_the_masks_turn_an_angle_into_intensity(reprise, impl):
    masks = {
        "aperture": 0.2,
        "opening": 0.4,
        "rays": "3x1",
        "mode": "refraction",
        "delta": 0,
        "mu": 0,
    }
    curve = [
        np.exp(-project(reprise, impl, **ONE_RAY, **masks, mesh=SLAB, mask_shift=shift).item())
        for shift in (0, 0.15, -0.25, 0.4)
    ]
    assert curve == pytest.approx([1, 0.75, 0.25, 0], abs=1e-5)


@any_ray
def test_touching_materials_are_both_counted_and_lost_rays_are_told_of(reprise, impl):
    layers = {
        "mesh": SLAB,
        "mesh2": SLAB + np.array([0, 2, 0]),
        "mesh3": box([-9, -1, -9], [9, 0, 9]),
    }
    settings = ONE_RAY | layers | {"mu": "1,0.25,3", "mode": "refraction", "delta": "1e-6,2e-6,0"}
    assert project(reprise, impl, **settings).item() == pytest.approx(3 + 1 + 0.5, rel=1e-6)
    result = scan(reprise, impl, **settings, max_hits=3)
    assert "1 rays were lost" in said(result)


@any_ray
@pytest.mark.parametrize("overlap", [0, 1e-6, 0.5])
def test_shells_of_one_mesh_may_touch_or_overlap_in_refraction(reprise, impl, overlap):
    bodies = np.concatenate([SLAB, box([-5, 1 - overlap, -5], [5, 4, 5])])
    got = project(reprise, impl, **ONE_RAY, mesh=bodies, mode="refraction", delta=1e-6)
    assert got.item() == pytest.approx(5 + overlap, rel=1e-6)


@straight
def test_voxels_add_their_line_integral(reprise, impl):
    volume = np.random.default_rng(1).random((4, 6, 8))
    grid = GRID | {"rows": 4, "cols": 8, "views": 4, "pixel_width": 0.5}
    got = project(
        reprise, impl, **grid, mesh=box([-9, -1, -9], [9, 1, 9]), mu=0, volume=volume, voxel=0.5
    )
    assert got[:, 0] == pytest.approx(volume.sum(axis=1) / 2, rel=1e-6)
    assert got[:, 1, 1:-1] == pytest.approx(volume.sum(axis=2) / 2, rel=1e-6)

    oblique = {"geometry": "parallel3d", "angles": np.array([0.7]), "rows": 9, "cols": 9}
    solid = box([-4, -3, -2], [4, 3, 2])
    both = project(reprise, impl, **oblique, mesh=solid, volume=np.ones((4, 6, 8), np.uint8))
    assert both == pytest.approx(2 * project(reprise, **oblique, mesh=solid), abs=1e-5)


@straight
def test_an_open_mesh_is_reported_with_its_leaks(reprise, impl):
    opened = np.delete(box([-2.5, -1, -1.5], [2.5, 1, 1.5]), [4, 5], axis=0)
    result = scan(reprise, impl, **GRID, mesh=opened)
    assert "4 open edges" in said(result)
    assert "15 pixels leak" in said(result)
    assert observed(result, impl)["leaking_pixels"] == saved(reprise, impl, "leaks").sum() == 15
    assert not saved(reprise, impl).any()


@pytest.mark.parametrize(
    ("settings", "warning"),
    [
        ({"mesh": SLAB[:, ::-1]}, "12 of the 12 faces of 'mesh.npy' had flipped winding"),
        ({"mesh": SLAB + 500}, "nothing shades the detector"),
        ({"mesh": SLAB, "mesh2": box([0, 0, 0], [2, 2, 2]), "mu": "1,1"}, "overlap in part"),
        ({"mesh": SLAB, "mesh2": box([0, -30, 0], [1, 40, 1]), "mu": "1,0"}, "overlap in part"),
        ({"mesh": SLAB, "mesh2": octahedron(1.1), "mu": "1,0"}, "overlap in part"),
        ({"mesh": np.concatenate([SLAB, SLAB[:3]])}, "3 repeated faces"),
        ({"mesh": np.concatenate([SLAB, octahedron(0.5)])}, "count twice"),
    ],
)
def test_a_doubtful_scene_is_warned_of(reprise, settings, warning):
    assert warning in said(scan(reprise, **GRID, **settings))
    assert saved(reprise).min() >= 0


@pytest.mark.parametrize(
    ("settings", "bugs", "check"),
    [
        ({}, ["thousandth-of-a-pixel", "no-nesting", "missed-hit"], "projections"),
        ({"mode": "gradient"}, ["gradient-off-by-a-percent"], "gradient"),
        (
            {"mode": "refraction", "delta": "1e-6,0", "scoring": "bilinear"},
            ["no-bending"],
            "projections",
        ),
    ],
)
def test_planted_bugs_are_caught(planted, settings, bugs, check):
    inner = box([27, -2, -2], [31, 2, 2])
    scene = {"mesh2": inner, "mu": "0.02,0.1", "rows": 48, "cols": 48, "views": 2}
    runs = scan(planted, "no-bug", status=1, others=bugs, **scene, **settings).runs
    assert runs["no-bug"]["status"] == "pass"
    assert all(check in failed_checks(runs[bug]) for bug in bugs)


@pytest.mark.parametrize(
    ("mode", "bugs"),
    [
        ("attenuation", ["only-the-first-and-last-views", "one-blank-view"]),
        ("gradient", ["one-wrong-vertex"]),
    ],
)
def test_bugs_fail_where_the_reference_does_a_sample_of_the_views(planted, mode, bugs):
    scene = {"mode": mode, "views": 64, "rows": 160, "cols": 160}
    flags = ["--once", "--seed=1", "--reference-limit=0.3"]
    result = planted.case("xray", *flags, impls=["no-bug", *bugs], **scene)
    assert result.status == 1
    assert "of 64 views" in result.case["checked"]
    assert result.runs["no-bug"]["status"] == "pass"
    assert all(result.runs[bug]["status"] == "fail" for bug in bugs)


def test_a_numpy_port_passes_and_one_that_is_half_a_pixel_off_does_not(reprise):
    port = shlex.join([sys.executable, str(Path(__file__).with_name("port.py"))])
    result = validate(reprise, "xray", port, "--once")
    assert {run["status"] for run in port_runs(result)} == {"pass"}, said(result)
    wrong = validate(reprise, "xray", port + " corner", "--once", triangles=36, rows=9, cols=9)
    assert_caught(wrong, "projections")


@slow
@pytest.mark.parametrize(
    ("script", "limit"),
    [
        ("find_defect", 0.4),
        ("phase_contrast", 0.03),
        ("mesh_and_voxels", 1e-6),
        ("recover_shape", 0.05),
    ],
)
def test_the_examples_reach_their_answers(tmp_path, script, limit):
    if script == "recover_shape":
        pytest.importorskip("torch")
    needs_library("libxrl")
    printed = run_example(f"xray/{script}.py", tmp_path)
    assert float(printed.splitlines()[0].split()[-1]) < limit
    assert len(list(tmp_path.glob("xray-*.png"))) == 1
