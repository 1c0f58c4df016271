"""The installed wheel, with NumPy alone and outside the checkout. scripts/test-wheel runs these."""

import importlib.metadata
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from build_info import commit, source_hash
from support.licences import objections
from support.programs import REPRISE, ROOT, Program, built_files, built_workloads, output_of

PACKAGES = Path(sysconfig.get_path("platlib"))
COMMANDS = Path(sysconfig.get_path("scripts"))
FILES = [Path(file) for file in importlib.metadata.files("reprise")]
EXTENSIONS = [file for file in FILES if ".cpython-" in file.name and file.suffix == ".so"]
BINARIES = [
    PACKAGES / file
    for file in FILES
    if file.name != "injection.so"  # It links nothing of ours or NVIDIA's.
    if file.parts[0] == "_reprise" and (PACKAGES / file).read_bytes().startswith(b"\x7fELF")
]


def python(script):
    return output_of(sys.executable, "-c", script)


def is_built(name):
    return any(file.name == name for file in built_files())


def test_it_needs_only_numpy():
    needed = [one for one in importlib.metadata.requires("reprise") if "extra ==" not in one]
    assert [re.match(r"\w+", one)[0] for one in needed] == ["numpy"]


def test_it_has_types_and_nothing_for_a_compiler():
    assert {Path("reprise/py.typed"), Path("_reprise/py.typed")} <= set(FILES)
    assert not {file.suffix for file in FILES} & {".a", ".h", ".hpp", ".cuh", ".cpp", ".pc"}
    assert EXTENSIONS
    stubs = [file.with_name(file.name.split(".")[0] + ".pyi") for file in EXTENSIONS]
    assert [stub for stub in stubs if stub not in FILES] == []


def test_every_binary_finds_its_libraries_and_ours_are_the_installed_ones():
    assert len(BINARIES) > len(built_workloads())
    for binary in BINARIES:
        listing = output_of("ldd", binary)
        assert "not found" not in listing, binary
        assert "libcuda.so" not in listing, binary
        ours = re.findall(r"libreprise\S* => (\S+)", listing)
        assert ours or binary.name.startswith("libreprise_core"), binary
        assert all(Path(one).resolve().is_relative_to(PACKAGES.resolve()) for one in ours), binary


def test_no_file_links_a_library_under_the_gpl():
    assert objections([PACKAGES / file for file in FILES]) == {}


def test_it_has_the_notices_of_the_code_that_is_compiled_in():
    (notices,) = [file for file in FILES if file.name == "copyright"]
    assert "nanobind" in (PACKAGES / notices).read_text()


def test_the_injection_is_installed_and_looks_for_nvidias_package():
    if not any(file.name == "injection.so" for file in built_files()):
        pytest.skip("this build has no CUDA")
    listing = output_of("readelf", "-d", PACKAGES / "_reprise/lib/reprise/injection.so")
    assert "/nvidia/" in listing


def test_nvidias_packages_come_before_the_toolkit(tmp_path):
    def runtime_of(binary):
        found = re.search(r"libcudart\S* => (\S+)", output_of("ldd", binary))
        return Path(found[1]) if found else pytest.skip("this build has no CUDA")

    runtime = runtime_of(BINARIES[0])
    folder = "cuda_runtime" if runtime.suffix == ".12" else f"cu{runtime.suffix[1:]}"
    planted = tmp_path / "nvidia" / folder / "lib" / runtime.name
    planted.parent.mkdir(parents=True)
    shutil.copy(runtime, planted)
    shutil.copytree(PACKAGES / "_reprise", tmp_path / "_reprise")
    copies = [tmp_path / binary.relative_to(PACKAGES) for binary in BINARIES]
    assert {runtime_of(copy).resolve() for copy in copies} == {planted.resolve()}


@pytest.mark.workload("jit")
def test_nvrtc_compiles_though_the_loader_does_not_know_the_toolkit():
    program = PACKAGES / "_reprise/bin/reprise-jit"
    listing = output_of("ldd", program)
    if "libnvrtc" not in listing:
        pytest.skip("this build has no CUDA")
    loader = re.search(r"/\S*ld-linux\S*", listing)[0]
    formula = ["--set=formula=sqrt(a)", "--set=a=random"]
    assert "sqrt" in output_of(loader, "--inhibit-cache", program, "ptx", *formula)


