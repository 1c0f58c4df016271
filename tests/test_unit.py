"""Runs each GoogleTest test, and the GPU ones again under compute-sanitizer."""

import shutil
import subprocess

import pytest

from support.programs import UNIT_TESTS, missing_tool, output_of


def unit_tests():
    suite = ""
    for line in output_of(UNIT_TESTS, "--gtest_list_tests").splitlines():
        if line.startswith(" "):
            marks = [pytest.mark.gpu] if suite.startswith("Gpu") else []
            yield pytest.param(suite + line.split()[0], marks=marks)
        else:
            suite = line.split()[0]


def run(*command):
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stdout[-6000:] + result.stderr[-2000:]
    return result.stdout


@pytest.mark.parametrize("name", list(unit_tests()))
def test_unit(name):
    output = run(UNIT_TESTS, f"--gtest_filter={name}")
    if "[  SKIPPED ]" in output:
        pytest.skip(output.split("Skipped\n")[1].splitlines()[0])
    assert "[  PASSED  ] 1 test" in output


def small_gpu_suites():
    suites = {test.values[0].split(".")[0] for test in unit_tests() if test.marks}
    return sorted(suite for suite in suites if not suite.endswith("Large"))


@pytest.mark.gpu
@pytest.mark.parametrize("tool", ["memcheck", "racecheck"])
@pytest.mark.parametrize("suite", small_gpu_suites())
def test_kernels_are_clean_under_compute_sanitizer(suite, tool):
    if not shutil.which("compute-sanitizer"):
        missing_tool("compute-sanitizer")
    options = [f"--tool={tool}", "--error-exitcode=1"]
    if tool == "racecheck":  # A race lies within one kernel, so the libraries' are left out.
        options += ["--kernel-name", "kns=reprise"]
    output = run("compute-sanitizer", *options, UNIT_TESTS, f"--gtest_filter={suite}.*")
    if "[  PASSED  ] 0 tests" in output and "[  SKIPPED ]" in output:
        pytest.skip("every test of the suite was skipped")
    assert "[       OK ]" in output
