"""Honest ports pass, seed after seed. REPRISE_TEST_SEEDS says how many."""

import os

import pytest

from support.ports import assert_passes, ising, port_runs, script

PORTS = {"reduce": script("sum"), "svd": script("svd"), "cluster": ising()}


@pytest.mark.parametrize("seed", range(int(os.environ.get("REPRISE_TEST_SEEDS", "1"))))
@pytest.mark.parametrize(
    "workload", [pytest.param(name, marks=pytest.mark.workload(name)) for name in PORTS]
)
def test_an_honest_port_passes_every_case(reprise, workload, seed):
    result = reprise("validate", workload, "--port", PORTS[workload], "--once", "--seed", seed)
    assert_passes(result)
    assert {run["status"] for run in port_runs(result)} == {"pass"}
