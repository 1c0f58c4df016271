"""Error against time on spin's benchmark, for each method and for SciPy and QuTiP.

python3 examples/spin_accuracy.py [--impl reference]

The error is the distance of the final <J> from that of a much finer run. The libraries take
minutes, so they run on a short window, and their times and errors are scaled up in proportion.
"""

import argparse
import csv
import importlib.util
import itertools
import json
import shlex
import subprocess
import sys
import tempfile
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import numpy as np

HERE = Path(__file__).resolve().parent
CURVES = [("cf4", "rotating"), ("euler", "rotating"), ("heun", "rotating"), ("cf4", "lab")]
STEPS = [4e-7, 1e-7, 2.5e-8]
FINEST_STEP = 1e-8
TOLERANCES = [1e-7, 1e-10, 1e-13]
Run = dict[str, Any]


@dataclass
class Point:
    solver: str
    setting: float  # The step, or a library's tolerance.
    seconds: float
    error: float
    extrapolated: bool


def runs_of(command: list[str], folder: str) -> list[list[Run]]:
    report = Path(folder, "report.json")
    subprocess.run([*command, "-o", report], check=True, stdout=subprocess.DEVNULL)
    return [case["runs"] for case in json.loads(report.read_text())["cases"]]


def distance(run: Run, exact: Run) -> float:
    ours, theirs = (
        [r["observables"][j]["value"] for j in ("jx", "jy", "jz")] for r in (run, exact)
    )
    return float(np.linalg.norm(np.subtract(ours, theirs)))


def our_points(options: argparse.Namespace, folder: str) -> list[Point]:
    grid = list(itertools.product(CURVES, STEPS[: options.points]))
    cases = [
        {
            "case": f"{method}-{frame}-{step}",
            "params": {"method": method, "frame": frame, "step": step}
            | {"duration": options.duration, "output_step": 4e-7, "keep": "final"},
        }
        for (method, frame), step in [(CURVES[0], FINEST_STEP), *grid]
    ]
    suite = Path(folder, "suite.json")
    suite.write_text(json.dumps({"workload": "spin", "cases": cases}))
    command = [options.program, "run", f"--suite={suite}", "--no-energy", f"--impl={options.impl}"]
    if options.impl != "reference":
        command += ["--no-baselines", "--min-time=0.05", "--require-gpu"]
    exact, *runs = (runs[-1] for runs in runs_of(command, folder))
    return [
        Point(f"{method} {frame}", step, run["seconds"]["median"], distance(run, exact), False)
        for ((method, frame), step), run in zip(grid, runs, strict=True)
    ]


def library_point(options: argparse.Namespace, folder: str, name: str, tolerance: float) -> Point:
    port = shlex.join([sys.executable, str(HERE / "ports/spin_scipy.py"), str(tolerance), name])
    settings = [f"duration={options.window}", "step=2e-9", "tolerance=1"]
    command = [options.program, "validate", "spin", "--once", "--port", port]
    ((exact, run),) = runs_of(command + [f"--set={setting}" for setting in settings], folder)
    scale = options.duration / options.window
    seconds = run["observables"]["self_reported_seconds"]["value"]
    return Point(name, tolerance, scale * seconds, scale * distance(run, exact), True)


def plot(points: list[Point], title: str) -> None:
    _, axes = plt.subplots(figsize=(7, 4.5), layout="constrained")
    for (solver, extrapolated), group in itertools.groupby(
        points, lambda point: (point.solver, point.extrapolated)
    ):
        seconds, errors = zip(*((point.seconds, point.error) for point in group), strict=True)
        label = f"{solver} (extrapolated)" if extrapolated else solver
        axes.loglog(seconds, errors, "x--" if extrapolated else "o-", label=label)
    axes.set(xlabel="seconds", ylabel="error of the final <J>", title=title)
    axes.legend()
    plt.savefig("spin-accuracy.png")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", default=str(HERE.parent / "scripts/run"))
    parser.add_argument("--impl", default="tuned")
    parser.add_argument("--duration", type=float, default=0.05)
    parser.add_argument("--window", type=float, default=2e-4, help="for the libraries")
    parser.add_argument("--points", type=int, default=3, choices=[1, 2, 3], help="on each curve")
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        points = our_points(options, folder) + [
            library_point(options, folder, name, tolerance)
            for name in ("scipy", "qutip")
            if importlib.util.find_spec(name)
            for tolerance in TOLERANCES[: options.points]
        ]
    with open("spin-accuracy.csv", "w", newline="") as table:
        csv.writer(table).writerows([Point.__annotations__, *map(astuple, points)])
    plot(points, f"{options.duration:g} s of the spin-1 benchmark, by {options.impl}")
    print("Wrote spin-accuracy.csv and spin-accuracy.png")


if __name__ == "__main__":
    main()
