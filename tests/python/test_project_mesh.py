from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import reprise
from support import meshes
from support.meshes import BOX_FACES, box_corners
from support.programs import REPRISE, Program

pytestmark = [pytest.mark.workload("xray"), pytest.mark.filterwarnings("error::UserWarning")]

DETECTOR = {"DetectorRowCount": 9, "DetectorColCount": 14}
PARALLEL = DETECTOR | {
    "type": "parallel3d",
    "DetectorSpacingX": 0.7,
    "DetectorSpacingY": 1.1,
    "ProjectionAngles": np.array([0.3, 2.5]),
}
CONE = PARALLEL | {"type": "cone", "DistanceOriginSource": 40.0, "DistanceOriginDetector": 25.0}
# The source lies in the meshes' boxes, so faces are drawn by columns.
NEAR = CONE | {"DistanceOriginSource": 2.4, "DetectorSpacingX": 9, "DetectorSpacingY": 9}
# What astra.geom_2vec of astra-toolbox 2.5.0 makes of the first two.
AXES = [
    [0.6687355423879241, 0.20686414466293768, 0, 0, 0, 1.1],
    [-0.5608005308828535, 0.41893050087276956, 0, 0, 0, 1.1],
]
RAYS = [
    [0.29552020666133955, -0.955336489125606, 0, 0, 0, 0],
    [0.5984721441039565, 0.8011436155469337, 0, 0, 0, 0],
]
ENDS = [
    [11.820808266453582, -38.21345956502424, 0, -7.388005166533489, 23.88341222814015, 0],
    [23.93888576415826, 32.04574462187735, 0, -14.961803602598915, -20.028590388673344, 0],
]
PARALLEL_VEC = DETECTOR | {"type": "parallel3d_vec", "Vectors": np.hstack([RAYS, AXES])}
CONE_VEC = DETECTOR | {"type": "cone_vec", "Vectors": np.hstack([ENDS, AXES])}

LOW, HIGH = np.array([-2.1, -1.3, -0.9]), np.array([1.2, 1.9, 2.6])
BOX = box_corners(LOW, HIGH)
SKEWED = BOX + np.random.default_rng(1).uniform(-0.2, 0.2, BOX.shape)
CORE = 0.5 * SKEWED
BOTH = [BOX_FACES, BOX_FACES]
WEIGHTS = np.random.default_rng(2).normal(size=(9, 2, 14)).astype(np.float32)
geometries = pytest.mark.parametrize(
    "geometry", [PARALLEL, CONE, NEAR], ids=["parallel", "cone", "near"]
)


def chords_of_the_box(geometry):
    """By its slabs, along the whole ray through each pixel."""
    first, centre, u, v = geometry["Vectors"].reshape(-1, 4, 1, 3).swapaxes(0, 1)
    pixels = (
        centre + (np.arange(14) - 6.5)[:, None] * u + (np.arange(9) - 4)[:, None, None, None] * v
    )
    rays = pixels - first if geometry["type"] == "cone_vec" else first
    with np.errstate(divide="ignore"):
        near, far = np.sort([(LOW - pixels) / rays, (HIGH - pixels) / rays], axis=0)
    return (far.min(-1) - near.max(-1)).clip(0) * np.linalg.norm(rays, axis=-1)


@pytest.mark.parametrize(
    ("geometry", "vectors"),
    [
        (PARALLEL, PARALLEL_VEC),
        (PARALLEL_VEC, PARALLEL_VEC),
        (CONE, CONE_VEC),
        (CONE_VEC, CONE_VEC),
    ],
)
def test_each_geometry_has_astras_rays_and_order(geometry, vectors):
    got = reprise.project_mesh(BOX, BOX_FACES, geometry, 0.5)
    assert (got.dtype, got.shape) == (np.float32, (9, 2, 14))
    np.testing.assert_allclose(got, 0.5 * chords_of_the_box(vectors), atol=1e-5)
    assert got.max() > 1


def test_a_detector_in_the_object_does_not_cut_the_rays():
    scale = 40 / 65
    at_origin = {"DetectorSpacingX": 0.7 * scale, "DetectorSpacingY": 1.1 * scale}
    got = reprise.project_mesh(BOX, BOX_FACES, CONE | at_origin | {"DistanceOriginDetector": 0})
    np.testing.assert_allclose(got, chords_of_the_box(CONE_VEC), atol=1e-5)


