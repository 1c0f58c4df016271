"""Runs the command that reads one format, on a copy of the samples."""

import json
import os
import resource
import shutil
import subprocess

import pytest

from support.programs import BUILD, REPRISE, ROOT, built_workloads, needs_library

HERE = ROOT / "tests" / "formats"
FORMATS = json.loads((HERE / "formats.json").read_text())
SANITIZED = "-fsanitize" in (BUILD / "compile_commands.json").read_text()
MEMORY_CAP = 1 << 30
TIME_CAP = 60
ENVIRONMENT = {
    "CUDA_VISIBLE_DEVICES": "",
    "OPENBLAS_NUM_THREADS": "1",
}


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
