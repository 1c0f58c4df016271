import numpy as np
import pytest

import reprise
from support.programs import REPRISE, Program

pytestmark = pytest.mark.workload("motif")
RNG = np.random.default_rng(0)
PEAKS = {f"peak{i}": "".join(RNG.choice(list("ACGT"), 60 + i)) for i in range(40)}
COUNTS = {"short": RNG.integers(0, 30, (4, 4)), "long": RNG.integers(0, 30, (7, 4))}


@pytest.fixture(params=["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
def device(request):
    return request.param


def scored_by_hand(text, counts):
    bits = np.log2(4 * (counts + 0.25) / (counts.sum(1, keepdims=True) + 1))
    for start in range(len(text) - len(counts) + 1):
        bases = ["ACGT".index(base) for base in text[start : start + len(counts)]]
        for strand, matrix in ("+", bits), ("-", bits[::-1, ::-1]):
            yield (start, start + len(counts), strand), matrix[range(len(counts)), bases].sum()


def test_a_scan_finds_every_window_that_reaches_the_threshold(device):
    expected = {
        (name, motif, *place): score
        for name, text in PEAKS.items()
        for motif, counts in COUNTS.items()
        for place, score in scored_by_hand(text, counts)
        if score >= 2
    }
    hits = reprise.scan_motifs(PEAKS, COUNTS, threshold=2, background=[0.25] * 4, device=device)
    places = hits[["sequence", "motif", "start", "stop", "strand"]].tolist()
    assert len(places) == len(expected) > 100
    assert dict(zip(places, hits["score"], strict=True)) == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("place", range(33))
def test_a_letter_is_read_alike_wherever_it_stands(place):
    """The reader takes plain bases 16 at a time, and other letters one by one."""
    text, counts = PEAKS["peak0"], COUNTS["short"]
    before, after = text[:place], text[place + 1 :].lower()
    hits = reprise.scan_motifs(
        before + "N" + after, counts, threshold=-99, background="uniform", device="cpu"
    )
    places = hits[["start", "stop", "strand"]].tolist()
    expected = {
        window: score
        for window, score in scored_by_hand(text, counts)
        if not window[0] <= place < window[1]
    }
    assert dict(zip(places, hits["score"], strict=True)) == pytest.approx(expected, abs=1e-12)
    with pytest.raises(ValueError, match="'E' is no IUPAC letter"):
        reprise.scan_motifs(before + "E" + after, counts, device="cpu")


def test_files_and_strings_give_the_hits_of_the_command_line(tmp_path):
    (tmp_path / "peaks.fa").write_text("".join(f">{k} x\n{v}\n" for k, v in PEAKS.items()))
    rows = [" ".join(map(str, row)) for row in COUNTS["long"].T]
    (tmp_path / "long.jaspar").write_text("\n".join([">long", *rows]))
    Program(REPRISE, tmp_path, False).case(
        "motif", "--once", "--save=out", sequences="peaks.fa", matrices="long.jaspar", pvalue=0.01
    )
    lines = (tmp_path / "out/reference/hits.tsv").read_text().splitlines()[1:]
    cells = [line.split("\t") for line in lines]
    expected = [(c[0], c[2], int(c[3]) - 1, c[5], *c[7:9]) for c in cells]
    assert len(expected) > 10
    for sequences, motifs in [
        (str(tmp_path / "peaks.fa"), tmp_path / "long.jaspar"),
        (PEAKS, {"long": COUNTS["long"].T}),
    ]:
        hits = reprise.scan_motifs(sequences, motifs, pvalue=0.01)
        found = hits[["motif", "sequence", "start", "strand", "pvalue", "qvalue"]].tolist()
        assert [(*place, f"{p:.3g}", f"{q:.3g}") for *place, p, q in found] == expected


def test_options_of_a_scan_leave_the_columns_in_step(device):
    planted = [text[:30] + "GATTACA" + text[30:] for text in PEAKS.values()]
    counts = 9 * np.eye(4)[[2, 0, 3, 3, 0, 1, 0]]
    options = {"pvalue": 0.01, "strands": "plus", "pseudocount": 1, "background": "uniform"}
    every = reprise.scan_motifs(planted, counts, **options, device=device)
    assert set(every["strand"]) == {"+"}
    assert every["score"].max() == pytest.approx(7 * np.log2(4 * 10 / 13))
    kept = reprise.scan_motifs(planted, counts, **options, qvalue=0.02, device=device)
    assert len(planted) <= len(kept) < len(every)
    assert kept.tolist() == every[every["qvalue"] <= 0.02].tolist()


def test_a_long_sequence_needs_no_temporary_file(monkeypatch, tmp_path):
    monkeypatch.setenv("TMPDIR", str(tmp_path / "absent"))
    word = np.eye(4)[[2, 0, 3, 3, 0, 1, 0]]
    hits = reprise.scan_motifs(["", b"n" * 2**24 + b"gattaca"], word, background="uniform")
    assert hits[["sequence", "motif", "start"]].tolist() == [(1, 0, 2**24)]


def test_no_hit_is_an_empty_table():
    with pytest.warns(RuntimeWarning, match="no word reaches the threshold"):
        hits = reprise.scan_motifs("ACGTACGT", COUNTS["short"], threshold=100)
    assert hits["start"].shape == (0,)


@pytest.mark.parametrize(
    ("sequences", "motifs", "message"),
    [
        ({"a": "ACGT", "b": "AC\nGU"}, COUNTS, "sequence b: it holds U"),
        (["AC>GT"], COUNTS, "sequence 0: '>'"),
        ("absent.fa", COUNTS, "cannot read 'absent.fa'"),
        ([], COUNTS, "no sequences"),
        ("ACGT", np.ones((5, 3)), r"motif 0 is \(5, 3\)"),
        ("ACGT", -np.ones((5, 4)), "negative|log odds"),
    ],
)
def test_bad_input_is_refused(sequences, motifs, message):
    with pytest.raises(ValueError, match=message):
        reprise.scan_motifs(sequences, motifs)


def test_a_planted_motif_is_discovered_where_it_was_put(device):
    word = "TTGACCGTAGCA"
    planted = [text[:i] + word + text[i:] for i, text in enumerate(PEAKS.values())]
    motif = reprise.discover_motif(planted, len(word), strands="plus", device=device)
    assert motif.consensus == word
    assert "".join("ACGT"[base] for base in motif.frequencies.argmax(1)) == word
    assert motif.sites.tolist() == [(i, i, i + len(word), "+") for i in range(len(planted))]
