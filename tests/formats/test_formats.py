"""Every format that is read: as people save it, past its limits, and as fuzzing damaged it."""

import json
import os
import re
import resource
import shutil
import subprocess
from pathlib import Path

import pytest

from support.programs import BUILD, REPRISE, built_workloads, needs_library

HERE = Path(__file__).parent
FORMATS = json.loads((HERE / "formats.json").read_text())
SANITIZED = "-fsanitize" in (BUILD / "compile_commands.json").read_text()
MEMORY_CAP = 1 << 30
TIME_CAP = 60
ENVIRONMENT = {
    "CUDA_VISIBLE_DEVICES": "",
    "OPENBLAS_NUM_THREADS": "1",
    "LSAN_OPTIONS": f"suppressions='{HERE}/leaks.supp':print_suppressions=0",
}
BINARY = {"npy", "pbm", "mha", "checkpoint", "ledger"}
TEXT = [name for name in FORMATS if name not in BINARY | {"formula"}]


def having(suffix):
    return [name for name, entry in FORMATS.items() if entry["sample"].endswith(suffix)]


TABLES, JSON = having(".csv"), having((".json", ".reprise"))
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
}
# These formats have a syntax of their own, which forbids the form.
REFUSED = {"title": [*JSON, "matrix-market", "pgm", "scene", "fasta"], "bom": ["pgm"]}


def cap_memory():
    # The sanitizers reserve terabytes.
    if not SANITIZED:
        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP))


class Reader:
    def __init__(self, name, folder):
        entry = FORMATS[name]
        self.words = entry["command"].split()
        uses = entry.get("workload", "reduce")
        if self.words[0] == "run" and not self.words[1].startswith("-"):
            uses = self.words[1]
        if uses not in built_workloads():
            pytest.skip(f"this build leaves out {uses}")
        if "library" in entry:
            needs_library(entry["library"])
        self.folder = folder / "files"
        self.sample = self.folder / entry["sample"]
        self.restore()

    def restore(self):
        shutil.rmtree(self.folder, ignore_errors=True)
        shutil.copytree(HERE / "samples", self.folder)

    def run(self):
        text = self.sample.read_bytes().partition(b"\0")[0] if "=@" in self.words[-1] else b""
        words = [word.encode().replace(b"=@", b"=" + text) for word in self.words]
        more = {"run": ["--once", "--impl=reference", "-o-"], "resume": ["-o-"]}
        return subprocess.run(
            [REPRISE, *words, *more.get(self.words[0], [])],
            cwd=self.folder,
            env=os.environ | ENVIRONMENT,
            preexec_fn=cap_memory,
            timeout=TIME_CAP,
            capture_output=True,
            text=True,
            errors="replace",
            check=False,
        )


def without_times(run):
    return {name: value for name, value in run["observables"].items() if "seconds" not in name}


def result_of(done, folder):
    assert done.returncode in (0, 4), done.stderr
    if not done.stdout:
        return (folder / "table.csv").read_text()
    answer = json.loads(done.stdout)
    if "cases" not in answer:
        return answer
    return [
        (case["params"], case["input_hash"], without_times(case["runs"][0]), case["status"])
        for case in answer["cases"]
    ]


@pytest.mark.parametrize("name", FORMATS)
def test_each_sample_is_read(name, tmp_path):
    done = Reader(name, tmp_path).run()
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


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("spectrum", '30,950\n50,"12,000"\n', "'12,000' may have a thousands separator"),
        ("spectrum", "30,5;950\n50;12.000\n", "'12.000' may have a thousands separator"),
        ("nodes", "0;0;9.000;50;400;100;1\n", "'9.000' may have a thousands separator"),
        ("materials", "k;density;cp\n15,5;7.900;480\n1;2;3\n", "'7.900' may have a thousands"),
        ("spectrum", "Photons;Energy (keV)\n20;30\n40;50\n", "energy in another column"),
        ("motion", "view rx ry rz x y z\n0 0 0 1 0 0 0\n", "x in another column"),
        ("motion", "view,mesh,x,y,z,rx,ry,rz\n1,1,0,0,1,0,0,0\n", "mesh in another column"),
        ("angles", "angle\nN/A\n0.5\n", "line 2: 'N/A' is not a number"),
    ],
)
def test_a_table_that_could_be_misread_is_refused(name, text, cause, tmp_path):
    reader = Reader(name, tmp_path)
    reader.sample.write_text(text)
    done = reader.run()
    assert (done.returncode, cause in done.stderr) == (2, True), done.stderr


@pytest.mark.parametrize(
    ("name", "plain", "other"),
    [
        ("spectrum", "30,0.25\n50,1.125\n", "30;0,25\n50;1,125\n"),
        ("spectrum", "30,1\n50,1.1250\n", "30;1\n50;1.125\n"),
        ("nodes", "0,0,9,5,4,1,1\n", "0.000,0.000,9.000,5.000,4.000,1.000,1.000\n"),
        ("motion", "0,0,0,1,0,0,1\n", "view,x,y,z,x,y,z\n0,0,0,1,0,0,1\n"),
    ],
)
def test_a_table_that_only_looks_doubtful_is_read(name, plain, other, tmp_path):
    reader = Reader(name, tmp_path)
    results = []
    for text in (plain, other):
        reader.sample.write_text(text)
        results.append(result_of(reader.run(), reader.folder))
    assert results[0] == results[1]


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
    [*((name, "[") for name in JSON), ("formula", "("), ("scene", "x = {")],
)
def test_deep_nesting_is_refused(name, opening, tmp_path):
    reader = Reader(name, tmp_path)
    reader.sample.write_text(opening + opening[-1] * (2000 if name == "formula" else 500_000))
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
