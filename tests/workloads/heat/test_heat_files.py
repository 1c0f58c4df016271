"""Volumes and tables as people save them."""

import zlib

import numpy as np
import pytest

from support.ports import said
from support.programs import missing_tool

pytestmark = pytest.mark.workload("heat")
# Every side differs, so a mixed-up axis changes the input.
GREY = np.random.default_rng(1).integers(0, 200, (3, 19, 21), dtype="u1")
SOLID = GREY >= 90
QUICK = {"steps": 8, "walkers": 500, "finite_volume": "never"}
GREYS = {"conductivity": "1,5", "threshold": 90}
CLEAN_TABLE = "label,conductivity,capacity\n0,0.6,4000\n1,12,1500\n"


def load(program, **settings):
    return program.case("heat", "--once", impls=["reference"], **QUICK | settings)


def fingerprint(program, **settings):
    result = load(program, **settings)
    assert result.status == 0, result.err
    return (
        result.case["input_hash"],
        result.case["params"]["time"],
        result.runs["reference"]["observables"],
    )


def assert_is_the_volume(program, name, solid=SOLID, **settings):
    np.save(program.folder / "clean.npy", solid.astype("u1"))
    expected = fingerprint(program, volume="clean.npy", conductivity="1,5")
    assert fingerprint(program, volume=name, conductivity="1,5", **settings) == expected


def assert_refused(program, words, **settings):
    result = load(program, **settings)
    assert result.status == 2
    assert words in said(result)


def module(name):
    try:
        return __import__(name, fromlist=["_"])
    except ImportError:
        missing_tool(name)


def write_tiff(path, values, **options):
    module("tifffile").imwrite(path, values, **{"photometric": "minisblack"} | options)


def meta_header(data_file, **fields):
    usual = {"ObjectType": "Image", "NDims": 3, "DimSize": "21 19 3", "ElementType": "MET_UCHAR"}
    lines = usual | fields | {"ElementDataFile": data_file}
    return "".join(f"{key} = {value}\r\n" for key, value in lines.items()).encode()


@pytest.mark.parametrize(
    ("dtype", "options"),
    [
        ("u1", {}),
        ("u2", {"byteorder": ">", "rowsperstrip": 4}),
        ("i2", {"compression": "zlib", "bigtiff": True}),
        ("f4", {"tile": (16, 16)}),
    ],
)
def test_a_tiff_stack_is_read(reprise, dtype, options):
    write_tiff(reprise.folder / "v.TIF", GREY.astype(dtype), **options)
    assert_is_the_volume(reprise, "v.TIF", threshold=90)


def test_a_tiff_of_bits_is_read(reprise):
    write_tiff(reprise.folder / "v.tiff", SOLID)
    assert_is_the_volume(reprise, "v.tiff")


@pytest.mark.parametrize(
    "options",
    [
        {"truncate": True},
        {"truncate": True, "byteorder": ">", "imagej": True, "metadata": {"axes": "ZYX"}},
        {"volumetric": True, "rowsperstrip": 4},
        {"volumetric": True, "tile": (2, 16, 16)},
        {"volumetric": True, "tile": (1, 16, 16), "compression": "zlib"},
    ],
)
def test_a_stack_in_one_directory_is_read_whole(reprise, options):
    write_tiff(reprise.folder / "v.tif", GREY.astype("u2"), **options)
    assert_is_the_volume(reprise, "v.tif", threshold=90)


@pytest.mark.parametrize(
    ("orientation", "stored"),
    {
        2: GREY[:, :, ::-1],
        3: GREY[:, ::-1, ::-1],
        4: GREY[:, ::-1],
        5: GREY.swapaxes(1, 2),
        6: np.rot90(GREY, 1, (1, 2)),
        7: GREY[:, ::-1, ::-1].swapaxes(1, 2),
        8: np.rot90(GREY, -1, (1, 2)),
    }.items(),
)
def test_a_tiff_is_put_upright(reprise, orientation, stored):
    write_tiff(reprise.folder / "v.tif", stored, extratags=[(274, "H", 1, orientation, False)])
    assert_is_the_volume(reprise, "v.tif", threshold=90)


