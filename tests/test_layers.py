"""Includes point one way: harness/workloads -> harness -> gpu -> reference."""

import re

import pytest

from support.programs import ROOT

LAYERS = ["reference/", "gpu/", "harness/", "harness/workloads/"]
INCLUDE = re.compile(r'^\s*#\s*include\s*["<]([^">]+)[">]', re.MULTILINE)
SOURCES = {".cpp", ".hpp", ".cu", ".cuh", ".in"}
WORKLOADS = {path.parent.name.replace("-", "_") for path in ROOT.glob("datasets/*/quick.json")}


def layer_of(name):
    return max((i for i, layer in enumerate(LAYERS) if name.startswith(layer)), default=-1)


def fault(source, header):
    if source.startswith("formats/"):
        is_allowed = re.match(r"harness/(arrays|support)/", header) or layer_of(header) < 0
        return None if is_allowed else "a format needs only arrays and files"
    if header.startswith(("../", "tests/")) or layer_of(header) > layer_of(source):
        return "against the grain"
    if layer_of(source) == 2 and WORKLOADS & set(header.split("/")[1:-1]):
        return "the core names a workload"
    if layer_of(source) == 0 and re.match(r"cuda|cub|thrust|nv", header):
        return "the references build without CUDA"
    if layer_of(source) < 2 and re.match(r"nlohmann|CLI|benchmark", header):
        return "the libraries know nothing of the harness"
    return None


def test_no_include_points_the_wrong_way():
    paths = [path for top in [*LAYERS[:3], "formats/"] for path in (ROOT / top).rglob("*")]
    includes = [
        (path.relative_to(ROOT).as_posix(), header)
        for path in paths
        if path.suffix in SOURCES
        for header in INCLUDE.findall(path.read_text())
    ]
    assert ("gpu/svd/svd.hpp", "reference/svd/batch.hpp") in includes
    assert {pair: fault(*pair) for pair in includes if fault(*pair)} == {}


@pytest.mark.parametrize(
    ("source", "header"),
    [
        ("reference/svd/a.cpp", "gpu/svd/svd.hpp"),
        ("reference/svd/a.cpp", "cuda_runtime.h"),
        ("gpu/svd/a.cu", "harness/core/support/errors.hpp"),
        ("gpu/svd/a.cu", "../../harness/support/errors.hpp"),
        ("gpu/svd/a.cu", "nlohmann/json.hpp"),
        ("harness/run/a.cpp", "harness/workloads/lattice/a.hpp"),
        ("harness/run/a.cpp", "reference/svd/batch.hpp"),
        ("formats/a.cpp", "harness/runner/cases/job.hpp"),
    ],
)
def test_such_an_include_would_be_found(source, header):
    assert fault(source, header)


def test_no_two_files_define_a_type_of_one_name():
    """The linker would merge their templates in silence, and memory would be overrun."""
    files = {}
    for path in (path for top in ("harness", "formats") for path in (ROOT / top).rglob("*.[ch]pp")):
        spaces = []
        for line in path.read_text().splitlines():
            if opened := re.match(r"namespace ?([\w:]*) \{$", line):
                spaces.append(opened[1])
            elif line.startswith("}  // namespace"):
                spaces.pop()
            elif all(spaces) and (
                kind := re.match(r"(?:struct|class|enum class) (\w+) [:{]", line)
            ):
                files.setdefault("::".join([*spaces, kind[1]]), []).append(path.name)
    assert files["reprise::harness::Array"] == ["array.hpp"]
    assert {name: found for name, found in files.items() if len(found) > 1} == {}
