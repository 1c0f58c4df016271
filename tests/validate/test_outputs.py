"""Outputs that already exist."""

import json

import numpy as np
import pytest

from support.ports import assert_caught, said

TABLE = np.array([[1.5, -250.0, 3e-101], [4.0, 0.125, 6e5]])


@pytest.fixture
def folders(tmp_path):
    for name in ("old", "new"):
        (tmp_path / name).mkdir()
    return tmp_path / "old", tmp_path / "new"


def compare(reprise, *flags):
    return reprise("validate", "--expected=old", "--got=new", *flags)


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
        ("1 \u22122 3\n4 5 6\n", "line 1"),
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
    assert "different: the heading Total energy = -1.25" in said(compare(reprise))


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


def test_raw_files_need_a_spec(reprise, folders, tmp_path):
    TABLE.T.tofile(folders[0] / "t.bin")
    np.save(folders[1] / "t.npy", TABLE)
    refused = compare(reprise)
    assert refused.status == 2
    assert "--spec" in said(refused)
    (tmp_path / "spec.json").write_text(json.dumps({"outputs": {"t": {"shape": [2, 3]}}}))
    assert compare(reprise, "--spec=spec.json").status == 0


def test_files_that_were_not_compared_are_listed(reprise, folders):
    for folder in folders:
        np.save(folder / "t.npy", TABLE)
    (folders[0] / "fort.10").write_text("1")
    assert "not compared: fort.10" in compare(reprise).out


def test_nothing_to_compare_is_no_pass(reprise, folders):
    assert compare(reprise).status == 2
    np.save(folders[0] / "seconds.npy", 1.0)
    assert compare(reprise).status == 2
