"""FASTA and matrices as they really come, and the streaming scan."""

import gzip
import struct
import zlib

import numpy as np
import pytest

from support.motifs import FASTA, FOUND, JASPAR, observed, refusal, rows, run, saved
from support.programs import BUILD, Program

pytestmark = pytest.mark.workload("motif")

MEME = """MEME version 4

ALPHABET= ACGT

MOTIF M1 first
letter-probability matrix: alength= 4 w= 4 nsites= 20 E= 1.2e-400
1 0 0 0
0 1 0 0
0 0 1 0
0.05 0.05 0.05 .85
URL none
"""
RULE = "-" * 60 + "\n"
FULL_MEME = MEME.replace(
    "first\n",
    f"first\twidth = 4  sites = 20\n{RULE}\tMotif M1 first in FASTA format\n{RULE}>site\nACGT\n"
    f"{RULE}\tMotif M1 first position-specific scoring matrix\n{RULE}"
    f"log-odds matrix: alength= 4 w= 1\n 200 -999 -999 -999\n{RULE}",
).replace("URL none", f"{RULE}\tMotif M1 first regular expression\n{RULE}ACGT\nSUMMARY OF MOTIFS")
BY_POSITION = "20 0 0 0\n0 20 0 0\n0 0 20 0\n1 1 1 17\n"
TRANSFAC = """AC M1
XX
ID first
PO T G C A
01 0 0 0 20 A
02 0 0 20 0 C
03 0 20 0 0 G
04 17 1 1 1 T
//
"""


def bgzip(text, size=65280):
    blocks = []
    for part in [*(text[i : i + size] for i in range(0, len(text), size)), b""]:
        packed = zlib.compress(part, 1)[2:-4]
        header = b"\x1f\x8b\x08\x04\0\0\0\0\0\xff\x06\0BC\x02\0"
        trailer = struct.pack("<II", zlib.crc32(part), len(part))
        blocks.append(header + struct.pack("<H", len(packed) + 25) + packed + trailer)
    return b"".join(blocks)


def bed(program, fasta=FASTA, matrices=JASPAR):
    run(program, files={"sequences": fasta, "matrices": matrices}, threshold=7)
    return saved(program, "hits.bed")


@pytest.mark.parametrize(
    "fasta",
    [
        FASTA,
        FASTA.lower(),
        FASTA.replace("\n", "\r\n").encode("utf-8-sig"),
        FASTA.replace("\n", "\r"),
        FASTA.replace("\n", " \n\n").strip(),
        "# A title\n" + FASTA.replace(">", "> ").replace("\nACGT", "\n;remark\nACGT"),
        FASTA.replace("N", "y").replace(">two", ">empty\n>\n>two").replace("\n>three", ">three"),
        gzip.compress(FASTA[:20].encode(), mtime=0) + gzip.compress(FASTA[20:].encode(), mtime=0),
        bgzip(FASTA.encode(), 1),
        bgzip(FASTA[:20].encode(), 3) + gzip.compress(FASTA[20:].encode(), mtime=0),
    ],
    ids=range(10),
)
def test_fasta_as_it_comes(reprise, fasta):
    found = [(name, int(start), strand) for name, start, *_, strand in rows(bed(reprise, fasta))]
    assert found == [(*hit, strand) for hit in FOUND for strand in "+-"]


@pytest.mark.parametrize(
    "matrices",
    [
        MEME,
        MEME.replace("\n", "\r\n\r\n").replace("w= 4 nsites= 20", "").lower().replace("m1", "M1"),
        FULL_MEME,
        TRANSFAC,
        gzip.compress(TRANSFAC.encode(), mtime=0),
        ">M1\n" + BY_POSITION,
        ">M1\nA C G T\n" + BY_POSITION,
        "Motif\tM1\nPos\tA\tC\tG\tT\n1 1 0 0 0\n2 0 1 0 0\n3 0 0 1 0\n4 .05 .05 .05 .85\n",
        ">M1\tfirst\t6.5\t-100\n1 0 0 0\n0 1 0 0\n0 0 1 0\n.05 .05 .05 .85\n",
        ">M1\nA: 1 0 0 .05\nC: 0 1 0 .05\nG: 0 0 1 .05\nT: 0 0 0 .85\n",
        "A title\n" + JASPAR.replace("\n", "\r\n").replace(" ", "\t"),
        ">M1\n20 0 0 1\n0 20 0 1\n0 0 20 1\n0 0 0 17",
        ">M1\nt,0,0,0,17\ng,0,0,20,1\nc,0,20,0,1\na,20.0,0,0,1e0\n",
        ">M1\nA|20, 0, 0, 1\nC|0, 20, 0, 1\nG|0, 0, 20, 1\nT|0, 0, 0, 17\n",
    ],
)
def test_matrices_as_they_come(reprise, matrices):
    assert bed(reprise, matrices=matrices) == bed(reprise)


