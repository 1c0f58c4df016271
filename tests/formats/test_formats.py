"""Every format that is read: as people save it, past its limits, and as fuzzing damaged it."""

import gzip
import os
import re

import pytest

from support.samples import FORMATS, HERE, SANITIZED, Reader, result_of

BINARY = {"npy", "pbm", "png", "mha", "checkpoint", "ledger", "tiff", "ome", "imagej"}
# Their commands give no result to compare, so their own tests try their variants.
TRIED_APART = {"gate-settings", "printed-time", "npz", "hdf5", "netcdf", "results", "log"}
MOTIFS = ["jaspar", "meme", "homer", "transfac", "pfm"]
TEXT = [name for name in FORMATS if name not in BINARY | TRIED_APART | {"formula", "study-report"}]


def having(suffix):
    return [name for name, entry in FORMATS.items() if entry["sample"].endswith(suffix)]


TABLES = [name for name in having(".csv") if name not in TRIED_APART]
JSON = having((".json", ".reprise"))
VARIANTS = {
    "crlf": (TEXT, lambda text: text.replace("\n", "\r\n")),
    "bom": (TEXT, lambda text: "\ufeff" + text),
    "blank-rows": (TEXT, lambda text: text.replace("\n", "\n\n")),
    "no-last-newline": (TEXT, str.rstrip),
    "title": (TEXT, lambda text: "Measured on Tuesday\n" + text),
    "tabs": (TABLES, lambda text: text.replace(",", "\t")),
    "semicolons": (TABLES, lambda text: text.replace(",", ";")),
    "empty-cells": (TABLES, lambda text: text + ",,\n"),
    "upper-case": (TABLES, str.upper),
    "bars": (TABLES, lambda text: text.replace(",", " | ")),
    "blanks": (TABLES, lambda text: text.replace(",", "   ")),
    "two-tabs": (TABLES, lambda text: text.replace(",", "\t\t")),
    "decimal-commas": (TABLES, lambda text: text.replace(",", ";").replace(".", ",")),
    "quoted": (TABLES, lambda text: re.sub(r"[^,\n]+", r'"\g<0>"', text)),
    "notes": (TABLES, lambda text: text.replace("\n", ',"a note; with, marks"\n')),
    "remarks": (TABLES, lambda text: "# 3 rows\n" + text + "# end\n"),
}
# These formats have a syntax of their own, which forbids the form.
REFUSED = {"title": [*JSON, "catch2", "matrix-market", "pgm", "scene", "fasta"], "bom": ["pgm"]}


@pytest.mark.parametrize("name", FORMATS)
def test_each_sample_is_read(name, tmp_path):
    done = Reader(name, tmp_path).run()
    if refusal := FORMATS[name].get("then"):
        assert refusal in done.stderr
    else:
        assert done.returncode in (0, 4), done.stderr


@pytest.mark.parametrize("name", TEXT)
def test_everyday_variants_give_the_same_result(name, tmp_path):
    reader = Reader(name, tmp_path)
    text = reader.sample.read_text()
    expected = result_of(reader.run(), reader.folder)
    faults = {}
    for variant, (names, change) in VARIANTS.items():
        if name not in names:
            continue
        reader.restore()
        reader.sample.write_bytes(change(text).encode())
        done = reader.run()
        if name in REFUSED.get(variant, []):
            is_right = done.returncode == 2 and reader.sample.name in done.stderr
        else:
            is_right = done.returncode in (0, 4) and result_of(done, reader.folder) == expected
        if not is_right:
            faults[variant] = done.stderr or "another result"
    assert not faults


@pytest.mark.parametrize("name", [*TABLES, *MOTIFS, "fasta", "mesh", "stl", "ply", "condensate"])
def test_gzip_gives_the_same_result_unless_it_is_cut_off(name, tmp_path):
    reader = Reader(name, tmp_path)
    expected = result_of(reader.run(), reader.folder)
    packed = gzip.compress(reader.sample.read_bytes())
    reader.sample.write_bytes(packed)
    assert result_of(reader.run(), reader.folder) == expected
    reader.sample.write_bytes(packed[:-9])
    done = reader.run()
    assert (done.returncode, "cut off" in done.stderr) == (2, True)


def test_a_limit_holds_for_what_gzip_unpacks(tmp_path):
    reader = Reader("jaspar", tmp_path)
    reader.sample.write_bytes(gzip.compress(b"\n" * 2**20) * 65)
    assert "over the limit" in reader.run().stderr


@pytest.mark.parametrize("name", [name for name in FORMATS if "limit" in FORMATS[name]])
def test_a_file_past_its_limit_is_refused_unread(name, tmp_path):
    reader = Reader(name, tmp_path)
    os.truncate(reader.sample, FORMATS[name]["limit"] + 1)
    done = reader.run()
    assert done.returncode == 2
    assert reader.sample.name in done.stderr
    assert "over the limit" in done.stderr


@pytest.mark.parametrize(
    ("name", "opening"),
    [*((name, "[") for name in JSON), ("catch2", "<a>"), ("formula", "("), ("scene", "x = {")],
)
def test_deep_nesting_is_refused(name, opening, tmp_path):
    reader = Reader(name, tmp_path)
    step = opening if name == "catch2" else opening[-1]
    reader.sample.write_text(opening + step * (2000 if name == "formula" else 500_000))
    done = reader.run()
    assert done.returncode == 2
    assert re.search("nested|overflow|levels", done.stderr), done.stderr


@pytest.mark.skipif(SANITIZED, reason="no cap on memory can be set")
@pytest.mark.parametrize("name", ["waveform", "jaspar", "fasta", "matrix-market", "pgm"])
def test_forty_million_empty_rows_need_little_memory(name, tmp_path):
    reader = Reader(name, tmp_path)
    expected = result_of(reader.run(), reader.folder)
    first, rest = reader.sample.read_bytes().split(b"\n", 1)
    reader.sample.write_bytes(first + b"\n" * 40_000_000 + rest)
    assert result_of(reader.run(), reader.folder) == expected
    reader.sample.unlink()


@pytest.mark.parametrize(
    "found", sorted(HERE.glob("found/*/*")), ids=lambda path: f"{path.parent.name}/{path.name}"
)
def test_what_fuzzing_found_is_read_or_refused(found, tmp_path):
    reader = Reader(found.parent.name, tmp_path)
    reader.sample.write_bytes(found.read_bytes())
    done = reader.run()
    assert done.returncode in (0, 2, 4), done.stderr
    assert "Sanitizer" not in done.stderr
    assert "runtime error" not in done.stderr
