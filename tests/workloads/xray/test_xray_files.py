"""Meshes and tables as people save them, bad input, and what --save writes."""

import gzip
import struct

import numpy as np
import pytest

from support.meshes import BOX_FACES, GRID, box, box_corners, project, saved, scan
from support.ports import said
from support.programs import needs_library

pytestmark = pytest.mark.workload("xray")

LOW, HIGH = [-2.5, -1.25, -1.5], [3.5, 1, 0.5]
CORNERS, BOX = box_corners(LOW, HIGH), box(LOW, HIGH)
QUADS = [[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]]
VECTOR = [0, -100, 0, 0, 50, 0, 1, 0, 0, 0, 0, 1]


def rows(table, start=""):
    return "".join(start + " ".join(map(str, row)) + "\n" for row in table)


def ply_header(form):
    properties = "".join(f"property float {axis}\n" for axis in "xyz")
    faces = "element face 12\nproperty list uchar int vertex_indices\n"
    return f"ply\nformat {form} 1.0\nelement vertex 8\n{properties}{faces}end_header\n"


FACETS = (f"facet normal 0 0 0\nouter loop\n{rows(t, 'vertex ')}endloop\nendfacet\n" for t in BOX)
ASCII_STL = "solid part\n" + "".join(FACETS) + "endsolid part\n"
BINARY_STL = b"solid, though binary".ljust(80) + struct.pack("<I", 12)
BINARY_STL += b"".join(struct.pack("<12fH", 9, 9, 9, *t.ravel(), 0) for t in BOX)
OBJ = "mtllib absent.mtl\n" + rows(CORNERS, "v ") + rows(BOX_FACES + 1, "f ")
ASCII_PLY = ply_header("ascii") + rows(CORNERS) + rows(BOX_FACES, "3 ")
BINARY_PLY = ply_header("binary_little_endian").encode() + CORNERS.astype("<f4").tobytes()
BINARY_PLY += b"".join(struct.pack("<B3i", 3, *face) for face in BOX_FACES)
MESHES = {
    "text.stl": ASCII_STL,
    "BINARY.STL": BINARY_STL,
    "crlf.stl": ASCII_STL.replace("\n", "\r\n"),
    "marked.stl": "\ufeff" + ASCII_STL,
    "capitals.stl": ASCII_STL.upper(),
    "nan-normals.stl": "\n  " + ASCII_STL.replace("normal 0 0 0", "normal -1.#IND00 nan 0"),
    "plain.obj": OBJ,
    "commented.obj": OBJ.replace("\n", " # so\n  "),
    "marked.obj": "\ufeff" + OBJ.split("\n", 1)[1].replace("\n", "\r\n\r\n"),
    "unended.obj": OBJ.strip(),
    "quads.obj": rows(CORNERS, "v ")
    + "vt 0 0\nvn 0 0 1\n"
    + rows([[f"{i - 8}/1/1" for i in quad] for quad in QUADS], "f "),
    "text.ply": ASCII_PLY,
    "crlf.ply": ASCII_PLY.replace("\n", "\r\n"),
    "unended.ply": ASCII_PLY.strip(),
    "capitals.obj": OBJ.upper().replace(" ", "\t").replace("F\t", "F \\\n"),
    "no-textures.obj": rows(CORNERS, "v ")
    + rows([[f"{i + 1}/9/9" for i in face] for face in BOX_FACES], "f "),
    "packed.stl.gz": gzip.compress(BINARY_STL),
    "quads.ply": ply_header("ascii").replace("face 12", "face 6")
    + rows(CORNERS)
    + rows(QUADS, "4 "),
    "big-endian.ply": ply_header("binary_big_endian").encode()
    + CORNERS.astype(">f4").tobytes()
    + b"".join(struct.pack(">B3i", 3, *face) for face in BOX_FACES),
    "binary.ply": BINARY_PLY,
    "line-feed.ply": BINARY_PLY.replace(b"end_header\n\0", b"end_header\n\n"),
}


def write(program, name, contents):
    (program.folder / name).write_bytes(
        contents if isinstance(contents, bytes) else contents.encode()
    )
    return name


def refusal(program, **settings):
    result = scan(program, status=2, **settings)
    assert not (program.folder / "out" / "reference").exists()
    return " ".join(result.err.split())


@pytest.mark.parametrize("name", MESHES)
def test_every_format_gives_the_same_picture(reprise, name):
    needs_library("tinyobjloader_double")
    result = scan(reprise, **GRID, mesh=write(reprise, name, MESHES[name]))
    expected = np.zeros((9, 9))
    expected[3:5, 2:8] = 2.25
    assert saved(reprise)[:, 0] == pytest.approx(expected)
    assert "warning" not in said(result)