@pytest.mark.parametrize("text", ["20 0 0 1\n0 20 0 1\n0 0 20 1\n0 0 0 17\n", BY_POSITION])
def test_a_bare_matrix_is_named_by_its_file(reprise, text):
    assert bed(reprise, matrices=text) == bed(reprise).replace("M1", "matrices")


@pytest.mark.parametrize(
    ("key", "text", "message"),
    [
        ("sequences", "", "holds no FASTA record"),
        ("sequences", "ACGT\n", "line 1: FASTA is plain or gzipped text"),
        ("sequences", "@read\nACGT\n+\nIIII\n", "FASTQ"),
        ("sequences", ">p\nACGT\nMKLV\n", "line 3: 'L' is no IUPAC letter"),
        ("sequences", ">r\nACGU\n", "For RNA"),
        ("sequences", ">x\n" + "ACGT\n" * 99_998 + "1", "line 100000: '1'"),
        ("sequences", ">" + "x" * 9999, "a name is longer"),
        ("sequences", gzip.compress(FASTA.encode())[:-9], "cut off"),
        ("sequences", bgzip(FASTA.encode())[:-40], "cut off"),
        ("sequences", bgzip(FASTA.encode())[:-36] + bytes(4) + bgzip(b">a")[-32:], "damaged"),
        ("matrices", "", "holds no matrix"),
        ("matrices", JASPAR[:-4], "line 5: the row is cut off"),
        ("matrices", JASPAR[: JASPAR.index("T [")], "a matrix has 3 rows"),
        ("matrices", JASPAR.replace("0 17", "17"), "line 5: the row has 3 counts"),
        ("matrices", JASPAR.replace("17", "-1"), "line 5: -1 is no count"),
        ("matrices", JASPAR.replace("17", "16,5"), "decimal point"),
        ("matrices", JASPAR.replace("T [", "A ["), "a second row for A"),
        ("matrices", JASPAR * 2, "the id M1 is used twice"),
        ("matrices", ">P\n" + "1 0 0 0\n" * 5 + ".5 0 0 0\n", "position 6 do not sum to 1"),
        ("matrices", f"{BY_POSITION}\n{BY_POSITION}", "line 6: a second matrix"),
        ("matrices", "Dear reader,\n", "JASPAR, .pfm, MEME, HOMER, TRANSFAC, HOCOMOCO"),
        ("matrices", ">P\n0 9 0 0\n0 0 9 0\n0 0 0 9\n9 0 0 0\n", "letters or positions"),
        ("matrices", ">P\n" + BY_POSITION + "1 x 1 17\n", "line 6: 'x' is not a number"),
        ("matrices", TRANSFAC.replace("02 0 0 20 0 C\n", ""), "a row is missing"),
        ("matrices", ">W\n" + ("1 " * 65 + "\n") * 4, "from 1 to 64 positions"),
        ("matrices", MEME[: MEME.index("0.05")], "3 rows, but w= 4"),
        ("matrices", MEME.replace(".85", ".5"), "line 10: the row's probabilities"),
        ("matrices", MEME.replace("ACGT", "ACDEFGHIKLMNPQRSTVWY"), "must be ACGT"),
    ],
    ids=lambda value: value[:12] if isinstance(value, str) else "bytes",
)
def test_a_bad_file_is_named(reprise, key, text, message):
    said = refusal(reprise, files={"sequences": FASTA, "matrices": JASPAR, key: text})
    assert f"'{key}'" in said
    assert message in said


@pytest.fixture
def scan(reprise):
    (reprise.folder / "sequences").write_text(FASTA)
    (reprise.folder / "matrices").write_text(JASPAR)
    path = BUILD / "tools/scan/reprise-scan"
    program = Program(path, reprise.folder, reprise.with_gpu)
    return lambda *arguments: program("sequences", "matrices", *arguments)


