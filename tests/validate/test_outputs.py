"""Outputs that already exist."""

import json

import numpy as np
import pytest
from PIL import Image

from support.ports import assert_caught, compare, said

TABLE = np.array([[1.5, -250.0, 3e-101], [4.0, 0.125, 6e5]])


@pytest.mark.parametrize(
    "text",
    [
        "1.5 -250 3e-101\n4 .125 600000\n",
        " RESULTS OF RUN 7\n  X  Y  Z\n\n 0.15D+01 -0.25D+03 0.3-100\n 0.4D+01 0.125D0 0.6D+06\n",
        "\ufeffx,y,z\r\n1.5,-250,3E-101\r\n,,\r\n4,0.125,6e5\r\n",
        "x;y;z\n1,5;-250;3E-101\n4;0,125;600000\n",
        '# a comment\n"1.5"\t"-250"\t"3e-101"\n4\t0.125\t6e5  ! another\n',
        '"1,5",-250,3e-101\n4,"0,125",6e5\n',
        "1.500-250.000 3e-101\n4.000 0.125 6e5\n",
        "1.5 4 -250 0.125\n3e-101 6e5\n",
    ],
)
def test_a_table_is_read_as_people_write_it(reprise, folders, text):
    np.save(folders[0] / "t.npy", TABLE)
    (folders[1] / "t.txt").write_bytes(text.encode())
    assert compare(reprise, "--tolerance=0").status == 0


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1 2 3\n4 ****** 6\n", "line 2: asterisks"),
        ("1,2,3\n4,,6\n", "line 2: a value is missing"),
        ("1 2 3\n4 five 6\n", "'five' is not a number"),
        ("1 2O 3\n4 5 6\n", "line 1"),
        ("nothing\n", "holds no rows of numbers"),
        ("1 2\n3 4\n5 6\n", "looks transposed"),
    ],
)
def test_a_damaged_table_is_named(reprise, folders, text, message):
    np.save(folders[0] / "t.npy", TABLE)
    (folders[1] / "t.txt").write_text(text)
    assert_caught(compare(reprise), message)


def test_rounding_passes_and_a_bias_does_not(reprise, folders):
    values = np.random.default_rng(1).random((20, 30))
    np.save(folders[0] / "field.npy", values)
    np.save(folders[1] / "field.npy", np.asfortranarray(values * (1 + 1e-15)))
    assert compare(reprise, "-o", "reprise-report.json").report["cases"][0]["status"] == "pass"
    np.save(folders[1] / "field.npy", values.astype(np.float32))
    assert_caught(compare(reprise), "FP32-sized")
    assert compare(reprise, "--precision=f32").status == 0


def test_printed_digits_set_the_limit_of_text(reprise, folders):
    values = np.random.default_rng(1).random(50)
    np.savetxt(folders[0] / "v.dat", values, "%.7e")
    np.save(folders[1] / "v.npy", values)
    assert compare(reprise).status == 0
    np.save(folders[1] / "v.npy", values * (1 + 1e-6))
    assert_caught(compare(reprise))


def test_a_column_of_steps_hides_no_error_beside_it(reprise, folders):
    table = np.column_stack([np.arange(1, 7) * 10**5, np.linspace(1e-4, 7e-4, 6) / 3])
    np.savetxt(folders[0] / "t.dat", table, ["%d", "%.6e"])
    for change, status in (([0, 0], 0), ([0, 1e-6], 1), ([1, 0], 1)):
        np.save(folders[1] / "t.npy", table + change)
        assert compare(reprise, "--precision=f32").status == status


def test_headings_that_differ_are_named(reprise, folders):
    for folder, energy in zip(folders, (-1.25, -9.9), strict=True):
        (folder / "t.txt").write_text(f"Total energy = {energy}\n1 2\n")
    result = compare(reprise)
    assert result.status == 4
    assert "the headings differ: t, line 1, is -9.9, expected -1.25" in said(result)


def test_files_of_one_stem_are_both_compared(reprise, folders):
    for folder, factor in zip(folders, (1, 2), strict=True):
        np.save(folder / "t.npy", TABLE)
        np.savetxt(folder / "t.txt", TABLE * factor)
    assert_caught(compare(reprise), "constant factor of 2")
    assert reprise("validate", "--expected=old", "--got=./old").status == 2