def test_it_gives_what_the_program_gives(tmp_path):
    program = Program(REPRISE, tmp_path, False)
    scan = {"geometry": "cone_vec", "vectors": CONE_VEC["Vectors"], "rows": 9, "cols": 14}
    scene = {"mesh": SKEWED[BOX_FACES], "mesh2": CORE[BOX_FACES], "mu": "0.5,2"}
    expected = meshes.project(program, "simd", mode="gradient", **scan, **scene)
    arguments = [SKEWED, CORE], BOTH, CONE_VEC, [0.5, 2]
    np.testing.assert_array_equal(reprise.project_mesh(*arguments), expected)

    by_vertices, _ = reprise.project_mesh_gradient(*arguments, weights=expected)
    welded, gradient = (meshes.saved(program, "simd", name) for name in ("vertices", "gradient"))
    ours = np.concatenate(by_vertices)[np.argsort(np.concatenate([SKEWED, CORE])[:, 0])]
    np.testing.assert_allclose(ours, gradient[np.argsort(welded[:, 0])], atol=1e-4)


def test_an_inner_mesh_replaces_the_material_only_while_it_is_inside():
    outer = reprise.project_mesh(SKEWED, BOX_FACES, PARALLEL)
    for inner, excess in [(CORE, 1.5), (CORE - [0, 0, 3], 2), (CORE, 1.5)]:
        expected = 0.5 * outer + excess * reprise.project_mesh(inner, BOX_FACES, PARALLEL)
        got = reprise.project_mesh([inner, SKEWED], BOTH, PARALLEL, [2, 0.5])
        np.testing.assert_allclose(got, expected, atol=1e-5)
    with pytest.warns(UserWarning, match="mesh 1 and mesh 0 overlap in part"):
        reprise.project_mesh([CORE - [0, 0, 1], SKEWED], BOTH, PARALLEL, [2, 0.5])


@geometries
def test_the_gradients_are_central_differences(geometry):
    def loss(step, parts, attenuation):
        moved = [SKEWED + step * parts[0], CORE + step * parts[1]]
        projections = reprise.project_mesh(moved, BOTH, geometry, [0.5, 2] + step * attenuation)
        return np.sum(WEIGHTS * projections, dtype=float)

    by_parts, by_attenuation = reprise.project_mesh_gradient(
        [SKEWED, CORE], BOTH, geometry, [0.5, 2], weights=WEIGHTS
    )
    random = np.random.default_rng(3)
    for parts, attenuation in [
        (random.normal(size=(2, 8, 3)), np.zeros(2)),
        (np.zeros((2, 8, 3)), random.normal(size=2)),
    ]:
        slope = (loss(2e-4, parts, attenuation) - loss(-2e-4, parts, attenuation)) / 4e-4
        found = np.sum(by_parts * parts) + by_attenuation @ attenuation
        assert found == pytest.approx(slope, rel=0.01)


def test_small_weights_lose_no_digits():
    def gradient(scale):
        return reprise.project_mesh_gradient(SKEWED, BOX_FACES, CONE, weights=scale * WEIGHTS)[0]

    np.testing.assert_array_equal(gradient(2.0**-60), 2.0**-60 * gradient(1))
    assert gradient(1).all()


def test_a_projector_fits_a_mesh_and_its_attenuation():
    geometry = CONE | {"ProjectionAngles": np.arange(12) / 2}
    geometry |= {"DetectorRowCount": 60, "DetectorSpacingY": 0.2}
    measured = reprise.project_mesh(SKEWED, BOX_FACES, geometry, 0.8)
    projector = reprise.MeshProjector(BOX, BOX_FACES, geometry)
    vertices, attenuation = BOX, 1.0
    for _ in range(600):
        residual = projector(vertices, attenuation) - measured
        by_vertices, by_attenuation = projector.gradient(vertices, attenuation, weights=residual)
        vertices, attenuation = vertices - 2e-4 * by_vertices, attenuation - 2e-5 * by_attenuation
    assert attenuation == pytest.approx(0.8, abs=0.01)
    assert abs(vertices - SKEWED).mean() < 0.2 * abs(BOX - SKEWED).mean()


def test_a_projector_warns_once_and_holds_to_its_shapes():
    with pytest.warns(UserWarning, match="flipped winding") as caught:
        projector = reprise.MeshProjector(BOX, BOX_FACES[:, ::-1], CONE)
    assert caught[0].filename == __file__
    expected = reprise.project_mesh(SKEWED, BOX_FACES, CONE)
    np.testing.assert_allclose(projector(SKEWED), expected, atol=1e-6)
    with pytest.raises(ValueError, match="must have the shapes"):
        projector(BOX[:7])


