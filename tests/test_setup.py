"""When the scripts fetch a CUDA toolkit."""

import shutil
import subprocess

import pytest

from support.programs import ROOT


@pytest.mark.parametrize(
    ("driver", "environment", "status", "says"),
    [
        ("580.65.06", {}, 0, ""),
        ("570.1", {}, 1, "needs driver 580"),
        ("NVIDIA-SMI has failed", {}, 1, ""),
        (None, {}, 1, ""),
        (None, {"REPRISE_FETCH_CUDA": "yes"}, 0, ""),
        ("580.65.06", {"REPRISE_FETCH_CUDA": "no"}, 1, ""),
        ("580.65.06", {"REPRISE_FETCH_CUDA": "0"}, 3, "must be yes or no"),
        ("580.65.06", {"REPRISE_MESON_OPTIONS": "-Dcuda=disabled"}, 1, ""),
    ],
)
def test_a_toolkit_is_fetched_only_for_a_driver_that_runs_it(
    tmp_path, driver, environment, status, says
):
    if driver:
        (tmp_path / "nvidia-smi").write_text(f"#!/bin/sh\necho {driver}\n")
        (tmp_path / "nvidia-smi").chmod(0o755)
    script = 'source "$0" && PATH=$1 && wants_toolkit'
    command = [shutil.which("bash"), "-c", script, ROOT / "scripts" / "setup.sh", tmp_path]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    assert (done.returncode, says in done.stderr) == (status, True)
