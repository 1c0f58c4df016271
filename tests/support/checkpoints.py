import json

from support.programs import BUILD
from support.waiting import wait_for

# For a run that must last some seconds, in a build with sanitizers too.
LONG_SWEEPS = 4 if BUILD.name == "build-sanitize" else 100


def saved_step(path):
    if not path.exists():
        return 0
    with path.open("rb") as file:
        file.readline()
        return json.loads(file.readline())["state"]["step"]


def wait_for_step(path, past=0):
    return wait_for(lambda: saved_step(path) > past and saved_step(path), f"a step in {path.name}")


def saved_outputs(folder):
    outputs = {path.name: path.read_bytes() for path in folder.glob("*.npy")}
    assert outputs
    return outputs


def results_of(report):
    """All of a report's cases that does not depend on where or when they ran."""
    return [
        [
            case[key]
            for key in ["workload", "case", "params", "seed", "input_hash", "status", "repetition"]
        ]
        + [(run["impl"], run["checks"], run["observables"]) for run in case["runs"]]
        for case in report["cases"]
    ]
