"""A port of svd on numpy.linalg.svd: svd.py [FAULT] FOLDER"""

import sys
from pathlib import Path

import numpy as np

fault, folder = sys.argv[1], Path(sys.argv[-1])
a = np.load(folder / "inputs" / "a.npy")
u, s, vh = np.linalg.svd(a.astype(np.float32) if fault == "single" else a, full_matrices=False)
if fault == "through-gram":
    s = np.sqrt(np.abs(np.linalg.eigvalsh(a.swapaxes(1, 2) @ a)))[:, ::-1]
v = vh if fault == "writes-vh" else vh.conj().swapaxes(1, 2)
for name, array in {"u": u, "s": s, "v": v}.items():
    np.save(folder / "outputs" / f"{name}.npy", array)
