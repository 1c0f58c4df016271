import contextlib
import dataclasses
import io
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from reprise._settings import FileText, is_array, on_host
from reprise.kernels._arrays import Array
from reprise.kernels._result import Result
from reprise.kernels._simulation import simulate

Sequences = str | os.PathLike[str] | Iterable[str] | Mapping[Any, str]


class _Records(NamedTuple):
    """A file, or a text whose records are named by their index in `names`."""

    source: object
    names: NDArray[Any] | None = None

    def named(self, column: NDArray[np.object_]) -> NDArray[Any]:
        return column.astype(str) if self.names is None else self.names[column.astype(int)]


def _split(items: Any, argument: str) -> tuple[NDArray[Any], list[Any]]:
    values = list(items.values() if isinstance(items, Mapping) else items)
    if not values:
        raise ValueError(f"there are no {argument}")
    if not isinstance(items, Mapping):
        return np.arange(len(values)), values
    return np.fromiter(items, object, len(values)), values


def _is_path(sequences: object) -> bool:
    if not isinstance(sequences, str):
        return isinstance(sequences, os.PathLike)
    endings = (".fa", ".fasta", ".fna", ".gz")
    return os.sep in sequences or sequences.endswith(endings) or os.path.isfile(sequences)


def _fasta(sequences: Sequences) -> _Records:
    if _is_path(sequences):
        return _Records(sequences)
    is_one = isinstance(sequences, str | bytes)
    names, texts = _split([sequences] if is_one else sequences, "sequences")
    records = []
    for index, text in enumerate(texts):
        letters = "".join((text.decode() if isinstance(text, bytes) else str(text)).split())
        if marks := [mark for mark in ">;#" if mark in letters]:
            raise ValueError(f"sequence {names[index]}: '{marks[0]}' is no IUPAC letter of DNA")
        records += [f">{index}\n", letters, "\n"]
    return _Records(FileText("".join(records)), names)


def _jaspar(motifs: Any) -> _Records:
    if isinstance(motifs, str | os.PathLike):
        return _Records(motifs)
    is_one = is_array(motifs) and len(motifs) > 0 and on_host(motifs[0]).ndim == 1
    names, matrices = _split([motifs] if is_one else motifs, "motifs")
    lines = []
    for index, matrix in enumerate(map(on_host, matrices)):
        if matrix.ndim != 2 or 4 not in matrix.shape:
            raise ValueError(f"motif {names[index]} is {matrix.shape}, and must be (width, 4)")
        rows = (matrix.T if matrix.shape[1] == 4 else matrix).astype(float).tolist()
        lines.append(f">{index}")
        lines += [
            f"{base} [ {' '.join(map(str, row))} ]" for base, row in zip("ACGT", rows, strict=True)
        ]
    return _Records(FileText("\n".join(lines)), names)