def test_a_tiff_has_the_shades_that_a_viewer_shows(reprise):
    path = reprise.folder / "v.tif"
    write_tiff(path, 255 - GREY, photometric="miniswhite")
    assert_is_the_volume(reprise, "v.tif", threshold=90)
    write_tiff(path, ~SOLID, photometric="miniswhite", metadata=None)
    assert_is_the_volume(reprise, "v.tif")
    falling = np.tile(257 * np.arange(255, -1, -1, dtype="u2"), (3, 1))
    write_tiff(path, 255 - GREY, photometric="palette", colormap=falling)
    assert_is_the_volume(reprise, "v.tif", threshold=90)
    falling[2] = 0
    write_tiff(path, 255 - GREY, photometric="palette", colormap=falling)
    assert_refused(reprise, "has colours", volume="v.tif", conductivity="1,5")
    write_tiff(path, SOLID, photometric=None)
    assert_refused(reprise, "photometric='minisblack'", volume="v.tif", conductivity="1,5")


@pytest.mark.parametrize(
    ("axes", "options"),
    [
        ("TZCYX", {"imagej": True}),
        ("TZCYX", {"imagej": True, "truncate": True}),
        ("TCZYX", {"ome": True}),
        ("ZCTYX", {"ome": True}),
        ("CTZYX", {}),
        ("TZYXS", {"photometric": "rgb"}),
        ("TZSYX", {"photometric": "rgb", "planarconfig": "separate", "ome": True}),
    ],
)
def test_a_channel_and_a_frame_are_chosen(reprise, axes, options):
    series = np.zeros((2, 3, *GREY.shape), "u1")
    series[1, 2] = GREY
    stored = series.transpose(["TCZYX".index(axis) for axis in axes.replace("S", "C")])
    write_tiff(reprise.folder / "v.tif", stored, metadata={"axes": axes}, **options)
    assert_is_the_volume(reprise, "v.tif", threshold=90, channel=2, frame=1)
    assert_refused(reprise, "3 channels; set channel", volume="v.tif", **GREYS, frame=1)
    assert_refused(reprise, "2 frames; set frame", volume="v.tif", **GREYS, channel=0)
    assert_refused(reprise, "from 0 to 1", volume="v.tif", **GREYS, channel=0, frame=2)


def test_axes_without_names_are_not_stacked(reprise):
    write_tiff(reprise.folder / "v.tif", np.stack([GREY, GREY]))
    assert_refused(reprise, "over three axes", volume="v.tif", **GREYS)


def test_a_preview_is_no_slice(reprise):
    write_tiff(reprise.folder / "v.tif", GREY, metadata=None)
    write_tiff(reprise.folder / "v.tif", GREY[0, :5], append=True, subfiletype=1, metadata=None)
    assert_is_the_volume(reprise, "v.tif", threshold=90)


def ome(x, z, unit):
    sizes = {"PhysicalSizeX": x, "PhysicalSizeY": x, "PhysicalSizeZ": z, "PhysicalSizeZUnit": unit}
    return {"ome": True, "metadata": {"axes": "ZYX"} | sizes}


def imagej(**metadata):
    return {"imagej": True, "resolution": (5, 5), "metadata": {"axes": "ZYX"} | metadata}


@pytest.mark.parametrize(
    ("options", "voxel"),
    [
        (imagej(unit="\\u00B5m", spacing=0.2), 2e-7),
        (imagej(unit="inch"), None),
        (ome(2, 2000, "nm"), 2e-6),
        ({"resolution": (72, 72)}, None),
    ],
)
def test_a_voxel_has_the_size_that_the_file_states(reprise, options, voxel):
    write_tiff(reprise.folder / "v.tif", GREY, **options)
    assert load(reprise, volume="v.tif", **GREYS).case["params"]["voxel"] == pytest.approx(voxel)
    assert_is_the_volume(reprise, "v.tif", threshold=90, voxel=1)


@pytest.mark.parametrize("options", [imagej(unit="um"), ome(2, 2, "mm"), {"resolution": (1, 2)}])
def test_voxels_that_are_no_cubes_are_refused(reprise, options):
    write_tiff(reprise.folder / "v.tif", GREY, **options)
    assert_refused(reprise, "resample it to cubic voxels", volume="v.tif", **GREYS)
    assert_is_the_volume(reprise, "v.tif", threshold=90, cubic=True)


