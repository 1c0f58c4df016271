"""What `meson install` gives, used from outside the checkout."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from support.licences import objections
from support.programs import (
    BUILD,
    REPRISE,
    ROOT,
    Program,
    built_workloads,
    has_gpu,
    is_sanitized,
    load_report,
    missing_tool,
    needs_cost,
    needs_python_package,
    output_of,
    take_the_card,
)

EXAMPLE = ROOT / "examples" / "library"


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """Not the one that the build was configured for, so this also shows that it can move."""
    if is_sanitized():
        pytest.skip("a sanitized build is not installed")
    folder = tmp_path_factory.mktemp("installed")
    output_of("meson", "install", "-C", BUILD, "--no-rebuild", "--destdir", folder)
    (data,) = folder.rglob("share/reprise")
    yield data.parents[1]
    shutil.rmtree(folder)


def needs_gpu_library(prefix):
    if not list(prefix.rglob("reprise-gpu.pc")):
        pytest.skip("this build has no CUDA")


def built_by_cmake(prefix, example, folder):
    """From a copy, so that nothing of the checkout is within reach."""
    cmake = shutil.which("cmake") or missing_tool("CMake")
    source, build = shutil.copytree(example, folder / "source"), folder / "build"
    output_of(cmake, "-S", source, "-B", build, "-GNinja", f"-DCMAKE_PREFIX_PATH={prefix}")
    output_of(cmake, "--build", build)
    return build


@pytest.fixture(scope="module")
def own_tests(prefix, tmp_path_factory):
    return built_by_cmake(prefix, ROOT / "examples/core", tmp_path_factory.mktemp("core"))


@pytest.fixture(scope="module")
def own_workload(prefix, tmp_path_factory):
    return built_by_cmake(prefix, ROOT / "examples/workload", tmp_path_factory.mktemp("workload"))


def with_workloads(prefix, folder, modules, with_gpu=False):
    program = Program(prefix / "bin/reprise", folder, with_gpu)
    program.environment["REPRISE_WORKLOADS"] = str(modules)
    return program


def expect_singular_values(program):
    done = subprocess.run([program], capture_output=True, text=True, check=False)
    if has_gpu():
        assert done.stdout.split() == ["6.7082", "2.23607"]
    else:
        assert (done.returncode, "CUDA" in done.stderr.upper()) == (1, True)


@pytest.mark.workload("reduce")
def test_the_program_runs_on_its_own_datasets(prefix, tmp_path):
    suite = prefix / "share/reprise/datasets/reduce/quick.json"
    suite.write_text(json.dumps({"workload": "reduce", "cases": [{"case": "installed"}]}))
    result = Program(prefix / "bin/reprise", tmp_path, False)("run", "reduce", "--once")
    assert (result.status, list(result.cases)) == (0, ["installed"])


@pytest.mark.workload("reduce")
def test_it_has_the_python_package_for_its_ports(prefix, tmp_path):
    needs_python_package()
    (tmp_path / "port.py").write_text("def total(values):\n    return values.sum(dtype='f8')\n")
    reprise = Program(prefix / "bin/reprise", tmp_path, False)
    reprise.environment["REPRISE_PYTHON"] = sys.executable
    assert reprise("validate", "reduce", "--port=port.py:total", "--set=n=100").status == 0


@pytest.mark.workload("kernel-cost")
def test_cost_finds_its_helper(prefix, tmp_path):
    needs_cost()
    source = prefix / "share/reprise/datasets/kernel-cost/paper.cu"
    result = Program(prefix / "bin/reprise", tmp_path, False)("cost", source, "--kernel=vectorAdd")
    assert (result.status, "sectors" in result.out) == (0, True)


@pytest.mark.workload("svd")
def test_cmake_links_the_gpu_library(prefix, tmp_path):
    needs_gpu_library(prefix)
    expect_singular_values(built_by_cmake(prefix, EXAMPLE, tmp_path) / "singular_values")


@pytest.mark.workload("svd")
def test_meson_links_it_by_pkg_config(prefix, tmp_path):
    needs_gpu_library(prefix)
    folders = [str(next(prefix.rglob("pkgconfig"))), *os.getenv("PKG_CONFIG_PATH", "").split(":")]
    output_of("meson", "setup", tmp_path, EXAMPLE, f"--pkg-config-path={':'.join(folders)}")
    output_of("ninja", "-C", tmp_path)
    expect_singular_values(tmp_path / "singular_values")


def test_a_google_benchmark_program_writes_a_report_that_compare_reads(prefix, own_tests, tmp_path):
    printed = subprocess.check_output([own_tests / "sum_benchmark"], cwd=tmp_path, text=True)
    assert "sum/100000" in printed
    report = load_report((tmp_path / "sum.json").read_text())
    assert [(case["case"], case["status"]) for case in report["cases"]] == [
        ("1000", "pass"),
        ("100000", "pass"),
    ]
    reprise = Program(prefix / "bin/reprise", tmp_path, False)
    compared = reprise("compare", "sum.json", "sum.json", "--format=json")
    assert (compared.status, "sum/1000/reduce" in compared.out) == (0, True)
    assert reprise("render", "sum.json", "-o", "page.html").status == 0


@pytest.mark.gpu
def test_a_googletest_times_and_checks_a_kernel(own_tests, tmp_path):
    take_the_card()
    subprocess.run([own_tests / "saxpy_test"], cwd=tmp_path, check=True)
    (case,) = load_report((tmp_path / "saxpy.json").read_text())["cases"]
    assert case["runs"][1]["speedup"]["over_reference"]["baseline"] == "reference"


def test_the_core_needs_few_libraries(prefix):
    listing = output_of("readelf", "-d", next(prefix.rglob("libreprise_core.so")))
    needed = set(re.findall(r"NEEDED.*\[lib([a-z]+)", listing))
    assert needed - {"c", "m", "gcc", "stdc"} - {"cudart"} == {"crypto", "fmt", "png"}


def test_no_file_links_a_library_under_the_gpl(prefix):
    """The Debian package holds these files."""
    assert objections([path for path in prefix.rglob("*") if path.is_file()]) == {}


@pytest.mark.workload("gpe")
def test_without_fftw_the_table_says_that_the_baseline_lacks_it(prefix, tmp_path):
    reprise = Program(prefix / "bin/reprise", tmp_path, False)
    result = reprise("run", "gpe", "--case=3d-real", "--impl=fftw", "--once")
    assert (result.status, result.runs["reference"]["status"]) == (4, "pass")
    assert "speedups over the CPU can be too large" in " ".join(result.out.split())


def test_a_workload_from_outside_the_tree_is_listed_run_and_ported(prefix, own_workload, tmp_path):
    reprise = with_workloads(prefix, tmp_path, own_workload)
    assert "One Jacobi sweep" in reprise("list").out
    assert "periods" in reprise("describe", "jacobi").out
    result = reprise("run", "jacobi", "--once")
    assert (result.status, list(result.cases)) == (0, ["default"])
    assert [check["name"] for check in result.runs["reference"]["checks"]] == ["eigenvector"]
    assert "from 2 to 65535" in reprise.case("jacobi", size=1).err

    port = """import sys, numpy as np
