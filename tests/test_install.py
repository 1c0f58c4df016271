"""What `meson install` gives, used from outside the checkout."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from support.programs import (
    BUILD,
    REPRISE,
    ROOT,
    Program,
    has_gpu,
    missing_tool,
    needs_cost,
    output_of,
)

EXAMPLE = ROOT / "examples" / "library"


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """Not the one that the build was configured for, so this also shows that it can move."""
    if "-fsanitize" in (BUILD / "compile_commands.json").read_text():
        pytest.skip("a sanitized build is not installed")
    folder = tmp_path_factory.mktemp("installed")
    output_of("meson", "install", "-C", BUILD, "--no-rebuild", "--destdir", folder)
    (program,) = folder.rglob("bin/reprise")
    yield program.parents[1]
    shutil.rmtree(folder)


def needs_gpu_library(prefix):
    if not list(prefix.rglob("reprise-gpu.pc")):
        pytest.skip("this build has no CUDA")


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


@pytest.mark.workload("kernel-cost")
def test_cost_finds_its_helper(prefix, tmp_path):
    needs_cost()
    source = prefix / "share/reprise/datasets/kernel-cost/paper.cu"
    result = Program(prefix / "bin/reprise", tmp_path, False)("cost", source, "--kernel=vectorAdd")
    assert (result.status, "sectors" in result.out) == (0, True)


@pytest.mark.workload("svd")
def test_cmake_links_the_gpu_library(prefix, tmp_path):
    needs_gpu_library(prefix)
    cmake = shutil.which("cmake") or missing_tool("CMake")
    output_of(cmake, "-S", EXAMPLE, "-B", tmp_path, "-GNinja", f"-DCMAKE_PREFIX_PATH={prefix}")
    output_of(cmake, "--build", tmp_path)
    expect_singular_values(tmp_path / "singular_values")


@pytest.mark.workload("svd")
def test_meson_links_it_by_pkg_config(prefix, tmp_path):
    needs_gpu_library(prefix)
    folders = [str(next(prefix.rglob("pkgconfig"))), *os.getenv("PKG_CONFIG_PATH", "").split(":")]
    output_of("meson", "setup", tmp_path, EXAMPLE, f"--pkg-config-path={':'.join(folders)}")
    output_of("ninja", "-C", tmp_path)
    expect_singular_values(tmp_path / "singular_values")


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
    assert [name for name in wanted if not (prefix / "include/reprise" / name).exists()] == []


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
