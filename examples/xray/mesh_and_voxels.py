"""A titanium screw, whose thread is finer than any voxel, in a coarse volume of bone and tissue."""

import numpy as np
from scanning import Scanner, revolved, show


def main() -> None:
    scan = Scanner(__doc__)
    z, y, x = np.indices((48, 48, 48)) - 23.5
    tissue = np.sqrt(x**2 + y**2 + (0.9 * z) ** 2) < 21
    bone = tissue & (abs(np.hypot(y, z) - 9) < 2.5)
    thread = [(1.8 + 0.7 * (i % 2), -14 + 0.4 * i) for i in range(60)]
    screw = revolved(np.array([(0, -16), *thread, (4, 12), (4, 13), (0, 13)], dtype=float))

    settings = {
        "mesh": screw,
        "views": 1,
        "sod": 400,
        "pixel_width": 0.35,
        "rows": 300,
        "cols": 300,
    }
    volume = 0.021 * tissue + 0.04 * bone  # Per mm, at 60 keV
    alone = scan(**settings, mu=0.33)["projections"][:, 0]  # Titanium, less the tissue in its place
    voxels = scan(**settings, mu=0, volume=volume)["projections"][:, 0]
    both = scan(**settings, mu=0.33, volume=volume)["projections"][:, 0]
    print(f"Together they differ from their sum by {abs(both - alone - voxels).max():.1e}")
    show("xray-voxels.png", {"mesh": alone, "voxels": voxels, "both": both})


if __name__ == "__main__":
    main()
