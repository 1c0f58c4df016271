"""Small singular values, the background of a motif, and the seed of a generator."""

import random
import subprocess

import numpy as np
import pytest

from support.defaults import SIDES, Solved
from support.programs import BUILD

SVD, MOTIF, RNG = (pytest.mark.workload(name) for name in ["svd", "motif", "rng"])
AT_RICH = [0.295, 0.205, 0.205, 0.295]


@SVD
@pytest.mark.parametrize("impl", SIDES)
@pytest.mark.parametrize(("dtype", "least"), [("f4", 1e-12), ("f4", 1e-36), ("f8", 1e-250)])
def test_a_diagonal_keeps_its_small_values(reprise, impl, dtype, least):
    np.save(reprise.folder / "a.npy", np.diag([0.01, least, 1, 0]).astype(dtype))
    values = Solved(reprise, "svd", impl=impl, input="a.npy").saved("s").ravel()
    np.testing.assert_allclose(values, [1, 0.01, least, 0], rtol=1e-6)


@SVD
@pytest.mark.parametrize("impl", SIDES)
@pytest.mark.parametrize("dtype", ["f4", "c8"])
@pytest.mark.parametrize("shape", [(9, 9), (300, 14), (7, 40), (80, 70)])
def test_graded_matrices_among_others_keep_their_small_values(reprise, impl, dtype, shape):
    rng = np.random.default_rng(1)
    a = rng.normal(size=(20, max(shape), min(shape))).astype(dtype)
    a = a * np.exp(1j * rng.normal(size=a.shape)) if dtype == "c8" else a
    a[::3] *= np.logspace(0, -24, min(shape))
    a = a.astype(dtype)
    exact = np.linalg.svd(a.astype("c16"), compute_uv=False)
    np.save(reprise.folder / "a.npy", a if shape[0] >= shape[1] else a.swapaxes(1, 2))
    np.testing.assert_allclose(
        Solved(reprise, "svd", impl=impl, input="a.npy").saved("s"), exact, rtol=2e-3
    )


def write_motif(folder, background=""):
    counts = np.random.default_rng(3).dirichlet([1, 0.15, 0.15, 1], 11)
    rows = "\n".join(" ".join(f"{share:.6f}" for share in row) for row in counts)
    heading = "MOTIF m\nletter-probability matrix: alength= 4 w= 11 nsites= 500"
    (folder / "m.meme").write_text(f"MEME version 4\n{background}\n{heading}\n{rows}\n")


def write_bases(folder, bases):
    (folder / "s.fa").write_text(">s\n" + "".join(np.array(list("ACGT"))[bases]) + "\n")


def scan(reprise, **settings):
    return Solved(reprise, "motif", sequences="s.fa", matrices="m.meme", pvalue=1e-3, **settings)


@MOTIF
@pytest.mark.parametrize("source", ["file", "sequences", "list", "table"])
def test_a_p_value_gives_its_share_of_hits(reprise, source):
    stated = "Background letter frequencies (from x):\nA 0.295 C 0.205\nG 0.205 T 0.295"
    write_motif(reprise.folder, stated if source == "file" else "")
    write_bases(reprise.folder, np.random.default_rng(1).choice(4, 200000, p=AT_RICH))
    (reprise.folder / "b.bg").write_text("# order 0\nA 0.295\nC 0.205\nG 0.205\nT 0.295\n")
    settings = {"list": {"background": "0.295,0.205,0.205,0.295"}, "table": {"background": "b.bg"}}
    hits = scan(reprise, **settings.get(source, {})).value("hits")
    assert hits == pytest.approx(400, abs=80)
    assert scan(reprise, background="uniform").value("hits") > 1.5 * hits


@MOTIF
def test_the_streaming_scanner_takes_the_same_background(reprise):
    write_motif(reprise.folder)
    write_bases(reprise.folder, np.random.default_rng(1).choice(4, 50000, p=AT_RICH))
    command = [
        BUILD / "tools/scan/reprise-scan",
        "s.fa",
        "m.meme",
        "--set=pvalue=1e-3",
    ]
    streamed = subprocess.check_output(command, cwd=reprise.folder, env=reprise.environment)
    assert streamed == (scan(reprise).folder / "hits.bed").read_bytes()


