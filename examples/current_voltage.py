"""The current-voltage curve of a driven Josephson junction, from one scan.

python3 examples/current_voltage.py [--impl reference --paths 32]

At a small bias the voltage opposes the current: absolute negative mobility.
"""

import argparse
import shutil
import subprocess
import tempfile
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np

JUNCTION = {
    "potential": "unit",
    "v0": "4*u - 2",
    "phase": "2*pi*u",
    "amplitude": 4.2,
    "omega": 4.9,
    "gamma": 0.9,
    "noise": 0.001,
}
STEPS_PER_PERIOD = 100


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", default=Path(__file__).resolve().parent.parent / "scripts/run")
    parser.add_argument("--impl", default="tuned")
    parser.add_argument("--points", type=int, default=81)
    parser.add_argument("--paths", type=int, default=4096, help="at each point")
    parser.add_argument("--periods", type=int, default=2000)
    options = parser.parse_args()

    settings = JUNCTION | {
        "scan": f"force:0:0.4:{options.points}",
        "paths": options.paths,
        "steps": STEPS_PER_PERIOD * options.periods,
    }
    with tempfile.TemporaryDirectory() as folder:
        command = [options.program, "run", "sde", "--once", f"--impl={options.impl}"]
        command += [f"--set={key}={value}" for key, value in settings.items()]
        command += [] if options.impl == "reference" else ["--require-gpu"]
        subprocess.run([*command, f"--save={folder}", "-o", f"{folder}/report.json"], check=True)
        shutil.copy(Path(folder, options.impl, "scan.csv"), "current-voltage.csv")

    table = np.genfromtxt("current-voltage.csv", delimiter=",", names=True)
    _, axes = plt.subplots(figsize=(7, 4.5), layout="constrained")
    axes.axhline(0, color="grey", linewidth=0.5)
    axes.errorbar(table["force"], table["drift"], table["drift_error"], marker=".")
    axes.set(xlabel="bias current f", ylabel="voltage <v>, with one standard error")
    plt.savefig("current-voltage.png")
    print("Wrote current-voltage.csv and current-voltage.png")


if __name__ == "__main__":
    main()
