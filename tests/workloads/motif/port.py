"""A scan in NumPy, for a background of order 0. An argument names a slip to make."""

import sys
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

folder = Path(sys.argv[-1])
slip = sys.argv[1] if len(sys.argv) > 2 else ""
bases, log_theta, widths, thresholds, log_p = (
    np.load(folder / "inputs" / f"{name}.npy")
    for name in ("bases", "log_theta", "widths", "thresholds", "log_p")
)
counts, start_sums = np.zeros((2, len(widths), 2), dtype=np.int64)
for i, plus in enumerate(np.split(log_theta - log_p[1], np.cumsum(widths)[:-1])):
    windows = sliding_window_view(np.append(bases, [4] * len(plus)), len(plus))
    for strand, matrix in enumerate([plus, plus[::-1] if slip == "reversed" else plus[::-1, ::-1]]):
        with_gaps = np.column_stack([matrix, np.full(len(matrix), -np.inf)])
        starts = np.flatnonzero(with_gaps[np.arange(len(matrix)), windows].sum(1) >= thresholds[i])
        counts[i, strand], start_sums[i, strand] = len(starts), starts.sum()
np.save(folder / "outputs" / "counts.npy", counts)
np.save(folder / "outputs" / "start_sums.npy", start_sums)
