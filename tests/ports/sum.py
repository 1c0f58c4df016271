"""A port of reduce that adds in reverse order: sum.py [FAULT] FOLDER"""

import os
import sys
import time
from pathlib import Path

import numpy as np

fault, folder = sys.argv[1], Path(sys.argv[-1])
values = np.load(folder / "inputs" / "values.npy")
total = values[::-1].sum()
exact = values.astype(np.float64)

if fault == "writes-nothing":
    sys.exit()
if fault == "raises":
    raise RuntimeError("the port's last words")
if fault == "crashes":
    os.abort()
if fault == "hangs":
    print("waiting for ever", file=sys.stderr, flush=True)
    time.sleep(3600)
if fault == "declines-f16" and values.dtype == np.float16:
    sys.exit(77)
if fault == "overwrites-input":
    np.save(folder / "inputs" / "values.npy", np.zeros_like(values))
if fault == "knows-the-seed":
    memory = Path("remembered.npy")
    if not memory.exists():
        np.save(memory, total)
    total = np.load(memory)

answers = {
    "zeros": 0,
    "constant": values.size / 2,
    "small-bias": exact.sum() * (1 + 1e-10),
    "whole-tiles": exact[: values.size // 256 * 256 or None].sum(),
    "from-one": exact[1:].sum(),
    "single-precision": values.astype(np.float32).sum(),
    "negated": -exact.sum(),
    "racy": exact.sum() + np.random.default_rng().random(),
    "misshapen": [total, total],
    "not-a-number": np.nan,
    "imaginary": total + 1j,
    "as-vector": [total],
    "as-complex": np.complex128(total),
    "as-long-double": values.sum(dtype=np.longdouble),
    "as-big-endian": np.array(total, ">f8"),
}
np.save(folder / "outputs" / "sum.npy", answers.get(fault, total))
if fault == "truncated":
    os.truncate(folder / "outputs" / "sum.npy", 130)

seconds = {"too-fast": 1e-12, "too-slow": 1e6, "timed": 1e-3}
if fault in seconds:
    np.save(folder / "outputs" / "seconds.npy", seconds[fault])
