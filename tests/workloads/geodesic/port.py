"""Kerr's rays by SciPy, in the textbook's theta and phi. An argument names a slip to make."""

import json
import sys
from pathlib import Path

import numpy as np
from scipy.integrate import solve_ivp

folder = Path(sys.argv[-1])
slip = sys.argv[1] if len(sys.argv) > 2 else ""
p = json.loads((folder / "params.json").read_text())
a = p.get("spin") or 0
r0, theta0 = p["distance"], np.radians(p["inclination"])
horizon = 1 + np.sqrt(1 - a * a)


def trace(x, y):
    """Returns fate, theta, phi, radius and redshift."""
    n = (
        -np.array([-1, -y, x])
        / np.sqrt(1 + x * x + y * y)
        * ([1, 1, -1] if slip == "mirror" else 1)
    )
    sin, cos = np.sin(theta0), np.cos(theta0)
    sigma, delta = r0**2 + (a * cos) ** 2, r0**2 - 2 * r0 + a * a
    area = (r0**2 + a * a) ** 2 - delta * (a * sin) ** 2
    momentum = n[2] * np.sqrt(area / sigma) * sin
    energy = np.sqrt(sigma * delta / area) + 2 * a * r0 / area * momentum
    b, p_r, p_theta = (
        np.array([momentum, n[0] * np.sqrt(sigma / delta), n[1] * np.sqrt(sigma)]) / energy
    )
    q = p_theta**2 + cos**2 * ((b / sin) ** 2 - a * a)

    def backwards(_, state):
        u, du, theta, dtheta, _ = state
        sin, cos = np.sin(theta), np.cos(theta)
        ddu = (a * a - b * b - q) * u + 3 * (q + (b - a) ** 2) * u**2 - 2 * a * a * q * u**3
        dragging = a * u * (2 - a * b * u) / (1 - 2 * u + (a * u) ** 2)
        return [du, ddu, dtheta, b * b * cos / sin**3 - a * a * sin * cos, -dragging - b / sin**2]

    events = [
        lambda _, s: s[0],
        lambda _, s: s[0] - 1 / (horizon + 0.01),
        lambda _, s: np.cos(s[2]),
    ]
    events[0].terminal = events[1].terminal = True
    start = [1 / r0, delta * p_r / r0**2, theta0, -p_theta, 0]
    path = solve_ivp(backwards, (0, 100), start, "DOP853", events=events, rtol=1e-12, atol=1e-13)
    for u, _, theta, _, phi in path.y_events[2]:
        r = 1 / u
        if p["disc_inner"] <= r <= p["disc_outer"]:
            dilation = (r**1.5 + a) / (r**0.75 * np.sqrt(r**1.5 - 3 * r**0.5 + 2 * a))
            return 2, theta, phi, r, 1 / (dilation * energy * (1 - b / (r**1.5 + a)))
    if len(path.y_events[1]):
        return 1, 0, 0, 0, 0
    return 0, path.y[2, -1], path.y[4, -1], 0, 1 / energy


width, height = p["width"], p["height"]
pitch = 2 * np.tan(np.radians(p["fov"]) / 2) / width
maps = np.array(
    [
        [trace((x + 0.5 - width / 2) * pitch, (height / 2 - y - 0.5) * pitch) for x in range(width)]
        for y in range(height)
    ]
)
for i, name in enumerate(["fate", "theta", "phi", "radius", "redshift"]):
    values = maps[None, ..., i].astype(np.uint8 if name == "fate" else float)
    np.save(folder / "outputs" / f"{name}.npy", values)
