"""Cases of the workload motif, and what they save."""

import pytest

from support.scans import DATA

JASPAR = ">M1 first\nA [ 20 0 0 1 ]\nC [ 0 20 0 1 ]\nG [ 0 0 20 1 ]\nT [ 0 0 0 17 ]\n"
FASTA = ">one a comment\nTTACGTTT\nACGT\n>two\nAC\n>three\nGTNACGTA\n"
# Each is a palindrome, and so on both strands.
FOUND = [("one", 2), ("one", 8), ("three", 3)]


def real_file(name):
    if not (DATA / name).exists():
        pytest.skip(f"{name} is not in {DATA}")
    return DATA / name


def run(program, impl="reference", status=0, files=None, **settings):
    """`files` has the contents of file parameters."""
    for key, text in (files or {}).items():
        (program.folder / key).write_bytes(text if isinstance(text, bytes) else text.encode())
        settings[key] = key
    result = program.case("motif", "--once", "--save=out", "--seed=1", impls=[impl], **settings)
    assert result.status == status, result.out + result.err
    return result


def saved(program, name, impl="reference"):
    return (program.folder / "out" / impl / name).read_text()


def rows(text):
    return [line.split("\t") for line in text.splitlines()]


def observed(result, name, impl="reference"):
    return result.runs[impl]["observables"][name]["value"]


def refusal(program, **settings):
    return " ".join(run(program, status=2, **settings).err.split())