def test_what_is_kept_does_not_change_a_result():
    faces = BOX_FACES.copy()
    first = reprise.project_mesh(BOX, faces, PARALLEL)
    with pytest.warns(UserWarning, match="12 of the 12 faces of the mesh had flipped winding"):
        mirrored = reprise.project_mesh(BOX * [1, 1, -1], faces, PARALLEL)
    np.testing.assert_allclose(mirrored, first[::-1], atol=1e-5)
    np.testing.assert_array_equal(reprise.project_mesh(BOX, faces, PARALLEL), first)
    faces[4] = faces[5]
    with pytest.warns(UserWarning, match="repeated faces|not closed"):
        assert np.isnan(reprise.project_mesh(BOX, faces, CONE)).any()


def test_loose_triangles_are_welded():
    loose, faces = SKEWED[BOX_FACES].reshape(-1, 3), np.arange(36).reshape(-1, 3)
    expected = reprise.project_mesh(SKEWED, BOX_FACES, CONE)
    np.testing.assert_array_equal(reprise.project_mesh(loose, faces, CONE), expected)
    summed = np.zeros((8, 3))
    gradient, _ = reprise.project_mesh_gradient(loose, faces, CONE, weights=WEIGHTS)
    np.add.at(summed, BOX_FACES.ravel(), gradient)
    np.testing.assert_allclose(
        summed, reprise.project_mesh_gradient(SKEWED, BOX_FACES, CONE, weights=WEIGHTS)[0]
    )


def test_an_open_mesh_has_no_gradient():
    with pytest.raises(ValueError, match="it has 3 open edges, and so no gradient"):
        reprise.project_mesh_gradient(BOX, BOX_FACES[1:], CONE, weights=WEIGHTS)


def test_lists_and_other_types_and_orders_serve():
    whole = box_corners([-2, -1, -1], [1, 2, 2])
    expected = reprise.project_mesh(whole, BOX_FACES, CONE)
    plain = CONE | {"ProjectionAngles": [0.3, 2.5], "DetectorRowCount": np.int32(9)}
    for vertices, faces in [
        (whole.tolist(), BOX_FACES.tolist()),
        (np.asfortranarray(whole, np.float32), np.asfortranarray(BOX_FACES, np.uint8)),
        ([whole.astype(int)], [BOX_FACES]),
    ]:
        np.testing.assert_array_equal(reprise.project_mesh(vertices, faces, plain), expected)


def test_threads_may_share_a_set_of_faces():
    def project(scale):
        return reprise.project_mesh(scale * SKEWED, BOX_FACES, CONE)

    scales = np.linspace(0.5, 1, 40)
    with ThreadPoolExecutor(4) as pool:
        np.testing.assert_array_equal(list(pool.map(project, scales)), list(map(project, scales)))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"vertices": BOX[:, :2]}, r"shape \(V, 3\)"),
        ({"vertices": BOX[:7]}, "names vertex 7, and there are 7"),
        ({"vertices": BOX * np.nan}, "vertex 0 of the mesh has a coordinate that is NaN"),
        ({"vertices": BOX + 1j}, "real numbers"),
        ({"vertices": 0 * BOX}, "no triangles"),
        ({"faces": BOX_FACES - 1}, "names vertex -1"),
        ({"faces": BOX_FACES * 1.0}, "must be integers"),
        ({"faces": BOX_FACES[:0]}, "no triangles"),
        ({"faces": BOTH}, "as many of vertices"),
        ({"vertices": [BOX] * 9, "faces": [BOX_FACES] * 9}, "1 to 8 meshes"),
        ({"attenuation": [1, 2]}, "one value for each mesh: 1, not 2"),
        ({"attenuation": np.inf}, "attenuation is NaN, or over"),
        ({"attenuation": "Al"}, "must be real numbers"),
        ({"geometry": "cone"}, "dictionary"),
        ({"geometry": CONE | {"type": "fanflat"}}, "unknown type 'fanflat'"),
        ({"geometry": PARALLEL | {"type": "cone"}}, "lacks 'DistanceOriginSource'"),
        ({"geometry": CONE | {"type": "cone_vec"}}, "lacks 'Vectors'"),
        ({"geometry": CONE | {"DetectorRowCount": 0}}, "'DetectorRowCount' must be an integer"),
        ({"geometry": CONE | {"ProjectionAngles": []}}, "'views' must be an integer from 1"),
        ({"geometry": CONE | {"ProjectionAngles": [0, np.nan]}}, "view 1 .* NaN"),
        ({"geometry": CONE_VEC | {"Vectors": np.ones((2, 11))}}, "twelve numbers"),
        ({"geometry": CONE_VEC | {"Vectors": np.ones((2, 12))}}, "u and v span no plane"),
        ({"weights": WEIGHTS[1:]}, "the projections' shape"),
    ],
)
def test_bad_input_is_named(change, message):
    arguments = {"vertices": BOX, "faces": BOX_FACES, "geometry": CONE, "weights": WEIGHTS}
    with pytest.raises(ValueError, match=message):
        reprise.project_mesh_gradient(**arguments | change)