u = np.load(sys.argv[-1] + "/inputs/grid.npy")
swept = sum(np.roll(u, shift, axis) for shift in (1, -1) for axis in {}) / 4
np.save(sys.argv[-1] + "/outputs/swept.npy", swept)"""
    for axes, status in [((0, 1), 0), ((0, 0), 1)]:
        (tmp_path / "port.py").write_text(port.format(axes))
        command = f"--port={sys.executable} port.py"
        assert reprise("validate", "jacobi", command, "--set=size=50").status == status


@pytest.mark.gpu
def test_its_kernel_is_checked_and_timed(prefix, own_workload, tmp_path):
    result = with_workloads(prefix, tmp_path, own_workload, True).case(
        "jacobi", "--no-energy", size=999
    )
    assert (result.status, result.runs["tuned"]["status"]) == (0, "pass")


@pytest.mark.parametrize(
    ("name", "source", "status", "says"),
    [
        ("other", "int other;", 2, "is no workload"),
        (
            "other",
            "void reprise_define(void) {} int reprise_interface(void) { return 0; }",
            3,
            "another release",
        ),
        ("other", "void gone(void); void reprise_define(void) { gone(); }", 3, "undefined symbol"),
        ("REDUCE", "", 2, "named REDUCE already"),
    ],
)
@pytest.mark.workload("reduce")
def test_a_module_that_does_not_fit_is_refused(prefix, tmp_path, name, source, status, says):
    (tmp_path / "module.c").write_text(source)
    output_of("cc", "-shared", "-fPIC", tmp_path / "module.c", "-o", tmp_path / f"{name}.so")
    result = with_workloads(prefix, tmp_path, tmp_path)("describe", name)
    assert (result.status, says in result.err) == (status, True)


def test_a_subproject_gives_the_libraries_and_builds_no_harness(prefix, tmp_path):
    needs_gpu_library(prefix)
    project = Path(shutil.copytree(EXAMPLE, tmp_path / "project"))
    (project / "subprojects").mkdir()
    (project / "subprojects" / "reprise").symlink_to(ROOT)
    output_of("meson", "setup", tmp_path / "build", project, "--wrap-mode=forcefallback")
    commands = output_of("ninja", "-C", tmp_path / "build", "-t", "commands")
    assert "libreprise_gpu.a" in commands.splitlines()[-1]
    assert "harness" not in commands.replace(str(ROOT), "")


def test_every_installed_header_has_what_it_includes(prefix):
    headers = [path for path in (prefix / "include/reprise").rglob("*") if path.is_file()]
    assert {path.suffix for path in headers} <= {".hpp", ".cuh"}
    lines = [line for path in headers for line in path.read_text().splitlines()]
    wanted = {line.split('"')[1] for line in lines if line.startswith('#include "')}
    assert "reference/svd/batch.hpp" in wanted
    lacking = {name for name in wanted if not (prefix / "include/reprise" / name).exists()}
    assert lacking == (
        set() if list(prefix.rglob("reprise-gpu.pc")) else {"harness/core/api/gpu.hpp"}
    )
    assert not [line for line in lines if re.match("#include <(fmt|nlohmann|CLI)/", line)]


def test_the_headers_that_the_manual_names_are_installed_and_private_ones_are_not(prefix):
    needs_gpu_library(prefix)
    manual = "".join(page.read_text() for page in (ROOT / "docs").rglob("*.md"))
    named = re.findall(r"((?:gpu|reference)/(\w+)/[\w/]+\.hpp)", manual)
    built = {name.replace("-", "_") for name in built_workloads()}
    include = prefix / "include/reprise"
    assert [
        name for name, folder in named if folder in built and not (include / name).exists()
    ] == []
    assert not (include / "gpu/cluster/forest.cuh").exists()
    assert not (include / "harness/runner").exists()


def test_the_man_page_has_every_option_of_every_command(prefix):
    sections = (prefix / "share/man/man1/reprise.1").read_text().replace("\\-", "-").split(".SS ")
    listing = output_of(REPRISE, "--help").lower().partition("subcommands:")[2]
    commands = [line.split()[0] for line in listing.splitlines() if line[:3].count(" ") == 2]
    assert "validate" in commands
    for command, section in zip(commands, sections[1:], strict=True):
        words = output_of(REPRISE, command, "--help").replace(",", " ").split()
        options = {word for word in words if word.startswith("--")} - {"--help"}
        assert [option for option in options if option not in section] == []


@pytest.mark.workload("reduce")
@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("val", "validate"),
        ("run redu", "reduce"),
        ("run --reference-l", "--reference-limit"),
        ("run --suite f", "full"),
        ("run reduce --impl tu", "tuned"),
        ("run reduce --set dis", "distribution="),
        ("run reduce --case paper-e", "paper-energy"),
    ],
)
def test_bash_completes(prefix, typed, offered):
    script = """source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
        _reprise "$1" "${@: -1}" "${@: -2:1}"; echo "${COMPREPLY[@]}" """
    completion = prefix / "share/bash-completion/completions/reprise"
    found = output_of("bash", "-c", script, completion, prefix / "bin/reprise", *typed.split())
    assert set(found.split()) == {offered}


def test_the_citation_is_of_this_version():
    version = output_of(REPRISE, "--version").split()[1]
    assert f"\nversion: {version}\n" in (ROOT / "CITATION.cff").read_text()
