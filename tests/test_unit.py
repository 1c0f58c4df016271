"""Runs each GoogleTest test, and the GPU ones again under compute-sanitizer."""

import functools
import shutil
import subprocess
from pathlib import Path

import pytest

from support.programs import BUILD, built_workloads, missing_tool, output_of, take_the_card


def programs():
    own = (BUILD / "tests" / "workloads" / f"{name}-tests" for name in built_workloads())
    return [BUILD / "tests" / "unit-tests", *filter(Path.exists, own)]


@functools.cache
def unit_tests():
    tests = []
    for program in programs():
        suite = ""
        for line in output_of(program, "--gtest_list_tests").splitlines():
            if line.startswith(" "):
                name = suite + line.split()[0]
                marks = [pytest.mark.gpu] if suite.startswith("Gpu") else []
                tests.append(pytest.param(program, name, marks=marks, id=name))
            else:
                suite = line.split()[0]
    return tests


def run(*command):
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stdout[-6000:] + result.stderr[-2000:]
    return result.stdout


@pytest.mark.parametrize(("program", "name"), unit_tests())
def test_unit(program, name):
    if name.startswith("GpuTime"):
        take_the_card()
    output = run(program, f"--gtest_filter={name}")
    if "[  SKIPPED ]" in output:
        pytest.skip(output.split("Skipped\n")[1].splitlines()[0])
    assert "[  PASSED  ] 1 test" in output


def small_gpu_suites():
    suites = {(test.values[0], test.id.split(".")[0]) for test in unit_tests() if test.marks}
    return [pytest.param(*one, id=one[1]) for one in sorted(suites) if not one[1].endswith("Large")]


@pytest.mark.gpu
@pytest.mark.parametrize("tool", ["memcheck", "racecheck"])
@pytest.mark.parametrize(("program", "suite"), small_gpu_suites())
def test_kernels_are_clean_under_compute_sanitizer(program, suite, tool):
    if not shutil.which("compute-sanitizer"):
        missing_tool("compute-sanitizer")
    options = [f"--tool={tool}", "--error-exitcode=1"]
    if tool == "racecheck":  # A race lies within one kernel, so the libraries' are left out.
        options += ["--kernel-name", "kns=reprise"]
    output = run("compute-sanitizer", *options, program, f"--gtest_filter={suite}.*")
    if "[  PASSED  ] 0 tests" in output and "[  SKIPPED ]" in output:
        pytest.skip("every test of the suite was skipped")
    assert "[       OK ]" in output
