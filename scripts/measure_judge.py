"""Measures how well `reprise validate` tells honest ports from wrong ones, beside assert_allclose.

It prints the table of docs/agreement.md. judged_ports.py has the ports.
"""

import argparse
import json
import os
import shlex
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

import judged_ports

ROOT = Path(__file__).resolve().parent.parent
VERDICTS = {0: "pass", 1: "fail", 4: "open"}
# Its default, that of np.allclose, and two that FP32 tests often have.
TOLERANCES = [(1e-7, 0), (1e-5, 1e-8), (1e-4, 1e-4), (1e-2, 1e-2)]

Verdicts = dict[str, str]


def validate(program: Path, folder: Path, *arguments: str) -> str:
    done = subprocess.run(
        [program, "validate", *arguments], cwd=folder, capture_output=True, text=True, check=False
    )
    if done.returncode not in VERDICTS:
        sys.exit(done.stderr)
    return VERDICTS[done.returncode]


def judge(program: Path, name: str, variant: str, seed: int) -> Verdicts:
    """All judges see the same inputs: the reference keeps a copy of the first that it is given."""
    problem = judged_ports.PROBLEMS[name]
    command = shlex.join([sys.executable, judged_ports.__file__, name])
    spec = {
        "reference": shlex.join(
            ["sh", "-c", f'cp -rn "$0/inputs" . ; exec {command} reference "$0"']
        ),
        "port": f"{command} {variant}",
        "parameters": {"steps": problem.steps},
        "inputs": {key: form | {"dtype": problem.dtype} for key, form in problem.inputs.items()},
        "outputs": {"result": {"dtype": problem.dtype, "shape": problem.shape}},
    }
    with tempfile.TemporaryDirectory() as place:
        folder = Path(place)
        (folder / "spec.json").write_text(json.dumps(spec))
        verdicts = {
            "`validate --spec`": validate(
                program, folder, "--spec=spec.json", "--once", f"--seed={seed}"
            )
        }
        inputs = judged_ports.read_inputs(folder)
        expected, got = (
            judged_ports.output_of(name, side, inputs) for side in ("reference", variant)
        )
        np.save(folder / "expected.npy", expected)
        np.save(folder / "got.npy", got)
        verdicts["`validate --expected`"] = validate(
            program, folder, "--expected=expected.npy", "--got=got.npy"
        )
    for rtol, atol in TOLERANCES:
        is_close = np.allclose(got, expected, rtol, atol, equal_nan=True)
        verdicts[f"`assert_allclose`, rtol {rtol:g}, atol {atol:g}"] = (
            "pass" if is_close else "fail"
        )
    return verdicts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=ROOT / "build" / "reprise")
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3, 4, 5])
    parser.add_argument("problems", nargs="*", default=list(judged_ports.PROBLEMS))
    arguments = parser.parse_args()
    trials = [
        (kind, name, variant, seed)
        for name in arguments.problems
        for kind in ("honest", "wrong")
        for variant in getattr(judged_ports.PROBLEMS[name], kind).split()
        for seed in arguments.seeds
    ]
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        found = list(pool.map(lambda trial: judge(arguments.program.resolve(), *trial[1:]), trials))

    counts: dict[str, Counter[tuple[str, str]]] = {}
    for (kind, name, variant, seed), verdicts in zip(trials, found, strict=True):
        for judge_name, verdict in verdicts.items():
            counts.setdefault(judge_name, Counter())[kind, verdict] += 1
            if "validate" in judge_name and verdict != ("pass" if kind == "honest" else "fail"):
                print(
                    f"{judge_name}: {verdict} for {kind} {name}/{variant}, seed {seed}",
                    file=sys.stderr,
                )
    columns = [
        ("honest", "pass"),
        ("honest", "open"),
        ("honest", "fail"),
        ("wrong", "fail"),
        ("wrong", "open"),
        ("wrong", "pass"),
    ]
    headings = "Honest: passed", "Open", "**Failed**", "Wrong: failed", "Open", "**Passed**"
    print(f"| Judge | {' | '.join(headings)} |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    for judge_name, count in counts.items():
        print(f"| {judge_name} | {' | '.join(str(count[column]) for column in columns)} |")


if __name__ == "__main__":
    main()
