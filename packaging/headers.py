"""Prints the headers to install: those in a list, and all that they include."""

import argparse
import re
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
INCLUDE = re.compile(r'^#include "(.+)"', re.MULTILINE)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("list", type=Path)
    parser.add_argument("--cuda", action="store_true", help="the GPU half is built")
    parser.add_argument("workloads", nargs="+")
    arguments = parser.parse_args()
    folders = {"core", "support", "lattice", *(n.replace("-", "_") for n in arguments.workloads)}

    listed = arguments.list.read_text().split()
    pending = [name for name in listed if name.split("/")[1] in folders]
    found: set[str] = set()
    while pending:
        name = pending.pop()
        if name not in found and (arguments.cuda or "gpu" not in re.split("[/.]", name)):
            found.add(name)
            pending += INCLUDE.findall((ROOT / name).read_text())
    print("\n".join(sorted(found)))


if __name__ == "__main__":
    main()