def test_every_extension_module_loads():
    names = [".".join(file.parts).partition(".cpython-")[0] for file in EXTENSIONS]
    assert "_reprise.core" in names
    places = python("".join(f"import {name}; print({name}.__file__)\n" for name in names))
    assert places.split() == [str(PACKAGES / file) for file in EXTENSIONS]


@pytest.mark.workload("reduce")
def test_a_kernel_is_called_and_checked():
    script = "import numpy, reprise; print(reprise.agree(reprise.sum(numpy.ones(9)), 9.0).status)"
    assert python(script) == "pass\n"


def test_the_command_and_the_module_are_one_program():
    version = f"reprise {importlib.metadata.version('reprise')}\n"
    assert output_of(COMMANDS / "reprise", "--version") == version
    assert output_of(sys.executable, "-m", "reprise", "--version") == version
    assert subprocess.run([REPRISE, "no-such-command"], capture_output=True).returncode == 2


def test_the_command_starts_without_numpy():
    command = [sys.executable, "-X", "importtime", COMMANDS / "reprise", "--version"]
    imported = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert ("_reprise.commands" in imported, "numpy" in imported) == (True, False)


@pytest.mark.workload("rng")
def test_a_closed_pipe_ends_a_command_as_it_ends_the_native_program():
    def end_of(program):
        reading, writing = os.pipe()
        os.close(reading)
        with open(writing, "wb") as pipe:
            return subprocess.run([program, "--help"], stdout=pipe).returncode

    native = end_of(PACKAGES / "_reprise/bin/reprise-rng")
    assert end_of(COMMANDS / "reprise-rng") == native == -signal.SIGPIPE


@pytest.mark.parametrize("name", ["reprise-jit", "reprise-rng", "reprise-scan", "reprise-view"])
def test_another_program_starts_or_says_that_it_is_left_out(name):
    done = subprocess.run([COMMANDS / name, "--help"], capture_output=True, text=True)
    if is_built(name):
        assert (done.returncode, name in done.stdout) == (0, True)
    else:
        assert (done.returncode, "leaves it out" in done.stderr) == (3, True)


@pytest.mark.workload("reduce")
def test_a_run_takes_the_installed_suite_and_names_its_sources(tmp_path):
    suite = PACKAGES / "_reprise/share/reprise/datasets/reduce/quick.json"
    shipped = suite.read_text()
    suite.write_text(json.dumps({"workload": "reduce", "cases": [{"case": "installed"}]}))
    try:
        result = Program(REPRISE, tmp_path, False)("run", "reduce", "--once")
    finally:
        suite.write_text(shipped)
    assert (result.status, list(result.cases)) == (0, ["installed"])
    assert result.case["source_hash"] == source_hash(ROOT, "reduce")
    assert result.report["context"]["commit"] == (commit() or None)


def test_every_workload_describes_itself():
    for name in built_workloads():
        assert name in output_of(REPRISE, "describe", name)


@pytest.mark.workload("reduce")
@pytest.mark.parametrize(("error", "status"), [(0, 0), (1, 1)])
def test_a_port_runs_in_the_python_of_the_wheel(tmp_path, error, status):
    """The environment is not activated, so `python3` is another."""
    (tmp_path / "port.py").write_text(
        f"import sys\nassert sys.prefix == {sys.prefix!r}\n"
        f"def total(values):\n    return values.sum(dtype='f8') + {error}\n"
    )
    reprise = Program(REPRISE, tmp_path, False)
    assert reprise("validate", "reduce", "--port=port.py:total", "--set=n=100").status == status


def test_pytest_finds_the_plugin(tmp_path):
    assert "--reprise-report" in output_of("env", "-C", tmp_path, COMMANDS / "pytest", "--help")


@pytest.mark.workload("kernel-cost")
def test_cost_finds_its_helper(tmp_path):
    if not is_built("reprise-lower"):
        pytest.skip("this build has no libclang")
    source = PACKAGES / "_reprise/share/reprise/datasets/kernel-cost/paper.cu"
    result = Program(REPRISE, tmp_path, False)("cost", source, "--kernel=vectorAdd")
    assert (result.status, "sectors" in result.out) == (0, True)
