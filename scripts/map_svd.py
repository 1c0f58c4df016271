"""Maps reprise.svd against the fastest accurate peer, over seeded shapes, types and spectra.

It writes OUT.json and OUT.md after each cell, and stops when its seconds are spent. A ratio is the
peer's time over ours, for a whole call by the wall clock, so under 1 we lose. On a GPU it needs
PyTorch. The status is 1 if our result was wrong or a cell failed, and 4 if no cell has a ratio.
"""

import argparse
import bisect
import contextlib
import dataclasses
import itertools
import json
import multiprocessing
import statistics
import sys
import time
from pathlib import Path
from typing import Any

from kernel_contests import Side, installed
from measure_kernels import duration
from svd_contest import FORMS, LIMIT, OURS, Cell, contest, machine, sweep

Row = dict[str, Any]
SIDES = [8, 16, 32, 64, 128, 256, 512, 1024]
# A routine that never returns costs one cell.
CELL_SECONDS = 60


def table(heading: list[str], rows: list[list[str]]) -> str:
    lines = [heading, ["---"] * len(heading), *rows]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def overview(rows: list[Row]) -> str:
    def summary(side: int, form: str) -> str:
        ratios = [
            row["ratio"]
            for row in rows
            if row["ratio"] is not None
            and row["form"] == form
            and SIDES[bisect.bisect_left(SIDES, min(row["m"], row["n"]))] == side
        ]
        if not ratios:
            return ""
        return f"{min(ratios):.2f} / {statistics.median(ratios):.2f} ({len(ratios)})"

    lines = [[str(side), *(summary(side, form) for form in FORMS)] for side in SIDES]
    return table(["Shorter side, up to", *FORMS], [line for line in lines if any(line[1:])])


def line_of(row: Row) -> list[str]:
    entries = row["entries"]
    ours, best = (entries.get(name, {}).get("seconds") for name in (OURS, row["best_peer"]))
    remarks = [
        f"{name}: {entry['left_out']}" for name, entry in entries.items() if entry["left_out"]
    ]
    return [
        *(f"{row['batch']} of {row['m']} x {row['n']}", row["dtype"], row["spectrum"]),
        *(duration(ours), row["best_peer"] or "", duration(best)),
        "" if row["ratio"] is None else f"{row['ratio']:.2f}",
        row["failure"] or "; ".join(remarks),
    ]


def markdown(record: Row) -> str:
    rows = sorted(record["cells"], key=lambda row: (not row["failure"], row["ratio"] or 1e300))
    ratios = [row["ratio"] for row in rows if row["ratio"] is not None]
    heading = ["Matrices", "Type", "Spectrum", "Ours", "Best peer", "Its time", "Ratio", "Left out"]
    return (
        f"On {record['machine']}, with seed {record['seed']}. A ratio is the time of the fastest "
        f"peer within {LIMIT} u, over ours. {len(ratios)} of {len(rows)} cells have one, and "
        f"{sum(ratio < 1 for ratio in ratios)} of those are under 1.\n\n"
        f"The least ratio / the median (cells):\n\n{overview(rows)}\n"
        f"{table(heading, [line_of(row) for row in rows])}"
    )


def row_of(cell: Cell, entries: dict[str, Row], failure: str | None = None) -> Row:
    times = {name: entry["seconds"] for name, entry in entries.items() if not entry["left_out"]}
    ours = times.pop(OURS, None)
    best = min(times, key=times.__getitem__, default=None)
    if entries and entries[OURS]["is_wrong"]:
        failure = f"{OURS}: {entries[OURS]['left_out']}"
    ratio = times[best] / ours if best and ours else None
    found = {"entries": entries, "best_peer": best, "ratio": ratio, "failure": failure}
    return dataclasses.asdict(cell) | found


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("out", type=Path, metavar="OUT")
    add("--device", choices=["cpu", "cuda"], default="cuda")
    add("--seconds", type=float, default=500, help="For the whole sweep (%(default)s)")
    add("--seed", type=int, default=0, help="Another seed gives other cells (%(default)s)")
    add("--first", type=int, default=0, help="The cell to start at, to go on with a sweep")
    add("--cells", type=int, default=10000, help="The most cells (%(default)s)")
    add("--elements", type=int, default=2**25, help="The most in one batch (%(default)s)")
    options = parser.parse_args()
    if not (options.seconds > 0 and options.cells > 0 and options.elements >= 64):
        parser.error("--seconds and --cells must be positive, and --elements at least 64")
    if min(options.seed, options.first) < 0:
        parser.error("--seed and --first must not be negative")
    if not options.out.parent.is_dir():
        parser.error(f"there is no folder '{options.out.parent}'")
    if options.device == "cuda" and not (
        (torch := installed("torch")) and torch.cuda.is_available()
    ):
        parser.error("--device cuda needs PyTorch and a GPU")
    return options


def main() -> int:
    began = time.monotonic()
    options = parse_options()
    side, deadline = Side(options.device), began + options.seconds
    rows: list[Row] = []
    record = {"machine": None, "seed": options.seed, "elements": options.elements, "cells": rows}
    cells = sweep(options.seed, options.elements, options.first)
    with contextlib.ExitStack() as stack:
        # Only another process can be stopped in the middle of a call.
        worker = None
        for cell in itertools.islice(cells, options.cells):
            worker = worker or stack.enter_context(multiprocessing.get_context("spawn").Pool(1))
            try:
                named = worker.apply_async(machine, (side,))
                record["machine"] = named.get(max(deadline - time.monotonic(), 0))
                allowed = max(min(deadline - time.monotonic(), CELL_SECONDS), 0)
                rows.append(row_of(cell, worker.apply_async(contest, (cell, side)).get(allowed)))
            except (multiprocessing.TimeoutError, RuntimeError, MemoryError) as error:
                if time.monotonic() >= deadline:
                    break
                cause = str(error).partition("\n")[0] or f"no result in {CELL_SECONDS} s"
                rows.append(row_of(cell, {}, cause))
                stack.close()
                worker = None
            print(cell.index, *line_of(rows[-1]), sep="  ", file=sys.stderr, flush=True)
            Path(f"{options.out}.json").write_text(json.dumps(record, indent=1) + "\n")
            Path(f"{options.out}.md").write_text(markdown(record))
    if any(row["failure"] for row in rows):
        return 1
    if all(row["ratio"] is None for row in rows):
        print("Inconclusive: no cell has a ratio; raise --seconds.", file=sys.stderr)
        return 4
    return 0


if __name__ == "__main__":
    sys.exit(main())
