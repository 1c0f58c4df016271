"""Times each function of reprise.kernels beside what one would call instead, as a Markdown table.

It needs SciPy. With a GPU and PyTorch there are rows for device arrays too. CuPy and diffrax are
timed if they are installed. Times are those of a whole call, by the wall clock.
"""

import argparse
import math
import os
from collections.abc import Iterator

import reprise
from kernel_contests import CASES, Case, Side, installed

HEADER = """\
| Function | Case | On | Time | GPU busy | Instead | Its time | Its time / ours |
|---|---|---|--:|--:|---|--:|--:|"""


def duration(seconds: float | None) -> str:
    if seconds is None:
        return ""
    rounded = float(f"{seconds:.3g}")
    step = min(max(-math.floor(math.log10(rounded) / 3), 0), 3)
    return f"{rounded * 1000**step:g} {('s', 'ms', 'us', 'ns')[step]}"


def rows_of(case: Case, side: Side) -> Iterator[list[str]]:
    contest = case.prepare(side)
    ours = reprise.measure(contest.ours, energy=False)
    cells = [f"`{case.function}`", case.label, "GPU" if side.is_gpu else "CPU"]
    cells += [duration(ours.wall_seconds), duration(ours.busy_seconds)]
    if not contest.rivals:
        yield [*cells, "", "", ""]
    for name, rival in contest.rivals.items():
        seconds = reprise.measure(rival, energy=False).wall_seconds
        yield [*cells, name, duration(seconds), f"{seconds / ours.wall_seconds:.3g}"]
        cells = [""] * len(cells)


def main() -> None:
    names = sorted({case.function for case in CASES})
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=names, default=names, metavar="FUNCTION")
    parser.add_argument("--size", choices=["small", "large"], help="Unset: both")
    parser.add_argument("--device", choices=["cpu", "cuda"], help="Unset: all that there are")
    options = parser.parse_args()

    # Or JAX would take most of the card's memory from the others.
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    sides = [] if options.device == "cuda" else [Side("cpu")]
    if options.device != "cpu" and (torch := installed("torch")) and torch.cuda.is_available():
        sides.append(Side("cuda"))
    if not sides:
        parser.error("--device cuda needs PyTorch and a GPU")

    print(HEADER)
    for case in CASES:
        size = "large" if case.is_large else "small"
        if case.function in options.only and options.size in (None, size):
            for side in (side for side in sides if side.is_gpu or not case.needs_gpu):
                for row in rows_of(case, side):
                    print("|", " | ".join(row), "|", flush=True)


if __name__ == "__main__":
    main()
