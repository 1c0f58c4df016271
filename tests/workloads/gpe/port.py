"""The scheme in NumPy, with dense matrices for the sweeps. An argument names a slip to make."""

import json
import sys
from pathlib import Path

import numpy as np
from scipy.special import erfcx

folder = Path(sys.argv[-1])
slip = sys.argv[1] if len(sys.argv) > 2 else ""
p = json.loads((folder / "params.json").read_text())
psi = np.load(folder / "inputs" / "start.npy")
names = "xyz" if p["geometry"] == "3d" else p["geometry"]
spacings = [p["d" + name] for name in names]
trap = {"x": p["gamma"], "y": p["nu"], "z": p["lambda"]}
tau = p["dt"] * (1 if slip == "option" else p["option"])
e = 1j if p["evolution"] == "real" else 1

sides = list(zip(psi.shape, spacings, strict=True))
x = np.meshgrid(*[(np.arange(n) - n // 2) * h for n, h in sides], indexing="ij")
k = np.meshgrid(*[2 * np.pi * np.fft.fftfreq(n, h) for n, h in sides], indexing="ij")
potential = sum((trap[name] * s) ** 2 for name, s in zip(names, x, strict=True)) / 2
length = np.sqrt(sum(q**2 for q in k))
safe = np.where(length > 0, length, 1)
cosine_squared = (k[-1] / safe) ** 2
if len(names) == 3:
    scale, kr = 1, safe * p["cutoff"]
    kernel = (3 * cosine_squared - 1) * (1 + 3 * np.cos(kr) / kr**2 - 3 * np.sin(kr) / kr**3)
    kernel[0, 0, 0] = 0
else:
    width = p["d_z" if names == "xy" else "d_y"]
    scale, u = 1 / (np.sqrt(2 * np.pi) * width), length * width / np.sqrt(2)
    screened = 3 * np.sqrt(np.pi) * u * erfcx(u)
    kernel = 2 - screened if names == "xy" else cosine_squared * screened - 1
kernel *= 4 * np.pi / 3 * scale


def sweep_matrix(n, h):
    r = e * tau / (4 * h * h)
    second = r * (np.eye(n, k=1) + np.eye(n, k=-1) - 2 * np.eye(n))
    matrix = np.zeros_like(second)
    matrix[1:-1] = np.linalg.solve((np.eye(n) - second)[1:-1, 1:-1], (np.eye(n) + second)[1:-1])
    return matrix


def normalised(psi):
    f = abs(psi) ** 2
    for h in spacings:
        last = (5 * f[-1] + 8 * f[-2] - f[-3]) / 12
        f = h * ((f[:-2:2] + 4 * f[1:-1:2] + f[2::2]).sum(axis=0) / 3 + last)
    return psi / np.sqrt(f)


sweeps = [sweep_matrix(n, h) for n, h in sides]
last = (p["gpar"], p["gddpar"]) if e == 1j else (1, 1)
ramp = [((n + 1) / p["nstp"],) * 2 for n in range(p["nstp"])]
for stage in (ramp, [(1, 1)] * p["npas"], [last] * p["nrun"]):
    psi = normalised(psi)
    for contact, dipolar in stage:
        density = abs(psi) ** 2
        phi = np.fft.ifftn(kernel * np.fft.fftn(density)).real
        pairs = contact * p["g0"] * scale * density + dipolar * p["gdd0"] * phi
        psi = psi * np.exp(-e * tau * (potential + pairs))
        for axis, matrix in enumerate(sweeps):
            psi = np.moveaxis(np.tensordot(matrix, psi, (1, axis)), 0, axis)
        if e == 1:
            psi = normalised(psi)
np.save(folder / "outputs" / "psi.npy", normalised(psi))