@MOTIF
@pytest.mark.parametrize("order", [1, 3])
def test_a_p_value_holds_under_a_markov_background(reprise, order):
    rng = np.random.default_rng(2)
    write_motif(reprise.folder)
    write_bases(
        reprise.folder, np.repeat(rng.choice(4, 100000, p=AT_RICH), rng.geometric(0.5, 100000))
    )
    assert scan(reprise, background=order).value("hits") == pytest.approx(400, abs=90)


@MOTIF
@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("A 0.3\nC 0.2\nG 0.2", "every word"),
        ("A 0.3\nA 0.2", "line 2"),
        ("A 1\nC 1\nG 1\nT 0", "above 0"),
    ],
)
def test_a_bad_background_is_refused(reprise, text, cause):
    (reprise.folder / "b.txt").write_text(text)
    run = Solved(reprise, "motif", background="b.txt")
    assert run.status == 2 and cause in run.said


@RNG
@pytest.mark.parametrize("impl", SIDES)
@pytest.mark.parametrize("seed", [0, 1, 5489, 2**32 - 1, 2**40 + 7])
def test_mt19937_is_seeded_as_numpy_seeds_it(reprise, impl, seed):
    theirs = np.random.RandomState(seed if seed < 2**32 else [seed % 2**32, seed >> 32])
    words = Solved(reprise, "rng", f"--seed={seed}", impl=impl, n=2000).saved("values")
    assert words.tobytes() == theirs.bytes(8000)


@RNG
def test_without_a_seed_none_is_shown_and_the_words_are_prands(reprise):
    run = Solved(reprise, "rng", n=2)
    assert run.saved("values").tolist() == [1067595299, 955945823]
    assert "seed=" not in run.said


@RNG
@pytest.mark.parametrize("generator", ["mrg32k3a", "lfsr113", "gm19", "gq58x4"])
def test_a_seed_moves_every_generator_and_its_streams(reprise, generator):
    def words(*flags, **settings):
        return Solved(reprise, "rng", *flags, generator=generator, n=8, **settings).saved("values")

    runs = [words(), words("--seed=2"), words("--seed=3"), words(stream=1), words(stream=1, seed=2)]
    assert len({run.tobytes() for run in runs}) == len(runs)
    assert words(seed=2).tobytes() == runs[1].tobytes()


@RNG
def test_a_suites_seed_and_the_word_writers_are_the_same_seed(reprise):
    suite = reprise.write_suite([{"workload": "rng", "case": "a", "params": {"n": 4}, "seed": 9}])
    assert reprise("run", suite, "--once", "--impl=reference", "--save=out").status == 0
    written = subprocess.check_output(
        [BUILD / "tools/rng/reprise-rng", "mt19937", "--seed=9", "-n4"]
    )
    assert (
        np.load(reprise.folder / "out/reference/values.npy").tobytes()
        == written
        == np.random.RandomState(9).bytes(16)
    )


@RNG
def test_a_state_goes_on_where_python_stopped(reprise):
    theirs = random.Random(4)
    theirs.randbytes(400)
    np.save(reprise.folder / "state.npy", np.array(theirs.getstate()[1], "u4"))
    assert Solved(reprise, "rng", state="state.npy", n=700).saved(
        "values"
    ).tobytes() == theirs.randbytes(2800)


@RNG
def test_a_state_is_checked(reprise):
    run = Solved(reprise, "rng", generator="mrg32k3a", state=",".join(["12345"] * 6), n=1)
    assert run.saved("values")[0] == 545508589
    for state in ["1,2,3", "0,0,0,1,1,1"]:
        run = Solved(reprise, "rng", generator="mrg32k3a", state=state)
        assert run.status == 2 and "state needs 6 words" in run.said