def test_integers_and_missing_values_must_match(reprise, folders):
    np.save(folders[0] / "counts.npy", [10**15, 2])
    np.save(folders[0] / "gaps.npy", [1, np.nan, -np.inf])
    np.save(folders[1] / "counts.npy", [10**15 + 1, 2])
    np.save(folders[1] / "gaps.npy", [1, np.nan, -np.inf])
    assert_caught(compare(reprise), "fail counts", "pass gaps")
    np.save(folders[1] / "gaps.npy", [1, 0, -np.inf])
    (folders[1] / "counts.npy").unlink()
    assert_caught(compare(reprise), "counts is missing", "fail gaps")


def test_raw_files_need_a_type(reprise, folders, tmp_path):
    TABLE.T.tofile(folders[0] / "t.bin")
    np.save(folders[1] / "t.npy", TABLE)
    refused = compare(reprise)
    assert refused.status == 4
    assert "--spec" in said(refused)
    (tmp_path / "spec.json").write_text(json.dumps({"outputs": {"t": {"shape": [2, 3]}}}))
    assert compare(reprise, "--spec=spec.json").status == 0
    assert compare(reprise, "--dtype=float64", "--shape=2,3").status == 0
    assert_caught(compare(reprise, "--dtype=f64", "--shape=2,3", "--order=C"), "transposed")
    TABLE.tofile(folders[0] / "t.bin")
    assert compare(reprise, "--dtype=f64", "--shape=2,3", "--order=C").status == 0


def test_a_file_that_is_left_out_fails(reprise, folders):
    for folder in folders:
        np.save(folder / "t.npy", TABLE)
    (folders[0] / "fort.10").write_text("1")
    assert_caught(compare(reprise), "fort.10 is missing")
    assert compare(reprise, "--ignore=^fort").status == 0


def test_nothing_to_compare_is_no_pass(reprise, folders):
    assert compare(reprise).status == 2
    np.save(folders[0] / "seconds.npy", 1.0)
    assert compare(reprise).status == 2
    for folder in folders:
        np.save(folder / "blown-up.npy", np.full(5, np.nan))
        (folder / "empty.txt").touch()
    assert compare(reprise).status == 4


def test_folders_are_followed_to_any_depth_and_through_links(reprise, folders, tmp_path):
    for folder, sign in zip(folders, (1, -1), strict=True):
        elsewhere = tmp_path / f"scratch{sign}" / "step100"
        elsewhere.mkdir(parents=True)
        np.save(elsewhere / "u.npy", sign * TABLE)
        (folder / "run").symlink_to(elsewhere.parent)
        (folder / "loop").symlink_to(folder)
    assert_caught(compare(reprise), "run/step100/u has the wrong sign")


def test_a_link_to_nothing_is_no_pass(reprise, folders):
    for folder in folders:
        np.save(folder / "t.npy", TABLE)
    (folders[0] / "u.npy").symlink_to("gone")
    assert compare(reprise).status == 4


def test_two_single_files_of_any_formats(reprise, tmp_path):
    np.save(tmp_path / "a.npy", TABLE)
    np.savetxt(tmp_path / "b.csv", TABLE, delimiter=",")
    assert reprise("validate", "--expected=a.npy", "--got=b.csv").status == 0
    assert reprise("validate", "--expected=b.csv", "--got=a.npy").status == 0
    assert reprise("validate", "--expected=a.npy", "--got=.").status == 2


@pytest.mark.parametrize("name", ["state.xyz", "cut.npy", "cut.h5", "cut.nc", "cut.npz"])
def test_what_cannot_be_read_is_compared_by_its_bytes(reprise, folders, name):
    for folder in folders:
        (folder / name).write_bytes(b"\0\1\2")
    assert compare(reprise).status == 0
    (folders[1] / name).write_bytes(b"\0\1\3")
    assert compare(reprise).status == 4


@pytest.mark.parametrize("order", "CF")
def test_a_picture_shows_where_a_field_is_wrong(reprise, folders, tmp_path, order):
    field = np.random.default_rng(1).random((3, 64, 128))
    np.save(folders[0] / "u.npy", np.asarray(field, order=order))
    field[1, :16, 96:] += 1
    np.save(folders[1] / "u.npy", np.asarray(field, order=order))
    assert_caught(compare(reprise, "--keep=seen"), "within [1, 0..15, 96..127]", "errors-u.png")
    pixels = np.asarray(Image.open(tmp_path / "seen" / "errors-u.png").convert("RGB"))
    wanted = np.zeros(pixels.shape[:2], bool)
    wanted[: len(wanted) // 4, wanted.shape[1] * 3 // 4 :] = True
    assert np.array_equal(pixels[..., 2] == 0, wanted)