@contextlib.contextmanager
def _naming_faults(sequences: _Records) -> Iterator[None]:
    """The user wrote no lines. Each of their sequences became two."""
    try:
        yield
    except ValueError as error:
        found = re.match(r"'<sequences>', line (\d+)(.*)", str(error))
        if found is None or sequences.names is None:
            raise
        name = sequences.names[(int(found[1]) - 1) // 2]
        raise ValueError(f"sequence {name}{found[2]}") from None


_BED = [
    ("sequence", object),
    ("start", np.int64),
    ("stop", np.int64),
    ("motif", object),
    ("score", float),
    ("strand", "U1"),
]


def _read_bed(contents: bytes) -> NDArray[np.void]:
    if not contents:
        return np.empty(0, _BED)
    table: NDArray[np.void] = np.loadtxt(io.StringIO(contents.decode()), _BED, None, "\t", ndmin=1)
    return table


def _table(**columns: NDArray[Any]) -> NDArray[np.void]:
    table = np.empty(len(columns["start"]), [(name, each.dtype) for name, each in columns.items()])
    for name, each in columns.items():
        table[name] = each
    return table


def _places(bed: NDArray[np.void], sequences: _Records) -> dict[str, NDArray[Any]]:
    places = {name: bed[name] for name in ("start", "stop", "strand")}
    return {"sequence": sequences.named(bed["sequence"]), **places}


def scan_motifs(
    sequences: Sequences,
    motifs: Array,
    *,
    pvalue: float | None = None,
    threshold: float | None = None,
    qvalue: float | None = None,
    background: object = None,
    strands: str | None = None,
    pseudocount: float | None = None,
    **parameters: Any,
) -> NDArray[np.void]:
    """Finds every match of position weight matrices in DNA.

    `sequences` is a string, a list or a dict of them, or a FASTA file. `motifs` is a (width, 4)
    array of the counts or frequencies of A, C, G and T, a list or a dict of them, or a file such as
    JASPAR's. A hit has at most `pvalue` (1e-4), or at least `threshold` bits, and `qvalue` keeps
    only those within that false discovery rate. `background` is "uniform", four frequencies, or
    the order of a model to learn from the sequences (0). `strands` is "both" or "plus", and
    `pseudocount` (0.25) is added to each count. Returns a structured array with `sequence` and
    `motif` (an index, a key or a name), `start` and `stop` as for a slice, `strand`, `score` in
    bits, `pvalue`, and Benjamini and Hochberg's `qvalue` among the windows of that motif.

    >>> counts = 20 * np.eye(4)[[2, 0, 3, 3, 0, 1, 0]]  # GATTACA
    >>> hits = reprise.scan_motifs("CCGATTACACCTGTAATC", counts, background="uniform")
    >>> hits[["start", "stop", "strand"]].tolist()
    [(2, 9, '+'), (11, 18, '-')]
    """
    records, matrices = _fasta(sequences), _jaspar(motifs)
    with _naming_faults(records):
        result = simulate(
            "scan_motifs",
            "motif",
            mode="scan",
            sequences=records.source,
            matrices=matrices.source,
            pvalue=pvalue,
            threshold=threshold,
            qvalue=qvalue,
            background=background,
            strands=strands,
            pseudocount=pseudocount,
            **parameters,
        )
    bed = _read_bed(result.files["hits.bed"])
    scores, pvalues, qvalues = np.load(io.BytesIO(result.files["significance.npy"])).T
    return _table(
        **_places(bed, records),
        motif=matrices.named(bed["motif"]),
        score=scores,
        pvalue=pvalues,
        qvalue=qvalues,
    )


@dataclasses.dataclass(frozen=True)
class Motif:
    consensus: str
    frequencies: NDArray[np.float64]  # (width, 4), of A, C, G and T.
    sites: NDArray[np.void]  # With sequence, start, stop and strand, as scan_motifs has them.
    result: Result  # With log_posterior, and files["motif.meme"] and files["logo.png"].


def discover_motif(
    sequences: Sequences, width: int | None = None, *, chains: int | None = None, **parameters: Any
) -> Motif:
    """Finds the motif that DNA sequences share, such as ChIP-seq peaks, by Gibbs sampling.

    `sequences` is as for `scan_motifs`, and each has at most one site, on either strand. The best
    of `chains` is kept. Returns its `consensus`, `frequencies` and `sites`, which are empty if it
    has no site. `reprise describe motif` lists the other parameters.

    >>> rng = np.random.default_rng(0)
    >>> flanks = ["".join(rng.choice(list("ACGT"), 20)) for _ in range(60)]
    >>> peaks = [flanks[i] + "TGACGTCA" + flanks[i + 30] for i in range(30)]
    >>> motif = reprise.discover_motif(peaks, 8)
    >>> motif.consensus, len(motif.sites)
    ('TGACGTCA', 30)
    """
    records = _fasta(sequences)
    with _naming_faults(records):
        result = simulate(
            "discover_motif",
            "motif",
            mode="discover",
            sequences=records.source,
            width=width,
            chains=chains,
            **parameters,
        )
    bed = _read_bed(result.files["sites.bed"])
    sites = _table(**_places(bed, records))
    if len(sites) == 0:
        return Motif("", np.empty((0, 4)), sites, result)
    rows = result.files["motif.meme"].decode().strip().splitlines()[-result.parameters["width"] :]
    return Motif(bed["motif"][0], np.loadtxt(rows, ndmin=2), sites, result)
