"""Scans and discovery against known answers, and the checks of them."""

import itertools
import shlex
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from support.motifs import FASTA, JASPAR, observed, real_file, refusal, rows, run, saved
from support.ports import assert_caught, assert_passes, said, validate
from support.programs import failed_checks, oracles

pytestmark = pytest.mark.workload("motif")

TUNED = pytest.param("tuned", marks=pytest.mark.gpu)
PEAKS = "motif/Gm12878.CTCF.top500.w200.fa"
VERTEBRATES = "motif/JASPAR2022_CORE_vertebrates.jaspar"


@pytest.mark.parametrize("impl", ["lookahead", "simd", TUNED])
@pytest.mark.parametrize("entry", oracles("motif", "scan"))
def test_hits_in_real_sequences(reprise, impl, entry):
    given, known = entry["parameters"], entry["values"]
    files = {key: real_file(given[key]) for key in ("sequences", "matrices")}
    background = given["background"].removeprefix("markov order ").split()[0]
    settings = {"matrix": given["matrix"], "threshold": given["threshold_bits"]}
    result = run(reprise, impl, **files, **settings, background=background)
    assert observed(result, "hits") == observed(result, "hits", impl) == known["hits"]
    name, start, _, _, _, strand = zip(*rows(saved(reprise, "hits.bed", impl)), strict=True)
    scores = np.load(reprise.folder / "out" / impl / "scores.npy")
    assert (len(set(name)), strand.count("+")) == (known["records_with_hit"], known["plus"])
    assert sum(map(int, start)) == known["sum_of_starts"]
    assert scores.sum() == pytest.approx(known["sum_of_scores"], abs=1e-3)
    for i, (_, *hit) in [*enumerate(known["first"]), (scores.argmax(), known["best"])]:
        assert [int(start[i]), strand[i], pytest.approx(scores[i], abs=1e-6)] == hit


@pytest.mark.parametrize("impl", ["lookahead", "simd", TUNED])
@pytest.mark.parametrize("name", [VERTEBRATES, "motif/example_motifs.jaspar", "motif/mixed12.meme"])
def test_whole_collections_at_a_p_value(reprise, impl, name):
    head = "".join(real_file(PEAKS).read_text().splitlines(keepends=True)[:40])
    result = run(reprise, impl, files={"sequences": head}, matrices=real_file(name), background=2)
    assert observed(result, "hits", impl) > 0


@pytest.mark.parametrize("entry", oracles("motif", "exact_p_value"))
def test_p_values_are_the_shares_of_all_words(reprise, entry):
    given, known = entry["parameters"], entry["values"]
    case = {"matrices": real_file(given["matrices"]), "matrix": given["matrix"], "length": 300000}
    for bits, words in zip(given["threshold_bits"], known["words_at_or_above"], strict=True):
        share = words / known["words"]
        by_bits = observed(run(reprise, **case, threshold=bits), "hits")
        listed = [float(row[7]) for row in rows(saved(reprise, "hits.tsv"))[1:]]
        assert share / 2 < max(listed) <= share * 1.02
        assert observed(run(reprise, **case, pvalue=share), "hits") == pytest.approx(by_bits, 0.02)


def test_the_tsv_is_fimos(reprise):
    matrix = ">M1 =name\nA 9 0 0\nC 0 9 0\nG 0 0 0\nT 0 0 9\n"
    files = {"sequences": ">+x\nGagtG\n", "matrices": matrix}
    run(reprise, files=files, threshold=5, background="uniform")
    heading, hit = rows(saved(reprise, "hits.tsv"))
    assert heading[2:6] == ["sequence_name", "start", "stop", "strand"]
    assert hit == ["M1", "'=name", "'+x", "2", "4", "-", "5.662576", "0.0156", "0.0938", "ACT"]
    assert saved(reprise, "hits.bed") == "+x\t1\t4\tM1\t5.6626\t-\n"


def test_the_lookahead_finishes_a_case_that_is_too_large_for_the_reference(reprise):
    case = {"motifs": 300, "length": 1200000, "threshold": 14}
    result = reprise.case("motif", "--once", "--save=out", "--reference-limit=0.01", **case)
    assert not (reprise.folder / "out" / "reference").exists()
    assert len(rows(saved(reprise, "hits.bed", "lookahead"))) == observed(
        result, "hits", "lookahead"
    )
    assert saved(reprise, "hits.bed", "simd") == saved(reprise, "hits.bed", "lookahead")


def test_a_motif_in_noise_comes_with_a_warning(reprise):
    letters = np.random.default_rng(2).choice(list("ACGT"), (60, 80))
    files = {"sequences": "".join(f">s\n{''.join(row)}\n" for row in letters)}
    result = run(
        reprise, mode="discover", files=files, width=8, chains=2, sweeps=40, strands="plus"
    )
    assert "may be noise" in said(result)
    assert "strands: +\n" in saved(reprise, "motif.meme")


