"""Time against the bond dimension, with fitted exponents, and the time to reach a given error.

scripts/run run trg --suite paper -o report.json
python3 examples/trg_scaling.py report.json [--plot scaling.png]
"""

import argparse
import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np

CRITICAL_TEMPERATURE = 2 / np.log1p(np.sqrt(2))
ERRORS = [1e-5, 1e-6, 1e-7, 1e-8]


@dataclass(frozen=True, order=True)
class Point:
    bond: int
    seconds: float  # Of the whole run.
    seconds_per_iteration: float
    extrapolated: bool


def read_report(path: Path) -> tuple[dict[str, list[Point]], dict[int, float]]:
    """Each implementation's timed runs of the critical Ising model, and each bond's error."""
    points: dict[str, list[Point]] = {}
    errors: dict[int, float] = {}
    for case in json.loads(path.read_text())["cases"]:
        params = case["params"]
        if case["workload"] != "trg" or (params["model"], params["dtype"]) != ("ising", "f64"):
            continue
        if (params["field"], params["points"], params["derivatives"]) != (0, 1, "none"):
            continue
        if abs(params["temperature"] - CRITICAL_TEMPERATURE) > 1e-12:
            continue
        for run in case["runs"]:
            if run["status"] != "pass" or not run["throughput"] or run["impl"] == "symmetric":
                continue
            seconds = run["seconds"]
            point = Point(
                params["bond"],
                seconds["median"],
                1 / run["throughput"]["value"],
                bool(seconds.get("extrapolated_by")),
            )
            if all(known.bond != point.bond for known in points.setdefault(run["impl"], [])):
                points[run["impl"]].append(point)
            if error := run["observables"].get("free_energy_error"):
                errors[point.bond] = abs(error["value"])
    return {name: sorted(series) for name, series in points.items()}, errors


def exponent(series: list[Point], small: bool) -> str:
    """An extrapolated time follows D^7 by construction, so it is left out."""
    measured = [point for point in series if not point.extrapolated]
    used = [point for point in measured if 12 <= point.bond <= 24] if small else measured[-3:]
    if len(used) < 3:
        return "-"
    bonds = [point.bond for point in used]
    slope = np.polyfit(np.log(bonds), np.log([p.seconds_per_iteration for p in used]), 1)[0]
    return f"{slope:.1f} (D = {bonds[0]} to {bonds[-1]})"


def time_text(series: list[Point], bond: int) -> str:
    for point in series:
        if point.bond == bond:
            return f"{'~' if point.extrapolated else ''}{point.seconds:.3g} s"
    return "-"


def print_table(header: list[str], rows: list[list[str]]) -> None:
    print("| " + " | ".join(header) + " |\n|" + "---|" * len(header))
    print("".join("| " + " | ".join(row) + " |\n" for row in rows))


def plot(points: dict[str, list[Point]], errors: dict[int, float], path: Path) -> None:
    import matplotlib.pyplot as plt

    figure, (by_bond, by_error) = plt.subplots(1, 2, figsize=(9, 3.6), layout="constrained")
    for name, series in points.items():
        known = [point for point in series if point.bond in errors]
        seconds = [point.seconds for point in known]
        by_bond.loglog([point.bond for point in known], seconds, "o-", label=name)
        by_error.loglog([errors[point.bond] for point in known], seconds, "o-")
    by_bond.set(xlabel="bond dimension", ylabel="seconds")
    by_error.set(xlabel="error of the free energy")
    by_bond.legend()
    figure.savefig(path, dpi=100)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("report", type=Path)
    parser.add_argument("--plot", type=Path, help="needs Matplotlib")
    arguments = parser.parse_args()
    try:
        points, errors = read_report(arguments.report)
    except (OSError, ValueError, KeyError, TypeError) as error:
        parser.error(f"cannot read '{arguments.report}' as a report: {error!r}")
    if not errors:
        parser.error("the report has no timed run of trg on the critical Ising model")

    print_table(
        ["D", "Error of f", "First below", *points],
        [
            [str(bond), f"{error:.1e}", first_below(errors, bond)]
            + [time_text(series, bond) for series in points.values()]
            for bond, error in sorted(errors.items())
        ],
    )
    print_table(
        ["Fitted exponent", *points],
        [
            [name, *(exponent(series, small) for series in points.values())]
            for name, small in [("Small D", True), ("Largest D", False)]
        ],
    )
    print("The operation count is D^7 for all: a lower exponent means idle hardware at small D.")
    if arguments.plot:
        plot(points, errors, arguments.plot)


def first_below(errors: dict[int, float], bond: int) -> str:
    """The tightest round error that this bond dimension reaches and no smaller one does."""
    before = min((error for other, error in errors.items() if other < bond), default=np.inf)
    reached = [goal for goal in ERRORS if errors[bond] <= goal < before]
    return f"{min(reached):.0e}" if reached else ""


if __name__ == "__main__":
    main()