def test_a_volume_comes_from_hdf5_or_npz(reprise):
    np.savez_compressed(reprise.folder / "v.npz", grey=np.asfortranarray(GREY), angles=[1, 2])
    assert_is_the_volume(reprise, "v.npz", threshold=90)
    with module("h5py").File(reprise.folder / "v.h5", "w") as file:
        file.create_dataset("scan/grey", data=GREY[None], compression="gzip")
        file["dark"] = GREY
        file["dark"].attrs["element_size_um"] = [3, 1, 1]
    assert_is_the_volume(reprise, "v.h5", threshold=90, variable="/scan/grey")
    assert_refused(reprise, "dark, scan/grey; set variable", volume="v.h5", **GREYS)
    assert_refused(reprise, "spacing of 1 x 1 x 3", volume="v.h5", variable="dark", **GREYS)


def test_netcdf_says_how_its_values_are_meant(reprise):
    def write(axes="zyx", step=1, fill=None):
        with module("netCDF4").Dataset(reprise.folder / "v.nc", "w", format="NETCDF3_CLASSIC") as f:
            for axis, length, edge in zip(axes, GREY.shape, [step, 1, 1], strict=True):
                f.createDimension(axis, length)
                f.createVariable(axis, "f8", [axis])[:] = edge * np.arange(length)
                f[axis].units = "mm"
            f.createVariable("grey", "i1", list(axes), fill_value=fill)[:] = GREY.view("i1")
            f["grey"].setncattr("_Unsigned", "true")

    write()
    assert_is_the_volume(reprise, "v.nc", threshold=90, voxel=1)
    assert load(reprise, volume="v.nc", **GREYS).case["params"]["voxel"] == 0.001
    for cause, options in [
        ("its axes are (x, y, z)", {"axes": "xyz"}),
        ("axis t is no slice", {"axes": "tyx"}),
        ("cubic voxels", {"step": 3}),
        ("marked as missing", {"fill": 5}),
    ]:
        write(**options)
        assert_refused(reprise, cause, volume="v.nc", **GREYS)


def test_imagej_shows_calibrated_values_in_any_colours(reprise):
    green = np.array([[0], [257], [0]], "u2") * np.arange(256, dtype="u2")
    options = imagej(cf=0, c0=-100, c1=2) | {"photometric": None, "colormap": green}
    write_tiff(reprise.folder / "v.tif", GREY, **options)
    assert_is_the_volume(reprise, "v.tif", threshold=80)


def test_a_png_with_a_grey_palette_has_labels(reprise):
    image = module("PIL.Image").fromarray(SOLID[0].astype("u1"))
    image.putpalette([0, 0, 0, 200, 200, 200])
    image.save(reprise.folder / "v.png")
    assert_is_the_volume(reprise, "v.png", SOLID[0])
    image.save(reprise.folder / "v.png", save_all=True, append_images=[image.rotate(90)])
    assert_refused(reprise, "it is animated", volume="v.png", conductivity="1,5")


@pytest.mark.parametrize(("name", "first"), [("z{}_ch00.npy", 9), ("at_{}.npy", -2)])
def test_slices_are_ordered_by_the_number_that_changes(reprise, name, first):
    (reprise.folder / "scan").mkdir()
    for number, page in enumerate(GREY, first):
        np.save(reprise.folder / "scan" / name.format(number), page)
    assert_is_the_volume(reprise, "scan", threshold=90)


def test_a_folder_holds_numbered_slices(reprise):
    folder = reprise.folder / "scan"
    folder.mkdir()
    for name, page in {"s_9": GREY[0], "s_10": GREY[1], "s_11": GREY[2], "logo": GREY[0]}.items():
        write_tiff(folder / f"{name}.tif", page)
    (folder / "s_0.log").write_text("Scanned on Tuesday")
    assert_is_the_volume(reprise, "scan", threshold=90)
    for name, cause in [
        ("s_13", "slice 12 is missing"),
        ("s_010", "slice 10 is there twice"),
        ("dark_1", "two series"),
        ("s_12", "like the first"),
    ]:
        write_tiff(folder / f"{name}.tif", GREY[0, :5])
        assert_refused(reprise, cause, volume="scan", **GREYS)
        (folder / f"{name}.tif").unlink()


