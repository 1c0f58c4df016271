"""Writes the C++ definition of starter_files(): embed.py OUTPUT FILE..."""

import json
import sys
from pathlib import Path


def main() -> None:
    output, *files = map(Path, sys.argv[1:])
    entries = "".join(
        f"      {{{json.dumps(f.name)}, {json.dumps(f.read_text())}}},\n" for f in files
    )
    output.write_text(
        '#include "harness/ports/starter_files.hpp"\n\n'
        "const std::map<std::string, std::string>& reprise::harness::starter_files() {\n"
        f"  static const std::map<std::string, std::string> files{{\n{entries}  }};\n"
        "  return files;\n}\n"
    )


if __name__ == "__main__":
    main()
