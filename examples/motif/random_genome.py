"""Writes random DNA as FASTA to standard output: random_genome.py RECORDS MEGABASES_EACH"""

import sys

import numpy as np

LINE = 50
LETTERS = bytes(b"ACGT"[byte % 4] for byte in range(256))


def main() -> None:
    records, megabases = map(int, sys.argv[1:])
    random = np.random.default_rng(0)
    lines = np.full((10**6 // LINE, LINE + 1), ord("\n"), dtype=np.uint8)
    for record in range(records):
        sys.stdout.buffer.write(f">chr{record + 1}\n".encode())
        for _ in range(megabases):
            bases = np.frombuffer(random.bytes(10**6).translate(LETTERS), dtype=np.uint8)
            lines[:, :LINE] = bases.reshape(-1, LINE)
            sys.stdout.buffer.write(lines.tobytes())


if __name__ == "__main__":
    main()
