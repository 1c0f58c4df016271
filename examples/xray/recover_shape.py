"""Recovers a lobed body from 12 projections, by moving the vertices of a ball down the gradient."""

import numpy as np
from scanning import Scanner, show, sphere

SCAN = {"views": 12, "arc": 180, "rows": 48, "cols": 48, "sod": 100, "pixel_width": 1.2, "mu": 0.1}
STEPS, SMOOTHNESS = 40, 3


def main() -> None:
    scan = Scanner(__doc__)
    ball = sphere(1, 4)
    x, y, z = ball.transpose(2, 0, 1)
    radii = 10 + 2.5 * (x**3 - 3 * x * y**2) + 4 * x * z + 1.5 * np.cos(5 * z)
    measured = scan(**SCAN, mesh=radii[..., None] * ball)["projections"]

    first = result = scan(**SCAN, mode="gradient", measured=measured, mesh=sphere(8, 3))
    vertices, faces = first["vertices"], first["faces"].astype(int)
    # Smoothing the gradient over the mesh keeps the triangles from folding.
    edges = np.zeros((len(vertices), len(vertices)))
    edges[faces, np.roll(faces, 1, axis=1)] = 1
    smooth = np.linalg.inv(np.eye(len(edges)) + SMOOTHNESS * (np.diag(edges.sum(1)) - edges))
    velocity = np.zeros_like(vertices)
    for _ in range(STEPS):
        velocity = 0.7 * velocity - 0.3 * smooth @ result["gradient"]
        vertices = vertices + velocity
        result = scan(**SCAN, mode="gradient", measured=measured, mesh=vertices[faces])

    before, after = (np.linalg.norm(r["projections"] - measured) for r in (first, result))
    print(f"The residual falls to the share {after / before:.3f}")
    show(
        "xray-recovery.png",
        {
            "start": first["projections"][:, 0],
            f"after {STEPS} steps": result["projections"][:, 0],
            "measured": measured[:, 0],
        },
    )


if __name__ == "__main__":
    main()
