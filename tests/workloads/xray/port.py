"""Projection in NumPy, with every ray tried on every face. An argument names a slip to make."""

import json
import sys
from pathlib import Path

import numpy as np

folder = Path(sys.argv[-1])
slip = sys.argv[1] if len(sys.argv) > 2 else ""
p = json.loads((folder / "params.json").read_text())
vertices, faces, vectors = (
    np.load(folder / "inputs" / f"{name}.npy") for name in ("vertices", "faces", "vectors")
)
a, b, c = vertices[faces].transpose(1, 0, 2)
normals = np.cross(b - a, c - a)
half = 0 if slip == "corner" else 0.5
# The nudges keep rays off the edges, where this test of a hit is not watertight.
rows = np.arange(p["rows"]) - p["rows"] / 2 + half + 3e-8
cols = np.arange(p["cols"]) - p["cols"] / 2 + half + 7e-8

views = []
for source, centre, u, v in vectors.reshape(-1, 4, 3):
    pixels = (centre + rows[:, None, None] * v + cols[:, None] * u).reshape(-1, 3)
    is_cone = p["geometry"].startswith("cone")
    directions = pixels - source if is_cone else np.broadcast_to(source, pixels.shape)
    moments = np.cross(pixels, directions)
    sides = np.array(
        [directions @ np.cross(s, e).T + moments @ (e - s).T for s, e in ((a, b), (b, c), (c, a))]
    )
    signs = (sides > 0).all(0) * 1 - (sides < 0).all(0)
    along = np.where(signs != 0, directions @ normals.T, 1)
    t = ((a * normals).sum(1) - pixels @ normals.T) / along
    chords = (signs * (t.clip(-1, 0) if is_cone else t)).sum(1) * np.linalg.norm(directions, axis=1)
    views.append(float(p["mu"]) * chords.reshape(len(rows), len(cols)))
np.save(folder / "outputs" / "projections.npy", np.stack(views, axis=1).astype(np.float32))
