"""Puts text files into the program: embed.py FOLDER NAME.cpp FILE...

This defines the function NAME(), which FOLDER/NAME.hpp declares.
"""

import json
import sys
from pathlib import Path


def main() -> None:
    folder, output, *files = map(Path, sys.argv[1:])
    namespace = "gpu" if folder.parts[0] == "gpu" else "harness"
    entries = "".join(
        f"      {{{json.dumps(f.name)}, {json.dumps(f.read_text())}}},\n" for f in files
    )
    output.write_text(
        f'#include "{folder / output.stem}.hpp"\n\n'
        "const std::map<std::string, std::string>& "
        f"reprise::{namespace}::{output.stem}() {{\n"
        f"  static const std::map<std::string, std::string> files{{\n{entries}  }};\n"
        "  return files;\n}\n"
    )


if __name__ == "__main__":
    main()