@pytest.mark.parametrize("background", ["uniform", 2])
def test_a_matrix_that_cannot_reach_the_threshold_is_named(reprise, background):
    result = run(reprise, files={"sequences": FASTA, "matrices": JASPAR}, background=background)
    assert observed(result, "hits") == 0
    assert "no word reaches the threshold for 1 of the 1 matrices, such as M1" in said(result)


@pytest.mark.parametrize("impl", ["reference", TUNED])
def test_ctcf_is_discovered_in_its_peaks(reprise, impl):
    files = {"sequences": real_file(PEAKS), "matrices": real_file(VERTEBRATES)}
    result = run(reprise, impl, mode="discover", **files, matrix="MA0139.1", chains=2)
    assert observed(result, "correlation", impl) >= 0.95
    assert len(rows(saved(reprise, "sites.bed", impl))) == observed(result, "hits", impl) > 450
    folder = reprise.folder / "out" / impl
    assert Image.open(folder / "logo.png").size == (19 * 48, 240)
    found = {"matrices": saved(reprise, "motif.meme", impl)}
    assert observed(run(reprise, files=found, sequences=files["sequences"]), "hits") > 450


def test_sequences_without_the_motif_get_no_site(reprise):
    result = run(reprise, mode="discover", peaks=100, length=60, width=16, chains=3, sweeps=80)
    assert observed(result, "correlation") > 0.95
    assert "noise" not in said(result)
    assert 78 < observed(result, "hits") < 99


def test_summits_choose_between_two_copies(reprise):
    random = np.random.default_rng(1)
    gaps = ["".join(random.choice(list("ACGT"), 100)) for _ in range(40)]
    fasta = "".join(f">{i}\nGATTACAGCC{gap}GATTACAGCC\n" for i, gap in enumerate(gaps))
    summits = "summit\r\n" + "5\r\n115\r\n" * 20
    files = {"sequences": fasta, "summits": summits}
    run(reprise, mode="discover", files=files, width=10, summit_step=5, chains=3, sweeps=60)
    assert [int(row[1]) for row in rows(saved(reprise, "sites.bed"))] == [0, 110] * 20


def test_dependent_columns_are_grouped(reprise):
    sites = [f"GAT{base}C{base}TGG" for base in itertools.islice(itertools.cycle("ACGT"), 99)]
    files = {"sequences": "".join(f">s\n{site}\n" for site in sites)}
    case = {"mode": "discover", "files": files, "width": 9, "strands": "plus", "sweeps": 21}
    assert observed(run(reprise, **case), "dependent_columns") == 1
    assert observed(run(reprise, **case, dependence=2), "dependent_columns") == 0


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"threshold": 5, "pvalue": 0.1}, "cannot be set together"),
        ({"background": 6}, "unknown background"),
        ({"width": 9}, "width is for mode=discover"),
        ({"mode": "discover", "threshold": 9}, "threshold is for mode=scan"),
        ({"mode": "discover", "qvalue": 0.1}, "qvalue is for mode=scan"),
        ({"mode": "discover", "pseudocount": 0.001}, "0.01 or more"),
        ({"files": {"matrices": JASPAR}, "matrix": "M1.2"}, "did you mean M1"),
        ({"length": 10**7, "threshold": -100}, "stream them with scripts/scan"),
        ({"mode": "discover", "length": 5}, "no sequence has 19 bases"),
        ({"mode": "discover", "peaks": 10**5}, "up to 2^24 bases"),
        ({"mode": "discover", "files": {"summits": "1\n2\n"}}, "one for each of 200"),
        ({"mode": "discover", "peaks": 1, "files": {"summits": "999"}}, "no offset within"),
    ],
)
def test_bad_input_is_named(reprise, settings, message):
    assert message in refusal(reprise, **settings)


@pytest.mark.parametrize("bug", ["no-bug", "lost-hit", "wrong-strand", "unsorted", "fp32-scores"])
def test_planted_bugs_of_a_scan_are_caught(planted, bug):
    result = run(planted, bug, status=int(bug != "no-bug"), length=3000, threshold=5)
    failed = [] if bug == "no-bug" else ["hits"]
    if bug in ("lost-hit", "wrong-strand"):
        failed += ["counts", "start_sums"]
    assert list(failed_checks(result.runs[bug])) == failed


@pytest.mark.parametrize(
    ("bug", "check"), [("copied-chain", "chains"), ("site-past-the-end", "sites fit")]
)
def test_planted_bugs_of_discovery_are_caught(planted, bug, check):
    result = run(planted, bug, status=1, mode="discover", peaks=20, chains=2, sweeps=5)
    assert check in failed_checks(result.runs[bug])


def test_a_port_passes_unless_it_forgets_to_complement(reprise):
    port = shlex.join([sys.executable, str(Path(__file__).with_name("port.py"))])
    only = ["--once", "--supports=length=..1001"]
    assert_passes(validate(reprise, "motif", port, *only))
    assert_caught(validate(reprise, "motif", port + " reversed", "--supports=length=1001"))
