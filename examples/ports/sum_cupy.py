"""A port of reduce in CuPy:
scripts/run validate reduce --port "python3 examples/ports/sum_cupy.py"
"""

import sys
from pathlib import Path

import cupy
import numpy as np


def main() -> None:
    folder = Path(sys.argv[-1])
    values = cupy.asarray(np.load(folder / "inputs" / "values.npy"))
    # An FP16 sum would overflow past 65504.
    dtype = np.promote_types(values.dtype, np.float32)
    values.sum(dtype=dtype)  # The first call compiles the kernel.

    start, stop = cupy.cuda.Event(), cupy.cuda.Event()
    start.record()
    total = values.sum(dtype=dtype)
    stop.record()
    stop.synchronize()

    np.save(folder / "outputs" / "sum.npy", total.get())
    np.save(folder / "outputs" / "seconds.npy", cupy.cuda.get_elapsed_time(start, stop) / 1000)


if __name__ == "__main__":
    main()
