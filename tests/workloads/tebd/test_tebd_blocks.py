"""The fast ways through a chain: Sz blocks and the Gram matrix."""

import numpy as np
import pytest

pytestmark = pytest.mark.workload("tebd")

IN_BLOCKS = ["blocks", pytest.param("symmetric", marks=pytest.mark.gpu)]
QUENCH = {"evolution": "real", "dt": 0.1}


def run(program, impl, *flags, **settings):
    result = program.case("tebd", "--once", *flags, impls=[impl], **settings)
    assert result.status == 0, result.out + result.err
    assert result.runs[impl]["status"] == "pass", result.out
    return {name: each["value"] for name, each in result.runs[impl]["observables"].items()}


def has_definite_sz(tensors):
    """Whether each index of each bond is reached with one sum of states only."""
    sums = {0: 0}
    for tensor in tensors:
        reached = {(b, sums[a] + s) for a, s, b in np.argwhere(tensor) if a in sums}
        sums = dict(reached)
        if len(sums) < len(reached):
            return False
    return True


@pytest.mark.parametrize("impl", IN_BLOCKS)
def test_blocks_give_the_known_trotter_values(reprise, impl):
    end = run(reprise, impl, sites=12, chi=64, evolution="real", dt=0.05, steps=40)
    assert end["staggered_sz"] == pytest.approx(-0.09067889972222927, abs=1e-9)
    assert end["entropy"] == pytest.approx(1.0549337917215584, abs=1e-9)


@pytest.mark.parametrize("impl", IN_BLOCKS)
@pytest.mark.parametrize(
    "settings",
    [
        {"sites": 2, "steps": 3},
        {"sites": 7, "steps": 9, "sets": 3, "sweep_to": 2, "start": "domain-wall", **QUENCH},
        {"j": "1,0.5,1,0.5,1", "hz": "0.3,-1,0.8,0,0.2,-0.4", "steps": 9, **QUENCH},
        {"sites": 14, "chi": 12, "dt": 0.1, "head_start": 40, "steps": 8},
        {"sites": 14, "chi": 9, "head_start": 15, "steps": 15, **QUENCH},
        {"sites": 14, "chi": 70, "evolution": "real", "dt": 0.6, "steps": 9},
        # Here the reference by itself breaks the symmetry, as its cuts go through a multiplet.
        {"sites": 24, "chi": 7, "dt": 0.1, "steps": 300},
        {"sites": 12, "chi": 7, "jz": 0, "steps": 30, **QUENCH},
    ],
    ids=str,
)
def test_blocks_agree_with_the_dense_reference_and_keep_sz_definite(reprise, impl, settings):
    run(reprise, impl, "--save=out", **settings)
    assert all(map(has_definite_sz, np.load(reprise.folder / "out" / impl / "tensors.npy")))


@pytest.mark.parametrize("impl", IN_BLOCKS)
def test_a_dense_saved_state_of_definite_sz_is_sorted_into_blocks(reprise, impl):
    run(reprise, "reference", "--save=ground", sites=10, dt=0.1, steps=300)
    assert not has_definite_sz(np.load(reprise.folder / "ground/reference/tensors.npy")[0])
    run(reprise, impl, "--save=out", start="ground/", jz=0.3, steps=5, **QUENCH)
    assert has_definite_sz(np.load(reprise.folder / "out" / impl / "tensors.npy")[0])


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"model": "ising"}, "terms that conserve Sz"),
        ({"hx": "0,0,0,1e-9"}, "terms that conserve Sz"),
        ({"start": "plus"}, "a start of definite total Sz"),
        ({"start": "tilted.npy"}, "a start of definite total Sz"),
        ({"lattice": "square", "chi": 1}, "a chain"),
    ],
    ids=str,
)
def test_blocks_name_what_stands_in_their_way(reprise, settings, cause):
    np.save(reprise.folder / "tilted.npy", np.reshape([[1, 1e-8], [0, 1], [1, 0]], (3, 1, 2, 1)))
    result = reprise.case("tebd", "--once", impls=["blocks"], steps=2, **settings)
    assert result.status == 4
    assert cause in result.runs["blocks"]["reason"]


def test_the_review_of_a_run_in_blocks_tries_a_start_without_the_symmetry(reprise):
    np.save(reprise.folder / "h.npy", np.diag([-1.0, 1, 1, -1]))
    end = run(reprise, "blocks", "--reference-limit=1e-6", bond="h.npy", sites=6)
    assert end["energy"] == pytest.approx(-5, abs=1e-3)


@pytest.mark.parametrize("impl", ["gram", pytest.param("tuned", marks=pytest.mark.gpu)])
@pytest.mark.parametrize("cutoff", [1e-6, 1e-12])
def test_the_gram_matrix_agrees_with_the_svd(reprise, impl, cutoff):
    settings = {"model": "ising", "start": "up", "evolution": "real", "dt": 0.4, "steps": 14}
    end = run(reprise, impl, sites=15, chi=64, cutoff=cutoff, measure_every=14, **settings)
    assert end["discarded_weight"] > 1e-6
