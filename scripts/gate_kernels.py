"""Holds this project's own kernels to the bounds in tests/gate/bounds. It needs no GPU.

Exits with 1 if a bound grew or was lost. If that is meant, run it with --update and commit.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
STORED = ROOT / "tests" / "gate" / "bounds"
Kernel = dict[str, Any]


def run(*command: str | Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)


def stored_for(source: Path) -> Path:
    return STORED / source.relative_to("gpu").with_suffix(".json")


def is_bounded(kernel: Kernel) -> bool:
    return all(bound["formula"] is not None for bound in kernel["bounds"].values())


def template_of(kernel: Kernel) -> str:
    return str(kernel["name"]).split("<")[0]


def update(program: Path, source: Path) -> list[Kernel]:
    """Stores the kernels that have all four bounds, and returns every kernel."""
    done = run(program, "cost", source, "-I.", "--lines=0", "--time-limit=600", "-o-")
    stored = stored_for(source)
    stored.unlink(missing_ok=True)
    if "has no __global__" in done.stderr:
        return []
    if not done.stdout:
        print(done.stderr.splitlines()[-1], file=sys.stderr)
        return []
    found = json.loads(done.stdout)
    kernels: list[Kernel] = found["kernels"]
    if lines := ",\n".join(json.dumps(kernel) for kernel in kernels if is_bounded(kernel)):
        stored.parent.mkdir(parents=True, exist_ok=True)
        stored.write_text(f'{{"schema": "{found["schema"]}", "kernels": [\n{lines}\n]}}\n')
    return kernels


def print_census(kernels: list[Kernel]) -> None:
    """A template counts once, as bounded only if all its instances are."""
    reasons: dict[str, str] = {}
    for kernel in kernels:
        name = f"{kernel['file']}:{kernel['line']} {template_of(kernel)}"
        reasons[name] = reasons.get(name) or kernel["bounds"]["steps"].get("reason", "")
    for name, reason in sorted(reasons.items()):
        print(f"{name}: {reason or 'bounded'}")
    print(f"{sum(not reason for reason in reasons.values())} of {len(reasons)} kernels are bounded")


def holds(program: Path, source: Path) -> bool:
    stored = stored_for(source)
    names = sorted({template_of(kernel) for kernel in json.loads(stored.read_text())["kernels"]})
    with tempfile.TemporaryDirectory() as folder:
        new = Path(folder) / "new.json"
        chosen = [f"--kernel={name}" for name in names]
        done = run(program, "cost", source, "-I.", *chosen, "--time-limit=600", "-o", new)
        if new.exists():
            done = run(program, "compare", stored, new)
    print(f"{source}: {'holds' if done.returncode == 0 else done.stdout + done.stderr}", flush=True)
    return done.returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, help="default: all of gpu/")
    parser.add_argument("--program", type=Path, default=ROOT / "build" / "reprise")
    parser.add_argument("--update", action="store_true", help="store the present bounds")
    options = parser.parse_args()
    program = options.program.resolve()
    sources = options.files or sorted(path.relative_to(ROOT) for path in ROOT.glob("gpu/**/*.cu"))
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        if options.update:
            found = pool.map(lambda source: update(program, source), sources)
            print_census([kernel for kernels in found for kernel in kernels])
            return 0
        gated = [source for source in sources if stored_for(source).exists()]
        return 0 if all(list(pool.map(lambda source: holds(program, source), gated))) else 1


if __name__ == "__main__":
    sys.exit(main())
