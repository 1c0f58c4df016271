"""Pseudocounts, strands, p-values and q-values, against NumPy and SciPy."""

import itertools

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from scipy.stats import false_discovery_control

from support.motifs import observed, rows, run, saved
from support.ports import said
from support.programs import BUILD, Program

pytestmark = pytest.mark.workload("motif")

RANDOM = np.random.default_rng(7)
COUNTS = [
    RANDOM.integers(0, 4, (len(word), 4)) + 12 * np.eye(4, dtype=int)[word]
    for word in ([2, 0, 3, 3, 0, 1, 0], [1, 1, 2, 3, 0])
]
RECORDS = [
    "".join(
        RANDOM.choice([*"ACGTN", "GATTACA", "TGTAATC"], size, p=[0.24] * 4 + [0.02, 0.01, 0.01])
    )
    for size in (900, 3, 0, 6, 1500)
]
FILES = {
    "sequences": "".join(f">{i}\n{record}\n" for i, record in enumerate(RECORDS)),
    "matrices": "".join(
        f">{i}\n" + "".join(f"{base} {row}\n" for base, row in zip("ACGT", counts.T, strict=True))
        for i, counts in enumerate(COUNTS)
    ),
}
STATED = np.array([0.4, 0.1, 0.2, 0.3])
CASE = {"files": FILES, "background": ",".join(map(str, STATED))}


def listed(program, impl="reference"):
    """By matrix: the places of its hits, and their scores, p-values and q-values."""
    lines = rows(saved(program, "hits.bed", impl))
    values = np.load(program.folder / "out" / impl / "significance.npy")
    places = np.array([(int(line[0]), int(line[1]), line[5] == "-") for line in lines])
    matrices = np.array([int(line[3]) for line in lines])
    return [(places[matrices == i], *values[matrices == i].T) for i in range(len(COUNTS))]


def scored_windows(bits, strands):
    with_gaps = [
        np.pad(m, [(0, 0), (0, 1)], constant_values=np.nan) for m in (bits, bits[::-1, ::-1])
    ]
    for index, record in enumerate(RECORDS):
        bases = ["ACGTN".index(letter) for letter in record + "N" * len(bits)]
        for start, window in enumerate(sliding_window_view(bases, len(bits))):
            for strand in range(strands):
                if np.isfinite(score := with_gaps[strand][range(len(bits)), window].sum()):
                    yield (index, start, strand), score


@pytest.mark.parametrize(
    ("impl", "strands", "spread"),
    [
        ("reference", "both", "even"),
        ("lookahead", "plus", "even"),
        ("simd", "plus", "background"),
        ("simd", "both", "background"),
        pytest.param("tuned", "plus", "background", marks=pytest.mark.gpu),
    ],
)
def test_every_window_has_the_values_of_numpy_and_scipy(reprise, impl, strands, spread):
    run(reprise, impl, **CASE, pvalue=1, strands=strands, spread=spread, pseudocount=0.7)
    background = STATED if strands == "plus" else (STATED + STATED[::-1]) / 2
    added = 4 * 0.7 * (background if spread == "background" else 0.25)
    for counts, (places, scores, p, q) in zip(COUNTS, listed(reprise, impl), strict=True):
        bits = np.log2((counts + added) / (counts.sum(1, keepdims=True) + 2.8) / background)
        expected = dict(scored_windows(bits, 1 if strands == "plus" else 2))
        assert list(map(tuple, places)) == list(expected)
        assert scores == pytest.approx(list(expected.values()), abs=1e-12)

        words = np.array(list(itertools.product(range(4), repeat=len(bits))))
        all_scores = bits[range(len(bits)), words].sum(1)
        order = np.argsort(-all_scores)
        shares = np.cumsum(background[words].prod(1)[order])
        least, most = (
            shares[np.searchsorted(-all_scores[order], rounding - scores) - 1]
            for rounding in (1e-9, (len(bits) + 1) / 512)
        )
        assert np.all((least * (1 - 1e-9) <= p) & (p <= most * (1 + 1e-9)))
        assert q == pytest.approx(false_discovery_control(p), rel=1e-12)


def test_windows_below_the_threshold_count_as_tests(reprise):
    run(reprise, **CASE, pvalue=1)
    windows = [len(p) for _, _, p, _ in listed(reprise)]
    run(reprise, **CASE, pvalue=0.02)
    for count, (_, _, p, q) in zip(windows, listed(reprise), strict=True):
        assert 20 < len(p) < count / 10
        padded = np.append(p, np.ones(count - len(p)))
        assert q == pytest.approx(false_discovery_control(padded)[: len(p)], rel=1e-12)


def test_a_threshold_on_q_lists_fewer_in_the_harness_and_in_a_stream(reprise):
    run(reprise, **CASE, pvalue=0.02)
    heading, *every = rows(saved(reprise, "hits.tsv"))
    q = np.load(reprise.folder / "out/reference/significance.npy")[:, 2]
    result = run(reprise, **CASE, pvalue=0.02, qvalue=0.05)
    kept = [heading, *itertools.compress(every, q <= 0.05)]
    assert rows(saved(reprise, "hits.tsv")) == kept
    assert 20 < observed(result, "listed") == len(kept) - 1 < observed(result, "hits")
    assert "may add more" not in said(result)

    def stream(*more):
        program = Program(BUILD / "tools/scan/reprise-scan", reprise.folder, reprise.with_gpu)
        return program("sequences", "matrices", f"--set=background={CASE['background']}", *more)

    options = ["--set=pvalue=0.02", "--set=qvalue=0.05"]
    assert rows(stream(*options, "--format=tsv").out) == kept
    assert stream(*options).out == saved(reprise, "hits.bed")
    assert stream(*options, "--no-qvalue").status == 2
    without_q = rows(stream(options[0], "--format=tsv", "--no-qvalue").out)[1:]
    assert without_q == [[*row[:8], "", row[9]] for row in every]

    advice = "all hits are within qvalue for 1 of the 2 matrices, such as 0: a higher pvalue"
    assert advice in stream("--set=pvalue=0.001", "--set=qvalue=0.2").err
    assert advice in said(run(reprise, **CASE, pvalue=0.001, qvalue=0.2))


def test_one_strand_has_a_background_and_p_values_of_its_own(reprise):
    """AAC is common in this text, and its reverse complement is not."""
    matrix = ">M\nA 9 9 0\nC 0 0 9\nG 0 0 0\nT 0 0 0\n"
    files = {"sequences": ">s\n" + "AAC" * 400 + "\n", "matrices": matrix}
    run(reprise, files=files, background=2, strands="plus", threshold=-99)
    scores, p, _ = np.load(reprise.folder / "out/reference/significance.npy")[3]
    assert scores == pytest.approx(3 * np.log2(0.925) - np.log2(400 / 403 * 400 / 403 * 401 / 404))
    assert p == pytest.approx(1 / 3, abs=0.01)  # One of the three turns of the repeat.
