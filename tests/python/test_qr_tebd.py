"""scripts/qr_tebd.py, held to the reference."""

import numpy as np
import pytest

import reprise

pytest.importorskip("torch")
pytest.importorskip("scipy")
import torch

import kernel_contests
import qr_tebd

pytestmark = pytest.mark.workload("tebd")
DEVICES = ["cpu", pytest.param("cuda", marks=pytest.mark.gpu)]


def schmidt_values(chain):
    return torch.linalg.svdvals(chain.bonds).numpy(force=True)


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize(("sites", "d"), [(2, 2), (7, 2), (8, 2), (5, 3)])
@pytest.mark.parametrize("always_expand", [True, False])
def test_with_nothing_dropped_it_gives_the_references_state(device, sites, d, always_expand):
    drawn = np.random.default_rng(sites).normal(size=(sites - 1, d * d, 2 * d * d)).view(complex)
    terms, start, chi = (drawn + drawn.mT.conj()) / 4, np.eye(d)[[0] * sites], d ** (sites // 2)
    settings = {"evolution": "real", "start": "up", "dt": 0.05, "steps": 20, "chi": chi}
    ours = reprise.tebd(terms[None], sites, device="cpu", **settings)
    terms, start = (torch.asarray(each, device=device) for each in (terms, start))
    chain = qr_tebd.evolve(terms, start, 0.05, 20, chi, always_expand)
    assert float(chain.expectations(terms).sum()) == pytest.approx(ours.energy, abs=1e-6)
    assert schmidt_values(chain) == pytest.approx(ours.weights[0, :-1], abs=1e-6)


@pytest.mark.parametrize("device", DEVICES)
def test_the_contests_rivals_truncate_as_well_as_the_reference(device):
    """Each is as close to the whole state as the reference is, within a factor of two."""
    size = {"sites": 14, "steps": 32}
    exact = kernel_contests.quench(kernel_contests.Side("cpu"), 128, **size).ours()
    ours = kernel_contests.quench(kernel_contests.Side("cpu"), 20, **size).ours()
    assert ours.discarded_weight > 1e-6
    wanted = exact.weights[0, :-1, :20]
    for rival in kernel_contests.quench(kernel_contests.Side(device), 20, **size).rivals.values():
        energy, chain = rival()
        assert abs(energy - exact.energy) < 2 * abs(ours.energy - exact.energy)
        distance = np.linalg.norm(schmidt_values(chain) - wanted)
        assert distance < 2 * np.linalg.norm(ours.weights[0, :-1] - wanted)
