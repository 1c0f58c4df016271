"""Runs in which the user leaves settings alone."""

import numpy as np
import pytest

SIDES = [
    pytest.param("reference", id="cpu"),
    pytest.param("tuned", id="gpu", marks=pytest.mark.gpu),
]
# Trials get a twentieth of the limit, so no slow machine runs out of time with this one.
PATIENT = "--time-limit=40000"


class Solved:
    def __init__(self, program, workload, *flags, impl="reference", **settings):
        flags = flags or (PATIENT,)
        if impl != "reference":
            flags += ("--reference-limit=1",)
        result = program.case(workload, "--once", "--save=out", *flags, impls=[impl], **settings)
        self.status, self.said = result.status, " ".join((result.out + result.err).split())
        self.folder = program.folder / "out" / impl
        if result.report:
            self.params, self.run = result.case["params"], result.runs[impl]

    def value(self, name):
        assert self.status == 0, self.said
        return self.run["observables"][name]["value"]

    def error(self, name):
        return self.run["observables"][name]["error"]

    def saved(self, name):
        assert self.status == 0, self.said
        return np.load(self.folder / f"{name}.npy")
