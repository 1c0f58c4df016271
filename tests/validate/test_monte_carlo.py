"""Ports with a generator of their own."""

import re
import shlex

import pytest

from support.ports import assert_caught, assert_passes, ising, port_runs, said, validate

pytestmark = pytest.mark.workload("cluster")


def check(reprise, port, *flags, sweeps=4000):
    return validate(reprise, "cluster", port, *flags, dims="6,6", beta=0.35, sweeps=sweeps)


@pytest.mark.parametrize(
    ("fault", "failed"),
    [
        ("too-cold", "energy"),
        ("fewer-samples", "the variance of energy"),
        ("ignores-the-seed", "the variance of energy"),
    ],
)
def test_a_wrong_sampler_fails_for_its_reason(reprise, fault, failed):
    result = check(reprise, ising(fault))
    assert_caught(result)
    assert failed in [c["name"] for c in port_runs(result)[0]["checks"] if not c["passed"]]


def test_a_pass_says_what_it_could_have_seen(reprise):
    result = check(reprise, ising(), "--set=margin=0.05")
    assert_passes(result)
    assert 0 < port_runs(result)[0]["checks"][0]["sensitivity"]["detectable_bias"] <= 0.05
    assert "the smallest bias" in result.out
    again = reprise(*shlex.split(result.case["repeat"])[1:])
    assert port_runs(again)[0]["checks"] == port_runs(result)[0]["checks"]


def test_too_noisy_is_inconclusive_and_says_what_would_decide(reprise):
    noisy = check(reprise, ising(), "--margin=0.1", "--runs=20", sweeps=100)
    assert noisy.status == 4
    needed = re.search(r"--runs (\d+)", said(noisy))[1]
    assert_passes(check(reprise, ising(), "--margin=0.1", f"--runs={needed}", sweeps=100))