def test_bad_tiffs_are_refused(reprise):
    path = reprise.folder / "v.tif"
    settings = {"volume": "v.tif", "conductivity": "1,5", "threshold": 90}
    write_tiff(path, GREY)
    whole = path.read_bytes()
    for length in [5, 600, len(whole) - 200]:
        path.write_bytes(whole[:length])
        assert_refused(reprise, "'v.tif': it is cut off", **settings)
    write_tiff(path, GREY.transpose(1, 2, 0), photometric="rgb")
    assert_refused(reprise, "3 channels; set channel", **settings)
    write_tiff(path, GREY[0])
    write_tiff(path, GREY[1, :5], append=True)
    assert_refused(reprise, "page 2 is", **settings)
    write_tiff(path, GREY[0], description="ImageJ=1.54\nimages=900\n", metadata=None)
    assert_refused(reprise, "describes 900 images", **settings)
    write_tiff(path, GREY, imagej=True, resolution=(2, 2), metadata={"spacing": 2.5, "axes": "ZYX"})
    assert_refused(reprise, "spacing of 0.5 x 0.5 x 2.5", **settings)


@pytest.mark.parametrize(
    "values", [SOLID, SOLID * np.uint8(255), SOLID + 1, np.asfortranarray(SOLID * 1.0)]
)
def test_labels_take_the_conductivities_in_order(reprise, values):
    np.save(reprise.folder / "v.npy", values)
    assert_is_the_volume(reprise, "v.npy")


def test_raw_and_metaimage_files_are_read(reprise):
    folder = reprise.folder
    GREY.astype("<u2").tofile(folder / "v.raw")
    assert_is_the_volume(reprise, "v.raw", dims="21x19x3", dtype="u16", threshold=90)
    (folder / "v.mhd").write_bytes(
        meta_header("v.raw", ElementType="MET_USHORT", ElementSpacing="2 2 2")
    )
    assert_is_the_volume(reprise, "v.mhd", threshold=90, voxel=1)
    assert load(reprise, volume="v.mhd", **GREYS).case["params"]["voxel"] == 0.002
    header = meta_header(
        "LOCAL", ElementType="MET_SHORT", CompressedData=True, BinaryDataByteOrderMSB=True
    )
    (folder / "v.mha").write_bytes(header + zlib.compress(GREY.astype(">i2").tobytes()))
    assert_is_the_volume(reprise, "v.mha", threshold=90)
    (folder / "v.mha").write_bytes(meta_header("LOCAL") + GREY.tobytes())
    assert_is_the_volume(reprise, "v.mha", threshold=90)


@pytest.mark.parametrize("name", ["v.png", "v.pgm", "v.pbm"])
def test_a_picture_is_a_flat_volume(reprise, name):
    image = module("PIL.Image").fromarray(SOLID[0])
    image.convert("1" if name == "v.pbm" else "L").save(reprise.folder / name)
    assert_is_the_volume(reprise, name, SOLID[0])


def test_a_pngs_gamma_leaves_its_values_alone(reprise):
    chunks = module("PIL.PngImagePlugin").PngInfo()
    chunks.add(b"gAMA", (45455).to_bytes(4, "big"))
    image = module("PIL.Image").fromarray(GREY[0].astype("u2") * 256)
    image.save(reprise.folder / "v.png", pnginfo=chunks)
    assert_is_the_volume(reprise, "v.png", SOLID[0], threshold=90 * 256)


def test_colours_are_no_labels(reprise):
    image = module("PIL.Image").fromarray(SOLID[0]).convert("RGB")
    image.save(reprise.folder / "v.png")
    assert_refused(reprise, "has colours", volume="v.png", conductivity="1,5")
    assert_is_the_volume(reprise, "v.png", SOLID[0], threshold=128)
    for pixels in (np.asarray(image), np.asarray(image)[None]):
        np.save(reprise.folder / "v.npy", pixels)
        assert_refused(reprise, "looks like a colour picture", volume="v.npy", conductivity="1,5")


@pytest.mark.parametrize("size", ["0.4", "0 8"])
def test_a_count_in_a_metaimage_header_is_one_whole_number(reprise, size):
    header = f"DimSize = 2 2\nElementType = MET_UCHAR\nHeaderSize = {size}\nElementDataFile = v.raw"
    (reprise.folder / "v.mhd").write_text(header)
    (reprise.folder / "v.raw").write_bytes(bytes([0, 1, 1, 0]))
    assert_refused(reprise, "HeaderSize must be one whole", volume="v.mhd", conductivity="1,5")


def test_the_table_shows_how_the_phases_were_read(reprise):
    np.save(reprise.folder / "v.npy", np.array([[0, 9, 9, 9]]))
    result = load(reprise, volume="v.npy", conductivity="2,5", capacity="3,4")
    assert "25% has k 2 and C 3; 75% has k 5 and C 4" in said(result)


