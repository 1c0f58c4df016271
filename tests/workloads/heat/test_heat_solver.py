import numpy as np
import pytest
import tifffile
from scipy import sparse
from scipy.sparse import csgraph, linalg

from support.ports import said
from support.programs import failed_checks, oracles
from support.scans import fiberform, slow

pytestmark = pytest.mark.workload("heat")
SIDES = [
    pytest.param("reference", id="cpu"),
    pytest.param("tuned", id="gpu", marks=pytest.mark.gpu),
]


def solve(program, impl="reference", flags=(), **settings):
    result = program.case("heat", "--once", *flags, impls=[impl], mode="conductivity", **settings)
    assert result.status == 0, result.out + result.err
    return result


def values(run, *names):
    return [run["observables"][name]["value"] for name in names]


def solve_all(program, impl, settings):
    cases = [
        {"workload": "heat", "case": str(i), "params": {"mode": "conductivity"} | each}
        for i, each in enumerate(settings)
    ]
    result = program("run", program.write_suite(cases), "--once", f"--impl={impl}")
    assert result.status == 0, result.out + result.err
    return [case["runs"][-1] for case in result.report["cases"]]


def direct_tensor(k, edges, is_mirrored):
    """By sparse LU, for a periodic fluctuation. A mirrored box is doubled."""
    if is_mirrored:
        k = np.pad(k, [(0, side) for side in k.shape], "symmetric")
    k = k.T
    index = np.arange(k.size).reshape(k.shape)
    identity = sparse.identity(k.size, format="csr")
    slopes, bonds = [], []
    for axis, edge in enumerate(edges):
        slopes.append((identity[np.roll(index, -1, axis).ravel()] - identity) / edge)
        with np.errstate(divide="ignore"):
            bonds.append(2 / (1 / k + 1 / np.roll(k, -1, axis)).ravel())
    slope, bond = sparse.vstack(slopes), np.concatenate(bonds)
    matrix = (slope.T @ sparse.diags(bond) @ slope).tocsr()
    matrix.eliminate_zeros()
    held = np.unique(csgraph.connected_components(matrix)[1], return_index=True)[1]
    free = np.setdiff1d(index, held)
    gradients = np.repeat(np.eye(k.ndim), k.size, axis=0)
    if free.size > 0:
        load = -slope.T @ (bond[:, None] * gradients)
        gradients += slope.tocsc()[:, free] @ linalg.spsolve(matrix[free][:, free], load[free])
    return gradients.T @ (bond[:, None] * gradients) / k.size


@pytest.mark.parametrize("impl", SIDES)
def test_samples_have_their_known_conductivity(reprise, impl):
    (three,) = oracles("heat", "three_phases")
    z, y, x = np.indices([three["edge"]] * 3)
    np.save(reprise.folder / "v.npy", (x * x + 3 * y * z + 5 * x * y + z) % 7 % 3)
    three["params"] = {"volume": "v.npy", "conductivity": three["conductivity"]}
    entries = [three, *(e for e in oracles("heat", "samples") if e["params"]["dims"] != "64,64,64")]
    runs = solve_all(reprise, impl, [entry["params"] | {"tolerance": 1e-8} for entry in entries])
    for entry, run in zip(entries, runs, strict=True):
        names = [f"k_{axis}" for axis in "xyz"[: len(entry["k"])]]
        assert values(run, *names) == pytest.approx(entry["k"], abs=1e-7)


@slow
@pytest.mark.parametrize("impl", SIDES)
def test_the_fiberform_scan_in_air_has_its_known_conductivity(reprise, impl):
    entry = oracles("heat", "fiberform")[-1]
    settings = {"volume": fiberform(), "threshold": 90, "conductivity": entry["conductivity"]}
    result = solve(reprise, impl, **settings)
    assert values(result.runs[impl], "k_x", "k_y", "k_z") == pytest.approx(entry["k"], rel=1e-5)
    assert "boundary=mirror" in said(result)


