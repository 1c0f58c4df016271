"""A port of trg in plain einsum: hotrg.py [FAULT] FOLDER"""

import json
import sys
from pathlib import Path

import numpy as np

fault, folder = sys.argv[1], Path(sys.argv[-1])
params = json.loads((folder / "params.json").read_text())
inputs = {path.stem: np.load(path) for path in (folder / "inputs").glob("*.npy")}


def einsum(*arguments):
    return np.einsum(*arguments, optimize=("greedy", 1 << 40))


def move(tensors):
    t = tensors[0]
    leg = len(t)
    q = einsum("acum,Acun,bemd,Bend->abAB", t, t, t, t).reshape(leg * leg, -1)
    vectors = np.linalg.eigh(q)[1][:, :: 1 if fault == "ascending" else -1]
    u = vectors[:, : params["bond"]].reshape(leg, leg, -1)
    return np.array([einsum("abi,acum,bemd,cej->udij", u, upper, t, u) for upper in tensors])


def renormalise(bond, site):
    n, root = np.arange(len(bond)), np.sqrt(bond)
    left, right, up, down = np.ix_(n, n, n, n)
    tensors = site[:, left + up - right - down + 2 * len(bond) - 2]
    tensors = tensors * root[left] * root[right] * root[up] * root[down]
    log_z = 0
    for i in range(params["iterations"] + 1):
        tensors = move(move(tensors)) if i > 0 else tensors
        log_z += np.log(np.abs(tensors[0]).max()) / 4**i
        tensors /= np.abs(tensors[0]).max()
    t = tensors[0]
    z = np.array([einsum("acnm,bemn,caNM,ebMN", first, t, t, t) for first in tensors])
    return log_z + np.log(z[0]) / 4 ** (params["iterations"] + 1), z[1:2].sum() / z[0]


log_z, means = np.transpose(list(map(renormalise, inputs["bond_weights"], inputs["site_weights"])))
np.save(folder / "outputs/free_energy.npy", -inputs["temperature"] * (log_z + inputs["log_scale"]))
if inputs["site_weights"].shape[1] > 1:
    np.save(folder / "outputs/magnetization.npy", means)
