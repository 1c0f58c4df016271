"""Each error bar is the scatter of its value over seeds."""

import numpy as np
import pytest

SEEDS = 48
# The scatter of 48 values is itself uncertain by a tenth, and this is four times that.
WITHIN = 1.5
SPINS = [
    "energy",
    "specific_heat",
    "abs_m",
    "m2",
    "m4",
    "moment_ratio",
    "autocorrelation_time",
    "susceptibility",
    "correlation_length",
]
PATHS = ["drift", "diffusion", "mean_x", "variance_x"]
SHORT = {"steps": 400, "warmup": 100, "dt": 0.05, "paths": 512}
FORCED = {"start": "single", "walls": "channel", "density": 0.5, "force": 0.004, "dims": "32,12"}
CASES = {
    "cluster": ("cluster", {"dims": "6,6", "sweeps": 6000, "warmup": 200}, SPINS),
    "anneal": (
        "anneal",
        {"size": 6, "replicas": 1000, "sweeps": 4, "dbeta": 0.05, "beta": 0.45},
        ["ln_z", "energy", "specific_heat"],
    ),
    "muca": (
        "muca",
        {"size": 4, "walkers": 64, "flatness": 0.01, "production": 4000},
        ["ln_z", "energy", "specific_heat"],
    ),
    "junction": ("sde", SHORT, [*PATHS, "mean_v", "variance_v"]),
    "rare-hops": ("sde", SHORT | {"model": "overdamped", "noise": 0.25, "x0": 0.5}, PATHS),
    "two-wells": ("sde", SHORT | {"model": "formula", "drift_x": "x - x^3", "noise_x": 0.5}, PATHS),
    "kuramoto": (
        "sde",
        {"model": "kuramoto", "paths": 32, "steps": 4000, "warmup": 400, "dt": 0.05},
        ["order"],
    ),
    "conductivity": (
        "heat",
        {
            "mode": "conductivity",
            "dims": "6,6,6",
            "sample": "checkerboard",
            "walkers": 256,
            "steps": 800,
        },
        ["k_x", "k_y", "k_z", "k_xy", "k_xz", "k_yz", *(f"tortuosity_{axis}" for axis in "xyz")],
    ),
    "transient": (
        "heat",
        {"dims": "8,8", "sample": "uniform", "walkers": 1024, "steps": 100},
        ["mean_temperature"],
    ),
    "channel": (
        "lattice-gas",
        FORCED | {"steps": 6400, "warmup": 400, "frames": 200},
        ["flow", "viscosity"],
    ),
    "wave": (
        "lattice-gas",
        {"start": "wave", "dims": "32,256", "speed": 0.15, "steps": 60},
        ["viscosity"],
    ),
    "drop": (
        "lattice-gas",
        {
            "start": "drop",
            "dims": "40,40",
            "radius": 8,
            "steps": 1100,
            "warmup": 300,
            "frames": 200,
        },
        ["surface_tension"],
    ),
}


@pytest.mark.parametrize(
    ("workload", "params", "names"),
    [
        pytest.param(*case, id=name, marks=pytest.mark.workload(case[0]))
        for name, case in CASES.items()
    ],
)
def test_the_error_bar_matches_the_scatter_over_seeds(reprise, workload, params, names):
    cases = [
        {"workload": workload, "case": str(seed), "seed": seed, "params": params}
        for seed in range(SEEDS)
    ]
    result = reprise("run", reprise.write_suite(cases), "--once", "--impl=reference")
    assert result.status == 0, result.out
    runs = [case["runs"][0]["observables"] for case in result.report["cases"]]
    assert {name for name, found in runs[0].items() if found["error"] is not None} == set(names)
    ratios = {}
    for name in names:
        values, errors = (
            np.array([run[name][part] for run in runs]) for part in ["value", "error"]
        )
        ratios[name] = values.std(ddof=1) / np.sqrt(np.mean(errors**2))
    assert all(1 / WITHIN < ratio < WITHIN for ratio in ratios.values()), ratios