@pytest.mark.parametrize("impl", ["reference", pytest.param("tuned", marks=pytest.mark.gpu)])
def test_a_large_file_on_one_line_is_read_in_pieces(reprise, scan, impl):
    site = b"GATTACAGGCT"
    matrix = ">S\n" + "".join(f"{[99 * (b == base) for b in site]}\n" for base in b"ACGT")
    starts = [0, 2**23 - 70, 2**23 - 5, 2**24 - 64, 2**24 - 1, 2**24 + 89]
    bases = np.full(2**24 + 100, ord("n"), dtype=np.uint8)
    for start in starts:
        bases[start : start + len(site)] = list(site)
    fasta = gzip.compress(b">big\n" + bases.tobytes() + b"\n>last\n" + site, 1)
    files = {"sequences": fasta, "matrices": matrix}
    result = run(reprise, impl, files=files, threshold=10, background=1)
    assert observed(result, "bases", impl) == 2**24 + 111
    found = [(row[0], int(row[1])) for row in rows(saved(reprise, "hits.bed", impl))]
    assert found == [*(("big", start) for start in starts), ("last", 0)]
    streamed = scan("--set=threshold=10", "--set=background=1", "--format=tsv")
    assert streamed.out == saved(reprise, "hits.tsv", impl)
    assert f"7 hits in {2**24 + 111} bases" in streamed.err
    assert ("using the CPU" in streamed.err) == (impl == "reference")


def test_the_streaming_scan_writes_what_the_harness_checks(reprise, scan):
    assert scan("--set", "threshold=7").out == bed(reprise)
    assert scan("--set", "threshold=7", "-o", "hits.TSV").status == 0
    assert (reprise.folder / "hits.TSV").read_text() == saved(reprise, "hits.tsv")


def test_pieces_of_text_may_end_anywhere(reprise, scan):
    """The reader cuts every 2^18 bytes. Long headers and comments make some cuts fall in them."""
    random = np.random.default_rng(3)
    text, expected = "#" + "title " * 50_000 + "\n", []
    for record in range(1500):
        bases = "".join(random.choice(list("ACGTacgtN"), random.integers(0, 400)))
        lines = "\r\n".join(bases[i : i + 37] for i in range(0, len(bases), 37))
        text += f">r{record} {'ACGT >!' * 90}\r\n;{'acgt' * 90}\n{lines}\n"
        starts = [i for i in range(len(bases)) if bases[i : i + 4].upper() == "ACGT"]
        expected += [(f"r{record}", str(start)) for start in starts]
    for stored in (text.encode(), bgzip(text.encode())):
        (reprise.folder / "sequences").write_bytes(stored)
        found = rows(scan("--set=threshold=7", "--set=strands=plus").out)
        assert [tuple(row[:2]) for row in found] == expected
    (reprise.folder / "sequences").write_text(text + "AC!")
    assert f"line {text.count(chr(10)) + 1}: '!'" in scan().err


def test_a_flood_of_hits_is_written_in_order_with_printfs_digits(reprise, scan):
    bases = "".join(np.random.default_rng(4).choice(list("ACGT"), 1500))
    counts = np.random.default_rng(5).integers(0, 99, (40, 4, 9))
    matrices = "".join(
        f">M{i}\n{str(m).replace('[', ' ').replace(']', '')}\n" for i, m in enumerate(counts)
    )
    run(reprise, "simd", files={"sequences": f">s\n{bases}\n", "matrices": matrices}, threshold=-99)
    streamed = scan("--set=threshold=-99").out
    assert streamed == saved(reprise, "hits.bed", "simd")
    scores = np.load(reprise.folder / "out/simd/scores.npy")
    assert len(scores) == 80 * 1492
    assert [row[4] for row in rows(streamed)] == [f"{score:.4f}" for score in scores]
    assert "No space left" in scan("--set=threshold=-99", "-o", "/dev/full").err


def test_a_killed_scan_leaves_no_draft(reprise):
    (reprise.folder / "matrices").write_text(JASPAR)
    (reprise.folder / "sequences").write_bytes(b">long\n" + b"ACGT" * 2**25)
    program = Program(BUILD / "tools/scan/reprise-scan", reprise.folder, False)
    process = program.start("sequences", "matrices", "-o", "hits.bed")
    assert "using the CPU" in process.stderr.readline()  # The output is open by then.
    process.kill()
    process.communicate()
    assert {path.name for path in reprise.folder.iterdir()} == {"matrices", "sequences"}


def test_the_streaming_scan_loses_nothing_of_the_users(reprise, scan):
    assert "would overwrite the input 'sequences'" in scan("-o", "sequences").err
    (reprise.folder / "hits.bed").write_text("mine")
    (reprise.folder / "sequences").write_text(FASTA + "!")
    assert scan("-o", "hits.bed").status == 2
    assert (reprise.folder / "hits.bed").read_text() == "mine"
    assert scan("--require-gpu").status == 3