@pytest.mark.parametrize("impl", SIDES)
def test_a_direct_solution_lies_within_the_stated_error(reprise, impl):
    random = np.random.default_rng(5)
    shapes = [(1, 1), (2, 2), (1, 13), (23, 19), (7, 1, 1), (2, 9, 1), (3, 2, 5), (7, 5, 6)]
    materials = [[0.0257, 12], [0, 1], [0, 0, 1], [1e-3, 0, 1e4, 1]]
    settings, expected = [], []
    for i in range(24):
        shape, k = shapes[i % 8], np.array(materials[(i + i // 8) % 4])
        labels = random.integers(len(k), size=shape)
        edges = random.choice([1e-6, 2e-6, 7e-6], len(shape))
        boundary = random.choice(["periodic", "mirror"])
        np.save(reprise.folder / f"{i}.npy", labels)
        lists = {"conductivity": ",".join(map(str, k)), "voxel": ",".join(map(str, edges))}
        settings.append({"volume": f"{i}.npy", "boundary": boundary} | lists)
        expected.append(direct_tensor(k[labels], edges, boundary == "mirror"))
    for run, exact in zip(solve_all(reprise, impl, settings), expected, strict=True):
        for a, b in zip(*np.triu_indices(len(exact)), strict=True):
            found = run["observables"]["k_" + "xyz"[a] + ("" if a == b else "xyz"[b])]
            scale = np.sqrt(exact[a, a] * exact[b, b])
            assert abs(found["value"] - exact[a, b]) <= found["error"] + 1e-9 * scale + 1e-13
            assert found["error"] <= 1e-5 * scale


@pytest.mark.parametrize("impl", SIDES)
def test_layers_at_the_largest_contrast_are_in_series(reprise, impl):
    layers = {"sample": "laminate", "fraction": 0.5, "dims": "62,7,5", "conductivity": "1e-6,1e6"}
    run = solve(reprise, impl, **layers).runs[impl]
    assert values(run, "k_x", "k_y") == pytest.approx([2e-6, 5e5], rel=1e-5)


def test_a_winding_channel_has_its_tortuosity(reprise):
    """It is 14 voxels long in a box of 8, so tau is (14 / 8)^2. No path crosses along y."""
    channel = np.zeros((6, 8), "u1")
    channel[1, :3] = channel[1:5, 2] = channel[4, 2:6] = channel[1:5, 5] = channel[1, 5:] = 1
    np.save(reprise.folder / "v.npy", channel)
    result = solve(reprise, volume="v.npy", conductivity="0,3", boundary="mirror")
    found = values(result.runs["reference"], "tortuosity_x", "k_y", "tortuosity_y")
    assert found == [pytest.approx((14 / 8) ** 2, rel=1e-5), 0, None]
    assert "no path crosses the pores along y" in said(result)


@pytest.mark.parametrize("impl", SIDES)
def test_the_fields_of_layers_are_saved(reprise, impl):
    layers = {"sample": "laminate", "fraction": 0.5, "dims": "4,3", "conductivity": "1,3"}
    solve(
        reprise, impl, ["--save=out"], voxel="0.5,2", boundary="mirror", tolerance=1e-10, **layers
    )
    out = reprise.folder / "out" / impl
    temperature, flux = np.load(out / "temperature.npy"), np.load(out / "flux.npy")
    # A field is right to about the root of the tolerance.
    assert temperature[0] == pytest.approx(np.tile([1.625, 0.875, 0.375, 0.125], (3, 1)), abs=1e-4)
    assert temperature[1] == pytest.approx(np.tile([[5], [3], [1]], 4))
    assert flux[0] == pytest.approx(np.tile([1.5, 0], (3, 4, 1)), abs=1e-4)
    assert flux[1, 2] == pytest.approx(np.array([[0, 1], [0, 1], [0, 3], [0, 3]]))
    vtk = (out / "temperature_y.vtk").read_bytes()
    assert list(np.frombuffer(vtk.split(b"Y_COORDINATES 4 double\n")[1], ">f8", 4)) == [0, 2, 4, 6]
    vectors = np.frombuffer(vtk.split(b"flux 3 12 float\n")[1], ">f4", 36).reshape(3, 4, 3)
    assert np.array_equal(vectors, np.pad(flux[1], [(0, 0), (0, 0), (0, 1)]))
    assert (out / "slices/flux_x_slice_z.png").read_bytes().startswith(b"\x89PNG")


def test_one_axis_without_its_flux_is_that_of_the_whole_tensor(reprise):
    whole = solve(reprise, dims="9,8,7").runs["reference"]
    part = solve(reprise, flags=["--save=out"], dims="9,8,7", axes="Z", flux=False).runs[
        "reference"
    ]
    assert values(part, "k_z") == values(whole, "k_z")
    assert "k_x" not in part["observables"]
    assert np.load(reprise.folder / "out/reference/temperature.npy").shape == (1, 7, 8, 9)
    assert not (reprise.folder / "out/reference/flux.npy").exists()


def test_long_voxels_are_taken_from_the_file(reprise):
    labels = np.random.default_rng(1).integers(2, size=(3, 4, 5), dtype="u1")
    metadata = {"spacing": 2.5, "unit": "um", "axes": "ZYX"}
    tifffile.imwrite(
        reprise.folder / "v.tif", labels, imagej=True, resolution=(2, 1), metadata=metadata
    )
    result = solve(reprise, volume="v.tif", conductivity="1,9")
    assert result.case["params"]["voxel"] == "5e-07,1e-06,2.5e-06"
    exact = direct_tensor(1.0 + 8 * labels, [0.5, 1, 2.5], is_mirrored=False)
    assert values(result.runs["reference"], "k_x", "k_y", "k_z") == pytest.approx(
        np.diag(exact), rel=1e-5
    )


@pytest.mark.parametrize(
    ("settings", "output"),
    [
        ({}, "tensor"),
        ({"steps": 80}, "path"),
        ({"walkers": 9}, "path"),
        ({"method": "walk"}, "path"),
    ],
)
def test_a_parameter_of_the_walk_chooses_it(reprise, settings, output):
    result = solve(reprise, "simd", ["--save=out"], sample="uniform", dims="3,2", **settings)
    assert values(result.runs["reference"], "k_x_finite_volume") == pytest.approx([1])
    assert (reprise.folder / f"out/reference/{output}.npy").exists()


def test_the_checks_catch_planted_bugs(planted):
    bugs = ["sound", "gives-up", "boasts", "plain-mean", "wrong-flux"]
    runs = planted.case("heat", "--once", impls=bugs, mode="conductivity", dims="19,17").runs
    assert [runs[bug]["status"] for bug in bugs] == ["pass", "inconclusive", "fail", "fail", "fail"]
    assert {"k", "balance of heat in each voxel"} <= set(failed_checks(runs["boasts"]))
    assert {"k", "k from the temperatures"} <= set(failed_checks(runs["plain-mean"]))
    assert set(failed_checks(runs["wrong-flux"])) == {"flux from the temperatures"}


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"method": "solver", "mode": "transient"}, "method=solver needs mode=conductivity"),
        ({"method": "solver", "walkers": 5}, "walkers needs method=walk"),
        ({"steps": 80, "tolerance": 1e-3}, "tolerance needs method=solver"),
        ({"method": "walk", "voxel": "1,1,2"}, "a walk needs cubic voxels"),
        ({"voxel": "1,2"}, "one for each of the 3 axes"),
        ({"axes": "z", "dims": "4,4"}, "axes must name some of x and y"),
        ({"conductivity": "1e-7,1e6"}, "more than 1e12"),
        ({"dims": "2048,1024,1024"}, "under 2^31 voxels"),
    ],
)
def test_bad_input_names_its_cause(reprise, settings, words):
    result = reprise.case("heat", "--once", **{"mode": "conductivity"} | settings)
    assert result.status == 2
    assert words in said(result)