def test_bad_volumes_are_refused(reprise):
    folder = reprise.folder
    two = {"conductivity": "1,5"}
    np.save(folder / "v.npy", GREY)
    assert_refused(reprise, "set threshold", volume="v.npy", **two)
    assert_refused(reprise, "values from 0 to 199", volume="v.npy", threshold=300, **two)
    assert_refused(reprise, "threshold makes 3 phases", volume="v.npy", threshold="5,9", **two)
    assert_refused(reprise, "has the dims 21,19,3", volume="v.npy", dims="3,19,21", **two)
    assert_refused(reprise, "needs conductivity or materials", volume="v.npy")
    np.save(folder / "v.npy", np.where(SOLID, np.nan, 1))
    assert_refused(reprise, "is not finite", volume="v.npy", **two)
    np.save(folder / "v.npy", GREY.ravel())
    assert_refused(reprise, "two or three axes", volume="v.npy", **two)
    GREY.tofile(folder / "v.raw")
    assert_refused(reprise, "set dims", volume="v.raw", **two)
    assert_refused(
        reprise, "needs 1596 bytes, and 'v.raw' has 1197", volume="v.raw", dims="21,19,4", **two
    )
    for words, header in [
        ("cubic voxels", meta_header("v.raw", ElementSpacing="1 1 2.5")),
        ("no ElementDataFile", b"NDims = 3\n"),
        ("gone.raw", meta_header("gone.raw")),
        ("compressed voxels", meta_header("v.raw", CompressedData="True")),
        ("is empty", b""),
    ]:
        (folder / "v.mhd").write_bytes(header)
        assert_refused(reprise, words, volume="v.mhd", **two)


@pytest.mark.parametrize(
    "table",
    [
        CLEAN_TABLE,
        "\ufeffMy foam\r\n\r\nLabel;Name;K [W/(m K)];Heat capacity\r\n"
        ";;;\r\n1;fibre;12;1500\r\n0;water;0,6;4000\r\n",
        'name,k,rho (kg/m³),cp\n"water, still",0.6,1000,4\ncarbon,12,1500,1\n',
        "label,k_W_mK,density_kg_m3,cp_J_kgK,emissivity\n0,0.6,1000,4,0.9\n1,12,1500,1,0.8\n",
        "# phase table\nphase  k    capacity\n0      0.6  4e3\n1      12   1500\n",
    ],
)
def test_a_table_equals_the_lists(reprise, table):
    (reprise.folder / "m.csv").write_text(table, encoding="utf-8", newline="")
    expected = fingerprint(reprise, conductivity="0.6, 12", capacity="[4000 1500]")
    assert fingerprint(reprise, materials="m.csv") == expected


def test_a_table_names_the_volumes_labels(reprise):
    (reprise.folder / "m.csv").write_text("label,k\n7,5\n3,1\n")
    np.save(reprise.folder / "v.npy", np.where(SOLID, 7, 3))
    expected = fingerprint(reprise, volume="v.npy", conductivity="1,5")
    assert fingerprint(reprise, volume="v.npy", materials="m.csv") == expected
    np.save(reprise.folder / "v.npy", np.where(SOLID, 7, 4))
    assert_refused(
        reprise,
        "values 4, 7, and conductivity is given for 3, 7",
        volume="v.npy",
        materials="m.csv",
    )


@pytest.mark.parametrize(
    ("table", "words"),
    [
        ("0,1\n1,2\n", "header that names conductivity"),
        (CLEAN_TABLE + "1,3,4\n", "line 4: label 1 is repeated"),
        (CLEAN_TABLE.replace("12", "twelve"), "line 3: 'twelve' is not a number"),
        (CLEAN_TABLE.replace("0.6", "0,6"), "line 2: it has more cells"),
        ("k;capacity\n1;1,200\n2;3\n", "thousands separator"),
        ("k,density,heat capacity\n1,1,1\n2,3,4\n", "specific_heat"),
        ("grey,k\n255,1\n0,2\n", "column 'grey' is not known; name it label"),
        ("label,k,C_v\n0,1,4\n1,2,5\n", "column 'C_v' is not known"),
        ("label,k,density\n0,1,4\n1,2,5\n", "density and specific_heat"),
    ],
)
def test_a_bad_table_names_its_line(reprise, table, words):
    (reprise.folder / "m.csv").write_text(table)
    assert_refused(reprise, words, materials="m.csv")