@pytest.mark.parametrize("name", ["far.obj", "far.stl", "far.ply", "doubles.ply"])
def test_a_mesh_at_survey_coordinates_keeps_its_size(reprise, name):
    needs_library("tinyobjloader_double")
    far = box_corners([0, 0, 0], [1.2, 1.2, 1.2]) + np.array([500000.3, 4684683.6, 100])
    facets = (f"facet\n{rows(far[face], 'vertex ')}endfacet\n" for face in BOX_FACES)
    contents = {
        "far.obj": rows(far, "v ") + rows(BOX_FACES + 1, "f "),
        "far.stl": "solid\n" + "".join(facets) + "endsolid\n",
        "far.ply": ply_header("ascii") + rows(far) + rows(BOX_FACES, "3 "),
        "doubles.ply": ply_header("binary_little_endian").replace("float", "double").encode()
        + far.tobytes()
        + BINARY_PLY[-13 * 12 :],
    }
    view = {"geometry": "parallel3d", "views": 1, "rows": 8, "cols": 8, "pixel_width": 0.1}
    got = project(reprise, **view, centre=True, mesh=write(reprise, name, contents[name]))
    assert got == pytest.approx(1.2, rel=1e-6)


@pytest.mark.parametrize("first", range(6))
def test_a_concave_face_covers_only_itself(reprise, first):
    outline = np.roll([[-2, -2], [2, -2], [2, 0], [0, 0], [0, 2], [-2, 2]], first, axis=0)
    corners = [[x, y, z] for y in (0, 3) for x, z in outline]
    faces = [[6, *range(6)], [6, *range(11, 5, -1)]]
    faces += [[4, (i + 1) % 6, i, i + 6, (i + 1) % 6 + 6] for i in range(6)]
    header = ply_header("ascii").replace("face 12", "face 8").replace("vertex 8", "vertex 12")
    view = {"geometry": "parallel3d", "views": 1, "rows": 4, "cols": 4, "pixel_width": 0.9}
    mesh = write(reprise, "l.ply", header + rows(corners) + rows(faces))
    expected = np.full((4, 4), 3.0)
    expected[2:, 2:] = 0
    got = project(reprise, **view, mesh=mesh, mode="refraction", delta=0)
    assert got[:, 0] == pytest.approx(expected, abs=1e-5)


def test_a_volume_has_the_voxels_that_its_file_states(reprise):
    voxels = np.ones((2, 3, 5), "u1")
    header = "NDims = 3\nDimSize = 5 3 2\nElementType = MET_UCHAR\nElementSpacing = 5 5 5\n"
    name = write(reprise, "v.mha", f"{header}ElementDataFile = LOCAL\n".encode() + voxels.tobytes())
    expected = project(reprise, **GRID, mesh=BOX, volume=voxels, voxel=0.5)
    assert (project(reprise, **GRID, mesh=BOX, volume=name, unit="cm") == expected).all()


@pytest.mark.parametrize("name", ["text.stl", "BINARY.STL", "text.ply", "binary.ply"])
@pytest.mark.parametrize("share", [0, 0.1, 0.3, 0.5, 0.7, 0.97])
def test_a_mesh_that_is_cut_off_is_refused(reprise, name, share):
    needs_library("tinyobjloader_double")
    write(reprise, name, MESHES[name][: int(share * len(MESHES[name]))])
    assert name in refusal(reprise, mesh=name)


@pytest.mark.parametrize(
    ("name", "contents", "cause"),
    [
        ("part.step", OBJ, "must end in .stl"),
        ("nan.obj", OBJ.replace("3.5", "nan"), "'nan' is not a number"),
        ("nan.stl", ASCII_STL.replace("3.5", "nan"), "NaN"),
        ("commas.obj", OBJ.replace(".", ","), "line 2: '-2,5' is not a number"),
        ("short.obj", OBJ + "f 1 2\n", "a value is missing"),
        ("long.ply", ASCII_PLY.replace("face 12", "face 11"), "more than its header says"),
        ("points.obj", rows(CORNERS, "v "), "cannot read"),
        ("beyond.obj", OBJ + "f 1 2 99\n", "cannot read"),
        ("beyond.ply", ASCII_PLY.replace("3 0 2 1", "3 0 2 99"), "cannot read"),
        ("huge.ply", ASCII_PLY.replace("vertex 8", "vertex 2000000000"), "cut off"),
        ("two.stl", ASCII_STL.replace("vertex", "vertx", 1), "facet 1 does not have three"),
        ("prose.stl", "Dear reader,\n" * 40, "cannot read"),
    ],
)
def test_a_damaged_mesh_is_refused(reprise, name, contents, cause):
    needs_library("tinyobjloader_double")
    assert cause in refusal(reprise, mesh=write(reprise, name, contents))


@pytest.mark.parametrize(
    "text",
    [
        "{}\n{}\n",
        "\ufeffMy scan\r\nsx,sy,sz,dx,dy,dz,ux,uy,uz,vx,vy,vz\r\n\r\n{}\r\n\r\n{}",
        "# two views\n{}\n{}\n\n",
    ],
)
@pytest.mark.parametrize("separator", [" ", ",", ";", "\t"])
def test_vectors_are_read_as_people_save_them(reprise, text, separator):
    common = {"geometry": "cone_vec", "mesh": BOX, "rows": 5, "cols": 7}
    line = separator.join(map(str, VECTOR))
    got = project(reprise, **common, vectors=write(reprise, "v.txt", text.format(line, line)))
    assert got.any()
    assert (got == project(reprise, **common, vectors=np.array([VECTOR] * 2))).all()


