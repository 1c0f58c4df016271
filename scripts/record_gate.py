"""Records process runs for scripts/measure_gate.py, after scripts/test has built the programs.

Each round is two unchanged runs and a slowed one. So every run has neighbours to be paired with,
and the recording holds the machine's drift and bursts as the gate would meet them.
"""

import argparse
import datetime
import json
import lzma
import os
import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build"


@dataclass
class Subject:
    command: list[str]  # The last word is completed by the result file.
    slowed_by: int  # Per cent.
    rounds: int
    has_cpu_time: bool


SUBJECTS = {
    "h100": Subject(
        [str(BUILD / "tests" / "gate-gpu-benchmarks"), str(ROOT / "tests/gate/suite.json"), ""],
        slowed_by=3,
        rounds=42,
        has_cpu_time=False,
    ),
    "two-busy-cores": Subject(
        [str(BUILD / "tests" / "gate-benchmarks"), "--benchmark_min_time=0.01", "--benchmark_out="],
        slowed_by=10,
        rounds=1000,
        has_cpu_time=True,
    ),
}


def run_once(subject: Subject, slowed_by: int, result: Path) -> dict[str, object]:
    # Of one length, as the size of the environment moves the stack.
    environment = os.environ | {"REPRISE_SLOWED_BY": f"{slowed_by:02}"}
    command = [*subject.command[:-1], f"{subject.command[-1]}{result}"]
    start = time.monotonic()
    subprocess.run(command, env=environment, capture_output=True, check=True)
    seconds = time.monotonic() - start
    clocks = ["real_time", "cpu_time"] if subject.has_cpu_time else ["real_time"]
    times = {
        row["name"]: [float(f"{row[clock]:.5g}") for clock in clocks]
        for row in json.loads(result.read_text())["benchmarks"]
    }
    return {"slowed": slowed_by > 0, "seconds": round(seconds, 2), "times": times}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("machine", choices=SUBJECTS)
    parser.add_argument("--rounds", type=int)
    parser.add_argument("--folder", type=Path, default=ROOT / "results" / "gate")
    arguments = parser.parse_args()
    subject = SUBJECTS[arguments.machine]
    runs, loads = [], []
    with tempfile.TemporaryDirectory() as folder:
        for _ in range(arguments.rounds or subject.rounds):
            for slowed_by in (0, 0, subject.slowed_by):
                runs.append(run_once(subject, slowed_by, Path(folder) / "run.json"))
            loads.append(os.getloadavg()[0])
    recording = {
        "date": datetime.datetime.now(datetime.UTC).date().isoformat(),
        "load": round(statistics.median(loads), 1),
        "slowed_by": subject.slowed_by,
        "runs": runs,
    }
    path = arguments.folder / f"{arguments.machine}.json.xz"
    path.write_bytes(lzma.compress(json.dumps(recording, separators=(",", ":")).encode()))


if __name__ == "__main__":
    main()