@geometries
def test_torch_checks_the_gradient(geometry):
    torch = pytest.importorskip("torch")

    def project(outer, inner, attenuation):
        return reprise.project_mesh([outer, inner], BOTH, geometry, attenuation).double()

    inputs = [torch.tensor(each, requires_grad=True) for each in (SKEWED, CORE, np.array([0.5, 2]))]
    # The projections are FP32, so a difference over this step is off by up to 2^-21 / 2e-4.
    assert torch.autograd.gradcheck(project, inputs, eps=2e-4, atol=5e-3, rtol=1e-2)


def test_torch_differentiates_whatever_asks_for_it():
    torch = pytest.importorskip("torch")
    ones = np.ones_like(WEIGHTS)
    expected = reprise.project_mesh_gradient(BOX, BOX_FACES, CONE, 0.5, weights=ones)
    vertices = torch.tensor(BOX, dtype=torch.float32, requires_grad=True)
    attenuation = torch.tensor(0.5, requires_grad=True)
    first = reprise.project_mesh(vertices, torch.tensor(BOX_FACES), CONE, 0.5)
    second = reprise.MeshProjector(vertices, BOX_FACES, CONE)(BOX, attenuation)
    reprise.project_mesh(SKEWED, BOX_FACES, PARALLEL)  # Between the two passes.
    (first + second).sum().backward()
    np.testing.assert_allclose(vertices.grad, expected[0], atol=1e-4)
    np.testing.assert_allclose(attenuation.grad, expected[1], rtol=1e-5)
    with pytest.raises(ValueError, match="no gradient by the geometry's 'DetectorSpacingX'"):
        reprise.project_mesh(vertices, BOX_FACES, CONE | {"DetectorSpacingX": attenuation})


@pytest.mark.gpu
@geometries
@pytest.mark.parametrize("count", [1, 2])
def test_the_gpu_follows_meshes_that_move(geometry, count):
    for scale, rows in [(0.4, 9), (1, 9), (0.7, 9), (0.7, 5)]:
        parts = [scale * SKEWED, scale * CORE][:count]
        scan = geometry | {"DetectorRowCount": rows}
        arguments = parts, BOTH[:count], scan, [scale, 2][:count]
        got, expected = (reprise.project_mesh(*arguments, device=on) for on in ("cuda", "cpu"))
        np.testing.assert_allclose(got, expected, atol=1e-4)
        got, expected = (
            reprise.project_mesh_gradient(*arguments, weights=WEIGHTS[:rows], device=on)
            for on in ("cuda", "cpu")
        )
        np.testing.assert_allclose(got[0], expected[0], atol=1e-3 * np.abs(expected[0]).max())
        np.testing.assert_allclose(got[1], expected[1], atol=1e-3)


@pytest.mark.gpu
def test_torch_differentiates_on_a_stream_of_its_own():
    torch = pytest.importorskip("torch")
    expected = reprise.project_mesh_gradient(SKEWED, BOX_FACES, CONE, 0.5, weights=WEIGHTS)
    with torch.cuda.stream(torch.cuda.Stream()):
        vertices = torch.tensor(SKEWED, device="cuda", requires_grad=True)
        attenuation = torch.tensor(0.5, device="cuda", requires_grad=True)
        projections = reprise.project_mesh(vertices, BOX_FACES, CONE, attenuation)
        assert projections.is_cuda
        projections.backward(torch.tensor(WEIGHTS, device="cuda"))
        np.testing.assert_allclose(vertices.grad.cpu(), expected[0], atol=1e-2)
        np.testing.assert_allclose(attenuation.grad.cpu(), expected[1], atol=1e-3)


@pytest.mark.gpu
def test_cupy_arrays_stay_on_the_device():
    cupy = pytest.importorskip("cupy")
    got = reprise.project_mesh(cupy.array(BOX), cupy.array(BOX_FACES), CONE)
    np.testing.assert_allclose(got.get(), chords_of_the_box(CONE_VEC), atol=1e-4)