def test_a_spreadsheets_error_is_not_taken_for_a_comment(reprise):
    spectrum = write(reprise, "s.csv", "keV,photons\n30,1\n#DIV/0!,2\n")
    assert "line 3: a cell holds" in refusal(reprise, material="vacuum", spectrum=spectrum)


def vectors(*changes):
    vector = np.array(VECTOR, dtype=float)
    for index, value in changes:
        vector[index] = value
    return {"geometry": "cone_vec", "vectors": np.array([VECTOR, vector])}


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"mesh": "absent.stl"}, "absent.stl"),
        ({"mesh": CORNERS}, "(triangles, 3, 3)"),
        ({"mesh": np.zeros((2, 3, 3))}, "no triangles"),
        ({"mesh": BOX[1:], "mode": "gradient"}, "3 open edges"),
        ({"mesh": np.concatenate([BOX, BOX[:, ::-1]])}, "double-sided"),
        ({"energy": 80}, "energy needs material"),
        ({"mesh3": BOX}, "mesh3 needs mesh2"),
        ({"mesh2": BOX}, "mu needs one value for each mesh"),
        ({"triangles": 1000}, "such as 1024"),
        ({"mu": -1}, "'mu'"),
        ({"mu": "nan"}, "'mu'"),
        ({"rows": 0}, "'rows'"),
        ({"rows": 16384, "cols": 16384, "views": 100000}, "of memory"),
        ({"geometry": "cone_vec"}, "needs vectors"),
        ({"vectors": np.array(VECTOR)}, "vectors needs geometry=cone_vec"),
        (vectors() | {"views": 3}, "views needs geometry=cone"),
        (vectors() | {"vectors": np.ones((3, 11))}, "its rows have 11 numbers"),
        (vectors((4, np.nan)), "NaN"),
        (vectors((6, 0)), "row 2: u and v"),
        (vectors((1, 50), (0, 5)), "the source lies in the detector's plane"),
        ({"geometry": "parallel3d", "spot": 1}, "spot needs a cone beam"),
        ({"detector": "cylinder", "radius": 1}, "over half a cylinder"),
        ({"rays": "2.5"}, "rays must be a whole number"),
        ({"rays": 65}, "over 4096 rays"),
        ({"spectrum": np.array([[30, 1.0]])}, "spectrum needs material"),
        ({"material": "vacuum", "mu": 1}, "mu"),
        ({"material": "vacuum", "spectrum": np.array([[30, 1], [40, -1]])}, "count is negative"),
        ({"material": "vacuum", "spectrum": np.array([[30, 0]])}, "must have photons"),
        ({"material": np.array([[40, 1], [50, 1]])}, "covers 40 to 50 keV, and the beam has 30"),
        ({"material": np.array([[40, 1], [20, 1]])}, "the energy falls"),
        ({"mode": "refraction"}, "needs delta"),
        ({"delta": 1e-6}, "delta needs mode=refraction"),
        ({"mode": "gradient", "measured": np.zeros((8, 256, 256))}, "(rows, views, cols)"),
        ({"volume": np.zeros((3, 3))}, "three sides"),
        ({"volume": np.full((2, 2, 2), 1e13)}, "at [0, 0, 0]"),
        ({"motion": np.zeros((2, 7))}, "the view is repeated"),
        ({"motion": np.full((1, 8), 2)}, "from 1 to 1"),
    ],
)
def test_bad_input_is_refused_with_its_cause(reprise, settings, cause):
    assert cause in refusal(reprise, **settings)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"material": "H2O"}, "needs a density"),
        ({"material": "steel"}, "material 'steel'"),
        ({"material": "Al", "energy": 5000}, "at 5000 keV"),
    ],
)
def test_what_xraylib_does_not_know_is_refused(reprise, settings, cause):
    needs_library("libxrl")
    assert cause in refusal(reprise, **settings)


def test_pictures_and_a_tiff_are_saved(reprise):
    image = pytest.importorskip("PIL.Image")
    tifffile = pytest.importorskip("tifffile")
    needs_library("libtiff-4")
    got = project(reprise, **GRID | {"views": 3, "cols": 16, "rows": 8}, mesh=BOX + 0.2)
    out = reprise.folder / "out" / "reference"
    assert (tifffile.imread(out / "projections.tif") == got.transpose(1, 0, 2)).all()
    picture = np.array(image.open(out / "projection.png"))[::16, ::16, 0]
    assert picture[::-1] == pytest.approx(255 * got[:, 0] / got.max(), abs=1)
    assert len(list((out / "views").iterdir())) == 3
