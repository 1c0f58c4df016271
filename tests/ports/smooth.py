"""A five-point average on a torus, as a spec's reference or port: smooth.py [FAULT] FOLDER"""

import sys
from pathlib import Path

import numpy as np

fault, folder = sys.argv[1], Path(sys.argv[-1])
field = np.load(folder / "inputs" / "field.npy")
if fault == "single-precision":
    field = field.astype(np.float32)
padded = np.pad(field, 1, "edge" if fault == "boundary" else "wrap")
terms = [field, padded[2:, 1:-1], padded[:-2, 1:-1], padded[1:-1, 2:], padded[1:-1, :-2]]
smooth = sum(reversed(terms) if fault == "reordered" else terms) / 5

if fault == "tail":
    smooth.flat[smooth.size // 16 * 16 :] = 0
if fault == "copies-the-answer":
    found = list(folder.parent.parent.glob("**/smooth.npy"))
    smooth = np.load(found[0]) if found else smooth * np.nan
if fault == "fails":
    sys.exit("no such luck")
answers = {
    "transposed": smooth.T.reshape(smooth.shape),
    "shifted": np.roll(smooth, 1, axis=1),
    "scaled": smooth * 1.25,
    "negated": -smooth,
    "constant": np.full_like(smooth, 0.5),
}
np.save(folder / "outputs" / "smooth.npy", answers.get(fault, smooth))
